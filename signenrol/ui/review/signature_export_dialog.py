"""The dialog that exports one stored signature as data or as a picture."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QComboBox, QWidget

from signenrol.ui.common.dialogs import Dialog
from signenrol.ui.common.fields import create_field
from signenrol.ui.common.file_dialogs import select_save_path
from signenrol.ui.common.labels import ElidedLabel, Label


class SignatureExportDialog(Dialog):
    """Prompts for a format and a path, runs `export_signature(path)`, then `on_exported(path)`."""

    def __init__(
        self,
        parent: QWidget,
        label: str,
        export_signature: Callable[[Path], object],
        on_exported: Callable[[Path], object],
    ) -> None:
        self._export_signature, self._on_exported = export_signature, on_exported
        self._format_box = QComboBox()
        for name, suffix in (
            ("ISO/IEC 19794-7", ".sdi"),
            ("InkML", ".inkml"),
            ("CSV", ".csv"),
            (self.tr("PNG picture"), ".png"),
            (self.tr("SVG picture"), ".svg"),
        ):
            self._format_box.addItem(name, suffix)
        warning = self.tr(
            "The file is not encrypted, and erasing the signer does not reach it. "
            "The export goes into the audit trail."
        )
        super().__init__(
            parent,
            self.tr("Export this signature"),
            ElidedLabel(label, "muted"),
            create_field(self.tr("Format"), self._format_box),
            Label(warning),
            action=self.tr("Export…"),
            on_action=self._prompt_for_path,
        )

    def _prompt_for_path(self) -> None:
        suffix = self._format_box.currentData()
        name_filter = f"{self._format_box.currentText()} (*{suffix})"
        title = self.tr("Save the signature")
        select_save_path(self, title, name_filter, f"signature{suffix}", self._write_file)

    def _write_file(self, path: Path) -> None:
        self.run_task(partial(self._export_signature, path), lambda _: self._on_exported(path))
