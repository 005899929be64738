"""Reviewing possible duplicates, and comparing any two signers."""

from dataclasses import dataclass
from itertools import combinations
from uuid import UUID

from signenrol.domain.audit import AuditAction
from signenrol.domain.duplicates import DuplicateRow
from signenrol.domain.site import Permission
from signenrol.domain.values import is_same_customer_reference
from signenrol.services.permissions import requires_permission
from signenrol.services.session import Session
from signenrol.services.signer_index import load_signer_index
from signenrol.store.duplicates import read_pairs, save_dismissal

# Lazy: the window lists the pairs at every start, which needs no matcher.
lazy from signenrol.services.exchange import EnrolmentConflict
lazy from signenrol.services.review import SignerDetails
lazy from signenrol.verifier.duplicates import (
    MAX_DUPLICATE_SCORE,
    ComparableEnrolment,
    compute_pair_score,
)


@dataclass(frozen=True)
class PairScore:
    """The score between two enrolments. Lower is more similar."""

    score: float
    limit: float

    @property
    def is_match(self) -> bool:
        """Whether the two enrolments appear to be one signature."""
        return self.score <= self.limit


@requires_permission(Permission.REVIEW)
def list_duplicates(session: Session) -> list[DuplicateRow]:
    """Return the detected pairs that have not been dismissed, most similar first."""
    pairs = [pair for pair in read_pairs(session.store).values() if not pair.is_dismissed]
    if not pairs:
        return []
    signer_index, rows = load_signer_index(session), []
    for pair in sorted(pairs, key=lambda pair: pair.score):
        first, second = map(signer_index.get_row, pair.signer_ids)
        if first and second and not (first.retired or second.retired):
            rows.append(DuplicateRow(pair, first, second))
    return [
        row
        for row in rows
        if not is_same_customer_reference(
            row.first.customer_reference, row.second.customer_reference
        )
    ]


@requires_permission(Permission.REVIEW)
def dismiss_duplicate(session: Session, first_id: UUID, second_id: UUID) -> None:
    """Stop listing the pair of `first_id` and `second_id`, also after a rescan or re-enrolment."""
    save_dismissal(session.store, frozenset((first_id, second_id)))


def score_signer_pair(first: SignerDetails, second: SignerDetails) -> PairScore:
    """Return the score between the active enrolments of `first` and `second`."""
    enrolments = (ComparableEnrolment(details.template.samples) for details in (first, second))
    return _score_enrolments(*enrolments)


@requires_permission(Permission.REVIEW)
def score_conflict(
    session: Session, conflict: EnrolmentConflict
) -> dict[tuple[int, int], PairScore]:
    """Return the score between every two candidates of `conflict`, by their numbers from 1."""
    enrolments = {
        number: ComparableEnrolment(
            session.store.read_signatures(
                candidate.signer.id, candidate.template_version.sample_ids
            )
        )
        for number, candidate in enumerate(conflict.candidates, start=1)
    }
    return {
        (first, second): _score_enrolments(enrolments[first], enrolments[second])
        for first, second in combinations(enrolments, 2)
    }


@requires_permission(Permission.REVIEW)
def log_pair_report_export(session: Session, first_id: UUID, second_id: UUID) -> None:
    """Audit the export of a report on two signers. Call this before writing it."""
    for signer_id in (first_id, second_id):
        session.store.log_action(AuditAction.EXPORTED, signer_id, "report on two signers")


def _score_enrolments(first: ComparableEnrolment, second: ComparableEnrolment) -> PairScore:
    return PairScore(compute_pair_score(first, second), MAX_DUPLICATE_SCORE)
