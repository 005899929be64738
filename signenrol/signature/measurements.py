"""Physical measurements of a signature and of its strokes, for a person to read.

They take no part in the verifier's decision.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from signenrol.arrays import FloatArray, IntArray
from signenrol.signature.model import Signature
from signenrol.signature.preprocessing import ResampledSignature, resample_signature

MILLIMETRES = "mm"
_MM_PER_UNIT = {"mm": 1.0, "cm": 10.0, "m": 1000.0, "pt": 25.4 / 72}
_HIGH_SPEED_PERCENTILE = 92  # One fast stroke does not decide it.


def convert_to_millimetres(signature: Signature) -> Signature:
    """Return `signature` with x and y in millimetres, or unchanged if its scale is unknown."""
    factor = _MM_PER_UNIT.get(signature.details.get("unit", ""), 1.0)
    if factor == 1:
        return signature
    return signature.replace(
        x=signature.x * factor,
        y=signature.y * factor,
        area=None,
        details={**signature.details, "unit": MILLIMETRES},
    )


def compute_acceleration(resampled: ResampledSignature) -> FloatArray:
    """Return the magnitude of the acceleration at each point, in length units per s²."""
    components = (
        _compute_derivative(_compute_derivative(position, resampled), resampled)
        for position in (resampled.x, resampled.y)
    )
    return np.asarray(np.hypot(*components))


def _compute_derivative(values: FloatArray, resampled: ResampledSignature) -> FloatArray:
    """Return the central differences of `values` per second, which never span a pen lift."""
    is_same_stroke = np.diff(resampled.stroke) == 0
    steps = (np.diff(series) * is_same_stroke for series in (values, resampled.t))
    change, interval_s = (np.append(0, step) + np.append(step, 0) for step in steps)
    return np.asarray(change / np.maximum(interval_s, 1e-9))


@dataclass(frozen=True, repr=False)
class StrokeMeasurements:
    """One stroke. Times are in seconds, lengths in the signature's unit, pressure from 0 to 1."""

    number: int  # from 1
    start_time: float
    duration: float
    length: float
    mean_pressure: float | None

    @property
    def mean_speed(self) -> float:
        """The length per second; 0 for a dot."""
        return self.length / self.duration if self.duration else 0.0


@dataclass(frozen=True, repr=False)
class SignatureMeasurements:
    """A whole signature. Times are in seconds, lengths in `unit`, pressure from 0 to 1."""

    unit: str | None
    device: str | None
    strokes: tuple[StrokeMeasurements, ...]
    duration: float
    width: float
    height: float
    radius: float  # RMS distance from the centroid
    high_speed: float  # the speed at `_HIGH_SPEED_PERCENTILE`
    max_speed: float
    mean_acceleration: float
    mean_pressure: float | None
    max_pressure: float | None

    @classmethod
    def from_signature(cls, signature: Signature) -> Self:
        """Measure `signature`, which must have timestamps; in millimetres if its scale is known."""
        signature = convert_to_millimetres(signature)
        resampled = resample_signature(signature)
        speed, pressure = resampled.speed, resampled.pressure
        stroke_starts = np.flatnonzero(np.diff(resampled.stroke)) + 1
        stroke_indices = np.split(np.arange(len(resampled)), stroke_starts)
        return cls(
            unit=signature.details.get("unit"),
            device=signature.device,
            strokes=tuple(_measure_stroke(resampled, indices) for indices in stroke_indices),
            duration=resampled.duration,
            width=float(np.ptp(resampled.x)),
            height=float(np.ptp(resampled.y)),
            radius=resampled.radius,
            high_speed=float(np.percentile(speed, _HIGH_SPEED_PERCENTILE)),
            max_speed=float(speed.max()),
            mean_acceleration=float(compute_acceleration(resampled).mean()),
            mean_pressure=None if pressure is None else float(pressure.mean()),
            max_pressure=None if pressure is None else float(pressure.max()),
        )

    @property
    def pen_down_time(self) -> float:
        """The total duration of the strokes."""
        return sum(stroke.duration for stroke in self.strokes)

    @property
    def pen_up_time(self) -> float:
        """The total time between the strokes."""
        return max(self.duration - self.pen_down_time, 0.0)

    @property
    def path_length(self) -> float:
        """The total length of the strokes."""
        return sum(stroke.length for stroke in self.strokes)

    @property
    def mean_speed(self) -> float:
        """The path length per second of pen-down time."""
        return self.path_length / self.pen_down_time if self.pen_down_time else 0.0

    @property
    def aspect_ratio(self) -> float | None:
        """The width divided by the height; None for a horizontal line."""
        return self.width / self.height if self.height else None

    def has_same_device(self, other: SignatureMeasurements) -> bool:
        """Return whether `other` is known to come from the same tablet and mapping."""
        return self.device is not None and self.device == other.device

    def has_same_scale(self, other: SignatureMeasurements) -> bool:
        """Return whether one length unit is known to be equally long in `other`."""
        return self.unit == other.unit and (self.unit == MILLIMETRES or self.has_same_device(other))


def _measure_stroke(resampled: ResampledSignature, indices: IntArray) -> StrokeMeasurements:
    """Return the measurements of the stroke whose points are at `indices`."""
    t, pressure = resampled.t[indices], resampled.pressure
    return StrokeMeasurements(
        number=int(resampled.stroke[indices[0]]) + 1,
        start_time=float(t[0]),
        duration=float(t[-1] - t[0]),
        length=float(resampled.segment_lengths[indices[:-1]].sum()),
        mean_pressure=None if pressure is None else float(pressure[indices].mean()),
    )
