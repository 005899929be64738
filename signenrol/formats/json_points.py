"""Reader for JSON: signature_pad's `toData()`, and other lists of strokes, points or channels."""

import json
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import chain
from typing import Any

import numpy as np

from signenrol.arrays import FloatArray
from signenrol.formats.channels import guess_time_unit
from signenrol.formats.columns import assemble_recording, parse_text_value
from signenrol.formats.errors import FileError, quote_excerpt
from signenrol.formats.limits import (
    MAX_CHANNELS,
    MAX_ELEMENT_COUNT,
    MAX_JSON_VALUES,
    MAX_NESTING_DEPTH,
    check_limit,
)
from signenrol.formats.options import ReadOptions, TimeUnit
from signenrol.formats.recording import Recording
from signenrol.formats.roles import assign_roles, parse_heading
from signenrol.signature.model import MAX_POINT_COUNT

type _Point = dict[str, Any]

_NON_BRACKET_BYTES = bytes(set(range(256)) - set(b"[]{}"))
_STRUCTURE_ERROR = (
    "The JSON is not a list of strokes, a list of points, or an object with an array for each "
    "channel."
)
_SIGNATURE_PAD_KEYS = {"x": "x", "y": "y", "t": "time", "pressure": "pressure"}
_ERASER = "destination-out"  # a `compositeOperation` of signature_pad
_MAX_INSPECTED_MEMBERS = 200  # of an object that wraps the signature; bounds the search


def read_json(content: bytes, options: ReadOptions) -> Recording:
    """Return the JSON `content` as a recording."""
    document = _unwrap_document(_parse_json(content), options)
    has_strokes = isinstance(document, list) and not (document and _is_point(document[0]))
    strokes = [
        points
        for item in (document if has_strokes else [document])
        if (points := _list_points(item, options))
    ]
    points = list(chain.from_iterable(strokes))
    check_limit(len(points), MAX_POINT_COUNT, "points")
    if not points:
        raise FileError("The file holds no points.")
    stroke_sizes = [len(stroke) for stroke in strokes]
    keys = _assign_keys(strokes, options)
    values = {
        role: channel
        for role, key in keys.items()
        if (channel := _extract_channel(points, stroke_sizes, role, key)) is not None
    }
    units = {role: parse_heading(key).unit for role, key in keys.items()}
    if "t" in values and parse_text_value("t", str(points[0][keys["t"]])) is not None:
        units["t"] = TimeUnit.MILLISECONDS
    if has_strokes:
        values["stroke"] = np.repeat(np.arange(len(stroke_sizes), dtype=np.float64), stroke_sizes)
    is_signature_pad = has_strokes and all(
        keys.get(role, key) == key for role, key in _SIGNATURE_PAD_KEYS.items()
    )
    if not is_signature_pad:
        role_description = ", ".join(
            f"{role} = {quote_excerpt(keys[role])}" for role in keys if role in values
        )
        return assemble_recording("JSON", values, units, {"keys": role_description})
    recording = assemble_recording("signature_pad JSON", values, units | {"x": "px"}, {})
    # The library uses milliseconds, but other programs may have converted them.
    is_converted = "t" in values and guess_time_unit(values["t"]) is TimeUnit.SECONDS
    default_unit = None if is_converted else TimeUnit.MILLISECONDS
    return replace(recording, time_unit=recording.time_unit or options.time_unit or default_unit)


def _parse_json(content: bytes) -> Any:
    """Return the JSON document in `content`, after checking its size and depth."""
    brackets = np.frombuffer(content.translate(None, _NON_BRACKET_BYTES), dtype=np.uint8)
    check_limit(len(brackets) // 2, MAX_ELEMENT_COUNT, "lists and objects")
    is_opening = (brackets == ord("[")) | (brackets == ord("{"))
    check_limit(
        np.cumsum(2 * is_opening - 1).max(initial=0), MAX_NESTING_DEPTH, "levels of nesting"
    )
    check_limit(content.count(b","), MAX_JSON_VALUES, "values")
    try:
        return json.loads(content)
    except json.JSONDecodeError as error:
        raise FileError(f"The JSON is damaged at line {error.lineno}: {error.msg}.") from None
    except ValueError, RecursionError:
        raise FileError("The file is not valid JSON.") from None


def _unwrap_document(document: Any, options: ReadOptions) -> Any:
    """Return the list, or object of arrays, that holds the points at any depth of `document`."""
    if isinstance(document, list):
        return document
    candidates, members = [], [("", document)]
    for name, value in members:  # grows as objects are opened
        if _has_channel_arrays(value, options):
            candidates.append((name, value))
        elif isinstance(value, dict):
            members += list(value.items())[: max(_MAX_INSPECTED_MEMBERS - len(members), 0)]
        elif isinstance(value, list) and _contains_points(value, options):
            candidates.append((name, value))
    if len(candidates) > 1:
        names = " and ".join(quote_excerpt(name) for name, _ in candidates[:2])
        raise FileError(f"The JSON has points under both {names}, but a signature is one list.")
    if not candidates:
        raise FileError(_STRUCTURE_ERROR)
    return candidates[0][1]


def _contains_points(items: list[Any], options: ReadOptions) -> bool:
    """Return whether the first of `items` is a point, or a stroke that has one."""
    if not items:
        return False
    first = items[0]
    if isinstance(first, list):
        return _is_point(first) or _contains_points(first, options)
    return isinstance(first, dict) and (
        _has_position(list(first), options)
        or any(
            _contains_points(member, options)
            for member in first.values()
            if isinstance(member, list)
        )
    )


def _has_position(keys: Sequence[str], options: ReadOptions) -> bool:
    roles = {parse_heading(key).role for key in keys[:MAX_CHANNELS]}
    return {"x", "y"} <= roles or options.columns.get("x") in keys


def _has_channel_arrays(item: Any, options: ReadOptions) -> bool:
    return isinstance(item, dict) and _has_position(
        [key for key, value in item.items() if isinstance(value, list)], options
    )


def _is_point(item: Any) -> bool:
    """Return whether `item` is an array of numbers, or an object that holds no list."""
    if isinstance(item, list):
        return len(item) > 1 and isinstance(item[0], int | float)
    return isinstance(item, dict) and not any(isinstance(member, list) for member in item.values())


def _list_points(stroke: Any, options: ReadOptions) -> list[_Point]:
    """Return the points of `stroke`: a list of them, or an object with that or channel arrays."""
    if isinstance(stroke, dict):
        if stroke.get("compositeOperation") == _ERASER:
            return []
        if "points" not in stroke and _has_channel_arrays(stroke, options):
            return _transpose_arrays(stroke)
        lists = (
            member
            for member in stroke.values()
            if isinstance(member, list) and _contains_points(member, options)
        )
        stroke = stroke["points"] if "points" in stroke else next(lists, None)
    if not isinstance(stroke, list):
        raise FileError(_STRUCTURE_ERROR)
    check_limit(len(stroke), MAX_POINT_COUNT, "points")
    item_types = set(map(type, stroke))
    if item_types == {list}:  # the values of a point have numbers, as in a table without headings
        check_limit(max(map(len, stroke)), MAX_CHANNELS, "values in a point")
        keys = "xy" if set(map(len, stroke)) == {2} else list(map(str, range(1, MAX_CHANNELS + 1)))
        return [dict(zip(keys, point, strict=False)) for point in stroke]
    if item_types - {dict}:
        raise FileError(_STRUCTURE_ERROR)
    # signature_pad 2.3 appends a copy of the third-last point, and never draws it.
    may_end_in_copy = len(stroke) > 2 and "time" in stroke[-1] and stroke[-1] != stroke[-2]
    return stroke[:-1] if may_end_in_copy and stroke[-1] == stroke[-4:][0] else stroke


def _transpose_arrays(stroke: Mapping[str, Any]) -> list[_Point]:
    """Return the points of `stroke`, which has an array for each channel."""
    arrays = {key: value for key, value in stroke.items() if value and isinstance(value, list)}
    check_limit(len(arrays), MAX_CHANNELS, "channels")
    lengths = {key: len(array) for key, array in arrays.items() if parse_heading(key).role}
    if len(set(lengths.values())) > 1:
        listing = ", ".join(f"{count:,} of {quote_excerpt(key)}" for key, count in lengths.items())
        raise FileError(f"The JSON arrays differ in length: {listing}.")
    count = next(iter(lengths.values()), max(map(len, arrays.values()), default=0))
    check_limit(count, MAX_POINT_COUNT, "points")
    arrays = {key: array for key, array in arrays.items() if len(array) == count}
    return [dict(zip(arrays, row, strict=True)) for row in zip(*arrays.values(), strict=True)]


def _assign_keys(strokes: Sequence[Sequence[_Point]], options: ReadOptions) -> dict[str, str]:
    """Return the key of each role. signature_pad's own keys take precedence over their aliases."""
    keys = list(dict.fromkeys(chain.from_iterable(chain.from_iterable(strokes))))
    check_limit(len(keys), MAX_CHANNELS, "keys in its points")
    if len(keys) == 1:  # no option can supply the other coordinate
        raise FileError(f"Point 1 has no {'y' if parse_heading(keys[0]).role == 'x' else 'x'}.")
    defaults = {role: key for role, key in _SIGNATURE_PAD_KEYS.items() if key in keys}
    first_point = strokes[0][0]
    first_values = [str(first_point.get(key)) for key in keys]
    indices = assign_roles(keys, first_values, {**defaults, **options.columns})
    return {role: keys[index] for role, index in indices.items()}


def _extract_channel(
    points: Sequence[_Point], stroke_sizes: Sequence[int], role: str, key: str
) -> FloatArray | None:
    """Return the value of `key` in each of `points`, or None if a whole stroke lacks it."""
    values = [point.get(key) for point in points]
    if set(map(type, values)) <= {int, float}:
        with suppress(OverflowError):
            if np.isfinite(numbers := np.array(values, dtype=np.float64)).all():
                return numbers
    is_present = np.array([value is not None for value in values])
    starts = np.cumsum(stroke_sizes) - stroke_sizes
    if role not in ("x", "y") and not np.logical_or.reduceat(is_present, starts).all():
        return None
    parsed = [_parse_value(role, value) for value in values]
    if parsed[0] is None and role not in _SIGNATURE_PAD_KEYS:
        return None  # the key has another meaning, as in "stroke": "black"
    if None in parsed:
        index = parsed.index(None)
        description = (
            f"{key} {quote_excerpt(values[index])}, which is not a number"
            if is_present[index]
            else f"no {key}"
        )
        raise FileError(f"Point {index + 1} has {description}.")
    return np.array(parsed, dtype=np.float64)


def _parse_value(role: str, value: Any) -> float | None:
    """Return the JSON `value` in a channel with `role` as a number, or None if it is invalid."""
    with suppress(TypeError, ValueError, OverflowError):
        if not isinstance(value, bool) and np.isfinite(number := float(value)):
            return number
    return parse_text_value(role, str(value))
