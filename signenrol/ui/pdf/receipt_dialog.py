"""The dialog that prints or saves the slip of a receipt, or saves the receipt itself."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtGui import QPagedPaintDevice
from PySide6.QtWidgets import QWidget

from signenrol.domain.receipt import Receipt
from signenrol.services.receipt_files import write_receipt
from signenrol.ui.common.buttons import Button
from signenrol.ui.common.dialogs import Dialog
from signenrol.ui.common.file_dialogs import select_printer, select_save_path
from signenrol.ui.common.labels import Label
from signenrol.ui.common.layout import STRETCH, create_row
from signenrol.ui.common.theme import Severity
from signenrol.ui.pdf.slip import create_slip, format_outcome, translate, write_slip


def show_receipt(parent: QWidget, receipt: Receipt, signer_name: str) -> Dialog:
    """Open and return the dialog for `receipt` of the signer called `signer_name`."""
    claims = receipt.claims

    def print_slip(printer: QPagedPaintDevice) -> None:
        create_slip(receipt, signer_name).paint_pages(printer, lambda *_: "")

    def save_file(name_filter: str, suffix: str, write_file: Callable[[Path], None]) -> None:
        def on_selected(path: Path) -> None:
            message = translate("Receipt", "Saved as {}.").format(path.name)
            dialog.task.run(
                partial(write_file, path),
                lambda _: dialog.banner.show_message(message, Severity.SUCCESS),
                dialog.banner.show_error,
            )

        suggested_name = f"receipt-{claims.audit_entry}{suffix}"
        select_save_path(dialog, title, name_filter, suggested_name, on_selected)

    save_slip = partial(
        save_file, "PDF (*.pdf)", ".pdf", lambda path: write_slip(path, receipt, signer_name)
    )
    save_jws = partial(
        save_file, "JWS (*.jws)", ".jws", lambda path: write_receipt(path, receipt.jws)
    )
    title = translate("Receipt", "Receipt")
    summary = "\n".join(filter(None, (signer_name, claims.purpose, claims.transaction_id)))
    print_button = Button(
        translate("Receipt", "Print slip…"),
        lambda: select_printer(dialog, print_slip),
        icon="print",
    )
    dialog = Dialog(
        parent,
        title,
        Label(format_outcome(claims.outcome), "strong"),
        Label(summary),
        create_row(
            print_button,
            Button(translate("Receipt", "Save slip…"), save_slip),
            Button(translate("Receipt", "Save receipt…"), save_jws),
            STRETCH,
        ),
        action=translate("Receipt", "Close"),
        cancellable=False,
    )
    dialog.open()
    return dialog
