"""Measurements and strokes as table cells, for the Review tab and the PDF report."""

from collections.abc import Sequence

from signenrol.services.measurements import Measure, MeasureRange, compute_measure_ranges
from signenrol.signature.measurements import SignatureMeasurements, StrokeMeasurements
from signenrol.ui.common.record_details import format_significant
from signenrol.ui.common.record_labels import tr

_format_seconds, _format_percent = "{:.2f}".format, "{:.0%}".format
_NO_VALUE = "–"


def list_measure_rows(
    probe: SignatureMeasurements, references: Sequence[SignatureMeasurements]
) -> list[tuple[str, str, str, str]]:
    """Return each measure's name, its value in `probe`, its range and the value's position."""
    unit = probe.unit or tr("units")
    return [
        _format_measure_range(measure_range, unit)
        for measure_range in compute_measure_ranges(probe, references)
    ]


def _format_measure_range(measure_range: MeasureRange, unit: str) -> tuple[str, str, str, str]:
    """Return the cells of `measure_range`, whose lengths are in `unit`."""
    name, format_value = {
        Measure.DURATION: (tr("Duration (s)"), _format_seconds),
        Measure.PEN_UP_TIME: (tr("In the air (s)"), _format_seconds),
        Measure.STROKE_COUNT: (tr("Strokes"), "{:,.0f}".format),
        Measure.WIDTH: (tr("Width ({0})"), format_significant),
        Measure.HEIGHT: (tr("Height ({0})"), format_significant),
        Measure.ASPECT_RATIO: (tr("Width ÷ height"), format_significant),
        Measure.PATH_LENGTH: (tr("Line length ({0})"), format_significant),
        Measure.MEAN_SPEED: (tr("Speed ({0}/s)"), format_significant),
        Measure.MAX_SPEED: (tr("Top speed ({0}/s)"), format_significant),
        Measure.MEAN_ACCELERATION: (tr("Accel. ({0}/s²)"), format_significant),
        Measure.MEAN_PRESSURE: (tr("Pressure"), _format_percent),
        Measure.MAX_PRESSURE: (tr("Top pressure"), _format_percent),
    }[measure_range.measure]
    value, text = measure_range.value, format_value(measure_range.value)
    if measure_range.bounds is None:
        return name.format(unit), text, _NO_VALUE, ""
    bound_texts = dict.fromkeys(map(format_value, measure_range.bounds))
    low, high = measure_range.bounds
    if not measure_range.is_comparable:
        position = tr("Unsure")
    elif low <= value <= high or text in bound_texts:  # a rounded-off excess is no finding
        position = tr("Within")
    else:
        position = tr("▲ Above") if value > high else tr("▼ Below")
    return name.format(unit), text, " – ".join(bound_texts), position


def get_range_caption() -> str:
    """Return the text that says how to read the table of measures."""
    return tr(
        "The verifier does not use these ranges, and a genuine signature is often outside a "
        "few. “Unsure”: the tablets’ scales may differ."
    )


def format_stroke_row(stroke: StrokeMeasurements) -> tuple[str, ...]:
    """Return the number, start, duration, length, mean speed and mean pressure of `stroke`."""
    return (
        f"{stroke.number:,}",
        _format_seconds(stroke.start_time),
        _format_seconds(stroke.duration),
        format_significant(stroke.length),
        format_significant(stroke.mean_speed),
        _NO_VALUE if stroke.mean_pressure is None else _format_percent(stroke.mean_pressure),
    )


def list_stroke_titles() -> tuple[str, ...]:
    """Return the column titles for `format_stroke_row`."""
    return tr("No."), tr("Start"), tr("Duration"), tr("Length"), tr("Speed"), tr("Pressure")


def format_stroke_caption(measurements: SignatureMeasurements) -> str:
    """Return the text that gives the units of the table of strokes."""
    text = tr("Times in seconds, lengths in {0}, mean speed in {0}/s.")
    return text.format(measurements.unit or tr("units"))
