import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import brentq
from scipy.stats import norm
from sklearn.metrics import det_curve, roc_curve

from signenrol.evaluation import metrics
from signenrol.evaluation.metrics import (
    bootstrap_eers,
    compute_eer,
    compute_eer_interval,
    compute_error_curve,
)

score_arrays = st.lists(st.integers(0, 12), min_size=1, max_size=30).map(
    lambda s: np.array(s, float)
)


def convert_to_sklearn(genuine, forged):
    """Return labels and scores for scikit-learn: genuine is positive, and higher is closer."""
    return np.r_[np.ones(len(genuine)), np.zeros(len(forged))], -np.r_[genuine, forged]


@pytest.mark.parametrize(
    ("genuine", "forged", "expected"),
    [
        ([1, 2], [3, 4], 0.0),
        ([3, 4], [1, 2], 1.0),
        ([1, 2, 3, 6], [4, 7, 8, 9], 0.25),
        ([5, 5], [5, 5, 5], 0.5),
        ([1, 2, 3, np.inf], [2.5, np.inf, np.inf, np.inf], 0.25),
    ],
)
def test_equal_error_rate_by_hand(genuine, forged, expected):
    assert compute_eer(np.array(genuine), np.array(forged)) == pytest.approx(expected)


@given(score_arrays, score_arrays)
def test_the_curve_agrees_with_scikit_learn_despite_ties(genuine, forged):
    accepts, true_accepts, _ = roc_curve(
        *convert_to_sklearn(genuine, forged), drop_intermediate=False
    )
    curve = compute_error_curve(genuine, forged)
    assert curve.false_accepts == pytest.approx(accepts)
    assert curve.false_rejects == pytest.approx(1 - true_accepts)

    curve_points = set(zip(curve.false_accepts.round(9), curve.false_rejects.round(9), strict=True))
    accepts, rejects, _ = det_curve(*convert_to_sklearn(genuine, forged))
    assert set(zip(accepts.round(9), rejects.round(9), strict=True)) <= curve_points


@pytest.mark.parametrize("seed", range(5))
def test_equal_error_rate_agrees_with_scikit_learn(seed):
    rng = np.random.default_rng(seed)
    genuine, forged = rng.normal(0, 1, 173).round(1), rng.normal(2, 1.5, 311).round(1)
    accepts, true_accepts, _ = roc_curve(*convert_to_sklearn(genuine, forged))
    expected = brentq(lambda rate: 1 - rate - np.interp(rate, accepts, true_accepts), 0, 1)
    assert compute_eer(genuine, forged) == pytest.approx(expected)


def test_bootstrap_eer_is_the_eer_of_the_resampled_writers():
    rng = np.random.default_rng(1)
    genuine = [rng.normal(shift, 1, 5 + shift) for shift in range(4)]
    forged = [rng.normal(3, 1, size) for size in (9, 4, 0, 6)]
    resample_rng = np.random.default_rng(7)
    for rate in bootstrap_eers(genuine, forged, seed=7)[:20]:
        writer_indices = resample_rng.integers(4, size=4)
        pools = (np.concatenate([kind[i] for i in writer_indices]) for kind in (genuine, forged))
        assert rate == pytest.approx(compute_eer(*pools))


def test_errors_concentrated_in_one_writer_widen_the_interval():
    forged = [np.linspace(1, 2, 10)] * 10
    concentrated = [np.full(10, 3.0), *[np.zeros(10)] * 9]
    distributed = [np.r_[3.0, np.zeros(9)]] * 10
    assert compute_eer_interval(distributed, forged, seed=0) == pytest.approx((0.1, 0.1))
    assert compute_eer_interval(concentrated, forged, seed=0) == pytest.approx((0.0, 0.3))


def test_det_scale_is_the_normal_deviate_and_finite_at_zero():
    assert metrics.compute_normal_deviates([0.01, 0.5]) == pytest.approx(norm.ppf([0.01, 0.5]))
    assert np.isfinite(metrics.compute_normal_deviates([0.0, 1.0])).all()
