"""The illustrated panel beside the login steps."""

import math
from itertools import pairwise

from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QFrame, QWidget

from signenrol.ui.common.branding import create_wordmark
from signenrol.ui.common.labels import Label
from signenrol.ui.common.layout import SMALL_GAP_PX, STRETCH, create_column
from signenrol.ui.common.theme import DARK_COLOURS

_PANEL_WIDTH_PX, _PANEL_MARGIN_PX, _LOGO_SIZE_PX = 420, 44, 48
_CURVE_HEIGHT_PX = 190
_CURVE_SEGMENT_COUNT = 420
_CURVE_LOOP_COUNT = 5.3


class BrandPanel(QFrame):
    """Shows the product name, a decorative curve and a product description."""

    def __init__(self) -> None:
        super().__init__()
        self.setProperty("role", "sidebar")
        self.setFixedWidth(_PANEL_WIDTH_PX)
        tagline = Label(self.tr("A signature is more than its shape."), "heading")
        description = self.tr(
            "Enrol and verify handwritten signatures by how the pen moves. "
            "Every name and signature is stored encrypted."
        )
        self.setLayout(
            create_column(
                create_wordmark(_LOGO_SIZE_PX, "title"),
                STRETCH,
                _DecorativeCurve(),
                STRETCH,
                tagline,
                Label(description, "muted"),
                gap=SMALL_GAP_PX,
                margin=_PANEL_MARGIN_PX,
            )
        )


class _DecorativeCurve(QWidget):
    """Slanted loops of decaying size, wider on downstrokes. It is no person's signature."""

    def __init__(self) -> None:
        super().__init__()
        self.setFixedHeight(_CURVE_HEIGHT_PX)

    def paintEvent(self, event: QPaintEvent) -> None:
        pen = QPen(QColor(DARK_COLOURS.info), 1, Qt.PenStyle.SolidLine, Qt.PenCapStyle.RoundCap)
        points = [
            self._compute_point(index / _CURVE_SEGMENT_COUNT)
            for index in range(_CURVE_SEGMENT_COUNT + 1)
        ]
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for start, end in pairwise(points):
                pen.setWidthF(2.6 + 1.5 * math.tanh((end.y() - start.y()) / 3))
                painter.setPen(pen)
                painter.drawLine(start, end)
            painter.setPen(QColor(DARK_COLOURS.outline))
            painter.drawLine(self.rect().bottomLeft(), self.rect().bottomRight())

    def _compute_point(self, fraction: float) -> QPointF:
        """Return the point at `fraction` (0 to 1) of the curve, in widget coordinates."""
        angle = 2 * math.pi * _CURVE_LOOP_COUNT * fraction
        amplitude = (
            math.exp(-2.2 * fraction) * (1 + 0.45 * math.cos(angle / 2 - 1.5)) * (1 - fraction**6)
        )
        height = amplitude * (1 - math.cos(angle)) * 0.33 + 0.2 * fraction**8
        x = 0.02 + 0.9 * fraction + 0.105 * amplitude**0.6 * math.sin(angle) + 0.16 * height
        return QPointF(x * self.width(), (0.86 - height) * self.height())
