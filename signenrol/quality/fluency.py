"""Detection of idle time. Entropy is divided by duration, so padding would lower it."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from signenrol.arrays import BoolArray, IntArray
from signenrol.signature.model import MAX_DURATION_S
from signenrol.signature.preprocessing import ResampledSignature
from signenrol.signature.resampling import RATE_HZ

type _ComplexPoints = NDArray[np.complex128]  # x + iy

_MAX_PEN_UP_S = 0.5  # enough to move the pen to the next word
_STATIONARY_WINDOW = round(0.2 * RATE_HZ)  # points; longer than any stop within fluent writing
_STATIONARY_RADII = 0.015  # RMS; allows for tremor
_PERIODS = np.arange(10, 41)  # points; loops and zigzags have 2.5 to 10 Hz
_REPETITION_WINDOW = round(1.0 * RATE_HZ)  # points; longer than a letter pair such as "mm"
_REPETITION_TOLERANCE = 0.15  # fraction of the velocity's energy
_MAX_POINT_COUNT = round(MAX_DURATION_S * RATE_HZ)  # exceeded only by very many tiny strokes


def compute_signing_time(signature: ResampledSignature) -> float:
    """Return the duration of `signature` in seconds, with each pen-up interval capped."""
    return max(float(np.minimum(np.diff(signature.t), _MAX_PEN_UP_S).sum()), 1 / RATE_HZ)


def compute_pen_down_time(signature: ResampledSignature) -> float:
    """Return the pen-down time of `signature` in seconds."""
    return min(len(signature) / RATE_HZ, compute_signing_time(signature))


class ActiveWriting(NamedTuple):
    """A signature without its long pen-up intervals and its stationary and repetitive parts."""

    signature: ResampledSignature  # never empty
    idle_fraction: float  # the fraction of the duration that was removed


def remove_idle_points(signature: ResampledSignature) -> ActiveWriting:
    """Return the active part of `signature`, and the fraction of its duration that is idle."""
    normalised = signature.normalise()
    points = (normalised.x + 1j * normalised.y)[:_MAX_POINT_COUNT]
    is_idle = _detect_stationary(points) | _detect_repetition(
        points, signature.stroke[:_MAX_POINT_COUNT]
    )
    active_s = compute_signing_time(signature) - compute_pen_down_time(signature) * is_idle.mean()
    idle_fraction = float(np.clip(1 - active_s / max(signature.duration, 1 / RATE_HZ), 0, 1))

    is_idle[0] = False
    active_indices = np.flatnonzero(~is_idle)
    is_stroke_break = (np.diff(active_indices) > 1) | (
        np.diff(signature.stroke[active_indices]) > 0
    )
    stroke = np.cumulative_sum(is_stroke_break.astype(np.int64), include_initial=True)
    return ActiveWriting(
        ResampledSignature(
            signature.x[active_indices],
            signature.y[active_indices],
            signature.t[active_indices],
            stroke,
            None,
        ),
        idle_fraction,
    )


def _detect_stationary(points: _ComplexPoints) -> BoolArray:
    """Return a mask of the `points` at which the pen does not move."""
    mean, mean_square = (
        _compute_moving_average(values, _STATIONARY_WINDOW)
        for values in (points, np.abs(points) ** 2)
    )
    is_stationary = mean_square.real - np.abs(mean) ** 2 < _STATIONARY_RADII**2
    return _expand_windows(is_stationary, _STATIONARY_WINDOW, len(points))


def _detect_repetition(points: _ComplexPoints, stroke: IntArray) -> BoolArray:
    """Return a mask of the `points` at which the velocity is periodic for a whole window."""
    velocity = (points[2:] - points[:-2]) * (stroke[2:] == stroke[:-2])
    indices = np.arange(len(velocity) - _PERIODS[-1])
    current, delayed = velocity[indices], velocity[indices + _PERIODS[:, None]]
    difference = _compute_moving_average(np.abs(delayed - current) ** 2, _REPETITION_WINDOW)
    energy = _compute_moving_average(
        np.abs(delayed) ** 2 + np.abs(current) ** 2, _REPETITION_WINDOW
    )
    is_periodic = (difference < _REPETITION_TOLERANCE * energy).any(axis=0)
    return _expand_windows(is_periodic, _REPETITION_WINDOW + _PERIODS[-1], len(points))


def _compute_moving_average(values: NDArray[Any], width: int) -> NDArray[Any]:
    sums = np.cumulative_sum(values, axis=-1, include_initial=True)
    return np.asarray((sums[..., width:] - sums[..., :-width]) / width)


def _expand_windows(is_window_start: BoolArray, width: int, length: int) -> BoolArray:
    """Return a mask of the points covered by windows of `width` that start at `is_window_start`."""
    starts = np.zeros(length)
    starts[: len(is_window_start)] = is_window_start
    return np.asarray(np.convolve(starts, np.ones(width))[:length] > 0)
