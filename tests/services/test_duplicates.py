import numpy as np
import pytest

from signenrol.matching.descriptor import DESCRIPTOR_LENGTH, compute_descriptor
from signenrol.services import duplicate_search
from signenrol.services.duplicate_search import search_duplicates
from signenrol.services.duplicates import dismiss_duplicate, list_duplicates, score_conflict
from signenrol.services.enrolment import begin_re_enrolment
from signenrol.services.exchange import list_conflicts
from signenrol.services.privacy import erase_signer
from signenrol.store.duplicates import DESCRIPTOR_KIND, PAIR_KIND
from signenrol.verifier.duplicates import MAX_DESCRIPTOR_DISTANCE, select_shortlist
from tests.stores import (
    PASSPORT_CHECK,
    capture_all_samples,
    enrol_duplicate,
    enrol_synthetic_signer,
    get_synthetic_signer,
)


def search_references(session, **options):
    search_duplicates(session, **options)
    return [
        (row.first.customer_reference, row.second.customer_reference)
        for row in list_duplicates(session)
    ]


def test_descriptor_ignores_position_and_size():
    samples = get_synthetic_signer(1).generate_samples(2)
    moved = [sample.replace(x=3 * sample.x + 50, y=3 * sample.y - 7) for sample in samples]
    descriptor = compute_descriptor(samples)
    assert descriptor.shape == (DESCRIPTOR_LENGTH,)
    np.testing.assert_allclose(compute_descriptor(moved), descriptor, atol=1e-3)


def test_shortlist_is_the_ten_nearest_within_the_limit():
    distances = np.array([MAX_DESCRIPTOR_DISTANCE + 1, *range(11, 0, -1)], np.float32)
    descriptors, origin = np.outer(distances, [0.6, 0.8]) + 5, np.full(2, 5.0)
    assert select_shortlist(descriptors, origin) == list(range(11, 1, -1))
    assert select_shortlist(descriptors[:3], origin) == [2, 1]


def test_pairs_are_ranked_and_a_copy_of_the_samples_ranks_first(session, operator, signer):
    enrol_synthetic_signer(session, 2)
    enrol_synthetic_signer(session, 1, "Copy")
    enrol_duplicate(session, 1, "Later")
    search_duplicates(operator)
    assert len(list_duplicates(session)) == 3
    first, *others = search_references(session)
    assert (first, set(others)) == (("T-1", "Copy"), {("T-1", "Later"), ("Copy", "Later")})


def test_a_dismissal_survives_a_rescan_and_a_re_enrolment(session, signer):
    duplicate = enrol_duplicate(session, 1)
    search_duplicates(session)
    dismiss_duplicate(session, duplicate.id, signer.id)
    enrolment = begin_re_enrolment(session, signer.id, PASSPORT_CHECK)
    capture_all_samples(enrolment, 1, capture_session=2).save()
    assert search_references(session) == search_references(session, rescan=True) == []


def test_a_re_enrolment_is_searched_again(session, signer):
    other = enrol_synthetic_signer(session, 2)
    assert search_references(session) == []
    for seed, expected in ((1, [("T-1", "T-2")]), (3, [])):
        enrolment = begin_re_enrolment(session, other.id, PASSPORT_CHECK)
        capture_all_samples(enrolment, seed, capture_session=1).save()
        assert search_references(session) == expected


@pytest.mark.parametrize("erased_index", [0, 1])
def test_erasure_removes_the_descriptor_and_the_pair(session, signer, erased_index):
    signers = [signer, enrol_duplicate(session, 1)]
    search_duplicates(session)
    erase_signer(session, signers.pop(erased_index).id)
    [descriptor] = session.store.read_attachments(DESCRIPTOR_KIND)
    assert (descriptor.signer_id, list_duplicates(session)) == (signers[0].id, [])
    search_duplicates(session)
    assert session.store.read_attachments(PAIR_KIND) == []


def test_imported_signers_are_searched_and_a_conflict_is_scored_instead(
    session, other_session, signer, transfer_bundle
):
    enrol_duplicate(other_session, 1, "T-1")
    enrol_synthetic_signer(session, 2)
    enrol_duplicate(other_session, 2, "Elsewhere")
    assert search_references(session) == []
    transfer_bundle(other_session, session)
    assert search_references(session) == [("T-2", "Elsewhere")]
    [conflict] = list_conflicts(session)
    assert score_conflict(session, conflict)[1, 2].is_match


def test_a_cancelled_search_resumes_and_a_finished_one_does_no_work(session, signer, monkeypatch):
    enrol_duplicate(session, 1)
    monkeypatch.setattr(duplicate_search, "_BATCH_SIZE", 1)

    def cancel_at_second_step(completed, total):
        if completed == 2:
            raise InterruptedError

    with pytest.raises(InterruptedError):
        search_duplicates(session, cancel_at_second_step)
    duplicate_search._descriptor_caches.clear()  # as in a new process
    reports = []
    for _ in range(2):
        search_duplicates(session, lambda *report: reports.append(report))
    assert reports == [(1, 3), (2, 3), (3, 3)]  # one descriptor, then two searches
    assert len(list_duplicates(session)) == 1
