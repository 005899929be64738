"""The operator's verification page: customer search, signing and the result."""

from functools import cached_property, partial

from PySide6.QtCore import QSignalBlocker

from signenrol.domain.purpose import Purpose
from signenrol.domain.signer_row import SignerRow
from signenrol.domain.site import Permission
from signenrol.services.active_visit import ActiveVisit
from signenrol.services.demo import get_demo_signatures
from signenrol.services.next_actions import OperatorAction
from signenrol.services.request_queue import OpenRequest
from signenrol.services.session import Session
from signenrol.ui.common.approval import request_supervisor_approval
from signenrol.ui.common.buttons import Button
from signenrol.ui.common.context import AppContext, PageId
from signenrol.ui.common.dialogs import Dialog, request_confirmation
from signenrol.ui.common.page import Page
from signenrol.ui.common.panels import Banner
from signenrol.ui.common.tasks import BackgroundTask
from signenrol.ui.common.theme import Severity
from signenrol.ui.operator.adaptation_dialog import AdaptationDialog
from signenrol.ui.operator.customer_search import CustomerSearchStep
from signenrol.ui.operator.customer_warnings import CustomerWarnings
from signenrol.ui.operator.id_check_dialog import IdentifiedSigner, request_id_check
from signenrol.ui.operator.purpose_form import PurposeForm
from signenrol.ui.operator.request_bar import join_texts
from signenrol.ui.operator.retained_enrolment import RetainedEnrolment
from signenrol.ui.operator.verification_details import VerificationDetailsStep
from signenrol.ui.operator.verification_flow import ActiveParty, VerificationFlow
from signenrol.ui.operator.verification_status import (
    VerificationStatusStep,
    format_result_time,
    get_status_message,
)
from signenrol.ui.operator.visit_holder import VisitHolder
from signenrol.ui.operator.visit_views import RecentVisitsCard, TodaysVisitsStep
from signenrol.ui.operator.widgets import (
    CountdownBanner,
    DemoBar,
    OperatorHeader,
    SigningStep,
    StepStack,
    StepWidget,
)
from signenrol.ui.signer.monitor import SignerMonitor
from signenrol.ui.signer.translation import SOURCE_LANGUAGE, translate_phrase
from signenrol.ui.signer.view import SignerView
from signenrol.ui.signer.view_host import SignerViewHost
from signenrol.verifier.verification import VerificationResult
lazy from signenrol.ui.pdf.receipt_dialog import show_receipt


class VerificationPage(Page):
    """Leaving the page ends the verification, so the next customer never gets its result."""

    def __init__(self, context: AppContext) -> None:
        super().__init__(context)
        self.view = SignerView(context)
        self._visit_holder = VisitHolder(self, context)
        self.flow = VerificationFlow(self, self.view, self._visit_holder)
        self._purpose_form = PurposeForm(self)
        self._receipt_button = Button(
            self.tr("Receipt…"), self._open_receipt, "quiet", icon="print"
        )
        self._search_step, self._message_banner = CustomerSearchStep(context), Banner()
        self._temporary_step: StepWidget | None = None
        self._warnings, self._recent_visits = CustomerWarnings(), RecentVisitsCard()
        self._countdown_banner = CountdownBanner()
        self._enrolment_banner = Banner(
            self.tr("An enrolment from before the lock has all its samples, but is not saved."),
            Severity.WARNING,
            Button(self.tr("Finish it"), partial(context.navigate_to, PageId.ENROL)),
        )
        self._visits_button = Button(
            self.tr("Today’s visits"), self._show_todays_visits, "quiet", icon="clock"
        )
        self._id_check_button = Button(
            self.tr("Check ID instead"), self._request_id_check, "quiet", icon="id-card"
        )
        self._search_button = Button(
            self.tr("Find another customer"), self.flow.reset, "quiet", icon="search"
        )
        self._header = OperatorHeader(
            self._warnings.badge,
            self._visits_button,
            self._purpose_form.open_button,
            self._receipt_button,
            self._id_check_button,
            self._search_button,
        )
        self._view_host = SignerViewHost(context, self.view, monitor=SignerMonitor(self.view))
        demo_bars = (self._create_demo_bar(),) if context.is_demo else ()
        self._signing_step = SigningStep(self._view_host, *demo_bars)
        self._steps = StepStack()
        for step in (self._search_step, self._signing_step):
            self._steps.addWidget(step)
        self.set_content(
            self._header,
            self._countdown_banner,
            self._enrolment_banner,
            self._message_banner,
            self._warnings.banner,
            self._purpose_form,
            (self._steps, 1),
            self._recent_visits,
        )

        self._details_task = BackgroundTask(self)
        self._search_step.signer_selected.connect(self._start_verification)
        self.flow.changed.connect(self._update_view)
        self.flow.changed.connect(self.customer_changed)
        self._purpose_form.editing_finished.connect(self._search_step.set_initial_focus)
        self._visit_holder.withdrawn.connect(self._close_dialogs)
        self._visit_holder.finish_failed.connect(self._message_banner.show_error)
        self.flow.idle_countdown.remaining_changed.connect(self._show_countdown)
        self.view.idle_countdown.remaining_changed.connect(self._on_signer_countdown)
        self.flow.stopped.connect(self._on_stopped)
        self.flow.store_changed.connect(context.signers_changed)
        self.flow.signature_requested.connect(self._view_host.present_to_signer)

    @property
    def is_serving_customer(self) -> bool:
        visit = self._visit_holder.visit
        return visit is not None and (
            visit.receipt is None or self.flow.active_party is ActiveParty.SIGNER
        )

    def on_activated(self, argument: object) -> None:
        self._view_host.attach_view()
        if isinstance(argument, SignerRow):
            self._start_verification(argument)
        elif isinstance(argument, OpenRequest):
            self._start_request(argument)
        else:
            self._update_view()

    def on_deactivated(self) -> None:
        self._details_task.cancel()
        with QSignalBlocker(self.flow):  # `on_activated` updates the view
            self.flow.reset()
        self._view_host.detach_view()
        self._purpose_form.clear_form()
        self.customer_changed.emit()

    @cached_property
    def _status_step(self) -> VerificationStatusStep:
        step = VerificationStatusStep()
        step.action_selected.connect(self._perform_action)
        step.details_requested.connect(self._request_details)
        self._steps.addWidget(step)
        return step

    def _create_demo_bar(self) -> DemoBar:
        return DemoBar(
            (self.tr("Play a genuine signature"), partial(self._play_demo_signature, genuine=True)),
            (self.tr("Play a forgery"), partial(self._play_demo_signature, genuine=False)),
        )

    def _get_demo_hint(self) -> str:
        hint = self.tr("Choose any signer: the demo can play their signature, or a forgery.")
        return hint if self.context.is_demo else ""

    def _play_demo_signature(self, *, genuine: bool) -> None:
        generator = get_demo_signatures(self.context.session)
        signer, pane = self.flow.signer, self.view.signing_pane
        self._view_host.present_to_signer()
        if generator is not None and signer is not None and pane.isVisible():
            generate = generator.generate_genuine if genuine else generator.generate_forgery
            pane.canvas.play_signature(generate(signer.customer_reference))

    def _start_verification(self, signer: SignerRow) -> None:
        session = self.context.session
        self._purpose_form.request_purpose(
            lambda purpose: self.flow.start_verification(
                session, signer, ActiveVisit(session, purpose)
            )
        )

    def _start_request(self, request: OpenRequest) -> None:
        if self.is_serving_customer:
            return
        if request.signer and (visit := self._visit_holder.start_request(request)):
            self._purpose_form.clear_form()
            self.flow.start_verification(self.context.session, request.signer, visit)
        else:
            self._update_view()

    def _close_dialogs(self) -> None:
        for dialog in self.findChildren(Dialog):
            dialog.reject()

    def _open_receipt(self) -> None:
        """Show the visit's receipt. After a rejection, that first ends the visit as no match."""
        visit, signer = self._visit_holder.visit, self.flow.signer
        if visit is None or signer is None:
            return

        def show_final_receipt(_: None) -> None:
            self.flow.reset()
            if visit.receipt:
                show_receipt(self, visit.receipt, signer.name)

        if visit.receipt:
            show_receipt(self, visit.receipt, signer.name)
            return
        request_confirmation(
            self,
            self.tr("End the visit as “no match”?"),
            self.tr("The receipt is final: the customer cannot try again in this visit."),
            self.tr("End the visit"),
            partial(
                self._details_task.run,
                visit.finish,
                show_final_receipt,
                self._message_banner.show_error,
            ),
        )

    def _on_stopped(self, reason: str) -> None:
        self._message_banner.show_message(reason, Severity.WARNING)

    def _show_countdown(self, remaining_s: int) -> None:
        template = self.tr("No activity: this visit will end in {} s.")
        self._countdown_banner.show_countdown(remaining_s, template)

    def _on_signer_countdown(self, remaining_s: int) -> None:
        if self._view_host.has_own_screen and self.flow.active_party is ActiveParty.SIGNER:
            self._show_countdown(remaining_s)

    def _perform_action(self, action: OperatorAction) -> None:
        flow, on_error = self.flow, self._message_banner.show_error
        if flow.is_busy:
            return
        match action:
            case OperatorAction.NEXT_CUSTOMER:
                flow.reset()
            case OperatorAction.SIGN:
                flow.request_signature()
            case OperatorAction.RETRY if flow.retry_action is not None:
                flow.retry_action()
            case OperatorAction.CHECK_ID:
                self._request_id_check()
            case OperatorAction.UNLOCK:
                reason = self.tr("Unlock this customer, so that they can sign again.")
                request_supervisor_approval(
                    self, self.context, reason, partial(flow.unlock_signer, on_error=on_error)
                )
            case OperatorAction.ADAPT_TEMPLATE if verification := flow.verification:
                AdaptationDialog(
                    self,
                    verification.load_adaptation_preview,
                    verification.adapt_template,
                    flow.finish_adaptation,
                ).open()
            case OperatorAction.RE_ENROL if flow.signer is not None and flow.id_check is not None:
                self.context.navigate_to(PageId.ENROL, IdentifiedSigner(flow.signer, flow.id_check))

    def _request_id_check(self) -> None:
        flow = self.flow
        if flow.signer is not None and not flow.is_busy:
            record_check = flow.start_id_check(self.context.session)
            request_id_check(
                self, flow.signer, self.tr("Record"), record_check, flow.finish_id_check
            )

    def _request_details(self) -> None:
        """Open the details, after a supervisor's approval if the account may not see scores."""
        if self.context.session.has_permission(Permission.REVIEW):
            self._open_details(self.context.session)
            return
        reason = self.tr("The details show the score and an enrolled signature.")
        request_supervisor_approval(self, self.context, reason, self._open_details)

    def _open_details(self, supervisor: Session) -> None:
        """Record the access in the audit trail, then show the details of the last result."""
        verification, outcome = self.flow.verification, self.flow.outcome
        if verification is None or outcome is None:  # the visit ended during the approval
            return

        def load_details() -> VerificationResult:
            verification.log_details_viewed(outcome, supervisor)
            _ = outcome.result.comparison.alignment  # computed and cached off the GUI thread
            return outcome.result

        self._details_task.run(load_details, self._show_details, self._message_banner.show_error)

    def _show_details(self, result: VerificationResult) -> None:
        step = VerificationDetailsStep()
        step.show_result(result)
        self._show_temporary_step(step)

    def _show_todays_visits(self) -> None:
        self._header.set_titles(self.tr("Today’s visits"), self.context.session.kiosk_name)
        self._purpose_form.clear_form()
        for button in (self._visits_button, self._purpose_form.open_button):
            button.hide()
        self._show_temporary_step(TodaysVisitsStep(self.context.session))

    def _show_temporary_step(self, step: VerificationDetailsStep | TodaysVisitsStep) -> None:
        """Show `step` until it is closed or the flow changes, and then delete it."""
        self._temporary_step = step
        step.closed.connect(self._update_view)
        self._recent_visits.hide()
        self._steps.addWidget(step)
        self._steps.show_step(step)

    def _update_view(self) -> None:
        """Update all widgets from the state of the flow."""
        flow, signer = self.flow, self.flow.signer
        self._message_banner.clear()
        self._details_task.cancel()
        self._search_button.setVisible(signer is not None)
        self._purpose_form.open_button.setVisible(signer is None)
        self._receipt_button.setVisible(bool(flow.outcome or flow.id_check))
        self._id_check_button.setVisible(flow.active_party is ActiveParty.SIGNER)
        self._visits_button.setVisible(signer is None)
        self._countdown_banner.clear()
        retained_enrolment = self.context.get_singleton(RetainedEnrolment).find_enrolment()
        self._enrolment_banner.setVisible(signer is None and retained_enrolment is not None)
        # Nothing may resize a signing area that is inside this page.
        is_signing_inline = self._view_host.is_inline and flow.active_party is ActiveParty.SIGNER
        self._warnings.show_warnings(flow, as_badge=is_signing_inline)
        self._recent_visits.show_visits(flow.activity.visits if flow.activity else ())
        self._recent_visits.setVisible(flow.activity is not None and not is_signing_inline)
        if signer is None:
            self._header.set_titles(self.tr("Verify"), self.tr("Check a customer’s signature."))
            self._search_step.hint_label.setText(
                self._view_host.kiosk_hint or self._get_demo_hint()
            )
            self._search_step.clear_query()
            self._search_step.load_signers()
            self._steps.show_step(self._search_step)
        else:
            visit = self._visit_holder.visit
            purpose = (visit and visit.purpose) or Purpose()
            subtitle = join_texts(signer.customer_reference, purpose.text, purpose.transaction_id)
            self._header.set_titles(signer.name, subtitle)
            status_step = self._status_step  # constructed now, so that it does not delay the result
            if flow.active_party is ActiveParty.STAFF:
                self._update_status()
            self._steps.show_step(
                status_step if flow.active_party is ActiveParty.STAFF else self._signing_step
            )
        if self._temporary_step is not None:  # keep no reference signature in a hidden widget
            self._temporary_step.deleteLater()
            self._temporary_step = None

    def _update_status(self) -> None:
        needs_translation = self._view_host.is_inline and self.view.language != SOURCE_LANGUAGE
        signer_text = (
            translate_phrase(self.view.windowTitle(), self.view.language)
            if needs_translation
            else ""
        )
        status, actions = self.flow.next_actions
        message, has_details = get_status_message(status, self.flow), self.flow.outcome is not None
        self._status_step.show_status(
            message, actions, signer_text, format_result_time(self.flow), has_details=has_details
        )
