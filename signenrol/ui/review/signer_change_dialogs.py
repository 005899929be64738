"""A supervisor's dialogs that rename, suspend or resume a signer, or mark an attempt as fraud."""

from collections.abc import Callable
from functools import partial
from uuid import UUID

from PySide6.QtWidgets import QCheckBox, QLineEdit, QWidget

from signenrol.services.manual_checks import get_attempt
from signenrol.services.signer_changes import (
    mark_fraud,
    rename_signer,
    resume_signer,
    suspend_signer,
    withdraw_fraud_mark,
)
from signenrol.ui.common.dialogs import Dialog
from signenrol.ui.common.fields import create_field
from signenrol.ui.common.labels import ElidedLabel, Label
from signenrol.ui.common.layout import LayoutItem
from signenrol.ui.common.record_details import format_byline
from signenrol.ui.common.record_labels import format_signer, tr
from signenrol.ui.review.signature_items import LoadedSigner


class SignerDialog(Dialog):
    """Confirms an action on `signer`, and is accepted once the action has completed.

    On confirmation, `prepare_work` reads the fields and returns the background function.
    """

    def __init__(
        self,
        parent: QWidget,
        signer: LoadedSigner,
        title: str,
        action: str,
        prepare_work: Callable[[], Callable[[], object]],
        *items: LayoutItem,
    ) -> None:
        super().__init__(
            parent,
            title,
            ElidedLabel(format_signer(signer.details.signer), "muted"),
            *items,
            action=action,
            on_action=lambda: self.run_task(prepare_work(), lambda _: None),
        )


def create_rename_dialog(parent: QWidget, signer: LoadedSigner) -> Dialog:
    """Return a dialog that corrects the name or customer reference of `signer`."""
    row = signer.details.signer
    name_edit, reference_edit = QLineEdit(row.name), QLineEdit(row.customer_reference)
    rename = partial(rename_signer, signer.session, row.id)
    dialog = SignerDialog(
        parent,
        signer,
        tr("Correct the name or reference"),
        tr("Rename"),
        lambda: partial(rename, name=name_edit.text(), customer_reference=reference_edit.text()),
        Label(tr("The old ones stay in the history. The template does not change.")),
        create_field(tr("Name"), name_edit),
        create_field(tr("Customer reference"), reference_edit),
    )
    name_edit.setFocus()
    return dialog


def create_suspension_dialog(parent: QWidget, signer: LoadedSigner) -> Dialog:
    """Return a dialog that suspends `signer`, or resumes them if they are suspended."""
    row, note_edit = signer.details.signer, QLineEdit()
    if row.suspended:
        title, action, caption = tr("Resume this template"), tr("Resume"), tr("Note (optional)")
        text = tr("The signer can be verified with it again.")
    else:
        title, action, caption = tr("Suspend this template"), tr("Suspend"), tr("Reason")
        text = tr("Until a supervisor resumes it, the signer cannot be verified or enrolled again.")
    change = partial(resume_signer if row.suspended else suspend_signer, signer.session, row.id)
    items = Label(text), create_field(caption, note_edit)
    dialog = SignerDialog(
        parent, signer, title, action, lambda: partial(change, note_edit.text()), *items
    )
    note_edit.setFocus()
    return dialog


def create_fraud_dialog(parent: QWidget, signer: LoadedSigner, attempt_id: UUID) -> Dialog:
    """Return a dialog that marks `attempt_id` as fraud, or withdraws its mark."""
    history, note_edit = signer.details.history, QLineEdit()
    attempt = get_attempt(history, attempt_id)
    arguments = signer.session, history.id, attempt_id
    attempt_label = ElidedLabel(tr("Attempt of {0}").format(format_byline(attempt)), "muted")
    if attempt_id in history.fraudulent_attempt_ids:
        dialog = SignerDialog(
            parent,
            signer,
            tr("Withdraw the fraud mark"),
            tr("Withdraw"),
            lambda: partial(withdraw_fraud_mark, *arguments, note_edit.text()),
            attempt_label,
            Label(tr("The mark stays in the history. A suspension is not lifted.")),
            create_field(tr("Note (optional)"), note_edit),
        )
    else:
        suspend_box = QCheckBox(tr("Suspend the template too"))
        # Whoever passed once can pass again.
        suspend_box.setChecked(attempt.accepted and not history.suspended)
        suspend_box.setEnabled(not history.suspended)
        text = tr(
            "Its signature leaves the template if it was added, and cannot be added again. "
            "The counter is warned."
        )
        dialog = SignerDialog(
            parent,
            signer,
            tr("Mark this attempt as fraud"),
            tr("Mark as fraud"),
            lambda: partial(
                mark_fraud, *arguments, note_edit.text(), suspend=suspend_box.isChecked()
            ),
            attempt_label,
            Label(text),
            create_field(tr("Reason"), note_edit),
            suspend_box,
        )
    note_edit.setFocus()
    return dialog
