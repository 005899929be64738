"""The dialog in which a supervisor authenticates to approve an action."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QCoreApplication
from PySide6.QtWidgets import QLineEdit, QWidget

from signenrol.errors import SignenrolError
from signenrol.ui.common.context import AppContext
from signenrol.ui.common.dialogs import Dialog
from signenrol.ui.common.fields import PassphraseEdit, create_field
from signenrol.ui.common.labels import Label
lazy from signenrol.services.demo import DEMO_PASSPHRASE
lazy from signenrol.services.session import Session

translate = QCoreApplication.translate


def request_supervisor_approval(
    parent: QWidget, context: AppContext, reason: str, on_approved: Callable[[Session], object]
) -> None:
    """Authenticate a supervisor, then call `on_approved` with their session.

    The passphrase is required even if a supervisor is signed in, because a signer may have access
    to the keyboard.
    """
    session, passphrase = context.session, PassphraseEdit()
    account = QLineEdit(session.account.name if session.is_supervisor else "")

    def sign_in(name: str, passphrase_text: str) -> Session:
        supervisor_session = session.authenticate_account(name, passphrase_text)
        if not supervisor_session.is_supervisor:
            raise SignenrolError(translate("Approval", "That account is not a supervisor."))
        return supervisor_session

    def submit_form() -> None:
        dialog.run_task(partial(sign_in, account.text(), passphrase.text()), on_approved)
        passphrase.clear()

    dialog = Dialog(
        parent,
        translate("Approval", "A supervisor is needed"),
        Label(reason),
        create_field(translate("Approval", "Account"), account),
        create_field(
            translate("Approval", "Passphrase"), passphrase, get_demo_passphrase_hint(session)
        ),
        action=translate("Approval", "Continue"),
        on_action=submit_form,
    )
    (passphrase if account.text() else account).setFocus()
    dialog.open()


def get_demo_passphrase_hint(session: Session) -> str:
    """Return a hint that gives the demo passphrase, or "" if `session` is not a demo."""
    if not session.is_demo:
        return ""
    hint = translate("Approval", "The demo’s passphrase is “{}”.")
    return hint.format(DEMO_PASSPHRASE)
