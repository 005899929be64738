import multiprocessing
import os
import signal
import subprocess
import sys
import time

import pytest

from signenrol.errors import SignenrolError
from signenrol.evaluation.workers import EvaluationStage, WorkerPool

TIMEOUT_S = 120


def get_process_id_concurrently(directory):
    """Return this process's ID once a second process is running the same job."""
    (directory / str(os.getpid())).touch()
    deadline = time.monotonic() + TIMEOUT_S
    while len(list(directory.iterdir())) < 2 and time.monotonic() < deadline:
        time.sleep(0.01)
    return os.getpid()


def test_results_come_in_order_from_other_processes_with_progress(tmp_path):
    reports = []
    with WorkerPool(2, lambda *report: reports.append(report)) as pool:
        assert pool.run_jobs(EvaluationStage.FITTING, pow, [(n, 2) for n in range(9)]) == [
            n * n for n in range(9)
        ]
        process_ids = set(
            pool.run_jobs(EvaluationStage.READING, get_process_id_concurrently, [(tmp_path,)] * 2)
        )
        assert pool.run_jobs(EvaluationStage.READING, pow, []) == []
    assert len(process_ids - {os.getpid()}) == 2
    completed = [completed for stage, completed, _ in reports if stage is EvaluationStage.FITTING]
    assert (completed[0], completed[-1], completed) == (0, 9, sorted(completed))
    assert not multiprocessing.active_children()


def test_ctrl_c_kills_running_jobs():
    def interrupt_on_progress(stage, completed, total):
        if completed:
            signal.raise_signal(signal.SIGINT)

    with pytest.raises(KeyboardInterrupt), WorkerPool(2, interrupt_on_progress) as pool:
        pool.run_jobs(EvaluationStage.FITTING, time.sleep, [(3600,), (0,), (3600,)])
    assert not multiprocessing.active_children()


def test_cancelling_while_results_are_in_transit_does_not_hang():
    def cancel_on_progress(stage, completed, total):
        if completed:
            raise InterruptedError

    with pytest.raises(InterruptedError), WorkerPool(2, cancel_on_progress) as pool:
        pool.run_jobs(EvaluationStage.READING, bytes, [(20_000_000,)] * 50)
    assert not multiprocessing.active_children()


def test_workers_exit_when_their_parent_is_killed():
    script = (
        "import os, time\n"
        "from signenrol.evaluation.workers import EvaluationStage, WorkerPool\n"
        "pool = WorkerPool(2, lambda stage, completed, total: completed and os._exit(3))\n"
        "pool.run_jobs(EvaluationStage.FITTING, time.sleep, [(0,), (300,)])"
    )
    # The workers inherit the output pipes, so this returns only once they have exited too.
    process = subprocess.run([sys.executable, "-c", script], capture_output=True, timeout=TIMEOUT_S)
    assert process.returncode == 3


def test_worker_ignores_sigint():
    with WorkerPool(2) as pool:
        assert pool.run_jobs(EvaluationStage.FITTING, signal.raise_signal, [(signal.SIGINT,)]) == [
            None
        ]


def test_job_exception_propagates_to_the_caller():
    with pytest.raises(ZeroDivisionError), WorkerPool(2) as pool:
        pool.run_jobs(EvaluationStage.FITTING, divmod, [(1, 0)])


def test_worker_crash_raises_instead_of_hanging():
    with pytest.raises(SignenrolError, match="ended unexpectedly"), WorkerPool(2) as pool:
        pool.run_jobs(EvaluationStage.FITTING, os._exit, [(1,)])
