"""The Settings page: this kiosk's settings for all staff, and the site's for supervisors."""

from functools import partial
from importlib.metadata import version

from PySide6.QtWidgets import QLineEdit

from signenrol.domain.reports import RotationReport
from signenrol.domain.site import Permission
from signenrol.services.accounts import change_passphrase
from signenrol.services.login import redact_location
from signenrol.services.settings import rename_kiosk
from signenrol.ui.admin.accounts import AccountsSection
from signenrol.ui.admin.consent import ConsentSection
from signenrol.ui.admin.integration import IntegrationSection
from signenrol.ui.admin.limits import LimitsSection
from signenrol.ui.admin.pin_dialog import request_pin_change
from signenrol.ui.admin.sections import Section, SectionedPage, create_action_card
from signenrol.ui.admin.security_level import SecurityLevelSection
from signenrol.ui.admin.site_branding import BrandingSection
from signenrol.ui.common.approval import get_demo_passphrase_hint
from signenrol.ui.common.buttons import Button
from signenrol.ui.common.context import AppContext
from signenrol.ui.common.credentials import NewPassphraseForm, show_rotation
from signenrol.ui.common.dialogs import Dialog
from signenrol.ui.common.fields import PassphraseEdit, create_field
from signenrol.ui.common.formatting import isolate_bidi
from signenrol.ui.common.labels import ElidedLabel, Label
from signenrol.ui.common.layout import STRETCH, create_column
from signenrol.ui.common.theme import Severity
from signenrol.ui.signer.screen_settings import SignerScreenSettings

_VERSION = version("signenrol")


class KioskSection(Section):
    """The settings open to all staff: the signer's screen and their own passphrase."""

    def __init__(self, context: AppContext) -> None:
        super().__init__(context)
        about_text = self.tr("signenrol {}  ·  F1 lists the keyboard shortcuts  ·  Store: {}")
        self._name_label = Label("", "muted")
        self._show_kiosk_name()
        rename_button = Button(self.tr("Rename…"), self._open_rename_dialog)
        rename_button.setEnabled(context.session.has_permission(Permission.ADMINISTER))
        pin_card = create_action_card(
            "lock",
            self.tr("Your PIN"),
            self.tr("It takes the screen back from kiosk mode, and does nothing else."),
            Button(self.tr("Set PIN…"), self._open_pin_dialog),
        )
        screen_card = SignerScreenSettings(context)
        self.setLayout(
            create_column(
                self.banner,
                create_action_card("store", self.tr("Kiosk name"), self._name_label, rename_button),
                screen_card,
                create_action_card(
                    "key",
                    self.tr("Your passphrase"),
                    self.tr("Change it whenever someone else may have seen it."),
                    Button(self.tr("Change passphrase…"), self._open_passphrase_dialog),
                ),
                pin_card,
                STRETCH,
                ElidedLabel(
                    about_text.format(_VERSION, redact_location(context.session.location)),
                    "caption",
                ),
            )
        )
        for card in (screen_card, pin_card):
            card.setVisible(context.session.has_permission(Permission.SERVE))

    def _open_pin_dialog(self) -> None:
        show_success = partial(self.banner.show_message, severity=Severity.SUCCESS)
        request_pin_change(self, self.context.session, show_success)

    def _show_kiosk_name(self) -> None:
        text = self.tr("Records and audit entries made here say “{}”.")
        self._name_label.setText(text.format(isolate_bidi(self.context.session.kiosk_name)))

    def _open_rename_dialog(self) -> None:
        session = self.context.session
        name_edit = QLineEdit(session.kiosk_name)

        def on_rename() -> None:
            work = partial(rename_kiosk, session, name_edit.text())
            dialog.run_task(work, lambda _: self._show_kiosk_name())

        dialog = Dialog(
            self,
            self.tr("Rename this kiosk"),
            create_field(
                self.tr("Kiosk name"), name_edit, self.tr("Existing records keep the old name.")
            ),
            action=self.tr("Rename"),
            on_action=on_rename,
        )
        name_edit.selectAll()
        dialog.open()

    def _open_passphrase_dialog(self) -> None:
        session = self.context.session
        old_edit, new_form = PassphraseEdit(), NewPassphraseForm(self.tr("New passphrase"))

        def on_change() -> None:
            if passphrase := new_form.validate_passphrase(dialog.banner):
                dialog.run_task(
                    partial(change_passphrase, session, old_edit.text(), passphrase), on_changed
                )

        def on_changed(report: RotationReport) -> None:
            show_rotation(self, self.banner, self.tr("Your passphrase has been changed."), report)

        dialog = Dialog(
            self,
            self.tr("Change your passphrase"),
            create_field(
                self.tr("Present passphrase"), old_edit, get_demo_passphrase_hint(session)
            ),
            new_form,
            action=self.tr("Change"),
            on_action=on_change,
        )
        dialog.open()


class SettingsPage(SectionedPage):
    """The settings tabs that the signed-in account's role may use."""

    def __init__(self, context: AppContext) -> None:
        super().__init__(context)
        sections: dict[type[Section], str] = {KioskSection: self.tr("This kiosk")}
        subtitle = self.tr(
            "A supervisor sets the security level, the consent text and the accounts."
        )
        if context.session.is_supervisor:
            subtitle = self.tr("All but the first tab apply to every kiosk that shares this store.")
            sections |= {
                SecurityLevelSection: self.tr("Security level"),
                LimitsSection: self.tr("Limits and times"),
                BrandingSection: self.tr("Name and logo"),
                ConsentSection: self.tr("Consent text"),
                AccountsSection: self.tr("Accounts"),
                IntegrationSection: self.tr("Integration"),
            }
        self.set_sections(self.tr("Settings"), subtitle, sections)
