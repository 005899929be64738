"""The Replay pane: one signature beside its graphs, measures, strokes, points or details."""

from collections.abc import Callable, Hashable, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtGui import QShowEvent, QStandardItemModel
from PySide6.QtWidgets import QCheckBox, QComboBox, QHeaderView, QStackedWidget, QWidget

from signenrol.signature.model import HOVER
from signenrol.ui.common.buttons import IconButton, SegmentedControl
from signenrol.ui.common.formatting import isolate_bidi
from signenrol.ui.common.layout import (
    GAP_PX,
    SMALL_GAP_PX,
    STRETCH,
    create_column,
    create_row,
    create_scroll_area,
)
from signenrol.ui.common.panels import Banner, Card, EmptyState
from signenrol.ui.common.tables import DataTable, TableColumn
from signenrol.ui.common.tasks import BackgroundTask
from signenrol.ui.common.theme import Severity, get_theme
from signenrol.ui.plots.frame_budget import start_budget
from signenrol.ui.plots.legend import Legend
from signenrol.ui.review.measurement_tables import MeasureView, StrokeView
from signenrol.ui.review.playback_data import (
    Colouring,
    ColourMode,
    PlaybackData,
    colour_by_hmm_state,
    colour_by_pressure,
    colour_by_speed,
    load_playback_data,
)
from signenrol.ui.review.playhead import PlaybackControls, Playhead
from signenrol.ui.review.property_grid import PropertyGrid
from signenrol.ui.review.replay_canvas import ReplayCanvas
from signenrol.ui.review.replay_graphs import ReplayGraphs
from signenrol.ui.review.signature_export_dialog import SignatureExportDialog
from signenrol.ui.review.signature_items import SignatureComboBox, SignatureItem

_ROW_HEIGHT_PX = 30
_TIMED_VIEW_COUNT = 3  # The first views need timestamps.
_OPTIONAL_CHANNELS = {1: "t", 4: "pressure", 6: "tilt_x", 7: "tilt_y", 8: "stamps"}  # by column


class PointTable(DataTable[int]):
    """The raw points, with the playhead as the selected row. Unrecorded channels are hidden."""

    def __init__(self, playhead: Playhead) -> None:
        self._playhead = playhead
        super().__init__(
            self.tr("Points"),
            TableColumn(self.tr("Point"), lambda point_index: str(point_index + 1), 68),
            TableColumn(self.tr("Time (s)"), self._create_formatter("t", ".3f"), 78),
            TableColumn("x", self._create_formatter("x", "z.7g"), 82),
            TableColumn("y", self._create_formatter("y", "z.7g"), 82),
            TableColumn(self.tr("Pressure"), self._create_formatter("pressure", ".3f"), 78),
            TableColumn(self.tr("Stroke"), self._format_stroke, 68),
            TableColumn(self.tr("Tilt x (°)"), self._create_formatter("tilt_x", ".1f"), 84),
            TableColumn(self.tr("Tilt y (°)"), self._create_formatter("tilt_y", ".1f"), 84),
            TableColumn(self.tr("Stamp (ms)"), self._create_formatter("stamps", "d"), 120),
        )
        self.verticalHeader().setDefaultSectionSize(_ROW_HEIGHT_PX)
        self.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.horizontalHeader().setStretchLastSection(True)
        self.selection_changed.connect(self._on_selection_changed)
        playhead.position_changed.connect(self._select_playhead_row)

    def reset_rows(self) -> None:
        """Show the playhead's signature."""
        data = self._playhead.data
        self.set_rows(range(0 if data is None else len(data.signature)))
        for column_index, channel in _OPTIONAL_CHANNELS.items():
            is_absent = data is None or getattr(data.signature, channel) is None
            self.setColumnHidden(column_index, is_absent)
        self._select_playhead_row()

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._select_playhead_row()

    def _create_formatter(self, name: str, format_spec: str) -> Callable[[int], str]:
        """Return a function that formats one point's value of the channel `name`."""

        def format_value(point_index: int) -> str:
            data = self._playhead.data
            values = None if data is None else getattr(data.signature, name)
            return "" if values is None else format(values[point_index], format_spec)

        return format_value

    def _format_stroke(self, point_index: int) -> str:
        assert self._playhead.data is not None
        stroke = int(self._playhead.data.signature.stroke[point_index])
        return self.tr("Air") if stroke == HOVER else str(stroke + 1)

    def _on_selection_changed(self) -> None:
        if self.selected_row not in (None, self._playhead.point_index):
            self._playhead.seek_to_point(self.currentIndex().row())

    def _select_playhead_row(self) -> None:
        if self.isVisible() and self.rows and self.selected_row != self._playhead.point_index:
            self.selectRow(self._playhead.point_index)


class ReplayPane(QWidget):
    """Selects a signature and replays it."""

    def __init__(self) -> None:
        super().__init__()
        self.playhead = Playhead(self)
        self.signature_box = SignatureComboBox(self.tr("Signature to replay"))
        self.canvas = ReplayCanvas(self.playhead)
        self.graphs, self.point_table = ReplayGraphs(self.playhead), PointTable(self.playhead)
        self.measure_view, self.stroke_view = MeasureView(), StrokeView(self.playhead)
        self._load_task, self._colouring_task = BackgroundTask(self), BackgroundTask(self)
        self._banner, self._legend, self._property_grid = Banner(), Legend(), PropertyGrid()
        self._controls = PlaybackControls(self.playhead)
        self.setLayout(
            create_row((self._build_canvas_card(), 1), (self._build_data_card(), 1), gap=GAP_PX + 4)
        )
        self.signature_box.activated.connect(self._load_selected_item)
        get_theme().changed.connect(self._update_legend)
        self._show_data(None)

    def _build_canvas_card(self) -> Card:
        self._colour_mode_box = QComboBox()
        self._colour_mode_box.setAccessibleName(self.tr("Colour of the ink"))
        mode_names = (self.tr("By speed"), self.tr("By pressure"), self.tr("By HMM portion"))
        self._colour_mode_box.addItems([self.tr("Plain"), *mode_names])
        self._colour_mode_box.setCurrentIndex(list(ColourMode).index(ColourMode.SPEED))
        self._preferred_mode = ColourMode.SPEED
        self._colour_mode_box.activated.connect(self._on_colour_mode_activated)
        self._vertices_checkbox = QCheckBox(self.tr("Vertices"))
        self._hover_checkbox = QCheckBox(self.tr("In the air"))
        self._hover_checkbox.setToolTip(self.tr("The pen's path between strokes"))
        for checkbox in (self._vertices_checkbox, self._hover_checkbox):
            checkbox.toggled.connect(self._apply_view_options)
        toolbar = create_row((self.signature_box, 1), self._colour_mode_box, gap=SMALL_GAP_PX)
        options = create_row(
            (self._legend, 1), self._vertices_checkbox, self._hover_checkbox, gap=SMALL_GAP_PX
        )
        return Card(
            toolbar, self._banner, (self.canvas, 1), options, self._controls, margin=GAP_PX + 4
        )

    def _build_data_card(self) -> Card:
        names = (
            self.tr("Graphs"),
            self.tr("Measures"),
            self.tr("Strokes"),
            self.tr("Points"),
            self.tr("Capture"),
        )
        self._view_selector = SegmentedControl(self.tr("Data to show"), *names)
        self._view_selector.index_changed.connect(self._update_view)
        self._untimed_notice = EmptyState(
            "clock",
            self.tr("This ink has no time"),
            self.tr("It can be looked at, but not replayed, enrolled or verified."),
        )
        self._view_stack = QStackedWidget()
        details = create_scroll_area(
            create_column(self._property_grid, STRETCH, margin=SMALL_GAP_PX)
        )
        timed_views = (self.graphs, self.measure_view, self.stroke_view)
        for view in (*timed_views, self.point_table, details, self._untimed_notice):
            self._view_stack.addWidget(view)
        self._export_button = IconButton(
            "export", self.tr("Export this signature…"), self._open_export_dialog
        )
        toolbar = create_row(self._view_selector, STRETCH, self._export_button, gap=0)
        return Card(toolbar, (self._view_stack, 1), margin=GAP_PX + 4)

    def set_items(self, items: Sequence[SignatureItem], key: Hashable = None) -> None:
        """Replace the items, and show the one with `key` or else the current one."""
        self.signature_box.set_items(items)
        if key is not None:
            self.signature_box.select_key(key)
        self._load_selected_item()

    def clear(self) -> None:
        """Remove all items."""
        self.set_items(())

    def _load_selected_item(self) -> None:
        self._load_task.cancel()
        self._banner.clear()
        if self.playhead.data is not None:
            self._show_data(None)
        item = self.signature_box.selected_item
        self._export_button.setVisible(bool(item and item.export_signature))
        if item is not None:
            self._load_task.run(
                partial(load_playback_data, item), self._show_data, self._banner.show_error
            )

    def _show_data(self, data: PlaybackData | None) -> None:
        start_budget()
        self.point_table.set_rows(())
        self.playhead.set_data(data)
        self._controls.reset_controls()
        self.graphs.reset_graphs()
        self.point_table.reset_rows()
        for view in (self.measure_view, self.stroke_view):
            view.show_motion(None if data is None else data.motion)
        self._property_grid.show_properties(() if data is None else data.properties)
        self._vertices_checkbox.setEnabled(data is not None and data.motion is not None)
        self._hover_checkbox.setEnabled(data is not None and len(data.hover_drawing) > 0)
        self.canvas.reset_zoom()
        self._update_view()
        self._update_colouring()

    def _update_view(self) -> None:
        data = self.playhead.data
        needs_time = self._view_selector.current_index < _TIMED_VIEW_COUNT
        if needs_time and data is not None and data.motion is None:
            self._view_stack.setCurrentWidget(self._untimed_notice)
        else:
            self._view_stack.setCurrentIndex(self._view_selector.current_index)

    def _open_export_dialog(self) -> None:
        if (item := self.signature_box.selected_item) and item.export_signature:
            SignatureExportDialog(self, item.label, item.export_signature, self._on_exported).open()

    def _on_exported(self, path: Path) -> None:
        text = self.tr("The signature is saved as {0}.").format(isolate_bidi(path.name))
        self._banner.show_message(text, Severity.SUCCESS)

    def _apply_view_options(self) -> None:
        self.canvas.show_vertices = self._vertices_checkbox.isChecked()
        self.canvas.show_hover = self._hover_checkbox.isChecked()
        self.canvas.invalidate_cache()

    def _on_colour_mode_activated(self, index: int) -> None:
        self._preferred_mode = list(ColourMode)[index]
        self._update_colouring()

    def _update_colouring(self) -> None:
        """Compute the preferred colouring, or else the plain one, in the background."""
        self._colouring_task.cancel()
        self._show_colouring(Colouring())
        data, item = self.playhead.data, self.signature_box.selected_item
        if data is None or item is None:
            return
        functions, model = _get_colouring_functions(data, item), self._colour_mode_box.model()
        assert isinstance(model, QStandardItemModel)
        for index, mode in enumerate(ColourMode):
            model.item(index).setEnabled(mode in functions)
        mode = self._preferred_mode if self._preferred_mode in functions else ColourMode.PLAIN
        self._colour_mode_box.setCurrentIndex(list(ColourMode).index(mode))
        self._colouring_task.run(functions[mode], self._show_colouring, self._banner.show_error)

    def _show_colouring(self, colouring: Colouring) -> None:
        self.canvas.colouring = colouring
        self.canvas.invalidate_cache()
        self._update_legend()

    def _update_legend(self) -> None:
        self._legend.show_entries(*self.canvas.colouring.build_legend(get_theme().colours))


def _get_colouring_functions(
    data: PlaybackData, item: SignatureItem
) -> dict[ColourMode, Callable[[], Colouring]]:
    """Return the function that computes each colouring available for `data`."""
    functions: dict[ColourMode, Callable[[], Colouring]] = {ColourMode.PLAIN: Colouring}
    if data.motion is not None:
        functions[ColourMode.SPEED] = partial(colour_by_speed, data)
    if data.drawing.pressure is not None:
        functions[ColourMode.PRESSURE] = partial(colour_by_pressure, data)
    if (load_states := item.load_hmm_states) is not None:
        functions[ColourMode.HMM_STATE] = lambda: colour_by_hmm_state(data, load_states())
    return functions
