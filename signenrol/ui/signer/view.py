"""The signer view: one widget, which can move to any screen.

It accepts only phrases and the signer's own name and purpose, so it cannot show a reference,
score, cause or other customer.
"""

from functools import partial

from PySide6.QtCore import QEvent, Qt, Signal
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QStackedWidget, QWidget

from signenrol.domain.consent import ConsentText
from signenrol.domain.purpose import Purpose
from signenrol.services.settings import Settings
from signenrol.ui.common.context import AppContext
from signenrol.ui.common.idle_timer import IdleCountdown
from signenrol.ui.common.labels import ElidedLabel
from signenrol.ui.common.layout import SMALL_GAP_PX, create_column, create_row
from signenrol.ui.signer import phrases
from signenrol.ui.signer.messages import WELCOME, SignerMessage, SigningPrompt
from signenrol.ui.signer.panes import ConsentPane, MessagePane, SigningPane
from signenrol.ui.signer.preferences import SignerPreferences
from signenrol.ui.signer.site_branding import BrandingView
from signenrol.ui.signer.translation import LANGUAGES, SOURCE_LANGUAGE, TextBindings
from signenrol.ui.signer.widgets import HintBar, PenToggle


class IdleWarning(HintBar):
    """A countdown to the signer's idle timeout.

    It overlays `parent`, so the layout does not move.
    """

    def __init__(self, parent: QWidget, bindings: TextBindings) -> None:
        super().__init__()
        self.setParent(parent)
        self.set_warning(True)
        self.hide()
        self._parent_widget, self._bindings = parent, bindings

    def show_countdown(self, remaining_s: int) -> None:
        """Show `remaining_s`, or hide the warning if it is 0."""
        if remaining_s:
            self._bindings.bind_text(self.set_text, phrases.IDLE_WARNING, seconds=remaining_s)
            self.setGeometry(0, 0, self._parent_widget.width(), self.sizeHint().height())
            self.raise_()
        self.setVisible(remaining_s > 0)


class SignerView(QWidget):
    """Shows one pane at a time. Its window title describes that pane in English, for staff."""

    timed_out = Signal()  # while input was expected; the receiver must show another pane
    content_changed = Signal()  # the pane or the language

    def __init__(self, context: AppContext) -> None:
        super().__init__()
        self.message: SignerMessage | None = None  # None unless the message pane is current
        self.idle_countdown = IdleCountdown(self)
        self._welcome_preferences = context.get_singleton(SignerPreferences)
        self._bindings = TextBindings()
        self._settings: Settings | None = None  # None between signers
        self._focus_widget: QWidget | None = None  # None unless input is expected
        self.consent_pane = ConsentPane(self._bindings)
        self.signing_pane = SigningPane(self._bindings, pen_only=not context.is_demo)
        self._message_pane = MessagePane(self._bindings, BrandingView.from_context(context))
        self._panes = QStackedWidget()
        for pane in (self._message_pane, self.consent_pane, self.signing_pane):
            self._panes.addWidget(pane)

        self._title = ElidedLabel("", "title")
        self._language_buttons = {
            code: PenToggle(name, partial(self._on_language_selected, code))
            for code, name in LANGUAGES.items()
        }
        self._left_handed_button = PenToggle("", self._on_handedness_selected, icon="swap")
        self._bindings.bind_text(self._left_handed_button.setAccessibleName, phrases.LEFT_HANDED)
        self._bindings.bind_text(self._left_handed_button.setToolTip, phrases.LEFT_HANDED)
        toggle_buttons = (*self._language_buttons.values(), self._left_handed_button)
        self.setLayout(
            create_column(
                create_row((self._title, 1), *toggle_buttons, gap=SMALL_GAP_PX), (self._panes, 1)
            )
        )

        self._idle_warning = IdleWarning(self, self._bindings)
        self.idle_countdown.remaining_changed.connect(self._idle_warning.show_countdown)
        self.idle_countdown.expired.connect(self._on_idle_timeout)
        self.reset()

    @property
    def language(self) -> str:
        """The code of the current language."""
        return self._bindings.language

    @property
    def left_handed(self) -> bool:
        """Whether the buttons are mirrored for a left-handed signer."""
        return self._left_handed_button.isChecked()

    @property
    def is_signing(self) -> bool:
        """Whether the signing pane is current."""
        return self._panes.currentWidget() is self.signing_pane

    def configure_signer(self, settings: Settings, language: str | None, left_handed: bool) -> None:
        """Apply the site's `settings`, and one signer's `language` and handedness.

        What the signer selected while waiting takes precedence.
        """
        self._settings = settings
        self._apply_preferences(language or SOURCE_LANGUAGE, left_handed)
        self._welcome_preferences.clear()

    def reset(self) -> None:
        """Discard the previous signer's state, and show the welcome message."""
        if self._settings is not None:
            self._welcome_preferences.clear()
        self._settings = None
        self.set_purpose("", None)
        self.consent_pane.set_purpose("")
        self._apply_preferences(SOURCE_LANGUAGE, left_handed=False)
        self.show_message(WELCOME)

    def set_purpose(self, signer_name: str, purpose: Purpose | None) -> None:
        """Show `signer_name` and `purpose` beside the signing area, or neither if it is None."""
        self.signing_pane.set_purpose(
            signer_name if purpose else "", (purpose and purpose.text) or ""
        )

    def request_consent(self, consent: ConsentText) -> None:
        """Show the consent pane with the text of `consent`."""
        self.consent_pane.set_consent(consent)
        # Focus the text, so that a repeated Enter from staff cannot give consent.
        self._show_pane(self.consent_pane, self.consent_pane.scroll_area, phrases.CONSENT)

    def request_signature(self, prompt: SigningPrompt) -> None:
        """Show the signing pane with `prompt`."""
        self.signing_pane.show_prompt(prompt)
        self._show_pane(
            self.signing_pane, self.signing_pane.done_button, prompt.title, **prompt.values
        )

    def show_message(self, message: SignerMessage) -> None:
        """Show the message pane with `message`."""
        self.message = message
        self._message_pane.show_message(message)
        focus_widget = self._message_pane.primary_button if message.options else None
        self._show_pane(self._message_pane, focus_widget, message.title)

    def set_initial_focus(self) -> None:
        """Focus the pane's default control, or no control if it expects no input."""
        (self._focus_widget or self._panes).setFocus()

    def showEvent(self, event: QShowEvent) -> None:
        if self._settings is None:
            self._apply_preferences(SOURCE_LANGUAGE, left_handed=False)
        self.signing_pane.early_start_detector.monitor_windows()
        self.set_initial_focus()
        self._restart_idle_timer()

    def hideEvent(self, event: QHideEvent) -> None:
        self.idle_countdown.stop()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() is QEvent.Type.EnabledChange and self.isEnabled() and self.isVisible():
            self.set_initial_focus()

    def _show_pane(
        self, pane: QWidget, focus_widget: QWidget | None, title: str, **values: int
    ) -> None:
        self._focus_widget = focus_widget
        if pane is not self._message_pane:
            self.message = None
        self.signing_pane.early_start_detector.monitor_windows()
        self._panes.setCurrentWidget(pane)
        self._bindings.bind_text(
            self._title.setText, "" if pane is self._message_pane else title, **values
        )
        self.setWindowTitle(title.format(**values))
        self.content_changed.emit()
        if self.isVisible():
            self.set_initial_focus()
            self._restart_idle_timer()

    def _restart_idle_timer(self) -> None:
        if self._settings is None and self._welcome_preferences.is_empty:
            self.idle_countdown.stop()
        else:
            settings = self._settings or Settings()
            warning_s = settings.signer_warning_s if self._focus_widget is not None else 0
            self.idle_countdown.start(settings.signer_idle_s, warning_s)

    def _on_idle_timeout(self) -> None:
        if self._focus_widget is not None:
            self.timed_out.emit()
            return
        self._welcome_preferences.clear()
        if self._settings is None:
            self.reset()
        else:  # the signer may be waiting for staff: keep their language and handedness
            self.show_message(WELCOME)

    def _on_language_selected(self, language: str) -> None:
        self._set_language(language)
        if self._focus_widget is None:
            self._welcome_preferences.language = language
            self._restart_idle_timer()

    def _on_handedness_selected(self) -> None:
        self._update_layout_direction()
        if self._focus_widget is None:
            self._welcome_preferences.left_handed = self.left_handed
            self._restart_idle_timer()

    def _apply_preferences(self, language: str, left_handed: bool) -> None:
        """Apply `language` and `left_handed`, unless the signer has selected other values."""
        selected = self._welcome_preferences
        self._set_language(selected.language or language)
        self._left_handed_button.setChecked(
            left_handed if selected.left_handed is None else selected.left_handed
        )
        self._update_layout_direction()

    def _set_language(self, language: str) -> None:
        for code, button in self._language_buttons.items():
            button.setChecked(code == language)
        self._bindings.set_language(language)
        self.consent_pane.retranslate_text()
        self.content_changed.emit()

    def _update_layout_direction(self) -> None:
        direction = Qt.LayoutDirection
        for footer in (self.consent_pane.footer, self.signing_pane.footer):
            footer.setLayoutDirection(
                direction.RightToLeft if self.left_handed else direction.LeftToRight
            )
