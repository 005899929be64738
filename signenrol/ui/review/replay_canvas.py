"""Paints a signature up to the playhead over a faint copy of the rest, with zoom and pan."""

import numpy as np
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter, QResizeEvent, QWheelEvent

from signenrol.ui.common.theme import get_theme
from signenrol.ui.plots.ink_view import RenderCache, StrokeWidget, compute_pen_width
from signenrol.ui.plots.strokes import (
    StrokeLayer,
    StrokePaths,
    ViewTransform,
    create_round_pen,
    find_nearest_point,
    paint_marker,
    paint_vertices,
)
from signenrol.ui.review.playback_data import Colouring
from signenrol.ui.review.playhead import Playhead

_UNWRITTEN_OPACITY = 0.16
_ZOOM_STEP, _MAX_ZOOM = 1.25, 40.0
_HIT_RADIUS_PX = 24
_PAN_PX = 40
_PAN_OFFSETS = {
    Qt.Key.Key_Left: QPointF(_PAN_PX, 0),
    Qt.Key.Key_Right: QPointF(-_PAN_PX, 0),
    Qt.Key.Key_Up: QPointF(0, _PAN_PX),
    Qt.Key.Key_Down: QPointF(0, -_PAN_PX),
}
_ZOOM_KEY_STEPS = {
    Qt.Key.Key_Plus: 1,
    Qt.Key.Key_Equal: 1,
    Qt.Key.Key_Minus: -1,
    Qt.Key.Key_0: -100,
}


class ReplayCanvas(StrokeWidget):
    """A signature up to the playhead, with zoom and pan.

    Call `invalidate_cache` after changing `colouring`, `show_vertices` or `show_hover`.
    """

    def __init__(self, playhead: Playhead) -> None:
        super().__init__(self.tr("Replay of the signature"))
        self.setToolTip(self.tr("Click to move the cursor. Scroll, or press + and −, to zoom."))
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.colouring = Colouring()
        self.show_vertices = self.show_hover = False
        self._playhead = playhead
        self._transform = ViewTransform(1.0, 0.0, 0.0)
        self._zoom = 1.0
        self._drag_position = QPointF()
        playhead.position_changed.connect(self.update)

    def reset_zoom(self) -> None:
        """Show the whole signature."""
        self._zoom = 1.0
        self.invalidate_cache()

    def build_paths(self) -> list[StrokePaths]:
        data, colours = self._playhead.data, get_theme().colours
        if data is None:
            return []
        if self._zoom == 1:
            self._transform = ViewTransform.fit_drawings([data.drawing], self.bounds)
        palette, width = self.colouring.build_palette(colours), compute_pen_width(self.bounds)
        paths = StrokePaths(
            StrokeLayer(data.drawing, palette, width, self.colouring.colour_indices),
            self._transform,
        )
        hover_paths = (
            [StrokePaths(StrokeLayer(data.hover_drawing, [colours.outline], 1), self._transform)]
            if self.show_hover
            else []
        )
        self._written_cache = RenderCache(self, [paths])
        self._hover_cache = RenderCache(self, hover_paths)
        return [paths]

    def paint_content(self, painter: QPainter, cache: RenderCache) -> None:
        data = self._playhead.data
        point_index = self._playhead.point_index
        colours = get_theme().colours
        if data is None:
            return
        self._hover_cache.paint_paths(painter)
        point_count = int(np.searchsorted(data.pen_down_indices, point_index, "right"))
        if point_count == len(data.drawing):
            cache.paint_paths(painter)
        else:
            cache.paint_paths(painter, opacity=_UNWRITTEN_OPACITY)
            self._written_cache.paint_paths(painter, cache.paths[0].count_curves(point_count))
        if self.show_vertices:
            cache.paint_static_layer(painter, self._paint_vertices)
        signature = data.signature
        position = QPointF(
            *self._transform.map_points(
                np.array([signature.x[point_index], signature.y[point_index]])
            )
        )
        colour = colours.text if signature.stroke[point_index] >= 0 else colours.outline
        paint_marker(painter, position, colour, colours.surface)
        if self.hasFocus():
            painter.setPen(create_round_pen(colours.info, 2))
            painter.drawRoundedRect(self.rect().adjusted(1, 1, -1, -1), 8, 8)

    def _paint_vertices(self, painter: QPainter) -> None:
        data = self._playhead.data
        if data is not None and data.motion is not None:
            resampled, vertices = data.motion.resampled, data.motion.vertices
            positions = self._transform.map_points(
                np.column_stack([resampled.x, resampled.y])[vertices]
            )
            colours = get_theme().colours
            colour = colours.series[1] if self.colouring.colour_indices is None else colours.text
            paint_vertices(painter, positions, resampled.stroke[vertices], colour, 5.5)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.reset_zoom()

    def wheelEvent(self, event: QWheelEvent) -> None:
        self._zoom_by(event.angleDelta().y() / 120, event.position())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key = Qt.Key(event.key())
        if key in _ZOOM_KEY_STEPS:
            self._zoom_by(_ZOOM_KEY_STEPS[key], self.bounds.center())
        elif key in _PAN_OFFSETS and self._zoom > 1:
            self._pan_by(_PAN_OFFSETS[key])
        elif key == Qt.Key.Key_Space:
            self._playhead.toggle_playback()
        else:
            super().keyPressEvent(event)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._drag_position = event.position()
        self._seek_to_position(event.position())

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._zoom > 1:
            self._pan_by(event.position() - self._drag_position)
            self._drag_position = event.position()
        else:
            self._seek_to_position(event.position())

    def _seek_to_position(self, position: QPointF) -> None:
        if (data := self._playhead.data) is not None:
            index = find_nearest_point(
                self._transform.map_points(data.drawing.points), position, _HIT_RADIUS_PX
            )
            if index is not None:
                self._playhead.seek_to_point(int(data.pen_down_indices[index]))

    def _pan_by(self, offset: QPointF) -> None:
        self._transform = self._transform.translate_by(offset)
        self.invalidate_cache()

    def _zoom_by(self, steps: float, anchor: QPointF) -> None:
        zoom = min(max(self._zoom * _ZOOM_STEP**steps, 1.0), _MAX_ZOOM)
        self._transform, self._zoom = self._transform.zoom_at(zoom / self._zoom, anchor), zoom
        self.invalidate_cache()
