from concurrent.futures import ThreadPoolExecutor

import pytest

from signenrol.domain.enums import CaptureSource
from signenrol.domain.errors import (
    CaptureRejectedError,
    PermissionDeniedError,
    SignerLockedError,
    StoreUnavailableError,
)
from signenrol.domain.records import Attempt, IdCheck
from signenrol.errors import SignenrolError
from signenrol.services.adaptation import adapt_template, can_adapt_template, undo_adaptation
from signenrol.services.file_verification import compare_file, verify_file
from signenrol.services.login import sign_in
from signenrol.services.manual_checks import record_id_check
from signenrol.services.review import load_signer_details
from signenrol.services.settings import change_settings
from signenrol.services.verification import NextStep, begin_verification
from signenrol.verifier.constants import MAX_ADAPTATION_SAMPLES
from signenrol.verifier.rejection import RejectionCause
from tests.distortions import translate_signature
from tests.services.fault_injection import fail_next_write
from tests.stores import (
    PASSPHRASE,
    PASSPORT_CHECK,
    create_impostor_probe,
    get_synthetic_signer,
    submit_rejected_probes,
)


def generate_genuine_probe(index=0):
    return get_synthetic_signer(1).generate_genuine(10 + index)


def read_attempts(session, signer):
    return session.store.read_history(signer.id).get_records(Attempt)


def test_rejections_lead_to_an_id_check_and_then_a_lockout(session, operator, signer):
    verification = begin_verification(operator, signer.id)
    retry_states = [verification.retry_state] + [
        verification.verify_probe(create_impostor_probe(), CaptureSource.PEN).retry_state
        for _ in range(5)
    ]
    assert [(state.next_step, state.remaining_attempts) for state in retry_states] == [
        (NextStep.SIGN, 5),
        (NextStep.TRY_AGAIN, 4),
        (NextStep.TRY_AGAIN, 3),
        (NextStep.CHECK_ID, 2),
        (NextStep.CHECK_ID, 1),
        (NextStep.LOCKED, 0),
    ]
    with pytest.raises(SignerLockedError):
        verification.verify_probe(generate_genuine_probe(), CaptureSource.PEN)
    assert (
        verification.record_id_check(PASSPORT_CHECK).attempt_id
        == read_attempts(session, signer)[-1].id
    )
    assert verification.retry_state.next_step is NextStep.LOCKED
    with pytest.raises(PermissionDeniedError):
        verification.unlock_signer(operator)
    verification.unlock_signer(session)
    assert (
        verification.verify_probe(generate_genuine_probe(), CaptureSource.PEN).retry_state.next_step
        is NextStep.PROCEED
    )


def test_rejection_count_survives_a_restart_and_resets_on_acceptance(session, signer):
    submit_rejected_probes(session, signer, 2)
    with sign_in(session.location, PASSPHRASE) as new_session:
        verification = begin_verification(new_session, signer.id)
        assert verification.retry_state.consecutive_rejections == 2
        assert (
            verification.verify_probe(
                generate_genuine_probe(), CaptureSource.PEN
            ).retry_state.consecutive_rejections
            == 0
        )


def test_lower_limit_locks_sooner_and_raising_it_does_not_unlock(session, signer):
    change_settings(session, id_check_after=1, lock_after=2)
    assert submit_rejected_probes(session, signer, 2).signer.locked
    change_settings(session, lock_after=5)
    assert begin_verification(session, signer.id).retry_state.next_step is NextStep.LOCKED


def test_concurrent_attempts_cannot_exceed_the_limit(session, signer):
    verifications = [
        (begin_verification(session, signer.id), create_impostor_probe()) for _ in range(8)
    ]
    with ThreadPoolExecutor(8) as pool:
        futures = [
            pool.submit(verification.verify_probe, probe, CaptureSource.PEN)
            for verification, probe in verifications
        ]
    locked_out = [
        verification
        for (verification, _), future in zip(verifications, futures, strict=True)
        if future.exception()
    ]
    assert [verification.retry_state.next_step for verification in locked_out] == [
        NextStep.LOCKED
    ] * 3
    assert len(read_attempts(session, signer)) == 5


def test_unusable_or_non_pen_capture_is_not_an_attempt(session, signer):
    verification = begin_verification(session, signer.id)
    short_probe = generate_genuine_probe().select_points(slice(3))
    for probe, source in (
        (short_probe, CaptureSource.PEN),
        (generate_genuine_probe(), CaptureSource.POINTER),
        (generate_genuine_probe(), CaptureSource.FILE),
    ):
        with pytest.raises(CaptureRejectedError):
            verification.verify_probe(probe, source)
    assert read_attempts(session, signer) == []


def test_replay_is_rejected_across_concurrent_sessions(session, signer):
    first_verification, second_verification = (
        begin_verification(session, signer.id),
        begin_verification(session, signer.id),
    )
    assert second_verification.verify_probe(
        generate_genuine_probe(), CaptureSource.PEN
    ).attempt.accepted
    assert (
        second_verification.verify_probe(generate_genuine_probe(), CaptureSource.PEN).attempt.cause
        is RejectionCause.REPLAY
    )
    assert (
        first_verification.verify_probe(
            translate_signature(generate_genuine_probe(), 3, 3), CaptureSource.PEN
        ).attempt.cause
        is RejectionCause.REPLAY
    )
    assert (
        compare_file(session, signer.id, generate_genuine_probe()).attempt.cause
        is RejectionCause.REPLAY
    )


@pytest.mark.parametrize("committed", [False, True])
def test_retry_after_a_lost_connection_is_one_attempt_and_not_a_replay(session, signer, committed):
    verification = begin_verification(session, signer.id)
    fail_next_write(session, committed=committed)
    with pytest.raises(StoreUnavailableError):
        verification.verify_probe(generate_genuine_probe(), CaptureSource.PEN)
    outcome = verification.verify_probe(generate_genuine_probe(), CaptureSource.PEN)
    assert outcome.attempt.accepted
    assert read_attempts(session, signer) == [outcome.attempt]


def test_file_comparison_does_not_change_the_rejection_count(session, signer):
    submit_rejected_probes(session, signer, 4)
    for probe, accepted in (
        (create_impostor_probe(), False),
        (generate_genuine_probe(), True),
        (generate_genuine_probe(), True),
    ):
        outcome = compare_file(session, signer.id, probe)
        assert (outcome.attempt.accepted, outcome.attempt.live) == (accepted, False)
        assert outcome.retry_state.consecutive_rejections == 4


def test_locked_signer_can_be_compared_but_not_verified_from_a_file(session, signer):
    submit_rejected_probes(session, signer, 5)
    assert compare_file(session, signer.id, generate_genuine_probe()).attempt.accepted
    with pytest.raises(SignerLockedError):
        verify_file(session, signer.customer_reference, generate_genuine_probe())


def test_the_site_level_sets_the_threshold(session, signer):
    verification = begin_verification(session, signer.id)
    standard_attempt = verification.verify_probe(
        generate_genuine_probe(0), CaptureSource.PEN
    ).attempt
    change_settings(session, level="strict")
    assert (
        verification.verify_probe(generate_genuine_probe(1), CaptureSource.PEN).attempt.threshold
        < standard_attempt.threshold
    )


def test_adaptation_requires_a_live_probe_with_a_confirmed_id(session, signer):
    verification = begin_verification(session, signer.id)
    unchecked = verification.verify_probe(generate_genuine_probe(0), CaptureSource.PEN).attempt
    unconfirmed = verification.verify_probe(generate_genuine_probe(1), CaptureSource.PEN).attempt
    verification.record_id_check(IdCheck(confirmed=False))
    replayed = verification.verify_probe(generate_genuine_probe(0), CaptureSource.PEN).attempt
    verification.record_id_check(PASSPORT_CHECK)
    from_file = compare_file(session, signer.id, generate_genuine_probe(2)).attempt
    record_id_check(session, signer.id, PASSPORT_CHECK, from_file.id)
    assert not verification.can_adapt_template
    for attempt in (unchecked, unconfirmed, replayed, from_file):
        with pytest.raises(SignenrolError, match="ID check"):
            adapt_template(session, signer.id, attempt.id)


def test_adaptation_keeps_the_enrolment_samples_and_can_be_undone(session, signer):
    verification, adapted_attempts = begin_verification(session, signer.id), []
    for index in range(MAX_ADAPTATION_SAMPLES + 1):
        adapted_attempts.append(
            verification.verify_probe(generate_genuine_probe(index), CaptureSource.PEN).attempt
        )
        verification.record_id_check(PASSPORT_CHECK)
        verification.adapt_template()
        assert not verification.can_adapt_template
    template = load_signer_details(session, signer.id).template
    assert template.samples == tuple(get_synthetic_signer(1).generate_samples())
    assert template.adaptation_samples == tuple(
        generate_genuine_probe(index) for index in range(1, MAX_ADAPTATION_SAMPLES + 1)
    )

    undo_adaptation(session, signer.id, adapted_attempts[-1].id)
    details = load_signer_details(session, signer.id)
    assert details.template.adaptation_samples == tuple(
        generate_genuine_probe(index) for index in range(MAX_ADAPTATION_SAMPLES)
    )
    assert can_adapt_template(details.history, adapted_attempts[-1].id)
