import numpy as np
import pytest

from signenrol.services.measurements import Measure, compute_measure_ranges, compute_speed_scale
from signenrol.signature.measurements import SignatureMeasurements, compute_acceleration
from signenrol.signature.model import Signature
from signenrol.signature.preprocessing import resample_signature


def create_two_lines(unit="mm", device=None, size=1.0, time_factor=1.0):
    """Return 1 s over 40 units to the right, 0.5 s in the air, then 0.5 s over 30 units down."""
    first, second = np.linspace(0, 1, 101), np.linspace(0, 1, 51)
    return Signature(
        size * np.r_[40 * first, np.full(51, 20)],
        size * np.r_[np.zeros(101), 30 * second],
        time_factor * np.r_[first, 1.5 + second / 2],
        np.r_[np.zeros(101), np.ones(51)],
        np.r_[np.full(101, 0.2), np.full(51, 0.8)],
        device,
        details={"unit": unit},
    )


def measure_two_lines(**options):
    return SignatureMeasurements.from_signature(create_two_lines(**options))


def get_ranges(probe, *references):
    return {entry.measure: entry for entry in compute_measure_ranges(probe, references)}


@pytest.mark.parametrize(
    ("unit", "size"), [("mm", 1), ("cm", 0.1), ("m", 0.001), ("pt", 72 / 25.4)]
)
def test_a_known_unit_is_measured_in_millimetres(unit, size):
    measurements = measure_two_lines(unit=unit, size=size)
    assert measurements.unit == "mm"
    values = {measure.name: entry.value for measure, entry in get_ranges(measurements).items()}
    assert values == pytest.approx(
        {
            "DURATION": 2,
            "PEN_UP_TIME": 0.5,
            "STROKE_COUNT": 2,
            "WIDTH": 40,
            "HEIGHT": 30,
            "ASPECT_RATIO": 4 / 3,
            "PATH_LENGTH": 70,
            "MEAN_SPEED": 70 / 1.5,
            "MAX_SPEED": 60,
            "MEAN_ACCELERATION": 0,
            "MEAN_PRESSURE": (101 * 0.2 + 51 * 0.8) / 152,
            "MAX_PRESSURE": 0.8,
        },
        abs=1e-3,
    )
    strokes = [
        (stroke.start_time, stroke.duration, stroke.length, stroke.mean_speed, stroke.mean_pressure)
        for stroke in measurements.strokes
    ]
    np.testing.assert_allclose(strokes, [(0, 1, 40, 40, 0.2), (1.5, 0.5, 30, 60, 0.8)], atol=1e-3)


def test_acceleration_on_a_circle_is_centripetal():
    t, radius, angular_speed = np.linspace(0, 2, 201), 10, 3
    angle = angular_speed * t
    circle = Signature(radius * np.cos(angle), radius * np.sin(angle), t, np.zeros(201))
    acceleration = compute_acceleration(resample_signature(circle))
    np.testing.assert_allclose(acceleration[5:-5], radius * angular_speed**2, rtol=0.01)


def test_a_dot_has_no_speed_aspect_ratio_or_pressure():
    dot = SignatureMeasurements.from_signature(Signature([1], [1], [0], [0]))
    ranges = get_ranges(dot, dot)
    assert ranges[Measure.MEAN_SPEED].value == dot.strokes[0].mean_speed == 0
    assert ranges.keys().isdisjoint({Measure.ASPECT_RATIO, Measure.MEAN_PRESSURE})
    assert compute_speed_scale(dot, [dot]) == 1


@pytest.mark.parametrize(
    ("probe_options", "expected_bounds", "is_comparable"),
    [
        ({"unit": "px", "device": "A"}, (40, 80), True),
        ({"unit": "px", "device": "C"}, (40, 400), False),
        ({"unit": "px"}, (40, 400), False),
        ({"unit": "mm", "device": "A"}, None, False),
    ],
)
def test_lengths_are_compared_only_on_one_scale(probe_options, expected_bounds, is_comparable):
    references = (
        measure_two_lines(unit="px", device=device, size=size)
        for device, size in (("A", 1), ("A", 2), ("B", 10))
    )
    ranges = get_ranges(measure_two_lines(**probe_options), *references)
    assert ranges[Measure.WIDTH].bounds == pytest.approx(expected_bounds)
    assert ranges[Measure.WIDTH].is_comparable == is_comparable
    assert ranges[Measure.DURATION].is_comparable


def test_the_references_set_the_speed_scale_in_the_unit_of_the_probe():
    references = [measure_two_lines()]
    slow_probe = measure_two_lines(size=2, time_factor=4)
    assert compute_speed_scale(slow_probe, references) == pytest.approx(60)
    assert compute_speed_scale(slow_probe, []) == pytest.approx(30)
    pixel_probe = measure_two_lines(unit="px", size=10, time_factor=4)
    assert compute_speed_scale(pixel_probe, references) == pytest.approx(600, rel=0.01)
