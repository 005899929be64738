"""Detects user inactivity."""

import math
from time import time as wall_clock

from PySide6.QtCore import QEvent, QObject, QTimer, Signal
from PySide6.QtGui import QGuiApplication

_CHECK_INTERVAL_MS = 1000
# Move events are excluded: a pen lying on the tablet generates them indefinitely.
_INPUT_EVENT_TYPES = {
    QEvent.Type.KeyPress,
    QEvent.Type.MouseButtonPress,
    QEvent.Type.Wheel,
    QEvent.Type.TouchBegin,
    QEvent.Type.TabletPress,
    QEvent.Type.TabletRelease,
}


class IdleTimer(QObject):
    """Expires `timeout_s` after the last key, click, touch or pen stroke in any window."""

    remaining_changed = Signal(int)  # in seconds
    expired = Signal()

    def __init__(self, parent: QObject, timeout_s: float) -> None:
        super().__init__(parent)
        self.timeout_s = timeout_s
        # Wall-clock time, because the monotonic clock stops during system sleep.
        self._last_input_time = wall_clock()
        self._timer = QTimer(self, interval=_CHECK_INTERVAL_MS)
        self._timer.timeout.connect(self.check_timeout)
        self._timer.start()

    def stop(self) -> None:
        """Stop the timer."""
        self._timer.stop()

    def reset(self) -> None:
        """Restart the timeout from now."""
        self._last_input_time = wall_clock()

    def check_timeout(self) -> None:
        """Emit `remaining_changed`, or `expired` if the timeout has elapsed."""
        # Input reaches a window before its widgets. A filter on the application would send
        # every paint and layout event through Python.
        for window in QGuiApplication.topLevelWindows():
            window.installEventFilter(self)
        remaining_s = self.timeout_s - abs(wall_clock() - self._last_input_time)
        if remaining_s > 0:
            self.remaining_changed.emit(math.ceil(remaining_s))
        else:
            self.stop()
            self.expired.emit()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() in _INPUT_EVENT_TYPES:
            self.reset()
        return False


class IdleCountdown(QObject):
    """A restartable idle timeout that reports only its last seconds."""

    remaining_changed = Signal(int)  # in seconds; 0 outside the countdown
    expired = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._idle_timer: IdleTimer | None = None
        self._countdown_s = 0.0

    def start(self, idle_s: float, countdown_s: float) -> None:
        """Start the countdown after `idle_s` without input, and expire `countdown_s` later."""
        self.stop()
        self._countdown_s = countdown_s
        self._idle_timer = IdleTimer(self, idle_s + countdown_s)
        self._idle_timer.remaining_changed.connect(self._on_remaining_changed)
        self._idle_timer.expired.connect(self._on_expired)

    def stop(self) -> None:
        """Stop the timeout and its countdown."""
        if self._idle_timer is not None:
            self._idle_timer.stop()
            self._idle_timer.deleteLater()
            self._idle_timer = None
            self.remaining_changed.emit(0)

    def _on_remaining_changed(self, remaining_s: int) -> None:
        self.remaining_changed.emit(remaining_s if remaining_s <= self._countdown_s else 0)

    def _on_expired(self) -> None:
        self.stop()
        self.expired.emit()
