"""Starts and stops the server as the settings change. While it is off, FastAPI is not imported."""

from threading import Lock

from signenrol.domain.errors import CorruptRecordError, StoreError
from signenrol.services.api_clients import get_api_settings
from signenrol.services.request_queue import RequestQueue
from signenrol.services.session import Session
lazy from signenrol.api.server import ApiServer


class ApiHost:
    """Owns the request queue and the server of one open store. Its methods block."""

    def __init__(self, session: Session) -> None:
        self.queue = RequestQueue(session)
        self._server: ApiServer | None = None
        self._is_closed = False
        self._lock = Lock()

    def apply_settings(self) -> int | None:
        """Start, move or stop the server, and return its port, or `None` if it is off."""
        with self._lock:
            if self._is_closed:
                return None
            try:
                settings = get_api_settings(self.queue.session)
            except CorruptRecordError:
                raise
            except StoreError:  # the pages and each call report an unusable store
                return self._server.port if self._server else None
            port = settings.port if settings.clients else None
            if self._server and self._server.port != port:
                self._stop_server()
            if port and not self._server:
                self._server = ApiServer(self.queue, port)
            return port

    def close(self) -> None:
        """Stop the server permanently."""
        with self._lock:
            self._is_closed = True
            self._stop_server()

    def _stop_server(self) -> None:
        server, self._server = self._server, None
        if server:
            self.queue.expire_all_requests()  # first, so that waiting clients get an answer
            server.stop()
