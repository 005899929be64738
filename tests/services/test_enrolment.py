from pathlib import Path

import pytest

from signenrol.domain.enums import AdviceResponse, CaptureSource
from signenrol.domain.errors import (
    AlreadyEnrolledError,
    ApprovalRequiredError,
    CaptureRejectedError,
    CaptureRejection,
    PermissionDeniedError,
    SignerLockedError,
    StoreUnavailableError,
)
from signenrol.domain.records import Enrolment, IdCheck
from signenrol.errors import SignenrolError
from signenrol.quality.model import EntropyCategory
from signenrol.services.enrolment import MAX_RETAKES, begin_enrolment, begin_re_enrolment
from signenrol.services.manual_checks import record_id_check
from signenrol.services.review import load_signer_details, load_template
from signenrol.services.settings import change_settings
from signenrol.services.signer_index import load_signer_index
from signenrol.signature.acquisition import AcquisitionFailure
from signenrol.signature.model import SigningArea
from signenrol.synthetic.layout import SignatureStyle
from signenrol.synthetic.signer import SyntheticSigner
from tests.distortions import scale_signature, translate_signature
from tests.services.fault_injection import fail_next_write
from tests.stores import (
    OPERATOR_NAME,
    PASSPORT_CHECK,
    SUPERVISOR_NAME,
    capture_all_samples,
    get_synthetic_signer,
    submit_rejected_probes,
)


def begin_test_enrolment(session):
    return begin_enrolment(session, "T-1", "Test signer")


def read_enrolment_record(session, row):
    return session.store.read_history(row.id).active_template.enrolment


def test_raw_samples_and_metadata_are_stored(session, operator):
    enrolment = capture_all_samples(begin_enrolment(operator, " T-1 ", "Ünïcödé test"), 1)
    enrolment.give_consent("de")
    enrolment.left_handed = True
    row = enrolment.save()

    assert (row.customer_reference, row.name, row.language) == ("T-1", "Ünïcödé test", "de")
    assert row.left_handed
    assert load_signer_details(session, row.id).template.samples == tuple(
        get_synthetic_signer(1).generate_samples()
    )
    record = read_enrolment_record(session, row)
    assert (record.created_by.name, record.live, record.consent.version) == (OPERATOR_NAME, True, 1)
    assert record.consent.text.startswith("Ich willige ein")


def test_nothing_is_written_before_save(session):
    original_bytes = Path(session.location).read_bytes()
    capture_all_samples(begin_test_enrolment(session), 1).assess_samples()
    assert Path(session.location).read_bytes() == original_bytes


def test_samples_require_consent(session):
    with pytest.raises(SignenrolError, match="consent"):
        begin_test_enrolment(session).add_sample(
            get_synthetic_signer(1).generate_genuine(0), CaptureSource.PEN
        )


def test_live_enrolment_requires_exactly_ten_samples(session):
    enrolment = begin_test_enrolment(session)
    enrolment.give_consent("en")
    for sample in get_synthetic_signer(1).generate_samples(9):
        enrolment.add_sample(sample, CaptureSource.PEN)
    with pytest.raises(SignenrolError, match="9 of 10"):
        enrolment.save()
    enrolment.add_sample(get_synthetic_signer(1).generate_genuine(9), CaptureSource.PEN)
    with pytest.raises(SignenrolError, match="All 10"):
        enrolment.add_sample(get_synthetic_signer(1).generate_genuine(10), CaptureSource.PEN)


def test_unusable_sample_is_rejected_with_its_reason(session):
    first, second = get_synthetic_signer(1).generate_samples(2)
    narrow_area = SigningArea(
        second.x.min() - 1, second.y.min() - 1, second.x.mean(), second.y.max() + 1
    )
    enrolment = begin_test_enrolment(session)
    enrolment.give_consent("en")
    enrolment.validate_practice_sample(second, CaptureSource.PEN)
    enrolment.add_sample(first, CaptureSource.PEN)
    for signature, source, expected_reason in (
        (
            second.select_points(second.pen_down).select_points(slice(3)),
            CaptureSource.PEN,
            AcquisitionFailure.TOO_SHORT,
        ),
        (second.replace(area=narrow_area), CaptureSource.PEN, AcquisitionFailure.CLIPPED),
        (
            scale_signature(translate_signature(first, 5, 5), 1.3),
            CaptureSource.PEN,
            CaptureRejection.DUPLICATE,
        ),
        (second, CaptureSource.POINTER, CaptureRejection.NOT_A_PEN),
        (second, CaptureSource.FILE, CaptureRejection.NOT_A_PEN),
    ):
        with pytest.raises(CaptureRejectedError) as raised:
            enrolment.add_sample(signature, source)
        assert raised.value.reason is expected_reason
    assert enrolment.samples == (first,)


def test_sample_can_be_replaced_and_a_rejected_replacement_keeps_the_original(session):
    enrolment = capture_all_samples(begin_test_enrolment(session), 1)
    expected = get_synthetic_signer(1).generate_samples()
    expected[3] = get_synthetic_signer(1).generate_genuine(10)
    enrolment.replace_sample(3, expected[3], CaptureSource.PEN)
    with pytest.raises(CaptureRejectedError):
        enrolment.replace_sample(4, expected[0], CaptureSource.PEN)
    assert enrolment.samples == tuple(expected)
    assert enrolment.remaining_retakes == MAX_RETAKES


def test_outlier_retakes_are_limited(session):
    enrolment = capture_all_samples(begin_test_enrolment(session), 1)
    variable_signer = SyntheticSigner(1, SignatureStyle.SURNAME, variability=3)
    indices = (20, 22, 24, 26)  # outliers that are still near enough to be references
    enrolment.replace_sample(6, variable_signer.generate_genuine(indices[0]), CaptureSource.PEN)
    for retake in range(1, MAX_RETAKES + 1):
        assert enrolment.assess_samples().outlier_index == 6
        enrolment.replace_sample(
            6, variable_signer.generate_genuine(indices[retake]), CaptureSource.PEN
        )
    assert enrolment.assess_samples().outlier_index is None
    assert enrolment.save().has_outlier  # flagged for a reviewer


@pytest.mark.parametrize(
    ("style", "category", "advice_response"),
    [
        (SignatureStyle.FULL_NAME, EntropyCategory.LOW, AdviceResponse.NONE_NEEDED),
        (SignatureStyle.SURNAME, EntropyCategory.MEDIUM, AdviceResponse.KEPT_SIGNATURE),
        (SignatureStyle.PARAPH, EntropyCategory.HIGH, AdviceResponse.ACCEPTED_RISK),
    ],
)
def test_advice_response_is_recorded_by_category(session, style, category, advice_response):
    row = capture_all_samples(begin_test_enrolment(session), 1, style).save()
    assert (row.category, read_enrolment_record(session, row).advice_response) == (
        category,
        advice_response,
    )


def test_restart_discards_the_previous_samples(session):
    enrolment = capture_all_samples(begin_test_enrolment(session), 1, SignatureStyle.PARAPH)
    enrolment.assess_samples()
    enrolment.restart_capture()
    row = capture_all_samples(enrolment, 1, SignatureStyle.FULL_NAME).save()
    assert (row.category, read_enrolment_record(session, row).restart_count) == (
        EntropyCategory.LOW,
        1,
    )
    assert len(session.store.read_history(row.id).signature_ids) == 10


def test_strict_level_requires_approval_of_the_current_samples(session, operator):
    enrolment = capture_all_samples(begin_test_enrolment(operator), 1, SignatureStyle.PARAPH)
    change_settings(session, level="strict")  # during the enrolment
    with pytest.raises(PermissionDeniedError):
        enrolment.approve_samples(operator)
    enrolment.approve_samples(session)
    enrolment.replace_sample(
        0, get_synthetic_signer(1, SignatureStyle.PARAPH).generate_genuine(10), CaptureSource.PEN
    )
    with pytest.raises(ApprovalRequiredError):
        enrolment.save()
    enrolment.approve_samples(session)
    record = read_enrolment_record(session, enrolment.save())
    assert (record.created_by.name, record.approved_by.name) == (OPERATOR_NAME, SUPERVISOR_NAME)


@pytest.mark.parametrize("committed", [False, True])
def test_a_failed_save_can_be_repeated_and_enrols_once(session, committed):
    enrolment = capture_all_samples(begin_test_enrolment(session), 1)
    fail_next_write(session, committed=committed)
    with pytest.raises(StoreUnavailableError):
        enrolment.save()
    row = enrolment.save()
    assert load_signer_index(session).rows == (row,)
    assert len(session.store.read_history(row.id).get_records(Enrolment)) == 1


def test_duplicate_customer_reference_is_rejected(session):
    concurrent_enrolment = capture_all_samples(begin_test_enrolment(session), 2)
    row = capture_all_samples(begin_test_enrolment(session), 1).save()
    for enrol_duplicate in (
        concurrent_enrolment.save,
        lambda: begin_enrolment(session, "t-1", "Another"),
    ):
        with pytest.raises(AlreadyEnrolledError) as raised:
            enrol_duplicate()
        assert raised.value.signer_id == row.id


@pytest.mark.parametrize(
    ("customer_reference", "name"), [(" ", "A"), ("A", ""), ("A\nB", "A"), ("A", "x" * 999)]
)
def test_invalid_label_is_rejected_before_capture(session, customer_reference, name):
    with pytest.raises(SignenrolError):
        begin_enrolment(session, customer_reference, name)


def test_re_enrolment_replaces_the_template_only_when_saved(session, signer):
    old_details = load_signer_details(session, signer.id)
    with pytest.raises(SignenrolError, match="ID check"):
        begin_re_enrolment(session, signer.id, IdCheck(confirmed=False))
    enrolment = capture_all_samples(begin_re_enrolment(session, signer.id, PASSPORT_CHECK), 2)
    assert session.store.read_history(signer.id) == old_details.history

    assert enrolment.save().id == signer.id
    new_details = load_signer_details(session, signer.id)
    assert new_details.template.samples == tuple(get_synthetic_signer(2).generate_samples())
    assert (
        new_details.history.active_template.enrolment.id_check_id
        == new_details.history.get_records(IdCheck)[0].id
    )
    old_template = load_template(session, signer.id, old_details.history.active_template.id)
    assert old_template.samples == old_details.template.samples


def test_re_enrolment_does_not_bypass_a_lockout(session, signer):
    pending_enrolment = capture_all_samples(
        begin_re_enrolment(session, signer.id, PASSPORT_CHECK), 2
    )
    submit_rejected_probes(session, signer, 5)
    for re_enrol in (
        pending_enrolment.save,
        lambda: begin_re_enrolment(session, signer.id, PASSPORT_CHECK),
    ):
        with pytest.raises(SignerLockedError):
            re_enrol()


def test_re_enrolment_does_not_duplicate_a_stored_id_check(session, signer):
    id_check = record_id_check(session, signer.id, PASSPORT_CHECK)
    capture_all_samples(begin_re_enrolment(session, signer.id, id_check), 2).save()
    history = session.store.read_history(signer.id)
    assert (history.get_records(IdCheck), history.active_template.enrolment.id_check_id) == (
        [id_check],
        id_check.id,
    )
