"""The event records of a signer's history. Records are appended and never modified."""

from datetime import datetime
from enum import StrEnum
from operator import is_none, not_
from typing import Annotated, Literal, override
from uuid import UUID, uuid4

from pydantic import AwareDatetime, Field

from signenrol.domain.purpose import Purpose
from signenrol.domain.values import StoredModel, get_utc_now, parse_stored_json
from signenrol.matching.modes import ComparisonMode
from signenrol.quality.model import EntropyCategory, Quality
from signenrol.verifier.constants import ALGORITHM_VERSION, SecurityLevel
from signenrol.verifier.rejection import RejectionCause

# Not stored when absent, which is the usual case.
_OptionalPurpose = Annotated[Purpose | None, Field(exclude_if=lambda purpose: purpose is None)]


class Actor(StoredModel):
    """An account's ID and name. The name is copied because a reviewer's store cannot look it up."""

    id: UUID
    name: str


class Consent(StoredModel):
    """The consent that a signer gave at enrolment."""

    text: str
    version: int | None = None  # of the site's consent text; None if taken elsewhere
    language: str | None = None
    given_at: AwareDatetime = Field(default_factory=get_utc_now)


class QualityAssessment(StoredModel):
    """A template's stored quality.

    The fields that lists show are independent of `Quality`'s schema.
    """

    entropy: float
    category: EntropyCategory
    effective_category: EntropyCategory  # the category that policy uses
    provisional: bool
    complexity: float
    variability: float
    outlier_index: int | None
    algorithm_version: int
    quality_json: str
    # The consistency check. Algorithm version 1 had none.
    is_consistent: bool = True  # if not, the template accepts nobody
    excluded_indices: tuple[int, ...] = ()  # of the enrolment samples, then the adaptation samples

    @classmethod
    def from_quality(
        cls,
        quality: Quality,
        outlier_index: int | None,
        *,
        is_consistent: bool = True,
        excluded_indices: tuple[int, ...] = (),
    ) -> QualityAssessment:
        """Return the stored form of a `quality` that the current algorithm computed."""
        return cls(
            entropy=quality.entropy,
            category=quality.category,
            effective_category=quality.effective_category,
            provisional=quality.provisional,
            complexity=quality.complexity,
            variability=quality.variability,
            outlier_index=outlier_index,
            algorithm_version=ALGORITHM_VERSION,
            quality_json=quality.model_dump_json(),
            is_consistent=is_consistent,
            excluded_indices=excluded_indices,
        )

    @property
    def unusual_indices(self) -> tuple[int, ...]:
        """The indices of the excluded samples, or else of any outlier among the references."""
        outliers = () if self.outlier_index is None else (self.outlier_index,)
        return self.excluded_indices or outliers

    @property
    def quality(self) -> Quality | None:
        """The full quality, or `None` if another algorithm version computed it."""
        return self.recorded_quality if self.algorithm_version == ALGORITHM_VERSION else None

    @property
    def recorded_quality(self) -> Quality | None:
        """The full quality as it was recorded, or `None` if a later algorithm computed it."""
        if self.algorithm_version > ALGORITHM_VERSION:
            return None
        return parse_stored_json(Quality, self.quality_json, "The template's quality")


class Record(StoredModel):
    """One event. The store sets the fields from `created_by` on when the record is added."""

    id: UUID = Field(default_factory=uuid4)
    created_at: AwareDatetime = Field(default_factory=get_utc_now)
    created_by: Actor = Actor(id=UUID(int=0), name="")
    kiosk_name: str | None = Field(default=None, exclude_if=not_)  # absent before it was recorded
    order: int = 0  # microseconds; strictly increasing, even if a kiosk's clock is behind
    supersedes: tuple[UUID, ...] = ()  # IDs of the records that this one replaces or clears
    # The erased signers who had this customer reference, and whom this record therefore follows.
    erased_signer_ids: tuple[UUID, ...] = Field(default=(), exclude_if=not_)

    @property
    def is_legacy(self) -> bool:
        """Whether the first release wrote it, naming only enrolments and lockouts as superseded."""
        return self.kiosk_name is None

    @property
    def signature_ids(self) -> tuple[UUID, ...]:
        """The IDs of the signatures that the record refers to."""
        return ()

    @property
    def sort_key(self) -> tuple[int, datetime, UUID]:
        """A key that orders records identically in every store."""
        return self.order, self.created_at, self.id


class SignerLabel(Record):
    """The signer's customer reference and name. A later label replaces an earlier one."""

    kind: Literal["label"] = "label"
    customer_reference: str
    name: str


class Enrolment(Record):
    """The original samples of a template. It supersedes the previously active enrolment."""

    kind: Literal["enrolment"] = "enrolment"
    sample_ids: tuple[UUID, ...] = Field(min_length=1)
    assessment: QualityAssessment
    consent: Consent
    live: bool  # captured with the pen, not read from files
    advice_response: str = ""  # an AdviceResponse value
    restart_count: int = 0  # restarts with a different signature
    retake_count: int = 0  # retakes of outlier samples
    left_handed: bool = False
    approved_by: Actor | None = None
    id_check_id: UUID | None = None

    @property
    @override
    def signature_ids(self) -> tuple[UUID, ...]:
        return self.sample_ids


class TemplateChangeReason(StrEnum):
    """Why a template has a new version."""

    ADAPTED = "taken-in"
    ADAPTATION_UNDONE = "undone"
    QUALITY_RECOMPUTED = "rebuilt"


class TemplateChange(Record):
    """A new version of a template: the enrolment's samples plus these adaptation samples."""

    kind: Literal["template"] = "template"
    reason: TemplateChangeReason
    enrolment_id: UUID
    adaptation_sample_ids: tuple[UUID, ...]
    assessment: QualityAssessment
    id_check_id: UUID | None = None

    @property
    @override
    def signature_ids(self) -> tuple[UUID, ...]:
        return self.adaptation_sample_ids


class Attempt(Record):
    """A probe that was compared with a template, and the result that was given at the time."""

    kind: Literal["attempt"] = "attempt"
    signature_id: UUID
    live: bool  # only live attempts count towards a lockout
    template_id: UUID
    calibration_id: UUID
    level: SecurityLevel
    mode: ComparisonMode = ComparisonMode.SAME_DEVICE  # with `level`, selects the error rates
    accepted: bool
    score: float
    threshold: float
    cause: RejectionCause | None = None
    reason: str | None = None
    contributions: dict[RejectionCause, float] = Field(default_factory=dict)
    algorithm_version: int = ALGORITHM_VERSION
    purpose: _OptionalPurpose = None
    # Of its entry in the audit trail of the store that recorded it. Bundles carry no trail.
    audit_number: int | None = Field(default=None, exclude_if=is_none)

    @property
    @override
    def signature_ids(self) -> tuple[UUID, ...]:
        return (self.signature_id,)


class IdCheck(Record):
    """A manual check of the person's identity by staff."""

    kind: Literal["id-check"] = "id-check"
    confirmed: bool
    document: str = ""
    note: str = ""
    attempt_id: UUID | None = None  # the attempt that this check accompanies
    purpose: _OptionalPurpose = None


class Lockout(Record):
    """Blocks live attempts until an `Unlock` supersedes it."""

    kind: Literal["lock"] = "lock"


class Unlock(Record):
    """Supersedes the active lockouts and resets the count of consecutive rejections."""

    kind: Literal["unlock"] = "unlock"
    note: str = ""


class Suspension(Record):
    """Blocks verification and re-enrolment until a `Resumption` supersedes it."""

    kind: Literal["suspension"] = "suspension"
    note: str  # the reason


class Resumption(Record):
    """Supersedes the suspensions that were active when it was added."""

    kind: Literal["resumption"] = "resumption"
    note: str = ""


class FraudMark(Record):
    """A supervisor's finding that someone other than the signer made an attempt."""

    kind: Literal["fraud"] = "fraud"
    attempt_id: UUID
    note: str  # the reason


class FraudMarkWithdrawal(Record):
    """Supersedes the fraud marks on one attempt."""

    kind: Literal["fraud-withdrawn"] = "fraud-withdrawn"
    attempt_id: UUID
    note: str = ""


class ReviewVerdict(StrEnum):
    """A reviewer's decision on an enrolment."""

    APPROVED = "approved"
    RE_ENROL = "re-enrol"
    NOTE = "note"


class ReviewFinding(Record):
    """A reviewer's verdict or note on an enrolment."""

    kind: Literal["finding"] = "finding"
    enrolment_id: UUID
    verdict: ReviewVerdict
    note: str = ""


class EnrolmentRetirement(Record):
    """Resolves a conflict: the enrolments that it supersedes are kept but become inactive.

    One that supersedes an earlier retirement cancels it, which reinstates its enrolment.
    """

    kind: Literal["set-aside"] = "set-aside"
    note: str = ""


AnyRecord = Annotated[
    SignerLabel
    | Enrolment
    | TemplateChange
    | Attempt
    | IdCheck
    | Lockout
    | Unlock
    | Suspension
    | Resumption
    | FraudMark
    | FraudMarkWithdrawal
    | ReviewFinding
    | EnrolmentRetirement,
    Field(discriminator="kind"),
]


class Tombstone(StoredModel):
    """The record of an erased signer. It prevents old bundles and backups from restoring them."""

    signer_id: UUID
    erased_at: AwareDatetime
    # Of the customer reference. Keyed, so valid in one store; indexes the tombstone.
    reference_hash: bytes | None = None
    # Unkeyed, so that it blocks the customer reference in any store. Empty if other signers keep
    # the reference, and `None` in the first release's tombstones.
    reference_digest: bytes | None = Field(default=None, exclude_if=is_none)
    # Of the customer references before a rename. These only stop `enrol-folder`: they may have
    # been typed in error, and belong to other people.
    former_reference_digests: tuple[bytes, ...] = Field(default=(), exclude_if=not_)
    # Removed from this store only: the tombstone is not exported, and blocks no import.
    is_removal: bool = Field(default=False, exclude_if=not_)
