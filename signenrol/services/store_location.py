"""The default store of this machine, with a shared store's password and certificate."""

import hashlib
from pathlib import Path
lazy import ssl

from signenrol.errors import SignenrolError
from signenrol.machine import get_setting_path, read_machine_setting, write_machine_setting
from signenrol.store.location import (
    add_url_option,
    find_url_password,
    get_default_store_path,
    redact_location,
)
from signenrol.store.opening import store_exists
from signenrol.store.server_passwords import cache_password, find_cached_password, save_password

__all__ = [
    "find_url_password",
    "get_default_location",
    "pin_certificate",
    "save_default_location",
    "set_database_password",
]

_LOCATION_SETTING = "store-location"
_MAX_CERTIFICATE_BYTES = 1 << 20  # several times a system's whole list of authorities


def get_default_location() -> str:
    """Return the saved store location, or else a file in the user's data directory."""
    location = read_machine_setting(_LOCATION_SETTING)
    if not location:
        return str(get_default_store_path())
    if find_url_password(location):  # version 0.1.0 saved it in this file
        save_default_location(location)
        return redact_location(location)
    return location


def save_default_location(location: str) -> bool:
    """Make `location` the default store for the GUI and the command line.

    Return false if it has a password that must be asked for, because there is no system keyring.
    """
    password = find_url_password(location) or find_cached_password(location)
    is_password_available = not password or save_password(location, password)
    write_machine_setting(_LOCATION_SETTING, redact_location(location))
    return is_password_available


def set_database_password(location: str, password: str) -> None:
    """Connect to `location` with `password`, and keep it if the server accepts it."""
    cache_password(location, password)
    store_exists(location)
    save_password(location, password)


def pin_certificate(location: str, certificate_path: Path) -> str:
    """Return `location`, trusting only a copy of the PEM certificates in `certificate_path`."""
    try:
        with certificate_path.open("rb") as file:
            text = file.read(_MAX_CERTIFICATE_BYTES).decode("ascii", errors="ignore")
        ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT).load_verify_locations(cadata=text)
    except ssl.SSLError, ValueError:
        raise SignenrolError(f"{certificate_path} holds no certificate in PEM format.") from None
    except OSError as error:
        raise SignenrolError(f"Cannot read {certificate_path}: {error.strerror}.") from None
    if "PRIVATE KEY" in text:
        raise SignenrolError(f"{certificate_path} holds a private key; give only the certificate.")
    setting_name = f"server-{hashlib.sha256(text.encode()).hexdigest()[:16]}.pem"
    pinned_location = add_url_option(location, "sslrootcert", str(get_setting_path(setting_name)))
    write_machine_setting(setting_name, text)
    return add_url_option(pinned_location, "sslmode", "verify-full")
