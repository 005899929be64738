"""The status of a verification, and the actions that the operator may take next."""

from enum import Enum, auto
from typing import NamedTuple

from signenrol.domain.records import IdCheck
from signenrol.services.verification import NextStep, VerificationOutcome, VerificationSession


class OperatorAction(Enum):
    """An action that a front end can offer during a verification."""

    NEXT_CUSTOMER = auto()
    SIGN = auto()
    RETRY = auto()  # repeat the operation that failed
    CHECK_ID = auto()
    UNLOCK = auto()
    ADAPT_TEMPLATE = auto()
    RE_ENROL = auto()


class VerificationStatus(Enum):
    """The state of a verification, which selects the message for the operator."""

    NOT_SIGNED = auto()
    ID_CHECK_DUE = auto()  # before signing, because of earlier rejections
    ACCEPTED = auto()
    ACCEPTED_ID_CHECK_DUE = auto()  # the signer's last ID check failed
    REJECTED = auto()
    REJECTED_ID_CHECK_DUE = auto()
    REJECTED_AND_LOCKED = auto()
    LOCKED = auto()  # before signing
    UNLOCKED = auto()
    SUSPENDED = auto()
    CONFLICT = auto()
    INCONSISTENT_TEMPLATE = auto()
    FAILED = auto()  # the template could not be loaded, or the attempt could not be stored
    ID_CONFIRMED = auto()
    ID_NOT_CONFIRMED = auto()


class NextActions(NamedTuple):
    """The status of a verification and the actions that it allows."""

    status: VerificationStatus
    actions: tuple[OperatorAction, ...]  # the default action first


_SIGN_FIRST_ACTIONS = (OperatorAction.SIGN, OperatorAction.CHECK_ID)
_CHECK_ID_FIRST_ACTIONS = (OperatorAction.CHECK_ID, OperatorAction.SIGN)
_LOCKED_ACTIONS = (OperatorAction.CHECK_ID, OperatorAction.UNLOCK)


def get_next_actions(
    verification: VerificationSession | None,
    *,
    outcome: VerificationOutcome | None = None,
    id_check: IdCheck | None = None,
    has_failed: bool = False,
    was_unlocked: bool = False,
) -> NextActions:
    """Return the status of `verification`, which is `None` if it could not be started.

    The other arguments describe what has happened since the signer was last asked to sign: the
    `outcome` of their attempt, a stored `id_check`, an error, and a supervisor's unlock.
    """
    next_step = verification.retry_state.next_step if verification else None
    if next_step is NextStep.SUSPENDED and id_check is None:
        return NextActions(VerificationStatus.SUSPENDED, (OperatorAction.CHECK_ID,))
    if id_check is not None:
        if not id_check.confirmed:
            return NextActions(VerificationStatus.ID_NOT_CONFIRMED, (OperatorAction.NEXT_CUSTOMER,))
        can_adapt = verification is not None and verification.can_adapt_template
        actions = _get_actions_after_id_confirmed(next_step, can_adapt=can_adapt)
        return NextActions(VerificationStatus.ID_CONFIRMED, actions)
    if next_step is NextStep.LOCKED:
        status = VerificationStatus.REJECTED_AND_LOCKED if outcome else VerificationStatus.LOCKED
        return NextActions(status, _LOCKED_ACTIONS)
    if next_step is NextStep.CONFLICT:
        return NextActions(VerificationStatus.CONFLICT, (OperatorAction.CHECK_ID,))
    if next_step is NextStep.INCONSISTENT_TEMPLATE:
        return NextActions(VerificationStatus.INCONSISTENT_TEMPLATE, (OperatorAction.CHECK_ID,))
    if verification is None or has_failed:
        actions = (OperatorAction.RETRY, OperatorAction.CHECK_ID)
        return NextActions(VerificationStatus.FAILED, actions)
    if was_unlocked:
        return NextActions(VerificationStatus.UNLOCKED, _SIGN_FIRST_ACTIONS)
    if outcome and outcome.result.accepted and verification.signer.has_failed_id_check:
        actions = (OperatorAction.CHECK_ID, OperatorAction.NEXT_CUSTOMER)
        return NextActions(VerificationStatus.ACCEPTED_ID_CHECK_DUE, actions)
    if outcome and outcome.result.accepted:
        return NextActions(VerificationStatus.ACCEPTED, (OperatorAction.NEXT_CUSTOMER,))
    if next_step is NextStep.CHECK_ID:
        if outcome:
            return NextActions(VerificationStatus.REJECTED_ID_CHECK_DUE, _CHECK_ID_FIRST_ACTIONS)
        return NextActions(VerificationStatus.ID_CHECK_DUE, _CHECK_ID_FIRST_ACTIONS)
    status = VerificationStatus.REJECTED if outcome else VerificationStatus.NOT_SIGNED
    return NextActions(status, _SIGN_FIRST_ACTIONS)


def _get_actions_after_id_confirmed(
    next_step: NextStep | None, *, can_adapt: bool
) -> tuple[OperatorAction, ...]:
    """Return the actions after an ID check has confirmed the signer."""
    if next_step is NextStep.INCONSISTENT_TEMPLATE:
        return OperatorAction.RE_ENROL, OperatorAction.NEXT_CUSTOMER
    # Adaptation is the default, because it is the main remedy for false rejects.
    actions = [OperatorAction.ADAPT_TEMPLATE] if can_adapt else []
    actions.append(OperatorAction.NEXT_CUSTOMER)
    if next_step is NextStep.LOCKED:
        actions.append(OperatorAction.UNLOCK)
    elif next_step not in (NextStep.CONFLICT, NextStep.SUSPENDED):
        actions.append(OperatorAction.RE_ENROL)
    return tuple(actions)
