"""The canvas behind a real X server and Qt's own xcb plugin."""

import json
import select
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from tests.application_driver import TIMEOUT_S
from tests.virtual_pen import PenReport, VirtualPen

EVENT_COUNT = 1000


@pytest.fixture
def pen():
    with VirtualPen(1280, 800) as pen:
        yield pen


@pytest.fixture
def read_message(pen):
    """A function that returns the next JSON message from the canvas's process."""

    def read_message():
        assert select.select([process.stdout], [], [], TIMEOUT_S)[0], (
            "timed out waiting for a message"
        )
        return json.loads(process.stdout.readline())

    command = [sys.executable, Path(__file__).with_name("stalling_canvas.py")]
    with subprocess.Popen(
        command, env=pen.get_environment(), stdout=subprocess.PIPE, bufsize=0
    ) as process:
        try:
            assert read_message() == {"ready": True}
            yield read_message
        finally:
            process.kill()


def test_no_event_is_lost_at_1000_hz_while_the_gui_thread_stalls(pen, read_message):
    x, pressure = 100.25 + 0.75 * np.arange(EVENT_COUNT), np.linspace(0.2, 0.9, EVENT_COUNT)
    stroke = [PenReport(i / 1000, x[i], 400, pressure[i]) for i in range(EVENT_COUNT)]
    pen.play_reports([*stroke, PenReport(1, x[-1], 400, 0)])
    message = read_message()
    assert message["by_pen"]
    assert message["device"] == "virtual stylus, screen 1280x800@1, desktop 1280x800, box 1280x800"
    assert message["x"] == pytest.approx([*x, x[-1]], abs=0.05)
    assert message["pressure"] == pytest.approx([*pressure, 0], abs=0.002)
    # With the handler's clock, all events of one stall would share a timestamp.
    assert len(set(message["t"])) > EVENT_COUNT / 4


def test_the_eraser_adds_no_points_and_unplugging_the_pen_clears_the_canvas(pen, read_message):
    stroke = [
        PenReport(0, 100, 100, 0.4),
        PenReport(0.01, 200, 100, 0.6),
        PenReport(0.02, 200, 100, 0),
    ]
    pen.play_reports(stroke, tool="eraser")
    pen.play_reports([report._replace(x=report.x + 500) for report in stroke])
    assert read_message()["x"] == pytest.approx([600, 700, 700], abs=0.05)
    # A virtual device cannot be removed. Adding another makes Qt rescan and find it missing.
    for command in (["disable", "virtual stylus"], ["create-master", "spare"]):
        subprocess.run(["xinput", *command], env=pen.get_environment(), check=True)
    assert read_message() == {"pen_disconnected": True, "empty": True}
