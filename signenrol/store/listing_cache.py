"""A cache of signer summaries that rereads only the rows whose versions have changed."""

import threading

import numpy as np

from signenrol.domain.errors import CorruptStoreError
from signenrol.domain.summary import SignerListing, SignerSummary, mark_conflicts
from signenrol.store.signer_row import EncryptedSignerRow
from signenrol.store.transaction import StoreTransaction

_MAX_GAP_ROWS = 100  # reading across a smaller gap costs less than another query


class ListingCache:
    """A thread-safe cache of one store's `SignerListing`."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._row_versions = np.empty(0, np.int32)
        # By row number: None for an erased signer, and no entry for a corrupt one.
        self._summaries: dict[int, SignerSummary | None] = {}
        self._listing = SignerListing([], 0)

    def read_listing(self, transaction: StoreTransaction) -> SignerListing:
        """Return the listing; the same object as the last call's if no signer has changed."""
        row_versions = transaction.root.row_versions
        with self._lock:
            if not np.array_equal(row_versions, self._row_versions):
                self._reload_changed_rows(transaction)
                summaries = (self._summaries.get(number) for number in range(len(row_versions)))
                signers = mark_conflicts([summary for summary in summaries if summary])
                self._listing = SignerListing(
                    signers, corrupt_count=len(row_versions) - len(self._summaries)
                )
                self._row_versions = row_versions
            return self._listing

    def _reload_changed_rows(self, transaction: StoreTransaction) -> None:
        row_versions, cached_versions = transaction.root.row_versions, self._row_versions
        common_length = min(len(row_versions), len(cached_versions))
        changed_numbers = np.flatnonzero(
            row_versions[:common_length] != cached_versions[:common_length]
        )
        stale_numbers = np.append(
            changed_numbers, np.arange(common_length, max(len(row_versions), len(cached_versions)))
        )
        for number in stale_numbers.tolist():
            self._summaries.pop(number, None)
        gap_indices = np.flatnonzero(np.diff(stale_numbers) > _MAX_GAP_ROWS) + 1
        for number_group in np.split(stale_numbers, gap_indices):
            for row in transaction.signers.read_range(int(number_group[0]), int(number_group[-1])):
                try:
                    self._summaries[row.number] = read_summary_or_rebuild(row)
                except CorruptStoreError:
                    continue


def read_summary_or_rebuild(row: EncryptedSignerRow) -> SignerSummary | None:
    """Return the summary in `row`, or `None` for an intact tombstone.

    A corrupt summary is rebuilt from the history.
    """
    if row.erased:
        row.read_tombstone()
        return None
    try:
        return row.read_summary()
    except CorruptStoreError:
        return SignerSummary.from_history(row.read_history())
