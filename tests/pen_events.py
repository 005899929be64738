"""A pen that sends real QTabletEvents through a window, as a platform plugin would."""

from functools import cache

from PySide6.QtCore import QEvent, QPointF, QRectF, Qt
from PySide6.QtGui import QInputDevice, QMouseEvent, QPointingDevice, QTabletEvent
from PySide6.QtWidgets import QApplication

from signenrol.signature.stroke_builder import PressedButton
from signenrol.ui.capture.playback import create_pen_events

PRESS, MOVE, RELEASE = QEvent.Type.TabletPress, QEvent.Type.TabletMove, QEvent.Type.TabletRelease
NONE, TIP, BARREL = Qt.MouseButton.NoButton, Qt.MouseButton.LeftButton, Qt.MouseButton.RightButton
NO_KEYS = Qt.KeyboardModifier.NoModifier
PERIOD_MS = 5


def create_device(name, pointer="Pen", kind="Stylus"):
    capabilities = QInputDevice.Capability.Position | QInputDevice.Capability.Pressure
    return QPointingDevice(
        name,
        1,
        QInputDevice.DeviceType[kind],
        QPointingDevice.PointerType[pointer],
        capabilities,
        1,
        3,
    )


# Qt keeps raw pointers to a device, so it must live for the whole run.
get_device = cache(create_device)


class SimulatedPen:
    """Positions are in widget coordinates. Always end with `release`: Qt's grab is global."""

    def __init__(self, widget, tool=None):
        self.widget, self.tool, self.timestamp_ms = widget, tool or get_device("Test pen"), 1000

    def send_event(self, kind, x, y, pressure, buttons, button=NONE, *, t=None, tilt=(0, 0)):
        self.timestamp_ms = self.timestamp_ms + PERIOD_MS if t is None else t
        window = self.widget.window()
        window_position = self.widget.mapTo(window, QPointF(x, y))
        global_position = window.mapToGlobal(window_position)
        event = QTabletEvent(
            kind,
            self.tool,
            window_position,
            global_position,
            pressure,
            *tilt,
            0,
            0,
            0,
            NO_KEYS,
            button,
            buttons,
        )
        event.setTimestamp(self.timestamp_ms)
        event.setAccepted(False)
        QApplication.sendEvent(window.windowHandle(), event)
        return event

    def press(self, x, y, pressure=0.5, **options):
        return self.send_event(PRESS, x, y, pressure, TIP, TIP, **options)

    def move(self, x, y, pressure=0.6, **options):
        return self.send_event(MOVE, x, y, pressure, TIP, **options)

    def release(self, x, y, **options):
        return self.send_event(RELEASE, x, y, 0, NONE, TIP, **options)

    def hover(self, x, y, **options):
        return self.send_event(MOVE, x, y, 0, NONE, **options)

    def draw_stroke(self, points):
        self.press(*points[0])
        for point in points[1:]:
            self.move(*point)
        self.release(*points[-1])

    def tap(self):
        assert self.widget.isVisible()
        assert self.widget.isEnabled()
        centre = self.widget.rect().center()
        self.draw_stroke([(centre.x(), centre.y())])

    def write_signature(self, signature, box=None):
        """Write a signature in the middle of the widget, or of a box in it."""
        assert self.widget.isVisible()
        self.play_events(create_pen_events(signature, box or QRectF(self.widget.rect())))

    def play_events(self, events):
        start, is_down = self.timestamp_ms + 500, False
        for event in events:
            was_down, is_down = is_down, event.button is PressedButton.TIP
            if is_down:
                send = self.move if was_down else self.press
                send(event.x, event.y, event.pressure, t=start + event.timestamp_ms)
            else:
                (self.release if was_down else self.hover)(
                    event.x, event.y, t=start + event.timestamp_ms
                )


def send_mouse_event(widget, kind, x, y, tool=None):
    """Send "Press", "Move" or "Release" through the window, from the mouse or another device."""
    window = widget.window()
    window_position = widget.mapTo(window, QPointF(x, y))
    event = QMouseEvent(
        QEvent.Type.MouseMove if kind == "Move" else QEvent.Type[f"MouseButton{kind}"],
        window_position,
        window.mapToGlobal(window_position),
        NONE if kind == "Move" else TIP,
        NONE if kind == "Release" else TIP,
        NO_KEYS,
        tool or get_device("Test mouse", "Generic", "Mouse"),
    )
    QApplication.sendEvent(window.windowHandle(), event)
