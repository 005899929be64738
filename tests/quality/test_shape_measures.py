import numpy as np
import pytest
from dtaidistance import dtw_ndim

from signenrol.quality.complexity import LandmarkCounts, count_landmarks
from signenrol.quality.fluency import remove_idle_points
from signenrol.quality.variability import compute_local_features, compute_variability
from signenrol.signature.preprocessing import resample_signature
from signenrol.synthetic.signer import SyntheticSigner
from tests import distortions
from tests.quality.shapes import make_circle, make_polyline, make_signature


def count_stroke_landmarks(*strokes):
    return count_landmarks(resample_signature(make_signature(*strokes)))


def make_diameters(*degrees):
    return [make_polyline(-end, end) for end in np.exp(1j * np.radians(degrees))]


def test_a_straight_line_has_no_landmarks():
    assert count_stroke_landmarks(make_polyline(0, 3 + 1j)).norm == 0


def test_a_circle_turns_twice_on_each_axis():
    assert count_stroke_landmarks(make_circle(1))[:2] == (2, 2)
    difference = np.subtract(
        count_stroke_landmarks(make_circle(3)), count_stroke_landmarks(make_circle(1))
    )
    assert list(difference[:5]) == [4, 4, 4, 4, 0]


def test_a_sharp_zigzag_has_a_cusp_at_each_corner():
    # The heading swings through level at three corners, and is steep on the two legs between.
    assert count_stroke_landmarks(make_polyline(0, 1 + 5j, 2, 3 + 5j, 4)) == LandmarkCounts(
        0, 3, 3 + 2, 2, 3, 0, 0
    )


def test_right_angles_and_lifts_are_not_cusps():
    assert count_stroke_landmarks(make_polyline(0, 1, 1 + 1j)).cusps == 0
    assert count_stroke_landmarks(make_polyline(0, 1), make_polyline(1 + 0.1j, 0.1j)).cusps == 0


def test_a_pentagram_crosses_itself_five_times():
    pentagram = make_polyline(*np.exp(4j * np.pi / 5 * np.arange(6)))[2:-2]
    assert count_stroke_landmarks(pentagram)[-2:] == (5, 0)


def test_pen_up_moves_add_no_crossings():
    assert (
        count_stroke_landmarks(
            make_polyline(0, 2j), make_polyline(1, 1 + 2j), make_polyline(-1, -1 + 2j)
        ).crossings
        == 0
    )


@pytest.mark.parametrize(
    ("degrees", "expected"), [((0, 90), (1, 0)), ((0, 60, 120), (3, 1)), ((0, 45, 90, 135), (6, 1))]
)
def test_three_or_more_lines_through_one_point_make_a_star(degrees, expected):
    assert count_stroke_landmarks(*make_diameters(*degrees))[-2:] == expected


def test_complexity_is_the_length_of_the_vector():
    assert LandmarkCounts(2, 3, 0, 0, 6, 0, 0).norm == 7


def test_slowness_and_slight_tremor_add_no_complexity():
    signature = SyntheticSigner(4).generate_genuine(0)
    distorted = distortions.add_jitter(distortions.scale_duration(signature, 4), 0.002)
    expected = count_landmarks(resample_signature(signature)).norm
    assert count_landmarks(resample_signature(distorted)).norm == pytest.approx(expected, rel=0.1)


def test_local_features_of_a_circle():
    speed, cosine, sine, radius, ratio = compute_local_features(
        resample_signature(make_signature(make_circle(1, 201)))
    )[25]
    assert speed == pytest.approx(np.pi, rel=0.01)
    assert (cosine, sine) == pytest.approx((-1, 0), abs=0.01)
    assert np.exp([radius, ratio]) == pytest.approx(1, abs=0.01)


def test_variability_is_the_mean_of_dtaidistances_pairs():
    signatures = [
        resample_signature(sample)
        for sample in SyntheticSigner(1, duration_s=0.6).generate_samples(3)
    ]
    features = [compute_local_features(signature) for signature in signatures]
    std = np.vstack(features).std(axis=0) ** np.array([1, 0, 0, 1, 1])
    distances = []
    for i, j in ((0, 1), (0, 2), (1, 2)):
        a, b = features[i] / std, features[j] / std
        path = np.array(dtw_ndim.warping_path(a, b, inner_dist="euclidean"))
        distances.append(np.linalg.norm(a[path[:, 0]] - b[path[:, 1]], axis=1).mean())
    assert compute_variability(signatures) == pytest.approx(np.mean(distances), rel=1e-3)


def test_variability_starts_at_zero_and_increases_with_variation():
    signers = [SyntheticSigner(1, variability=amount) for amount in (1, 2)]
    typical, variable = (
        [resample_signature(sample) for sample in signer.generate_samples(5)] for signer in signers
    )
    assert (
        0
        == compute_variability(typical[:1] * 5)
        < compute_variability(typical)
        < compute_variability(variable)
    )


def test_idle_time_counts_only_stationary_and_long_pen_up_intervals():
    def compute_idle_fraction(*strokes, pen_up_s=0):
        return remove_idle_points(
            resample_signature(make_signature(*strokes, pen_up_s=pen_up_s))
        ).idle_fraction

    stroke = make_polyline(0, 1j, 1, 2, 2j, point_count=25)
    assert compute_idle_fraction(stroke, stroke[::-1], pen_up_s=0.4) == pytest.approx(0)
    assert compute_idle_fraction(stroke, stroke[::-1], pen_up_s=3) == pytest.approx(0.5, abs=0.02)
    assert compute_idle_fraction(np.append(stroke, np.full(100, stroke[-1]))) == pytest.approx(
        0.5, abs=0.02
    )


def test_many_loops_are_padding_but_a_few_are_writing():
    assert remove_idle_points(
        resample_signature(make_signature(make_circle(4, point_count=20)))
    ).idle_fraction == pytest.approx(0)
    padding = remove_idle_points(
        resample_signature(make_signature(make_circle(15, point_count=20)))
    )
    assert padding.idle_fraction > 0.95
    assert count_landmarks(padding.signature).norm < 2
