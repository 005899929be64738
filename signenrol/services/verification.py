"""Live verification of a signer at a kiosk."""

from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum
from functools import cache
from uuid import UUID, uuid4

from signenrol.domain.audit import AuditAction
from signenrol.domain.enums import CaptureSource
from signenrol.domain.errors import ConflictError
from signenrol.domain.history import SignerHistory, has_conflict
from signenrol.domain.records import Attempt, IdCheck
from signenrol.domain.signer_row import SignerRow
from signenrol.domain.site import Permission
from signenrol.domain.summary import SignerSummary
from signenrol.errors import InconsistentSamplesError, SignenrolError
from signenrol.quality.model import EntropyPrototypes
from signenrol.services import adaptation, manual_checks
from signenrol.services.active_visit import ActiveVisit, warm_up_receipts
from signenrol.services.calibration import get_active_calibration
from signenrol.services.capture_checks import require_live_source, require_usable_signature
from signenrol.services.permissions import requires_permission
from signenrol.services.session import Session
from signenrol.services.settings import Settings, get_settings
from signenrol.services.signers import create_signer_row, load_signer_row
from signenrol.services.stale_quality import load_current_history
from signenrol.services.templates import SignatureReader, build_template, create_signature_reader
from signenrol.signature.model import Signature
from signenrol.signature.preprocessing import ResampledSignature, resample_signature
from signenrol.store.signer_transaction import SignerTransaction
from signenrol.verifier.calibration import Calibration
from signenrol.verifier.constants import SecurityLevel
from signenrol.verifier.template import Template
from signenrol.verifier.verification import VerificationResult, verify
lazy from signenrol.verifier.warm_up import warm_up_kernels  # not needed to compare a file


@dataclass(frozen=True)
class PendingAttempt:
    """A verification result that is not stored yet, and so must not be shown yet."""

    probe: Signature
    result: VerificationResult
    template_id: UUID
    calibration: Calibration
    id: UUID = field(default_factory=uuid4)

    def is_recorded_in(self, history: SignerHistory) -> bool:
        """Return whether `history` contains this attempt."""
        return any(record.id == self.id for record in history.records)

    def create_record(
        self, transaction: SignerTransaction, created_at: datetime, *, live: bool
    ) -> Attempt:
        """Add the probe and calibration to `transaction`, and return the attempt record."""
        result = self.result
        return Attempt(
            id=self.id,
            created_at=created_at,
            signature_id=transaction.add_signature(self.probe),
            live=live,
            template_id=self.template_id,
            calibration_id=transaction.add_calibration(self.calibration),
            level=result.level,
            mode=result.mode,
            accepted=result.accepted,
            score=result.score,
            threshold=result.threshold,
            cause=result.cause,
            reason=result.reason,
            contributions=dict(result.contributions),
        )


class CachedVerifier:
    """Caches one signer's template and previous probes, and loads only what is new."""

    def __init__(self) -> None:
        self._templates: dict[UUID, Template] = {}
        self._previous_probes: dict[UUID, ResampledSignature] = {}  # resampled once, during capture

    def load_template(
        self,
        history: SignerHistory,
        read_signatures: SignatureReader,
        prototypes: EntropyPrototypes,
    ) -> Template:
        """Return the active template of `history`, and cache it with the previous probes."""
        template_version = history.active_template
        if template_version.id not in self._templates:
            self._templates = {
                template_version.id: build_template(template_version, read_signatures, prototypes)
            }
        missing_ids = [
            probe_id for probe_id in history.live_probe_ids if probe_id not in self._previous_probes
        ]
        if missing_ids:
            probes = map(resample_signature, read_signatures(missing_ids))
            self._previous_probes.update(zip(missing_ids, probes, strict=True))
        return self._templates[template_version.id]

    def verify_probe(
        self,
        history: SignerHistory,
        read_signatures: SignatureReader,
        probe: Signature,
        calibration: Calibration,
        level: SecurityLevel,
    ) -> PendingAttempt:
        """Return the unstored result of comparing `probe` with the active template at `level`."""
        template = self.load_template(history, read_signatures, calibration.prototypes)
        result = verify(template, probe, calibration, level, [*self._previous_probes.values()])
        return PendingAttempt(probe, result, history.active_template.id, calibration)


class NextStep(StrEnum):
    """What the operator should do next for a signer."""

    SIGN = "sign"
    PROCEED = "proceed"  # the last attempt was accepted
    TRY_AGAIN = "try-again"
    CHECK_ID = "check-id"  # another attempt is still allowed
    LOCKED = "locked"  # requires an ID check or a supervisor's unlock
    SUSPENDED = "suspended"  # only an ID check is possible
    CONFLICT = "conflict"  # only an ID check is possible
    INCONSISTENT_TEMPLATE = "inconsistent-template"  # requires an ID check and a new enrolment


@dataclass(frozen=True)
class RetryState:
    """A signer's consecutive rejections, remaining attempts and next step."""

    consecutive_rejections: int  # of live attempts
    remaining_attempts: int
    next_step: NextStep

    @classmethod
    def from_signer(
        cls, signer: SignerRow, settings: Settings, *, accepted: bool = False
    ) -> RetryState:
        """Return the state of `signer` under `settings`.

        `accepted` is the result of the last attempt.
        """
        rejection_count = signer.consecutive_rejections
        if signer.suspended:
            return cls(rejection_count, 0, NextStep.SUSPENDED)
        if signer.has_conflict or signer.retired:
            return cls(rejection_count, 0, NextStep.CONFLICT)
        if signer.locked:
            return cls(rejection_count, 0, NextStep.LOCKED)
        if signer.has_inconsistent_template:
            return cls(rejection_count, 0, NextStep.INCONSISTENT_TEMPLATE)
        if rejection_count >= settings.id_check_after:
            next_step = NextStep.CHECK_ID
        elif rejection_count:
            next_step = NextStep.TRY_AGAIN
        else:
            next_step = NextStep.PROCEED if accepted else NextStep.SIGN
        return cls(rejection_count, max(1, settings.lock_after - rejection_count), next_step)


@dataclass(frozen=True)
class VerificationOutcome:
    """A stored attempt, its full comparison result and the retry state after it."""

    attempt: Attempt
    result: VerificationResult
    retry_state: RetryState


class VerificationSession:
    """The live attempts and ID checks of one signer at a kiosk."""

    @requires_permission(Permission.SERVE)
    def __init__(
        self, session: Session, history: SignerHistory, visit: ActiveVisit | None = None
    ) -> None:
        self._session = session
        self.visit = visit or ActiveVisit(session)
        self._verifier = CachedVerifier()
        self._last_attempt: Attempt | None = None
        # Set from the start of a commit until it is known to have succeeded.
        self._pending_attempt: PendingAttempt | None = None
        self._set_history(history)
        prototypes = get_active_calibration(session).calibration.prototypes
        self._verifier.load_template(
            history, create_signature_reader(session, history.id), prototypes
        )

    def _set_history(self, history: SignerHistory) -> None:
        self._history = history
        self.signer = load_signer_row(self._session, history)
        self.retry_state = RetryState.from_signer(self.signer, get_settings(self._session))

    def _reload_history(self) -> None:
        self._set_history(self._session.store.read_history(self.signer.id))

    @requires_permission(Permission.SERVE)
    def verify_probe(self, probe: Signature, source: CaptureSource) -> VerificationOutcome:
        """Verify `probe`, store the attempt and return the outcome.

        This runs under the store's write lock, so that two kiosks cannot both use the last attempt.
        If the store fails, nothing is accepted: call again with the same `probe`.
        """
        session = self._session
        require_live_source(session, source)
        require_usable_signature(probe)
        settings, calibration = get_settings(session), get_active_calibration(session).calibration
        context = session.store.update_signer(self.signer.id)
        with self.visit.track_transaction(context, probe) as transaction:
            adaptation.remove_fraudulent_samples(session, transaction, calibration.prototypes)
            history = transaction.history
            pending_attempt = self._pending_attempt
            if not (
                pending_attempt
                and pending_attempt.probe == probe
                and pending_attempt.is_recorded_in(history)
            ):
                self._require_attempt_allowed(history, transaction.find_duplicates(), settings)
                pending_attempt = self._verifier.verify_probe(
                    history, transaction.read_signatures, probe, calibration, settings.level
                )
            self._pending_attempt = pending_attempt
            record = pending_attempt.create_record(transaction, session.clock(), live=True)
            record = record.model_copy(update={"purpose": self.visit.purpose})
            attempt = transaction.add_record(record, lock_after=settings.lock_after)
        self._pending_attempt = None
        self._last_attempt, self._history = attempt, transaction.history
        summary = SignerSummary.from_history(self._history)
        self.signer = create_signer_row(summary, calibration.prototypes)
        self.retry_state = RetryState.from_signer(self.signer, settings, accepted=attempt.accepted)
        return VerificationOutcome(attempt, pending_attempt.result, self.retry_state)

    def _require_attempt_allowed(
        self, history: SignerHistory, duplicates: list[SignerHistory], settings: Settings
    ) -> None:
        """Raise on a lockout, suspension or conflict, which another kiosk may have caused."""
        is_conflicted = history.retired or has_conflict([history, *duplicates])
        if is_conflicted or history.suspended or history.locked:
            self.signer = self.signer._replace(
                has_conflict=is_conflicted, locked=history.locked, suspended=history.suspended
            )
            self.retry_state = RetryState.from_signer(self.signer, settings)
        if is_conflicted:
            raise ConflictError
        history.require_unrestricted()
        require_consistent_template(history)

    @requires_permission(Permission.REVIEW)
    def log_details_viewed(self, outcome: VerificationOutcome, supervisor: Session) -> None:
        """Audit that `supervisor` is about to see the score of `outcome` and a reference signature.

        An operator may not: the details of their own attempts would train them to forge.
        """
        supervisor.store.log_action(
            AuditAction.VIEWED, self.signer.id, f"attempt {outcome.attempt.id}"
        )

    def record_id_check(self, id_check: IdCheck) -> IdCheck:
        """Store and return `id_check`, linked to this session's last attempt if there is one."""
        attempt_id = self._last_attempt.id if self._last_attempt else None
        stored_check = manual_checks.record_id_check(
            self._session, self.signer.id, id_check, attempt_id, self.visit
        )
        self._reload_history()
        return stored_check

    @property
    def can_adapt_template(self) -> bool:
        """Whether the last probe can become an adaptation sample."""
        return self._last_attempt is not None and adaptation.can_adapt_template(
            self._history, self._last_attempt.id
        )

    def _get_last_attempt_id(self) -> UUID:
        if self._last_attempt is None:
            raise SignenrolError("There is no signature to add to the template.")
        return self._last_attempt.id

    def load_adaptation_preview(self) -> adaptation.AdaptationPreview:
        """Return the last probe, and whether it is like enough to join the template."""
        attempt_id = self._get_last_attempt_id()
        return adaptation.load_adaptation_preview(self._session, self.signer.id, attempt_id)

    def adapt_template(self) -> None:
        """Add the last probe to the template as an adaptation sample."""
        adaptation.adapt_template(self._session, self.signer.id, self._get_last_attempt_id())
        self._reload_history()

    @requires_permission(Permission.ADMINISTER)
    def unlock_signer(self, supervisor: Session) -> None:
        """End the signer's lockout on the authority of `supervisor`."""
        manual_checks.unlock_signer(supervisor, self.signer.id)
        self._reload_history()


def require_consistent_template(history: SignerHistory) -> None:
    """Raise `InconsistentSamplesError`, so that no rejection counts against the signer."""
    if not history.active_template.assessment.is_consistent:
        raise InconsistentSamplesError(
            "This signer's enrolled samples are not one signature of one person, so the template "
            "accepts nobody; check their ID and enrol them again."
        )


@cache
def _warm_up_once() -> None:
    """Load the kernels and the JOSE library, so that the first attempt is as fast as the rest."""
    warm_up_kernels()
    warm_up_receipts()


@requires_permission(Permission.SERVE)
def begin_verification(
    session: Session, signer_id: UUID, visit: ActiveVisit | None = None
) -> VerificationSession:
    """Return a verification session for `signer_id`, with the template and verifier preloaded."""
    _warm_up_once()
    return VerificationSession(session, load_current_history(session, signer_id), visit)
