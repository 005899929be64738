"""A reviewer's actions on a signer, each behind a dialog that stays open until it completes.

Each dialog is modal and holds its own signer's ID, so an action cannot apply to another signer.
"""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from uuid import UUID

from PySide6.QtCore import QCoreApplication, QObject, Signal
from PySide6.QtWidgets import QPlainTextEdit, QProgressBar, QWidget

from signenrol.domain.records import ReviewVerdict
from signenrol.services.adaptation import adapt_template, load_adaptation_preview, undo_adaptation
from signenrol.services.file_verification import compare_file
from signenrol.services.review import record_finding
from signenrol.ui.common.dialogs import Dialog
from signenrol.ui.common.fields import create_field
from signenrol.ui.common.file_dialogs import select_save_path
from signenrol.ui.common.labels import ElidedLabel, Label
from signenrol.ui.common.layout import LayoutItem
from signenrol.ui.common.record_labels import format_signer
from signenrol.ui.operator.adaptation_dialog import AdaptationDialog
from signenrol.ui.pdf.report import write_report
from signenrol.ui.review.signature_items import LoadedSigner, SignatureItem
from signenrol.ui.review.signer_change_dialogs import SignerDialog

_NOTE_HEIGHT_PX = 110


def run_with_busy_dialog[Result](
    parent: QWidget, title: str, work: Callable[[], Result], on_success: Callable[[Result], object]
) -> None:
    """Run `work` behind a dialog that cannot be cancelled.

    It closes on success, or shows the error.
    """
    progress_bar = QProgressBar(minimum=0, maximum=0, textVisible=False)
    progress_bar.setAccessibleName(title)
    close_text = QCoreApplication.translate("Dialog", "Close")
    dialog = Dialog(parent, title, progress_bar, action=close_text, cancellable=False)
    dialog.task.busy_changed.connect(progress_bar.setVisible)
    dialog.open()
    dialog.run_task(work, on_success)


class SignerActions(QObject):
    """Opens the confirmation dialog of each action, and runs the action in the background."""

    signer_changed = Signal()
    file_scored = Signal()  # The file is now the latest attempt.
    report_saved = Signal(Path)

    def __init__(self, page: QWidget) -> None:
        super().__init__(page)
        self._page = page

    def add_finding(self, signer: LoadedSigner, verdict: ReviewVerdict) -> None:
        """Prompt for a note, and record `verdict` on the enrolment that was shown."""
        title, action, effect = {
            ReviewVerdict.APPROVED: (
                self.tr("Approve this template"),
                self.tr("Approve"),
                self.tr("It leaves the list of templates that are not yet reviewed."),
            ),
            ReviewVerdict.RE_ENROL: (
                self.tr("Ask for re-enrolment"),
                self.tr("Ask"),
                self.tr("The counter is told to enrol them again. Until then this template holds."),
            ),
            ReviewVerdict.NOTE: (
                self.tr("Leave a note"),
                self.tr("Save note"),
                self.tr("It stays on record, and appears in reports."),
            ),
        }[verdict]
        note = QPlainTextEdit()
        note.setTabChangesFocus(True)
        note.setFixedHeight(_NOTE_HEIGHT_PX)
        caption = self.tr("Note") if verdict is ReviewVerdict.NOTE else self.tr("Note (optional)")
        history = signer.details.history
        shown_enrolment_id = history.active_template.enrolment.id
        record = partial(
            record_finding, signer.session, history.id, verdict, enrolment_id=shown_enrolment_id
        )
        items = (Label(effect), create_field(caption, note))
        dialog = self._confirm_action(
            signer, title, action, lambda: partial(record, note.toPlainText()), *items
        )
        (dialog.action_button if verdict is ReviewVerdict.APPROVED else note).setFocus()

    def add_to_template(self, signer: LoadedSigner, attempt_id: UUID) -> None:
        """Confirm, then adapt the template with the probe of `attempt_id`."""
        arguments = signer.session, signer.details.signer.id, attempt_id
        AdaptationDialog(
            self._page,
            partial(load_adaptation_preview, *arguments),
            partial(adapt_template, *arguments),
            self.signer_changed.emit,
            ElidedLabel(format_signer(signer.details.signer), "muted"),
        ).open()

    def remove_from_template(self, signer: LoadedSigner, attempt_id: UUID) -> None:
        """Confirm, then undo the adaptation with the probe of `attempt_id`."""
        text = self.tr("A new version is made without it. The earlier versions stay on record.")
        work = partial(undo_adaptation, signer.session, signer.details.signer.id, attempt_id)
        title = self.tr("Remove this signature from the template")
        self._confirm_action(signer, title, self.tr("Remove"), lambda: work, Label(text))

    def score_file(self, signer: LoadedSigner, file: SignatureItem) -> None:
        """Confirm, then compare `file` with the template and record the result."""
        text = self.tr(
            "The file and its result are kept with this signer, marked as a file. "
            "It is no live attempt, and never counts towards a lock."
        )
        work = partial(
            compare_file, signer.session, signer.details.signer.id, file.load_signature()
        )
        title = self.tr("Score this file against the template")
        dialog = self._confirm_action(signer, title, self.tr("Score"), lambda: work, Label(text))
        dialog.accepted.connect(self.file_scored)

    def save_report(self, signer: LoadedSigner, attempt_id: UUID | None = None) -> None:
        """Prompt for a path, and write a report on `attempt_id` or else on the template."""

        def write_to_path(path: Path) -> None:
            work = partial(write_report, signer.session, signer.details.signer.id, attempt_id, path)
            run_with_busy_dialog(
                self._page,
                self.tr("Writing the report"),
                work,
                lambda _: self.report_saved.emit(path),
            )

        name = "template-report.pdf" if attempt_id is None else "attempt-report.pdf"
        select_save_path(self._page, self.tr("Save the report"), "PDF (*.pdf)", name, write_to_path)

    def open_dialog(
        self, signer: LoadedSigner, create_dialog: Callable[..., Dialog], *arguments: object
    ) -> Dialog:
        """Open and return `create_dialog(page, signer, *arguments)`, which changes `signer`."""
        dialog = create_dialog(self._page, signer, *arguments)
        dialog.accepted.connect(self.signer_changed)
        dialog.open()
        return dialog

    def _confirm_action(
        self,
        signer: LoadedSigner,
        title: str,
        action: str,
        prepare_work: Callable[[], Callable[[], object]],
        *items: LayoutItem,
    ) -> Dialog:
        """Open and return a `SignerDialog` with these arguments."""
        return self.open_dialog(signer, SignerDialog, title, action, prepare_work, *items)
