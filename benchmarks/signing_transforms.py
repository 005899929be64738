"""Transforms that simulate unsteady, slow or padded signing."""

import zlib
from collections.abc import Callable
from functools import partial

import numpy as np

from signenrol.arrays import IntArray
from signenrol.signature.model import Signature
from tests import distortions

_PAUSE_S = 0.6


def add_path_noise(signature: Signature) -> Signature:
    """Return `signature` displaced by noise of a tenth of its radius, redrawn every 0.25 s."""
    knots = np.arange(0, np.ptp(signature.t) + 0.25, 0.25) + signature.t.min()
    radius = np.sqrt(signature.x.var() + signature.y.var())
    offsets = _create_rng(signature).normal(0, radius / 10, (2, len(knots)))
    dx, dy = (np.interp(signature.t, knots, offset) for offset in offsets)
    return signature.replace(x=signature.x + dx, y=signature.y + dy)


def add_pauses(signature: Signature, in_air: bool) -> Signature:
    """Return `signature` with three pauses: with the pen lifted if `in_air`, otherwise down."""
    pen_down = distortions.remove_hover(signature)
    pause_counts = np.arange(len(pen_down)) * 4 // len(pen_down)
    if in_air:
        return pen_down.replace(
            t=pen_down.t + 2 * _PAUSE_S * pause_counts, stroke=pen_down.stroke + pause_counts
        )
    return _hold_points(pen_down, np.flatnonzero(np.diff(pause_counts)), _PAUSE_S)


def append_stationary_pen(signature: Signature) -> Signature:
    """Return `signature` followed by 2 s of a slightly trembling, stationary pen."""
    pen_down = distortions.remove_hover(signature)
    return distortions.add_jitter(_hold_points(pen_down, np.array([len(pen_down) - 1]), 2.0), 0.003)


def append_loops(signature: Signature) -> Signature:
    """Return `signature` followed by 2 s of drifting, varying loops at 5 Hz."""
    pen_down = distortions.remove_hover(signature)
    radius = np.sqrt(pen_down.x.var() + pen_down.y.var())
    t, knots = np.arange(1, 201) / 100, np.linspace(0, 2, 11)
    rng = _create_rng(pen_down)
    frequency_hz, size = (np.interp(t, knots, rng.normal(m, m / 15, len(knots))) for m in (5, 0.3))
    loops = radius * (size * (np.exp(2j * np.pi * np.cumsum(frequency_hz) / 100) - 1) + 0.3 * t)
    extended = _hold_points(pen_down, np.array([len(pen_down) - 1]), 2.0)
    loops = np.append(np.zeros(len(pen_down)), loops)
    return extended.replace(x=extended.x + loops.real, y=extended.y + loops.imag)


def simulate_tracing(signature: Signature) -> Signature:
    """Return `signature` drawn at constant speed in three times its duration."""
    return distortions.scale_duration(distortions.make_speed_constant(signature), 3)


def _create_rng(signature: Signature) -> np.random.Generator:
    """Return a random generator seeded by `signature`."""
    return np.random.default_rng(zlib.crc32(signature.x.tobytes()))


def _hold_points(signature: Signature, indices: IntArray, duration_s: float) -> Signature:
    """Return `signature` with the pen stationary for `duration_s` at each of `indices`."""
    repeats = np.ones(len(signature), int)
    repeats[indices] += round(duration_s * 100)
    source_indices = np.repeat(np.arange(len(signature)), repeats)
    return signature.select_points(source_indices).replace(
        t=signature.t[source_indices] + (np.arange(len(source_indices)) - source_indices) / 100
    )


SLOW_SIGNING_TRANSFORMS: dict[str, Callable[[Signature], Signature]] = {
    "Twice as slow": partial(distortions.scale_duration, factor=2),
    "Traced evenly, three times as slow": simulate_tracing,
    "Three pauses of 0.6 s, pen down": partial(add_pauses, in_air=False),
    "Three pauses of 1.2 s, pen up": partial(add_pauses, in_air=True),
    "Pen left resting for 2 s": append_stationary_pen,
    "Loops added for 2 s": append_loops,
}
