"""End-to-end scenarios in the real window. `benchmarks.window` prepares their process."""

import os
import sys
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Qt, QTimer
from PySide6.QtWidgets import QAbstractButton, QApplication, QTabBar

from benchmarks.timing import format_duration, print_table
from signenrol.services.demo import get_demo_signatures
from signenrol.ui.common.context import PageId
from signenrol.ui.launch import open_main_window
from signenrol.ui.main_window import MainWindow
from tests.ui.helpers import click_button, get_active_dialog, open_page, type_into, wait_until_idle

# Lazy, so that the window has to load the heavy modules itself, as it does for a user.
lazy from signenrol.services.demo import DEMO_PASSPHRASE
lazy from signenrol.ui.common.duplicate_monitor import SHOW_DUPLICATES
lazy from signenrol.ui.review.signer_page import SignerPane
lazy from signenrol.ui.signer.display import IN_WINDOW
lazy from tests.pen_events import SimulatedPen
lazy from tests.ui.operator.journeys import record_id_check, set_signer_display, use_signer_screen

_ROUND_COUNT, _REPORT_INTERVAL = 500, 50
_CONTINUE_BUTTONS = ("Enrol", "Keep this one", "Accept the risk")


class StallMonitor:
    """Measures the longest delay of a 1 ms timer on the GUI thread."""

    def __init__(self) -> None:
        self._timer = QTimer(interval=1, timerType=Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(self._on_timeout)
        self._timer.start()

    def measure_stall(self, scenario: Callable[[], object]) -> tuple[str, str]:
        """Run `scenario` and return its longest stall as wall time and as thread CPU time.

        CPU time does not depend on the machine's load.
        """
        self._longest, self._last = (0.0, 0.0), _read_clocks()
        scenario()
        wait_until_idle()
        self._on_timeout()
        return format_duration(self._longest[0]), format_duration(self._longest[1])

    def _on_timeout(self) -> None:
        last, self._last = self._last, _read_clocks()
        gaps = zip(self._longest, last, self._last, strict=True)
        self._longest = tuple(max(longest, now - previous) for longest, previous, now in gaps)


def _read_clocks() -> tuple[float, float]:
    return time.perf_counter(), time.thread_time()


class DemoDriver:
    """Operates the demo in `window`."""

    def __init__(self, window: MainWindow, paints_each_event: bool) -> None:
        self._window, self.paints_each_event = window, paints_each_event

    def start_window(self) -> None:
        """Start the window and wait until it has loaded its modules and kernels."""
        self._window.start_login(None)
        wait_until_idle()

    def open_demo(self) -> None:
        """Open the demo, with the signer's view inside the window."""
        click_button(self._window, "Try the demo")
        set_signer_display(self._window, IN_WINDOW)

    def enrol_signer(self) -> str:
        """Enrol the next synthetic signer and return their customer reference."""
        demo_signatures = get_demo_signatures(self._window.context.session)
        customer_reference, name = demo_signatures.allocate_identity()
        tab = open_page(self._window, PageId.ENROL)
        type_into(tab, "Customer reference", customer_reference)
        type_into(tab, "Name", name)
        click_button(tab, "Start")
        record_id_check("Continue")
        SimulatedPen(tab.view.consent_pane.agree_button).tap()
        wait_until_idle()
        while tab.view.signing_pane.isVisible():
            self._submit_signature(tab, demo_signatures.generate_genuine(customer_reference))
        _click_visible_buttons(tab, "Keep it", *_CONTINUE_BUTTONS, "Next customer")
        assert not tab.get_unsaved_warning(), "the enrolment was not saved"
        return customer_reference

    def verify_signer(self, customer_reference: str = "DEMO-001") -> None:
        """Verify a genuine signature of the signer, and open the staff details."""
        tab = open_page(self._window, PageId.VERIFY)
        type_into(tab, "Name or customer reference", customer_reference)
        click_button(tab, "Verify")
        self._submit_signature(
            tab,
            get_demo_signatures(self._window.context.session).generate_genuine(customer_reference),
        )
        _click_visible_buttons(
            tab, "Staff details", "Hide details", "Next customer", "Find another customer"
        )

    def verify_with_mirror(self) -> None:
        """Verify a signer on a second screen, which the operator's page mirrors."""
        with use_signer_screen(self._window):
            self.verify_signer()

    def search_and_list_visits(self) -> None:
        """Search with a typing error, then open today's visits."""
        tab = open_page(self._window, PageId.VERIFY)
        type_into(tab, "Name or customer reference", "Sinthetic")
        click_button(tab, "Today’s visits")

    def rename_and_suspend(self) -> None:
        """Rename and suspend the signer who is open in Review."""
        for action, field_name in (("Rename", "Name"), ("Suspend", "Reason")):
            click_button(self._window, f"{action}…")
            type_into(get_active_dialog(), field_name, "Synthetic benchmark")
            click_button(get_active_dialog(), action)

    def review_signer(self) -> None:
        """Open every review view of one signer."""
        tab = open_page(self._window, PageId.REVIEW)
        type_into(tab, "Search by name or reference", "DEMO-007")
        click_button(tab, "Open signer")
        for view in SignerPane:
            click_button(tab, view.name.capitalize())

    def open_all_sections(self, destination: PageId) -> None:
        """Open each section of the page at `destination`."""
        for bar in open_page(self._window, destination).findChildren(QTabBar):
            for index in range(bar.count()):
                bar.setCurrentIndex(index)
                wait_until_idle()

    def lock_and_unlock(self) -> None:
        """Lock the window and unlock it with the demo passphrase."""
        click_button(self._window, "Lock")
        type_into(self._window, "Passphrase", DEMO_PASSPHRASE)
        click_button(self._window, "Unlock")

    def _submit_signature(self, tab, signature) -> None:
        pen = SimulatedPen(tab.view.signing_pane.canvas)
        if self.paints_each_event:  # a real pen leaves the window time to draw
            pen.send_event = partial(_send_and_paint, pen.send_event)
        pen.write_signature(signature)
        SimulatedPen(tab.view.signing_pane.done_button).tap()
        wait_until_idle()


def _send_and_paint(send, *arguments, **keywords) -> None:
    send(*arguments, **keywords)
    QApplication.processEvents()


def _click_visible_buttons(root, *texts: str) -> None:
    for text in texts:
        if any(b.isVisible() and b.text() == text for b in root.findChildren(QAbstractButton)):
            click_button(root, text)


def measure_stalls(window, title: str) -> None:
    """Print the longest stall of each scenario, under `title`."""
    driver, stall_monitor = DemoDriver(window, paints_each_event=True), StallMonitor()
    scenarios = {
        "Start, load modules and kernels": driver.start_window,
        "Open the demo": driver.open_demo,
        "Enrol": driver.enrol_signer,
        "Verify, with details": driver.verify_signer,
        "Verify on two screens, with the mirror": driver.verify_with_mirror,
        "Search with a typing error; today's visits": driver.search_and_list_visits,
        "Review every view of a signer": driver.review_signer,
        "Rename and suspend": driver.rename_and_suspend,
        "Possible duplicates": lambda: open_page(window, PageId.REVIEW, SHOW_DUPLICATES),
        **{
            f"Open {name}": partial(driver.open_all_sections, PageId(name))
            for name in ("records", "calibration", "tablet", "settings", "setup")
        },
        "Lock and unlock": driver.lock_and_unlock,
    }
    rows = ((name, *stall_monitor.measure_stall(scenario)) for name, scenario in scenarios.items())
    print_table(f"Longest stall: {title}", ("Scenario", "Stall", "CPU time"), rows)


def measure_memory(window) -> None:
    """Print resident memory and the Qt object count over repeated enrolments and verifications."""
    driver = DemoDriver(window, paints_each_event=False)
    driver.start_window()
    driver.open_demo()

    def generate_rows() -> Iterator[tuple[object, ...]]:
        for round_number in range(1, _ROUND_COUNT + 1):
            driver.verify_signer(driver.enrol_signer())
            if round_number == 1 or round_number % _REPORT_INTERVAL == 0:
                page_count = int(Path("/proc/self/statm").read_text().split()[1])
                megabytes = page_count * os.sysconf("SC_PAGE_SIZE") / 1e6
                yield round_number, f"{megabytes:.0f} MB", len(window.findChildren(QObject))

    print_table("Memory", ("Enrolments, each verified", "Resident", "Qt objects"), generate_rows())


if __name__ == "__main__":
    with open_main_window() as main_window:
        main_window.resize(1280, 720)
        wait_until_idle()
        measure = {"stalls": measure_stalls, "memory": measure_memory}[sys.argv[1]]
        measure(main_window, *sys.argv[2:])
