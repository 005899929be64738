"""The staff-only explanation of a verification result."""

from PySide6.QtCore import Signal

from signenrol.ui.common import record_labels
from signenrol.ui.common.buttons import Button
from signenrol.ui.common.labels import Label
from signenrol.ui.common.layout import LARGE_GAP_PX, create_column, create_row
from signenrol.ui.common.panels import Card
from signenrol.ui.operator.widgets import StepWidget
from signenrol.ui.plots.alignment import AlignmentView
from signenrol.ui.plots.ink_view import InkView
from signenrol.ui.plots.score_bar import ScoreBar
from signenrol.verifier.verification import VerificationResult


class VerificationDetailsStep(StepWidget):
    """Shows the score, the main cause, the probe's vertices and its alignment with a reference."""

    closed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._title, self._cause, self._score_bar = Label("", "heading"), Label(), ScoreBar()
        self._probe_view = InkView(self.tr("Today’s signature and its polygon"))
        self._measurements_label = Label("", "caption")
        self._alignment_view = AlignmentView()
        close_button = Button(self.tr("Hide details"), self.closed.emit, "primary")
        summary = create_row(
            (create_column(self._title, self._cause, gap=2), 1),
            (self._score_bar, 1),
            gap=LARGE_GAP_PX,
        )
        probe_card = Card(
            (self._probe_view, 1), self._measurements_label, title=self.tr("Today’s signature")
        )
        alignment_card = Card(
            (self._alignment_view, 1), title=self.tr("Aligned with the nearest reference")
        )
        warning = Label(self.tr("Do not show or tell the customer any of this."), "muted")
        self.setLayout(
            create_column(
                Card(summary),
                (create_row((probe_card, 2), (alignment_card, 3)), 1),
                create_row((warning, 1), close_button),
            )
        )
        self.initial_focus = close_button

    def show_result(self, result: VerificationResult) -> None:
        """Show `result`, and the alignment of its probe with the nearest reference."""
        comparison = result.comparison
        if result.cause is None:
            level = record_labels.format_level(result.level).lower()
            self._title.setText(self.tr("Within the threshold"))
            self._cause.setText(self.tr("It is close enough for the {} level.").format(level))
        else:
            self._title.setText(
                self.tr("Main cause: {}").format(record_labels.format_cause(result.cause).lower())
            )
            self._cause.setText(result.cause.message)
        self._score_bar.show_score(result.score, result.threshold)
        self._probe_view.show_feature_sequence(comparison.probe)
        template = self.tr(
            "{} vertices. Against the enrolled signatures, it is {:.0%} as long and took {:.0%} "
            "of the time."
        )
        prefilter, vertex_count = comparison.prefilter, len(comparison.probe.vertices)
        self._measurements_label.setText(
            template.format(vertex_count, prefilter.length_ratio, prefilter.duration_ratio)
        )
        reference_label = self.tr("Reference {}").format(comparison.nearest_index + 1)
        self._alignment_view.show_alignment(comparison.alignment, self.tr("Today"), reference_label)
