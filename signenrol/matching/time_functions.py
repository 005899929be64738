"""The time functions of a signature: position, direction, speed, acceleration, jerk, pressure."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from signenrol.arrays import BoolArray, Float32Array, FloatArray, IntArray
from signenrol.compiled import compiled
from signenrol.matching import columns
from signenrol.matching.filters import (
    build_derivative_kernel,
    compute_derivative,
    compute_masked_mean,
    compute_moving_average,
    compute_norms,
)
from signenrol.signature.preprocessing import ResampledSignature

PEN_UP = -1

_DIRECTION_WEIGHT = math.sqrt(2)  # gives cosine and sine a variance of about 1, like x and y
# Fractions of the mean speed, which keep the functions finite where the pen rests.
_DIRECTION_SPEED_FLOOR = 0.1
_LOG_SPEED_OFFSET = 0.2
_ANGULAR_SPEED_OFFSET = 0.3
_COARSE_SMOOTHING_FACTOR = 2.0  # removes digitizer noise and keeps the main oscillation
_COMPRESSION_SCALE = 4.0  # z-scores grow like a square root above this
_STD_PER_MEAN_DEVIATION = 1.25  # of a normal distribution

# In units of the time scale, so that slow and fast signers get the same relative resolution.
_GAP_LENGTH = 5.0  # constant, so that neither a pause nor a late pen-up changes it
_SMOOTHING_STD = 0.75  # of the Gaussian kernel
_TREND_RADIUS = 10.0  # about one letter
_REFERENCE_ACCELERATION_RATIO = 0.24  # coarse; this value defines the time scale
_TIME_SCALE_RANGE = (0.7, 6.0)  # points

_MAX_GAP_ROW_COUNT = 2000  # of all gaps together; bounds the memory for thousands of strokes
_PRESSURE_LEVELS = 256


@dataclass(frozen=True, eq=False, repr=False)
class TimeFunctions:
    """The time functions of all strokes, with pen-up gaps interpolated.

    Signers join two strokes one day and separate them the next. Interpolation makes both cases
    similar, and tablets that report hovering need no special handling.
    """

    values: Float32Array  # one row for each point, in the order of `columns`
    point_indices: IntArray  # the resampled point of each row, or PEN_UP
    time_scale: float
    acceleration_ratio: float  # mean acceleration over mean speed, per point
    jerk_ratio: float  # mean jerk over mean acceleration
    coarse_acceleration_ratio: float  # the same with coarse smoothing
    coarse_jerk_ratio: float

    @classmethod
    def from_signature(cls, signature: ResampledSignature, time_scale: float) -> TimeFunctions:
        """Return the time functions of the normalised `signature`. `time_scale` is in points."""
        pressure = np.zeros(len(signature)) if signature.pressure is None else signature.pressure
        channels = np.array([signature.x, signature.y, _compute_ranks(pressure), pressure])
        channels, point_indices = _interpolate_gaps(channels, signature.stroke, time_scale)
        pen_down = point_indices != PEN_UP
        values, acceleration_ratio, jerk_ratio = _compute_time_functions(
            channels, pen_down, time_scale
        )
        coarse_ratios = _compute_coarse_ratios(channels, pen_down, time_scale)
        return cls(
            values, point_indices, time_scale, acceleration_ratio, jerk_ratio, *coarse_ratios
        )


def estimate_time_scale(signatures: Sequence[ResampledSignature]) -> float:
    """Return the signer's unit of time in points: about 1, and larger for slow `signatures`."""
    # Fixed-point iteration from strong smoothing, so that noise is not mistaken for speed.
    time_scale = 2.0
    for _ in range(3):
        ratios = []
        for signature in signatures:
            positions = np.array([signature.x, signature.y])
            positions, _ = _interpolate_gaps(positions, signature.stroke, time_scale)
            all_rows = np.ones(positions.shape[1], np.bool_)
            ratios.append(_compute_coarse_ratios(positions, all_rows, time_scale)[0])
        estimate = _REFERENCE_ACCELERATION_RATIO / np.median(ratios)
        time_scale = float(np.clip(estimate, *_TIME_SCALE_RANGE))
    return time_scale


@compiled
def _compute_ranks(pressure: FloatArray) -> FloatArray:
    """Return the quantile rank of each value of `pressure`, from 0 to 1."""
    cumulative = np.zeros(_PRESSURE_LEVELS + 2)
    for value in pressure:
        cumulative[int(value * _PRESSURE_LEVELS) + 1] += 1 / len(pressure)
    for level in range(1, len(cumulative)):
        cumulative[level] += cumulative[level - 1]
    ranks = np.empty(len(pressure))
    for i in range(len(pressure)):
        level = int(pressure[i] * _PRESSURE_LEVELS)
        ranks[i] = (cumulative[level] + cumulative[level + 1]) / 2
    return ranks


@compiled
def _interpolate_gaps(
    channels: FloatArray, stroke: IntArray, time_scale: float
) -> tuple[FloatArray, IntArray]:
    """Return `channels` with smoothstep points between strokes, and each row's point index."""
    gap_count = stroke[-1]
    gap_length = min(round(_GAP_LENGTH * time_scale), _MAX_GAP_ROW_COUNT // max(gap_count, 1))
    point_indices = np.full(len(stroke) + gap_count * gap_length, PEN_UP)
    interpolated = np.empty((len(channels), len(point_indices)))
    for i in range(len(stroke)):
        row = i + stroke[i] * gap_length
        point_indices[row] = i
        for channel in range(len(channels)):
            end = interpolated[channel, row] = channels[channel, i]
            if i and stroke[i] != stroke[i - 1]:
                for k in range(1, gap_length + 1):
                    fraction = k / (gap_length + 1)
                    offset = (
                        (channels[channel, i - 1] - end) * fraction * fraction * (3 - 2 * fraction)
                    )
                    interpolated[channel, row - k] = end + offset
    return interpolated, point_indices


@compiled
def _compute_time_functions(
    channels: FloatArray, pen_down: BoolArray, time_scale: float
) -> tuple[Float32Array, float, float]:
    """Return the table, the acceleration ratio and the jerk ratio of `TimeFunctions`.

    The rows of `channels` are x, y, pressure rank and pressure.
    """
    x, y, rank, pressure = channels[0], channels[1], channels[2], channels[3]
    fine_kernel = build_derivative_kernel(_SMOOTHING_STD * time_scale)
    coarse_kernel = build_derivative_kernel(_COARSE_SMOOTHING_FACTOR * _SMOOTHING_STD * time_scale)
    vx, vy = compute_derivative(x, fine_kernel), compute_derivative(y, fine_kernel)
    ax, ay = compute_derivative(vx, fine_kernel), compute_derivative(vy, fine_kernel)
    jx, jy = compute_derivative(ax, fine_kernel), compute_derivative(ay, fine_kernel)
    speed, acceleration, jerk = compute_norms(vx, vy), compute_norms(ax, ay), compute_norms(jx, jy)
    tangential, rank_derivative = (
        compute_derivative(speed, fine_kernel),
        compute_derivative(rank, fine_kernel),
    )
    rank_second_derivative, coarse_rank_derivative = (
        compute_derivative(rank_derivative, fine_kernel),
        compute_derivative(rank, coarse_kernel),
    )
    radius = int(_TREND_RADIUS * time_scale)
    trend_x = compute_moving_average(compute_moving_average(x, radius), radius)
    trend_y = compute_moving_average(compute_moving_average(y, radius), radius)
    mean_speed = compute_masked_mean(speed, pen_down)

    table = np.empty((columns.COLUMN_COUNT, len(x)), np.float32)
    for i in range(len(x)):
        floored_speed = math.sqrt(speed[i] ** 2 + (_DIRECTION_SPEED_FLOOR * mean_speed) ** 2)
        cos, sin = vx[i] / floored_speed, vy[i] / floored_speed
        normal = cos * ay[i] - sin * ax[i]
        table[columns.LOCAL_X, i], table[columns.LOCAL_Y, i] = x[i] - trend_x[i], y[i] - trend_y[i]
        table[columns.COS, i] = _DIRECTION_WEIGHT * cos
        table[columns.SIN, i] = _DIRECTION_WEIGHT * sin
        table[columns.SPEED, i] = math.log(speed[i] / mean_speed + _LOG_SPEED_OFFSET)
        table[columns.TANGENTIAL_ACCELERATION, i] = tangential[i]
        table[columns.NORMAL_ACCELERATION, i] = normal
        table[columns.HORIZONTAL_SPEED, i], table[columns.VERTICAL_SPEED, i] = vx[i], vy[i]
        offset_speed = speed[i] + _ANGULAR_SPEED_OFFSET * mean_speed
        table[columns.ANGULAR_VELOCITY, i] = normal / offset_speed
        table[columns.ACCELERATION, i] = acceleration[i]
        table[columns.HORIZONTAL_ACCELERATION, i] = ax[i]
        table[columns.VERTICAL_ACCELERATION, i] = ay[i]
        table[columns.TANGENTIAL_JERK, i] = cos * jx[i] + sin * jy[i]
        table[columns.NORMAL_JERK, i] = cos * jy[i] - sin * jx[i]
        table[columns.JERK, i], table[columns.VERTICAL_JERK, i] = jerk[i], jy[i]
        table[columns.X, i], table[columns.Y, i] = x[i], y[i]
        table[columns.PRESSURE_RANK, i], table[columns.PRESSURE_DERIVATIVE, i] = (
            rank[i],
            rank_derivative[i],
        )
        table[columns.COARSE_PRESSURE_DERIVATIVE, i] = coarse_rank_derivative[i]
        table[columns.PRESSURE_SECOND_DERIVATIVE, i] = rank_second_derivative[i]
        table[columns.ABSOLUTE_PRESSURE, i] = pressure[i]

    values = np.empty((len(x), columns.COLUMN_COUNT), np.float32)
    for column in range(columns.COLUMN_COUNT):
        if column not in (columns.COS, columns.SIN, columns.SPEED, columns.ABSOLUTE_PRESSURE):
            _standardise_values(table[column], pen_down)
        for i in range(len(x)):
            values[i, column] = table[column, i]
    mean_acceleration = compute_masked_mean(acceleration, pen_down)
    jerk_ratio = compute_masked_mean(jerk, pen_down) / mean_acceleration
    return values, mean_acceleration / mean_speed, jerk_ratio


@compiled
def _compute_coarse_ratios(
    channels: FloatArray, mask: BoolArray, time_scale: float
) -> tuple[float, float]:
    """Return the coarse acceleration and jerk ratios of the x and y in `channels`, over `mask`."""
    kernel = build_derivative_kernel(_COARSE_SMOOTHING_FACTOR * _SMOOTHING_STD * time_scale)
    x, y, means = channels[0], channels[1], np.empty(3)
    for order in range(3):
        x, y = compute_derivative(x, kernel), compute_derivative(y, kernel)
        means[order] = compute_masked_mean(compute_norms(x, y), mask)
    return means[1] / means[0], means[2] / means[1]


@compiled
def _standardise_values(values: Float32Array, pen_down: BoolArray) -> None:
    """Convert `values` to compressed z-scores in place, with statistics that a spike cannot set."""
    total = count = deviation = np.float32(0)
    for i in range(len(values)):
        total += values[i] * np.float32(pen_down[i])
        count += np.float32(pen_down[i])
    mean = total / count
    for i in range(len(values)):
        deviation += abs(values[i] - mean) * np.float32(pen_down[i])
    scale = np.float32(1 / max(float(_STD_PER_MEAN_DEVIATION * deviation / count), 1e-6))
    for i in range(len(values)):
        z = (values[i] - mean) * scale
        values[i] = z / np.sqrt(np.float32(1) + abs(z) / np.float32(_COMPRESSION_SCALE))
