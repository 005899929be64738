"""The Backups tab: backing up, checking and restoring the store."""

from collections.abc import Callable
from datetime import date
from functools import partial
from pathlib import Path
from typing import override

from PySide6.QtWidgets import QPlainTextEdit

from signenrol.domain.reports import BackupReport, IntegrityProblem, IntegrityReport
from signenrol.services.maintenance import (
    BackupStatus,
    check_store,
    create_backup,
    get_backup_status,
)
from signenrol.ui.admin.sections import Section, create_action_card
from signenrol.ui.common.buttons import Button
from signenrol.ui.common.context import AppContext
from signenrol.ui.common.dialogs import Dialog, run_with_progress_dialog
from signenrol.ui.common.file_dialogs import select_save_path
from signenrol.ui.common.formatting import format_datetime
from signenrol.ui.common.labels import Label
from signenrol.ui.common.layout import STRETCH, create_column
from signenrol.ui.common.restore_form import BACKUP_SUFFIX, RestoreForm, get_backup_name_filter
from signenrol.ui.common.tasks import ProgressCallback
from signenrol.ui.common.theme import Severity


class BackupsSection(Section):
    """Shows the backup status, and runs a backup, an integrity check or a restore."""

    def __init__(self, context: AppContext) -> None:
        super().__init__(context)
        self._status_label = Label("", "muted")
        self._problem_list = QPlainTextEdit(readOnly=True, tabChangesFocus=True)
        self._problem_list.setAccessibleName(self.tr("What is damaged"))
        self._problem_list.hide()
        backup_button = Button(self.tr("Back up now…"), self._open_backup_dialog, "primary")
        check_button = Button(self.tr("Check now"), self._start_check)
        restore_button = Button(self.tr("Restore…"), self._open_restore_dialog)
        restore_text = self.tr(
            "Brings back its signers and settings. History, erasures and accounts carry over."
        )
        if context.is_demo:
            restore_text = self.tr(
                "The demo's store is temporary, so nothing can be restored into it."
            )
            restore_button.setEnabled(False)
        check_text = self.tr(
            "Reads every record and the whole audit trail, and names what is damaged."
        )
        backup_card = create_action_card(
            "store", self.tr("Back up"), self._status_label, backup_button
        )
        restore_card = create_action_card(
            "redo", self.tr("Restore a backup"), restore_text, restore_button
        )
        self.setLayout(
            create_column(
                backup_card,
                create_action_card("verify", self.tr("Check the store"), check_text, check_button),
                restore_card,
                self.banner,
                (self._problem_list, 100),
                STRETCH,
            )
        )
        for card in (backup_card, restore_card):
            card.setVisible(context.session.is_supervisor)

    @override
    def reload_data(self) -> None:
        self._problem_list.hide()
        self.run_read(partial(get_backup_status, self.context.session), self._show_status)

    def _show_status(self, status: BackupStatus) -> None:
        if status.last_backup_at is None:
            last_backup_text = self.tr("No backup has been made yet.")
        else:
            last_backup_text = self.tr("The last backup was made on {}.").format(
                format_datetime(status.last_backup_at)
            )
        advice_text = (
            self.tr("A new one is due.") if status.is_overdue and status.last_backup_at else ""
        )
        storage_text = self.tr("It is one encrypted file: keep it away from this machine.")
        self._status_label.setText(
            " ".join(filter(None, (last_backup_text, advice_text, storage_text)))
        )
        self._status_label.set_severity(Severity.WARNING if status.is_overdue else Severity.NEUTRAL)

    def _open_backup_dialog(self) -> None:
        file_name = f"signenrol-{date.today().isoformat()}{BACKUP_SUFFIX}"
        select_save_path(
            self, self.tr("Save a backup"), get_backup_name_filter(), file_name, self._start_backup
        )

    def _start_backup(self, path: Path) -> None:
        work = partial(create_backup, self.context.session, path)
        self._run_with_progress(
            self.tr("Writing the backup and reading it back"), work, self._on_backup_finished
        )

    def _on_backup_finished(self, report: BackupReport) -> None:
        self.context.backup_created.emit()
        self.reload_data()
        message = self.tr("The backup is written, and was verified by opening it. Signers: {:,}.")
        self.banner.show_message(message.format(report.signer_count), Severity.SUCCESS)
        self._show_problems(
            report.problems, self.tr("The backup lacks what is damaged, as listed below.")
        )

    def _start_check(self) -> None:
        work = partial(check_store, self.context.session)
        self._run_with_progress(self.tr("Checking the store"), work, self._on_check_finished)

    def _on_check_finished(self, report: IntegrityReport) -> None:
        message = self.tr(
            "All is sound. Signers: {0.signer_count:,}; signatures: {0.signature_count:,}; "
            "audit entries: {0.audit_entry_count:,}."
        )
        self.banner.show_message(message.format(report), Severity.SUCCESS)
        self._show_problems(report.problems, self.tr("The store is damaged, as listed below."))

    def _run_with_progress[Result](
        self,
        title: str,
        work: Callable[[ProgressCallback], Result],
        on_success: Callable[[Result], None],
    ) -> None:
        self.banner.clear()
        self._problem_list.hide()
        run_with_progress_dialog(self, title, work, on_success, self.banner.show_error)

    def _show_problems(self, problems: list[IntegrityProblem], warning: str) -> None:
        """List any `problems` under an error banner that begins with `warning`."""
        if problems:
            advice_text = self.tr("Restoring an earlier backup can put it right.")
            self.banner.show_error(f"{warning} {advice_text}")
            self._problem_list.setPlainText("\n".join(problem.message for problem in problems))
            self._problem_list.show()

    def _open_restore_dialog(self) -> None:
        session = self.context.session
        form = RestoreForm(self.tr("Needed only for a backup of another store."))
        warning = self.tr(
            "Whoever was enrolled after the backup was made will be only in the store that is "
            "kept aside. Accounts and passphrases stay as they are now."
        )
        dialog = Dialog(
            self,
            self.tr("Restore a backup"),
            Label(warning),
            form,
            action=self.tr("Restore"),
            on_action=lambda: dialog.run_task(
                form.prepare_restore(session.location, session), self.context.close_store
            ),
            danger=True,
        )
        dialog.open()
