"""The Compare pane: the DTW alignment of two signatures, and their differences over time."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import partial

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtWidgets import QCheckBox, QComboBox, QSlider, QStackedWidget, QWidget

from signenrol.errors import SignenrolError
from signenrol.services.comparison import Alignment, align_signatures
from signenrol.signature.model import Signature
from signenrol.ui.common.buttons import Button, SegmentedControl
from signenrol.ui.common.labels import ElidedLabel, Label
from signenrol.ui.common.layout import (
    GAP_PX,
    LARGE_GAP_PX,
    SMALL_GAP_PX,
    create_column,
    create_row,
    wrap_layout,
)
from signenrol.ui.common.panels import Banner, Card
from signenrol.ui.common.tasks import BackgroundTask
from signenrol.ui.plots.alignment import AlignmentView, Arrangement, get_path_times
from signenrol.ui.plots.comparison_chart import ComparisonChartView
from signenrol.ui.plots.ink_view import InkView
from signenrol.ui.review.signature_items import ItemKind, SignatureComboBox, SignatureItem

_ARRANGEMENTS = (Arrangement.SIDE_BY_SIDE, Arrangement.STACKED, Arrangement.OVERLAID)
_CHART_HEIGHT_PX, _SIDE_WIDTH_PX = 140, 400


@dataclass(frozen=True, repr=False)
class _AlignmentFailure:
    """Two signatures that cannot be aligned, and the reason."""

    signatures: tuple[Signature, Signature]
    reason: str


class ComparePane(QWidget):
    """Selects two signatures and shows their alignment."""

    score_requested = Signal(object)  # the SignatureItem of a file

    def __init__(self) -> None:
        super().__init__()
        self.first_box = SignatureComboBox(self.tr("First signature"))
        self.second_box = SignatureComboBox(self.tr("Second signature"))
        self.view, self.chart = AlignmentView(), ComparisonChartView()
        self._items: Sequence[SignatureItem] = ()
        self._task, self._banner = BackgroundTask(self), Banner()
        self._unaligned_views = (
            InkView(self.tr("Ink of the first signature")),
            InkView(self.tr("Ink of the second signature")),
        )
        self._figure_stack = QStackedWidget()
        self._figure_stack.addWidget(self.view)
        self._figure_stack.addWidget(wrap_layout(create_row(*self._unaligned_views)))
        self._chart_card = self._build_chart_card()
        figure_card = Card(
            self._build_toolbar(),
            self._banner,
            (self._figure_stack, 1),
            gap=SMALL_GAP_PX,
            margin=GAP_PX + 4,
        )
        self.setLayout(create_column((figure_card, 1), self._chart_card))
        self.first_box.activated.connect(self._on_first_activated)
        self.second_box.activated.connect(self._load_alignment)
        self.view.canvas.step_hovered.connect(self._step_slider.setValue)
        self.chart.step_hovered.connect(self._step_slider.setValue)
        self._step_slider.valueChanged.connect(self._on_step_changed)
        self._apply_view_options()

    def _build_toolbar(self) -> QWidget:
        self._arrangement_box = QComboBox()
        self._arrangement_box.setAccessibleName(self.tr("Arrangement"))
        names = [self.tr("Side by side"), self.tr("One above the other"), self.tr("Overlaid")]
        self._arrangement_box.addItems(names)
        self._arrangement_box.currentIndexChanged.connect(self._apply_view_options)
        self._vertices_checkbox = QCheckBox(self.tr("Vertices"))
        self._vertices_checkbox.toggled.connect(self._apply_view_options)
        self._score_button = Button(self.tr("Score this file"), self._request_score, "quiet")
        self._score_button.setToolTip(self.tr("It is recorded as a file, never as a live attempt"))
        selectors = ((self.first_box, 1), Label(self.tr("with"), "muted"), (self.second_box, 1))
        return wrap_layout(
            create_row(
                *selectors, self._score_button, self._arrangement_box, self._vertices_checkbox
            )
        )

    def _build_chart_card(self) -> Card:
        names = (
            self.tr("Difference"),
            self.tr("Speed"),
            self.tr("Acceleration"),
            self.tr("Pressure"),
        )
        quantity = SegmentedControl(self.tr("Graph to show"), *names)
        quantity.index_changed.connect(self.chart.show_quantity)
        self._summary_label = ElidedLabel("", "caption")
        self._times_label = ElidedLabel("", "caption")
        self._step_slider = QSlider(Qt.Orientation.Horizontal)
        self._step_slider.setAccessibleName(self.tr("Step along the alignment"))
        self._step_slider.setToolTip(
            self.tr("Slide, or point at the ink, to follow both signatures")
        )
        self.chart.setFixedHeight(_CHART_HEIGHT_PX)
        side_panel = wrap_layout(
            create_column(
                quantity,
                self._summary_label,
                self._step_slider,
                self._times_label,
                gap=SMALL_GAP_PX,
            )
        )
        side_panel.setFixedWidth(_SIDE_WIDTH_PX)
        return Card(create_row((self.chart, 1), side_panel, gap=LARGE_GAP_PX), margin=GAP_PX)

    def set_items(
        self, items: Sequence[SignatureItem], first: Hashable = None, second: Hashable = None
    ) -> None:
        """Replace the items, and select the keys `first` and `second`.

        The default is the latest attempt and its nearest reference.
        """
        self._items = items
        if first is None and self.first_box.selected_item is None:
            first = next((item.key for item in items if item.kind is ItemKind.ATTEMPT), None)
        self.first_box.set_items(items)
        if first is not None:
            self.first_box.select_key(first)
        self._populate_second_box()
        if first is not None:
            self.second_box.select_key(second)
        self._load_alignment()

    def clear(self) -> None:
        """Remove all items."""
        self.set_items(())

    def _on_first_activated(self) -> None:
        self._populate_second_box()
        self._load_alignment()

    def _populate_second_box(self) -> None:
        first = self.first_box.selected_item
        other_items = [item for item in self._items if item is not first]
        has_nearest = first is not None and first.align_with_nearest is not None
        self.second_box.set_items(
            other_items, self.tr("The nearest reference") if has_nearest else ""
        )

    def _load_alignment(self) -> None:
        """Align the selected signatures in the background."""
        first, second = self.first_box.selected_item, self.second_box.selected_item
        self._task.cancel()
        self._banner.clear()
        self._show_alignment(None)
        self._score_button.setVisible(
            first is not None
            and first.kind is ItemKind.FILE
            and first.align_with_nearest is not None
        )
        if first is None:
            return
        work = first.align_with_nearest if second is None else partial(_align_items, first, second)
        if work is None:
            self._banner.show_message(self.tr("Open another file to compare this one with."))
        else:
            self._task.run(work, self._on_alignment_loaded, self._banner.show_error)

    def _on_alignment_loaded(self, result: tuple[str, Alignment | _AlignmentFailure]) -> None:
        second_label, outcome = result
        if isinstance(outcome, _AlignmentFailure):
            for view, signature in zip(self._unaligned_views, outcome.signatures, strict=True):
                view.show_signature(signature)
            self._set_aligned(False)
            self._banner.show_message(
                self.tr("These cannot be aligned. {0}").format(outcome.reason)
            )
        else:
            self._show_alignment(outcome, self.first_box.currentText(), second_label)

    def _show_alignment(self, alignment: Alignment | None, *captions: str) -> None:
        self._set_aligned(True)
        self.view.show_alignment(alignment, *captions)
        self.chart.show_alignment(alignment)
        self._step_slider.setEnabled(alignment is not None)
        self._summary_label.clear()
        self._times_label.clear()
        if alignment is not None:
            with QSignalBlocker(self._step_slider):
                self._step_slider.setRange(0, len(alignment.path) - 1)
                self._step_slider.setValue(0)
            summary = self.tr("DTW distance {0:.2f} · {1:.0%} of places differ")
            self._summary_label.setText(
                summary.format(alignment.distance, alignment.mismatch_mask.mean())
            )
            durations = (alignment.first.signature.duration, alignment.second.signature.duration)
            self._times_label.setText(
                self.tr("Written in {0:.2f} s and in {1:.2f} s").format(*durations)
            )

    def _set_aligned(self, is_aligned: bool) -> None:
        self._figure_stack.setCurrentIndex(0 if is_aligned else 1)
        self._chart_card.setVisible(is_aligned)
        self._arrangement_box.setEnabled(is_aligned)
        self._vertices_checkbox.setEnabled(is_aligned)

    def _on_step_changed(self, step: int) -> None:
        if (alignment := self.chart.alignment) is not None:
            self.view.canvas.set_step(step)
            self.chart.set_step(step)
            text = self.tr("{0:.2f} s and {1:.2f} s · local distance {2:.2f}")
            times = (get_path_times(alignment, side)[step] for side in (0, 1))
            self._times_label.setText(text.format(*times, alignment.differences[step]))

    def _apply_view_options(self) -> None:
        self.view.canvas.arrangement = _ARRANGEMENTS[self._arrangement_box.currentIndex()]
        self.view.canvas.show_vertices = self._vertices_checkbox.isChecked()
        self.view.canvas.invalidate_cache()

    def _request_score(self) -> None:
        self.score_requested.emit(self.first_box.selected_item)


def _align_items(
    first: SignatureItem, second: SignatureItem
) -> tuple[str, Alignment | _AlignmentFailure]:
    """Return the label of `second`, and its alignment with `first` or the failure."""
    signatures = (first.load_signature(), second.load_signature())
    try:
        return second.label, align_signatures(*signatures)
    except SignenrolError as error:
        return second.label, _AlignmentFailure(signatures, str(error))
