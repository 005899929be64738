"""Themed pyqtgraph base classes. They have no context menu: its export bypasses the audit log."""

from html import escape
from typing import Any

import numpy as np
import pyqtgraph as pg
from numpy.typing import ArrayLike
from PySide6.QtCore import QPointF, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QGuiApplication,
    QMouseEvent,
    QPaintEvent,
    QTextOption,
    QWheelEvent,
)
from PySide6.QtWidgets import QGraphicsItem, QWidget

from signenrol.ui.common.layout import create_column
from signenrol.ui.common.theme import ColourScheme, get_theme
from signenrol.ui.plots.curves import TimeCurve
from signenrol.ui.plots.fonts import SMALL_TEXT_PX, create_small_font, format_tick
from signenrol.ui.plots.frame_budget import start_budget
from signenrol.ui.plots.strokes import find_nearest_point

_MIN_SIZE_PX = (160, 80)
_HIT_RADIUS_PX = 14
_TWO_LINE_LABEL_WIDTH_PX = 120
_AXIS_WIDTH_PX = 74  # Fixed, so that the time axes of stacked plots align.


class Plot(QWidget):
    """A themed plot. Subclasses add items in `draw_items` and call `redraw_items` on new data.

    `item` is the pyqtgraph PlotItem. The mouse signals carry positions in data coordinates.
    """

    mouse_moved = Signal(QPointF)
    clicked = Signal(QPointF)
    wheel_turned = Signal(QPointF, float)  # position, wheel steps

    def __init__(self, name: str, x_label: str = "", y_label: str = "") -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.labels = {"bottom": x_label, "left": y_label}
        self.view = _PlotView(self)
        self.item = self.view.getPlotItem()
        self.item.layout.setContentsMargins(1, SMALL_TEXT_PX // 2, 1, 1)  # for the top tick label
        self.item.hideButtons()
        self.item.disableAutoRange()
        self.item.setMouseEnabled(False, False)
        self.legend = self.item.addLegend(offset=(-8, 4), labelTextSize=f"{SMALL_TEXT_PX}px")
        self.legend.setEnabled(False)  # A click on an entry would hide its series.
        self.setLayout(create_column(self.view))
        self.setMinimumSize(*_MIN_SIZE_PX)
        self._apply_style()
        get_theme().changed.connect(self._on_theme_changed)

    @property
    def colours(self) -> ColourScheme:
        """The colours of the current theme."""
        return get_theme().colours

    def draw_items(self) -> None:
        """Set the axis ranges and add the items, which last until the next `redraw_items`."""

    def redraw_items(self) -> None:
        """Remove all items and call `draw_items`."""
        old_items = list(self.item.items)
        self.item.clear()
        for item in old_items:  # The garbage collector could destroy them on any thread.
            item.deleteLater()
        self.draw_items()

    def set_labels(self, x_label: str, y_label: str) -> None:
        """Set the axis labels. An axis with an empty label is hidden."""
        labels = {"bottom": x_label, "left": y_label}
        if labels != self.labels:
            self.labels = labels
            self._apply_style()

    def create_pen(self, colour: str, width: float, **options: object) -> Any:
        """Return a pen `width` logical pixels wide; pyqtgraph itself counts device pixels."""
        return pg.mkPen(colour, width=width * self.devicePixelRatioF(), **options)

    def add_line(
        self,
        x: ArrayLike,
        y: ArrayLike,
        colour: str,
        width: float = 2,
        dashed: bool = False,
        name: str | None = None,
    ) -> Any:
        """Add and return a line through `x` and `y`, with a gap at each NaN."""
        style = Qt.PenStyle.DashLine if dashed else Qt.PenStyle.SolidLine
        line = pg.PlotCurveItem(
            np.asarray(x, float),
            np.asarray(y, float),
            pen=self.create_pen(colour, width, style=style),
            connect="finite",
            antialias=True,
            name=name and escape(name),
        )
        if not dashed:
            line.setSegmentedLineMode("on")  # Qt strokes a long, wide path very slowly
        self.item.addItem(line)
        return line

    def add_points(
        self,
        x: ArrayLike,
        y: ArrayLike,
        colour: str,
        symbol: str = "o",
        size: float = 9,
        name: str | None = None,
        hollow: bool = False,
    ) -> Any:
        """Add and return markers of one `symbol` and `colour`; `size` is in pixels."""
        points = pg.ScatterPlotItem(
            x=np.asarray(x, float),
            y=np.asarray(y, float),
            symbol=symbol,
            size=size,
            pen=self.create_pen(colour, 1.6) if hollow else None,
            brush=None if hollow else QColor(colour),
            antialias=True,
            name=name and escape(name),
        )
        self.item.addItem(points)
        return points

    def add_horizontal_line(self, value: float) -> None:
        """Add a dashed horizontal line at y = `value`."""
        pen = self.create_pen(self.colours.outline, 1, dash=(5, 4))
        self.item.addItem(pg.InfiniteLine(value, angle=0, pen=pen))

    def add_text(
        self,
        x: float,
        y: float,
        text: str,
        colour: str | None = None,
        anchor: tuple[float, float] = (0.5, 1),
    ) -> Any:
        """Add and return a plain-text label at the data coordinates `x`, `y`."""
        label = pg.TextItem(text, colour or self.colours.muted, anchor=anchor)
        label.setFont(create_small_font())
        label.setPos(x, y)
        self.item.addItem(label, ignoreBounds=True)
        return label

    def find_nearest_point(self, x: ArrayLike, y: ArrayLike, position: QPointF) -> int | None:
        """Return the index of the point within the hit radius of `position`, or None."""
        pixel_width, pixel_height = self.item.vb.viewPixelSize()
        offsets = (
            np.subtract(x, position.x()) / pixel_width,
            np.subtract(y, position.y()) / pixel_height,
        )
        return find_nearest_point(np.column_stack(offsets), QPointF(), _HIT_RADIUS_PX)

    def _on_theme_changed(self) -> None:
        self._apply_style()
        self.redraw_items()

    def _apply_style(self) -> None:
        """Apply the theme's colours and fonts, and the axis labels."""
        colours = self.colours
        self.view.setBackground(colours.surface)
        self.legend.setLabelTextColor(colours.text)
        for side, label in self.labels.items():
            axis = self.item.getAxis(side)
            axis.setVisible(bool(label))
            axis.showLabel(False)  # A visible label would still get an SI prefix.
            axis.enableAutoSIPrefix(False)
            axis.setPen(colours.outline)
            axis.setTextPen(colours.muted)
            axis.setStyle(tickFont=create_small_font(), tickLength=4, maxTickLevel=0, tickAlpha=255)
            html = escape(label).replace("\n", "<br>")
            axis.setLabel(html, color=colours.muted, **{"font-size": f"{SMALL_TEXT_PX}px"})
            if "\n" in label:  # Qt centres lines only within a fixed width.
                document = axis.label.document()
                document.setDefaultTextOption(QTextOption(Qt.AlignmentFlag.AlignHCenter))
                document.setTextWidth(_TWO_LINE_LABEL_WIDTH_PX)
                axis.resizeEvent()


class _PlotView(pg.PlotWidget):  # type: ignore[misc]
    """Forwards mouse events to its `Plot`, so pyqtgraph's scene and export menu never get them."""

    def __init__(self, plot: Plot) -> None:
        super().__init__(plot, enableMenu=False)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.NoContextMenu)
        self.setAcceptDrops(False)
        self.viewport().setAcceptDrops(False)

    def paintEvent(self, event: QPaintEvent) -> None:
        start_budget()
        super().paintEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self.parent().mouse_moved.emit(self._map_to_data(event))
        event.ignore()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self.parent().clicked.emit(self._map_to_data(event))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        event.accept()

    def wheelEvent(self, event: QWheelEvent) -> None:
        self.parent().wheel_turned.emit(self._map_to_data(event), event.angleDelta().y() / 120)
        event.ignore()

    def _map_to_data(self, event: QMouseEvent | QWheelEvent) -> QPointF:
        scene_position = self.mapToScene(event.position().toPoint())
        return QPointF(self.getPlotItem().vb.mapSceneToView(scene_position))


class TimePlot(Plot):
    """A plot of curves over time. Moving a cursor does not repaint the curves."""

    seek_requested = Signal(float)  # seconds, on a click or a drag

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.time_range = (0.0, 1.0)
        axis = self.item.getAxis("left")
        axis.setWidth(_AXIS_WIDTH_PX)
        axis.tickStrings = lambda values, _scale, _spacing: [*map(format_tick, values)]
        self.clicked.connect(self._request_seek)
        self.mouse_moved.connect(self._on_mouse_moved)

    def add_curve(self, curve: TimeCurve, colour: str, dashed: bool = False) -> None:
        """Add the part of `curve` that lies in `time_range`."""
        line = self.add_line(*curve.downsample_range(*self.time_range), colour, 1.5, dashed)
        line.setCacheMode(QGraphicsItem.CacheMode.DeviceCoordinateCache)

    def add_cursor(self, colour: str, seconds: float) -> Any:
        """Add and return a vertical line at `seconds`."""
        cursor = pg.InfiniteLine(seconds, pen=self.create_pen(colour, 1.5))
        self.item.addItem(cursor, ignoreBounds=True)
        return cursor

    def redraw_items(self) -> None:
        self.item.setXRange(*self.time_range, padding=0.01)
        super().redraw_items()

    def _on_mouse_moved(self, position: QPointF) -> None:
        if QGuiApplication.mouseButtons() & Qt.MouseButton.LeftButton:
            self._request_seek(position)

    def _request_seek(self, position: QPointF) -> None:
        self.seek_requested.emit(position.x())
