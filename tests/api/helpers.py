"""An HTTP client for servers that the tests start on the loopback interface."""

import json
import socket
from contextlib import closing
from http.client import HTTPConnection
from typing import NamedTuple

from signenrol.domain.enums import CaptureSource
from signenrol.services.active_visit import ActiveVisit
from signenrol.services.verification import begin_verification
from tests.stores import get_synthetic_signer

TIMEOUT_S = 180  # a cold Numba cache on a busy machine


class Response(NamedTuple):
    status: int
    body: object
    headers: object

    @property
    def error(self):
        """The HTTP status and the error code."""
        assert self.body["error"]["message"]
        return self.status, self.body["error"]["code"]


class HttpClient:
    def __init__(self, port, token):
        self.port, self.token = port, token

    def call_api(self, method, path, body=None, **headers):
        """Send `body` as JSON unless it is bytes or an iterator. A header of None is omitted."""
        defaults = {"Authorization": f"Bearer {self.token}", "Content-Type": "application/json"}
        headers = {
            name.replace("_", "-"): value for name, value in (defaults | headers).items() if value
        }
        with closing(HTTPConnection("127.0.0.1", self.port, timeout=TIMEOUT_S)) as connection:
            connection.request(
                method, path, json.dumps(body) if isinstance(body, dict) else body, headers
            )
            response = connection.getresponse()
            is_json = response.headers.get_content_type() == "application/json"
            content = json.load(response) if is_json else response.read()
            return Response(response.status, content, response.headers)

    def post_request(self, **fields):
        body = {"kind": "verify", "reference": "T-1", "purpose": "Withdraw 200 EUR"} | fields
        return self.call_api("POST", "/v1/requests", body)

    def get_request(self, request_id, wait=0):
        return self.call_api("GET", f"/v1/requests/{request_id}?wait={wait}")

    def delete_request(self, request_id):
        return self.call_api("DELETE", f"/v1/requests/{request_id}")


def find_free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


def start_next_visit(queue):
    """Start the oldest pending request, as the operator's key does."""
    request = queue.start_request(queue.list_pending_requests()[0].state.id)
    return ActiveVisit(queue.session, request=request, queue=queue)


def start_next_verification(queue):
    visit = start_next_visit(queue)
    return begin_verification(queue.session, visit.request.signer.id, visit)


def submit_genuine_probe(verification, index=20):
    """Verify a signature of the synthetic signer with seed 1, which must be accepted."""
    probe = get_synthetic_signer(1).generate_genuine(index)
    outcome = verification.verify_probe(probe, CaptureSource.PEN)
    assert outcome.attempt.accepted
    return outcome


def is_listening(port):
    with socket.socket() as connection:
        return connection.connect_ex(("127.0.0.1", port)) == 0
