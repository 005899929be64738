"""Selects the screen of the signer view, and handles screen changes."""

from enum import Enum, auto

from PySide6.QtCore import QObject, Qt, QTimer, Signal
from PySide6.QtGui import QGuiApplication, QScreen
from PySide6.QtWidgets import QApplication, QDialog, QWidget

from signenrol.ui.capture.device import is_wayland
from signenrol.ui.common.context import AppContext
from signenrol.ui.common.theme import get_theme
from signenrol.ui.signer.frame import SignerFrame
from signenrol.ui.signer.kiosk_frame import KioskFrame

# Keys and values in machine.ini: changing one discards the stored setting. The demo has a separate
# key, so that it never changes a real kiosk's setting.
_SETTING_KEY = "signer/place"
_DEMO_SETTING_KEY = "signer/demo-place"
KIOSK_MODE = "kiosk-mode"
IN_WINDOW = "in-window"
_SCREEN_PREFIX = "screen:"  # followed by the name of the screen


class DisplayMode(Enum):
    """Where the signer view is currently displayed."""

    WINDOW = auto()
    KIOSK = auto()  # the staff screen, in kiosk mode
    SCREEN = auto()
    UNPLUGGED = auto()


def get_screen_setting(screen: QScreen) -> str:
    """Return the setting value that selects `screen` for the signer."""
    return _SCREEN_PREFIX + screen.name()


class SignerDisplay(QObject):
    """Owns the signer's window.

    It outlives pages and locks, so that screen never shows the desktop.
    """

    mode_changed = Signal()  # the signer view must be reparented

    def __init__(self, context: AppContext) -> None:
        super().__init__(context)
        self._context = context
        self.kiosk_frame = KioskFrame(context)
        self.destroyed.connect(self.kiosk_frame.deleteLater)
        self.screen_frame: SignerFrame | None = None  # created on first use
        self._is_demo = context.is_demo
        application = QGuiApplication.instance()
        assert isinstance(application, QGuiApplication)
        application.screenAdded.connect(self._on_screens_changed)
        application.screenRemoved.connect(self._on_screens_changed)
        if is_wayland():  # the compositor places the staff window, and reports where afterwards
            self._monitor_staff_screen()
        self._apply_mode()

    @classmethod
    def from_context(cls, context: AppContext) -> SignerDisplay:
        """Return the one display of `context`, configured for the open store."""
        display = context.get_singleton(cls)
        if display._is_demo != context.is_demo:
            display._is_demo = context.is_demo
            display._apply_mode()
        return display

    @property
    def setting(self) -> str:
        """The stored setting: KIOSK_MODE, IN_WINDOW or a result of `get_screen_setting`."""
        default = IN_WINDOW if self._is_demo else KIOSK_MODE
        return str(self._context.machine_settings.value(self._settings_key, default))

    @property
    def mode(self) -> DisplayMode:
        """The display mode that results from the setting and the connected screens."""
        if not self.setting.startswith(_SCREEN_PREFIX):
            return DisplayMode.WINDOW if self.setting == IN_WINDOW else DisplayMode.KIOSK
        if self._find_selected_screen() is None:
            return DisplayMode.UNPLUGGED
        return DisplayMode.SCREEN if len(QGuiApplication.screens()) > 1 else DisplayMode.KIOSK

    def save_setting(self, setting: str) -> None:
        """Store `setting` for this machine, and apply it."""
        self._context.machine_settings.setValue(self._settings_key, setting)
        self._apply_mode()

    def enter_kiosk_mode(self) -> None:
        """Give the staff screen to the signer, until staff enter their PIN or passphrase."""
        if not self._context.in_kiosk_mode:
            self._context.enter_kiosk_mode(self.kiosk_frame)

    @property
    def _settings_key(self) -> str:
        return _DEMO_SETTING_KEY if self._is_demo else _SETTING_KEY

    def _find_selected_screen(self) -> QScreen | None:
        for screen in QGuiApplication.screens():
            if get_screen_setting(screen) == self.setting:
                return screen
        return None

    def _monitor_staff_screen(self) -> None:
        staff_window = self._context.parent()
        if isinstance(staff_window, QWidget):
            staff_window.windowHandle().screenChanged.connect(
                self._move_staff_window, Qt.ConnectionType.QueuedConnection
            )

    def _on_screens_changed(self) -> None:
        if self.setting.startswith(_SCREEN_PREFIX):
            # Enter kiosk mode first: Qt is about to move the staff window to the remaining screen.
            if self.mode is DisplayMode.KIOSK:
                self.enter_kiosk_mode()
                for window in QApplication.topLevelWidgets():
                    if isinstance(window, QDialog) and window.isVisible():
                        window.reject()
            QTimer.singleShot(0, self, self._apply_mode)  # after Qt has moved its windows

    def _apply_mode(self) -> None:
        """Show or hide the signer's window according to `mode`, and emit `mode_changed`."""
        if self.screen_frame is not None:
            self.screen_frame.hide()
        screen = self._find_selected_screen()
        if screen is not None and self.mode is DisplayMode.SCREEN:
            self._move_staff_window()
            self.screen_frame = self.screen_frame or self._create_screen_frame()
            self.screen_frame.setScreen(screen)
            self.screen_frame.setGeometry(screen.geometry())
            self.screen_frame.setWindowState(Qt.WindowState.WindowFullScreen)
            self.screen_frame.show()  # showFullScreen() would also take the keyboard focus
        self.mode_changed.emit()

    def _create_screen_frame(self) -> SignerFrame:
        window = SignerFrame(self._context)
        get_theme().apply_style_sheet(window)
        window.setWindowFlags(
            Qt.WindowType.FramelessWindowHint
            | Qt.WindowType.WindowStaysOnTopHint
            | Qt.WindowType.WindowDoesNotAcceptFocus  # the focus stays in the staff window
        )
        window.setAttribute(Qt.WidgetAttribute.WA_ShowWithoutActivating)
        window.setAttribute(Qt.WidgetAttribute.WA_QuitOnClose, False)
        self.destroyed.connect(window.deleteLater)
        return window

    def _move_staff_window(self) -> None:
        """Move the staff window to another screen if it is on the signer's own screen."""
        staff_window, signer_screen = self._context.parent(), self._find_selected_screen()
        if not isinstance(staff_window, QWidget) or self.mode is not DisplayMode.SCREEN:
            return
        other_screen = next(
            screen for screen in QGuiApplication.screens() if screen is not signer_screen
        )
        if staff_window.screen() is not signer_screen:
            return
        if is_wayland():  # only a window that is entering full screen can select its output
            staff_window.hide()
            staff_window.setScreen(other_screen)
            staff_window.setGeometry(other_screen.geometry())
            staff_window.showFullScreen()
        else:
            staff_window.move(other_screen.availableGeometry().topLeft())
