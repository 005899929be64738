"""The incremental customer search of the verification page."""

from functools import partial

from PySide6.QtCore import QEvent, QObject, Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QApplication, QStackedWidget

from signenrol.domain.signer_row import ReviewState, SignerRow
from signenrol.services.signer_index import SignerIndex, load_signer_index
from signenrol.ui.common.buttons import Button
from signenrol.ui.common.context import AppContext, PageId
from signenrol.ui.common.fields import SearchEdit
from signenrol.ui.common.formatting import format_date
from signenrol.ui.common.labels import Label
from signenrol.ui.common.layout import create_column, create_row, wrap_layout
from signenrol.ui.common.panels import Banner, EmptyState
from signenrol.ui.common.tables import DataTable, TableColumn
from signenrol.ui.common.tasks import BackgroundTask
from signenrol.ui.common.theme import Severity
from signenrol.ui.operator.widgets import StepWidget

_MAX_MATCH_COUNT = 50  # a longer query is quicker than scrolling through more
_ARROW_KEYS = (Qt.Key.Key_Up, Qt.Key.Key_Down)


class CustomerSearchStep(StepWidget):
    """Lists no customers until there is a query, except in the demo: others may see the screen."""

    signer_selected = Signal(object)  # a SignerRow

    def __init__(self, context: AppContext) -> None:
        super().__init__()
        self._context = context
        self._signer_index: SignerIndex | None = None
        self._is_selection_pending = False
        self._search_edit = SearchEdit(self.tr("Name or customer reference"))
        self._table: DataTable[SignerRow] = DataTable(
            self.tr("Matching customers"),
            TableColumn(self.tr("Name"), lambda signer: signer.name),
            TableColumn(self.tr("Reference"), lambda signer: signer.customer_reference, 220),
            TableColumn(self.tr("Enrolled"), lambda signer: format_date(signer.enrolled_at), 140),
            TableColumn(self.tr("Note"), self._format_note, 220),
        )
        self.hint_label = Label("", "muted")
        self._truncation_label = Label(
            self.tr("Only the first {} are shown. Type more to narrow them down.").format(
                _MAX_MATCH_COUNT
            )
        )
        self._near_match_banner = Banner(
            self.tr("No exact match. If it is one of these, choose it with the arrow keys."),
            Severity.WARNING,
        )
        verify_button = Button(
            self.tr("Verify"), self._select_signer, "primary", icon="pen", large=True
        )
        self._results = wrap_layout(
            create_column(
                self._near_match_banner,
                (self._table, 1),
                self._truncation_label,
                create_row((self.hint_label, 1), verify_button),
            )
        )
        open_enrolment = partial(context.navigate_to, PageId.ENROL)
        self._enrol_button = Button(self.tr("Enrol a customer"), open_enrolment, icon="enrol")
        self._retry_button = Button(self.tr("Try again"), self.load_signers, "primary")
        self._empty_state = EmptyState("search", "", "", self._enrol_button, self._retry_button)
        self._stack = QStackedWidget()
        self._stack.addWidget(self._empty_state)
        self._stack.addWidget(self._results)
        self.setLayout(create_column(self._search_edit, (self._stack, 1)))
        self.initial_focus = self._search_edit

        self._task = BackgroundTask(self)
        self._search_edit.textChanged.connect(self._on_query_changed)
        self._search_edit.returnPressed.connect(self._select_signer)
        self._search_edit.installEventFilter(self)
        self._table.activated.connect(self._select_signer)
        self._update_matches()

    def load_signers(self) -> None:
        """Reload the signer index in the background, because other kiosks may have changed it."""
        self._task.run(
            partial(load_signer_index, self._context.session), self._on_loaded, self._on_load_failed
        )

    def clear_query(self) -> None:
        """Clear the search field."""
        self._search_edit.clear()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """Forward Up and Down to the table, while the search field keeps the focus."""
        if event.type() is QEvent.Type.KeyPress and isinstance(event, QKeyEvent):
            return event.key() in _ARROW_KEYS and QApplication.sendEvent(self._table, event)
        return False

    def _on_loaded(self, signer_index: SignerIndex) -> None:
        selected, self._signer_index = self._table.selected_row, signer_index
        self._update_matches()
        signer_ids = [signer.id for signer in self._table.rows]
        if selected is not None and selected.id in signer_ids:
            self._table.selectRow(signer_ids.index(selected.id))
        if self._is_selection_pending:
            self._select_signer()

    def _on_load_failed(self, message: str) -> None:
        self._signer_index, self._is_selection_pending = None, False
        self._table.set_rows(())
        self._show_empty_state(
            self.tr("The customers cannot be listed"), message, self._retry_button
        )

    def _on_query_changed(self) -> None:
        self._is_selection_pending = False
        if self._retry_button.isHidden():
            self._update_matches()

    def _update_matches(self) -> None:
        """Show the signers that match the query, or the appropriate empty state."""
        text, signer_index = self._search_edit.text().strip(), self._signer_index
        has_query = signer_index is not None and (text or self._context.is_demo)
        matches = (
            signer_index.search_rows(text, limit=_MAX_MATCH_COUNT)
            if signer_index and has_query
            else []
        )
        is_exact = bool(matches)
        if signer_index and not is_exact:
            matches = signer_index.search_near_matches(text, _MAX_MATCH_COUNT)
        self._table.set_rows([signer for signer in matches if not signer.retired])
        if self._table.rows:
            if is_exact:  # otherwise Enter would pick the customer with the next account number
                self._table.selectRow(0)
            self._near_match_banner.setVisible(not is_exact)
            self._truncation_label.setVisible(len(matches) == _MAX_MATCH_COUNT)
            self._retry_button.hide()
            self._stack.setCurrentWidget(self._results)
        elif signer_index is not None and not signer_index.rows:
            text = self.tr("Enrol a customer, and you can then verify their signature here.")
            self._show_empty_state(self.tr("Nobody is enrolled yet"), text, self._enrol_button)
        elif has_query:
            text = self.tr("Check the spelling, or try their customer reference.")
            self._show_empty_state(self.tr("No customer matches"), text, self._enrol_button)
        else:
            text = self.tr("Type part of their name or reference, then press Enter.")
            self._show_empty_state(self.tr("Who is at the counter?"), text, None)

    def _show_empty_state(self, title: str, text: str, action: Button | None) -> None:
        self._empty_state.title_label.setText(title)
        self._empty_state.text_label.setText(text)
        for button in (self._enrol_button, self._retry_button):
            button.setVisible(button is action)
        self._stack.setCurrentWidget(self._empty_state)

    def _select_signer(self) -> None:
        # A card reader types a reference and Enter faster than the list can load.
        self._is_selection_pending = self._task.is_busy and self._table.selected_row is None
        if self._table.selected_row is not None:
            self.signer_selected.emit(self._table.selected_row)

    def _format_note(self, signer: SignerRow) -> str:
        if signer.suspended:
            return self.tr("Suspended")
        if signer.has_failed_id_check:
            return self.tr("Failed ID check")
        if signer.locked:
            return self.tr("Locked")
        if signer.has_conflict:
            return self.tr("Enrolled at two kiosks")
        if signer.review_state is ReviewState.RE_ENROL:
            return self.tr("Should enrol again")
        return (
            self.tr("Rejections in a row: {}").format(signer.consecutive_rejections)
            if signer.consecutive_rejections
            else ""
        )
