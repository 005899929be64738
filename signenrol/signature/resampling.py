"""Numba kernels that smooth timestamps and resample strokes at `RATE_HZ`.

Raw timestamps may repeat, be quantised by a coarse clock, or decrease.
"""

import numpy as np

from signenrol.arrays import FloatArray, IntArray
from signenrol.compiled import compiled

_CLOCK_TICK_S = 0.016  # the coarsest known clock (Windows); bounds each correction
_MIN_PAUSE_S = 0.040  # longer than any digitizer's sampling period
_SMOOTHING_RADIUS_S = 0.100  # covers enough clock ticks to estimate the sampling rate
_MIN_CLOCK_RESET_S = 0.100  # a larger decrease is a clock reset, not a late timestamp
_MIN_INTERVAL_S = 1e-5


RATE_HZ = 100.0  # the bandwidth of handwriting is about 20 Hz
_MAX_SPLINE_INTERVAL_S = 0.04  # across a longer interval a spline would overshoot

# An outlier is this many RMS radii away, and this many times the neighbouring step.
_OUTLIER_MIN_RADII = 0.75
_OUTLIER_MIN_STEP_RATIO = 6.0


def regularise_timestamps(t: FloatArray) -> FloatArray:
    """Return strictly increasing times for `t` in seconds, preserving pauses and uniform runs."""
    return smooth_timestamps(make_monotonic(t))


def make_monotonic(t: FloatArray) -> FloatArray:
    """Return a non-decreasing copy of the timestamps `t`, compensating for clock resets."""
    intervals = t[1:] - t[:-1]
    if not (intervals < 0).any():
        return t.copy()
    reset_offsets = np.cumsum(np.where(intervals < -_MIN_CLOCK_RESET_S, -intervals, 0.0))
    return np.maximum.accumulate(t + np.append(0.0, reset_offsets))


@compiled
def smooth_timestamps(t: FloatArray) -> FloatArray:
    """Return the non-decreasing timestamps `t`, smoothed separately between pauses."""
    smoothed = np.empty(len(t))
    start = 0
    for end in range(1, len(t) + 1):
        if end == len(t) or t[end] - t[end - 1] > _MIN_PAUSE_S:
            _smooth_run(t, start, end, smoothed)
            start = end
    for i in range(1, len(t)):
        smoothed[i] = max(smoothed[i], smoothed[i - 1] + _MIN_INTERVAL_S)
    return smoothed


@compiled
def _smooth_run(t: FloatArray, start: int, end: int, smoothed: FloatArray) -> None:
    """Write a local linear fit of `t[start:end]` to `smoothed`: the sampling rate is constant."""
    count = end - start
    period = max((t[end - 1] - t[start]) / max(count - 1, 1), 1e-3)
    window_size = min(count, 2 * int(_SMOOTHING_RADIUS_S / period) + 1)
    centre = (window_size - 1) / 2
    sum_of_squares = max(window_size * (window_size * window_size - 1) / 12, 1e-9)
    for i in range(start, end):
        window_start = min(max(i - window_size // 2, start), end - window_size)
        offset_sum = first_moment = 0.0
        for k in range(window_size):
            offset = t[window_start + k] - t[i]
            offset_sum += offset
            first_moment += offset * (k - centre)
        correction = offset_sum / window_size + first_moment / sum_of_squares * (
            i - window_start - centre
        )
        smoothed[i] = t[i] + min(max(correction, -_CLOCK_TICK_S), _CLOCK_TICK_S)


@compiled
def resample_strokes(
    channels: FloatArray, timestamps: FloatArray, stroke: IntArray
) -> tuple[FloatArray, FloatArray, IntArray]:
    """Return the channels, times and stroke numbers of the pen-down points at `RATE_HZ`.

    `channels` has one row for each channel, x and y first. `timestamps` are in seconds.
    """
    inliers = _select_inliers(channels[0], channels[1], stroke)
    capacity = int((timestamps[inliers[-1]] - timestamps[inliers[0]]) * RATE_HZ) + 5 * len(inliers)
    values = np.empty((len(channels), capacity))
    times = np.empty(capacity)
    stroke_numbers = np.empty(capacity, np.int64)
    output_count = start = stroke_number = 0
    for end in range(1, len(inliers) + 1):
        if end < len(inliers) and stroke[inliers[end]] == stroke[inliers[start]]:
            continue
        indices = inliers[start:end]
        t = np.empty(len(indices))
        for k in range(len(t)):
            t[k] = timestamps[indices[k]] - timestamps[inliers[0]]
        t = smooth_timestamps(t)
        count = max(int((t[-1] - t[0]) * RATE_HZ + 0.5) + 1, min(len(t), 2))
        segment = 0
        for k in range(count):
            time = t[0] + (t[-1] - t[0]) * k / max(count - 1, 1)
            while segment < len(t) - 2 and t[segment + 1] < time:
                segment += 1
            _interpolate_point(channels, indices, t, segment, time, values, output_count)
            times[output_count] = (
                time if output_count == 0 else max(time, times[output_count - 1] + 1e-5)
            )
            stroke_numbers[output_count] = stroke_number
            output_count += 1
        start = end
        stroke_number += 1
    for k in range(output_count - 1, -1, -1):
        times[k] -= times[0]
    n = output_count
    return values[:, :n].copy(), times[:n].copy(), stroke_numbers[:n].copy()


@compiled
def _interpolate_point(
    channels: FloatArray,
    indices: IntArray,
    t: FloatArray,
    segment: int,
    time: float,
    out: FloatArray,
    column: int,
) -> None:
    """Write the channels at `time` to `out[:, column]`.

    A Catmull-Rom spline preserves curves that a low sampling rate would turn into corners.
    """
    last = len(t) - 1
    a, b, c, d = max(segment - 1, 0), segment, min(segment + 1, last), min(segment + 2, last)
    interval_s = max(t[c] - t[b], 1e-9)
    fraction = (time - t[b]) / interval_s
    cubic_weight = fraction * (1 - fraction) if interval_s <= _MAX_SPLINE_INTERVAL_S else 0.0
    start_scale, end_scale = (
        interval_s / max(t[c] - t[a], 1e-9),
        interval_s / max(t[d] - t[b], 1e-9),
    )
    for row in range(len(channels)):
        start, end = channels[row, indices[b]], channels[row, indices[c]]
        chord = end - start
        start_tangent = (end - channels[row, indices[a]]) * start_scale - chord
        end_tangent = (channels[row, indices[d]] - start) * end_scale - chord
        out[row, column] = (
            start
            + fraction * chord
            + cubic_weight * ((1 - fraction) * start_tangent - fraction * end_tangent)
        )


@compiled
def _select_inliers(x: FloatArray, y: FloatArray, stroke: IntArray) -> IntArray:
    """Return the indices of the pen-down points, excluding isolated position outliers."""
    indices = np.empty(len(x), np.int64)
    count = 0
    for i in range(len(x)):
        indices[count] = i
        count += stroke[i] >= 0
    centre_x = centre_y = radius = 0.0
    for k in range(count):
        centre_x += x[indices[k]] / count
        centre_y += y[indices[k]] / count
    for k in range(count):
        radius += np.sqrt((x[indices[k]] - centre_x) ** 2 + (y[indices[k]] - centre_y) ** 2) / count
    steps = np.full(count + 3, -1.0)  # steps[k + 1] ends at point k; -1 between strokes
    for k in range(1, count):
        i, j = indices[k], indices[k - 1]
        if stroke[i] == stroke[j]:
            steps[k + 1] = np.sqrt((x[i] - x[j]) ** 2 + (y[i] - y[j]) ** 2)
    inlier_count = 0
    for k in range(count):
        previous_step, step_in = steps[k], steps[k + 1]
        step_out, next_step = steps[k + 2], steps[k + 3]
        if step_in < 0:
            jump, neighbour_step = step_out, next_step
        elif step_out < 0:
            jump, neighbour_step = step_in, previous_step
        else:
            jump, neighbour_step = min(step_in, step_out), max(previous_step, next_step)
        indices[inlier_count] = indices[k]
        inlier_count += neighbour_step < 0 or jump <= max(
            _OUTLIER_MIN_RADII * radius, _OUTLIER_MIN_STEP_RATIO * neighbour_step
        )
    return indices[:inlier_count]
