"""Comparison of a signature file with a signer's template."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from uuid import UUID

from signenrol.domain.errors import ConflictError, PermissionDeniedError
from signenrol.domain.history import SignerHistory, has_conflict
from signenrol.domain.records import Attempt
from signenrol.domain.site import Permission, Role, SiteState
from signenrol.formats.pressure_range import apply_pressure_range, collect_pressure_ranges
from signenrol.services.calibration import get_active_calibration
from signenrol.services.capture_checks import require_usable_signature
from signenrol.services.permissions import requires_permission
from signenrol.services.session import Session
from signenrol.services.settings import get_settings
from signenrol.services.signers import find_histories, load_signer_row
from signenrol.services.stale_quality import load_current_history
from signenrol.services.templates import create_signature_reader
from signenrol.services.verification import (
    CachedVerifier,
    RetryState,
    VerificationOutcome,
    require_consistent_template,
)
from signenrol.signature.model import Signature
from signenrol.verifier.constants import SecurityLevel

MAX_REJECTED_FILES_PER_DAY = 5  # for each signer, by all operators together


@dataclass(frozen=True)
class FileDecision:
    """The decision on a signature file, and its stored `attempt` if the account may see scores."""

    attempt_id: UUID
    accepted: bool
    level: SecurityLevel
    attempt: Attempt | None


@requires_permission(Permission.SERVE)
def verify_file(session: Session, customer_reference: str, probe: Signature) -> FileDecision:
    """Compare `probe` with the signer's template, or raise on a lockout, suspension or conflict.

    Scripts treat an acceptance as authorisation, so this is stricter than `compare_file`. Scores
    or unlimited tries would let an operator adjust a forgery until it passes, so they get neither.
    """
    histories = find_histories(session, customer_reference)
    if histories[0].retired or has_conflict(histories):
        raise ConflictError
    histories[0].require_unrestricted()
    require_consistent_template(load_current_history(session, histories[0].id))
    attempt = _record_file_attempt(session, histories[0].id, probe).attempt
    visible_attempt = attempt if session.has_permission(Permission.REVIEW) else None
    return FileDecision(attempt.id, attempt.accepted, attempt.level, visible_attempt)


@requires_permission(Permission.REVIEW)
def compare_file(session: Session, signer_id: UUID, probe: Signature) -> VerificationOutcome:
    """Compare `probe` with the signer's template, and store it as a non-live attempt.

    It neither increments nor resets the rejection count.
    """
    return _record_file_attempt(session, signer_id, probe)


def _record_file_attempt(
    session: Session, signer_id: UUID, probe: Signature
) -> VerificationOutcome:
    require_usable_signature(probe)
    history = load_current_history(session, signer_id)
    settings, calibration = get_settings(session), get_active_calibration(session).calibration
    read_signatures = create_signature_reader(session, signer_id)
    samples = read_signatures(history.active_template.sample_ids)
    probe = apply_pressure_range(probe, collect_pressure_ranges(samples))
    pending_attempt = CachedVerifier().verify_probe(
        history, read_signatures, probe, calibration, settings.level
    )
    site = session.store.read_site()
    with session.store.update_signer(signer_id) as transaction:
        if not session.has_permission(Permission.REVIEW):  # under the lock, so kiosks cannot race
            _require_file_attempt_allowed(transaction.history, site, session.clock())
        attempt = transaction.add_record(
            pending_attempt.create_record(transaction, session.clock(), live=False)
        )
    retry_state = RetryState.from_signer(load_signer_row(session, transaction.history), settings)
    return VerificationOutcome(attempt, pending_attempt.result, retry_state)


def _require_file_attempt_allowed(history: SignerHistory, site: SiteState, now: datetime) -> None:
    """Raise `PermissionDeniedError` if operators have used the signer's daily rejections."""
    operator_ids = {account.id for account in site.accounts if account.role is Role.OPERATOR}
    rejection_count = sum(
        attempt.created_by.id in operator_ids and now - attempt.created_at < timedelta(days=1)
        for attempt in history.get_records(Attempt)
        if not attempt.live and not attempt.accepted
    )
    if rejection_count >= MAX_REJECTED_FILES_PER_DAY:
        raise PermissionDeniedError(
            f"{rejection_count} files were rejected for this signer in the last 24 hours; "
            "until that drops, only a supervisor may verify another."
        )
