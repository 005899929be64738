"""The set-up guide that follows first start: the screens, the tablet, and the site's branding."""

from collections.abc import Callable
from functools import partial
from typing import override

from PySide6.QtWidgets import QLineEdit, QStackedWidget

from signenrol.domain.site import Permission
from signenrol.services.branding import save_site_branding
from signenrol.services.settings import rename_kiosk
from signenrol.ui.admin.site_branding import BrandingForm
from signenrol.ui.admin.tablet_check import TabletCheckPage
from signenrol.ui.common.buttons import Button
from signenrol.ui.common.context import AppContext, PageId
from signenrol.ui.common.fields import create_field
from signenrol.ui.common.labels import Label
from signenrol.ui.common.layout import LARGE_GAP_PX, MARGIN_PX, STRETCH, create_column, create_row
from signenrol.ui.common.page import Page, create_page_header
from signenrol.ui.signer.screen_settings import SignerScreenSettings


class _ScreensStep(Page):
    def __init__(self, context: AppContext) -> None:
        super().__init__(context)
        subtitle = self.tr("Plug in the customer’s screen or pen display, if this kiosk has one.")
        self.set_content(
            create_page_header(self.tr("Where do customers sign?"), subtitle),
            SignerScreenSettings(context),
            STRETCH,
        )


class _SiteStep(Page):
    def __init__(self, context: AppContext) -> None:
        super().__init__(context)
        self.form = BrandingForm(context)
        self._kiosk_name_edit = QLineEdit()
        hint = self.tr("Only staff see it, in records and the audit trail.")
        self.form.fields_card.body.addLayout(
            create_field(self.tr("Kiosk name"), self._kiosk_name_edit, hint)
        )
        subtitle = self.tr("Customers see them on their screen. Settings can change them later.")
        self.set_content(
            create_page_header(self.tr("The site’s name and logo"), subtitle), (self.form, 1)
        )

    @override
    def on_activated(self, argument: object) -> None:
        if not self._kiosk_name_edit.isModified():
            self._kiosk_name_edit.setText(self.context.session.kiosk_name)
        self.form.reload_data()
        self.form.name_edit.setFocus()

    def save_form(self, on_saved: Callable[[], object]) -> None:
        """Save the branding and the kiosk name in the background, then call `on_saved`."""
        session, branding = self.context.session, self.form.edited_branding
        kiosk_name, is_edited = self._kiosk_name_edit.text(), branding != self.form.stored_branding

        def save_values() -> None:
            rename_kiosk(session, kiosk_name)
            if is_edited:
                save_site_branding(session, branding)

        def finish_saving(_: None) -> None:
            self.form.mark_saved(branding)
            on_saved()

        self.form.run_write(save_values, finish_saving)


class SetupPage(Page):
    """Shows one step at a time. Each is optional, and is also available from the sidebar."""

    def __init__(self, context: AppContext) -> None:
        super().__init__(context)
        self._steps: list[Page] = [_ScreensStep(context), TabletCheckPage(context)]
        if context.session.has_permission(Permission.ADMINISTER):
            self._steps.append(_SiteStep(context))
        self._stack, self._step_index = QStackedWidget(), 0
        for step in self._steps:
            self._stack.addWidget(step)
        self._leave_guide = partial(context.navigate_to, PageId.VERIFY)
        self._progress_label = Label("", "muted", wrap=False)
        self._back_button = Button(self.tr("Back"), lambda: self._show_step(self._step_index - 1))
        self._next_button = Button("", self._finish_step, "primary")
        skip_button = Button(self.tr("Skip set-up"), self._leave_guide, "quiet")
        footer = create_row(
            self._progress_label, STRETCH, skip_button, self._back_button, self._next_button
        )
        footer.setContentsMargins(MARGIN_PX, 0, MARGIN_PX, LARGE_GAP_PX)
        self.setLayout(create_column((self._stack, 1), footer, gap=0))

    @override
    def on_activated(self, argument: object) -> None:
        self._show_step(0)

    @override
    def on_deactivated(self) -> None:
        self._steps[self._step_index].on_deactivated()

    def _show_step(self, index: int) -> None:
        self.on_deactivated()
        self._step_index, step_count = index, len(self._steps)
        self._stack.setCurrentIndex(index)
        self._progress_label.setText(self.tr("Set-up: step {} of {}").format(index + 1, step_count))
        self._next_button.setText(self.tr("Finish") if index + 1 == step_count else self.tr("Next"))
        self._next_button.setFocus()
        self._back_button.setEnabled(index > 0)
        self._steps[index].on_activated(None)

    def _finish_step(self) -> None:
        step = self._steps[self._step_index]
        if isinstance(step, _SiteStep):
            step.save_form(self._leave_guide)
        elif step is self._steps[-1]:
            self._leave_guide()
        else:
            self._show_step(self._step_index + 1)
