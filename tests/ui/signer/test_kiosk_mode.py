"""Kiosk mode: the signer view fills the only screen, and shows no staff information."""

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QComboBox, QLabel, QPushButton

from signenrol.domain.records import Enrolment
from signenrol.domain.site import Role
from signenrol.services.accounts import add_account
from signenrol.services.signer_index import load_signer_index
from signenrol.ui.common.context import AppContext, PageId
from signenrol.ui.signer import phrases
from signenrol.ui.signer.display import IN_WINDOW, SignerDisplay
from signenrol.ui.signer.messages import STOPPED, EnrolmentProgress, SigningPrompt
from signenrol.ui.signer.screen_settings import SignerScreenSettings
from signenrol.ui.signer.translation import LANGUAGES, translate_phrase
from tests.pen_events import BARREL, NONE, PRESS, RELEASE, SimulatedPen
from tests.stores import (
    PASSPHRASE,
    create_impostor_probe,
    create_operator_session,
    enrol_synthetic_signer,
    get_synthetic_signer,
)
from tests.ui.helpers import (
    click_button,
    find_button,
    get_active_dialog,
    get_visible_text,
    open_page,
    press_key,
    wait_until_idle,
)
from tests.ui.operator.journeys import (
    advance_clock,
    consent_and_practise,
    enter_passphrase,
    skip_to_last_sample,
    start_enrolment,
    start_verification,
    submit_signatures,
    tap_button,
    write_signature,
)

SIGNER = get_synthetic_signer(5)


@pytest.fixture
def window(session, open_window):
    return open_window(session)


def test_language_and_handedness_chosen_at_enrolment_are_stored(window, session):
    page = start_enrolment(window)
    tap_button(page, "Deutsch")
    tap_button(page, "Tasten für die linke Hand")
    assert "Ich willige ein" in get_visible_text(window)
    consent_and_practise(page, SIGNER)
    assert "Unterschrift 1 von 10" in get_visible_text(window)
    skip_to_last_sample(page, SIGNER)
    submit_signatures(page, SIGNER.generate_genuine(9))
    assert translate_phrase(phrases.WRITE_MORE, "de") in get_visible_text(window)
    tap_button(page, "Diese behalten")
    assert "Ihre Unterschrift ist erfasst" in get_visible_text(window)
    (row,) = load_signer_index(session).rows
    consent = session.store.read_history(row.id).get_records(Enrolment)[0].consent
    assert (consent.language, consent.version) == ("de", 1)

    click_button(window, "Staff (Esc)")
    enter_passphrase()
    assert "Category\nMedium" in get_visible_text(window)
    page = start_verification(window, "T-1")
    assert find_button(page.view, "Fertig").x() < find_button(page.view, "Abbrechen").x()


def test_a_rejected_signer_is_told_the_outcome_and_nothing_else(session, open_window):
    signer = enrol_synthetic_signer(session, 5)
    window = open_window(session)
    page = start_verification(window, signer.customer_reference)
    for _ in range(2):
        submit_signatures(page, create_impostor_probe())
        assert get_visible_text(window).split("\n")[-2:] == [
            phrases.NO_MATCH,
            phrases.TRY_AGAIN_HINT,
        ]
        tap_button(page, "Sign again")
    submit_signatures(page, create_impostor_probe())
    assert get_visible_text(window).strip() == f"{phrases.NO_MATCH}\n{phrases.SHOW_ID}"
    button_labels = {
        child.text() for child in window.findChildren(QPushButton) if child.isVisible()
    }
    assert button_labels == {"Staff (Esc)", "", *LANGUAGES.values()}


def test_only_a_passphrase_ends_kiosk_mode(window):
    assert "type your passphrase" in get_visible_text(open_page(window, PageId.ENROL))
    page = start_enrolment(window)
    assert window.isFullScreen()
    window.close()
    window.context.navigate_to(PageId.REVIEW)
    click_button(window, "Staff (Esc)")
    enter_passphrase("a wrong passphrase")
    assert window.isVisible()
    assert not window.workspace.isVisible()
    enter_passphrase()
    assert page.isVisible()
    click_button(page, "Hand over to the customer")
    assert not window.workspace.isVisible()


def test_typing_the_passphrase_directly_ends_kiosk_mode(window):
    page = start_enrolment(window)
    consent_and_practise(page, SIGNER)
    write_signature(page, SIGNER.generate_genuine(0))
    QTest.keyClicks(window.focusWidget(), PASSPHRASE[0])
    wait_until_idle()
    QTest.keyClicks(get_active_dialog().focusWidget(), PASSPHRASE[1:])
    press_key(get_active_dialog().focusWidget(), Qt.Key.Key_Return)
    assert page.isVisible()
    assert page.flow.enrolment.samples == ()


def test_another_account_cannot_end_kiosk_mode_but_can_lock(window, session):
    add_account(session, "Test colleague", Role.OPERATOR, "another passphrase")
    start_enrolment(window)
    click_button(window, "Staff (Esc)")
    enter_passphrase("another passphrase")
    assert not window.workspace.isVisible()
    click_button(get_active_dialog(), "Lock, to sign in as somebody else")
    assert "Unlock the kiosk" in get_visible_text(window)


def test_an_idle_signer_is_warned_and_then_cleared(window, session, monkeypatch):
    page = start_enrolment(window)
    tap_button(page, "Français")
    consent_and_practise(page, SIGNER)
    submit_signatures(page, SIGNER.generate_genuine(0))
    write_signature(page, SIGNER.generate_genuine(1))
    advance_clock(monkeypatch, page.view, 95)
    assert "Êtes-vous toujours là" in get_visible_text(window)
    assert not page.view.signing_pane.canvas.is_empty
    tap_button(page, "Terminé")
    assert "Êtes-vous toujours là" not in get_visible_text(window)

    write_signature(page, SIGNER.generate_genuine(2))
    advance_clock(monkeypatch, page.view, 111)
    assert get_visible_text(window).strip() == f"{phrases.WELCOME}\n{phrases.WAIT_FOR_STAFF}"
    assert page.view.signing_pane.canvas.is_empty
    assert not page.get_unsaved_warning()
    assert window.context.in_kiosk_mode


def test_a_long_wait_for_staff_clears_the_screen_but_keeps_language_and_handedness(
    window, monkeypatch
):
    page = start_enrolment(window)
    tap_button(page, "Buttons for the left hand")
    tap_button(page, "Deutsch")
    page.view.show_message(STOPPED)
    advance_clock(monkeypatch, page.view, 111)
    assert translate_phrase(phrases.WELCOME, "de") in get_visible_text(window)
    assert page.view.left_handed
    assert page.get_unsaved_warning()


def test_locking_in_kiosk_mode_removes_the_signer_view(window):
    page = start_enrolment(window)
    consent_and_practise(page, SIGNER)
    window.lock_workspace()
    wait_until_idle()
    assert window.context.get_singleton(SignerDisplay).kiosk_frame.content is None
    assert "Signature 1" not in get_visible_text(window)


def test_a_tap_with_the_barrel_held_presses_and_a_hovering_click_does_not(window):
    page = start_enrolment(window)
    pen = SimulatedPen(find_button(page.view, "Español"))
    for pressure, language in ((0, "en"), (0.5, "es")):
        pen.send_event(PRESS, 9, 9, pressure, BARREL, BARREL)
        pen.send_event(RELEASE, 9, 9, 0, NONE, BARREL)
        assert page.view.language == language


@pytest.mark.parametrize("language", LANGUAGES)
def test_no_language_is_clipped_or_resizes_the_canvas(window, language):
    view = start_enrolment(window).view
    view.request_signature(SigningPrompt(phrases.PLEASE_SIGN, phrases.SIGN_AS_USUAL))
    wait_until_idle()
    canvas_size = view.signing_pane.canvas.size()
    click_button(view, LANGUAGES[language])
    for hint in (
        phrases.PRACTICE_HINT,
        phrases.SAMPLE_HINT,
        phrases.STARTED_EARLY,
        *phrases.ACQUISITION_FAILURES.values(),
    ):
        view.request_signature(
            SigningPrompt(phrases.REPEAT_SAMPLE, hint, {"number": 10}, EnrolmentProgress(9, 9))
        )
        wait_until_idle()
        assert view.signing_pane.canvas.size() == canvas_size
        for child in view.signing_pane.findChildren(QPushButton):
            assert child.width() >= child.sizeHint().width()
            assert child.mapTo(window, QPoint(child.width(), 0)).x() <= window.width()
        (label,) = (label for label in view.signing_pane.findChildren(QLabel) if label.isVisible())
        assert label.heightForWidth(label.width()) <= label.height()


def test_an_operator_cannot_open_the_staff_pages_to_customers(session, open_window):
    settings = open_page(open_window(create_operator_session(session)), PageId.SETTINGS)
    assert settings.findChild(QComboBox).findData(IN_WINDOW) < 0


def test_the_signer_display_is_chosen_in_settings_and_remembered(window, session):
    card = SignerScreenSettings(window.context)
    card.show()
    screen_combo = card.findChild(QComboBox)
    assert screen_combo.currentText() == "On this screen, in kiosk mode"
    screen_combo.setCurrentText("Inside this window")
    screen_combo.activated.emit(screen_combo.currentIndex())
    card.deleteLater()
    new_context = AppContext()
    new_context.set_session(session)
    assert new_context.get_singleton(SignerDisplay).setting == IN_WINDOW
    new_context.deleteLater()
