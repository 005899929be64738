"""The full-screen container of the signer view, with fonts scaled to its size."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QCloseEvent, QHideEvent, QKeyEvent, QResizeEvent, QShowEvent
from PySide6.QtWidgets import QDialog, QFrame, QSizePolicy, QStackedWidget, QWidget

from signenrol.ui.common.branding import PRODUCT_NAME
from signenrol.ui.common.context import AppContext
from signenrol.ui.common.layout import MARGIN_PX, SMALL_GAP_PX, STRETCH, create_column, create_row
from signenrol.ui.common.tasks import cancel_tasks
from signenrol.ui.signer.panes import MessagePane
from signenrol.ui.signer.site_branding import BrandingView
from signenrol.ui.signer.translation import TextBindings

_BASE_SIZE_PX = (1060, 600)  # the frame size at which the scale is 1
_MIN_SCALE, _MAX_SCALE = 0.7, 1.8  # from a 5-inch pad to a full-HD pen display
_MIN_CONSENT_FONT_PX = 22  # on a small pad the text scrolls instead of shrinking
_STYLE_TEMPLATE = """
QLabel[role="display"] {{ font-size: {display}px; }}
QLabel[role="title"] {{ font-size: {title}px; }}
QLabel[role="lead"] {{ font-size: {lead}px; }}
QLabel#consent {{ font-size: {consent}px; }}
PenButton {{ font-size: {body}px; }}
PenButton[large="true"] {{ font-size: {lead}px; min-height: {button}px; padding: 1px {side}px; }}
"""
_BASE_METRICS_PX = {"display": 38, "title": 28, "lead": 19, "body": 15, "button": 56, "side": 26}


class SignerFrame(QWidget):
    """Shows a content widget, or the welcome message while it has none."""

    text_typed = Signal(str)  # a printable character; no signer control takes text

    def __init__(self, context: AppContext, *corner_widgets: QWidget) -> None:
        super().__init__()
        self.content: QWidget | None = None
        self._corner_widgets = corner_widgets
        self._overlay: QFrame | None = None
        self._stack = QStackedWidget()
        self._stack.addWidget(MessagePane(TextBindings(), BrandingView.from_context(context)))
        top_rows = (create_row(STRETCH, *corner_widgets),) if corner_widgets else ()
        layout = create_column(*top_rows, (self._stack, 1), gap=0)
        layout.setContentsMargins(
            MARGIN_PX, SMALL_GAP_PX if corner_widgets else MARGIN_PX, MARGIN_PX, MARGIN_PX
        )
        # The font size depends on the frame size, so it must not constrain that size.
        layout.setSizeConstraint(layout.SizeConstraint.SetNoConstraint)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.setLayout(layout)

    def set_content(self, content: QWidget) -> None:
        """Reparent and show `content`."""
        self.content = content
        self._stack.setCurrentIndex(self._stack.addWidget(content))
        content.windowTitleChanged.connect(self._update_title)
        self._update_title()

    def remove_content(self) -> None:
        """Remove the content widget. The caller must then reparent it."""
        if self.content is not None:
            self.content.windowTitleChanged.disconnect(self._update_title)
            self._stack.removeWidget(self.content)
            self.content = None
            self._update_title()

    def embed_dialog(self, dialog: QDialog) -> None:
        """Cover the content with `dialog` until it closes.

        A separate window gets the focus asynchronously, and Qt drops the keys typed meanwhile.
        """
        dialog.setWindowFlags(Qt.WindowType.Widget)
        self._overlay = overlay = QFrame(self)
        overlay.setProperty("role", "backdrop")
        overlay.setWindowTitle(dialog.windowTitle())
        overlay.setLayout(create_column(STRETCH, create_row(STRETCH, dialog, STRETCH), STRETCH))
        overlay.setGeometry(self.rect())
        dialog.finished.connect(self._remove_overlay)
        overlay.show()
        self._set_content_enabled(False)

    def hideEvent(self, event: QHideEvent) -> None:
        self._remove_overlay()

    def showEvent(self, event: QShowEvent) -> None:
        if self.content is None:
            self.setFocus()
        self._update_title()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if self._overlay is None and event.text().strip() and event.text().isprintable():
            self.text_typed.emit(event.text())
        else:
            super().keyPressEvent(event)

    def closeEvent(self, event: QCloseEvent) -> None:
        event.setAccepted(not event.spontaneous())  # closing would expose the desktop

    def resizeEvent(self, event: QResizeEvent) -> None:
        if self._overlay is not None:
            self._overlay.setGeometry(self.rect())
        fit_scale = min(self.width() / _BASE_SIZE_PX[0], self.height() / _BASE_SIZE_PX[1])
        scale = min(max(fit_scale, _MIN_SCALE), _MAX_SCALE)
        metrics_px = {key: round(size_px * scale) for key, size_px in _BASE_METRICS_PX.items()}
        consent_px = max(metrics_px["lead"], _MIN_CONSENT_FONT_PX)
        style = _STYLE_TEMPLATE.format(consent=consent_px, **metrics_px)
        if style != self._stack.styleSheet():
            self._stack.setStyleSheet(style)

    def _remove_overlay(self) -> None:
        overlay, self._overlay = self._overlay, None
        if overlay is not None:
            self.setFocus()
            cancel_tasks(overlay)
            overlay.hide()
            overlay.deleteLater()
            self._set_content_enabled(True)

    def _set_content_enabled(self, is_enabled: bool) -> None:
        for widget in (self._stack, *self._corner_widgets):
            widget.setEnabled(is_enabled)
        self._update_title()

    def _update_title(self) -> None:
        # Screen readers speak a window's title when it changes.
        if self.isVisible():
            top_widget = self._overlay or self.content
            title = top_widget.windowTitle() if top_widget is not None else ""
            self.window().setWindowTitle(f"{title} – {PRODUCT_NAME}" if title else PRODUCT_NAME)
