"""A loopback proxy that gives the test server TLS, and can stop answering as a frozen one does."""

import select
import socket
import socketserver
import ssl
import threading
from contextlib import contextmanager, suppress
from datetime import UTC, datetime, timedelta

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from sqlalchemy import make_url

HOST_NAME = "db.test"  # never resolved: the URL also gives the loopback address
_POLL_INTERVAL_S = 0.02


def write_certificate(path, host_name=HOST_NAME, valid_days=1):
    """Write a self-signed certificate to `path` and its key beside it; return `path`."""
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC)
    name = x509.Name.from_rfc4514_string(f"CN={host_name}")
    certificate = (
        x509.CertificateBuilder(name, name, key.public_key(), x509.random_serial_number())
        .not_valid_before(now - timedelta(days=10))
        .not_valid_after(now + timedelta(days=valid_days))
        .add_extension(x509.SubjectAlternativeName([x509.DNSName(host_name)]), critical=False)
        .sign(key, hashes.SHA256())
    )
    pem = serialization.Encoding.PEM
    path.write_bytes(certificate.public_bytes(pem))
    path.with_suffix(".key").write_bytes(
        key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    )
    return path


class TlsProxy(socketserver.ThreadingTCPServer):
    def __init__(self, server_url, certificate_path):
        super().__init__(("127.0.0.1", 0), None)
        self.is_frozen = self.is_closing = False
        self.received_byte_count = 0  # from clients, after the handshake
        self._server_url = make_url(server_url)
        self._context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        self._context.load_cert_chain(certificate_path, certificate_path.with_suffix(".key"))
        self.port = self.server_address[1]

    def format_url(self, **options):
        """Return the URL of the database as a remote host, with the libpq `options`."""
        query = {"hostaddr": "127.0.0.1"} | {name: str(value) for name, value in options.items()}
        url = self._server_url.set(host=HOST_NAME, port=self.port, query=query)
        return url.render_as_string(hide_password=False)

    def finish_request(self, request, _address):
        with suppress(OSError):
            request.recv(8)  # the request to start TLS
            request.sendall(b"S")
            with (
                self._context.wrap_socket(request, server_side=True) as client,
                socket.create_connection((self._server_url.host, self._server_url.port)) as server,
            ):
                self._relay_data(client, server)

    def _relay_data(self, client, server):
        while not self.is_closing:
            for source in select.select([client, server], [], [], _POLL_INTERVAL_S)[0]:
                if not (data := source.recv(1 << 16)):
                    return
                self.received_byte_count += len(data) * (source is client)
                if not self.is_frozen:
                    (server if source is client else client).sendall(data)


@contextmanager
def run_tls_proxy(server_url, certificate_path):
    with TlsProxy(server_url, certificate_path) as proxy:
        threading.Thread(target=proxy.serve_forever, args=(_POLL_INTERVAL_S,)).start()
        try:
            yield proxy
        finally:
            proxy.is_closing = True
            proxy.shutdown()
