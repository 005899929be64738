"""Database passwords: in memory for this process, and in the system keyring between runs.

Both are keyed by the location without its password, so that location is enough to reconnect.
"""

from contextlib import suppress

lazy import keyring
lazy from keyring.errors import KeyringError

from signenrol.store.location import redact_location

_KEYRING_SERVICE = "signenrol"

_cached_passwords: dict[str, str] = {}


def cache_password(location: str, password: str) -> None:
    """Use `password` for `location` until this process ends."""
    _cached_passwords[redact_location(location)] = password


def find_cached_password(location: str) -> str | None:
    """Return the password that this process has for `location`, or `None`."""
    return _cached_passwords.get(redact_location(location))


def save_password(location: str, password: str) -> bool:
    """Cache `password`, and return whether the system keyring has stored it too."""
    cache_password(location, password)
    with suppress(KeyringError):
        keyring.set_password(_KEYRING_SERVICE, redact_location(location), password)
        return True
    return False


def read_saved_password(location: str) -> str | None:
    """Return the password in the system keyring, or `None` if that is absent or locked."""
    with suppress(KeyringError):
        return keyring.get_password(_KEYRING_SERVICE, redact_location(location))
    return None
