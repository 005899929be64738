"""Plain-text labels. A default QLabel would render a name such as "<b>" as markup."""

from typing import Literal

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QLabel, QSizePolicy

from signenrol.ui.common.theme import Severity, set_style_properties

TextRole = Literal[
    "display", "title", "heading", "lead", "body", "strong", "muted", "caption", "code"
]


class Label(QLabel):
    """A plain-text label in the text style `role`."""

    def __init__(self, text: str = "", role: TextRole = "body", *, wrap: bool = True) -> None:
        super().__init__()
        self.setTextFormat(Qt.TextFormat.PlainText)
        # AlignAbsolute keeps a right-to-left name at the left edge.
        align = Qt.AlignmentFlag
        self.setAlignment(align.AlignLeft | align.AlignAbsolute | align.AlignVCenter)
        self.setWordWrap(wrap)
        self.setProperty("role", role)
        self.setText(text)

    def align_centre(self) -> Label:
        """Centre the text, and return the label."""
        self.setAlignment(Qt.AlignmentFlag.AlignCenter)
        return self

    def set_severity(self, severity: Severity) -> None:
        """Colour the text according to `severity`."""
        set_style_properties(self, severity=severity)


class ElidedLabel(Label):
    """A single-line label that elides long text, such as a name or path, to fit its width."""

    def __init__(self, text: str = "", role: TextRole = "body") -> None:
        super().__init__(text, role, wrap=False)

    def minimumSizeHint(self) -> QSize:
        return QSize(0, super().minimumSizeHint().height())

    def paintEvent(self, event: QPaintEvent) -> None:
        bounds = self.contentsRect()
        text = self.fontMetrics().elidedText(
            " ".join(self.text().split()), Qt.TextElideMode.ElideRight, bounds.width()
        )
        with QPainter(self) as painter:
            painter.setLayoutDirection(Qt.LayoutDirection.LayoutDirectionAuto)
            painter.drawText(bounds, self.alignment(), text)


class Badge(Label):
    """A short label on a background coloured by `severity`."""

    def __init__(self, text: str = "", severity: Severity = Severity.NEUTRAL) -> None:
        super().__init__(text, wrap=False)
        set_style_properties(self, role="badge", severity=severity)
        self.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)

    def set_status(self, text: str, severity: Severity) -> None:
        """Set `text` and `severity` together."""
        self.setText(text)
        self.set_severity(severity)
