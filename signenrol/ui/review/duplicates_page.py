"""The ranked list of possible duplicates, with a preview of the selected pair."""

from functools import partial
from uuid import UUID

from PySide6.QtCore import Signal
from PySide6.QtGui import QHideEvent, QKeySequence, QShortcut
from PySide6.QtWidgets import QProgressBar, QStackedWidget, QWidget

from signenrol.domain.duplicates import DuplicateRow
from signenrol.domain.scores import format_score
from signenrol.domain.signer_row import SignerRow
from signenrol.services.duplicate_search import search_duplicates
from signenrol.services.duplicates import dismiss_duplicate, list_duplicates
from signenrol.services.review import load_signer_details
from signenrol.ui.common.buttons import Button, IconButton
from signenrol.ui.common.context import AppContext
from signenrol.ui.common.dialogs import Dialog
from signenrol.ui.common.labels import ElidedLabel, Label
from signenrol.ui.common.layout import (
    GAP_PX,
    SMALL_GAP_PX,
    STRETCH,
    create_column,
    create_row,
    wrap_layout,
)
from signenrol.ui.common.page import create_page_header
from signenrol.ui.common.panels import Banner, Card, EmptyState
from signenrol.ui.common.record_details import format_byline
from signenrol.ui.common.record_labels import format_signer
from signenrol.ui.common.tables import DataTable, TableColumn
from signenrol.ui.common.tasks import BackgroundTask
from signenrol.ui.common.theme import Severity
from signenrol.ui.plots.ink_view import InkView
from signenrol.ui.plots.strokes import StrokePoints

_SAMPLES_SHOWN = 2
_PREVIEW_WIDTH_PX, _SCORE_WIDTH_PX, _PROGRESS_WIDTH_PX = 400, 70, 220

type _Preview = tuple[str, list[StrokePoints]]  # the enrolment's byline and first samples


class _SignerPreview(Card):
    """One signer of the selected pair, with their first samples."""

    def __init__(self, open_button: Button) -> None:
        self._name_label, self._caption = ElidedLabel("", "strong"), ElidedLabel("", "caption")
        self._views = [InkView(self.tr("Sample {0}").format(i + 1)) for i in range(_SAMPLES_SHOWN)]
        super().__init__(
            create_row((self._name_label, 1), open_button),
            self._caption,
            (create_row(*self._views), 1),
            gap=2,
            margin=GAP_PX,
        )

    def show_signer(self, signer: SignerRow | None, preview: _Preview = ("", [])) -> None:
        """Show the name of `signer` and `preview`, or nothing if `signer` is None."""
        byline, drawings = preview
        self._name_label.setText(format_signer(signer) if signer else "")
        self._caption.setText(byline)
        for index, view in enumerate(self._views):
            view.show_drawing(drawings[index] if index < len(drawings) else None)


class DuplicatesPage(QWidget):
    """Lists the stored pairs at once, and searches the signers who are new while it is open."""

    back_requested = Signal()
    compare_requested = Signal(object, object)  # two SignerRows
    open_requested = Signal(object)  # a SignerRow

    def __init__(self, context: AppContext) -> None:
        super().__init__()
        self._context, self._banner = context, Banner()
        self._list_task, self._preview_task = BackgroundTask(self), BackgroundTask(self)
        self._search_task = BackgroundTask(self)
        self.table = DataTable[DuplicateRow](
            self.tr("Possible duplicates"),
            TableColumn(
                self.tr("Score"), lambda row: format_score(row.pair.score), _SCORE_WIDTH_PX
            ),
            TableColumn(self.tr("Enrolled first"), lambda row: format_signer(row.first)),
            TableColumn(self.tr("Enrolled later"), lambda row: format_signer(row.second)),
        )
        self._results = QStackedWidget()
        self._empty_state = EmptyState("people", self.tr("No possible duplicates"))
        for widget in (QWidget(), self._build_results(), self._empty_state):
            self._results.addWidget(widget)
        self._progress_bar = QProgressBar(textVisible=False)
        self._progress_bar.setAccessibleName(self.tr("Progress of the search"))
        self._progress_bar.setFixedWidth(_PROGRESS_WIDTH_PX)
        stop_button = Button(self.tr("Stop"), self._stop_search)
        self._progress_panel = wrap_layout(create_row(self._progress_bar, stop_button))
        self._scan_button = Button(
            self.tr("Scan the whole store"), partial(self._start_search, rescan=True), icon="search"
        )
        back_button = IconButton("back", self.tr("Back to the list"), self.back_requested.emit)
        header = create_page_header(
            self.tr("Possible duplicates"),
            self.tr("One signature under two references. The most similar come first."),
            self._progress_panel,
            self._scan_button,
        )
        header.insertWidget(0, back_button)
        self.setLayout(create_column(header, self._banner, (self._results, 1)))
        self._progress_panel.hide()
        self._search_task.busy_changed.connect(self._progress_panel.setVisible)
        self._search_task.busy_changed.connect(self._scan_button.setHidden)
        self._search_task.progress_changed.connect(self._show_progress)
        self.table.selection_changed.connect(self._load_previews)
        self.table.activated.connect(self._request_comparison)
        QShortcut(QKeySequence("Esc"), self, back_button.click)

    def _build_results(self) -> QWidget:
        names = self.tr("Open the first signer"), self.tr("Open the later signer")
        self._previews = [
            _SignerPreview(IconButton("next", name, partial(self._request_signer, index)))
            for index, name in enumerate(names)
        ]
        side_panel = wrap_layout(create_column(*((preview, 1) for preview in self._previews)))
        side_panel.setFixedWidth(_PREVIEW_WIDTH_PX)
        self._count_label = Label("", "muted", wrap=False)
        buttons = create_row(
            self._count_label,
            STRETCH,
            Button(self.tr("Dismiss…"), self._confirm_dismissal),
            Button(self.tr("Compare them"), self._request_comparison, "primary"),
            gap=SMALL_GAP_PX,
        )
        return wrap_layout(create_column((create_row((self.table, 1), side_panel), 1), buttons))

    def load_pairs(self) -> None:
        """Show the stored pairs, and search any signers who have not been searched."""
        self._load_rows()
        self._start_search(rescan=False)

    def hideEvent(self, event: QHideEvent) -> None:
        """Stop the search, and remove all names and signatures, unless merely minimised."""
        if event.spontaneous():
            return
        self._search_task.cancel()
        self._list_task.cancel()
        self._results.setCurrentIndex(0)
        self.table.set_rows(())

    def _start_search(self, *, rescan: bool) -> None:
        self._banner.clear()
        self._show_progress(0, 0)
        self._empty_state.text_label.setText(self.tr("The search is still running."))
        self._search_task.run_with_progress(
            partial(search_duplicates, self._context.session, rescan=rescan),
            self._on_search_finished,
            self._banner.show_error,
        )

    def _on_search_finished(self, _: None) -> None:
        self._empty_state.text_label.setText(self.tr("Every signer has been searched."))
        self._context.signers_changed.emit()
        self._load_rows()

    def _stop_search(self) -> None:
        self._search_task.cancel()
        self._empty_state.text_label.clear()
        text = self.tr("The search was stopped, so this list may be incomplete.")
        self._banner.show_message(text, Severity.WARNING)
        self._load_rows()

    def _show_progress(self, completed: int, total: int) -> None:
        self._progress_bar.setMaximum(total)
        self._progress_bar.setValue(completed)
        self._context.activity_reported.emit()  # locking would cancel a long scan

    def _load_rows(self) -> None:
        work = partial(list_duplicates, self._context.session)
        self._list_task.run(work, self._show_rows, self._banner.show_error)

    def _show_rows(self, rows: list[DuplicateRow]) -> None:
        self._results.setCurrentIndex(1 if rows else 2)
        self._count_label.setText(self.tr("Pairs to review: {0:,}").format(len(rows)))
        if rows != self.table.rows:
            self.table.set_rows(rows)
            self.table.selectRow(0)
            self.table.setFocus()

    def _load_previews(self) -> None:
        self._preview_task.cancel()
        row = self.table.selected_row
        signers = (row.first, row.second) if row else (None, None)
        for preview, signer in zip(self._previews, signers, strict=True):
            preview.show_signer(signer)
        if row is None:
            return
        session = self._context.session

        def load_preview(signer_id: UUID) -> _Preview:
            details = load_signer_details(session, signer_id)
            samples = details.template.samples[:_SAMPLES_SHOWN]
            byline = format_byline(details.history.active_template.enrolment)
            return byline, list(map(StrokePoints.from_signature, samples))

        def show_previews(loaded: list[_Preview]) -> None:
            for preview, signer, content in zip(self._previews, signers, loaded, strict=True):
                preview.show_signer(signer, content)

        self._preview_task.run(
            lambda: list(map(load_preview, row.pair.signer_ids)),
            show_previews,
            self._banner.show_error,
        )

    def _request_signer(self, index: int) -> None:
        if row := self.table.selected_row:
            self.open_requested.emit((row.first, row.second)[index])

    def _request_comparison(self) -> None:
        if row := self.table.selected_row:
            self.compare_requested.emit(row.first, row.second)

    def _confirm_dismissal(self) -> None:
        if (row := self.table.selected_row) is None:
            return
        work = partial(dismiss_duplicate, self._context.session, *row.pair.signer_ids)
        dialog: Dialog = Dialog(
            self,
            self.tr("Dismiss this pair for good?"),
            *(ElidedLabel(format_signer(signer), "muted") for signer in (row.first, row.second)),
            Label(self.tr("It is never listed again. Both signers stay enrolled.")),
            action=self.tr("Dismiss"),
            on_action=lambda: dialog.run_task(work, self._on_dismissed),
        )
        dialog.open()

    def _on_dismissed(self, _: None) -> None:
        self._load_rows()
        self._context.signers_changed.emit()
