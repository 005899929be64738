"""Restoring a backup, keeping a snapshot of the store that it replaces."""

import shutil
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from signenrol.domain.errors import (
    CorruptStoreError,
    StoreError,
    StoreNotFoundError,
    WrongPassphraseError,
)
from signenrol.domain.reports import RestoreReport
from signenrol.files import replace_durably
from signenrol.private_files import create_private_file
from signenrol.store.archive import (
    ArchiveReader,
    open_archive,
)
from signenrol.store.archive_format import ArchiveKind
from signenrol.store.data_key import DataKey
from signenrol.store.database import (
    Database,
    copy_to_file,
    delete_all_rows,
    recreate_schema,
)
from signenrol.store.drivers import translate_os_errors
from signenrol.store.location import StoreLocation
from signenrol.store.recovery import RecoveredData, recover_data
from signenrol.store.restore_merger import (
    BackupSource,
    RestoreMerger,
    SettingsMerger,
    keep_current_settings,
)
from signenrol.store.root import RootRecord, read_keyrings
from signenrol.store.rotation import adopt_keys
from signenrol.store.snapshots import clean_snapshots, create_snapshot_path
from signenrol.store.store import Store
from signenrol.store.transaction import EncryptedDatabase


def restore_backup(
    store: Store,
    path: Path,
    passphrase: str | None = None,
    merge_settings: SettingsMerger = keep_current_settings,
) -> RestoreReport:
    """Restore the backup at `path` over `store`. Only another store's backup needs `passphrase`."""
    encrypted_database = store.encrypted_database
    with open_archive(path, ArchiveKind.BACKUP) as archive:
        account_id = store.account.id  # this also follows a rotation
        key = archive.find_matching_key(encrypted_database.key)
        source = BackupSource(
            archive, key or _unlock_backup(archive, passphrase).key, account_id, merge_settings
        )
        with encrypted_database.database.open_transaction(write=False) as transaction:
            is_intact = transaction.is_file_intact()
        # A rolled-back store must not put later data under a key that a removed account has.
        if not key and source.key.descends_from(encrypted_database.key):
            _validate_backup(source)
            site = archive.read_manifest(source.key).site
            with store.open_transaction(write=True) as store_transaction:
                adopt_keys(store_transaction, source.key, archive.header.keyring, site)
        report = _replace_store(encrypted_database, source, is_intact=is_intact)
    encrypted_database.reset_rollback_detection()
    return report


def restore_without_store(
    location: StoreLocation,
    path: Path,
    secret: str,
    merge_settings: SettingsMerger = keep_current_settings,
) -> RestoreReport:
    """Restore to a `location` whose store is missing or corrupt.

    `secret` is a supervisor's passphrase or the recovery code of the backup.
    """
    with open_archive(path, ArchiveKind.BACKUP) as archive, closing(Database(location)) as database:
        source = _unlock_backup(archive, secret)._replace(merge_settings=merge_settings)
        try:
            key = _require_corrupt_store(database, source, secret)
        except StoreNotFoundError:
            return _restore_to_empty_database(database, source.key, source, RecoveredData())
        return _replace_store(EncryptedDatabase(database, key), source, is_intact=False)


def _unlock_backup(archive: ArchiveReader, secret: str | None) -> BackupSource:
    """Return `archive` unlocked with `secret`, a supervisor's passphrase or the recovery code."""
    if not secret:
        raise WrongPassphraseError("The backup is of another store, and needs its passphrase.")
    keyring, error_message = archive.header.keyring, "The passphrase does not open the backup."
    for slot in keyring.account_slots:
        if key := keyring.unlock_with_secret(slot, secret):
            supervisors = archive.read_manifest(key).site.supervisors
            if any(supervisor.id == slot.account_id for supervisor in supervisors):
                return BackupSource(archive, key, slot.account_id)
            error_message = "Only a supervisor's passphrase restores a backup."
    code_slot = keyring.find_slot(None)
    if code_slot and (key := keyring.unlock_with_secret(code_slot, secret)):
        return BackupSource(archive, key, None)
    raise WrongPassphraseError(error_message)


def _require_corrupt_store(database: Database, source: BackupSource, secret: str) -> DataKey:
    """Return the key of the corrupt store, or the backup's if `secret` opens no descendant of it.

    Raise if the store works: an old backup's passphrase must not bypass its accounts.
    """
    key: DataKey | None = None
    try:
        with database.open_transaction(write=False) as transaction:
            if not transaction.get_schema_revision():
                raise database.create_not_found_error()
            keyring, backup_keyring = read_keyrings(transaction)[0], source.archive.header.keyring
            shares_slot = not set(keyring.slots).isdisjoint(backup_keyring.slots)
            if shares_slot and keyring.retired_keys == backup_keyring.retired_keys:
                key = source.key
            else:
                keys = (keyring.unlock_with_secret(slot, secret) for slot in keyring.slots)
                key = next(filter(None, keys), None)
            if key:
                RootRecord.from_database(transaction, key)
    except CorruptStoreError:
        return key if key and key.descends_from(source.key) else source.key
    raise StoreError("There is a working store here; sign in to it as a supervisor to restore.")


def _restore_to_empty_database(
    database: Database, key: DataKey, source: BackupSource, recovered: RecoveredData
) -> RestoreReport:
    database.create_file()
    with database.open_transaction(write=True) as transaction:
        if transaction.get_schema_revision():
            raise StoreError("Another process has just created a store at this location.")
        transaction.upgrade_schema()
        return RestoreMerger(transaction, key, source, recovered).populate_store()


def _validate_backup(source: BackupSource) -> None:
    """Raise `InvalidArchiveError` for a truncated or altered backup, before anything is written."""
    for _ in source.archive.iter_frames(source.key):
        pass


def _replace_store(
    encrypted_database: EncryptedDatabase, source: BackupSource, *, is_intact: bool
) -> RestoreReport:
    """Snapshot the store, then replace its contents with the backup `source`."""
    _validate_backup(source)
    database, key = encrypted_database.database, encrypted_database.key
    snapshot_path = create_snapshot_path(database.location)
    if database.file and not is_intact:
        report = _replace_file(database.file, key, source, snapshot_path)
    else:
        # If the commit's outcome is unknown, as on a lost connection, keep the snapshot.
        with (
            database.open_transaction(write=True) as transaction,
            _remove_on_failure(snapshot_path),
        ):
            if is_intact:
                key, _ = encrypted_database.read_root(transaction, key)  # it may have been rotated
            copy_to_file(database, transaction, snapshot_path)
            (delete_all_rows if is_intact else recreate_schema)(transaction)
            with recover_data(snapshot_path, key) as recovered:
                report = RestoreMerger(transaction, key, source, recovered).populate_store()
    clean_snapshots(EncryptedDatabase(database, key))
    return report


def _replace_file(
    file: Path, key: DataKey, source: BackupSource, snapshot_path: Path
) -> RestoreReport:
    """Build a new file and rename it over `file`: SQLite cannot safely write to a corrupt one."""
    temporary_path = create_snapshot_path(file)
    with translate_os_errors(f"replace {file}"):
        with _remove_on_failure(snapshot_path), _remove_on_failure(temporary_path):
            create_private_file(snapshot_path)
            shutil.copyfile(file, snapshot_path)
            with (
                recover_data(snapshot_path, key) as recovered,
                closing(Database(temporary_path)) as database,
            ):
                report = _restore_to_empty_database(database, key, source, recovered)
        file.with_name(f"{file.name}-journal").unlink(missing_ok=True)
        replace_durably(temporary_path, file)
    return report


@contextmanager
def _remove_on_failure(file: Path) -> Iterator[None]:
    try:
        yield
    except BaseException:
        file.unlink(missing_ok=True)
        raise
