"""Key rotation, against someone who kept an old passphrase, backup and copy of the store."""

import hmac
import shutil
import zlib
from collections import defaultdict
from contextlib import suppress

import pytest
from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes

from signenrol.domain import errors
from signenrol.domain.audit import AuditAction
from signenrol.domain.site import Role
from signenrol.store import accounts
from signenrol.store.attachments import Attachment
from signenrol.store.backup import write_backup
from signenrol.store.erasure import erase_by_customer_reference
from signenrol.store.integrity import check_integrity
from signenrol.store.opening import create_store, open_store, recover_store
from signenrol.store.restore import restore_backup, restore_without_store
from signenrol.store.rotation import rotate_keys
from tests.store.factories import (
    PASSPHRASE,
    SUPERVISOR_NAME,
    add_attempt,
    create_signature,
    enrol_signer,
    list_references,
    lock_signer,
    read_all_signers,
)
from tests.store.freeze import FROZEN_DIRECTORY
from tests.store.tampering import corrupt_row, dump_tables, replace_tables

FORMER_SUPERVISOR, FORMER_PASSPHRASE = "Test leaver", "walnut ferry carpet 71"
NEW_PASSPHRASE = "another passphrase"
OPERATOR = "Test operator"  # in the frozen store too


def add_former_supervisor(store):
    return accounts.add_account(store, FORMER_SUPERVISOR, FORMER_PASSPHRASE, Role.SUPERVISOR)


def rotate_and_stop(store):
    """Rotate the keys as a process does that is killed before it re-encrypts the signers."""
    with store.open_transaction(write=True) as transaction:
        rotate_keys(transaction)


def collect_secrets(store):
    """Return every key that someone with a passphrase and a copy of `store` has."""
    with store.open_transaction() as transaction:
        rows = transaction.signers.read_range(0, 100)
        return [transaction.key.secret, *(row.key.secret for row in rows if not row.erased)]


def find_readable_tables(location, old_tables, secrets):
    """Return the tables with a ciphertext that is not in `old_tables` and that `secrets` decrypt.

    GCM is decrypted as plain CTR, so the result does not depend on the store's own code.
    """
    readable_tables = set()
    for table, rows in dump_tables(location).items():
        for ciphertext in {row["ciphertext"] for row in rows} - {
            row["ciphertext"] for row in old_tables[table]
        }:
            for secret in secrets:
                counter = modes.CTR(ciphertext[:12] + (2).to_bytes(4))
                plaintext = (
                    Cipher(algorithms.AES(secret), counter).decryptor().update(ciphertext[12:])
                )
                with suppress(zlib.error):
                    plaintext = zlib.decompressobj().decompress(plaintext)
                if any(text in plaintext for text in (b'"signer"', b"Test ", b"threshold")):
                    readable_tables.add(table)
    return readable_tables


def write_to_every_table(store, signer_id):
    store.save_attachments(
        [Attachment("note", "a", b"Test note"), Attachment("note", "b", b"Test note", signer_id)]
    )
    add_attempt(store, signer_id, accepted=True)
    enrol_signer(store, "New")
    erase_by_customer_reference(store, "A-2")


ROTATIONS = {
    "removal": lambda store, former_supervisor, *_: accounts.disable_account(
        store, former_supervisor.id
    ),
    "reset": lambda store, former_supervisor, *_: accounts.set_passphrase(
        store, former_supervisor.id, NEW_PASSPHRASE
    ),
    "own change": lambda store, former_supervisor, *_: accounts.set_passphrase(
        store.with_account(former_supervisor), former_supervisor.id, NEW_PASSPHRASE
    ),
    "new code": lambda store, *_: accounts.renew_recovery_code(store),
    "recovery": lambda _, __, location, code: recover_store(
        location, code, FORMER_SUPERVISOR, NEW_PASSPHRASE
    )[0].close(),
}


@pytest.mark.parametrize("rotation", [*ROTATIONS, None])
def test_old_keys_decrypt_nothing_that_is_written_after_a_rotation(location, rotation):
    store, code = create_store(location, SUPERVISOR_NAME, PASSPHRASE)
    with store:
        former_supervisor, signer_id = add_former_supervisor(store), enrol_signer(store, "A-1")
        enrol_signer(store, "A-2")
        secrets, old_tables = collect_secrets(store), dump_tables(location)
        if rotation:
            ROTATIONS[rotation](store, former_supervisor, location, code)
        write_to_every_table(store, signer_id)
        assert check_integrity(store).problems == []
    old_reference_key = hmac.digest(secrets[0], b"references", "sha256")
    hashes = [row["reference_hash"] for row in dump_tables(location)["signers"]]
    assert (hmac.digest(old_reference_key, b"new", "sha256") in hashes) == (rotation is None)
    assert find_readable_tables(location, old_tables, secrets) == (
        set() if rotation else set(old_tables) - {"signer_keys"}
    )


@pytest.mark.parametrize("is_interrupted", [False, True])
def test_old_keys_fit_no_row_of_an_unchanged_signer(store, location, monkeypatch, is_interrupted):
    monkeypatch.setattr("signenrol.store.rotation._REENCRYPTION_BATCH_SIZE", 2)
    signer_ids = [enrol_signer(store, f"A-{index}") for index in range(5)]
    attachment = Attachment("note", "a", b"Test note", signer_ids[4])
    store.save_attachments([attachment])
    secrets, expected_signers = collect_secrets(store), read_all_signers(store)
    if is_interrupted:
        rotate_and_stop(store)
        open_store(location, PASSPHRASE).close()
    else:
        accounts.renew_recovery_code(store)
    assert find_readable_tables(location, defaultdict(list), secrets) == {"audit"}
    assert read_all_signers(store) == expected_signers
    assert store.read_attachments("note") == [attachment]
    assert check_integrity(store).problems == []


def test_a_signer_who_changes_before_their_re_encryption_gets_a_new_key(store, location):
    signer_id = enrol_signer(store, "A-1")
    enrol_signer(store, "A-2")
    secrets, old_tables = collect_secrets(store), dump_tables(location)
    rotate_and_stop(store)
    write_to_every_table(store, signer_id)
    assert find_readable_tables(location, old_tables, secrets) == set()
    assert check_integrity(store).problems == []


def test_an_operator_does_not_wait_for_the_re_encryption(sqlite_store, store_path):
    accounts.add_account(sqlite_store, OPERATOR, NEW_PASSPHRASE, Role.OPERATOR)
    enrol_signer(sqlite_store, "A-1")
    rotate_and_stop(sqlite_store)
    expected_secrets = collect_secrets(sqlite_store)
    assert collect_secrets(open_store(store_path, NEW_PASSPHRASE, OPERATOR)) == expected_secrets


def test_demoting_whoever_was_shown_the_recovery_code_replaces_it(store_path):
    store, code = create_store(store_path, SUPERVISOR_NAME, PASSPHRASE)
    new_code = accounts.set_role(
        store.with_account(add_former_supervisor(store)), store.account_id, Role.OPERATOR
    )
    with pytest.raises(errors.WrongPassphraseError):
        recover_store(store_path, code, "New supervisor", NEW_PASSPHRASE)
    assert recover_store(store_path, new_code, None, NEW_PASSPHRASE)


def test_a_removed_supervisor_cannot_restore_a_later_backup(sqlite_store, store_path, tmp_path):
    former_supervisor = add_former_supervisor(sqlite_store)
    write_backup(sqlite_store, tmp_path / "old")
    accounts.disable_account(sqlite_store, former_supervisor.id)
    enrol_signer(sqlite_store, "New")
    write_backup(sqlite_store, tmp_path / "new")
    with pytest.raises(errors.StoreError, match="working store"):
        restore_without_store(store_path, tmp_path / "old", FORMER_PASSPHRASE)
    restore_without_store(tmp_path / "home.db", tmp_path / "old", FORMER_PASSPHRASE)
    with open_store(tmp_path / "home.db", FORMER_PASSPHRASE, FORMER_SUPERVISOR) as home_store:
        for passphrase in (None, FORMER_PASSPHRASE):
            with pytest.raises(errors.WrongPassphraseError):
                restore_backup(home_store, tmp_path / "new", passphrase)


def test_other_kiosks_follow_and_lose_nothing(store, location):
    former_supervisor = add_former_supervisor(store)
    accounts.add_account(store, OPERATOR, NEW_PASSPHRASE, Role.OPERATOR)
    signer_id = enrol_signer(store, "A-1", samples=[create_signature(7)])
    attachments = {Attachment("note", "a", b"1"), Attachment("note", "b", b"2", signer_id)}
    store.save_attachments(attachments)
    add_attempt(store, signer_id, accepted=True)
    expected_signers = read_all_signers(store)
    with (
        open_store(location, NEW_PASSPHRASE, OPERATOR) as kiosk,
        open_store(location, FORMER_PASSPHRASE, FORMER_SUPERVISOR) as former_kiosk,
    ):
        accounts.disable_account(store, former_supervisor.id)
        accounts.renew_recovery_code(store)
        assert read_all_signers(kiosk) == expected_signers
        lock_signer(kiosk, signer_id)
        assert set(kiosk.read_attachments("note")) == attachments
        with pytest.raises(errors.AccountDisabledError):
            enrol_signer(former_kiosk, "A-2")
        operator = accounts.authenticate_account(former_kiosk, NEW_PASSPHRASE, OPERATOR)
        assert former_kiosk.with_account(operator).find_by_customer_reference("a-1")[0].locked
    assert check_integrity(store).problems == []
    actions = [entry.action for entry in store.read_audit_trail().entries]
    assert (actions[0], actions.count(AuditAction.KEYS_ROTATED)) == (AuditAction.CREATED, 2)


def test_a_replayed_root_copy_does_not_keep_a_kiosk_on_the_old_key(sqlite_store, store_path):
    former_supervisor = add_former_supervisor(sqlite_store)
    kiosk, old_tables = open_store(store_path, PASSPHRASE, SUPERVISOR_NAME), dump_tables(store_path)
    secrets = collect_secrets(kiosk)
    accounts.disable_account(sqlite_store, former_supervisor.id)
    replace_tables(
        store_path, {"root": [old_tables["root"][0], dump_tables(store_path)["root"][1]]}
    )
    enrol_signer(kiosk, "New")
    assert find_readable_tables(store_path, old_tables, secrets) == set()


def test_a_stale_signer_key_cannot_be_replayed_once_it_is_replaced(sqlite_store, store_path):
    signer_id = enrol_signer(sqlite_store, "A-1")
    rotate_and_stop(sqlite_store)
    stale_rows = dump_tables(store_path, ["signer_keys"])
    add_attempt(sqlite_store, signer_id, accepted=True)
    replace_tables(store_path, stale_rows)
    with pytest.raises(errors.CorruptRecordError, match="signer's key"):
        sqlite_store.read_history(signer_id)


def test_removing_whoever_was_shown_the_recovery_code_replaces_it(store_path):
    store, code = create_store(store_path, SUPERVISOR_NAME, PASSPHRASE)
    operator = accounts.add_account(store, OPERATOR, NEW_PASSPHRASE, Role.OPERATOR)
    assert accounts.disable_account(store, operator.id).recovery_code is None
    report = accounts.disable_account(
        store.with_account(add_former_supervisor(store)), store.account_id
    )
    with pytest.raises(errors.WrongPassphraseError):
        recover_store(store_path, code, None, NEW_PASSPHRASE)
    assert recover_store(store_path, report.recovery_code, None, NEW_PASSPHRASE)


def test_old_backups_snapshots_and_tombstones_work_after_a_rotation(store, tmp_path):
    former_supervisor = add_former_supervisor(store)
    for reference in ("Kept", "Erased"):
        enrol_signer(store, reference)
    erase_by_customer_reference(store, "Erased")
    write_backup(store, tmp_path / "backup")
    enrol_signer(store, "Only in snapshot")
    snapshot_path = restore_backup(store, tmp_path / "backup").snapshot_path
    accounts.disable_account(store, former_supervisor.id)
    assert store.was_erased("erased")
    with pytest.raises(errors.WrongPassphraseError):
        open_store(snapshot_path, FORMER_PASSPHRASE, FORMER_SUPERVISOR)
    assert erase_by_customer_reference(store, "only in snapshot").snapshot_paths == [snapshot_path]
    with open_store(snapshot_path, PASSPHRASE) as snapshot:
        assert (list_references(snapshot), check_integrity(snapshot).problems) == (["Kept"], [])
    restore_backup(store, tmp_path / "backup")
    assert (list_references(store), store.was_erased("erased")) == (["Kept"], True)
    assert not store.read_site().get_account(former_supervisor.id).active
    assert check_integrity(store).problems == []
    write_backup(store, tmp_path / "backup")


def test_an_old_backup_repairs_a_lost_root_without_undoing_the_rotation(
    sqlite_store, store_path, tmp_path
):
    former_supervisor, signer_id = (
        add_former_supervisor(sqlite_store),
        enrol_signer(sqlite_store, "A-1"),
    )
    write_backup(sqlite_store, tmp_path / "backup")
    secrets, old_tables = collect_secrets(sqlite_store), dump_tables(store_path)
    accounts.disable_account(sqlite_store, former_supervisor.id)
    lock_signer(sqlite_store, signer_id)
    for copy_index in (0, 1):
        corrupt_row(store_path, "root", copy_index)
    restore_without_store(store_path, tmp_path / "backup", PASSPHRASE)
    with open_store(store_path, PASSPHRASE) as store:
        assert store.read_history(signer_id).locked
        assert not store.read_site().get_account(former_supervisor.id).active
    assert find_readable_tables(store_path, old_tables, secrets) == set()


def test_a_later_backup_restores_its_rotation_to_a_rolled_back_store(store, location, tmp_path):
    former_supervisor = add_former_supervisor(store)
    enrol_signer(store, "A-1")
    secrets, old_tables = collect_secrets(store), dump_tables(location)
    accounts.disable_account(store, former_supervisor.id)
    enrol_signer(store, "New")
    write_backup(store, tmp_path / "backup")
    replace_tables(location, old_tables)
    with open_store(location, PASSPHRASE, SUPERVISOR_NAME) as rolled_back_store:
        restore_backup(rolled_back_store, tmp_path / "backup", PASSPHRASE)
        assert list_references(rolled_back_store) == ["A-1", "New"]
        assert check_integrity(rolled_back_store).problems == []
    with pytest.raises(errors.WrongPassphraseError):
        open_store(location, FORMER_PASSPHRASE, FORMER_SUPERVISOR)
    assert find_readable_tables(location, old_tables, secrets) == set()


def test_a_backup_that_a_rotation_interrupts_is_not_kept(sqlite_store, tmp_path):
    enrol_signer(sqlite_store, "A-1")
    with pytest.raises(errors.StoreError, match="rotated during the backup"):
        write_backup(
            sqlite_store, tmp_path / "backup", lambda *_: accounts.renew_recovery_code(sqlite_store)
        )
    assert not (tmp_path / "backup").exists()


def test_a_corrupt_signer_does_not_prevent_a_rotation(sqlite_store, store_path):
    for reference in ("Corrupt", "Intact"):
        enrol_signer(sqlite_store, reference)
    corrupt_row(store_path, "signer_keys")
    accounts.renew_recovery_code(sqlite_store)
    assert list_references(sqlite_store) == ["Intact"]
    assert erase_by_customer_reference(sqlite_store, "Corrupt").signer_count == 1


@pytest.fixture
def migrated_path(tmp_path):
    return shutil.copy(FROZEN_DIRECTORY / "0001.store", tmp_path)


def test_a_migrated_account_that_has_signed_in_follows_a_rotation(migrated_path):
    kiosk = open_store(migrated_path, PASSPHRASE, OPERATOR)
    store = open_store(migrated_path, PASSPHRASE, SUPERVISOR_NAME)
    report = accounts.disable_account(store, add_former_supervisor(store).id)
    assert report.pending_account_names == ()
    assert list_references(kiosk) == ["A-1", "A-2"]
    assert kiosk.was_erased("A-3")
    assert open_store(migrated_path, PASSPHRASE, OPERATOR)
    assert recover_store(migrated_path, report.recovery_code, None, NEW_PASSPHRASE)


def test_a_migrated_account_that_has_not_signed_in_needs_a_colleague_once(migrated_path, tmp_path):
    store = open_store(migrated_path, PASSPHRASE, SUPERVISOR_NAME)
    former_supervisor = add_former_supervisor(store)
    write_backup(store, tmp_path / "old")
    secrets, old_tables = collect_secrets(store), dump_tables(migrated_path)
    assert accounts.disable_account(store, former_supervisor.id).pending_account_names == (
        OPERATOR,
    )
    with pytest.raises(errors.AccountPendingError):
        open_store(migrated_path, PASSPHRASE, OPERATOR)
    # The backup shares the operator's slot with the store, whose root its key no longer decrypts.
    with pytest.raises(errors.StoreError, match="working store"):
        restore_without_store(migrated_path, tmp_path / "old", FORMER_PASSPHRASE)
    with pytest.raises(errors.WrongPassphraseError):
        accounts.authenticate_account(store, FORMER_PASSPHRASE, OPERATOR)
    accounts.authenticate_account(store, PASSPHRASE, OPERATOR)
    enrol_signer(open_store(migrated_path, PASSPHRASE, OPERATOR), "New")
    assert find_readable_tables(migrated_path, old_tables, secrets) == set()


def test_an_operator_cannot_invalidate_a_migrated_recovery_code(migrated_path):
    kiosk = open_store(migrated_path, PASSPHRASE, OPERATOR)
    report = accounts.set_passphrase(kiosk, kiosk.account_id, NEW_PASSPHRASE)
    assert (report.is_rotated, report.recovery_code) == (False, None)
    accounts.renew_recovery_code(open_store(migrated_path, PASSPHRASE, SUPERVISOR_NAME))
    assert accounts.set_passphrase(kiosk, kiosk.account_id, FORMER_PASSPHRASE).is_rotated
