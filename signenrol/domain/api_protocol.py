"""The constants that the local API shares with its clients. The values are stored and public."""

from enum import StrEnum

API_HOST = "127.0.0.1"
DEFAULT_API_PORT = 8471
MAX_PORT = 65_535


class RequestKind(StrEnum):
    """What a client asks the operator to do."""

    VERIFY = "verify"
    ENROL = "enrol"


class RequestStatus(StrEnum):
    """The progress of a request."""

    PENDING = "pending"
    IN_PROGRESS = "in_progress"
    COMPLETED = "completed"
    CANCELLED = "cancelled"
    EXPIRED = "expired"

    @property
    def is_final(self) -> bool:
        """Whether the status can no longer change."""
        return self not in (RequestStatus.PENDING, RequestStatus.IN_PROGRESS)


class VisitOutcome(StrEnum):
    """How a visit finished."""

    MATCH = "match"
    NO_MATCH = "no_match"
    CONFIRMED_BY_ID = "confirmed_by_id"
    ENROLLED = "enrolled"
