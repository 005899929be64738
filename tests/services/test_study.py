from datetime import date
from itertools import permutations
from pathlib import Path

import pytest

from signenrol.domain.enums import CaptureSource
from signenrol.domain.errors import CaptureRejectedError
from signenrol.domain.study import (
    StudySample,
    StudyStage,
    Volunteer,
    count_forgeries,
    find_next_task,
)
from signenrol.domain.values import get_utc_now
from signenrol.errors import SignenrolError
from signenrol.evaluation.corpus import get_signatures
from signenrol.evaluation.sample_size import estimate_writer_count
from signenrol.services.signer_index import load_signer_index
from signenrol.services.study import (
    erase_study_data,
    find_volunteer,
    get_study_progress,
    load_study_corpus,
)
from signenrol.services.study_visit import StudyAction, StudyVisit
from signenrol.store.study import SIGNATURE_KIND
from signenrol.verifier.calibration import load_default_calibration
from signenrol.verifier.constants import SecurityLevel
from signenrol.verifier.rule import DecisionRule, ErrorRates
from tests.stores import get_synthetic_signer
from tests.study import (
    advance_one_day,
    complete_first_day,
    complete_steps,
    complete_study,
    get_volunteer_name,
    resume_visit,
)

YESTERDAY, TODAY = date(2026, 1, 1), date(2026, 1, 2)


def create_samples(stage, target_id=None):
    return (StudySample(stage=stage, captured_on=YESTERDAY, target_id=target_id),) * 10


@pytest.mark.parametrize("order", list(permutations(range(3))))
def test_everybody_is_imitated_once_in_any_order_of_visits(order):
    samples = create_samples(StudyStage.FIRST_DAY) + create_samples(StudyStage.SECOND_DAY)
    fields = {"consented_at": get_utc_now(), "consent_text": "", "language": "en"}
    volunteers = [Volunteer(name=str(index), samples=samples, **fields) for index in order]
    for index in order:
        target_id = find_next_task(volunteers[index], volunteers, TODAY).target_id
        assert target_id != volunteers[index].id
        update = {"samples": samples + create_samples(StudyStage.FORGERY, target_id)}
        volunteers[index] = volunteers[index].model_copy(update=update)
    assert count_forgeries(volunteers) == {volunteer.id: 10 for volunteer in volunteers}
    assert [find_next_task(volunteer, volunteers, TODAY) for volunteer in volunteers] == [None] * 3


@pytest.mark.parametrize(("design_effect", "expected"), [(1, 35), (1 + 19 * 0.1, 66)])
def test_sample_size_by_hand(monkeypatch, design_effect, expected):
    # 0.1 × 0.9 × (1.96 / 0.0316)² = 346 forgeries if independent, and 1.9 times that at 0.1.
    half_width = 1.96 * (design_effect * 0.09 / 1000) ** 0.5
    rates = ErrorRates(
        false_accept_rate=0.1,
        false_reject_rate=0,
        false_accept_interval=(0.1 - half_width, 0.1 + half_width),
    )
    monkeypatch.setattr(
        DecisionRule, "get_error_rates", lambda _, level: {SecurityLevel.STANDARD: rates}[level]
    )
    shipped = load_default_calibration()
    source = shipped.source.model_copy(update={"writer_count": 50, "forgery_count": 1000})
    assert (
        estimate_writer_count(shipped.model_copy(update={"source": source}), 0.0316, 10) == expected
    )


def test_nothing_is_stored_before_consent_and_only_a_pen_signs(session):
    visit, signature = StudyVisit(session, "A"), get_synthetic_signer(1).generate_genuine(0)
    with pytest.raises(SignenrolError, match="takes no signature"):
        visit.submit_signature(signature, CaptureSource.PEN)
    assert get_study_progress(session, 0.02).rows == []
    visit.give_consent("fr")
    assert "volontairement" in find_volunteer(session, "a").consent_text
    with pytest.raises(CaptureRejectedError):
        visit.submit_signature(signature, CaptureSource.POINTER)
    with pytest.raises(SignenrolError, match="already called"):
        StudyVisit(session, "a")


def test_the_second_day_needs_another_date_and_forgeries_need_a_colleague(session, signer):
    complete_first_day(session, 11)
    assert resume_visit(session, 11).step.action is StudyAction.FINISH
    advance_one_day(session)
    assert complete_steps(resume_visit(session, 11), 11).model is None  # not the customer's
    [writer] = load_study_corpus(session).writers
    assert (writer.capture_sessions, writer.forged) == ((1,) * 10 + (2,) * 10, ())
    complete_first_day(session, 12)
    step = resume_visit(session, 11).step
    assert step.action is StudyAction.PRACTISE
    assert step.model == get_synthetic_signer(12).generate_genuine(10)


def test_a_customer_signature_never_becomes_a_model(session, signer):
    assert complete_first_day(session, 1).action is StudyAction.RESTART
    assert session.store.read_attachments(SIGNATURE_KIND) == []


def test_the_study_is_encrypted_apart_from_customers_and_erasable(session):
    complete_study(session, [11, 12, 13])
    progress = get_study_progress(session, 0.1)
    assert (progress.complete_count, progress.missing_count) == (3, 17)
    assert len(load_signer_index(session)) == 0
    for path in Path(session.location).parent.glob("store.db*"):
        assert b"Synthetic volunteer" not in path.read_bytes()
    assert get_signatures(load_study_corpus(session).writers[1].forged) == [
        get_synthetic_signer(12).generate_forgery(number) for number in range(1, 11)
    ]

    erase_study_data(session, find_volunteer(session, get_volunteer_name(12)).id)
    assert [len(writer.forged) for writer in load_study_corpus(session).writers] == [10, 0]
    assert len(session.store.read_attachments(SIGNATURE_KIND)) == 2 * 20 + 10
    erase_study_data(session, None)
    assert session.store.read_attachments(SIGNATURE_KIND) == []
    assert get_study_progress(session, 0.1).rows == []
