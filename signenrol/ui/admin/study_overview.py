"""The site study's volunteers, and how many more an interval needs."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QComboBox, QLineEdit, QProgressBar, QStackedWidget, QWidget

from signenrol.domain.study import SIGNATURES_PER_STAGE, StudyStage, Volunteer
from signenrol.services.study import (
    StudyProgress,
    VolunteerRow,
    erase_study_data,
    get_study_progress,
)
from signenrol.services.study_visit import StudyVisit
from signenrol.ui.admin.active_calibration import SIDE_PANEL_WIDTH_PX
from signenrol.ui.common.buttons import Button
from signenrol.ui.common.context import AppContext
from signenrol.ui.common.dialogs import Dialog
from signenrol.ui.common.fields import create_field
from signenrol.ui.common.labels import ElidedLabel, Label
from signenrol.ui.common.layout import (
    LARGE_GAP_PX,
    STRETCH,
    create_column,
    create_row,
    create_scroll_area,
)
from signenrol.ui.common.panels import Banner, Card, EmptyState, MetricView, create_divider
from signenrol.ui.common.tables import DataTable, TableColumn
from signenrol.ui.common.tasks import BackgroundTask
from signenrol.ui.common.theme import Severity

_MARGINS = (0.03, 0.02, 0.015, 0.01, 0.005)
_DEFAULT_MARGIN_INDEX = 1
_COUNT_WIDTH_PX, _NEXT_STEP_WIDTH_PX = 90, 230


class StudyOverview(QWidget):
    """Lists the volunteers, starts their visits and erases them."""

    visit_started = Signal(object)  # a StudyVisit
    measurement_requested = Signal()

    def __init__(self, context: AppContext) -> None:
        super().__init__()
        self._context, self.banner = context, Banner()
        self._load_task, self._visit_task = BackgroundTask(self), BackgroundTask(self)
        self.table = DataTable[VolunteerRow](
            self.tr("Volunteers"),
            TableColumn(self.tr("Volunteer"), lambda row: row.volunteer.name),
            TableColumn(self.tr("Next step"), self._format_next_step, _NEXT_STEP_WIDTH_PX),
            TableColumn(
                self.tr("Imitated"), lambda row: str(row.received_forgery_count), _COUNT_WIDTH_PX
            ),
        )
        hint = self.tr(
            "Each volunteer makes up a signature, writes it on two days, and then imitates a "
            "colleague’s. No customer’s signature is shown."
        )
        self._list_stack = QStackedWidget()
        self._list_stack.addWidget(Card(EmptyState("people", self.tr("No volunteers yet"), hint)))
        self._list_stack.addWidget(self.table)
        self._erase_button = Button(self.tr("Erase…"), self._confirm_volunteer_erasure)
        self._continue_button = Button(self.tr("Continue"), self._continue_visit, "primary")
        add_button = Button(self.tr("Add a volunteer…"), self._prompt_for_name, icon="plus")
        buttons = create_row(add_button, STRETCH, self._erase_button, self._continue_button)
        volunteer_column = create_column(self.banner, (self._list_stack, 1), buttons)
        self.setLayout(
            create_row(self._build_side_panel(), (volunteer_column, 1), gap=LARGE_GAP_PX - 4)
        )
        self.table.selection_changed.connect(self._update_buttons)
        self.table.activated.connect(self._continue_button.click)
        self._update_buttons()

    def _build_side_panel(self) -> Card:
        self._margin_box = QComboBox()
        for margin in _MARGINS:
            self._margin_box.addItem(
                self.tr("±{0:g} percentage points").format(100 * margin), margin
            )
        self._margin_box.setCurrentIndex(_DEFAULT_MARGIN_INDEX)
        self._margin_box.currentIndexChanged.connect(self.load_progress)
        self._complete_metric = MetricView(self.tr("Volunteers complete"))
        self._missing_metric = MetricView(self.tr("More needed"))
        self._progress_bar = QProgressBar(textVisible=False)
        self._progress_bar.setAccessibleName(self.tr("Progress of the study"))
        self._explanation_label = Label("", "muted")
        self._erase_all_button = Button(
            self.tr("Erase the whole study…"), partial(self._confirm_erasure, None)
        )
        self._measure_button = Button(self.tr("Measure the study"), self.measurement_requested.emit)
        content = create_column(
            create_field(self.tr("95% interval of false accepts"), self._margin_box),
            create_divider(),
            create_row((self._complete_metric, 1), (self._missing_metric, 1)),
            self._progress_bar,
            self._explanation_label,
            STRETCH,
        )
        panel = Card(
            (create_scroll_area(content), 1),
            self._erase_all_button.expand_horizontally(),
            self._measure_button.expand_horizontally(),
        )
        panel.setFixedWidth(SIDE_PANEL_WIDTH_PX)
        return panel

    def showEvent(self, event: QShowEvent) -> None:
        self.load_progress()

    def load_progress(self) -> None:
        """Reload the volunteers and the estimate in the background."""
        work = partial(get_study_progress, self._context.session, self._margin_box.currentData())
        self._load_task.run(work, self._show_progress, self.banner.show_error)

    def _show_progress(self, progress: StudyProgress) -> None:
        selected_index = self.table.currentIndex().row()
        self.table.set_rows(progress.rows)
        self.table.selectRow(min(max(selected_index, 0), len(progress.rows) - 1))
        self._list_stack.setCurrentIndex(int(bool(progress.rows)))
        self._complete_metric.value_label.setText(f"{progress.complete_count:,}")
        self._missing_metric.value_label.setText(f"{progress.missing_count:,}")
        self._progress_bar.setMaximum(progress.required_count)
        self._progress_bar.setValue(progress.required_count - progress.missing_count)
        explanation = self.tr(
            "A volunteer is complete once they have signed on two days and been imitated {0} "
            "times. This interval takes about {1:,}, and fitting your own thresholds takes {2}."
        )
        self._explanation_label.setText(
            explanation.format(
                SIGNATURES_PER_STAGE, progress.required_count, progress.calibration_count
            )
        )

    def _format_next_step(self, row: VolunteerRow) -> str:
        volunteer, task = row.volunteer, row.task
        if task is None:
            if not volunteer.has_completed(StudyStage.SECOND_DAY):
                return self.tr("Come back on another day")
            is_finished = volunteer.has_completed(StudyStage.FORGERY)
            return self.tr("Finished") if is_finished else self.tr("Wait for a colleague")
        if volunteer.has_completed(StudyStage.FORGERY) and not task.completed_count:
            return self.tr("May imitate another")
        text = {
            StudyStage.FIRST_DAY: self.tr("First day: {0} of {1}"),
            StudyStage.SECOND_DAY: self.tr("Second day: {0} of {1}"),
            StudyStage.FORGERY: self.tr("Imitations: {0} of {1}"),
        }[task.stage]
        return text.format(task.completed_count, SIGNATURES_PER_STAGE)

    def _update_buttons(self) -> None:
        row = self.table.selected_row
        self._erase_button.setEnabled(row is not None)
        self._continue_button.setEnabled(row is not None and row.task is not None)
        for button in (self._erase_all_button, self._measure_button):
            button.setEnabled(bool(self.table.rows))

    def _prompt_for_name(self) -> None:
        name_edit, session = QLineEdit(), self._context.session
        dialog: Dialog = Dialog(
            self,
            self.tr("Add a volunteer"),
            Label(self.tr("They read the study’s consent text first. A nickname will do.")),
            create_field(self.tr("Name"), name_edit),
            action=self.tr("Start"),
            on_action=lambda: dialog.run_task(
                partial(StudyVisit, session, name_edit.text()), self.visit_started.emit
            ),
        )
        dialog.open()
        name_edit.setFocus()

    def _continue_visit(self) -> None:
        if row := self.table.selected_row:
            work = partial(StudyVisit, self._context.session, row.volunteer.name, row.volunteer.id)
            self._visit_task.run(work, self.visit_started.emit, self.banner.show_error)

    def _confirm_volunteer_erasure(self) -> None:
        if row := self.table.selected_row:
            self._confirm_erasure(row.volunteer)

    def _confirm_erasure(self, volunteer: Volunteer | None) -> None:
        """Confirm, then erase `volunteer`, or the whole study if it is None."""
        work = partial(erase_study_data, self._context.session, volunteer.id if volunteer else None)
        text = self.tr(
            "The signatures and their imitations are erased for good. An installed calibration "
            "stays, and earlier backups still hold the data."
        )
        dialog: Dialog = Dialog(
            self,
            self.tr("Erase this volunteer?") if volunteer else self.tr("Erase the whole study?"),
            *([ElidedLabel(volunteer.name, "muted")] if volunteer else []),
            Label(text),
            action=self.tr("Erase"),
            on_action=lambda: dialog.run_task(work, self._on_erased),
            danger=True,
        )
        dialog.open()

    def _on_erased(self, failed_paths: list[Path]) -> None:
        self.banner.clear()
        if failed_paths:
            text = self.tr("These snapshots could not be changed; delete them: {0}")
            paths = ", ".join(map(str, failed_paths))
            self.banner.show_message(text.format(paths), Severity.WARNING)
        self.load_progress()
