"""The canvas that records a signature and renders it during capture."""

from typing import NamedTuple

from PySide6.QtCore import QLineF, QPointF, QRect, QRectF, QSize, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QHideEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QPen,
    QPointingDevice,
    QResizeEvent,
    QShowEvent,
    QTabletEvent,
)
from PySide6.QtWidgets import QSizePolicy, QWidget

from signenrol.signature.model import Signature, SigningArea
from signenrol.signature.stroke_builder import (
    PenEvent,
    PressedButton,
    StrokeBuilder,
    StrokeTransition,
)
from signenrol.ui.capture import input_events, native
from signenrol.ui.capture.device import MOUSE_DEVICE_NAME, describe_device, find_removable_device
from signenrol.ui.capture.ink_layer import InkLayer
from signenrol.ui.capture.input_events import PalmRejectionFilter
from signenrol.ui.capture.playback import PenEventPlayer, create_pen_events
from signenrol.ui.common.theme import get_theme

_CORNER_RADIUS_PX = 16
_BASELINE_Y_FRACTION = 0.7  # of the height; leaves space for descenders and an underline
_BASELINE_INSET_FRACTION = 0.07  # of the width

_SIZE_INCREMENT_PX = QSize(80, 32)  # an aspect ratio of 5:2 suits most signatures
_MIN_INCREMENT_COUNT, _MAX_INCREMENT_COUNT = 5, 15


class CapturedSignature(NamedTuple):
    """A signature, and whether a pen produced it."""

    signature: Signature
    is_from_pen: bool


class _InputSource(NamedTuple):
    name: str
    is_pen: bool


_MOUSE_SOURCE = _InputSource(MOUSE_DEVICE_NAME, is_pen=False)
_PLAYBACK_SOURCE = _InputSource("Playback", is_pen=False)


class SignatureCanvas(QWidget):
    """Records strokes from one input source at a time, and clears them when hidden or resized."""

    changed = Signal()  # a stroke started or ended, or the canvas was cleared
    ink_changed = Signal(QRect)  # the area to repaint
    mouse_rejected = Signal()
    pen_disconnected = Signal()  # the tablet was unplugged, and the strokes discarded
    playback_finished = Signal()

    def __init__(self, *, pen_only: bool) -> None:
        super().__init__()
        self._pen_only = pen_only
        self._source: _InputSource | None = None
        self._recording: Signature | None = None
        self._builder = StrokeBuilder(self._get_area())
        self._layer = self._create_layer()
        self._palm_filter = PalmRejectionFilter(self)
        self._player = PenEventPlayer(self)
        self._player.event_due.connect(self._process_event)
        self._player.finished.connect(self.playback_finished)
        self.setTabletTracking(True)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.PreventContextMenu)
        self.setCursor(Qt.CursorShape.CrossCursor)
        get_theme().changed.connect(self._on_theme_changed)

    @property
    def is_empty(self) -> bool:
        """Whether no stroke has been recorded."""
        return self._builder.is_empty

    @property
    def is_writing(self) -> bool:
        """Whether the pen is down or a recording is playing."""
        return self._builder.is_drawing or self._player.is_playing

    @property
    def pen_name(self) -> str | None:
        """Qt's name for the pen that wrote last, or None if no pen did."""
        return self._source.name if self._source and self._source.is_pen else None

    def get_capture(self) -> CapturedSignature:
        """Return the recorded signature.

        Raise UnusableSignatureError if it exceeds the size limits.
        """
        if self._recording is not None:
            return CapturedSignature(self._recording, is_from_pen=False)
        source = self._source or _MOUSE_SOURCE
        device, details = describe_device(source.name, self)
        return CapturedSignature(self._builder.build_signature(device, details), source.is_pen)

    def clear(self) -> None:
        """Stop playback, and discard all strokes."""
        self._player.stop()
        self._recording = None
        self._builder.clear()
        self._layer = self._create_layer()
        self._invalidate_rect(self.rect())
        self.changed.emit()

    def play_signature(self, signature: Signature, speed: float = 1.0) -> None:
        """Animate `signature`, scaled to fit. `get_capture` returns it unscaled."""
        self._set_source(_PLAYBACK_SOURCE)
        self._recording = signature
        self._player.start(create_pen_events(signature, QRectF(self.rect())), speed)

    def tabletEvent(self, event: QTabletEvent) -> None:
        event.accept()  # or Qt sends it again as a mouse event
        pen_event = input_events.convert_tablet_event(event)
        if pen_event is None:
            return
        device = event.pointingDevice()
        pen_source = _InputSource(device.name(), is_pen=True)
        if pen_source != self._source and pen_event.button is not PressedButton.NONE:
            self._set_source(pen_source)
            self._monitor_device(device)
        if pen_source == self._source:
            self._process_event(pen_event)
        self._palm_filter.record_pen_activity(
            is_writing=pen_source == self._source and self._builder.is_drawing
        )

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if input_events.is_from_pen(event) or event.button() is not Qt.MouseButton.LeftButton:
            return
        if self._source is not None and self._source.is_pen and not self.is_empty:
            return  # a palm
        if self._pen_only:
            self.mouse_rejected.emit()
            return
        if self._source != _MOUSE_SOURCE:
            self._set_source(_MOUSE_SOURCE)
        self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._source == _MOUSE_SOURCE:
            self._process_event(input_events.convert_mouse_event(event))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self.mouseMoveEvent(event)

    def showEvent(self, event: QShowEvent) -> None:
        self.clear()  # recreates the layer at the current screen's pixel ratio
        self.window().windowHandle().installEventFilter(self._palm_filter)
        native.disable_pen_gestures(self.window().winId())
        native.set_event_coalescing(False)

    def hideEvent(self, event: QHideEvent) -> None:
        self.clear()
        native.set_event_coalescing(True)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._builder.area = self._get_area()
        self.clear()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            self.paint_content(painter, QRectF(event.rect()))

    def paint_content(self, painter: QPainter, dirty_rect: QRectF) -> None:
        """Paint the background, the guide and the ink within `dirty_rect`."""
        colours, pixel_ratio = get_theme().colours, self._layer.image.devicePixelRatio()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(QPen(QColor(colours.outline), 2))
        painter.setBrush(QColor(colours.paper))
        painter.drawRoundedRect(
            self.rect().adjusted(1, 1, -1, -1), _CORNER_RADIUS_PX, _CORNER_RADIUS_PX
        )
        painter.setPen(QPen(QColor(colours.border), 2, c=Qt.PenCapStyle.RoundCap))
        self.draw_guide(painter)
        source_rect = QRectF(dirty_rect.topLeft() * pixel_ratio, dirty_rect.size() * pixel_ratio)
        painter.drawImage(dirty_rect, self._layer.image, source_rect)

    def draw_guide(self, painter: QPainter) -> None:
        """Paint the baseline below the ink. Subclasses may paint another guide."""
        inset, y = (
            self.width() * _BASELINE_INSET_FRACTION,
            round(self.height() * _BASELINE_Y_FRACTION),
        )
        painter.drawLine(QLineF(inset, y, self.width() - inset, y))

    def _process_event(self, event: PenEvent) -> None:
        transition, position = self._builder.add_event(event), QPointF(event.x, event.y)
        if transition is StrokeTransition.EXTENDED:
            self._invalidate_rect(self._layer.extend_stroke(position, event.pressure))
        elif transition is not StrokeTransition.NONE:
            is_stroke_start = transition is StrokeTransition.STARTED
            self._invalidate_rect(
                self._layer.begin_stroke(position, event.pressure)
                if is_stroke_start
                else self._layer.end_stroke()
            )
            self.changed.emit()

    def _invalidate_rect(self, dirty_rect: QRect) -> None:
        if not dirty_rect.isEmpty():
            self.update(dirty_rect)
            self.ink_changed.emit(dirty_rect)

    def _set_source(self, source: _InputSource | None) -> None:
        self._source = source
        self._builder = StrokeBuilder(self._get_area())
        self.clear()

    def _monitor_device(self, pen: QPointingDevice) -> None:
        # Qt reports an unplugged tablet only by deleting a device, and not on Windows or macOS.
        if device := find_removable_device(pen):
            device.destroyed.connect(self._on_device_destroyed, Qt.ConnectionType.UniqueConnection)

    def _on_device_destroyed(self) -> None:
        had_strokes = not self.is_empty
        self._set_source(None)
        if had_strokes:
            self.pen_disconnected.emit()

    def _get_area(self) -> SigningArea:
        return SigningArea(0.0, 0.0, float(self.width()), float(self.height()))

    def _create_layer(self) -> InkLayer:
        return InkLayer(self.size(), self.devicePixelRatioF(), QColor(get_theme().colours.ink))

    def _on_theme_changed(self) -> None:
        self._layer.set_colour(QColor(get_theme().colours.ink))
        self.update()


class CanvasContainer(QWidget):
    """Centres `canvas` at one of a few fixed sizes, because its size affects signature size."""

    def __init__(self, canvas: QWidget) -> None:
        super().__init__()
        self._canvas = canvas
        canvas.setParent(self)
        self.setMinimumSize(_SIZE_INCREMENT_PX * _MIN_INCREMENT_COUNT)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)

    def resizeEvent(self, event: QResizeEvent) -> None:
        increment_count = min(
            self.width() // _SIZE_INCREMENT_PX.width(),
            self.height() // _SIZE_INCREMENT_PX.height(),
            _MAX_INCREMENT_COUNT,
        )
        geometry = QRect()
        geometry.setSize(_SIZE_INCREMENT_PX * increment_count)
        geometry.moveCenter(self.rect().center())
        self._canvas.setGeometry(geometry)
