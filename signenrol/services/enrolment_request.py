"""Validating who may be enrolled, and storing an enrolment in one transaction."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from uuid import UUID

from signenrol.domain.errors import (
    AlreadyEnrolledError,
    ConflictError,
    DuplicateCustomerReferenceError,
)
from signenrol.domain.history import SignerHistory
from signenrol.domain.records import Enrolment, IdCheck, SignerLabel
from signenrol.domain.values import (
    normalise_customer_reference,
    sanitise_customer_reference,
    validate_label,
)
from signenrol.errors import SignenrolError
from signenrol.services.active_visit import ActiveVisit
from signenrol.services.manual_checks import create_id_check_record
from signenrol.services.permissions import internal_step
from signenrol.services.session import Session
from signenrol.services.signers import find_histories
from signenrol.signature.model import Signature
from signenrol.store.signer_transaction import SignerTransaction


@dataclass(frozen=True, repr=False)
class EnrolmentRequest:
    """The validated identity of a person to enrol or re-enrol."""

    customer_reference: str
    name: str
    id_check: IdCheck | None
    signer_id: UUID | None = None  # None for a new signer
    is_renamed: bool = False

    @internal_step
    def store_enrolment(
        self,
        session: Session,
        record_id: UUID,
        samples: Sequence[Signature],
        create_record: Callable[..., Enrolment],
        visit: ActiveVisit | None = None,
    ) -> SignerHistory:
        """Store `samples` and the record from `create_record`, and return the signer's history.

        Idempotent by `record_id`, in case an earlier commit succeeded but its response was lost.
        """
        store = session.store
        for history in store.find_by_customer_reference(self.customer_reference):
            if any(enrolment.id == record_id for enrolment in history.get_records(Enrolment)):
                return history
        context = (
            store.update_signer(self.signer_id)
            if self.signer_id
            else store.add_signer(self.customer_reference, self.name)
        )
        try:
            with visit.track_transaction(context) if visit else context as transaction:
                if self.signer_id:  # again, under the write lock
                    _require_re_enrolment_allowed(
                        transaction.history, transaction.find_duplicates()
                    )
                if self.is_renamed:
                    customer_reference = transaction.history.customer_reference
                    transaction.add_record(
                        SignerLabel(customer_reference=customer_reference, name=self.name)
                    )
                id_check_id = self._add_id_check(session, transaction)
                sample_ids = tuple(map(transaction.add_signature, samples))
                record = create_record(id=record_id, sample_ids=sample_ids, id_check_id=id_check_id)
                transaction.add_record(record)
                return transaction.history
        except DuplicateCustomerReferenceError as error:  # another kiosk enrolled them first
            raise AlreadyEnrolledError(self.customer_reference, error.signer_id) from None

    def _add_id_check(self, session: Session, transaction: SignerTransaction) -> UUID | None:
        """Store the request's ID check unless it is already stored, and return its record ID."""
        if self.id_check is None:
            return None
        if self.id_check in transaction.history.get_records(IdCheck):
            return self.id_check.id
        return transaction.add_record(create_id_check_record(session, self.id_check)).id


@internal_step
def create_enrolment_request(
    session: Session, customer_reference: str, name: str, id_check: IdCheck | None
) -> EnrolmentRequest:
    """Return a request for a new signer, or raise `AlreadyEnrolledError`."""
    customer_reference = sanitise_customer_reference(
        validate_label(customer_reference, "customer reference")
    )
    name = validate_label(name, "name")
    if session.store.find_by_customer_reference(customer_reference):
        existing_id = find_histories(session, customer_reference)[0].id
        raise AlreadyEnrolledError(customer_reference, existing_id)
    if id_check is not None and not id_check.confirmed:
        raise SignenrolError("Enrolment needs an ID check that confirms the signer's identity.")
    return EnrolmentRequest(customer_reference, name, id_check)


@internal_step
def create_re_enrolment_request(
    session: Session, signer_id: UUID, id_check: IdCheck, name: str | None, *, rename: bool
) -> EnrolmentRequest:
    """Return a request to re-enrol `signer_id`.

    Without `rename`, raise if `name` is given and is not the signer's: a mistyped customer
    reference must not replace the template of another person.
    """
    if not id_check.confirmed:
        raise SignenrolError("Re-enrolment needs an ID check that confirms the signer's identity.")
    history = session.store.read_history(signer_id)
    histories = session.store.find_by_customer_reference(history.customer_reference)
    duplicates = [duplicate for duplicate in histories if duplicate.id != signer_id]
    _require_re_enrolment_allowed(history, duplicates)
    if rename and name is not None:
        name = validate_label(name, "name")
        is_renamed = name != history.name
        return EnrolmentRequest(history.customer_reference, name, id_check, signer_id, is_renamed)
    if name is not None:
        require_same_name(history.customer_reference, history.name, name)
    return EnrolmentRequest(history.customer_reference, history.name, id_check, signer_id)


def require_same_name(customer_reference: str, enrolled_name: str, name: str) -> None:
    """Raise `SignenrolError` unless `name` is `enrolled_name`, ignoring case and spacing."""
    if normalise_customer_reference(name) != normalise_customer_reference(enrolled_name):
        raise SignenrolError(
            f"{customer_reference} is enrolled as {enrolled_name}, and not as {name.strip()}; "
            "check the reference, or have a supervisor rename them first."
        )


def _require_re_enrolment_allowed(
    history: SignerHistory, duplicates: Sequence[SignerHistory]
) -> None:
    """Raise on a lockout, suspension or conflict: re-enrolment must not bypass a supervisor."""
    history.require_unrestricted()
    has_active_duplicate = any(not duplicate.retired for duplicate in duplicates)
    if has_active_duplicate or len(history.get_active_records(Enrolment)) > 1:
        raise ConflictError
