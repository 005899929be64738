"""The dialog that resolves a customer reference enrolled at two kiosks."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtWidgets import QButtonGroup, QRadioButton, QWidget

from signenrol.services.duplicates import PairScore, score_conflict
from signenrol.services.exchange import ConflictCandidate, EnrolmentConflict, resolve_conflict
from signenrol.services.review import load_template
from signenrol.services.session import Session
from signenrol.ui.common.buttons import Button
from signenrol.ui.common.dialogs import Dialog
from signenrol.ui.common.formatting import isolate_bidi
from signenrol.ui.common.labels import ElidedLabel, Label
from signenrol.ui.common.layout import (
    GAP_PX,
    SMALL_GAP_PX,
    create_column,
    create_row,
    create_scroll_area,
)
from signenrol.ui.common.pair_labels import format_pair_outcome
from signenrol.ui.common.panels import Card
from signenrol.ui.common.record_details import format_byline
from signenrol.ui.common.record_labels import format_category
from signenrol.ui.common.tasks import BackgroundTask
from signenrol.ui.common.theme import Severity
from signenrol.ui.plots.ink_view import InkView
from signenrol.ui.plots.strokes import StrokePoints
from signenrol.ui.review.bundle_dialogs import TABLE_DIALOG_SIZE_PX

_SAMPLES_SHOWN = 3
_INK_HEIGHT_PX = 72
_LIST_HEIGHT_PX = 350  # two candidates; any more scroll


class ConflictDialog(Dialog):
    """Shows the first of `conflicts`, then a new dialog for the rest.

    Calls `on_resolved` for each.
    """

    def __init__(
        self,
        parent: QWidget,
        session: Session,
        conflicts: Sequence[EnrolmentConflict],
        on_resolved: Callable[[], object],
    ) -> None:
        conflict, remaining = conflicts[0], conflicts[1:]
        radio_buttons = [QRadioButton() for _ in conflict.candidates]
        cards = [
            _CandidateCard(session, *pair)
            for pair in zip(conflict.candidates, radio_buttons, strict=True)
        ]

        def open_next_dialog() -> None:
            if remaining:
                ConflictDialog(parent, session, remaining, on_resolved).open()

        def skip_conflict() -> None:
            self.accept()
            open_next_dialog()

        def on_enrolment_selected(_: object) -> None:
            on_resolved()
            open_next_dialog()

        def keep_selected() -> None:
            work = partial(
                resolve_conflict, session, conflict, conflict.candidates[group.checkedId()]
            )
            self.run_task(work, on_enrolment_selected)

        description = self.tr(
            "Choose the enrolment to verify against from now on. The other stays on record. If "
            "these look like different people, cancel and have the counter check their ID."
        )
        if conflict.candidates[0].signer.retired:
            description = self.tr(
                "Every enrolment with this reference has been set aside, so the customer cannot be "
                "verified. Choose the one to verify against from now on."
            )
        candidates = create_scroll_area(create_column(*cards, gap=SMALL_GAP_PX))
        candidates.setFixedHeight(_LIST_HEIGHT_PX)
        skip_button = Button(
            self.tr("Skip to the next of {0:,} more").format(len(remaining)), skip_conflict, "quiet"
        )
        super().__init__(
            parent,
            self.tr("Enrolled at two kiosks"),
            ElidedLabel(
                self.tr("Reference {0}").format(isolate_bidi(conflict.customer_reference)), "muted"
            ),
            Label(description),
            _ScoreLabel(session, conflict),
            candidates,
            *([skip_button] if remaining else []),
            action=self.tr("Keep the chosen one"),
            on_action=keep_selected,
        )
        self.setFixedWidth(TABLE_DIALOG_SIZE_PX[0])
        group = QButtonGroup(self)
        for index, radio_button in enumerate(radio_buttons):
            radio_button.setText(self.tr("Enrolment {0}").format(index + 1))
            group.addButton(radio_button, index)
        self.action_button.setEnabled(False)
        group.idToggled.connect(lambda: self.action_button.setEnabled(True))


class _ScoreLabel(Label):
    """The score between the two enrolments of `conflict`, or the worst score among more."""

    def __init__(self, session: Session, conflict: EnrolmentConflict) -> None:
        super().__init__("", "strong")
        work = partial(score_conflict, session, conflict)
        BackgroundTask(self).run(work, self._show_scores, self.setText)

    def _show_scores(self, scores: dict[tuple[int, int], PairScore]) -> None:
        if not scores:
            return
        numbers, score = max(scores.items(), key=lambda item: item[1].score)
        text = format_pair_outcome(score)
        if len(scores) > 1:
            text = self.tr("Enrolments {0} and {1} differ most. {2}").format(*numbers, text)
        self.setText(text)
        self.set_severity(Severity.SUCCESS if score.is_match else Severity.WARNING)


class _CandidateCard(Card):
    """One conflicting enrolment, with its first samples."""

    def __init__(
        self, session: Session, candidate: ConflictCandidate, radio_button: QRadioButton
    ) -> None:
        self._sample_views = [
            InkView(self.tr("Sample {0}").format(index + 1)) for index in range(_SAMPLES_SHOWN)
        ]
        for view in self._sample_views:
            view.setFixedHeight(_INK_HEIGHT_PX)
        version, assessment = candidate.template_version, candidate.template_version.assessment
        description = self.tr("{0} · {1:.1f} bit/s, {2}").format(
            format_byline(version.enrolment),
            assessment.entropy,
            format_category(assessment.category).lower(),
        )
        self._caption = ElidedLabel(description, "caption")
        name = ElidedLabel(candidate.signer.name, "strong")
        super().__init__(
            create_row(radio_button, (name, 1)),
            create_row(*self._sample_views),
            self._caption,
            gap=2,
            margin=GAP_PX,
        )

        def load_drawings() -> list[StrokePoints]:
            samples = load_template(session, candidate.signer.id, version.id).samples
            return [StrokePoints.from_signature(sample) for sample in samples[:_SAMPLES_SHOWN]]

        BackgroundTask(self).run(load_drawings, self._show_drawings, self._caption.setText)

    def _show_drawings(self, drawings: list[StrokePoints]) -> None:
        for view, drawing in zip(self._sample_views, drawings, strict=True):
            view.show_drawing(drawing)
