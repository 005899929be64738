"""Page components: cards, banners, metrics and empty states."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QAccessible, QAccessibleAnnouncementEvent, QResizeEvent
from PySide6.QtWidgets import QFrame, QSizePolicy, QWidget

from signenrol.ui.common.icons import SEVERITY_ICONS, IconView
from signenrol.ui.common.labels import Label
from signenrol.ui.common.layout import (
    GAP_PX,
    LARGE_GAP_PX,
    SMALL_GAP_PX,
    STRETCH,
    LayoutItem,
    create_column,
    create_row,
)
from signenrol.ui.common.small_screens import is_small_window
from signenrol.ui.common.theme import Severity, set_style_properties

_EMPTY_STATE_ICON_SIZE_PX = 72
_EMPTY_STATE_TEXT_WIDTH_PX = 460


class Card(QFrame):
    """A framed column of `items`. Add more to the `body` layout."""

    def __init__(
        self, *items: LayoutItem, title: str = "", gap: int = GAP_PX, margin: int = LARGE_GAP_PX
    ) -> None:
        super().__init__()
        self.setProperty("role", "card")
        heading = (Label(title, "heading"),) if title else ()
        self.body = create_column(*heading, *items, gap=gap, margin=margin)
        self.setLayout(self.body)


class Banner(QFrame):
    """An inline message with optional action buttons. It is hidden while it has no text."""

    def __init__(
        self, text: str = "", severity: Severity = Severity.INFO, *actions: QWidget
    ) -> None:
        super().__init__()
        self.severity = severity
        self._icon = IconView(SEVERITY_ICONS[severity], severity)
        self._label = Label(text)
        set_style_properties(self, role="banner", severity=severity)
        self.setLayout(create_row(self._icon, (self._label, 1), *actions, margin=GAP_PX))
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Maximum)
        if not text:
            self.hide()

    def text(self) -> str:
        """Return the current message."""
        return self._label.text()

    def show_message(self, text: str, severity: Severity = Severity.INFO) -> None:
        """Show `text`, and announce it to screen readers."""
        self.severity = severity
        self._label.setText(text)
        self._icon.set_icon(SEVERITY_ICONS[severity], severity)
        set_style_properties(self, severity=severity)
        self.show()
        QAccessible.updateAccessibility(QAccessibleAnnouncementEvent(self, text))

    def show_error(self, text: str) -> None:
        """Show `text` as an error. Usable as a task's `on_error` callback."""
        self.show_message(text, Severity.ERROR)

    def clear(self) -> None:
        """Remove the message and hide the banner."""
        self._label.clear()
        self.hide()


class MetricView(QWidget):
    """A value in large type below its caption."""

    def __init__(self, caption: str, value: str = "", *, wrap: bool = False) -> None:
        super().__init__()
        self.value_label = Label(value, "heading", wrap=False)
        self.setLayout(create_column(Label(caption, "caption", wrap=wrap), self.value_label, gap=2))


class EmptyState(QWidget):
    """A placeholder that explains why a view is empty, with optional action buttons."""

    def __init__(self, icon: str, title: str, text: str = "", *actions: QWidget) -> None:
        super().__init__()
        self.title_label = Label(title, "heading").align_centre()
        self.text_label = Label(text, "muted").align_centre()
        self.text_label.setMaximumWidth(_EMPTY_STATE_TEXT_WIDTH_PX)
        self._icon_view = icon_view = IconView(
            icon, Severity.INFO, _EMPTY_STATE_ICON_SIZE_PX, circled=True
        )
        text_row, buttons = (
            create_row(STRETCH, (self.text_label, 100), STRETCH),
            create_row(STRETCH, *actions, STRETCH),
        )
        layout = create_column(
            STRETCH,
            icon_view,
            SMALL_GAP_PX,
            self.title_label,
            text_row,
            SMALL_GAP_PX,
            buttons,
            STRETCH,
        )
        layout.setSpacing(SMALL_GAP_PX)
        layout.setAlignment(icon_view, Qt.AlignmentFlag.AlignHCenter)
        self.setLayout(layout)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._icon_view.setVisible(not is_small_window(self))


def create_divider() -> QFrame:
    """Return a horizontal line, one pixel high."""
    line = QFrame()
    line.setProperty("role", "divider")
    line.setFixedHeight(1)
    return line
