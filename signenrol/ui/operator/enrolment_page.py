"""The operator's enrolment page."""

from functools import cached_property

from PySide6.QtCore import QTimer

from signenrol.domain.signer_row import SignerRow
from signenrol.services.demo import get_demo_signatures
from signenrol.services.enrolment import EnrolmentSession
from signenrol.services.request_queue import OpenRequest
from signenrol.ui.common.approval import request_supervisor_approval
from signenrol.ui.common.buttons import Button
from signenrol.ui.common.context import AppContext, PageId
from signenrol.ui.common.dialogs import request_confirmation
from signenrol.ui.common.page import Page
from signenrol.ui.common.panels import Banner
from signenrol.ui.common.theme import Severity
from signenrol.ui.operator.enrolment_flow import EnrolmentFlow, EnrolmentStep
from signenrol.ui.operator.enrolment_result import EnrolmentResultStep
from signenrol.ui.operator.enrolment_start import EnrolmentStarter
from signenrol.ui.operator.enrolment_widgets import CustomerForm, EnrolmentDemoBar, StepIndicator
from signenrol.ui.operator.id_check_dialog import IdentifiedSigner
from signenrol.ui.operator.request_bar import join_texts
from signenrol.ui.operator.retained_enrolment import RetainedEnrolment
from signenrol.ui.operator.sample_thumbnails import SampleThumbnails
from signenrol.ui.operator.visit_holder import VisitHolder
from signenrol.ui.operator.widgets import (
    CountdownBanner,
    OperatorHeader,
    SigningStep,
    StepStack,
    StepWidget,
)
from signenrol.ui.signer.monitor import SignerMonitor
from signenrol.ui.signer.translation import SOURCE_LANGUAGE
from signenrol.ui.signer.view import SignerView
from signenrol.ui.signer.view_host import SignerViewHost

# The result step is constructed while the signer reads the consent text.
_RESULT_PRELOAD_DELAY_MS = 100


class EnrolmentPage(Page):
    """The enrolment wizard. An enrolment in progress is retained while another page is open."""

    def __init__(self, context: AppContext) -> None:
        super().__init__(context)
        self.view = SignerView(context)
        self.flow = EnrolmentFlow(self, self.view)
        self._visit_holder = VisitHolder(self, context)  # holds a visit only for an API request
        self._form, self._step_indicator = CustomerForm(), StepIndicator()
        self._thumbnails = SampleThumbnails()
        self._cancel_button = Button(
            self.tr("Cancel enrolment"), self._confirm_cancellation, "quiet"
        )
        self._header = OperatorHeader(self._cancel_button, optional_widgets=[self._step_indicator])
        self._retry_button = Button(self.tr("Try again"), self._on_retry_clicked)
        self._error_banner, self._message_banner = (
            Banner("", Severity.ERROR, self._retry_button),
            Banner(),
        )
        self._countdown_banner = CountdownBanner()
        self._pause_banner = Banner(
            self.tr("The customer’s screen was cleared. Their samples are kept."),
            Severity.INFO,
            Button(self.tr("Show it again"), self._resume_enrolment),
        )
        demo_signatures = get_demo_signatures(context.session)
        self._view_host = SignerViewHost(
            context, self.view, self._thumbnails, monitor=SignerMonitor(self.view)
        )
        demo_bars = (
            ()
            if demo_signatures is None
            else (EnrolmentDemoBar(demo_signatures, self.flow, self.view, self._view_host),)
        )
        self._signing_step = SigningStep(self._view_host, *demo_bars)
        self._steps = StepStack()
        for step_widget in (self._form, self._signing_step):
            self._steps.addWidget(step_widget)
        banners = (
            self._countdown_banner,
            self._pause_banner,
            self._message_banner,
            self._error_banner,
        )
        self.set_content(self._header, *banners, (self._steps, 1))

        self._starter = EnrolmentStarter(self, context.session)
        self._starter.started.connect(self._start_enrolment)
        self._starter.failed.connect(self._message_banner.show_error)
        self._starter.task.disable_while_busy(self._form.start_button)
        self._form.submitted.connect(self._on_form_submitted)
        self._thumbnails.sample_selected.connect(self._request_sample)
        self.view.idle_countdown.remaining_changed.connect(self._show_countdown)
        self.flow.changed.connect(self._update_view)
        self.flow.changed.connect(self.customer_changed)
        self._visit_holder.withdrawn.connect(self._on_request_withdrawn)
        self.flow.stopped.connect(self._on_stopped)
        self.flow.saved.connect(context.signers_changed)
        self._reset_page()
        self._retained_enrolment = context.get_singleton(RetainedEnrolment)
        if enrolment := self._retained_enrolment.find_enrolment():
            self._retained_enrolment.set_enrolment(None)
            enrolment.visit = None  # the lock ended any API request
            self.flow.attach_enrolment(enrolment)

    @property
    def is_serving_customer(self) -> bool:
        if self.flow.step is EnrolmentStep.CUSTOMER:
            return self._visit_holder.visit is not None
        return self.flow.step is not EnrolmentStep.SAVED

    def on_activated(self, argument: object) -> None:
        self._view_host.attach_view()
        self._update_view()
        if isinstance(argument, IdentifiedSigner):
            self._request_re_enrolment(argument)
        elif isinstance(argument, OpenRequest) and not self.is_serving_customer:
            self._start_request(argument)

    def on_deactivated(self) -> None:
        self._starter.task.cancel()
        self._view_host.detach_view()
        is_unstarted_request = self.flow.step is EnrolmentStep.CUSTOMER and self.is_serving_customer
        if self.flow.step is EnrolmentStep.SAVED or is_unstarted_request:
            self._reset_page()

    def on_locked(self) -> None:
        self._retained_enrolment.set_enrolment(self.flow.detach_enrolment())
        self._visit_holder.set_visit(None)
        self.flow.reset()

    def get_unsaved_warning(self) -> str | None:
        if not EnrolmentStep.CUSTOMER < self.flow.step < EnrolmentStep.SAVED:
            return None
        if self.flow.enrolment.is_complete:
            return self.tr(
                "An enrolment is not saved yet. Its samples are lost if the application closes, "
                "or somebody else signs in."
            )
        return self.tr("An enrolment is under way, and its samples would be discarded.")

    @cached_property
    def _result_step(self) -> EnrolmentResultStep:
        step_widget = EnrolmentResultStep()
        step_widget.sample_requested.connect(self._request_sample)
        step_widget.restart_requested.connect(self._confirm_restart)
        step_widget.continue_requested.connect(self._on_continue_requested)
        step_widget.verification_requested.connect(self._open_verification)
        self._steps.addWidget(step_widget)
        return step_widget

    def _start_request(self, request: OpenRequest) -> None:
        """Fill the form from `request`. Its reference cannot be edited."""
        self._reset_page()
        if self._visit_holder.start_request(request):
            self._form.reset(request.content.customer_reference, request.content.name)
            self._form.reference_edit.setReadOnly(True)
            self.flow.changed.emit()
            self._form.name_edit.setFocus()

    def _on_request_withdrawn(self, reason: str) -> None:
        """Show `reason`. An enrolment that has begun goes on, so that no sample is lost."""
        self._visit_holder.set_visit(None)
        if self.flow.step is EnrolmentStep.CUSTOMER:
            self._reset_page()
        elif self._view_host.is_inline:  # a banner would resize the signing area
            return
        self._message_banner.show_message(reason, Severity.WARNING)

    def _on_form_submitted(self) -> None:
        self._message_banner.clear()
        self._starter.look_up_customer(
            self._form.reference_edit.text(), self._form.name_edit.text()
        )

    def _request_re_enrolment(self, identified: IdentifiedSigner) -> None:
        if self.get_unsaved_warning():
            self._message_banner.show_message(
                self.tr("Finish or cancel this enrolment first."), Severity.WARNING
            )
        else:
            self._starter.start_re_enrolment(identified)

    def _start_enrolment(self, enrolment: EnrolmentSession, signer: SignerRow | None) -> None:
        """Start `enrolment`, with the preferences of an existing `signer` or of the form."""
        language = signer.language if signer else self._form.language
        left_handed = signer.left_handed if signer else self._form.left_handed_checkbox.isChecked()
        enrolment.visit = visit = self._visit_holder.visit
        if visit and visit.purpose:
            self.view.consent_pane.set_purpose(join_texts(enrolment.name, visit.purpose.text))
        self.flow.start_enrolment(enrolment, language, left_handed)
        self._view_host.present_to_signer()
        QTimer.singleShot(
            _RESULT_PRELOAD_DELAY_MS, self, lambda: self._result_step.ensurePolished()
        )

    def _request_sample(self, index: int) -> None:
        self.flow.request_sample(index)
        self._view_host.present_to_signer()

    def _confirm_restart(self) -> None:
        title, action = self.tr("Start again with another signature?"), self.tr("Discard")
        text = self.tr("All the samples are discarded, and the customer gives them again.")
        request_confirmation(self, title, text, action, self._restart_samples, danger=True)

    def _restart_samples(self) -> None:
        # The signer may have decided while the dialog was open.
        if self.flow.step in (EnrolmentStep.RESULT, EnrolmentStep.APPROVAL):
            self.flow.restart_samples()
            self._view_host.present_to_signer()

    def _resume_enrolment(self) -> None:
        self.flow.resume_enrolment()
        self._view_host.present_to_signer()

    def _show_countdown(self, remaining_s: int) -> None:
        template = self.tr("No activity: this enrolment will be discarded in {} s.")
        if remaining_s and self.flow.enrolment.is_complete:
            template = self.tr("The customer’s screen will be cleared in {} s. The samples stay.")
        is_shown = self._view_host.has_own_screen  # otherwise staff see the signer's countdown
        self._countdown_banner.show_countdown(remaining_s if is_shown else 0, template)

    def _on_retry_clicked(self) -> None:
        self.flow.retry_action()

    def _on_continue_requested(self) -> None:
        if self.flow.step is EnrolmentStep.SAVED:
            self._reset_page()
        elif self.flow.step is EnrolmentStep.APPROVAL:
            reason = self.tr("Approve enrolling a signature that may be easy to imitate.")
            request_supervisor_approval(self, self.context, reason, self.flow.approve_enrolment)
        else:
            self.flow.save_enrolment()

    def _open_verification(self) -> None:
        self.context.navigate_to(PageId.VERIFY, self.flow.signer)

    def _confirm_cancellation(self) -> None:
        title, action = self.tr("Cancel this enrolment?"), self.tr("Discard")
        text = self.tr("The samples taken so far are discarded, and nothing is saved.")
        request_confirmation(self, title, text, action, self._discard_enrolment, danger=True)

    def _discard_enrolment(self) -> None:
        # The signer may have saved while the dialog was open.
        if self.flow.step < EnrolmentStep.SAVING:
            self._reset_page()

    def _reset_page(self) -> None:
        self.flow.reset()
        self._reset_form()

    def _on_stopped(self, reason: str) -> None:
        self._reset_form()
        self._message_banner.show_message(reason, Severity.WARNING)

    def _reset_form(self) -> None:
        """End the visit, and prepare the form for the next customer."""
        self._visit_holder.set_visit(None)
        self._form.reference_edit.setReadOnly(False)
        self._cancel_button.hide()
        self.customer_changed.emit()
        demo_signatures = get_demo_signatures(self.context.session)
        self._form.reset(*(() if demo_signatures is None else demo_signatures.allocate_identity()))

    def _update_view(self) -> None:
        """Update all widgets from the state of the flow."""
        flow, step = self.flow, self.flow.step
        self._message_banner.clear()
        self._error_banner.clear()
        # The result step shows its own errors.
        has_error = flow.error_message and step < EnrolmentStep.RESULT
        if has_error:
            self._error_banner.show_error(flow.error_message)
        self._step_indicator.set_step(step)
        self._cancel_button.setVisible(self.is_serving_customer and step < EnrolmentStep.SAVING)
        self._pause_banner.setVisible(flow.is_paused)
        self._thumbnails.setVisible(step is EnrolmentStep.SAMPLES)
        step_widget: StepWidget = self._form
        if step is EnrolmentStep.CUSTOMER:
            self._header.set_titles(self.tr("Enrol"), self.tr("Record a customer’s signature."))
            self._form.warning_label.setText(self._view_host.kiosk_hint)
        else:
            self._header.set_titles(flow.enrolment.name, flow.enrolment.customer_reference)
            self._thumbnails.show_samples(flow.enrolment.samples, flow.progress.current_index)
            step_widget = self._signing_step
        if step >= EnrolmentStep.RESULT:
            step_widget = self._result_step
            language = self.view.language if self._view_host.is_inline else SOURCE_LANGUAGE
            self._result_step.show_result(flow, language)
        self._steps.show_step(step_widget)
        if has_error and self.isVisible():
            self._retry_button.setFocus()
