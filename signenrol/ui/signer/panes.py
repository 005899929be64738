"""The panes of the signer view: consent, signing and messages."""

from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QScroller, QSizePolicy, QWidget

from signenrol.domain.consent import ConsentText
from signenrol.errors import UnusableSignatureError
from signenrol.ui.capture.canvas import CanvasContainer, SignatureCanvas
from signenrol.ui.common.icons import IconView
from signenrol.ui.common.labels import ElidedLabel, Label
from signenrol.ui.common.layout import (
    LARGE_GAP_PX,
    STRETCH,
    create_column,
    create_row,
    create_scroll_area,
    wrap_layout,
)
from signenrol.ui.common.panels import Card
from signenrol.ui.signer import phrases
from signenrol.ui.signer.early_start import EarlyStartDetector
from signenrol.ui.signer.messages import WELCOME, SignerMessage, SigningPrompt
from signenrol.ui.signer.purpose_panel import PurposePanel
from signenrol.ui.signer.translation import TextBindings
from signenrol.ui.signer.widgets import HintBar, PenButton, SampleIndicator

_CONSENT_LINE_LENGTH = 75  # characters

_MESSAGE_ICON_SIZE_PX = 112
_BRANDING_STRETCH = 4  # takes most of the free height, up to its own maximum


class ConsentPane(QWidget):
    """Shows the consent text, scrollable by pen or keyboard, with buttons to agree or decline."""

    agreed = Signal()
    declined = Signal()

    def __init__(self, bindings: TextBindings) -> None:
        super().__init__()
        self._bindings = bindings
        self._consent = ConsentText()
        self._text_label = Label("", "lead")
        self._text_label.setObjectName("consent")
        self.agree_button = PenButton(
            phrases.AGREE, self.agreed.emit, "primary", icon="tick", large=True
        )
        decline_button = PenButton(phrases.DISAGREE, self.declined.emit, large=True)
        bindings.bind_text(self.agree_button.setText, phrases.AGREE)
        bindings.bind_text(decline_button.setText, phrases.DISAGREE)
        self.agree_button.setLayoutDirection(Qt.LayoutDirection.LeftToRight)
        self.scroll_area = create_scroll_area(
            create_row(STRETCH, (self._text_label, 100), STRETCH, gap=0, margin=LARGE_GAP_PX)
        )
        QScroller.grabGesture(
            self.scroll_area.viewport(), QScroller.ScrollerGestureType.LeftMouseButtonGesture
        )
        self.scroll_area.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        bindings.bind_text(self.scroll_area.setAccessibleName, phrases.CONSENT)
        self.footer = wrap_layout(create_row(decline_button, STRETCH, self.agree_button))
        self._purpose_label = Label("", "lead")
        self._purpose_label.hide()
        self.setLayout(
            create_column(self._purpose_label, (Card(self.scroll_area, margin=2), 1), self.footer)
        )

    def resizeEvent(self, event: QResizeEvent) -> None:
        character_width = self._text_label.fontMetrics().averageCharWidth()
        self._text_label.setMaximumWidth(_CONSENT_LINE_LENGTH * character_width)

    def set_purpose(self, text: str) -> None:
        """Show `text`, the purpose of a requested enrolment, above the consent text."""
        self._purpose_label.setText(text)
        self._purpose_label.setVisible(bool(text))

    def set_consent(self, consent: ConsentText) -> None:
        """Show the text of `consent` in the current language."""
        self._consent = consent
        self.scroll_area.verticalScrollBar().setValue(0)
        self.retranslate_text()

    def retranslate_text(self) -> None:
        """Update the text after a language change.

        It comes from the site settings, not `phrases`.
        """
        self._text_label.setText(self._consent.get_translation(self._bindings.language)[1])


class MessagePane(QWidget):
    """Shows one message. Its buttons are away from Done, so that a double tap selects nothing."""

    def __init__(self, bindings: TextBindings, branding_view: QWidget | None = None) -> None:
        super().__init__()
        self._bindings = bindings
        self._message = WELCOME
        self._icon = IconView(WELCOME.icon, WELCOME.severity, _MESSAGE_ICON_SIZE_PX, circled=True)
        self._title, self._lines = (
            Label("", "display").align_centre(),
            Label("", "lead").align_centre(),
        )
        self.primary_button = PenButton("", partial(self._select_option, 0), "primary", large=True)
        self._secondary_button = PenButton("", partial(self._select_option, 1), large=True)
        icon_row = create_row(STRETCH, self._icon, STRETCH)
        button_row = create_row(
            STRETCH, self._secondary_button, self.primary_button, STRETCH, gap=LARGE_GAP_PX
        )
        self.setLayout(
            create_column(
                (branding_view, _BRANDING_STRETCH) if branding_view else 0,
                STRETCH,
                icon_row,
                self._title,
                self._lines,
                LARGE_GAP_PX,
                button_row,
                STRETCH,
            )
        )
        self.show_message(WELCOME)

    def show_message(self, message: SignerMessage) -> None:
        """Show `message`, with a button for each of its options."""
        self._message = message
        self._icon.set_icon(message.icon, message.severity)
        self._bindings.bind_text(self._title.setText, message.title)
        self._bindings.bind_text(self._lines.setText, *message.lines, **message.values)
        for index, button in enumerate((self.primary_button, self._secondary_button)):
            has_option = index < len(message.options)
            button.setVisible(has_option)
            self._bindings.bind_text(
                button.setText, message.options[index].label if has_option else ""
            )

    def _select_option(self, index: int) -> None:
        self._message.options[index].callback()


class SigningPane(QWidget):
    """The signing area, with a hint and buttons.

    After Done it submits no further signature until `show_prompt` or `show_rejection` is called.
    """

    signed = Signal(object)  # a CapturedSignature
    cancelled = Signal()
    hint_changed = Signal(str, bool)  # the phrase, and whether it is a warning

    def __init__(self, bindings: TextBindings, *, pen_only: bool) -> None:
        super().__init__()
        self._bindings = bindings
        self._prompt = SigningPrompt("", "")
        self._is_submitted = False
        self._is_start_missing: bool | None = None  # None until the first stroke
        self.canvas = SignatureCanvas(pen_only=pen_only)
        self.early_start_detector = EarlyStartDetector(self.canvas)
        self.sample_indicator = SampleIndicator(bindings)
        self.done_button = PenButton(
            phrases.DONE, self._finish_signature, "primary", icon="tick", large=True
        )
        self._hint_bar = HintBar()
        self.purpose_panel = PurposePanel(self._hint_bar)
        self._name_label = ElidedLabel("", "lead").align_centre()
        self._name_label.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        clear_button = PenButton(phrases.CLEAR, self.canvas.clear, icon="clear", large=True)
        clear_button.clicked.connect(self.early_start_detector.reset)
        cancel_button = PenButton(phrases.CANCEL, self.cancelled.emit, large=True)
        bindings.bind_text(self.canvas.setAccessibleName, phrases.SIGNING_BOX)
        bindings.bind_text(self.done_button.setText, phrases.DONE)
        bindings.bind_text(clear_button.setText, phrases.CLEAR)
        bindings.bind_text(cancel_button.setText, phrases.CANCEL)
        for button in (cancel_button, clear_button, self.done_button):
            button.setLayoutDirection(Qt.LayoutDirection.LeftToRight)
        self.footer = wrap_layout(
            create_row(
                cancel_button,
                STRETCH,
                (self._name_label, 100),
                self.sample_indicator,
                STRETCH,
                clear_button,
                self.done_button,
            )
        )
        self.setLayout(
            create_column(self._hint_bar, (CanvasContainer(self.canvas), 1), self.footer)
        )

        self.set_purpose("", "")
        self.canvas.changed.connect(self._on_canvas_changed)
        self.canvas.playback_finished.connect(self._finish_signature)
        self.canvas.mouse_rejected.connect(lambda: self.show_rejection(phrases.USE_THE_PEN))
        self.canvas.pen_disconnected.connect(lambda: self.show_rejection(phrases.INTERRUPTED))

    def set_purpose(self, signer_name: str, text: str) -> None:
        """Show `signer_name` below the signing area, and `text` in place of the hint above it."""
        self._name_label.setText(signer_name)
        self._name_label.setVisible(bool(signer_name))
        self.purpose_panel.setText(text)
        self.purpose_panel.setVisible(bool(text))

    def show_prompt(self, prompt: SigningPrompt) -> None:
        """Show the hint and progress of `prompt`, and accept a new signature."""
        self._prompt, self._is_submitted = prompt, False
        self.sample_indicator.setVisible(prompt.progress is not None)
        if prompt.progress is not None:
            self.sample_indicator.set_progress(prompt.progress)
        self._show_hint(prompt.hint)

    def show_rejection(self, reason: str) -> None:
        """Show the phrase `reason` as a warning, until the next stroke starts."""
        self._is_submitted = False
        self._show_hint(reason, is_warning=True)

    def discard_signature(self) -> None:
        """Clear the canvas for staff. The signer may not notice, and go on writing."""
        self.early_start_detector.mark_writing_lost()
        self.canvas.clear()

    def _show_hint(self, phrase: str, *, is_warning: bool = False) -> None:
        self._hint_bar.set_warning(is_warning)
        self._bindings.bind_text(self._hint_bar.set_text, phrase)
        self.purpose_panel.setVisible(bool(self.purpose_panel.text()) and not is_warning)
        self.hint_changed.emit(phrase, is_warning)

    def _on_canvas_changed(self) -> None:
        if self.canvas.is_empty:
            self._is_start_missing = None
        elif self._is_start_missing is None:
            self._is_start_missing = self.early_start_detector.is_continuation
        if self.canvas.is_writing and self._hint_bar.is_warning:
            self._show_hint(self._prompt.hint)

    def _finish_signature(self) -> None:
        if self._is_submitted:
            return
        if self.canvas.is_empty:
            self.show_rejection(phrases.EMPTY_SIGNATURE)
        elif self.canvas.is_writing:  # the pen is still down, so the signature is incomplete
            self.show_rejection(phrases.INTERRUPTED)
        elif self._is_start_missing:
            self.show_rejection(phrases.STARTED_EARLY)
        else:
            self._submit_signature()
        self.early_start_detector.reset()
        self.canvas.clear()

    def _submit_signature(self) -> None:
        try:
            capture = self.canvas.get_capture()
        except UnusableSignatureError:
            self.show_rejection(phrases.TOO_LONG)
        else:
            self._is_submitted = True
            self.signed.emit(capture)
