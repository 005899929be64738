"""What staff see and can do while the signer has a screen of their own."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QTableView

from signenrol.domain.records import Attempt, Enrolment, IdCheck, ReviewVerdict
from signenrol.services.manual_checks import record_id_check as store_id_check
from signenrol.services.review import record_finding
from signenrol.services.signer_changes import suspend_signer
from signenrol.services.signer_index import load_signer_index
from signenrol.synthetic.layout import SignatureStyle
from signenrol.ui.common.context import PageId
from signenrol.ui.common.theme import get_theme
from signenrol.ui.plots.ink_view import InkView
from signenrol.ui.signer import phrases
from signenrol.ui.signer.monitor import CanvasMirror
from tests.pen_events import SimulatedPen
from tests.stores import (
    PASSPHRASE,
    create_impostor_probe,
    create_operator_session,
    get_synthetic_signer,
    submit_rejected_probes,
)
from tests.ui.accessibility import find_accessibility_problems
from tests.ui.helpers import (
    click_button,
    find_button,
    find_widget,
    get_active_dialog,
    get_visible_text,
    open_page,
    press_key,
    type_into,
    wait_until_idle,
)
from tests.ui.operator.journeys import (
    advance_clock,
    consent_and_practise,
    record_id_check,
    skip_to_last_sample,
    start_enrolment,
    start_verification,
    submit_customer_form,
    submit_signatures,
    tap_button,
)

SIGNER = get_synthetic_signer(5)
RISKY_SIGNER = get_synthetic_signer(5, SignatureStyle.PARAPH)
SEARCH = "Name or customer reference"


def advance_to_risky_result(window):
    page = start_enrolment(window)
    consent_and_practise(page, RISKY_SIGNER)
    skip_to_last_sample(page, RISKY_SIGNER)
    submit_signatures(page, RISKY_SIGNER.generate_genuine(9))
    return page


def read_centre_colour(widget):
    """Return the colour that is on screen, without repainting as `widget.grab()` would."""
    image = widget.screen().grabWindow(widget.window().winId()).toImage()
    return image.pixelColor(widget.mapTo(widget.window(), widget.rect().center()))


def test_staff_see_live_ink_and_capture_messages_and_can_clear_and_finish(
    qapp, signer, window, signer_screen
):
    page = start_verification(window, signer.customer_reference)
    canvas, mirror = page.view.signing_pane.canvas, page.findChild(CanvasMirror)
    pen, centre = SimulatedPen(canvas), canvas.rect().center()
    pen.press(centre.x() - 100, centre.y(), 1)
    for offset in (-50, 50, 100):
        pen.move(centre.x() + offset, centre.y(), 1)
    qapp.processEvents()
    colour_while_writing = read_centre_colour(mirror)
    pen.release(centre.x() + 100, centre.y())
    assert colour_while_writing == QColor(get_theme().colours.ink)
    click_button(page, "Clear")
    assert read_centre_colour(mirror) == QColor(get_theme().colours.paper)

    tap_button(page, "Deutsch")
    page.view.signing_pane.canvas.mouse_rejected.emit()
    assert phrases.USE_THE_PEN in get_visible_text(page)
    assert find_accessibility_problems(window) == []
    pen.timestamp_ms += 2000
    pen.write_signature(SIGNER.generate_genuine(20))
    click_button(page, "Done")
    assert "The signature matches" in get_visible_text(page)


def test_a_result_has_its_time_and_try_and_is_cleared_after_a_countdown(
    signer, window, signer_screen, monkeypatch
):
    page = start_verification(window, signer.customer_reference)
    advance_clock(monkeypatch, page.view, 100)
    assert "this visit will end in" in get_visible_text(page)
    submit_signatures(page, create_impostor_probe())
    assert "Try 1, at" in get_visible_text(page)
    tap_button(page, "Sign again")
    submit_signatures(page, SIGNER.generate_genuine(20))
    local_time = page.flow.outcome.attempt.created_at.astimezone()
    assert f"Try 2, at {local_time:%H:%M:%S}" in get_visible_text(page)
    advance_clock(monkeypatch, page.flow, 100)
    assert "this visit will end in" in get_visible_text(page)
    advance_clock(monkeypatch, page.flow, 111)
    assert "matches" not in get_visible_text(page) + get_visible_text(signer_screen)
    click_button(page, "Today’s visits")
    (table,) = (table for table in page.findChildren(QTableView) if table.isVisible())
    cells = [table.model().index(0, column).data() for column in range(5)]
    assert cells == [f"{local_time:%H:%M}", signer.name, "T-5", "Matched", "2"]
    assert find_accessibility_problems(window) == []


def test_a_failed_id_check_is_shown_until_another_confirms(session, signer, window, signer_screen):
    store_id_check(session, signer.id, IdCheck(confirmed=False, note="<b>wrong photograph"))
    page = start_verification(window, signer.customer_reference)
    assert "Failed ID check. Recorded on" in get_visible_text(page)
    assert "<b>wrong photograph" in get_visible_text(page)
    assert "Recent visits\nFailed ID check" in get_visible_text(page)
    assert "ID check" not in get_visible_text(signer_screen)
    submit_signatures(page, SIGNER.generate_genuine(20))
    assert "The signature matches, but check their ID" in get_visible_text(page)
    click_button(page, "Check ID")
    record_id_check()
    assert "Failed ID check." not in get_visible_text(page)
    assert not load_signer_index(session).rows[0].has_failed_id_check


def test_a_suspension_and_a_request_to_re_enrol_are_shown_to_staff_only(
    session, signer, window, signer_screen
):
    record_finding(session, signer.id, ReviewVerdict.RE_ENROL)
    suspend_signer(session, signer.id, "reported stolen")
    page = start_verification(window, signer.customer_reference)
    for warning in ("Suspended. Recorded on", "reported stolen", "Should enrol again"):
        assert warning in get_visible_text(page)
    assert get_visible_text(signer_screen).strip() == f"{phrases.ONE_MOMENT}\n{phrases.SHOW_ID}"


def test_a_confirmed_identity_says_that_the_customer_is_still_locked(session, signer, window):
    submit_rejected_probes(session, signer, 5)
    page = start_verification(window, signer.customer_reference)
    click_button(page, "Check ID")
    record_id_check()
    assert "still locked" in get_visible_text(page)


def test_a_near_match_is_listed_but_enter_alone_does_not_pick_it(signer, window):
    page = open_page(window, PageId.VERIFY)
    type_into(page, SEARCH, "singer")
    press_key(find_widget(page, SEARCH), Qt.Key.Key_Return)
    assert "No exact match" in get_visible_text(page)
    press_key(find_widget(page, SEARCH), Qt.Key.Key_Down)
    press_key(find_widget(page, SEARCH), Qt.Key.Key_Return)
    assert page.flow.signer.id == signer.id


def test_a_first_enrolment_warns_of_a_similar_name_and_needs_a_confirmed_id(signer, window):
    page = submit_customer_form(window, "T-6", "Test singer 5")
    assert signer.name in get_visible_text(get_active_dialog())
    record_id_check("Continue", confirmed=False)
    assert "needs an ID check that confirms" in get_visible_text(get_active_dialog())
    record_id_check("Continue")
    assert "Your consent" in get_visible_text(page)


def test_complete_samples_survive_the_idle_timeout_and_stray_presses(
    session, window, signer_screen, monkeypatch
):
    page = advance_to_risky_result(window)
    samples = page.flow.enrolment.samples
    assert sum(view.isVisible() and bool(view.drawing) for view in page.findChildren(InkView)) == 10
    assert signer_screen.findChildren(InkView) == []
    for root in (page, signer_screen):
        accept_x = find_button(root, "Accept the risk").x()
        assert accept_x < find_button(root, "Use another signature").x()

    press_key(page.focusWidget(), Qt.Key.Key_Return)
    press_key(get_active_dialog().focusWidget() or get_active_dialog(), Qt.Key.Key_Return)
    tap_button(page, "Use another signature")
    tap_button(page, "Go back")
    advance_clock(monkeypatch, page.view, 100)
    assert "will be cleared in" in get_visible_text(page)
    advance_clock(monkeypatch, page.view, 111)
    assert "risk" not in get_visible_text(signer_screen)
    click_button(page, "Show it again")
    assert page.flow.enrolment.samples == samples
    tap_button(page, "Accept the risk")
    history = session.store.read_history(page.flow.signer.id)
    (id_check,) = history.get_records(IdCheck)
    assert (id_check.confirmed, id_check.id) == (
        True,
        history.get_records(Enrolment)[0].id_check_id,
    )


def test_complete_samples_survive_a_lock_for_the_same_account_only(session, window):
    def lock_and_open(next_session):
        window.lock_workspace()
        wait_until_idle()
        window.open_workspace(next_session)
        wait_until_idle()

    samples = advance_to_risky_result(window).flow.enrolment.samples
    lock_and_open(session.authenticate_account(None, PASSPHRASE))
    click_button(window, "Finish it")
    assert "This signature carries a risk" in get_visible_text(window)
    assert window.workspace.current_page.flow.enrolment.samples == samples
    lock_and_open(create_operator_session(session))
    assert "Who is enrolling?" in get_visible_text(open_page(window, PageId.ENROL))


def test_a_language_selected_on_welcome_applies_to_one_visit(window, signer_screen, monkeypatch):
    verification_page = open_page(window, PageId.VERIFY)
    tap_button(verification_page, "Español")
    advance_clock(monkeypatch, verification_page.view, 91)
    assert verification_page.view.language == "en"
    tap_button(verification_page, "Deutsch")
    page = start_enrolment(window)
    assert "Ich willige ein" in get_visible_text(signer_screen)
    click_button(page, "Cancel enrolment")
    click_button(get_active_dialog(), "Discard")
    assert start_enrolment(window).view.language == "en"


def test_a_signature_begun_before_the_box_appeared_is_no_attempt(
    session, signer, window, signer_screen
):
    page = open_page(window, PageId.VERIFY)
    canvas, pen = page.view.signing_pane.canvas, SimulatedPen(signer_screen)
    early_stroke = [(x, 400) for x in range(200, 400, 10)]
    pen.draw_stroke(early_stroke)
    start_verification(window, signer.customer_reference)
    pen.widget = canvas
    pen.write_signature(SIGNER.generate_genuine(20))  # 0.5 s later
    tap_button(page, "Done")
    assert phrases.STARTED_EARLY in get_visible_text(signer_screen)
    assert session.store.read_history(signer.id).get_records(Attempt) == []
    pen.write_signature(SIGNER.generate_genuine(21))
    tap_button(page, "Done")
    assert phrases.MATCHES in get_visible_text(signer_screen)

    click_button(page, "Next customer")
    pen.widget = signer_screen
    pen.draw_stroke(early_stroke)
    start_verification(window, signer.customer_reference)
    pen.widget, pen.timestamp_ms = canvas, pen.timestamp_ms + 1000  # the signer starts again
    pen.write_signature(SIGNER.generate_genuine(22))
    tap_button(page, "Done")
    assert phrases.MATCHES in get_visible_text(signer_screen)
