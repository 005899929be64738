"""A template is one signature of one person."""

import numpy as np
import pytest

import signenrol
from signenrol.matching.consistency import check_consistency
from signenrol.synthetic.signer import SyntheticSigner
from signenrol.verifier.template import Template
from tests.distortions import scale_duration

SIGNER, OTHER = SyntheticSigner(3), SyntheticSigner(4)
SAMPLES, OTHER_SAMPLES = SIGNER.generate_samples(), OTHER.generate_samples()
PROBE = SIGNER.generate_genuine(0, session=1)


@pytest.fixture(scope="module")
def template():
    return signenrol.enrol(SAMPLES)


@pytest.mark.parametrize(
    ("positions", "enrolment_count", "expected"),
    [
        ([0, 0.5, 1, 1.5, 9, 2], 6, ((0, 1, 2, 3, 5), True)),  # a chain is one cluster
        ([0, 0.1], 1, ((0, 1), True)),
        ([9, 0, 0], 3, ((1, 2), True)),
        ([0, 0, 0, 9, 9], 5, ((0, 1, 2), False)),
        ([0, 0, 9, 9, 9, 9], 2, ((0, 1), True)),  # adaptation samples do not outvote
        ([0, 0, 0.8, 0.4], 3, ((0, 1, 3), True)),  # nor connect clusters
    ],
)
def test_largest_cluster_of_points_on_a_line(positions, enrolment_count, expected):
    distances = np.abs(np.subtract.outer(positions, positions))
    assert check_consistency(distances, enrolment_count) == expected


def test_foreign_samples_are_named_and_have_no_effect():
    mixed = signenrol.enrol([OTHER_SAMPLES[0], *SAMPLES[:4], OTHER_SAMPLES[1], *SAMPLES[4:8]])
    clean = signenrol.enrol(SAMPLES[:8])
    assert (mixed.excluded_indices, clean.excluded_indices) == ((0, 5), ())
    assert mixed.quality == clean.quality
    assert signenrol.verify(mixed, PROBE).score == signenrol.verify(clean, PROBE).score
    assert not signenrol.verify(mixed, OTHER_SAMPLES[2])

    copy = signenrol.verify(mixed, SAMPLES[6])
    assert (copy.cause, copy.comparison.nearest_index) == ("replay", 8)
    assert copy.comparison.alignment.distance == pytest.approx(0, abs=1e-3)


@pytest.mark.parametrize(
    ("samples", "message"),
    [
        (SAMPLES[:5] + OTHER_SAMPLES[:5], "only samples 1, 2, 3, 4, 5 match"),
        (OTHER_SAMPLES[:1] + SAMPLES[:4], "only samples 2, 3, 4, 5 match"),
        (
            [SyntheticSigner(seed).generate_genuine(0) for seed in range(10)],
            "The 10 samples are not one signature",
        ),
    ],
)
def test_samples_without_a_majority_do_not_enrol_and_accept_nobody(template, samples, message):
    with pytest.raises(signenrol.InconsistentSamplesError, match=message):
        signenrol.enrol(samples)
    stored = Template(samples, template.quality)
    assert not stored.is_consistent
    assert not stored.is_same_signature(PROBE)
    result = signenrol.verify(stored, PROBE, level="relaxed")
    assert not result
    assert "accepts nobody" in result.reason


def test_adaptation_admits_only_the_enrolled_signature(template):
    assert template.is_same_signature(PROBE)
    assert template.is_same_signature(scale_duration(PROBE, 3))
    assert not template.is_same_signature(OTHER_SAMPLES[0])
    adapted = Template(SAMPLES, template.quality, [OTHER_SAMPLES[0], PROBE, OTHER_SAMPLES[1]])
    assert adapted.excluded_indices == (10, 12)
    assert not signenrol.verify(adapted, OTHER_SAMPLES[2])
