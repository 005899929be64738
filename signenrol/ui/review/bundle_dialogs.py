"""Dialogs that export signers to an encrypted bundle, and preview and import one."""

from collections.abc import Callable, Sequence
from datetime import date
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QRadioButton, QWidget

from signenrol.domain.merge_changes import SignerChange
from signenrol.domain.signer_row import SignerRow
from signenrol.services.exchange import (
    ImportPreview,
    ImportStatus,
    apply_import,
    export_signers,
    preview_import,
)
from signenrol.services.session import Session
from signenrol.ui.common.credentials import NewPassphraseForm
from signenrol.ui.common.dialogs import Dialog
from signenrol.ui.common.fields import PassphraseEdit, create_field
from signenrol.ui.common.file_dialogs import select_save_path
from signenrol.ui.common.labels import ElidedLabel, Label
from signenrol.ui.common.layout import create_column, create_row
from signenrol.ui.common.panels import Banner, MetricView
from signenrol.ui.common.tables import DataTable, TableColumn
from signenrol.ui.common.theme import Severity

BUNDLE_SUFFIX = ".signenrol-bundle"
TABLE_DIALOG_SIZE_PX = (720, 230)  # the dialog's width, and its table's height


class ExportDialog(Dialog):
    """Exports the `selected` or `listed` signers, then calls `on_exported(count, path)`."""

    def __init__(
        self,
        parent: QWidget,
        session: Session,
        selected: Sequence[SignerRow],
        listed: Sequence[SignerRow],
        on_exported: Callable[[int, Path], object],
    ) -> None:
        self._session, self._on_exported = session, on_exported
        self._selected, self._listed = selected, listed
        self._only_selected = QRadioButton(self.tr("Those selected ({0:,})").format(len(selected)))
        all_listed = QRadioButton(self.tr("All those in the list ({0:,})").format(len(listed)))
        self._passphrase = NewPassphraseForm(self.tr("Passphrase for this bundle"))
        description = self.tr(
            "The bundle holds their ink, attempts and findings. It opens only with the passphrase "
            "that you choose here, so send that by another route."
        )
        super().__init__(
            parent,
            self.tr("Export signers"),
            Label(description),
            create_column(self._only_selected, all_listed, gap=0),
            self._passphrase,
            action=self.tr("Export…"),
            on_action=self._prompt_for_path,
        )
        self._only_selected.setEnabled(bool(selected))
        (self._only_selected if selected else all_listed).setChecked(True)
        self._passphrase.setFocus()

    def _prompt_for_path(self) -> None:
        if (passphrase := self._passphrase.validate_passphrase(self.banner)) is not None:
            name_filter = f"{self.tr('Bundles')} (*{BUNDLE_SUFFIX})"
            name = f"signers-{date.today()}{BUNDLE_SUFFIX}"
            write_bundle = partial(self._write_bundle, passphrase)
            select_save_path(self, self.tr("Save the bundle"), name_filter, name, write_bundle)

    def _write_bundle(self, passphrase: str, path: Path) -> None:
        rows = self._selected if self._only_selected.isChecked() else self._listed
        # The file dialog has asked before replacing a file.
        work = partial(
            export_signers, self._session, [row.id for row in rows], path, passphrase, replace=True
        )
        self.run_task(work, lambda count: self._on_exported(count, path))


class ImportDialog(Dialog):
    """Prompts for the passphrase of the bundle at `path`, then opens the preview."""

    def __init__(
        self, parent: QWidget, session: Session, path: Path, on_imported: Callable[[], object]
    ) -> None:
        passphrase = PassphraseEdit()

        def load_preview() -> None:
            work = partial(preview_import, session, path, passphrase.text())
            self.run_task(
                work,
                lambda preview: ImportPreviewDialog(parent, session, preview, on_imported).open(),
            )

        hint = self.tr("Nothing changes until you have seen what it holds.")
        super().__init__(
            parent,
            self.tr("Import a bundle"),
            ElidedLabel(path.name, "muted"),
            create_field(self.tr("Passphrase of the bundle"), passphrase, hint),
            action=self.tr("Preview"),
            on_action=load_preview,
        )
        passphrase.setFocus()


class ImportPreviewDialog(Dialog):
    """Lists the changes in `preview`. On confirmation it applies them and calls `on_imported`."""

    def __init__(
        self,
        parent: QWidget,
        session: Session,
        preview: ImportPreview,
        on_imported: Callable[[], object],
    ) -> None:
        names = {  # most severe first
            ImportStatus.CONFLICT: self.tr("Conflict"),
            ImportStatus.NEW: self.tr("New"),
            ImportStatus.UPDATED: self.tr("Updated"),
            ImportStatus.UNCHANGED: self.tr("Unchanged"),
            ImportStatus.TOMBSTONED: self.tr("Stays erased"),
            ImportStatus.SKIPPED: self.tr("Damaged here"),
        }
        change_names = {
            SignerChange.TEMPLATE_REPLACED: self.tr("Template replaced"),
            SignerChange.TEMPLATE_ADAPTED: self.tr("Template adapted"),
            SignerChange.RETIRED: self.tr("Set aside"),
            SignerChange.UNLOCKED: self.tr("Lock lifted"),
            SignerChange.LOCKED: self.tr("Locked"),
            SignerChange.RESUMED: self.tr("Suspension lifted"),
            SignerChange.SUSPENDED: self.tr("Suspended"),
            SignerChange.FRAUD_MARK_WITHDRAWN: self.tr("Fraud mark withdrawn"),
            SignerChange.FRAUD_MARKED: self.tr("Fraud marked"),
            SignerChange.RENAMED: self.tr("Renamed"),
        }
        erased = self.tr("Will be erased")
        rows = [
            (erasure.name, erasure.customer_reference, erased, "")
            for erasure in preview.erased_signers
        ]
        statuses = list(names)
        for entry in sorted(
            preview.entries, key=lambda entry: (not entry.changes, statuses.index(entry.status))
        ):
            labels = [change_names[change] for change in entry.changes]
            if not labels or entry.status is not ImportStatus.UPDATED:
                labels.insert(0, names[entry.status])
            rows.append(
                (
                    entry.name,
                    entry.customer_reference,
                    ", ".join(labels),
                    ", ".join(entry.kiosk_names),
                )
            )
        self.table = DataTable[tuple[str, str, str, str]](
            self.tr("What the bundle changes"),
            TableColumn(self.tr("Name"), lambda cells: cells[0]),
            TableColumn(self.tr("Reference"), lambda cells: cells[1], 130),
            TableColumn(self.tr("Change"), lambda cells: cells[2], 220),
            TableColumn(self.tr("Kiosk"), lambda cells: cells[3], 130),
        )
        self.table.set_rows(rows)
        self.table.setFixedHeight(TABLE_DIALOG_SIZE_PX[1])
        counts = {name: preview.count_entries(status) for status, name in names.items()}
        counts[erased] = len(preview.erased_signers)
        metrics = [MetricView(name, f"{count:,}") for name, count in counts.items() if count]
        work = partial(apply_import, session, preview)
        super().__init__(
            parent,
            self.tr("What this import will change"),
            create_row(*metrics),
            self.table,
            Banner(self._format_warning(preview), Severity.WARNING),
            action=self.tr("Import"),
            on_action=lambda: self.run_task(work, lambda _: on_imported()),
        )
        self.setFixedWidth(TABLE_DIALOG_SIZE_PX[0])

    def _format_warning(self, preview: ImportPreview) -> str:
        conflicts = self.tr(
            "A conflict is one reference that was enrolled at two kiosks. Both enrolments are "
            "kept, and you choose afterwards which holds."
        )
        erasures = self.tr(
            "People who were erased where the bundle was made will be erased here too, for good."
        )
        changes = self.tr(
            "The changes at the top of the list decide whose signature is accepted. Import them "
            "only if you trust the sender."
        )
        warnings = (
            (preview.has_sensitive_changes, changes),
            (preview.count_entries(ImportStatus.CONFLICT), conflicts),
            (len(preview.erased_signers), erasures),
        )
        return " ".join(text for count, text in warnings if count)
