"""The Accounts tab: staff accounts, their roles and the recovery code."""

from collections.abc import Callable
from functools import partial
from typing import override

from PySide6.QtWidgets import QComboBox, QLineEdit

from signenrol.domain.reports import RotationReport
from signenrol.domain.site import Account, Role
from signenrol.services import accounts
from signenrol.ui.admin.sections import Section, create_action_card
from signenrol.ui.common.approval import request_supervisor_approval
from signenrol.ui.common.buttons import Button
from signenrol.ui.common.context import AppContext
from signenrol.ui.common.credentials import NewPassphraseForm, show_rotation
from signenrol.ui.common.dialogs import Dialog, request_confirmation
from signenrol.ui.common.fields import create_field
from signenrol.ui.common.labels import ElidedLabel, Label
from signenrol.ui.common.layout import STRETCH, create_column, create_row
from signenrol.ui.common.record_labels import format_role
from signenrol.ui.common.tables import DataTable, TableColumn
from signenrol.ui.common.theme import Severity


def _create_role_box(selected_role: Role) -> QComboBox:
    """Return a combo box of all roles, whose item data is the role's value."""
    role_box = QComboBox()
    for role in Role:
        role_box.addItem(format_role(role), role.value)
    role_box.setCurrentIndex(role_box.findData(selected_role.value))
    return role_box


class AccountsSection(Section):
    """Lists the active accounts and lets a supervisor add, change and remove them."""

    def __init__(self, context: AppContext) -> None:
        super().__init__(context)
        self._own_account_name = context.session.account.name
        permissions = {
            Role.OPERATOR: self.tr("Enrol and verify"),
            Role.REVIEWER: self.tr("Review, annotate, report, import and export"),
            Role.SUPERVISOR: self.tr(
                "Enrol, verify, review, unlock, erase, back up, change settings"
            ),
        }
        self.table: DataTable[Account] = DataTable(
            self.tr("Accounts"),
            TableColumn(self.tr("Account"), self._format_account_name),
            TableColumn(self.tr("Role"), lambda account: format_role(account.role), 150),
            TableColumn(self.tr("May"), lambda account: permissions[account.role], 480),
        )
        self._selection_buttons = [
            Button(self.tr("New passphrase…"), self._open_passphrase_dialog),
            Button(self.tr("Change role…"), self._open_role_dialog),
            Button(self.tr("Remove…"), self._confirm_removal, "danger"),
        ]
        add_button = Button(
            self.tr("Add an account…"), self._open_add_dialog, "primary", icon="plus"
        )
        recovery_card = create_action_card(
            "key",
            self.tr("Recovery code"),
            self.tr(
                "Make a new one if the printed code is lost, or someone else may have seen it."
            ),
            Button(self.tr("Make a new code…"), self._confirm_code_renewal),
        )
        self.setLayout(
            create_column(
                self.banner,
                (self.table, 1),
                create_row(*self._selection_buttons, STRETCH, add_button),
                recovery_card,
            )
        )
        self.table.selection_changed.connect(self._update_buttons)
        self._update_buttons()

    @override
    def reload_data(self) -> None:
        self.run_read(
            partial(accounts.list_accounts, self.context.session),
            lambda all_accounts: self.table.set_rows(
                [account for account in all_accounts if account.active]
            ),
        )

    def _format_account_name(self, account: Account) -> str:
        return (
            self.tr("{} (you)").format(account.name)
            if self._own_account_name == account.name
            else account.name
        )

    def _update_buttons(self) -> None:
        # Disabled for the signed-in account, so that a supervisor cannot lock themselves out.
        selected = self.table.selected_row
        for button in self._selection_buttons:
            button.setEnabled(selected is not None and selected.name != self._own_account_name)

    def _get_selected_account(self) -> Account:
        assert self.table.selected_row is not None
        return self.table.selected_row

    def _create_success_callback(self, message: str) -> Callable[[object], None]:
        """Return a callback that shows `message` and reloads the accounts."""

        def on_success(_: object) -> None:
            self.banner.show_message(message, Severity.SUCCESS)
            self.reload_data()

        return on_success

    def _open_add_dialog(self) -> None:
        name_edit, role_box = QLineEdit(), _create_role_box(Role.OPERATOR)
        passphrase_form = NewPassphraseForm(self.tr("Passphrase"))

        def on_add() -> None:
            if new_passphrase := passphrase_form.validate_passphrase(dialog.banner):
                selected_role = Role(role_box.currentData())
                work = partial(
                    accounts.add_account,
                    self.context.session,
                    name_edit.text(),
                    selected_role,
                    new_passphrase,
                )
                dialog.run_task(
                    work, self._create_success_callback(self.tr("The account has been added."))
                )

        dialog = Dialog(
            self,
            self.tr("Add an account"),
            create_row(
                (create_field(self.tr("Account name"), name_edit), 2),
                (create_field(self.tr("Role"), role_box), 1),
            ),
            passphrase_form,
            action=self.tr("Add"),
            on_action=on_add,
        )
        dialog.open()

    def _open_passphrase_dialog(self) -> None:
        name = self._get_selected_account().name
        passphrase_form = NewPassphraseForm(self.tr("New passphrase"))

        def on_replace() -> None:
            if new_passphrase := passphrase_form.validate_passphrase(dialog.banner):
                work = partial(
                    accounts.reset_passphrase, self.context.session, name, new_passphrase
                )
                dialog.run_task(
                    work,
                    partial(self._show_rotation, self.tr("The passphrase has been replaced.")),
                )

        dialog = Dialog(
            self,
            self.tr("Give an account a new passphrase"),
            Label(self.tr("Let {} type it. Their old passphrase stops working.").format(name)),
            passphrase_form,
            action=self.tr("Replace"),
            on_action=on_replace,
        )
        dialog.open()

    def _open_role_dialog(self) -> None:
        account = self._get_selected_account()
        role_box = _create_role_box(account.role)

        def on_change() -> None:
            role = Role(role_box.currentData())
            dialog.run_task(
                partial(accounts.set_role, self.context.session, account.name, role),
                partial(self._show_rotation, self.tr("The role has been changed.")),
            )

        dialog = Dialog(
            self,
            self.tr("Change the role"),
            ElidedLabel(account.name, "muted"),
            create_field(self.tr("Role"), role_box),
            action=self.tr("Change"),
            on_action=on_change,
        )
        dialog.open()

    def _confirm_removal(self) -> None:
        name = self._get_selected_account().name
        work = partial(accounts.disable_account, self.context.session, name)
        request_confirmation(
            self,
            self.tr("Remove the account?"),
            self.tr("{} can no longer sign in. What they did stays in the audit trail.").format(
                name
            ),
            self.tr("Remove"),
            partial(
                self.run_write,
                work,
                partial(self._show_rotation, self.tr("The account has been removed.")),
            ),
            danger=True,
        )

    def _confirm_code_renewal(self) -> None:
        request_supervisor_approval(
            self,
            self.context,
            self.tr("The present recovery code stops working as soon as the new one is shown."),
            lambda session: self.run_write(
                partial(accounts.renew_recovery_code, session),
                partial(self._show_rotation, self.tr("The recovery code has been replaced.")),
            ),
        )

    def _show_rotation(self, message: str, report: RotationReport) -> None:
        show_rotation(self, self.banner, message, report)
        self.reload_data()
