import numpy as np
import pytest

from signenrol.ui.admin.tablet_check import TabletCheckPage
from tests.pen_events import SimulatedPen, get_device, send_mouse_event
from tests.ui.helpers import (
    click_button,
    get_active_dialog,
    get_visible_text,
    type_into,
    wait_until_idle,
)


@pytest.fixture
def page(context, show_widget):
    return show_widget(TabletCheckPage(context))


def draw_circle(page, aspect_ratio=1.0, period_ms=5, device_name="Test pen"):
    pen = SimulatedPen(page.canvas, get_device(device_name))
    for i, angle in enumerate(np.linspace(0, 2 * np.pi, 101)):
        x, y = 400 + 90 * aspect_ratio * np.cos(angle), 150 + 90 * np.sin(angle)
        (pen.move if i else pen.press)(x, y, 0.2 + i / 200, t=i * period_ms, tilt=(30, 40))
    pen.release(x, y)
    wait_until_idle()
    return get_visible_text(page)


def test_working_tablet_is_measured_and_reported_ready(page):
    text = draw_circle(page)
    for expected in ("200 Hz", "\n0%", "20% – 70%", "50° – 50°", "1.00", "The tablet is ready"):
        assert expected in text
    click_button(page, "Clear")
    assert "200 Hz" not in get_visible_text(page)


@pytest.mark.parametrize("aspect_ratio", [1.11, 2.22, 0.9])
def test_distorted_aspect_ratio_is_reported(page, aspect_ratio):
    assert f"a circle comes out {aspect_ratio:.2f} times as wide" in draw_circle(page, aspect_ratio)


def test_unidentified_tablet_is_ready_once_it_is_named(page, session):
    assert "does not say which tablet" in draw_circle(page, device_name="wmpointer")
    click_button(page, "Name the tablet…")
    type_into(get_active_dialog(), "Make and model", "Test model")
    click_button(get_active_dialog(), "Save")
    assert "The tablet is ready" in get_visible_text(page)
    assert session.store.read_audit_trail().entries[-1].detail == "tablet name Test model"


def test_low_report_rate_shows_a_warning(page):
    assert "fewer than 60 times a second" in draw_circle(page, period_ms=30)


def test_mouse_only_input_shows_driver_advice(page):
    send_mouse_event(page.canvas, "Press", 100, 100)
    send_mouse_event(page.canvas, "Release", 100, 100)
    assert "Only mouse events arrive. If that was the pen, " in get_visible_text(page)
