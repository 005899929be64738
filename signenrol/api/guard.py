"""The checks that precede every route: host, origin, token, rate and body size."""

from fastapi import Request
from fastapi.security.utils import get_authorization_scheme_param
from starlette.concurrency import run_in_threadpool
from starlette.middleware.cors import CORSMiddleware
from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from signenrol.api.errors import HttpError, create_error_response
from signenrol.api.limits import MAX_BODY_BYTES, REQUESTS_PER_S, RateLimiter
from signenrol.domain.api import ApiSettings
from signenrol.domain.api_protocol import API_HOST
from signenrol.services.api_clients import get_api_settings
from signenrol.services.request_queue import RequestQueue

_PUBLIC_PATH = "/openapi.json"


class GuardMiddleware:
    """Passes a call to `app` only if it is permitted, with `request.state.client_name` set."""

    def __init__(self, app: ASGIApp, queue: RequestQueue) -> None:
        self._app, self._queue = app, queue
        self._rate_limiter = RateLimiter()
        self._settings = ApiSettings()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope, receive)
        app: ASGIApp
        try:
            await self._authorise_call(request)
            app, receive = self._app, await _buffer_body(request)
        except ClientDisconnect:
            return
        except Exception as error:
            app = create_error_response(error)
        if request.headers.get("origin") in self._settings.origins:  # a page may read errors too
            app = CORSMiddleware(
                app,
                allow_origins=self._settings.origins,
                allow_methods=("GET", "POST", "DELETE"),
                allow_headers=("Authorization",),
                allow_private_network=True,
            )
        await app(scope, receive, send)

    async def _authorise_call(self, request: Request) -> None:
        """Raise `HttpError` unless `request` is permitted."""
        _require_loopback_host(request)
        scheme, token = get_authorization_scheme_param(request.headers.get("authorization"))
        if scheme.lower() != "bearer":
            token = ""
        # Limit the rate by the previous settings, so that a flood does not reach the store.
        if not self._rate_limiter.try_acquire(self._settings.find_client_name(token)):
            raise HttpError("rate_limited", f"The limit is {REQUESTS_PER_S} calls a second.")
        # Reread for every call, so that a revocation applies immediately.
        self._settings = settings = await run_in_threadpool(get_api_settings, self._queue.session)
        origin = request.headers.get("origin")
        if origin is not None and origin not in settings.origins:
            raise HttpError("origin_not_allowed", "A supervisor has not listed this origin.")
        request.state.client_name = settings.find_client_name(token)
        if request.state.client_name is None and request.scope["path"] != _PUBLIC_PATH:
            raise HttpError("unauthorized", "Send a valid token as Authorization: Bearer TOKEN.")


def _require_loopback_host(request: Request) -> None:
    """Raise unless the Host header names this server. That defeats DNS rebinding."""
    port = request.scope["server"][1]
    host = request.headers.get("host", "").lower().removesuffix(f":{port}")
    if host not in (API_HOST, "localhost"):
        raise HttpError("host_not_allowed", f"The Host header must be {API_HOST}:{port}.")


async def _buffer_body(request: Request) -> Receive:
    """Read the body of `request` up to the limit, and return a channel that replays it."""
    error = HttpError("body_too_large", f"The body exceeds {MAX_BODY_BYTES:,} bytes.")
    if int(request.headers.get("content-length", 0)) > MAX_BODY_BYTES:
        raise error
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > MAX_BODY_BYTES:
            raise error
    messages: list[Message] = [{"type": "http.request", "body": bytes(body)}]

    async def receive_message() -> Message:
        return messages.pop() if messages else await request.receive()

    return receive_message
