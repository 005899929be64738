"""Numba kernels that smooth, differentiate and average evenly sampled values."""

import math

import numpy as np

from signenrol.arrays import BoolArray, FloatArray
from signenrol.compiled import compiled


@compiled
def build_derivative_kernel(smoothing: float) -> FloatArray:
    """Return the positive half of a Gaussian derivative, scaled so that a ramp gives its slope."""
    kernel = np.empty(int(3 * smoothing) + 1)
    slope = 0.0
    for k in range(len(kernel)):
        kernel[k] = k * math.exp(-0.5 * (k / smoothing) ** 2)
        slope += 2 * k * kernel[k]
    for k in range(len(kernel)):
        kernel[k] /= slope
    return kernel


@compiled
def compute_derivative(values: FloatArray, kernel: FloatArray) -> FloatArray:
    """Return the derivative of `values` per point, smoothed with `kernel`."""
    count, radius = len(values), len(kernel) - 1
    padded = np.empty(count + 2 * radius)
    for i in range(radius):
        padded[i], padded[count + radius + i] = values[0], values[-1]
    interior = padded[radius:]
    for i in range(count):
        interior[i] = values[i]
    derivative = np.zeros(count)
    for k in range(1, radius + 1):
        # Slices spare Numba's check for negative indices, which would prevent vectorisation.
        after, before, weight = padded[radius + k :], padded[radius - k :], kernel[k]
        for i in range(count):
            derivative[i] += weight * (after[i] - before[i])
    return derivative


@compiled
def compute_moving_average(values: FloatArray, radius: int) -> FloatArray:
    """Return the mean of `values` within `radius` points, over a shorter window at the ends."""
    cumulative = np.empty(len(values) + 1)
    cumulative[0] = total = 0.0
    for i in range(len(values)):
        total += values[i]
        cumulative[i + 1] = total
    averages = np.empty(len(values))
    for i in range(len(values)):
        start, end = np.uint64(max(i - radius, 0)), np.uint64(min(i + radius + 1, len(values)))
        averages[i] = (cumulative[end] - cumulative[start]) / (end - start)
    return averages


@compiled
def compute_norms(x: FloatArray, y: FloatArray) -> FloatArray:
    """Return the length of each vector."""
    norms = np.empty(len(x))
    for i in range(len(x)):
        norms[i] = math.sqrt(x[i] ** 2 + y[i] ** 2)
    return norms


@compiled
def compute_arc_lengths(x: FloatArray, y: FloatArray) -> FloatArray:
    """Return the length of the polyline from its start to each point."""
    arc_lengths = np.zeros(len(x))
    length = 0.0
    for i in range(1, len(x)):
        length += math.sqrt((x[i] - x[i - 1]) ** 2 + (y[i] - y[i - 1]) ** 2)
        arc_lengths[i] = length
    return arc_lengths


@compiled
def compute_masked_mean(values: FloatArray, mask: BoolArray) -> float:
    """Return the mean of the `values` where `mask` is true, offset so that it can be a divisor."""
    total, count = 1e-9, 0
    for i in range(len(values)):
        total += values[i] * mask[i]
        count += mask[i]
    return total / count
