"""The Integration tab: the local API's clients, origins and port, and the receipts' keys."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import override

from PySide6.QtWidgets import QApplication, QLineEdit, QSpinBox

from signenrol.domain.api import ApiClient, ApiSettings
from signenrol.domain.api_protocol import API_HOST, MAX_PORT
from signenrol.services import api_clients
from signenrol.services.receipts import export_public_keys
from signenrol.ui.admin.sections import Section, create_action_card
from signenrol.ui.common.api_controller import ApiController
from signenrol.ui.common.buttons import Button
from signenrol.ui.common.context import AppContext
from signenrol.ui.common.dialogs import Dialog, request_confirmation
from signenrol.ui.common.fields import create_field
from signenrol.ui.common.file_dialogs import select_save_path
from signenrol.ui.common.formatting import format_date
from signenrol.ui.common.labels import Label
from signenrol.ui.common.layout import LARGE_GAP_PX, STRETCH, create_column, create_row
from signenrol.ui.common.tables import DataTable, TableColumn
from signenrol.ui.common.theme import Severity


class IntegrationSection(Section):
    """Lets a supervisor decide which programs may ask for a signature."""

    def __init__(self, context: AppContext) -> None:
        super().__init__(context)
        self._controller = context.get_singleton(ApiController)
        self._settings = ApiSettings()
        self._status_label = Label("", "muted")
        self.client_table: DataTable[ApiClient] = DataTable(
            self.tr("Clients"),
            TableColumn(self.tr("Client"), lambda client: client.name),
            TableColumn(self.tr("Created"), lambda client: format_date(client.created_at), 140),
        )
        self.origin_table: DataTable[str] = DataTable(
            self.tr("Origins"), TableColumn(self.tr("Web pages that may call it"), str)
        )
        self._revoke_button = Button(self.tr("Revoke…"), self._confirm_revocation, "danger")
        self._remove_button = Button(self.tr("Remove"), self._remove_origin, "danger")
        client_button = Button(
            self.tr("Create a token…"), self._open_client_dialog, "primary", icon="plus"
        )
        origin_button = Button(self.tr("Add an origin…"), self._open_origin_dialog, icon="plus")
        clients = create_column(
            (self.client_table, 1), create_row(self._revoke_button, STRETCH, client_button)
        )
        origins = create_column(
            (self.origin_table, 1), create_row(self._remove_button, STRETCH, origin_button)
        )
        port_button = Button(self.tr("Change port…"), self._open_port_dialog)
        keys_card = create_action_card(
            "key",
            self.tr("Public keys"),
            self.tr("Anyone with this file can check the receipts issued so far. It is no secret."),
            Button(self.tr("Export keys…"), self._select_key_path, icon="export"),
        )
        self.setLayout(
            create_column(
                self.banner,
                create_action_card("swap", self.tr("Local API"), self._status_label, port_button),
                (create_row((clients, 1), (origins, 1), gap=LARGE_GAP_PX), 1),
                keys_card,
            )
        )
        self.client_table.selection_changed.connect(self._update_controls)
        self.origin_table.selection_changed.connect(self._update_controls)
        self._controller.status_changed.connect(self._update_controls)
        self._update_controls()

    @override
    def reload_data(self) -> None:
        self._controller.apply_settings()
        self.run_read(partial(api_clients.get_api_settings, self.context.session), self._on_loaded)

    def _on_loaded(self, settings: ApiSettings) -> None:
        self._settings = settings
        self.client_table.set_rows(settings.clients)
        self.origin_table.set_rows(settings.origins)

    def _update_controls(self) -> None:
        self._revoke_button.setEnabled(self.client_table.selected_row is not None)
        self._remove_button.setEnabled(self.origin_table.selected_row is not None)
        status = self.tr("Off. Create a token to let teller software ask for a signature.")
        if port := self._controller.port:
            address = f"http://{API_HOST}:{port}"
            status = self.tr("On, at {}, for programs on this machine only.").format(address)
        error_message = self._controller.error_message
        self._status_label.setText(error_message or status)
        self._status_label.set_severity(Severity.ERROR if error_message else Severity.NEUTRAL)

    def _on_changed(self, _result: object = None) -> None:
        self.reload_data()

    def _open_text_dialog[Result](
        self,
        title: str,
        field: tuple[str, str],
        action: str,
        save_text: Callable[[str], Result],
        on_saved: Callable[[Result], object],
    ) -> None:
        """Ask for one line, described by the label and hint in `field`, and pass it on."""
        edit, (label, hint) = QLineEdit(), field
        dialog: Dialog = Dialog(
            self,
            title,
            create_field(label, edit, hint),
            action=action,
            on_action=lambda: dialog.run_task(partial(save_text, edit.text()), on_saved),
        )
        dialog.open()

    def _open_client_dialog(self) -> None:
        self._open_text_dialog(
            self.tr("Create a token"),
            (self.tr("Client name"), self.tr("The audit trail names the program by it.")),
            self.tr("Create"),
            partial(api_clients.create_client, self.context.session),
            self._show_token,
        )

    def _show_token(self, token: str) -> None:
        self._on_changed()
        token_edit = QLineEdit(token, readOnly=True, cursorPosition=0)
        hint = self.tr("Give it to the program now, and keep it secret. It cannot be shown again.")
        Dialog(
            self,
            self.tr("The new token"),
            create_field(self.tr("Token"), token_edit, hint),
            Button(self.tr("Copy"), lambda: QApplication.clipboard().setText(token)),
            action=self.tr("Close"),
            cancellable=False,
        ).open()

    def _confirm_revocation(self) -> None:
        client = self.client_table.selected_row
        assert client is not None
        revoke = partial(api_clients.revoke_client, self.context.session, client.name)
        request_confirmation(
            self,
            self.tr("Revoke the token?"),
            self.tr("{} loses access at every kiosk, and its open requests are cancelled.").format(
                client.name
            ),
            self.tr("Revoke"),
            partial(self.run_write, revoke, self._on_changed),
            danger=True,
        )

    def _open_origin_dialog(self) -> None:
        self._open_text_dialog(
            self.tr("Add an origin"),
            (self.tr("Origin"), self.tr("For example, https://teller.example:8443")),
            self.tr("Add"),
            partial(api_clients.add_origin, self.context.session),
            self._on_changed,
        )

    def _remove_origin(self) -> None:
        origin = self.origin_table.selected_row
        assert origin is not None
        remove = partial(api_clients.remove_origin, self.context.session, origin)
        self.run_write(remove, self._on_changed)

    def _open_port_dialog(self) -> None:
        port_box = QSpinBox(minimum=1, maximum=MAX_PORT)
        port_box.setValue(self._settings.port)
        set_port = partial(api_clients.set_api_port, self.context.session)
        dialog: Dialog = Dialog(
            self,
            self.tr("Change the port"),
            create_field(self.tr("Port"), port_box, self.tr("Open requests expire.")),
            action=self.tr("Change"),
            on_action=lambda: dialog.run_task(
                partial(set_port, port_box.value()), self._on_changed
            ),
        )
        dialog.open()

    def _select_key_path(self) -> None:
        def export_keys(path: Path) -> None:
            message = self.tr("The public keys are saved as {}.").format(path.name)
            self.run_write(
                partial(export_public_keys, self.context.session, path),
                lambda _: self.banner.show_message(message, Severity.SUCCESS),
            )

        title = self.tr("Export the public keys")
        select_save_path(self, title, "JWK set (*.json)", "receipt-keys.json", export_keys)
