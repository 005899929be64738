"""Merging the items of a bundle into a store."""

from collections.abc import Iterable
from contextlib import suppress
from uuid import UUID

from signenrol.domain.audit import AuditAction
from signenrol.domain.errors import CorruptRecordError, InvalidArchiveError
from signenrol.domain.history import SignerHistory
from signenrol.domain.merge_changes import list_changes
from signenrol.domain.records import Record, Tombstone
from signenrol.domain.reports import MergeReport
from signenrol.domain.summary import SignerSummary, mark_conflicts
from signenrol.store.archive import ArchiveItem, SerialisedCalibration, SerialisedSigner
from signenrol.store.erasure import find_unshared_customer_reference_hash
from signenrol.store.listing_cache import read_summary_or_rebuild
from signenrol.store.restrictions import CLEAR_ACTION_BY_RESTRICTION, list_restrictions
from signenrol.store.signature_codec import decode_signature
from signenrol.store.tombstones import (
    adopt_tombstone,
    apply_tombstone,
    is_tombstoned,
    list_tombstone_hashes,
)
from signenrol.store.transaction import SIGNER_BATCH_SIZE, StoreTransaction


class BundleMerger:
    """Computes the union of a store and a bundle, minus erased signers.

    A preview and an import make the same decisions; only an import writes.
    """

    def __init__(self, transaction: StoreTransaction, max_rejections: int, *, write: bool) -> None:
        self._transaction, self._max_rejections, self._write = transaction, max_rejections, write
        self._report = MergeReport()
        self._merged_summaries: dict[UUID, SignerSummary | None] = {}
        # With these, a signer who is new to the store costs no query.
        self._stored_ids, self._stored_reference_hashes = transaction.signers.read_index()
        # Other stored signers may have these too.
        self._merged_customer_references: set[str] = set()
        self._pending_signers: list[tuple[SignerSummary, SerialisedSigner]] = []

    def merge_item(self, item: ArchiveItem) -> None:
        """Merge one archive `item`."""
        if isinstance(item, SerialisedSigner):
            self._merge_signer(item)
        elif isinstance(item, Tombstone):
            self._merge_tombstone(item)
        elif isinstance(item, SerialisedCalibration) and self._write:
            self._transaction.calibrations.save_content(item.content)

    def finish_merge(self) -> MergeReport:
        """Write the pending signers, and return the changes with the conflicts that they cause."""
        self._insert_pending_signers()
        summaries = dict(self._merged_summaries)
        for customer_reference in self._merged_customer_references:
            for row in self._transaction.signers.find_by_customer_reference(customer_reference):
                with suppress(CorruptRecordError):
                    if row.id not in summaries:
                        summaries[row.id] = read_summary_or_rebuild(row)
        marked_summaries = mark_conflicts(list(filter(None, summaries.values())))
        self._report.conflicts = [summary for summary in marked_summaries if summary.has_conflict]
        return self._report

    def _merge_signer(self, signer: SerialisedSigner) -> None:
        history, signers = signer.history, self._transaction.signers
        if history.id in self._merged_summaries:  # a repeated or erased ID, in a crafted bundle
            raise InvalidArchiveError(f"The bundle holds the signer {history.id} twice.")
        if history.id.bytes not in self._stored_ids and self._stored_reference_hashes.isdisjoint(
            list_tombstone_hashes(signers, history.customer_reference)
        ):
            self._add_signer(signer)
            return
        row = signers.find_row(history.id)
        try:
            if is_tombstoned(self._transaction, history):
                self._report.tombstoned.append(SignerSummary.from_history(history))
                return
            local_history = row.read_history() if row and not row.erased else None
        except CorruptRecordError:
            self._report.skipped.append(SignerSummary.from_history(history))
            return
        if local_history:
            history = self._update_signer(local_history, signer)
        else:
            self._add_signer(signer)
        self._merged_customer_references.add(history.customer_reference)

    def _add_signer(self, signer: SerialisedSigner) -> None:
        history = signer.history.merge(signer.history)  # sorts the records
        history = history.with_lockout_if_due(self._max_rejections)
        summary = self._merged_summaries[history.id] = SignerSummary.from_history(history)
        self._report.added.append(summary)
        self._report.kiosk_names[history.id] = _list_kiosk_names(history.records)
        if not self._write:
            return
        if history.id.bytes in self._stored_ids:  # removed from this store earlier
            self._transaction.signers.save_signer(history, signer.signatures)
        else:
            self._pending_signers.append((summary, signer._replace(history=history)))
        self._log_import(history, None)
        if len(self._pending_signers) >= SIGNER_BATCH_SIZE:
            self._insert_pending_signers()

    def _update_signer(
        self, local_history: SignerHistory, signer: SerialisedSigner
    ) -> SignerHistory:
        """Merge `signer` into their `local_history`, and return the merged history."""
        history = local_history.merge(signer.history)
        if history.consecutive_rejections > local_history.consecutive_rejections:
            history = history.with_lockout_if_due(self._max_rejections)
        local_signature_ids = local_history.signature_ids
        new_signatures = {
            signature_id: encoded
            for signature_id, encoded in signer.signatures.items()
            if signature_id not in local_signature_ids
        }
        for encoded in new_signatures.values():
            decode_signature(encoded)  # a malformed one would stop a working signer's verification
        summary = self._merged_summaries[history.id] = SignerSummary.from_history(history)
        if len(history.records) == len(local_history.records) and not new_signatures:
            self._report.unchanged.append(summary)
            return history
        self._report.updated.append(summary)
        self._report.changes[history.id] = list_changes(local_history, history)
        local_record_ids = {record.id for record in local_history.records}
        self._report.kiosk_names[history.id] = _list_kiosk_names(
            record for record in history.records if record.id not in local_record_ids
        )
        if self._write:
            self._transaction.signers.save_signer(history, new_signatures)
            self._log_import(history, local_history)
        return history

    def _log_import(self, history: SignerHistory, local: SignerHistory | None) -> None:
        """Audit the import of `history`, and each restriction in which it differs from `local`."""
        log_action = self._transaction.audit.log_action
        log_action(AuditAction.IMPORTED, history.id)
        old_restrictions = list_restrictions(local) if local else set()
        new_restrictions = list_restrictions(history)
        for action, detail in sorted(old_restrictions ^ new_restrictions):
            is_added = (action, detail) in new_restrictions
            logged_action = action if is_added else CLEAR_ACTION_BY_RESTRICTION[action]
            log_action(logged_action, history.id, detail or "imported")

    def _insert_pending_signers(self) -> None:
        self._transaction.signers.insert_signers(
            (summary, *signer) for summary, signer in self._pending_signers
        )
        self._pending_signers.clear()

    def _merge_tombstone(self, tombstone: Tombstone) -> None:
        self._insert_pending_signers()
        transaction = self._transaction
        tombstone = adopt_tombstone(transaction.signers, tombstone)
        row = transaction.signers.find_row(tombstone.signer_id)
        with suppress(CorruptRecordError):
            if row and (summary := read_summary_or_rebuild(row)):
                self._report.erased.append(summary)
                if tombstone.reference_digest is None:  # the first release sent no reference
                    customer_reference_hash = find_unshared_customer_reference_hash(
                        transaction, row
                    )
                    tombstone = tombstone.model_copy(
                        update={"reference_hash": customer_reference_hash}
                    )
            elif row and not _replaces_tombstone(tombstone, row.read_tombstone()):
                return
        self._merged_summaries[tombstone.signer_id] = None
        if self._write:
            apply_tombstone(transaction, tombstone, "imported")


def _list_kiosk_names(records: Iterable[Record]) -> tuple[str, ...]:
    return tuple(sorted({record.kiosk_name for record in records if record.kiosk_name}))


def _replaces_tombstone(imported: Tombstone, local: Tombstone) -> bool:
    """Return whether `imported` replaces the `local` tombstone of the same signer.

    The one that blocks more is kept. Of two equals, every store keeps the one dated earlier.
    """
    if local.reference_hash and local.reference_hash != imported.reference_hash:
        return False  # made here, and also covers this store's snapshots
    imported_rank, local_rank = (
        (tombstone.is_removal, not tombstone.reference_hash, tombstone.erased_at)
        for tombstone in (imported, local)
    )
    return imported_rank < local_rank
