"""The settings card that selects the signer's screen on this machine."""

from PySide6.QtGui import QGuiApplication, QShowEvent
from PySide6.QtWidgets import QComboBox

from signenrol.ui.common.context import AppContext
from signenrol.ui.common.fields import create_field
from signenrol.ui.common.labels import Label
from signenrol.ui.common.panels import Card
from signenrol.ui.signer.display import IN_WINDOW, KIOSK_MODE, SignerDisplay, get_screen_setting


class SignerScreenSettings(Card):
    """The selection takes effect at once, and is stored in the machine settings."""

    def __init__(self, context: AppContext) -> None:
        super().__init__()
        self._display = SignerDisplay.from_context(context)
        self._is_supervisor = context.session.is_supervisor
        self._screen_combo = QComboBox()
        self._description_label = Label("", "muted")
        self.body.addWidget(Label(self.tr("The customer’s screen"), "heading"))
        self.body.addLayout(create_field(self.tr("Where customers sign"), self._screen_combo))
        self.body.addWidget(self._description_label)
        self._screen_combo.activated.connect(self._on_option_selected)
        self._display.mode_changed.connect(self._update_options)

    def showEvent(self, event: QShowEvent) -> None:
        self._update_options()

    def _on_option_selected(self) -> None:
        self._display.save_setting(self._screen_combo.currentData())

    def _update_options(self) -> None:
        """List the connected screens and the other modes, and select the current setting."""
        setting = self._display.setting
        self._screen_combo.clear()
        for screen in QGuiApplication.screens():
            if screen is not self.screen() or get_screen_setting(screen) == setting:
                name = " ".join(
                    filter(None, (screen.manufacturer(), screen.model(), screen.name()))
                )
                self._screen_combo.addItem(
                    self.tr("On their own screen: {}").format(name), get_screen_setting(screen)
                )
        self._screen_combo.addItem(self.tr("On this screen, in kiosk mode"), KIOSK_MODE)
        # This mode gives a customer access to every page.
        if self._is_supervisor or setting == IN_WINDOW:
            self._screen_combo.addItem(self.tr("Inside this window"), IN_WINDOW)
        if self._screen_combo.findData(setting) < 0:
            self._screen_combo.addItem(self.tr("On their own screen (unplugged)"), setting)
        self._screen_combo.setCurrentIndex(self._screen_combo.findData(setting))
        descriptions = {
            KIOSK_MODE: self.tr(
                "The customer gets the whole screen, and staff take it back with their passphrase."
                " A second screen or pen display appears in this list when it is plugged in."
            ),
            IN_WINDOW: self.tr(
                "The customer can see and reach the staff’s pages. For practice and training."
            ),
        }
        screen_description = self.tr(
            "The customer sees only the prompt, their own ink and the outcome."
        )
        self._description_label.setText(descriptions.get(setting, screen_description))
