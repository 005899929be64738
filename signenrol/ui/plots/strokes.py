"""Fits a signature's strokes into a rectangle and paints them as smooth curves."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPainterPath, QPen, QPolygonF

from signenrol.arrays import BoolArray, FloatArray, IntArray
from signenrol.signature.model import Signature
lazy from signenrol.signature.preprocessing import ResampledSignature

DIMMED_INK_OPACITY = 0.4  # under vertex markers
_MIN_STEP_PX = 2.0  # Closer points make no visible difference.
_MAX_CURVE_COUNT = 20_000  # above the point count of the longest signature at 100 Hz
_WIDTH_STEPS = 12  # Widths are quantised so that curves can share a path.
_CURVES_PER_PATH = 16  # the cost of stroking a path grows faster than its length
_MIN_WIDTH_FACTOR, _MAX_WIDTH_FACTOR = 0.45, 1.45  # at zero and at full pressure
_MAX_COVERAGE = 0.08  # ink area as a fraction of the bounding box
_MIN_ASPECT_RATIO = 0.05  # gives a straight line an area
_HAIRLINE_PX = 0.5
_POLYLINE_STEPS_PER_PX = 4
_DOT_LENGTH_PX = 0.01  # Qt draws nothing for a path of no length
_VERTEX_SIZE_FRACTION, _MIN_VERTEX_PX = 0.5, 2.0  # fraction of the median segment length


@dataclass(frozen=True, eq=False, repr=False)
class StrokePoints:
    """The pen-down points of a signature. It needs no timestamps, so any file can be shown."""

    points: FloatArray  # (n, 2)
    stroke: IntArray
    pressure: FloatArray | None

    @classmethod
    def from_signature(cls, signature: Signature | ResampledSignature) -> StrokePoints:
        """Return the pen-down points of `signature`."""
        pen_down = signature.stroke >= 0
        pressure = None if signature.pressure is None else signature.pressure[pen_down]
        return cls(
            np.column_stack([signature.x, signature.y])[pen_down],
            signature.stroke[pen_down],
            pressure,
        )

    def normalise_size(self) -> StrokePoints:
        """Return a copy centred on the origin with an RMS radius of 1, for overlaying."""
        centred = self.points - self.points.mean(axis=0)
        radius = float(np.sqrt((centred**2).sum(axis=1).mean())) or 1.0
        return StrokePoints(centred / radius, self.stroke, self.pressure)

    def __len__(self) -> int:
        return len(self.points)


@dataclass(frozen=True)
class ViewTransform:
    """A uniform scale and an offset from signature coordinates to pixels."""

    scale: float
    offset_x: float
    offset_y: float

    @classmethod
    def fit_drawings(cls, drawings: Sequence[StrokePoints], bounds: QRectF) -> ViewTransform:
        """Return the transform that centres all `drawings` in `bounds` at the largest scale."""
        channels = [drawing.points.T for drawing in drawings if len(drawing)] or [np.zeros((2, 1))]
        minimum = np.min([(x.min(), y.min()) for x, y in channels], axis=0)
        maximum = np.max([(x.max(), y.max()) for x, y in channels], axis=0)
        size = np.maximum([bounds.width(), bounds.height()], 1.0)
        scale = 1 / (float(((maximum - minimum) / size).max()) or 1.0)
        x, y = (minimum + maximum) / 2 * scale
        return cls(scale, bounds.center().x() - x, bounds.center().y() - y)

    def map_points(self, points: FloatArray) -> FloatArray:
        """Return `points` in pixels."""
        return np.asarray(points * self.scale + (self.offset_x, self.offset_y))

    def zoom_at(self, factor: float, anchor: QPointF) -> ViewTransform:
        """Return this transform scaled by `factor` about the pixel position `anchor`."""
        x, y = anchor.x(), anchor.y()
        return ViewTransform(
            self.scale * factor, x + (self.offset_x - x) * factor, y + (self.offset_y - y) * factor
        )

    def translate_by(self, offset: QPointF) -> ViewTransform:
        """Return this transform shifted by `offset` pixels."""
        return ViewTransform(self.scale, self.offset_x + offset.x(), self.offset_y + offset.y())


def find_nearest_point(positions: FloatArray, target: QPointF, radius: float) -> int | None:
    """Return the index of the position nearest `target` within `radius` pixels, or None."""
    distances = np.hypot(positions[:, 0] - target.x(), positions[:, 1] - target.y())
    return int(distances.argmin()) if len(distances) and distances.min() <= radius else None


@dataclass(frozen=True, eq=False)
class StrokeLayer:
    """A drawing and its style. `colour_indices` selects each point's colour; the default is 0."""

    drawing: StrokePoints
    colours: Sequence[str]
    width: float
    colour_indices: IntArray | None = None
    fixed_width: bool = False  # If false, dense writing gets a thinner line.


class StrokePaths:
    """A layer as a sequence of cubic curves in pixels, of which any range can be painted."""

    def __init__(self, layer: StrokeLayer, transform: ViewTransform) -> None:
        drawing = layer.drawing
        positions = transform.map_points(drawing.points)
        self._point_indices = point_indices = _select_visible_points(positions, drawing.stroke)
        starts_stroke = np.diff(drawing.stroke[point_indices], prepend=-1) != 0
        self._starts_stroke = starts_stroke
        self._curves = _compute_bezier_curves(positions[point_indices], starts_stroke)
        pressure = (
            np.full(len(point_indices), 0.55)
            if drawing.pressure is None
            else drawing.pressure[point_indices]
        )
        weight = np.round(pressure * _WIDTH_STEPS) / _WIDTH_STEPS
        width = (
            layer.width
            if layer.fixed_width
            else min(layer.width, _compute_max_width(positions[point_indices], starts_stroke))
        )
        self._widths = width * (
            _MIN_WIDTH_FACTOR + (_MAX_WIDTH_FACTOR - _MIN_WIDTH_FACTOR) * weight
        )
        self._colour_indices = (
            np.zeros(len(point_indices), np.int64)
            if layer.colour_indices is None
            else layer.colour_indices[point_indices]
        )
        self._colours = [QColor(colour) for colour in layer.colours]
        self._starts_path = starts_stroke | (np.arange(len(point_indices)) % _CURVES_PER_PATH == 0)
        self._starts_path[1:] |= (np.diff(self._widths) != 0) | (np.diff(self._colour_indices) != 0)

    def __len__(self) -> int:
        return len(self._point_indices)

    def count_curves(self, point_count: int) -> int:
        """Return the number of curves that the drawing's first `point_count` points make."""
        return int(np.searchsorted(self._point_indices, point_count))

    def paint_curves(self, painter: QPainter, start: int = 0, stop: int | None = None) -> None:
        """Paint the curves from index `start` up to `stop`; by default all of them."""
        stop = len(self) if stop is None else stop
        if start >= stop:
            return
        path_starts = [
            start,
            *(start + 1 + np.flatnonzero(self._starts_path[start + 1 : stop])).tolist(),
        ]
        pen = create_round_pen(self._colours[0], 1)
        for first, last in zip(path_starts, [*path_starts[1:], stop], strict=True):
            curves = self._curves[first:last].tolist()
            path = QPainterPath(QPointF(*curves[0][:2]))
            for curve in curves:
                path.cubicTo(*curve[2:])
            pen.setColor(self._colours[self._colour_indices[first]])
            pen.setWidthF(float(self._widths[first]))
            painter.strokePath(path, pen)

    def paint_polylines(self, painter: QPainter) -> None:
        """Paint the curves as straight lines of one width and colour, in few bytes of PDF."""
        # Integer coordinates are the shortest to write.
        ends = np.rint(self._curves[:, 6:] * _POLYLINE_STEPS_PER_PX)
        width = float(self._widths.mean()) * _POLYLINE_STEPS_PER_PX
        painter.save()
        painter.scale(1 / _POLYLINE_STEPS_PER_PX, 1 / _POLYLINE_STEPS_PER_PX)
        painter.setPen(create_round_pen(self._colours[0], width))
        for stroke in np.split(ends, np.flatnonzero(self._starts_stroke)[1:]):
            # The extra first point gives a dot a length.
            painter.drawPolyline(convert_to_polygon(np.vstack([stroke[0] - (1, 0), stroke])))
        painter.restore()


def create_round_pen(colour: QColor | str, width: float) -> QPen:
    """Return a pen with round caps and joins."""
    cap, join = Qt.PenCapStyle.RoundCap, Qt.PenJoinStyle.RoundJoin
    return QPen(QColor(colour), width, Qt.PenStyle.SolidLine, cap, join)


def convert_to_polygon(positions: FloatArray) -> QPolygonF:
    """Return the (n, 2) array `positions` as a QPolygonF."""
    return QPolygonF([QPointF(x, y) for x, y in positions.tolist()])


def paint_vertices(
    painter: QPainter, vertices: FloatArray, stroke: IntArray, colour: str, diameter: float
) -> None:
    """Paint `vertices` as dots of up to `diameter` pixels, joined by lines within each stroke."""
    segments = np.flatnonzero(np.diff(stroke) == 0)
    if len(segments):
        spacing = float(np.median(np.hypot(*(vertices[segments + 1] - vertices[segments]).T)))
        diameter = min(diameter, max(spacing * _VERTEX_SIZE_FRACTION, _MIN_VERTEX_PX))
    ends = np.stack([vertices[segments], vertices[segments + 1]], axis=1).reshape(-1, 2)
    painter.setPen(create_round_pen(colour, diameter / 5))
    painter.drawLines(convert_to_polygon(ends).toList())
    painter.setPen(create_round_pen(colour, diameter))
    painter.drawPoints(convert_to_polygon(vertices))


def paint_marker(painter: QPainter, position: QPointF, colour: str, background: str) -> None:
    """Paint a cursor at `position`: a dot in a `background` ring, visible over any ink."""
    for ring_colour, width in ((colour, 16), (background, 13), (colour, 8)):
        painter.setPen(create_round_pen(ring_colour, width))
        painter.drawPoint(position)


def _select_visible_points(positions: FloatArray, stroke: IntArray) -> IntArray:
    """Return the indices of the stroke ends and of the points far enough apart to be seen."""
    if not len(positions):
        return np.zeros(0, np.int64)
    is_pen_lift = np.diff(stroke) != 0
    path_length = np.cumsum(np.hypot(*np.diff(positions, axis=0).T) * ~is_pen_lift)
    step = max(_MIN_STEP_PX, float(path_length.max(initial=0)) / _MAX_CURVE_COUNT)
    has_advanced = np.diff(path_length // step, prepend=0) != 0
    return np.flatnonzero(
        np.append(True, has_advanced | is_pen_lift) | np.append(is_pen_lift, True)
    )


def _compute_max_width(positions: FloatArray, starts_stroke: BoolArray) -> float:
    """Return the greatest line width, in pixels, that keeps dense writing legible."""
    if len(positions) < 2:
        return np.inf
    length = np.hypot(*np.diff(positions, axis=0).T)[~starts_stroke[1:]].sum()
    width, height = np.ptp(positions, axis=0)
    area = width * height + _MIN_ASPECT_RATIO * max(width, height) ** 2
    return float(max(_MAX_COVERAGE * area / length, _HAIRLINE_PX)) if length else np.inf


def _compute_bezier_curves(ends: FloatArray, starts_stroke: BoolArray) -> FloatArray:
    """Return one row per point: the start, two control points and end of the cubic that reaches it.

    The first curve of a stroke is a dot. A control point lies within a third of its curve's length,
    so no curve overshoots.
    """
    incoming = np.diff(ends, axis=0, prepend=ends[:1]) * ~starts_stroke[:, None]
    outgoing = np.roll(incoming, -1, axis=0)
    lengths = np.hypot(*incoming.T)[:, None]
    tangents = (incoming + outgoing) / np.maximum(lengths + np.roll(lengths, -1, axis=0), 1e-9)
    starts = ends - incoming - _DOT_LENGTH_PX * (lengths == 0)
    control_distance = lengths / 3
    controls = (
        starts + np.roll(tangents, 1, axis=0) * control_distance,
        ends - tangents * control_distance,
    )
    return np.hstack([starts, *controls, ends])
