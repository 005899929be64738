"""Background tasks whose results are delivered on the GUI thread, or discarded if stale."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache
from typing import Any

import shiboken6
from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtWidgets import QWidget

from signenrol.errors import SignenrolError
from signenrol.ui.common.error_messages import get_error_message

type ProgressCallback = Callable[[int, int], None]  # (completed, total)
type ErrorHandler = Callable[[QWidget | None, str], object]  # (parent, message)

_THREAD_COUNT = 4  # a long evaluation or backup must not block a verification


class TaskCancelled(BaseException):
    """Raised by the progress callback of a cancelled task. `except Exception` does not catch it."""


@dataclass(eq=False)
class _Job:
    """One submitted function. It is active until it is cancelled or superseded."""

    task: BackgroundTask
    is_active: bool = True


class BackgroundTask(QObject):
    """Runs one function at a time in a worker thread.

    Callbacks run on the GUI thread. They are skipped after `cancel()`, after a newer `run()` and
    once `owner` is deleted. The function must not access a widget.
    """

    busy_changed = Signal(bool)
    progress_changed = Signal(int, int)

    def __init__(self, owner: QObject) -> None:
        super().__init__(owner)
        self._job: _Job | None = None

    @property
    def is_busy(self) -> bool:
        """Whether a result is pending."""
        return self._job is not None

    def run[Result](
        self,
        function: Callable[[], Result],
        on_success: Callable[[Result], object],
        on_error: Callable[[str], object] | None = None,
    ) -> None:
        """Run `function`, then pass its result to `on_success` or an error message to `on_error`.

        Without `on_error`, the message goes to the handler of `set_default_error_handler`.
        """
        self.run_with_progress(lambda _progress_callback: function(), on_success, on_error)

    def run_with_progress[Result](
        self,
        function: Callable[[ProgressCallback], Result],
        on_success: Callable[[Result], object],
        on_error: Callable[[str], object] | None = None,
    ) -> None:
        """Like `run`, but pass `function` a progress callback, which raises once cancelled."""
        was_busy = self._discard_job()
        self._job = _Job(self)
        _get_task_runner().submit_job(self._job, function, on_success, on_error or self._show_error)
        if not was_busy:
            self.busy_changed.emit(True)

    def cancel(self) -> None:
        """Discard the result, and stop the function at its next progress callback."""
        if self._discard_job():
            self.busy_changed.emit(False)

    def disable_while_busy(self, *widgets: QWidget) -> None:
        """Disable `widgets` while the task is busy, so that it is not started twice."""
        for widget in widgets:
            self.busy_changed.connect(widget.setDisabled)

    def _discard_job(self) -> bool:
        """Deactivate the current job, and return whether there was one."""
        job, self._job = self._job, None
        if job is not None:
            job.is_active = False
        return job is not None

    def _show_error(self, message: str) -> None:
        owner = self.parent()
        parent = owner if isinstance(owner, QWidget) else None
        _get_task_runner().default_error_handler(parent, message)


class _TaskRunner(QObject):
    """The thread pool, and the queued signal that posts callbacks to the GUI thread."""

    _callback_posted = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.jobs: set[_Job] = set()
        self.default_error_handler: ErrorHandler = _raise_error
        self.pool = ThreadPoolExecutor(_THREAD_COUNT, thread_name_prefix="signenrol-task")
        self._callback_posted.connect(self._invoke_callback, Qt.ConnectionType.QueuedConnection)

    def submit_job(
        self,
        job: _Job,
        function: Callable[[ProgressCallback], Any],
        on_success: Callable[[Any], object],
        on_error: Callable[[str], object],
    ) -> None:
        """Queue `function` in the thread pool, and post its progress and result for `job`."""

        def report_progress(completed: int, total: int) -> None:
            if not job.is_active:
                raise TaskCancelled
            self._callback_posted.emit(lambda: self._emit_progress(job, completed, total))

        def run_job() -> None:
            try:
                callback, value = on_success, function(report_progress)
            except TaskCancelled:
                callback, value = on_success, None
            except Exception as error:
                callback, value = on_error, get_error_message(error)
            self._callback_posted.emit(lambda: self._finish_job(job, callback, value))

        self.jobs.add(job)
        self.pool.submit(run_job)

    def _invoke_callback(self, callback: Callable[[], None]) -> None:
        callback()

    def _emit_progress(self, job: _Job, completed: int, total: int) -> None:
        job.is_active = job.is_active and shiboken6.isValid(job.task)
        if job.is_active:
            job.task.progress_changed.emit(completed, total)

    def _finish_job(self, job: _Job, callback: Callable[[Any], object], value: Any) -> None:
        self.jobs.discard(job)
        if job.is_active and shiboken6.isValid(job.task):
            job.task.cancel()
            callback(value)


def _raise_error(_parent: QWidget | None, message: str) -> None:
    raise SignenrolError(message)


@cache
def _get_task_runner() -> _TaskRunner:
    return _TaskRunner()


def set_default_error_handler(handler: ErrorHandler) -> None:
    """Send the errors of tasks that have no `on_error` callback to `handler`."""
    _get_task_runner().default_error_handler = handler


def cancel_tasks(owner: QObject) -> None:
    """Cancel every task that belongs to `owner` or its descendants."""
    for task in owner.findChildren(BackgroundTask):
        task.cancel()


def count_running_tasks() -> int:
    """Return the number of unfinished jobs, including cancelled ones."""
    return len(_get_task_runner().jobs)


def shut_down_tasks() -> None:
    """Cancel all jobs and join the threads, so that a running write completes before exit."""
    for job in _get_task_runner().jobs:
        job.is_active = False
    _get_task_runner().pool.shutdown()
