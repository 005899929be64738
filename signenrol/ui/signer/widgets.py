"""Controls of the signer view: pen buttons, the hint bar and the sample indicator."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QEvent, QRectF, QSize, Qt, Signal
from PySide6.QtGui import (
    QAccessible,
    QAccessibleAnnouncementEvent,
    QColor,
    QPainter,
    QPaintEvent,
    QPen,
    QTabletEvent,
)
from PySide6.QtWidgets import QFrame, QSizePolicy, QWidget

from signenrol.ui.common.buttons import Button
from signenrol.ui.common.icons import IconView
from signenrol.ui.common.labels import Label, TextRole
from signenrol.ui.common.layout import GAP_PX, create_row
from signenrol.ui.common.theme import Severity, get_theme, set_style_properties
from signenrol.ui.signer import phrases
from signenrol.ui.signer.messages import EnrolmentProgress
from signenrol.ui.signer.translation import TextBindings
from signenrol.verifier.constants import FULL_ENROLMENT_SAMPLES

_ICON_SIZE_PX = 26
_HINT_LINE_COUNT = 2

_DOT_DIAMETER_RATIO = 1.9  # relative to the font height
_DOT_BORDER_PX = 2


class HintBar(QFrame):
    """A hint or warning of fixed height, so that longer text cannot move the signing area."""

    def __init__(self, role: TextRole = "lead") -> None:
        super().__init__()
        self._icon = IconView("warning", Severity.WARNING, _ICON_SIZE_PX)
        self._label = Label("", role)
        self._label.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self._layout = create_row(self._icon, (self._label, 1))
        self.setLayout(self._layout)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        self.set_warning(False)

    def set_warning(self, is_warning: bool) -> None:
        """Style the text as a warning, with an icon and a background, or as a plain hint."""
        self.is_warning = is_warning
        self._icon.setVisible(is_warning)
        self._layout.setContentsMargins(GAP_PX * is_warning, 0, GAP_PX * is_warning, 0)
        set_style_properties(self, role="banner" if is_warning else "", severity=Severity.WARNING)

    def set_text(self, text: str) -> None:
        """Show `text`, and announce it to screen readers."""
        self._label.setText(text)
        QAccessible.updateAccessibility(QAccessibleAnnouncementEvent(self, text))

    def hasHeightForWidth(self) -> bool:
        return False

    def sizeHint(self) -> QSize:
        return QSize(0, _HINT_LINE_COUNT * self._label.fontMetrics().lineSpacing())


class PenButton(Button):
    """A button that either end of the pen can press, even while the barrel button is held."""

    def tabletEvent(self, event: QTabletEvent) -> None:
        event.accept()
        is_inside = self.rect().contains(event.position().toPoint())
        if event.type() is QEvent.Type.TabletPress:
            is_tip = event.button() is Qt.MouseButton.LeftButton
            self.setDown(is_inside and (is_tip or event.pressure() > 0))
        elif event.type() is QEvent.Type.TabletRelease and self.isDown():
            self.setDown(False)
            if is_inside:
                self.click()


class PenToggle(PenButton):
    """A checkable button that is filled while checked, so that hovering cannot resemble it."""

    def __init__(self, text: str, on_click: Callable[[], object], icon: str | None = None) -> None:
        super().__init__(text, on_click, "quiet", icon=icon)
        self.setCheckable(True)
        self.toggled.connect(self._update_kind)

    def _update_kind(self, is_checked: bool) -> None:
        self.set_kind("primary" if is_checked else "quiet")


class SampleIndicator(QWidget):
    """Shows enrolment progress as numbered dots. Clicking a captured sample requests it again."""

    sample_selected = Signal(int)

    def __init__(self, bindings: TextBindings) -> None:
        super().__init__()
        self._dots = [_SampleDot(index + 1) for index in range(FULL_ENROLMENT_SAMPLES)]
        for index, dot in enumerate(self._dots):
            bindings.bind_text(dot.setAccessibleName, phrases.REDO_NUMBER, number=index + 1)
            dot.clicked.connect(partial(self._on_dot_clicked, index))
        self.setLayout(create_row(*self._dots, gap=0))
        self.setLayoutDirection(Qt.LayoutDirection.LeftToRight)  # even among mirrored buttons

    def set_progress(self, progress: EnrolmentProgress) -> None:
        """Fill the dots of captured samples, and outline the current one."""
        for index, dot in enumerate(self._dots):
            dot.is_captured, dot.is_current = (
                index < progress.sample_count,
                index == progress.current_index,
            )
            dot.setEnabled(index <= progress.sample_count and not dot.is_current)
            dot.update()

    def _on_dot_clicked(self, index: int) -> None:
        self.sample_selected.emit(index)


class _SampleDot(PenButton):
    def __init__(self, number: int) -> None:
        super().__init__(str(number))
        self.is_captured = self.is_current = False

    def sizeHint(self) -> QSize:
        diameter = round(self.fontMetrics().height() * _DOT_DIAMETER_RATIO)
        return QSize(diameter, diameter)

    def minimumSizeHint(self) -> QSize:
        return self.sizeHint()

    def paintEvent(self, event: QPaintEvent) -> None:
        colours = get_theme().colours
        if self.is_current:
            border, fill, text_colour = colours.info, colours.info_soft, colours.info
        elif self.is_captured:
            border, fill, text_colour = (colours.accent, colours.accent, colours.on_accent)
        else:
            border, fill, text_colour = colours.sunken, colours.sunken, colours.muted
        radius = min(self.width(), self.height()) / 2 - 2 * _DOT_BORDER_PX
        bounds = QRectF(self.rect())
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(
                QPen(QColor(colours.text if self.hasFocus() else border), _DOT_BORDER_PX)
            )
            painter.setBrush(QColor(fill))
            painter.drawEllipse(bounds.center(), radius, radius)
            painter.setPen(QColor(text_colour))
            painter.drawText(bounds, Qt.AlignmentFlag.AlignCenter, self.text())
