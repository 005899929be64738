"""The window's speed: python -m benchmarks.window [first-window] [stalls] [memory]

Runs offscreen unless QT_QPA_PLATFORM says otherwise, and never touches a real store.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from functools import partial

from benchmarks.timing import format_duration, print_table, time_interleaved

_STARTUP_TIMEOUT_S = 15
_BASELINE_SCRIPT = """
import os, pyqtgraph
application, plot = pyqtgraph.mkQApp(), pyqtgraph.PlotWidget()
plot.paintEvent = lambda event: os._exit(0)
plot.show()
application.exec()
"""
_STARTUP_SCRIPT = """
import os
from signenrol.__main__ import main
{} = lambda *_: os._exit(0)
main()
"""
_FIRST_PAINT = "from signenrol.ui.main_window import MainWindow; MainWindow.paintEvent"
# The kernels start to load as soon as the user has something to do.
_FIRST_CHOICE = "from signenrol.ui import main_window; main_window.load_kernels"


def measure_startup() -> None:
    """Print the time from starting Python to the first paint."""
    scripts = {
        "A bare PySide6 and pyqtgraph window": _BASELINE_SCRIPT,
        "signenrol's first window": _STARTUP_SCRIPT.format(_FIRST_PAINT),
        "signenrol's first choice or passphrase field": _STARTUP_SCRIPT.format(_FIRST_CHOICE),
    }
    run = partial(subprocess.run, check=True, capture_output=True, timeout=_STARTUP_TIMEOUT_S)
    jobs = (partial(run, [sys.executable, "-c", script]) for script in scripts.values())
    times = time_interleaved(*jobs, budget_s=10)
    rows = (
        (name, format_duration(time), f"{time / times[0]:.2f}")
        for name, time in zip(scripts, times, strict=True)
    )
    print_table("First window", ("", "Time", "Times the bare window"), rows)


def measure_stalls() -> None:
    """Print the longest stalls with an empty and then a warm Numba cache, in new processes."""
    with tempfile.TemporaryDirectory() as cache:
        for title in ("first run, compiling", "later runs"):
            _run_scenario("stalls", title, NUMBA_CACHE_DIR=cache)


def measure_memory() -> None:
    """Print the memory use over 500 enrolments and verifications."""
    _run_scenario("memory")


def _run_scenario(*arguments: str, **environment: str) -> None:
    command = [sys.executable, "-m", "benchmarks.window_scenarios", *arguments]
    subprocess.run(command, check=True, env=os.environ | environment)


def main() -> None:
    parts = {"first-window": measure_startup, "stalls": measure_stalls, "memory": measure_memory}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=list(parts))
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    os.environ.pop("SIGNENROL_STORE", None)
    for part in parser.parse_args().parts:
        with tempfile.TemporaryDirectory() as home:
            os.environ["XDG_CONFIG_HOME"] = os.environ["XDG_DATA_HOME"] = home
            parts[part]()


if __name__ == "__main__":
    main()
