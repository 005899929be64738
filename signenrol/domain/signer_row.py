"""A row of the signer list, and the work lists that filter the rows."""

from datetime import datetime
from enum import StrEnum
from typing import TYPE_CHECKING, NamedTuple
from uuid import UUID

# Not lazy: NamedTuple evaluates annotations, and pydantic would slow down `--help`.
if TYPE_CHECKING:
    from signenrol.quality.model import EntropyCategory


class ReviewState(StrEnum):
    """The review status of a signer's active enrolment."""

    NOT_REVIEWED = "not-reviewed"
    APPROVED = "approved"
    RE_ENROL = "re-enrol"


class WorkList(StrEnum):
    """A filter that selects the signers who need one kind of attention."""

    HIGH_ENTROPY = "high-entropy"
    OUTLIER_SAMPLE = "odd-sample"
    REPEATED_REJECTIONS = "repeated-refusals"
    OLD_TEMPLATE = "old"
    NOT_REVIEWED = "not-reviewed"
    RE_ENROL = "re-enrol"
    LOCKED = "locked"
    SUSPENDED = "suspended"
    CONFLICT = "conflict"
    INCONSISTENT_TEMPLATE = "inconsistent"
    DUE_FOR_ERASURE = "due-for-erasure"


class SignerRow(NamedTuple):
    """A signer's display data. A named tuple, because tens of thousands are created at once."""

    id: UUID
    customer_reference: str
    name: str
    language: str | None  # of the consent; None if enrolled from files
    left_handed: bool
    category: EntropyCategory  # under the active calibration's prototypes
    effective_category: EntropyCategory  # the category that policy uses
    provisional: bool
    entropy: float
    complexity: float
    variability: float
    enrolled_at: datetime
    last_active_at: datetime
    has_outlier: bool
    consecutive_rejections: int  # of live attempts
    total_rejections: int  # of live attempts against the active enrolment
    locked: bool
    review_state: ReviewState
    has_conflict: bool
    retired: bool  # every enrolment was retired to resolve a conflict
    has_inconsistent_template: bool  # its samples are not one signature, so every probe fails
    suspended: bool = False
    has_failed_id_check: bool = False  # the latest one did not confirm the signer

    def __repr__(self) -> str:
        # Omit the name: a repr can appear in logs and tracebacks.
        return f"<SignerRow {self.id}>"
