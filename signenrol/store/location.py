"""The location of a store: a file path or a PostgreSQL URL."""

import hashlib
import re
from pathlib import Path

import platformdirs
lazy from sqlalchemy import URL, make_url
lazy from sqlalchemy.exc import ArgumentError

from signenrol.domain.errors import StoreError

type StoreLocation = str | Path

_URL_PATTERN = re.compile(r"\s*[a-zA-Z][\w+]+://")
# A quoted or mistyped URL, or libpq's keyword form: as a path, it would expose its password.
_MALFORMED_URL_PATTERN = re.compile(r"postgres(ql)?:/|(^|\s)password\s*=", re.IGNORECASE)
_NETWORK_DRIVE_PATTERN = re.compile(r"\\\\(?![?.]\\[a-zA-Z]:)")  # a UNC path
_INVALID_URL_MESSAGE = "The store's address is not a valid postgresql:// URL."


def get_default_store_path() -> Path:
    """Return the path of the store in the user's data directory."""
    return _get_data_directory() / "store.db"


def get_store_file(location: StoreLocation) -> Path | None:
    """Return the resolved path of the store at `location`, or `None` for a server URL."""
    if isinstance(location, str) and _URL_PATTERN.match(location):
        return None
    if _MALFORMED_URL_PATTERN.search(str(location)):
        raise StoreError(_INVALID_URL_MESSAGE)
    try:
        file = Path(location).expanduser().resolve()
    except RuntimeError:  # an unknown ~user, or a symlink loop
        raise StoreError(f"The store's path, {location}, leads nowhere.") from None
    # Windows resolves a mapped drive to its UNC path.
    if any(_NETWORK_DRIVE_PATTERN.match(str(path)) for path in (location, file)):
        raise StoreError(
            f"{location} is on a network share, which does not lock reliably; keep the store on "
            "a local disk, or share it through PostgreSQL."
        )
    return file


def parse_server_url(location: str) -> URL:
    """Return `location` as a URL, or raise `StoreError` unless it is one for PostgreSQL."""
    try:
        url = make_url(location.strip())
    except ArgumentError, ValueError:
        raise StoreError(_INVALID_URL_MESSAGE) from None
    if url.get_backend_name() not in ("postgresql", "postgres"):
        raise StoreError("A store is a file's path or a postgresql:// URL.")
    return url


def find_url_password(location: str) -> str | None:
    """Return the database password in `location`, or `None` if it has none."""
    if not _URL_PATTERN.match(location):
        return None
    url = parse_server_url(location)
    return url.normalized_query.get("password", (url.password,))[-1]


def add_url_option(location: str, name: str, value: str) -> str:
    """Return the server URL `location` with its libpq option `name` set to `value`."""
    url = parse_server_url(location).update_query_dict({name: value})
    return url.render_as_string(hide_password=False)


def format_server_location(
    host: str, port: int, database: str, user: str | None, password: str | None
) -> str:
    """Return the PostgreSQL URL for these connection parameters, including `password`."""
    url = URL.create("postgresql", user, password, host, port, database)
    return url.render_as_string(hide_password=False)


def redact_location(location: StoreLocation) -> str:
    """Return `location` without its password, for display or for saving in settings."""
    if file := get_store_file(location):
        return str(file)
    url = re.sub(r"(://[^:/]*):.*@", r"\1@", str(location).strip())
    address, _, query = url.partition("?")
    options = [option for option in query.split("&") if option and "password=" not in option]
    return f"{address}?{'&'.join(options)}" if options else address


def get_snapshot_directory(location: StoreLocation) -> Path:
    """Return the local directory of pre-restore snapshots for the store at `location`."""
    if file := get_store_file(location):
        return file.with_name(f"{file.name}.replaced")
    return _get_data_directory() / f"server-{_hash_location(location)}.replaced"


def get_state_directory(location: StoreLocation) -> Path:
    """Return the directory in which this kiosk keeps its own state for the store at `location`."""
    return _get_data_directory() / "state" / _hash_location(location)


def _hash_location(location: StoreLocation) -> str:
    """Return a hash of the path, or of the database name, which no user, alias or option alters."""
    address = redact_location(location)
    if not get_store_file(location):
        address = address.partition("?")[0].partition("://")[2].partition("/")[2]
    return hashlib.sha256(address.encode(errors="surrogatepass")).hexdigest()[:16]


def _get_data_directory() -> Path:
    return platformdirs.user_data_path("signenrol", appauthor=False)
