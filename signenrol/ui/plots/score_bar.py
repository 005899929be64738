"""A score against its threshold, in the window or in a PDF."""

from PySide6.QtCore import QCoreApplication, QLineF, QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QFontMetricsF, QPainter, QPaintEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from signenrol.domain.scores import format_score
from signenrol.ui.common.theme import ColourScheme, get_theme
from signenrol.ui.plots.fonts import create_small_font
from signenrol.ui.plots.strokes import create_round_pen, paint_marker

SCORE_BAR_HEIGHT_PX = 58
_LINE_HEIGHT_PX, _TRACK_PX = 18, 10
_MIN_HALF_RANGE = 40.0  # in score points; covers most genuine scores
_RANGE_MARGIN_FACTOR = 1.15  # keeps an extreme score off the end of the track


def paint_score_bar(
    painter: QPainter, bounds: QRectF, score: float, threshold: float, colours: ColourScheme
) -> None:
    """Paint `score` on a scale centred on `threshold`. Scores to the left of it match."""
    translate = QCoreApplication.translate
    left, right = bounds.left() + _TRACK_PX / 2, bounds.right() - _TRACK_PX / 2
    middle, y = bounds.center().x(), bounds.center().y()
    for end, colour in ((left, colours.success), (right, colours.error)):
        tint = QColor(colour)
        tint.setAlphaF(0.3)
        painter.setPen(create_round_pen(tint, _TRACK_PX))
        painter.drawLine(
            QLineF(end, y, middle + (_TRACK_PX if end > middle else -_TRACK_PX) * 0.8, y)
        )
    painter.setPen(create_round_pen(colours.text, 2))
    painter.drawLine(QLineF(middle, y - _TRACK_PX + 2, middle, y + _TRACK_PX - 2))
    half_range = max(_MIN_HALF_RANGE, abs(score - threshold) * _RANGE_MARGIN_FACTOR)
    x = middle + (score - threshold) / half_range * (right - middle)
    paint_marker(painter, QPointF(x, y), colours.text, colours.surface)

    def paint_text(text: str, centre: float, top: float, colour: str, bold: bool = False) -> None:
        painter.setFont(create_small_font(bold))
        width = QFontMetricsF(painter.font(), painter.device()).horizontalAdvance(text) + 2
        start = min(max(centre - width / 2, bounds.left()), bounds.right() - width)
        painter.setPen(QColor(colour))
        painter.drawText(
            QRectF(start, top, width, _LINE_HEIGHT_PX), Qt.AlignmentFlag.AlignCenter, text
        )

    bottom_row = bounds.bottom() - _LINE_HEIGHT_PX
    score_label = translate("ScoreBar", "Score {0}").format(format_score(score))
    threshold_label = translate("ScoreBar", "Threshold {0}").format(format_score(threshold))
    paint_text(score_label, x, bounds.top(), colours.text, bold=True)
    paint_text(threshold_label, middle, bottom_row, colours.text)
    paint_text(translate("ScoreBar", "More alike"), left, bottom_row, colours.muted)
    paint_text(translate("ScoreBar", "Less alike"), right, bottom_row, colours.muted)


class ScoreBar(QWidget):
    """A score bar widget, empty until `show_score` is called."""

    def __init__(self) -> None:
        super().__init__()
        self.values: tuple[float, float] | None = None
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        self.setMinimumWidth(260)
        get_theme().changed.connect(self.update)

    def show_score(self, score: float, threshold: float) -> None:
        """Show `score` against `threshold`."""
        self.values = (score, threshold)
        name = self.tr("Score {0} against a threshold of {1}")
        self.setAccessibleName(name.format(format_score(score), format_score(threshold)))
        self.update()

    def sizeHint(self) -> QSize:
        return QSize(320, SCORE_BAR_HEIGHT_PX)

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.values is not None:
            with QPainter(self) as painter:
                painter.setRenderHint(QPainter.RenderHint.Antialiasing)
                paint_score_bar(painter, QRectF(self.rect()), *self.values, get_theme().colours)
