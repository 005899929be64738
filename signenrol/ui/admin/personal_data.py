"""The Personal data tab: erasing a signer, exporting their data and listing expired records."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import override

from PySide6.QtCore import QCoreApplication
from PySide6.QtWidgets import QCheckBox, QStackedWidget, QWidget

from signenrol.domain.reports import ErasureReport
from signenrol.domain.signer_row import SignerRow, WorkList
from signenrol.services.personal_copy import export_personal_data
from signenrol.services.privacy import (
    erase_by_customer_reference,
    erase_signer,
    remove_from_store,
)
from signenrol.services.signer_index import SignerIndex, load_signer_index
from signenrol.ui.admin.sections import Section
from signenrol.ui.common.buttons import Button, SegmentedControl
from signenrol.ui.common.context import AppContext
from signenrol.ui.common.dialogs import Dialog
from signenrol.ui.common.fields import SearchEdit
from signenrol.ui.common.file_dialogs import select_save_path
from signenrol.ui.common.formatting import format_date
from signenrol.ui.common.labels import ElidedLabel, Label
from signenrol.ui.common.layout import GAP_PX, STRETCH, create_column, create_row
from signenrol.ui.common.panels import Card, EmptyState
from signenrol.ui.common.tables import DataTable, TableColumn
from signenrol.ui.common.theme import Severity


def _create_identity_card(name: str, customer_reference: str) -> Card:
    labels = (ElidedLabel(name, "heading"), ElidedLabel(customer_reference, "muted"))
    return Card(*labels, gap=0, margin=GAP_PX)


class ErasureDialog(Dialog):
    """Confirms an erasure with a check box.

    It shows the customer reference as well as the name, because two signers may share a name.
    """

    def __init__(
        self,
        parent: QWidget,
        name: str,
        customer_reference: str,
        erase: Callable[[], ErasureReport],
        on_erased: Callable[[ErasureReport], object],
    ) -> None:
        translate = QCoreApplication.translate
        confirmation_box = QCheckBox(translate("ErasureDialog", "This is the right person"))
        warning = translate(
            "ErasureDialog",
            "Their name, signatures, templates and attempts are destroyed for good. Restoring a "
            "backup over this store does not bring them back. The erasure also travels in every "
            "later bundle, and erases them at each kiosk that imports one. To be verified again, "
            "they must enrol again.",
        )
        super().__init__(
            parent,
            translate("ErasureDialog", "Erase this signer?"),
            _create_identity_card(name, customer_reference),
            Label(warning),
            create_row(confirmation_box, STRETCH),
            action=translate("ErasureDialog", "Erase for good"),
            on_action=lambda: self.run_task(erase, on_erased),
            danger=True,
        )
        self.action_button.setEnabled(False)
        confirmation_box.toggled.connect(self.action_button.setEnabled)
        self.task.disable_while_busy(confirmation_box)


class PersonalDataSection(Section):
    """A searchable list of signers, with actions to export or erase one's data."""

    def __init__(self, context: AppContext) -> None:
        super().__init__(context)
        self._signer_index: SignerIndex | None = None
        self._pending_selection: SignerRow | None = None
        self._search_edit = SearchEdit(self.tr("Search by name or reference"))
        self._scope_selector = SegmentedControl(
            self.tr("Show"), self.tr("Everyone"), self.tr("Due for erasure")
        )
        self.table: DataTable[SignerRow] = DataTable(
            self.tr("Signers"),
            TableColumn(self.tr("Name"), lambda signer: signer.name),
            TableColumn(self.tr("Reference"), lambda signer: signer.customer_reference, 220),
            TableColumn(self.tr("Enrolled"), lambda signer: format_date(signer.enrolled_at), 150),
            TableColumn(
                self.tr("Last active"), lambda signer: format_date(signer.last_active_at), 150
            ),
        )
        self._erase_unlisted_button = Button(
            self.tr("Erase this reference…"), self._confirm_unlisted_erasure
        )
        self._empty_state = EmptyState("people", "", "", self._erase_unlisted_button)
        self._stack = QStackedWidget()
        self._stack.addWidget(self.table)
        self._stack.addWidget(self._empty_state)
        self._count_label = Label("", "muted")
        self._copy_button = Button(
            self.tr("Save a copy for them…"), self._open_copy_dialog, icon="export"
        )
        self._remove_button = Button(self.tr("Remove from this store…"), self._confirm_removal)
        self._erase_button = Button(
            self.tr("Erase…"), self._confirm_erasure, "danger", icon="erase"
        )
        self.setLayout(
            create_column(
                self.banner,
                create_row((self._search_edit, 1), self._scope_selector),
                (self._stack, 1),
                create_row(
                    (self._count_label, 1),
                    self._copy_button,
                    self._remove_button,
                    self._erase_button,
                ),
            )
        )
        self._search_edit.textChanged.connect(self._apply_filter)
        self._scope_selector.index_changed.connect(self._apply_filter)
        self.table.selection_changed.connect(self._update_buttons)
        self._update_buttons()

    @override
    def reload_data(self) -> None:
        self.run_read(partial(load_signer_index, self.context.session), self._on_index_loaded)

    def select_signer(self, signer: SignerRow) -> None:
        """Search for `signer`, and select their row once the list has loaded."""
        self._pending_selection = signer
        self._scope_selector.set_current_index(0)
        self._search_edit.setText(signer.customer_reference)

    def _on_index_loaded(self, signer_index: SignerIndex) -> None:
        self._signer_index = signer_index
        self._apply_filter()
        pending, self._pending_selection = self._pending_selection, None
        if pending is not None:
            for row_index, signer in enumerate(self.table.rows):
                if signer.id == pending.id:
                    self.table.selectRow(row_index)

    def _apply_filter(self) -> None:
        """Show the signers that match the search text and scope, or the empty state."""
        if self._signer_index is None:
            return
        work_list = WorkList.DUE_FOR_ERASURE if self._scope_selector.current_index else None
        self.table.set_rows(self._signer_index.search_rows(self._search_edit.text(), work_list))
        self._stack.setCurrentWidget(self.table if self.table.rows else self._empty_state)
        if self._search_edit.text():
            title = self.tr("Nobody matches")
            text = self.tr(
                "Someone whose record is damaged, or who was left behind by a restore, is not "
                "listed. Type their whole reference to erase them."
            )
        elif work_list:
            title = self.tr("Nobody is due for erasure")
            text = self.tr("Signers appear here once inactive for the period chosen in Settings.")
        else:
            title, text = self.tr("No signers yet"), self.tr("Whoever is enrolled appears here.")
        self._erase_unlisted_button.setVisible(bool(self._search_edit.text()))
        self._empty_state.title_label.setText(title)
        self._empty_state.text_label.setText(text)
        due_count = self._signer_index.count_rows(WorkList.DUE_FOR_ERASURE)
        count_text = self.tr("Signers: {:,}  ·  Due for erasure: {:,}")
        self._count_label.setText(count_text.format(len(self._signer_index), due_count))

    def _update_buttons(self) -> None:
        for button in (self._copy_button, self._remove_button, self._erase_button):
            button.setEnabled(self.table.selected_row is not None)

    def _open_copy_dialog(self) -> None:
        signer, session = self.table.selected_row, self.context.session
        assert signer is not None
        message = self.tr(
            "The copy is saved. It is not encrypted: hand it over, then delete it here.\n"
            "Staff notes, scores and causes are in {}: review that file before it goes too."
        )

        def on_saved(staff_path: Path) -> None:
            self.banner.show_message(message.format(staff_path.name), Severity.WARNING)

        def save_copy(path: Path) -> None:
            work = partial(export_personal_data, session, signer.id, path)
            self.run_write(work, on_saved)

        title = self.tr("Save a copy of the signer's data")
        name_filter = self.tr("ZIP archives (*.zip)")
        select_save_path(self, title, name_filter, "personal-data.zip", save_copy)

    def _confirm_erasure(self) -> None:
        signer = self.table.selected_row
        assert signer is not None
        erase = partial(erase_signer, self.context.session, signer.id)
        ErasureDialog(self, signer.name, signer.customer_reference, erase, self._on_erased).open()

    def _confirm_unlisted_erasure(self) -> None:
        customer_reference = self._search_edit.text()
        placeholder_name = self.tr("Whoever has this reference")
        erase = partial(erase_by_customer_reference, self.context.session, customer_reference)
        ErasureDialog(self, placeholder_name, customer_reference, erase, self._on_erased).open()

    def _confirm_removal(self) -> None:
        signer = self.table.selected_row
        assert signer is not None
        work = partial(remove_from_store, self.context.session, signer.customer_reference)
        description = self.tr(
            "This store’s copy of their name, signatures and attempts is destroyed, as at the end "
            "of a review. Other stores keep them, and a later bundle can bring them back. If no "
            "other store holds them, they are lost."
        )
        message = self.tr("The signer has been removed from this store only.")
        dialog = Dialog(
            self,
            self.tr("Remove from this store?"),
            _create_identity_card(signer.name, signer.customer_reference),
            Label(description),
            action=self.tr("Remove"),
            on_action=lambda: dialog.run_task(work, partial(self._show_report, message)),
            danger=True,
        )
        dialog.open()

    def _on_erased(self, report: ErasureReport) -> None:
        message = self.tr(
            "The signer has been erased from this store and from its snapshots. The next bundle "
            "takes the erasure to other stores."
        )
        self._show_report(message, report)

    def _show_report(self, message: str, report: ErasureReport) -> None:
        self.banner.show_message("\n".join([message, *report.warnings]), Severity.SUCCESS)
        self._search_edit.clear()
        self.context.signers_changed.emit()
        self.reload_data()
