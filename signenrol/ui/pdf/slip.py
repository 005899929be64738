"""The one-page slip that shows a receipt to people."""

import re
from functools import partial
from pathlib import Path

import segno
from PySide6.QtCore import QCoreApplication, QRectF, Qt
from PySide6.QtGui import QPainter, QPainterPath

from signenrol.domain.api_protocol import VisitOutcome
from signenrol.domain.receipt import Receipt
from signenrol.files import OutputKind, check_overwrite, write_atomically
from signenrol.ui.common.branding import PRODUCT_NAME
from signenrol.ui.common.formatting import format_exact_time
from signenrol.ui.pdf.document import MUTED, TITLE, PdfDocument, TextStyle

translate = QCoreApplication.translate

_JWS_STYLE = TextStyle(8)  # the longest receipt still fits on the page
_JWS_LINE_PATTERN = re.compile(".{0,115}[^-]|-+")  # PDF readers drop a hyphen that ends a line
_QR_SIZE_PX = 260
_MAX_QR_LENGTH = 1800  # characters; a denser code would not scan at this size


def format_outcome(outcome: VisitOutcome) -> str:
    """Return `outcome` as a sentence fragment for staff and customers."""
    return {
        VisitOutcome.MATCH: translate("Slip", "The signature matches"),
        VisitOutcome.NO_MATCH: translate("Slip", "No match"),
        VisitOutcome.CONFIRMED_BY_ID: translate("Slip", "Identity confirmed by ID"),
        VisitOutcome.ENROLLED: translate("Slip", "Signature enrolled"),
    }[outcome]


def create_slip(receipt: Receipt, signer_name: str) -> PdfDocument:
    """Return the slip of `receipt`, for the signer called `signer_name`."""
    claims = receipt.claims
    title = translate("Slip", "Signature receipt")
    document = PdfDocument(title)
    document.add_paragraph(title, TITLE)
    document.add_heading(format_outcome(claims.outcome))
    document.add_properties(
        [
            (translate("Slip", "Customer"), signer_name),
            (translate("Slip", "Reference"), claims.reference),
            (translate("Slip", "Purpose"), claims.purpose or ""),
            (translate("Slip", "Transaction ID"), claims.transaction_id or ""),
            (translate("Slip", "Time"), format_exact_time(claims.time)),
            (translate("Slip", "Kiosk"), claims.kiosk),
            (translate("Slip", "Operator"), claims.operator),
            (translate("Slip", "Document SHA-256"), claims.document_sha256 or ""),
            (translate("Slip", "Signature SHA-256"), claims.signature_sha256 or ""),
            (translate("Slip", "Audit entry"), str(claims.audit_entry)),
            (translate("Slip", "Software"), f"{PRODUCT_NAME} {claims.software_version}"),
        ]
    )
    document.add_heading(translate("Slip", "Digital receipt"))
    instruction = translate(
        "Slip",
        "To check this slip, copy the text below, or scan its code, into a file and run "
        "“signenrol verify-receipt FILE --key KEYS” with this site’s public keys. "
        "It prints the details that were signed.",
    )
    document.add_paragraph(instruction, MUTED)
    document.add_paragraph("\n".join(_JWS_LINE_PATTERN.findall(receipt.jws)), _JWS_STYLE)
    if len(receipt.jws) <= _MAX_QR_LENGTH:
        document.add_figure(_QR_SIZE_PX, partial(_paint_qr_code, receipt.jws))
    return document


def _paint_qr_code(text: str, painter: QPainter, bounds: QRectF) -> None:
    """Paint `text` as a QR code, with its quiet zone, as high as `bounds`."""
    rows, path = list(segno.make_qr(text).matrix_iter()), QPainterPath()
    for y, row in enumerate(rows):
        for x, is_dark in enumerate(row):
            if is_dark:
                path.addRect(x, y, 1, 1)
    painter.translate(bounds.topLeft())
    painter.scale(bounds.height() / len(rows), bounds.height() / len(rows))
    painter.fillPath(path, Qt.GlobalColor.black)


def write_slip(path: Path, receipt: Receipt, signer_name: str) -> None:
    """Write the slip of `receipt` to `path` as a PDF."""
    check_overwrite(path, OutputKind.PDF)
    write_atomically(path, create_slip(receipt, signer_name).render_pdf(lambda *_: ""))
