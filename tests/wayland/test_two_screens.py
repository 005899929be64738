"""The canvas and both windows behind Qt's own Wayland plugin."""

import json
import os
import select
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest

from tests.wayland.compositor import PROTOCOL_PATHS, MockCompositor

TIMEOUT_S = 120

pytestmark = pytest.mark.skipif(
    not all(path.exists() for path in PROTOCOL_PATHS),
    reason="needs the XML files of libwayland-dev and wayland-protocols",
)


class WaylandClient:
    def __init__(self, compositor, process):
        self.compositor, self._process = compositor, process

    def run_command(self, command="report"):
        self._process.stdin.write(f"{command}\n".encode())
        assert select.select([self._process.stdout], [], [], TIMEOUT_S)[0], "no report arrived"
        return json.loads(self._process.stdout.readline())

    def wait_until(self, condition):
        """Return the first report that satisfies `condition`."""
        deadline = time.monotonic() + TIMEOUT_S
        while not condition(report := self.run_command()):
            assert time.monotonic() < deadline, (report, self.compositor.get_mapped_surfaces())
            time.sleep(0.02)
        return report

    def get_outputs(self):
        """Return the output of each visible window, by the first word of its title."""
        surfaces = self.compositor.get_mapped_surfaces().values()
        return {surface.title.partition(" ")[0]: surface.output for surface in surfaces}

    def select_customer_screen(self):
        self.run_command("select-screen")
        self.wait_until(lambda report: report["is_canvas_large"] and self.has_separate_screens())

    def has_separate_screens(self):
        return self.get_outputs() == {"signenrol": "STAFF", "Canvas": "CUSTOMER"}

    def write_words(self, tablet, word_count):
        """Write `word_count` strokes, each with a new tool, and return the last report."""
        initial_count = self.run_command()["disconnection_count"]
        surfaces = self.compositor.get_mapped_surfaces()
        [surface_id] = [key for key, surface in surfaces.items() if surface.output == "CUSTOMER"]
        for index in range(word_count):
            points = [(100 + 150 * index + 10 * step, 300 + step) for step in range(10)]
            self.compositor.write_word(tablet, surface_id, points)
            # Qt deletes a removed tool when the next is added, by when the canvas must know it.
            report = self.wait_until(
                lambda report, count=index + 1: (
                    report["stroke_count"] == count or report["disconnection_count"] > initial_count
                )
            )
            assert report["disconnection_count"] == initial_count
        return report


@pytest.fixture
def client():
    """A client whose staff window the compositor has put on the customer's screen."""
    with TemporaryDirectory() as directory:  # pytest's may be too long for a socket's path
        compositor = MockCompositor(Path(directory, "wayland"), default_output="CUSTOMER")
        environment = os.environ | {
            "QT_QPA_PLATFORM": "wayland",
            "QT_WAYLAND_DISABLE_WINDOWDECORATION": "1",
            "WAYLAND_DISPLAY": "wayland",
            "XDG_RUNTIME_DIR": directory,
        }
        command = [sys.executable, Path(__file__).with_name("two_screen_client.py")]
        with subprocess.Popen(
            command, env=environment, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0
        ) as process:
            try:
                client = WaylandClient(compositor, process)
                client.wait_until(lambda report: report["staff_screen"] == "CUSTOMER")
                yield client
            finally:
                process.kill()
                compositor.close()


def test_lifting_the_pen_keeps_the_signature_and_unplugging_clears_it(client):
    client.select_customer_screen()
    tablet = client.compositor.add_tablet("Mock tablet")
    report = client.write_words(tablet, 4)
    assert report["stroke_count"] == 4
    assert report["device"].startswith("Mock tablet stylus, screen 1280x800@1, desktop 2560x800")
    client.compositor.send_event(tablet, "removed")
    report = client.wait_until(lambda report: report["disconnection_count"])
    assert (report["stroke_count"], report["disconnection_count"]) == (0, 1)

    # Qt cannot tell which of two tablets a tool belongs to.
    tablets = [client.compositor.add_tablet(name) for name in ("First", "Second")]
    report = client.write_words(tablets[0], 3)
    assert (report["stroke_count"], report["device"]) == (3, None)


@pytest.mark.parametrize("is_full_screen", [False, True])
def test_staff_window_leaves_the_customers_screen_and_cannot_return(client, is_full_screen):
    compositor = client.compositor
    if is_full_screen:
        client.run_command("toggle-full-screen")
        client.wait_until(
            lambda _: any(s.fullscreen_output for s in compositor.get_mapped_surfaces().values())
        )
    client.select_customer_screen()
    client.wait_until(lambda report: report["staff_screen"] == "STAFF")
    move_count = compositor.move_count
    client.run_command("toggle-full-screen")  # the compositor puts it back where it was
    client.wait_until(
        lambda _: compositor.move_count >= move_count + 2 and client.has_separate_screens()
    )
