"""A screen-sized canvas on a GUI thread that keeps stalling. It reports on standard output."""

import json
import time

from PySide6.QtCore import QTimer

from signenrol.ui.application import create_application
from signenrol.ui.capture.canvas import SignatureCanvas

STALL_S, STALL_INTERVAL_MS = 0.1, 150


def print_message(**fields):
    print(json.dumps(fields), flush=True)


def print_signature():
    if not (canvas.is_empty or canvas.is_writing):
        signature, by_pen = canvas.get_capture()
        channels = {name: getattr(signature, name).tolist() for name in ("x", "t", "pressure")}
        print_message(by_pen=by_pen, device=signature.device, **channels)


application = create_application()
canvas = SignatureCanvas(pen_only=True)
canvas.setGeometry(canvas.screen().geometry())
canvas.changed.connect(print_signature)
canvas.pen_disconnected.connect(lambda: print_message(pen_disconnected=True, empty=canvas.is_empty))
canvas.show()
while not canvas.windowHandle().isExposed():
    application.processEvents()
stall_timer = QTimer(interval=STALL_INTERVAL_MS)
stall_timer.timeout.connect(lambda: time.sleep(STALL_S))
stall_timer.start()
print_message(ready=True)
application.exec()
