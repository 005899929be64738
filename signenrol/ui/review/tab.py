"""The Review tab: navigation between the list, a signer and open files, and drag and drop."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

from PySide6.QtCore import QMimeData, Qt
from PySide6.QtGui import QDragEnterEvent, QDropEvent, QKeySequence, QShortcut
from PySide6.QtWidgets import QStackedWidget

from signenrol.domain.signer_row import SignerRow
from signenrol.ui.common.context import AppContext
from signenrol.ui.common.duplicate_monitor import SHOW_DUPLICATES
from signenrol.ui.common.page import Page
from signenrol.ui.review.bundle_dialogs import BUNDLE_SUFFIX
from signenrol.ui.review.duplicates_page import DuplicatesPage
from signenrol.ui.review.files import FileLoader, FilesPage
from signenrol.ui.review.list_page import SignerListPage
from signenrol.ui.review.pair_page import PairPage
from signenrol.ui.review.signature_items import SignatureItem
from signenrol.ui.review.signer_page import SignerPage


class ReviewTab(Page):
    """Stacks the signer list, the signer page and the files page."""

    def __init__(self, context: AppContext) -> None:
        super().__init__(context)
        self.list_page, self.file_loader = SignerListPage(context), FileLoader(self)
        # A snapshot of the list, so that approving one signer does not shift the others.
        self._navigation_rows: Sequence[SignerRow] = ()
        self._row_index: int | None = None
        self._leave_pair_page = self.show_list
        self._pages = QStackedWidget()
        self._pages.addWidget(self.list_page)
        self.set_content((self._pages, 1))
        self.setAcceptDrops(True)
        self.list_page.signer_list.open_requested.connect(self.open_signer)
        self.list_page.signer_list.duplicates_requested.connect(self.show_duplicates)
        self.list_page.signer_list.compare_requested.connect(self._compare_signers)
        self.list_page.open_file_requested.connect(self.file_loader.prompt_for_file)
        self.file_loader.files_loaded.connect(self._show_file)
        context.signers_changed.connect(self._reload_list)
        QShortcut(QKeySequence.StandardKey.Open, self, self.file_loader.prompt_for_file)

    @cached_property
    def signer_page(self) -> SignerPage:
        """The signer page, built on first use."""
        page = SignerPage(self.context)
        page.header.back_requested.connect(self.show_list)
        page.header.step_requested.connect(self._on_step_requested)
        page.header.open_file_requested.connect(self.file_loader.prompt_for_file)
        self._pages.addWidget(page)
        return page

    @cached_property
    def files_page(self) -> FilesPage:
        """The files page, built on first use."""
        page = FilesPage()
        page.back_requested.connect(self.show_list)
        page.open_file_requested.connect(self.file_loader.prompt_for_file)
        self._pages.addWidget(page)
        return page

    @cached_property
    def duplicates_page(self) -> DuplicatesPage:
        """The page of possible duplicates, built on first use."""
        page = DuplicatesPage(self.context)
        page.back_requested.connect(self.show_list)
        page.back_requested.connect(self._reload_list)
        page.open_requested.connect(self.open_signer)
        page.compare_requested.connect(self._compare_signers)
        self._pages.addWidget(page)
        return page

    @cached_property
    def pair_page(self) -> PairPage:
        """The page that compares two signers, built on first use."""
        page = PairPage(self.context)
        page.back_requested.connect(lambda: self._leave_pair_page())
        self._pages.addWidget(page)
        return page

    @property
    def _is_signer_shown(self) -> bool:
        return isinstance(self._pages.currentWidget(), SignerPage)

    def on_activated(self, subject: object) -> None:
        self.list_page.signer_list.reload_signers(self.context.session)
        if isinstance(subject, SignerRow):
            self.open_signer(subject)
        elif subject is SHOW_DUPLICATES:
            self.show_duplicates()

    def on_deactivated(self) -> None:
        """Return to the list, so that signatures are visible only after a deliberate action."""
        self.show_list()

    def open_signer(self, signer: SignerRow) -> None:
        """Show `signer`. Previous and Next then follow the list as it is now."""
        self._navigation_rows = self.list_page.signer_list.table.rows
        self._row_index = self.list_page.signer_list.find_row_index(signer)
        self._show_signer(signer)
        self.signer_page.setFocus()

    def show_list(self) -> None:
        """Clear the signer page and show the list."""
        if self._is_signer_shown:
            if self.signer_page.row is not None:
                self.list_page.signer_list.select_signer(self.signer_page.row)
            self.signer_page.clear()
        self._pages.setCurrentWidget(self.list_page)
        self.list_page.signer_list.table.setFocus()

    def show_duplicates(self) -> None:
        """Show the ranked list of possible duplicates."""
        self.show_list()
        self._pages.setCurrentWidget(self.duplicates_page)
        self.duplicates_page.load_pairs()

    def _compare_signers(self, first: SignerRow, second: SignerRow) -> None:
        is_duplicate = isinstance(self._pages.currentWidget(), DuplicatesPage)
        self._leave_pair_page = self.show_duplicates if is_duplicate else self.show_list
        self._pages.setCurrentWidget(self.pair_page)
        self.pair_page.open_pair(first, second)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if _get_local_paths(event.mimeData()):
            event.setDropAction(Qt.DropAction.CopyAction)  # a move would delete the original
            event.accept()

    def dropEvent(self, event: QDropEvent) -> None:
        paths = _get_local_paths(event.mimeData())
        event.setDropAction(Qt.DropAction.CopyAction)
        event.accept()
        if len(paths) == 1 and paths[0].is_dir():
            self.show_list()
            self.list_page.enrol_directory(paths[0])
        elif len(paths) == 1 and paths[0].suffix.lower() == BUNDLE_SUFFIX:
            self.show_list()
            self.list_page.import_bundle(paths[0])
        else:
            self.file_loader.open_files(paths)

    def _show_signer(self, signer: SignerRow) -> None:
        self.list_page.banner.clear()
        self.signer_page.set_files(self.file_loader.files)
        self.signer_page.open_signer(signer)
        self.signer_page.header.show_position(self._row_index, len(self._navigation_rows))
        self._pages.setCurrentWidget(self.signer_page)

    def _on_step_requested(self, offset: int) -> None:
        if self._row_index is not None:
            self._row_index += offset
            self._show_signer(self._navigation_rows[self._row_index])

    def _show_file(self, file: SignatureItem) -> None:
        if self._is_signer_shown:
            self.signer_page.set_files(self.file_loader.files, file)
        else:
            self.files_page.show_files(self.file_loader.files)
            self._pages.setCurrentWidget(self.files_page)
            self.files_page.setFocus()

    def _reload_list(self) -> None:
        if self.isVisible():
            self.list_page.signer_list.reload_signers(self.context.session)


def _get_local_paths(mime_data: QMimeData) -> list[Path]:
    return [Path(url.toLocalFile()) for url in mime_data.urls() if url.isLocalFile()]
