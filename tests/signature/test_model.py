import numpy as np
import pytest

from signenrol import Signature, SignenrolError
from signenrol.signature.acquisition import AcquisitionFailure, detect_acquisition_failure
from signenrol.signature.model import MAX_POINT_COUNT, SigningArea

FIELDS = {"x": [0, 1, 2], "y": [5, 4, 3], "t": [0, 0.01, 0.02], "stroke": [0, 0, -1]}


def make_line(count=50, duration_s=0.5, length=100.0, **fields):
    x = np.linspace(10, 10 + length, count)
    t = np.linspace(0, duration_s, count)
    return Signature(x, np.full(count, 50.0), t, np.zeros(count), **fields)


def test_the_arrays_read_back_and_cannot_be_changed():
    source = np.array([0.0, 1.0, 2.0])
    signature = Signature(**FIELDS | {"x": source})
    source[0] = 99
    assert signature.x.tolist() == [0, 1, 2]
    assert signature.pressure is None
    assert signature.duration == 0.01
    with pytest.raises(ValueError, match="read-only"):
        signature.y[0] = 1


def test_equality_and_hash_follow_the_fields():
    signature = Signature(**FIELDS)
    assert len({signature, Signature(**FIELDS)}) == 1
    assert signature != signature.replace(device="tablet")
    assert signature.select_points(slice(2)).stroke.tolist() == [0, 0]


def test_repr_contains_no_coordinates():
    assert repr(make_line(length=12345.0)) == "<Signature of 50 points, 0.50 s>"


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"y": [1, 2]}, "3 values of x but 2 of y"),
        ({"x": [0, np.nan, 1]}, "missing or infinite"),
        ({"x": ["a", "b", "c"]}, "not a list of numbers"),
        ({"x": [[0, 1, 2]]}, "flat"),
        ({"stroke": [0, 0.5, 1]}, "whole numbers"),
        ({"stroke": [0, 0, -2]}, "stroke number"),
        ({"pressure": [0, 512, 0]}, "between 0 and 1"),
        ({"t": [0, 180.5, 181]}, "limit is 180 s"),
        ({"x": np.zeros(MAX_POINT_COUNT + 1)}, "limit is 200,000"),
    ],
)
def test_invalid_input_is_rejected_with_its_cause(change, message):
    with pytest.raises(SignenrolError, match=message):
        Signature(**FIELDS | change)


@pytest.mark.parametrize(
    ("signature", "failure"),
    [
        (make_line(), None),
        (make_line(area=SigningArea(0, 0, 200, 100)), None),
        (Signature([], [], [], []), AcquisitionFailure.EMPTY),
        (make_line().replace(stroke=np.full(50, -1)), AcquisitionFailure.EMPTY),
        (make_line().replace(t=None), AcquisitionFailure.NO_TIME),
        (make_line(count=3), AcquisitionFailure.TOO_SHORT),
        (make_line(duration_s=0.05), AcquisitionFailure.TOO_SHORT),
        (make_line(length=0.0), AcquisitionFailure.TOO_SHORT),
        (make_line(length=2.0, area=SigningArea(0, 0, 200, 100)), AcquisitionFailure.TOO_SHORT),
        (make_line(area=SigningArea(0, 0, 80, 100)), AcquisitionFailure.CLIPPED),
    ],
)
def test_acquisition_failures_are_detected(signature, failure):
    assert detect_acquisition_failure(signature) is failure
