"""Limits the painting time per event loop iteration, so that figures never stall the window."""

from collections.abc import Callable
from functools import cache
from time import thread_time
from weakref import WeakSet

import shiboken6
from PySide6.QtCore import QObject, QTimer

_BUDGET_S = 0.010  # A plot started within this time finishes within two frames.
_timers: WeakSet[QTimer] = WeakSet()


@cache
def _get_deadline() -> float:
    """Return this iteration's deadline in thread CPU time. The first call starts the budget."""
    QTimer.singleShot(0, _get_deadline.cache_clear)
    return thread_time() + _BUDGET_S


def start_budget() -> None:
    """Start this iteration's budget, so that work that cannot be deferred counts against it."""
    _get_deadline()


def is_budget_exhausted() -> bool:
    """Return whether this iteration's budget is used up."""
    return thread_time() >= _get_deadline()


def defer_call(owner: QObject, callback: Callable[[], object], delay_ms: int = 0) -> None:
    """Call `callback` after `delay_ms`, in an iteration with budget left.

    Deleting `owner` cancels the call.
    """

    def on_timeout() -> None:
        if is_budget_exhausted():
            timer.start(0)
        else:
            timer.deleteLater()
            callback()

    # QTimer.singleShot would leak the callback and its data if `owner` were deleted first.
    timer = QTimer(owner, singleShot=True)
    timer.timeout.connect(on_timeout)
    timer.start(delay_ms)
    _timers.add(timer)


def has_due_calls() -> bool:
    """Return whether a deferred call is due."""
    return any(shiboken6.isValid(timer) and timer.remainingTime() == 0 for timer in _timers)
