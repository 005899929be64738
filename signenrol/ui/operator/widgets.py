"""Widgets that the enrolment and verification pages share."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import QCoreApplication
from PySide6.QtGui import QResizeEvent, QShowEvent
from PySide6.QtWidgets import QFrame, QSizePolicy, QWidget

from signenrol.ui.common.buttons import Button
from signenrol.ui.common.labels import ElidedLabel
from signenrol.ui.common.layout import LARGE_GAP_PX, SMALL_GAP_PX, create_column, create_row
from signenrol.ui.common.panels import Banner, create_divider
from signenrol.ui.common.small_screens import CompactStack, is_small_window
from signenrol.ui.common.theme import Severity
from signenrol.ui.signer.view_host import SignerViewHost


class StepWidget(QWidget):
    """One step of a page."""

    initial_focus: QWidget  # a focus proxy would break the tab order

    def set_initial_focus(self) -> None:
        """Focus the control where keyboard input starts."""
        self.initial_focus.setFocus()


class SigningStep(StepWidget):
    """The signing step. Both pages use it, so that their signing areas have the same size."""

    def __init__(self, view_host: SignerViewHost, *footer_widgets: QWidget) -> None:
        super().__init__()
        self._view_host = view_host
        self.setLayout(create_column(create_divider(), (view_host, 1), *footer_widgets))

    def set_initial_focus(self) -> None:
        self._view_host.set_initial_focus()


class StepStack(CompactStack):
    """A stack of steps that focuses the current one."""

    def show_step(self, step: StepWidget) -> None:
        """Make `step` current, and focus it if the stack is visible."""
        self.setCurrentWidget(step)
        if self.isVisible():
            step.set_initial_focus()

    def showEvent(self, event: QShowEvent) -> None:
        """Focus the current step, also when staff leave kiosk mode."""
        if isinstance(step := self.currentWidget(), StepWidget):
            step.set_initial_focus()


class OperatorHeader(QWidget):
    """Shows the page title or the current customer, elided so that `actions` stay visible."""

    def __init__(self, *actions: QWidget, optional_widgets: Sequence[QWidget] = ()) -> None:
        super().__init__()
        self._optional_widgets = optional_widgets  # hidden in a small window
        self._title, self._subtitle = ElidedLabel("", "title"), ElidedLabel("", "muted")
        self.setLayout(
            create_row(
                (create_column(self._title, self._subtitle, gap=2), 1),
                LARGE_GAP_PX,
                *optional_widgets,
                *actions,
            )
        )
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)

    def resizeEvent(self, event: QResizeEvent) -> None:
        for widget in self._optional_widgets:
            widget.setVisible(not is_small_window(self))

    def set_titles(self, title: str, subtitle: str) -> None:
        """Show `title` above `subtitle`."""
        self._title.setText(title)
        self._subtitle.setText(subtitle)


class CountdownBanner(Banner):
    """Shows staff an idle countdown."""

    def __init__(self) -> None:
        # The button needs no action of its own: any click restarts the idle timeout.
        button = Button(QCoreApplication.translate("CountdownBanner", "Keep waiting"), self.clear)
        super().__init__("", Severity.WARNING, button)

    def show_countdown(self, remaining_s: int, template: str) -> None:
        """Show `remaining_s` in `template`, or hide the banner if it is 0."""
        if remaining_s:
            self.show_message(template.format(remaining_s), Severity.WARNING)
        else:
            self.clear()


class DemoBar(QFrame):
    """A hint and a playback button for each (label, callback) pair in `actions`."""

    def __init__(self, *actions: tuple[str, Callable[[], object]]) -> None:
        super().__init__()
        self.setProperty("role", "card")
        hint_label = ElidedLabel(
            self.tr("Demo: play a signature, or draw one with the mouse."), "muted"
        )
        buttons = (Button(label, callback, icon="play") for label, callback in actions)
        self.setLayout(
            create_row(
                LARGE_GAP_PX - SMALL_GAP_PX,
                (hint_label, 1),
                *buttons,
                gap=SMALL_GAP_PX,
                margin=SMALL_GAP_PX,
            )
        )
