"""Backing up a store to one file, which a supervisor's passphrase or the recovery code unlocks."""

import itertools
from contextlib import suppress
from pathlib import Path

from signenrol.domain.audit import AuditAction
from signenrol.domain.errors import (
    CorruptStoreError,
    InvalidArchiveError,
    StoreError,
    StoreUnavailableError,
)
from signenrol.domain.progress import ProgressCallback
from signenrol.domain.reports import BackupReport
from signenrol.domain.values import get_utc_now
from signenrol.store.archive import Manifest, open_archive, write_archive
from signenrol.store.archive_format import ArchiveKind
from signenrol.store.integrity import IntegrityScanner
from signenrol.store.store import Store


def write_backup(
    store: Store, path: Path, progress_callback: ProgressCallback | None = None
) -> BackupReport:
    """Back up `store` to `path`, and return the report.

    An existing backup is replaced only by a verified backup of an intact store.
    """
    scanner = IntegrityScanner(store, progress_callback)
    if path.is_file():
        _require_replaceable_backup(store, path)
    root = scanner.root
    manifest = Manifest(
        written_at=get_utc_now(),
        site=root.site,
        restore_id=root.restore_id,
        audit_length=root.audit_length,
        audit_head=root.audit_head,
    )
    items = itertools.chain([manifest], scanner.iter_items())
    with write_archive(path, ArchiveKind.BACKUP, scanner.key, scanner.root.keyring, items):
        # The file would hold data from after the rotation under the old key.
        if store.encrypted_database.key.generation != scanner.key.generation:
            raise StoreError("The keys were rotated during the backup; back up again.")
        if scanner.problems and path.exists():
            raise CorruptStoreError(
                "The store is damaged, so the earlier backup was kept; back up under a new name."
            )
    try:
        with store.open_transaction(write=True) as transaction:
            transaction.audit.log_action(
                AuditAction.BACKED_UP, detail="damaged" if scanner.problems else ""
            )
            if not scanner.problems:
                transaction.update_site(last_backup=manifest.written_at)
    except (CorruptStoreError, StoreUnavailableError) as error:
        raise StoreError(
            f"The backup is written, but the store cannot record it. {error}"
        ) from None
    return BackupReport(manifest.written_at, scanner.signer_count, scanner.problems)


def _require_replaceable_backup(store: Store, path: Path) -> None:
    """Raise `StoreError` if `path` is a backup of another store, or of a later state of `store`.

    Typing `backup` for `restore`, or a nightly job after a rollback, must not destroy it.
    """
    with (
        suppress(InvalidArchiveError, CorruptStoreError),
        open_archive(path, ArchiveKind.BACKUP) as backup,
        store.open_transaction() as transaction,
    ):
        key = backup.find_matching_key(transaction.key)
        if not key:
            raise StoreError(f"{path} is a backup of another store; choose another name.")
        manifest = backup.read_manifest(key)
        # A restore renumbers the audit trail, so only positions since the same one compare.
        if (
            manifest.restore_id == transaction.root.restore_id
            and transaction.audit.is_missing_entry(manifest.audit_length, manifest.audit_head)
        ):
            raise StoreError(
                f"{path} holds changes that the store lacks; restore it, or choose another name."
            )
