"""The login steps that create, restore or connect to a store."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QCoreApplication, Qt
from PySide6.QtWidgets import QLineEdit

from signenrol.services.login import redact_location, set_up_store
from signenrol.services.session import Session
from signenrol.ui.common.buttons import Button
from signenrol.ui.common.credentials import NewPassphraseForm
from signenrol.ui.common.fields import create_field
from signenrol.ui.common.icons import IconView
from signenrol.ui.common.labels import ElidedLabel, Label
from signenrol.ui.common.layout import (
    LARGE_GAP_PX,
    SMALL_GAP_PX,
    STRETCH,
    create_column,
    create_row,
    wrap_layout,
)
from signenrol.ui.common.panels import Card
from signenrol.ui.common.restore_form import RestoreForm
from signenrol.ui.common.theme import Severity
from signenrol.ui.login.step import LoginStep

type _Callback = Callable[[], object]

_ICON_SIZE_PX = 52


class WelcomeStep(LoginStep):
    """Offers the demo, a new store, a restore or a shared store, where no store exists."""

    def __init__(
        self,
        location: str,
        *,
        on_demo: _Callback,
        on_set_up: _Callback,
        on_restore: _Callback,
        on_connect: _Callback,
    ) -> None:
        super().__init__()
        self.initial_focus = Button(self.tr("Set up this kiosk"), on_set_up, "primary")
        self.set_content(
            self.tr("Welcome"),
            self.tr("This kiosk has not been set up yet."),
            _create_option_card(
                "play",
                self.tr("Have a look first"),
                self.tr(
                    "Enrol and verify synthetic signers. You need no tablet, and nothing is kept."
                ),
                Button(self.tr("Try the demo"), on_demo),
            ),
            _create_option_card(
                "key",
                self.tr("Start with real signers"),
                self.tr("Choose a passphrase and print a recovery code. It takes two minutes."),
                self.initial_focus,
            ),
            create_row(*_create_store_buttons(on_restore, on_connect), STRETCH),
            ElidedLabel(self.tr("Store: {}").format(redact_location(location)), "caption"),
        )


class StoreErrorStep(LoginStep):
    """Shows why the store cannot be opened: it is corrupt, newer or unreachable."""

    def __init__(
        self, message: str, *, on_retry: _Callback, on_restore: _Callback, on_connect: _Callback
    ) -> None:
        super().__init__()
        self.set_content(
            self.tr("The store cannot be opened"),
            self.tr("Nothing in it has been changed."),
            primary_button=Button(self.tr("Try again"), on_retry, "primary"),
        )
        layout = self.layout()
        assert layout is not None
        layout.addWidget(
            wrap_layout(create_row(*_create_store_buttons(on_restore, on_connect), STRETCH))
        )
        self.banner.show_error(message)


def _create_store_buttons(on_restore: _Callback, on_connect: _Callback) -> list[Button]:
    translate = QCoreApplication.translate
    return [
        Button(translate("WelcomeStep", "Restore a backup"), on_restore, "quiet", icon="import"),
        Button(
            translate("WelcomeStep", "Connect to a shared store"), on_connect, "quiet", icon="store"
        ),
    ]


def _create_option_card(icon: str, title: str, text: str, button: Button) -> Card:
    icon_view = IconView(icon, Severity.INFO, _ICON_SIZE_PX, circled=True)
    content = create_column(
        Label(title, "heading"), Label(text, "muted"), SMALL_GAP_PX, button, gap=2
    )
    layout = create_row(icon_view, (content, 1), gap=LARGE_GAP_PX)
    layout.setAlignment(icon_view, Qt.AlignmentFlag.AlignTop)
    return Card(layout)


class CreateStoreStep(LoginStep):
    """Creates the store, with the first supervisor's account name and passphrase."""

    def __init__(
        self,
        location: str,
        on_created: Callable[[Session, str], object],
        on_back: _Callback,
    ) -> None:
        super().__init__()
        self._location, self._on_created = location, on_created
        self.initial_focus = self._account_edit = QLineEdit()
        self._passphrase_form = NewPassphraseForm(self.tr("Passphrase"))
        hint = self.tr("The audit trail records what you do under this name.")
        self.set_content(
            self.tr("Set up this kiosk"),
            self.tr("The first account is a supervisor. You can add operators afterwards."),
            create_field(self.tr("Your account name"), self._account_edit, hint),
            self._passphrase_form,
            primary_button=Button(self.tr("Create the store"), self._submit_form, "primary"),
            secondary_buttons=[self.create_back_button(on_back)],
        )

    def _submit_form(self) -> None:
        if passphrase := self._passphrase_form.validate_passphrase(self.banner):
            create_store = partial(
                set_up_store, self._location, self._account_edit.text(), passphrase
            )
            self.run_task(create_store, lambda result: self._on_created(*result))


class RestoreStep(LoginStep):
    """Restores signers, accounts and the audit trail from a backup file."""

    def __init__(
        self, location: str, on_restored: Callable[[str], object], on_back: _Callback
    ) -> None:
        super().__init__()
        self.initial_focus = form = RestoreForm(
            self.tr("A supervisor's, as it was on the day of the backup.")
        )
        self.set_content(
            self.tr("Restore a backup"),
            self.tr("Signers, accounts and the audit trail come back as they were on that day."),
            form,
            primary_button=Button(
                self.tr("Restore"),
                lambda: self.run_task(form.prepare_restore(location), on_restored),
                "primary",
            ),
            secondary_buttons=[self.create_back_button(on_back)],
        )
