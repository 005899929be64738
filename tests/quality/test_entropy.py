import numpy as np
import pytest

from signenrol.quality.entropy import MAX_STATE_COUNT, compute_personal_entropy, compute_state_count
from signenrol.signature.preprocessing import resample_signature
from signenrol.synthetic.signer import SyntheticSigner
from tests import distortions
from tests.quality.shapes import make_polyline, make_signature

SAMPLES = SyntheticSigner(1).generate_samples()


def test_stationary_pen_has_the_entropy_of_the_variance_floor():
    one_second = make_signature(np.zeros(101, complex))
    assert compute_personal_entropy([one_second] * 10).value == pytest.approx(np.log2(2 * np.pi))


def test_a_gaussian_cloud_has_the_entropy_of_its_density_on_the_grid():
    clouds = np.random.default_rng(0).normal(size=(400, 11, 2)) @ [1, 1j]
    # One state, and a tenth of a second. A radius of 1 is a variance of 1/2 on each axis.
    bits = np.log2(2 * np.pi * np.e / 2) + 2 * np.log2(50)
    entropy = compute_personal_entropy(
        [make_signature(*cloud[:, None], pen_up_s=0) for cloud in clouds]
    )
    assert entropy.value == pytest.approx(bits / 0.1, rel=0.01)


@pytest.mark.parametrize(
    ("point_count", "samples", "state_count"),
    [(241, 10, 20), (241, 5, 20), (5, 10, 1), (3000, 10, MAX_STATE_COUNT)],
)
def test_there_is_a_state_for_every_120_points_of_ten_samples(point_count, samples, state_count):
    assert (
        compute_state_count(
            [resample_signature(make_signature(make_polyline(0, 1, point_count=point_count - 1)))]
            * samples
        )
        == state_count
    )


@pytest.mark.parametrize(
    "samples", [SAMPLES, SyntheticSigner(1, duration_s=90).generate_samples(5)]
)
def test_state_paths_cover_each_signature_in_order(samples):
    entropy = compute_personal_entropy(samples)
    assert entropy.value == pytest.approx(np.mean(entropy.sample_entropies))
    for sample, state_path in zip(samples, entropy.state_paths, strict=True):
        assert len(state_path) == len(resample_signature(sample))
        assert state_path[0] == 0
        assert set(np.diff(state_path)) == {0, 1}


def test_entropy_is_deterministic():
    assert (
        compute_personal_entropy(SAMPLES).sample_entropies
        == compute_personal_entropy(SAMPLES).sample_entropies
    )


@pytest.mark.parametrize(
    ("change", "tolerance"),
    [
        (lambda s: distortions.scale_signature(s, 1000), 1e-6),
        (lambda s: distortions.translate_signature(s, 5e4, -3e3), 1e-6),
        (distortions.remove_hover, 1e-3),
        (lambda s: distortions.change_sampling_rate(s, 200), 0.02),
        (distortions.quantise_timestamps, 0.05),
    ],
)
def test_entropy_is_robust_to_tablet_differences(change, tolerance):
    changed = compute_personal_entropy([change(sample) for sample in SAMPLES])
    assert changed.value == pytest.approx(compute_personal_entropy(SAMPLES).value, rel=tolerance)


def test_entropy_increases_with_variability():
    signers = [SyntheticSigner(1, variability=amount) for amount in (0.5, 1, 2)]
    low, medium, high = (
        compute_personal_entropy(signer.generate_samples()).value for signer in signers
    )
    assert low < medium < high


def test_long_pen_up_interval_does_not_change_entropy():
    strokes = make_polyline(0, 1j, 1), make_polyline(2, 2 + 1j, 3)
    short, long = (
        compute_personal_entropy([make_signature(*strokes, pen_up_s=s)] * 10) for s in (1, 20)
    )
    assert long.value == pytest.approx(short.value)
