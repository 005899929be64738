"""The verification state machine, from the signing prompt to the result and manual checks."""

from collections.abc import Callable
from enum import Enum, auto
from functools import partial

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QApplication

from signenrol.domain.records import IdCheck
from signenrol.domain.signer_row import SignerRow
from signenrol.services import manual_checks
from signenrol.services.active_visit import ActiveVisit
from signenrol.services.next_actions import NextActions, OperatorAction, get_next_actions
from signenrol.services.session import Session
from signenrol.services.settings import Settings, get_settings
from signenrol.services.verification import (
    NextStep,
    VerificationOutcome,
    VerificationSession,
    begin_verification,
)
from signenrol.services.visits import RecentActivity, load_recent_activity
from signenrol.ui.capture.canvas import CapturedSignature
from signenrol.ui.common.idle_timer import IdleCountdown
from signenrol.ui.common.tasks import BackgroundTask
from signenrol.ui.common.theme import Severity
from signenrol.ui.operator.submission import submit_capture
from signenrol.ui.operator.visit_holder import VisitHolder
from signenrol.ui.signer import messages, phrases
from signenrol.ui.signer.messages import MessageOption, SignerMessage, SigningPrompt
from signenrol.ui.signer.view import SignerView

_SIGNING_PROMPT = SigningPrompt(phrases.PLEASE_SIGN, phrases.SIGN_AS_USUAL)
_MATCH_MESSAGE = SignerMessage("tick", Severity.SUCCESS, phrases.MATCHES, (phrases.THANK_YOU,))
_NO_MATCH_MESSAGE = SignerMessage("id-card", Severity.WARNING, phrases.NO_MATCH, (phrases.SHOW_ID,))
_SHOW_ID_MESSAGE = SignerMessage("id-card", Severity.INFO, phrases.ONE_MOMENT, (phrases.SHOW_ID,))


class ActiveParty(Enum):
    """Who must act next."""

    NONE = auto()
    SIGNER = auto()
    STAFF = auto()


class VerificationFlow(QObject):
    """Drives the signer view through one verification. Staff widgets update on `changed`."""

    changed = Signal()
    stopped = Signal(str)  # the reason, for staff
    store_changed = Signal()
    signature_requested = Signal()

    def __init__(self, parent: QObject, view: SignerView, visit_holder: VisitHolder) -> None:
        super().__init__(parent)
        self._visit_holder = visit_holder
        self._view, self._task = view, BackgroundTask(self)
        self.active_party = ActiveParty.NONE
        self.signer: SignerRow | None = None
        self.verification: VerificationSession | None = None  # None if loading failed
        self.activity: RecentActivity | None = None  # before this visit
        self.attempt_count = 0  # in this visit
        self.idle_countdown = IdleCountdown(self)  # runs while staff see a result
        self._settings = Settings()
        self.outcome: VerificationOutcome | None = None
        self.id_check: IdCheck | None = None
        self.is_adapted = self.is_unlocked = False
        self.error_message = ""  # set while `retry_action` applies
        self.retry_action: Callable[[], None] | None = None
        view.signing_pane.signed.connect(self._verify_capture)
        view.signing_pane.cancelled.connect(self._on_cancelled)
        view.timed_out.connect(self._on_timed_out)
        self.changed.connect(self._restart_idle_countdown)
        self.idle_countdown.expired.connect(self._on_result_expired)
        visit_holder.withdrawn.connect(self._on_request_withdrawn)

    def start_verification(self, session: Session, signer: SignerRow, visit: ActiveVisit) -> None:
        """Load the template of `signer`, then request a signature or an ID check."""
        self._clear_signer()
        self.signer = signer
        self._visit_holder.set_visit(visit)
        self._view.show_message(messages.WORKING)
        self._task.run(
            lambda: (
                begin_verification(session, signer.id, visit),
                get_settings(session),
                load_recent_activity(session, signer.id),
            ),
            lambda result: self._on_loaded(*result),
            partial(self._on_error, partial(self.start_verification, session, signer, visit)),
        )
        self._set_active_party(ActiveParty.SIGNER)

    def reset(self) -> None:
        """Finish the visit, and discard the signer and any pending result."""
        self._visit_holder.set_visit(None)
        self._clear_signer()
        self._view.reset()
        self._set_active_party(ActiveParty.NONE)

    def request_signature(self) -> None:
        """Clear the previous result, and prompt the signer to sign."""
        self._show_signing_prompt()
        self.signature_requested.emit()

    def start_id_check(self, session: Session) -> Callable[[IdCheck], IdCheck]:
        """Ask the signer for their ID, and return the blocking function that records the check."""
        assert self.signer is not None
        self._view.show_message(_SHOW_ID_MESSAGE)
        self._set_active_party(ActiveParty.STAFF)
        if self.verification is None:
            return partial(
                manual_checks.record_id_check,
                session,
                self.signer.id,
                visit=self._visit_holder.visit,
            )
        return self.verification.record_id_check

    def finish_id_check(self, id_check: IdCheck) -> None:
        """Update the state after `id_check` has been recorded."""
        if self.signer is None:  # the request was withdrawn meanwhile
            return
        self.id_check, self.error_message = id_check, ""
        self._view.show_message(messages.WAIT_FOR_STAFF)
        self.store_changed.emit()
        self.changed.emit()

    def finish_adaptation(self) -> None:
        """Update the state after the last probe has been added to the template."""
        self.is_adapted = True
        self.store_changed.emit()
        self.changed.emit()

    def unlock_signer(self, supervisor: Session, on_error: Callable[[str], object]) -> None:
        """Unlock the signer with the authority of `supervisor`, in the background."""
        assert self.verification is not None
        self._task.run(
            partial(self.verification.unlock_signer, supervisor),
            lambda _: self._on_unlocked(),
            on_error,
        )

    @property
    def is_busy(self) -> bool:
        """Whether a background result is pending."""
        return self._task.is_busy

    @property
    def next_actions(self) -> NextActions:
        """The status of the verification, and the actions that the operator may take."""
        return get_next_actions(
            self.verification,
            outcome=self.outcome,
            id_check=self.id_check,
            has_failed=bool(self.error_message),
            was_unlocked=self.is_unlocked,
        )

    def _set_active_party(self, party: ActiveParty) -> None:
        self.active_party = party
        self.changed.emit()

    def _show_signing_prompt(self) -> None:
        self._clear_attempt()
        self._view.request_signature(_SIGNING_PROMPT)
        self._set_active_party(ActiveParty.SIGNER)

    def _restart_idle_countdown(self) -> None:
        """Limit how long a result is shown, unless a rejected signer is waiting for an ID check."""
        is_decided = self.id_check is not None or bool(
            self.outcome and self.outcome.attempt.accepted
        )
        if is_decided or (self.outcome and self.next_actions.actions[0] is OperatorAction.SIGN):
            self.idle_countdown.start(self._settings.signer_idle_s, self._settings.signer_warning_s)
        else:
            self.idle_countdown.stop()

    def _on_result_expired(self) -> None:
        if QApplication.activeModalWidget() is not None:  # such as a supervisor's approval
            self._restart_idle_countdown()
            return
        self.reset()
        self.stopped.emit(self.tr("The last result was cleared. It is listed in Today’s visits."))

    def _clear_signer(self) -> None:
        self.idle_countdown.stop()
        self.activity, self.attempt_count = None, 0
        self._task.cancel()
        self.signer = self.verification = None
        self._clear_attempt()

    def _clear_attempt(self) -> None:
        self.outcome = self.id_check = self.retry_action = None
        self.is_adapted = self.is_unlocked = False
        self.error_message = ""

    def _on_loaded(
        self, verification: VerificationSession, settings: Settings, activity: RecentActivity
    ) -> None:
        self.verification, self.signer = verification, verification.signer
        self._view.set_purpose(self.signer.name, verification.visit.purpose)
        self._settings, self.activity = settings, activity
        self._view.configure_signer(
            settings, verification.signer.language, verification.signer.left_handed
        )
        if verification.retry_state.next_step in (NextStep.SIGN, NextStep.TRY_AGAIN):
            self._show_signing_prompt()
            if activity.failed_id_check is None:  # kiosk mode would hide the warning
                self.signature_requested.emit()
        else:
            self._view.show_message(_SHOW_ID_MESSAGE)
            self._set_active_party(ActiveParty.STAFF)

    def _verify_capture(self, capture: CapturedSignature) -> None:
        assert self.verification is not None
        submit_capture(
            self._task,
            capture,
            self.verification.verify_probe,
            on_success=self._on_verified,
            on_rejected=self._view.signing_pane.show_rejection,
            on_error=partial(self._on_error, partial(self._verify_capture, capture)),
        )

    def _on_verified(self, outcome: VerificationOutcome) -> None:
        self._clear_attempt()
        self.outcome = outcome
        self.attempt_count += 1
        if outcome.result.accepted:
            self._view.show_message(_MATCH_MESSAGE)
        elif outcome.retry_state.next_step is NextStep.TRY_AGAIN:
            options = (MessageOption(phrases.SIGN_AGAIN, self.request_signature),)
            lines = (phrases.TRY_AGAIN_HINT,)
            self._view.show_message(
                SignerMessage("redo", Severity.WARNING, phrases.NO_MATCH, lines, options)
            )
        else:
            self._view.show_message(_NO_MATCH_MESSAGE)
        self._set_active_party(ActiveParty.STAFF)
        self.store_changed.emit()

    def _on_error(self, retry_action: Callable[[], None], message: str) -> None:
        self.error_message, self.retry_action = message, retry_action
        self._view.show_message(messages.WAIT_FOR_STAFF)
        self._set_active_party(ActiveParty.STAFF)

    def _on_unlocked(self) -> None:
        self.error_message, self.is_unlocked = "", True
        self.store_changed.emit()
        self.changed.emit()

    def _on_cancelled(self) -> None:
        if not self.is_busy:
            self._view.show_message(messages.STOPPED)
            self._set_active_party(ActiveParty.STAFF)

    def _on_request_withdrawn(self, reason: str) -> None:
        self.reset()
        self.stopped.emit(reason)

    def _on_timed_out(self) -> None:
        self.reset()
        self.stopped.emit(self.tr("The customer walked away, and their screen was cleared."))
