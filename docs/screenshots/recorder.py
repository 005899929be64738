"""Takes screenshots of a window on a new demo store."""

from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QPainter
from PySide6.QtWidgets import QApplication

from signenrol.services.demo import open_demo
from signenrol.ui.application import create_application
from signenrol.ui.common.theme import FONT_FAMILIES, get_theme
from signenrol.ui.main_window import MainWindow
from tests.ui import helpers

_SIZE_PX = (1280, 720)
_BACKDROP_COLOUR = QColor(10, 18, 35, 110)  # replaces the desktop's frame and shadow for a dialog


class ScreenshotRecorder:
    """A context manager that owns the window and saves its screenshots in `output_directory`."""

    def __init__(self, output_directory: Path, dark: bool) -> None:
        if QApplication.instance() is None:
            FONT_FAMILIES[:] = ["Noto Sans"]  # whichever other fonts are installed
            create_application()
        get_theme().set_colour_scheme(Qt.ColorScheme.Dark if dark else Qt.ColorScheme.Light)
        self._output_directory = output_directory
        self.window = MainWindow()
        self.window.resize(*_SIZE_PX)
        self.window.show()
        self.window.open_workspace(open_demo())
        helpers.wait_until_idle()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.window.shut_down()
        self.window.deleteLater()
        helpers.wait_until_idle()

    def open_page(self, destination, subject=None):
        """Open the page at `destination` and return it."""
        return helpers.open_page(self.window, destination, subject)

    def save_screenshot(self, name, widget=None):
        """Save `name`.png of `widget`, or of the window with any open dialog over it."""
        helpers.wait_until_idle()
        pixmap = (widget or self.window).grab()
        if widget is None and helpers.list_dialogs():
            dialog, window_rect = helpers.get_active_dialog(), self.window.rect()
            with QPainter(pixmap) as painter:
                painter.fillRect(window_rect, _BACKDROP_COLOUR)
                painter.drawPixmap(window_rect.center() - dialog.rect().center(), dialog.grab())
        self._output_directory.mkdir(parents=True, exist_ok=True)
        path = self._output_directory / f"{name}.png"
        pixmap.save(str(path))
        print(path)
