"""The container of the login steps."""

from PySide6.QtCore import Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QWidget

from signenrol.ui.common.layout import (
    MARGIN_PX,
    STRETCH,
    create_column,
    create_row,
    create_scroll_area,
    wrap_layout,
)
from signenrol.ui.common.small_screens import is_small_window
from signenrol.ui.common.tasks import cancel_tasks
from signenrol.ui.login.brand_panel import BrandPanel
from signenrol.ui.login.step import LoginStep
lazy from signenrol.services.session import Session

_MAX_STEP_WIDTH_PX = 520


class LoginStack(QWidget):
    """Shows one login step at a time, until a step opens a session."""

    session_opened = Signal(object)
    ready = Signal()  # the first step is visible, so slow loading may start

    def __init__(self) -> None:
        super().__init__()
        self.location: str | None = None
        self.is_first_start = False  # this machine had no store, so the set-up guide is due
        self.current_step: LoginStep | None = None
        self.pending_session: Session | None = None  # its recovery code is not yet confirmed
        self.warned_session: Session | None = None  # its sign-in warning is not yet dismissed
        self._step_layout = create_column()
        centred_row = create_row(
            STRETCH, (wrap_layout(self._step_layout, _MAX_STEP_WIDTH_PX), 100), STRETCH
        )
        scroll_area = create_scroll_area(
            create_column(STRETCH, centred_row, STRETCH, margin=MARGIN_PX)
        )
        self._brand_panel = BrandPanel()
        self.setLayout(create_row(self._brand_panel, (scroll_area, 1), gap=0))

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._brand_panel.setVisible(not is_small_window(self))

    def show_waiting_step(self, title: str, text: str) -> LoginStep:
        """Show and return a step that has no controls."""
        step = LoginStep()
        step.set_content(title, text)
        self.show_step(step)
        return step

    def show_step(self, step: LoginStep) -> None:
        """Replace the current step with `step`, and discard the input of the previous one."""
        self._remove_step()
        self.current_step = step
        self._step_layout.addWidget(step)
        step.show()
        step.set_initial_focus()
        self.setWindowTitle(step.windowTitle())

    def finish_login(self, session: Session) -> None:
        """Remove the current step, and emit `session_opened` with `session`."""
        self.pending_session = self.warned_session = None
        self._remove_step()
        self.session_opened.emit(session)

    def get_unsaved_warning(self) -> str | None:
        """Return a warning if a new recovery code is unconfirmed, or None."""
        if self.pending_session is None:
            return None
        return self.tr(
            "The recovery code has not been confirmed, and cannot be shown again. "
            "A supervisor can make a new one under Settings, Accounts."
        )

    def cancel_login(self) -> None:
        """Remove the current step, and close the pending session if there is one."""
        self._remove_step()
        if session := self.pending_session or self.warned_session:
            session.close()

    def _remove_step(self) -> None:
        if self.current_step is not None:
            cancel_tasks(self.current_step)
            self.current_step.hide()
            self.current_step.deleteLater()
            self.current_step = None
