"""Scanning a whole store for corruption. The integrity check and the backup share the scan."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial

from sqlalchemy import func, or_, select

from signenrol.domain.audit import AuditEntry
from signenrol.domain.errors import CorruptStoreError
from signenrol.domain.progress import ProgressCallback
from signenrol.domain.records import Tombstone
from signenrol.domain.reports import IntegrityProblem, IntegrityReport
from signenrol.store import schema
from signenrol.store.archive import (
    ArchiveItem,
    SerialisedCalibration,
    SerialisedSigner,
    collect_calibration_ids,
)
from signenrol.store.attachments import Attachment
from signenrol.store.root import ROOT_COPY_NUMBERS
from signenrol.store.signer_row import EncryptedSignerRow
from signenrol.store.store import Store
from signenrol.store.transaction import (
    AUDIT_BATCH_SIZE,
    SIGNER_BATCH_SIZE,
    StoreTransaction,
    split_range,
)

_SIGNER_TABLES = (
    schema.signers_table,
    schema.signer_keys_table,
    schema.histories_table,
    schema.signatures_table,
)


class IntegrityScanner:
    """Reads a store in many short transactions, so that kiosks can keep writing."""

    def __init__(self, store: Store, progress_callback: ProgressCallback | None) -> None:
        self._store, self._progress_callback = store, progress_callback
        self.problems: list[IntegrityProblem] = []
        self.signer_count = self.signature_count = 0
        with store.open_transaction() as transaction:
            self.root, self.key = transaction.root, transaction.key
            self._check_database(transaction)
        self._calibration_ids = {
            installation.calibration_id
            for installation in self.root.site.installations
            if installation.calibration_id
        }

    def iter_items(self) -> Iterator[ArchiveItem]:
        """Yield every intact item. After iteration, `problems` lists the corrupt ones."""
        row_count = len(self.root.row_versions)
        for first, last in split_range(0, row_count - 1, SIGNER_BATCH_SIZE):
            with self._store.open_transaction() as transaction:
                rows = {row.number: row for row in transaction.signers.read_range(first, last)}
                items = [
                    self._read_row(transaction, number, rows.get(number))
                    for number in range(first, last + 1)
                ]
            yield from filter(None, items)
            if self._progress_callback:
                self._progress_callback(last + 1, row_count)
        yield from self._iter_calibrations()
        yield from self._iter_attachments()
        yield from self._iter_audit_entries()

    def _check_database(self, transaction: StoreTransaction) -> None:
        """Check the root copies, the database file and the range of row numbers in each table."""
        if transaction.root.intact_copies != ROOT_COPY_NUMBERS:
            self._add_problem("One of the two copies of the store's root record is damaged.")
        if not transaction.sql_transaction.is_file_intact():
            self._add_problem("The pages or indexes of the store's file are damaged.")
            return
        ranges = dict.fromkeys(_SIGNER_TABLES, (0, len(transaction.root.row_versions) - 1))
        ranges[schema.audit_table] = (1, transaction.root.audit_length)
        for table, (first, last) in ranges.items():
            number_column = table.c.number
            out_of_range_count_query = select(func.count(number_column)).where(
                or_(number_column < first, number_column > last)
            )
            if transaction.sql_transaction.fetch_scalar(out_of_range_count_query):
                self._add_problem(
                    f"The table {table.name} holds rows that the root record does not list."
                )

    def _read_row(
        self, transaction: StoreTransaction, number: int, row: EncryptedSignerRow | None
    ) -> SerialisedSigner | Tombstone | None:
        """Return the signer or tombstone in `row`, or `None` if it is missing or corrupt."""
        if row is None:
            self._add_problem(f"Signer record {number + 1} is missing.")
            return None
        try:
            return self._read_tombstone(row) if row.erased else self._read_signer(transaction, row)
        except CorruptStoreError:
            self._add_signer_problem(
                row, row.find_customer_reference(), "the record is damaged or has been rolled back"
            )
            return None

    def _read_tombstone(self, row: EncryptedSignerRow) -> Tombstone:
        tombstone = row.read_tombstone()
        if (
            row.reference_hash != tombstone.reference_hash
            or not row.is_key_destroyed
            or row.read_signature_ids()
        ):
            self._add_signer_problem(row, None, "the erasure has been tampered with")
        return tombstone

    def _read_signer(
        self, transaction: StoreTransaction, row: EncryptedSignerRow
    ) -> SerialisedSigner:
        """Return the signer in `row`, checking their signatures, index entry and summary."""
        signer, is_complete = SerialisedSigner.from_row(row)
        history = signer.history
        add_problem = partial(self._add_signer_problem, row, history.customer_reference)
        expected_ids = {signature_id.bytes for signature_id in history.signature_ids}
        if not is_complete:
            add_problem("a signature is damaged or missing")
        elif row.read_signature_ids() != expected_ids:
            add_problem("a stored signature belongs to none of their records")
        if row.reference_hash not in transaction.signers.list_customer_reference_hashes(
            history.customer_reference
        ):
            add_problem("the index of references is damaged")
        try:
            row.read_summary()
        except CorruptStoreError:
            add_problem("the summary is damaged")
        self._calibration_ids |= collect_calibration_ids([history])
        self.signer_count += 1
        self.signature_count += len(signer.signatures)
        return signer

    def _iter_calibrations(self) -> Iterator[SerialisedCalibration]:
        for calibration_id in sorted(self._calibration_ids):
            try:
                with self._store.open_transaction() as transaction:
                    content = transaction.calibrations.read_content(calibration_id)
            except CorruptStoreError:
                self._add_problem(f"Calibration {calibration_id} is damaged or missing.")
            else:
                yield SerialisedCalibration(content)

    def _iter_attachments(self) -> Iterator[Attachment]:
        for kind in sorted(self.root.attachment_digests):
            attachments: list[Attachment] = []
            is_intact = False
            with suppress(CorruptStoreError), self._store.open_transaction() as transaction:
                attachments, is_intact = transaction.attachments.read_verified(kind)
            if not is_intact:
                self._add_problem(f"Attachments of kind {kind} are damaged, missing or replayed.")
            yield from attachments

    def _iter_audit_entries(self) -> Iterator[AuditEntry]:
        corrupt_numbers = []
        for batch_range in split_range(1, self.root.audit_length, AUDIT_BATCH_SIZE):
            with self._store.open_transaction() as transaction:
                trail = transaction.audit.read_range(*batch_range)
            corrupt_numbers += trail.corrupt_numbers
            yield from trail.entries
        if len(corrupt_numbers) == 1:
            self._add_problem(
                f"Audit entry {corrupt_numbers[0]} is damaged, missing or out of place."
            )
        elif corrupt_numbers:
            self._add_problem(
                f"{len(corrupt_numbers):,} audit entries, from {corrupt_numbers[0]} to "
                f"{corrupt_numbers[-1]}, are damaged, missing or out of place."
            )

    def _add_signer_problem(
        self, row: EncryptedSignerRow, customer_reference: str | None, description: str
    ) -> None:
        message = f"Signer {customer_reference or row.id}: {description}."
        self.problems.append(IntegrityProblem(message, row.id, customer_reference))

    def _add_problem(self, message: str) -> None:
        self.problems.append(IntegrityProblem(message))


def check_integrity(
    store: Store, progress_callback: ProgressCallback | None = None
) -> IntegrityReport:
    """Verify every record and the audit chain without writing, and return the report."""
    scanner = IntegrityScanner(store, progress_callback)
    for _ in scanner.iter_items():
        pass
    root = scanner.root
    return IntegrityReport(
        scanner.signer_count,
        scanner.signature_count,
        root.audit_length,
        root.audit_head.hex(),
        scanner.problems,
    )
