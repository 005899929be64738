import numpy as np

from signenrol.matching.point_selection import select_vertices


def list_vertices(x, y, epsilon=0.01, stroke=None, **options):
    stroke = np.zeros(len(x), int) if stroke is None else np.array(stroke)
    return select_vertices(
        np.array(x, float), np.array(y, float), stroke, epsilon, **options
    ).tolist()


def test_a_corner_is_a_vertex_and_a_straight_side_has_none():
    assert list_vertices([0, 1, 2, 2, 2], [0, 0, 0, 1, 2]) == [0, 2, 4]


def test_the_threshold_is_area_over_length():
    # The corner sweeps an area of 1 for a side of length 1.414.
    assert list_vertices([0, 1, 1], [0, 0, 1], epsilon=0.70) == [0, 1, 2]
    assert list_vertices([0, 1, 1], [0, 0, 1], epsilon=0.71) == [0, 2]


def test_the_ends_of_strokes_and_dots_are_kept():
    assert list_vertices(range(7), [0] * 7, stroke=[0, 0, 0, 1, 2, 2, 2]) == [0, 2, 3, 4, 6]


def test_reversal_is_a_vertex_only_with_keep_turns():
    retraced_line = [0, 1, 2, 3, 2, 1], [0] * 6
    assert list_vertices(*retraced_line) == [0, 5]
    assert list_vertices(*retraced_line, keep_turns=True) == [0, 3, 5]
