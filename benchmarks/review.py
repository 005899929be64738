"""The Review tab in the real window: python -m benchmarks.review [list] [views]

`list` uses stores of 2,000 and 20,000 signers, which take about 2 GB of temporary space.
`views` goes through every view of a usual signature, a long one, and one at the size limit.
"""

import argparse
import gc
import os
import statistics
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
from PySide6.QtCore import QCoreApplication, QEventLoop
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QSlider

from benchmarks.large_stores import SIGNER_COUNTS, copy_large_store
from benchmarks.timing import format_comparison, print_table, time_call
from benchmarks.window_scenarios import StallMonitor
from signenrol.domain.enums import CaptureSource
from signenrol.services.enrolment import begin_enrolment
from signenrol.services.login import set_up_store, sign_in
from signenrol.services.session import Session
from signenrol.services.verification import begin_verification
from signenrol.synthetic.signer import SyntheticSigner
from signenrol.ui.admin.activity import ActivitySection
from signenrol.ui.admin.audit import AuditSection
from signenrol.ui.common.context import PageId
from signenrol.ui.launch import open_main_window
from signenrol.ui.main_window import MainWindow
from signenrol.ui.review.overview import ScatterData
from signenrol.ui.review.signer_page import SignerPane
from signenrol.ui.review.tab import ReviewTab
from tests.stores import PASSPHRASE
from tests.ui.helpers import (
    answer_file_dialog,
    click_button,
    find_widget,
    get_active_dialog,
    open_page,
    type_into,
    wait_until_idle,
)
from tests.ui.review.helpers import open_pane, select_item

_SIGNATURE_SIZES = {
    "2.5 s": (2.5, 100),
    "15 s at 200 Hz": (15, 200),
    "170 s at 1100 Hz": (170, 1100),
}
_ROUND_COUNT = 7

Steps = dict[str, Callable[[int], object]]  # each step receives the round index


def _show_list(window: MainWindow, session: Session) -> None:
    """Open the Review tab and wait until its rows are painted. The overview is timed separately."""
    window.open_workspace(session)
    window.context.navigate_to(PageId.REVIEW)
    workspace = window.workspace
    while not (
        isinstance(workspace.current_page, ReviewTab)
        and workspace.current_page.list_page.signer_list.table.rows
    ):
        QCoreApplication.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)
    window.repaint()


def _measure_list_actions(window: MainWindow, location: str) -> Iterator[tuple[str, float]]:
    """Yield the name and median seconds of each list action, on the store at `location`."""
    session = sign_in(location, PASSPHRASE)
    yield "From unlocking to the list", time_call(partial(_show_list, window, session))
    tab = window.workspace.current_page
    signer_list, table = tab.list_page.signer_list, tab.list_page.signer_list.table
    scroll, rng = table.verticalScrollBar(), np.random.default_rng(0)
    # The stored signers are copies of one, so draw realistic measures for the plot.
    measures = rng.lognormal((1.4, 3.4, -1), 0.35, (len(table.rows), 3)).tolist()
    scatter_data = ScatterData.from_rows(
        [
            row._replace(entropy=entropy, complexity=complexity, variability=variability)
            for row, (entropy, complexity, variability) in zip(table.rows, measures, strict=True)
        ]
    )
    search = partial(type_into, tab, "Search by name or reference")
    order = table.horizontalHeader().sortIndicatorOrder()
    steps: Steps = {
        "A keystroke that everybody matches": lambda n: search("synthetic"[: n + 1]),
        "Sort by a column": lambda n: table.horizontalHeader().setSortIndicator(n % 7 + 1, order),
        "Scroll to a random row": lambda _: scroll.setValue(int(rng.integers(scroll.maximum()))),
        "Select all": lambda _: (table.clearSelection(), table.selectAll()),
        "Draw the overview": lambda _: signer_list.overview.show_signers(
            scatter_data, scatter_data, signer_list.signer_index.prototypes
        ),
        "Open a signer": lambda _: tab.open_signer(table.rows[rng.integers(len(table.rows))]),
        "Collect garbage, as every 30 s": lambda _: gc.collect(),
    }
    for name, step in steps.items():
        QTest.qWait(400)  # the overview follows a search after a pause
        wait_until_idle()
        rounds = (
            time_call(partial(_run_until_idle, step, round_index))
            for round_index in range(_ROUND_COUNT)
        )
        yield name, statistics.median(rounds)
    for name, section in {"Overview": ActivitySection, "Audit trail": AuditSection}.items():
        yield f"Records: {name}", time_call(partial(open_page, window, PageId.RECORDS, section))


def _run_until_idle(step: Callable[[int], object], round_index: int) -> None:
    step(round_index)
    wait_until_idle()


def measure_large_lists(window: MainWindow, directory: Path, signer_counts: list[int]) -> None:
    """Print the time from each list action until its result is painted."""
    columns = []
    for signer_count in signer_counts:
        location = copy_large_store(signer_count, directory)
        columns.append(dict(_measure_list_actions(window, location)))
        window.context.request_lock()
        wait_until_idle()
        gc.collect()  # keeps the first store's garbage out of the second's times
    small, large = columns
    header = ("", *(f"{count:,} signers" for count in signer_counts), "Ratio")
    rows = ((name, *format_comparison(small[name], large[name])) for name in small)
    print_table("The list", header, rows)


def _create_view_scenarios(tab, signer, directory: Path) -> dict[str, Callable[[], object]]:
    """Return the actions that go through every view of `signer`, by name."""

    def drag_slider(name: str) -> None:
        slider = find_widget(tab, name, QSlider)
        for fraction in (0.9, 0.5, 0.51, 0.52, 0.2, 1.0):
            slider.setValue(int(fraction * slider.maximum()))
            wait_until_idle()

    return {
        "Open the signer": partial(tab.open_signer, signer),
        "Samples": partial(open_pane, tab, SignerPane.SAMPLES),
        "Consistency": partial(open_pane, tab, SignerPane.CONSISTENCY),
        "Replay": partial(open_pane, tab, SignerPane.REPLAY),
        "Scrub": partial(drag_slider, "Position in the signature"),
        "Colour by HMM portion": partial(select_item, tab, "Colour of the ink", "By HMM portion"),
        "Show or hide vertices": partial(click_button, tab, "Vertices"),
        "Point table": lambda: (
            click_button(tab, "Points"),
            drag_slider("Position in the signature"),
        ),
        "Measures and strokes": lambda: (
            click_button(tab, "Measures"),
            click_button(tab, "Strokes"),
        ),
        "Export as CSV": lambda: (
            click_button(tab, "Export this signature…"),
            select_item(get_active_dialog(), "Format", "CSV"),
            click_button(get_active_dialog(), "Export…"),
            answer_file_dialog(directory / f"{signer.id}.csv"),
        ),
        "Measures": partial(click_button, tab, "Measures"),
        "Strokes": partial(click_button, tab, "Strokes"),
        "Graphs": partial(click_button, tab, "Graphs"),
        "Compare": partial(open_pane, tab, SignerPane.COMPARE),
        "Step along the alignment": partial(drag_slider, "Step along the alignment"),
        "Attempts": partial(open_pane, tab, SignerPane.ATTEMPTS),
        "Write the report": lambda: (
            click_button(tab, "Report it…"),
            answer_file_dialog(directory / f"{signer.id}.pdf"),
        ),
        "Back to the list": lambda: (open_pane(tab, SignerPane.SAMPLES), click_button(tab, "List")),
    }


def measure_long_signatures(window: MainWindow, directory: Path) -> None:
    """Print the GUI thread's longest stall in each view, with its CPU time in brackets."""
    session, _ = set_up_store(str(directory / "views.db"), "benchmark", PASSPHRASE)
    signers = []
    for name, (length_s, rate_hz) in _SIGNATURE_SIZES.items():
        synthetic_signer = SyntheticSigner(1, duration_s=length_s, rate_hz=rate_hz)
        enrolment = begin_enrolment(session, name, "Synthetic signer")
        enrolment.give_consent("en")
        for sample in synthetic_signer.generate_samples():
            enrolment.add_sample(sample, CaptureSource.PEN)
        signers.append(enrolment.save())
        begin_verification(session, signers[-1].id).verify_probe(
            synthetic_signer.generate_forgery(0), CaptureSource.PEN
        )
    window.open_workspace(session)
    tab, stall_monitor = open_page(window, PageId.REVIEW), StallMonitor()

    cells: dict[str, list[str]] = {}
    for signer in signers:
        for name, scenario in _create_view_scenarios(tab, signer, directory).items():
            stall, cpu_time = stall_monitor.measure_stall(scenario)
            cells.setdefault(name, []).append(f"{stall} ({cpu_time})")
    print_table(
        "Longest stall", ("", *_SIGNATURE_SIZES), ((name, *row) for name, row in cells.items())
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=["list", "views"])
    parser.add_argument("--signers", type=int, nargs=2, default=SIGNER_COUNTS)
    options = parser.parse_args()
    parts = {
        "list": partial(measure_large_lists, signer_counts=options.signers),
        "views": measure_long_signatures,
    }
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    with tempfile.TemporaryDirectory() as home:
        os.environ["XDG_CONFIG_HOME"] = os.environ["XDG_DATA_HOME"] = home
        with open_main_window() as window:
            window.resize(1280, 720)
            window.start_login(None)  # loads modules and kernels, as it does before anybody unlocks
            wait_until_idle()
            for part in options.parts:
                parts[part](window, Path(home))


if __name__ == "__main__":
    main()
