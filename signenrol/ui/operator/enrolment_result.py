"""The last enrolment step: the quality of the samples, and the available actions."""

import pyqtgraph as pg
from PySide6.QtCore import QCoreApplication, Signal
from PySide6.QtGui import QFont, QResizeEvent

from signenrol.quality.model import Advice, EntropyCategory, EntropyPrototypes, Quality
from signenrol.ui.common import record_labels
from signenrol.ui.common.buttons import Button
from signenrol.ui.common.icons import IconView
from signenrol.ui.common.labels import Label
from signenrol.ui.common.layout import (
    LARGE_GAP_PX,
    SMALL_GAP_PX,
    STRETCH,
    create_column,
    create_row,
    create_scroll_area,
)
from signenrol.ui.common.panels import Card, MetricView, create_divider
from signenrol.ui.common.small_screens import is_small_window
from signenrol.ui.common.theme import Severity
from signenrol.ui.operator.enrolment_flow import EnrolmentFlow, EnrolmentStep
from signenrol.ui.operator.sample_thumbnails import SampleThumbnails
from signenrol.ui.operator.widgets import StepWidget
from signenrol.ui.plots.plot import Plot
from signenrol.ui.signer import phrases
from signenrol.ui.signer.translation import translate_phrase

_AXIS_PADDING_FACTOR = 1.12  # keeps a label at the far end inside the plot
_SCALE_HEIGHT_PX = 136
# Y coordinates; the bands span 0 to 1.
_PROTOTYPE_Y, _NAME_Y, _POINTER_Y, _CAPTION_Y, _TOP_Y = 0.2, 0.62, 1.17, 1.3, 1.9
_ICON_SIZE_PX = 60
_RESULT_ICONS = {Severity.SUCCESS: "tick", Severity.WARNING: "info", Severity.ERROR: "warning"}


class EntropyScale(Plot):
    """Plots a signer's Personal Entropy against one band for each category prototype.

    Only the band of the effective category is coloured, so that it agrees with the headline.
    """

    def __init__(self) -> None:
        axis_label = QCoreApplication.translate(
            "EntropyScale", "Personal Entropy (bit/s): lower is better"
        )
        super().__init__("", axis_label)
        self._values: tuple[Quality, EntropyPrototypes] | None = None
        self.setFixedHeight(_SCALE_HEIGHT_PX)

    def set_quality(self, quality: Quality, prototypes: EntropyPrototypes) -> None:
        """Plot the entropy of `quality`, in bit/s, against `prototypes`."""
        if self._values == (quality, prototypes):
            return
        self._values = quality, prototypes
        name = self.tr("Personal Entropy: {:.2f} bit/s, {}")
        self.setAccessibleName(name.format(quality.entropy, quality.category))
        self.redraw_items()

    def draw_items(self) -> None:
        if self._values is None:
            return
        (quality, prototypes), text_colour = self._values, self.colours.text
        entropy, is_downgraded = quality.entropy, quality.effective_category is not quality.category
        lower, upper = prototypes.boundaries
        x_max = max(2 * prototypes.high - upper, entropy * _AXIS_PADDING_FACTOR)
        edges = (0, lower, upper, x_max)
        for category, start, stop in zip(EntropyCategory, edges, edges[1:], strict=False):
            is_effective = category is quality.effective_category
            severity = (
                record_labels.CATEGORY_SEVERITIES[category] if is_effective else Severity.NEUTRAL
            )
            self._add_band(category, severity, start, stop, prototypes.get_prototype(category))
        self.add_points([entropy], [_POINTER_Y], text_colour, "t", 20)
        anchor = (min(0.5, 8 * entropy / x_max), 1)  # near zero, the caption starts at the pointer
        caption = self.tr("By entropy alone") if is_downgraded else self.tr("This signature")
        self._add_bold_text(entropy, _CAPTION_Y, caption, text_colour, anchor)
        axis = self.item.getAxis("bottom")
        axis.setStyle(tickFont=QFont())
        axis.setLabel(self.labels["bottom"], color=self.colours.muted)
        axis.label.setFont(QFont())
        self.item.setXRange(0, x_max, padding=0.01)
        self.item.setYRange(0, _TOP_Y, padding=0)

    def _add_band(
        self,
        category: EntropyCategory,
        severity: Severity,
        start: float,
        stop: float,
        prototype: float,
    ) -> None:
        colours = self.colours
        separator_pen = self.create_pen(colours.surface, 3)
        self.item.addItem(
            pg.BarGraphItem(
                x0=[start],
                x1=[stop],
                y0=[0],
                y1=[1],
                brush=colours.get_background(severity),
                pen=separator_pen,
            )
        )
        self.add_points([prototype], [_PROTOTYPE_Y], colours.get_foreground(severity), "d", 14)
        name = self.tr("{}, around {:.1f}").format(
            record_labels.format_category(category), prototype
        )
        self._add_bold_text(prototype, _NAME_Y, name, colours.get_foreground(severity), (0.5, 0.5))

    def _add_bold_text(
        self, x: float, y: float, text: str, colour: str, anchor: tuple[float, float]
    ) -> None:
        font = QFont()
        font.setBold(True)
        self.add_text(x, y, text, colour, anchor).setFont(font)


class EnrolmentResultStep(StepWidget):
    """Stays visible after saving, so that staff see the result even if the signer saved it."""

    sample_requested = Signal(int)
    restart_requested = Signal()
    continue_requested = Signal()
    verification_requested = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._icon = IconView("tick", Severity.SUCCESS, _ICON_SIZE_PX, circled=True)
        self._headline, self._instruction = Label("", "title"), Label()
        self._scale = EntropyScale()
        self._entropy, self._category = (
            MetricView(self.tr("Personal Entropy")),
            MetricView(self.tr("Category")),
        )
        self._complexity = MetricView(self.tr("Complexity (more is better)"), wrap=True)
        self._variability = MetricView(self.tr("Variability (less is better)"), wrap=True)
        self._duration = MetricView(self.tr("Time to sign"))
        self._advice = Label("", "lead")
        self._caveat = Label("", "muted")
        metrics = (
            self._entropy,
            self._category,
            self._complexity,
            self._variability,
            self._duration,
        )
        card = Card(
            create_row(
                self._icon,
                (create_column(self._headline, self._instruction, gap=2), 1),
                gap=LARGE_GAP_PX,
            ),
            self._scale,
            create_row(*((metric, 1) for metric in metrics)),
            self._caveat,
            create_divider(),
            create_column(
                Label(self.tr("Advice for the customer"), "strong"), self._advice, gap=SMALL_GAP_PX
            ),
            STRETCH,
        )
        self._thumbnails = SampleThumbnails()
        self._thumbnails.sample_selected.connect(self.sample_requested)
        self._restart_button = Button(
            self.tr("Use another signature"), self.restart_requested.emit, large=True
        )
        self._continue_button = Button("", self.continue_requested.emit, large=True)
        self._verify_button = Button(
            self.tr("Verify now"), self.verification_requested.emit, icon="verify", large=True
        )
        footer = create_row(  # in the same order as on the signer's screen
            STRETCH, self._verify_button, self._continue_button, self._restart_button
        )
        self.setLayout(create_column((create_scroll_area(card), 1), self._thumbnails, footer))

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._scale.setVisible(not is_small_window(self))  # it would hide the advice

    def show_result(self, flow: EnrolmentFlow, language: str) -> None:
        """Show the assessment of `flow`. Only the customer's advice is translated to `language`."""
        assert flow.assessment is not None
        quality = flow.assessment.quality
        self._scale.set_quality(quality, flow.assessment.prototypes)
        self._entropy.value_label.setText(self.tr("{:.2f} bit/s").format(quality.entropy))
        category = quality.effective_category
        self._category.value_label.setText(record_labels.format_category(category))
        self._category.value_label.set_severity(record_labels.CATEGORY_SEVERITIES[category])
        self._caveat.setText(self._explain_downgrade(quality))
        self._caveat.setVisible(category is not quality.category)
        self._complexity.value_label.setText(f"{quality.complexity:.0f}")
        self._variability.value_label.setText(f"{quality.variability:.2f}")
        self._duration.value_label.setText(self.tr("{:.1f} s").format(quality.duration))
        advice = (translate_phrase(phrases.ADVICE[item], language) for item in quality.advice)
        self._advice.setText("\n".join(advice))
        self._thumbnails.show_samples(flow.enrolment.samples)

        severity, headline, instruction, button_label = self._get_result_text(
            flow, quality.effective_category
        )
        self._icon.set_icon(_RESULT_ICONS[severity], severity)
        self._headline.setText(headline)
        self._instruction.setText(instruction)
        self._continue_button.setText(button_label)
        is_restart_recommended = (
            flow.step is EnrolmentStep.RESULT
            and quality.effective_category is not EntropyCategory.LOW
        )
        self._restart_button.set_kind("primary" if is_restart_recommended else "secondary")
        self._continue_button.set_kind("secondary" if is_restart_recommended else "primary")
        is_decision_pending = flow.step in (EnrolmentStep.RESULT, EnrolmentStep.APPROVAL)
        self._restart_button.setVisible(
            is_decision_pending and quality.effective_category is not EntropyCategory.LOW
        )
        self._verify_button.setVisible(flow.step is EnrolmentStep.SAVED)
        self._thumbnails.setVisible(is_decision_pending)
        self.setEnabled(flow.step is not EnrolmentStep.SAVING)
        self.initial_focus = (
            self._restart_button if is_restart_recommended else self._continue_button
        )

    def _explain_downgrade(self, quality: Quality) -> str:
        """Return why the effective category of `quality` is worse than its entropy suggests."""
        if Advice.SIGN_FLUENTLY in quality.advice:
            text = self.tr("The category is {}, because slow signing flatters the entropy.")
        elif quality.advice == (Advice.SIGN_ALIKE,):
            text = self.tr("The category is {}, because the samples differ so much.")
        else:
            text = self.tr("The category is {}, because the signature has little detail.")
        return text.format(record_labels.format_category(quality.effective_category).lower())

    def _get_result_text(
        self, flow: EnrolmentFlow, category: EntropyCategory
    ) -> tuple[Severity, str, str, str]:
        """Return the severity, headline, instruction and label of the continue button."""
        step = flow.step
        if step is EnrolmentStep.NOT_SAVED:
            return (
                Severity.ERROR,
                self.tr("Not saved yet"),
                flow.error_message,
                self.tr("Try again"),
            )
        if step is EnrolmentStep.SAVED:
            instruction = self.tr("The signature is saved, and can be verified from now on.")
            return Severity.SUCCESS, self.tr("Enrolled"), instruction, self.tr("Next customer")
        if step is EnrolmentStep.APPROVAL:
            instruction = self.tr(
                "At the strict level, a signature with this risk needs their approval."
            )
            return Severity.WARNING, self.tr("Call a supervisor"), instruction, self.tr("Approve…")
        if category is EntropyCategory.LOW:
            instruction = self.tr("Nothing is saved until you enrol it.")
            return Severity.SUCCESS, self.tr("A good signature"), instruction, self.tr("Enrol")
        if category is EntropyCategory.MEDIUM:
            instruction = self.tr("Recommend a stronger signature. The customer may keep this one.")
            return (
                Severity.WARNING,
                self.tr("Usable, but it could be better"),
                instruction,
                self.tr("Keep this one"),
            )
        instruction = self.tr(
            "Explain the risk. The customer chooses whether to go on, and that is recorded."
        )
        return (
            Severity.ERROR,
            self.tr("This signature carries a risk"),
            instruction,
            self.tr("Accept the risk"),
        )
