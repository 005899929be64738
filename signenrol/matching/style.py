"""Style statistics: how a signer's time functions relate to each other, whatever is written.

They need no alignment, so they persist when a signer changes the form of a letter.
"""

import numpy as np

from signenrol.arrays import Float32Array, FloatArray, IntArray
from signenrol.compiled import compiled
from signenrol.matching import columns
from signenrol.matching.time_functions import PEN_UP, TimeFunctions

INTER_SESSION_STYLE_STD = 0.06

_KINEMATIC_COLUMNS = list(range(columns.COS, columns.NORMAL_JERK + 1))
_RANK_COLUMNS = [columns.PRESSURE_RANK, columns.PRESSURE_DERIVATIVE]
_COLUMNS = np.array([*_KINEMATIC_COLUMNS, *_RANK_COLUMNS, columns.ABSOLUTE_PRESSURE])
_GROUP_BY_COLUMN = [0] * len(_KINEMATIC_COLUMNS) + [1] * len(_RANK_COLUMNS) + [2]
_GROUP_MASKS = np.arange(3)[:, None] == np.repeat(_GROUP_BY_COLUMN, np.arange(len(_COLUMNS)) + 1)
_GROUP_WEIGHTS = _GROUP_MASKS / _GROUP_MASKS.sum(axis=1, keepdims=True)


def compute_style_statistics(time_functions: TimeFunctions) -> FloatArray:
    """Return the pen-down correlations of pairs of `time_functions`, and the asymmetry of each."""
    return _compute_lower_triangle(time_functions.values, time_functions.point_indices, _COLUMNS)


def compute_style_distances(z_scores: FloatArray) -> FloatArray:
    """Return the mean absolute `z_scores` for movement, pressure rank and absolute pressure."""
    return np.asarray(_GROUP_WEIGHTS @ np.abs(z_scores))


@compiled
def _compute_lower_triangle(
    values: Float32Array, point_indices: IntArray, selected: IntArray
) -> FloatArray:
    """Return the correlations of the `selected` columns, with the mean of z|z| on the diagonal."""
    rows = np.flatnonzero(point_indices != PEN_UP)
    z_scores = np.empty((len(selected), len(rows)), np.float32)
    statistics = np.empty(len(selected) * (len(selected) + 1) // 2)
    count = 0
    for i in range(len(selected)):
        z = z_scores[i]
        total = sum_of_squares = np.float32(0)
        for k in range(len(rows)):
            z[k] = values[np.uint64(rows[k]), np.uint64(selected[i])]
            total += z[k]
        mean = total / np.float32(len(rows))
        for k in range(len(rows)):
            sum_of_squares += (z[k] - mean) * (z[k] - mean)
        scale = np.float32(1 / np.sqrt(sum_of_squares / len(rows) + 1e-8))
        for k in range(len(rows)):
            z[k] = (z[k] - mean) * scale
        for j in range(i + 1):
            other, total = z_scores[j], np.float32(0)
            for k in range(len(rows)):
                total += z[k] * (abs(other[k]) if i == j else other[k])
            statistics[count] = total / len(rows)
            count += 1
    return statistics
