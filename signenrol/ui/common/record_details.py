"""Captures, template versions and histories as text, for the Review tab and the PDF report."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from signenrol.domain.history import SignerHistory, TemplateVersion
from signenrol.domain.purpose import Purpose
from signenrol.domain.records import (
    Attempt,
    Enrolment,
    EnrolmentRetirement,
    FraudMark,
    FraudMarkWithdrawal,
    IdCheck,
    Lockout,
    Record,
    Resumption,
    ReviewFinding,
    SignerLabel,
    Suspension,
    Unlock,
)
from signenrol.signature.diagnostics import compute_pen_diagnostics
from signenrol.signature.measurements import convert_to_millimetres
from signenrol.signature.model import Signature
from signenrol.ui.common.formatting import format_datetime, format_percent, isolate_bidi
from signenrol.ui.common.record_labels import (
    format_choice,
    format_id_check,
    format_outcome,
    format_signer,
    format_verdict,
    tr,
)


def format_significant(value: float, digits: int = 3) -> str:
    """Return `value` to `digits` significant digits, such as "24.8" or "12,300"."""
    return f"{float(f'{value:.{digits}g}'):,.10g}"


def get_length_unit(signature: Signature) -> str:
    """Return the unit of x and y of `signature`, or "units" if none is recorded."""
    return signature.details.get("unit", tr("units"))


def list_capture_properties(signature: Signature) -> list[tuple[str, str]]:
    """Return (name, value) pairs on the capture of `signature`, which must have pen-down points."""
    signature = convert_to_millimetres(signature)
    pen_down, diagnostics = signature.pen_down, compute_pen_diagnostics(signature)
    not_recorded = tr("Not recorded")
    x, y = signature.x[pen_down], signature.y[pen_down]
    rate, repeated_fraction = diagnostics.rate_hz, diagnostics.repeated_timestamp_fraction
    pressure, tilt = diagnostics.pressure_range, diagnostics.tilt_range_degrees
    points = tr("{0:,} of ink, {1:,} in the air").format(len(x), len(signature) - len(x))
    width, height = format_significant(np.ptp(x)), format_significant(np.ptp(y))
    size = f"{width} × {height} {get_length_unit(signature)}"
    details = signature.details.items()
    return [
        (tr("Duration"), not_recorded if signature.t is None else f"{signature.duration:.2f} s"),
        (tr("Strokes"), f"{len(np.unique(signature.stroke[pen_down])):,}"),
        (tr("Points"), points),
        (tr("Size"), size),
        (tr("Rate"), not_recorded if rate is None else f"{rate:.0f} Hz"),
        (
            tr("Repeated stamps"),
            not_recorded if repeated_fraction is None else format_percent(repeated_fraction),
        ),
        (tr("Pressure"), "{:.0%} – {:.0%}".format(*pressure) if pressure else not_recorded),
        (tr("Tilt"), "{:.0f}° – {:.0f}°".format(*tilt) if tilt else not_recorded),
        (tr("Device"), signature.device or tr("Unknown")),
        *((key.replace("_", " ").capitalize(), text) for key, text in details if key != "unit"),
    ]


@dataclass(frozen=True, repr=False)
class TimelineEvent:
    """A staff decision about a signer, formatted for display."""

    title: str
    byline: str
    note: str


def format_byline(record: Record) -> str:
    """Return the time, the author and, if it was recorded, the kiosk of `record`."""
    names = filter(None, (record.created_by.name, record.kiosk_name))
    return " · ".join((format_datetime(record.created_at), *map(isolate_bidi, names)))


def list_timeline_events(
    history: SignerHistory, other_retirements: Sequence[EnrolmentRetirement]
) -> list[TimelineEvent]:
    """Return the findings, checks and other staff decisions in `history`, newest first.

    `other_retirements` are the records that set aside the other signers of a conflict.
    """
    records = sorted((*history.records, *other_retirements), key=lambda record: record.sort_key)
    described = ((record, _describe_record(record, history)) for record in reversed(records))
    return [
        TimelineEvent(texts[0], format_byline(record), texts[1])
        for record, texts in described
        if texts
    ]


def _describe_record(record: Record, history: SignerHistory) -> tuple[str, str] | None:
    """Return the title and note of `record`, or None if the timeline omits its type."""
    match record:
        case ReviewFinding():
            return format_verdict(record.verdict), record.note
        case IdCheck():
            details = "\n".join(filter(None, (record.note, _format_purpose(record.purpose))))
            return tr("ID check: {0}").format(format_id_check(record)), details
        case Attempt(purpose=Purpose()):
            return format_outcome(record), _format_purpose(record.purpose)
        case Lockout():
            return tr("Locked after repeated rejections"), ""
        case Unlock():
            return tr("Unlocked"), record.note
        case Suspension():
            return tr("Suspended"), record.note
        case Resumption():
            return tr("Resumed"), record.note
        case FraudMark() | FraudMarkWithdrawal():
            return _format_fraud_title(record, history), record.note
        case SignerLabel():
            return _describe_rename(record, history)
        case EnrolmentRetirement():
            return tr("Conflict resolved"), _format_resolution(record, history)
    return None


def _format_resolution(retirement: EnrolmentRetirement, history: SignerHistory) -> str:
    """Return what `retirement`, of this signer or of another, did to `history`."""
    if history.is_reinstatement(retirement):
        return tr("An enrolment that had been set aside is in force again.")
    for enrolment in history.get_records(Enrolment):
        if enrolment.id in retirement.supersedes:
            text = tr("This signer's enrolment of {0} was set aside.")
            return text.format(format_datetime(enrolment.created_at))
    return tr("Another enrolment with this reference was set aside.")


def _format_fraud_title(record: FraudMark | FraudMarkWithdrawal, history: SignerHistory) -> str:
    """Return the title of `record`, with the time of its attempt unless a restore lost that."""
    is_mark = isinstance(record, FraudMark)
    title = tr("Marked as fraud") if is_mark else tr("Fraud mark withdrawn")
    for attempt in history.get_records(Attempt):
        if attempt.id == record.attempt_id:
            return tr("{0}: the attempt of {1}").format(title, format_datetime(attempt.created_at))
    return title


def _describe_rename(label: SignerLabel, history: SignerHistory) -> tuple[str, str] | None:
    """Return the title and the old and new values of `label`, or None if it is the first."""
    labels = history.get_records(SignerLabel)
    old_labels = [other for other in labels if other.id in label.supersedes]
    if not (old_labels := old_labels or labels[: labels.index(label)]):
        return None
    note = tr("From {0} to {1}").format(format_signer(old_labels[-1]), format_signer(label))
    return tr("Renamed"), note


def list_previous_labels(history: SignerHistory) -> list[str]:
    """Return each former customer reference and name of `history` once, oldest first."""
    labels = dict.fromkeys(map(format_signer, history.get_records(SignerLabel)))
    return [label for label in labels if label != format_signer(history.label)]


def list_purpose_properties(purpose: Purpose | None) -> list[tuple[str, str]]:
    """Return a (name, value) pair for each field of `purpose` that was given."""
    purpose = purpose or Purpose()
    properties = (
        (tr("Purpose"), purpose.text),
        (tr("Transaction ID"), purpose.transaction_id),
        (tr("Document SHA-256"), purpose.document_sha256),
    )
    return [(name, value) for name, value in properties if value]


def _format_purpose(purpose: Purpose | None) -> str:
    return "\n".join(f"{name}: {value}" for name, value in list_purpose_properties(purpose))


def list_template_properties(version: TemplateVersion) -> list[tuple[str, str]]:
    """Return (name, value) pairs on the enrolment of the template `version`."""
    enrolment, consent = version.enrolment, version.enrolment.consent
    counts = tr("{0} from the enrolment, {1} added later")
    source = tr("Signed at the kiosk") if enrolment.live else tr("Read from files")
    consent_text = tr("Taken elsewhere, recorded on {0}: “{1}”").format(
        format_datetime(consent.given_at), isolate_bidi(consent.text)
    )
    if consent.version is not None:
        consent_format = tr("Wording {0} ({1}), given on {2}")
        consent_text = consent_format.format(
            consent.version, consent.language, format_datetime(consent.given_at)
        )
    properties = [
        (tr("Enrolled"), format_byline(enrolment)),
        (
            tr("Signatures"),
            counts.format(len(version.sample_ids), len(version.adaptation_sample_ids)),
        ),
        (tr("Source"), source),
        (tr("ID check"), tr("Confirmed") if enrolment.id_check_id else tr("Unchecked")),
        (tr("Consent"), consent_text),
        (tr("Signer's choice"), format_choice(enrolment.advice_response)),
    ]
    if enrolment.restart_count:
        properties.append((tr("Signatures given up"), str(enrolment.restart_count)))
    if enrolment.approved_by is not None:
        properties.append((tr("Risk approved by"), enrolment.approved_by.name))
    return properties
