"""Signature complexity: the seven landmark counts of Garcia-Salicetti, Houmani and Dorizzi.

Points are taken at equal arc length, so slow signing and pauses add nothing. Reversals are counted
across strokes too, or scripts with many short strokes would score too low.
"""

from math import hypot
from typing import NamedTuple

import numpy as np

from signenrol.arrays import BoolArray, FloatArray, IntArray
from signenrol.compiled import compiled
from signenrol.signature.preprocessing import ResampledSignature

_MIN_CROSSING_SINE = 0.25  # lines that meet at under 15 degrees retrace rather than cross


_STEP_RADII = 0.02  # point spacing; also the minimum amplitude, to ignore tremor
_MAX_POINT_COUNT = 8000  # longer paths use longer steps, as crossings can be quadratic in number
_WINDOW_SIZE = 3  # steps over which a direction is taken, and within which crossings coincide
_MIN_DIRECTION_CHANGE = 0.7  # in a direction's cosine or sine: about 40 degrees
_CUSP_COSINE = -0.5  # the pen turns through more than 120 degrees


class LandmarkCounts(NamedTuple):
    """Counts of the landmarks in one signature."""

    x_extrema: int
    y_extrema: int
    x_direction_changes: int
    y_direction_changes: int
    cusps: int  # sharp corners
    crossings: int
    stars: int  # where three or more lines meet

    @property
    def norm(self) -> float:
        """The Euclidean norm of the counts, which is the paper's complexity."""
        return hypot(*self)


def count_landmarks(signature: ResampledSignature) -> LandmarkCounts:
    """Return the landmark counts of `signature`."""
    x, y, stroke = _resample_by_arc_length(signature.normalise())
    chords = np.diff(np.array([x, y])[:, _get_chord_indices(stroke)], axis=1)[:, 0]
    cosine, sine = chords / np.maximum(np.hypot(*chords), 1e-12)
    turn_cosine = (
        cosine[:-_WINDOW_SIZE] * cosine[_WINDOW_SIZE:] + sine[:-_WINDOW_SIZE] * sine[_WINDOW_SIZE:]
    )
    return LandmarkCounts(
        _count_reversals(x, _STEP_RADII),
        _count_reversals(y, _STEP_RADII),
        _count_reversals(cosine, _MIN_DIRECTION_CHANGE),
        _count_reversals(sine, _MIN_DIRECTION_CHANGE),
        _count_runs(
            (turn_cosine < _CUSP_COSINE) & (stroke[:-_WINDOW_SIZE] == stroke[_WINDOW_SIZE:])
        ),
        *_count_crossings_and_stars(x, y, stroke),
    )


def _resample_by_arc_length(
    signature: ResampledSignature,
) -> tuple[FloatArray, FloatArray, IntArray]:
    """Return x, y and stroke number at equal arc length along `signature`."""
    arc_length = np.append(0, np.cumsum(signature.segment_lengths))
    step = max(_STEP_RADII, signature.path_length / _MAX_POINT_COUNT)
    positions = np.arange(step / 2, max(signature.path_length, step), step)
    stroke = signature.stroke[np.searchsorted(arc_length, positions, side="right") - 1]
    return (
        np.interp(positions, arc_length, signature.x),
        np.interp(positions, arc_length, signature.y),
        stroke,
    )


def _get_chord_indices(stroke: IntArray) -> IntArray:
    """Return the start and end index of a short chord at each point, clipped to its stroke."""
    start, end = np.searchsorted(stroke, stroke), np.searchsorted(stroke, stroke, side="right") - 1
    chord_start = np.maximum(np.arange(len(stroke)) - _WINDOW_SIZE // 2, start)
    return np.array([chord_start, np.minimum(chord_start + _WINDOW_SIZE, end)])


def _count_crossings_and_stars(x: FloatArray, y: FloatArray, stroke: IntArray) -> tuple[int, int]:
    segments = np.flatnonzero(np.diff(stroke) == 0)
    crossing_count, first_crossing, last_crossing = _find_crossings(
        x, y, segments[np.argsort(np.minimum(x[segments], x[segments + 1]))]
    )
    for _ in range(_WINDOW_SIZE - 1):
        first_crossing, last_crossing = (
            np.minimum(first_crossing[:-1], first_crossing[1:]),
            np.maximum(last_crossing[:-1], last_crossing[1:]),
        )
    # Each of a star's three lines is crossed, at one point, by two separate parts of the path.
    return crossing_count, round(_count_runs(last_crossing - first_crossing > 2 * _WINDOW_SIZE) / 3)


def _count_runs(mask: BoolArray) -> int:
    return int(np.count_nonzero(np.diff(mask, prepend=False) & mask))


@compiled
def _count_reversals(values: FloatArray, min_amplitude: float) -> int:
    """Return how often `values` changes direction by more than `min_amplitude`."""
    count = direction = 0
    low = high = values[0]
    for k in range(1, len(values)):
        low, high = min(low, values[k]), max(high, values[k])
        if direction <= 0 and values[k] - low > min_amplitude:
            count += direction != 0
            direction, high = 1, values[k]
        elif direction >= 0 and high - values[k] > min_amplitude:
            count += direction != 0
            direction, low = -1, values[k]
    return count


@compiled
def _find_crossings(
    x: FloatArray, y: FloatArray, sorted_segments: IntArray
) -> tuple[int, FloatArray, FloatArray]:
    """Return the crossing count, and the first and last segment that cross each segment.

    Segment k joins point k to the next. `sorted_segments` lists the pen-down segments by minimum x.
    """
    first_crossing, last_crossing = np.full(len(x), np.inf), np.full(len(x), -np.inf)
    count = 0
    for position, i in enumerate(sorted_segments):
        dx, dy = x[i + 1] - x[i], y[i + 1] - y[i]
        for other_position in range(position + 1, len(sorted_segments)):
            j = sorted_segments[other_position]
            if min(x[j], x[j + 1]) > max(x[i], x[i + 1]):
                break
            other_dx, other_dy = x[j + 1] - x[j], y[j + 1] - y[j]
            cross_product = dx * other_dy - dy * other_dx
            if (
                cross_product**2
                <= _MIN_CROSSING_SINE**2 * (dx**2 + dy**2) * (other_dx**2 + other_dy**2)
                or abs(i - j) < 2
            ):
                continue
            fraction_i = ((x[j] - x[i]) * other_dy - (y[j] - y[i]) * other_dx) / cross_product
            fraction_j = ((x[j] - x[i]) * dy - (y[j] - y[i]) * dx) / cross_product
            if 0 <= fraction_i < 1 and 0 <= fraction_j < 1:
                count += 1
                first_crossing[i], last_crossing[i] = (
                    min(first_crossing[i], j),
                    max(last_crossing[i], j),
                )
                first_crossing[j], last_crossing[j] = (
                    min(first_crossing[j], i),
                    max(last_crossing[j], i),
                )
    return count, first_crossing, last_crossing
