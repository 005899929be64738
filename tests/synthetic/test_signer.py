"""Synthetic signers are deterministic, realistic, and separable by the verifier."""

import numpy as np
import pytest
from scipy.stats import lognorm

from signenrol.matching.dtw import compute_mean_distances
from signenrol.signature.acquisition import detect_acquisition_failure
from signenrol.signature.model import MAX_DURATION_S, MAX_POINT_COUNT
from signenrol.signature.preprocessing import resample_signature
from signenrol.synthetic.layout import SignatureStyle
from signenrol.synthetic.motor_model import compute_arc_progress, compute_displacement
from signenrol.synthetic.signer import SyntheticSigner
from signenrol.verifier.rejection import RejectionCause
from signenrol.verifier.template import enrol
from signenrol.verifier.verification import verify


def get_coordinates(signature):
    resampled = resample_signature(signature).normalise()
    return np.column_stack([resampled.x, resampled.y])


def test_arc_progress_matches_scipy_lognormal():
    t = np.linspace(0, 1, 101)
    progress = compute_arc_progress(
        t, median_times=np.array([0.5]), profile_widths=np.array([0.05])
    )
    assert progress[0] == pytest.approx(lognorm(0.25, loc=0.3, scale=0.2).cdf(t), abs=1e-5)


@pytest.mark.parametrize(("turn", "halfway"), [(0, 1), (np.pi, 1 - 1j), (-np.pi, 1 + 1j)])
def test_an_arc_follows_its_circle(turn, halfway):
    path = compute_displacement(np.array([2 + 0j]), np.array([turn]), np.array([[0, 0.5, 1]]))
    assert path == pytest.approx([0, halfway, 2])


def test_signatures_depend_on_the_seed_and_not_on_call_order():
    first, second = SyntheticSigner(3), SyntheticSigner(3)
    second.generate_samples()
    assert first.generate_genuine(4) == second.generate_genuine(4)
    assert first.generate_forgery(1) == second.generate_forgery(1)


def test_no_two_signatures_are_the_same():
    signer = SyntheticSigner(3)
    others = [
        signer.generate_forgery(0),
        signer.generate_forgery(1),
        SyntheticSigner(4).generate_genuine(0),
    ]
    assert len({*signer.generate_samples(3), *signer.generate_samples(3, session=1), *others}) == 9


@pytest.mark.parametrize("style", SignatureStyle)
def test_channels_are_within_digitizer_ranges(style):
    for seed in range(30):
        signer = SyntheticSigner(seed, style)
        for signature in (signer.generate_genuine(0), signer.generate_forgery(0)):
            assert detect_acquisition_failure(signature) is None
            assert np.array_equal(signature.pressure > 0, signature.pen_down)
            strokes = np.unique(signature.stroke[signature.pen_down])
            assert np.array_equal(strokes, np.arange(len(strokes)))
            assert np.abs([signature.tilt_x, signature.tilt_y]).max() <= 60
            assert 15 < np.ptp(signature.x) < 200  # millimetres


def test_the_pen_hovers_between_words():
    assert not SyntheticSigner(0, SignatureStyle.FULL_NAME).generate_genuine(0).pen_down.all()


def test_a_forgery_has_the_shape_but_takes_longer():
    for seed in range(5):
        signer = SyntheticSigner(seed)
        genuine, forgery = signer.generate_genuine(0), signer.generate_forgery(0)
        impostor = SyntheticSigner(seed + 100).generate_genuine(0)
        forgery_distance, impostor_distance = compute_mean_distances(
            get_coordinates(genuine), [get_coordinates(forgery), get_coordinates(impostor)]
        )
        assert forgery_distance < impostor_distance
        assert forgery.duration > 1.2 * genuine.duration


@pytest.mark.parametrize(("duration_s", "rate_hz"), [(0.5, 60), (1, 100), (15, 200)])
def test_duration_and_rate_match_the_arguments(duration_s, rate_hz):
    signature = SyntheticSigner(1, duration_s=duration_s, rate_hz=rate_hz).generate_genuine(0)
    assert signature.duration == pytest.approx(duration_s, rel=0.15)
    assert np.diff(signature.t) == pytest.approx(1 / rate_hz)


def test_trajectory_is_independent_of_the_sampling_rate():
    slow, fast = (SyntheticSigner(1, rate_hz=rate).generate_genuine(0) for rate in (100, 1000))
    assert np.diff(fast.x[::10]) == pytest.approx(np.diff(slow.x), abs=0.02)


def test_even_a_slow_forger_stays_within_the_limits():
    forgery = SyntheticSigner(1, duration_s=MAX_DURATION_S, rate_hz=1111).generate_forgery(0)
    assert 0.99 * MAX_POINT_COUNT < len(forgery) <= MAX_POINT_COUNT


@pytest.mark.parametrize("style", SignatureStyle)
def test_verifier_separates_genuine_signatures_from_forgeries(style):
    genuine, forged = [], []
    for seed in range(4):
        signer = SyntheticSigner(seed, style)
        template = enrol(signer.generate_samples())
        genuine += [verify(template, signer.generate_genuine(n, session=1 + n)) for n in range(5)]
        forged += [verify(template, signer.generate_forgery(n)) for n in range(5)]
    assert sum(result.accepted for result in genuine) >= 19
    assert sum(result.accepted for result in forged) <= 1
    assert RejectionCause.REPLAY not in {result.cause for result in genuine}
