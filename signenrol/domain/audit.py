"""Audit trail entries.

They hold IDs and fixed strings: no name, customer reference or signature.
"""

from enum import StrEnum
from operator import not_
from typing import NamedTuple
from uuid import UUID

from pydantic import AwareDatetime, Field

from signenrol.domain.values import StoredModel


class AuditAction(StrEnum):
    """The type of an audited operation. The values are stored."""

    CREATED = "created"
    SIGNED_IN = "signed-in"
    SIGN_IN_FAILED = "sign-in-failed"  # logged at the next successful sign-in
    SIGN_IN_REFUSED = "sign-in-refused"  # schema 0001 logged this, at the lock screen only
    ACCOUNT_CHANGED = "account-changed"
    RECOVERED = "recovered"
    KEYS_ROTATED = "keys-rotated"
    ROLLBACK_DETECTED = "rollback-detected"
    SETTINGS_CHANGED = "settings-changed"
    CALIBRATED = "calibrated"
    STUDY_CHANGED = "study-changed"  # a volunteer joined or was erased
    ENROLLED = "enrolled"
    RELABELLED = "relabelled"
    TEMPLATE_CHANGED = "template-changed"
    VERIFIED = "verified"
    COMPARED = "compared"  # a file, not a live attempt
    ID_CHECKED = "id-checked"
    OVERRODE = "overrode"  # an ID check that contradicted the verifier's result
    API_REQUEST = "api-request"  # received or closed; the detail names the client
    LOCKED = "locked"
    UNLOCKED = "unlocked"
    SUSPENDED = "suspended"
    RESUMED = "resumed"
    FRAUD_MARKED = "fraud-marked"  # the detail is the attempt ID
    FRAUD_MARK_WITHDRAWN = "fraud-mark-withdrawn"  # likewise
    VIEWED = "viewed"
    REVIEWED = "reviewed"
    ENROLMENT_RETIRED = "set-aside"
    EXPORTED = "exported"
    IMPORTED = "imported"
    ERASED = "erased"
    REMOVED = "removed"  # from this store only
    BACKED_UP = "backed-up"
    RESTORED = "restored"


class AuditEntry(StoredModel):
    """One operation in the hash-chained audit trail."""

    number: int  # position in the chain, from 1
    id: UUID
    created_at: AwareDatetime
    account_id: UUID | None  # None for the holder of the recovery code
    action: AuditAction
    signer_id: UUID | None = None
    detail: str = ""
    kiosk_name: str | None = Field(default=None, exclude_if=not_)  # absent before it was recorded


class AuditTrail(NamedTuple):
    """A range of the audit trail: its intact entries and the numbers of the corrupt ones."""

    entries: list[AuditEntry]  # oldest first
    corrupt_numbers: list[int]  # entries that are missing, altered or out of order
