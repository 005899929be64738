"""Starts the application. Qt is imported lazily, so that an import failure can be diagnosed."""

import gc
import os
import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

lazy import pyqtgraph
lazy from PySide6.QtCore import QTimer
lazy from PySide6.QtWidgets import QApplication

from signenrol.errors import SignenrolError
from signenrol.ui.diagnostics import diagnose_startup_failure
lazy from signenrol.services.demo import DemoApi
lazy from signenrol.ui.application import create_application
lazy from signenrol.ui.common.preload import cancel_compilation, resolve_lazy_imports
lazy from signenrol.ui.common.tasks import shut_down_tasks
lazy from signenrol.ui.main_window import MainWindow

# Each Python handler on the GUI thread waits this long for a busy worker; the default is 5 ms.
_SWITCH_INTERVAL_S = 0.0002
_SIGNAL_CHECK_INTERVAL_MS = 500
_GC_INTERVAL_MS = 30_000
_YOUNG_GC_THRESHOLDS = (20_000, 10)  # each young collection must be short
_UNREACHABLE_GC_THRESHOLD = 2**30


def run_application(
    store_location: str | None, demo: bool, demo_api: DemoApi | None = None
) -> None:
    """Run the event loop until the window closes. `store_location` defaults to this machine's."""
    with open_main_window() as window:
        sys.excepthook = lambda _type, error, _traceback: window.show_unhandled_error(error)
        for signal_number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(signal_number, lambda *_: QApplication.exit())
        # Signal handlers run only while the interpreter executes Python code.
        _call_periodically(_SIGNAL_CHECK_INTERVAL_MS, lambda: None, window)
        window.start_login(store_location, demo, demo_api)
        QApplication.exec()


@contextmanager
def open_main_window() -> Iterator[MainWindow]:
    """Set up the process and yield the visible window; on exit, finish writes and close it."""
    os.umask(0o077)  # Qt's own files, such as the settings, are owner-only too
    sys.setswitchinterval(_SWITCH_INTERVAL_S)
    try:
        create_application()
    except ImportError as error:
        raise SignenrolError(diagnose_startup_failure(str(error))) from None
    resolve_lazy_imports(pyqtgraph)  # later it would stall the window; no worker may import it
    window = MainWindow()
    _schedule_garbage_collection(window)
    window.show()
    try:
        yield window
    finally:
        window.hide()
        window.close_workspace()  # first, because ending a visit starts a write
        cancel_compilation()
        shut_down_tasks()
        window.shut_down()


def _schedule_garbage_collection(window: MainWindow) -> None:
    """Replace the automatic full collections, which would stall a long load, with timed ones.

    Closed views leave reference cycles that hold images. These are few objects but many bytes, so
    collection by object count would also let them accumulate for hours.
    """
    gc.set_threshold(*_YOUNG_GC_THRESHOLDS, _UNREACHABLE_GC_THRESHOLD)
    # `preload` disables the collector during its imports.
    _call_periodically(_GC_INTERVAL_MS, lambda: gc.isenabled() and gc.collect(), window)


def _call_periodically(interval_ms: int, callback: Callable[[], object], owner: MainWindow) -> None:
    timer = QTimer(owner)
    timer.timeout.connect(lambda: callback())
    timer.start(interval_ms)
