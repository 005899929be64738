"""Searching the store for one signature that is enrolled under two customer references.

Each descriptor records whether its signer has been searched, so a search resumes where it stopped.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import batched, count
from uuid import UUID
from weakref import WeakKeyDictionary

import numpy as np

from signenrol.arrays import Float32Array
from signenrol.domain.duplicates import DuplicatePair
from signenrol.domain.errors import CorruptRecordError, UnknownSignerError
from signenrol.domain.progress import ProgressCallback
from signenrol.domain.site import Permission
from signenrol.domain.summary import SignerSummary
from signenrol.domain.values import is_same_customer_reference
from signenrol.errors import UnusableSignatureError
from signenrol.matching.descriptor import DESCRIPTOR_LENGTH, DESCRIPTOR_VERSION, compute_descriptor
from signenrol.services.permissions import internal_step, requires_permission
from signenrol.services.session import Session
from signenrol.signature.model import Signature
from signenrol.store.duplicates import (
    StoredDescriptor,
    read_descriptors,
    read_pairs,
    save_search_results,
)
from signenrol.verifier.constants import ALGORITHM_VERSION, MIN_ENROLMENT_SAMPLES
from signenrol.verifier.duplicates import (
    MAX_DUPLICATE_SCORE,
    ComparableEnrolment,
    compute_pair_score,
    select_shortlist,
)

_BATCH_SIZE = 25  # signers saved in one transaction
_SKIPPED_ERRORS = (CorruptRecordError, UnknownSignerError, UnusableSignatureError)

# By open database, then by the integer of a signer ID: a UUID hashes slowly.
_descriptor_caches: WeakKeyDictionary[object, dict[int, StoredDescriptor]] = WeakKeyDictionary()


@requires_permission(Permission.ANY_ROLE)
def search_duplicates(
    session: Session,
    progress_callback: ProgressCallback | None = None,
    *,
    rescan: bool = False,
    max_count: int | None = None,
) -> None:
    """Search for the duplicates of every signer who has not been searched, and store the pairs.

    `rescan` searches every signer again. `max_count` limits the work to that many of the most
    recent enrolments. `progress_callback` cancels by raising; finished batches stay stored.
    """
    search = _DuplicateSearch(session)
    pending_signers = search.list_pending(rescan)[:max_count]
    signers_without_descriptor = search.select_without_descriptor(pending_signers)
    step_numbers, step_count = count(1), len(signers_without_descriptor) + len(pending_signers)

    def report_step() -> None:
        if progress_callback:
            progress_callback(next(step_numbers), step_count)

    search.compute_descriptors(signers_without_descriptor, report_step)
    search.delete_orphaned_pairs()
    search.search_signers(pending_signers, report_step)


@internal_step
def is_enrolled_signature(session: Session, samples: Sequence[Signature]) -> bool:
    """Return whether `samples` are the signature of any enrolled signer."""
    search = _DuplicateSearch(session)
    search.compute_descriptors(
        search.select_without_descriptor(search.list_pending()), lambda: None
    )
    signers, matrix = search.build_descriptor_matrix()
    candidates = [signers[index] for index in select_shortlist(matrix, compute_descriptor(samples))]
    scores = search.score_candidates(ComparableEnrolment(samples), candidates)
    return any(score <= MAX_DUPLICATE_SCORE for _, score in scores)


class _DuplicateSearch:
    """The active signers of a store and their descriptors, for the duration of one search."""

    def __init__(self, session: Session) -> None:
        self._session, self._store = session, session.store
        self._summaries = {
            summary.id.int: summary for summary in self._store.list_signers().signers
        }
        self._signers = [summary for summary in self._summaries.values() if not summary.retired]
        self._descriptors = _descriptor_caches.get(self._store.encrypted_database, {})
        # Another kiosk may have stored or updated these descriptors since they were cached.
        stored_descriptors = read_descriptors(
            self._store, [summary.id for summary in self.list_pending()]
        )
        all_descriptors = self._descriptors | {
            key.int: descriptor for key, descriptor in stored_descriptors.items()
        }
        self._descriptors = {
            key: all_descriptors[key] for key in all_descriptors.keys() & self._summaries.keys()
        }
        _descriptor_caches[self._store.encrypted_database] = self._descriptors

    def list_pending(self, rescan: bool = False) -> list[SignerSummary]:
        """Return the signers to search, or all if `rescan`, with the latest enrolment first."""
        pending = [
            summary
            for summary in self._signers
            if rescan
            or (descriptor := self._get_descriptor(summary)) is None
            or descriptor.searched_version < ALGORITHM_VERSION
        ]
        return sorted(pending, key=lambda summary: summary.enrolled_at, reverse=True)

    def select_without_descriptor(self, signers: Sequence[SignerSummary]) -> list[SignerSummary]:
        """Return those of `signers` whose active enrolment has no descriptor."""
        return [summary for summary in signers if self._get_descriptor(summary) is None]

    def compute_descriptors(
        self, signers: Sequence[SignerSummary], report_step: Callable[[], None]
    ) -> None:
        """Compute and store the descriptors of `signers`, calling `report_step` for each."""
        for batch in batched(signers, _BATCH_SIZE, strict=False):
            descriptors = {}
            for summary in batch:
                report_step()
                with suppress(*_SKIPPED_ERRORS):
                    descriptors[summary.id] = StoredDescriptor(
                        DESCRIPTOR_VERSION,
                        0,
                        summary.enrolled_at.timestamp(),
                        compute_descriptor(self._load_enrolment(summary).samples),
                    )
            self._save_batch(descriptors)

    def delete_orphaned_pairs(self) -> None:
        """Delete the pairs of which one signer has been erased."""
        pairs = read_pairs(self._store)
        listing = self._store.list_signers()  # after the pairs, so that it has their signers
        if pairs and not listing.corrupt_count:
            signer_ids = {summary.id.int for summary in listing.signers}
            if orphaned_keys := [
                key for key in pairs if any(signer_id.int not in signer_ids for signer_id in key)
            ]:
                save_search_results(self._store, {}, (), orphaned_keys)

    def search_signers(
        self, signers: Sequence[SignerSummary], report_step: Callable[[], None]
    ) -> None:
        """Find and store the duplicates of `signers`, calling `report_step` for each."""
        if not signers:
            return
        signers_with_descriptor, matrix = self.build_descriptor_matrix()
        for batch in batched(signers, _BATCH_SIZE, strict=False):
            undismissed_pair_keys = {
                key
                for key, pair_record in read_pairs(self._store).items()
                if not pair_record.is_dismissed
            }
            descriptors, scored_pairs = {}, []
            for summary in batch:
                report_step()
                if descriptor := self._get_descriptor(summary):
                    shortlist = select_shortlist(matrix, descriptor.values)
                    # Listed pairs are scored again, in case the signer has enrolled again.
                    candidate_ids = {
                        signers_with_descriptor[index].id for index in shortlist
                    }.union(*(key for key in undismissed_pair_keys if summary.id in key))
                    with suppress(*_SKIPPED_ERRORS):
                        scored_pairs += self._score_pairs(summary, candidate_ids)
                    descriptors[summary.id] = descriptor._replace(
                        searched_version=ALGORITHM_VERSION
                    )
            detected_pairs = [pair for pair in scored_pairs if pair.score <= MAX_DUPLICATE_SCORE]
            rejected_keys = {pair.key for pair in scored_pairs if pair.score > MAX_DUPLICATE_SCORE}
            self._save_batch(descriptors, detected_pairs, rejected_keys & undismissed_pair_keys)

    def build_descriptor_matrix(self) -> tuple[list[SignerSummary], Float32Array]:
        """Return the signers who have a descriptor, and a matrix with one row for each."""
        signers = [summary for summary in self._signers if self._get_descriptor(summary)]
        rows = [self._descriptors[summary.id.int].values for summary in signers]
        return signers, np.array(rows, np.float32).reshape(-1, DESCRIPTOR_LENGTH)

    def score_candidates(
        self, enrolment: ComparableEnrolment, candidates: Sequence[SignerSummary]
    ) -> Iterator[tuple[SignerSummary, float]]:
        """Yield each readable one of `candidates` with its score against `enrolment`."""
        for candidate in candidates:
            with suppress(*_SKIPPED_ERRORS):
                yield candidate, compute_pair_score(enrolment, self._load_enrolment(candidate))

    def _score_pairs(self, signer: SignerSummary, candidate_ids: set[UUID]) -> list[DuplicatePair]:
        """Return a scored pair for each of `candidate_ids` that has another customer reference."""
        candidates = [
            candidate
            for candidate_id in candidate_ids
            if (candidate := self._summaries.get(candidate_id.int))
            and not is_same_customer_reference(
                candidate.customer_reference, signer.customer_reference
            )
        ]
        if not candidates:
            return []
        found_at = self._session.clock()
        return [
            DuplicatePair(signer_ids=_order_ids(signer, candidate), score=score, found_at=found_at)
            for candidate, score in self.score_candidates(self._load_enrolment(signer), candidates)
        ]

    def _get_descriptor(self, summary: SignerSummary) -> StoredDescriptor | None:
        """Return the descriptor of the active enrolment of `summary`, or None."""
        descriptor = self._descriptors.get(summary.id.int)
        is_current = (
            descriptor
            and descriptor.descriptor_version == DESCRIPTOR_VERSION
            and descriptor.enrolment_timestamp == summary.enrolled_at.timestamp()
        )
        return descriptor if is_current else None

    def _load_enrolment(self, summary: SignerSummary) -> ComparableEnrolment:
        sample_ids = self._store.read_history(summary.id).active_template.sample_ids
        if len(sample_ids) < MIN_ENROLMENT_SAMPLES:
            raise UnusableSignatureError(f"The enrolment has only {len(sample_ids)} samples.")
        return ComparableEnrolment(self._store.read_signatures(summary.id, sample_ids))

    def _save_batch(
        self,
        descriptors: dict[UUID, StoredDescriptor],
        detected_pairs: Sequence[DuplicatePair] = (),
        obsolete_keys: set[frozenset[UUID]] | None = None,
    ) -> None:
        if descriptors:
            save_search_results(self._store, descriptors, detected_pairs, obsolete_keys or ())
            self._descriptors.update({key.int: value for key, value in descriptors.items()})


def _order_ids(*signers: SignerSummary) -> tuple[UUID, UUID]:
    """Return the IDs of two `signers` in the order of their enrolments, for display."""
    first, second = sorted(signers, key=lambda summary: summary.enrolled_at)
    return first.id, second.id
