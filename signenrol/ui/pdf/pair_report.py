"""The PDF report on two signers whose enrolments may be one signature."""

from datetime import datetime
from pathlib import Path

from signenrol.domain.scores import format_score
from signenrol.files import write_atomically
from signenrol.services.comparison import align_probe, list_references
from signenrol.services.duplicates import PairScore, log_pair_report_export
from signenrol.services.review import SignerDetails
from signenrol.services.session import Session
from signenrol.ui.common.branding import PRODUCT_NAME
from signenrol.ui.common.formatting import format_datetime, isolate_bidi
from signenrol.ui.common.pair_labels import format_pair_outcome
from signenrol.ui.common.record_details import format_byline
from signenrol.ui.common.record_labels import format_reference_name, list_status_flags, tr
from signenrol.ui.common.theme import Severity
from signenrol.ui.pdf.document import MUTED, TITLE, PdfDocument
from signenrol.ui.pdf.figures import add_alignment, add_charts, add_gallery, add_outcome

_SAMPLES_SHOWN, _COLUMN_COUNT = 8, 4
_SAMPLE_HEIGHT_PX = 78


def write_pair_report(
    session: Session, first: SignerDetails, second: SignerDetails, score: PairScore, path: Path
) -> None:
    """Write a report to `path` on the enrolments of `first` and `second`, which have `score`."""
    session.require_export_allowed(path)
    title, now = tr("Comparison of two enrolments"), datetime.now().astimezone()
    document = PdfDocument(title)
    document.add_paragraph(title, TITLE)
    created = tr("Made {0} · {1} · times are local, now UTC{2:%z}")
    document.add_paragraph(
        created.format(format_datetime(now), isolate_bidi(session.account.name), now), MUTED
    )
    _add_score(document, score)
    for details in (first, second):
        _add_enrolment(document, details)
    _add_comparison(document, first, second)
    footer = tr(
        "{0} report · Contains biometric data of two signers: keep it safe · Page {1} of {2}"
    )
    content = document.render_pdf(lambda page, count: footer.format(PRODUCT_NAME, page, count))
    log_pair_report_export(session, first.signer.id, second.signer.id)
    write_atomically(path, content)


def _add_score(document: PdfDocument, score: PairScore) -> None:
    severity = Severity.WARNING if score.is_match else Severity.NEUTRAL
    add_outcome(document, format_pair_outcome(score), severity)
    document.add_space(10)
    method = tr(
        "Samples of each enrolment were verified against the other. Lower scores are more similar, "
        "and up to {0} counts as one signature. This is advice for a person, not proof of identity "
        "or of fraud: two people can sign alike, and one customer can hold two references."
    )
    document.add_paragraph(method.format(format_score(score.limit)))


def _add_enrolment(document: PdfDocument, details: SignerDetails) -> None:
    signer, version = details.signer, details.history.active_template
    document.add_heading(signer.name)
    document.add_properties(
        [
            (tr("Reference"), signer.customer_reference),
            (tr("Enrolled"), format_byline(version.enrolment)),
            (tr("Status today"), ", ".join(flag for flag, _ in list_status_flags(signer))),
            (tr("Enrolment ID"), str(version.enrolment.id)),
        ]
    )
    document.add_space(6)
    samples = [
        (format_reference_name(version, index), sample)
        for index, sample in enumerate(details.template.samples[:_SAMPLES_SHOWN])
    ]
    add_gallery(document, samples, _COLUMN_COUNT, _SAMPLE_HEIGHT_PX)


def _add_comparison(document: PdfDocument, first: SignerDetails, second: SignerDetails) -> None:
    """Add the alignment of the first reference of `second` with the nearest one of `first`."""
    probe_index = second.template.reference_indices[0]
    nearest = align_probe(first.template, list_references(second.template)[probe_index])
    captions = [
        f"{isolate_bidi(details.signer.customer_reference)} · "
        f"{format_reference_name(details.history.active_template, index)}"
        for details, index in ((second, probe_index), (first, nearest.index))
    ]
    document.add_heading(tr("One sample of each, aligned"))
    add_alignment(document, nearest.alignment, *captions)
    add_charts(document, nearest.alignment, *captions)
