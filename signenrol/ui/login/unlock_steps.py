"""The login steps that unlock a store, recover an account and confirm a recovery code."""

from collections.abc import Callable
from functools import partial
from typing import Any

from PySide6.QtWidgets import QLineEdit

from signenrol.domain.credentials import normalise_recovery_code
from signenrol.services.login import recover_account
from signenrol.services.session import Session
from signenrol.ui.common.buttons import Button
from signenrol.ui.common.credentials import NewPassphraseForm, RecoveryCodeView
from signenrol.ui.common.fields import PassphraseEdit, create_field
from signenrol.ui.login.step import LoginStep


class UnlockStep(LoginStep):
    """Requests a passphrase, and an account name unless `account` is None.

    `authenticate` receives the account name and passphrase in a worker thread, and `on_result` its
    result. `on_recover` receives the account name.
    """

    def __init__[Outcome](
        self,
        authenticate: Callable[[str, str], Outcome],
        on_result: Callable[[Outcome], object],
        on_recover: Callable[[str], object] | None,
        account: str | None,
        hint: str = "",
    ) -> None:
        super().__init__()
        self._authenticate: Callable[[str, str], Any] = authenticate
        self._on_result: Callable[[Any], object] = on_result
        self._account_edit, self._passphrase_edit = QLineEdit(account or ""), PassphraseEdit()
        self.initial_focus = self._account_edit if account == "" else self._passphrase_edit
        fields = [] if account is None else [create_field(self.tr("Account"), self._account_edit)]
        secondary_buttons = []
        if on_recover is not None:
            recover_label = self.tr("Forgotten the passphrase?")
            secondary_buttons.append(
                Button(recover_label, lambda: on_recover(self._account_edit.text()), "quiet")
            )
        self.set_content(
            self.tr("Unlock the kiosk"),
            self.tr("Signers stay hidden until a member of staff signs in."),
            *fields,
            create_field(self.tr("Passphrase"), self._passphrase_edit, hint),
            primary_button=Button(self.tr("Unlock"), self._submit_form, "primary", icon="unlock"),
            secondary_buttons=secondary_buttons,
        )

    def _submit_form(self) -> None:
        if not self._passphrase_edit.text():  # or the audit trail would record a failed sign-in
            self._passphrase_edit.setFocus()
            return
        function = partial(
            self._authenticate, self._account_edit.text(), self._passphrase_edit.text()
        )
        self.run_task(function, self._on_result)
        self._passphrase_edit.clear()
        self.initial_focus = self._passphrase_edit


class ColleagueStep(LoginStep):
    """Requests a second account, whose name and passphrase `sign_in` receives in a worker."""

    def __init__(
        self,
        reason: str,
        sign_in: Callable[[str, str], Session],
        on_signed_in: Callable[[Session], object],
        on_back: Callable[[], object],
    ) -> None:
        super().__init__()
        self.initial_focus = account_edit = QLineEdit()
        passphrase_edit = PassphraseEdit()

        def submit_form() -> None:
            self.run_task(
                partial(sign_in, account_edit.text(), passphrase_edit.text()), on_signed_in
            )
            passphrase_edit.clear()

        self.set_content(
            self.tr("A colleague is needed, once"),
            reason,
            create_field(self.tr("Colleague’s account"), account_edit),
            create_field(self.tr("Colleague’s passphrase"), passphrase_edit),
            primary_button=Button(self.tr("Unlock"), submit_form, "primary", icon="unlock"),
            secondary_buttons=[self.create_back_button(on_back)],
        )


class WarningStep(LoginStep):
    """Shows the `warning` of a sign-in before the workspace opens."""

    def __init__(self, warning: str, on_continue: Callable[[], object]) -> None:
        super().__init__()
        self.set_content(
            self.tr("The store has been rolled back"),
            self.tr("This is now in the audit trail. Backups are under Records."),
            primary_button=Button(self.tr("Continue"), on_continue, "primary"),
        )
        self.banner.show_error(warning)


class RecoverAccountStep(LoginStep):
    """Sets a new passphrase for an account.

    This consumes the recovery code and issues a new one.
    """

    def __init__(
        self,
        location: str,
        account: str,
        on_recovered: Callable[[Session, str], object],
        on_back: Callable[[], object],
    ) -> None:
        super().__init__()
        self._location, self._on_recovered = location, on_recovered
        self.initial_focus = self._code_edit = QLineEdit()
        self._account_edit = QLineEdit(account)
        self._passphrase_form = NewPassphraseForm(self.tr("New passphrase"))
        self.set_content(
            self.tr("Use the recovery code"),
            self.tr(
                "A supervisor who can sign in can give you a new passphrase under Settings. "
                "If nobody can, use the code that was printed when the kiosk was set up."
            ),
            create_field(self.tr("Recovery code"), self._code_edit),
            create_field(
                self.tr("Account"),
                self._account_edit,
                self.tr("Leave it empty for the first supervisor."),
            ),
            self._passphrase_form,
            primary_button=Button(self.tr("Set the passphrase"), self._submit_form, "primary"),
            secondary_buttons=[self.create_back_button(on_back)],
        )

    def _submit_form(self) -> None:
        if passphrase := self._passphrase_form.validate_passphrase(self.banner):
            code, account = self._code_edit.text(), self._account_edit.text()
            function = partial(recover_account, self._location, code, account, passphrase)
            self.run_task(function, lambda result: self._on_recovered(*result))


class ShowCodeStep(LoginStep):
    """Displays a new recovery code, which cannot be retrieved later."""

    def __init__(self, code: str, on_continue: Callable[[], object]) -> None:
        super().__init__()
        self.set_content(
            self.tr("Keep this recovery code"),
            self.tr("Print it or write it down now. It replaces any earlier code."),
            RecoveryCodeView(code),
            primary_button=Button(self.tr("I have it on paper"), on_continue, "primary"),
        )


class ConfirmCodeStep(LoginStep):
    """Requires the recovery code to be typed, to detect a copying error before it matters."""

    def __init__(
        self, code: str, on_confirmed: Callable[[], object], on_back: Callable[[], object]
    ) -> None:
        super().__init__()
        self._code, self._on_confirmed = code, on_confirmed
        self.initial_focus = self._code_edit = QLineEdit()
        self.set_content(
            self.tr("Check your copy"),
            self.tr("Type the code from your paper, to be sure that it works."),
            create_field(
                self.tr("Recovery code"), self._code_edit, self.tr("Case and dashes do not matter.")
            ),
            primary_button=Button(self.tr("Open the kiosk"), self._submit_form, "primary"),
            secondary_buttons=[Button(self.tr("Show the code again"), on_back, "quiet")],
        )

    def _submit_form(self) -> None:
        if normalise_recovery_code(self._code_edit.text()) == self._code:
            self._on_confirmed()
        else:
            self.banner.show_error(
                self.tr("That is not the code. Compare your copy with it again.")
            )
