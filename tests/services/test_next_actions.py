from signenrol.domain.enums import CaptureSource
from signenrol.domain.records import IdCheck
from signenrol.services.next_actions import OperatorAction as Action
from signenrol.services.next_actions import VerificationStatus as Status
from signenrol.services.next_actions import get_next_actions
from signenrol.services.verification import begin_verification
from tests.stores import (
    PASSPORT_CHECK,
    create_impostor_probe,
    get_synthetic_signer,
    submit_rejected_probes,
)

SIGN_FIRST = (Action.SIGN, Action.CHECK_ID)
CHECK_ID_FIRST = (Action.CHECK_ID, Action.SIGN)
LOCKED_ACTIONS = (Action.CHECK_ID, Action.UNLOCK)


def test_rejections_move_the_default_action_from_signing_to_an_id_check(session, signer):
    verification = begin_verification(session, signer.id)
    results = [get_next_actions(verification)]
    for _ in range(5):
        outcome = verification.verify_probe(create_impostor_probe(), CaptureSource.PEN)
        results.append(get_next_actions(verification, outcome=outcome))
    assert results == [
        (Status.NOT_SIGNED, SIGN_FIRST),
        *[(Status.REJECTED, SIGN_FIRST)] * 2,
        *[(Status.REJECTED_ID_CHECK_DUE, CHECK_ID_FIRST)] * 2,
        (Status.REJECTED_AND_LOCKED, LOCKED_ACTIONS),
    ]


def test_earlier_rejections_make_an_id_check_due_before_signing(session, signer):
    submit_rejected_probes(session, signer, 3)
    verification = begin_verification(session, signer.id)
    assert get_next_actions(verification) == (Status.ID_CHECK_DUE, CHECK_ID_FIRST)


def test_locked_signer_must_be_unlocked_before_signing_or_re_enrolling(session, signer):
    submit_rejected_probes(session, signer, 5)
    verification = begin_verification(session, signer.id)
    assert get_next_actions(verification, has_failed=True) == (Status.LOCKED, LOCKED_ACTIONS)
    confirmed = get_next_actions(verification, id_check=PASSPORT_CHECK)
    assert confirmed.actions == (Action.NEXT_CUSTOMER, Action.UNLOCK)
    verification.unlock_signer(session)
    assert get_next_actions(verification, was_unlocked=True) == (Status.UNLOCKED, SIGN_FIRST)


def test_adaptation_is_offered_once_after_a_confirming_id_check(session, signer):
    verification = begin_verification(session, signer.id)
    probe = get_synthetic_signer(1).generate_genuine(10)
    outcome = verification.verify_probe(probe, CaptureSource.PEN)
    accepted = get_next_actions(verification, outcome=outcome)
    assert accepted == (Status.ACCEPTED, (Action.NEXT_CUSTOMER,))

    id_check = verification.record_id_check(PASSPORT_CHECK)
    assert get_next_actions(verification, outcome=outcome, id_check=id_check) == (
        Status.ID_CONFIRMED,
        (Action.ADAPT_TEMPLATE, Action.NEXT_CUSTOMER, Action.RE_ENROL),
    )
    verification.adapt_template()
    adapted = get_next_actions(verification, outcome=outcome, id_check=id_check)
    assert adapted.actions == (Action.NEXT_CUSTOMER, Action.RE_ENROL)


def test_id_check_is_possible_when_the_template_cannot_be_loaded():
    assert get_next_actions(None) == (Status.FAILED, (Action.RETRY, Action.CHECK_ID))
    confirmed = get_next_actions(None, id_check=PASSPORT_CHECK)
    assert confirmed.actions == (Action.NEXT_CUSTOMER, Action.RE_ENROL)
    unconfirmed = get_next_actions(None, id_check=IdCheck(confirmed=False))
    assert unconfirmed == (Status.ID_NOT_CONFIRMED, (Action.NEXT_CUSTOMER,))
