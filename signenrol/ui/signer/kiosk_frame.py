"""The signer's frame in kiosk mode, and the prompt that returns the screen to staff."""

from functools import partial

from PySide6.QtCore import QCoreApplication, Qt
from PySide6.QtGui import QShowEvent

from signenrol.services.pin import KioskExitGuard
from signenrol.ui.common.approval import get_demo_passphrase_hint
from signenrol.ui.common.buttons import Button
from signenrol.ui.common.context import AppContext
from signenrol.ui.common.dialogs import Dialog
from signenrol.ui.common.fields import PassphraseEdit, create_field
from signenrol.ui.common.formatting import isolate_bidi
from signenrol.ui.common.labels import Label
from signenrol.ui.common.tasks import BackgroundTask
from signenrol.ui.signer.frame import SignerFrame

translate = QCoreApplication.translate


class KioskFrame(SignerFrame):
    """Opens the staff prompt on Esc, on the Staff button, or on the first typed character."""

    def __init__(self, context: AppContext) -> None:
        staff_button = Button(translate("KioskExit", "Staff (Esc)"), kind="quiet", icon="lock")
        super().__init__(context, staff_button)
        self._context = context
        self._guard: KioskExitGuard | None = None
        self._is_pin_accepted = False
        self._task = BackgroundTask(self)
        staff_button.setShortcut(Qt.Key.Key_Escape)
        staff_button.clicked.connect(self._on_staff_clicked)
        self.text_typed.connect(self._open_prompt)

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        session = self._context.session
        if self._guard is None or not self._guard.belongs_to(session):
            self._guard, self._is_pin_accepted = KioskExitGuard(session), False
        # An unreachable store is reported when the prompt is answered.
        self._task.run(self._guard.is_pin_accepted, self._set_pin_accepted, lambda _message: None)

    def _set_pin_accepted(self, is_accepted: bool) -> None:
        self._is_pin_accepted = is_accepted

    def _on_staff_clicked(self) -> None:
        self._open_prompt("")

    def _open_prompt(self, typed_text: str) -> None:
        """Request the signed-in account's PIN or passphrase, which starts with `typed_text`.

        No other account is accepted, because the hidden pages have this account's permissions.
        """
        context, session, secret_edit = self._context, self._context.session, PassphraseEdit()

        def submit_form() -> None:
            assert self._guard is not None
            verify_secret = partial(self._guard.verify_secret, secret_edit.text())
            secret_edit.clear()
            dialog.run_task(verify_secret, lambda _: context.leave_kiosk_mode())

        instruction = self.tr("{} is signed in, and only they can take the screen back.")
        label = self.tr("PIN or passphrase") if self._is_pin_accepted else self.tr("Passphrase")
        dialog = Dialog(
            self,
            self.tr("Staff only"),
            Label(instruction.format(isolate_bidi(session.account.name))),
            create_field(label, secret_edit, get_demo_passphrase_hint(session)),
            Button(self.tr("Lock, to sign in as somebody else"), context.request_lock, "quiet"),
            action=self.tr("Continue"),
            on_action=submit_form,
        )
        self.embed_dialog(dialog)
        secret_edit.setFocus()
        secret_edit.setText(typed_text)


def get_kiosk_exit_hint() -> str:
    """Return the text that tells staff how to leave kiosk mode."""
    return translate(
        "KioskExit", "The customer gets this screen. To take it back, type your passphrase or PIN."
    )
