"""A DET plot with the security levels marked, above a table of their error rates."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple, override

import numpy as np
from PySide6.QtCore import QCoreApplication
from PySide6.QtWidgets import QGridLayout, QWidget

from signenrol.arrays import FloatArray
from signenrol.domain.rates import OperatingPoint, list_rate_rows
from signenrol.evaluation.metrics import (
    DET_RATE_LIMITS,
    compute_det_coordinates,
    compute_normal_deviates,
    get_det_ticks,
)
from signenrol.ui.common import record_labels
from signenrol.ui.common.labels import Label, TextRole
from signenrol.ui.common.layout import GAP_PX, create_column
from signenrol.ui.plots.plot import Plot
from signenrol.verifier.constants import SecurityLevel

_LEVEL_SYMBOLS = dict(zip(SecurityLevel, ("t", "o", "s"), strict=True))
_ROW_GAP_PX = 1
_MIN_PLOT_HEIGHT_PX = 240  # tick labels overlap below this


class DetCurve(NamedTuple):
    """A named DET curve."""

    name: str
    false_accepts: FloatArray
    false_rejects: FloatArray


class LevelTable(QWidget):
    """The error rates, with one column for each security level."""

    def __init__(self) -> None:
        super().__init__()
        self._grid = QGridLayout(self)
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._grid.setHorizontalSpacing(GAP_PX)
        self._grid.setVerticalSpacing(_ROW_GAP_PX)

    def show_levels(
        self, levels: Mapping[SecurityLevel, OperatingPoint], active_level: SecurityLevel | None
    ) -> None:
        """Show the rates of `levels`, with `active_level` marked as in force."""
        for label in self.findChildren(Label):
            label.hide()
            label.deleteLater()
        titles = record_labels.list_level_titles(active_level)
        rows = [(self.tr("Level"), *titles), *list_rate_rows(levels)]
        for row_index, row in enumerate(rows):
            for column_index, text in enumerate(row):
                is_detail = row[0].startswith(" ")
                role: TextRole = (
                    "caption"
                    if is_detail or not row_index
                    else "strong"
                    if column_index
                    else "body"
                )
                self._grid.addWidget(Label(text, role, wrap=False), row_index, column_index)


class DetPlot(Plot):
    """Plots `curves` and the operating points in `levels` on normal deviate axes."""

    def __init__(self) -> None:
        super().__init__(QCoreApplication.translate("DetPlot", "Trade-off between the two errors"))
        self.set_labels(self.tr("Wrongly accepted (%)"), self.tr("Wrongly rejected (%)"))
        self.curves: Sequence[DetCurve] = ()
        self.levels: Mapping[SecurityLevel, OperatingPoint] = {}
        self.setMinimumHeight(_MIN_PLOT_HEIGHT_PX)
        for side in ("bottom", "left"):
            self.item.getAxis(side).setTicks([get_det_ticks()])
        limits = compute_normal_deviates(DET_RATE_LIMITS).tolist()
        self.item.setRange(xRange=limits, yRange=limits, padding=0.02)

    @override
    def draw_items(self) -> None:
        colours = self.colours
        self.legend.setBrush(colours.surface)  # opaque, to hide the grid behind the text
        # The grid is one NaN-separated line, because each plot item costs about 1 ms.
        ticks = [coordinate for coordinate, _ in get_det_ticks()]
        tick_coordinates = np.repeat(ticks, 3)
        line_ends = np.tile([*compute_normal_deviates(DET_RATE_LIMITS), np.nan], len(ticks))
        self.add_line(
            np.r_[tick_coordinates, line_ends],
            np.r_[line_ends, tick_coordinates],
            colours.border,
            width=1,
        )
        for index, curve in enumerate(self.curves):
            x, y = compute_det_coordinates(curve.false_accepts, curve.false_rejects)
            self.add_line(x, y, colours.series[index], dashed=index > 0, name=curve.name)
        for level, (accepts, rejects, *_) in self.levels.items():
            if accepts is not None and rejects is not None:
                x, y = compute_normal_deviates([accepts]), compute_normal_deviates([rejects])
                self.add_points(
                    x, y, colours.text, _LEVEL_SYMBOLS[level], 11, record_labels.format_level(level)
                )


class ErrorRatePanel(QWidget):
    """A `DetPlot` above a `LevelTable`."""

    def __init__(self) -> None:
        super().__init__()
        self.plot = DetPlot()
        self._table = LevelTable()
        self.setLayout(create_column((self.plot, 1), self._table))

    def show_error_rates(
        self,
        curves: Sequence[DetCurve],
        levels: Mapping[SecurityLevel, OperatingPoint],
        active_level: SecurityLevel | None,
    ) -> None:
        """Show `curves` and `levels`; the table is hidden if `levels` is empty."""
        self.plot.curves, self.plot.levels = curves, levels
        self.plot.redraw_items()
        self._table.show_levels(levels, active_level)
        self._table.setVisible(bool(levels))
