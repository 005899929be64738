"""Incremental ink rendering: each point adds one curve segment to an image, in constant time."""

from PySide6.QtCore import QPointF, QRect, QSize, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPainterPath, QPen

_MIN_WIDTH_PX = 1.3
_MAX_WIDTH_PX = 5.2
_DEFAULT_WIDTH_PX = 3.0  # where no pressure is reported
_WIDTH_SMOOTHING_FACTOR = 0.45  # exponential smoothing; hides pressure quantisation
_MIN_SEGMENT_LENGTH_PX = 1.5  # antialiased edges of shorter segments accumulate


class InkLayer:
    """A transparent image of the strokes. The drawing methods return the dirty rectangle."""

    def __init__(self, size: QSize, pixel_ratio: float, colour: QColor) -> None:
        self.image = QImage(size * pixel_ratio, QImage.Format.Format_ARGB32_Premultiplied)
        self.image.setDevicePixelRatio(pixel_ratio)
        self.image.fill(Qt.GlobalColor.transparent)
        self._pen = QPen(colour, _DEFAULT_WIDTH_PX, c=Qt.PenCapStyle.RoundCap)
        self._path_end = self._control_point = self._pen_position = QPointF()

    def begin_stroke(self, position: QPointF, pressure: float) -> QRect:
        """Start a stroke with a dot at `position`."""
        self._path_end = self._control_point = self._pen_position = position
        self._pen.setWidthF(_compute_stroke_width(pressure))
        return self._draw_curve(position + QPointF(0.01, 0))  # Qt skips a zero-length path

    def extend_stroke(self, position: QPointF, pressure: float) -> QRect:
        """Draw a curve around the previous point, to the midpoint between it and `position`."""
        self._pen_position = position
        if (position - self._control_point).manhattanLength() < _MIN_SEGMENT_LENGTH_PX:
            return QRect()
        width = self._pen.widthF()
        self._pen.setWidthF(
            width + _WIDTH_SMOOTHING_FACTOR * (_compute_stroke_width(pressure) - width)
        )
        dirty_rect = self._draw_curve((self._control_point + position) / 2)
        self._control_point = position
        return dirty_rect

    def end_stroke(self) -> QRect:
        """Draw the remaining half segment, to the last pen position."""
        return self._draw_curve(self._pen_position)

    def set_colour(self, colour: QColor) -> None:
        """Change existing and future strokes to `colour`."""
        self._pen.setColor(colour)
        with QPainter(self.image) as painter:
            painter.setCompositionMode(QPainter.CompositionMode.CompositionMode_SourceIn)
            painter.fillRect(self.image.rect(), colour)

    def _draw_curve(self, end: QPointF) -> QRect:
        path = QPainterPath(self._path_end)
        path.quadTo(self._control_point, end)
        self._path_end = end
        with QPainter(self.image) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.strokePath(path, self._pen)
        margin = _MAX_WIDTH_PX
        return path.controlPointRect().adjusted(-margin, -margin, margin, margin).toAlignedRect()


def _compute_stroke_width(pressure: float) -> float:
    if pressure <= 0:
        return _DEFAULT_WIDTH_PX
    return _MIN_WIDTH_PX + (_MAX_WIDTH_PX - _MIN_WIDTH_PX) * min(pressure, 1.0)
