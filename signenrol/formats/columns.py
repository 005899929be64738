"""Conversion of named channels, whether CSV columns or JSON keys, to a recording."""

import math
import re
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from functools import lru_cache

import numpy as np

from signenrol.arrays import BoolArray, FloatArray, IntArray
from signenrol.formats.channels import (
    convert_angles,
    decode_button_states,
    find_changes,
    number_strokes,
)
from signenrol.formats.errors import FileError
from signenrol.formats.recording import Recording
from signenrol.formats.roles import LENGTH_UNITS, TIME_UNITS

_MAX_PERCENTAGE = 100
_ANGLE_ROLES = ("tilt_x", "tilt_y", "azimuth", "altitude")
_MISSING_VALUES = {"", "-", "na", "n/a", "#n/a", "nan", "null", "none", "undefined"}
_UNCHANGED = math.nan  # a move event, which keeps the contact state of the point before it
_CONTACT_BY_PATTERN = {
    re.compile(r"true|yes|.*(?:down|start|begin|began|press|pressed)"): 1.0,
    re.compile(r"false|no|.*(?:up|end|ended|release|released|cancel|leave|out|hover.*)"): 0.0,
    re.compile(r".*(?:move|moved|update|drag|dragged|stationary|enter|over)"): _UNCHANGED,
}
_CLOCK_TIME = re.compile(r"(?:(\d\d?):)?(\d\d?):(\d\d(?:[.,]\d+)?)")
_DURATION = re.compile(r"(\d+(?:\.\d+)?)\s*(\D+)")
_NO_BUTTON_CHANGE = -1  # `PointerEvent.button` in every event but a press or release


def parse_text_value(role: str, text: str) -> float | None:
    """Return the value of the non-numeric `text` in a channel with `role`, or None if invalid.

    A time is in milliseconds. NaN is a missing angle, or an unchanged contact.
    """
    text = text.strip()
    if role == "t":
        return _parse_timestamp(text)
    if role in _ANGLE_ROLES:
        return math.nan if text.lower() in _MISSING_VALUES else None
    if role == "event" and _parse_contact(text) is None:
        return _UNCHANGED
    return _parse_contact(text) if role in ("contact", "button", "hover", "event") else None


@lru_cache(maxsize=64)
def _parse_contact(text: str) -> float | None:
    word = text.lower()
    states = (state for pattern, state in _CONTACT_BY_PATTERN.items() if pattern.fullmatch(word))
    return next(states, None)


def _parse_timestamp(text: str) -> float | None:
    """Return the ISO 8601 date, time of day, or number with a unit in `text` as milliseconds."""
    if (match := _DURATION.fullmatch(text)) and (unit := TIME_UNITS.get(match[2])):
        return float(match[1]) * 1000 / unit.per_second
    if match := _CLOCK_TIME.fullmatch(text):
        minutes = 60 * int(match[1] or 0) + int(match[2])
        return round(1000 * (60 * minutes + float(match[3].replace(",", "."))), 6)
    if ":" not in text:  # `fromisoformat` would take a number for a date
        return None
    try:
        parsed_time = datetime.fromisoformat(text)
    except ValueError:
        return None
    elapsed = parsed_time.replace(tzinfo=parsed_time.tzinfo or UTC) - datetime.fromtimestamp(0, UTC)
    return 1000 * (86_400 * elapsed.days + elapsed.seconds) + elapsed.microseconds / 1000


def assemble_recording(
    format_name: str,
    values: Mapping[str, FloatArray],
    units: Mapping[str, str | None],
    details: dict[str, str],
) -> Recording:
    """Return a recording from the `values` and `units` of each role."""
    length_units = {units.get("x"), units.get("y")} & LENGTH_UNITS
    if len(length_units) > 1:
        raise FileError(f"The file has x in {units['x']} but y in {units['y']}.")
    tilt_x, tilt_y = _convert_tilt(values, units)
    return Recording(
        format_name,
        values["x"],
        values["y"],
        length_unit=next(iter(length_units), None),
        time=values.get("t"),
        time_unit=TIME_UNITS.get(units.get("t") or ""),
        stroke=_decode_strokes(values),
        force=values.get("pressure"),
        max_force=_MAX_PERCENTAGE if units.get("pressure") == "%" else None,
        tilt_x=tilt_x,
        tilt_y=tilt_y,
        details=details,
    )


def _convert_tilt(
    values: Mapping[str, FloatArray], units: Mapping[str, str | None]
) -> Sequence[FloatArray | None]:
    """Return tilt x and y in degrees, from the tilt channels or else azimuth and altitude."""
    angles = {
        role: _interpolate_missing(values[role])
        for role in _ANGLE_ROLES
        if role in values and np.isfinite(values[role]).any()
    }
    if angles.keys() == {"azimuth", "altitude"}:
        return convert_angles(angles["azimuth"], angles["altitude"])
    return [
        np.degrees(angles[role])
        if role in angles and units.get(role) == "rad"
        else angles.get(role)
        for role in ("tilt_x", "tilt_y")
    ]


def _interpolate_missing(values: FloatArray) -> FloatArray:
    valid_indices = np.flatnonzero(~np.isnan(values))
    if len(valid_indices) == len(values):
        return values
    return np.interp(np.arange(len(values)), valid_indices, values[valid_indices])


def _decode_strokes(values: Mapping[str, FloatArray]) -> IntArray | None:
    """Return stroke numbers from the stroke and contact channels, or None if they give none."""
    force, stroke_ids = values.get("pressure"), values.get("stroke")
    if stroke_ids is None and "index" in values and find_changes(values["index"]).mean() < 0.5:
        stroke_ids = values["index"]
    contact, is_press = _get_contact(values), None
    if contact is not None and np.isnan(contact).any():
        contact, is_press = _decode_events(contact)
    if stroke_ids is not None:
        pen_down = stroke_ids >= 0 if contact is None else (stroke_ids >= 0) & (contact != 0)
        return number_strokes(pen_down, find_changes(stroke_ids))
    if contact is not None and is_press is not None:
        return number_strokes(contact != 0, is_press)
    if contact is None or contact.all():
        return None
    # As in SVC2004, contact 0 with positive pressure is a stroke's first point.
    is_zero = contact == 0
    zeros_are_isolated = not np.any(is_zero[:-2] & is_zero[1:-1] & is_zero[2:])
    zero_starts_stroke = (
        zeros_are_isolated and force is not None and bool(np.all(force[is_zero] > 0))
    )
    return decode_button_states(contact, zero_starts_stroke)


def _get_contact(values: Mapping[str, FloatArray]) -> FloatArray | None:
    """Return the most direct contact channel: 0 for hovering, and NaN where it is unchanged."""
    if "hover" in values:
        return np.where(values["hover"] == 0, 1.0, 0.0)
    if (contact := values.get("contact")) is not None:
        return np.maximum(contact, 0) if np.any(contact > 0) else contact
    if "event" in values and np.any(values["event"] == 1):
        return values["event"]
    button = values.get("button")
    if button is None or np.ptp(button) == 0:  # in a `MouseEvent`, the left button is always 0
        return None
    if np.any(button == _NO_BUTTON_CHANGE) and not np.any(button == 1):
        return _convert_pointer_buttons(button, values.get("pressure"))
    return np.maximum(button, 0)


def _convert_pointer_buttons(button: FloatArray, force: FloatArray | None) -> FloatArray:
    """Return contact events from `PointerEvent.button`, which is 0 for both press and release."""
    is_change = button == 0
    if force is not None and force.any():
        if np.any(force[~is_change] == 0) or not force[is_change].all():
            return np.where(is_change | (force == 0), force > 0, _UNCHANGED)
        if np.ptp(force) > 0:  # a release has no pressure, so only presses were logged
            return np.where(is_change, 1, _UNCHANGED)
    return np.where(is_change, np.cumsum(is_change) % 2, _UNCHANGED)


def _decode_events(events: FloatArray) -> tuple[FloatArray, BoolArray]:
    """Return each point's contact state, and a mask of the presses, from `events`."""
    is_change = ~np.isnan(events)
    latest_change = np.maximum.accumulate(np.where(is_change, np.arange(len(events)), 0))
    initial_state = float(not np.any(events[is_change][:1] == 1))
    return np.nan_to_num(events[latest_change], nan=initial_state), events == 1
