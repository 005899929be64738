"""A signature's measurements against the range of a signer's references. They decide nothing."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from statistics import median

from signenrol.services.comparison import list_references
from signenrol.signature.measurements import SignatureMeasurements
from signenrol.verifier.template import Template


class Measure(Enum):
    """A quantity that is compared with the references' range, in display order."""

    DURATION = auto()
    PEN_UP_TIME = auto()
    STROKE_COUNT = auto()
    WIDTH = auto()
    HEIGHT = auto()
    ASPECT_RATIO = auto()
    PATH_LENGTH = auto()
    MEAN_SPEED = auto()
    MAX_SPEED = auto()
    MEAN_ACCELERATION = auto()
    MEAN_PRESSURE = auto()
    MAX_PRESSURE = auto()


@dataclass(frozen=True, repr=False)
class MeasureRange:
    """One measure's `value` in a signature, and its minimum and maximum in the references."""

    measure: Measure
    value: float
    bounds: tuple[float, float] | None  # None if no reference has the measure in that unit
    is_comparable: bool  # false if the tablets' length or pressure scales may differ


type _ValueGetter = Callable[[SignatureMeasurements], float | None]
type _ComparabilityPredicate = Callable[[SignatureMeasurements, SignatureMeasurements], bool]

_SAME_SCALE = SignatureMeasurements.has_same_scale
_SAME_DEVICE = SignatureMeasurements.has_same_device
# Each measure's value, and what a reference must share with the signature to be comparable.
_MEASURE_DEFINITIONS: dict[Measure, tuple[_ValueGetter, _ComparabilityPredicate | None]] = {
    Measure.DURATION: (lambda values: values.duration, None),
    Measure.PEN_UP_TIME: (lambda values: values.pen_up_time, None),
    Measure.STROKE_COUNT: (lambda values: len(values.strokes), None),
    Measure.WIDTH: (lambda values: values.width, _SAME_SCALE),
    Measure.HEIGHT: (lambda values: values.height, _SAME_SCALE),
    Measure.ASPECT_RATIO: (lambda values: values.aspect_ratio, None),
    Measure.PATH_LENGTH: (lambda values: values.path_length, _SAME_SCALE),
    Measure.MEAN_SPEED: (lambda values: values.mean_speed, _SAME_SCALE),
    Measure.MAX_SPEED: (lambda values: values.max_speed, _SAME_SCALE),
    Measure.MEAN_ACCELERATION: (lambda values: values.mean_acceleration, _SAME_SCALE),
    Measure.MEAN_PRESSURE: (lambda values: values.mean_pressure, _SAME_DEVICE),
    Measure.MAX_PRESSURE: (lambda values: values.max_pressure, _SAME_DEVICE),
}


def measure_references(template: Template) -> dict[int, SignatureMeasurements]:
    """Return the measurements of each reference of `template` that is not excluded, by index."""
    references = list_references(template)
    return {
        index: SignatureMeasurements.from_signature(references[index])
        for index in template.reference_indices
    }


def compute_measure_ranges(
    probe: SignatureMeasurements, references: Sequence[SignatureMeasurements]
) -> list[MeasureRange]:
    """Return each measure that `probe` has, with its range in the comparable `references`.

    Without a comparable reference, the range is that of the references with the same unit.
    """
    same_unit_references = [reference for reference in references if reference.unit == probe.unit]
    ranges = []
    for measure, (get_value, is_comparable) in _MEASURE_DEFINITIONS.items():
        if (value := get_value(probe)) is None:
            continue
        comparable_references = [
            reference
            for reference in references
            if is_comparable is None or is_comparable(probe, reference)
        ]
        selected_references = comparable_references or (
            same_unit_references if is_comparable is _SAME_SCALE else references
        )
        values = [
            reference_value
            for reference_value in map(get_value, selected_references)
            if reference_value is not None
        ]
        bounds = (min(values), max(values)) if values else None
        ranges.append(MeasureRange(measure, value, bounds, bool(comparable_references)))
    return ranges


def compute_speed_scale(
    probe: SignatureMeasurements, references: Sequence[SignatureMeasurements]
) -> float:
    """Return the speed at the top of the scale that `references` set, in the unit of `probe`.

    References from another tablet are converted by the ratio of the signatures' sizes. Without
    references, `probe` sets the scale.
    """
    speeds = [
        reference.high_speed
        for reference in references
        if probe.has_same_scale(reference)
        or (reference.unit, reference.device) == (probe.unit, probe.device)
    ] or [
        reference.high_speed * probe.radius / reference.radius
        for reference in references
        if reference.radius
    ]
    return median(speeds or [probe.high_speed]) or 1.0
