"""Dialogs for enrolling a directory of writers: progress, cancellation and a summary."""

from contextlib import suppress
from pathlib import Path
from threading import Event

from PySide6.QtWidgets import QLineEdit, QProgressBar, QWidget

from signenrol.errors import SignenrolError
from signenrol.formats.corpus import find_writers
from signenrol.formats.errors import AmbiguousFileError
from signenrol.formats.options import ReadOptions
from signenrol.services.bulk_enrolment import (
    BulkEnrolmentEntry,
    BulkEnrolmentStatus,
    BulkEnrolmentSummary,
    enrol_directory,
)
from signenrol.ui.common.buttons import Button
from signenrol.ui.common.context import AppContext
from signenrol.ui.common.dialogs import Dialog
from signenrol.ui.common.fields import create_field
from signenrol.ui.common.file_dialogs import select_file
from signenrol.ui.common.labels import ElidedLabel, Label
from signenrol.ui.common.layout import create_row
from signenrol.ui.common.panels import Banner, MetricView
from signenrol.ui.common.record_labels import format_category
from signenrol.ui.common.tables import DataTable, TableColumn
from signenrol.ui.common.tasks import BackgroundTask, ProgressCallback
from signenrol.ui.common.theme import Severity
from signenrol.ui.review.bundle_dialogs import TABLE_DIALOG_SIZE_PX
from signenrol.ui.review.read_options_dialog import ReadOptionsDialog, try_read_signature

_MAX_PROBLEMS_SHOWN = 3


class BulkEnrolmentDialog(Dialog):
    """Scans `directory`, shows its writer count, and enrols the writers on confirmation."""

    def __init__(self, parent: QWidget, context: AppContext, directory: Path) -> None:
        self._page, self._context, self._directory = parent, context, directory
        self._options, self._cancel_event = ReadOptions(), Event()
        self._status_label = Label(self.tr("Looking for writers…"))
        self._consent_edit = QLineEdit()
        self._names_path: Path | None = None
        self._names_label = ElidedLabel(self.tr("Each is named after their reference."), "muted")
        names_button = Button(self.tr("Names from a CSV file…"), self._select_names_file)
        names_button.setToolTip(self.tr("It needs the columns “reference” and “name”."))
        self._progress_bar = QProgressBar(textVisible=False)
        self._progress_bar.setAccessibleName(self.tr("Writers done"))
        hint = self.tr("Stored with each writer: where and how they agreed to be enrolled.")
        super().__init__(
            parent,
            self.tr("Enrol a folder of writers"),
            ElidedLabel(directory.name, "muted"),
            self._status_label,
            create_field(self.tr("Consent"), self._consent_edit, hint),
            create_row(names_button, (self._names_label, 1)),
            self._progress_bar,
            action=self.tr("Enrol"),
            on_action=self._start_enrolment,
        )
        self._progress_bar.hide()
        self._enrol_task = BackgroundTask(self)
        self._enrol_task.disable_while_busy(self.action_button, self._consent_edit, names_button)
        self._enrol_task.busy_changed.connect(self._on_busy_changed)
        self._enrol_task.progress_changed.connect(self._show_progress)
        self._start_scan(self._options)

    def reject(self) -> None:
        """Close or, during enrolment, stop after the current writer."""
        if self._enrol_task.is_busy:
            self._cancel_event.set()
            self.cancel_button.setEnabled(False)
        else:
            super().reject()

    def _select_names_file(self) -> None:
        select_file(self, self.tr("Choose the names"), "CSV (*.csv *.txt)", self._set_names_path)

    def _set_names_path(self, path: Path) -> None:
        self._names_path = path
        self._names_label.setText(path.name)

    def _start_scan(self, options: ReadOptions) -> None:
        self._options, directory = options, self._directory
        self.task.run(
            lambda: _scan_directory(directory, options),
            self._on_scan_finished,
            self._on_scan_failed,
        )

    def _on_scan_finished(self, result: tuple[int, AmbiguousFileError | None]) -> None:
        writer_count, ambiguity = result
        text = self.tr("Writers found: {0:,}. Each is enrolled from their first ten genuine files.")
        self._status_label.setText(
            text.format(writer_count) if writer_count or not ambiguity else ambiguity.problem
        )
        self.action_button.setEnabled(writer_count > 0)
        self._consent_edit.setFocus()
        if ambiguity is not None:
            ReadOptionsDialog(self, ambiguity, self._options, self._start_scan).open()

    def _on_scan_failed(self, message: str) -> None:
        self._status_label.hide()
        self.action_button.setEnabled(False)
        self.banner.show_error(message)

    def _start_enrolment(self) -> None:
        session, consent = self._context.session, self._consent_edit.text().strip()
        if not consent:
            self.banner.show_error(self.tr("Say how these writers gave their consent."))
            return
        directory, options, is_cancelled = self._directory, self._options, self._cancel_event.is_set
        names_path = self._names_path

        def enrol_writers(progress_callback: ProgressCallback) -> BulkEnrolmentSummary:
            return enrol_directory(
                session, directory, consent, progress_callback, is_cancelled, options, names_path
            )

        self.banner.clear()
        self._enrol_task.run_with_progress(
            enrol_writers, self._on_enrolment_finished, self._on_enrolment_failed
        )

    def _on_busy_changed(self, busy: bool) -> None:
        self._progress_bar.setVisible(busy)
        self.cancel_button.setText(self.tr("Stop") if busy else self.tr("Cancel"))
        self.cancel_button.setEnabled(True)

    def _show_progress(self, completed_count: int, total: int) -> None:
        self._progress_bar.setRange(0, total)
        self._progress_bar.setValue(completed_count)
        self._status_label.setText(
            self.tr("{0:,} of {1:,} writers done.").format(completed_count, total)
        )
        self._context.activity_reported.emit()

    def _on_enrolment_failed(self, message: str) -> None:
        self._cancel_event.clear()
        self.banner.show_error(message)
        self._context.signers_changed.emit()

    def _on_enrolment_finished(self, summary: BulkEnrolmentSummary) -> None:
        self.accept()
        self._context.signers_changed.emit()
        BulkSummaryDialog(self._page, summary).open()


def _scan_directory(directory: Path, options: ReadOptions) -> tuple[int, AmbiguousFileError | None]:
    """Return the writer count, and any ambiguity in the file names or in the first file."""
    try:
        writers = find_writers(directory, options)
    except AmbiguousFileError as ambiguity:
        return 0, ambiguity
    result = None
    with suppress(SignenrolError):  # The summary reports any other error.
        result = next((try_read_signature(path, options) for path in writers[0].genuine), None)
    return len(writers), result if isinstance(result, AmbiguousFileError) else None


class BulkSummaryDialog(Dialog):
    """Lists each writer's result, those with problems first."""

    def __init__(self, parent: QWidget, summary: BulkEnrolmentSummary) -> None:
        names = {
            BulkEnrolmentStatus.ENROLLED: self.tr("Enrolled"),
            BulkEnrolmentStatus.ALREADY_ENROLLED: self.tr("Already enrolled"),
            BulkEnrolmentStatus.FAILED: self.tr("Not enrolled"),
        }
        self.table = DataTable[BulkEnrolmentEntry](
            self.tr("Writers"),
            TableColumn(self.tr("Writer"), lambda entry: entry.customer_reference, 130),
            TableColumn(self.tr("Result"), lambda entry: names[entry.status], 140),
            TableColumn(
                self.tr("Entropy"),
                lambda entry: format_category(entry.category) if entry.category else "",
                90,
            ),
            TableColumn(self.tr("Problems"), lambda entry: " ".join(entry.problems)),
        )
        self.table.setFixedHeight(TABLE_DIALOG_SIZE_PX[1])
        self._problems_label = Label("", "caption")
        cancelled_text = self.tr("You stopped early. Enrol the folder again to do the rest.")
        super().__init__(
            parent,
            self.tr("Summary of the folder"),
            create_row(
                *(
                    MetricView(name, f"{summary.count_entries(status):,}")
                    for status, name in names.items()
                )
            ),
            Banner(cancelled_text if summary.cancelled else "", Severity.INFO),
            self.table,
            self._problems_label,
            action=self.tr("Close"),
            cancellable=False,
        )
        self.setFixedWidth(TABLE_DIALOG_SIZE_PX[0])
        self.table.selection_changed.connect(self._show_problems)
        self.table.set_rows(sorted(summary.entries, key=lambda entry: not entry.problems))
        self.table.selectRow(0)

    def _show_problems(self) -> None:
        problems = () if self.table.selected_row is None else self.table.selected_row.problems
        lines = list(problems[-_MAX_PROBLEMS_SHOWN:])
        if len(problems) > len(lines):
            lines.insert(
                0, self.tr("The last {0} of {1} problems:").format(len(lines), len(problems))
            )
        self._problems_label.setText("\n".join(lines))
