"""The form for the site's name and logo, in Settings and in the set-up guide."""

from functools import partial
from pathlib import Path
from typing import override

from PySide6.QtWidgets import QLineEdit

from signenrol.formats.logo import MAX_LOGO_BYTES, read_logo
from signenrol.services.branding import (
    MAX_SITE_NAME_LENGTH,
    SiteBranding,
    load_site_branding,
    save_site_branding,
)
from signenrol.ui.admin.sections import Section
from signenrol.ui.common.buttons import Button
from signenrol.ui.common.context import AppContext
from signenrol.ui.common.fields import create_field
from signenrol.ui.common.file_dialogs import select_file
from signenrol.ui.common.labels import Label
from signenrol.ui.common.layout import LARGE_GAP_PX, STRETCH, create_column, create_row
from signenrol.ui.common.panels import Card
from signenrol.ui.common.theme import Severity
from signenrol.ui.signer.panes import MessagePane
from signenrol.ui.signer.site_branding import BrandingView
from signenrol.ui.signer.translation import TextBindings

_PREVIEW_HEIGHT_PX = 440


class BrandingForm(Section):
    """Edits the name and logo beside a preview. Its owner saves `edited_branding`."""

    def __init__(self, context: AppContext) -> None:
        super().__init__(context)
        self.stored_branding, self._logo_png = SiteBranding(), b""
        self.name_edit = QLineEdit(maxLength=MAX_SITE_NAME_LENGTH)
        self._preview = BrandingView()
        self._remove_button = Button(self.tr("Remove"), partial(self._set_logo, b""), "quiet")
        logo_button = Button(self.tr("Choose a logo…"), self._select_logo, icon="file")
        logo_hint = self.tr("PNG or JPEG, up to {} MiB.").format(MAX_LOGO_BYTES // 2**20)
        name_hint = self.tr("Such as the bank and branch. Every kiosk of this store shows it.")
        self.fields_card = Card(
            create_field(self.tr("Site name"), self.name_edit, name_hint),
            create_column(
                Label(self.tr("Logo"), "strong"),
                create_row(logo_button, self._remove_button, STRETCH),
                Label(logo_hint, "caption"),
                gap=6,
            ),
            gap=LARGE_GAP_PX,
        )
        preview_card = Card(
            Label(self.tr("What customers see"), "caption"),
            (MessagePane(TextBindings(), self._preview), 1),
        )
        preview_card.setFixedHeight(_PREVIEW_HEIGHT_PX)
        fields = create_column(self.fields_card, self.banner, STRETCH)
        self.setLayout(create_row((fields, 2), (create_column(preview_card, STRETCH), 3)))
        self.name_edit.textChanged.connect(self._update_preview)
        self._update_preview()

    @property
    def edited_branding(self) -> SiteBranding:
        """The name and logo in the form."""
        return SiteBranding(self.name_edit.text().strip(), self._logo_png)

    @override
    def reload_data(self) -> None:
        if self.edited_branding == self.stored_branding:
            self.run_read(partial(load_site_branding, self.context.session), self._on_loaded)

    @override
    def get_unsaved_warning(self) -> str | None:
        if self.edited_branding == self.stored_branding:
            return None
        return self.tr("The site’s name or logo has been edited, and is not saved.")

    def mark_saved(self, branding: SiteBranding) -> None:
        """Record that `branding` is stored, and update the signer's screen."""
        self.stored_branding = branding
        self.context.settings_changed.emit()

    def _on_loaded(self, branding: SiteBranding) -> None:
        if self.edited_branding == self.stored_branding:
            self.name_edit.setText(branding.name)
            self._set_logo(branding.logo_png)
        self.stored_branding = branding

    def _select_logo(self) -> None:
        name_filter = self.tr("Images") + " (*.png *.jpg *.jpeg)"
        select_file(self, self.tr("Choose a logo"), name_filter, self._read_logo)

    def _read_logo(self, path: Path) -> None:
        self.banner.clear()
        self.run_read(partial(read_logo, path), self._set_logo)

    def _set_logo(self, logo_png: bytes) -> None:
        self._logo_png = logo_png
        self._update_preview()

    def _update_preview(self) -> None:
        self._preview.show_branding(self.edited_branding)
        self._remove_button.setEnabled(bool(self._logo_png))


class BrandingSection(BrandingForm):
    """The form with its own Save button."""

    def __init__(self, context: AppContext) -> None:
        super().__init__(context)
        save_button = Button(self.tr("Save"), self._save_branding, "primary")
        self.write_task.disable_while_busy(save_button)
        self.fields_card.body.addLayout(create_row(save_button, STRETCH))

    def _save_branding(self) -> None:
        branding = self.edited_branding

        def on_saved(_: None) -> None:
            self.mark_saved(branding)
            self.banner.show_message(self.tr("The name and logo are saved."), Severity.SUCCESS)

        self.run_write(partial(save_site_branding, self.context.session, branding), on_saved)
