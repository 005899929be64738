import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from signenrol import Signature, SignenrolError
from signenrol.signature.preprocessing import resample_signature
from signenrol.signature.resampling import regularise_timestamps
from tests import distortions


def make_circle(rate_hz=100, radius=3.0):
    """Return one revolution in one second."""
    t = np.arange(rate_hz + 1) / rate_hz
    angle = 2 * np.pi * t
    return Signature(radius * np.cos(angle), radius * np.sin(angle), t + 1000, np.zeros(len(t)))


@pytest.mark.parametrize("rate_hz", [60, 100, 133, 1000])
def test_a_circle_measures_the_same_at_any_rate(rate_hz):
    resampled = resample_signature(make_circle(rate_hz))
    assert len(resampled) == 101
    assert resampled.duration == pytest.approx(1)
    assert resampled.path_length == pytest.approx(6 * np.pi, rel=1e-3)
    assert resampled.radius == pytest.approx(3, rel=1e-3)
    assert resampled.speed == pytest.approx(6 * np.pi, rel=1e-2)
    assert resampled.normalise().radius == pytest.approx(1)


def test_quantised_timestamps_give_a_smooth_speed():
    speed = resample_signature(distortions.quantise_timestamps(make_circle(200))).speed
    assert speed == pytest.approx(6 * np.pi, rel=0.1)


def test_uniform_timestamps_and_pauses_are_unchanged():
    t = np.r_[np.arange(20) * 0.005, 2 + np.arange(20) * 0.005]
    assert regularise_timestamps(t) == pytest.approx(t)


def test_clock_reset_is_compensated():
    assert regularise_timestamps(np.array([5.0, 5.1, 0.0, 0.1])) == pytest.approx(
        [5, 5.1, 5.1, 5.2], abs=0.02
    )


@given(st.lists(st.floats(0, 2), min_size=1, max_size=80))
def test_regularised_timestamps_increase_strictly(timestamps):
    assert (np.diff(regularise_timestamps(np.array(timestamps))) > 0).all()


def test_pen_up_interval_adds_duration_but_no_length():
    x = np.r_[np.arange(11.0), 100 + np.arange(11.0)]
    t = np.r_[np.arange(11), 200 + np.arange(11)] / 100
    signature = Signature(x, np.zeros(22), t, np.repeat([3, 7], 11))
    for variant in (signature, distortions.add_hover(signature)):
        resampled = resample_signature(variant)
        assert (resampled.path_length, resampled.duration) == pytest.approx((20, 2.1))
        assert resampled.stroke.tolist() == [0] * 11 + [1] * 11


@pytest.mark.parametrize("index", [0, 50, 100])
def test_single_outlier_is_removed(index):
    x = make_circle().x.copy()
    x[index] = 500
    assert resample_signature(make_circle().replace(x=x)).radius == pytest.approx(3, rel=0.01)


def test_signature_without_timestamps_is_rejected():
    with pytest.raises(SignenrolError, match="no times"):
        resample_signature(make_circle().replace(t=None))
