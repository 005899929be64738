"""A client of the local API, for the command line."""

import json
from contextlib import closing
from http import HTTPStatus
from http.client import HTTPConnection, HTTPException
from typing import Any

from signenrol.domain.api_protocol import API_HOST, RequestStatus
from signenrol.errors import SignenrolError

type RequestDocument = dict[str, Any]  # id, status, outcome and receipt

_WAIT_S = 30
_TIMEOUT_S = 2 * _WAIT_S


class ApiCallError(SignenrolError):
    """The API is unreachable, or has answered with the error `code`."""

    def __init__(self, message: str, code: str = "api_unavailable") -> None:
        super().__init__(message)
        self.code = code


class LocalApiClient:
    """Calls the API on `port` of this machine with `token`."""

    def __init__(self, port: int, token: str) -> None:
        self._port = port
        self._headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}

    def create_request(self, body: dict[str, str | None]) -> RequestDocument:
        """Send the request `body`, and return its state."""
        return self._call_api("POST", "", json.dumps(body))

    def wait_until_final(self, request: RequestDocument) -> RequestDocument:
        """Return the state of `request` once it is completed, cancelled or expired."""
        while not RequestStatus(request["status"]).is_final:
            request = self._call_api("GET", f"/{request['id']}?wait={_WAIT_S}")
        return request

    def cancel_request(self, request: RequestDocument) -> RequestDocument:
        """Cancel `request`, and return its state."""
        return self._call_api("DELETE", f"/{request['id']}")

    def _call_api(self, method: str, path: str, body: str | None = None) -> RequestDocument:
        # Not urllib, which would send the token to a proxy that the environment names.
        try:
            with closing(HTTPConnection(API_HOST, self._port, timeout=_TIMEOUT_S)) as connection:
                connection.request(method, f"/v1/requests{path}", body, self._headers)
                response = connection.getresponse()
                document: RequestDocument = json.load(response)
            if response.status >= HTTPStatus.BAD_REQUEST:
                raise ApiCallError(document["error"]["message"], document["error"]["code"])
        except OSError, HTTPException, ValueError, LookupError, TypeError:
            raise ApiCallError(
                f"The API does not answer on port {self._port}. The application must be open and "
                "signed in, and a supervisor must have created a token."
            ) from None
        return document
