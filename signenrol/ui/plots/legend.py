"""A one-line legend for figures, in the window or in a PDF."""

from collections.abc import Sequence
from dataclasses import dataclass

from PySide6.QtCore import QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QFontMetricsF, QPainter, QPaintEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from signenrol.ui.common.theme import get_theme
from signenrol.ui.plots.fonts import create_small_font
from signenrol.ui.plots.strokes import create_round_pen

LEGEND_HEIGHT_PX = 22
_SWATCH_PX, _GRADIENT_PX, _TEXT_GAP_PX, _ENTRY_GAP_PX = 20, 84, 7, 18


@dataclass(frozen=True)
class LegendEntry:
    """A swatch and its text.

    The swatch is a line, a gradient of `colours`, or a `symbol` such as "▲".
    """

    text: str
    colours: Sequence[str] = ()
    width: float = 3
    symbol: str = ""

    @property
    def swatch_width(self) -> float:
        """The width of the swatch in pixels."""
        if self.symbol:
            return _SWATCH_PX / 2
        return _GRADIENT_PX if len(self.colours) > 1 else _SWATCH_PX * len(self.colours)


def paint_legend(
    painter: QPainter, bounds: QRectF, entries: Sequence[LegendEntry], colour: str
) -> None:
    """Paint `entries` from left to right, eliding the longest texts to fit `bounds`."""
    painter.setFont(create_small_font())
    metrics = QFontMetricsF(painter.font(), painter.device())
    text_widths = [metrics.horizontalAdvance(entry.text) + 1 for entry in entries]
    available_width = (
        bounds.width()
        - sum(entry.swatch_width + _TEXT_GAP_PX + _ENTRY_GAP_PX for entry in entries)
        + _ENTRY_GAP_PX
    )
    max_width = max(text_widths, default=0.0)
    while (
        max_width > _SWATCH_PX
        and sum(min(text_width, max_width) for text_width in text_widths) > available_width
    ):
        max_width *= 0.95
    left = bounds.left()
    for entry, text_width in zip(entries, text_widths, strict=True):
        _paint_swatch(
            painter, QRectF(left, bounds.top(), entry.swatch_width, bounds.height()), entry
        )
        left += entry.swatch_width + _TEXT_GAP_PX * bool(entry.colours)
        box = QRectF(left, bounds.top(), min(text_width, max_width), bounds.height())
        painter.setPen(QColor(colour))
        text = metrics.elidedText(entry.text, Qt.TextElideMode.ElideMiddle, box.width())
        painter.drawText(box, Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextSingleLine, text)
        left = box.right() + (_ENTRY_GAP_PX if entry.colours else _TEXT_GAP_PX)


def _paint_swatch(painter: QPainter, box: QRectF, entry: LegendEntry) -> None:
    if entry.symbol:
        painter.setPen(QColor(entry.colours[0]))
        painter.drawText(box, Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextDontClip, entry.symbol)
        return
    step = (box.width() - entry.width) / max(len(entry.colours), 1)
    for index, colour in enumerate(entry.colours):
        start = QPointF(box.left() + entry.width / 2 + index * step, box.center().y())
        painter.setPen(create_round_pen(colour, entry.width))
        painter.drawLine(start, start + QPointF(step, 0))


class Legend(QWidget):
    """A legend widget. Its owner sets new entries when the figure or the theme changes."""

    def __init__(self) -> None:
        super().__init__()
        self.entries: Sequence[LegendEntry] = ()
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)

    def show_entries(self, *entries: LegendEntry) -> None:
        """Replace the entries."""
        self.entries = entries
        self.setAccessibleName(", ".join(entry.text for entry in entries))
        self.update()

    def sizeHint(self) -> QSize:
        return QSize(_GRADIENT_PX, LEGEND_HEIGHT_PX)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            paint_legend(painter, QRectF(self.rect()), self.entries, get_theme().colours.muted)
