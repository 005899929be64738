"""The form that restores a backup, on a new machine or over an existing store."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QCoreApplication
from PySide6.QtWidgets import QLineEdit, QWidget

from signenrol.domain.reports import RestoreReport
from signenrol.errors import SignenrolError
from signenrol.services.maintenance import restore_store
from signenrol.services.session import Session
from signenrol.ui.common.buttons import Button
from signenrol.ui.common.fields import PassphraseEdit, create_field
from signenrol.ui.common.file_dialogs import select_file
from signenrol.ui.common.formatting import format_datetime
from signenrol.ui.common.labels import Label
from signenrol.ui.common.layout import SMALL_GAP_PX, create_column, create_row

BACKUP_SUFFIX = ".signenrol-backup"


def get_backup_name_filter() -> str:
    """Return the file dialog name filter for backups."""
    name_filter = QCoreApplication.translate("RestoreForm", "Backups (*{});;All files (*)")
    return name_filter.format(BACKUP_SUFFIX)


class RestoreForm(QWidget):
    """Fields for a backup file and its secret. `hint` is shown below the secret."""

    def __init__(self, hint: str) -> None:
        super().__init__()
        self._path_edit, self._secret_edit = QLineEdit(), PassphraseEdit()
        self._path_edit.setAccessibleName(self.tr("Backup file"))
        browse_button = Button(self.tr("Choose…"), self._select_backup, icon="folder")
        self.setLayout(
            create_column(
                create_column(
                    Label(self.tr("Backup file"), "strong"),
                    create_row(self._path_edit, browse_button),
                    gap=SMALL_GAP_PX,
                ),
                create_field(self.tr("Passphrase or recovery code"), self._secret_edit, hint),
            )
        )
        self.setFocusProxy(self._path_edit)

    def prepare_restore(self, location: str, session: Session | None = None) -> Callable[[], str]:
        """Return a blocking function that restores to `location` and returns a result message."""
        path, secret = self._path_edit.text(), self._secret_edit.text()
        missing_path_message = self.tr("Choose the backup file first.")

        def run_restore() -> str:
            if not path:
                raise SignenrolError(missing_path_message)
            return _format_restore_report(restore_store(location, Path(path), secret, session))

        return run_restore

    def _select_backup(self) -> None:
        title = self.tr("Choose a backup")
        select_file(
            self, title, get_backup_name_filter(), lambda path: self._path_edit.setText(str(path))
        )


def _format_restore_report(report: RestoreReport) -> str:
    """Return the message that describes `report` to the user."""
    translate = QCoreApplication.translate
    summary = translate("RestoreForm", "The backup of {} is restored. Signers: {:,}.")
    tombstoned = translate("RestoreForm", "Erased since then, and not brought back: {:,}.")
    snapshot_only = translate("RestoreForm", "Enrolled since then, so only in the snapshot: {:,}.")
    snapshot = translate("RestoreForm", "A snapshot of the replaced store is kept at {}.")
    kept_settings = translate("RestoreForm", "Stricter or newer settings have been kept.")
    details = {
        kept_settings: report.has_kept_settings,
        tombstoned: report.tombstoned_count,
        snapshot_only: report.snapshot_only_count,
        snapshot: report.snapshot_path,
    }
    sentences = [summary.format(format_datetime(report.backup_created_at), report.signer_count)]
    sentences += [template.format(value) for template, value in details.items() if value]
    return " ".join([*sentences, *report.problems])
