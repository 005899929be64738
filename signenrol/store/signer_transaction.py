"""Appending records to one signer's history, under the store's write lock."""

from collections.abc import Iterable
from typing import cast
from uuid import UUID, uuid4

from signenrol.domain.audit import AuditAction
from signenrol.domain.errors import DuplicateCustomerReferenceError, StoreError
from signenrol.domain.history import MAX_CONSECUTIVE_REJECTIONS, SignerHistory
from signenrol.domain.records import (
    Attempt,
    Enrolment,
    EnrolmentRetirement,
    FraudMark,
    FraudMarkWithdrawal,
    IdCheck,
    Lockout,
    Record,
    Resumption,
    ReviewFinding,
    SignerLabel,
    Suspension,
    TemplateChange,
    Unlock,
)
from signenrol.domain.values import (
    equals_ignoring_case,
    is_same_customer_reference,
    sanitise_customer_reference,
    validate_label,
)
from signenrol.signature.model import Signature
from signenrol.store.crypto import create_corrupt_record_error
from signenrol.store.signature_codec import decode_signature, encode_signature
from signenrol.store.signer_row import EncryptedSignerRow
from signenrol.store.tombstones import find_erased_rows
from signenrol.store.transaction import StoreTransaction
lazy from signenrol.verifier.calibration import Calibration

_MAX_RECORD_BYTES = 200_000  # many pages of consent; every change rewrites the history


class SignerTransaction:
    """Saves the added records and their audit entries atomically."""

    def __init__(self, transaction: StoreTransaction, history: SignerHistory) -> None:
        self.history = history
        self._transaction = transaction
        self._original_history = history
        self._new_signatures: dict[UUID, bytes] = {}
        self.audited_records: list[tuple[Record, int]] = []  # each with its audit entry's number

    def find_duplicates(self) -> list[SignerHistory]:
        """Return the other signers who have this signer's customer reference."""
        histories = find_histories(self._transaction, self.history.customer_reference)
        return [history for history in histories if history.id != self.history.id]

    def read_signatures(self, signature_ids: Iterable[UUID]) -> list[Signature]:
        """Return the signatures with `signature_ids`, stored before this transaction."""
        return read_signatures(self._transaction.signers.get_row(self.history.id), signature_ids)

    def add_signature(self, signature: Signature) -> UUID:
        """Store `signature` and return its ID, for a record to refer to."""
        signature_id = uuid4()
        self._new_signatures[signature_id] = encode_signature(signature)
        return signature_id

    def add_calibration(self, calibration: Calibration) -> UUID:
        """Store the `calibration` used by an attempt, and return its content-derived ID."""
        return self._transaction.calibrations.save_content(calibration.model_dump_json().encode())

    def add_record[R: Record](
        self, record: R, *, lock_after: int = MAX_CONSECUTIVE_REJECTIONS
    ) -> R:
        """Append `record` and return it as stored. Idempotent, so that a retry is safe.

        A live attempt that makes `lock_after` consecutive rejections also adds a lockout.
        """
        for existing_record in self.history.records:
            if existing_record.id == record.id:
                return cast(R, existing_record)
        is_live_attempt = isinstance(record, Attempt) and record.live
        if is_live_attempt:
            self.history.require_unrestricted()
        available_ids = self.history.signature_ids | self._new_signatures.keys()
        if not available_ids.issuperset(record.signature_ids):
            raise StoreError("The record refers to a signature that this signer does not have.")
        record = record.model_copy(update=self._compute_stored_fields(record))
        if len(record.to_bytes()) > _MAX_RECORD_BYTES:
            raise StoreError(
                f"The text is too long to store: the limit is {_MAX_RECORD_BYTES:,} bytes."
            )
        if self.history.records:  # the initial label is not audited
            action, detail = _describe_for_audit(record, self.history)
            self._transaction.audit.log_action(action, self.history.id, detail)
            self.audited_records.append((record, self._transaction.root.audit_length))
        self.history = self.history.model_copy(update={"records": (*self.history.records, record)})
        if is_live_attempt and self.history.consecutive_rejections >= lock_after:
            self.add_record(Lockout(created_at=record.created_at))
        return record

    def _compute_stored_fields(self, record: Record) -> dict[str, object]:
        """Return the fields of `record` that the store sets or normalises."""
        records = self.history.records
        stored_fields: dict[str, object] = {
            "created_by": self._transaction.root.site.get_account(
                self._transaction.account_id
            ).actor,
            "kiosk_name": self._transaction.audit.kiosk_name,
            "order": max(
                int(record.created_at.timestamp() * 1e6), records[-1].order + 1 if records else 0
            ),
        }
        if predecessors := self.history.get_predecessors(record):
            stored_fields["supersedes"] = tuple(predecessor.id for predecessor in predecessors)
        if isinstance(record, Attempt):  # `add_record` appends that entry next
            stored_fields["audit_number"] = self._transaction.root.audit_length + 1
        if isinstance(record, Enrolment):
            stored_fields["erased_signer_ids"] = self._find_erased_ids(
                self.history.customer_reference
            )
        if isinstance(record, SignerLabel):
            customer_reference = validate_label(record.customer_reference, "reference")
            if not (
                records
                and equals_ignoring_case(customer_reference, self.history.customer_reference)
            ):
                customer_reference = sanitise_customer_reference(customer_reference)
                self._require_unique_customer_reference(customer_reference)
                if records:  # a new signer's enrolment names them
                    stored_fields["erased_signer_ids"] = self._find_erased_ids(customer_reference)
            stored_fields["customer_reference"] = customer_reference
            stored_fields["name"] = validate_label(record.name, "name")
        return stored_fields

    def _require_unique_customer_reference(self, customer_reference: str) -> None:
        """Raise `DuplicateCustomerReferenceError` if another signer has `customer_reference`."""
        for row in self._transaction.signers.find_by_customer_reference(customer_reference):
            if row.id != self.history.id and not self._is_retired_duplicate(row):
                raise DuplicateCustomerReferenceError(row.id, customer_reference)

    def _is_retired_duplicate(self, row: EncryptedSignerRow) -> bool:
        """Return whether this signer is retired, and the one in `row` once had their reference."""
        if not self.history.records:  # a new signer has no enrolment yet, but is not retired
            return False
        return self.history.retired and any(
            is_same_customer_reference(label.customer_reference, self.history.customer_reference)
            for label in row.read_history().get_records(SignerLabel)
        )

    def _find_erased_ids(self, customer_reference: str) -> tuple[UUID, ...]:
        """Return the IDs of the erased signers who had `customer_reference`."""
        rows = find_erased_rows(self._transaction.signers, customer_reference)
        return tuple(row.id for row in rows)

    def save(self) -> None:
        """Write the changed history. The store calls this at the end of the `with` block."""
        if self.history is self._original_history:
            return
        if not self.history.get_records(Enrolment):
            raise StoreError("A signer cannot be saved without an enrolment.")
        referenced_ids = self.history.signature_ids
        signatures = {
            signature_id: encoded
            for signature_id, encoded in self._new_signatures.items()
            if signature_id in referenced_ids
        }
        self._transaction.signers.save_signer(self.history, signatures)
        self._original_history, self._new_signatures = self.history, {}

    def flush(self) -> StoreTransaction:
        """Write the history now, and return the transaction for further writes that need it."""
        self.save()
        return self._transaction


def find_histories(transaction: StoreTransaction, customer_reference: str) -> list[SignerHistory]:
    """Return the histories with `customer_reference`, validating the unauthenticated index."""
    rows = transaction.signers.find_by_customer_reference(customer_reference)
    histories = [row.read_history() for row in rows]
    for history in histories:
        if not is_same_customer_reference(history.customer_reference, customer_reference):
            raise create_corrupt_record_error("The index of references")
    return histories


def read_signatures(row: EncryptedSignerRow, signature_ids: Iterable[UUID]) -> list[Signature]:
    """Return the signatures with `signature_ids`, in order. Raise if any is corrupt or missing."""
    requested_ids = list(signature_ids)
    intact_signatures = row.read_intact_signatures(requested_ids)
    if not intact_signatures.keys() >= set(requested_ids):
        raise create_corrupt_record_error("One of the signer's signatures")
    return [decode_signature(intact_signatures[signature_id]) for signature_id in requested_ids]


def _describe_for_audit(record: Record, history: SignerHistory) -> tuple[AuditAction, str]:
    """Return the audit action and detail for adding `record` to `history`."""
    match record:
        case Enrolment():
            notes = ["again"] if history.get_records(Enrolment) else []
            notes += [f"approved by {record.approved_by.id}"] if record.approved_by else []
            return AuditAction.ENROLLED, ", ".join(notes)
        case Attempt():
            action = AuditAction.VERIFIED if record.live else AuditAction.COMPARED
            return action, "accepted" if record.accepted else "not accepted"
        case IdCheck():
            checked_attempts = [
                attempt
                for attempt in history.get_records(Attempt)
                if attempt.id == record.attempt_id
            ]
            contradicts_attempt = any(
                attempt.accepted != record.confirmed for attempt in checked_attempts
            )
            action = AuditAction.OVERRODE if contradicts_attempt else AuditAction.ID_CHECKED
            return action, "confirmed" if record.confirmed else "not confirmed"
        case TemplateChange():
            return AuditAction.TEMPLATE_CHANGED, record.reason
        case ReviewFinding():
            return AuditAction.REVIEWED, record.verdict
        case FraudMark():
            return AuditAction.FRAUD_MARKED, str(record.attempt_id)
        case FraudMarkWithdrawal():
            return AuditAction.FRAUD_MARK_WITHDRAWN, str(record.attempt_id)
    actions_by_type = {
        SignerLabel: AuditAction.RELABELLED,
        Lockout: AuditAction.LOCKED,
        Unlock: AuditAction.UNLOCKED,
        Suspension: AuditAction.SUSPENDED,
        Resumption: AuditAction.RESUMED,
        EnrolmentRetirement: AuditAction.ENROLMENT_RETIRED,
    }
    return actions_by_type[type(record)], ""
