import pytest
from PySide6.QtWidgets import QWidget

from signenrol.ui.capture.canvas import SignatureCanvas
from signenrol.ui.common.buttons import Button
from tests.pen_events import SimulatedPen


class CaptureWindow(QWidget):
    """A canvas with a button below it."""

    def __init__(self, pen_only):
        super().__init__()
        self.clicks = []
        self.canvas = SignatureCanvas(pen_only=pen_only)
        self.button = Button("Done", lambda: self.clicks.append("Done"))
        for child, geometry in (
            (self.canvas, (20, 20, 960, 384)),
            (self.button, (800, 500, 120, 50)),
        ):
            child.setParent(self)
            child.setGeometry(*geometry)


@pytest.fixture(params=[True, False], ids=["real store", "demo"])
def capture_window(request, show_widget):
    return show_widget(CaptureWindow(pen_only=request.param))


@pytest.fixture
def canvas(capture_window):
    return capture_window.canvas


@pytest.fixture
def pen(canvas):
    pen = SimulatedPen(canvas)
    yield pen
    pen.release(1, 1)
