"""The manual fallbacks to verification: ID checks and a supervisor's unlock."""

from uuid import UUID, uuid4

from signenrol.domain.history import SignerHistory
from signenrol.domain.records import Attempt, IdCheck, Unlock
from signenrol.domain.site import Permission
from signenrol.domain.values import validate_text
from signenrol.errors import SignenrolError
from signenrol.services.active_visit import ActiveVisit
from signenrol.services.permissions import internal_step, requires_permission
from signenrol.services.session import Session


@requires_permission(Permission.SERVE)
def record_id_check(
    session: Session,
    signer_id: UUID,
    id_check: IdCheck,
    attempt_id: UUID | None = None,
    visit: ActiveVisit | None = None,
) -> IdCheck:
    """Store and return `id_check`, linked to the optional `attempt_id`, and finish `visit`.

    It needs no template, works for a locked signer and leaves the rejection count unchanged.
    """
    visit = visit or ActiveVisit(session)
    id_check = id_check.model_copy(update={"purpose": visit.purpose})
    with visit.track_transaction(session.store.update_signer(signer_id)) as transaction:
        if attempt_id:
            get_attempt(transaction.history, attempt_id)  # raises if it is another signer's
        return transaction.add_record(create_id_check_record(session, id_check, attempt_id))


@internal_step
def create_id_check_record(
    session: Session, id_check: IdCheck, attempt_id: UUID | None = None
) -> IdCheck:
    """Return a copy of `id_check` with a new ID, the current time and `attempt_id`."""
    note = validate_text(id_check.note, "note")
    return id_check.model_copy(
        update={
            "id": uuid4(),
            "created_at": session.clock(),
            "note": note,
            "attempt_id": attempt_id,
        }
    )


@requires_permission(Permission.ADMINISTER)
def unlock_signer(session: Session, signer_id: UUID) -> None:
    """End the lockout of the signer with `signer_id`."""
    with session.store.update_signer(signer_id) as transaction:
        if not transaction.history.locked:
            raise SignenrolError("This signer is not locked.")
        transaction.add_record(Unlock(created_at=session.clock()))


def get_attempt(history: SignerHistory, attempt_id: UUID) -> Attempt:
    """Return the attempt with `attempt_id` in `history`, or raise `SignenrolError`."""
    for attempt in history.get_records(Attempt):
        if attempt.id == attempt_id:
            return attempt
    raise SignenrolError(f"This signer has no attempt {attempt_id}.")


def find_id_check(history: SignerHistory, attempt_id: UUID) -> IdCheck | None:
    """Return the latest ID check linked to `attempt_id`, or `None`."""
    id_checks = (
        id_check
        for id_check in reversed(history.get_records(IdCheck))
        if id_check.attempt_id == attempt_id
    )
    return next(id_checks, None)
