"""Display labels for stored codes and records, shared by the pages and the PDF report."""

from uuid import UUID

from PySide6.QtCore import QCoreApplication

from signenrol.domain.enums import AdviceResponse, IdDocument
from signenrol.domain.history import SignerHistory, TemplateVersion
from signenrol.domain.records import (
    Attempt,
    IdCheck,
    ReviewVerdict,
    SignerLabel,
    TemplateChange,
    TemplateChangeReason,
)
from signenrol.domain.signer_row import ReviewState, SignerRow
from signenrol.domain.site import Role
from signenrol.quality.model import EntropyCategory, Quality
from signenrol.ui.common.formatting import isolate_bidi
from signenrol.ui.common.theme import Severity
from signenrol.verifier.constants import SecurityLevel
from signenrol.verifier.rejection import RejectionCause

CATEGORY_SEVERITIES = {
    EntropyCategory.LOW: Severity.SUCCESS,
    EntropyCategory.MEDIUM: Severity.WARNING,
    EntropyCategory.HIGH: Severity.ERROR,
}


def tr(text: str) -> str:
    """Translate `text` outside a QObject. Qt's tools assign a bare `tr()` to the empty context."""
    return QCoreApplication.translate("", text)


def format_signer(row: SignerRow | SignerLabel) -> str:
    """Return the customer reference and name of `row`."""
    return f"{isolate_bidi(row.customer_reference)} · {isolate_bidi(row.name)}"


def format_role(role: Role) -> str:
    """Return the name of an account's `role`."""
    return {
        Role.OPERATOR: tr("Operator"),
        Role.REVIEWER: tr("Reviewer"),
        Role.SUPERVISOR: tr("Supervisor"),
    }[role]


def format_category(category: EntropyCategory) -> str:
    """Return the name of an entropy `category`."""
    return (tr("Low"), tr("Medium"), tr("High"))[list(EntropyCategory).index(category)]


def format_level(level: SecurityLevel) -> str:
    """Return the name of a security `level`."""
    return {
        SecurityLevel.RELAXED: tr("Relaxed"),
        SecurityLevel.STANDARD: tr("Standard"),
        SecurityLevel.STRICT: tr("Strict"),
    }[level]


def list_level_titles(active_level: SecurityLevel | None) -> list[str]:
    """Return the name of each security level, with `active_level` marked as in force."""
    return [
        (tr("{0} (in force)") if level is active_level else "{0}").format(format_level(level))
        for level in SecurityLevel
    ]


def format_cause(cause: RejectionCause) -> str:
    """Return the name of a rejection `cause`."""
    return {
        RejectionCause.SHAPE: tr("Shape"),
        RejectionCause.RHYTHM: tr("Rhythm"),
        RejectionCause.SPEED: tr("Speed"),
        RejectionCause.PRESSURE: tr("Pressure"),
        RejectionCause.STROKES: tr("Strokes"),
        RejectionCause.REPLAY: tr("Replay"),
    }[cause]


def format_outcome(attempt: Attempt) -> str:
    """Return whether `attempt` matched, as a label."""
    return tr("Matches") if attempt.accepted else tr("Does not match")


def format_marked_outcome(history: SignerHistory, attempt: Attempt) -> str:
    """Return the outcome of `attempt` with any fraud mark that it has in `history`."""
    if attempt.id not in history.fraudulent_attempt_ids:
        return format_outcome(attempt)
    return tr("Fraud (matches)") if attempt.accepted else tr("Fraud (no match)")


def number_attempts(history: SignerHistory) -> dict[UUID, int]:
    """Return the number of each attempt in `history` by its ID, from 1 for the oldest."""
    return {attempt.id: number for number, attempt in enumerate(history.get_records(Attempt), 1)}


def format_rejection_reason(attempt: Attempt) -> str:
    """Return why `attempt` was rejected, or "" if it was accepted."""
    points = attempt.contributions
    if attempt.cause is None or attempt.cause is max(points, key=points.__getitem__, default=None):
        return attempt.reason or ""
    return tr("{0} That alone rejects it, whatever the points.").format(attempt.reason)


def format_source(live: bool) -> str:
    """Return whether a signature was captured `live` or read from a file, as a label."""
    return tr("Signed at the kiosk") if live else tr("Read from a file")


def format_verdict(verdict: ReviewVerdict) -> str:
    """Return the label of a reviewer's `verdict`."""
    return {
        ReviewVerdict.APPROVED: tr("Approved"),
        ReviewVerdict.RE_ENROL: tr("Re-enrolment asked for"),
        ReviewVerdict.NOTE: tr("Note"),
    }[verdict]


def format_id_check(check: IdCheck | None) -> str:
    """Return the result and document type of `check`."""
    if check is None:
        return tr("None")
    documents: dict[str, str] = {
        IdDocument.PASSPORT: tr("passport"),
        IdDocument.IDENTITY_CARD: tr("identity card"),
        IdDocument.DRIVING_LICENCE: tr("driving licence"),
    }
    label = tr("Confirmed ({0})") if check.confirmed else tr("Not confirmed ({0})")
    return label.format(documents.get(check.document, tr("other document")))


def format_choice(choice: str) -> str:
    """Return the label of the signer's `choice` after enrolment advice."""
    choices: dict[str, str] = {
        AdviceResponse.NONE_NEEDED: tr("None was needed"),
        AdviceResponse.KEPT_SIGNATURE: tr("Kept this signature after advice"),
        AdviceResponse.ACCEPTED_RISK: tr("Accepted the risk"),
    }
    return choices.get(choice, tr("Not asked"))


def format_change_reason(history: SignerHistory, version: TemplateVersion) -> str:
    """Return why the template `version` was created."""
    if not isinstance(version.record, TemplateChange):
        is_first = version.id == history.template_versions[0].id
        return tr("Enrolled") if is_first else tr("Enrolled again")
    return {
        TemplateChangeReason.ADAPTED: tr("Signature added"),
        TemplateChangeReason.ADAPTATION_UNDONE: tr("Signature removed"),
        TemplateChangeReason.QUALITY_RECOMPUTED: tr("Measured again"),
    }[version.record.reason]


def format_reference_name(version: TemplateVersion, index: int) -> str:
    """Return the name of reference `index`; adaptation samples follow enrolment samples."""
    adaptation_index = index - len(version.sample_ids)
    if adaptation_index < 0:
        return tr("Sample {0}").format(index + 1)
    return tr("Added {0}").format(adaptation_index + 1)


def format_sample_caption(version: TemplateVersion, quality: Quality, index: int) -> str:
    """Return the name of reference `index`, with its entropy and any outlier mark."""
    parts, excluded = [format_reference_name(version, index)], version.assessment.excluded_indices
    measured = (other for other in range(len(version.sample_ids)) if other not in excluded)
    entropies = dict(zip(measured, quality.sample_entropies, strict=False))
    if index in entropies:
        parts.append(tr("{0:.1f} bit/s").format(entropies[index]))
    if index in excluded:
        parts.append(tr("outlier, excluded"))
    elif index == version.assessment.outlier_index:
        parts.append(tr("outlier"))
    return " · ".join(parts)


def format_contributions(attempt: Attempt) -> str:
    """Return the points that each cause added to the score of `attempt`, largest first."""
    if attempt.cause is RejectionCause.REPLAY:  # a copy lies outside the range of the model
        return tr("Do not apply to a replay")
    ranked = sorted(attempt.contributions.items(), key=lambda item: -item[1])
    return ", ".join(f"{format_cause(cause).lower()} {points:+z.0f}" for cause, points in ranked)


def get_version_number(history: SignerHistory, version: TemplateVersion) -> int:
    """Return the 1-based position of `version` in `history`."""
    return [other.id for other in history.template_versions].index(version.id) + 1


def get_status_sort_key(row: SignerRow) -> tuple[bool, ...]:
    """Return a key that sorts rows by their first status flag."""
    return (
        row.retired,
        not row.suspended,
        not row.has_conflict,
        not row.has_inconsistent_template,
        not row.locked,
        row.review_state is not ReviewState.RE_ENROL,
        row.review_state is ReviewState.APPROVED,
        not _is_downgraded(row),
        not row.has_outlier,
    )


def _is_downgraded(row: SignerRow) -> bool:
    """Return whether `row` is treated as high entropy despite a lower measured category.

    Slow or padded signing lowers the measured entropy.
    """
    return (
        row.effective_category is EntropyCategory.HIGH and row.category is not EntropyCategory.HIGH
    )


def list_status_flags(row: SignerRow) -> list[tuple[str, Severity]]:
    """Return (label, severity) for each of the one or more flags of `row`, most urgent first."""
    flags = (
        (row.retired, tr("Set aside"), Severity.NEUTRAL),
        (row.suspended, tr("Suspended"), Severity.ERROR),
        (row.has_conflict, tr("Conflict"), Severity.ERROR),
        (row.has_inconsistent_template, tr("Unusable"), Severity.ERROR),
        (row.locked, tr("Locked"), Severity.ERROR),
        (row.review_state is ReviewState.RE_ENROL, tr("To re-enrol"), Severity.WARNING),
        (row.review_state is ReviewState.APPROVED, tr("Approved"), Severity.SUCCESS),
        (_is_downgraded(row), tr("Weak signature"), Severity.WARNING),
        (row.has_outlier, tr("Outlier"), Severity.WARNING),
        (row.review_state is ReviewState.NOT_REVIEWED, tr("Not reviewed"), Severity.NEUTRAL),
    )
    return [(label, severity) for is_set, label, severity in flags if is_set]
