import numpy as np
import pytest

from signenrol.matching.alignment import align_signatures
from signenrol.matching.attack_detection import find_replay_source
from signenrol.matching.prefilter import PAPER_RULE, Prefilter, PrefilterResult
from signenrol.matching.references import ReferenceSet
from signenrol.synthetic.signer import SyntheticSigner
from tests import distortions

SIGNER = SyntheticSigner(11)


def test_prefilter_ratio_is_to_the_nearer_end_of_the_range():
    signature = ReferenceSet.from_samples(SIGNER.generate_samples(2)).sequences[0].signature
    prefilter = Prefilter(
        (signature.path_length / 4, signature.path_length / 2),
        (signature.duration / 2, signature.duration * 2),
    )
    assert prefilter.check_probe(signature) == PrefilterResult(length_ratio=2.0, duration_ratio=1.0)
    assert PrefilterResult(0.6, 1.4, PAPER_RULE).passed
    assert not PrefilterResult(0.59, 1.0, PAPER_RULE).passed
    assert not PrefilterResult(1.0, 1.41, PAPER_RULE).passed


def test_sample_of_another_signer_is_the_outlier():
    samples = SIGNER.generate_samples()
    assert ReferenceSet.from_samples(samples).outlier_index is None
    samples[6] = SyntheticSigner(12).generate_genuine(0)
    assert ReferenceSet.from_samples(samples).outlier_index == 6


def test_signature_aligns_with_itself_vertex_by_vertex():
    alignment = align_signatures(
        distortions.rotate_signature(SIGNER.generate_genuine(0), 8), SIGNER.generate_genuine(0)
    )
    assert np.array_equal(alignment.path[:, 0], alignment.path[:, 1])
    assert alignment.path[-1, 0] == len(alignment.first.vertices) - 1
    assert alignment.distance == pytest.approx(0, abs=1e-3)
    assert not alignment.mismatch_mask.any()


def test_mismatch_mask_covers_the_modified_region():
    original = SIGNER.generate_genuine(0)
    rows = np.flatnonzero(original.pen_down)
    changed = rows[len(rows) * 4 // 10 : len(rows) * 6 // 10]
    y = original.y.copy()
    y[changed] += 0.5 * original.y.std() * np.sin(np.linspace(0, 8 * np.pi, len(changed)))
    alignment = align_signatures(original.replace(y=y), original)
    marked = alignment.first.vertices[alignment.path[alignment.mismatch_mask, 0]] / len(
        alignment.first.signature
    )
    assert 0.4 < np.median(marked) < 0.6


def test_replay_source_is_found_among_candidates():
    candidates = SIGNER.generate_samples()
    assert find_replay_source(distortions.scale_signature(candidates[4], 2.5), candidates) == 4
    assert find_replay_source(SIGNER.generate_genuine(10), candidates) is None


def test_long_consistent_signatures_are_not_replays():
    first, *others = SyntheticSigner(5, duration_s=15, variability=0.3).generate_samples()
    assert find_replay_source(first, others) is None
    assert find_replay_source(distortions.change_sampling_rate(others[2], 60), others) == 2
