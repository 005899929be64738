"""A signer's history: a set of records, from which every store derives the same state."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Self
from uuid import UUID, uuid5

from pydantic import model_validator

from signenrol.domain.errors import (
    InvalidArchiveError,
    SignerLockedError,
    SignerSuspendedError,
    StoreError,
)
from signenrol.domain.records import (
    AnyRecord,
    Attempt,
    Enrolment,
    EnrolmentRetirement,
    FraudMark,
    FraudMarkWithdrawal,
    Lockout,
    QualityAssessment,
    Record,
    Resumption,
    ReviewFinding,
    ReviewVerdict,
    SignerLabel,
    Suspension,
    TemplateChange,
    TemplateChangeReason,
    Unlock,
)
from signenrol.domain.values import StoredModel

MAX_CONSECUTIVE_REJECTIONS = 5  # live rejections after which the signer is locked


@dataclass(frozen=True)
class TemplateVersion:
    """One immutable version of a template."""

    enrolment: Enrolment
    record: Enrolment | TemplateChange  # the record that created this version

    @property
    def id(self) -> UUID:
        """The ID of the record that created this version."""
        return self.record.id

    @property
    def sample_ids(self) -> tuple[UUID, ...]:
        """The signature IDs of the enrolment samples."""
        return self.enrolment.sample_ids

    @property
    def adaptation_sample_ids(self) -> tuple[UUID, ...]:
        """The signature IDs of the adaptation samples."""
        return self.record.adaptation_sample_ids if isinstance(self.record, TemplateChange) else ()

    @property
    def assessment(self) -> QualityAssessment:
        """The stored quality of this version."""
        return self.record.assessment


class SignerHistory(StoredModel):
    """All records of one signer. The signatures themselves are stored separately."""

    id: UUID
    records: tuple[AnyRecord, ...]  # oldest first
    lost_signature_ids: frozenset[UUID] = frozenset()  # corrupt at a restore, and in no backup

    @model_validator(mode="after")
    def _require_label(self) -> Self:
        if not any(isinstance(record, SignerLabel) for record in self.records):
            raise ValueError("a signer needs a label")
        return self

    def get_records[R: Record](self, record_type: type[R]) -> list[R]:
        """Return the records of `record_type`, oldest first."""
        return [record for record in self.records if type(record) is record_type]

    def get_active_records[R: Record](self, record_type: type[R]) -> list[R]:
        """Return the records of `record_type` that no record supersedes."""
        records = self.get_records(record_type)
        if not records:
            return []
        superseded_ids = {*record.supersedes for record in self.records}
        if record_type is Enrolment and self.get_records(EnrolmentRetirement):
            superseded_ids = {
                *record.supersedes
                for record in self.records
                if type(record) is not EnrolmentRetirement or record.id not in superseded_ids
            }
        return [record for record in records if record.id not in superseded_ids]

    def get_predecessors(self, record: Record) -> Sequence[Record]:
        """Return the active records that a new `record` supersedes.

        A merged history is read from these links, because the clocks of two kiosks may differ.
        """
        match record:
            case Enrolment():
                return [*self.get_active_records(Enrolment), *self.active_rejections]
            case Unlock():
                return [*self.get_active_records(Lockout), *self.active_rejections]
            case Attempt(live=True, accepted=True):
                return self.active_rejections
            case Resumption():
                return self.get_active_records(Suspension)
            case FraudMarkWithdrawal():
                marks = self.get_active_records(FraudMark)
                return [mark for mark in marks if mark.attempt_id == record.attempt_id]
            case SignerLabel():
                return self.get_active_records(SignerLabel)
            case TemplateChange() if record.reason is not TemplateChangeReason.QUALITY_RECOMPUTED:
                return self._get_active_changes(record.enrolment_id)
            case ReviewFinding() if record.verdict is not ReviewVerdict.NOTE:
                return self._get_active_verdicts(record.enrolment_id)
        return []

    def _get_active_changes(self, enrolment_id: UUID) -> list[TemplateChange]:
        """Return the active adaptations and undos of the enrolment `enrolment_id`."""
        return [
            change
            for change in self.get_active_records(TemplateChange)
            if change.enrolment_id == enrolment_id
            and change.reason is not TemplateChangeReason.QUALITY_RECOMPUTED
        ]

    def _get_active_verdicts(self, enrolment_id: UUID) -> list[ReviewFinding]:
        return [
            finding
            for finding in self.get_active_records(ReviewFinding)
            if finding.enrolment_id == enrolment_id and finding.verdict is not ReviewVerdict.NOTE
        ]

    @property
    def label(self) -> SignerLabel:
        """The current label."""
        labels = self.get_records(SignerLabel)
        return (
            labels[0] if len(labels) == 1 else _select_current(self.get_active_records(SignerLabel))
        )

    @property
    def customer_reference(self) -> str:
        """The customer reference of the current label."""
        return self.label.customer_reference

    @property
    def name(self) -> str:
        """The name of the current label."""
        return self.label.name

    @property
    def first_enrolled_at(self) -> datetime:
        """The time of the first enrolment."""
        return self.get_records(Enrolment)[0].created_at

    @property
    def template_versions(self) -> list[TemplateVersion]:
        """Every version of every template, oldest first."""
        enrolments = {enrolment.id: enrolment for enrolment in self.get_records(Enrolment)}
        versions = [TemplateVersion(enrolment, enrolment) for enrolment in enrolments.values()]
        versions += [
            TemplateVersion(enrolments[change.enrolment_id], change)
            for change in self.get_records(TemplateChange)
            if change.enrolment_id in enrolments
        ]
        return sorted(versions, key=lambda version: version.record.sort_key)

    def get_template_version(self, template_id: UUID) -> TemplateVersion:
        """Return the template version with `template_id`, or raise `StoreError`."""
        for version in self.template_versions:
            if version.id == template_id:
                return version
        raise StoreError(f"This signer has no such template: {template_id}.")

    @property
    def active_template(self) -> TemplateVersion:
        """The latest version of the first active enrolment, or of the last one if retired."""
        enrolment = (self.get_active_records(Enrolment) or self.get_records(Enrolment)[-1:])[0]
        return self.get_current_version(enrolment)

    def get_current_version(self, enrolment: Enrolment) -> TemplateVersion:
        """Return the current version of the template of `enrolment`.

        An undo beats a concurrent adaptation. Recomputed quality never decides the samples.
        """
        version = TemplateVersion(enrolment, enrolment)
        if changes := self._get_active_changes(enrolment.id):
            undo_reason = TemplateChangeReason.ADAPTATION_UNDONE
            current_change = _select_current(changes, lambda change: change.reason is undo_reason)
            version = TemplateVersion(enrolment, current_change)
        reassessed_versions = [
            TemplateVersion(enrolment, change)
            for change in self.get_records(TemplateChange)
            if change.reason is TemplateChangeReason.QUALITY_RECOMPUTED
            and change.enrolment_id == enrolment.id
            and change.adaptation_sample_ids == version.adaptation_sample_ids
        ]
        return max(
            (version, *reassessed_versions),
            key=lambda candidate: (
                candidate.assessment.algorithm_version,
                candidate.record.sort_key,
            ),
        )

    @property
    def retired(self) -> bool:
        """Whether every enrolment has been retired."""
        return not self.get_active_records(Enrolment)

    def is_reinstatement(self, retirement: EnrolmentRetirement) -> bool:
        """Return whether `retirement` cancels an earlier one, and so reinstates an enrolment."""
        retirements = self.get_records(EnrolmentRetirement)
        return any(other.id in retirement.supersedes for other in retirements)

    @property
    def locked(self) -> bool:
        """Whether a lockout is active."""
        return bool(self.get_active_records(Lockout))

    @property
    def suspended(self) -> bool:
        """Whether a suspension is active."""
        return bool(self.get_active_records(Suspension))

    @property
    def fraudulent_attempt_ids(self) -> set[UUID]:
        """The IDs of the attempts with an active fraud mark."""
        return {mark.attempt_id for mark in self.get_active_records(FraudMark)}

    @property
    def fraudulent_probe_ids(self) -> set[UUID]:
        """The signature IDs of the attempts with an active fraud mark."""
        attempt_ids = self.fraudulent_attempt_ids
        attempts = self.get_records(Attempt) if attempt_ids else []
        return {attempt.signature_id for attempt in attempts if attempt.id in attempt_ids}

    @property
    def has_fraudulent_sample(self) -> bool:
        """Whether the active template has the probe of an attempt that is marked as fraud."""
        return not self.fraudulent_probe_ids.isdisjoint(self.active_template.adaptation_sample_ids)

    def require_unrestricted(self) -> None:
        """Raise `SignerSuspendedError` or `SignerLockedError` if either restriction is active."""
        if self.suspended:
            raise SignerSuspendedError("This signer is suspended until a supervisor resumes them.")
        if self.locked:
            raise SignerLockedError("This signer is locked until a supervisor unlocks them.")

    @property
    def active_rejections(self) -> list[Attempt]:
        """The live rejections that no live acceptance, unlock or enrolment has cleared."""
        rejections: list[Attempt] = []
        for record in self.records:
            is_live_attempt = type(record) is Attempt and record.live
            if type(record) is Attempt and record.live and not record.accepted:
                rejections.append(record)
            elif record.is_legacy and (is_live_attempt or type(record) in (Unlock, Enrolment)):
                rejections = [attempt for attempt in rejections if not attempt.is_legacy]
        cleared_ids = {*record.supersedes for record in self.records} if rejections else ()
        return [attempt for attempt in rejections if attempt.id not in cleared_ids]

    @property
    def consecutive_rejections(self) -> int:
        """The number of active rejections."""
        return len(self.active_rejections)

    @property
    def verdict(self) -> ReviewVerdict | None:
        """The current verdict on the active enrolment. Re-enrolment beats a concurrent approval."""
        findings = self._get_active_verdicts(self.active_template.enrolment.id)
        if not findings:
            return None
        return _select_current(
            findings, lambda finding: finding.verdict is ReviewVerdict.RE_ENROL
        ).verdict

    @property
    def signature_ids(self) -> set[UUID]:
        """The IDs of all stored signatures of this signer."""
        return {*record.signature_ids for record in self.records} - self.lost_signature_ids

    @property
    def live_probe_ids(self) -> list[UUID]:
        """The signature IDs of live attempts, oldest first."""
        return [
            attempt.signature_id
            for attempt in self.get_records(Attempt)
            if attempt.live and attempt.signature_id not in self.lost_signature_ids
        ]

    def with_lockout_if_due(self, lock_after: int) -> SignerHistory:
        """Return the history, with a lockout added if it has `lock_after` active rejections.

        The lockout is derived from the rejections, so every store adds the same record.
        """
        rejections = self.active_rejections
        if len(rejections) < lock_after or self.locked:
            return self
        last_rejection = rejections[-1]
        lockout = Lockout(
            id=uuid5(self.id, b"".join(attempt.id.bytes for attempt in rejections)),
            created_at=last_rejection.created_at,
            created_by=last_rejection.created_by,
            kiosk_name=last_rejection.kiosk_name,
            order=last_rejection.order + 1,
        )
        return self.merge(self.model_copy(update={"records": (lockout,)}))

    def merge(self, other: SignerHistory) -> SignerHistory:
        """Return the union with `other`, a copy of the same history. Commutative and idempotent."""
        records = {record.id: record for record in self.records}
        for record in other.records:
            existing_record = records.setdefault(record.id, record)
            if existing_record is not record and existing_record.to_bytes() != record.to_bytes():
                raise InvalidArchiveError("The file contradicts a record that is in the store.")
        lost_ids = self.lost_signature_ids | other.lost_signature_ids
        return SignerHistory(
            id=self.id,
            records=tuple(sorted(records.values(), key=lambda record: record.sort_key)),
            lost_signature_ids=lost_ids - self.signature_ids - other.signature_ids,
        )


def _select_current[R: Record](
    records: Sequence[R], get_priority: Callable[[R], int] = lambda _: 0
) -> R:
    """Return the record that applies among `records`, none of which supersedes another.

    Concurrent records are ranked by `get_priority` and then by ID, which all stores agree on.
    Legacy records name no predecessor, so the last one applies.
    """
    concurrent_records = [record for record in records if not record.is_legacy]
    return max(
        concurrent_records,
        key=lambda record: (get_priority(record), record.id),
        default=records[-1],
    )


def has_conflict(histories: Iterable[SignerHistory]) -> bool:
    """Return whether `histories`, of one customer reference, have several active enrolments."""
    return sum(len(history.get_active_records(Enrolment)) for history in histories) > 1
