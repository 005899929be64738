"""Bundles: selected signers in one file with its own passphrase, and merging one into a store."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from uuid import UUID

from signenrol.domain.audit import AuditAction
from signenrol.domain.errors import StoreError, WrongPassphraseError
from signenrol.domain.history import MAX_CONSECUTIVE_REJECTIONS
from signenrol.domain.progress import ProgressCallback
from signenrol.domain.reports import MergeReport
from signenrol.domain.values import get_utc_now
from signenrol.store.archive import (
    ArchiveItem,
    Manifest,
    SerialisedCalibration,
    SerialisedSigner,
    collect_calibration_ids,
    open_archive,
    write_archive,
)
from signenrol.store.archive_format import ArchiveKind
from signenrol.store.bundle_merger import BundleMerger
from signenrol.store.crypto import SecretKey, create_corrupt_record_error
from signenrol.store.keyring import Keyring, KeySlot, unwrap_first_key
from signenrol.store.snapshots import clean_snapshots
from signenrol.store.store import Store
from signenrol.store.tombstones import read_intact_tombstones
from signenrol.store.transaction import SIGNER_BATCH_SIZE, split_range


def export_bundle(
    store: Store,
    path: Path,
    signer_ids: Iterable[UUID],
    passphrase: str,
    progress_callback: ProgressCallback | None = None,
) -> None:
    """Write `signer_ids` to `path`, with the calibrations that they use and every tombstone."""
    unique_ids, key = list(dict.fromkeys(signer_ids)), SecretKey.generate_random()
    keyring = Keyring(slots=(KeySlot.from_key(key, passphrase),))
    items = _iter_bundle_items(store, unique_ids, progress_callback)
    # The audit entries commit before the rename, so every bundle is audited.
    with (
        write_archive(path, ArchiveKind.BUNDLE, key, keyring, items),
        store.open_transaction(write=True) as transaction,
    ):
        for signer_id in unique_ids:
            transaction.audit.log_action(AuditAction.EXPORTED, signer_id, "bundle")
        if not unique_ids:
            transaction.audit.log_action(AuditAction.EXPORTED, detail="bundle of erasures")


def preview_bundle(
    store: Store, path: Path, passphrase: str, lock_after: int = MAX_CONSECUTIVE_REJECTIONS
) -> MergeReport:
    """Return what importing the bundle at `path` would change, without writing."""
    with _merge_bundle(store, path, passphrase, lock_after, write=False) as report:
        return report


def import_bundle(
    store: Store,
    path: Path,
    passphrase: str,
    lock_after: int = MAX_CONSECUTIVE_REJECTIONS,
    check_report: Callable[[MergeReport], None] = lambda _: None,
) -> MergeReport:
    """Import the bundle at `path` atomically, and return what changed.

    A signer whose merged rejections reach `lock_after` is locked. `check_report` runs before the
    commit, and cancels the import by raising.
    """
    with _merge_bundle(store, path, passphrase, lock_after, write=True) as report:
        check_report(report)
    if failed_paths := clean_snapshots(store.encrypted_database).failed_paths:
        raise StoreError(
            f"The bundle is imported, but its erasures missed {failed_paths[0]}; delete it."
        )
    return report


@contextmanager
def _merge_bundle(
    store: Store, path: Path, passphrase: str, lock_after: int, *, write: bool
) -> Iterator[MergeReport]:
    """Merge the bundle, and yield the report while the transaction is still open."""
    with open_archive(path, ArchiveKind.BUNDLE) as archive:
        key = unwrap_first_key(archive.header.keyring.slots[:1], passphrase)
        if key is None:
            raise WrongPassphraseError("The bundle's passphrase is wrong.")
        with store.open_transaction(write=write) as transaction:
            merger = BundleMerger(transaction, lock_after, write=write)
            for item in archive.iter_items(key):
                merger.merge_item(item)
            yield merger.finish_merge()


def _iter_bundle_items(
    store: Store, signer_ids: list[UUID], progress_callback: ProgressCallback | None
) -> Iterator[ArchiveItem]:
    """Yield the manifest, the signers, their calibrations and all tombstones."""
    yield Manifest(written_at=get_utc_now())
    calibration_ids: set[UUID] = set()
    for first, last in split_range(0, len(signer_ids) - 1, SIGNER_BATCH_SIZE):
        with store.open_transaction() as transaction:
            batch = [
                SerialisedSigner.from_row(transaction.signers.get_row(signer_id))
                for signer_id in signer_ids[first : last + 1]
            ]
        if not all(is_complete for _, is_complete in batch):
            raise create_corrupt_record_error("A signature of one of the chosen signers")
        calibration_ids |= collect_calibration_ids(signer.history for signer, _ in batch)
        yield from (signer for signer, _ in batch)
        if progress_callback:
            progress_callback(last + 1, len(signer_ids))
    with store.open_transaction() as transaction:
        trailing_items: list[ArchiveItem] = [
            SerialisedCalibration(transaction.calibrations.read_content(calibration_id))
            for calibration_id in sorted(calibration_ids)
        ]
        trailing_items += (
            tombstone.model_copy(update={"reference_hash": None})  # valid in this store only
            for tombstone in read_intact_tombstones(transaction)
            if not tombstone.is_removal
        )
    yield from trailing_items
