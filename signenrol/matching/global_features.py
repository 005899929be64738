"""Global features: scalars that describe a whole signature."""

import math
from typing import NamedTuple

from signenrol.arrays import FloatArray
from signenrol.compiled import compiled
from signenrol.matching.time_functions import TimeFunctions
from signenrol.signature.preprocessing import TYPICAL_PEN_UP_S, ResampledSignature

_PEN_UP_OFFSET_S = 0.1  # keeps the logarithm finite for a single stroke


class GlobalFeatures(NamedTuple):
    """Times, rates and pressures are logarithms, so that their differences are dimensionless."""

    duration: float
    pen_up_time: float
    mean_pen_up_time: float
    acceleration_ratio: float  # mean acceleration over mean speed
    coarse_acceleration_ratio: float  # coarse: with stronger smoothing
    jerk_ratio: float  # mean jerk (the derivative of acceleration) over mean acceleration
    coarse_jerk_ratio: float
    absolute_speed: float  # in device units, so comparable only on one device
    mean_pressure: float
    pressure_std: float
    tilt_x: float  # degrees
    tilt_y: float

    @classmethod
    def from_signature(
        cls, signature: ResampledSignature, time_functions: TimeFunctions
    ) -> GlobalFeatures:
        """Return the features of the cleaned `signature`, which is in device units."""
        pen_up_s, stroke_count = signature.pen_up_time, int(signature.stroke[-1]) + 1
        times_and_rates = (
            signature.writing_time,
            pen_up_s + _PEN_UP_OFFSET_S,
            (pen_up_s + TYPICAL_PEN_UP_S) / stroke_count,
            time_functions.acceleration_ratio,
            time_functions.coarse_acceleration_ratio,
            time_functions.jerk_ratio,
            time_functions.coarse_jerk_ratio,
            signature.path_length / len(signature),
        )
        pressure, tilt_x, tilt_y = map(
            _summarise_channel, (signature.pressure, signature.tilt_x, signature.tilt_y)
        )
        logarithms = [math.log(value + 1e-12) for value in (*times_and_rates, *pressure)]
        return cls._make([*logarithms, tilt_x[0], tilt_y[0]])


# The standard deviation of each feature between sessions. Enrolment samples come from one session,
# so this is added in quadrature to their own.
INTER_SESSION_STD = GlobalFeatures(
    duration=0.15,
    pen_up_time=0.35,
    mean_pen_up_time=0.25,
    acceleration_ratio=0.08,
    coarse_acceleration_ratio=0.08,
    jerk_ratio=0.07,
    coarse_jerk_ratio=0.07,
    absolute_speed=0.18,
    mean_pressure=0.12,
    pressure_std=0.18,
    tilt_x=4.0,
    tilt_y=4.0,
)


def _summarise_channel(channel: FloatArray | None) -> tuple[float, float]:
    """Return the mean and standard deviation of `channel`; zeros if it is None."""
    return (0.0, 0.0) if channel is None else _compute_mean_and_std(channel)


@compiled
def _compute_mean_and_std(channel: FloatArray) -> tuple[float, float]:
    return channel.mean(), channel.std()
