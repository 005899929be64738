import numpy as np
import pytest
from dtaidistance import dtw_ndim
from hypothesis import given
from hypothesis import strategies as st

from signenrol.matching import dtw


def make_column(*values):
    return np.array(values, float)[:, None]


def test_cost_and_path_match_hand_computed_values():
    cost, path = dtw.align_sequences(make_column(0, 1, 2, 5), make_column(0, 2, 2, 4))
    assert cost == 2
    assert path.tolist() == [[0, 0], [1, 1], [2, 2], [3, 3]]
    assert dtw.compute_mean_distances(make_column(0, 1, 2, 5), [make_column(0, 2, 2, 4)]) == [0.5]


def test_a_pause_costs_only_the_penalty():
    results = dtw.InterleavedReferences.from_sequences([make_column(0, 3, 3, 3, 7)]).align_query(
        make_column(0, 3, 7), penalty=0.25
    )
    assert results.costs == [0.5]
    assert results.get_result(0).path.tolist() == [[0, 0], [1, 1], [1, 2], [1, 3], [2, 4]]


@given(
    st.lists(st.integers(1, 40), min_size=2, max_size=12), st.integers(1, 13), st.integers(0, 99)
)
def test_costs_agree_with_dtaidistance_and_with_their_paths(lengths, channel_count, seed):
    rng = np.random.default_rng(seed)
    query, *references = (rng.normal(size=(length, channel_count)) for length in lengths)
    results = dtw.InterleavedReferences.from_sequences(references).align_query(query)
    for index, reference in enumerate(references):
        cost, path = results.get_result(index)
        expected = dtw_ndim.distance(query, reference, inner_dist="euclidean")
        path_cost = np.linalg.norm(query[path[:, 0]] - reference[path[:, 1]], axis=1).sum()
        assert cost == pytest.approx(expected, rel=1e-4)
        assert path_cost == pytest.approx(expected, rel=1e-4)
        assert path[[0, -1]].tolist() == [[0, 0], [len(query) - 1, len(reference) - 1]]
        assert set(map(tuple, np.diff(path, axis=0))) <= {(0, 1), (1, 0), (1, 1)}


def test_batch_size_does_not_affect_distances(monkeypatch):
    sequences = list(np.random.default_rng(0).normal(size=(5, 20, 2)))
    unbatched = dtw.compute_pairwise_distances(sequences)
    monkeypatch.setattr(dtw, "_MAX_CELL_COUNT", 1)
    assert dtw.compute_pairwise_distances(sequences) == pytest.approx(unbatched)
    assert unbatched[0, 3] == pytest.approx(
        dtw.compute_mean_distances(sequences[0], sequences[3:4])[0]
    )


def test_band_keeps_a_path_near_the_diagonal_and_excludes_a_distant_one():
    def create_step(position, length):
        return (np.arange(length) >= position)[:, None].astype(float)

    references = dtw.InterleavedReferences.from_sequences(
        [create_step(55, 100), create_step(81, 90)]
    )
    assert references.align_query(create_step(50, 100)).costs.tolist() == [0, 0]
    near_cost, distant_cost = references.align_query(create_step(50, 100), band=0.1).costs
    assert near_cost == 0
    assert distant_cost == pytest.approx(81 - 50 - 10, abs=5)  # the shift, less the band
