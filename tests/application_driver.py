"""Drive any build of the application from outside, through a real X server.

The driver sends pen and key events, and reads only window titles and command output.
"""

import json
import subprocess
import time
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import numpy as np

import signenrol
from tests.virtual_pen import PenReport, VirtualPen

SCREEN_PX = (1280, 800)  # the window's own size: with no window manager it cannot be enlarged
TIMEOUT_S = 180  # a cold Numba cache on a busy machine
PASSPHRASE = "a test passphrase"
WRITER = 34  # signs quickly, which keeps the run short

CORNER_BUTTON = (1200, 740)  # "I agree", and then "Done"
_CANVAS_CENTRE = (640, 420)
_SIGNATURE_SIZE_PX = (700, 280)  # well inside the signing box


class ApplicationDriver:
    """Runs the command `program`, with its store and settings in `directory`."""

    def __init__(self, pen, program, directory):
        self.pen, self._program, self._process = pen, list(program), None
        self.signer_screen_x = 0  # the left edge of the signer's screen
        self.env = pen.get_environment() | {
            "SIGNENROL_STORE": str(directory / "store.db"),
            "XDG_CONFIG_HOME": str(directory / "config"),
            "XDG_DATA_HOME": str(directory / "data"),
        }

    def run_command(self, *arguments):
        env = self.env | {"SIGNENROL_PASSPHRASE": PASSPHRASE}
        return _run_process([*self._program, *arguments], env)

    def run_tool(self, *command):
        return _run_process(command, self.env)

    @contextmanager
    def start_and_sign_in(self):
        """Start the application, sign in, and stop it afterwards."""
        with subprocess.Popen(self._program, env=self.env) as self._process:
            try:
                self.run_tool("xdotool", "windowfocus", self.wait_for_window("Unlock the kiosk")[1])
                self.enter_text(PASSPHRASE)
                self.wait_for_window("Verify")
                yield
            finally:
                self._process.terminate()

    def add_signer_screen(self):
        """Plug in a second screen on the right, and select it for the signer."""
        settings_path = Path(self.env["XDG_CONFIG_HOME"], "signenrol", "machine.ini")
        settings_path.parent.mkdir(parents=True, exist_ok=True)
        settings_path.write_text("[signer]\nplace=screen:DUMMY1\n")
        self.run_tool("xrandr", "--addmode", "DUMMY1", "mode")
        self.run_tool("xrandr", "--output", "DUMMY1", "--mode", "mode", "--right-of", "DUMMY0")
        self.signer_screen_x = self.pen.width
        self.pen.width *= 2  # the pen spans the whole desktop

    def list_windows(self):
        """Return the ID of each visible window of the application, by title."""
        query = partial(_run_process, env=self.env, check=False)  # a window may close at any moment
        window_ids = query(["xdotool", "search", "--onlyvisible", "--name", "."]).split()
        titles = {
            query(["xdotool", "getwindowname", window_id]).strip(): window_id
            for window_id in window_ids
        }
        return {title.split(" – ")[0]: window_id for title, window_id in titles.items() if title}

    def wait_until(self, condition, description):
        deadline = time.monotonic() + TIMEOUT_S
        while not (result := condition()):
            assert self._process.poll() is None, f"the application ended before {description}"
            assert time.monotonic() < deadline, (
                f"timed out waiting for {description}; windows: {list(self.list_windows())}"
            )
            time.sleep(0.1)
        return result

    def wait_for_window(self, *titles):
        """Wait for a window with one of these titles, and return that title and the window."""

        def find_window():
            windows = self.list_windows()
            return next(((title, windows[title]) for title in titles if title in windows), None)

        return self.wait_until(find_window, titles)

    def press_keys(self, *keys):
        self.run_tool("xdotool", "key", *keys)

    def enter_text(self, text):
        self.run_tool("xdotool", "type", text)
        self.press_keys("Return")

    def tap_at(self, x, y):
        """Tap a position on the signer's screen."""
        x += self.signer_screen_x
        self.pen.play_reports(
            [PenReport(0, x, y, 0), PenReport(0.02, x, y, 0.5), PenReport(0.06, x, y, 0)]
        )

    def write_signature(self, signature, scale):
        """Write in real time, and tap Done."""
        self.draw_signature(signature, scale)
        self.tap_at(*CORNER_BUTTON)

    def draw_signature(self, signature, scale):
        pen_down = signature.select_points(signature.pen_down)
        x = (pen_down.x - (pen_down.x.min() + pen_down.x.max()) / 2) * scale + _CANVAS_CENTRE[0]
        y = (pen_down.y - (pen_down.y.min() + pen_down.y.max()) / 2) * scale + _CANVAS_CENTRE[1]
        x += self.signer_screen_x
        points = []
        for i, is_stroke_end in enumerate(np.diff(pen_down.stroke, append=-1) != 0):
            points.append(
                PenReport(
                    pen_down.t[i] - pen_down.t[0], x[i], y[i], max(pen_down.pressure[i], 0.01)
                )
            )
            if is_stroke_end:
                points.append(points[-1]._replace(pressure=0))
        self.pen.play_reports(points)

    def start_enrolment(self, customer_reference, name):
        """Fill in the customer form, confirm the ID check, and wait for the consent text."""
        self.press_keys("ctrl+2")
        self.wait_for_window("Enrol")
        self.enter_text(customer_reference)
        self.enter_text(name)
        self.focus_window("Check the customer’s ID")
        self.press_keys("space", "Return")
        self.wait_for_window("Your consent")

    def focus_window(self, *titles):
        """Do what a window manager would."""
        self.run_tool("xdotool", "windowfocus", "--sync", self.wait_for_window(*titles)[1])

    def leave_kiosk_mode(self, page):
        self.press_keys("Escape")
        self.run_tool("xdotool", "windowfocus", self.wait_for_window("Staff only")[1])
        self.enter_text(PASSPHRASE)
        self.run_tool("xdotool", "windowfocus", self.wait_for_window(page)[1])


def enrol_restart_and_verify(program, directory, corpus):
    """A corpus writer enrols at a new kiosk. After a restart they match, and a forger does not."""
    signatures = {n: signenrol.read(corpus / f"U{WRITER}S{n}.TXT") for n in (*range(1, 12), 20, 21)}
    spans = np.max(
        [(np.ptp(signature.x), np.ptp(signature.y)) for signature in signatures.values()], axis=0
    )
    scale = min(np.divide(_SIGNATURE_SIZE_PX, spans))
    with VirtualPen(*SCREEN_PX) as pen:
        driver = ApplicationDriver(pen, program, directory)
        driver.run_command("init")
        with driver.start_and_sign_in():
            category = _enrol_writer(
                driver, signatures[20], [signatures[n] for n in range(1, 11)], scale
            )
        (signer,) = json.loads(driver.run_command("list", "--json"))
        assert (signer["reference"], signer["category"]) == ("C-34", category)

        with driver.start_and_sign_in():
            assert _verify_signature(driver, signatures[11], scale) == "Your signature matches"
            driver.leave_kiosk_mode("Verify")
            driver.press_keys("Return")  # Next customer
            assert (
                _verify_signature(driver, signatures[21], scale) == "The signature does not match"
            )


def _enrol_writer(driver, practice, samples, scale):
    """Enrol `samples`, and return the category that the signer was shown."""
    driver.start_enrolment("C-34", "Corpus writer")
    driver.focus_window("Your consent")
    driver.tap_at(*CORNER_BUTTON)
    driver.wait_for_window("A practice go")
    driver.write_signature(practice, scale)
    for number, sample in enumerate(samples, start=1):
        driver.wait_for_window(f"Signature {number} of 10")
        driver.write_signature(sample, scale)
    results = {
        "A good signature": "low",
        "We recommend a stronger signature": "medium",
        "This signature carries a risk": "high",
    }
    second_answer = ("shift+Tab", "Return")
    if driver.wait_for_window(*results, "One more, please")[0] not in results:
        driver.press_keys(*second_answer)  # keep the outlier
    category = results[driver.wait_for_window(*results)[0]]
    driver.press_keys(*(["Return"] if category == "low" else second_answer))
    driver.wait_for_window("Your signature is enrolled")
    return category


def _verify_signature(driver, signature, scale):
    driver.enter_text("corpus")
    driver.wait_for_window("Please sign")
    driver.write_signature(signature, scale)
    return driver.wait_for_window("Your signature matches", "The signature does not match")[0]


def _run_process(command, env, check=True):
    process = subprocess.run(
        command, env=env, stdin=subprocess.DEVNULL, capture_output=True, text=True, check=False
    )
    assert process.returncode == 0 or not check, f"{command[:2]} failed: {process.stderr}"
    return process.stdout
