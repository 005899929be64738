"""Two signatures with their DTW alignment and differing segments, in the window or in a PDF."""

from enum import Enum, auto

import numpy as np
from PySide6.QtCore import QCoreApplication, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPainterPath
from PySide6.QtWidgets import QWidget

from signenrol.arrays import FloatArray, IntArray
from signenrol.ui.common.layout import SMALL_GAP_PX, create_column
from signenrol.ui.common.theme import ColourScheme, get_theme
from signenrol.ui.plots.fonts import create_small_font
from signenrol.ui.plots.ink_view import RenderCache, StrokeWidget, compute_pen_width
from signenrol.ui.plots.legend import Legend, LegendEntry
from signenrol.ui.plots.strokes import (
    DIMMED_INK_OPACITY,
    StrokeLayer,
    StrokePaths,
    StrokePoints,
    ViewTransform,
    create_round_pen,
    find_nearest_point,
    paint_marker,
    paint_vertices,
)
lazy from signenrol.services.comparison import Alignment

_MAX_LINK_COUNT = 24  # more would hide the ink
_MAX_NUMBERED_SEGMENTS = 6
_SIGNATURE_GAP_PX = 36
_HIGHLIGHT_WIDTH_PX = 15
_BADGE_PX = 18
_MAX_OBSTACLE_COUNT = 1000  # points per signature that a badge avoids
_BADGE_DISTANCES_PX = (17, 26, 36)
_BADGE_DIRECTIONS = np.array(
    [(np.cos(angle), -np.sin(angle)) for angle in np.linspace(0, 2 * np.pi, 12, endpoint=False)]
)
_LINK_CURVATURE = 0.16  # Straight links would overlap in the side-by-side arrangement.
_HIT_RADIUS_PX = 30


class Arrangement(Enum):
    """How the two signatures are positioned."""

    SIDE_BY_SIDE = auto()
    STACKED = auto()
    OVERLAID = auto()


def get_path_indices(alignment: Alignment, side: int) -> IntArray:
    """Return the point index at each warping path step in signature `side` (0 or 1)."""
    return (alignment.first, alignment.second)[side].vertices[alignment.path[:, side]]


def get_path_times(alignment: Alignment, side: int) -> FloatArray:
    """Return the time (s) at each warping path step in signature `side` (0 or 1)."""
    return (alignment.first, alignment.second)[side].signature.t[get_path_indices(alignment, side)]


def find_differing_segments(alignment: Alignment) -> list[slice]:
    """Return the runs of warping path steps that differ, by decreasing total difference."""
    edges = np.flatnonzero(np.diff(alignment.mismatch_mask, prepend=False, append=False)).tolist()
    runs = [slice(start, stop) for start, stop in zip(edges[::2], edges[1::2], strict=True)]
    return sorted(runs, key=lambda run: -alignment.differences[run].sum())


def find_numbered_segments(alignment: Alignment) -> list[slice]:
    """Return the most different segments, which figures number, in writing order."""
    return sorted(
        find_differing_segments(alignment)[:_MAX_NUMBERED_SEGMENTS], key=lambda run: run.start
    )


class AlignmentFigure:
    """An alignment laid out in `bounds`.

    Call `paint_links`, paint `paths`, then `paint_annotations`.
    """

    def __init__(
        self, alignment: Alignment, bounds: QRectF, colours: ColourScheme, arrangement: Arrangement
    ) -> None:
        self._alignment, self._colours, self._arrangement = alignment, colours, arrangement
        self._bounds = bounds
        self._sequences = (alignment.first, alignment.second)
        drawings = [StrokePoints.from_signature(sequence.signature) for sequence in self._sequences]
        self.rects = _split_bounds(bounds, arrangement)
        self._pen_width = compute_pen_width(self.rects[0])
        self.paths: list[StrokePaths] = []
        self._positions, self.link_ends = [], []
        for side, (drawing, rect) in enumerate(zip(drawings, self.rects, strict=True)):
            transform = ViewTransform.fit_drawings(drawings, rect)
            colour = get_signature_colours(colours)[side]
            highlight = StrokeLayer(
                _extract_differing_points(alignment, side, drawing),
                [get_highlight_colour(colours)],
                _HIGHLIGHT_WIDTH_PX,
                fixed_width=True,
            )
            self.paths.insert(0, StrokePaths(highlight, transform))
            self.paths.append(
                StrokePaths(StrokeLayer(drawing, [colour], self._pen_width), transform)
            )
            self._positions.append(transform.map_points(drawing.points))
            self.link_ends.append(self._positions[side][get_path_indices(alignment, side)])

    def paint_links(self, painter: QPainter) -> None:
        """Paint the links of evenly spaced warping path steps."""
        count = len(self._alignment.path)
        link_colour = QColor(self._colours.outline)
        link_colour.setAlphaF(0.45)
        for step in np.unique(np.linspace(0, count - 1, _MAX_LINK_COUNT).round().astype(int)):
            self.paint_link(painter, step, link_colour, 0.8)

    def paint_annotations(self, painter: QPainter, show_vertices: bool) -> None:
        """Paint the segment numbers and, if `show_vertices`, the vertices."""
        for side, sequence in enumerate(self._sequences if show_vertices else ()):
            positions = self._positions[side][sequence.vertices]
            stroke = sequence.signature.stroke[sequence.vertices]
            paint_vertices(painter, positions, stroke, self._colours.text, self._pen_width + 1.5)
        sides = (1,) if self._arrangement is Arrangement.OVERLAID else (0, 1)
        obstacles = np.vstack(
            [points[:: 1 + len(points) // _MAX_OBSTACLE_COUNT] for points in self._positions]
        )
        for number, segment in enumerate(find_numbered_segments(self._alignment), 1):
            peak_step = segment.start + int(self._alignment.differences[segment].argmax())
            for side in sides:
                target = self.link_ends[side][peak_step]
                position = _find_badge_position(target, obstacles, self._bounds)
                self._paint_badge(painter, QPointF(*position), QPointF(*target), number)
                obstacles = np.vstack([obstacles, position + _BADGE_DIRECTIONS * _BADGE_PX / 2])

    def paint_link(self, painter: QPainter, step: int, colour: QColor | str, width: float) -> None:
        """Paint the line that joins the two signatures at warping path `step`."""
        start, end = (QPointF(*ends[step]) for ends in self.link_ends)
        middle = (start + end) / 2
        if self._arrangement is Arrangement.SIDE_BY_SIDE:
            rect = self.rects[0]
            is_above = middle.y() < rect.center().y()
            rise = _LINK_CURVATURE * (end.x() - start.x()) * (-1 if is_above else 1)
            middle.setY(min(max(middle.y() + rise, rect.top()), rect.bottom()))
        path = QPainterPath(start)
        path.quadTo(middle, end)
        painter.strokePath(path, create_round_pen(colour, width))

    def _paint_badge(
        self, painter: QPainter, centre: QPointF, target: QPointF, number: int
    ) -> None:
        painter.setPen(create_round_pen(self._colours.warning, 1))
        painter.drawLine(centre, target)
        painter.setPen(create_round_pen(self._colours.warning, _BADGE_PX))
        painter.drawPoint(centre)
        painter.setPen(QColor(self._colours.surface))
        painter.setFont(create_small_font(bold=True))
        box = QRectF(0, 0, _BADGE_PX, _BADGE_PX)
        box.moveCenter(centre)
        painter.drawText(box, Qt.AlignmentFlag.AlignCenter, str(number))


def get_signature_colours(colours: ColourScheme) -> tuple[str, str]:
    """Return the colours of the first and the second signature."""
    return colours.series[0], colours.series[3]


def get_highlight_colour(colours: ColourScheme) -> str:
    """Return the yellow that marks differing segments in the theme `colours`."""
    return "#ffdf8a" if QColor(colours.surface).lightnessF() > 0.5 else "#66501a"


def choose_arrangement(alignment: Alignment, bounds: QRectF) -> Arrangement:
    """Return the side-by-side or stacked arrangement, whichever gives the larger scale."""
    drawings = [
        StrokePoints.from_signature(alignment.first.signature),
        StrokePoints.from_signature(alignment.second.signature),
    ]
    return max(
        (Arrangement.STACKED, Arrangement.SIDE_BY_SIDE),
        key=lambda arrangement: (
            ViewTransform.fit_drawings(drawings, _split_bounds(bounds, arrangement)[0]).scale
        ),
    )


def _find_badge_position(target: FloatArray, obstacles: FloatArray, bounds: QRectF) -> FloatArray:
    """Return the nearest position around `target` clear of `obstacles`, or else the clearest."""
    candidates = np.vstack(
        [target + _BADGE_DIRECTIONS * distance for distance in _BADGE_DISTANCES_PX]
    )
    rect = bounds.adjusted(_BADGE_PX / 2, _BADGE_PX / 2, -_BADGE_PX / 2, -_BADGE_PX / 2)
    candidates = candidates.clip((rect.left(), rect.top()), (rect.right(), rect.bottom()))
    nearby = obstacles[np.abs(obstacles - target).max(axis=1) < _BADGE_DISTANCES_PX[-1] + _BADGE_PX]
    clearance = np.linalg.norm(candidates[:, None] - nearby, axis=2).min(axis=1)
    return np.asarray(candidates[np.minimum(clearance, _BADGE_PX * 0.85).argmax()])


def _extract_differing_points(
    alignment: Alignment, side: int, drawing: StrokePoints
) -> StrokePoints:
    """Return the points of `drawing` that lie in differing segments."""
    points, is_differing = get_path_indices(alignment, side), np.zeros(len(drawing), dtype=bool)
    for segment in find_differing_segments(alignment):
        is_differing[points[segment.start] : points[segment.stop - 1] + 1] = True
    stroke_ids = drawing.stroke + np.cumsum(~is_differing)  # constant within each differing run
    return StrokePoints(drawing.points[is_differing], stroke_ids[is_differing], None)


def _split_bounds(bounds: QRectF, arrangement: Arrangement) -> tuple[QRectF, QRectF]:
    """Return the rectangles of the first and the second signature."""
    inner = bounds.adjusted(_BADGE_PX, _BADGE_PX, -_BADGE_PX, -_BADGE_PX)
    offset_x = (
        (inner.width() + _SIGNATURE_GAP_PX) / 2 if arrangement is Arrangement.SIDE_BY_SIDE else 0
    )
    offset_y = (
        (inner.height() + _SIGNATURE_GAP_PX / 2) / 2 if arrangement is Arrangement.STACKED else 0
    )
    return inner.adjusted(0, 0, -offset_x, -offset_y), inner.adjusted(offset_x, offset_y, 0, 0)


def build_alignment_legend(first: str, second: str, colours: ColourScheme) -> list[LegendEntry]:
    """Return the legend entries of an alignment of signatures captioned `first` and `second`."""
    first_colour, second_colour = get_signature_colours(colours)
    return [
        LegendEntry(first, [first_colour]),
        LegendEntry(second, [second_colour]),
        LegendEntry(QCoreApplication.translate("Alignment", "Same place"), [colours.outline], 1),
        LegendEntry(
            QCoreApplication.translate("Alignment", "Differs"), [get_highlight_colour(colours)], 11
        ),
    ]


class AlignmentView(QWidget):
    """An alignment with its legend. The first signature is on the left or on top."""

    def __init__(self) -> None:
        super().__init__()
        self.canvas = AlignmentCanvas(self.tr("Alignment of the two signatures"))
        self._legend = Legend()
        self._captions = ("", "")
        self.setLayout(create_column((self.canvas, 1), self._legend, gap=SMALL_GAP_PX))
        get_theme().changed.connect(self._update_legend)

    def show_alignment(
        self, alignment: Alignment | None, first: str = "", second: str = ""
    ) -> None:
        """Show `alignment` with the captions `first` and `second`, or nothing if it is None."""
        self.canvas.alignment, self.canvas.step = alignment, None
        self._captions = (first, second)
        self.canvas.invalidate_cache()
        self._update_legend()

    def _update_legend(self) -> None:
        has_alignment = self.canvas.alignment is not None
        self._legend.show_entries(
            *(build_alignment_legend(*self._captions, get_theme().colours) if has_alignment else ())
        )


class AlignmentCanvas(StrokeWidget):
    """Paints an alignment with a cursor. An `arrangement` of None selects the best fit.

    Call `invalidate_cache` after changing `arrangement` or `show_vertices`.
    """

    step_hovered = Signal(int)  # a step of the warping path

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.alignment: Alignment | None = None
        self.arrangement: Arrangement | None = None
        self.show_vertices = False
        self.step: int | None = None
        self._figure: AlignmentFigure | None = None
        self.setMouseTracking(True)
        self.step_hovered.connect(self.set_step)

    def set_step(self, step: int) -> None:
        """Move the cursor to warping path `step`."""
        self.step = step
        self.update()

    def invalidate_cache(self) -> None:
        self._figure = None
        super().invalidate_cache()

    def build_paths(self) -> list[StrokePaths]:
        if self.alignment is None:
            return []
        arrangement = self.arrangement or choose_arrangement(self.alignment, self.bounds)
        self._figure = AlignmentFigure(
            self.alignment, self.bounds, get_theme().colours, arrangement
        )
        return self._figure.paths

    def paint_content(self, painter: QPainter, cache: RenderCache) -> None:
        if self._figure is None:
            return
        cache.paint_static_layer(painter, self._figure.paint_links)
        cache.paint_paths(painter, opacity=DIMMED_INK_OPACITY if self.show_vertices else 1)
        cache.paint_static_layer(painter, self._paint_annotations)
        if self.step is not None:
            colours = get_theme().colours
            self._figure.paint_link(painter, self.step, colours.text, 1.5)
            for link_ends in self._figure.link_ends:
                paint_marker(painter, QPointF(*link_ends[self.step]), colours.text, colours.surface)

    def _paint_annotations(self, painter: QPainter) -> None:
        assert self._figure is not None
        self._figure.paint_annotations(painter, self.show_vertices)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._figure is not None:
            link_ends = self._figure.link_ends
            index = find_nearest_point(np.vstack(link_ends), event.position(), _HIT_RADIUS_PX)
            if index is not None:
                self.step_hovered.emit(index % len(link_ends[0]))
