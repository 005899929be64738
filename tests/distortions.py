"""Transformations that simulate another tablet, a capture artefact or a presentation attack."""

import zlib

import numpy as np

from signenrol.arrays import FloatArray, IntArray
from signenrol.errors import UnusableSignatureError
from signenrol.signature.acquisition import AcquisitionFailure
from signenrol.signature.model import HOVER, Signature

_WINDOWS_TICK_S = 0.015625
_HOVER_PERIOD_S = 0.01


def translate_signature(signature: Signature, dx: float, dy: float) -> Signature:
    """Return `signature` translated by `dx` and `dy`."""
    return signature.replace(x=signature.x + dx, y=signature.y + dy, area=None)


def scale_signature(
    signature: Signature, x_factor: float, y_factor: float | None = None
) -> Signature:
    """Return `signature` scaled on each axis. `y_factor` defaults to `x_factor`."""
    y_factor = x_factor if y_factor is None else y_factor
    return signature.replace(x=signature.x * x_factor, y=signature.y * y_factor, area=None)


def rotate_signature(signature: Signature, degrees: float) -> Signature:
    """Return `signature` rotated clockwise about its centroid by `degrees`."""
    points = signature.x + 1j * signature.y
    points = points.mean() + (points - points.mean()) * np.exp(1j * np.radians(degrees))
    return signature.replace(x=points.real, y=points.imag, area=None)


def add_jitter(signature: Signature, relative_std: float, seed: int = 0) -> Signature:
    """Return `signature` with Gaussian noise on x and y; `relative_std` is in RMS radii."""
    radius = np.sqrt(signature.x.var() + signature.y.var())
    dx, dy = np.random.default_rng(seed).normal(0, relative_std * radius, (2, len(signature)))
    return signature.replace(x=signature.x + dx, y=signature.y + dy, area=None)


def scale_duration(signature: Signature, factor: float) -> Signature:
    """Return `signature` with its duration multiplied by `factor`."""
    t = _require_timestamps(signature)
    return signature.replace(t=t[0] + (t - t[0]) * factor, stamps=None)


def quantise_timestamps(signature: Signature) -> Signature:
    """Return `signature` with whole-millisecond timestamps from a 64 Hz clock, as on Windows."""
    ticks = np.floor(_require_timestamps(signature) / _WINDOWS_TICK_S)
    return signature.replace(t=np.round(ticks * _WINDOWS_TICK_S, 3), stamps=None)


def change_sampling_rate(signature: Signature, rate_hz: float) -> Signature:
    """Return `signature` with each stroke and hover run sampled at `rate_hz`."""
    t = np.maximum.accumulate(_require_timestamps(signature))
    positions = []
    for run in _split_runs(signature):
        target_times = np.arange(t[run[0]], t[run[-1]] + 1e-6, 1 / rate_hz)
        positions.append(np.interp(target_times, t[run], run))
    return _interpolate_points(signature.replace(t=t), np.concatenate(positions))


def make_speed_constant(signature: Signature) -> Signature:
    """Return `signature` with the same shape and duration, and constant speed in each stroke."""
    positions = []
    for run in _split_runs(signature):
        steps = np.hypot(np.diff(signature.x[run]), np.diff(signature.y[run]))
        arc_length = np.append(0.0, np.cumsum(steps))
        positions.append(np.interp(np.linspace(0, arc_length[-1], len(run)), arc_length, run))
    return _interpolate_points(signature, np.concatenate(positions)).replace(t=signature.t)


def add_hover(signature: Signature) -> Signature:
    """Return `signature` with hover points on a straight line between its strokes."""
    pen_down_points = remove_hover(signature)
    t = _require_timestamps(pen_down_points)
    hover_positions = [
        np.linspace(i, i + 1, max(round((t[i + 1] - t[i]) / _HOVER_PERIOD_S), 1) + 1)[1:-1]
        for i in np.flatnonzero(np.diff(pen_down_points.stroke))
    ]
    positions = np.sort(np.concatenate([np.arange(len(pen_down_points)), *hover_positions]))
    hovering = positions % 1 > 0
    result = _interpolate_points(pen_down_points, positions)
    pressure = None if result.pressure is None else np.where(hovering, 0.0, result.pressure)
    return result.replace(stroke=np.where(hovering, HOVER, result.stroke), pressure=pressure)


def remove_hover(signature: Signature) -> Signature:
    """Return only the pen-down points of `signature`."""
    return signature.select_points(signature.pen_down)


def remove_pressure(signature: Signature) -> Signature:
    """Return `signature` without pressure and tilt."""
    return signature.replace(pressure=None, tilt_x=None, tilt_y=None)


def apply_pressure_curve(signature: Signature, exponent: float) -> Signature:
    """Return `signature` with its pressure raised to `exponent`; below 1 is a softer tip."""
    if signature.pressure is None:
        return signature
    return signature.replace(pressure=signature.pressure**exponent)


def add_stray_dot(signature: Signature) -> Signature:
    """Return `signature` with a tap about one width away, 0.6 s before or after it."""
    rng = _create_rng(signature)
    index, direction = (0, -1) if rng.random() < 0.5 else (len(signature) - 1, 1)
    indices = np.sort(np.r_[np.arange(len(signature)), [index] * 4])
    result, dot = signature.select_points(indices), slice(4) if index == 0 else slice(-4, None)
    x, y, t = result.x.copy(), result.y.copy(), _require_timestamps(result).copy()
    stroke = np.where(result.pen_down, result.stroke + 1, HOVER)
    width, angle = max(np.ptp(x), np.ptp(y)), rng.uniform(0, 2 * np.pi)
    x[dot] = x.mean() + width * (np.cos(angle) + rng.normal(0, 0.002, 4))
    y[dot] = y.mean() + width * (np.sin(angle) + rng.normal(0, 0.002, 4))
    t[dot] += 0.6 * direction + 0.01 * np.arange(4)
    stroke[dot] = 0 if index == 0 else stroke.max() + 1
    return result.replace(x=x, y=y, t=t, stroke=stroke, stamps=None, area=None)


def insert_pause(signature: Signature, pause_s: float = 3.0) -> Signature:
    """Return `signature` with `pause_s` more seconds before a stroke other than the first."""
    starts = [run[0] for run in _split_runs(signature) if signature.pen_down[run[0]]][1:]
    if not starts:
        return signature
    is_shifted = np.arange(len(signature)) >= _create_rng(signature).choice(starts)
    return signature.replace(t=_require_timestamps(signature) + pause_s * is_shifted, stamps=None)


def delay_pen_up(signature: Signature) -> Signature:
    """Return `signature` with each stroke's last point repeated until 10 ms before the next."""
    signature = remove_hover(signature)
    t = _require_timestamps(signature)
    is_stroke_end = np.diff(signature.stroke, append=signature.stroke[-1]) != 0
    periods = (np.diff(t, append=t[-1]) / _HOVER_PERIOD_S + 1e-6).astype(int)
    counts = np.where(is_stroke_end, np.maximum(periods, 1), 1)
    indices = np.repeat(np.arange(len(signature)), counts)
    delays = _HOVER_PERIOD_S * (np.arange(len(indices)) - np.searchsorted(indices, indices))
    return signature.select_points(indices).replace(t=t[indices] + delays, stamps=None)


def delay_pen_up_at_random(signature: Signature) -> Signature:
    """Return `signature` after `delay_pen_up` with a probability of one half, else unchanged."""
    return delay_pen_up(signature) if _create_rng(signature).random() < 0.5 else signature


def round_positions(signature: Signature, pixel_count: int = 300) -> Signature:
    """Return `signature` on a grid with `pixel_count` steps across its longer side."""
    step = max(np.ptp(signature.x), np.ptp(signature.y)) / pixel_count
    x, y = np.round(signature.x / step) * step, np.round(signature.y / step) * step
    return signature.replace(x=x, y=y, area=None)


def warp_timestamps(signature: Signature, fraction: float) -> Signature:
    """Return `signature` with its times shifted by a sine wave of `fraction` of its duration."""
    rng, t = _create_rng(signature), _require_timestamps(signature)
    phases = 2 * np.pi * (rng.uniform(0.5, 3) * (t - t[0]) / np.ptp(t) + rng.random())
    return signature.replace(t=t + fraction * np.ptp(t) * np.sin(phases), stamps=None)


def _create_rng(signature: Signature) -> np.random.Generator:
    """Return a generator seeded by `signature`, so that a transform is repeatable."""
    return np.random.default_rng(zlib.crc32(signature.x.tobytes()))


def _require_timestamps(signature: Signature) -> FloatArray:
    if signature.t is None:
        raise UnusableSignatureError(AcquisitionFailure.NO_TIME.message)
    return signature.t


def _split_runs(signature: Signature) -> list[IntArray]:
    return np.split(np.arange(len(signature)), np.flatnonzero(np.diff(signature.stroke)) + 1)


def _interpolate_points(signature: Signature, positions: FloatArray) -> Signature:
    """Return `signature` interpolated at the fractional point indices `positions`."""
    indices = np.arange(len(signature))
    channels = {
        name: np.interp(positions, indices, values)
        for name in ("x", "y", "t", "pressure", "tilt_x", "tilt_y")
        if (values := getattr(signature, name)) is not None
    }
    return signature.replace(
        stroke=signature.stroke[positions.astype(int)], stamps=None, **channels
    )
