"""The dialog that records a manual identity check."""

from collections.abc import Callable
from typing import NamedTuple, Protocol

from PySide6.QtCore import QCoreApplication
from PySide6.QtWidgets import QComboBox, QLineEdit, QRadioButton, QWidget

from signenrol.domain.enums import IdDocument
from signenrol.domain.records import IdCheck
from signenrol.domain.signer_row import SignerRow
from signenrol.ui.common.dialogs import Dialog
from signenrol.ui.common.fields import create_field
from signenrol.ui.common.labels import ElidedLabel, Label
from signenrol.ui.common.layout import create_column
from signenrol.ui.common.panels import Banner
from signenrol.ui.common.theme import Severity

translate = QCoreApplication.translate


class IdentifiedSigner(NamedTuple):
    """A signer and their completed ID check, passed on so that the next page does not repeat it."""

    signer: SignerRow
    id_check: IdCheck


class NamedSigner(Protocol):
    """An enrolled signer, or one who is about to enrol."""

    @property
    def name(self) -> str:
        """The name to compare with the document."""

    @property
    def customer_reference(self) -> str:
        """The site's identifier for the signer."""


def request_id_check[Result](
    parent: QWidget,
    signer: NamedSigner,
    action: str,
    record_check: Callable[[IdCheck], Result],
    on_recorded: Callable[[Result], object],
    warning: str = "",
) -> None:
    """Open the ID check dialog for `signer`, with an optional `warning` and no preselected answer.

    `record_check` runs in the background, and `on_recorded` receives its result.
    """
    document_combo = QComboBox()
    for document, label in (
        (IdDocument.PASSPORT, translate("IdCheck", "Passport")),
        (IdDocument.IDENTITY_CARD, translate("IdCheck", "Identity card")),
        (IdDocument.DRIVING_LICENCE, translate("IdCheck", "Driving licence")),
        (IdDocument.OTHER, translate("IdCheck", "Another document")),
    ):
        document_combo.addItem(label, document.value)
    confirmed_button = QRadioButton(translate("IdCheck", "It confirms who they are"))
    unconfirmed_button = QRadioButton(translate("IdCheck", "It does not, or they have none"))
    note_edit = QLineEdit()

    def submit_form() -> None:
        if not (confirmed_button.isChecked() or unconfirmed_button.isChecked()):
            dialog.banner.show_error(translate("IdCheck", "Say what the document showed."))
            return
        id_check = IdCheck(
            document=document_combo.currentData(),
            confirmed=confirmed_button.isChecked(),
            note=note_edit.text(),
        )
        dialog.run_task(lambda: record_check(id_check), on_recorded)

    dialog = Dialog(
        parent,
        translate("IdCheck", "Check the customer’s ID"),
        Label(translate("IdCheck", "Compare the photograph with the person, and the name with:")),
        create_column(
            Label(signer.name, "heading"), ElidedLabel(signer.customer_reference, "muted"), gap=0
        ),
        Banner(warning, Severity.WARNING),
        create_field(translate("IdCheck", "Document"), document_combo),
        create_column(confirmed_button, unconfirmed_button, gap=0),
        create_field(translate("IdCheck", "Note (optional)"), note_edit),
        action=action,
        on_action=submit_form,
    )
    confirmed_button.setFocus()  # Space selects it, and Enter submits
    dialog.open()
