"""Latency from a pen event to its ink, and from Done to the outcome, in the offscreen window."""

import math
import os
import statistics
import tempfile
from itertools import count
from pathlib import Path

from PySide6.QtCore import QEventLoop

from benchmarks.timing import format_duration, print_table, time_call
from signenrol.synthetic.signer import SyntheticSigner
from signenrol.ui.application import create_application
from signenrol.ui.main_window import MainWindow
from signenrol.ui.signer.display import IN_WINDOW
from tests.pen_events import SimulatedPen
from tests.stores import create_session
from tests.ui.helpers import click_button, wait_until_idle
from tests.ui.operator import journeys

_TIMED_EVENT_COUNT = 500
_DRAWN_POINT_COUNTS = (0, 10_000, 150_000)
_SIGNATURE_LENGTHS_S = (1, 3, 15)
_VERIFICATION_COUNT = 20
_HEADER = ("Median", "Slowest")


def format_median_and_max(times):
    """Return the median and the maximum of `times`, as text."""
    return format_duration(statistics.median(times)), format_duration(max(times))


def measure_event_latency(application, tab):
    """Yield the time to handle and paint one pen event, for each count of points already drawn."""
    pen, event_counter = SimulatedPen(tab.view.signing_pane.canvas), count(1)

    def move_pen():
        i = next(event_counter)
        pen.move(300 + 250 * math.sin(i / 70), 130 + 100 * math.sin(i / 17), t=i)

    def move_and_paint():
        move_pen()
        application.processEvents()

    pen.press(300, 130, t=0)
    for point_count in _DRAWN_POINT_COUNTS:
        while pen.timestamp_ms < point_count:
            move_pen()
        application.processEvents()
        times = [time_call(move_and_paint) for _ in range(_TIMED_EVENT_COUNT)]
        yield f"{point_count:,}", *format_median_and_max(times)
    pen.release(300, 130)


def measure_outcome_latency(application, window, length_s):
    """Return the time from Done until the outcome is painted, which follows the disk write."""
    synthetic_signer = SyntheticSigner(length_s, duration_s=length_s)
    customer_reference = f"B-{length_s}"
    wizard = journeys.start_enrolment(window, customer_reference)
    journeys.consent_and_practise(wizard, synthetic_signer)
    journeys.submit_signatures(wizard, *synthetic_signer.generate_samples())
    wizard.flow.save_enrolment()
    wait_until_idle()
    times = []
    for index in range(_VERIFICATION_COUNT):
        tab = journeys.start_verification(window, customer_reference)
        journeys.write_signature(tab, synthetic_signer.generate_genuine(20 + index))
        wait_until_idle()

        def submit_and_wait(tab=tab):
            SimulatedPen(tab.view.signing_pane.done_button).tap()
            while tab.flow.outcome is None:
                application.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)
            application.processEvents()

        times.append(time_call(submit_and_wait))
        click_button(tab, "Find another customer")
    return f"{length_s} s", *format_median_and_max(times)


def main():
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    # Not the system's temporary directory, which may be in memory and never touch a disk.
    with tempfile.TemporaryDirectory(dir=".") as directory:
        os.environ["XDG_CONFIG_HOME"] = str(Path(directory).resolve())
        application, window = create_application(), MainWindow()
        window.resize(1280, 720)
        window.show()
        window.open_workspace(create_session(Path(directory).resolve()))
        journeys.set_signer_display(window, IN_WINDOW)
        print_table(
            "Done to outcome (three frames are 50 ms)",
            ("Signature", *_HEADER),
            (
                measure_outcome_latency(application, window, length_s)
                for length_s in _SIGNATURE_LENGTHS_S
            ),
        )
        print_table(
            "Pen event to ink (one frame is 16.7 ms)",
            ("Points already drawn", *_HEADER),
            measure_event_latency(application, journeys.start_verification(window, "B-1")),
        )
        click_button(window, "Find another customer")
        with journeys.use_signer_screen(window):
            print_table(
                "Pen event to ink on both screens",
                ("Points already drawn", *_HEADER),
                measure_event_latency(application, journeys.start_verification(window, "B-1")),
            )
        window.shut_down()


if __name__ == "__main__":
    main()
