"""Detection of the points that a capture adds to a signature: stray dots and late pen-up."""

import math

import numpy as np

from signenrol.arrays import FloatArray, IntArray
from signenrol.compiled import compiled

# In radii of the path, a size to which dots and a resting pen contribute nothing.
_MAX_DOT_SIZE = 0.03  # removed anywhere: signers place even their own dots inconsistently
_MAX_STRAY_SIZE = 0.2
_MIN_STRAY_DISTANCE = 0.5
_MAX_TERMINAL_SIZE = 0.3
_STATIONARY_TOLERANCE = 0.012  # one pixel of a signature that is 300 pixels wide

# DTW cannot skip a first or last mark, so one this many sizes from the adjacent point is removed.
_MIN_TERMINAL_GAP_RATIO = 6.0
_MAX_NEIGHBOUR_COUNT = 256  # points inspected for each small stroke; keeps the time linear


@compiled
def find_valid_points(x: FloatArray, y: FloatArray, stroke: IntArray) -> IntArray:
    """Return the indices of the points outside dots, stray marks and stationary stroke ends.

    If no point would remain, all are valid.
    """
    radius = _compute_path_radius(x, y, stroke)
    strokes = []  # the start, end and size of each that is writing
    start, squared_size = 0, 0.0
    for i in range(len(x)):
        squared_size = max(squared_size, (x[i] - x[start]) ** 2 + (y[i] - y[start]) ** 2)
        if i == len(x) - 1 or stroke[i + 1] != stroke[i]:
            size = math.sqrt(squared_size)
            if size > _MAX_STRAY_SIZE * radius or (
                size > _MAX_DOT_SIZE * radius
                and _has_neighbour(x, y, start, i + 1, _MIN_STRAY_DISTANCE * radius)
            ):
                strokes.append((start, i + 1, size))
            start, squared_size = i + 1, 0.0

    indices = np.empty(len(x), np.int64)
    valid_count = 0
    for k, (start, end, size) in enumerate(strokes):
        if len(strokes) > 1 and k in (0, len(strokes) - 1) and size < _MAX_TERMINAL_SIZE * radius:
            adjacent_index = strokes[k - 1][1] - 1 if k else strokes[1][0]
            gap_distance = math.hypot(x[adjacent_index] - x[start], y[adjacent_index] - y[start])
            if gap_distance > _MIN_TERMINAL_GAP_RATIO * size:
                continue
        last_index = end - 1
        while last_index > start and (
            math.hypot(x[last_index - 1] - x[end - 1], y[last_index - 1] - y[end - 1])
            <= _STATIONARY_TOLERANCE * radius
        ):
            last_index -= 1
        for i in range(start, last_index + 1):
            indices[valid_count] = i
            valid_count += 1
    return indices[:valid_count] if valid_count else np.arange(len(x))


@compiled
def _has_neighbour(x: FloatArray, y: FloatArray, start: int, end: int, distance: float) -> bool:
    """Return whether another stroke is within `distance` of the one from `start` to `end`."""
    for i in range(0, len(x), 1 + len(x) // _MAX_NEIGHBOUR_COUNT):
        if not start <= i < end and (x[i] - x[start]) ** 2 + (y[i] - y[start]) ** 2 < distance**2:
            return True
    return False


@compiled
def _compute_path_radius(x: FloatArray, y: FloatArray, stroke: IntArray) -> float:
    """Return the RMS distance from the centroid, with points weighted by segment length."""
    length = 1e-300
    sum_x = sum_y = sum_of_squares = 0.0
    for i in range(1, len(x)):
        if stroke[i] == stroke[i - 1]:
            weight = math.sqrt((x[i] - x[i - 1]) ** 2 + (y[i] - y[i - 1]) ** 2)
            dx, dy = x[i] - x[0], y[i] - y[0]
            length, sum_x, sum_y = length + weight, sum_x + weight * dx, sum_y + weight * dy
            sum_of_squares += weight * (dx * dx + dy * dy)
    variance = sum_of_squares / length - (sum_x / length) ** 2 - (sum_y / length) ** 2
    return math.sqrt(max(variance, 0.0))
