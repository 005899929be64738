"""Guides one volunteer through the steps of a visit, on the signer's screen."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from signenrol.domain.study import STUDY_CONSENT, StudyStage
from signenrol.services.study_visit import StudyAction, StudyStep, StudyVisit
from signenrol.ui.capture.canvas import CapturedSignature
from signenrol.ui.common.buttons import Button
from signenrol.ui.common.context import AppContext
from signenrol.ui.common.layout import LARGE_GAP_PX, create_column
from signenrol.ui.common.tasks import BackgroundTask
from signenrol.ui.common.theme import Severity
from signenrol.ui.operator.submission import submit_capture
from signenrol.ui.operator.widgets import OperatorHeader, SigningStep
from signenrol.ui.signer import messages, phrases
from signenrol.ui.signer.messages import MessageOption, SignerMessage, SigningPrompt
from signenrol.ui.signer.study_view import StudyView
from signenrol.ui.signer.view_host import SignerViewHost

_PROMPT_PHRASES = {  # the title and the hint
    (StudyAction.PRACTISE, StudyStage.FIRST_DAY): (phrases.STUDY_PRACTICE, phrases.INVENT_HINT),
    (StudyAction.SIGN, StudyStage.FIRST_DAY): (phrases.SAMPLE, phrases.STUDY_SAMPLE_HINT),
    (StudyAction.SIGN, StudyStage.SECOND_DAY): (phrases.SAMPLE, phrases.STUDY_SAMPLE_HINT),
    (StudyAction.PRACTISE, StudyStage.FORGERY): (phrases.STUDY_PRACTICE, phrases.IMITATION_HINT),
    (StudyAction.SIGN, StudyStage.FORGERY): (phrases.IMITATION, phrases.IMITATION_HINT),
}


class StudyVisitView(QWidget):
    """The staff header and the signer view of a visit. Stopping it loses no signature."""

    ended = Signal(str)  # an error message, or ""

    def __init__(self, context: AppContext) -> None:
        super().__init__()
        self.visit: StudyVisit | None = None
        self.view, self._task = StudyView(context), BackgroundTask(self)
        self._context = context
        self._view_host = SignerViewHost(context, self.view)
        self._header = OperatorHeader(Button(self.tr("Back to the study"), self.end_visit, "quiet"))
        self.setLayout(
            create_column(self._header, (SigningStep(self._view_host), 1), gap=LARGE_GAP_PX - 4)
        )
        self.view.consent_pane.agreed.connect(self._on_consent_given)
        self.view.signing_pane.signed.connect(self._on_signed)
        self.view.model_pane.ready.connect(self._request_signature)
        for signal in (
            self.view.consent_pane.declined,
            self.view.signing_pane.cancelled,
            self.view.model_pane.cancelled,
            self.view.timed_out,
        ):
            signal.connect(self.end_visit)

    def start_visit(self, visit: StudyVisit) -> None:
        """Show the first step of `visit` to the volunteer."""
        self.visit = visit
        self._header.set_titles(visit.name, self.tr("Volunteer in the site study"))
        self.view.configure_signer(visit.settings, visit.language, left_handed=False)
        self._view_host.attach_view()
        self._show_step(visit.step)
        self._view_host.present_to_signer()

    def end_visit(self, error_message: str = "") -> None:
        """Clear the volunteer's screen, and emit `ended` if a visit was in progress."""
        if self.visit is not None:
            self.visit = None
            self._task.cancel()
            self.view.reset()
            self.view.model_pane.canvas.show_signature(None)
            if not self._context.in_kiosk_mode:  # only staff may leave it
                self._view_host.detach_view()
            self.ended.emit(error_message)

    def detach_view(self) -> None:
        """Release the signer's screen, because the page is no longer current."""
        self._view_host.detach_view()

    def _show_step(self, step: StudyStep) -> None:
        assert self.visit is not None
        if step.action is StudyAction.CONSENT:
            self.view.request_consent(STUDY_CONSENT)
        elif step.action is StudyAction.RESTART:
            on_restart = partial(self._run_step, self.visit.advance_step)
            self.view.show_message(_create_restart_message(on_restart))
        elif step.action is StudyAction.FINISH:
            lines = (phrases.STUDY_NEXT_DAY,) if step.stage is StudyStage.SECOND_DAY else ()
            self.view.show_message(
                SignerMessage("tick", Severity.SUCCESS, phrases.THANK_YOU, lines)
            )
        elif step.model is None:
            self._request_signature()
        else:
            self.view.show_model(step.model)

    def _request_signature(self) -> None:
        assert self.visit is not None
        step = self.visit.step
        title, hint = _PROMPT_PHRASES[step.action, step.stage]
        values = {"number": step.number, "total": step.total}
        self.view.request_signature(SigningPrompt(title, hint, values))

    def _run_step(self, find_step: Callable[[], StudyStep]) -> None:
        self.view.show_message(messages.WORKING)
        self._task.run(find_step, self._show_step, self.end_visit)

    def _on_consent_given(self) -> None:
        assert self.visit is not None
        self._run_step(partial(self.visit.give_consent, self.view.language))

    def _on_signed(self, capture: CapturedSignature) -> None:
        assert self.visit is not None
        submit_capture(
            self._task,
            capture,
            self.visit.submit_signature,
            on_success=self._show_step,
            on_rejected=self.view.signing_pane.show_rejection,
            on_error=self.end_visit,
        )


def _create_restart_message(on_restart: Callable[[], object]) -> SignerMessage:
    """Return one message for both causes, which must not reveal that a customer signs alike."""
    options = (MessageOption(phrases.START_AGAIN, on_restart),)
    lines = (phrases.STUDY_RESTART_HINT,)
    return SignerMessage("redo", Severity.WARNING, phrases.INCONSISTENT_SAMPLES, lines, options)
