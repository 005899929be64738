"""The content of a receipt. The field names are the keys of its signed payload."""

from typing import NamedTuple

from pydantic import AwareDatetime, BaseModel, ConfigDict

from signenrol.domain.api_protocol import VisitOutcome


class ReceiptClaims(BaseModel):
    """What a receipt attests. It holds no name, signature points, score or rejection cause."""

    # A claim that a later version adds must not make its receipts fail here.
    model_config = ConfigDict(frozen=True, extra="allow", defer_build=True)

    outcome: VisitOutcome
    reference: str  # the customer reference
    purpose: str | None
    transaction_id: str | None
    document_sha256: str | None
    signature_sha256: str | None  # None if no probe was captured
    time: AwareDatetime
    kiosk: str
    operator: str
    software_version: str
    audit_entry: int  # the number of the entry that records the outcome


class Receipt(NamedTuple):
    """A receipt in JWS compact serialisation, and its payload."""

    jws: str
    claims: ReceiptClaims
