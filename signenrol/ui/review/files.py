"""Opens signature files, and replays or compares them without a signer."""

from collections import deque
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QStackedWidget, QWidget

from signenrol.formats.errors import AmbiguousFileError
from signenrol.formats.options import READABLE_SUFFIXES, ReadOptions
from signenrol.formats.pressure_range import unify_pressure_ranges
from signenrol.signature.measurements import SignatureMeasurements
from signenrol.signature.model import Signature
from signenrol.ui.common.buttons import Button, SegmentedControl
from signenrol.ui.common.dialogs import show_message
from signenrol.ui.common.file_dialogs import select_file
from signenrol.ui.common.formatting import isolate_bidi
from signenrol.ui.common.labels import ElidedLabel
from signenrol.ui.common.layout import create_column, create_row
from signenrol.ui.common.tasks import BackgroundTask
from signenrol.ui.review.compare_pane import ComparePane
from signenrol.ui.review.read_options_dialog import ReadOptionsDialog, try_read_signature
from signenrol.ui.review.replay_pane import ReplayPane
from signenrol.ui.review.signature_items import ItemKind, SignatureItem

_MAX_OPEN_FILES = 40  # one writer's directory; a file at the size limit takes about 12 MB
_MAX_ERRORS_SHOWN = 5


class FilesPage(QWidget):
    """The replay and compare panes for the open files."""

    back_requested = Signal()
    open_file_requested = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.replay, self.compare = ReplayPane(), ComparePane()
        panes = QStackedWidget()
        panes.addWidget(self.replay)
        panes.addWidget(self.compare)
        views = SegmentedControl(self.tr("View"), self.tr("Replay"), self.tr("Compare"))
        views.index_changed.connect(panes.setCurrentIndex)
        back_button = Button(self.tr("List"), self.back_requested.emit, icon="back")
        hint = self.tr("Nothing is stored. Open a signer to compare these with their template.")
        title = create_column(
            ElidedLabel(self.tr("Open files"), "heading"), ElidedLabel(hint, "caption"), gap=0
        )
        open_button = Button(self.tr("Open file…"), self.open_file_requested.emit, icon="file")
        self.setLayout(
            create_column(create_row(back_button, (title, 1), views, open_button), (panes, 1))
        )
        QShortcut(QKeySequence("Esc"), self, back_button.click)

    def show_files(self, files: Sequence[SignatureItem]) -> None:
        """Replay the last of `files`, and compare it with the one before it."""
        # The oldest file with timestamps sets one speed scale for all.
        signatures = (file.load_signature() for file in files)
        first = next((s for s in signatures if s.t is not None and s.pen_down.any()), None)
        load_scale = cache(lambda: [SignatureMeasurements.from_signature(first)] if first else [])
        newest_first = [replace(file, load_scale_references=load_scale) for file in files[::-1]]
        self.replay.set_items(newest_first, files[-1].key)
        self.compare.set_items(newest_first, files[-1].key)


class FileLoader(QObject):
    """Reads signature files in sequence and holds them in `files`, newest last.

    It stores nothing.
    """

    files_loaded = Signal(object)  # the newest SignatureItem, when the queue is empty

    def __init__(self, page: QWidget) -> None:
        super().__init__(page)
        self.files: list[SignatureItem] = []
        self._page, self._task = page, BackgroundTask(page)
        self._signatures: dict[Path, Signature] = {}  # each with its own pressure range
        self._queue: deque[Path] = deque()
        self._error_messages: list[str] = []
        self._has_new_files = False

    def prompt_for_file(self) -> None:
        """Show a file dialog, and open the selected file."""
        patterns = " ".join(f"*{suffix}" for suffix in READABLE_SUFFIXES)
        name_filter = f"{self.tr('Signatures')} ({patterns});;{self.tr('All files')} (*)"
        select_file(
            self._page,
            self.tr("Open a signature"),
            name_filter,
            lambda path: self.open_files([path]),
        )

    def open_files(self, paths: Iterable[Path]) -> None:
        """Queue `paths` for reading. An ambiguous file prompts for its read options."""
        new_paths, was_idle = list(paths), not self._queue
        if len(new_paths) > _MAX_OPEN_FILES:
            text = self.tr("Up to {0} files can be open at once.").format(_MAX_OPEN_FILES)
            show_message(self._page, self.tr("Too many files"), text)
            return
        self._queue += new_paths
        if was_idle and new_paths:
            self._read_next_file(ReadOptions())

    def _read_next_file(self, options: ReadOptions) -> None:
        work = partial(try_read_signature, self._queue[0], options)
        self._task.run(work, partial(self._on_file_read, options), self._on_read_failed)

    def _on_file_read(self, options: ReadOptions, result: Signature | AmbiguousFileError) -> None:
        path = self._queue[0]
        if isinstance(result, AmbiguousFileError):
            dialog = ReadOptionsDialog(self._page, result, options, self._read_next_file)
            dialog.rejected.connect(self._advance_queue)
            dialog.open()
            return
        self._signatures.pop(path, None)
        self._signatures = dict([*self._signatures.items(), (path, result)][-_MAX_OPEN_FILES:])
        self._has_new_files = True
        self._advance_queue()

    def _create_item(self, path: Path, signature: Signature) -> SignatureItem:
        label = self.tr("File {0}").format(isolate_bidi(path.name))
        return SignatureItem(ItemKind.FILE, path, label, lambda: signature)

    def _on_read_failed(self, message: str) -> None:
        self._error_messages.append(message)
        self._advance_queue()

    def _advance_queue(self) -> None:
        """Read the next file or, after the last, report the results."""
        self._queue.popleft()
        if self._queue:
            self._read_next_file(ReadOptions())
            return
        if self._has_new_files:
            signatures = unify_pressure_ranges(list(self._signatures.values()))
            self.files = list(map(self._create_item, self._signatures, signatures, strict=True))
            self.files_loaded.emit(self.files[-1])
        if self._error_messages:
            title = self.tr("Files that could not be opened: {0}").format(len(self._error_messages))
            show_message(self._page, title, "\n\n".join(self._error_messages[:_MAX_ERRORS_SHOWN]))
        self._has_new_files, self._error_messages = False, []
