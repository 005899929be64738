"""Reader for the W3C Ink Markup Language (InkML)."""

from dataclasses import dataclass, replace
from xml.etree.ElementTree import Element

import numpy as np

from signenrol.arrays import BoolArray, FloatArray
from signenrol.formats.channels import compute_tilt, find_time_reversal, number_strokes
from signenrol.formats.errors import FileError
from signenrol.formats.inkml_document import (
    InkmlChannel,
    InkmlContext,
    get_numeric_attribute,
    list_traces,
)
from signenrol.formats.inkml_values import count_values, decode_points
from signenrol.formats.limits import (
    check_limit,
)
from signenrol.formats.options import ReadOptions, TimeUnit
from signenrol.formats.recording import Recording
from signenrol.signature.model import MAX_POINT_COUNT

_MM_PER_UNIT = {"m": 1e3, "cm": 10, "mm": 1, "himetric": 0.01, "in": 25.4, "pt": 25.4 / 72}
_MS_PER_UNIT = {unit.value: 1000 / unit.per_second for unit in TimeUnit}
_UNIT_FACTORS = _MM_PER_UNIT | _MS_PER_UNIT | {"rad": 180 / np.pi}  # to mm, ms and degrees
_MIN_UNIX_TIME_MS = 1e11  # larger times are Unix times, and need no origin
_ROUNDING_MS = 1


@dataclass(frozen=True)
class _InkmlTrace:
    """One <trace>, with its values in physical units by channel name."""

    element: Element
    context: InkmlContext
    values: dict[str, FloatArray]

    def __len__(self) -> int:
        return len(self.values["X"])


def read_inkml(content: bytes, options: ReadOptions) -> Recording:
    """Return the traces of the InkML document `content` as one recording."""
    elements = list_traces(content)
    if not elements:
        raise FileError("The InkML holds no traces.")
    comma_count = sum((element.text or "").count(",") for element, _ in elements)
    check_limit(comma_count + len(elements), MAX_POINT_COUNT, "points")
    elements = _remove_absent_channels(elements)
    traces = [_decode_trace(element, context) for element, context in elements]
    channels = {channel.name: channel for channel in traces[0].context.channels}
    time, force = _compute_timestamps(traces), _concatenate_channel(traces, "F")
    point_counts = [len(trace) for trace in traces]
    is_stroke_start = np.zeros(sum(point_counts), dtype=bool)
    is_stroke_start[np.cumsum(point_counts) - point_counts] = [
        trace.element.get("continuation") not in ("middle", "end") for trace in traces
    ]
    has_time_unit = "T" not in channels or channels["T"].unit in _MS_PER_UNIT
    tilt_x, tilt_y = _get_tilt(traces)
    return Recording(
        "InkML",
        np.concatenate([trace.values["X"] for trace in traces]),
        np.concatenate([trace.values["Y"] for trace in traces]),
        length_unit="mm" if channels["X"].unit in _MM_PER_UNIT else None,
        time=time,
        time_unit=(None if has_time_unit else options.time_unit) or TimeUnit.MILLISECONDS,
        stroke=number_strokes(
            np.concatenate([_get_pen_down_mask(trace) for trace in traces]), is_stroke_start
        ),
        force=force,
        max_force=1 if force is not None and channels["F"].maximum else None,
        tilt_x=tilt_x,
        tilt_y=tilt_y,
    )


def _remove_absent_channels(
    elements: list[tuple[Element, InkmlContext]],
) -> list[tuple[Element, InkmlContext]]:
    """Return `elements` without the last declared channels, if no trace has values for them."""
    value_count = 0
    for element, context in elements:
        value_count = max(value_count, count_values(element.text or ""))
        names = [channel.name for channel in context.channels if not channel.intermittent]
        # With X Y F T and three values, the third could be either.
        is_unambiguous = "T" not in names[value_count:] or value_count == 2
        if (
            value_count >= len(names)
            or not is_unambiguous
            or not {"X", "Y"} <= set(names[:value_count])
        ):
            return elements
    return [
        (element, replace(context, channels=context.channels[:value_count]))
        for element, context in elements
    ]


def _decode_trace(element: Element, context: InkmlContext) -> _InkmlTrace:
    columns = decode_points(element.text or "", context.channels).T
    pairs = zip(context.channels, columns, strict=True)
    return _InkmlTrace(
        element,
        context,
        {channel.name: _convert_to_physical(channel, raw_values) for channel, raw_values in pairs},
    )


def _convert_to_physical(channel: InkmlChannel, raw_values: FloatArray) -> FloatArray:
    if channel.name == "F":  # normalised to a fraction of its range
        return raw_values / (channel.maximum or 1)
    return (
        raw_values * (channel.sign * _UNIT_FACTORS.get(channel.unit or "", 1)) / channel.resolution
    )


def _concatenate_channel(traces: list[_InkmlTrace], name: str) -> FloatArray | None:
    """Return the channel `name` of all `traces`, or None if a pen-down trace lacks it."""
    pen_down_traces = [trace for trace in traces if trace.element.get("type") != "penUp"]
    if name not in traces[0].values or any(name not in trace.values for trace in pen_down_traces):
        return None
    return np.concatenate([trace.values.get(name, np.zeros(len(trace))) for trace in traces])


def _get_pen_down_mask(trace: _InkmlTrace) -> BoolArray:
    trace_type = trace.element.get("type")
    if trace_type != "penUp" and "S" in trace.values:
        return trace.values["S"].astype(bool)
    if trace_type == "indeterminate" and "F" in trace.values:
        return trace.values["F"] > 0
    return np.full(len(trace), trace_type != "penUp")


def _get_tilt(traces: list[_InkmlTrace]) -> tuple[FloatArray | None, FloatArray | None]:
    """Return tilt x and y in degrees, from the tilt channels or else azimuth and elevation."""
    tilt = _concatenate_channel(traces, "OTx"), _concatenate_channel(traces, "OTy")
    azimuth, elevation = _concatenate_channel(traces, "OA"), _concatenate_channel(traces, "OE")
    if tilt[0] is None and azimuth is not None and elevation is not None and elevation.any():
        # InkML's azimuth runs anticlockwise from the y axis, which points at the signer.
        return compute_tilt(180 - azimuth, elevation)
    return tilt


def _compute_timestamps(traces: list[_InkmlTrace]) -> FloatArray | None:
    """Return all points' times in ms on one clock, or None if the file has no common clock."""
    trace_times = []
    for trace in traces:
        rate = trace.context.uniform_rate_hz
        if "T" not in trace.values and not (rate and rate > 0):
            return None
        trace_times.append(trace.values.get("T", np.arange(len(trace)) * 1000 / (rate or 1)))
    offsets = [get_numeric_attribute(trace.element, "timeOffset") or 0 for trace in traces]
    timed_traces = list(zip(traces, trace_times, offsets, strict=True))
    # T counts from its trace's start in some files, and already includes the offset in others.
    is_trace_relative = any(times[0] < offset - _ROUNDING_MS for _, times, offset in timed_traces)
    origin = traces[0].context.start_ms or 0
    shifted_times = []
    for trace, times, offset in timed_traces:
        start = trace.context.start_ms
        shift = start - origin if start is not None and times[0] < _MIN_UNIX_TIME_MS else 0
        shifted_times.append(times + shift + offset * is_trace_relative)
    time = np.concatenate(shifted_times)
    is_restarting_clock = len(shifted_times) > 1 and all(
        shifted[0] == 0 for shifted in shifted_times
    )
    return None if is_restarting_clock or find_time_reversal(time / 1000) is not None else time
