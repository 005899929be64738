"""The optional purpose, transaction ID and document of the next verification."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QEvent, QObject, Signal
from PySide6.QtGui import QDropEvent, QKeySequence, QShortcut
from PySide6.QtWidgets import QLineEdit, QSizePolicy, QWidget

from signenrol.domain.purpose import Purpose, compute_document_hash, create_purpose
from signenrol.errors import SignenrolError
from signenrol.ui.common.buttons import Button, IconButton
from signenrol.ui.common.fields import create_field
from signenrol.ui.common.file_dialogs import select_file
from signenrol.ui.common.layout import GAP_PX, SMALL_GAP_PX, STRETCH, create_column, create_row
from signenrol.ui.common.panels import Banner, Card
from signenrol.ui.common.tasks import BackgroundTask

OPEN_KEY = "F3"


class PurposeForm(QWidget):
    """Hidden until `open_button` is pressed or a file is dropped on `drop_target`."""

    editing_finished = Signal()  # Enter was pressed in a field, or the purpose was removed

    def __init__(self, drop_target: QWidget) -> None:
        super().__init__()
        self.open_button = Button(
            self.tr("Add a purpose ({})").format(OPEN_KEY), self._open_form, "quiet", icon="note"
        )
        QShortcut(QKeySequence(OPEN_KEY), self.open_button).activated.connect(self._open_form)
        self._text_edit = QLineEdit(placeholderText=self.tr("Withdraw 200 EUR"))
        self._transaction_edit = QLineEdit()
        self._document_edit = QLineEdit(readOnly=True, placeholderText=self.tr("Drop a file here"))
        self._banner = Banner()
        choose_button = IconButton("folder", self.tr("Choose the document"), self._select_document)
        remove_button = IconButton("cross", self.tr("Remove the purpose"), self._remove_purpose)
        fields = create_row(
            (create_field(self.tr("Purpose, shown to the customer"), self._text_edit), 4),
            (create_field(self.tr("Transaction ID"), self._transaction_edit), 2),
            (create_field(self.tr("Document"), self._document_edit), 3),
            create_column(
                STRETCH, create_row(choose_button, remove_button, gap=SMALL_GAP_PX), gap=0
            ),
        )
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Maximum)
        self.setLayout(create_column(Card(fields, self._banner, margin=GAP_PX)))
        self._hash_task = BackgroundTask(self)
        self._on_hashed: Callable[[], object] | None = None
        self._document_hash: str | None = None
        for edit in (self._text_edit, self._transaction_edit, self._document_edit):
            edit.setAcceptDrops(False)  # or a dropped file would be inserted as its path
            edit.returnPressed.connect(self.editing_finished)
        drop_target.setAcceptDrops(True)
        drop_target.installEventFilter(self)
        self.hide()

    def request_purpose(self, on_valid: Callable[[Purpose | None], object]) -> None:
        """Pass the purpose to `on_valid` and clear the form, or else show what is wrong."""
        if self._hash_task.is_busy:
            self._on_hashed = partial(self.request_purpose, on_valid)
            return
        try:
            purpose = create_purpose(
                self._text_edit.text(), self._transaction_edit.text(), self._document_hash
            )
        except SignenrolError as error:
            self._banner.show_error(str(error))
        else:
            self.clear_form()
            on_valid(purpose)

    def clear_form(self) -> None:
        """Discard the input and hide the form, so that it cannot apply to the next customer."""
        self._text_edit.clear()
        self._transaction_edit.clear()
        self._clear_document()
        self.hide()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """Accept one local file that is dragged onto the drop target."""
        if not isinstance(event, QDropEvent) or not self.open_button.isVisible():
            return False
        urls = event.mimeData().urls()
        if len(urls) != 1 or not urls[0].isLocalFile():
            return False
        event.acceptProposedAction()
        if event.type() is QEvent.Type.Drop:
            self._open_form()
            self._hash_document(Path(urls[0].toLocalFile()))
        return True

    def _open_form(self) -> None:
        self.show()
        self._text_edit.setFocus()

    def _remove_purpose(self) -> None:
        self.clear_form()
        self.editing_finished.emit()

    def _select_document(self) -> None:
        select_file(self, self.tr("Choose the document"), "", self._hash_document)

    def _clear_document(self) -> None:
        self._hash_task.cancel()
        self._document_hash = self._on_hashed = None
        self._document_edit.clear()
        self._banner.clear()

    def _hash_document(self, path: Path) -> None:
        def on_success(document_hash: str) -> None:
            self._document_hash = document_hash
            self._document_edit.setText(path.name)
            on_hashed, self._on_hashed = self._on_hashed, None
            if on_hashed:
                on_hashed()

        def on_error(message: str) -> None:
            self._clear_document()
            self._banner.show_error(message)

        self._clear_document()
        self._document_edit.setText(self.tr("Reading…"))
        self._hash_task.run(partial(compute_document_hash, path), on_success, on_error)
