"""A signature's speed, acceleration, pressure and direction as functions of time."""

from dataclasses import dataclass

import numpy as np

from signenrol.arrays import BoolArray, FloatArray
from signenrol.signature.measurements import compute_acceleration
from signenrol.signature.preprocessing import ResampledSignature

_MAX_PLOTTED_POINTS = 2000  # 20 s at 100 Hz
_BUCKET_COUNT = 300  # Each is about one line width wide.
_HALF_TURN_DEGREES = 180.0


@dataclass(frozen=True, eq=False, repr=False)
class TimeCurve:
    """`values` at the times `t` (s), with a NaN at each gap."""

    t: FloatArray
    values: FloatArray

    @classmethod
    def from_signature(
        cls, resampled: ResampledSignature, values: FloatArray, max_step: float = np.inf
    ) -> TimeCurve:
        """Return `values` over time, with a gap at each pen lift and each step above `max_step`."""
        is_gap = (np.diff(resampled.stroke) != 0) | (np.abs(np.diff(values)) > max_step)
        return cls.from_gaps(resampled.t, values, is_gap)

    @classmethod
    def from_gaps(cls, t: FloatArray, values: FloatArray, is_gap: BoolArray) -> TimeCurve:
        """Return a curve with a gap between each two consecutive values where `is_gap` is true."""
        gap_indices = np.flatnonzero(is_gap) + 1
        return cls(
            np.insert(t, gap_indices, t[gap_indices]), np.insert(values, gap_indices, np.nan)
        )

    @property
    def max_value(self) -> float:
        """The greatest value, ignoring gaps."""
        return float(np.nanmax(self.values))

    def get_value_at(self, seconds: float) -> float:
        """Return the last value at or before `seconds`."""
        index = int(np.searchsorted(self.t, seconds, "right")) - 1
        return float(self.values[max(index, 0)])

    def downsample_range(self, start: float, stop: float) -> tuple[FloatArray, FloatArray]:
        """Return the times and values from `start` to `stop` (s).

        A long range is reduced to the minimum and maximum of each bucket, which keeps every peak.
        """
        first, last = np.searchsorted(self.t, [start, stop])
        visible = slice(max(first - 1, 0), last + 1)
        t, values = self.t[visible], self.values[visible]
        if len(t) <= _MAX_PLOTTED_POINTS:
            return t, values
        starts = np.linspace(t[0], t[-1], _BUCKET_COUNT, endpoint=False)
        edges = np.searchsorted(t, starts)
        extremes = np.column_stack(
            [np.fmin.reduceat(values, edges), np.fmax.reduceat(values, edges)]
        )
        extremes[np.diff(edges, append=len(t)) == 0] = np.nan  # buckets with no points
        return np.repeat(starts, 2), extremes.ravel()


def compute_speed_curve(resampled: ResampledSignature) -> TimeCurve:
    """Return the pen's speed, in the length unit of `resampled` per second."""
    return TimeCurve.from_signature(resampled, resampled.speed)


def compute_acceleration_curve(resampled: ResampledSignature) -> TimeCurve:
    """Return the magnitude of the pen's acceleration, in the length unit of `resampled` per s²."""
    return TimeCurve.from_signature(resampled, compute_acceleration(resampled))


def compute_pressure_curve(resampled: ResampledSignature) -> TimeCurve | None:
    """Return the pressure in per cent of the tablet's range, or None if it was not recorded."""
    if resampled.pressure is None:
        return None
    return TimeCurve.from_signature(resampled, 100 * resampled.pressure)


def compute_direction_curve(resampled: ResampledSignature) -> TimeCurve:
    """Return the direction of travel in degrees: 0 is right and 90 is up."""
    is_same_stroke = np.diff(resampled.stroke) == 0
    steps = (np.diff(resampled.x) * is_same_stroke, -np.diff(resampled.y) * is_same_stroke)
    dx, dy = (np.append(0, step) + np.append(step, 0) for step in steps)
    return TimeCurve.from_signature(resampled, np.degrees(np.arctan2(dy, dx)), _HALF_TURN_DEGREES)
