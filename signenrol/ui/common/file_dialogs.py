"""Non-blocking file and printer dialogs. `name_filter` is a Qt filter, such as "PDF (*.pdf)"."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QStandardPaths, Qt
from PySide6.QtPrintSupport import QPrintDialog, QPrinter
from PySide6.QtWidgets import QDialog, QFileDialog, QWidget

PathCallback = Callable[[Path], object]


def select_file(
    parent: QWidget, title: str, name_filter: str, on_selected: PathCallback
) -> QFileDialog:
    """Open and return a dialog that passes an existing file to `on_selected`."""
    dialog = _create_file_dialog(parent, title, name_filter, on_selected)
    dialog.setFileMode(QFileDialog.FileMode.ExistingFile)
    dialog.open()
    return dialog


def select_directory(parent: QWidget, title: str, on_selected: PathCallback) -> QFileDialog:
    """Open and return a dialog that passes a directory to `on_selected`."""
    dialog = _create_file_dialog(parent, title, "", on_selected)
    dialog.setFileMode(QFileDialog.FileMode.Directory)
    dialog.setOption(QFileDialog.Option.ShowDirsOnly)
    dialog.open()
    return dialog


def select_save_path(
    parent: QWidget, title: str, name_filter: str, suggested_name: str, on_selected: PathCallback
) -> QFileDialog:
    """Open and return a dialog that passes an output path to `on_selected`.

    `suggested_name` must not contain a person's name or customer reference.
    """
    dialog = _create_file_dialog(parent, title, name_filter, on_selected)
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setDefaultSuffix(Path(suggested_name).suffix)
    dialog.selectFile(suggested_name)
    dialog.open()
    return dialog


def select_printer(parent: QWidget, on_selected: Callable[[QPrinter], object]) -> QPrintDialog:
    """Open and return a dialog that passes a printer to `on_selected`."""
    printer = QPrinter()  # QPrintDialog does not own it; the connection keeps it alive
    dialog = QPrintDialog(printer, parent)
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.finished.connect(lambda accepted: on_selected(printer) if accepted else None)
    QDialog.open(dialog)  # QPrintDialog's own open() takes a C++ slot
    return dialog


def _create_file_dialog(
    parent: QWidget, title: str, name_filter: str, on_selected: PathCallback
) -> QFileDialog:
    documents_directory = QStandardPaths.writableLocation(
        QStandardPaths.StandardLocation.DocumentsLocation
    )
    initial_directory = (
        documents_directory if Path(documents_directory).is_dir() else str(Path.home())
    )
    dialog = QFileDialog(parent, title, initial_directory, name_filter)
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.fileSelected.connect(lambda name: on_selected(Path(name)))

    def clear_history() -> None:
        # Qt saves visited directories in its settings, and one may be named after a signer.
        dialog.setDirectory(str(Path.home()))
        dialog.setHistory([])

    dialog.finished.connect(clear_history)
    return dialog
