"""The first page of the Review tab: the signer list, with import, export and bulk enrolment."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path

from PySide6.QtCore import QTimer, Signal
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QCheckBox, QComboBox, QStackedWidget, QWidget

from signenrol.domain.signer_row import SignerRow, WorkList
from signenrol.services.duplicates import list_duplicates
from signenrol.services.exchange import EnrolmentConflict, list_conflicts
from signenrol.services.session import Session
from signenrol.services.signer_index import SignerIndex, load_signer_index
from signenrol.ui.common.buttons import Button
from signenrol.ui.common.context import AppContext
from signenrol.ui.common.fields import SearchEdit
from signenrol.ui.common.file_dialogs import select_directory, select_file
from signenrol.ui.common.formatting import isolate_bidi
from signenrol.ui.common.labels import Label
from signenrol.ui.common.layout import GAP_PX, STRETCH, create_column, create_row, wrap_layout
from signenrol.ui.common.page import create_page_header
from signenrol.ui.common.panels import Banner, EmptyState
from signenrol.ui.common.tasks import BackgroundTask
from signenrol.ui.common.theme import Severity
from signenrol.ui.review.bulk_dialogs import BulkEnrolmentDialog
from signenrol.ui.review.bundle_dialogs import BUNDLE_SUFFIX, ExportDialog, ImportDialog
from signenrol.ui.review.conflict_dialog import ConflictDialog
from signenrol.ui.review.overview import OverviewPanel, ScatterData
from signenrol.ui.review.signer_table import SignerTable

_PLOT_DELAY_MS = 200  # debounces the plots while typing; the list updates at once
_PERMANENT_WORK_LIST_COUNT = 5  # Later work lists appear only when they are not empty.


@dataclass(frozen=True, repr=False)
class _LoadedIndex:
    signer_index: SignerIndex
    counts: dict[WorkList, int]
    duplicate_count: int


class SignerList(QWidget):
    """The signer table with its search field, work list filter and overview plots."""

    open_requested = Signal(object)  # a SignerRow
    resolve_requested = Signal()
    duplicates_requested = Signal()
    compare_requested = Signal(object, object)  # two SignerRows

    def __init__(self, empty_state: EmptyState, *, can_resolve: bool) -> None:
        super().__init__()
        self._can_resolve = can_resolve
        self.signer_index: SignerIndex | None = None
        self.table, self.overview = SignerTable(), OverviewPanel()
        self._load_task = BackgroundTask(self)
        self._search_task = BackgroundTask(self)
        self._plot_task = BackgroundTask(self)
        self._plot_timer = QTimer(self, singleShot=True, interval=_PLOT_DELAY_MS)
        self._all_scatter_data: ScatterData | None = None
        self._error_banner = Banner()
        resolve_button = Button(self.tr("Resolve…"), self.resolve_requested.emit, "quiet")
        self._conflict_banner = Banner("", Severity.WARNING, resolve_button)
        resolve_button.setVisible(can_resolve)
        show_button = Button(self.tr("Show them"), self._show_inconsistent_templates, "quiet")
        self._inconsistency_banner = Banner("", Severity.WARNING, show_button)
        self._pages = QStackedWidget()
        for page in (QWidget(), self._build_list_page(), empty_state):
            self._pages.addWidget(page)
        self.setLayout(
            create_column(
                self._error_banner,
                self._conflict_banner,
                self._inconsistency_banner,
                (self._pages, 1),
            )
        )
        self._search_edit.textChanged.connect(self._on_filter_changed)
        self._search_edit.returnPressed.connect(self._on_search_submitted)
        self._work_list_box.activated.connect(self._on_filter_changed)
        self._plot_timer.timeout.connect(self._update_plots)
        self.table.order_changed.connect(self._on_order_changed)
        self.table.selection_changed.connect(self._on_selection_changed)
        self.table.open_requested.connect(self.open_requested)
        self.overview.open_requested.connect(self.open_requested)
        QShortcut(QKeySequence.StandardKey.Find, self, self._search_edit.setFocus)

    def _build_list_page(self) -> QWidget:
        self._search_edit = SearchEdit(self.tr("Search by name or reference"))
        self._search_edit.setPlaceholderText(self.tr("Name, reference or transaction ID"))
        self._work_list_box = QComboBox()
        self._work_list_box.setAccessibleName(self.tr("Work list"))
        self._work_list_box.setMinimumWidth(250)
        overview_checkbox = QCheckBox(self.tr("Overview"))
        overview_checkbox.setChecked(True)
        overview_checkbox.toggled.connect(self.overview.setVisible)
        self._count_label = Label("", "muted", wrap=False)
        self._open_button = Button(self.tr("Open signer"), self._open_current_signer, "primary")
        self._no_results = EmptyState("search", self.tr("Nobody found"))
        self._results = QStackedWidget()
        self._results.addWidget(self.table)
        self._results.addWidget(self._no_results)
        self._duplicates_button = Button("", self.duplicates_requested.emit, icon="people")
        self._compare_button = Button(self.tr("Compare the two"), self._compare_selected_signers)
        self._compare_button.hide()
        buttons = (self._duplicates_button, self._compare_button, self._open_button)
        return wrap_layout(
            create_column(
                create_row((self._search_edit, 1), self._work_list_box, overview_checkbox),
                (create_row((self._results, 71), (self.overview, 29), gap=GAP_PX + 4), 1),
                create_row(self._count_label, STRETCH, *buttons),
            )
        )

    def reload_signers(self, session: Session) -> None:
        """Reload the list, keeping the search text, the sort order and the selection."""

        def load_index() -> _LoadedIndex:
            signer_index = load_signer_index(session)
            return _LoadedIndex(
                signer_index,
                {work_list: signer_index.count_rows(work_list) for work_list in WorkList},
                len(list_duplicates(session)),
            )

        self._load_task.run(load_index, self._on_index_loaded, self._error_banner.show_error)

    def find_row_index(self, signer: SignerRow) -> int | None:
        """Return the table row of `signer`, or None if they are not listed."""
        signer_id = signer.id.int  # Comparing UUID objects is too slow for a long list.
        return next(
            (index for index, row in enumerate(self.table.rows) if row.id.int == signer_id), None
        )

    def select_signer(self, signer: SignerRow) -> None:
        """Select the row of `signer`, if they are listed."""
        if (index := self.find_row_index(signer)) is not None:
            self.table.selectRow(index)

    def _on_index_loaded(self, loaded: _LoadedIndex) -> None:
        is_first_load = self.signer_index is None
        self.signer_index = loaded.signer_index
        self._all_scatter_data = None
        self._populate_work_lists(loaded)
        self._duplicates_button.setText(
            self.tr("Possible duplicates ({0:,})").format(loaded.duplicate_count)
        )
        self._duplicates_button.set_kind("notice" if loaded.duplicate_count else "secondary")
        self._error_banner.clear()
        self._conflict_banner.clear()
        self._inconsistency_banner.clear()
        if corrupt_count := loaded.signer_index.corrupt_count:
            text = self.tr("Damaged records left out of the list: {0}. Check the store in Records.")
            self._error_banner.show_error(text.format(corrupt_count))
        if loaded.counts[WorkList.CONFLICT]:
            text = self.tr(
                "Some signers were enrolled at two kiosks. Choose which enrolment holds."
            )
            if not self._can_resolve:
                text = self.tr(
                    "Some signers were enrolled at two kiosks. A supervisor chooses which holds."
                )
            self._conflict_banner.show_message(text, Severity.WARNING)
        if inconsistent_count := loaded.counts[WorkList.INCONSISTENT_TEMPLATE]:
            text = self.tr("Templates that mix several signatures, and so accept nobody: {0:,}.")
            self._inconsistency_banner.show_message(
                text.format(inconsistent_count), Severity.WARNING
            )
        self._pages.setCurrentIndex(1 if len(loaded.signer_index) else 2)
        if is_first_load and self.isVisible():
            self._search_edit.setFocus()
        self._update_rows(plot_delay_ms=0, keep_selection=True)

    def _show_inconsistent_templates(self) -> None:
        index = self._work_list_box.findData(WorkList.INCONSISTENT_TEMPLATE.value)
        self._work_list_box.setCurrentIndex(index)
        self._on_filter_changed()

    def _populate_work_lists(self, loaded: _LoadedIndex) -> None:
        names = {
            WorkList.HIGH_ENTROPY: self.tr("High entropy"),
            WorkList.OUTLIER_SAMPLE: self.tr("An outlier"),
            WorkList.REPEATED_REJECTIONS: self.tr("Repeated rejections"),
            WorkList.OLD_TEMPLATE: self.tr("Old templates"),
            WorkList.NOT_REVIEWED: self.tr("Not yet reviewed"),
            WorkList.RE_ENROL: self.tr("Asked to re-enrol"),
            WorkList.LOCKED: self.tr("Locked"),
            WorkList.SUSPENDED: self.tr("Suspended"),
            WorkList.CONFLICT: self.tr("In conflict"),
            WorkList.INCONSISTENT_TEMPLATE: self.tr("Accepts nobody"),
            WorkList.DUE_FOR_ERASURE: self.tr("Due for erasure"),
        }
        selected = self._work_list_box.currentData()
        self._work_list_box.clear()
        self._work_list_box.addItem(f"{self.tr('All signers')} ({len(loaded.signer_index):,})")
        for index, (work_list, name) in enumerate(names.items()):
            if (
                index < _PERMANENT_WORK_LIST_COUNT
                or loaded.counts[work_list]
                or work_list == selected
            ):
                self._work_list_box.addItem(
                    f"{name} ({loaded.counts[work_list]:,})", work_list.value
                )
        self._work_list_box.setCurrentIndex(max(self._work_list_box.findData(selected), 0))

    def _on_filter_changed(self) -> None:
        self._update_rows(_PLOT_DELAY_MS)

    def _on_order_changed(self) -> None:
        self._update_rows(plot_delay_ms=None)

    def _update_rows(self, plot_delay_ms: int | None, keep_selection: bool = False) -> None:
        """Filter and sort in the background. Replot after `plot_delay_ms`, unless it is None."""
        if (signer_index := self.signer_index) is None:
            return
        text = self._search_edit.text()
        selected = self._work_list_box.currentData()
        sort_rows = self.table.get_sort_function()
        work_list = None if selected is None else WorkList(selected)

        def show_rows(rows: list[SignerRow]) -> None:
            previous = self.table.current_signer
            self.table.set_rows(rows)
            self.table.selectRow(0)
            if keep_selection and previous is not None:
                self.select_signer(previous)
            self._show_count(len(rows), len(signer_index), bool(text))

        self._search_task.run(
            lambda: sort_rows(signer_index.search_rows_and_transactions(text, work_list)), show_rows
        )
        if plot_delay_ms is not None:
            self._plot_timer.start(plot_delay_ms)

    def _show_count(self, listed_count: int, total_count: int, has_search_text: bool) -> None:
        self._results.setCurrentWidget(self.table if listed_count else self._no_results)
        no_match = self.tr("Try fewer letters, or another work list.")
        self._no_results.text_label.setText(
            no_match if has_search_text else self.tr("This work list is empty.")
        )
        self._count_label.setText(
            self.tr("{0:,} of {1:,} signers").format(listed_count, total_count)
        )

    def _update_plots(self) -> None:
        """Replot the listed signers once the search has finished."""
        if self._search_task.is_busy:
            self._plot_timer.start(_PLOT_DELAY_MS // 10)
        elif (signer_index := self.signer_index) is not None:
            cached, rows = self._all_scatter_data, self.table.rows

            def show_plots(scatter_data: tuple[ScatterData, ScatterData]) -> None:
                self._all_scatter_data = (
                    scatter_data[0] if signer_index is self.signer_index else None
                )
                self.overview.show_signers(*scatter_data, signer_index.prototypes)

            self._plot_task.run(
                lambda: (
                    cached or ScatterData.from_rows(signer_index.rows),
                    ScatterData.from_rows(rows),
                ),
                show_plots,
            )

    def _on_selection_changed(self) -> None:
        self._open_button.setEnabled(self.table.current_signer is not None)
        self._compare_button.setVisible(len(self.table.selected_signers) == 2)
        self.overview.highlight_signer(self.table.current_signer)

    def _compare_selected_signers(self) -> None:
        self.compare_requested.emit(*self.table.selected_signers)

    def _on_search_submitted(self) -> None:
        self.table.setFocus()
        if len(self.table.rows) == 1 and not self._search_task.is_busy:
            self._open_current_signer()

    def _open_current_signer(self) -> None:
        if self.table.current_signer is not None:
            self.open_requested.emit(self.table.current_signer)


class SignerListPage(QWidget):
    """The signer list under a header with the file actions."""

    open_file_requested = Signal()

    def __init__(self, context: AppContext) -> None:
        super().__init__()
        self._context, self._task = context, BackgroundTask(self)
        self.banner = Banner()
        hint = self.tr(
            "Import a bundle from a kiosk, or enrol a folder of signature files. "
            "You can also drop a bundle, a folder or a signature here."
        )
        is_supervisor = context.session.is_supervisor
        if not is_supervisor:
            hint = self.tr("Import a bundle from a kiosk, or drop a bundle or a signature here.")
        import_button = Button(self.tr("Import a bundle…"), self._prompt_for_bundle, "primary")
        self.signer_list = SignerList(
            EmptyState("people", self.tr("No signers yet"), hint, import_button),
            can_resolve=is_supervisor,
        )
        self._export_button = Button(
            self.tr("Export…"), self._export_signers, "quiet", icon="export"
        )
        self._export_button.setEnabled(False)
        directory_button = Button(
            self.tr("Enrol folder…"), self._prompt_for_directory, "quiet", icon="folder"
        )
        actions = (
            Button(self.tr("Open file…"), self.open_file_requested.emit, "quiet", icon="file"),
            directory_button,
            Button(self.tr("Import…"), self._prompt_for_bundle, "quiet", icon="import"),
            self._export_button,
        )
        header = create_page_header(
            self.tr("Review"), self.tr("Check templates and answer disputes."), *actions
        )
        self.setLayout(create_column(header, self.banner, (self.signer_list, 1)))
        directory_button.setVisible(is_supervisor)
        self.signer_list.table.selection_changed.connect(self._update_export_button)
        self.signer_list.resolve_requested.connect(self._load_conflicts)

    def import_bundle(self, path: Path) -> None:
        """Open the import dialog for the bundle at `path`."""
        self.banner.clear()
        ImportDialog(self, self._context.session, path, self._on_imported).open()

    def enrol_directory(self, directory: Path) -> None:
        """Open the bulk enrolment dialog for `directory`."""
        self.banner.clear()
        if self._context.session.is_supervisor:
            BulkEnrolmentDialog(self, self._context, directory).open()
        else:
            self.banner.show_error(self.tr("Only a supervisor may enrol a folder."))

    def _prompt_for_bundle(self) -> None:
        name_filter = f"{self.tr('Bundles')} (*{BUNDLE_SUFFIX});;{self.tr('All files')} (*)"
        select_file(self, self.tr("Import a bundle"), name_filter, self.import_bundle)

    def _prompt_for_directory(self) -> None:
        select_directory(self, self.tr("Enrol a folder of writers"), self.enrol_directory)

    def _on_imported(self) -> None:
        self.banner.show_message(self.tr("The bundle is imported."), Severity.SUCCESS)
        self._context.signers_changed.emit()
        self._context.signers_imported.emit()

    def _update_export_button(self) -> None:
        self._export_button.setEnabled(bool(self.signer_list.table.rows))

    def _export_signers(self) -> None:
        table = self.signer_list.table
        self.banner.clear()
        ExportDialog(
            self, self._context.session, table.selected_signers, table.rows, self._on_exported
        ).open()

    def _on_exported(self, count: int, path: Path) -> None:
        text = self.tr("Signers exported to {0}: {1:,}.").format(isolate_bidi(path.name), count)
        self.banner.show_message(text, Severity.SUCCESS)

    def _load_conflicts(self) -> None:
        self.banner.clear()
        self._task.run(partial(list_conflicts, self._context.session), self._on_conflicts_loaded)

    def _on_conflicts_loaded(self, conflicts: list[EnrolmentConflict]) -> None:
        notify_changed = self._context.signers_changed.emit
        if conflicts:
            ConflictDialog(self, self._context.session, conflicts, notify_changed).open()
        else:
            notify_changed()  # Another kiosk has already resolved them.
