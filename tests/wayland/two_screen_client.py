"""The main window, and a canvas on the customer's screen. Each input line requests a report."""

import json
import sys
from types import SimpleNamespace

from PySide6.QtCore import QSocketNotifier, Qt

from signenrol.ui.application import create_application
from signenrol.ui.capture.canvas import SignatureCanvas
from signenrol.ui.main_window import MainWindow
from signenrol.ui.signer.display import SignerDisplay


def run_command():
    match sys.stdin.readline().strip():
        case "select-screen":
            display.save_setting("screen:CUSTOMER")
            display.screen_frame.set_content(canvas)
        case "toggle-full-screen":
            window.setWindowState(window.windowState() ^ Qt.WindowState.WindowFullScreen)
    signature = canvas.get_capture().signature if not canvas.is_empty else None
    report = {
        "staff_screen": window.screen().name(),
        "is_canvas_large": canvas.isVisible() and canvas.width() > 1000,
        "stroke_count": len(set(signature.stroke[signature.pen_down])) if signature else 0,
        "device": signature and signature.device,
        "disconnection_count": len(disconnections),
    }
    print(json.dumps(report), flush=True)


application = create_application()
window = MainWindow()
window.show()
window.context.set_session(SimpleNamespace(is_demo=False))  # the display reads nothing else
display, disconnections = SignerDisplay.from_context(window.context), []
canvas = SignatureCanvas(pen_only=True)
canvas.setWindowTitle("Canvas")
canvas.pen_disconnected.connect(lambda: disconnections.append(True))
notifier = QSocketNotifier(sys.stdin.fileno(), QSocketNotifier.Type.Read)
notifier.activated.connect(run_command)
application.exec()
