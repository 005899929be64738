"""The enrolment state machine, from consent to the saved template."""

from collections.abc import Callable
from enum import IntEnum, auto
from functools import partial

from PySide6.QtCore import QObject, Signal

from signenrol.domain.signer_row import SignerRow
from signenrol.errors import InconsistentSamplesError
from signenrol.services.enrolment import EnrolmentAssessment, EnrolmentSession
from signenrol.services.session import Session
from signenrol.ui.capture.canvas import CapturedSignature
from signenrol.ui.common.tasks import BackgroundTask
from signenrol.ui.common.theme import Severity
from signenrol.ui.operator import enrolment_messages
from signenrol.ui.operator.submission import submit_capture
from signenrol.ui.signer import messages, phrases
from signenrol.ui.signer.messages import (
    EnrolmentProgress,
    SignerMessage,
    SigningPrompt,
)
from signenrol.ui.signer.view import SignerView

_PRACTICE_PROMPT = SigningPrompt(phrases.PRACTICE, phrases.PRACTICE_HINT)
_ENROLLED_MESSAGE = SignerMessage("tick", Severity.SUCCESS, phrases.ENROLLED, (phrases.THANK_YOU,))


class EnrolmentStep(IntEnum):
    """The states of an enrolment, in order."""

    CUSTOMER = auto()
    CONSENT = auto()
    PRACTICE = auto()
    SAMPLES = auto()
    RESULT = auto()
    APPROVAL = auto()
    NOT_SAVED = auto()
    SAVING = auto()
    SAVED = auto()


class EnrolmentFlow(QObject):
    """Drives the signer view through one enrolment. Staff widgets update on `changed`."""

    changed = Signal()
    stopped = Signal(str)  # the reason, for staff; nothing was stored
    restarted = Signal()
    saved = Signal()

    def __init__(self, parent: QObject, view: SignerView) -> None:
        super().__init__(parent)
        self.step = EnrolmentStep.CUSTOMER
        self.assessment: EnrolmentAssessment | None = None
        self.signer: SignerRow | None = None  # once saved
        self.error_message = ""  # set while `retry_action` applies; the samples are retained
        self.retry_action: Callable[[], None] = self.save_enrolment
        self.is_paused = False  # the signer timed out after the last sample; see `resume_enrolment`
        self._enrolment: EnrolmentSession | None = None
        self._sample_index = 0
        self._view, self._task = view, BackgroundTask(self)
        view.consent_pane.agreed.connect(self._on_consent_given)
        view.consent_pane.declined.connect(self._on_consent_declined)
        view.signing_pane.signed.connect(self._on_signed)
        view.signing_pane.cancelled.connect(self._on_cancelled)
        view.signing_pane.sample_indicator.sample_selected.connect(self.request_sample)
        view.timed_out.connect(self._on_timed_out)

    @property
    def enrolment(self) -> EnrolmentSession:
        """The enrolment in progress."""
        assert self._enrolment is not None
        return self._enrolment

    @property
    def progress(self) -> EnrolmentProgress:
        """The number of samples captured, and the index of the one being requested."""
        current_index = self._sample_index if self._view.is_signing else None
        return EnrolmentProgress(len(self.enrolment.samples), current_index)

    def start_enrolment(
        self, enrolment: EnrolmentSession, language: str | None, left_handed: bool
    ) -> None:
        """Configure the signer view for `enrolment`, and request consent."""
        self._enrolment = enrolment
        self._view.configure_signer(enrolment.settings, language, left_handed)
        self._view.request_consent(enrolment.settings.consent)
        self._set_step(EnrolmentStep.CONSENT)

    def detach_enrolment(self) -> EnrolmentSession | None:
        """Give up and return the enrolment if it has all its samples but is not saved."""
        enrolment = self._enrolment
        if enrolment is None or not enrolment.is_complete or self.step is EnrolmentStep.SAVED:
            return None
        enrolment.left_handed, self._enrolment = self._view.left_handed, None
        return enrolment

    def attach_enrolment(self, enrolment: EnrolmentSession) -> None:
        """Continue `enrolment`, which `detach_enrolment` returned."""
        self._enrolment, self.step = enrolment, EnrolmentStep.SAMPLES
        self._view.configure_signer(enrolment.settings, enrolment.language, enrolment.left_handed)
        self._assess_samples()

    def resume_enrolment(self) -> None:
        """Show the signer their result again after a pause."""
        if self.assessment is None:
            self._assess_samples()
        else:
            self._show_result(self.assessment)

    def reset(self) -> None:
        """Discard the signer, their samples and any pending result."""
        self._task.cancel()
        self._enrolment = self.assessment = self.signer = None
        self._view.reset()
        self._set_step(EnrolmentStep.CUSTOMER)

    def request_sample(self, index: int) -> None:
        """Request the sample at `index`, which is the next sample or replaces an earlier one."""
        if not self._task.is_busy:
            self._sample_index, self.assessment = index, None
            self._view.request_signature(
                enrolment_messages.create_sample_prompt(index, self.enrolment)
            )
            self._set_step(EnrolmentStep.SAMPLES)

    def restart_samples(self) -> None:
        """Discard all samples, and request the first again."""
        self.enrolment.restart_capture()
        self.restarted.emit()
        self.request_sample(0)

    def save_enrolment(self) -> None:
        """Save the enrolment, or wait for approval if the security level requires it."""
        enrolment = self.enrolment
        enrolment.left_handed = self._view.left_handed
        self._view.show_message(messages.WORKING)
        self._task.run(
            lambda: None if enrolment.assess_samples().requires_approval else enrolment.save(),
            self._on_save_finished,
            self._on_save_failed,
        )
        self._set_step(EnrolmentStep.SAVING)

    def approve_enrolment(self, supervisor: Session) -> None:
        """Record the approval of `supervisor`, and save the enrolment."""
        self.enrolment.approve_samples(supervisor)
        self.save_enrolment()

    def _set_step(self, step: EnrolmentStep, error_message: str = "") -> None:
        self.step, self.error_message, self.is_paused = step, error_message, False
        self.changed.emit()

    def _on_consent_given(self) -> None:
        self.enrolment.give_consent(self._view.language)
        self._request_practice()

    def _request_practice(self) -> None:
        self._view.request_signature(_PRACTICE_PROMPT)
        self._set_step(EnrolmentStep.PRACTICE)

    def _on_signed(self, capture: CapturedSignature) -> None:
        enrolment = self.enrolment
        if self.step is EnrolmentStep.PRACTICE:
            handler = enrolment.validate_practice_sample
        elif self._sample_index < len(enrolment.samples):
            handler = partial(enrolment.replace_sample, self._sample_index)
        else:
            handler = enrolment.add_sample
        submit_capture(
            self._task,
            capture,
            handler,
            on_success=lambda _: self._advance_step(),
            on_rejected=self._view.signing_pane.show_rejection,
            on_error=partial(self._on_error, self._repeat_request),
        )

    def _advance_step(self) -> None:
        if self.enrolment.is_complete:
            self._assess_samples()
        else:
            self.request_sample(len(self.enrolment.samples))

    def _assess_samples(self) -> None:
        self._view.show_message(messages.WORKING)
        self._task.run(
            partial(_try_assess_samples, self.enrolment),
            self._on_assessed,
            partial(self._on_error, self._assess_samples),
        )
        self._set_step(self.step)

    def _on_assessed(self, assessment: EnrolmentAssessment | None) -> None:
        if assessment is None:
            self._view.show_message(enrolment_messages.create_restart_message(self.restart_samples))
        elif assessment.excluded_indices:
            index = assessment.excluded_indices[0]
            on_redo = partial(self.request_sample, index)
            self._view.show_message(
                enrolment_messages.create_retake_message(index, on_redo, self._confirm_restart)
            )
        elif assessment.outlier_index is not None:
            index, on_keep = assessment.outlier_index, partial(self._show_result, assessment)
            on_redo = partial(self.request_sample, index)
            self._view.show_message(
                enrolment_messages.create_outlier_message(index, on_redo, on_keep)
            )
        else:
            self._show_result(assessment)

    def _show_result(self, assessment: EnrolmentAssessment) -> None:
        self.assessment = assessment
        self._view.show_message(
            enrolment_messages.create_result_message(
                assessment.quality, self.save_enrolment, self._confirm_restart
            )
        )
        self._set_step(EnrolmentStep.RESULT)

    def _confirm_restart(self) -> None:
        self._view.show_message(
            enrolment_messages.create_restart_confirmation(
                self.resume_enrolment, self.restart_samples
            )
        )

    def _on_save_finished(self, signer: SignerRow | None) -> None:
        self.signer = signer
        if signer is None:
            self._view.show_message(messages.WAIT_FOR_STAFF)
            self._set_step(EnrolmentStep.APPROVAL)
        else:
            self._view.show_message(_ENROLLED_MESSAGE)
            self._set_step(EnrolmentStep.SAVED)
            self.saved.emit()

    def _on_save_failed(self, message: str) -> None:
        self.step = EnrolmentStep.NOT_SAVED
        self._on_error(self.save_enrolment, message)

    def _on_error(self, retry_action: Callable[[], None], message: str) -> None:
        self.retry_action = retry_action
        self._view.show_message(messages.WAIT_FOR_STAFF)
        self._set_step(self.step, self.tr("{} The samples are still in hand.").format(message))

    def _repeat_request(self) -> None:
        if self.step is EnrolmentStep.PRACTICE:
            self._request_practice()
        else:
            self.request_sample(self._sample_index)

    def _on_cancelled(self) -> None:
        if self._task.is_busy:
            return
        abort = partial(
            self._abort_enrolment, self.tr("The customer cancelled. Nothing was saved.")
        )
        if self.step is EnrolmentStep.SAMPLES and self._sample_index < len(self.enrolment.samples):
            self._advance_step()  # cancels only the replacement of a sample
        elif self.enrolment.samples:
            self._view.show_message(
                enrolment_messages.create_cancel_confirmation(self._repeat_request, abort)
            )
        else:
            abort()

    def _on_consent_declined(self) -> None:
        self._abort_enrolment(
            self.tr("The customer did not give their consent. Nothing was saved.")
        )

    def _abort_enrolment(self, reason: str) -> None:
        settings, language = self.enrolment.settings, self._view.language
        self.reset()
        self._view.configure_signer(settings, language, left_handed=False)
        self._view.show_message(messages.STOPPED)
        self.stopped.emit(reason)

    def _on_timed_out(self) -> None:
        if self.enrolment.is_complete:  # remove the buttons, which the next person could press
            self._view.show_message(messages.WAIT_FOR_STAFF)
            self.is_paused = True
            self.changed.emit()
        else:
            self.reset()
            self.stopped.emit(self.tr("The customer walked away. Nothing was saved."))


def _try_assess_samples(enrolment: EnrolmentSession) -> EnrolmentAssessment | None:
    """Return the assessment of `enrolment`, or None if its samples have no clear majority."""
    try:
        return enrolment.assess_samples()
    except InconsistentSamplesError:
        return None
