"""The real application, from the outside. SIGNENROL_TEST_PROGRAM names an installed build."""

import os
import shlex
import sys

from tests.application_driver import ApplicationDriver, enrol_restart_and_verify
from tests.virtual_pen import VirtualPen

PROGRAM = shlex.split(os.environ.get("SIGNENROL_TEST_PROGRAM", "")) or [
    sys.executable,
    "-m",
    "signenrol",
]


def test_a_corpus_writer_is_accepted_and_a_forgery_rejected_after_a_restart(
    tmp_path, corpus_directory
):
    enrol_restart_and_verify(PROGRAM, tmp_path, corpus_directory)


def test_unplugging_either_screen_shows_the_signer_no_staff_view(tmp_path):
    def configure_output(output, *options):
        driver.run_tool("xrandr", "--output", output, *options)

    def get_window_x(title):
        geometry = driver.run_tool(
            "xdotool", "getwindowgeometry", "--shell", driver.wait_for_window(title)[1]
        )
        return int(dict(line.split("=") for line in geometry.split())["X"])

    right_of_primary = ("--mode", "mode", "--right-of", "DUMMY0")
    with VirtualPen(1280, 800) as pen:
        driver = ApplicationDriver(pen, PROGRAM, tmp_path)
        driver.run_command("init")
        driver.add_signer_screen()
        with driver.start_and_sign_in():
            driver.start_enrolment("T-1", "Test signer")
            assert (get_window_x("Your consent"), get_window_x("Enrol")) == (1280, 0)

            configure_output("DUMMY1", "--off")
            driver.wait_until(
                lambda: driver.list_windows().keys() == {"Enrol"}, "the staff's window alone"
            )
            configure_output("DUMMY1", *right_of_primary)
            driver.wait_until(
                lambda: get_window_x("Your consent") == 1280, "the signer's window again"
            )

            driver.run_tool(
                "xdotool", "windowfocus", driver.wait_for_window("Enrol")[1], "key", "F1"
            )
            driver.wait_until(lambda: len(driver.list_windows()) == 3, "a dialog for staff")
            configure_output("DUMMY0", "--off")
            driver.wait_until(
                lambda: driver.list_windows().keys() == {"Your consent"}, "kiosk mode"
            )
            driver.run_tool("xdotool", "windowfocus", driver.wait_for_window("Your consent")[1])
            driver.leave_kiosk_mode("Enrol")
