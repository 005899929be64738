"""Connecting to PostgreSQL with verified TLS and timeouts. Importing this needs psycopg."""

import time
from collections.abc import Mapping
from typing import Any, override

import psycopg
from psycopg.abc import PQGen
from psycopg.conninfo import make_conninfo

from signenrol.domain.errors import DatabasePasswordError, StoreError, StoreUnavailableError
from signenrol.store.server_passwords import (
    cache_password,
    find_cached_password,
    read_saved_password,
)
from signenrol.store.server_tls import describe_tls_failure, get_tls_options

NETWORK_TIMEOUT_S = 10  # a server that is silent for this long counts as disconnected

_FAILURE_MESSAGES = {  # by a part of libpq's message: a connection failure has no SQLSTATE
    "pg_hba.conf": "The database server's pg_hba.conf does not admit this kiosk, user or database.",
    "failed to resolve host": "The database server's name cannot be resolved; check the address.",
    "does not exist": "The server has no such database or user; create it first.",
}


class ServerTimeoutError(psycopg.OperationalError):
    """The server sent nothing for `NETWORK_TIMEOUT_S`."""


class _TimeoutConnection(psycopg.Connection[Any]):
    """Closes itself if the server is silent. A frozen server's host still answers keepalives."""

    @override
    def wait[Result](self, gen: PQGen[Result], *args: Any, **kwargs: Any) -> Result:
        try:
            return super().wait(_enforce_inactivity_timeout(gen), *args, **kwargs)
        except ServerTimeoutError:
            self.pgconn.finish()
            raise


def _enforce_inactivity_timeout[Result](operation: PQGen[Result]) -> PQGen[Result]:
    """Drive `operation`. psycopg sends a false value for each interval without socket activity."""
    deadline = time.monotonic() + NETWORK_TIMEOUT_S
    try:
        awaited_state = next(operation)
        while True:
            ready_state = yield awaited_state
            if ready_state:
                deadline = time.monotonic() + NETWORK_TIMEOUT_S
            elif time.monotonic() > deadline:
                raise ServerTimeoutError("the server is not responding")
            awaited_state = operation.send(ready_state)
    except StopIteration as stop:
        result: Result = stop.value
        return result


def connect_to_server(location: str, url_options: Mapping[str, Any]) -> psycopg.Connection[Any]:
    """Return a connection to `location`, whose URL gives the libpq options `url_options`.

    The system keyring is read only if the server asks for a password that libpq does not have.
    """
    options = dict(url_options)
    configured_options = _resolve_options(options)
    defaults = {
        "connect_timeout": NETWORK_TIMEOUT_S,
        "keepalives_idle": NETWORK_TIMEOUT_S,
        "keepalives_interval": 2,
        "keepalives_count": 3,
        "tcp_user_timeout": NETWORK_TIMEOUT_S * 1000,
        "password": find_cached_password(location),
    }
    options |= {name: value for name, value in defaults.items() if name not in configured_options}
    options |= get_tls_options(configured_options)
    try:
        connection = _TimeoutConnection.connect(**options)
    except psycopg.OperationalError as error:
        message = str(error)
        if "no password supplied" in message:
            if not options.get("password") and (password := read_saved_password(location)):
                return connect_to_server(location, {**url_options, "password": password})
            raise DatabasePasswordError("The database server needs a password.") from None
        if cause := describe_tls_failure(message, configured_options | options, NETWORK_TIMEOUT_S):
            raise StoreUnavailableError(cause) from error
        if "password authentication failed" in message:
            raise DatabasePasswordError(
                "The database server refused the user name or password."
            ) from None
        for message_fragment, cause in _FAILURE_MESSAGES.items():
            if message_fragment in message:
                raise StoreUnavailableError(cause) from error
        raise
    if options.get("password"):
        cache_password(location, options["password"])
    return connection


def _resolve_options(url_options: Mapping[str, Any]) -> dict[str, str]:
    """Return the options that libpq takes from `url_options`, a service file and the environment.

    libpq resolves them only when connecting, so an invalid value stops it before any network use.
    """
    overrides = {"channel_binding": "unresolved", "context": None}  # SQLAlchemy adds `context`
    conninfo = make_conninfo(**{**url_options, **overrides})
    unopened_connection = psycopg.pq.PGconn.connect_start(conninfo.encode())
    try:
        if "unresolved" not in (message := unopened_connection.get_error_message()):
            raise StoreError(f"PostgreSQL rejects the store's connection options: {message}.")
        return {
            option.keyword.decode(): option.val.decode()
            for option in unopened_connection.info
            if option.val
        }
    finally:
        unopened_connection.finish()
