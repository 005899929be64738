"""A chart of two aligned signatures over time, in the window or in a PDF."""

from enum import IntEnum
from math import floor, log10

import numpy as np
from PySide6.QtCore import QCoreApplication, QLineF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter

from signenrol.ui.common.theme import ColourScheme, get_theme
from signenrol.ui.plots.alignment import (
    find_numbered_segments,
    get_highlight_colour,
    get_path_indices,
    get_path_times,
    get_signature_colours,
)
from signenrol.ui.plots.curves import (
    TimeCurve,
    compute_acceleration_curve,
    compute_pressure_curve,
    compute_speed_curve,
)
from signenrol.ui.plots.fonts import create_small_font, format_tick
from signenrol.ui.plots.ink_view import RenderCache, StrokeWidget
from signenrol.ui.plots.strokes import StrokePaths, convert_to_polygon, create_round_pen
lazy from signenrol.services.comparison import Alignment

_Y_RANGE_FACTOR = 1.25  # leaves space for the segment numbers
_BAND_PADDING_S = 0.015
_Y_AXIS_WIDTH_PX, _LINE_HEIGHT_PX = 52, 17
_MIN_X_TICK_GAP_PX, _MIN_Y_TICK_GAP_PX = 60, 18
_POINTS_PER_POLYLINE = 16  # The cost of stroking a polyline grows faster than its length.


class ChartQuantity(IntEnum):
    """What a comparison chart shows."""

    DIFFERENCE = 0
    SPEED = 1
    ACCELERATION = 2
    PRESSURE = 3


def compute_chart_curves(alignment: Alignment, quantity: ChartQuantity) -> list[TimeCurve | None]:
    """Return one difference curve, or each signature's curve (None if it lacks `quantity`)."""
    signatures = (alignment.first.signature, alignment.second.signature)
    if quantity is ChartQuantity.SPEED:
        return [compute_speed_curve(signature) for signature in signatures]
    if quantity is ChartQuantity.ACCELERATION:
        return [compute_acceleration_curve(signature) for signature in signatures]
    if quantity is ChartQuantity.PRESSURE:
        return [compute_pressure_curve(signature) for signature in signatures]
    is_pen_lift = np.diff(signatures[0].stroke[get_path_indices(alignment, 0)]) != 0
    return [TimeCurve.from_gaps(get_path_times(alignment, 0), alignment.differences, is_pen_lift)]


class ComparisonChart:
    """One `quantity` of an alignment, laid out in `bounds`, with the numbered segments marked.

    It uses only QPainter, because pyqtgraph needs the GUI thread and reports are written off it.
    """

    def __init__(
        self, alignment: Alignment, quantity: ChartQuantity, bounds: QRectF, colours: ColourScheme
    ) -> None:
        self._alignment, self._quantity = alignment, quantity
        self._bounds, self._colours = bounds, colours
        self._area = bounds.adjusted(_Y_AXIS_WIDTH_PX, _LINE_HEIGHT_PX / 2, 0, -2 * _LINE_HEIGHT_PX)
        self._curves = compute_chart_curves(alignment, quantity)
        curves = [curve for curve in self._curves if curve is not None]
        sequences = (alignment.first, alignment.second)[: len(self._curves)]
        self._duration = max(sequence.signature.duration for sequence in sequences) or 1.0
        max_value = max((curve.max_value for curve in curves), default=0) or 1.0
        self._max_y = max_value * _Y_RANGE_FACTOR

    def paint_chart(self, painter: QPainter) -> None:
        """Paint the axes, the segments and the curves."""
        painter.setFont(create_small_font())
        self._paint_ticks(painter)
        self._paint_axis_labels(painter)
        self._paint_segments(painter)
        for curve, colour in zip(self._curves, get_signature_colours(self._colours), strict=False):
            if curve is not None:
                self._paint_curve(painter, curve, colour)

    def paint_cursors(self, painter: QPainter, step: int) -> None:
        """Paint a vertical line for each curve at the time of warping path `step`."""
        for side, colour in enumerate(get_signature_colours(self._colours)[: len(self._curves)]):
            x = self._map_time(get_path_times(self._alignment, side)[step])
            painter.setPen(create_round_pen(colour, 1.5))
            painter.drawLine(QLineF(x, self._area.top(), x, self._area.bottom()))

    def find_step_at(self, x: float) -> int:
        """Return the warping path step whose time in the first signature is nearest pixel `x`."""
        seconds = (x - self._area.left()) / self._area.width() * self._duration
        return int(np.abs(get_path_times(self._alignment, 0) - seconds).argmin())

    def _map_time(self, seconds: float) -> float:
        return self._area.left() + seconds / self._duration * self._area.width()

    def _paint_ticks(self, painter: QPainter) -> None:
        area, colours = self._area, self._colours
        for value in _compute_ticks(self._max_y, area.height() / _MIN_Y_TICK_GAP_PX):
            y = area.bottom() - value / self._max_y * area.height()
            painter.setPen(create_round_pen(colours.border, 0.7))
            painter.drawLine(QLineF(area.left(), y, area.right(), y))
            _paint_label(
                painter, format_tick(value), area.left() - _LINE_HEIGHT_PX, y, colours.muted
            )
        y = area.bottom() + _LINE_HEIGHT_PX * 0.6
        for seconds in _compute_ticks(self._duration, area.width() / _MIN_X_TICK_GAP_PX):
            _paint_label(painter, f"{seconds:g}", self._map_time(seconds), y, colours.muted)

    def _paint_axis_labels(self, painter: QPainter) -> None:
        translate, colour = QCoreApplication.translate, self._colours.muted
        x_label = translate("ComparisonChart", "Time (s)")
        if self._quantity is ChartQuantity.DIFFERENCE:
            x_label = translate("ComparisonChart", "Time in the first signature (s)")
        # The matcher normalises each signature by its radius, so that is the length unit.
        y_label = (
            translate("ComparisonChart", "Local distance"),
            translate("ComparisonChart", "Speed (radii/s)"),
            translate("ComparisonChart", "Accel. (radii/s²)"),
            translate("ComparisonChart", "Pressure (%)"),
        )[self._quantity]
        centre, offset = self._area.center(), _LINE_HEIGHT_PX / 2
        _paint_label(painter, x_label, centre.x(), self._bounds.bottom() - offset, colour)
        painter.save()
        painter.rotate(-90)
        _paint_label(painter, y_label, -centre.y(), self._bounds.left() + offset, colour)
        painter.restore()

    def _paint_segments(self, painter: QPainter) -> None:
        area, times = self._area, get_path_times(self._alignment, 0)
        band_colour = QColor(get_highlight_colour(self._colours))
        band_colour.setAlphaF(0.6)
        for number, segment in enumerate(find_numbered_segments(self._alignment), 1):
            left = self._map_time(times[segment.start] - _BAND_PADDING_S)
            right = self._map_time(times[segment.stop - 1] + _BAND_PADDING_S)
            band = QRectF(left, area.top(), right - left, area.height()).intersected(area)
            painter.fillRect(band, band_colour)
            y = area.top() + _LINE_HEIGHT_PX / 2
            _paint_label(painter, str(number), band.center().x(), y, self._colours.warning)

    def _paint_curve(self, painter: QPainter, curve: TimeCurve, colour: str) -> None:
        area = self._area
        scale = (area.width() / self._duration, -area.height() / self._max_y)
        points = np.column_stack(curve.downsample_range(0, self._duration))
        positions = points * scale + (area.left(), area.bottom())
        painter.setPen(create_round_pen(colour, 1.3))
        for part in np.split(positions, np.flatnonzero(np.isnan(positions[:, 1]))):
            run = part[~np.isnan(part[:, 1])]
            for start in range(0, len(run) - 1, _POINTS_PER_POLYLINE):
                polyline = run[start : start + _POINTS_PER_POLYLINE + 1]
                painter.drawPolyline(convert_to_polygon(polyline))


def _paint_label(painter: QPainter, text: str, x: float, y: float, colour: str) -> None:
    """Paint `text` centred on `x`, `y`."""
    painter.setPen(QColor(colour))
    flags = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextDontClip
    painter.drawText(QRectF(x - 1, y - 1, 2, 2), flags, text)


def _compute_ticks(stop: float, max_step_count: float) -> list[float]:
    """Return round values from 0 to `stop`, in at most `max_step_count` equal steps."""
    min_step = stop / max(max_step_count, 1)
    magnitude = 10.0 ** floor(log10(min_step))
    step = next(magnitude * factor for factor in (1, 2, 5, 10) if magnitude * factor >= min_step)
    return [step * index for index in range(int(stop / step) + 1)]


class ComparisonChartView(StrokeWidget):
    """A `ComparisonChart` as a widget, with cursors that move without repainting the curves."""

    step_hovered = Signal(int)  # a step of the warping path

    def __init__(self) -> None:
        super().__init__(self.tr("The two signatures over time"))
        self.alignment: Alignment | None = None
        self._quantity = ChartQuantity.DIFFERENCE
        self._step: int | None = None
        self._chart: ComparisonChart | None = None
        self.setMouseTracking(True)

    def show_alignment(self, alignment: Alignment | None) -> None:
        """Show `alignment` with no cursors, or nothing if it is None."""
        self.alignment, self._step = alignment, None
        self.invalidate_cache()

    def show_quantity(self, quantity: int) -> None:
        """Show the `ChartQuantity` whose value is `quantity`."""
        self._quantity = ChartQuantity(quantity)
        self.invalidate_cache()

    def set_step(self, step: int) -> None:
        """Move the cursors to warping path `step`."""
        self._step = step
        self.update()

    def invalidate_cache(self) -> None:
        self._chart = None
        super().invalidate_cache()

    def build_paths(self) -> list[StrokePaths]:
        """Lay out the chart. It is a static layer, so there are no paths."""
        if self.alignment is not None:
            bounds, colours = QRectF(self.rect()).adjusted(0, 0, -12, 0), get_theme().colours
            self._chart = ComparisonChart(self.alignment, self._quantity, bounds, colours)
        return []

    def paint_content(self, painter: QPainter, cache: RenderCache) -> None:
        if self._chart is not None:
            cache.paint_static_layer(painter, self._chart.paint_chart)
            if self._step is not None:
                self._chart.paint_cursors(painter, self._step)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._chart is not None:
            self.step_hovered.emit(self._chart.find_step_at(event.position().x()))
