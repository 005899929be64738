"""The local API's client tokens, permitted origins and port. All kiosks of a store share them."""

import re
import secrets

from signenrol.domain.api import ApiClient, ApiSettings, hash_token
from signenrol.domain.api_protocol import MAX_PORT
from signenrol.domain.site import Permission
from signenrol.domain.values import validate_label
from signenrol.errors import SignenrolError
from signenrol.services.permissions import internal_step, requires_permission
from signenrol.services.session import Session
from signenrol.store.api_state import read_api_settings, update_api_settings

_TOKEN_PREFIX = "sgn_"  # identifies a leaked token, and keeps it from starting with a hyphen
_ORIGIN_PATTERN = re.compile(r"(https?)://([a-z0-9._-]+|\[[0-9a-f:]+\])(?::([1-9][0-9]{0,4}))?/?")
_DEFAULT_PORTS = {"http": "80", "https": "443"}


@requires_permission(Permission.ANY_ROLE)
def get_api_settings(session: Session) -> ApiSettings:
    """Return the API's settings."""
    return read_api_settings(session.store)


@requires_permission(Permission.ADMINISTER)
def create_client(session: Session, name: str) -> str:
    """Add a client called `name`, and return its token. Only the token's hash is stored."""
    token = _TOKEN_PREFIX + secrets.token_urlsafe()
    register_client(session, name, token)
    return token


@internal_step
def register_client(session: Session, name: str, token: str) -> None:
    """Add a client called `name` with `token`."""
    name = validate_label(name, "client name")
    client = ApiClient(name=name, token_hash=hash_token(token), created_at=session.clock())

    def get_changes(settings: ApiSettings) -> dict[str, object]:
        if settings.find_client(name):
            raise SignenrolError(f"There is already a client called {name}; revoke it first.")
        return {"clients": (*settings.clients, client)}

    update_api_settings(session.store, get_changes, f"API client {name} created")


@requires_permission(Permission.ADMINISTER)
def revoke_client(session: Session, name: str) -> None:
    """Invalidate the token of the client called `name`, immediately and at every kiosk."""

    def get_changes(settings: ApiSettings) -> dict[str, object]:
        if (revoked_client := settings.find_client(name)) is None:
            raise SignenrolError(f"There is no client called {name}.")
        return {"clients": tuple(client for client in settings.clients if client != revoked_client)}

    update_api_settings(session.store, get_changes, f"API client {name} revoked")


@requires_permission(Permission.ADMINISTER)
def add_origin(session: Session, origin: str) -> None:
    """Let the web pages of `origin` call the API."""
    origin = normalise_origin(origin)
    update_api_settings(
        session.store,
        lambda settings: {"origins": tuple(sorted({*settings.origins, origin}))},
        f"API origin {origin} added",
    )


@requires_permission(Permission.ADMINISTER)
def remove_origin(session: Session, origin: str) -> None:
    """Stop the web pages of `origin` from calling the API."""
    origin = normalise_origin(origin)

    def get_changes(settings: ApiSettings) -> dict[str, object]:
        if origin not in settings.origins:
            raise SignenrolError(f"The origin {origin} is not listed.")
        return {"origins": tuple(sorted(set(settings.origins) - {origin}))}

    update_api_settings(session.store, get_changes, f"API origin {origin} removed")


@requires_permission(Permission.ADMINISTER)
def set_api_port(session: Session, port: int) -> None:
    """Make the API listen on `port`."""
    if not 1 <= port <= MAX_PORT:
        raise SignenrolError(f"The port must be between 1 and {MAX_PORT}, not {port}.")
    update_api_settings(session.store, lambda _: {"port": port}, f"API port set to {port}")


def normalise_origin(text: str) -> str:
    """Return `text` as a browser writes it in the Origin header, or raise `SignenrolError`."""
    match = _ORIGIN_PATTERN.fullmatch(validate_label(text, "origin").lower())
    if match is None or int(match[3] or 0) > MAX_PORT:
        raise SignenrolError(
            f"{text} is not an origin: give the scheme, host and any port, with no path or "
            "wildcard, as in https://teller.example:8443."
        )
    scheme, host, port = match.groups()
    return f"{scheme}://{host}" + ("" if port in (None, _DEFAULT_PORTS[scheme]) else f":{port}")
