"""The staff's live copy of a signer view that is on another screen. Its text is in English."""

from PySide6.QtCore import QRect, QRectF, QSizeF, Qt
from PySide6.QtGui import QPainter, QPaintEvent, QTransform
from PySide6.QtWidgets import QSizePolicy, QWidget

from signenrol.ui.capture.canvas import SignatureCanvas
from signenrol.ui.common.buttons import Button
from signenrol.ui.common.labels import Badge, ElidedLabel
from signenrol.ui.common.layout import SMALL_GAP_PX, create_column, create_row, wrap_layout
from signenrol.ui.common.panels import Card, EmptyState
from signenrol.ui.common.small_screens import CompactStack
from signenrol.ui.signer.panes import MessagePane
from signenrol.ui.signer.translation import LANGUAGES, TextBindings
from signenrol.ui.signer.view import SignerView
from signenrol.ui.signer.widgets import HintBar

_MIN_MIRROR_HEIGHT_PX = 100
_DIRTY_MARGIN_PX = 2  # smooth scaling blends neighbouring pixels


class CanvasMirror(QWidget):
    """Paints `canvas` scaled to fit. Both repaint in the same iteration of the event loop."""

    def __init__(self, canvas: SignatureCanvas) -> None:
        super().__init__()
        self._canvas = canvas
        self.setAccessibleName(self.tr("The customer’s signature, as they write it"))
        self.setMinimumHeight(_MIN_MIRROR_HEIGHT_PX)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        canvas.ink_changed.connect(self._on_ink_changed)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            painter.setTransform(self._compute_transform())
            self._canvas.paint_content(painter, QRectF(self._canvas.rect()))

    def _compute_transform(self) -> QTransform:
        """Return the transform from the canvas's coordinates to this widget's."""
        source = QSizeF(self._canvas.size())
        target = source.scaled(QSizeF(self.size()), Qt.AspectRatioMode.KeepAspectRatio)
        scale, margins = target.width() / source.width(), (QSizeF(self.size()) - target) / 2
        return QTransform(scale, 0, 0, scale, margins.width(), margins.height())

    def _on_ink_changed(self, dirty_rect: QRect) -> None:
        if dirty_rect == self._canvas.rect():  # its size may have changed
            self.update()
        elif self.isVisible():
            margin = _DIRTY_MARGIN_PX
            mapped_rect = self._compute_transform().mapRect(dirty_rect)
            self.update(mapped_rect.adjusted(-margin, -margin, margin, margin))


class SignerMonitor(CompactStack):
    """Shows the current pane of `view`. Staff can press its buttons, but cannot give consent."""

    def __init__(self, view: SignerView) -> None:
        super().__init__()
        self._view, pane = view, view.signing_pane
        self._title, self._language_badge = ElidedLabel("", "heading"), Badge()
        self._hint_bar = HintBar("body")
        self._message_pane = MessagePane(TextBindings())
        self._message_card = Card(
            ElidedLabel(self.tr("On the customer’s screen"), "caption"), (self._message_pane, 1)
        )
        self._consent_state = EmptyState(
            "note",
            self.tr("The customer is reading the consent text"),
            self.tr("Only they can agree to it, on their own screen."),
        )
        toolbar = create_row(
            self._title,
            (create_row(self._language_badge, None), 1),
            Button(self.tr("Clear"), pane.discard_signature, icon="clear"),
            Button(self.tr("Done"), pane.done_button.click, icon="tick"),
        )
        self._signing_widget = wrap_layout(
            create_column(toolbar, self._hint_bar, (CanvasMirror(pane.canvas), 1), gap=SMALL_GAP_PX)
        )
        for widget in (self._message_card, self._consent_state, self._signing_widget):
            self.addWidget(widget)
        view.content_changed.connect(self._update_content)
        pane.hint_changed.connect(self._show_hint)
        self._update_content()

    def _update_content(self) -> None:
        view = self._view
        self._title.setText(view.windowTitle())
        self._language_badge.setText(LANGUAGES[view.language])
        if view.message is not None:
            self._message_pane.show_message(view.message)
            self.setCurrentWidget(self._message_card)
        else:
            self.setCurrentWidget(self._signing_widget if view.is_signing else self._consent_state)

    def _show_hint(self, phrase: str, is_warning: bool) -> None:
        self._hint_bar.set_warning(is_warning)
        self._hint_bar.set_text(phrase)
