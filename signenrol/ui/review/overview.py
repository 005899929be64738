"""Scatter plots of all signers' entropy against complexity and against variability."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
from PySide6.QtCore import QPointF, Qt, Signal
from PySide6.QtWidgets import QGraphicsItem

from signenrol.arrays import FloatArray, IntArray
from signenrol.domain.signer_row import SignerRow
from signenrol.quality.model import EntropyCategory, EntropyPrototypes
from signenrol.ui.common.labels import ElidedLabel
from signenrol.ui.common.layout import GAP_PX, SMALL_GAP_PX, create_column
from signenrol.ui.common.panels import Card
from signenrol.ui.common.record_labels import CATEGORY_SEVERITIES, format_category, format_signer
from signenrol.ui.common.theme import get_theme
from signenrol.ui.plots.frame_budget import defer_call
from signenrol.ui.plots.legend import Legend, LegendEntry
from signenrol.ui.plots.plot import Plot

_SYMBOLS = {
    EntropyCategory.LOW: ("o", "●"),
    EntropyCategory.MEDIUM: ("s", "■"),
    EntropyCategory.HIGH: ("t1", "▲"),
}
_GRID_SIZE = (60, 40)  # Each cell is about one marker wide.
_MAX_UNDECIMATED_COUNT = 300  # With more signers, markers shrink and are decimated.
_X_AXIS_FIELDS = ("complexity", "variability")


@dataclass(frozen=True, eq=False, repr=False)
class ScatterData:
    """The plotted values of `rows`. Build it on a worker thread."""

    rows: Sequence[SignerRow]
    entropy: FloatArray
    measures: tuple[FloatArray, ...]
    visible_indices: tuple[IntArray, ...]  # one array per measure

    @classmethod
    def from_rows(cls, rows: Sequence[SignerRow]) -> ScatterData:
        """Return the values of `rows`, decimated if there are many."""
        entropy = np.array([row.entropy for row in rows])
        measures = tuple(np.array([getattr(row, name) for row in rows]) for name in _X_AXIS_FIELDS)
        return cls(rows, entropy, measures, tuple(_decimate_points(x, entropy) for x in measures))


def _decimate_points(x: FloatArray, y: FloatArray) -> IntArray:
    """Return the indices of the points to plot: all of a few, or else one per grid cell."""
    if len(x) <= _MAX_UNDECIMATED_COUNT:
        return np.arange(len(x))
    columns, rows = (
        np.round(values / (np.ptp(values) or 1) * cell_count)
        for values, cell_count in zip((x, y), _GRID_SIZE, strict=True)
    )
    return np.unique(columns + 1j * rows, return_index=True)[1]


class OverviewPanel(Card):
    """Both scatter plots. Listed signers are coloured by category, and the others are grey."""

    open_requested = Signal(object)  # a SignerRow

    def __init__(self) -> None:
        super().__init__(gap=SMALL_GAP_PX, margin=GAP_PX)
        self.plots: list[_ScatterPlot] = []
        self._highlighted: SignerRow | None = None
        self._legend, self._caption = Legend(), ElidedLabel("", "caption")
        self._plot_layouts = [create_column(), create_column()]
        self.body.addWidget(self._legend)
        for layout in self._plot_layouts:
            layout.addStretch()
            self.body.addLayout(layout, 1)
        self.body.addWidget(self._caption)
        self._update_caption(None)
        self._update_legend()
        get_theme().changed.connect(self._update_legend)

    def show_signers(
        self, all_signers: ScatterData, listed_signers: ScatterData, prototypes: EntropyPrototypes
    ) -> None:
        """Plot `all_signers` and `listed_signers`, with the category boundaries of `prototypes`."""
        self._plot_data = (all_signers, listed_signers), prototypes
        self._update_plot(0)

    def highlight_signer(self, row: SignerRow | None) -> None:
        """Circle `row` in both plots; None clears the highlight."""
        self._highlighted = row
        for plot in self.plots:
            plot.highlight_signer(row)

    def _update_plot(self, measure_index: int) -> None:
        """Build or redraw one plot, and defer the next step: each takes a frame or more."""
        if measure_index == len(self.plots):
            self._add_plot(measure_index)
        else:
            plot = self.plots[measure_index]
            plot.scatter_data, plot.prototypes = self._plot_data
            plot.redraw_items()
            measure_index += 1
        if measure_index < len(_X_AXIS_FIELDS):
            defer_call(self, partial(self._update_plot, measure_index))

    def _add_plot(self, measure_index: int) -> None:
        name, x_label = (
            (self.tr("Entropy against complexity"), self.tr("Complexity (counts)")),
            (self.tr("Entropy against variability"), self.tr("Variability (DTW)")),
        )[measure_index]
        plot = _ScatterPlot(name, x_label, measure_index)
        plot.highlight_signer(self._highlighted)
        plot.signer_hovered.connect(self._update_caption)
        plot.open_requested.connect(self.open_requested)
        self.plots.append(plot)
        self._plot_layouts[measure_index].addWidget(plot, 1)

    def _update_caption(self, row: SignerRow | None) -> None:
        hint = self.tr("Click a point to open that signer")
        self._caption.setText(hint if row is None else format_signer(row))

    def _update_legend(self) -> None:
        get_colour = get_theme().colours.get_foreground
        self._legend.show_entries(
            *(
                LegendEntry(
                    format_category(category),
                    [get_colour(CATEGORY_SEVERITIES[category])],
                    symbol=symbol,
                )
                for category, (_, symbol) in _SYMBOLS.items()
            )
        )


class _ScatterPlot(Plot):
    """Entropy against one measure."""

    signer_hovered = Signal(object)
    open_requested = Signal(object)

    def __init__(self, name: str, x_label: str, measure_index: int) -> None:
        super().__init__(name, x_label, self.tr("Entropy (bit/s)"))
        self.scatter_data: tuple[ScatterData, ScatterData] | None = None  # all, listed
        self.prototypes: EntropyPrototypes | None = None
        self._measure_index = measure_index
        self._highlighted: SignerRow | None = None
        self.mouse_moved.connect(self._on_mouse_moved)
        self.clicked.connect(self._on_clicked)
        self.draw_items()

    def highlight_signer(self, row: SignerRow | None) -> None:
        """Circle `row`; None clears the highlight."""
        self._highlighted = row
        rows = [] if row is None else [row]
        x = [getattr(signer, _X_AXIS_FIELDS[self._measure_index]) for signer in rows]
        self._highlight_marker.setData(x, [signer.entropy for signer in rows])

    def draw_items(self) -> None:
        if (
            self.scatter_data is not None
            and self.prototypes is not None
            and self.scatter_data[0].rows
        ):
            all_signers, listed_signers = self.scatter_data
            size = 9 if len(all_signers.rows) <= _MAX_UNDECIMATED_COUNT else 5
            max_y = max(all_signers.entropy.max(), self.prototypes.high)
            max_x = all_signers.measures[self._measure_index].max()
            self.item.setRange(xRange=(0, max_x * 1.1), yRange=(0, max_y * 1.12), padding=0)
            for boundary in self.prototypes.boundaries:
                self.add_horizontal_line(boundary)
            if len(listed_signers.rows) < len(all_signers.rows):
                self._add_markers(
                    all_signers,
                    all_signers.visible_indices[self._measure_index],
                    self.colours.border,
                    "o",
                    size,
                )
            visible_indices = listed_signers.visible_indices[self._measure_index]
            categories = np.array(
                [listed_signers.rows[index].category for index in visible_indices], dtype=str
            )
            for category, (symbol, _) in _SYMBOLS.items():
                colour = self.colours.get_foreground(CATEGORY_SEVERITIES[category])
                self._add_markers(
                    listed_signers, visible_indices[categories == category], colour, symbol, size
                )
        self._highlight_marker = self.add_points([], [], self.colours.text, size=18, hollow=True)
        self.highlight_signer(self._highlighted)

    def _add_markers(
        self, data: ScatterData, indices: IntArray, colour: str, symbol: str, size: int
    ) -> None:
        x, y = data.measures[self._measure_index][indices], data.entropy[indices]
        points = self.add_points(x, y, colour, symbol, size)
        points.setCacheMode(QGraphicsItem.CacheMode.DeviceCoordinateCache)

    def _find_signer_at(self, position: QPointF) -> SignerRow | None:
        """Return the signer at `position`, preferring listed signers, or None."""
        for data in reversed(self.scatter_data or ()):
            index = self.find_nearest_point(
                data.measures[self._measure_index], data.entropy, position
            )
            if index is not None:
                return data.rows[index]
        return None

    def _on_mouse_moved(self, position: QPointF) -> None:
        row = self._find_signer_at(position)
        shapes = Qt.CursorShape
        self.view.setCursor(shapes.ArrowCursor if row is None else shapes.PointingHandCursor)
        self.signer_hovered.emit(row)

    def _on_clicked(self, position: QPointF) -> None:
        if (row := self._find_signer_at(position)) is not None:
            self.open_requested.emit(row)
