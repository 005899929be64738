"""A process pool that reports progress and can be cancelled in the middle of a job."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_EXCEPTION, wait
from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor
from contextlib import contextmanager
from enum import StrEnum
from typing import Any, Self

lazy from threadpoolctl import threadpool_limits

from signenrol.errors import SignenrolError

_PROGRESS_INTERVAL_S = 0.05  # also the maximum latency of a cancellation
_MAX_PROCESS_COUNT = 60  # `ProcessPoolExecutor` allows at most 61 on Windows
_THREAD_LIMIT_VARIABLES = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS")


class EvaluationStage(StrEnum):
    """A stage of an evaluation or calibration. The value is its progress label."""

    READING = "Reading signatures"
    MEASURING_QUALITY = "Measuring entropy"
    COMPARING = "Comparing signatures"
    EXTRACTING_FEATURES = "Extracting features"
    FITTING = "Fitting"
    SUMMARISING = "Summarising"


type StageProgressCallback = Callable[[EvaluationStage, int, int], None]


class WorkerPool:
    """A context manager for `process_count` worker processes, by default one per core.

    `progress_callback(stage, completed, total)` is called many times per second, and cancels the
    run by raising. Leaving the context kills the workers. With a `process_count` of 1, jobs run in
    the calling thread.
    """

    def __init__(
        self,
        process_count: int | None = None,
        progress_callback: StageProgressCallback | None = None,
    ) -> None:
        self.report_progress: StageProgressCallback = progress_callback or (lambda *_: None)
        self._executor: ProcessPoolExecutor | None = None
        if process_count != 1:
            self._executor = ProcessPoolExecutor(
                min(process_count or os.process_cpu_count() or 1, _MAX_PROCESS_COUNT),
                # Not forked: the GUI has threads, and a fork would inherit the store's key.
                multiprocessing.get_context("spawn"),
                _initialise_worker,
            )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._executor is not None:
            _kill_and_join(self._executor)

    def run_jobs[Result](
        self,
        stage: EvaluationStage,
        function: Callable[..., Result],
        jobs: Sequence[tuple[Any, ...]],
    ) -> list[Result]:
        """Return `function(*job)` for each of `jobs`, in order. All must be picklable."""
        self.report_progress(stage, 0, len(jobs))
        if self._executor is None:
            results = []
            for job in jobs:
                results.append(function(*job))
                self.report_progress(stage, len(results), len(jobs))
            return results
        try:
            with _ignore_sigint():  # `submit` starts the workers
                futures = [self._executor.submit(function, *job) for job in jobs]
            pending = set(futures)
            while pending:
                completed, pending = wait(pending, _PROGRESS_INTERVAL_S, FIRST_EXCEPTION)
                for future in completed:
                    future.result()  # raises a job's exception without waiting for the others
                self.report_progress(stage, len(jobs) - len(pending), len(jobs))
        except BrokenProcessPool:
            raise SignenrolError(
                "A worker process ended unexpectedly, perhaps for lack of memory."
            ) from None
        return [future.result() for future in futures]


def _kill_and_join(executor: Any) -> None:
    """Kill the workers of the `ProcessPoolExecutor`, and wait until they have exited.

    `kill_workers` does not wait. It also leaves this process's write end of the result pipe open,
    so a worker killed in the middle of a result would block the manager thread, and with it the
    interpreter's exit, for ever. Neither object has a public accessor.
    """
    manager_thread, result_queue = executor._executor_manager_thread, executor._result_queue
    executor.kill_workers()
    result_queue._writer.close()
    if manager_thread is not None:
        manager_thread.join()


def _initialise_worker() -> None:
    """Leave Ctrl-C to the parent, use one thread per library, and exit when the parent does."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    os.environ.update(dict.fromkeys(_THREAD_LIMIT_VARIABLES, "1"))  # for libraries not loaded yet
    threadpool_limits(1)
    threading.Thread(target=_exit_with_parent, daemon=True).start()


def _exit_with_parent() -> None:
    """Exit once the parent has. A killed parent would otherwise leave its workers running."""
    parent = multiprocessing.parent_process()
    assert parent is not None
    parent.join()
    os._exit(1)


@contextmanager
def _ignore_sigint() -> Iterator[None]:
    """Ignore Ctrl-C. A starting worker inherits this, and so prints no traceback."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    previous_handler = signal.signal(signal.SIGINT, signal.SIG_IGN)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, previous_handler)
