"""Converts Qt input events to toolkit-independent pen events, and rejects palm touches."""

from PySide6.QtCore import QDeadlineTimer, QEvent, QObject, Qt
from PySide6.QtGui import QInputDevice, QMouseEvent, QPointingDevice, QTabletEvent
from PySide6.QtWidgets import QAbstractButton, QWidget

from signenrol.signature.stroke_builder import PenEvent, PressedButton

_PEN_DEVICE_TYPES = (QInputDevice.DeviceType.Stylus, QInputDevice.DeviceType.Airbrush)


_WRITING_PAUSE_MS = 600  # the pen is seldom up for longer within a signature
_PRESS_EVENT_TYPES = (QEvent.Type.MouseButtonPress, QEvent.Type.MouseButtonDblClick)


def convert_tablet_event(event: QTabletEvent) -> PenEvent | None:
    """Return `event` as a pen event, or None for an eraser or puck, which act like the tip."""
    if event.pointerType() in (
        QPointingDevice.PointerType.Eraser,
        QPointingDevice.PointerType.Cursor,
    ):
        return None
    position = event.position()
    button = _convert_buttons(event.buttons())
    return PenEvent(
        position.x(),
        position.y(),
        event.timestamp(),
        button,
        event.pressure(),
        event.xTilt(),
        event.yTilt(),
    )


def convert_mouse_event(event: QMouseEvent) -> PenEvent:
    """Return a mouse or touch `event` as a pen event without pressure."""
    position = event.position()
    return PenEvent(
        position.x(), position.y(), event.timestamp(), _convert_buttons(event.buttons())
    )


def is_from_pen(event: QMouseEvent) -> bool:
    """Return whether Qt synthesised `event` from an unhandled tablet event."""
    return event.deviceType() in _PEN_DEVICE_TYPES


def _convert_buttons(buttons: Qt.MouseButton) -> PressedButton:
    if Qt.MouseButton.LeftButton in buttons:
        return PressedButton.TIP
    return PressedButton.BARREL if buttons else PressedButton.NONE


class PalmRejectionFilter(QObject):
    """An event filter that stops a resting hand from pressing buttons in the canvas's window.

    Touches reach widgets as mouse events, so only those are filtered. A press is treated as a palm
    from when it overlaps with writing until its release.
    """

    def __init__(self, canvas: QWidget) -> None:
        super().__init__(canvas)
        self._canvas = canvas
        self._writing_deadline = QDeadlineTimer(0)
        self._hover_deadline = QDeadlineTimer(0)
        self._is_pressed = False
        self._is_palm = False

    def record_pen_activity(self, *, is_writing: bool) -> None:
        """Record that the pen is in proximity, and whether it is writing."""
        self._hover_deadline.setRemainingTime(_WRITING_PAUSE_MS)
        if is_writing:
            self._writing_deadline.setRemainingTime(_WRITING_PAUSE_MS)
            self._is_palm = self._is_pressed

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if not isinstance(event, QMouseEvent) or is_from_pen(event):
            return False
        if watched is not self._canvas.window().windowHandle():  # the canvas changed window
            return False
        if event.type() in _PRESS_EVENT_TYPES:
            # Hovering blocks only touches: a pen lying on the tablet must not block the mouse.
            is_touch = event.deviceType() is QInputDevice.DeviceType.TouchScreen
            self._is_pressed = True
            self._is_palm = not (
                self._hover_deadline if is_touch else self._writing_deadline
            ).hasExpired()
        elif event.type() is QEvent.Type.MouseButtonRelease:
            if self._is_palm:  # a button that is not down ignores the release
                for button in self._canvas.window().findChildren(QAbstractButton):
                    button.setDown(False)
            self._is_pressed = self._is_palm = False
        return self._is_palm
