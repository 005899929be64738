import pytest

from signenrol.domain import errors
from signenrol.domain.audit import AuditAction
from signenrol.domain.site import Role
from signenrol.store import accounts
from signenrol.store.backup import write_backup
from signenrol.store.erasure import erase_by_customer_reference
from signenrol.store.integrity import check_integrity
from signenrol.store.opening import create_store, open_store, store_exists
from signenrol.store.restore import restore_backup, restore_without_store
from signenrol.verifier.calibration import load_default_calibration
from tests.store.factories import (
    PASSPHRASE,
    SUPERVISOR_NAME,
    add_attempt,
    create_test_store,
    enrol_signer,
    list_references,
    lock_signer,
    read_all_signers,
)
from tests.store.tampering import corrupt_row, dump_tables, execute_sql, flip_bit, replace_tables

OTHER_PASSPHRASE = "another passphrase"


@pytest.fixture
def backup_path(tmp_path):
    return tmp_path / "store.backup"


def back_up_then_modify(store, backup_path):
    """Back up, then lock, erase and enrol one signer each; return the locked signer's ID."""
    locked_id = enrol_signer(store, "Locked")
    for reference in ("Erased", "Plain"):
        enrol_signer(store, reference)
    write_backup(store, backup_path)
    lock_signer(store, locked_id)
    erase_by_customer_reference(store, "Erased")
    enrol_signer(store, "Later")
    return locked_id


def test_a_backup_moves_a_store_to_a_clean_machine_and_back(
    sqlite_store, location, backup_path, tmp_path
):
    add_attempt(sqlite_store, enrol_signer(sqlite_store, "A-1"), accepted=False)
    sqlite_store.install_calibration(load_default_calibration())
    assert sqlite_store.read_site().last_backup is None
    report = write_backup(sqlite_store, backup_path)
    assert (report.signer_count, sqlite_store.read_site().last_backup) == (1, report.created_at)
    for target_location in (location, tmp_path / "back.db"):
        assert restore_without_store(target_location, backup_path, PASSPHRASE).snapshot_path is None
        with open_store(target_location, PASSPHRASE) as restored_store:
            assert read_all_signers(restored_store) == read_all_signers(sqlite_store)
            [installation] = restored_store.read_site().installations
            assert (
                restored_store.read_calibration(installation.calibration_id)
                == load_default_calibration()
            )
            assert (
                restored_store.read_audit_trail().entries[:4]
                == sqlite_store.read_audit_trail().entries[:4]
            )
            assert check_integrity(restored_store).problems == []
            write_backup(restored_store, backup_path)


def test_restore_snapshots_the_old_store_and_keeps_lockouts_erasures_and_audit_log(
    store, location, backup_path
):
    locked_id = back_up_then_modify(store, backup_path)
    accounts.set_passphrase(store, store.account_id, OTHER_PASSPHRASE)
    before, audit_entries = read_all_signers(store), store.read_audit_trail().entries
    report = restore_backup(store, backup_path)
    assert (
        report.signer_count,
        report.tombstoned_count,
        report.snapshot_only_count,
        report.problems,
    ) == (2, 1, 1, [])
    assert list_references(store) == ["Locked", "Plain"]
    assert store.read_history(locked_id) == before[locked_id][0]
    *preserved_entries, last = store.read_audit_trail().entries
    assert (preserved_entries, last.action) == (audit_entries, AuditAction.RESTORED)
    assert check_integrity(store).problems == []
    with pytest.raises(errors.WrongPassphraseError):
        open_store(location, PASSPHRASE)
    assert read_all_signers(open_store(report.snapshot_path, OTHER_PASSPHRASE)) == before
    assert restore_backup(store, backup_path).tombstoned_count == 1


def test_another_stores_backup_needs_its_passphrase_and_merges_the_audit_logs(
    store, backup_path, tmp_path
):
    other_store = create_store(tmp_path / "other.db", SUPERVISOR_NAME, OTHER_PASSPHRASE)[0]
    enrol_signer(other_store, "A-1")
    enrol_signer(other_store, "Erased")
    write_backup(other_store, backup_path)
    enrol_signer(store, "Erased")
    erase_by_customer_reference(store, "Erased")
    for wrong_passphrase in (None, PASSPHRASE):
        with pytest.raises(errors.WrongPassphraseError):
            restore_backup(store, backup_path, wrong_passphrase)
    restore_backup(store, backup_path, OTHER_PASSPHRASE)
    assert list_references(store) == ["A-1"]
    entries = store.read_audit_trail().entries
    assert [entry.action for entry in entries].count(AuditAction.CREATED) == 2
    assert {entry.account_id for entry in entries} == {a.id for a in store.read_site().accounts}
    assert accounts.authenticate_account(store, PASSPHRASE, SUPERVISOR_NAME) == store.account
    assert check_integrity(store).problems == []


@pytest.mark.parametrize("table", ["signer_keys", "signers", "histories", "inks", "audit", "root"])
def test_restore_repairs_corruption_without_undoing_a_lockout_or_erasure(
    store, location, backup_path, table
):
    locked_id = back_up_then_modify(store, backup_path)
    for row in range(1 if table == "root" else len(dump_tables(location)[table])):
        corrupt_row(location, table, row)
    restore_backup(store, backup_path)
    assert check_integrity(store).problems == []
    assert list_references(store) == ["Locked", "Plain"]
    history = store.read_history(locked_id)
    assert history.locked
    assert store.read_signatures(
        locked_id, [*history.active_template.sample_ids, *history.live_probe_ids]
    )


@pytest.mark.parametrize(
    "corrupting_sql",
    ["DELETE FROM root", "UPDATE alembic_version SET version_num = '?'", "DROP TABLE root"],
)
def test_data_is_recovered_from_a_store_that_does_not_open(
    store, location, backup_path, corrupting_sql
):
    locked_id = back_up_then_modify(store, backup_path)
    audit_entries = store.read_audit_trail().entries
    execute_sql(location, corrupting_sql)
    assert restore_without_store(location, backup_path, PASSPHRASE).snapshot_only_count == 1
    with open_store(location, PASSPHRASE) as restored_store:
        assert list_references(restored_store) == ["Locked", "Plain"]
        assert restored_store.read_history(locked_id).locked
        assert restored_store.read_audit_trail().entries[:-1] == audit_entries
        assert check_integrity(restored_store).problems == []


def test_a_file_with_a_corrupt_header_is_kept_and_its_tombstones_apply(
    sqlite_store, store_path, backup_path
):
    back_up_then_modify(sqlite_store, backup_path)
    corrupt_content = bytes(200) + store_path.read_bytes()[200:]
    store_path.write_bytes(corrupt_content)
    report = restore_without_store(store_path, backup_path, PASSPHRASE)
    assert report.snapshot_path.read_bytes() == corrupt_content
    assert "may be missing" in report.problems[0]
    assert list_references(open_store(store_path, PASSPHRASE)) == ["Locked", "Plain"]


def test_a_corrupt_page_leaves_the_rest_usable_and_restore_repairs_it(
    sqlite_store, store_path, backup_path
):
    locked_id = back_up_then_modify(sqlite_store, backup_path)
    ((page,),) = execute_sql(store_path, "SELECT rootpage FROM sqlite_master WHERE name = 'audit'")
    content = bytearray(store_path.read_bytes())
    content[(page - 1) * 4096 : page * 4096] = bytes(4096)
    store_path.write_bytes(content)
    assert "pages" in check_integrity(sqlite_store).problems[0].message
    assert len(read_all_signers(sqlite_store)) == 3
    assert "Damaged audit entries" in restore_backup(sqlite_store, backup_path).problems[0]
    assert check_integrity(sqlite_store).problems == []
    assert sqlite_store.read_history(locked_id).locked


def test_restore_needs_a_supervisor_or_recovery_code_and_never_bypasses_a_working_store(
    store_path, backup_path, tmp_path
):
    store, code = create_store(store_path, SUPERVISOR_NAME, PASSPHRASE)
    accounts.add_account(store, "Test operator", OTHER_PASSPHRASE, Role.OPERATOR)
    write_backup(store, backup_path)
    unused_path, unrelated_path = tmp_path / "clean.db", tmp_path / "stranger.db"
    for secret, expected_message in [
        (OTHER_PASSPHRASE, "supervisor"),
        ("wrong passphrase", "does not open"),
    ]:
        with pytest.raises(errors.WrongPassphraseError, match=expected_message):
            restore_without_store(unused_path, backup_path, secret)
    assert not store_exists(unused_path)
    restore_without_store(unused_path, backup_path, code)
    assert store_exists(unused_path)
    create_test_store(unrelated_path)
    for working_path in (store_path, unrelated_path):
        with pytest.raises(errors.StoreError, match="working store"):
            restore_without_store(working_path, backup_path, PASSPHRASE)


def test_an_altered_backup_changes_nothing(store, location, backup_path, tmp_path):
    back_up_then_modify(store, backup_path)
    intact_content, before = backup_path.read_bytes(), dump_tables(location)
    for content in (
        flip_bit(intact_content, 100),
        flip_bit(intact_content, len(intact_content) // 2),
        intact_content[:-32],
    ):
        backup_path.write_bytes(content)
        with pytest.raises(errors.InvalidArchiveError):
            restore_backup(store, backup_path)
        with pytest.raises(errors.InvalidArchiveError):
            restore_without_store(tmp_path / "clean.db", backup_path, PASSPHRASE)
    assert dump_tables(location) == before
    assert not store_exists(tmp_path / "clean.db")


def test_a_failed_or_incomplete_backup_never_overwrites_a_file(
    sqlite_store, store_path, backup_path, tmp_path
):
    def raise_interrupt(*_):
        raise KeyboardInterrupt

    back_up_then_modify(sqlite_store, backup_path)
    intact_content, files = backup_path.read_bytes(), set(tmp_path.iterdir())
    with pytest.raises(KeyboardInterrupt):
        write_backup(sqlite_store, backup_path, raise_interrupt)
    with pytest.raises(errors.StoreError, match="not a backup"):
        write_backup(sqlite_store, store_path)
    with (
        create_test_store(store_path.with_name("new.db")) as other_store,
        pytest.raises(errors.StoreError, match="another store"),
    ):
        write_backup(other_store, backup_path)
    corrupt_row(store_path, "histories")
    with pytest.raises(errors.CorruptStoreError, match="new name"):
        write_backup(sqlite_store, backup_path)
    assert (backup_path.read_bytes(), set(tmp_path.iterdir())) == (intact_content, files)
    partial_report = write_backup(sqlite_store, tmp_path / "rescue.backup")
    assert (
        partial_report.signer_count,
        [p.customer_reference for p in partial_report.problems],
    ) == (2, ["Locked"])


def test_a_rolled_back_store_does_not_overwrite_its_later_backup(store, location, tmp_path):
    old_tables = dump_tables(location)
    enrol_signer(store, "A-1")
    write_backup(store, tmp_path / "backup")
    replace_tables(location, old_tables)
    with open_store(location, PASSPHRASE) as rolled_back_store:
        with pytest.raises(errors.StoreError, match="changes that the store lacks"):
            write_backup(rolled_back_store, tmp_path / "backup")
        restore_backup(rolled_back_store, tmp_path / "backup")
        assert write_backup(rolled_back_store, tmp_path / "backup").signer_count == 1
