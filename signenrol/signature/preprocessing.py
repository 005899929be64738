"""Conversion of a raw signature to a uniform sampling rate: the input of every measure."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from signenrol.arrays import FloatArray, IntArray
from signenrol.compiled import compiled
from signenrol.errors import UnusableSignatureError
from signenrol.signature.acquisition import AcquisitionFailure
from signenrol.signature.artefacts import find_valid_points
from signenrol.signature.model import MAX_DURATION_S, Signature
from signenrol.signature.resampling import RATE_HZ, make_monotonic, resample_strokes

_MAX_PEN_UP_S = 0.5
TYPICAL_PEN_UP_S = 0.15


@dataclass(frozen=True, eq=False, repr=False)
class ResampledSignature:
    """Pen-down points 10 ms apart. `t` includes the pen-up intervals between strokes."""

    x: FloatArray
    y: FloatArray
    t: FloatArray  # seconds from the first point
    stroke: IntArray  # 0, 1, 2... with none skipped
    pressure: FloatArray | None
    tilt_x: FloatArray | None = None
    tilt_y: FloatArray | None = None

    def __len__(self) -> int:
        return len(self.x)

    @property
    def duration(self) -> float:
        """Seconds from the first point to the last."""
        return float(self.t[-1])

    @property
    def segment_lengths(self) -> FloatArray:
        """The distance from each point to the next; 0 between strokes."""
        return self._geometry[0]

    @property
    def path_length(self) -> float:
        """The total length of all strokes."""
        return self._geometry[1]

    @property
    def radius(self) -> float:
        """The RMS distance from the centroid: a measure of size that is robust to single points."""
        return self._geometry[2]

    @property
    def speed(self) -> FloatArray:
        """The speed at each point over its two adjacent segments, in units per second."""
        intervals_s = np.diff(self.t) * (np.diff(self.stroke) == 0)
        distance, time = (
            np.append(0, steps) + np.append(steps, 0)
            for steps in (self.segment_lengths, intervals_s)
        )
        return np.asarray(distance / np.maximum(time, 1e-9))

    @cached_property
    def valid_indices(self) -> IntArray:
        """The indices of the points that are not capture artefacts."""
        return find_valid_points(self.x, self.y, self.stroke)

    @cached_property
    def cleaned(self) -> ResampledSignature:
        """The points at `valid_indices`, which are what the matcher compares."""
        indices = self.valid_indices
        t = self.t[indices]
        return ResampledSignature(
            self.x[indices],
            self.y[indices],
            t - t[0],
            _renumber_strokes(self.stroke[indices]),
            *(
                channel if channel is None else channel[indices]
                for channel in (self.pressure, self.tilt_x, self.tilt_y)
            ),
        )

    @cached_property
    def pen_up_time(self) -> float:
        """The seconds between strokes, limited so that an interruption adds almost nothing."""
        return _sum_pen_up_intervals(self.t, self.stroke)

    @property
    def writing_time(self) -> float:
        """The pen-down seconds plus `pen_up_time`."""
        return len(self) / RATE_HZ + self.pen_up_time

    def normalise(self) -> ResampledSignature:
        """Return a copy that is centred on the origin and has a `radius` of 1."""
        centre_x, centre_y = self._geometry[3:]
        radius = self.radius or 1.0
        return self.replace_coordinates((self.x - centre_x) / radius, (self.y - centre_y) / radius)

    def replace_coordinates(self, x: FloatArray, y: FloatArray) -> ResampledSignature:
        """Return a copy with the coordinates `x` and `y`."""
        return ResampledSignature(
            x, y, self.t, self.stroke, self.pressure, self.tilt_x, self.tilt_y
        )

    @cached_property
    def _geometry(self) -> tuple[FloatArray, float, float, float, float]:
        return _compute_geometry(self.x, self.y, self.stroke)


@compiled
def _compute_geometry(
    x: FloatArray, y: FloatArray, stroke: IntArray
) -> tuple[FloatArray, float, float, float, float]:
    """Return the segment lengths, path length, RMS radius, and x and y of the centroid."""
    segment_lengths = np.zeros(len(x) - 1)
    length = centre_x = centre_y = sum_of_squares = 0.0
    for i in range(len(x)):
        centre_x += x[i] / len(x)
        centre_y += y[i] / len(x)
    for i in range(len(x)):
        sum_of_squares += (x[i] - centre_x) ** 2 + (y[i] - centre_y) ** 2
        if i and stroke[i] == stroke[i - 1]:
            segment_lengths[i - 1] = math.sqrt((x[i] - x[i - 1]) ** 2 + (y[i] - y[i - 1]) ** 2)
            length += segment_lengths[i - 1]
    return segment_lengths, length, math.sqrt(sum_of_squares / len(x)), centre_x, centre_y


@compiled
def _renumber_strokes(stroke: IntArray) -> IntArray:
    """Return the `stroke` numbers as 0, 1, 2... with none skipped."""
    stroke_numbers = np.zeros(len(stroke), np.int64)
    for i in range(1, len(stroke)):
        stroke_numbers[i] = stroke_numbers[i - 1] + (stroke[i] != stroke[i - 1])
    return stroke_numbers


@compiled
def _sum_pen_up_intervals(t: FloatArray, stroke: IntArray) -> float:
    """Return the sum of the capped pen-up intervals, the longest counted as the second longest."""
    total = longest = second_longest = 0.0
    for i in range(1, len(t)):
        if stroke[i] != stroke[i - 1]:
            interval = min(t[i] - t[i - 1], _MAX_PEN_UP_S)
            total += interval
            second_longest = max(second_longest, min(longest, interval))
            longest = max(longest, interval)
    return total - longest + (second_longest or min(longest, TYPICAL_PEN_UP_S))


def resample_signature(signature: Signature) -> ResampledSignature:
    """Return `signature` without hover points and outliers, with each stroke resampled."""
    if signature.t is None:
        raise UnusableSignatureError(AcquisitionFailure.NO_TIME.message)
    if not signature.pen_down.any():
        raise UnusableSignatureError(AcquisitionFailure.EMPTY.message)
    optional_channels = (signature.pressure, signature.tilt_x, signature.tilt_y)
    channels = np.array(
        [
            signature.x,
            signature.y,
            *(channel for channel in optional_channels if channel is not None),
        ]
    )
    timestamps = make_monotonic(signature.t)
    pen_down_times = timestamps[signature.pen_down]
    if pen_down_times[-1] - pen_down_times[0] > 2 * MAX_DURATION_S:
        raise UnusableSignatureError(
            f"The signature's t resets repeatedly and totals more than {2 * MAX_DURATION_S:.0f} s."
        )
    values, t, stroke = resample_strokes(channels, timestamps, signature.stroke.copy())
    optional_rows = iter(values[2:])
    pressure, tilt_x, tilt_y = (
        None if channel is None else next(optional_rows) for channel in optional_channels
    )
    if pressure is not None:
        pressure = np.minimum(np.maximum(pressure, 0.0), 1.0)  # a spline overshoots
    return ResampledSignature(values[0], values[1], t, stroke, pressure, tilt_x, tilt_y)
