import pytest

from signenrol.machine import TabletName, save_tablet_name
from tests.pen_events import SimulatedPen, get_device

GEOMETRY = "screen 800x800@1, desktop 800x800, box 960x384"


def capture_signature(canvas, device_name):
    SimulatedPen(canvas, get_device(device_name)).draw_stroke([(100, 100), (200, 120)])
    return canvas.get_capture().signature


@pytest.mark.parametrize("device_name", ["wmpointer", "", "tool", "xwayland-tablet stylus:14"])
def test_generic_device_is_unknown_until_it_is_named(canvas, device_name):
    assert capture_signature(canvas, device_name).device is None
    save_tablet_name(TabletName("Test  Model 5", is_original_model=False))
    signature = capture_signature(canvas, device_name)
    assert signature.device == f"named test model 5, {GEOMETRY}"
    assert signature.details["tablet"] == "Test  Model 5"
    save_tablet_name(TabletName("Test model 5", is_original_model=True))
    assert capture_signature(canvas, device_name).device == f"{device_name}, {GEOMETRY}"


def test_given_name_does_not_replace_a_real_one(canvas):
    save_tablet_name(TabletName("Test model 5", is_original_model=False))
    assert capture_signature(canvas, "Test pen").device == f"Test pen, {GEOMETRY}"
