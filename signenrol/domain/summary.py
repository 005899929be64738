"""Signer summaries, stored separately so that listing signers reads no history or signature."""

from collections import Counter
from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple
from uuid import UUID

from signenrol.domain.history import SignerHistory
from signenrol.domain.records import Attempt, Enrolment, IdCheck, ReviewVerdict
from signenrol.domain.values import normalise_label
from signenrol.domain.visits import find_failed_id_check
from signenrol.quality.model import EntropyCategory


class SignerSummary(NamedTuple):
    """The list data of one signer. A named tuple, because tens of thousands are read at once."""

    id: UUID
    customer_reference: str
    name: str
    enrolled_at: datetime  # of the active template
    last_active_at: datetime  # latest enrolment, live attempt or ID check; starts retention
    live: bool
    language: str | None  # of the consent
    left_handed: bool
    sample_count: int
    adaptation_sample_count: int
    entropy: float
    category: EntropyCategory
    effective_category: EntropyCategory
    algorithm_version: int  # the version that computed the quality fields
    provisional: bool
    complexity: float
    variability: float
    has_outlier: bool
    attempt_count: int  # live attempts against the active enrolment
    total_rejections: int  # among those attempts
    consecutive_rejections: int
    locked: bool
    verdict: ReviewVerdict | None
    active_enrolment_count: int  # 0 when retired, several in a conflict
    has_conflict: bool = False
    has_inconsistent_template: bool = False
    suspended: bool = False
    has_failed_id_check: bool = False
    transaction_keys: str = ""  # the casefolded transaction IDs, each between two line breaks

    @classmethod
    def from_history(cls, history: SignerHistory) -> SignerSummary:
        """Return the summary of `history`, with `has_conflict` false."""
        template = history.active_template
        enrolment, assessment = template.enrolment, template.assessment
        live_attempts = [attempt for attempt in history.get_records(Attempt) if attempt.live]
        template_ids = {
            version.id for version in history.template_versions if version.enrolment is enrolment
        }
        attempts = [attempt for attempt in live_attempts if attempt.template_id in template_ids]
        activity_records = (
            *history.get_records(Enrolment),
            *live_attempts,
            *history.get_records(IdCheck),
        )
        return cls(
            id=history.id,
            customer_reference=history.customer_reference,
            name=history.name,
            enrolled_at=enrolment.created_at,
            last_active_at=max(record.created_at for record in activity_records),
            live=enrolment.live,
            language=enrolment.consent.language,
            left_handed=enrolment.left_handed,
            sample_count=len(template.sample_ids),
            adaptation_sample_count=len(template.adaptation_sample_ids),
            entropy=assessment.entropy,
            category=assessment.category,
            effective_category=assessment.effective_category,
            algorithm_version=assessment.algorithm_version,
            provisional=assessment.provisional,
            complexity=assessment.complexity,
            variability=assessment.variability,
            has_outlier=bool(assessment.unusual_indices),
            has_inconsistent_template=not assessment.is_consistent,
            has_failed_id_check=find_failed_id_check(history) is not None,
            attempt_count=len(attempts),
            total_rejections=sum(not attempt.accepted for attempt in attempts),
            consecutive_rejections=history.consecutive_rejections,
            locked=history.locked,
            suspended=history.suspended,
            verdict=history.verdict,
            transaction_keys=_join_transaction_keys(history),
            active_enrolment_count=len(history.get_active_records(Enrolment)),
        )

    @property
    def retired(self) -> bool:
        """Whether the signer has no active enrolment."""
        return not self.active_enrolment_count


def _join_transaction_keys(history: SignerHistory) -> str:
    keys = {
        record.purpose.transaction_id.casefold()
        for record in history.records
        if isinstance(record, Attempt | IdCheck)
        and record.purpose
        and record.purpose.transaction_id
    }
    return "".join(f"\n{key}\n" for key in sorted(keys))


class SignerListing(NamedTuple):
    """The summaries of the intact signers, and the number of corrupt ones."""

    signers: list[SignerSummary]
    corrupt_count: int


def mark_conflicts(summaries: Sequence[SignerSummary]) -> list[SignerSummary]:
    """Return `summaries`, flagging each customer reference without a sole active enrolment."""
    customer_reference_keys = [normalise_label(summary.customer_reference) for summary in summaries]
    enrolment_counts: Counter[bytes] = Counter()
    for customer_reference_key, summary in zip(customer_reference_keys, summaries, strict=True):
        enrolment_counts[customer_reference_key] += summary.active_enrolment_count
    return [
        summary._replace(has_conflict=True)
        if not enrolment_counts[customer_reference_key]
        or (enrolment_counts[customer_reference_key] > 1 and summary.active_enrolment_count)
        else summary
        for customer_reference_key, summary in zip(customer_reference_keys, summaries, strict=True)
    ]
