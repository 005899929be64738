"""Conversion of a file's raw channels to stroke numbers, seconds, pressure and tilt.

`force` is the pressure in the file's own unit, before it is scaled to the range 0 to 1.
"""

from itertools import pairwise

import numpy as np

from signenrol.arrays import BoolArray, FloatArray, IntArray
from signenrol.formats.errors import AmbiguousFileError, FileError
from signenrol.formats.options import TimeUnit
from signenrol.signature.model import HOVER

# Fractions, Android's (which can exceed 1), and digitizers of 10 to 16 bits.
COMMON_MAX_PRESSURES = (1, 2, 1023, 2047, 4095, 8191, 16383, 32767, 65535)
_CONTACT_LEVEL = 100  # some .hwr files hold this while the pen touches, with ramps from 0
_CONTACT_FRACTION = 1 / 3  # of the points; measured pressure never stays at its peak so long
_PRESSURE_TOLERANCE = 1e-3  # of the maximum; accepts 1024 for 1023, and -1e-16 for 0

# In a file without stroke data, an interval is a pen-up if it exceeds both limits.
_MIN_PEN_UP_PERIODS = 3  # so that one or two dropped points do not split a stroke
_MIN_PEN_UP_S = 0.045  # lifting and lowering the pen takes longer

# Pens and fingers are sampled in this range. Its ratio is under 1000, so at most one unit fits.
_MIN_RATE_HZ, _MAX_RATE_HZ = 8, 2500
_PAUSE_QUANTILE = 0.9  # longer intervals may be pauses between strokes
_UNIX_TIME_RANGE_MS = 1e12, 1e13  # the years 2001 to 2286; unambiguous for current dates
_ROUNDED_TIME_COUNT = 10  # at most this many distinct times, each on at least as many points
_MAX_TIME_DECREASE_S = 0.25  # clock jitter is up to 25 ms; more means rows out of order

_UPRIGHT_DEGREES = 90
_UPRIGHT_RADIANS = 1.58  # rounded up


def is_pressure_measured(pen_down_force: FloatArray) -> bool:
    """Return False if `pen_down_force` is constant or only a contact flag."""
    non_zero = pen_down_force[pen_down_force != 0]
    if not len(non_zero) or np.ptp(non_zero) == 0:
        return False
    max_value = non_zero.max()
    return not (max_value == _CONTACT_LEVEL and np.mean(non_zero == max_value) >= _CONTACT_FRACTION)


def infer_max_pressure(force: FloatArray, candidates: tuple[int, ...]) -> int:
    """Return the smallest of `candidates` that covers every value of `force`."""
    for max_pressure in candidates:
        if force.max() <= max_pressure * (1 + _PRESSURE_TOLERANCE):
            return max_pressure
    raise AmbiguousFileError(
        f"The pressure reaches {force.max():g}, above the usual {candidates[-1]}, "
        "so full pressure is unknown",
        "pressure_max",
        {
            str(max_pressure): max_pressure
            for max_pressure in COMMON_MAX_PRESSURES
            if max_pressure >= force.max()
        },
    )


def normalise_pressure(force: FloatArray, max_pressure: float) -> FloatArray:
    """Return `force` as a fraction of `max_pressure`; raise `FileError` if it is out of range."""
    is_below_range = force < -max_pressure * _PRESSURE_TOLERANCE
    is_out_of_range = is_below_range | (force > max_pressure * (1 + _PRESSURE_TOLERANCE))
    if is_out_of_range.any():
        index = int(is_out_of_range.argmax())
        raise FileError(
            f"Point {index + 1} has pressure {force[index]:g}, outside 0 to {max_pressure:g}."
        )
    return np.clip(force / max_pressure, 0, 1)


def number_strokes(pen_down: BoolArray, starts: BoolArray | None = None) -> IntArray:
    """Return a stroke number for each run of `pen_down`, also splitting runs at `starts`."""
    is_stroke_start = ~np.r_[False, pen_down[:-1]]
    if starts is not None:
        is_stroke_start |= starts
    return np.where(pen_down, np.cumsum(pen_down & is_stroke_start) - 1, HOVER)


def find_changes(labels: FloatArray | IntArray) -> BoolArray:
    """Return a mask of the `labels` that differ from their predecessor."""
    return np.diff(labels, prepend=labels[:1]).astype(bool)


def infer_pen_down(count: int, force: FloatArray | None) -> BoolArray:
    """Return a mask of `count` points with positive `force`; all true if it is None or all zero."""
    return force > 0 if force is not None and force.any() else np.ones(count, dtype=bool)


def infer_strokes(count: int, force: FloatArray | None, seconds: FloatArray | None) -> IntArray:
    """Return stroke numbers for a file without any: zero `force` or a time gap ends a stroke."""
    pen_down = infer_pen_down(count, force)
    intervals = np.diff(seconds) if seconds is not None else np.empty(0)
    if not np.any(intervals > 0):
        return number_strokes(pen_down)
    min_gap_s = max(_MIN_PEN_UP_PERIODS * float(np.median(intervals[intervals > 0])), _MIN_PEN_UP_S)
    return number_strokes(pen_down, np.r_[False, intervals > min_gap_s])


def decode_button_states(button: FloatArray, zero_starts_stroke: bool) -> IntArray:
    """Return stroke numbers from `button`, whose odd values mean pen down.

    With `zero_starts_stroke`, as in SVC2004, 0 is also pen down and starts a stroke.
    """
    starts = (button == 0) & zero_starts_stroke
    return number_strokes(starts | (button % 2 == 1), starts)


def split_runs(labels: IntArray) -> list[slice]:
    """Return a slice for each run of equal `labels`, in order."""
    edges = [0, *np.flatnonzero(find_changes(labels)).tolist(), len(labels)]
    return [slice(start, stop) for start, stop in pairwise(edges) if stop > start]


def compute_elapsed_seconds(time: FloatArray, unit: TimeUnit) -> FloatArray:
    """Return `time`, which is in `unit`, as seconds from the first point."""
    seconds: FloatArray = (time - time[0]) / unit.per_second
    if (index := find_time_reversal(seconds)) is not None:
        raise FileError(
            f"Time runs backwards at point {index + 1}: the points are out of order, "
            "or belong to more than one signature."
        )
    return seconds


def count_rounded_times(time: FloatArray) -> int | None:
    """Return the number of distinct values in `time` if it is too few to be a clock, else None."""
    count = int(np.count_nonzero(np.diff(time))) + 1
    is_coarse = count <= _ROUNDED_TIME_COUNT and len(time) >= _ROUNDED_TIME_COUNT * count
    return count if is_coarse or count == 1 < len(time) else None


def has_mixed_time_units(time: FloatArray) -> bool:
    """Return whether `time` is stroke starts in ms plus offsets in s, as in Wacom's CSV."""
    return (
        _UNIX_TIME_RANGE_MS[0] < time[0] < _UNIX_TIME_RANGE_MS[1]
        and guess_time_unit(time) is TimeUnit.SECONDS
    )


def convert_mixed_time_units(time: FloatArray, stroke: IntArray) -> FloatArray:
    """Return seconds from the first point, for a `time` that `has_mixed_time_units`."""
    starts = np.maximum.accumulate(np.where(find_changes(stroke), np.arange(len(time)), 0))
    seconds: FloatArray = (time[starts] - time[0]) / 1000 + (time - time[starts])
    return seconds


def find_time_reversal(seconds: FloatArray) -> int | None:
    """Return the first index at which `seconds` decreases by more than clock jitter, or None."""
    indices = np.flatnonzero(np.diff(seconds) < -_MAX_TIME_DECREASE_S)
    return int(indices[0]) + 1 if len(indices) else None


def guess_time_unit(time: FloatArray) -> TimeUnit | None:
    """Return the unit in which `time` has a plausible sampling rate, or None."""
    intervals = np.diff(time)
    intervals = intervals[intervals > 0]
    if not len(intervals):
        return None
    period = intervals[intervals <= np.quantile(intervals, _PAUSE_QUANTILE, method="lower")].mean()
    plausible_units = (
        unit for unit in TimeUnit if _MIN_RATE_HZ <= unit.per_second / period <= _MAX_RATE_HZ
    )
    return next(plausible_units, None)


def infer_time_unit(time: FloatArray) -> TimeUnit:
    """Return the unit of `time`, or raise `AmbiguousFileError` if it cannot be inferred."""
    if len(time) == 1:
        return TimeUnit.SECONDS
    if np.all(np.diff(time) == 1):
        problem = "The time goes up by exactly 1, so it may only count the points"
    elif unit := guess_time_unit(time):
        return unit
    else:
        problem = "The file does not name its unit of time, and none gives a pen's sampling rate"
    raise AmbiguousFileError(
        problem, "time_unit", {candidate.name.lower(): candidate for candidate in TimeUnit}
    )


def convert_angles(
    azimuth: FloatArray, altitude: FloatArray
) -> tuple[FloatArray, FloatArray] | tuple[None, None]:
    """Return tilt x and y in degrees, or None for both if `altitude` is not a pen's.

    No pen writes at under nine degrees to the surface, so the largest altitude shows the unit.
    """
    max_value = np.abs(altitude).max()
    if not 0 < max_value <= 10 * _UPRIGHT_DEGREES:
        return None, None
    if max_value <= _UPRIGHT_RADIANS:  # as in browsers and iOS, whose azimuth starts at the x axis
        return compute_tilt(np.degrees(azimuth) + 90, np.degrees(altitude))
    units_per_degree = 10 if max_value > _UPRIGHT_DEGREES else 1
    return compute_tilt(azimuth / units_per_degree, altitude / units_per_degree)


def compute_tilt(azimuth: FloatArray, altitude: FloatArray) -> tuple[FloatArray, FloatArray]:
    """Return the tilt to the right and towards the signer, in degrees.

    `azimuth` is a compass bearing and `altitude` the angle above the surface, both in degrees.
    """
    bearing, elevation = np.radians(azimuth), np.radians(altitude)
    horizontal, vertical = np.cos(elevation), np.abs(np.sin(elevation))
    return (
        np.degrees(np.arctan2(horizontal * np.sin(bearing), vertical)),
        np.degrees(np.arctan2(-horizontal * np.cos(bearing), vertical)),
    )
