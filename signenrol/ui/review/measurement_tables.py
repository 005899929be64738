"""The Replay pane's tables of a signature's measures and of its strokes."""

from functools import partial
from operator import itemgetter

from PySide6.QtWidgets import QWidget

from signenrol.signature.measurements import StrokeMeasurements
from signenrol.ui.common.labels import Label
from signenrol.ui.common.layout import SMALL_GAP_PX, create_column
from signenrol.ui.common.measurement_labels import (
    format_stroke_caption,
    format_stroke_row,
    get_range_caption,
    list_stroke_titles,
)
from signenrol.ui.common.tables import DataTable, TableColumn
from signenrol.ui.review.playback_data import MotionData
from signenrol.ui.review.playhead import Playhead

_ROW_HEIGHT_PX = 27  # every measure fits without scrolling
_NUMBER_WIDTH_PX = 48
_RANGE_COLUMNS = (2, 3)


class MeasureView(QWidget):
    """A signature's measures against the references' range, if it has references."""

    def __init__(self) -> None:
        super().__init__()
        self.table = DataTable[tuple[str, str, str, str]](
            self.tr("Measures"),
            TableColumn(self.tr("Measure"), itemgetter(0)),
            TableColumn(self.tr("Value"), itemgetter(1), 72),
            TableColumn(self.tr("References"), itemgetter(2), 128),
            TableColumn(self.tr("Position"), itemgetter(3), 96),
        )
        self.table.verticalHeader().setDefaultSectionSize(_ROW_HEIGHT_PX)
        self._caption = Label(get_range_caption(), "caption")
        self.setLayout(create_column((self.table, 1), self._caption, gap=SMALL_GAP_PX))

    def show_motion(self, motion: MotionData | None) -> None:
        """Show the measures of `motion`, or nothing if it is None."""
        rows = () if motion is None else motion.measure_rows
        has_ranges = any(position for *_, position in rows)
        self.table.set_rows(rows)
        self._caption.setVisible(has_ranges)
        for column_index in _RANGE_COLUMNS:
            self.table.setColumnHidden(column_index, not has_ranges)


class StrokeView(QWidget):
    """A signature's strokes. Selecting one moves the playhead to its end."""

    def __init__(self, playhead: Playhead) -> None:
        super().__init__()
        self._playhead = playhead
        self.table = DataTable[StrokeMeasurements](
            self.tr("Strokes"),
            *(
                TableColumn(
                    title, partial(_format_stroke_cell, index), None if index else _NUMBER_WIDTH_PX
                )
                for index, title in enumerate(list_stroke_titles())
            ),
        )
        self.table.verticalHeader().setDefaultSectionSize(_ROW_HEIGHT_PX)
        self._caption = Label("", "caption")
        self.setLayout(create_column((self.table, 1), self._caption, gap=SMALL_GAP_PX))
        self.table.selection_changed.connect(self._seek_to_selection)

    def show_motion(self, motion: MotionData | None) -> None:
        """Show the strokes of `motion`, or nothing if it is None."""
        self.table.set_rows(() if motion is None else motion.measurements.strokes)
        self._caption.setText("" if motion is None else format_stroke_caption(motion.measurements))

    def _seek_to_selection(self) -> None:
        if (stroke := self.table.selected_row) is not None:
            self._playhead.seek_to_time(stroke.start_time + stroke.duration)


def _format_stroke_cell(column_index: int, stroke: StrokeMeasurements) -> str:
    return format_stroke_row(stroke)[column_index]
