"""The local API's settings and requests, stored as attachments."""

from collections.abc import Callable
from uuid import UUID

from signenrol.domain.api import ApiSettings, RequestState
from signenrol.domain.api_protocol import RequestStatus
from signenrol.domain.audit import AuditAction
from signenrol.domain.values import parse_stored_json
from signenrol.store.attachments import Attachment
from signenrol.store.crypto import create_corrupt_record_error
from signenrol.store.store import Store
from signenrol.store.transaction import StoreTransaction

_SETTINGS_KIND = "api-settings"
_SETTINGS_KEY = "site"
_REQUEST_KIND = "api-request"


def read_api_settings(store: Store) -> ApiSettings:
    """Return the stored settings, or the defaults."""
    with store.open_transaction() as transaction:
        return _read_settings(transaction)


def _read_settings(transaction: StoreTransaction) -> ApiSettings:
    # Verified, because a replayed row would make a revoked token valid again.
    attachments, is_intact = transaction.attachments.read_verified(_SETTINGS_KIND)
    if not is_intact:
        raise create_corrupt_record_error("The list of API clients")
    if not attachments:
        return ApiSettings()
    return parse_stored_json(ApiSettings, attachments[0].content, "The list of API clients")


def update_api_settings(
    store: Store, get_changes: Callable[[ApiSettings], dict[str, object]], audit_detail: str
) -> None:
    """Replace the fields that `get_changes` returns for the current settings, atomically."""
    with store.open_transaction(write=True) as transaction:
        settings = _read_settings(transaction)
        settings = settings.model_copy(update=get_changes(settings))
        transaction.save_attachments(
            [Attachment(_SETTINGS_KIND, _SETTINGS_KEY, settings.to_bytes())]
        )
        transaction.audit.log_action(AuditAction.SETTINGS_CHANGED, detail=audit_detail)


def read_request(store: Store, request_id: UUID) -> RequestState | None:
    """Return the request with `request_id`, or `None` if it is unknown or was erased."""
    with store.open_transaction() as transaction:
        return find_request(transaction, request_id)


def find_request(transaction: StoreTransaction, request_id: UUID) -> RequestState | None:
    """Return the request with `request_id` as of `transaction`, or `None`."""
    attachment = transaction.attachments.find(_REQUEST_KIND, str(request_id))
    return (
        parse_stored_json(RequestState, attachment.content, "The request") if attachment else None
    )


def add_request(store: Store, state: RequestState) -> RequestState:
    """Store and return `state`. If its ID is taken, return the stored request instead."""
    with store.open_transaction(write=True) as transaction:
        if stored_state := find_request(transaction, state.id):
            return stored_state
        save_request(transaction, state)
    return state


def close_request(store: Store, request_id: UUID, status: RequestStatus) -> RequestState | None:
    """Give the request the final `status` unless it has one, and return the stored request."""
    with store.open_transaction(write=True) as transaction:
        state = find_request(transaction, request_id)
        if state and not state.status.is_final:
            state = state.model_copy(update={"status": status})
            save_request(transaction, state)
        return state


def save_request(transaction: StoreTransaction, state: RequestState) -> None:
    """Write `state`, and an audit entry that names its client."""
    transaction.save_attachments(
        [Attachment(_REQUEST_KIND, str(state.id), state.to_bytes(), state.signer_id)]
    )
    detail = f"client {state.client_name}: {state.kind}, {state.outcome or state.status}"
    transaction.audit.log_action(AuditAction.API_REQUEST, state.signer_id, detail)
