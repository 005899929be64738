"""Widgets that paint signatures, scaled to fit and in the theme's colours."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import QRectF, QSize, Qt
from PySide6.QtGui import QPainter, QPaintEvent, QPixmap
from PySide6.QtWidgets import QSizePolicy, QWidget

from signenrol.arrays import IntArray
from signenrol.signature.model import Signature
from signenrol.ui.common.theme import get_theme
from signenrol.ui.plots.frame_budget import defer_call, is_budget_exhausted
from signenrol.ui.plots.strokes import (
    DIMMED_INK_OPACITY,
    StrokeLayer,
    StrokePaths,
    StrokePoints,
    ViewTransform,
    paint_vertices,
)
lazy from signenrol.services.comparison import FeatureSequence

_CURVES_PER_BATCH = 100
_MARGIN_PX = 10
_MIN_PEN_WIDTH_PX, _MAX_PEN_WIDTH_PX = 1.4, 3.4
_SIZE_TO_PEN_WIDTH_RATIO = 130  # gives the look of a ballpoint pen


class RenderCache:
    """A transparent, widget-sized pixmap of stroke paths, rendered within the frame budget."""

    def __init__(self, widget: QWidget, paths: Sequence[StrokePaths]) -> None:
        self.paths = paths
        self._widget = widget
        self._pixmap = self._create_pixmap()
        self._rendered_count = 0
        self._static_layers: dict[Callable[[QPainter], None], QPixmap] = {}

    @property
    def is_valid(self) -> bool:
        """False after the widget's size or device pixel ratio has changed."""
        return self._pixmap.size() == self._widget.size() * self._widget.devicePixelRatioF()

    def paint_paths(
        self, painter: QPainter, curve_count: int | None = None, opacity: float = 1
    ) -> None:
        """Paint the first `curve_count` curves, or all.

        What exceeds the budget follows in later frames.
        """
        target_count = sum(map(len, self.paths)) if curve_count is None else curve_count
        if target_count < self._rendered_count:
            self._pixmap, self._rendered_count = self._create_pixmap(), 0
        while target_count > self._rendered_count and not is_budget_exhausted():
            self._render_curves(min(target_count, self._rendered_count + _CURVES_PER_BATCH))
        if target_count > self._rendered_count:
            defer_call(self._widget, self._widget.update)
        painter.setOpacity(opacity)
        painter.drawPixmap(0, 0, self._pixmap)
        painter.setOpacity(1)

    def paint_static_layer(self, painter: QPainter, paint: Callable[[QPainter], None]) -> None:
        """Paint the cached output of the method `paint`, which is called only once."""
        if paint not in self._static_layers:
            self._static_layers[paint] = self._create_pixmap()
            with QPainter(self._static_layers[paint]) as layer_painter:
                layer_painter.setRenderHint(QPainter.RenderHint.Antialiasing)
                paint(layer_painter)
        painter.drawPixmap(0, 0, self._static_layers[paint])

    def _create_pixmap(self) -> QPixmap:
        ratio = self._widget.devicePixelRatioF()
        pixmap = QPixmap(self._widget.size() * ratio)
        pixmap.setDevicePixelRatio(ratio)
        pixmap.fill(Qt.GlobalColor.transparent)
        return pixmap

    def _render_curves(self, stop: int) -> None:
        """Render the curves that are still missing, up to index `stop`."""
        with QPainter(self._pixmap) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            offset = 0
            for stroke_paths in self.paths:
                start = max(self._rendered_count - offset, 0)
                stroke_paths.paint_curves(painter, start, min(stop - offset, len(stroke_paths)))
                offset += len(stroke_paths)
        self._rendered_count = stop


def compute_pen_width(bounds: QRectF) -> float:
    """Return the nominal line width, in pixels, for a signature painted in `bounds`."""
    size = (max(bounds.width(), 0) * max(bounds.height(), 0)) ** 0.5
    return float(min(max(size / _SIZE_TO_PEN_WIDTH_RATIO, _MIN_PEN_WIDTH_PX), _MAX_PEN_WIDTH_PX))


class StrokeWidget(QWidget):
    """Base of the signature widgets.

    Subclasses implement `build_paths` and may extend `paint_content`.
    """

    def __init__(self, name: str, margin_px: int = _MARGIN_PX) -> None:
        super().__init__()
        self._margin_px = margin_px
        self.setAccessibleName(name)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.setMinimumSize(60, 40)
        self._cache: RenderCache | None = None
        get_theme().changed.connect(self.invalidate_cache)

    @property
    def bounds(self) -> QRectF:
        """The widget's rectangle without its margin."""
        margin = self._margin_px
        return QRectF(self.rect()).adjusted(margin, margin, -margin, -margin)

    def build_paths(self) -> list[StrokePaths]:
        """Return the paths for the current size, in painting order."""
        raise NotImplementedError

    def paint_content(self, painter: QPainter, cache: RenderCache) -> None:
        """Paint the widget. `cache` holds the result of `build_paths`."""
        cache.paint_paths(painter)

    def invalidate_cache(self) -> None:
        """Rebuild the paths at the next paint event."""
        self._cache = None
        self.update()

    def sizeHint(self) -> QSize:
        return QSize(240, 120)

    def paintEvent(self, event: QPaintEvent) -> None:
        if self._cache is None or not self._cache.is_valid:
            if is_budget_exhausted():
                defer_call(self, self.update)
                return
            self._cache = RenderCache(self, self.build_paths())
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            self.paint_content(painter, self._cache)


class InkView(StrokeWidget):
    """Shows one signature, optionally with its vertices."""

    def __init__(self, name: str, margin_px: int = _MARGIN_PX) -> None:
        super().__init__(name, margin_px)
        self.drawing: StrokePoints | None = None
        self._vertices: IntArray | None = None

    def show_signature(self, signature: Signature | None) -> None:
        """Show `signature`, or nothing if it is None."""
        self.show_drawing(None if signature is None else StrokePoints.from_signature(signature))

    def show_feature_sequence(self, sequence: FeatureSequence) -> None:
        """Show the signature of `sequence` with its vertices."""
        self.show_drawing(StrokePoints.from_signature(sequence.signature), sequence.vertices)

    def show_drawing(self, drawing: StrokePoints | None, vertices: IntArray | None = None) -> None:
        """Show `drawing`, marking the points whose indices are in `vertices`."""
        self.drawing, self._vertices = drawing, vertices
        self.invalidate_cache()

    def build_paths(self) -> list[StrokePaths]:
        if self.drawing is None:
            return []
        self._transform = ViewTransform.fit_drawings([self.drawing], self.bounds)
        layer = StrokeLayer(self.drawing, [get_theme().colours.ink], compute_pen_width(self.bounds))
        return [StrokePaths(layer, self._transform)]

    def paint_content(self, painter: QPainter, cache: RenderCache) -> None:
        cache.paint_paths(painter, opacity=1 if self._vertices is None else DIMMED_INK_OPACITY)
        if self.drawing is not None and self._vertices is not None:
            positions = self._transform.map_points(self.drawing.points[self._vertices])
            stroke = self.drawing.stroke[self._vertices]
            diameter = compute_pen_width(self.bounds) + 2
            paint_vertices(painter, positions, stroke, get_theme().colours.info, diameter)
