from PySide6.QtCore import Qt
from PySide6.QtWidgets import QPushButton, QTableView

from signenrol.domain.audit import AuditAction
from signenrol.domain.records import Attempt, Enrolment, IdCheck
from signenrol.services.audit import read_audit_rows
from signenrol.services.exchange import apply_import, export_signers, preview_import
from signenrol.ui.common.context import PageId
from signenrol.ui.plots.score_bar import ScoreBar
from signenrol.ui.signer import phrases
from signenrol.ui.signer.display import IN_WINDOW
from tests.distortions import scale_duration
from tests.pen_events import SimulatedPen, send_mouse_event
from tests.stores import (
    OPERATOR_NAME,
    PASSPHRASE,
    SUPERVISOR_NAME,
    create_impostor_probe,
    create_operator_session,
    create_session,
    enrol_synthetic_signer,
    get_synthetic_signer,
    submit_rejected_probes,
)
from tests.ui.helpers import (
    click_button,
    find_widget,
    get_active_dialog,
    get_visible_text,
    open_page,
    press_key,
    type_into,
    wait_until_idle,
)
from tests.ui.operator.journeys import (
    consent_and_practise,
    enter_passphrase,
    fail_next_store_call,
    record_id_check,
    set_signer_display,
    skip_to_last_sample,
    start_verification,
    submit_signatures,
    tap_button,
    write_signature,
)

SIGNER = get_synthetic_signer(5)
SEARCH = "Name or customer reference"


def get_attempt_results(session, signer):
    return [
        attempt.accepted for attempt in session.store.read_history(signer.id).get_records(Attempt)
    ]


def test_a_customer_is_found_as_staff_type_and_by_keyboard_alone(session, signer, window):
    enrol_synthetic_signer(session, 6, "T-6", "<b>Ünïcödé</b> test")
    open_page(window, PageId.ENROL)
    page = open_page(window, PageId.VERIFY)
    table = page.findChild(QTableView)
    assert not table.isVisible()
    type_into(page, SEARCH, "nobody")
    assert "No customer matches" in get_visible_text(page)
    type_into(page, SEARCH, "unicode")
    assert [row.customer_reference for row in table.rows] == ["T-6"]
    type_into(page, SEARCH, "test")
    press_key(find_widget(page, SEARCH), Qt.Key.Key_Down)
    press_key(find_widget(page, SEARCH), Qt.Key.Key_Return)
    assert table.rows[1].name in get_visible_text(page)
    assert table.rows[0].name not in get_visible_text(page)
    assert "Please sign" in get_visible_text(page)


def test_a_genuine_signature_matches(session, signer, window):
    page = start_verification(window, signer.customer_reference)
    submit_signatures(page, SIGNER.generate_genuine(20))
    assert "The signature matches\nCarry on" in get_visible_text(page)
    assert get_attempt_results(session, signer) == [True]
    click_button(page, "Next customer")
    assert signer.name not in get_visible_text(page)


def test_cause_and_score_show_only_when_staff_ask_and_that_is_audited(session, signer, window):
    page = start_verification(window, signer.customer_reference)
    submit_signatures(page, SIGNER.generate_forgery(0))
    result = page.flow.outcome.result
    assert "does not match" in get_visible_text(page)
    assert result.reason not in get_visible_text(page)
    assert page.findChild(ScoreBar) is None
    assert read_audit_rows(session, action=AuditAction.VIEWED) == []
    click_button(page, "Staff details")
    assert result.reason in get_visible_text(page)
    assert page.findChild(ScoreBar).values == (result.score, result.threshold)
    assert len(read_audit_rows(session, action=AuditAction.VIEWED)) == 1
    click_button(page, "Hide details")
    assert page.findChild(ScoreBar) is None


def test_a_dot_or_a_mouse_is_not_an_attempt(session, signer, window):
    page = start_verification(window, signer.customer_reference)
    canvas = page.view.signing_pane.canvas
    send_mouse_event(canvas, "Press", 100, 100)
    send_mouse_event(canvas, "Release", 100, 100)
    assert phrases.USE_THE_PEN in get_visible_text(page)
    SimulatedPen(canvas).draw_stroke([(100, 100)])
    tap_button(page, "Done")
    assert phrases.TOO_SHORT in get_visible_text(page)
    assert get_attempt_results(session, signer) == []


def test_three_rejections_lead_to_an_id_check_and_adaptation(session, signer, window):
    submit_rejected_probes(session, signer, 2)
    page = start_verification(window, signer.customer_reference)
    submit_signatures(page, scale_duration(SIGNER.generate_genuine(20, session=1), 3))
    assert "Check the customer’s ID now." in get_visible_text(page)
    click_button(page, "Check ID")
    click_button(get_active_dialog(), "Record")
    assert "Say what the document showed." in get_visible_text(get_active_dialog())
    record_id_check()
    assert "Identity confirmed by ID" in get_visible_text(page)
    click_button(page, "Add to template")
    click_button(get_active_dialog(), "Add")
    history = session.store.read_history(signer.id)
    assert history.get_records(IdCheck)[0].attempt_id == history.get_records(Attempt)[-1].id
    assert len(history.active_template.adaptation_sample_ids) == 1


def test_the_fifth_rejection_locks_until_a_supervisor_unlocks(session, signer, window):
    submit_rejected_probes(session, signer, 4)
    page = start_verification(window, signer.customer_reference)
    assert "Check their ID first" in get_visible_text(page)
    click_button(page, "Ask to sign")
    submit_signatures(page, create_impostor_probe())
    assert "now locked" in get_visible_text(page)
    click_button(page, "Find another customer")
    start_verification(window, signer.customer_reference)
    assert not page.view.signing_pane.isVisible()
    click_button(page, "Unlock")
    enter_passphrase()
    assert "Unlocked" in get_visible_text(page)
    click_button(page, "Ask to sign")
    submit_signatures(page, SIGNER.generate_genuine(20))
    assert "The signature matches" in get_visible_text(page)


def test_an_id_can_be_checked_instead_of_signing(session, signer, window):
    page = start_verification(window, signer.customer_reference)
    click_button(page, "Check ID instead")
    record_id_check(confirmed=False)
    assert "Identity not confirmed" in get_visible_text(page)
    (check,) = session.store.read_history(signer.id).get_records(IdCheck)
    assert (check.confirmed, check.document, check.attempt_id) == (False, "passport", None)


def test_enrolling_again_reuses_the_recorded_id_check(session, signer, window):
    page = start_verification(window, signer.customer_reference)
    click_button(page, "Check ID instead")
    record_id_check()
    click_button(page, "Enrol again")
    enrolment_page = window.workspace.current_page
    consent_and_practise(enrolment_page, SIGNER)
    skip_to_last_sample(enrolment_page, SIGNER)
    submit_signatures(enrolment_page, SIGNER.generate_genuine(9))
    click_button(enrolment_page, "Keep this one")
    history = session.store.read_history(signer.id)
    (check,) = history.get_records(IdCheck)
    assert history.get_records(Enrolment)[-1].id_check_id == check.id


def test_a_customer_enrolled_at_two_kiosks_is_offered_only_an_id_check(
    session, signer, window, tmp_path
):
    with create_session(tmp_path, "elsewhere.db") as other_session:
        enrol_synthetic_signer(other_session, 6, signer.customer_reference)
        export_signers(other_session, None, tmp_path / "bundle", PASSPHRASE)
    apply_import(session, preview_import(session, tmp_path / "bundle", PASSPHRASE))
    page = start_verification(window, signer.customer_reference)
    assert "Enrolled at two kiosks" in get_visible_text(page)
    assert not page.view.signing_pane.isVisible()
    click_button(page, "Check ID")
    record_id_check()
    button_labels = {child.text() for child in page.findChildren(QPushButton) if child.isVisible()}
    assert button_labels == {"Find another customer", "Next customer", "Receipt…"}


def test_a_lost_connection_accepts_nobody_and_keeps_the_probe(session, signer, window, monkeypatch):
    page = start_verification(window, signer.customer_reference)
    fail_next_store_call(monkeypatch, session, "update_signer")
    submit_signatures(page, SIGNER.generate_genuine(20))
    assert "was lost.\nNobody has been accepted." in get_visible_text(page)
    assert get_attempt_results(session, signer) == []
    click_button(page, "Try again")
    assert "The signature matches" in get_visible_text(page)
    assert get_attempt_results(session, signer) == [True]


def test_an_unreadable_template_still_allows_an_id_check(session, signer, window, monkeypatch):
    fail_next_store_call(monkeypatch, session, "read_history")
    page = start_verification(window, signer.customer_reference)
    assert "Could not be checked" in get_visible_text(page)
    click_button(page, "Check ID")
    record_id_check()
    assert session.store.read_history(signer.id).get_records(IdCheck)[0].confirmed


def test_a_stale_outcome_is_not_shown_for_the_next_customer(session, signer, window):
    other = enrol_synthetic_signer(session, 6)
    page = start_verification(window, signer.customer_reference)
    write_signature(page, SIGNER.generate_genuine(20))
    SimulatedPen(page.view.signing_pane.done_button).tap()
    window.context.navigate_to(PageId.VERIFY, other)
    wait_until_idle()
    assert get_attempt_results(session, signer) == [True]
    assert other.name in get_visible_text(page)
    assert "matches" not in get_visible_text(page)


def test_an_operator_needs_a_supervisor_to_see_the_details(session, signer, open_window):
    window = open_window(create_operator_session(session))
    set_signer_display(window, IN_WINDOW)
    page = start_verification(window, signer.customer_reference)
    submit_signatures(page, SIGNER.generate_forgery(0))
    click_button(page, "Staff details")
    for account_name, is_shown in ((OPERATOR_NAME, False), (SUPERVISOR_NAME, True)):
        type_into(get_active_dialog(), "Account", account_name)
        enter_passphrase()
        assert (page.findChild(ScoreBar) is not None) is is_shown
    [audit_row] = read_audit_rows(session, action=AuditAction.VIEWED)
    assert audit_row.account == SUPERVISOR_NAME
