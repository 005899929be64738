"""Completion of a visit: issues the receipt and answers the API request."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from functools import cache
from threading import Lock
from uuid import UUID
lazy from importlib import metadata

from signenrol.domain.api import RequestState
from signenrol.domain.api_protocol import RequestStatus, VisitOutcome
from signenrol.domain.errors import UnknownSignerError
from signenrol.domain.purpose import Purpose
from signenrol.domain.receipt import Receipt, ReceiptClaims
from signenrol.domain.records import Attempt, Enrolment, IdCheck, Record
from signenrol.domain.site import Permission
from signenrol.domain.values import equals_ignoring_case
from signenrol.errors import SignenrolError
from signenrol.services.permissions import requires_permission
from signenrol.services.session import Session
from signenrol.signature.hashing import compute_signature_hash
from signenrol.signature.model import Signature
from signenrol.store import api_state
from signenrol.store.crypto import KEY_BYTES
from signenrol.store.receipts import issue_receipt
from signenrol.store.signer_transaction import SignerTransaction
lazy from signenrol.services.request_queue import OpenRequest, RequestQueue
lazy from signenrol.store.receipt_signatures import SigningKey


@dataclass(frozen=True)
class _VisitDecision:
    """The record that decides a visit so far."""

    signer_id: UUID
    record: Record
    audit_number: int
    signature_hash: str | None


@dataclass(frozen=True)
class _StoredVisitState:
    """What the transactions of a visit have stored."""

    decision: _VisitDecision | None = None
    receipt: Receipt | None = None  # for `decision`
    request_state: RequestState | None = None  # once it is final


class ActiveVisit:
    """One customer's visit for `purpose`, or for a `request` that was started in `queue`.

    An accepted attempt, an ID check or an enrolment finishes it, in the same transaction as its
    record. After a rejection the signer may try again, so the front end calls `finish` when they
    leave.
    """

    # No store access; the workflows that take a visit check roles.
    @requires_permission(Permission.ANY_ROLE)
    def __init__(
        self,
        session: Session,
        purpose: Purpose | None = None,
        request: OpenRequest | None = None,
        queue: RequestQueue | None = None,
    ) -> None:
        self._session, self._queue = session, queue
        self.request = request
        self.purpose = request.content.purpose if request else purpose
        self._stored_state = self._staged_state = _StoredVisitState()
        self._lock = Lock()  # `finish` waits for an attempt that is being stored

    @property
    def receipt(self) -> Receipt | None:
        """The receipt of the outcome, or `None` while the visit is undecided."""
        return self._stored_state.receipt

    @property
    def needs_finish(self) -> bool:
        """Whether `finish` may have something to store."""
        has_request_or_decision = self.request or self._stored_state.decision or self._lock.locked()
        return bool(has_request_or_decision) and self.receipt is None

    @contextmanager
    def track_transaction(
        self, context: AbstractContextManager[SignerTransaction], probe: Signature | None = None
    ) -> Iterator[SignerTransaction]:
        """Yield the transaction of `context`, and finish the visit if the block decides it."""
        with self._lock:
            with context as transaction:
                yield transaction
                self._stage_records(transaction, probe)
            self._publish_staged_state()

    def _stage_records(self, transaction: SignerTransaction, probe: Signature | None) -> None:
        """Retain the last deciding record of `transaction`, and issue any receipt.

        A retry of a commit whose response was lost adds no record, and keeps the staged state.
        """
        deciding_records = [
            (record, audit_number)
            for record, audit_number in transaction.audited_records
            if isinstance(record, Attempt | IdCheck | Enrolment)
        ]
        if not deciding_records:
            return
        record, audit_number = deciding_records[-1]
        previous_decision = self._stored_state.decision
        signature_hash = previous_decision.signature_hash if previous_decision else None
        if probe is not None:
            signature_hash = compute_signature_hash(probe)
        decision = _VisitDecision(transaction.history.id, record, audit_number, signature_hash)
        self._staged_state = _StoredVisitState(decision)
        if not isinstance(record, Attempt) or record.accepted:
            self._stage_outcome(transaction, decision)

    @requires_permission(Permission.ANY_ROLE)  # it only attests records that were checked
    def finish(self) -> None:
        """End the visit: as no match after a rejection, or else by cancelling its request."""
        with self._lock:
            try:
                if (decision := self._stored_state.decision) and self.receipt is None:
                    with self._session.store.update_signer(decision.signer_id) as transaction:
                        self._stage_outcome(transaction, decision)
                    self._publish_staged_state()
            except UnknownSignerError:  # erased during the visit
                pass
            finally:
                if self.request and self._queue and not self._stored_state.request_state:
                    self._queue.abandon_request(self.request.state, RequestStatus.CANCELLED)

    def _stage_outcome(self, transaction: SignerTransaction, decision: _VisitDecision) -> None:
        """Write the receipt for `decision` to `transaction`, and complete the request."""
        customer_reference = transaction.history.customer_reference
        claims = _create_claims(decision, customer_reference, self.purpose)
        store_transaction = transaction.flush()
        receipt = issue_receipt(store_transaction, decision.signer_id, decision.record.id, claims)
        state = None
        if self.request:
            self._require_requested_signer(self.request, decision.signer_id, customer_reference)
            state = api_state.find_request(store_transaction, self.request.state.id)
        if state and not state.status.is_final:
            state = state.model_copy(
                update={
                    "status": RequestStatus.COMPLETED,
                    "outcome": claims.outcome,
                    "receipt": receipt.jws,
                    "signer_id": decision.signer_id,
                }
            )
            api_state.save_request(store_transaction, state)
        self._staged_state = _StoredVisitState(decision, receipt, state)

    @staticmethod
    def _require_requested_signer(
        request: OpenRequest, signer_id: UUID, customer_reference: str
    ) -> None:
        if not (
            request.signer.id == signer_id
            if request.signer
            else equals_ignoring_case(request.content.customer_reference, customer_reference)
        ):
            raise SignenrolError("The request is for another customer.")

    def _publish_staged_state(self) -> None:
        """Adopt the staged state after its commit, and wake the client that waits for it."""
        self._stored_state = self._staged_state
        if self._queue and self._stored_state.request_state:
            self._queue.publish_final_state(self._stored_state.request_state)


def warm_up_receipts() -> None:
    """Load what the first receipt needs, so that it does not delay an outcome."""
    SigningKey(bytes(KEY_BYTES)).sign_payload(_get_software_version().encode())
    ReceiptClaims.model_rebuild()


@cache
def _get_software_version() -> str:
    """Return the installed version of signenrol."""
    return metadata.version("signenrol")


def _create_claims(
    decision: _VisitDecision, customer_reference: str, purpose: Purpose | None
) -> ReceiptClaims:
    """Return the claims of the receipt for `decision`."""
    record, purpose = decision.record, purpose or Purpose()
    match record:
        case Enrolment():
            outcome = VisitOutcome.ENROLLED
        case Attempt(accepted=True):
            outcome = VisitOutcome.MATCH
        case IdCheck(confirmed=True):
            outcome = VisitOutcome.CONFIRMED_BY_ID
        case _:
            outcome = VisitOutcome.NO_MATCH
    return ReceiptClaims(
        outcome=outcome,
        reference=customer_reference,
        purpose=purpose.text,
        transaction_id=purpose.transaction_id,
        document_sha256=purpose.document_sha256,
        signature_sha256=decision.signature_hash,
        time=record.created_at.replace(microsecond=0),
        kiosk=record.kiosk_name or "",
        operator=record.created_by.name,
        software_version=_get_software_version(),
        audit_entry=decision.audit_number,
    )
