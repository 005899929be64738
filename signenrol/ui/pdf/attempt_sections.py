"""The sections of the PDF report that describe a disputed attempt."""

from signenrol.domain.rates import format_rate
from signenrol.domain.records import FraudMark, Suspension
from signenrol.domain.scores import format_score
from signenrol.services.comparison import list_references
from signenrol.services.measurements import measure_references
from signenrol.services.review import DisputedAttempt, ReportData
from signenrol.signature.hashing import compute_signature_hash
from signenrol.signature.measurements import SignatureMeasurements
from signenrol.ui.common.formatting import (
    format_exact_time,
    isolate_bidi,
)
from signenrol.ui.common.measurement_labels import (
    format_stroke_caption,
    format_stroke_row,
    get_range_caption,
    list_measure_rows,
    list_stroke_titles,
)
from signenrol.ui.common.record_details import (
    format_byline,
    list_capture_properties,
    list_purpose_properties,
)
from signenrol.ui.common.record_labels import (
    format_contributions,
    format_id_check,
    format_level,
    format_outcome,
    format_reference_name,
    format_rejection_reason,
    format_source,
    get_version_number,
    number_attempts,
    tr,
)
from signenrol.ui.common.theme import LIGHT_COLOURS, Severity
from signenrol.ui.pdf.document import MUTED, PdfDocument
from signenrol.ui.pdf.figures import add_alignment, add_charts, add_gallery, add_outcome
from signenrol.ui.plots.alignment import find_numbered_segments, get_path_times
from signenrol.ui.plots.score_bar import SCORE_BAR_HEIGHT_PX, paint_score_bar
from signenrol.verifier.constants import ALGORITHM_VERSION

_PROBE_HEIGHT_PX = 130
_MAX_LISTED_STROKES = 20


def add_result(
    document: PdfDocument, data: ReportData, dispute: DisputedAttempt, audit_number: int | None
) -> None:
    """Add the attempt's recorded result, and its `audit_number` if known. Nothing is recomputed."""
    attempt, check = dispute.attempt, dispute.id_check
    document.add_heading(tr("The result of that day"))
    fraud_marks = [
        mark for mark in data.history.get_active_records(FraudMark) if mark.attempt_id == attempt.id
    ]
    outcome = tr("{0}, and later marked as fraud") if fraud_marks else "{0}"
    severity = Severity.SUCCESS if attempt.accepted and not fraud_marks else Severity.ERROR
    add_outcome(document, outcome.format(format_outcome(attempt)), severity)
    document.add_space(10)
    document.add_figure(
        SCORE_BAR_HEIGHT_PX,
        lambda painter, box: paint_score_bar(
            painter, box, attempt.score, attempt.threshold, LIGHT_COLOURS
        ),
    )
    document.add_space(10)
    errors = data.operating_points[attempt.level]
    rates = tr("{0} of skilled forgeries accepted, {1} of genuine signatures rejected")
    rule = tr("{0}, at the {1} level. A score above it does not match.")
    id_check_text = format_id_check(check)
    if check is not None:
        id_check_text += (
            f" · {format_byline(check)}\n{isolate_bidi(check.note) if check.note else ''}"
        )
    audit_text = tr("Not in this store's audit trail")
    if audit_number is not None:
        audit_text = tr("No. {0} in the store that recorded the attempt").format(audit_number)
    properties = [
        *((tr("Marked as fraud"), format_note(mark)) for mark in fraud_marks),
        *list_purpose_properties(attempt.purpose),
        (tr("Time"), format_exact_time(attempt.created_at)),
        (tr("Compared"), format_byline(attempt)),
        (tr("Source"), format_source(attempt.live)),
        (tr("Score"), format_score(attempt.score)),
        (
            tr("Threshold"),
            rule.format(format_score(attempt.threshold), format_level(attempt.level).lower()),
        ),
        (
            tr("Errors at that threshold"),
            rates.format(
                format_rate(errors.false_accept_rate), format_rate(errors.false_reject_rate)
            ),
        ),
        (tr("Main cause"), format_rejection_reason(attempt)),
        (tr("Points added"), format_contributions(attempt)),
        (tr("ID check by staff"), id_check_text),
        (
            tr("Template"),
            tr("Version {0}").format(get_version_number(data.history, data.template_version)),
        ),
        (tr("Verifier"), tr("Algorithm version {0}").format(attempt.algorithm_version)),
        (tr("Attempt"), tr("No. {0:,}").format(number_attempts(data.history)[attempt.id])),
        (tr("Attempt ID"), str(attempt.id)),
        (tr("Signature SHA-256"), compute_signature_hash(dispute.probe)),
        (tr("Audit entry"), audit_text),
    ]
    document.add_properties(properties)
    nearest_index = dispute.result.comparison.nearest_index
    reference = list_references(data.template)[nearest_index]
    caption = tr("The nearest reference: {0}").format(
        format_reference_name(data.template_version, nearest_index)
    )
    document.add_space(10)
    signatures = [(tr("The signature in question"), dispute.probe), (caption, reference)]
    add_gallery(document, signatures, 2, _PROBE_HEIGHT_PX)


def add_comparison(document: PdfDocument, data: ReportData, dispute: DisputedAttempt) -> None:
    """Add the alignment of the probe with its nearest reference, and the charts of their motion."""
    comparison = dispute.result.comparison
    alignment = comparison.alignment
    document.add_heading(tr("Where the signatures differ"))
    second = format_reference_name(data.template_version, comparison.nearest_index)
    add_alignment(document, alignment, tr("The signature in question"), second)
    text = tr(
        "Both are turned and scaled as the verifier lays them. Of their corresponding places, "
        "{0:.0%} differ clearly in position, direction, speed or acceleration. Two genuine "
        "signatures also differ in places, and the score weighs all the references."
    )
    document.add_paragraph(text.format(alignment.mismatch_mask.mean()), MUTED)
    if dispute.attempt.algorithm_version != ALGORITHM_VERSION:
        version_note = tr("A later version of the verifier drew this picture than gave the score.")
        document.add_paragraph(version_note, MUTED)
    times = get_path_times(alignment, 0)
    time_format = tr("{0}: {1:.2f} to {2:.2f} s").replace(" ", "\N{NO-BREAK SPACE}")
    segments = enumerate(find_numbered_segments(alignment), 1)
    if time_ranges := [
        time_format.format(number, *times[segment][[0, -1]]) for number, segment in segments
    ]:
        document.add_properties([(tr("When, in the signature"), "; ".join(time_ranges))])
    document.add_heading(tr("How the pen moved"))
    add_charts(document, alignment, tr("The signature in question"), second)


def add_measurements(document: PdfDocument, data: ReportData, dispute: DisputedAttempt) -> None:
    """Add the probe's measures against the references' range, and its first strokes."""
    probe = SignatureMeasurements.from_signature(dispute.probe)
    document.add_heading(tr("Measurements against the references"))
    titles = (tr("Measure"), tr("In question"), tr("Range of the references"), tr("Position"))
    rows = list_measure_rows(probe, [*measure_references(data.template).values()])
    document.add_table([*zip(titles, (0.32, 0.2, 0.3, 0.18), strict=True)], rows)
    document.add_space(5)
    document.add_paragraph(get_range_caption(), MUTED)
    document.add_heading(tr("Strokes of the signature in question"))
    stroke_titles, caption = list_stroke_titles(), format_stroke_caption(probe)
    if len(probe.strokes) > _MAX_LISTED_STROKES:
        caption += " " + tr("The first {0} of {1:,}.").format(
            _MAX_LISTED_STROKES, len(probe.strokes)
        )
    stroke_rows = map(format_stroke_row, probe.strokes[:_MAX_LISTED_STROKES])
    document.add_table([(title, 1 / len(stroke_titles)) for title in stroke_titles], stroke_rows)
    document.add_space(5)
    document.add_paragraph(caption, MUTED)


def format_note(record: Suspension | FraudMark) -> str:
    """Return the time and author of `record`, and its reason on the next line."""
    return f"{format_byline(record)}\n{isolate_bidi(record.note)}"


def add_capture(document: PdfDocument, dispute: DisputedAttempt) -> None:
    """Add the capture properties of the probe."""
    document.add_heading(tr("How the signature was captured"))
    document.add_properties(list_capture_properties(dispute.probe))
