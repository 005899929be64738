import threading

import pytest
import shiboken6
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication

from signenrol.ui.common import duplicate_monitor
from signenrol.ui.common.context import AppContext
from signenrol.ui.common.dialogs import show_error
from signenrol.ui.common.page import Page
from signenrol.ui.common.tasks import set_default_error_handler
from signenrol.ui.common.theme import get_theme
from tests.ui.helpers import wait_until_idle
lazy from signenrol.services.demo import open_demo
lazy from signenrol.ui.main_window import MainWindow
lazy from tests.stores import create_session

WINDOW_SIZE = (1280, 690)  # a 1280x720 screen, less a title bar
PAGE_SIZE = (1072, 690)  # the same, less the sidebar


@pytest.fixture(scope="session", autouse=True)
def _application_setup(qapp):
    get_theme().install_on(qapp)
    set_default_error_handler(show_error)  # as the main window does


@pytest.fixture(autouse=True)
def _leak_check(qtbot):
    """Fail a test that leaks a window, a running timer or a thread."""
    threads = set(threading.enumerate())
    yield
    wait_until_idle()
    windows = [widget for widget in QApplication.topLevelWidgets() if widget.isVisible()]
    names = [type(window).__name__ for window in windows]
    for window in windows:
        window.deleteLater()
    wait_until_idle()
    assert not names, "windows were left open"
    timers = [item for item in shiboken6.Shiboken.getAllValidWrappers() if isinstance(item, QTimer)]
    active_timers = [timer for timer in timers if timer.isActive() and not timer.isSingleShot()]
    for timer in active_timers:
        timer.stop()
    assert not active_timers, "timers were left running"
    new_threads = set(threading.enumerate()) - threads
    assert not [
        thread
        for thread in new_threads
        if not thread.daemon and "signenrol-task" not in thread.name
    ]


@pytest.fixture(autouse=True)
def _no_background_search(monkeypatch):
    """Keep the search for duplicates from starting at an arbitrary point of a test."""
    monkeypatch.setattr(duplicate_monitor, "SEARCH_DELAY_MS", 3_600_000)


@pytest.fixture
def session(tmp_path):
    with create_session(tmp_path) as session:
        yield session
        wait_until_idle()


@pytest.fixture
def demo_session():
    with open_demo() as session:
        yield session
        wait_until_idle()


@pytest.fixture
def context(session):
    yield from _create_context(session)


@pytest.fixture
def demo_context(demo_session):
    yield from _create_context(demo_session)


def _create_context(session):
    context = AppContext()
    context.set_session(session)
    yield context
    wait_until_idle()
    context.deleteLater()


@pytest.fixture
def show_widget():
    """Show a widget or page on its own, as the main window would, and delete it afterwards."""
    widgets = []

    def show_widget(widget, argument=None):
        widgets.append(widget)
        if not widget.styleSheet():
            get_theme().apply_style_sheet(widget)
        widget.resize(*PAGE_SIZE)
        widget.show()
        if isinstance(widget, Page):
            widget.on_activated(argument)
        wait_until_idle()
        return widget

    yield show_widget
    for widget in filter(shiboken6.isValid, widgets):
        if isinstance(widget, Page):
            widget.on_deactivated()
            widget.on_locked()
        widget.deleteLater()
    wait_until_idle()


@pytest.fixture
def open_window():
    """Open the main window: signed in on a session, or at the login steps for a location."""
    windows = []

    def open_window(session=None, location=None):
        window = MainWindow()
        windows.append(window)
        window.resize(*WINDOW_SIZE)
        window.show()
        window.activateWindow()
        if session is None:
            window.start_login(location)
        else:
            window.open_workspace(session)
        wait_until_idle()
        return window

    yield open_window
    for window in windows:
        window.shut_down()
        window.deleteLater()
    wait_until_idle()
