"""Runs the API in a thread of the application, on the loopback interface."""

import asyncio
import logging
import os
import socket
from contextlib import suppress
from threading import Thread
from typing import override

import h11
import uvicorn
from uvicorn.protocols.http.h11_impl import H11Protocol

from signenrol.api import limits
from signenrol.api.guard import GuardMiddleware
from signenrol.api.routes import create_app
from signenrol.domain.api_protocol import API_HOST
from signenrol.errors import SignenrolError
from signenrol.services.request_queue import RequestQueue

_REFRESH_INTERVAL_S = 1
_SHUTDOWN_TIMEOUT_S = 1


class _BoundedProtocol(H11Protocol):
    """Adds the limits that uvicorn lacks: on open connections, and on time to send a request."""

    _read_timer: asyncio.TimerHandle | None = None

    @override
    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._restart_read_timer()
        if len(self.connections) > limits.MAX_CONNECTIONS:
            transport.close()

    @override
    def on_response_complete(self) -> None:
        self._restart_read_timer()
        super().on_response_complete()

    @override
    def connection_lost(self, exc: Exception | None) -> None:
        if self._read_timer:
            self._read_timer.cancel()
        super().connection_lost(exc)

    @override
    def shutdown(self) -> None:
        super().shutdown()
        self._close_if_reading()

    def _restart_read_timer(self) -> None:
        if self._read_timer:
            self._read_timer.cancel()
        self._read_timer = self.loop.call_later(limits.READ_TIMEOUT_S, self._close_if_reading)

    def _close_if_reading(self) -> None:
        if self.conn.their_state in (h11.IDLE, h11.SEND_BODY):
            self.transport.close()


class ApiServer:
    """Serves `queue` on `port`, or on a free port if it is 0, until `stop` is called."""

    def __init__(self, queue: RequestQueue, port: int) -> None:
        self._queue = queue
        config = uvicorn.Config(
            GuardMiddleware(create_app(queue), queue),
            loop="asyncio",
            http=_BoundedProtocol,
            ws="none",
            lifespan="off",
            log_config=None,
            log_level=logging.CRITICAL,  # a logged URL or exception may hold personal data
            access_log=False,
            proxy_headers=False,
            server_header=False,
            headers=[("Cache-Control", "no-store")],
            timeout_graceful_shutdown=_SHUTDOWN_TIMEOUT_S,
            h11_max_incomplete_event_size=limits.MAX_HEADER_BYTES,
        )
        self._server = uvicorn.Server(config)
        try:
            self._socket = socket.create_server((API_HOST, port))
        except OSError as error:
            reason = os.strerror(error.errno or 0)
            raise SignenrolError(f"The API cannot listen on port {port}: {reason}.") from None
        self.port: int = self._socket.getsockname()[1]
        self._thread = Thread(
            target=lambda: asyncio.run(self._serve_requests()), name="signenrol-api", daemon=True
        )
        self._thread.start()

    def stop(self) -> None:
        """Answer the calls in progress, close the port and end the thread."""
        self._server.should_exit = True
        self._thread.join()

    async def _serve_requests(self) -> None:
        refresh_task = asyncio.create_task(self._refresh_periodically())
        await self._server.serve([self._socket])
        refresh_task.cancel()

    async def _refresh_periodically(self) -> None:
        while True:
            await asyncio.sleep(_REFRESH_INTERVAL_S)
            with suppress(SignenrolError):  # the store may be available at the next interval
                await asyncio.to_thread(self._queue.remove_stale_requests)
