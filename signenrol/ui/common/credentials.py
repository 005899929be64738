"""Widgets that set a new passphrase and present a recovery code."""

from datetime import date

from PySide6.QtCore import QCoreApplication
from PySide6.QtGui import QFont, QPagedPaintDevice, QTextDocument
from PySide6.QtWidgets import QWidget

from signenrol.domain.credentials import MIN_PASSPHRASE_LENGTH, validate_passphrase
from signenrol.domain.reports import RotationReport
from signenrol.errors import SignenrolError
from signenrol.services.accounts import describe_rotation
from signenrol.ui.common.buttons import Button
from signenrol.ui.common.dialogs import Dialog
from signenrol.ui.common.fields import PassphraseEdit, create_field
from signenrol.ui.common.file_dialogs import select_printer
from signenrol.ui.common.formatting import format_date
from signenrol.ui.common.labels import Label
from signenrol.ui.common.layout import create_column, create_row
from signenrol.ui.common.panels import Banner
from signenrol.ui.common.theme import Severity

_PRINT_FONT_SIZE_PT = 14


class RecoveryCodeView(QWidget):
    """Displays a recovery code, with a button that prints it."""

    def __init__(self, code: str) -> None:
        super().__init__()
        self.code = code
        self._instructions = self.tr(
            "This code opens the store when every passphrase is lost. Whoever has it can read "
            "all signatures, so keep it in a safe, away from this kiosk."
        )
        print_button = Button(
            self.tr("Print"), lambda: select_printer(self, self.print_code), icon="print"
        )
        self.setLayout(
            create_column(
                Label(code, "code").align_centre(),
                create_row(Label(self._instructions), print_button),
            )
        )

    def print_code(self, device: QPagedPaintDevice) -> None:
        """Print the code, the date and the instructions on `device`."""
        title = self.tr("Recovery code for signenrol, made on {}").format(format_date(date.today()))
        document = QTextDocument()
        document.setDefaultFont(QFont(self.font().family(), _PRINT_FONT_SIZE_PT))
        document.setPlainText("\n\n".join((title, self.code, self._instructions)))
        document.print_(device)


def show_recovery_code(parent: QWidget, code: str) -> None:
    """Open a dialog with the new recovery `code`."""
    translate = QCoreApplication.translate
    Dialog(
        parent,
        translate("RecoveryCodeView", "Keep this recovery code"),
        Label(translate("RecoveryCodeView", "The earlier code no longer opens the store.")),
        RecoveryCodeView(code),
        action=translate("RecoveryCodeView", "I have it on paper"),
        cancellable=False,
    ).open()


def show_rotation(parent: QWidget, banner: Banner, message: str, report: RotationReport) -> None:
    """Show `message` and what `report` requires in `banner`, and any new recovery code."""
    sentences = describe_rotation(report)
    severity = Severity.WARNING if sentences else Severity.SUCCESS
    banner.show_message(" ".join([message, *sentences]), severity)
    if report.recovery_code:
        show_recovery_code(parent, report.recovery_code)


class NewPassphraseForm(QWidget):
    """A passphrase field and a confirmation field that must match."""

    def __init__(self, label: str) -> None:
        super().__init__()
        self._passphrase_edit, self._confirmation_edit = PassphraseEdit(), PassphraseEdit()
        hint = self.tr("At least {} characters, and hard to guess: use four unrelated words.")
        self.setLayout(
            create_column(
                create_field(label, self._passphrase_edit, hint.format(MIN_PASSPHRASE_LENGTH)),
                create_field(self.tr("The same again"), self._confirmation_edit),
            )
        )
        self.setFocusProxy(self._passphrase_edit)

    def validate_passphrase(self, banner: Banner) -> str | None:
        """Return the passphrase if it is valid.

        Otherwise show the error in `banner` and return None.
        """
        try:
            validate_passphrase(self._passphrase_edit.text())
        except SignenrolError as error:
            banner.show_error(str(error))
            self._passphrase_edit.setFocus()
            return None
        if self._passphrase_edit.text() != self._confirmation_edit.text():
            banner.show_error(self.tr("The two passphrases differ."))
            self._confirmation_edit.clear()
            self._confirmation_edit.setFocus()
            return None
        return self._passphrase_edit.text()
