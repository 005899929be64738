"""Connects the local API to the window. It outlives pages and locks, as requests do."""

from contextlib import ExitStack

from PySide6.QtCore import QObject, Qt, QTimer, Signal

from signenrol.ui.common.context import AppContext
from signenrol.ui.common.error_messages import logger
from signenrol.ui.common.tasks import BackgroundTask
lazy from signenrol.api.host import ApiHost
lazy from signenrol.services.request_queue import RequestQueue
lazy from signenrol.services.session import Session

_SETTINGS_POLL_INTERVAL_MS = 3000  # a command or another kiosk may create the first token


class ApiController(QObject):
    """Keeps the server in step with the open store's settings."""

    request_changed = Signal(object)  # a RequestState; always emitted on the GUI thread
    status_changed = Signal()  # `port` or `error_message` has changed
    _request_published = Signal(object)

    def __init__(self, context: AppContext) -> None:
        super().__init__(context)
        self.port: int | None = None  # None unless the server is listening
        self.error_message = ""
        self._host: ApiHost | None = None
        self._exit_stack = ExitStack()
        self._task = BackgroundTask(self)
        self._poll_timer = QTimer(self, interval=_SETTINGS_POLL_INTERVAL_MS)
        self._poll_timer.timeout.connect(self._poll_settings)
        # Queued even on the GUI thread, because the queue calls its listeners under its lock.
        self._request_published.connect(self.request_changed, Qt.ConnectionType.QueuedConnection)

    @property
    def queue(self) -> RequestQueue | None:
        """The request queue, or None if no store is open."""
        return self._host.queue if self._host else None

    def attach_session(self, session: Session) -> None:
        """Serve the store of `session`, as its account."""
        if self._host is None:
            self._host = ApiHost(session)
            self._exit_stack.enter_context(self._host.queue.subscribe(self._request_published.emit))
            self._exit_stack.callback(self._host.close)
            self._poll_timer.start()
        self._host.queue.session = session
        self.apply_settings()

    def apply_settings(self) -> None:
        """Start, move or stop the server in the background."""
        if self._host is not None:
            self._task.run(
                self._host.apply_settings,
                lambda port: self._set_status(port, ""),
                lambda message: self._set_status(None, message),
            )

    def close(self) -> None:
        """Stop the server, because the store is about to close."""
        self._poll_timer.stop()
        self._task.cancel()
        self._exit_stack.close()
        self._host, self.port, self.error_message = None, None, ""

    def _poll_settings(self) -> None:
        if not self._task.is_busy:  # an unresponsive store must not occupy every worker
            self.apply_settings()

    def _set_status(self, port: int | None, error_message: str) -> None:
        if (port, error_message) != (self.port, self.error_message):
            self.port, self.error_message = port, error_message
            if error_message:
                logger.error(error_message)
            self.status_changed.emit()
