"""Reader and writer for ISO/IEC 19794-7:2007 signature time series (full format, big-endian)."""

import io
import struct
from bisect import bisect_left
from enum import IntFlag
from typing import NamedTuple

import numpy as np

from signenrol.arrays import BoolArray, FloatArray
from signenrol.formats.channels import find_changes, infer_pen_down, number_strokes
from signenrol.formats.errors import FileError, quote_excerpt
from signenrol.formats.limits import check_limit
from signenrol.formats.options import ReadOptions, TimeUnit, YAxis
from signenrol.formats.recording import ASSUMED_PREFIX, Recording
from signenrol.signature.model import MAX_POINT_COUNT, Signature

ISO_MAGIC = b"SDI\0"
_VERSION = b" 10\0"
_CHANNEL_NAMES = (
    *("X", "Y", "Z", "VX", "VY", "AX", "AY", "T"),
    *("DT", "F", "S", "TX", "TY", "AZ", "EL", "R"),
)
_UINT16_MAX = 0xFFFF
_SIGNED_CHANNELS = {"X", "Y", "VX", "VY", "AX", "AY", "TX", "TY"}
_FRACTION_STEPS = 2048  # a scale has an 11-bit fraction below a 5-bit exponent
_EXPONENT_BIAS = 16

_LATER_EDITIONS = {b"020\0": "ISO/IEC 19794-7:2014", b" 20\0": "ISO/IEC 19794-7:2014"}
_LATER_EDITIONS[b"030\0"] = "ISO/IEC 19794-7:2021"
_MAX_TRAILING_BYTES = 1  # some real records have one

# A record does not state the direction, and producers disagree.
_ASSUMED_Y_AXIS = {
    f"{ASSUMED_PREFIX} y axis": "up; if the signature is upside down, give --y-axis down"
}

_INT16_MAX = 0x7FFF
_MAX_OFFSET_RATIO = 16  # offset over size; more would cost four bits, so it is removed
_MIN_QUANTISATION_STEPS = 100  # across the signature; fewer would distort its shape
# Each rate is one that a scale can express, and keeps whole milliseconds whole if it can.
_CLOCK_RATES_HZ = tuple(1000 * 2.0**power for power in range(6, -20, -1))
_MILLISECOND_HZ = 1000


class _ChannelFlag(IntFlag):
    """A channel's flags. Each of the first five that is set is followed by a 16-bit value."""

    SCALE = 0x80
    MIN = 0x40
    MAX = 0x20
    MEAN = 0x10
    STD = 0x08
    CONSTANT = 0x04
    LINEAR_REMOVED = 0x02


_FLAGS_WITH_VALUE = (
    _ChannelFlag.SCALE,
    _ChannelFlag.MIN,
    _ChannelFlag.MAX,
    _ChannelFlag.MEAN,
    _ChannelFlag.STD,
)


_Descriptions = dict[str, dict[_ChannelFlag, int]]


def read_iso(content: bytes, options: ReadOptions) -> Recording:
    """Return the ISO/IEC 19794-7:2007 record `content` as a recording."""
    descriptions, raw_values = _parse_record(io.BytesIO(content))
    if not {"X", "Y"} <= raw_values.keys():
        raise FileError("The record has no X and Y channels.")
    scales = {
        name: _decode_scale(description[_ChannelFlag.SCALE])
        for name, description in descriptions.items()
        if _ChannelFlag.SCALE in description
    }
    values = {name: column / scales.get(name, 1) for name, column in raw_values.items()}
    time = _decode_time(descriptions, raw_values, scales)
    pen_down = (
        raw_values["S"] > 0
        if "S" in raw_values
        else infer_pen_down(len(raw_values["X"]), raw_values.get("F"))
    )
    is_point = ~_find_separators(pen_down, values["X"], values["Y"], time)
    values = {name: column[is_point] for name, column in values.items()}
    has_contact_data = "S" in raw_values or not pen_down.all()
    return Recording(
        "ISO/IEC 19794-7:2007",
        values["X"],
        values["Y"],
        y_axis=YAxis.UP,
        time=None if time is None else time[is_point],
        time_unit=TimeUnit.SECONDS if ("T" if "T" in raw_values else "DT") in scales else None,
        stroke=number_strokes(pen_down)[is_point] if has_contact_data else None,
        force=raw_values["F"][is_point] if "F" in raw_values else None,
        max_force=descriptions.get("F", {}).get(_ChannelFlag.MAX),
        tilt_x=values.get("TX"),
        tilt_y=values.get("TY"),
        details={"y axis": options.y_axis.value} if options.y_axis else _ASSUMED_Y_AXIS,
    )


def _parse_record(record: io.BytesIO) -> tuple[_Descriptions, dict[str, FloatArray]]:
    """Return the channel descriptions and the unscaled values of `record`."""
    if record.read(len(ISO_MAGIC)) != ISO_MAGIC:
        raise FileError("The file is not an ISO/IEC 19794-7 record in the full format.")
    if (version := _read_exactly(record, len(_VERSION))) != _VERSION:
        edition = (
            _LATER_EDITIONS.get(version)
            or f"version {quote_excerpt(version[:3].decode('latin-1'))}"
        )
        raise FileError(f"The record follows {edition}; only ISO/IEC 19794-7:2007 can be read.")
    channel_mask = _read_uint(record, 2)
    descriptions = {
        name: _read_description(record)
        for name in _CHANNEL_NAMES
        if channel_mask & _get_channel_bit(name)
    }
    _reserved, has_extended_data, point_count = (
        _read_uint(record, 1),
        _read_uint(record, 1),
        _read_uint(record, 3),
    )
    check_limit(
        (point_count + 1) // 2, MAX_POINT_COUNT, "points"
    )  # every other one may be a separator
    names = [name for name, fields in descriptions.items() if _ChannelFlag.CONSTANT not in fields]
    if not names or not point_count:
        raise FileError("The file holds no points.")
    dtype = np.dtype(_get_point_dtype(names))
    points = np.frombuffer(_read_exactly(record, point_count * dtype.itemsize), dtype=dtype)
    if has_extended_data:
        _read_exactly(record, _read_uint(record, 2))
    if len(record.read()) > _MAX_TRAILING_BYTES:
        raise FileError("The record is longer than its header says, so it is damaged.")
    return descriptions, {
        name: points[name].astype(np.float64) - _get_channel_offset(name) for name in names
    }


def _read_description(record: io.BytesIO) -> dict[_ChannelFlag, int]:
    flags = _read_uint(record, 1)
    return {
        flag: _read_uint(record, 2) if flag in _FLAGS_WITH_VALUE else 0
        for flag in _ChannelFlag
        if flags & flag
    }


def _decode_time(
    descriptions: _Descriptions, raw_values: dict[str, FloatArray], scales: dict[str, float]
) -> FloatArray | None:
    """Return each point's time from the T or DT channel, or None if there is neither."""
    if "T" in raw_values:
        overflow_counts = np.r_[0, np.cumsum(np.diff(raw_values["T"]) < -_UINT16_MAX / 2)]
        ticks: FloatArray = raw_values["T"] + overflow_counts * (_UINT16_MAX + 1)
        return ticks / scales.get("T", 1)
    if "DT" in raw_values:
        return np.cumsum(raw_values["DT"]) / scales.get("DT", 1)
    if "DT" in descriptions and "DT" in scales:  # constant, so its scale is the sampling rate
        return np.arange(len(raw_values["X"])) / scales["DT"]
    return None


def _find_separators(
    pen_down: BoolArray, x: FloatArray, y: FloatArray, time: FloatArray | None
) -> BoolArray:
    """Return a mask of the single pen-up copies of the next point, which only separate strokes."""
    is_separator = np.zeros_like(pen_down)
    is_separator[1:-1] = pen_down[:-2] & ~pen_down[1:-1] & pen_down[2:]
    for channel in (x, y) if time is None else (x, y, time):
        is_separator[:-1] &= channel[:-1] == channel[1:]
    return is_separator


def _read_uint(record: io.BytesIO, size: int) -> int:
    return int.from_bytes(_read_exactly(record, size))


def _read_exactly(record: io.BytesIO, size: int) -> bytes:
    if len(data := record.read(size)) < size:
        raise FileError("The record is cut short.")
    return data


class _EncodedChannel(NamedTuple):
    """One channel's scaled values and its description fields."""

    raw_values: FloatArray
    fields: dict[_ChannelFlag, int]


def encode_iso(signature: Signature) -> bytes:
    """Return `signature` as a record, with the finest scales that fit 16 bits."""
    pen_down = signature.pen_down
    # The format has no stroke numbers: a pen-up copy of its first point sets a stroke apart.
    needs_separator = find_changes(signature.stroke) & pen_down & np.r_[False, pen_down[:-1]]
    source_indices = np.repeat(np.arange(len(signature)), 1 + needs_separator)
    is_separator = np.r_[source_indices[:-1] == source_indices[1:], False]

    channels = _encode_position(signature.x[source_indices], -signature.y[source_indices])
    if signature.t is not None:
        channels |= _encode_time(signature.t[source_indices])
    if signature.pressure is not None:
        force = np.where(is_separator, 0, signature.pressure[source_indices]) * _UINT16_MAX
        channels["F"] = _EncodedChannel(force, {_ChannelFlag.MIN: 0, _ChannelFlag.MAX: _UINT16_MAX})
    channels["S"] = _EncodedChannel(
        (pen_down[source_indices] & ~is_separator).astype(np.float64), {}
    )
    for name, tilt in (("TX", signature.tilt_x), ("TY", signature.tilt_y)):
        if tilt is not None:
            channels[name] = _scale_channel(tilt[source_indices], _select_scale(np.abs(tilt).max()))
    return _pack_record(channels, len(source_indices))


def _encode_position(x: FloatArray, y: FloatArray) -> dict[str, _EncodedChannel]:
    """Return the X and Y channels, with one common scale."""
    coordinates = np.array([x, y])
    if np.abs(coordinates).max() > _MAX_OFFSET_RATIO * np.ptp(coordinates, axis=1).max() > 0:
        coordinates -= coordinates.min(axis=1, keepdims=True)
    scale = _select_scale(np.abs(coordinates).max())
    if 0 < (size := np.ptp(coordinates, axis=1).max()) * scale < _MIN_QUANTISATION_STEPS:
        raise FileError(f"Ink that is only {size:g} across is too small for ISO/IEC 19794-7.")
    return {"X": _scale_channel(coordinates[0], scale), "Y": _scale_channel(coordinates[1], scale)}


def _encode_time(t: FloatArray) -> dict[str, _EncodedChannel]:
    """Return the T channel, or the DT channel if T would be coarser than a millisecond."""
    elapsed, intervals = t - t.min(), np.diff(t, prepend=t[0])
    rate_hz = _select_clock_rate(elapsed.max())
    if rate_hz >= _MILLISECOND_HZ or intervals.min() < 0:
        return {"T": _scale_channel(elapsed, rate_hz)}
    rate_hz = _select_clock_rate(intervals.max())
    # Rounding the running total, not each step, keeps the errors from adding up.
    return {"DT": _scale_channel(np.diff(np.rint(elapsed * rate_hz), prepend=0) / rate_hz, rate_hz)}


def _select_clock_rate(max_duration_s: float) -> float:
    return _find_first_scale(_CLOCK_RATES_HZ, max_duration_s, _UINT16_MAX - 1)


def _select_scale(max_value: float) -> float:
    """Return the largest scale that fits `max_value`: a power of two, so integers stay exact."""
    return _find_first_scale(
        tuple(2.0**exponent for exponent in range(15, -17, -1)), max_value, _INT16_MAX
    )


def _find_first_scale(scales: tuple[float, ...], max_value: float, limit: int) -> float:
    """Return the first of `scales` at which `max_value` does not exceed `limit`."""
    for scale in scales:
        if max_value * scale <= limit:
            return scale
    raise FileError(f"A value of {max_value:g} is too large for ISO/IEC 19794-7.")


def _scale_channel(values: FloatArray, scale: float) -> _EncodedChannel:
    code = bisect_left(range(_UINT16_MAX + 1), scale, key=_decode_scale)
    return _EncodedChannel(values * scale, {_ChannelFlag.SCALE: code})


def _pack_record(channels: dict[str, _EncodedChannel], count: int) -> bytes:
    """Return the header and the `count` points of `channels` as bytes."""
    names = [name for name in _CHANNEL_NAMES if name in channels]
    parts = [ISO_MAGIC, _VERSION, sum(map(_get_channel_bit, names)).to_bytes(2)]
    points = np.empty(count, dtype=_get_point_dtype(names))
    for name in names:
        raw_values, fields = channels[name]
        parts.append(struct.pack(f">B{len(fields)}H", sum(fields), *fields.values()))
        points[name] = np.rint(raw_values) + _get_channel_offset(name)
    reserved = no_extended_data = b"\0"
    return b"".join([*parts, reserved, no_extended_data, count.to_bytes(3), points.tobytes()])


def _get_channel_bit(name: str) -> int:
    return 0x8000 >> _CHANNEL_NAMES.index(name)


def _get_channel_offset(name: str) -> int:
    """Return the offset that makes the values of the channel `name` unsigned."""
    return 0x8000 if name in _SIGNED_CHANNELS else 0


def _get_point_dtype(names: list[str]) -> list[tuple[str, str]]:
    """Return the NumPy record type of a point with the channels `names`."""
    return [(name, "u1" if name == "S" else ">u2") for name in names]


def _decode_scale(code: int) -> float:
    """Return the stored units per physical unit that the 16-bit `code` represents."""
    exponent, fraction = divmod(code, _FRACTION_STEPS)
    return (1 + fraction / _FRACTION_STEPS) * 2.0 ** (exponent - _EXPONENT_BIAS)
