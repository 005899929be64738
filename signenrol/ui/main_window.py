"""The main window, which shows the login steps, the staff workspace or the kiosk-mode widget."""

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QCloseEvent, QKeySequence, QShortcut
from PySide6.QtWidgets import QApplication, QDialog, QMainWindow, QStackedWidget, QWidget

from signenrol.ui.common.api_controller import ApiController
from signenrol.ui.common.branding import PRODUCT_NAME
from signenrol.ui.common.context import AppContext, PageId
from signenrol.ui.common.dialogs import request_confirmation, show_error
from signenrol.ui.common.error_messages import get_error_message
from signenrol.ui.common.preload import load_kernels
from signenrol.ui.common.tasks import BackgroundTask, cancel_tasks, set_default_error_handler
from signenrol.ui.common.theme import get_theme
from signenrol.ui.login.flow import LoginFlow
from signenrol.ui.login.stack import LoginStack
from signenrol.ui.navigation import show_shortcuts
lazy from signenrol.services.demo import DemoApi
lazy from signenrol.services.session import Session
lazy from signenrol.ui.workspace import Workspace

_DEFAULT_SIZE_PX = (1280, 800)
_MIN_SIZE_PX = (640, 400)  # otherwise the hidden pages could make kiosk mode larger than the screen


class MainWindow(QMainWindow):
    """Owns the open session, and controls which view is visible."""

    def __init__(self) -> None:
        super().__init__()
        get_theme().apply_style_sheet(self)
        set_default_error_handler(show_error)
        self.setWindowTitle(PRODUCT_NAME)
        self.resize(QSize(*_DEFAULT_SIZE_PX).boundedTo(self.screen().availableSize()))
        self.setMinimumSize(*_MIN_SIZE_PX)
        self.context = AppContext(self)
        self.workspace: Workspace | None = None
        self.login_stack = LoginStack()
        self._session: Session | None = None
        self._kiosk_widget: QWidget | None = None
        self._kiosk_widget_parent: QWidget | None = None
        self._state_before_kiosk = self.windowState()
        self._is_error_visible = self._is_close_confirmed = False
        self._warm_up_task = BackgroundTask(self)
        self._stack = QStackedWidget()
        self._stack.addWidget(self.login_stack)
        self.setCentralWidget(self._stack)

        self._stack.currentChanged.connect(self._update_title)
        self.login_stack.windowTitleChanged.connect(self._update_title)
        self.login_stack.session_opened.connect(self.open_workspace)
        self.login_stack.ready.connect(self._start_warm_up)
        self.context.lock_requested.connect(self.lock_workspace)
        self.context.kiosk_mode_requested.connect(self._set_kiosk_widget)
        self.context.store_close_requested.connect(self._restart_login)
        for key_sequence, slot in (
            ("Ctrl+Q", self.close),
            ("F11", self._toggle_full_screen),
            ("F1", self._show_help),
        ):
            QShortcut(QKeySequence(key_sequence), self).activated.connect(slot)

    def start_login(
        self, location: str | None, demo: bool = False, demo_api: DemoApi | None = None
    ) -> None:
        """Open the demo, or offer to unlock or create the store at `location`."""
        self.login_stack.location = location
        if demo:
            LoginFlow(self.login_stack).open_demo(demo_api)
        else:
            LoginFlow(self.login_stack).start_login()

    def open_workspace(self, session: Session) -> None:
        """Show the workspace for the signed-in `session`."""
        self._session = session
        if not session.is_demo:
            self.login_stack.location = session.location
        self.context.set_session(session)
        self.context.get_singleton(ApiController).attach_session(session)
        self._set_kiosk_mode(False)
        self.workspace = Workspace(self.context)
        self.workspace.windowTitleChanged.connect(self._update_title)
        self._stack.addWidget(self.workspace)
        self._stack.setCurrentWidget(self.workspace)
        if self.login_stack.is_first_start and not session.is_demo:
            self.login_stack.is_first_start = False
            self.workspace.open_page(PageId.SETUP)

    def lock_workspace(self) -> None:
        """Close the workspace, with all customer data in it, and show the unlock form."""
        if self.workspace is not None and self._session is not None:
            try:
                self.close_workspace()
            finally:
                LoginFlow(self.login_stack).show_session_unlock(self._session)

    def shut_down(self) -> None:
        """Close the pages and the store."""
        self.close_workspace()
        self.login_stack.cancel_login()
        self.context.get_singleton(ApiController).close()
        if self._session is not None:
            self._session.close()
            self._session = None

    def show_unhandled_error(self, error: BaseException) -> None:
        """Log `error`, and show it unless an earlier error dialog is still open."""
        message = get_error_message(error)
        if not self._is_error_visible:
            self._is_error_visible = True
            dialog = show_error(self, message)
            dialog.finished.connect(lambda: setattr(self, "_is_error_visible", False))

    def closeEvent(self, event: QCloseEvent) -> None:
        current_view = self.workspace or self.login_stack
        warning = None if self._is_close_confirmed else current_view.get_unsaved_warning()
        if self.context.in_kiosk_mode:
            event.ignore()
        elif warning:
            event.ignore()
            title, action = self.tr("Close the application?"), self.tr("Close")
            request_confirmation(self, title, warning, action, self._force_close, danger=True)
        else:
            self.close_workspace()  # an open signer window would keep the application running

    def _force_close(self) -> None:
        self._is_close_confirmed = True
        self.close()

    def close_workspace(self) -> None:
        """Delete the workspace, cancel its tasks, and close its dialogs and pop-ups."""
        workspace, self.workspace = self.workspace, None
        if workspace is None:
            return
        self._stack.setCurrentWidget(self.login_stack)
        try:
            self._release_kiosk_widget()
            workspace.close_pages()
        finally:  # an exception in a page must not prevent locking
            self.context.set_session(None)
            cancel_tasks(workspace)
            if popup := QApplication.activePopupWidget():
                popup.close()
            for dialog in self.findChildren(QDialog):
                cancel_tasks(dialog)
                dialog.reject()
            workspace.deleteLater()

    def _restart_login(self, message: str) -> None:
        self.shut_down()
        LoginFlow(self.login_stack).start_login(message)

    def _update_title(self) -> None:
        """Set the title, which screen readers announce. A kiosk-mode widget sets its own."""
        current_view = self.workspace or self.login_stack
        if current_view is self._stack.currentWidget():
            self.setWindowTitle(
                " – ".join(filter(None, (current_view.windowTitle(), PRODUCT_NAME)))
            )

    def _start_warm_up(self) -> None:
        if not self._warm_up_task.is_busy:
            self._warm_up_task.run(load_kernels, lambda _: None)

    def _set_kiosk_widget(self, widget: QWidget | None) -> None:
        """Enter kiosk mode with `widget`, or leave it if `widget` is None."""
        if self.workspace is None:  # once locked, only unlocking ends kiosk mode
            return
        self._release_kiosk_widget()
        if widget is not None:
            self._kiosk_widget, self._kiosk_widget_parent = widget, widget.parentWidget()
            self._stack.addWidget(widget)
        self._stack.setCurrentWidget(widget or self.workspace)
        self._set_kiosk_mode(widget is not None)

    def _release_kiosk_widget(self) -> None:
        if self._kiosk_widget is not None:
            self._stack.removeWidget(self._kiosk_widget)
            self._kiosk_widget.setParent(self._kiosk_widget_parent)
            self._kiosk_widget = None

    def _set_kiosk_mode(self, enabled: bool) -> None:
        if enabled != self.context.in_kiosk_mode:
            self.context.in_kiosk_mode = enabled
            if enabled:
                self._state_before_kiosk = self.windowState()
            self.setWindowState(
                Qt.WindowState.WindowFullScreen if enabled else self._state_before_kiosk
            )

    def _toggle_full_screen(self) -> None:
        if not self.context.in_kiosk_mode:
            self.setWindowState(self.windowState() ^ Qt.WindowState.WindowFullScreen)

    def _show_help(self) -> None:
        if self.workspace is not None and not self.context.in_kiosk_mode:
            show_shortcuts(self, self.context.session)
