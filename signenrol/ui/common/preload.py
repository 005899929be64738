"""Loads the slow modules and the Numba kernels in the background, after the window is shown.

Each stage runs once in a worker thread, and a second caller waits for it. Code that opens a store
calls `import_biometric_modules` first, because two threads that import one package can see it
partly initialised. No module imported here may define Qt classes: see `signenrol.ui`.
"""

import gc
import subprocess
import sys
import threading
from functools import cache
from types import ModuleType

from signenrol.ui.common.tasks import TaskCancelled
lazy from signenrol.quality import assessment
lazy from signenrol.services import (
    demo_signatures,
    enrolment,
    login,
    maintenance,
    review,
    verification,
)
lazy from signenrol.verifier import warm_up

_import_lock, _compile_lock = threading.Lock(), threading.Lock()
_child_processes: list[subprocess.Popen[bytes]] = []
_stop_event = threading.Event()


def import_store_modules() -> None:
    """Import the modules that the login steps need to inspect or restore a store."""
    resolve_lazy_imports(login, maintenance)


def import_biometric_modules() -> None:
    """Import the numerical libraries that the other pages need."""
    with _import_lock:
        _import_and_freeze()


def load_kernels() -> None:
    """Load or compile every Numba kernel, so that no signer waits for the compiler."""
    import_biometric_modules()
    with _compile_lock:
        _load_kernels_once()


def cancel_compilation() -> None:
    """Terminate a running compilation, because the application is exiting."""
    _stop_event.set()
    for child in _child_processes:
        child.terminate()


def resolve_lazy_imports(*_modules: ModuleType) -> None:
    """Import the lazily imported `_modules` now. Evaluating the arguments is what does so."""


@cache
def _import_and_freeze() -> None:
    # A full collection of the objects that these imports create would stall every thread for
    # 100 ms or more. Frozen objects are excluded from later collections.
    gc.disable()
    try:
        resolve_lazy_imports(assessment, demo_signatures, enrolment, review, verification, warm_up)
    finally:
        gc.freeze()
        gc.enable()


@cache
def _load_kernels_once() -> None:
    if not warm_up.is_warm_up_cached():
        _compile_in_child()
        if _stop_event.is_set():
            raise TaskCancelled
    warm_up.warm_up_kernels()
    gc.freeze()


def _compile_in_child() -> None:
    """Fill the kernel cache in a subprocess, where the compiler does not hold this one's GIL."""
    arguments = [] if getattr(sys, "frozen", False) else ["-P", "-m", "signenrol"]
    flags = getattr(subprocess, "CREATE_NO_WINDOW", 0)  # Windows only
    with subprocess.Popen([sys.executable, *arguments, "warm-up"], creationflags=flags) as child:
        _child_processes.append(child)
        if _stop_event.is_set():
            child.terminate()
