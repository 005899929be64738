"""Converts errors to JSON responses with an HTTP status and a stable code."""

import logging
from http import HTTPStatus

from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.responses import JSONResponse

from signenrol.errors import INTERNAL_ERROR_CODE, SignenrolError, create_error_document

logger = logging.getLogger("signenrol")

# Any other code means that the store cannot be used at present.
_STATUS_BY_CODE = {
    "invalid_input": HTTPStatus.BAD_REQUEST,
    "unauthorized": HTTPStatus.UNAUTHORIZED,
    "host_not_allowed": HTTPStatus.FORBIDDEN,
    "origin_not_allowed": HTTPStatus.FORBIDDEN,
    "not_found": HTTPStatus.NOT_FOUND,
    "unknown_request": HTTPStatus.NOT_FOUND,
    "unknown_signer": HTTPStatus.NOT_FOUND,
    "method_not_allowed": HTTPStatus.METHOD_NOT_ALLOWED,
    "already_enrolled": HTTPStatus.CONFLICT,
    "signer_suspended": HTTPStatus.CONFLICT,
    "transaction_conflict": HTTPStatus.CONFLICT,
    "not_cancellable": HTTPStatus.CONFLICT,
    "body_too_large": HTTPStatus.CONTENT_TOO_LARGE,
    "queue_full": HTTPStatus.TOO_MANY_REQUESTS,
    "rate_limited": HTTPStatus.TOO_MANY_REQUESTS,
    INTERNAL_ERROR_CODE: HTTPStatus.INTERNAL_SERVER_ERROR,
}
_CODE_BY_ROUTING_STATUS = {404: "not_found", 405: "method_not_allowed"}
_HEADERS_BY_CODE = {
    "unauthorized": {"WWW-Authenticate": "Bearer"},
    "rate_limited": {"Retry-After": "1"},
}


class HttpError(SignenrolError):
    """A call that is rejected before it reaches a workflow."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(message)
        self.code = code


def create_error_response(error: Exception) -> JSONResponse:
    """Return the response that reports `error`."""
    code, message = _describe_error(error)
    status = _STATUS_BY_CODE.get(code, HTTPStatus.SERVICE_UNAVAILABLE)
    return JSONResponse(create_error_document(code, message), status, _HEADERS_BY_CODE.get(code))


def _describe_error(error: Exception) -> tuple[str, str]:
    """Return the code and message of `error`."""
    match error:
        case SignenrolError():
            return error.code, str(error)
        case RequestValidationError():
            validation_error = error.errors()[0]
            if isinstance(validation_error.get("input"), bytes):  # FastAPI did not parse the body
                return SignenrolError.code, "Content-Type must be application/json."
            location = ".".join(part for part in validation_error["loc"] if isinstance(part, str))
            return SignenrolError.code, f"{location}: {validation_error['msg']}."
        case HTTPException():
            code = _CODE_BY_ROUTING_STATUS.get(error.status_code, SignenrolError.code)
            return code, f"{error.detail}."
    logger.error("Unexpected %s in the API", type(error).__name__)  # its text may be personal
    return INTERNAL_ERROR_CODE, "An unexpected error occurred."
