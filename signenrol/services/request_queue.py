"""The requests that API clients have sent to this kiosk.

An open request lives in memory, and the store holds its identity and final state. A stored
request that is open but not in memory was interrupted by a crash, and counts as expired.
"""

import hmac
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from threading import Lock
from uuid import UUID, uuid4

from signenrol.domain.api import RequestContent, RequestState
from signenrol.domain.api_protocol import RequestKind, RequestStatus
from signenrol.domain.errors import (
    AlreadyEnrolledError,
    NotCancellableError,
    QueueFullError,
    SignerLockedError,
    TransactionConflictError,
    UnknownRequestError,
)
from signenrol.domain.signer_row import SignerRow
from signenrol.domain.site import Permission
from signenrol.domain.values import (
    equals_ignoring_case,
    normalise_label,
    sanitise_customer_reference,
    validate_label,
)
from signenrol.errors import SignenrolError
from signenrol.services.permissions import requires_permission
from signenrol.services.session import Session
from signenrol.services.signers import find_histories, load_signer_row
from signenrol.store import api_state

MAX_OPEN_REQUESTS = 20
PENDING_TIMEOUT_S = 600

type RequestListener = Callable[[RequestState], object]


@dataclass(frozen=True, repr=False)
class OpenRequest:
    """A request that is pending or in progress."""

    state: RequestState
    content: RequestContent
    signer: SignerRow | None  # None for an enrolment
    deadline_s: float  # on the queue's clock; it applies only while the request is pending


class RequestQueue:
    """A thread-safe queue. A client sees only its own requests."""

    @requires_permission(Permission.ANY_ROLE)
    def __init__(self, session: Session, clock: Callable[[], float] = time.monotonic) -> None:
        self.session = session  # replaced when another account unlocks the kiosk
        self._clock = clock
        self._open_requests: dict[UUID, OpenRequest] = {}
        self._listeners: set[RequestListener] = set()
        self._lock = Lock()  # never held during store access: the GUI thread takes it
        self._submission_lock = Lock()

    @contextmanager
    def subscribe(self, listener: RequestListener) -> Iterator[None]:
        """Call `listener`, from any thread, with each new state until the block ends."""
        with self._lock:
            self._listeners.add(listener)
        try:
            yield
        finally:
            with self._lock:
                self._listeners.discard(listener)

    def submit_request(
        self, client_name: str, content: RequestContent
    ) -> tuple[RequestState, bool]:
        """Queue `content`, and return its state and whether it is new.

        A transaction ID that `client_name` has used before returns the earlier request.
        """
        content = _normalise_content(content)
        request_id = self._derive_request_id(client_name, content)
        content_hash = hmac.digest(request_id.bytes, content.to_bytes(), "sha256")
        with self._submission_lock:
            state = self._find_state(request_id)
            if is_new := state is None:
                signer = self._find_signer(content)
                if len(self._open_requests) >= MAX_OPEN_REQUESTS:
                    raise QueueFullError(f"{MAX_OPEN_REQUESTS} requests are already open.")
                new_state = RequestState(
                    id=request_id,
                    client_name=client_name,
                    kind=content.kind,
                    kiosk_name=self.session.kiosk_name,
                    content_hash=content_hash,
                    signer_id=signer.id if signer else None,
                )
                state = api_state.add_request(self.session.store, new_state)
                if is_new := state is new_state:  # or else another kiosk was first
                    deadline_s = self._clock() + PENDING_TIMEOUT_S
                    with self._lock:
                        self._open_requests[state.id] = OpenRequest(
                            state, content, signer, deadline_s
                        )
                        self._notify_listeners(state)
        assert state is not None
        if state.content_hash != content_hash:
            raise TransactionConflictError("The transaction ID was used with different content.")
        return state, is_new

    def get_request(self, client_name: str, request_id: UUID) -> RequestState:
        """Return the state of a request of `client_name`, or raise `UnknownRequestError`."""
        state = self._find_state(request_id)
        if state is None or not equals_ignoring_case(state.client_name, client_name):
            raise UnknownRequestError
        return state

    def cancel_request(self, client_name: str, request_id: UUID) -> RequestState:
        """Cancel a request of `client_name`, and return its state. Repeating this is harmless."""
        state = self.get_request(client_name, request_id)
        if request_id in self._open_requests:
            state = self.close_request(state, RequestStatus.CANCELLED)
        if state.status is RequestStatus.COMPLETED:
            raise NotCancellableError("The request is already completed.")
        if not state.status.is_final:
            raise NotCancellableError(f"The request is open at the kiosk {state.kiosk_name}.")
        return state

    def list_pending_requests(self) -> list[OpenRequest]:
        """Return the requests that wait for the operator, oldest first, without store access."""
        with self._lock:
            requests = self._open_requests.values()
            return [
                request for request in requests if request.state.status is RequestStatus.PENDING
            ]

    def start_request(self, request_id: UUID) -> OpenRequest | None:
        """Mark a request as in progress and return it, or `None` if it is no longer pending."""
        with self._lock:
            request = self._open_requests.get(request_id)
            if request is None or request.state.status is not RequestStatus.PENDING:
                return None
            state = request.state.model_copy(update={"status": RequestStatus.IN_PROGRESS})
            self._open_requests[request_id] = request = replace(request, state=state)
            self._notify_listeners(state)
            return request

    def close_request(self, state: RequestState, status: RequestStatus) -> RequestState:
        """Give a request the final `status` unless it has one, and return its final state."""
        final_state = api_state.close_request(self.session.store, state.id, status)
        final_state = final_state or state.model_copy(update={"status": status})  # erased
        self.publish_final_state(final_state)
        return final_state

    def publish_final_state(self, state: RequestState) -> None:
        """Remove a request from the queue, and pass its final `state` to the listeners."""
        with self._lock:
            if self._open_requests.pop(state.id, None):
                self._notify_listeners(state)

    def remove_stale_requests(self) -> None:
        """Expire the overdue requests, and cancel those of revoked clients and erased signers."""
        for request in self.list_pending_requests():
            if request.deadline_s <= self._clock():
                self.close_request(request.state, RequestStatus.EXPIRED)
        if states := self._list_open_states():
            settings = api_state.read_api_settings(self.session.store)
            for state in states:
                if not settings.find_client(state.client_name) or not self._find_state(state.id):
                    self.close_request(state, RequestStatus.CANCELLED)

    def expire_all_requests(self) -> None:
        """Expire every open request, even if the store is unavailable, because the API stops."""
        for state in self._list_open_states():
            self.abandon_request(state, RequestStatus.EXPIRED)

    def abandon_request(self, state: RequestState, status: RequestStatus) -> None:
        """Like `close_request`, but expire the request in memory if the store is unavailable."""
        with suppress(SignenrolError):
            self.close_request(state, status)
        self.publish_final_state(state.model_copy(update={"status": RequestStatus.EXPIRED}))

    def _list_open_states(self) -> list[RequestState]:
        with self._lock:
            return [request.state for request in self._open_requests.values()]

    def _notify_listeners(self, state: RequestState) -> None:
        """Call the listeners with `state`. The caller holds the lock, which orders the calls."""
        for listener in self._listeners:
            listener(state)

    def _find_state(self, request_id: UUID) -> RequestState | None:
        """Return the current state of a request, or `None` if it is unknown."""
        # Memory first: a request leaves it only after its final state is stored.
        open_request = self._open_requests.get(request_id)
        state = api_state.read_request(self.session.store, request_id)
        if state is None or state.status.is_final:
            return state
        if open_request:
            return self._open_requests.get(request_id, open_request).state
        if state.kiosk_name == self.session.kiosk_name:
            return state.model_copy(update={"status": RequestStatus.EXPIRED})
        return state

    def _derive_request_id(self, client_name: str, content: RequestContent) -> UUID:
        """Return a keyed hash of the client and transaction ID, or else a random ID."""
        if content.purpose is None or content.purpose.transaction_id is None:
            return uuid4()
        key = api_state.read_api_settings(self.session.store).request_id_key
        message = normalise_label(client_name) + b"\n" + content.purpose.transaction_id.encode()
        return UUID(bytes=hmac.digest(key, message, "sha256")[:16], version=4)

    def _find_signer(self, content: RequestContent) -> SignerRow | None:
        """Return the signer to verify or `None` for an enrolment; raise if `content` cannot run."""
        customer_reference = content.customer_reference
        is_enrolment = content.kind is RequestKind.ENROL
        if is_enrolment and not self.session.store.find_by_customer_reference(customer_reference):
            return None
        history = find_histories(self.session, customer_reference)[0]
        if is_enrolment:
            raise AlreadyEnrolledError(customer_reference, history.id)
        with suppress(SignerLockedError):  # an ID check can still confirm a locked signer
            history.require_unrestricted()
        return load_signer_row(self.session, history)


def _normalise_content(content: RequestContent) -> RequestContent:
    """Return `content` with a validated customer reference and name."""
    if content.name and content.kind is not RequestKind.ENROL:
        raise SignenrolError("Only a request to enrol takes a name.")
    customer_reference = sanitise_customer_reference(
        validate_label(content.customer_reference, "reference")
    )
    name = content.name and validate_label(content.name, "name")
    return content.model_copy(update={"customer_reference": customer_reference, "name": name})
