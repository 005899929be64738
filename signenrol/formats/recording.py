"""The intermediate result of every reader, and its conversion to a `Signature`."""

from dataclasses import dataclass, field

import numpy as np

from signenrol.arrays import FloatArray, IntArray
from signenrol.formats.channels import (
    COMMON_MAX_PRESSURES,
    compute_elapsed_seconds,
    convert_mixed_time_units,
    count_rounded_times,
    has_mixed_time_units,
    infer_max_pressure,
    infer_strokes,
    infer_time_unit,
    is_pressure_measured,
    normalise_pressure,
)
from signenrol.formats.errors import AmbiguousFileError, FileError
from signenrol.formats.options import ReadOptions, TimeUnit, YAxis
from signenrol.formats.pressure_range import ASSUMED_RANGE_KEY, GIVEN_RANGE_KEY
from signenrol.signature.model import HOVER, Signature

ASSUMED_PREFIX = "assumed"  # starts the key of each detail that was inferred


@dataclass(frozen=True)
class Recording:
    """Channels in the file's own units. None means that the file does not specify the value."""

    format: str
    x: FloatArray
    y: FloatArray
    y_axis: YAxis = YAxis.DOWN
    length_unit: str | None = None
    time: FloatArray | None = None
    time_unit: TimeUnit | None = None
    stroke: IntArray | None = None
    force: FloatArray | None = None  # pressure in the file's unit, before scaling to 0 to 1
    max_force: float | None = None
    max_force_candidates: tuple[int, ...] = COMMON_MAX_PRESSURES
    tilt_x: FloatArray | None = None
    tilt_y: FloatArray | None = None
    details: dict[str, str] = field(default_factory=dict)


def build_signature(recording: Recording, options: ReadOptions) -> Signature:
    """Return `recording` as a signature, using `options`.

    Assumptions are listed in its `details`.
    """
    if not len(recording.x):
        raise FileError("The file holds no points.")
    details = {"format": recording.format} | recording.details
    if recording.length_unit:
        details["unit"] = recording.length_unit
    t = _convert_time(recording, options, details)
    stroke = recording.stroke
    if stroke is None:
        stroke = infer_strokes(len(recording.x), recording.force, t)
    # Programs write zeros for a pen that does not measure tilt.
    has_tilt = any(tilt is not None and tilt.any() for tilt in (recording.tilt_x, recording.tilt_y))
    return Signature(
        x=recording.x,
        y=0.0 - recording.y if (options.y_axis or recording.y_axis) is YAxis.UP else recording.y,
        t=t,
        stroke=stroke,
        pressure=_convert_pressure(recording, stroke, options, details),
        tilt_x=recording.tilt_x if has_tilt else None,
        tilt_y=recording.tilt_y if has_tilt else None,
        details=details,
    )


def _convert_time(
    recording: Recording, options: ReadOptions, details: dict[str, str]
) -> FloatArray | None:
    """Return the times in seconds, or None. An inferred unit is added to `details`."""
    time = recording.time
    if time is None or (distinct_count := count_rounded_times(time)):
        if options.rate:
            return np.arange(len(recording.x)) / options.rate
        if time is None or not time.any():
            return None
        problem = (
            "All times are equal"
            if distinct_count == 1
            else f"The {len(time):,} points have only {distinct_count} different times"
        )
        raise AmbiguousFileError(
            f"{problem}, so a spreadsheet may have rounded them. Use the original file, or give "
            "the sampling rate",
            "rate",
        )
    unit = recording.time_unit or options.time_unit
    if unit is None and recording.stroke is not None and has_mixed_time_units(time):
        time, unit = convert_mixed_time_units(time, recording.stroke), TimeUnit.SECONDS
        details[f"{ASSUMED_PREFIX} time unit"] = "ms for the start of a stroke, and s within it"
    elif unit is None:
        unit = infer_time_unit(time)
        details[f"{ASSUMED_PREFIX} time unit"] = (
            f"{unit}, the only one that gives a pen's sampling rate"
        )
    return compute_elapsed_seconds(time, unit)


def _convert_pressure(
    recording: Recording, stroke: IntArray, options: ReadOptions, details: dict[str, str]
) -> FloatArray | None:
    """Return the pressure from 0 to 1, or None. An inferred maximum is added to `details`."""
    force = recording.force
    if force is None or not is_pressure_measured(force[stroke > HOVER]):
        return None
    max_force = recording.max_force or options.pressure_max
    if max_force is None:
        max_force = infer_max_pressure(force, recording.max_force_candidates)
        if max_force > 1 and len(recording.max_force_candidates) > 1:
            details[ASSUMED_RANGE_KEY] = f"{max_force}, the least usual range that fits"
    elif not recording.max_force:
        details[GIVEN_RANGE_KEY] = f"{max_force:g}"
        if force.max() > max_force + 1:
            problem = f"The pressure reaches {force.max():g}, above the given {max_force:g}"
            raise AmbiguousFileError(problem, "pressure_max")
    return normalise_pressure(force, max_force)
