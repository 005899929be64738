"""The History pane: a signer's template versions, findings and checks."""

from collections.abc import Sequence

from PySide6.QtCore import Signal
from PySide6.QtGui import QFont, QTextCharFormat, QTextCursor
from PySide6.QtWidgets import QStackedWidget, QTextEdit, QWidget

from signenrol.domain.history import SignerHistory, TemplateVersion
from signenrol.domain.records import Attempt
from signenrol.services.adaptation import find_undoable_attempt
from signenrol.ui.common.buttons import Button
from signenrol.ui.common.formatting import format_date
from signenrol.ui.common.labels import Label
from signenrol.ui.common.layout import GAP_PX, create_row
from signenrol.ui.common.panels import Card, EmptyState
from signenrol.ui.common.record_details import (
    TimelineEvent,
    list_template_properties,
    list_timeline_events,
)
from signenrol.ui.common.record_labels import format_change_reason, get_version_number
from signenrol.ui.common.tables import DATE_COLUMN_WIDTH_PX, DataTable, TableColumn
from signenrol.ui.plots.fonts import create_small_font
from signenrol.ui.review.property_grid import PropertyGrid
from signenrol.ui.review.signature_items import LoadedSigner


class HistoryPane(QWidget):
    """The table of template versions beside the timeline."""

    undo_adaptation_requested = Signal(object)  # an attempt ID

    def __init__(self) -> None:
        super().__init__()
        self._history: SignerHistory | None = None
        self._can_undo = False
        self.version_table = DataTable[TemplateVersion](
            self.tr("Template versions"),
            TableColumn(self.tr("Version"), self._format_number, 120),
            TableColumn(
                self.tr("Date"),
                lambda version: format_date(version.record.created_at),
                DATE_COLUMN_WIDTH_PX,
            ),
            TableColumn(self.tr("Change"), self._format_change),
            TableColumn(
                self.tr("Entropy"), lambda version: f"{version.assessment.entropy:.1f} bit/s", 96
            ),
        )
        self._property_grid = PropertyGrid()
        self._undo_button = Button(
            self.tr("Remove from template…"), self._request_undo, "quiet", icon="redo"
        )
        self.timeline = _TimelineView()
        empty_text = self.tr("Approvals, notes, ID checks and locks will be listed here.")
        self._timeline_stack = QStackedWidget()
        self._timeline_stack.addWidget(self.timeline)
        self._timeline_stack.addWidget(EmptyState("note", self.tr("Nothing yet"), empty_text))
        heading = Label(self.tr("Template versions"), "strong")
        versions = Card(
            heading,
            (self.version_table, 1),
            self._property_grid,
            self._undo_button,
            margin=GAP_PX + 4,
        )
        title = Label(self.tr("Findings and checks"), "strong")
        findings = Card(title, (self._timeline_stack, 1), margin=GAP_PX + 4)
        self.setLayout(create_row((versions, 3), (findings, 2), gap=GAP_PX + 4))
        self.version_table.selection_changed.connect(self._show_version)

    def show_signer(self, signer: LoadedSigner) -> None:
        """Show the history of `signer`, with the current version selected."""
        self._history = history = signer.details.history
        self._can_undo = signer.session.is_supervisor
        versions = history.template_versions[::-1]
        self.version_table.set_rows(versions)
        self.version_table.selectRow(
            [version.id for version in versions].index(history.active_template.id)
        )
        events = list_timeline_events(history, signer.details.other_retirements)
        self.timeline.show_events(events)
        self._timeline_stack.setCurrentIndex(0 if events else 1)

    def clear(self) -> None:
        """Remove the signer's data."""
        self.version_table.set_rows(())
        self.timeline.clear()
        self._history = None

    def _format_number(self, version: TemplateVersion) -> str:
        assert self._history is not None
        is_current = version.id == self._history.active_template.id and not self._history.retired
        number = get_version_number(self._history, version)
        return self.tr("{0} (in force)").format(number) if is_current else str(number)

    def _format_change(self, version: TemplateVersion) -> str:
        assert self._history is not None
        return format_change_reason(self._history, version)

    def _show_version(self) -> None:
        version = self.version_table.selected_row
        self._property_grid.show_properties(
            () if version is None else list_template_properties(version)
        )
        self._undo_button.setVisible(self._can_undo and self._undoable_attempt is not None)

    @property
    def _undoable_attempt(self) -> Attempt | None:
        version, history = self.version_table.selected_row, self._history
        return find_undoable_attempt(history, version) if version and history else None

    def _request_undo(self) -> None:
        if (attempt := self._undoable_attempt) is not None:
            self.undo_adaptation_requested.emit(attempt.id)


class _TimelineView(QTextEdit):
    """A read-only timeline. Notes are inserted as plain text, never as markup."""

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName(self.tr("Findings and checks"))
        self.setReadOnly(True)
        self.setTabChangesFocus(True)
        self.setAcceptDrops(False)

    def show_events(self, events: Sequence[TimelineEvent]) -> None:
        """Replace the text with `events`."""
        title, byline, note = QTextCharFormat(), QTextCharFormat(), QTextCharFormat()
        title.setFontWeight(QFont.Weight.DemiBold)
        byline.setFont(create_small_font())
        self.clear()
        cursor = QTextCursor(self.document())
        for event in events:
            cursor.insertText(f"{event.title}\n", title)
            cursor.insertText(f"{event.note}\n" if event.note else "", note)
            cursor.insertText(f"{event.byline}\n\n", byline)
        self.moveCursor(QTextCursor.MoveOperation.Start)
