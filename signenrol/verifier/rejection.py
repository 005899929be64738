"""The causes of a rejection, and the features attributed to each. Shown to staff only."""

from enum import StrEnum
from typing import NamedTuple

from signenrol.matching import columns
from signenrol.matching.features import ErrorMeasure, FeatureName, get_local_feature_name
from signenrol.matching.modes import Capabilities, ComparisonMode


class RejectionCause(StrEnum):
    """The largest contribution to a rejection."""

    SHAPE = "shape"
    RHYTHM = "rhythm"
    SPEED = "speed"
    PRESSURE = "pressure"
    STROKES = "strokes"
    REPLAY = "replay"

    @property
    def message(self) -> str:
        """The cause as one English sentence."""
        return _MESSAGES[self]


_MESSAGES = {
    RejectionCause.SHAPE: "The shape does not match the enrolled signatures.",
    RejectionCause.RHYTHM: (
        "The rhythm does not match: the pen speeds up and slows down in other places."
    ),
    RejectionCause.SPEED: (
        "The speed does not match: it was written faster or slower than at enrolment."
    ),
    RejectionCause.PRESSURE: (
        "The pressure does not match: the pen was pressed or held differently."
    ),
    RejectionCause.STROKES: "The strokes do not match: the pen was lifted in other places.",
    RejectionCause.REPLAY: (
        "This is a replay of an earlier signature: no hand repeats itself so exactly."
    ),
}


class FeatureSpec(NamedTuple):
    """The rejection cause that a feature counts towards, and the capabilities that it requires."""

    cause: RejectionCause
    requires: Capabilities = Capabilities.NONE


_SHAPE = FeatureSpec(RejectionCause.SHAPE)
_RHYTHM = FeatureSpec(RejectionCause.RHYTHM)
_SPEED = FeatureSpec(RejectionCause.SPEED)
_PRESSURE_RANK = FeatureSpec(RejectionCause.PRESSURE, Capabilities.PRESSURE)
_PRESSURE = FeatureSpec(RejectionCause.PRESSURE, Capabilities.PRESSURE | Capabilities.DEVICE)
_TILT = FeatureSpec(RejectionCause.PRESSURE, Capabilities.TILT | Capabilities.DEVICE)

_SPECS_BY_COLUMN = {
    **dict.fromkeys((*range(columns.SPEED), columns.X, columns.Y), _SHAPE),
    **dict.fromkeys(range(columns.SPEED, columns.X), _RHYTHM),
    **dict.fromkeys(range(columns.PRESSURE_RANK, columns.ABSOLUTE_PRESSURE), _PRESSURE_RANK),
    columns.ABSOLUTE_PRESSURE: _PRESSURE,
}
FEATURE_SPECS: dict[str, FeatureSpec] = {
    FeatureName.DTW_DISTANCE: _SHAPE,
    **{
        get_local_feature_name(column, measure): spec
        for column, spec in _SPECS_BY_COLUMN.items()
        for measure in ErrorMeasure
    },
    FeatureName.DURATION: _SPEED,
    FeatureName.PEN_UP_TIME: FeatureSpec(RejectionCause.STROKES),
    FeatureName.ACCELERATION_RATIO: _SPEED,
    FeatureName.COARSE_ACCELERATION_RATIO: _SPEED,
    FeatureName.JERK_RATIO: _SPEED,
    FeatureName.ABSOLUTE_SPEED: FeatureSpec(RejectionCause.SPEED, Capabilities.DEVICE),
    FeatureName.MEAN_PRESSURE: _PRESSURE,
    FeatureName.PRESSURE_STD: _PRESSURE,
    FeatureName.TILT_X: _TILT,
    FeatureName.TILT_Y: _TILT,
    FeatureName.MEAN_PEN_UP_TIME: FeatureSpec(RejectionCause.STROKES),
    FeatureName.COARSE_JERK_RATIO: _SPEED,
    FeatureName.REFERENCE_SHORTFALL: _SHAPE,
    FeatureName.KINEMATIC_STYLE: _RHYTHM,
    FeatureName.PRESSURE_RANK_STYLE: _PRESSURE_RANK,
    FeatureName.ABSOLUTE_PRESSURE_STYLE: _PRESSURE,
}


def get_feature_names(mode: ComparisonMode) -> list[str]:
    """Return the names of the features that `mode` may use."""
    return [name for name, spec in FEATURE_SPECS.items() if spec.requires in mode.requires]
