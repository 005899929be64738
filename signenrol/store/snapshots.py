"""Pre-restore snapshots: the stores that a restore replaced. Erasures apply to them too."""

from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple
from uuid import UUID, uuid4

from signenrol.domain.errors import CorruptStoreError, StoreError
from signenrol.domain.records import Tombstone
from signenrol.domain.values import get_utc_now
from signenrol.private_files import create_private_directory, create_private_file
from signenrol.store.data_key import DataKey
from signenrol.store.database import Database
from signenrol.store.drivers import translate_os_errors
from signenrol.store.location import StoreLocation, get_snapshot_directory
from signenrol.store.rotation import update_snapshot_keys
from signenrol.store.signer_keys import destroy_keys_in_file
from signenrol.store.tombstones import (
    apply_tombstone,
    is_erased_by_tombstone,
    read_intact_tombstones,
)
from signenrol.store.transaction import EncryptedDatabase, StoreTransaction

_MARKER_FILE_NAME = "cleaned"  # holds the ID of the last erasure applied to every snapshot


class SnapshotCleanupResult(NamedTuple):
    """The snapshots that tombstones changed, and those that could not be written."""

    cleaned_paths: list[Path]
    failed_paths: list[Path]


def create_snapshot_path(location: StoreLocation) -> Path:
    """Return an unused path in the snapshot directory of the store at `location`."""
    directory = get_snapshot_directory(location)
    with translate_os_errors(f"create a snapshot in {directory}"):
        create_private_directory(directory)
        (directory / _MARKER_FILE_NAME).unlink(missing_ok=True)
    return directory / f"{get_utc_now():%Y-%m-%d-%H%M%S}-{uuid4().hex[:6]}.db"


def find_signers_in_snapshots(
    encrypted_database: EncryptedDatabase, customer_reference: str
) -> set[UUID]:
    """Return the IDs that have `customer_reference` in a snapshot; the store may not have them."""
    signer_ids: set[UUID] = set()
    for file in _list_snapshots(encrypted_database):
        with (
            suppress(StoreError),
            _open_snapshot(file, encrypted_database.key, write=False) as transaction,
        ):
            signer_ids.update(
                row.id for row in transaction.signers.find_by_customer_reference(customer_reference)
            )
    return signer_ids


def clean_snapshots(encrypted_database: EncryptedDatabase) -> SnapshotCleanupResult:
    """Apply the store's tombstones to every snapshot, whichever kiosk or run created them."""
    result = SnapshotCleanupResult([], [])
    snapshot_paths = _list_snapshots(encrypted_database)
    if not snapshot_paths:
        return result
    marker_path = snapshot_paths[0].with_name(_MARKER_FILE_NAME)
    with encrypted_database.open_transaction(None, write=False) as transaction:
        marker_content = f"{transaction.root.last_erasure}\n".encode()
        with suppress(OSError):
            if marker_path.read_bytes() == marker_content:
                return result
        tombstones = read_intact_tombstones(transaction)
    for file in snapshot_paths if tombstones else []:
        try:
            if _clean_snapshot(file, encrypted_database.key, tombstones):
                result.cleaned_paths.append(file)
        except OSError:
            result.failed_paths.append(file)
    if not result.failed_paths:
        with suppress(OSError):  # without the marker, the next unlock only scans again
            create_private_file(marker_path)
            marker_path.write_bytes(marker_content)
    return result


def apply_to_snapshots(
    encrypted_database: EncryptedDatabase, apply_change: Callable[[StoreTransaction], object]
) -> list[Path]:
    """Call `apply_change` on every snapshot, and return those that could not be changed."""
    failed_paths = []
    for file in _list_snapshots(encrypted_database):
        try:
            with _open_snapshot(file, encrypted_database.key, write=True) as transaction:
                apply_change(transaction)
        except StoreError, OSError:
            failed_paths.append(file)
    return failed_paths


def _clean_snapshot(file: Path, key: DataKey, tombstones: list[Tombstone]) -> bool:
    """Apply `tombstones` to the snapshot `file`, and return whether it changed."""
    signer_ids = {tombstone.signer_id for tombstone in tombstones}
    has_changed = False
    with suppress(StoreError), _open_snapshot(file, key, write=True) as transaction:
        for tombstone in tombstones:
            for signer_id in _find_tombstoned_signer_ids(transaction, tombstone):
                signer_ids.add(signer_id)
                apply_tombstone(
                    transaction, tombstone.model_copy(update={"signer_id": signer_id}), "kept copy"
                )
                has_changed = True
    # This also handles a snapshot that is too corrupt to open, or that has another data key.
    return destroy_keys_in_file(file, signer_ids) or has_changed


def _find_tombstoned_signer_ids(transaction: StoreTransaction, tombstone: Tombstone) -> set[UUID]:
    """Return the IDs of the tombstone's signer and of the others that it erases."""
    signer_row = transaction.signers.find_row(tombstone.signer_id)
    signer_ids = {signer_row.id} if signer_row and not signer_row.erased else set()
    if not tombstone.reference_hash:
        return signer_ids
    for row in transaction.signers.find_by_customer_reference_hash(tombstone.reference_hash):
        try:
            if not row.erased and is_erased_by_tombstone(row.read_history(), tombstone):
                signer_ids.add(row.id)
        except CorruptStoreError:
            signer_ids.add(row.id)
    return signer_ids


def _list_snapshots(encrypted_database: EncryptedDatabase) -> list[Path]:
    """Return the snapshots, after applying any rotation that they have missed."""
    files = sorted(get_snapshot_directory(encrypted_database.database.location).glob("*.db"))
    update_snapshot_keys(encrypted_database, files)
    return files


@contextmanager
def _open_snapshot(file: Path, key: DataKey, *, write: bool) -> Iterator[StoreTransaction]:
    with (
        closing(Database(file)) as database,
        EncryptedDatabase(database, key).open_transaction(None, write=write) as transaction,
    ):
        yield transaction
