import ctypes
import sys
from unittest.mock import MagicMock

import pytest
import shiboken6
from PySide6.QtCore import Qt

from signenrol.signature.acquisition import AcquisitionFailure, detect_acquisition_failure
from signenrol.synthetic.signer import SyntheticSigner
from signenrol.ui.capture import native
from signenrol.ui.capture.canvas import CanvasContainer, SignatureCanvas
from signenrol.ui.common.theme import DARK_COLOURS, get_theme
from tests.pen_events import MOVE, NONE, SimulatedPen, create_device, send_mouse_event

LINE = [(100 + 10 * i, 100) for i in range(40)]


def test_every_channel_is_recorded_as_sent(canvas, pen):
    events = [
        pen.press(100.25, 50.75, 0.25, t=7000, tilt=(10, -20)),
        pen.move(101.5, 51.125, 0.75, t=7004, tilt=(11, -21)),
        pen.release(101.5, 51.125, t=7009, tilt=(12, -22)),
    ]
    signature, is_from_pen = canvas.get_capture()
    assert is_from_pen
    assert all(event.isAccepted() for event in events)
    assert signature.x.tolist() == [100.25, 101.5, 101.5]
    assert signature.y.tolist() == [50.75, 51.125, 51.125]
    assert signature.t.tolist() == [0, 0.004, 0.009]
    assert signature.pressure.tolist() == [0.25, 0.75, 0]
    assert (signature.tilt_x.tolist(), signature.tilt_y.tolist()) == ([10, 11, 12], [-20, -21, -22])
    assert signature.area == (0, 0, 960, 384)
    assert signature.details["tablet"] == "Test pen"


def test_a_constant_pressure_is_no_pressure_and_hovering_does_not_draw(canvas, pen):
    pen.press(100, 100, 0.5)
    pen.move(110, 100, 0.5)
    pen.send_event(MOVE, 200, 100, 0.5, NONE)
    signature = canvas.get_capture().signature
    assert signature.stroke.tolist() == [0, 0, -1]
    assert (signature.pressure, signature.tilt_x) == (None, None)


def test_the_device_changes_with_the_size_of_the_canvas(canvas, pen):
    pen.draw_stroke(LINE)
    first = canvas.get_capture().signature.device
    canvas.resize(800, 320)
    assert canvas.is_empty
    pen.draw_stroke(LINE)
    assert canvas.get_capture().signature.device == first.replace("960x384", "800x320") != first


def test_a_slightly_different_window_gives_the_same_canvas_size(show_widget):
    canvas = SignatureCanvas(pen_only=True)
    container = show_widget(CanvasContainer(canvas))
    sizes = []
    for size in ((1000, 390), (1030, 410), (1030, 330)):
        container.resize(*size)
        sizes.append(canvas.size().toTuple())
    assert sizes == [(960, 384), (960, 384), (800, 320)]


def test_a_stroke_that_leaves_the_canvas_is_kept_and_detected_as_clipped(canvas, pen):
    pen.draw_stroke([(x, 100) for x in range(200, -15, -4)])
    assert canvas.get_capture().signature.x.min() == -12
    assert detect_acquisition_failure(canvas.get_capture().signature) is AcquisitionFailure.CLIPPED


@pytest.mark.parametrize("pen_only", [True, False])
def test_only_the_demo_accepts_a_mouse(show_widget, pen_only):
    canvas, rejections = show_widget(SignatureCanvas(pen_only=pen_only)), []
    canvas.mouse_rejected.connect(lambda: rejections.append(True))
    for kind, x in (("Press", 100), ("Move", 150), ("Release", 150)):
        send_mouse_event(canvas, kind, x, 100)
    signature, is_from_pen = canvas.get_capture()
    assert (len(signature), len(rejections)) == ((0, 1) if pen_only else (3, 0))
    assert signature.pressure is None
    assert not is_from_pen


def test_remainder_of_cleared_stroke_is_ignored(canvas, pen):
    pen.press(100, 100)
    canvas.clear()
    pen.move(120, 100)
    pen.release(120, 100)
    assert canvas.is_empty
    pen.draw_stroke(LINE)
    assert not canvas.is_empty


def test_unplugging_the_pen_clears_the_canvas(qtbot, canvas):
    tool = create_device("Test pen on a loose cable")
    SimulatedPen(canvas, tool).draw_stroke(LINE)
    with qtbot.waitSignal(canvas.pen_disconnected, timeout=0):
        shiboken6.delete(tool)
    assert canvas.is_empty


def test_harder_pressure_draws_a_wider_line(canvas, pen):
    for y, pressure in ((100, 0.1), (150, 1.0)):
        pen.press(100, y, pressure)
        for x, _ in LINE:
            pen.move(x, y, pressure)
        pen.release(x, y)
    image = canvas.grab().toImage()
    light, heavy = (
        sum(255 - image.pixelColor(300, row).red() for row in range(y - 8, y + 8))
        for y in (100, 150)
    )
    assert heavy > 2.5 * light > 0


def test_ink_survives_a_change_of_theme(canvas, pen):
    pen.draw_stroke(LINE)
    get_theme().set_colour_scheme(Qt.ColorScheme.Dark)
    colour = canvas.grab().toImage().pixelColor(300, 100).name()
    get_theme().set_colour_scheme(Qt.ColorScheme.Light)
    assert colour == DARK_COLOURS.ink


def test_a_played_signature_is_captured_unchanged_and_is_not_a_pen(qtbot, canvas):
    signature = SyntheticSigner(1).generate_genuine(0)
    blank = canvas.grab().toImage()
    with qtbot.waitSignal(canvas.playback_finished, timeout=60_000):
        canvas.play_signature(signature, speed=100)
        assert canvas.is_writing
    assert canvas.get_capture() == (signature, False)
    assert canvas.grab().toImage() != blank


def test_pen_gestures_are_disabled_on_windows(monkeypatch):
    system = MagicMock()
    monkeypatch.setattr(ctypes, "windll", system, raising=False)
    monkeypatch.setattr(sys, "platform", "win32")
    native.disable_pen_gestures(77)
    window, name, flags = system.user32.SetPropW.call_args.args
    assert (window.value, name, flags.value) == (77, "MicrosoftTabletPenServiceProperty", 0x10019)


def test_event_coalescing_is_disabled_on_macos(monkeypatch):
    objc = MagicMock()
    monkeypatch.setattr(ctypes, "CDLL", lambda _: objc)
    monkeypatch.setattr(sys, "platform", "darwin")
    native.set_event_coalescing(False)
    objc.sel_registerName.assert_called_once_with(b"setMouseCoalescingEnabled:")
    assert objc.objc_msgSend.call_args.args[2] is False
