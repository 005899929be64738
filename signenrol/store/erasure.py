"""Erasing a person from the store and from its pre-restore snapshots."""

from collections.abc import Callable, Collection
from contextlib import suppress
from uuid import UUID

from signenrol.domain.errors import CorruptStoreError, UnknownSignerError
from signenrol.domain.records import SignerLabel, Tombstone
from signenrol.domain.reports import ErasureReport
from signenrol.domain.values import get_utc_now, is_same_customer_reference
from signenrol.store.listing_cache import read_summary_or_rebuild
from signenrol.store.signer_row import EncryptedSignerRow
from signenrol.store.snapshots import clean_snapshots, find_signers_in_snapshots
from signenrol.store.store import Store
from signenrol.store.tombstones import (
    apply_tombstone,
    compute_customer_reference_digest,
    read_intact_tombstones,
)
from signenrol.store.transaction import StoreTransaction

_EXPORTS_WARNING = (
    "Backups, bundles, reports and exported files made earlier still hold this person; "
    "replace or destroy them."
)
_SERVER_WARNING = (
    "The database server's logs, old rows and backups may hold their encrypted records until it "
    "recycles them, and another kiosk cleans its snapshots when it is next unlocked."
)


def erase_by_customer_reference(store: Store, customer_reference: str) -> ErasureReport:
    """Erase every signer with `customer_reference`, even if corrupt or only in a snapshot."""
    snapshot_signer_ids = find_signers_in_snapshots(store.encrypted_database, customer_reference)
    with store.open_transaction(write=True) as transaction:
        customer_reference_hash = transaction.signers.hash_customer_reference(customer_reference)
        customer_reference_digest = compute_customer_reference_digest(customer_reference)
        signer_ids = {
            row.id
            for row in transaction.signers.find_by_customer_reference(customer_reference)
            if _may_have_customer_reference(row, customer_reference)
        }
        # A signer who now has another customer reference was mislabelled, and is someone else.
        signer_ids |= {
            signer_id
            for signer_id in snapshot_signer_ids
            if not transaction.signers.find_row(signer_id)
        }
        if not signer_ids:
            raise UnknownSignerError("No signer has this reference.")
        for signer_id in sorted(signer_ids):
            _erase_row(transaction, signer_id, customer_reference_hash, customer_reference_digest)
    return _finish_erasure(store, len(signer_ids))


def erase_signer(store: Store, signer_id: UUID) -> ErasureReport:
    """Erase the signer with `signer_id`, keeping others with the same customer reference."""
    with store.open_transaction(write=True) as transaction:
        row = transaction.signers.get_row(signer_id)
        customer_reference_hash, customer_reference_digest = (
            find_unshared_customer_reference_hash(transaction, row),
            b"",
        )
        with suppress(CorruptStoreError):
            if customer_reference_hash and (summary := read_summary_or_rebuild(row)):
                customer_reference_digest = compute_customer_reference_digest(
                    summary.customer_reference
                )
        _erase_row(transaction, signer_id, customer_reference_hash, customer_reference_digest)
    return _finish_erasure(store, 1)


def remove_signers(store: Store, signer_ids: Collection[UUID]) -> ErasureReport:
    """Destroy this store's copy of `signer_ids`, without affecting any export or import."""
    with store.open_transaction(write=True) as transaction:
        for signer_id in signer_ids:
            transaction.signers.get_row(signer_id)  # raises if they are gone
            tombstone = Tombstone(signer_id=signer_id, erased_at=get_utc_now(), is_removal=True)
            apply_tombstone(transaction, tombstone)
    return _finish_erasure(store, len(signer_ids))


def load_erasure_check(store: Store) -> Callable[[str], bool]:
    """Return a function that tells whether an erased signer ever had a customer reference."""
    with store.open_transaction() as transaction:
        tombstones = read_intact_tombstones(transaction)
    former_digests = {*tombstone.former_reference_digests for tombstone in tombstones}
    return lambda customer_reference: (
        store.was_erased(customer_reference)
        or compute_customer_reference_digest(customer_reference) in former_digests
    )


def find_unshared_customer_reference_hash(
    transaction: StoreTransaction, row: EncryptedSignerRow
) -> bytes | None:
    """Return the reference hash of the signer in `row`, or `None` if another signer shares it."""
    if not isinstance(row.reference_hash, bytes):
        return None
    rows = transaction.signers.find_by_customer_reference_hash(row.reference_hash)
    return (
        row.reference_hash if sum(not matching_row.erased for matching_row in rows) == 1 else None
    )


def _erase_row(
    transaction: StoreTransaction,
    signer_id: UUID,
    customer_reference_hash: bytes | None,
    customer_reference_digest: bytes,
) -> None:
    former_digests: set[bytes] = set()
    with suppress(CorruptStoreError):
        if row := transaction.signers.find_row(signer_id):
            history = row.read_history()
            former_digests = {
                compute_customer_reference_digest(label.customer_reference)
                for label in history.get_records(SignerLabel)
                if not is_same_customer_reference(
                    label.customer_reference, history.customer_reference
                )
            }
    tombstone = Tombstone(
        signer_id=signer_id,
        erased_at=get_utc_now(),
        reference_hash=customer_reference_hash,
        reference_digest=customer_reference_digest,
        former_reference_digests=tuple(sorted(former_digests)),
    )
    apply_tombstone(transaction, tombstone)


def _may_have_customer_reference(row: EncryptedSignerRow, customer_reference: str) -> bool:
    """Return false if `row` decrypts to another customer reference.

    The index is not authenticated, so a tampered one must not redirect an erasure.
    """
    try:
        return is_same_customer_reference(row.read_history().customer_reference, customer_reference)
    except CorruptStoreError:
        return True


def _finish_erasure(store: Store, signer_count: int) -> ErasureReport:
    """Apply the erasure to the snapshots, and return the report."""
    cleaned_paths, failed_paths = clean_snapshots(store.encrypted_database)
    warnings = [_EXPORTS_WARNING]
    if not store.encrypted_database.database.file:
        warnings.append(_SERVER_WARNING)
    warnings += [f"The snapshot {path} could not be changed; delete it." for path in failed_paths]
    return ErasureReport(signer_count, cleaned_paths, warnings)
