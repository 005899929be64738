"""Writes the PDF report. It can run on any thread once a Qt application exists."""

import sys
from datetime import datetime
from importlib.metadata import version
from pathlib import Path
from uuid import UUID

from PySide6.QtCore import QCoreApplication
from PySide6.QtGui import QGuiApplication

from signenrol.domain.records import Suspension
from signenrol.files import write_atomically
from signenrol.services.review import (
    ReportData,
    find_audit_number,
    load_report_data,
    log_report_export,
)
from signenrol.services.session import Session
from signenrol.ui.common.branding import PRODUCT_NAME
from signenrol.ui.common.formatting import format_datetime, isolate_bidi
from signenrol.ui.common.record_details import list_previous_labels
from signenrol.ui.common.record_labels import list_status_flags, tr
from signenrol.ui.pdf.attempt_sections import (
    add_capture,
    add_comparison,
    add_measurements,
    add_result,
    format_note,
)
from signenrol.ui.pdf.document import TITLE, PdfDocument
from signenrol.ui.pdf.sections import (
    add_attempts,
    add_calibration,
    add_disclaimer,
    add_findings,
    add_template,
)


def create_headless_application() -> QCoreApplication:
    """Return a Qt application, which fonts need. On Linux it is offscreen, to need no display."""
    platform = ["-platform", "offscreen"] if sys.platform == "linux" else []
    return QGuiApplication.instance() or QGuiApplication([PRODUCT_NAME, *platform])


def write_report(session: Session, signer_id: UUID, attempt_id: UUID | None, path: Path) -> None:
    """Write a report to `path` on `attempt_id` or, if that is None, on the current template."""
    session.require_export_allowed(path)
    data = load_report_data(session, signer_id, attempt_id)
    audit_number = None
    if data.dispute is not None:
        audit_number = find_audit_number(session, signer_id, data.dispute.attempt)
    content = _render_report(data, session.account.name, audit_number)
    log_report_export(session, data)  # First, so that every report is in the audit log.
    write_atomically(path, content)


def _render_report(data: ReportData, author: str, audit_number: int | None) -> bytes:
    """Return the PDF of `data` by `author`. `audit_number` is that of the disputed attempt."""
    dispute, now = data.dispute, datetime.now().astimezone()
    title = tr("Signature comparison report") if dispute else tr("Template report")
    created_format = tr("{0} · {1} · times are local, now UTC{2:%z}")
    document = PdfDocument(title)
    document.add_paragraph(title, TITLE)
    document.add_properties(
        [
            (tr("Signer"), data.signer.name),
            (tr("Reference"), data.signer.customer_reference),
            (tr("Earlier names"), "\n".join(list_previous_labels(data.history))),
            (tr("Status today"), ", ".join(flag for flag, _ in list_status_flags(data.signer))),
            *(
                (tr("Suspended"), format_note(suspension))
                for suspension in data.history.get_active_records(Suspension)
            ),
            (
                tr("Report made"),
                created_format.format(format_datetime(now), isolate_bidi(author), now),
            ),
            (tr("Report made with"), f"{PRODUCT_NAME} {version('signenrol')}"),
        ]
    )
    if dispute is None:
        add_template(document, data)
        add_disclaimer(document)
        add_calibration(document, data)
    else:
        add_result(document, data, dispute, audit_number)
        add_disclaimer(document)
        add_calibration(document, data)
        add_comparison(document, data, dispute)
        add_measurements(document, data, dispute)
        add_capture(document, dispute)
        add_template(document, data)
    add_attempts(document, data)
    add_findings(document, data)
    footer = tr("{0} report on {1} · Contains biometric data: keep it safe · Page {2} of {3}")
    subject_id = data.template_version.id if dispute is None else dispute.attempt.id
    return document.render_pdf(
        lambda page, page_count: footer.format(PRODUCT_NAME, subject_id, page, page_count)
    )
