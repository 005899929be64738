"""The Audit trail tab. The trail stores no signer names; they are looked up in the signer index."""

from functools import partial
from pathlib import Path
from typing import override
from uuid import UUID

from PySide6.QtWidgets import QComboBox

from signenrol.domain.audit import AuditAction
from signenrol.services.audit import (
    AuditFilter,
    AuditRow,
    export_audit_trail,
    list_audit_sources,
    read_audit_rows,
)
from signenrol.services.signer_index import SignerIndex, load_signer_index
from signenrol.ui.admin.period_picker import PeriodPicker
from signenrol.ui.admin.sections import Section
from signenrol.ui.common.buttons import Button
from signenrol.ui.common.context import AppContext
from signenrol.ui.common.file_dialogs import select_save_path
from signenrol.ui.common.formatting import format_datetime
from signenrol.ui.common.labels import ElidedLabel
from signenrol.ui.common.layout import STRETCH, create_column, create_row
from signenrol.ui.common.tables import DATETIME_COLUMN_WIDTH_PX, DataTable, TableColumn
from signenrol.ui.common.tasks import BackgroundTask
from signenrol.ui.common.theme import Severity

_PAGE_SIZE = 500
_NAME_BOX_CHARACTERS = 8


class AuditSection(Section):
    """Shows audit entries newest first, with filters, paging and CSV export."""

    def __init__(self, context: AppContext) -> None:
        super().__init__(context)
        self._signer_index: SignerIndex | None = None
        self._signer_filter: UUID | None = None
        self._action_box = QComboBox(maxVisibleItems=14)
        self._action_box.setAccessibleName(self.tr("Kind of event"))
        self._action_box.addItem(self.tr("All events"))
        for action in sorted(AuditAction):
            self._action_box.addItem(_format_action(action), action.value)
        self._period_picker = PeriodPicker()
        self._account_box = _create_name_box(self.tr("Account"), self.tr("All accounts"))
        self._kiosk_box = _create_name_box(self.tr("Kiosk"), self.tr("All kiosks"))
        self._signer_filter_button = Button(
            self.tr("Only this signer"), self._toggle_signer_filter, icon="person"
        )
        self._signer_filter_button.setCheckable(True)
        self.table: DataTable[AuditRow] = DataTable(
            self.tr("Audit trail"),
            TableColumn(self.tr("No."), lambda entry: str(entry.number), 76),
            TableColumn(
                self.tr("When"),
                lambda entry: format_datetime(entry.at) if entry.at else "",
                DATETIME_COLUMN_WIDTH_PX,
            ),
            TableColumn(self.tr("Account"), lambda entry: entry.account, 120),
            TableColumn(self.tr("Kiosk"), lambda entry: entry.kiosk, 120),
            TableColumn(
                self.tr("Event"),
                lambda entry: (
                    _format_action(entry.action) if entry.action else self.tr("⚠ Damaged")
                ),
                160,
            ),
            TableColumn(self.tr("Signer"), self._get_signer_name, 170),
            TableColumn(self.tr("Detail"), lambda entry: entry.detail),
        )
        self._detail_label = ElidedLabel("", "muted")
        self._older_button = Button(self.tr("Show older"), self._load_next_page)
        export_button = Button(self.tr("Export as CSV…"), self._open_export_dialog, icon="export")
        filters = self._action_box, self._account_box, self._kiosk_box, self._period_picker
        self.setLayout(
            create_column(
                self.banner,
                create_row(*filters, STRETCH),
                (self.table, 1),
                create_row(
                    (self._detail_label, 1),
                    self._signer_filter_button,
                    self._older_button,
                    export_button,
                ),
            )
        )
        for box in self._action_box, self._account_box, self._kiosk_box:
            box.currentIndexChanged.connect(self.reload_data)
        self._period_picker.period_changed.connect(self.reload_data)
        # A separate task, because it reads the whole trail.
        BackgroundTask(self).run(
            partial(list_audit_sources, context.session), self._show_sources, self.banner.show_error
        )
        self.table.selection_changed.connect(self._on_selection_changed)

    @override
    def reload_data(self) -> None:
        self._load_page([])

    def _show_sources(self, sources: tuple[list[str], list[str]]) -> None:
        for box, names in zip((self._account_box, self._kiosk_box), sources, strict=True):
            for name in names:
                box.addItem(name, name)

    def _load_next_page(self) -> None:
        self._load_page(list(self.table.rows))

    def _load_page(self, newer_entries: list[AuditRow]) -> None:
        """Load the page of entries that follows `newer_entries`, and show both."""
        session, action_value = self.context.session, self._action_box.currentData()
        read_entries = partial(
            read_audit_rows,
            session,
            signer_id=self._signer_filter,
            action=AuditAction(action_value) if action_value else None,
            audit_filter=AuditFilter(
                self._period_picker.period,
                self._account_box.currentData(),
                self._kiosk_box.currentData(),
            ),
            before=newer_entries[-1].number if newer_entries else None,
            limit=_PAGE_SIZE,
        )
        self.run_read(
            lambda: (load_signer_index(session), read_entries()),
            lambda result: self._show_entries(newer_entries, *result),
        )

    def _show_entries(
        self, newer_entries: list[AuditRow], signer_index: SignerIndex, entries: list[AuditRow]
    ) -> None:
        self._signer_index = signer_index
        self.table.set_rows(newer_entries + entries)
        self.table.scrollTo(self.table.model().index(len(newer_entries), 0))
        self._older_button.setEnabled(len(entries) == _PAGE_SIZE)

    def _get_signer_name(self, entry: AuditRow) -> str:
        if entry.signer_id is None or self._signer_index is None:
            return ""
        signer = self._signer_index.get_row(entry.signer_id)
        return self.tr("(no longer held)") if signer is None else signer.name

    def _on_selection_changed(self) -> None:
        entry = self.table.selected_row
        count_text = self.tr("Entries shown: {:,}").format(len(self.table.rows))
        self._detail_label.setText(entry.detail if entry and entry.detail else count_text)
        self._signer_filter_button.setEnabled(
            bool(self._signer_filter or (entry and entry.signer_id))
        )

    def _toggle_signer_filter(self) -> None:
        entry = self.table.selected_row
        self._signer_filter = (
            entry.signer_id if entry and self._signer_filter_button.isChecked() else None
        )
        self.reload_data()

    def _open_export_dialog(self) -> None:
        def export_trail(path: Path) -> None:
            self.run_write(
                partial(export_audit_trail, self.context.session, path), self._on_exported
            )

        title, name_filter = self.tr("Export the audit trail"), self.tr("CSV files (*.csv)")
        select_save_path(self, title, name_filter, "audit-trail.csv", export_trail)

    def _on_exported(self, entry_count: int) -> None:
        message = self.tr("The whole trail is exported, with no signer's name. Entries: {:,}.")
        self.banner.show_message(message.format(entry_count), Severity.SUCCESS)
        self.reload_data()


def _create_name_box(accessible_name: str, unfiltered_title: str) -> QComboBox:
    """Return a filter whose width does not grow with the names that are added to it."""
    box = QComboBox(minimumContentsLength=_NAME_BOX_CHARACTERS)
    box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
    box.setAccessibleName(accessible_name)
    box.addItem(unfiltered_title)
    return box


def _format_action(action: AuditAction) -> str:
    """Return the stored value of `action` as a capitalised phrase."""
    return action.replace("-", " ").capitalize().replace("Id ", "ID ")
