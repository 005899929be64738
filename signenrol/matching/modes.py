"""Comparison modes: which features are valid, given the devices and sensors of both sides."""

from enum import Flag, StrEnum, auto
from functools import cache

from signenrol.arrays import FloatArray
from signenrol.signature.model import Signature

_MIN_PRESSURE_LEVELS = 8  # with fewer distinct values, a channel is a constant or a switch
_MAX_INSPECTED_POINTS = 64  # enough to count the levels


class Capabilities(Flag):
    """What the probe and all references have in common."""

    NONE = 0
    DEVICE = auto()
    PRESSURE = auto()
    TILT = auto()


class ComparisonMode(StrEnum):
    """A set of capabilities with its own weights and thresholds. Most capable first."""

    SAME_DEVICE = "same-device"
    SAME_DEVICE_NO_TILT = "same-device-no-tilt"
    UNKNOWN_DEVICE = "unknown-device"
    SAME_DEVICE_NO_PRESSURE = "same-device-no-pressure"
    UNKNOWN_DEVICE_NO_PRESSURE = "unknown-device-no-pressure"

    @property
    def requires(self) -> Capabilities:
        """The capabilities that the mode's features require."""
        return _REQUIRED_CAPABILITIES[self]


_REQUIRED_CAPABILITIES = {
    ComparisonMode.SAME_DEVICE: Capabilities.DEVICE | Capabilities.PRESSURE | Capabilities.TILT,
    ComparisonMode.SAME_DEVICE_NO_TILT: Capabilities.DEVICE | Capabilities.PRESSURE,
    ComparisonMode.UNKNOWN_DEVICE: Capabilities.PRESSURE,
    ComparisonMode.SAME_DEVICE_NO_PRESSURE: Capabilities.DEVICE,
    ComparisonMode.UNKNOWN_DEVICE_NO_PRESSURE: Capabilities.NONE,
}


@cache
def get_supported_modes(capabilities: Capabilities) -> tuple[ComparisonMode, ...]:
    """Return the modes that require no more than `capabilities`, most capable first."""
    return tuple(mode for mode in ComparisonMode if mode.requires in capabilities)


def detect_sensors(signature: Signature) -> Capabilities:
    """Return the sensors whose channels vary in `signature`."""
    capabilities = Capabilities.NONE
    if _count_levels(signature, signature.pressure) >= _MIN_PRESSURE_LEVELS:
        capabilities |= Capabilities.PRESSURE
    # Tilt may vary by only a degree or two, so two levels suffice.
    if signature.tilt_x is not None and _count_levels(signature, signature.tilt_y) > 1:
        capabilities |= Capabilities.TILT
    return capabilities


def _count_levels(signature: Signature, channel: FloatArray | None) -> int:
    """Return the number of distinct pen-down values in a subsample of `channel`."""
    if channel is None:
        return 0
    values = channel[signature.pen_down]
    return len(set(values[:: 1 + len(values) // _MAX_INSPECTED_POINTS].tolist()))
