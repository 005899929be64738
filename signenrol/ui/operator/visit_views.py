"""Shows earlier visits: those of the current customer, and today's at this kiosk."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import QCoreApplication, Signal
from PySide6.QtWidgets import QSizePolicy, QStackedWidget, QWidget

from signenrol.domain.visits import Visit, VisitHistoryStatus
from signenrol.services.session import Session
from signenrol.services.visits import RECENT_VISIT_COUNT, KioskVisit, list_todays_visits
from signenrol.ui.common.buttons import Button
from signenrol.ui.common.formatting import format_datetime, format_time
from signenrol.ui.common.labels import ElidedLabel, Label
from signenrol.ui.common.layout import GAP_PX, LARGE_GAP_PX, create_column, create_row
from signenrol.ui.common.panels import Card, EmptyState
from signenrol.ui.common.tables import DataTable, TableColumn
from signenrol.ui.common.tasks import BackgroundTask
from signenrol.ui.common.theme import Severity
from signenrol.ui.operator.widgets import StepWidget

translate = QCoreApplication.translate


def describe_outcome(outcome: VisitHistoryStatus) -> tuple[str, Severity]:
    """Return the label and severity of `outcome`."""
    return {
        VisitHistoryStatus.MATCHED: (translate("Visit", "Matched"), Severity.SUCCESS),
        VisitHistoryStatus.NOT_MATCHED: (translate("Visit", "Did not match"), Severity.WARNING),
        VisitHistoryStatus.ID_CONFIRMED: (translate("Visit", "Confirmed by ID"), Severity.SUCCESS),
        VisitHistoryStatus.ID_NOT_CONFIRMED: (
            translate("Visit", "Failed ID check"),
            Severity.ERROR,
        ),
        VisitHistoryStatus.FRAUD: (translate("Visit", "Marked as fraud"), Severity.ERROR),
        VisitHistoryStatus.ENROLLED: (translate("Visit", "Enrolled"), Severity.INFO),
    }[outcome]


class RecentVisitsCard(Card):
    """Shows a customer's latest visits side by side, the newest on the left."""

    def __init__(self) -> None:
        super().__init__(gap=2, margin=GAP_PX)
        self._cells = [_VisitCell() for _ in range(RECENT_VISIT_COUNT)]
        self._caption = Label("", "caption")
        self.body.addWidget(self._caption)
        self.body.addLayout(create_row(*((cell, 1) for cell in self._cells), gap=LARGE_GAP_PX))
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)

    def show_visits(self, visits: Sequence[Visit]) -> None:
        """Show `visits`, which are newest first."""
        self._caption.setText(self.tr("Recent visits") if visits else self.tr("No earlier visits"))
        for index, cell in enumerate(self._cells):
            cell.show_visit(visits[index] if index < len(visits) else None)


class _VisitCell(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._outcome, self._details = ElidedLabel("", "strong"), ElidedLabel("", "caption")
        self.setLayout(create_column(self._outcome, self._details, gap=0))
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)

    def show_visit(self, visit: Visit | None) -> None:
        if visit is None:
            self._outcome.clear()
            self._details.clear()
            return
        label, severity = describe_outcome(visit.outcome)
        if visit.attempt_count > 1:
            label = self.tr("{}, {} tries").format(label, visit.attempt_count)
        self._outcome.setText(label)
        self._outcome.set_severity(severity)
        details = format_datetime(visit.ended_at), visit.kiosk_name
        self._details.setText(" · ".join(filter(None, details)))


class TodaysVisitsStep(StepWidget):
    """Lists today's visits at this kiosk, by every account. It loads them when it is created."""

    closed = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._table: DataTable[KioskVisit] = DataTable(
            self.tr("Today’s visits"),
            TableColumn(self.tr("Time"), lambda row: format_time(row.visit.ended_at), 76),
            TableColumn(self.tr("Name"), lambda row: row.name),
            TableColumn(self.tr("Reference"), lambda row: row.customer_reference),
            TableColumn(
                self.tr("Outcome"), lambda row: describe_outcome(row.visit.outcome)[0], 160
            ),
            TableColumn(self.tr("Tries"), lambda row: str(row.visit.attempt_count or ""), 64),
            TableColumn(self.tr("Served by"), lambda row: row.visit.account_name),
        )
        self._empty_state = EmptyState("clock", self.tr("No visits yet today"))
        self._summary_label, self._stack = Label("", "muted"), QStackedWidget()
        self._stack.addWidget(self._table)
        self._stack.addWidget(self._empty_state)
        self.initial_focus = Button(self.tr("Back"), self.closed.emit, "primary", large=True)
        footer = create_row((self._summary_label, 1), self.initial_focus)
        self.setLayout(create_column((self._stack, 1), footer))
        BackgroundTask(self).run(partial(list_todays_visits, session), self._show_visits)

    def _show_visits(self, visits: list[KioskVisit]) -> None:
        self._table.set_rows(visits)
        self._stack.setCurrentWidget(self._table if visits else self._empty_state)
        unconfirmed = VisitHistoryStatus.NOT_MATCHED, VisitHistoryStatus.ID_NOT_CONFIRMED
        unconfirmed_count = sum(row.visit.outcome in unconfirmed for row in visits)
        summary = self.tr("Visits: {}. Ended without confirming the customer: {}.")
        self._summary_label.setText(summary.format(len(visits), unconfirmed_count) * bool(visits))
