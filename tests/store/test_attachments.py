from uuid import uuid4

import pytest

from signenrol.domain.audit import AuditAction
from signenrol.domain.errors import CorruptRecordError, UnknownSignerError
from signenrol.store.attachments import Attachment
from signenrol.store.backup import write_backup
from signenrol.store.bundle import export_bundle, import_bundle
from signenrol.store.erasure import erase_by_customer_reference
from signenrol.store.integrity import check_integrity
from signenrol.store.opening import open_store
from signenrol.store.restore import restore_backup, restore_without_store
from tests.store.factories import PASSPHRASE, enrol_signer
from tests.store.tampering import corrupt_row, dump_tables, replace_tables

UNOWNED = Attachment("note", "site", b"secret\ncontent")


def add_attachments(store):
    """Save `UNOWNED` and one attachment of a new signer A-1; return the latter."""
    owned = Attachment("note", "owned", b"", enrol_signer(store, "A-1"))
    store.save_attachments([UNOWNED, owned])
    return owned


def test_attachments_are_encrypted_replaced_deleted_and_erased_with_their_signer(store, location):
    owned = add_attachments(store)
    assert b"secret" not in repr(dump_tables(location)).encode()
    assert set(store.read_attachments("note")) == {UNOWNED, owned}
    assert store.read_attachments("other") == []
    store.save_attachments([owned._replace(content=b"new")])
    assert store.find_attachment("note", "owned").content == b"new"
    erase_by_customer_reference(store, "A-1")
    assert len(dump_tables(location)["attachments"]) == 1
    for signer_id in (owned.signer_id, uuid4()):
        with pytest.raises(UnknownSignerError):
            store.save_attachments([owned._replace(signer_id=signer_id)])
    store.delete_attachments("note", ["site", "absent"])
    assert store.find_attachment("note", "site") is None
    assert check_integrity(store).problems == []


def test_a_backup_holds_attachments_and_a_bundle_does_not(store, reviewer_store, tmp_path):
    owned = add_attachments(store)
    write_backup(store, tmp_path / "backup")
    restore_without_store(tmp_path / "new.db", tmp_path / "backup", PASSPHRASE)
    with open_store(tmp_path / "new.db", PASSPHRASE) as restored:
        assert set(restored.read_attachments("note")) == {UNOWNED, owned}
    export_bundle(store, tmp_path / "bundle", [owned.signer_id], PASSPHRASE)
    import_bundle(reviewer_store, tmp_path / "bundle", PASSPHRASE)
    assert reviewer_store.read_attachments("note") == []


def test_a_restore_reverts_no_change_or_deletion(store, tmp_path):
    changed = add_attachments(store)._replace(content=b"new")
    write_backup(store, tmp_path / "backup")
    store.save_attachments([changed])
    store.delete_attachments("note", ["site"])
    restore_backup(store, tmp_path / "backup")
    assert store.read_attachments("note") == [changed]


@pytest.mark.parametrize("fault", ["corrupt", "deleted", "replayed"])
def test_check_detects_a_tampered_attachment_and_restore_repairs_it(
    sqlite_store, store_path, tmp_path, fault
):
    sqlite_store.save_attachments([UNOWNED])
    old_rows = dump_tables(store_path, ["attachments"])
    sqlite_store.save_attachments([UNOWNED])
    write_backup(sqlite_store, tmp_path / "backup")
    if fault == "corrupt":
        corrupt_row(store_path, "attachments")
        with pytest.raises(CorruptRecordError):
            sqlite_store.find_attachment("note", "site")
    else:
        replace_tables(store_path, old_rows if fault == "replayed" else {"attachments": []})
    [problem] = check_integrity(sqlite_store).problems
    assert "kind note" in problem.message
    restore_backup(sqlite_store, tmp_path / "backup")
    assert sqlite_store.read_attachments("note") == [UNOWNED]
    assert check_integrity(sqlite_store).problems == []


def test_a_deletion_survives_two_restores(sqlite_store, tmp_path):
    sqlite_store.save_attachments([UNOWNED])
    write_backup(sqlite_store, tmp_path / "backup")
    sqlite_store.delete_attachments("note", ["site"])
    for _ in range(2):
        restore_backup(sqlite_store, tmp_path / "backup")
    assert sqlite_store.read_attachments("note") == []


@pytest.mark.parametrize("has_changed_setting", [False, True])
def test_restoring_a_later_backup_loses_no_attachment(
    sqlite_store, location, tmp_path, has_changed_setting
):
    owned = add_attachments(sqlite_store)
    write_backup(sqlite_store, tmp_path / "earlier")
    changed = UNOWNED._replace(content=b"later")
    added = {owned._replace(key="receipt"), UNOWNED._replace(key="public key")}
    sqlite_store.save_attachments([changed, *added])
    write_backup(sqlite_store, tmp_path / "later")
    restore_without_store(location, tmp_path / "earlier", PASSPHRASE)
    with open_store(location, PASSPHRASE) as store:
        if has_changed_setting:
            store.save_attachments([changed := UNOWNED._replace(content=b"latest")])
            store.log_action(AuditAction.SETTINGS_CHANGED)
        restore_backup(store, tmp_path / "later")
        assert set(store.read_attachments("note")) == {owned, changed, *added}
