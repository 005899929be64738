"""Replays a recorded signature as pen events, for the demo."""

import numpy as np
from PySide6.QtCore import QElapsedTimer, QObject, QRectF, Qt, QTimer, Signal

from signenrol.signature.model import Signature
from signenrol.signature.stroke_builder import PenEvent, PressedButton

_FRAME_INTERVAL_MS = 16
_FILL_FRACTION = 0.72  # the part of the canvas that the signature may span


def create_pen_events(signature: Signature, bounds: QRectF) -> list[PenEvent]:
    """Return pen events that draw `signature` centred in `bounds`, ending with a pen-up event."""
    assert signature.t is not None
    pen_down = signature.select_points(signature.pen_down)
    width, height = np.ptp(pen_down.x), np.ptp(pen_down.y)
    scale = _FILL_FRACTION / max(width / bounds.width(), height / bounds.height())
    x = (signature.x - pen_down.x.min() - width / 2) * scale + bounds.center().x()
    y = (signature.y - pen_down.y.min() - height / 2) * scale + bounds.center().y()
    timestamps_ms = np.rint((signature.t - signature.t[0]) * 1000).astype(int)
    pressure = np.zeros(len(signature)) if signature.pressure is None else signature.pressure
    is_stroke_end = np.append(np.diff(signature.stroke) != 0, True)
    events = []
    for index, is_pen_down in enumerate(signature.pen_down):
        point = float(x[index]), float(y[index]), int(timestamps_ms[index])
        if is_pen_down:
            events.append(PenEvent(*point, PressedButton.TIP, float(pressure[index])))
        if is_stroke_end[index] or not is_pen_down:
            events.append(PenEvent(*point, PressedButton.NONE))
    return events


class PenEventPlayer(QObject):
    """Emits pen events at their timestamps."""

    event_due = Signal(object)  # a PenEvent
    finished = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._pending_events: list[PenEvent] = []
        self._speed = 1.0
        self._clock = QElapsedTimer()
        self._timer = QTimer(self, interval=_FRAME_INTERVAL_MS, timerType=Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(self._emit_due_events)

    @property
    def is_playing(self) -> bool:
        """Whether events remain to be emitted."""
        return self._timer.isActive()

    def start(self, events: list[PenEvent], speed: float) -> None:
        """Play `events`; `speed` is a multiple of real time."""
        self._pending_events = events[::-1]
        self._speed = speed
        self._clock.start()
        self._timer.start()

    def stop(self) -> None:
        """Stop, and discard the remaining events."""
        self._pending_events = []
        self._timer.stop()

    def _emit_due_events(self) -> None:
        now_ms = self._clock.elapsed() * self._speed
        while self._pending_events and self._pending_events[-1].timestamp_ms <= now_ms:
            self.event_due.emit(self._pending_events.pop())
        if not self._pending_events:
            self.stop()
            self.finished.emit()
