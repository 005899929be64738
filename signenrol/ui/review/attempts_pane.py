"""The Attempts pane: a signer's scores over time, and the details of the selected attempt."""

from collections.abc import Callable, Sequence
from datetime import UTC, datetime
from functools import partial
from uuid import UUID

import numpy as np
from PySide6.QtCore import QPointF, Signal
from PySide6.QtWidgets import QStackedWidget, QWidget

from signenrol.domain.receipt import Receipt
from signenrol.domain.records import Attempt
from signenrol.domain.scores import format_score
from signenrol.domain.site import Permission
from signenrol.services.adaptation import can_adapt_template
from signenrol.services.manual_checks import find_id_check
from signenrol.services.receipts import load_receipts
from signenrol.services.review import load_attempt_probe
from signenrol.ui.common.buttons import Button
from signenrol.ui.common.formatting import format_date, format_datetime
from signenrol.ui.common.labels import Label
from signenrol.ui.common.layout import (
    GAP_PX,
    SMALL_GAP_PX,
    STRETCH,
    create_column,
    create_row,
    wrap_layout,
)
from signenrol.ui.common.panels import Card, EmptyState
from signenrol.ui.common.record_details import format_byline, list_purpose_properties
from signenrol.ui.common.record_labels import (
    format_cause,
    format_contributions,
    format_id_check,
    format_level,
    format_marked_outcome,
    format_outcome,
    format_rejection_reason,
    get_version_number,
    number_attempts,
)
from signenrol.ui.common.tables import DATETIME_COLUMN_WIDTH_PX, DataTable, TableColumn
from signenrol.ui.common.tasks import BackgroundTask
from signenrol.ui.common.theme import Severity, get_theme
from signenrol.ui.plots.ink_view import InkView
from signenrol.ui.plots.legend import Legend, LegendEntry
from signenrol.ui.plots.plot import Plot
from signenrol.ui.plots.score_bar import ScoreBar
from signenrol.ui.review.property_grid import PropertyGrid
from signenrol.ui.review.signature_items import LoadedSigner
lazy from signenrol.ui.pdf.receipt_dialog import show_receipt

_MIN_TIME_RANGE_S = 600.0  # so that the attempts of one visit stay together
_X_MARGIN_FRACTION, _Y_RANGE_FACTOR = 0.06, 1.2
_TICK_FRACTIONS = (0.17, 0.5, 0.83)  # of the axis length
_DAY_S = 86_400
_MAX_VALUE_LENGTH = 54  # characters
_CAUSE_COLUMN, _TRANSACTION_COLUMN = 4, 5


class ScorePlot(Plot):
    """Scores over time, against the threshold of each attempt."""

    attempt_clicked = Signal(object)  # an Attempt

    def __init__(self) -> None:
        super().__init__(self.tr("Scores over time"), self.tr("Date"), self.tr("Score (points)"))
        self._attempts: Sequence[Attempt] = ()
        self._highlighted: Attempt | None = None
        self.clicked.connect(self._on_clicked)
        self.draw_items()

    def show_attempts(self, attempts: Sequence[Attempt]) -> None:
        """Plot `attempts`, with none highlighted."""
        self._attempts = sorted(attempts, key=lambda attempt: attempt.created_at)
        self._highlighted = None
        self._times = np.array([attempt.created_at.timestamp() for attempt in self._attempts])
        self._scores = np.array([attempt.score for attempt in self._attempts])
        self.redraw_items()

    def highlight_attempt(self, attempt: Attempt | None) -> None:
        """Circle `attempt`, or none if it is None."""
        self._highlighted = attempt
        highlighted = [] if attempt is None else [attempt]
        self._highlight_marker.setData(
            [attempt.created_at.timestamp() for attempt in highlighted],
            [attempt.score for attempt in highlighted],
        )

    def build_legend(self) -> list[LegendEntry]:
        """Return the legend entries in the current theme."""
        return [
            LegendEntry(self.tr("Matches"), [self.colours.success], symbol="●"),
            LegendEntry(self.tr("Does not match"), [self.colours.error], symbol="▲"),
            LegendEntry(self.tr("From a file"), [self.colours.muted], symbol="○"),
            LegendEntry(self.tr("Threshold"), [self.colours.outline], 1.5),
        ]

    def draw_items(self) -> None:
        self._highlight_marker = self.add_points([], [], self.colours.text, size=22, hollow=True)
        self.highlight_attempt(self._highlighted)
        if not self._attempts:
            return
        times, scores, colours = self._times, self._scores, self.colours
        thresholds = np.array([attempt.threshold for attempt in self._attempts])
        margin = max(np.ptp(times) * _X_MARGIN_FRACTION, (_MIN_TIME_RANGE_S - np.ptp(times)) / 2)
        edges = np.concatenate([[times[0] - margin], times[1:], [times[-1] + margin]])
        self.add_line(np.repeat(edges, 2)[1:-1], np.repeat(thresholds, 2), colours.outline, 1.5)
        accepted = np.array([attempt.accepted for attempt in self._attempts])
        live = np.array([attempt.live for attempt in self._attempts])
        for outcome, colour, symbol in (
            (accepted, colours.success, "o"),
            (~accepted, colours.error, "t1"),
        ):
            for hollow, mask in ((False, outcome & live), (True, outcome & ~live)):
                self.add_points(times[mask], scores[mask], colour, symbol, 11, hollow=hollow)
        self.item.setXRange(edges[0], edges[-1], padding=0)
        self.item.setYRange(0, max(scores.max(), thresholds.max()) * _Y_RANGE_FACTOR, padding=0)
        self.item.getAxis("bottom").setTicks([_compute_date_ticks(edges[0], edges[-1])])

    def _on_clicked(self, position: QPointF) -> None:
        if (
            self._attempts
            and (index := self.find_nearest_point(self._times, self._scores, position)) is not None
        ):
            self.attempt_clicked.emit(self._attempts[index])


def _compute_date_ticks(start: float, stop: float) -> list[tuple[float, str]]:
    """Return ticks with full dates between two Unix times; pyqtgraph's may be bare day numbers."""
    format_tick = (
        format_date if stop - start > len(_TICK_FRACTIONS) * 2 * _DAY_S else format_datetime
    )
    times = [start + fraction * (stop - start) for fraction in _TICK_FRACTIONS]
    return [(time, format_tick(datetime.fromtimestamp(time, UTC))) for time in times]


def _get_transaction_id(attempt: Attempt) -> str:
    return (attempt.purpose and attempt.purpose.transaction_id) or ""


def _elide_value(text: str) -> str:
    """Return `text` on about two lines, to leave room for the signature. History shows it whole."""
    limit = _MAX_VALUE_LENGTH if " " in text else _MAX_VALUE_LENGTH // 2  # one word cannot wrap
    return text if len(text) <= limit else f"{text[:limit]}…"


class AttemptsPane(QStackedWidget):
    """The score plot, the attempt table and one attempt's details.

    Each signal carries an attempt ID.
    """

    replay_requested = Signal(object)
    compare_requested = Signal(object)
    report_requested = Signal(object)
    adaptation_requested = Signal(object)
    fraud_mark_requested = Signal(object)  # or its withdrawal, if the attempt is marked

    def __init__(self) -> None:
        super().__init__()
        self._signer: LoadedSigner | None = None
        self._numbers: dict[UUID, int] = {}  # by attempt ID
        self._task, self._receipt_task = BackgroundTask(self), BackgroundTask(self)
        self._receipt: Receipt | None = None  # of the selected attempt's visit
        self.plot, self._legend = ScorePlot(), Legend()
        self.table = DataTable[Attempt](
            self.tr("Attempts"),
            TableColumn(self.tr("No."), lambda attempt: str(self._numbers[attempt.id]), 46),
            TableColumn(
                self.tr("When"),
                lambda attempt: format_datetime(attempt.created_at),
                DATETIME_COLUMN_WIDTH_PX,
            ),
            TableColumn(self.tr("Result"), self._format_result),
            TableColumn(self.tr("Score"), lambda attempt: format_score(attempt.score), 60),
            TableColumn(
                self.tr("Main cause"),
                lambda attempt: format_cause(attempt.cause) if attempt.cause else "",
                110,
            ),
            TableColumn(self.tr("Transaction"), _get_transaction_id, 130),
        )
        scores = Card(self._legend, (self.plot, 1), gap=2, margin=GAP_PX)
        overview = create_column((scores, 1), (self.table, 1))
        self.addWidget(
            wrap_layout(create_row((overview, 12), (self._build_details_card(), 9), gap=GAP_PX + 4))
        )
        empty_text = self.tr(
            "Each signature that is compared with this template will be listed here."
        )
        self.addWidget(EmptyState("verify", self.tr("No attempts yet"), empty_text))
        self.table.selection_changed.connect(self._on_selection_changed)
        self.table.activated.connect(lambda: self._emit_for_selection(self.compare_requested.emit))
        self.plot.attempt_clicked.connect(self.select_attempt)
        get_theme().changed.connect(self._update_legend)
        self._update_legend()

    def _build_details_card(self) -> QWidget:
        self._outcome_label, self._reason_label = Label("", "heading"), Label()
        self._score_bar, self._property_grid = ScoreBar(), PropertyGrid()
        self._probe_view = InkView(self.tr("The signature of this attempt"))
        self._adapt_button = Button(
            self.tr("Add to template…"),
            partial(self._emit_for_selection, self.adaptation_requested.emit),
            "quiet",
        )
        self._adapt_button.setToolTip(self.tr("Use this signature as a further reference"))
        self._fraud_button = Button(
            "", partial(self._emit_for_selection, self.fraud_mark_requested.emit), "quiet"
        )
        self._receipt_button = Button(self.tr("Receipt…"), self._open_receipt, "quiet")
        compare = Button(
            self.tr("Show differences"),
            partial(self._emit_for_selection, self.compare_requested.emit),
            "quiet",
        )
        replay = Button(
            self.tr("Replay it"),
            partial(self._emit_for_selection, self.replay_requested.emit),
            "quiet",
        )
        report = Button(
            self.tr("Report it…"),
            partial(self._emit_for_selection, self.report_requested.emit),
            "quiet",
        )
        return Card(
            create_row((self._outcome_label, 1), self._adapt_button, self._fraud_button, gap=0),
            self._reason_label,
            (self._probe_view, 1),
            self._score_bar,
            self._property_grid,
            create_row(compare, replay, STRETCH, self._receipt_button, report, gap=0),
            gap=SMALL_GAP_PX,
            margin=GAP_PX + 4,
        )

    def show_signer(self, signer: LoadedSigner) -> None:
        """Show the attempts of `signer`. Select the latest, unless the list is unchanged."""
        previous, self._signer = self.table.selected_row, signer
        attempts = signer.details.history.get_records(Attempt)[::-1]
        self._numbers = number_attempts(signer.details.history)
        is_unchanged = attempts == self.table.rows
        self.setCurrentIndex(0 if attempts else 1)
        self.plot.show_attempts(attempts)
        has_transactions = any(map(_get_transaction_id, attempts))  # there is room for only one
        self.table.setColumnHidden(_CAUSE_COLUMN, has_transactions)
        self.table.setColumnHidden(_TRANSACTION_COLUMN, not has_transactions)
        self.table.set_rows(attempts)
        if attempts:
            self.select_attempt(previous if is_unchanged and previous is not None else attempts[0])

    def clear(self) -> None:
        """Remove the signer's data."""
        self.table.set_rows(())
        self._signer = None

    def select_attempt(self, attempt: Attempt) -> None:
        """Select the row of `attempt`."""
        self.table.selectRow([row.id for row in self.table.rows].index(attempt.id))

    def _format_result(self, attempt: Attempt) -> str:
        assert self._signer is not None
        outcome = format_marked_outcome(self._signer.details.history, attempt)
        return outcome if attempt.live else self.tr("{0} (file)").format(outcome)

    def _on_selection_changed(self) -> None:
        self._task.cancel()
        self._receipt_task.cancel()
        self._set_receipt(None)
        self._probe_view.show_signature(None)
        attempt, signer = self.table.selected_row, self._signer
        if attempt is None or signer is None:
            return
        history = signer.details.history
        self.plot.highlight_attempt(attempt)
        is_fraud = attempt.id in history.fraudulent_attempt_ids
        self._outcome_label.setText(
            self.tr("Marked as fraud") if is_fraud else format_outcome(attempt)
        )
        self._outcome_label.set_severity(
            Severity.SUCCESS if attempt.accepted and not is_fraud else Severity.ERROR
        )
        self._fraud_button.setText(self.tr("Withdraw mark…") if is_fraud else self.tr("Fraud…"))
        self._fraud_button.setVisible(signer.session.has_permission(Permission.ADMINISTER))
        self._reason_label.setText(format_rejection_reason(attempt))
        self._reason_label.setVisible(bool(attempt.reason))
        self._score_bar.show_score(attempt.score, attempt.threshold)
        self._adapt_button.setVisible(
            signer.session.has_permission(Permission.SERVE)
            and can_adapt_template(history, attempt.id)
        )
        number = get_version_number(history, history.get_template_version(attempt.template_id))
        template_format = self.tr("Version {0}, at the {1} level")
        id_check = find_id_check(history, attempt.id)
        self._property_grid.show_properties(
            [
                *(
                    (name, _elide_value(text))
                    for name, text in list_purpose_properties(attempt.purpose)
                ),
                (self.tr("Points added"), format_contributions(attempt)),
                (self.tr("Compared"), format_byline(attempt)),
                (
                    self.tr("Template"),
                    template_format.format(number, format_level(attempt.level).lower()),
                ),
                (self.tr("ID check"), format_id_check(id_check)),
            ]
        )
        load_probe = partial(load_attempt_probe, signer.session, history.id, attempt.id)
        self._task.run(load_probe, self._probe_view.show_signature)
        self._receipt_task.run(
            partial(load_receipts, signer.session, history.id),
            lambda receipts: self._set_receipt(receipts.get((id_check or attempt).id)),
        )

    def _set_receipt(self, receipt: Receipt | None) -> None:
        self._receipt = receipt
        self._receipt_button.setVisible(receipt is not None)

    def _open_receipt(self) -> None:
        if self._receipt and self._signer:
            show_receipt(self, self._receipt, self._signer.details.history.name)

    def _update_legend(self) -> None:
        self._legend.show_entries(*self.plot.build_legend())

    def _emit_for_selection(self, emit: Callable[[UUID], None]) -> None:
        if self.table.selected_row is not None:
            emit(self.table.selected_row.id)
