import time

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from signenrol.services.settings import change_settings
from signenrol.ui.admin.backups import BackupsSection
from signenrol.ui.common.approval import request_supervisor_approval
from signenrol.ui.common.context import PageId
from signenrol.ui.common.page import Page
from signenrol.ui.common.tables import DataTable
from tests.stores import (
    PASSPHRASE,
    SUPERVISOR_NAME,
    create_operator_session,
    enrol_synthetic_signer,
)
from tests.ui.helpers import (
    answer_file_dialog,
    click_button,
    find_button,
    get_active_dialog,
    get_visible_text,
    list_dialogs,
    open_page,
    press_key,
    type_into,
    wait_until_idle,
)

CONTROL = Qt.KeyboardModifier.ControlModifier


@pytest.fixture
def advance_clock(monkeypatch):
    """Advance the idle timer's clock and run its check."""
    now = [time.time()]
    monkeypatch.setattr("signenrol.ui.common.idle_timer.wall_clock", lambda: now[0])

    def advance_clock(window, seconds):
        now[0] += seconds
        window.workspace.idle_timer.check_timeout()
        wait_until_idle()

    return advance_clock


def test_pages_are_built_when_their_shortcut_first_opens_them(open_window, session):
    window = open_window(session)
    assert [type(page).__name__ for page in window.findChildren(Page)] == ["VerificationPage"]
    press_key(window, Qt.Key.Key_7, CONTROL)
    assert type(window.workspace.current_page).__name__ == "SettingsPage"
    assert find_button(window, "Settings").isChecked()
    assert window.windowTitle() == "Settings – signenrol"
    press_key(window, Qt.Key.Key_F1)
    assert "Tablet check" in get_visible_text(get_active_dialog())


def test_an_operator_cannot_reach_the_supervisors_pages(open_window, session):
    window = open_window(create_operator_session(session))
    initial_page = window.workspace.current_page
    for page_id in (PageId.REVIEW, PageId.RECORDS, PageId.CALIBRATION):
        assert open_page(window, page_id) is initial_page


def test_the_idle_lock_removes_all_customer_data(open_window, session, advance_clock):
    change_settings(session, lock_idle_s=200)
    signer = enrol_synthetic_signer(session, 1, name="Test signer")
    window = open_window(session)
    click_button(open_page(window, PageId.RECORDS, signer), "Erase…")
    assert "Test signer" in get_visible_text(get_active_dialog())

    advance_clock(window, 190)
    assert find_button(window, "Locking in 10 s")
    advance_clock(window, 11)
    assert not list_dialogs()
    assert not window.findChildren(Page)
    assert not window.findChildren(DataTable)
    assert "Unlock the kiosk" in get_visible_text(window)

    type_into(window, "Passphrase", PASSPHRASE)
    click_button(window, "Unlock")
    assert "Test signer" not in get_visible_text(window)
    assert window.workspace.isVisible()


def test_a_key_press_postpones_the_idle_lock(open_window, session, advance_clock):
    change_settings(session, lock_idle_s=200)
    window = open_window(session)
    advance_clock(window, 150)
    press_key(window.windowHandle(), Qt.Key.Key_Shift)
    advance_clock(window, 150)
    assert window.workspace is not None


def test_kiosk_mode_shows_only_its_widget_and_persists_after_a_lock(open_window, session):
    window = open_window(session)
    original_page = window.workspace.current_page
    kiosk_widget = QWidget(original_page)
    window.context.enter_kiosk_mode(kiosk_widget)
    for key in (Qt.Key.Key_7, Qt.Key.Key_Q):
        press_key(window, key, CONTROL)
    press_key(window, Qt.Key.Key_F11)
    assert window.isFullScreen()
    assert kiosk_widget.isVisible()
    assert not window.workspace.isVisible()

    window.context.leave_kiosk_mode()
    assert (kiosk_widget.parent(), kiosk_widget.isVisible(), window.isFullScreen()) == (
        original_page,
        False,
        False,
    )
    assert window.workspace.current_page is original_page

    window.context.enter_kiosk_mode(kiosk_widget)
    window.context.request_lock()
    assert window.windowTitle() == "Unlock the kiosk – signenrol"
    assert not window.close()
    assert window.isFullScreen()
    type_into(window, "Passphrase", PASSPHRASE)
    click_button(window, "Unlock")
    assert not window.isFullScreen()


def test_only_a_supervisor_can_approve(open_window, session):
    operator, approvals = create_operator_session(session), []
    window = open_window(operator)
    request_supervisor_approval(window, window.context, "To unlock this signer.", approvals.append)
    for name in (operator.account.name, SUPERVISOR_NAME):
        assert not approvals
        type_into(get_active_dialog(), "Account", name)
        type_into(get_active_dialog(), "Passphrase", PASSPHRASE)
        click_button(get_active_dialog(), "Continue")
    assert [approver.account.name for approver in approvals] == [SUPERVISOR_NAME]


def test_the_backup_reminder_opens_backups_and_is_then_hidden(open_window, session, tmp_path):
    enrol_synthetic_signer(session, 1)
    window = open_window(session)
    click_button(window, "Backup is due")
    assert isinstance(window.workspace.current_page.current_section, BackupsSection)
    click_button(window, "Back up now…")
    answer_file_dialog(tmp_path / "monday.signenrol-backup")
    assert (tmp_path / "monday.signenrol-backup").exists()
    assert not window.workspace.sidebar.backup_reminder.isVisible()


def test_repeated_unexpected_errors_show_one_message(open_window, session):
    window = open_window(session)
    for _ in range(3):
        window.show_unhandled_error(ValueError("Test signer"))
    assert "unexpected" in get_visible_text(get_active_dialog())
    assert "Test signer" not in get_visible_text(get_active_dialog())
