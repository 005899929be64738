"""The login steps that connect to a shared store on a PostgreSQL server."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QLineEdit, QSpinBox

from signenrol.services.login import StoreState, format_server_location, get_store_state
from signenrol.services.store_location import pin_certificate, set_database_password
from signenrol.ui.common.buttons import Button
from signenrol.ui.common.fields import PassphraseEdit, create_field
from signenrol.ui.common.file_dialogs import select_file
from signenrol.ui.common.labels import ElidedLabel, Label
from signenrol.ui.common.layout import SMALL_GAP_PX, create_column, create_row
from signenrol.ui.login.step import LoginStep

_DEFAULT_PORT, _MAX_PORT = 5432, 65535


class ConnectStep(LoginStep):
    """Requests PostgreSQL connection parameters, and inspects the store in that database."""

    def __init__(
        self, on_connected: Callable[[str, StoreState], object], on_back: Callable[[], object]
    ) -> None:
        super().__init__()
        self._on_connected = on_connected
        self.initial_focus = self._server = QLineEdit()
        self._port = QSpinBox(minimum=1, maximum=_MAX_PORT, value=_DEFAULT_PORT)
        self._database, self._user = QLineEdit("signenrol"), QLineEdit()
        self._password, self._certificate = PassphraseEdit(), QLineEdit()
        certificate_label = self.tr("Certificate file")
        self._certificate.setAccessibleName(certificate_label)
        self._certificate.setPlaceholderText(self.tr("Only if your site issued it itself"))
        browse_button = Button(self.tr("Choose…"), self._select_certificate, icon="folder")
        hint = self.tr("Kept in the system keyring, or else asked for at each start.")
        self.set_content(
            self.tr("Connect to a shared store"),
            self.tr("Kiosks can share a PostgreSQL database. It sees no name or ink."),
            create_row(
                (create_field(self.tr("Server"), self._server), 3),
                (create_field(self.tr("Port"), self._port), 1),
            ),
            create_row(
                create_field(self.tr("Database"), self._database),
                create_field(self.tr("User"), self._user),
            ),
            create_field(self.tr("Database password"), self._password, hint),
            create_column(
                Label(certificate_label, "strong"),
                create_row(self._certificate, browse_button),
                gap=SMALL_GAP_PX,
            ),
            primary_button=Button(self.tr("Connect"), self._submit_form, "primary"),
            secondary_buttons=[self.create_back_button(on_back)],
        )

    def _select_certificate(self) -> None:
        select_file(
            self,
            self.tr("Choose the server’s certificate, or its authority’s"),
            self.tr("Certificates (*.crt *.pem);;All files (*)"),
            lambda path: self._certificate.setText(str(path)),
        )

    def _submit_form(self) -> None:
        server, database = self._server.text().strip(), self._database.text().strip()
        if not (server and database):
            self.banner.show_error(self.tr("Give the server and the database."))
            return
        user, password = self._user.text().strip() or None, self._password.text() or None
        url = format_server_location(server, self._port.value(), database, user, password)
        certificate = self._certificate.text().strip()

        def inspect_store() -> tuple[str, StoreState]:
            location = pin_certificate(url, Path(certificate)) if certificate else url
            return location, get_store_state(location)

        self.run_task(inspect_store, lambda result: self._on_connected(*result))


class DatabasePasswordStep(LoginStep):
    """Requests the password of the server at `location`, which `reason` says is needed."""

    def __init__(
        self,
        location: str,
        reason: str,
        on_accepted: Callable[[], object],
        on_connect: Callable[[], object],
    ) -> None:
        super().__init__()
        self.initial_focus = password_edit = PassphraseEdit()

        def submit_form() -> None:
            set_password = partial(set_database_password, location, password_edit.text())
            self.run_task(set_password, lambda _: on_accepted())
            password_edit.clear()

        self.set_content(
            self.tr("Connect to the shared store"),
            reason,
            create_field(self.tr("Database password"), password_edit),
            ElidedLabel(self.tr("Store: {}").format(location), "caption"),
            primary_button=Button(self.tr("Connect"), submit_form, "primary"),
            secondary_buttons=[Button(self.tr("Use another server"), on_connect, "quiet")],
        )
