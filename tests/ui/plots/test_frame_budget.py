import gc
import weakref

import shiboken6
from PySide6.QtCore import QCoreApplication, QObject

from signenrol.ui.plots import frame_budget
from signenrol.ui.plots.frame_budget import defer_call
from tests.ui.helpers import wait_until_idle


def test_slow_calls_run_in_separate_iterations(qapp, monkeypatch):
    wait_until_idle()
    calls, owner = [], QObject()
    monkeypatch.setattr(
        frame_budget, "thread_time", lambda: float(len(calls))
    )  # each takes a second
    for index in range(3):
        defer_call(owner, lambda index=index: calls.append(index))
    for _ in range(10):
        previous_count = len(calls)
        QCoreApplication.processEvents()
        assert len(calls) - previous_count <= 1
    assert sorted(calls) == [0, 1, 2]


def test_deleting_the_owner_cancels_and_releases_the_call(qapp):
    calls, owner = [], QObject()
    defer_call(owner, lambda captured=owner: calls.append(captured))
    owner_ref = weakref.ref(owner)
    shiboken6.delete(owner)
    del owner
    wait_until_idle()
    gc.collect()
    assert not calls
    assert owner_ref() is None
