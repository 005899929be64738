"""Shows the signer what they sign for."""

from PySide6.QtCore import QEvent, QMarginsF, QObject, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QWidget

from signenrol.ui.common.labels import Label
from signenrol.ui.common.layout import GAP_PX
from signenrol.ui.common.theme import get_theme

_PADDING = QMarginsF(GAP_PX, 0, GAP_PX, 0)
_CORNER_RADIUS_PX = 10
_ALIGNMENT = Qt.AlignmentFlag.AlignCenter.value
# In order of preference: a word is broken only if it is wider than the panel.
_WRAP_FLAGS = (Qt.TextFlag.TextWordWrap.value, Qt.TextFlag.TextWrapAnywhere.value)


class PurposePanel(Label):
    """Covers `parent`, and shows all of its text there, in a smaller font if necessary.

    It is in no layout, because a smaller signing area changes how people sign.
    """

    def __init__(self, parent: QWidget) -> None:
        super().__init__("", "lead")
        self.setParent(parent)
        parent.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if isinstance(event, QResizeEvent):
            self.resize(event.size())
        return False

    def compute_text_layout(self) -> tuple[QFont, int]:
        """Return the largest font at which the text fits, and the flags to draw it with."""
        bounds, font = QRectF(self.rect()) - _PADDING, QFont(self.font())
        font.setWeight(QFont.Weight.DemiBold)
        for size_px in range(self.fontInfo().pixelSize(), 0, -1):
            font.setPixelSize(size_px)
            for wrap_flag in _WRAP_FLAGS:
                flags = _ALIGNMENT | wrap_flag
                size = QFontMetricsF(font).boundingRect(bounds, flags, self.text()).size()
                if size.width() <= bounds.width():
                    break
            if size.height() <= bounds.height():
                break
        return font, flags

    def paintEvent(self, event: QPaintEvent) -> None:
        colours, (font, flags) = get_theme().colours, self.compute_text_layout()
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(colours.info_soft))
            painter.drawRoundedRect(self.rect(), _CORNER_RADIUS_PX, _CORNER_RADIUS_PX)
            painter.setPen(QColor(colours.text))
            painter.setFont(font)
            painter.setLayoutDirection(Qt.LayoutDirection.LayoutDirectionAuto)
            painter.drawText(QRectF(self.rect()) - _PADDING, flags, self.text())
