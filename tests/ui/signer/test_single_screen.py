"""One small screen for both parties: the PIN, and what fits at 800x480."""

from PySide6.QtCore import QPoint, QRect, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QLabel

from signenrol.domain.records import IdCheck
from signenrol.services.manual_checks import record_id_check as store_id_check
from signenrol.ui.common.context import PageId
from tests.stores import PASSPHRASE, enrol_synthetic_signer, get_synthetic_signer
from tests.ui.helpers import (
    click_button,
    find_button,
    get_active_dialog,
    get_visible_text,
    open_page,
    type_into,
    wait_until_idle,
)
from tests.ui.operator.journeys import (
    consent_and_practise,
    skip_to_last_sample,
    start_enrolment,
    start_verification,
    submit_signatures,
)

SIGNER = get_synthetic_signer(5)


def enter_text(window, text):
    """Send `text` and Enter to the window, as a keyboard does."""
    for character in text:
        QTest.keyClick(window.windowHandle(), character)
    QTest.keyClick(window.windowHandle(), Qt.Key.Key_Return)
    wait_until_idle()


def test_the_pin_takes_the_screen_back_until_it_was_wrong_three_times(session, open_window):
    window = open_window(session)
    click_button(open_page(window, PageId.SETTINGS), "Set PIN…")
    for name, text in {
        "Passphrase": PASSPHRASE,
        "New PIN": "2718",
        "The same again": "2718",
    }.items():
        type_into(get_active_dialog(), name, text)
    click_button(get_active_dialog(), "Set")
    page = start_enrolment(window)
    enter_text(window, "2718")
    click_button(page, "Hand over to the customer")
    for pin in ("0001", "0002", "0003", "2718"):
        enter_text(window, pin)
        assert not window.workspace.isVisible()
        click_button(get_active_dialog(), "Cancel")
    enter_text(window, PASSPHRASE)
    assert window.workspace.isVisible()


def test_kiosk_mode_waits_until_staff_have_seen_a_failed_id_check(session, open_window):
    signer = enrol_synthetic_signer(session, 5)
    store_id_check(session, signer.id, IdCheck(confirmed=False))
    window = open_window(session)
    page = start_verification(window, signer.customer_reference)
    assert "Failed ID check. Recorded on" in get_visible_text(window)
    assert page.focusWidget() is find_button(page, "Hand over to the customer")


def test_the_consent_is_legible_and_staff_controls_fit_at_800x480(session, open_window):
    def assert_on_screen(*button_labels):
        window.setGeometry(0, 0, 800, 480)
        wait_until_idle()
        assert window.size().toTuple() == (800, 480)
        for label in button_labels:
            button = find_button(window, label)
            assert button.visibleRegion().boundingRect() == button.rect(), label
            assert window.rect().contains(QRect(button.mapTo(window, QPoint()), button.size()))

    window = open_window(session)
    open_page(window, PageId.ENROL)
    assert_on_screen("Start", "Settings", "Lock")
    page = start_enrolment(window)
    assert_on_screen("Staff (Esc)", "I agree")
    assert page.view.findChild(QLabel, "consent").fontInfo().pixelSize() >= 22
    consent_and_practise(page, SIGNER)
    skip_to_last_sample(page, SIGNER)
    submit_signatures(page, SIGNER.generate_genuine(9))
    enter_text(window, PASSPHRASE)
    assert_on_screen("Keep this one", "Use another signature", "Redo signature 10")
    click_button(page, "Keep this one")
    page = start_verification(window, "T-1")
    assert_on_screen("Staff (Esc)", "Done")
    submit_signatures(page, SIGNER.generate_genuine(20))
    enter_text(window, PASSPHRASE)
    assert_on_screen("Next customer", "Staff details", "Find another customer")
