"""A supervisor's changes to an enrolled signer: renaming, suspension and fraud marks."""

from uuid import UUID

from signenrol.domain.records import (
    FraudMark,
    FraudMarkWithdrawal,
    Resumption,
    SignerLabel,
    Suspension,
)
from signenrol.domain.site import Permission
from signenrol.domain.values import is_same_customer_reference, validate_text
from signenrol.errors import SignenrolError
from signenrol.services.adaptation import remove_fraudulent_samples
from signenrol.services.calibration import get_active_calibration
from signenrol.services.manual_checks import get_attempt
from signenrol.services.permissions import requires_permission
from signenrol.services.session import Session
from signenrol.services.signers import find_histories


@requires_permission(Permission.ADMINISTER)
def rename_signer(
    session: Session,
    signer_id: UUID,
    *,
    name: str | None = None,
    customer_reference: str | None = None,
) -> SignerLabel:
    """Change the signer's `name`, `customer_reference` or both, and return the current label.

    The old label stays in the history. Raise `DuplicateCustomerReferenceError` if another signer
    has `customer_reference`.
    """
    with session.store.update_signer(signer_id) as transaction:
        old_label, duplicates = transaction.history.label, transaction.find_duplicates()
        name = old_label.name if name is None else name.strip()
        if customer_reference is None:
            customer_reference = old_label.customer_reference
        if (name, customer_reference.strip()) == (old_label.name, old_label.customer_reference):
            return old_label
        label = transaction.add_record(
            SignerLabel(
                created_at=session.clock(), customer_reference=customer_reference, name=name
            )
        )
    # Retired enrolments belong to the same person, so an erasure or personal copy must find them.
    has_new_customer_reference = not is_same_customer_reference(
        label.customer_reference, old_label.customer_reference
    )
    if (
        has_new_customer_reference
        and not transaction.history.retired
        and all(entry.retired for entry in duplicates)
    ):
        for duplicate in duplicates:
            rename_signer(session, duplicate.id, customer_reference=label.customer_reference)
    return label


@requires_permission(Permission.ADMINISTER)
def suspend_signer(session: Session, signer_id: UUID, reason: str) -> None:
    """Block the signer's verification and re-enrolment for `reason`, until `resume_signer`.

    A second suspension is recorded too, so that a resumption elsewhere does not lift it.
    """
    reason = validate_text(reason, "reason", required=True)
    with session.store.update_signer(signer_id) as transaction:
        transaction.add_record(Suspension(created_at=session.clock(), note=reason))


@requires_permission(Permission.ADMINISTER)
def resume_signer(session: Session, signer_id: UUID, note: str = "") -> None:
    """End the suspension of the signer with `signer_id`. A lockout is not affected."""
    note = validate_text(note, "note")
    with session.store.update_signer(signer_id) as transaction:
        if not transaction.history.suspended:
            raise SignenrolError("This signer is not suspended.")
        transaction.add_record(Resumption(created_at=session.clock(), note=note))


@requires_permission(Permission.ADMINISTER)
def suspend_by_customer_reference(session: Session, customer_reference: str, reason: str) -> None:
    """Suspend every signer with `customer_reference`, including both sides of a conflict."""
    for history in find_histories(session, customer_reference):
        suspend_signer(session, history.id, reason)


@requires_permission(Permission.ADMINISTER)
def resume_by_customer_reference(session: Session, customer_reference: str) -> None:
    """Resume every suspended signer with `customer_reference`, or raise if there is none."""
    histories = find_histories(session, customer_reference)
    for history in [history for history in histories if history.suspended] or histories:
        resume_signer(session, history.id)


@requires_permission(Permission.ADMINISTER)
def mark_fraud(
    session: Session, signer_id: UUID, attempt_id: UUID, reason: str, *, suspend: bool = False
) -> None:
    """Record that someone else made `attempt_id`, and remove its probe from the template.

    The attempt and its result stay on record. With `suspend`, the signer is suspended too.
    """
    reason = validate_text(reason, "reason", required=True)
    prototypes = get_active_calibration(session).calibration.prototypes
    with session.store.update_signer(signer_id) as transaction:
        get_attempt(transaction.history, attempt_id)  # raises if it is another signer's
        if attempt_id in transaction.history.fraudulent_attempt_ids:
            raise SignenrolError(f"Attempt {attempt_id} is already marked as fraud.")
        transaction.add_record(
            FraudMark(created_at=session.clock(), attempt_id=attempt_id, note=reason)
        )
        remove_fraudulent_samples(session, transaction, prototypes)
        if suspend:
            transaction.add_record(Suspension(created_at=session.clock(), note=reason))


@requires_permission(Permission.ADMINISTER)
def withdraw_fraud_mark(
    session: Session, signer_id: UUID, attempt_id: UUID, note: str = ""
) -> None:
    """Withdraw the fraud mark on `attempt_id`. The template and any suspension are unchanged."""
    note = validate_text(note, "note")
    with session.store.update_signer(signer_id) as transaction:
        if attempt_id not in transaction.history.fraudulent_attempt_ids:
            raise SignenrolError(f"Attempt {attempt_id} is not marked as fraud.")
        transaction.add_record(
            FraudMarkWithdrawal(created_at=session.clock(), attempt_id=attempt_id, note=note)
        )
