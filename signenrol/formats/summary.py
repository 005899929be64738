"""A summary of a signature file, for inspection."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from signenrol.formats.errors import NO_TIME_HINT
from signenrol.signature.acquisition import detect_acquisition_failure
from signenrol.signature.model import Signature

_JSON_KEYS = {
    "point_count": "samples",
    "hover_point_count": "hovering",
    "stroke_count": "strokes",
    "rate_hz": "rate",
    "pressure_range": "pressure",
    "has_tilt": "tilt",
    "failure_message": "fault",
}


@dataclass(frozen=True)
class FileSummary:
    """The format, size, channels and usability of a signature that was read from a file."""

    format: str
    point_count: int
    hover_point_count: int
    stroke_count: int
    duration: float | None  # seconds from the first pen-down point to the last
    rate_hz: float | None  # points per second within strokes
    width: float
    height: float
    unit: str | None
    pressure_range: tuple[float, float] | None  # minimum and maximum while the pen is down
    has_tilt: bool
    failure_message: str | None  # why it cannot be enrolled or verified
    details: dict[str, str]

    @classmethod
    def from_signature(cls, signature: Signature) -> Self:
        """Return the summary of `signature`, whose `details` must include its format."""
        pen_down, pressure = signature.pen_down, signature.pressure
        has_pen_down = bool(pen_down.any())
        details = dict(signature.details)
        failure = detect_acquisition_failure(signature)
        return cls(
            format=details.pop("format"),
            point_count=len(signature),
            hover_point_count=int(np.count_nonzero(~pen_down)),
            stroke_count=len(np.unique(signature.stroke[pen_down])),
            duration=None if signature.t is None else signature.duration,
            rate_hz=_compute_sampling_rate(signature),
            width=float(np.ptp(signature.x[pen_down])) if has_pen_down else 0.0,
            height=float(np.ptp(signature.y[pen_down])) if has_pen_down else 0.0,
            unit=details.pop("unit", None),
            pressure_range=(float(pressure[pen_down].min()), float(pressure[pen_down].max()))
            if has_pen_down and pressure is not None
            else None,
            has_tilt=signature.tilt_x is not None,
            failure_message=failure.message if failure else None,
            details=details,
        )

    def to_json_dict(self) -> dict[str, object]:
        """Return the fields under the documented keys of `inspect --json`."""
        return {_JSON_KEYS.get(name, name): value for name, value in vars(self).items()}

    def format_fields(self) -> dict[str, str]:
        """Return the English display text of each field, by label."""
        time = "not recorded" if self.duration is None else f"{self.duration:.2f} s"
        pressure = self.pressure_range
        return {
            "Format": self.format,
            "Points": f"{self.point_count:,}, of which {self.hover_point_count:,} hovering",
            "Strokes": f"{self.stroke_count:,}",
            "Time": f"{time} at {self.rate_hz:.0f} Hz" if self.rate_hz else time,
            "Size": f"{self.width:.5g} x {self.height:.5g} {self.unit or 'units'}",
            "Pressure": f"{pressure[0]:.0%} to {pressure[1]:.0%}" if pressure else "not measured",
            "Tilt": "recorded" if self.has_tilt else "not recorded",
            **{name.capitalize(): text for name, text in self.details.items()},
            "Usable": f"no. {self.failure_message}" if self.failure_message else "yes",
            **({"Hint": f"Give {NO_TIME_HINT}."} if self.duration is None else {}),
        }


def _compute_sampling_rate(signature: Signature) -> float | None:
    """Return the points per second within strokes, or None without timestamps."""
    if signature.t is None:
        return None
    intervals = np.diff(signature.t)[signature.pen_down[1:] & (np.diff(signature.stroke) == 0)]
    return len(intervals) / float(intervals.sum()) if intervals.sum() > 0 else None
