"""Event sequences that real tablets send, and that have broken other pen programs."""

import math
from functools import cache

import numpy as np
import pytest
from PySide6.QtCore import QPoint, QRectF
from PySide6.QtGui import QContextMenuEvent
from PySide6.QtWidgets import QApplication

import signenrol
from signenrol.quality.complexity import count_landmarks
from signenrol.signature.acquisition import AcquisitionFailure, detect_acquisition_failure
from signenrol.signature.preprocessing import resample_signature
from signenrol.signature.resampling import regularise_timestamps
from signenrol.signature.stroke_builder import PressedButton
from signenrol.synthetic.signer import SyntheticSigner
from signenrol.ui.capture.playback import create_pen_events
from tests.pen_events import (
    BARREL,
    MOVE,
    NONE,
    PRESS,
    RELEASE,
    TIP,
    SimulatedPen,
    get_device,
    send_mouse_event,
)

SIGNER = SyntheticSigner(3)
FINGER = ("Test touch screen", "Finger", "TouchScreen")


def capture_signature(canvas):
    return canvas.get_capture().signature


def has_ink_at(canvas, x, y):
    image = canvas.grab().toImage()
    return image.pixelColor(x, y) != image.pixelColor(30, 30)


@cache
def get_template(seed=3):
    return signenrol.enrol(SyntheticSigner(seed).generate_samples(5))


def test_repeated_timestamps_keep_every_point_and_give_a_smooth_speed(canvas, pen):
    timestamps = [0, 0, 0, 16, 16, 16, 31]
    for i, t in enumerate(timestamps):
        (pen.move if i else pen.press)(100 + 10 * i, 100, t=t)
    pen.release(160, 100, t=31)
    signature = capture_signature(canvas)
    assert signature.stamps.tolist() == [*timestamps, 31]
    speed = 10 / np.diff(regularise_timestamps(signature.t)[:-1])
    assert speed.max() < 1.5 * speed.min()


def test_time_is_continuous_when_timestamps_wrap(canvas, pen):
    pen.press(100, 100, t=2**32 - 6)
    pen.move(110, 100, t=2**32 - 1)
    pen.move(120, 100, t=4)
    pen.release(120, 100, t=9)
    assert capture_signature(canvas).t.tolist() == [0, 0.005, 0.010, 0.015]
    assert capture_signature(canvas).stamps.tolist() == [2**32 - 6, 2**32 - 1, 4, 9]


def test_equal_first_points_give_finite_angles_and_scores(canvas, pen):
    events = create_pen_events(SIGNER.generate_genuine(20), QRectF(canvas.rect()))
    events[1] = events[0]._replace(timestamp_ms=events[1].timestamp_ms)
    pen.play_events(events)
    signature = capture_signature(canvas)
    assert (signature.x[0], signature.y[0]) == (signature.x[1], signature.y[1])
    assert math.isfinite(count_landmarks(resample_signature(signature)).norm)
    assert signenrol.verify(get_template(), signature).accepted


def test_two_dots_are_kept_and_drawn(canvas, pen):
    for x, t in ((100, 0), (200, 80)):
        pen.press(x, 100, t=t)
        pen.release(x, 100, t=t + 5)
    assert capture_signature(canvas).stroke.tolist() == [0, -1, 1, -1]
    assert [has_ink_at(canvas, x, 100) for x in (100, 150, 200)] == [True, False, True]


def test_one_dot_is_too_short(canvas, pen):
    pen.draw_stroke([(100, 100)])
    assert detect_acquisition_failure(capture_signature(canvas)) is AcquisitionFailure.TOO_SHORT


@pytest.mark.parametrize("tool", [None, FINGER], ids=["as a mouse", "as a touch"])
def test_a_palm_leaves_no_ink_and_presses_no_button(capture_window, canvas, pen, tool):
    pen.press(100, 100)
    for widget, x, y in ((canvas, 700, 300), (capture_window.button, 10, 10)):
        for kind in ("Press", "Move", "Release"):
            send_mouse_event(widget, kind, x, y, tool and get_device(*tool))
    pen.move(110, 100)
    pen.release(110, 100)
    assert capture_signature(canvas).x.tolist() == [100, 110, 110]
    assert capture_window.clicks == []


def test_a_palm_that_lands_before_the_pen_presses_no_button(capture_window, pen):
    send_mouse_event(capture_window.button, "Press", 10, 10, get_device(*FINGER))
    pen.draw_stroke([(100, 100), (120, 100)])
    send_mouse_event(capture_window.button, "Move", 12, 10, get_device(*FINGER))
    send_mouse_event(capture_window.button, "Release", 12, 10, get_device(*FINGER))
    assert capture_window.clicks == []


def test_a_hovering_pen_blocks_a_touch_but_not_the_mouse(capture_window, pen):
    for tool, clicks in ((get_device(*FINGER), []), (None, ["Done"])):
        pen.hover(100, 100)
        send_mouse_event(capture_window.button, "Press", 10, 10, tool)
        send_mouse_event(capture_window.button, "Release", 10, 10, tool)
        assert capture_window.clicks == clicks


def test_a_doubled_press_is_one_stroke(canvas, pen):
    pen.press(100, 100)
    pen.draw_stroke([(100, 100), (120, 100)])
    assert capture_signature(canvas).stroke.tolist() == [0, 0, 0, -1]


def test_a_mouse_press_before_the_pens_is_one_stroke(canvas, pen):
    send_mouse_event(canvas, "Press", 90, 90)
    pen.draw_stroke([(100, 100), (120, 100)])
    send_mouse_event(canvas, "Release", 90, 90)
    assert capture_signature(canvas).stroke.tolist() == [0, 0, -1]
    assert canvas.get_capture().is_from_pen


def test_a_stray_mouse_press_does_not_make_hovering_write(canvas, pen):
    pen.draw_stroke([(100, 100), (120, 100)])
    send_mouse_event(canvas, "Press", 120, 100)
    pen.send_event(MOVE, 300, 100, 0, TIP)
    send_mouse_event(canvas, "Release", 300, 100)
    assert capture_signature(canvas).x.tolist() == [100, 120, 120]
    assert not has_ink_at(canvas, 200, 100)


def test_a_lost_release_leaves_two_strokes_and_no_joining_line(canvas, pen):
    pen.press(100, 100)
    pen.move(120, 100)
    pen.send_event(MOVE, 400, 100, 0, TIP)
    pen.draw_stroke([(400, 100), (420, 100)])
    assert capture_signature(canvas).stroke.tolist() == [0, 0, -1, 1, 1, -1]
    assert [has_ink_at(canvas, x, 100) for x in (115, 250, 415)] == [True, False, True]


def test_a_barrel_click_does_not_split_a_stroke(canvas, pen):
    pen.press(100, 100)
    pen.send_event(PRESS, 110, 100, 0.5, TIP | BARREL, BARREL)
    pen.send_event(RELEASE, 120, 100, 0.5, TIP, BARREL)
    pen.send_event(MOVE, 130, 100, 0.5, BARREL)  # how Windows reports writing with the barrel held
    pen.release(130, 100)
    assert capture_signature(canvas).stroke.tolist() == [0, 0, 0, 0, -1]


def test_the_eraser_and_a_hovering_barrel_click_leave_no_ink(canvas, pen):
    SimulatedPen(canvas, get_device("Test eraser", "Eraser")).draw_stroke([(100, 100), (200, 100)])
    pen.send_event(PRESS, 100, 100, 0, BARREL, BARREL)
    pen.send_event(RELEASE, 200, 100, 0, NONE, BARREL)
    assert canvas.is_empty


def test_press_and_hold_opens_no_menu_and_the_stroke_closes(capture_window, canvas, pen):
    menus = []
    capture_window.contextMenuEvent = menus.append
    pen.press(100, 100)
    for i in range(200):
        pen.move(100 + i % 2 * 0.1, 100)
    position = QPoint(120, 120)
    menu = QContextMenuEvent(
        QContextMenuEvent.Reason.Mouse, position, capture_window.mapToGlobal(position)
    )
    QApplication.sendEvent(canvas, menu)
    pen.send_event(MOVE, 100, 100, 0, TIP)
    assert menus == []
    assert not canvas.is_writing
    assert capture_signature(canvas).stroke.tolist() == [0] * 201 + [-1]


def test_contact_without_a_press_opens_a_stroke(canvas, pen):
    pen.move(100, 100)
    pen.move(120, 100)
    pen.release(120, 100)
    assert capture_signature(canvas).stroke.tolist() == [0, 0, -1]


def test_a_pen_that_never_hovers_completes_a_capture(canvas, pen):
    signature = SIGNER.generate_genuine(21)
    pen.write_signature(signature.select_points(signature.pen_down))
    assert capture_signature(canvas).pen_down.sum() == signature.pen_down.sum()
    assert capture_signature(canvas).stroke.max() == signature.stroke.max()
    assert detect_acquisition_failure(capture_signature(canvas)) is None


def test_a_point_at_infinity_is_dropped(canvas, pen):
    pen.press(100, 100)
    pen.press(math.inf, math.inf)
    pen.move(110, 100)
    pen.release(110, 100)
    assert capture_signature(canvas).x.tolist() == pytest.approx([100, 110, 110])


def test_an_outlier_at_lift_off_barely_moves_size_and_score(canvas, pen):
    events = create_pen_events(SIGNER.generate_genuine(22), QRectF(canvas.rect()))
    pen.play_events(events)
    clean = capture_signature(canvas)
    canvas.clear()
    last = max(i for i, event in enumerate(events) if event.button is PressedButton.TIP)
    events[last] = events[last]._replace(x=5000.0, y=-3000.0)
    pen.play_events(events)
    assert capture_signature(canvas).x.max() == 5000
    assert detect_acquisition_failure(capture_signature(canvas)) is None
    assert resample_signature(capture_signature(canvas)).radius == pytest.approx(
        resample_signature(clean).radius, rel=0.02
    )
    before, after = (
        signenrol.verify(get_template(), signature)
        for signature in (clean, capture_signature(canvas))
    )
    assert abs(after.score - before.score) < 0.2 * (before.threshold - before.score)


@pytest.mark.parametrize(("stretch", "min_accepted"), [(1.11, 4), (2.22, 3)])
def test_a_stretched_mapping_is_tolerated(canvas, pen, stretch, min_accepted):
    accepted = 0
    for seed in range(4):
        signature = SyntheticSigner(seed).generate_genuine(23)
        canvas.clear()
        pen.write_signature(signature.replace(x=signature.x * stretch))
        accepted += signenrol.verify(get_template(seed), capture_signature(canvas)).accepted
    assert accepted >= min_accepted


def test_a_pause_is_part_of_the_signature_and_trailing_hover_is_not(canvas, pen):
    pen.hover(50, 50, t=0)
    pen.press(100, 100, t=100)
    pen.release(100, 100, t=110)
    pen.hover(105, 90, t=1000)
    pen.press(110, 80, t=2110)
    pen.release(110, 80, t=2120)
    for x in range(200, 900, 50):
        pen.hover(x, 350)
    assert capture_signature(canvas).stroke.tolist() == [0, -1, -1, 1, -1]
    assert capture_signature(canvas).t.tolist() == [0, 0.01, 0.9, 2.01, 2.02]
