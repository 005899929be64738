"""Engine configuration, locking and error translation for SQLite and PostgreSQL."""

import errno
import re
import sqlite3
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from sqlalchemy import Connection, Engine, NullPool, create_engine, event
from sqlalchemy.engine import ExceptionContext
from sqlalchemy.exc import (
    DBAPIError,
    IntegrityError,
    OperationalError,
    ProgrammingError,
)

from signenrol.domain.errors import CorruptStoreError, StoreError, StoreUnavailableError
from signenrol.store.location import parse_server_url
lazy from signenrol.store.server_connection import ServerTimeoutError, connect_to_server

LOCK_TIMEOUT_S = 30  # how long a writer waits for the write lock
_LOCK_RETRY_MS = 18  # SQLite's first four waits: 1, 2, 5 and 10 ms
_SERVER_LOCK_RETRY_S = 5  # a waiting server is silent, so this is below the network timeout
_LOCK_NOT_AVAILABLE = "55P03"  # an SQLSTATE
_ADVISORY_LOCK_KEY = int.from_bytes(b"signenro")  # PostgreSQL's write lock

_BEGIN_READ_SQL = "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ READ ONLY"
_BEGIN_WRITE_SQL = (
    "SET TRANSACTION ISOLATION LEVEL READ COMMITTED;"
    f"SET LOCAL lock_timeout = '{_SERVER_LOCK_RETRY_S}s';"
    # A kiosk that loses power must not hold the lock indefinitely.
    f"SET LOCAL idle_in_transaction_session_timeout = '{4 * LOCK_TIMEOUT_S}s';"
    f"SELECT pg_advisory_xact_lock({_ADVISORY_LOCK_KEY})"
)

_DISK_FULL_MESSAGE = "The disk is full, so nothing was saved; free some space and try again."
_BUSY_MESSAGE = "The store is busy with another task; try again in a moment."
_READ_ONLY_MESSAGE = "The store is read-only, so nothing was saved; check its permissions."
_UNREACHABLE_MESSAGE = "The database server cannot be reached; check the connection and try again."
_SQLITE_MESSAGES = {
    sqlite3.SQLITE_FULL: _DISK_FULL_MESSAGE,
    sqlite3.SQLITE_BUSY: _BUSY_MESSAGE,
    sqlite3.SQLITE_LOCKED: _BUSY_MESSAGE,
    sqlite3.SQLITE_PROTOCOL: "The store cannot be locked; keep it on a local disk.",
    sqlite3.SQLITE_READONLY: _READ_ONLY_MESSAGE,
    sqlite3.SQLITE_CANTOPEN: "The store cannot be opened; check its folder and permissions.",
    sqlite3.SQLITE_IOERR: "The disk is full or failing, so nothing was saved.",
}
_POSTGRESQL_MESSAGES = {  # by SQLSTATE
    "53100": _DISK_FULL_MESSAGE,
    _LOCK_NOT_AVAILABLE: _BUSY_MESSAGE,
    "25006": _READ_ONLY_MESSAGE,
    "42501": "The database server does not let this user read and change the store.",
}


def begin_transaction(connection: Connection, *, write: bool) -> None:
    """Begin a transaction. Writers are serialised; a reader sees a consistent snapshot."""
    is_sqlite = connection.dialect.name == "sqlite"
    if write:
        (_acquire_sqlite_write_lock if is_sqlite else _acquire_server_write_lock)(connection)
    else:
        connection.exec_driver_sql("BEGIN" if is_sqlite else _BEGIN_READ_SQL)


def _acquire_server_write_lock(connection: Connection) -> None:
    deadline = time.monotonic() + LOCK_TIMEOUT_S
    while True:
        try:
            connection.exec_driver_sql(_BEGIN_WRITE_SQL)
            return
        except OperationalError as error:
            is_busy = getattr(error.orig, "sqlstate", None) == _LOCK_NOT_AVAILABLE
            if not is_busy or time.monotonic() > deadline:
                raise
            connection.rollback()


def _acquire_sqlite_write_lock(connection: Connection) -> None:
    """Poll for the write lock at a fixed rate: SQLite's own backoff starves a waiting writer."""
    deadline = time.monotonic() + LOCK_TIMEOUT_S
    connection.exec_driver_sql(f"PRAGMA busy_timeout = {_LOCK_RETRY_MS}")
    while True:
        try:
            connection.exec_driver_sql("BEGIN IMMEDIATE")
            break
        except OperationalError as error:
            is_busy = getattr(error.orig, "sqlite_errorcode", None) == sqlite3.SQLITE_BUSY
            if not is_busy or time.monotonic() > deadline:
                raise
    connection.exec_driver_sql(f"PRAGMA busy_timeout = {LOCK_TIMEOUT_S * 1000}")


def create_sqlite_engine(file: Path) -> Engine:
    """Return an engine that opens `file` only during a transaction, so a restore can replace it."""

    def connect() -> sqlite3.Connection:
        connection = sqlite3.connect(
            f"{file.as_uri()}?mode=rw", uri=True, timeout=LOCK_TIMEOUT_S, isolation_level=None
        )
        try:
            connection.executescript(
                "PRAGMA secure_delete = ON;"  # zero what is erased
                "PRAGMA synchronous = EXTRA;"  # a commit survives power loss
                "PRAGMA fullfsync = ON;"  # on macOS too
                "PRAGMA cell_size_check = ON;"
                "PRAGMA trusted_schema = OFF;"
            )
        except BaseException:
            connection.close()
            raise
        return connection

    return create_engine("sqlite://", creator=connect, poolclass=NullPool, hide_parameters=True)


def create_postgresql_engine(address: str) -> Engine:
    """Return a psycopg engine for the URL `address`, with timeouts and verified TLS."""
    url = parse_server_url(address).set(drivername="postgresql+psycopg")
    try:
        engine = create_engine(url, pool_pre_ping=True, hide_parameters=True)
    except ImportError:
        raise StoreError(
            "A store on a server needs the PostgreSQL driver: install signenrol[postgresql]."
        ) from None

    @event.listens_for(engine, "do_connect")
    def connect(_dialect: object, _record: object, _args: object, options: dict[str, Any]) -> Any:
        return connect_to_server(address, options)

    @event.listens_for(engine, "handle_error")
    def skip_reconnection(context: ExceptionContext) -> None:
        # Reconnecting to a frozen server would double the timeout.
        if context.is_pre_ping and isinstance(context.original_exception, ServerTimeoutError):
            context.is_disconnect = False

    return engine


def create_corrupt_store_error() -> CorruptStoreError:
    """Return the error for a database that fails validation."""
    return CorruptStoreError("The store is damaged or has been tampered with; restore a backup.")


@contextmanager
def translate_database_errors() -> Iterator[None]:
    """Re-raise driver errors from the block as `StoreError`."""
    try:
        yield
    except DBAPIError as error:
        raise _convert_driver_error(error) from error
    except sqlite3.Error as error:
        raise _convert_sqlite_error(error) from error
    except UnicodeDecodeError as error:  # SQLite quotes a corrupt schema in its message
        raise create_corrupt_store_error() from error


@contextmanager
def translate_os_errors(operation: str) -> Iterator[None]:
    """Re-raise `OSError` from the block as `StoreUnavailableError`.

    `operation` is a verb phrase for the message, such as "write the backup".
    """
    try:
        yield
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT):
            raise StoreUnavailableError(_DISK_FULL_MESSAGE) from error
        raise StoreUnavailableError(f"Cannot {operation}: {error.strerror or error}.") from error


def _convert_driver_error(error: DBAPIError) -> StoreError:
    """Return the `StoreError` that describes a SQLAlchemy driver `error`."""
    if isinstance(error.orig, sqlite3.Error):
        return _convert_sqlite_error(error.orig)
    sqlstate = getattr(error.orig, "sqlstate", None) or ""
    if sqlstate in _POSTGRESQL_MESSAGES:
        return StoreUnavailableError(_POSTGRESQL_MESSAGES[sqlstate])
    if not error.statement and re.search("invalid|bad value", str(error.orig)):
        return StoreError("The store's address has an option that PostgreSQL does not accept.")
    if isinstance(error, IntegrityError | ProgrammingError) or sqlstate.startswith("XX"):
        return create_corrupt_store_error()
    return StoreUnavailableError(_UNREACHABLE_MESSAGE)


def _convert_sqlite_error(error: sqlite3.Error) -> StoreError:
    code = getattr(error, "sqlite_errorcode", sqlite3.SQLITE_CORRUPT) & 0xFF
    if code == sqlite3.SQLITE_NOTADB:
        return CorruptStoreError(
            "The file is not a store, or is badly damaged; check its name, or restore a backup."
        )
    if code in _SQLITE_MESSAGES:
        return StoreUnavailableError(_SQLITE_MESSAGES[code])
    return create_corrupt_store_error()
