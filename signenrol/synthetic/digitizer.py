"""A simulated digitizer, which samples a motor plan as a `Signature`."""

from itertools import pairwise

import numpy as np
from numpy.random import Generator

from signenrol.arrays import FloatArray
from signenrol.signature.model import HOVER, Signature
from signenrol.synthetic.motor_model import (
    ComplexPoints,
    MotorPlan,
    compute_arc_progress,
    compute_displacement,
)

SYNTHETIC_DEVICE = "Synthetic tablet"
_MARGIN_MM = 10.0  # between the ink and the top left corner
_RESOLUTION_MM = 0.005  # 5080 lines per inch
_PRESSURE_LEVELS = 2047
_PRESSURE_RISE_S, _PRESSURE_FALL_S = 0.02, 0.03  # time constants
_TREMOR_HZ = (6.0, 11.0)  # the band of physiological tremor
_TILT_PER_MM = 0.08  # degrees; tilt decreases towards the wrist
_BLOCK_SIZE = 1024  # points computed together, which keeps the cost linear in duration


def record_signature(plan: MotorPlan, rng: Generator, rate_hz: float) -> Signature:
    """Return `plan` sampled at `rate_hz`, in millimetres, with hover points between strokes."""
    arrival_times = np.cumsum(plan.durations_s) - plan.durations_s[0]
    t = np.arange(int(arrival_times[-1] * rate_hz) + 1) / rate_hz
    target_indices = np.minimum(
        np.searchsorted(arrival_times, t, side="right"), len(arrival_times) - 1
    )
    pen_down = ~plan.pen_up[target_indices]
    stroke = np.cumsum(np.diff(pen_down, prepend=False) & pen_down) - 1

    points = _compute_trajectory(plan, t, arrival_times) + plan.tremor * _generate_tremor(rng, t)
    points = points.real * plan.aspect_ratio + points.imag * (plan.slant + 1j)
    points = np.conj(points * plan.size_mm * np.exp(1j * plan.baseline_angle))
    points += complex(_MARGIN_MM - points.real.min(), _MARGIN_MM - points.imag.min())
    tilt = plan.tilt - _TILT_PER_MM * (points - points.mean())
    return Signature(
        x=np.round(points.real / _RESOLUTION_MM) * _RESOLUTION_MM,
        y=np.round(points.imag / _RESOLUTION_MM) * _RESOLUTION_MM,
        t=t,
        stroke=np.where(pen_down, stroke, HOVER),
        pressure=_compute_pressure(plan, t, arrival_times) * pen_down,
        device=SYNTHETIC_DEVICE,
        tilt_x=np.round(tilt.real),
        tilt_y=np.round(tilt.imag),
        details={"unit": "mm"},
    )


def _compute_trajectory(plan: MotorPlan, t: FloatArray, arrival_times: FloatArray) -> ComplexPoints:
    """Return the pen position at the times `t`, in x-heights."""
    chords = np.diff(plan.targets, prepend=plan.targets[0])
    median_times = arrival_times - plan.durations_s / 2
    # A pen-up move overlaps less, or it would distort the ends of the adjacent strokes.
    profile_widths = plan.durations_s * plan.overlap * np.where(plan.pen_up, 0.5, 1)
    blocks = []
    for start, stop in pairwise([*range(0, len(t), _BLOCK_SIZE), len(t)]):
        completed = median_times + 12 * profile_widths < t[start]
        active = ~completed & (median_times - 4 * profile_widths < t[stop - 1])
        progress = compute_arc_progress(t[start:stop], median_times[active], profile_widths[active])
        displacement = compute_displacement(chords[active], plan.turns[active], progress)
        blocks.append(chords[completed].sum() + displacement)
    return np.concatenate(blocks)


def _generate_tremor(rng: Generator, t: FloatArray) -> ComplexPoints:
    """Return the sum of four circular oscillations, two in each direction, at the times `t`."""
    frequencies_hz = rng.uniform(*_TREMOR_HZ, (4, 1)) * [[1], [-1], [1], [-1]]
    return np.asarray(
        np.exp(2j * np.pi * (frequencies_hz * t + rng.random((4, 1)))).sum(axis=0) / 2
    )


def _compute_pressure(plan: MotorPlan, t: FloatArray, arrival_times: FloatArray) -> FloatArray:
    """Return the quantised pressure at the times `t`, with a ramp at each end of a stroke."""
    pen_down_times = arrival_times[plan.pen_up]
    pen_up_times = arrival_times[np.roll(plan.pen_up, -1)]
    stroke = np.searchsorted(pen_down_times, t, side="right") - 1
    rise = 1 - 0.8 * np.exp((pen_down_times[stroke] - t) / _PRESSURE_RISE_S)
    fall = 1 - 0.85 * np.exp(np.minimum(t - pen_up_times[stroke], 0) / _PRESSURE_FALL_S)
    pressure = np.interp(t, arrival_times - plan.durations_s / 3, plan.pressures) * rise * fall
    return np.round(np.clip(pressure, 0.02, 1) * _PRESSURE_LEVELS) / _PRESSURE_LEVELS
