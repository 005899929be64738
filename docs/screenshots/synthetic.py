"""A grid of synthetic signatures: a row for each style, with two genuine ones and a forgery."""

import numpy as np
from PySide6.QtCore import QLineF, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPen, QPixmap
from PySide6.QtWidgets import QLabel

from docs.screenshots.recorder import ScreenshotRecorder
from signenrol.synthetic.layout import SignatureStyle
from signenrol.synthetic.signer import SyntheticSigner

_SEEDS_BY_STYLE = {
    SignatureStyle.FULL_NAME: 45,
    SignatureStyle.SURNAME: 58,
    SignatureStyle.PARAPH: 65,
}
_HEADINGS = ("Synthetic signer", "Another day", "Synthetic forger")
_CELL_WIDTH_PX, _CELL_HEIGHT_PX, _HEADER_HEIGHT_PX = 420, 170, 56


def take_screenshots(recorder: ScreenshotRecorder) -> None:
    """Save the grid."""
    image = QImage(
        3 * _CELL_WIDTH_PX, _HEADER_HEIGHT_PX + 3 * _CELL_HEIGHT_PX + 16, QImage.Format.Format_RGB32
    )
    image.fill(Qt.GlobalColor.white)
    with QPainter(image) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        font = painter.font()
        font.setPixelSize(20)
        painter.setFont(font)
        painter.setPen(QColor("#555d6b"))
        for column, heading in enumerate(_HEADINGS):
            heading_rect = QRectF(column * _CELL_WIDTH_PX, 0, _CELL_WIDTH_PX, _HEADER_HEIGHT_PX)
            painter.drawText(heading_rect, Qt.AlignmentFlag.AlignCenter, heading)
        for row, (style, seed) in enumerate(_SEEDS_BY_STYLE.items()):
            signer = SyntheticSigner(seed, style, rate_hz=400)
            signatures = (
                signer.generate_genuine(0),
                signer.generate_genuine(0, session=1),
                signer.generate_forgery(0),
            )
            for column, signature in enumerate(signatures):
                _draw_signature(
                    painter,
                    signature,
                    (column + 0.5) * _CELL_WIDTH_PX,
                    _HEADER_HEIGHT_PX + (row + 0.5) * _CELL_HEIGHT_PX,
                )
    label = QLabel()
    label.setPixmap(QPixmap.fromImage(image))
    label.setFixedSize(image.size())
    recorder.save_screenshot("synthetic-signers", label)


def _draw_signature(painter, signature, centre_x, centre_y):
    scale = 0.84 * min(_CELL_WIDTH_PX / np.ptp(signature.x), _CELL_HEIGHT_PX / np.ptp(signature.y))
    x = centre_x + scale * (signature.x - signature.x.min() - np.ptp(signature.x) / 2)
    y = centre_y + scale * (signature.y - signature.y.min() - np.ptp(signature.y) / 2)
    pen = QPen(QColor("#14285a"))
    pen.setCapStyle(Qt.PenCapStyle.RoundCap)
    for k in np.flatnonzero(signature.pen_down[1:] & signature.pen_down[:-1]):
        pen.setWidthF(0.6 + 2.4 * signature.pressure[k])
        painter.setPen(pen)
        painter.drawLine(QLineF(x[k], y[k], x[k + 1], y[k + 1]))
