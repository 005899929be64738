"""Creates the QApplication, and exits with a clear error where Qt would abort."""

import os
import sys

from PySide6.QtCore import QMessageLogContext, QtMsgType, qInstallMessageHandler
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QApplication

from signenrol.ui.common.branding import LOGO_PATH, PRODUCT_NAME
from signenrol.ui.common.theme import get_theme
from signenrol.ui.diagnostics import diagnose_startup_failure

_ERROR_EXIT_STATUS = 2  # the same as for other command-line errors


def create_application() -> QApplication:
    """Create and return the application, with its name, icon and theme."""
    messages: list[str] = []

    def handle_message(message_type: QtMsgType, _context: QMessageLogContext, message: str) -> None:
        messages.append(message)
        if message_type == QtMsgType.QtFatalMsg:
            print(diagnose_startup_failure(messages[0]), file=sys.stderr, flush=True)
            os._exit(_ERROR_EXIT_STATUS)  # Qt aborts as soon as this handler returns

    qInstallMessageHandler(handle_message)
    application = QApplication([PRODUCT_NAME])
    qInstallMessageHandler(None)
    application.setDesktopFileName(PRODUCT_NAME)
    application.setWindowIcon(QIcon(LOGO_PATH))
    get_theme().install_on(application)
    return application
