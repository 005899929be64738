"""The customer form, step indicator and demo controls of the enrolment page."""

from PySide6.QtCore import QCoreApplication, Signal
from PySide6.QtWidgets import QCheckBox, QLineEdit, QWidget

from signenrol.services.demo_signatures import DemoSignatureGenerator
from signenrol.ui.common.buttons import Button, SegmentedControl
from signenrol.ui.common.fields import create_field
from signenrol.ui.common.labels import Badge, Label
from signenrol.ui.common.layout import (
    LARGE_GAP_PX,
    SMALL_GAP_PX,
    STRETCH,
    create_column,
    create_row,
)
from signenrol.ui.common.panels import Card
from signenrol.ui.common.theme import Severity
from signenrol.ui.operator.enrolment_flow import EnrolmentFlow, EnrolmentStep
from signenrol.ui.operator.widgets import DemoBar, StepWidget
from signenrol.ui.signer.translation import LANGUAGES
from signenrol.ui.signer.view import SignerView
from signenrol.ui.signer.view_host import SignerViewHost

_FORM_WIDTH_PX = 620

_AUTOPLAY_SAMPLE_DURATION_S = 0.9  # ten samples then take about as long as three at normal speed


class CustomerForm(StepWidget):
    """The first enrolment step: the customer's reference, name, language and handedness."""

    submitted = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.reference_edit, self.name_edit = QLineEdit(), QLineEdit()
        self.left_handed_checkbox = QCheckBox(self.tr("Left-handed: mirror the buttons"))
        self.start_button = Button(self.tr("Start"), self.submitted.emit, "primary", large=True)
        self._language_selector = SegmentedControl(
            self.tr("The customer’s language"), *LANGUAGES.values()
        )
        self.warning_label = Label("", "muted").align_centre()
        hint = self.tr("Your office’s own number for this customer.")
        card = Card(
            create_field(self.tr("Customer reference"), self.reference_edit, hint),
            create_field(self.tr("Name"), self.name_edit),
            create_column(
                Label(self._language_selector.accessibleName(), "strong"),
                self._language_selector,
                gap=SMALL_GAP_PX,
            ),
            create_row(self.left_handed_checkbox, STRETCH, self.start_button),
            title=self.tr("Who is enrolling?"),
            gap=LARGE_GAP_PX - SMALL_GAP_PX,
        )
        card.setMaximumWidth(_FORM_WIDTH_PX)
        centred_row = create_row(STRETCH, (card, 100), STRETCH)
        self.setLayout(create_column(STRETCH, centred_row, self.warning_label, STRETCH, STRETCH))
        self.initial_focus = self.reference_edit
        self.reference_edit.returnPressed.connect(self.name_edit.setFocus)
        self.name_edit.returnPressed.connect(self.start_button.click)

    @property
    def language(self) -> str:
        """The code of the selected language."""
        return list(LANGUAGES)[self._language_selector.current_index]

    def reset(self, customer_reference: str = "", name: str = "") -> None:
        """Reset the fields for the next customer, but keep the language, which seldom changes."""
        self.reference_edit.setText(customer_reference)
        self.name_edit.setText(name)
        self.left_handed_checkbox.setChecked(False)


class StepIndicator(QWidget):
    """Shows a tick for each completed step, and a number for the others."""

    def __init__(self) -> None:
        super().__init__()
        self._titles = {
            EnrolmentStep.CUSTOMER: self.tr("Customer"),
            EnrolmentStep.CONSENT: self.tr("Consent"),
            EnrolmentStep.PRACTICE: self.tr("Practice"),
            EnrolmentStep.SAMPLES: self.tr("Samples"),
            EnrolmentStep.RESULT: self.tr("Result"),
        }
        self._badges = {step: Badge() for step in self._titles}
        self.setLayout(create_row(*self._badges.values(), gap=SMALL_GAP_PX))

    def set_step(self, step: EnrolmentStep) -> None:
        """Highlight `step`, and mark the steps before it as completed."""
        current = step if step is EnrolmentStep.SAVED else min(step, EnrolmentStep.RESULT)
        for badge_step, badge in self._badges.items():
            if badge_step < current:
                prefix, severity = "✓", Severity.SUCCESS
            else:
                prefix = str(badge_step.value)
                severity = Severity.INFO if badge_step is current else Severity.NEUTRAL
            badge.set_status(f"{prefix}  {self._titles[badge_step]}", severity)


class EnrolmentDemoBar(DemoBar):
    """Plays one synthetic sample, or all remaining samples, into the signer view."""

    def __init__(
        self,
        demo_signatures: DemoSignatureGenerator,
        flow: EnrolmentFlow,
        view: SignerView,
        view_host: SignerViewHost,
    ) -> None:
        super().__init__(
            (QCoreApplication.translate("EnrolmentDemoBar", "Play one signature"), self._play_one),
            (QCoreApplication.translate("EnrolmentDemoBar", "Play all the rest"), self._play_all),
        )
        self._demo_signatures, self._flow, self._pane = demo_signatures, flow, view.signing_pane
        self._view_host = view_host
        self._is_autoplaying = False
        flow.changed.connect(self._on_flow_changed)
        flow.restarted.connect(self._on_restarted)
        self._on_flow_changed()

    def _play_one(self) -> None:
        self._is_autoplaying = False
        self._play_sample()

    def _play_all(self) -> None:
        self._is_autoplaying = True
        self._play_sample()

    def _play_sample(self) -> None:
        self._view_host.present_to_signer()
        if self._pane.isVisible():
            signature = self._demo_signatures.generate_genuine(
                self._flow.enrolment.customer_reference
            )
            self._pane.canvas.play_signature(
                signature,
                signature.duration / _AUTOPLAY_SAMPLE_DURATION_S if self._is_autoplaying else 1,
            )

    def _on_flow_changed(self) -> None:
        is_signing = self._flow.step in (EnrolmentStep.PRACTICE, EnrolmentStep.SAMPLES)
        self.setEnabled(is_signing)
        self._is_autoplaying = (
            self._is_autoplaying and is_signing and not self._flow.enrolment.is_complete
        )
        if self._is_autoplaying:
            self._play_sample()

    def _on_restarted(self) -> None:
        self._demo_signatures.switch_to_full_name(self._flow.enrolment.customer_reference)
