"""Presentation attack detection: replayed and traced signatures.

A signer repeats neither their timing nor their path exactly. A replay is therefore a signature that
one affine map transforms into another, when the two are superimposed by time or by arc length.
The first tolerates noise in the positions, and the second any change to the timing.

A signer also slows down in every curve. A traced signature has almost constant speed.
"""

import math
from collections.abc import Sequence

import numpy as np

from signenrol.arrays import FloatArray, IntArray
from signenrol.compiled import compiled
from signenrol.matching.filters import compute_arc_lengths, compute_moving_average, compute_norms
from signenrol.signature.model import Signature
from signenrol.signature.preprocessing import ResampledSignature, resample_signature
from signenrol.signature.resampling import RATE_HZ

# Residuals are in radii; docs/verifier.md gives the margin on each side of the thresholds.
_TIMING_THRESHOLD = 0.03
_MAX_SPEED = 14.0  # radii per second; bounds what a time offset can remove from a residual
_REFERENCE_SPEED = 6.0  # radii per second; most signers are faster
_MAX_WINDOW_COUNT = 32
_MAX_WINDOW_SIZE = 6
_TIME_OFFSETS_S = (0.016, 0.008, 0.004, 0.002)  # another rate or clock shifts either end this far

_PATH_THRESHOLD = 0.016
_EARLY_EXIT_RESIDUAL = 0.15  # no refinement reduces this to the threshold
_PATH_POINT_COUNT = 48
_PATH_ITERATION_COUNT = 4
_PATH_SMOOTHING_RADIUS = 3  # adjacent points slide together, so that the shapes stay rigid

# Relative to the references' minimum speed variation. On the corpus no genuine signature is below
# 0.7, and none that was retimed to constant speed reaches 0.25.
TRACING_THRESHOLD = 0.5


def find_replay_source(signature: Signature, candidates: Sequence[Signature]) -> int | None:
    """Return the index of the first of `candidates` that `signature` is a copy of, or None."""
    probe = resample_signature(signature)
    for index, candidate in enumerate(candidates):
        if is_replay(probe, resample_signature(candidate)):
            return index
    return None


def is_replay(probe: ResampledSignature, original: ResampledSignature) -> bool:
    """Return whether `probe` is a transformed, noisy or retimed copy of `original`."""
    return compute_timing_ratio(probe, original) <= 1 or compute_path_ratio(probe, original) <= 1


def compute_timing_ratio(probe: ResampledSignature, original: ResampledSignature) -> float:
    """Return the residual of the two signatures superimposed by time, over its threshold."""
    radius = probe.radius or 1.0
    residual = _minimise_residual(
        probe.x, probe.y, probe.t, original.x, original.y, original.t, radius
    )
    # Wide signatures have small letters, so genuine pairs have smaller residuals in radii.
    speed = original.path_length / (original.radius or 1.0) * RATE_HZ / len(original)
    return residual / (_TIMING_THRESHOLD * min(speed / _REFERENCE_SPEED + 1e-9, 1.0))


def compute_path_ratio(probe: ResampledSignature, original: ResampledSignature) -> float:
    """Return the residual of the two signatures superimposed by arc length, over its threshold."""
    probe, original = probe.cleaned, original.cleaned
    residual = _compute_path_residual(
        probe.x, probe.y, probe.stroke, original.x, original.y, probe.radius or 1.0
    )
    return residual / _PATH_THRESHOLD


@compiled
def _compute_path_residual(
    x: FloatArray, y: FloatArray, stroke: IntArray, x2: FloatArray, y2: FloatArray, radius: float
) -> float:
    """Return the mean distance in units of `radius` between two paths after the best affine map.

    Points start at equal fractions of each path. Gauss-Newton steps then slide them along the
    second, because resampling and noise change arc lengths unevenly.
    """
    arc_lengths, pen_down_lengths = compute_arc_lengths(x, y), np.zeros(len(x))
    for i in range(1, len(x)):
        step = (arc_lengths[i] - arc_lengths[i - 1]) * (stroke[i] == stroke[i - 1])
        pen_down_lengths[i] = pen_down_lengths[i - 1] + step
    arc_lengths2 = compute_arc_lengths(x2, y2)
    length_ratio = arc_lengths2[-1] / (arc_lengths[-1] + 1e-300)
    count, half_chord = _PATH_POINT_COUNT, 0.02 * radius
    positions, points, tangents = np.empty(count), np.empty((2, count)), np.empty((2, count))
    for k in range(count):
        position, _ = _interpolate_pair(
            pen_down_lengths, arc_lengths, arc_lengths, (k + 0.5) / count * pen_down_lengths[-1]
        )
        points[0, k], points[1, k] = _interpolate_pair(arc_lengths, x, y, position)
        next_x, next_y = _interpolate_pair(arc_lengths, x, y, position + half_chord)
        previous_x, previous_y = _interpolate_pair(arc_lengths, x, y, position - half_chord)
        tangents[0, k] = (next_x - previous_x) / (2 * half_chord)
        tangents[1, k] = (next_y - previous_y) / (2 * half_chord)
        positions[k] = position * length_ratio

    rows, arc_offsets, residual = np.empty((4, count)), np.empty(count), np.inf
    for _ in range(_PATH_ITERATION_COUNT):
        for k in range(count):
            rows[0, k], rows[1, k] = _interpolate_pair(arc_lengths2, x2, y2, positions[k])
            rows[2, k], rows[3, k] = points[0, k], points[1, k]
        _remove_affine_fit(rows)
        residual = compute_norms(rows[2], rows[3]).mean() / radius
        if residual > _EARLY_EXIT_RESIDUAL:
            break
        for k in range(count):
            arc_offsets[k] = tangents[0, k] * rows[2, k] + tangents[1, k] * rows[3, k]
        smoothed_offsets = compute_moving_average(arc_offsets, _PATH_SMOOTHING_RADIUS)
        for k in range(count):
            positions[k] += smoothed_offsets[k] * length_ratio
    # A flat signature has small letters, so genuine pairs have smaller residuals in radii.
    return residual / min(max(2 * min(x.std(), y.std()) / radius, 0.5), 1.0)


@compiled
def _interpolate_pair(
    knots: FloatArray, first: FloatArray, second: FloatArray, position: float
) -> tuple[float, float]:
    """Return `first` and `second` at `position` among the non-decreasing `knots`, linearly."""
    after = min(int(np.searchsorted(knots, position)), len(knots) - 1)
    before = max(after - 1, 0)
    fraction = min((position - knots[before]) / max(knots[after] - knots[before], 1e-300), 1.0)
    fraction = max(fraction, 0.0)
    return (
        first[before] + fraction * (first[after] - first[before]),
        second[before] + fraction * (second[after] - second[before]),
    )


@compiled
def _minimise_residual(
    x: FloatArray,
    y: FloatArray,
    t: FloatArray,
    x2: FloatArray,
    y2: FloatArray,
    t2: FloatArray,
    radius: float,
) -> float:
    """Return the smallest residual, over `radius`, for small shifts of the second's ends."""
    start, end = 0.0, t2[-1]
    min_residual = _compute_residual(x, y, t, x2, y2, t2, start, end) / radius
    for offset in _TIME_OFFSETS_S:
        if min_residual > _TIMING_THRESHOLD + _MAX_SPEED * offset:
            break
        for start_sign, end_sign in ((1, 1), (-1, -1), (1, 0), (-1, 0), (0, 1), (0, -1)):
            new_start, new_end = start + start_sign * offset, end + end_sign * offset
            residual = _compute_residual(x, y, t, x2, y2, t2, new_start, new_end) / radius
            if residual < min_residual:
                min_residual, start, end = residual, new_start, new_end
    return min_residual


@compiled
def _compute_residual(
    x: FloatArray,
    y: FloatArray,
    t: FloatArray,
    x2: FloatArray,
    y2: FloatArray,
    t2: FloatArray,
    start: float,
    end: float,
) -> float:
    """Return the least-squares residual with `t` mapped linearly onto `start` to `end` of `t2`."""
    # Averaging a window of consecutive points suppresses jitter.
    window_size = min(max(len(x) // _MAX_WINDOW_COUNT, 1), _MAX_WINDOW_SIZE)
    count = min(len(x) // window_size, _MAX_WINDOW_COUNT)
    means = np.zeros((4, count))
    time_scale = (end - start) / max(t[-1], 1e-9)
    j = 0
    for window in range(count):
        window_start = window * len(x) // count
        for i in range(window_start, window_start + window_size):
            time = start + time_scale * t[i]
            while j < len(t2) - 2 and t2[j + 1] < time:
                j += 1
            next_index = min(j + 1, len(t2) - 1)
            fraction = min(max((time - t2[j]) / max(t2[next_index] - t2[j], 1e-9), 0.0), 1.0)
            means[0, window] += (x2[j] + fraction * (x2[next_index] - x2[j])) / window_size
            means[1, window] += (y2[j] + fraction * (y2[next_index] - y2[j])) / window_size
            means[2, window] += x[i] / window_size
            means[3, window] += y[i] / window_size
    _remove_affine_fit(means)
    sum_of_squares = 0.0
    for window in range(count):
        sum_of_squares += means[2, window] ** 2 + means[3, window] ** 2
    return math.sqrt(sum_of_squares / count)


@compiled
def _remove_affine_fit(rows: FloatArray) -> None:
    """Replace the last two of four `rows` by the residuals of their affine fit to the first two."""
    _remove_projection(np.ones(rows.shape[1]), rows)  # Gram-Schmidt
    _remove_projection(rows[0], rows[1:])
    _remove_projection(rows[1], rows[2:])


@compiled
def _remove_projection(direction: FloatArray, rows: FloatArray) -> None:
    """Subtract from each of `rows` its projection on `direction`, in place."""
    for row in range(len(rows)):
        dot, norm = 0.0, 1e-300
        for k in range(len(direction)):
            dot += rows[row, k] * direction[k]
            norm += direction[k] ** 2
        for k in range(len(direction)):
            rows[row, k] -= dot / norm * direction[k]


def compute_speed_variation(signature: ResampledSignature) -> float:
    """Return the mean absolute deviation of speed within strokes, relative to the mean speed."""
    return _sum_absolute_deviations(signature.segment_lengths, signature.stroke) / (
        signature.path_length or 1.0
    )


@compiled
def _sum_absolute_deviations(segment_lengths: FloatArray, stroke: IntArray) -> float:
    """Return the summed absolute deviation of `segment_lengths` from their mean in each stroke."""
    total = length = 0.0
    start = 0
    for last in range(len(stroke)):
        if last < len(segment_lengths) and stroke[last + 1] == stroke[last]:
            length += segment_lengths[last]
            continue
        for i in range(start, last):
            total += abs(segment_lengths[i] - length / (last - start))
        start, length = last + 1, 0.0
    return total
