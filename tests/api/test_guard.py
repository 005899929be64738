import socket
import subprocess
import sys
from functools import partial
from unittest.mock import Mock

import pytest

from signenrol.api import guard, limits
from signenrol.api.host import ApiHost
from signenrol.domain.errors import StoreUnavailableError
from signenrol.errors import SignenrolError
from signenrol.services import api_clients
from signenrol.services.login import sign_in
from signenrol.services.maintenance import create_backup, restore_store
from tests.api.helpers import TIMEOUT_S, HttpClient, find_free_port
from tests.stores import PASSPHRASE

ORIGIN = "https://teller.example"


def test_every_route_but_the_schema_needs_a_token(client):
    schema = client.call_api("GET", "/openapi.json", Authorization=None).body
    operations = [(method, path) for path, item in schema["paths"].items() for method in item]
    assert sorted(operations) == [
        ("delete", "/v1/requests/{id}"),
        ("get", "/v1/keys"),
        ("get", "/v1/requests/{id}"),
        ("post", "/v1/requests"),
    ]
    for method, path in operations:
        for header in (None, "Bearer wrong", "Bearer é", f"Basic {client.token}", client.token):
            response = client.call_api(method.upper(), path, Authorization=header)
            assert response.error == (401, "unauthorized")


def test_the_host_header_must_name_this_server(client):
    get_keys = partial(client.call_api, "GET", "/v1/keys")
    assert get_keys(Host=f"localhost:{client.port}").status == 200
    for host in (f"teller.example:{client.port}", "localhost.example", "127.0.0.1:1"):
        assert get_keys(Host=host).error == (403, "host_not_allowed")


def test_browsers_are_answered_only_from_listed_origins(session, client):
    def send_preflight(origin):
        return client.call_api(
            "OPTIONS",
            "/v1/requests",
            Origin=origin,
            Authorization=None,
            Access_Control_Request_Method="POST",
            Access_Control_Request_Headers="authorization,content-type",
            Access_Control_Request_Private_Network="true",
        )

    api_clients.add_origin(session, "HTTPS://Teller.example:443/")
    preflight = send_preflight(ORIGIN)
    assert (preflight.status, preflight.headers["Access-Control-Allow-Origin"]) == (200, ORIGIN)
    error = client.call_api("GET", "/v1/keys", Origin=ORIGIN, Authorization=None)
    assert (error.status, error.headers["Access-Control-Allow-Origin"]) == (401, ORIGIN)
    api_clients.remove_origin(session, ORIGIN)
    for origin in (ORIGIN, "null"):
        for response in (send_preflight(origin), client.call_api("GET", "/v1/keys", Origin=origin)):
            assert response.error == (403, "origin_not_allowed")
            assert "Access-Control-Allow-Origin" not in response.headers


@pytest.mark.parametrize(
    "text",
    ["*", "null", "teller.example", "https://*.example", f"{ORIGIN}/page", f"{ORIGIN}:70000"],
)
def test_an_origin_has_no_wildcard_or_path(text):
    with pytest.raises(SignenrolError, match="not an origin"):
        api_clients.normalise_origin(text)


def test_the_body_is_limited_with_or_without_a_length(client):
    body = b" " * (limits.MAX_BODY_BYTES + 1)
    for content in (body, iter([body])):
        assert client.call_api("POST", "/v1/requests", content).error == (413, "body_too_large")


def test_the_rate_limit_refills_and_is_separate_for_each_key():
    time_s = 0
    limiter = limits.RateLimiter(lambda: time_s)
    assert sum(limiter.try_acquire("a") for _ in range(300)) == 200
    assert limiter.try_acquire("b")
    time_s = 0.5
    assert sum(limiter.try_acquire("a") for _ in range(300)) == 10


def test_calls_without_a_token_do_not_use_a_clients_allowance(client, monkeypatch):
    monkeypatch.setattr(limits, "BURST_SIZE", 3)
    monkeypatch.setattr(limits, "REQUESTS_PER_S", 0)
    responses = [client.call_api("GET", "/v1/keys", Authorization=None) for _ in range(4)]
    assert [response.status for response in responses] == [401, 401, 401, 429]
    assert responses[-1].error == (429, "rate_limited")
    assert client.call_api("GET", "/v1/keys").status == 200


def test_idle_and_slow_connections_are_closed_but_a_waiting_one_is_not(client, monkeypatch):
    request_id = client.post_request().body["id"]
    monkeypatch.setattr(limits, "READ_TIMEOUT_S", 1)
    head = f"POST /v1/requests HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer {client.token}"
    connections = []
    for prefix in ("", head, f"{head}\r\nContent-Length: 9\r\n\r\n{{"):
        connections.append(socket.create_connection(("127.0.0.1", client.port), TIMEOUT_S))
        connections[-1].sendall(prefix.encode())
    assert client.get_request(request_id, wait=1.2).status == 200
    for connection in connections:
        with connection:
            assert connection.recv(1) == b""


def test_failures_are_json_and_reveal_nothing(queue, client, monkeypatch, caplog):
    def raise_error(error, *_):
        raise error

    monkeypatch.setattr(queue, "submit_request", partial(raise_error, KeyError("Test signer")))
    response = client.post_request()
    assert response.error == (500, "internal_error")
    assert "Test signer" not in f"{response.body}{caplog.text}"
    outage = StoreUnavailableError("The connection was lost.")
    monkeypatch.setattr(guard, "get_api_settings", partial(raise_error, outage))
    assert client.post_request().error == (503, "store_unavailable")


def test_the_server_runs_only_while_there_is_a_client(session, monkeypatch):
    port, host = find_free_port(), ApiHost(session)
    api_clients.set_api_port(session, port)
    assert host.apply_settings() is None
    client = HttpClient(port, api_clients.create_client(session, "Teller"))
    with socket.create_server(("127.0.0.1", port)), pytest.raises(SignenrolError, match="in use"):
        host.apply_settings()
    assert host.apply_settings() == port
    with monkeypatch.context() as patch:
        patch.setattr(session.store, "open_transaction", Mock(side_effect=StoreUnavailableError))
        assert host.apply_settings() == port
    assert client.post_request().status == 201
    api_clients.revoke_client(session, "Teller")
    assert host.apply_settings() is None
    assert host.queue.list_pending_requests() == []
    socket.create_server(("127.0.0.1", port)).close()  # the port is free again


def test_a_token_is_stored_hashed_and_a_restore_does_not_revive_it(session, tmp_path):
    token = api_clients.create_client(session, "Teller")
    (attachment,) = session.store.read_attachments("api-settings")
    assert token.encode() not in attachment.content
    assert token.encode().hex().encode() not in attachment.content
    create_backup(session, tmp_path / "backup")
    api_clients.revoke_client(session, "Teller")
    restore_store(session.location, tmp_path / "backup", None, session)
    with sign_in(session.location, PASSPHRASE) as restored_session:
        assert api_clients.get_api_settings(restored_session).clients == ()


def test_an_api_that_is_off_imports_no_server_or_jose_library(session):
    script = f"""
import sys
import signenrol.cli.app
from signenrol.api.host import ApiHost
from signenrol.services.login import sign_in
with sign_in({session.location!r}, {PASSPHRASE!r}) as session:
    assert ApiHost(session).apply_settings() is None
print(sorted(sys.modules.keys() & {{"fastapi", "starlette", "uvicorn", "jwt"}}))
"""
    process = subprocess.run([sys.executable, "-c", script], capture_output=True, check=True)
    assert process.stdout.strip() == b"[]"
