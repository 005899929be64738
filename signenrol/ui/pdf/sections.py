"""The sections that the template report and the attempt report share."""

from signenrol.domain.rates import list_rate_rows
from signenrol.domain.records import Attempt
from signenrol.domain.scores import format_score
from signenrol.services.comparison import Capabilities, list_references
from signenrol.services.review import ReportData
from signenrol.ui.common.formatting import (
    format_date,
    format_datetime,
    isolate_bidi,
)
from signenrol.ui.common.record_details import (
    list_template_properties,
    list_timeline_events,
)
from signenrol.ui.common.record_labels import (
    format_category,
    format_cause,
    format_change_reason,
    format_marked_outcome,
    format_sample_caption,
    format_source,
    get_version_number,
    list_level_titles,
    number_attempts,
    tr,
)
from signenrol.ui.pdf.document import BODY, BODY_WIDTH_PX, MUTED, STRONG, PdfDocument
from signenrol.ui.pdf.figures import add_gallery
from signenrol.verifier.constants import SecurityLevel

_SAMPLE_HEIGHT_PX = 78
_MAX_LISTED_ATTEMPTS = 30  # about a page


def add_template(document: PdfDocument, data: ReportData) -> None:
    """Add the template's properties, quality and references."""
    version = data.template_version
    assessment = data.template_version.assessment
    recorded_quality = assessment.recorded_quality if data.dispute else None
    quality = recorded_quality or data.template.quality
    document.add_heading(tr("The template of that day") if data.dispute else tr("Template"))
    version_text = tr("{0} of {1}: {2} on {3}").format(
        get_version_number(data.history, version),
        len(data.history.template_versions),
        format_change_reason(data.history, version).lower(),
        format_datetime(version.record.created_at),
    )
    # An attempt report gives the recorded category; a template report gives the current one.
    category = format_category(assessment.category if data.dispute else data.signer.category)
    entropy = tr("{0:.2f} bit/s: {1}. Lower is better.")
    if assessment.provisional:
        entropy = tr("{0:.2f} bit/s: {1}, provisionally. Lower is better.")
    document.add_properties(
        [
            (tr("Version"), version_text),
            *list_template_properties(version),
            (tr("Personal Entropy"), entropy.format(assessment.entropy, category.lower())),
            (tr("Complexity"), f"{assessment.complexity:.0f}"),
            (tr("Variability"), f"{assessment.variability:.2f}"),
            (tr("Advice for the signer"), " ".join(advice.message for advice in quality.advice)),
            (tr("Template ID"), str(version.id)),
        ]
    )
    document.add_space(10)
    references = enumerate(list_references(data.template))
    captioned = [
        (format_sample_caption(version, quality, index), signature)
        for index, signature in references
    ]
    add_gallery(document, captioned, 4, _SAMPLE_HEIGHT_PX)


def add_attempts(document: PdfDocument, data: ReportData) -> None:
    """Add a table of the signer's latest attempts."""
    attempts = data.history.get_records(Attempt)[::-1]
    document.add_heading(tr("Attempts"))
    if not attempts:
        document.add_paragraph(tr("No signature has been compared with this signer's yet."))
        return
    if len(attempts) > _MAX_LISTED_ATTEMPTS:
        latest = tr("The latest {0} of {1:,}.").format(_MAX_LISTED_ATTEMPTS, len(attempts))
        document.add_paragraph(latest, MUTED, keep_with_next=True)
    columns = [
        (tr("No."), 0.06),
        (tr("When"), 0.20),
        (tr("Source"), 0.20),
        (tr("Result"), 0.20),
        (tr("Score"), 0.09),
        (tr("Threshold"), 0.12),
        (tr("Main cause"), 0.13),
    ]
    numbers = number_attempts(data.history)
    rows = (
        [
            str(numbers[attempt.id]),
            format_datetime(attempt.created_at),
            format_source(attempt.live),
            format_marked_outcome(data.history, attempt),
            format_score(attempt.score),
            format_score(attempt.threshold),
            format_cause(attempt.cause) if attempt.cause else "",
        ]
        for attempt in attempts[:_MAX_LISTED_ATTEMPTS]
    )
    document.add_table(columns, rows)


def add_findings(document: PdfDocument, data: ReportData) -> None:
    """Add the signer's timeline, if it has any events."""
    if events := list_timeline_events(data.history, data.other_retirements):
        document.add_heading(tr("Findings and checks"))
    for event in events:
        cells = [(event.title, STRONG, BODY_WIDTH_PX / 2), (event.byline, MUTED, BODY_WIDTH_PX / 2)]
        document.add_row(cells)
        if event.note:
            document.add_row([(event.note, BODY, BODY_WIDTH_PX)])
        document.add_space(5)


def add_calibration(document: PdfDocument, data: ReportData) -> None:
    """Add the calibration's source and its error rates at each security level."""
    source, rule, dispute = data.calibration.source, data.calibration.rule, data.dispute
    attempt_heading = tr("The calibration of that day, and its error rates")
    document.add_heading(attempt_heading if dispute else tr("Calibration and error rates"))
    size = tr("{0:,} writers, {1:,} genuine signatures, {2:,} skilled forgeries")
    document.add_properties(
        [
            (tr("Fitted on"), f"{isolate_bidi(source.name)}, {format_date(source.fitted_on)}"),
            (
                tr("Size"),
                size.format(source.writer_count, source.genuine_count, source.forgery_count),
            ),
            (tr("Kind of comparison"), _format_capabilities(data.capabilities)),
            (tr("Fingerprint of the data"), source.fingerprint),
            (tr("Credit"), source.credit),
        ]
    )
    document.add_space(8)
    titles = list_level_titles(dispute.attempt.level if dispute else None)
    columns = [(tr("Level"), 0.28), *((title, 0.24) for title in titles)]
    thresholds = (format_score(rule.get_threshold(level)) for level in SecurityLevel)
    rows = [(tr("Threshold"), *thresholds), *list_rate_rows(data.operating_points)]
    document.add_table(columns, rows)
    document.add_space(5)
    caveat = tr(
        "Measured on writers who were left out of the fitting. These are estimates for people "
        "in general, and may be higher or lower for this signer, this tablet and this kind of "
        "comparison."
    )
    document.add_paragraph(caveat, MUTED)


def add_disclaimer(document: PdfDocument) -> None:
    """Add the statement of what a match does not prove."""
    document.add_heading(tr("What a match does not prove"))
    document.add_bullets(
        [
            tr(
                "A match says that a signature is like those enrolled. It does not prove who "
                "held the pen: some skilled forgeries match."
            ),
            tr(
                "It does not prove that the person who enrolled was who they claimed to be, "
                "nor that anyone read, understood or freely agreed to a document."
            ),
            tr(
                "A signature that does not match is not thereby a forgery. Haste, illness, "
                "age, posture or another pen change genuine signatures."
            ),
            tr(
                "A score is not a probability. This report is a program's record, not the "
                "opinion of a forensic examiner."
            ),
        ]
    )


def _format_capabilities(capabilities: Capabilities) -> str:
    """Return the device and sensor conditions of a comparison."""
    is_same_device = Capabilities.DEVICE in capabilities
    device = tr("The same tablet") if is_same_device else tr("Another or an unknown tablet")
    if Capabilities.TILT in capabilities:
        return tr("{0}, with pressure and tilt").format(device)
    has_pressure = Capabilities.PRESSURE in capabilities
    sensors = tr("{0}, with pressure") if has_pressure else tr("{0}, without pressure")
    return sensors.format(device)
