"""The dialog that sets or removes the signed-in account's PIN."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QCoreApplication
from PySide6.QtWidgets import QWidget

from signenrol.services.pin import MAX_PIN_LENGTH, MIN_PIN_LENGTH, set_pin
from signenrol.services.session import Session
from signenrol.ui.common.approval import get_demo_passphrase_hint
from signenrol.ui.common.buttons import Button
from signenrol.ui.common.dialogs import Dialog
from signenrol.ui.common.fields import PassphraseEdit, create_field

translate = QCoreApplication.translate


def request_pin_change(
    parent: QWidget, session: Session, on_changed: Callable[[str], object]
) -> None:
    """Open the dialog. After a change, `on_changed` receives a message that describes it."""
    passphrase_edit, pin_edit, confirmation_edit = (PassphraseEdit() for _ in range(3))

    def save_pin(pin: str | None, message: str) -> None:
        save_pin = partial(set_pin, session, passphrase_edit.text(), pin)
        dialog.run_task(save_pin, lambda _: on_changed(message))

    def submit_form() -> None:
        if pin_edit.text() == confirmation_edit.text():
            save_pin(pin_edit.text(), translate("Pin", "Your PIN has been set."))
        else:
            dialog.banner.show_error(translate("Pin", "The two PINs differ."))

    hint = translate("Pin", "{} to {} digits.").format(MIN_PIN_LENGTH, MAX_PIN_LENGTH)
    dialog = Dialog(
        parent,
        translate("Pin", "Set your PIN"),
        create_field(
            translate("Pin", "Passphrase"), passphrase_edit, get_demo_passphrase_hint(session)
        ),
        create_field(translate("Pin", "New PIN"), pin_edit, hint),
        create_field(translate("Pin", "The same again"), confirmation_edit),
        Button(
            translate("Pin", "Remove my PIN"),
            partial(save_pin, None, translate("Pin", "You now have no PIN.")),
            "quiet",
        ),
        action=translate("Pin", "Set"),
        on_action=submit_form,
    )
    dialog.open()
