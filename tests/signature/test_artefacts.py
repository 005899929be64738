import numpy as np
import pytest

from signenrol.signature.preprocessing import ResampledSignature

LINE = [(x, 0) for x in range(101)]  # its radius is 29


def create_signature(*strokes, pen_up_s=None):
    points = np.concatenate(strokes, dtype=float)
    stroke = np.repeat(np.arange(len(strokes)), [len(points) for points in strokes])
    intervals = np.full(len(points), 0.01)
    intervals[np.flatnonzero(np.diff(stroke)) + 1] = pen_up_s or 0.1
    return ResampledSignature(*points.T.copy(), intervals.cumsum() - 0.01, stroke, None)


@pytest.mark.parametrize(
    ("mark", "is_kept"),
    [
        ([(50, 5)] * 3, False),  # a dot
        ([(1, 5), (3, 5)], True),  # an accent
        ([(50, 5), (52, 5)], False),  # the same, far from where the writing starts
        ([(0, 20), (5, 20)], False),  # far from all writing
        ([(50, 60), (70, 60)], True),  # a stroke, far away
    ],
)
def test_only_dots_and_isolated_small_marks_are_removed(mark, is_kept):
    cleaned = create_signature(mark, LINE).cleaned
    assert len(cleaned) == len(LINE) + len(mark) * is_kept
    assert (cleaned.t[0], cleaned.stroke[0], cleaned.stroke[-1]) == (0, 0, is_kept)


def test_rest_is_removed_only_at_the_end_of_a_stroke():
    signature = create_signature([*LINE[:1] * 9, *LINE, (100, 0.1), *LINE[-1:] * 20])
    assert signature.valid_indices.tolist() == list(range(110))


def test_signature_of_dots_is_kept():
    assert len(create_signature([(0, 0)] * 2, [(9, 9)] * 2).cleaned) == 4


@pytest.mark.parametrize(
    ("pen_up_s", "expected"), [([3], 0.15), ([0.1], 0.1), ([0.1, 3, 0.2], 0.5), ([2, 3], 1.0)]
)
def test_pen_up_time_ignores_one_pause_and_caps_the_others(pen_up_s, expected):
    signature = create_signature(*[LINE] * (len(pen_up_s) + 1), pen_up_s=pen_up_s)
    assert signature.pen_up_time == pytest.approx(expected)
