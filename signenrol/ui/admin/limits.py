"""The Limits and times tab: rejection limits, idle timeouts and retention periods."""

from functools import partial
from typing import override

from PySide6.QtWidgets import QHBoxLayout, QSpinBox

from signenrol.services.settings import Settings, change_settings, get_settings
from signenrol.ui.admin.sections import Section
from signenrol.ui.common.buttons import Button
from signenrol.ui.common.context import AppContext
from signenrol.ui.common.labels import Label
from signenrol.ui.common.layout import STRETCH, create_column, create_row
from signenrol.ui.common.panels import Card
from signenrol.ui.common.theme import Severity

_SPIN_BOX_WIDTH_PX = 150
_FIELD_SCHEMAS = Settings.model_json_schema()["properties"]  # includes each minimum and maximum


class LimitsSection(Section):
    """Edits the site's numeric settings."""

    def __init__(self, context: AppContext) -> None:
        super().__init__(context)
        self._spin_boxes: dict[str, QSpinBox] = {}
        self._stored_values: dict[str, int] = {}
        self._save_button = Button(self.tr("Save"), self._save_changes, "primary")
        create_setting_row, tr = self._create_setting_row, self.tr
        rejection_card = Card(
            create_setting_row("id_check_after", tr("Ask for an ID check after"), tr("rejections")),
            create_setting_row("lock_after", tr("Lock the signer after"), tr("rejections")),
            title=tr("Rejections in a row"),
        )
        timeout_card = Card(
            create_setting_row("signer_idle_s", tr("Warn an idle signer after"), tr("seconds")),
            create_setting_row(
                "signer_warning_s", tr("Then clear their screen after"), tr("seconds")
            ),
            create_setting_row("lock_idle_s", tr("Lock the kiosk after"), tr("seconds")),
            title=tr("When nobody is there"),
        )
        retention_card = Card(
            create_setting_row(
                "retention_years", tr("Due for erasure when inactive for"), tr("years")
            ),
            create_setting_row(
                "old_template_years", tr("A template counts as old after"), tr("years")
            ),
            create_setting_row("backup_reminder_days", tr("Remind of a backup after"), tr("days")),
            Label(
                tr("Nobody is erased by the program itself: Records lists who is due."), "caption"
            ),
            title=tr("Keeping"),
        )
        self.setLayout(
            create_column(
                create_row(
                    (create_column(rejection_card, timeout_card), 1),
                    (create_column(retention_card, STRETCH), 1),
                ),
                create_row((self.banner, 1), STRETCH, self._save_button),
                STRETCH,
            )
        )
        self._update_save_button()

    @override
    def reload_data(self) -> None:
        if not self._get_changes():
            self.run_read(partial(get_settings, self.context.session), self._show_settings)

    @override
    def get_unsaved_warning(self) -> str | None:
        return self.tr("The limits and times have not been saved.") if self._get_changes() else None

    def _create_setting_row(self, name: str, label: str, unit: str) -> QHBoxLayout:
        """Return a row with `label` and a spin box for the setting `name`, shown in `unit`."""
        schema = _FIELD_SCHEMAS[name]
        spin_box = QSpinBox(minimum=schema["minimum"], maximum=schema["maximum"], suffix=f" {unit}")
        spin_box.setAccessibleName(label)
        spin_box.setFixedWidth(_SPIN_BOX_WIDTH_PX)
        spin_box.valueChanged.connect(self._update_save_button)
        self._spin_boxes[name] = spin_box
        return create_row((Label(label), 1), spin_box)

    def _show_settings(self, settings: Settings) -> None:
        self._stored_values = {name: getattr(settings, name) for name in self._spin_boxes}
        for name, value in self._stored_values.items():
            self._spin_boxes[name].setValue(value)
        self._update_save_button()

    def _get_changes(self) -> dict[str, int]:
        """Return the settings whose spin boxes differ from the stored values."""
        values = {name: self._spin_boxes[name].value() for name in self._stored_values}
        return {name: value for name, value in values.items() if value != self._stored_values[name]}

    def _update_save_button(self) -> None:
        self._save_button.setEnabled(bool(self._get_changes()))

    def _save_changes(self) -> None:
        self.run_write(
            partial(change_settings, self.context.session, None, **self._get_changes()),
            self._on_saved,
        )

    def _on_saved(self, settings: Settings) -> None:
        self._show_settings(settings)
        self.banner.show_message(self.tr("Saved."), Severity.SUCCESS)
        self.context.settings_changed.emit()
