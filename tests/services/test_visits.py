from datetime import timedelta

import pytest

from signenrol.domain.enums import CaptureSource
from signenrol.domain.records import IdCheck
from signenrol.domain.values import get_utc_now
from signenrol.domain.visits import VisitHistoryStatus
from signenrol.services.enrolment import begin_enrolment
from signenrol.services.file_verification import compare_file
from signenrol.services.manual_checks import record_id_check
from signenrol.services.verification import begin_verification
from signenrol.services.visits import list_todays_visits, load_recent_activity
from tests.stores import (
    OPERATOR_NAME,
    PASSPORT_CHECK,
    SUPERVISOR_NAME,
    capture_all_samples,
    create_operator_session,
    enrol_synthetic_signer,
    get_synthetic_signer,
    submit_rejected_probes,
)

FAILED_CHECK = IdCheck(confirmed=False)
NOON = get_utc_now().astimezone().replace(hour=12)


@pytest.fixture(autouse=True)
def _fixed_clock(session):
    session.clock = lambda: NOON


def list_results(session, signer):
    visits = load_recent_activity(session, signer.id).visits
    return [(visit.outcome, visit.attempt_count) for visit in visits]


def test_retries_and_their_id_check_form_one_visit_and_files_form_none(session):
    enrolment = begin_enrolment(session, "T-5", "Test signer", PASSPORT_CHECK)
    signer, synthetic_signer = capture_all_samples(enrolment, 5).save(), get_synthetic_signer(5)
    verification = submit_rejected_probes(session, signer, 2)
    verification.verify_probe(synthetic_signer.generate_genuine(20), CaptureSource.PEN)
    begin_verification(session, signer.id).verify_probe(
        synthetic_signer.generate_genuine(21), CaptureSource.PEN
    )
    compare_file(session, signer.id, synthetic_signer.generate_genuine(22))
    submit_rejected_probes(session, signer, 1).record_id_check(FAILED_CHECK)
    assert list_results(session, signer) == [
        (VisitHistoryStatus.ID_NOT_CONFIRMED, 1),
        (VisitHistoryStatus.MATCHED, 1),
        (VisitHistoryStatus.MATCHED, 3),
        (VisitHistoryStatus.ENROLLED, 0),
    ]


def test_a_rejection_later_or_at_another_kiosk_starts_another_visit(session):
    signer = enrol_synthetic_signer(session, 5)
    submit_rejected_probes(session, signer, 1)
    session.clock = lambda: NOON + timedelta(minutes=11)
    submit_rejected_probes(session, signer, 2)
    session.kiosk_name = "Another counter"
    submit_rejected_probes(session, signer, 1)
    assert list_results(session, signer)[:3] == [
        (VisitHistoryStatus.NOT_MATCHED, n) for n in (1, 2, 1)
    ]


def test_only_a_confirmed_id_check_ends_the_warning_of_a_failed_one(session):
    signer = enrol_synthetic_signer(session, 5)
    failed_check = record_id_check(session, signer.id, FAILED_CHECK)
    begin_verification(session, signer.id).verify_probe(
        get_synthetic_signer(5).generate_genuine(20), CaptureSource.PEN
    )
    assert load_recent_activity(session, signer.id).failed_id_check == failed_check
    record_id_check(session, signer.id, PASSPORT_CHECK)
    assert load_recent_activity(session, signer.id).failed_id_check is None


def test_todays_visits_cover_every_account_but_only_this_kiosk_and_day(session):
    session.clock = lambda: NOON - timedelta(days=1)
    first, second = enrol_synthetic_signer(session, 5), enrol_synthetic_signer(session, 6)
    session.clock = lambda: NOON
    record_id_check(session, first.id, PASSPORT_CHECK)
    operator = create_operator_session(session)
    operator.clock = lambda: NOON + timedelta(minutes=1)
    submit_rejected_probes(operator, second, 1)
    kiosk_name, session.kiosk_name = session.kiosk_name, "Another counter"
    record_id_check(session, first.id, FAILED_CHECK)
    session.kiosk_name = kiosk_name
    assert [
        (entry.customer_reference, entry.visit.outcome, entry.visit.account_name)
        for entry in list_todays_visits(operator)
    ] == [
        ("T-6", VisitHistoryStatus.NOT_MATCHED, OPERATOR_NAME),
        ("T-5", VisitHistoryStatus.ID_CONFIRMED, SUPERVISOR_NAME),
    ]
