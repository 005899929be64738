"""The TLS options for a PostgreSQL server, and the cause of a failed handshake."""

import os
import socket
import ssl
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

_LOCAL_HOSTS = ("", "localhost", "127.0.0.1", "::1")
_FALLBACK_MODES = ("allow", "prefer")  # libpq's default: accepts any certificate, and plaintext
_SSL_REQUEST = (8).to_bytes(4) + (80877103).to_bytes(4)  # PostgreSQL's request to start TLS
_X509_VALIDITY_CODES = (9, 10)  # OpenSSL's "not yet valid" and "has expired"

_FAILURE_MESSAGES = {  # by a part of libpq's message; the first match applies
    "does not support SSL": (
        "The database server offers no TLS; turn it on, or add ?sslmode=disable to the address."
    ),
    "does not match host name": (
        "The database server's certificate is for another host name; use the name that it holds."
    ),
    "host name must be specified": "The store's address needs a host name for TLS to verify.",
    "root certificate file": (
        "The certificate file that verifies the database server (sslrootcert) is missing or "
        "unreadable."
    ),
    "client certificate": "The database server requires a valid client certificate (sslcert).",
    "certificate file": "The client certificate (sslcert) cannot be read.",
    "private key file": "The client's private key (sslkey) is missing, unreadable or not private.",
    "alert protocol version": "The database server and this kiosk share no TLS version.",
    "SSL error": "The TLS handshake with the database server failed; check its TLS settings.",
}


def get_tls_options(options: Mapping[str, str]) -> dict[str, str]:
    """Return the libpq options that verify a remote server, unless `options` has another mode."""
    hosts = f"{options.get('host', '')},{options.get('hostaddr', '')}".split(",")
    is_local = all(host in _LOCAL_HOSTS or host.startswith(("/", "@")) for host in hosts)
    mode = options["sslmode"]
    if mode in _FALLBACK_MODES and (not is_local or "sslrootcert" in options):
        mode = "verify-full"
    if mode != "verify-full":
        return {}
    return {"sslmode": mode, "sslrootcert": options.get("sslrootcert") or _find_trusted_roots()}


def _find_trusted_roots() -> str:
    """Return libpq's per-user certificate file if it exists, or else the system's authorities."""
    user_file = (
        Path(os.environ["APPDATA"], "postgresql", "root.crt")
        if os.name == "nt"
        else Path.home() / ".postgresql" / "root.crt"
    )
    # The OpenSSL inside psycopg's wheel does not know this system's certificate directory.
    system_file = ssl.get_default_verify_paths().cafile
    return str(user_file) if user_file.exists() else system_file or "system"


def describe_tls_failure(message: str, options: Mapping[str, Any], timeout_s: float) -> str | None:
    """Return the cause of libpq's error `message` for a user, or `None` if it is not about TLS."""
    if "certificate verify failed" not in message:
        return next((cause for text, cause in _FAILURE_MESSAGES.items() if text in message), None)
    if _find_verification_code(options, timeout_s) in _X509_VALIDITY_CODES:
        return (
            "The database server's certificate has expired or is not yet valid; renew it, or "
            "correct this kiosk's clock."
        )
    return (
        "The database server's certificate is not trusted, so no password was sent. If it is your "
        "site's own, pin it or its authority's certificate when you connect to the shared store."
    )


def _find_verification_code(options: Mapping[str, Any], timeout_s: float) -> int | None:
    """Repeat the handshake, and return OpenSSL's verification error, which libpq omits."""
    host = (options.get("hostaddr") or options.get("host") or "localhost").partition(",")[0]
    port = int(str(options["port"]).partition(",")[0])
    with suppress(OSError):
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        context.check_hostname = False
        context.load_verify_locations(options.get("sslrootcert") or _find_trusted_roots())
        with socket.create_connection((host, port), timeout_s) as connection:
            connection.sendall(_SSL_REQUEST)
            connection.recv(1)
            try:
                context.wrap_socket(connection).close()
            except ssl.SSLCertVerificationError as error:
                return error.verify_code
    return None
