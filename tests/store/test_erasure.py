import random
import stat

import pytest

from signenrol.domain import errors
from signenrol.domain.records import IdCheck
from signenrol.store.backup import write_backup
from signenrol.store.bundle import export_bundle
from signenrol.store.erasure import erase_by_customer_reference, erase_signer
from signenrol.store.integrity import check_integrity
from signenrol.store.opening import open_store
from signenrol.store.restore import restore_backup, restore_without_store
from signenrol.store.signature_codec import encode_signature
from tests.store.factories import (
    PASSPHRASE,
    SUPERVISOR_NAME,
    add_attempt,
    add_record,
    create_signature,
    enrol_signer,
    list_references,
    read_tombstones,
)
from tests.store.tampering import dump_tables


def get_ciphertext_fragments(location, row_number):
    """Return 16 bytes from each end of every ciphertext of the signer in row `row_number`."""
    tables = dump_tables(location, ["signer_keys", "signers", "histories", "inks"])
    values = [
        row["ciphertext"] for rows in tables.values() for row in rows if row["number"] == row_number
    ]
    return [fragment for value in values for fragment in (value[30:46], value[-16:])]


def read_all_files(directory):
    return b"".join(path.read_bytes() for path in directory.rglob("*") if path.is_file())


def test_erasure_leaves_only_a_tombstone_and_a_valid_audit_log(store, location):
    signer_id, _ = enrol_signer(store, "A-1"), enrol_signer(store, "A-2")
    add_attempt(store, signer_id, accepted=False)
    report = erase_by_customer_reference(store, "a-1")
    assert report.signer_count == 1
    assert "Backups" in report.warnings[0]
    assert any("server" in warning for warning in report.warnings) == isinstance(location, str)
    assert (list_references(store), store.find_by_customer_reference("A-1")) == (["A-2"], [])
    assert [tombstone.signer_id for tombstone in read_tombstones(store)] == [signer_id]
    rows = dump_tables(location, ["histories", "inks"])
    assert {row["number"] for table in rows.values() for row in table} == {1}
    assert check_integrity(store).problems == []
    for operation in (
        lambda: erase_by_customer_reference(store, "A-1"),
        lambda: add_attempt(store, signer_id, accepted=True),
    ):
        with pytest.raises(errors.UnknownSignerError):
            operation()
    assert enrol_signer(store, "A-1") != signer_id


def test_erasure_leaves_nothing_in_free_pages_or_a_journal(sqlite_store, store_path):
    rng = random.Random(0)
    signer_ids = [
        enrol_signer(sqlite_store, f"A-{n}", samples=[create_signature(n, 10 + 9 * n)])
        for n in range(60)
    ]
    fragments = {
        row_number: get_ciphertext_fragments(store_path, row_number)
        for row_number in range(0, 60, 14)
    }
    for signer_id in rng.choices(signer_ids, k=25):  # rows grow, and move between pages
        add_attempt(sqlite_store, signer_id, accepted=True)
    for row_number, old_fragments in fragments.items():
        new_fragments = get_ciphertext_fragments(store_path, row_number)
        assert new_fragments[-1] in store_path.read_bytes()
        erase_signer(sqlite_store, signer_ids[row_number])
        remaining_bytes = read_all_files(store_path.parent)
        assert not any(fragment in remaining_bytes for fragment in old_fragments + new_fragments)


def test_erasure_applies_to_pre_restore_snapshots(store, tmp_path):
    for reference in ("Both", "Stays"):
        enrol_signer(store, reference)
    write_backup(store, tmp_path / "backup")
    enrol_signer(store, "Only in the copy")
    snapshot_path = restore_backup(store, tmp_path / "backup").snapshot_path
    assert stat.S_IMODE(snapshot_path.stat().st_mode) == 0o600
    fragments = get_ciphertext_fragments(snapshot_path, 0) + get_ciphertext_fragments(
        snapshot_path, 2
    )
    assert (
        erase_by_customer_reference(store, "Both").snapshot_paths
        == erase_by_customer_reference(store, "Only in the copy").snapshot_paths
        == [snapshot_path]
    )
    assert not any(fragment in read_all_files(snapshot_path.parent) for fragment in fragments)
    with open_store(snapshot_path, PASSPHRASE) as snapshot_store:
        assert list_references(snapshot_store) == ["Stays"]
        assert check_integrity(snapshot_store).problems == []


def test_a_kiosk_applies_another_kiosks_erasure_to_its_snapshots(
    server_url, tmp_path, monkeypatch, sqlite_store
):
    enrol_signer(sqlite_store, "A-1")
    write_backup(sqlite_store, tmp_path / "backup")
    restore_without_store(server_url, tmp_path / "backup", PASSPHRASE)
    with open_store(server_url, PASSPHRASE) as store:
        snapshot_path = restore_backup(store, tmp_path / "backup").snapshot_path
        with monkeypatch.context() as patch:
            patch.setenv("XDG_DATA_HOME", str(tmp_path / "another kiosk"))
            assert erase_by_customer_reference(store, "A-1").snapshot_paths == []
    open_store(server_url, PASSPHRASE).close()
    assert list_references(open_store(snapshot_path, PASSPHRASE)) == []


def test_only_the_erased_signers_key_is_destroyed_in_an_unreadable_snapshot(
    sqlite_store, store_path, tmp_path
):
    for reference in ("A-1", "A-2"):
        enrol_signer(sqlite_store, reference)
    write_backup(sqlite_store, tmp_path / "backup")
    erased_key, other_key = (
        row["ciphertext"][-60:] for row in dump_tables(store_path)["signer_keys"]
    )
    store_path.write_bytes(bytes(200) + store_path.read_bytes()[200:])
    snapshot_path = restore_without_store(store_path, tmp_path / "backup", PASSPHRASE).snapshot_path
    assert erased_key in snapshot_path.read_bytes()
    assert erase_by_customer_reference(
        open_store(store_path, PASSPHRASE), "A-1"
    ).snapshot_paths == [snapshot_path]
    assert erased_key not in snapshot_path.read_bytes()
    assert other_key in snapshot_path.read_bytes()


def test_no_name_reference_or_signature_is_stored_as_plaintext(store, location, tmp_path):
    texts = ["Unmistakable-reference", "Unmistakable name", "Unmistakable note", "Test tablet"]
    sample = create_signature(0)
    signer_id = enrol_signer(store, texts[0], texts[1], [sample])
    add_record(store, signer_id, IdCheck(confirmed=True, note=texts[2]))
    export_bundle(store, tmp_path / "bundle", [signer_id], PASSPHRASE)
    write_backup(store, tmp_path / "backup")
    restore_backup(store, tmp_path / "backup")
    with store.update_signer(signer_id) as transaction:  # with the journal on disk
        transaction.add_record(IdCheck(confirmed=True))
        stored_bytes = read_all_files(tmp_path) + str(list(tmp_path.rglob("*"))).encode()
    rows = [row for table in dump_tables(location).values() for row in table]
    stored_bytes += b"".join(
        value for row in rows for value in row.values() if isinstance(value, bytes)
    )
    secrets = [
        text.lower().encode(encoding)
        for text in (*texts, SUPERVISOR_NAME, PASSPHRASE)
        for encoding in ("utf-8", "utf-16-le")
    ]
    assert not any(secret in stored_bytes.lower() for secret in secrets)
    encodings = [sample.x[:2].tobytes(), str(sample.x[0]).encode(), encode_signature(sample)[10:40]]
    assert not any(encoded in stored_bytes for encoded in encodings)
