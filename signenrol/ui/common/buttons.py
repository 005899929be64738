"""Push buttons, segmented controls and their keyboard focus indicator."""

from collections.abc import Callable
from functools import cache
from typing import Literal

from PySide6.QtCore import QEvent, QMarginsF, QObject, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QPainter, QPaintEvent, QPen, QWindow
from PySide6.QtWidgets import QApplication, QButtonGroup, QFrame, QPushButton, QSizePolicy

from signenrol.ui.common import icons
from signenrol.ui.common.layout import create_row
from signenrol.ui.common.theme import get_theme, set_style_properties

_Key = Qt.Key
_NAVIGATION_KEYS = {
    _Key.Key_Tab,
    _Key.Key_Backtab,
    _Key.Key_Left,
    _Key.Key_Right,
    _Key.Key_Up,
    _Key.Key_Down,
    _Key.Key_Control,  # for the shortcuts that open pages
}
_POINTER_EVENT_TYPES = {
    QEvent.Type.MouseButtonPress,
    QEvent.Type.TabletPress,
    QEvent.Type.TouchBegin,
}

ButtonKind = Literal["primary", "secondary", "quiet", "danger", "sidebar", "notice", "segment"]
ENTER_KEYS = (Qt.Key.Key_Return, Qt.Key.Key_Enter)
_ICON_COLOURS = {
    "primary": "on_accent",
    "secondary": "text",
    "quiet": "info",
    "danger": "error",
    "sidebar": "sidebar_muted",
    "notice": "warning",
    "segment": "muted",
}
_ICON_GAP_PX = 6  # Qt leaves no space between icon and text
_FOCUS_RING_COLOURS = {"primary": "on_accent", "sidebar": "sidebar_text", "notice": "warning"}
_FOCUS_RING_WIDTH_PX, _CORNER_RADIUS_PX = 2, 8


class InputModeTracker(QObject):
    """Tracks keyboard navigation, which lasts from a navigation key to the next click or tap."""

    def __init__(self) -> None:
        super().__init__()
        self.is_keyboard_navigation = False
        application = QApplication.instance()
        assert isinstance(application, QApplication)
        application.focusWindowChanged.connect(self._install_filter)
        self._install_filter(application.focusWindow())

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() in _POINTER_EVENT_TYPES:
            self._set_keyboard_navigation(False)
        elif isinstance(event, QKeyEvent) and event.key() in _NAVIGATION_KEYS:
            self._set_keyboard_navigation(True)
        return False

    def _install_filter(self, window: QWindow | None) -> None:
        if window is not None:
            window.installEventFilter(self)

    def _set_keyboard_navigation(self, is_active: bool) -> None:
        if is_active != self.is_keyboard_navigation:
            self.is_keyboard_navigation = is_active
            if focus_widget := QApplication.focusWidget():
                focus_widget.update()


@cache
def get_input_mode_tracker() -> InputModeTracker:
    """Return the application-wide input mode tracker."""
    return InputModeTracker()


class Button(QPushButton):
    """A button that Enter activates as well as Space, and whose icon follows the theme.

    A page has one "primary" button, for the default action.
    """

    def __init__(
        self,
        text: str,
        on_click: Callable[[], object] | None = None,
        kind: ButtonKind = "secondary",
        *,
        icon: str | None = None,
        large: bool = False,
    ) -> None:
        super().__init__(text)
        self._icon, self._kind = icon, kind
        set_style_properties(self, kind=kind, large=large)
        self.setAutoDefault(False)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)  # a click does not take the focus
        self._input_mode = get_input_mode_tracker()
        self.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
        self._update_icon()
        get_theme().changed.connect(self._update_icon)
        if on_click is not None:
            self.clicked.connect(lambda: on_click())

    def set_icon(self, name: str) -> None:
        """Replace the icon with the bundled icon `name`."""
        self._icon = name
        self._update_icon()

    def set_kind(self, kind: ButtonKind) -> None:
        """Change the visual style to `kind`."""
        self._kind = kind
        set_style_properties(self, kind=kind)
        self._update_icon()

    def expand_horizontally(self) -> Button:
        """Make the button fill the available width, and return it."""
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        return self

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in ENTER_KEYS and not event.isAutoRepeat():
            self.click()
        else:
            super().keyPressEvent(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if self._input_mode.is_keyboard_navigation and self.hasFocus():
            self._paint_focus_ring()

    def _paint_focus_ring(self) -> None:
        # A primary button has the accent colour as its border, so its ring is inset.
        inset = _FOCUS_RING_WIDTH_PX * (2 if self._kind == "primary" else 0.5)
        colour = getattr(get_theme().colours, _FOCUS_RING_COLOURS.get(self._kind, "info"))
        ring, radius = (
            QRectF(self.rect()) - QMarginsF(inset, inset, inset, inset),
            _CORNER_RADIUS_PX - inset / 2,
        )
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QPen(QColor(colour), _FOCUS_RING_WIDTH_PX))
            painter.drawRoundedRect(ring, radius, radius)

    def _update_icon(self) -> None:
        if self._icon is not None:
            colours, gap = get_theme().colours, _ICON_GAP_PX if self.text() else 0
            colour = getattr(colours, _ICON_COLOURS[self._kind])
            self.setIcon(icons.get_icon(self._icon, colour, gap))
            self.setIconSize(QSize(icons.ICON_SIZE_PX + gap, icons.ICON_SIZE_PX))


class IconButton(Button):
    """An icon-only button. `name` is its accessible name and tool tip."""

    def __init__(self, icon: str, name: str, on_click: Callable[[], object] | None = None) -> None:
        super().__init__("", on_click, icon=icon)
        set_style_properties(self, square=True)
        self.setAccessibleName(name)
        self.setToolTip(name)


class SegmentedControl(QFrame):
    """A row of two to five exclusive buttons. Tab focuses it and the arrow keys select."""

    index_changed = Signal(int)

    def __init__(self, name: str, *labels: str) -> None:
        super().__init__()
        self.setProperty("role", "segmented")
        self.setAccessibleName(name)
        self.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
        self.buttons = [Button(label, kind="segment") for label in labels]
        self._group = QButtonGroup(self)
        for index, button in enumerate(self.buttons):
            button.setCheckable(True)
            self._group.addButton(button, index)
        self.setLayout(create_row(*self.buttons, gap=2, margin=3))
        self.set_current_index(0)
        self._group.idToggled.connect(self._on_toggled)

    @property
    def current_index(self) -> int:
        """The index of the selected button."""
        return self._group.checkedId()

    def set_current_index(self, index: int) -> None:
        """Select the button at `index`, and emit `index_changed` if the selection changes."""
        self.buttons[index].setChecked(True)

    def _on_toggled(self, index: int, checked: bool) -> None:
        if checked:
            self.index_changed.emit(index)
