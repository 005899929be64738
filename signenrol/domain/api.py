"""The local API's clients and requests."""

import hashlib
import hmac
import secrets
from uuid import UUID

from pydantic import AwareDatetime, Field

from signenrol.domain.api_protocol import DEFAULT_API_PORT, RequestKind, RequestStatus, VisitOutcome
from signenrol.domain.purpose import Purpose
from signenrol.domain.values import StoredModel, equals_ignoring_case


class ApiClient(StoredModel):
    """A program that may send requests."""

    name: str
    token_hash: bytes
    created_at: AwareDatetime


class ApiSettings(StoredModel):
    """Who may use the API, and where it listens. It is off while there is no client."""

    clients: tuple[ApiClient, ...] = ()
    origins: tuple[str, ...] = ()  # of the web pages that may call it
    port: int = DEFAULT_API_PORT
    # Derives request IDs from transaction IDs, which the database must not be able to guess.
    request_id_key: bytes = Field(default_factory=secrets.token_bytes, repr=False)

    def find_client(self, name: str) -> ApiClient | None:
        """Return the client called `name`, or `None`."""
        return next(
            (client for client in self.clients if equals_ignoring_case(client.name, name)), None
        )

    def find_client_name(self, token: str) -> str | None:
        """Return the name of the client that has `token`, or `None`."""
        token_hash = hash_token(token)
        for client in self.clients:
            if hmac.compare_digest(client.token_hash, token_hash):
                return client.name
        return None


def hash_token(token: str) -> bytes:
    """Return the SHA-256 of `token`. A token is too long to guess, so a slow hash adds nothing."""
    return hashlib.sha256(token.encode()).digest()


class RequestState(StoredModel):
    """The stored state of a request.

    It holds a hash of the content instead of the content, because a request to enrol has no
    signer with whom it could be erased.
    """

    id: UUID
    client_name: str
    kind: RequestKind
    kiosk_name: str
    content_hash: bytes
    signer_id: UUID | None = None  # None until a request to enrol is completed
    status: RequestStatus = RequestStatus.PENDING
    outcome: VisitOutcome | None = None
    receipt: str | None = None


class RequestContent(StoredModel):
    """What a client asks for."""

    kind: RequestKind
    customer_reference: str
    purpose: Purpose | None = None
    name: str = ""  # the signer's; for an enrolment, a suggestion
