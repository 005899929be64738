"""The features that a comparison passes to the decision rule, and their stored names.

The names are the keys of `weights` and `genuine_means` in every stored calibration, so their
spelling must never change.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum

from signenrol.matching import columns
from signenrol.matching.modes import Capabilities

_STORED_COLUMN_NAMES = {
    columns.LOCAL_X: "local x",
    columns.LOCAL_Y: "local y",
    columns.COS: "cosine",
    columns.SIN: "sine",
    columns.SPEED: "speed",
    columns.TANGENTIAL_ACCELERATION: "acceleration along",
    columns.NORMAL_ACCELERATION: "acceleration across",
    columns.HORIZONTAL_SPEED: "horizontal speed",
    columns.VERTICAL_SPEED: "vertical speed",
    columns.ANGULAR_VELOCITY: "angular velocity",
    columns.ACCELERATION: "acceleration",
    columns.HORIZONTAL_ACCELERATION: "horizontal acceleration",
    columns.VERTICAL_ACCELERATION: "vertical acceleration",
    columns.TANGENTIAL_JERK: "jerk along",
    columns.NORMAL_JERK: "jerk across",
    columns.JERK: "jerk",
    columns.VERTICAL_JERK: "vertical jerk",
    columns.X: "x",
    columns.Y: "y",
    columns.PRESSURE_RANK: "pressure rank",
    columns.PRESSURE_DERIVATIVE: "pressure change",
    columns.COARSE_PRESSURE_DERIVATIVE: "coarse pressure change",
    columns.PRESSURE_SECOND_DERIVATIVE: "pressure bend",
    columns.ABSOLUTE_PRESSURE: "true pressure",
}


class ErrorMeasure(StrEnum):
    """How a time function is compared, in the row order of `compute_column_errors`."""

    POWER_MEAN_ERROR = "deviation"
    CORRELATION_DISTANCE = "discord"


class FeatureName(StrEnum):
    """The stored name of the DTW distance, and of each global and style feature."""

    DTW_DISTANCE = "warping"
    DURATION = "slowness"
    PEN_UP_TIME = "lift time"
    ACCELERATION_RATIO = "hesitancy"
    COARSE_ACCELERATION_RATIO = "stiffness"
    JERK_RATIO = "softness"
    ABSOLUTE_SPEED = "true speed"
    MEAN_PRESSURE = "mean pressure"
    PRESSURE_STD = "pressure range"
    TILT_X = "sideways tilt"
    TILT_Y = "forward tilt"
    MEAN_PEN_UP_TIME = "mean pen-up time"
    COARSE_JERK_RATIO = "coarse jerk ratio"
    REFERENCE_SHORTFALL = "reference shortfall"  # how far the reference count is below ten
    KINEMATIC_STYLE = "kinematic style"
    PRESSURE_RANK_STYLE = "pressure rank style"
    ABSOLUTE_PRESSURE_STYLE = "absolute pressure style"


def get_local_feature_name(column: int, measure: ErrorMeasure) -> str:
    """Return the stored name of the feature that applies `measure` to a time-function `column`."""
    return f"{_STORED_COLUMN_NAMES[column]}: {measure}"


@dataclass(frozen=True)
class ComparisonFeatures:
    """Feature values by name, the capabilities that make them valid, and the rejection flags."""

    values: Mapping[str, float]
    capabilities: Capabilities
    has_consistent_references: bool
    passed_prefilter: bool
    is_traced: bool
    is_replay: bool

    @property
    def is_forced_rejection(self) -> bool:
        """Whether the probe is rejected regardless of its feature values."""
        return (
            self.is_replay
            or self.is_traced
            or not self.passed_prefilter
            or not self.has_consistent_references
        )
