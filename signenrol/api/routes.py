"""The API's routes, and the JSON that they take and return."""

import asyncio
from contextlib import suppress
from http import HTTPStatus
from importlib.metadata import version
from typing import Annotated, Self
from uuid import UUID

from fastapi import APIRouter, Depends, FastAPI, Path, Query, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.security import HTTPBearer
from pydantic import BaseModel, ConfigDict, Field
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException

from signenrol.api.errors import create_error_response
from signenrol.api.limits import MAX_WAIT_S
from signenrol.domain.api import RequestContent, RequestState
from signenrol.domain.api_protocol import RequestKind, RequestStatus, VisitOutcome
from signenrol.domain.errors import UnknownRequestError
from signenrol.domain.purpose import SHA256_PATTERN, create_purpose
from signenrol.domain.values import MAX_LABEL_LENGTH
from signenrol.errors import SignenrolError
from signenrol.services.receipts import load_public_keys
from signenrol.services.request_queue import RequestQueue

_SingleLineText = Annotated[str, Field(max_length=MAX_LABEL_LENGTH)]


class RequestBody(BaseModel):
    """A request for the operator."""

    model_config = ConfigDict(extra="forbid")  # a misspelt field must not be dropped silently

    kind: RequestKind
    reference: _SingleLineText = Field(description="The customer reference.")
    purpose: _SingleLineText | None = Field(None, description="Shown to the signer, as plain text.")
    transaction_id: _SingleLineText | None = Field(
        None, description="Repeating it returns the same request."
    )
    document_sha256: str | None = Field(None, pattern=f"^{SHA256_PATTERN}$")
    name: _SingleLineText | None = Field(None, description="For an enrolment: the name to suggest.")


class RequestResponse(BaseModel):
    """The state of a request. `outcome` and `receipt` are null until it is completed."""

    id: UUID
    status: RequestStatus
    outcome: VisitOutcome | None
    receipt: str | None = Field(description="A JWS in compact serialisation.")

    @classmethod
    def from_state(cls, state: RequestState) -> Self:
        """Return the part of `state` that a client may see."""
        return cls(id=state.id, status=state.status, outcome=state.outcome, receipt=state.receipt)


class ErrorDetail(BaseModel):
    """A `code` that never changes, and a `message` for people."""

    code: str
    message: str


class ErrorResponse(BaseModel):
    """The body of every error."""

    error: ErrorDetail


async def _parse_request_id(text: Annotated[str, Path(alias="id")]) -> UUID:
    try:
        return UUID(text)
    except ValueError:
        raise UnknownRequestError from None


_RequestId = Annotated[UUID, Depends(_parse_request_id)]
_router = APIRouter(
    prefix="/v1",
    dependencies=[Depends(HTTPBearer(auto_error=False))],  # documents what the guard enforces
    responses={"4XX": {"model": ErrorResponse}, "5XX": {"model": ErrorResponse}},
)


def _get_queue(request: Request) -> RequestQueue:
    queue: RequestQueue = request.app.state.queue
    return queue


@_router.post(
    "/requests",
    status_code=HTTPStatus.CREATED,
    responses={200: {"model": RequestResponse, "description": "A repeated transaction ID"}},
)
def create_request(body: RequestBody, request: Request, response: Response) -> RequestResponse:
    """Put a request on the operator's screen."""
    purpose = create_purpose(body.purpose, body.transaction_id, body.document_sha256)
    content = RequestContent(
        kind=body.kind, customer_reference=body.reference, purpose=purpose, name=body.name or ""
    )
    state, is_new = _get_queue(request).submit_request(request.state.client_name, content)
    response.status_code = HTTPStatus.CREATED if is_new else HTTPStatus.OK
    return RequestResponse.from_state(state)


@_router.get("/requests/{id}")
async def get_request(
    request_id: _RequestId,
    request: Request,
    wait: Annotated[float, Query(ge=0, le=MAX_WAIT_S, description="In seconds.")] = 0,
) -> RequestResponse:
    """Return a request. With `wait`, block until its status changes, unless it is final."""
    queue, loop = _get_queue(request), asyncio.get_running_loop()
    updates = asyncio.Queue[RequestState]()

    def forward_update(update: RequestState) -> None:
        if update.id == request_id:
            loop.call_soon_threadsafe(updates.put_nowait, update)

    with queue.subscribe(forward_update):  # before the read, so that no change is missed
        state = await run_in_threadpool(queue.get_request, request.state.client_name, request_id)
        initial_status = state.status
        with suppress(TimeoutError):
            async with asyncio.timeout(wait):
                while not state.status.is_final and state.status is initial_status:
                    state = await updates.get()
    return RequestResponse.from_state(state)


@_router.delete("/requests/{id}")
def cancel_request(request_id: _RequestId, request: Request) -> RequestResponse:
    """Cancel a request that is pending or in progress."""
    state = _get_queue(request).cancel_request(request.state.client_name, request_id)
    return RequestResponse.from_state(state)


@_router.get("/keys")
def get_public_keys(request: Request) -> dict[str, list[dict[str, str]]]:
    """Return the JWK set that checks every receipt of this store."""
    return load_public_keys(_get_queue(request).session)


def create_app(queue: RequestQueue) -> FastAPI:
    """Return the application that serves `queue`. It must run behind `GuardMiddleware`."""
    app = FastAPI(
        title="signenrol",
        version=version("signenrol"),
        docs_url=None,  # these pages load scripts from the internet
        redoc_url=None,
        redirect_slashes=False,
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
        generate_unique_id_function=lambda route: route.name,
    )
    app.state.queue = queue
    app.include_router(_router)
    for error_type in (SignenrolError, RequestValidationError, HTTPException, Exception):
        app.add_exception_handler(error_type, _handle_error)
    return app


async def _handle_error(_request: Request, error: Exception) -> Response:
    return create_error_response(error)
