"""Speed, acceleration, pressure and angle over time, with the playhead as their cursor."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import QPointF
from PySide6.QtWidgets import QWidget

from signenrol.signature.model import HOVER
from signenrol.ui.common.labels import ElidedLabel
from signenrol.ui.common.layout import SMALL_GAP_PX, create_column
from signenrol.ui.common.record_details import format_significant
from signenrol.ui.common.theme import get_theme
from signenrol.ui.plots.curves import TimeCurve
from signenrol.ui.plots.frame_budget import defer_call
from signenrol.ui.plots.legend import Legend, LegendEntry
from signenrol.ui.plots.plot import TimePlot
from signenrol.ui.review.playback_data import MotionData
from signenrol.ui.review.playhead import Playhead

_ZOOM_STEP = 1.3
_MIN_TIME_RANGE_S = 0.2


class ReplayGraphs(QWidget):
    """Four stacked graphs.

    The wheel zooms their time axis, which then scrolls with the playhead.
    """

    def __init__(self, playhead: Playhead) -> None:
        super().__init__()
        self._playhead = playhead
        self._graphs: list[_ReplayGraph] = []
        self._time_range = (0.0, _MIN_TIME_RANGE_S)
        self._legend = Legend()
        self._readout = ElidedLabel("", "caption")
        self._column = create_column(self._readout, self._legend, gap=SMALL_GAP_PX)
        self.setLayout(self._column)
        playhead.position_changed.connect(self._on_position_changed)
        get_theme().changed.connect(self._update_legend)
        defer_call(self, self._add_graph)

    def reset_graphs(self) -> None:
        """Show the whole of the playhead's signature."""
        self._update_legend()
        self._update_readout()
        if self._playhead.data is None:
            self._set_time_range(0.0, 0.0)
        else:  # The graphs are already empty, and a long signature takes a frame to draw in each.
            self._time_range = (0.0, max(self._playhead.duration, _MIN_TIME_RANGE_S))
            defer_call(self, partial(self._draw_graphs_from, 0))

    def _draw_graphs_from(self, index: int) -> None:
        """Draw graph `index`, and defer the following ones."""
        if index < len(self._graphs):
            self._graphs[index].set_time_range(self._time_range)
            defer_call(self, partial(self._draw_graphs_from, index + 1))

    def _add_graph(self) -> None:
        """Build the next graph, and defer the following ones."""
        graph_type, stretch = _GRAPH_TYPES[len(self._graphs)]
        graph = graph_type(self._playhead)
        self._column.insertWidget(1 + len(self._graphs), graph, stretch)
        self._graphs.append(graph)
        graph.wheel_turned.connect(self._on_wheel_turned)
        graph.set_time_range(self._time_range)
        if len(self._graphs) < len(_GRAPH_TYPES):
            defer_call(self, self._add_graph)

    def _update_legend(self) -> None:
        data = self._playhead.data
        count = 0 if data is None or data.motion is None else 1 + len(data.motion.tilts)
        names = (self.tr("Direction of travel"), self.tr("Tilt x"), self.tr("Tilt y"))
        named = zip(names[:count], get_theme().colours.series, strict=False)
        self._legend.show_entries(*(LegendEntry(name, [colour]) for name, colour in named))

    def _set_time_range(self, start: float, length: float) -> None:
        """Show `length` seconds from `start`, clamped to the signature."""
        duration = max(self._playhead.duration, _MIN_TIME_RANGE_S)
        length = min(max(length, _MIN_TIME_RANGE_S), duration)
        start = min(max(start, 0.0), duration - length)
        self._time_range = (start, start + length)
        for graph in self._graphs:
            graph.set_time_range(self._time_range)

    def _on_wheel_turned(self, position: QPointF, wheel_steps: float) -> None:
        (start, stop), factor = self._time_range, _ZOOM_STEP**-wheel_steps
        self._set_time_range(
            position.x() - (position.x() - start) * factor, (stop - start) * factor
        )

    def _on_position_changed(self) -> None:
        (start, stop), seconds = self._time_range, self._playhead.seconds
        if stop - start < self._playhead.duration and not start <= seconds <= stop:
            self._set_time_range(seconds - (stop - start) / 10, stop - start)
        for graph in self._graphs:
            graph.cursor_line.setValue(seconds)
        self._update_readout()

    def _update_readout(self) -> None:
        """Show the values at the playhead as text."""
        data, seconds = self._playhead.data, self._playhead.seconds
        if data is None or (motion := data.motion) is None:
            parts = []
        elif data.signature.stroke[self._playhead.point_index] == HOVER:
            parts = [self.tr("The pen is in the air")]
        else:
            speed = format_significant(motion.speed.get_value_at(seconds))
            parts = [self.tr("Speed {0} {1}/s").format(speed, motion.unit)]
            if motion.pressure is not None:
                parts.append(
                    self.tr("pressure {0:.0f}%").format(motion.pressure.get_value_at(seconds))
                )
            parts.append(
                self.tr("direction {0:z.0f}°").format(motion.direction.get_value_at(seconds))
            )
        self._readout.setText(" · ".join(parts))


class _ReplayGraph(TimePlot):
    """A time plot whose cursor is the playhead."""

    def __init__(self, name: str, playhead: Playhead) -> None:
        super().__init__(name)
        self.playhead = playhead
        self.seek_requested.connect(playhead.seek_to_time)

    def prepare_curves(self, motion: MotionData) -> Sequence[TimeCurve]:
        """Set the axes for `motion`, and return the curves to plot."""
        raise NotImplementedError

    def set_time_range(self, time_range: tuple[float, float]) -> None:
        """Redraw for `time_range`, a start and a stop in seconds."""
        self.time_range = time_range
        self.redraw_items()

    def draw_items(self) -> None:
        data = self.playhead.data
        curves = () if data is None or data.motion is None else self.prepare_curves(data.motion)
        for curve, colour in zip(curves, self.colours.series, strict=False):
            self.add_curve(curve, colour)
        self.cursor_line = self.add_cursor(self.colours.text, self.playhead.seconds)


class _SpeedGraph(_ReplayGraph):
    def __init__(self, playhead: Playhead) -> None:
        super().__init__(self.tr("Speed over time"), playhead)

    def prepare_curves(self, motion: MotionData) -> Sequence[TimeCurve]:
        self.set_labels("", self.tr("Speed\n({0}/s)").format(motion.unit))
        # A slow signature must not fill the graph as a fast one does.
        self.item.setYRange(0, max(motion.speed.max_value, motion.speed_scale))
        return [motion.speed]


class _AccelerationGraph(_ReplayGraph):
    def __init__(self, playhead: Playhead) -> None:
        super().__init__(self.tr("Acceleration over time"), playhead)

    def prepare_curves(self, motion: MotionData) -> Sequence[TimeCurve]:
        self.set_labels("", self.tr("Acceleration\n({0}/s²)").format(motion.unit))
        self.item.setYRange(0, motion.acceleration.max_value or 1.0)
        return [motion.acceleration]


class _PressureGraph(_ReplayGraph):
    def __init__(self, playhead: Playhead) -> None:
        super().__init__(self.tr("Pressure over time"), playhead)
        self.set_labels("", self.tr("Pressure\n(%)"))
        self.item.setYRange(0, 100)

    def prepare_curves(self, motion: MotionData) -> Sequence[TimeCurve]:
        self.setVisible(motion.pressure is not None)
        return [] if motion.pressure is None else [motion.pressure]


class _AngleGraph(_ReplayGraph):
    def __init__(self, playhead: Playhead) -> None:
        super().__init__(self.tr("Angle over time"), playhead)
        self.set_labels(self.tr("Time (s)"), self.tr("Angle\n(°)"))
        self.item.setYRange(-180, 180)
        self.item.getAxis("left").setTickSpacing(180, 180)

    def prepare_curves(self, motion: MotionData) -> Sequence[TimeCurve]:
        return [motion.direction, *motion.tilts]


# Each with its stretch factor.
_GRAPH_TYPES = ((_SpeedGraph, 6), (_AccelerationGraph, 6), (_PressureGraph, 5), (_AngleGraph, 8))
