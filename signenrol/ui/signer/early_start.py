"""Detects a signature whose beginning the signing area did not record."""

from PySide6.QtCore import QEvent, QObject, QPointF
from PySide6.QtGui import QGuiApplication, QTabletEvent
from PySide6.QtWidgets import QWidget

_MIN_WRITING_DISTANCE_PX = 30  # a tap on a button stays closer to where it began
_MAX_PAUSE_MS = 1000  # between two words; a signer who starts again takes longer
_CLEARING_EVENT_TYPES = (QEvent.Type.Show, QEvent.Type.Resize)


class EarlyStartDetector(QObject):
    """Follows the pen in every window, because `canvas` receives no events while it is hidden."""

    def __init__(self, canvas: QWidget) -> None:
        super().__init__(canvas)
        self._canvas = canvas
        self._stroke_origin: QPointF | None = None  # None while the pen is up
        self._is_stroke_lost = False
        self._timestamp_ms = 0  # of the latest pen event
        self._writing_timestamp_ms: int | None = None
        self._lost_timestamp_ms: int | None = None  # of the latest writing that is not recorded
        canvas.installEventFilter(self)

    @property
    def is_continuation(self) -> bool:
        """Whether a stroke that starts now continues writing that is not recorded."""
        lost_ms = self._lost_timestamp_ms
        return lost_ms is not None and 0 <= self._timestamp_ms - lost_ms < _MAX_PAUSE_MS

    def monitor_windows(self) -> None:
        """Filter the events of every window that exists now."""
        for window in QGuiApplication.topLevelWindows():
            window.installEventFilter(self)

    def mark_writing_lost(self) -> None:
        """Record that the writing so far, and the rest of its last stroke, is not on the canvas."""
        self._lost_timestamp_ms = self._writing_timestamp_ms
        self._is_stroke_lost = self._stroke_origin is not None

    def reset(self) -> None:
        """Forget all writing, because the next stroke starts another signature."""
        self._lost_timestamp_ms = self._writing_timestamp_ms = None

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if watched.isWindowType():
            if isinstance(event, QTabletEvent):
                self._track_pen(event)
        elif event.type() in _CLEARING_EVENT_TYPES:
            self.mark_writing_lost()
        return False

    def _track_pen(self, event: QTabletEvent) -> None:
        self._timestamp_ms = event.timestamp()
        if not event.buttons():
            self._stroke_origin, self._is_stroke_lost = None, False
        elif self._stroke_origin is None:
            self._stroke_origin = event.position()
        elif (event.position() - self._stroke_origin).manhattanLength() > _MIN_WRITING_DISTANCE_PX:
            self._writing_timestamp_ms = self._timestamp_ms
            if self._is_stroke_lost:
                self._lost_timestamp_ms = self._timestamp_ms
