import pytest

from signenrol.domain.enums import AdviceResponse
from signenrol.domain.records import Enrolment, IdCheck, SignerLabel
from signenrol.services.settings import change_settings
from signenrol.services.signer_index import load_signer_index
from signenrol.synthetic.layout import SignatureStyle
from signenrol.synthetic.signer import SyntheticSigner
from signenrol.ui.common.context import PageId
from signenrol.ui.signer import phrases
from signenrol.ui.signer.display import IN_WINDOW
from tests.pen_events import SimulatedPen
from tests.stores import (
    OPERATOR_NAME,
    SUPERVISOR_NAME,
    create_operator_session,
    get_synthetic_signer,
)
from tests.ui.helpers import (
    click_button,
    find_button,
    get_active_dialog,
    get_visible_text,
    open_page,
    wait_until_idle,
)
from tests.ui.operator.journeys import (
    consent_and_practise,
    enter_passphrase,
    fail_next_store_call,
    record_id_check,
    set_signer_display,
    skip_to_last_sample,
    start_enrolment,
    submit_customer_form,
    submit_signatures,
    tap_button,
    write_signature,
)

SIGNER = get_synthetic_signer(5)


def get_stored_enrolments(session):
    rows = load_signer_index(session).rows
    return [
        enrolment
        for row in rows
        for enrolment in session.store.read_history(row.id).get_records(Enrolment)
    ]


def start_sampling(window, synthetic_signer=SIGNER, sample_count=0):
    page = start_enrolment(window)
    consent_and_practise(page, synthetic_signer)
    submit_signatures(page, *synthetic_signer.generate_samples(sample_count))
    return page


def advance_to_result(window, synthetic_signer=SIGNER):
    page = start_sampling(window, synthetic_signer)
    skip_to_last_sample(page, synthetic_signer)
    submit_signatures(page, synthetic_signer.generate_genuine(9))
    return page


@pytest.mark.parametrize(
    ("style", "category", "button_text", "choice"),
    [
        (SignatureStyle.FULL_NAME, "Low", "Enrol", AdviceResponse.NONE_NEEDED),
        (SignatureStyle.SURNAME, "Medium", "Keep this one", AdviceResponse.KEPT_SIGNATURE),
        (SignatureStyle.PARAPH, "High", "Accept the risk", AdviceResponse.ACCEPTED_RISK),
    ],
)
def test_each_category_offers_its_own_action(window, session, style, category, button_text, choice):
    page = advance_to_result(window, get_synthetic_signer(5, style))
    assert f"Category\n{category}" in get_visible_text(page)
    assert get_stored_enrolments(session) == []
    click_button(page, button_text)
    assert "Enrolled" in get_visible_text(page)
    (enrolment,) = get_stored_enrolments(session)
    assert (enrolment.advice_response, enrolment.live, len(enrolment.sample_ids)) == (
        choice,
        True,
        10,
    )
    (row,) = load_signer_index(session).rows
    assert f"{row.entropy:.2f} bit/s" in get_visible_text(page)
    click_button(page, "Next customer")
    assert "Test signer" not in get_visible_text(page)


def test_unusable_samples_are_rejected_with_the_reason_and_not_counted(window):
    page = start_sampling(window, sample_count=3)
    canvas = page.view.signing_pane.canvas
    for draw_sample, reason in (
        (lambda: None, phrases.EMPTY_SIGNATURE),
        (lambda: SimulatedPen(canvas).draw_stroke([(100, 100)]), phrases.TOO_SHORT),
        (
            lambda: SimulatedPen(canvas).draw_stroke([(x, 99) for x in range(200, -30, -4)]),
            phrases.CLIPPED,
        ),
        (lambda: write_signature(page, SIGNER.generate_genuine(1)), phrases.DUPLICATE_SIGNATURE),
    ):
        geometry = canvas.geometry()
        draw_sample()
        tap_button(page, "Done")
        assert reason in get_visible_text(page)
        assert "Signature 4 of 10" in get_visible_text(page)
        assert canvas.is_empty
        assert canvas.geometry() == geometry


def test_done_before_the_pen_lifts_rejects_the_incomplete_signature(window):
    page = start_sampling(window)
    pen = SimulatedPen(page.view.signing_pane.canvas)
    write_signature(page, SIGNER.generate_genuine(0))
    pen.press(100, 100)
    click_button(page, "Done")
    pen.release(100, 100)
    assert phrases.INTERRUPTED in get_visible_text(page)
    assert page.flow.enrolment.samples == ()


def test_any_sample_can_be_retaken_during_or_after_capture(window):
    page = start_sampling(window, sample_count=3)
    first = page.flow.enrolment.samples
    tap_button(page, "Redo signature 1")
    tap_button(page, "Cancel")
    assert "Signature 4 of 10" in get_visible_text(page)
    tap_button(page, "Redo signature 2")
    assert "Signature 2 again" in get_visible_text(page)
    submit_signatures(page, SIGNER.generate_genuine(30))
    assert [a == b for a, b in zip(first, page.flow.enrolment.samples, strict=True)] == [1, 0, 1]
    submit_signatures(page, *SIGNER.generate_samples()[3:])
    click_button(page, "Redo signature 1")
    submit_signatures(page, SIGNER.generate_genuine(31))
    assert "Personal Entropy" in get_visible_text(page)
    assert page.flow.enrolment.samples[0] != first[0]


def test_an_outlier_is_offered_for_a_retake_three_times(window):
    page = start_sampling(window)
    skip_to_last_sample(page, SIGNER)
    variable_signer = SyntheticSigner(5, SignatureStyle.SURNAME, variability=3)
    for index in (20, 21, 22):
        submit_signatures(page, variable_signer.generate_genuine(index))
        assert "Signature 10 is unlike your others." in get_visible_text(page)
        tap_button(page, "Redo it")
    submit_signatures(page, variable_signer.generate_genuine(25))
    assert "Personal Entropy" in get_visible_text(page)


def test_starting_again_keeps_the_consent_and_is_recorded(window, session):
    page = advance_to_result(window, get_synthetic_signer(5, SignatureStyle.PARAPH))
    assert phrases.AT_RISK in get_visible_text(page)
    click_button(page, "Use another signature")
    click_button(get_active_dialog(), "Discard")
    assert "Signature 1 of 10" in get_visible_text(page)
    full_name_signer = get_synthetic_signer(5, SignatureStyle.FULL_NAME)
    skip_to_last_sample(page, full_name_signer)
    submit_signatures(page, full_name_signer.generate_genuine(9))
    click_button(page, "Enrol")
    assert get_stored_enrolments(session)[0].restart_count == 1


def test_at_the_strict_level_a_risky_signature_waits_for_a_supervisor(session, open_window):
    change_settings(session, level="strict")
    window = open_window(create_operator_session(session))
    set_signer_display(window, IN_WINDOW)
    page = advance_to_result(window, get_synthetic_signer(5, SignatureStyle.PARAPH))
    click_button(page, "Accept the risk")
    click_button(page, "Approve…")
    enter_passphrase(account=OPERATOR_NAME)
    assert get_stored_enrolments(session) == []
    enter_passphrase(account=SUPERVISOR_NAME)
    assert get_stored_enrolments(session)[0].approved_by.name == SUPERVISOR_NAME


def test_declining_or_cancelling_stores_nothing(window, session):
    page = start_enrolment(window)
    tap_button(page, "I do not agree")
    assert "did not give their consent" in get_visible_text(page)

    start_sampling(window, sample_count=2)
    tap_button(page, "Cancel")
    tap_button(page, "Carry on")
    assert "Signature 3 of 10" in get_visible_text(page)
    tap_button(page, "Cancel")
    tap_button(page, "Stop")
    assert "The customer cancelled" in get_visible_text(page)

    start_sampling(window, sample_count=1)
    assert page.get_unsaved_warning()
    click_button(page, "Cancel enrolment")
    click_button(get_active_dialog(), "Discard")
    assert not page.get_unsaved_warning()
    assert get_stored_enrolments(session) == []


def test_a_stale_result_is_not_shown_for_the_next_customer(window):
    page = start_sampling(window)
    write_signature(page, SIGNER.generate_genuine(0))
    SimulatedPen(page.view.signing_pane.done_button).tap()
    page.flow.reset()
    start_enrolment(window, "T-2", "Next test signer")
    assert "Your consent" in get_visible_text(page)
    assert page.flow.enrolment.samples == ()


def test_a_lost_connection_keeps_the_samples_for_a_retry(window, session, monkeypatch):
    page = advance_to_result(window)
    fail_next_store_call(monkeypatch, session, "add_signer")
    click_button(page, "Keep this one")
    assert "was lost. The samples are still in hand." in get_visible_text(page)
    assert page.focusWidget() is find_button(page, "Try again")
    assert get_stored_enrolments(session) == []
    click_button(page, "Try again")
    assert len(get_stored_enrolments(session)) == 1


def test_an_enrolled_reference_leads_to_re_enrolment_after_an_id_check(window, session, signer):
    page = submit_customer_form(window, signer.customer_reference, "Somebody else")
    assert signer.name in get_visible_text(get_active_dialog())
    click_button(get_active_dialog(), "Check ID")
    assert "Their name will change" in get_visible_text(get_active_dialog())
    record_id_check("Enrol again", confirmed=False)
    assert "needs an ID check that confirms" in get_visible_text(page)
    click_button(page, "Start")
    click_button(get_active_dialog(), "Check ID")
    record_id_check("Enrol again")
    consent_and_practise(page, SIGNER)
    skip_to_last_sample(page, SIGNER)
    submit_signatures(page, SIGNER.generate_genuine(9))
    assert len(get_stored_enrolments(session)) == 1
    click_button(page, "Keep this one")
    failed_check, check = session.store.read_history(signer.id).get_records(IdCheck)
    assert not failed_check.confirmed
    assert [enrolment.id_check_id for enrolment in get_stored_enrolments(session)] == [
        None,
        check.id,
    ]
    labels = session.store.read_history(signer.id).get_records(SignerLabel)
    assert [label.name for label in labels] == [signer.name, "Somebody else"]


def test_a_blank_name_is_explained(window):
    assert "name" in submit_customer_form(window, name=" ")._message_banner.text()


def test_an_enrolment_is_kept_while_another_page_is_open(window):
    page = start_sampling(window, sample_count=2)
    write_signature(page, SIGNER.generate_genuine(2))
    open_page(window, PageId.VERIFY)
    open_page(window, PageId.ENROL)
    wait_until_idle()
    assert "Signature 3 of 10" in get_visible_text(page)
    assert page.view.signing_pane.canvas.is_empty
