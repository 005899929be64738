"""Reviewing a signer: their details, the data for reports, and the reviewer's findings."""

from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path
from uuid import UUID

from signenrol.domain.audit import AuditAction
from signenrol.domain.history import SignerHistory, TemplateVersion
from signenrol.domain.rates import OperatingPoint, get_operating_points
from signenrol.domain.records import (
    Attempt,
    EnrolmentRetirement,
    IdCheck,
    ReviewFinding,
    ReviewVerdict,
)
from signenrol.domain.signer_row import SignerRow
from signenrol.domain.site import Permission
from signenrol.domain.values import validate_text
from signenrol.errors import SignenrolError
from signenrol.files import write_atomically
from signenrol.matching.modes import Capabilities
from signenrol.quality.model import EntropyPrototypes
from signenrol.services.calibration import get_active_calibration
from signenrol.services.manual_checks import find_id_check, get_attempt
from signenrol.services.permissions import requires_permission
from signenrol.services.session import Session
from signenrol.services.signers import load_signer_row
from signenrol.services.stale_quality import load_current_history
from signenrol.services.templates import build_template, create_signature_reader
from signenrol.signature.model import Signature
from signenrol.verifier.calibration import Calibration
from signenrol.verifier.constants import ALGORITHM_VERSION, SecurityLevel
from signenrol.verifier.template import Template
from signenrol.verifier.verification import VerificationResult, verify
lazy from signenrol.formats.writing import encode_for_path

_MAX_AUDIT_DELAY = timedelta(minutes=1)  # from an attempt's time to its audit entry's


@dataclass(frozen=True, repr=False)
class SignerDetails:
    """A signer with their history and active template, for review."""

    signer: SignerRow
    history: SignerHistory
    template: Template
    prototypes: EntropyPrototypes
    other_retirements: tuple[EnrolmentRetirement, ...]  # see `_load_other_retirements`


@requires_permission(Permission.REVIEW)
def load_signer_details(session: Session, signer_id: UUID) -> SignerDetails:
    """Return the details of the signer with `signer_id`, and audit the access."""
    history = load_current_history(session, signer_id)
    prototypes = get_active_calibration(session).calibration.prototypes
    template = build_template(
        history.active_template, create_signature_reader(session, signer_id), prototypes
    )
    session.store.log_action(AuditAction.VIEWED, signer_id)
    signer, retirements = (
        load_signer_row(session, history),
        _load_other_retirements(session, history),
    )
    return SignerDetails(signer, history, template, prototypes, retirements)


def _load_other_retirements(
    session: Session, history: SignerHistory
) -> tuple[EnrolmentRetirement, ...]:
    """Return the records that set aside other signers with the customer reference of `history`.

    Resolving a conflict adds no record to the signer who is kept.
    """
    return tuple(
        retirement
        for other_history in session.store.find_by_customer_reference(history.customer_reference)
        if other_history.id != history.id
        for retirement in other_history.get_records(EnrolmentRetirement)
        if not other_history.is_reinstatement(retirement)
    )


@requires_permission(Permission.REVIEW)
def load_template(session: Session, signer_id: UUID, version_id: UUID) -> Template:
    """Return the signer's template with `version_id`, and audit the access."""
    version = session.store.read_history(signer_id).get_template_version(version_id)
    prototypes = get_active_calibration(session).calibration.prototypes
    template = build_template(version, create_signature_reader(session, signer_id), prototypes)
    session.store.log_action(AuditAction.VIEWED, signer_id, f"template {version_id}")
    return template


@requires_permission(Permission.REVIEW)
def load_attempt_probe(session: Session, signer_id: UUID, attempt_id: UUID) -> Signature:
    """Return the probe of `attempt_id`, and audit the access."""
    attempt = get_attempt(session.store.read_history(signer_id), attempt_id)
    [probe] = session.store.read_signatures(signer_id, [attempt.signature_id])
    session.store.log_action(AuditAction.VIEWED, signer_id, f"attempt {attempt_id}")
    return probe


@requires_permission(Permission.REVIEW)
def export_signature(session: Session, signer_id: UUID, signature_id: UUID, path: Path) -> None:
    """Write the signer's stored signature `signature_id` to `path`, in the format of its suffix."""
    session.require_export_allowed(path)
    [signature] = session.store.read_signatures(signer_id, [signature_id])
    content = encode_for_path(signature, path)
    # First, so that every exported signature is in the audit log.
    detail = f"signature {signature_id} as {path.suffix.lower()}"
    session.store.log_action(AuditAction.EXPORTED, signer_id, detail)
    write_atomically(path, content)


@requires_permission(Permission.REVIEW)
def record_finding(
    session: Session,
    signer_id: UUID,
    verdict: ReviewVerdict,
    note: str = "",
    enrolment_id: UUID | None = None,
) -> ReviewFinding:
    """Store and return a `verdict` on the active enrolment. It expires on re-enrolment.

    `enrolment_id` is the enrolment that the reviewer saw; raise if it is no longer active.
    """
    note = validate_text(note, "note", required=verdict is ReviewVerdict.NOTE)
    with session.store.update_signer(signer_id) as transaction:
        active_enrolment_id = transaction.history.active_template.enrolment.id
        if enrolment_id not in (None, active_enrolment_id):
            raise SignenrolError(
                "This signer has enrolled again since they were loaded; reload them."
            )
        return transaction.add_record(
            ReviewFinding(
                created_at=session.clock(),
                enrolment_id=active_enrolment_id,
                verdict=verdict,
                note=note,
            )
        )


@dataclass(frozen=True, repr=False)
class DisputedAttempt:
    """A past attempt with its probe, its recomputed result and its ID check."""

    attempt: Attempt  # the stored result, which the report states
    probe: Signature
    result: VerificationResult  # recomputed, for the charts
    id_check: IdCheck | None


@dataclass(frozen=True, repr=False)
class ReportData:
    """The contents of a report on a template or, with `dispute`, on an attempt."""

    signer: SignerRow
    history: SignerHistory
    template_version: TemplateVersion
    template: Template
    calibration: Calibration
    dispute: DisputedAttempt | None
    other_retirements: tuple[EnrolmentRetirement, ...]

    @property
    def operating_points(self) -> dict[SecurityLevel, OperatingPoint]:
        """The error rates that the report states: Settings' figures at the time."""
        rule, attempt = self.calibration.rule, self.dispute.attempt if self.dispute else None
        if attempt is None or attempt.algorithm_version > 1:
            return get_operating_points(rule)
        # Reports of algorithm version 1 stated the rates of the attempt's mode.
        return {
            level: OperatingPoint.from_error_rates(rule.get_error_rates(level, attempt.mode))
            for level in SecurityLevel
        }

    @property
    def capabilities(self) -> Capabilities:
        """What the disputed comparison could use or, without one, what the template offers."""
        if self.dispute:
            return self.dispute.attempt.mode.requires
        references = self.template.references
        is_kiosk_device = self.template_version.enrolment.live and references.device
        return references.sensors | Capabilities.DEVICE if is_kiosk_device else references.sensors


@requires_permission(Permission.REVIEW)
def load_report_data(
    session: Session, signer_id: UUID, attempt_id: UUID | None = None
) -> ReportData:
    """Return the data for a report, and audit the access.

    The template and calibration are those of `attempt_id` or, without it, the active ones.
    """
    history = load_current_history(session, signer_id)
    attempt = get_attempt(history, attempt_id) if attempt_id else None
    if attempt:
        version = history.get_template_version(attempt.template_id)
        calibration = session.store.read_calibration(attempt.calibration_id)
    else:
        version, calibration = history.active_template, get_active_calibration(session).calibration
    template = build_template(
        version, create_signature_reader(session, signer_id), calibration.prototypes
    )
    dispute = None
    if attempt:
        dispute = _load_disputed_attempt(session, history, attempt, template, calibration)
    session.store.log_action(AuditAction.VIEWED, signer_id, _format_audit_subject(version, dispute))
    signer = load_signer_row(session, history)
    retirements = _load_other_retirements(session, history)
    return ReportData(signer, history, version, template, calibration, dispute, retirements)


def _load_disputed_attempt(
    session: Session,
    history: SignerHistory,
    attempt: Attempt,
    template: Template,
    calibration: Calibration,
) -> DisputedAttempt:
    """Repeat the comparison of `attempt`, with only the probes that preceded it."""
    previous_ids = {
        previous_attempt.signature_id
        for previous_attempt in history.get_records(Attempt)
        if previous_attempt.sort_key < attempt.sort_key
    }
    signature_ids = [
        attempt.signature_id,
        *(signature_id for signature_id in history.live_probe_ids if signature_id in previous_ids),
    ]
    probe, *previous_probes = session.store.read_signatures(history.id, signature_ids)
    if attempt.algorithm_version != ALGORITHM_VERSION:  # the stored weights are for other features
        calibration = get_active_calibration(session).calibration
    result = verify(template, probe, calibration, attempt.level, previous_probes)
    return DisputedAttempt(attempt, probe, result, find_id_check(history, attempt.id))


@requires_permission(Permission.REVIEW)
def find_audit_number(session: Session, signer_id: UUID, attempt: Attempt) -> int | None:
    """Return the number of the audit entry of `attempt`, or None if it is unknown.

    The first release stored no number, so its entry is the first one that follows the attempt,
    from the same account and so the same clock. Only the store that recorded it has that entry.
    """
    if attempt.audit_number is not None:
        return attempt.audit_number
    action = AuditAction.VERIFIED if attempt.live else AuditAction.COMPARED
    numbers = (
        entry.number
        for entry in session.store.read_audit_trail().entries
        if (entry.action, entry.signer_id) == (action, signer_id)
        and entry.account_id == attempt.created_by.id
        and timedelta() <= entry.created_at - attempt.created_at <= _MAX_AUDIT_DELAY
    )
    return min(numbers, default=None)


@requires_permission(Permission.REVIEW)
def log_report_export(session: Session, report_data: ReportData) -> None:
    """Audit a report's export. Call this before writing it, so that every report is audited."""
    subject = _format_audit_subject(report_data.template_version, report_data.dispute)
    session.store.log_action(AuditAction.EXPORTED, report_data.signer.id, f"report on {subject}")


def _format_audit_subject(version: TemplateVersion, dispute: DisputedAttempt | None) -> str:
    return f"attempt {dispute.attempt.id}" if dispute else f"template {version.id}"
