"""Resolution of CSV headings and JSON keys to roles. A role is the channel that a column holds."""

import re
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from signenrol.formats.errors import AmbiguousFileError, FileError, quote_excerpt
from signenrol.formats.options import TimeUnit

_ALIASES_BY_ROLE = {
    "x": "x",
    "y": "y",
    "t": "t time timestamp stamp elapsed elapsedtime zeit temps",
    "pressure": "p f pressure press force druck pression",
    "stroke": "stroke strokeid strokeindex strokeidx strokenumber strokeno trace traceid",
    "contact": "contact buttons buttonstatus down isdown touch touching tip status state",
    "tilt_x": "tiltx xtilt",
    "tilt_y": "tilty ytilt",
    "azimuth": "azimuth azimuthangle az",
    "altitude": "altitude altitudeangle alt elevation",
    "hover": "hover hovering up isup inair",  # the inverse of contact
    "button": "button",  # contact in SVC2004, but a change of contact in a browser
    "event": "event eventtype type action phase",  # only with values such as "pointerdown"
    "index": "idx",  # the stroke in Wacom's exports, but elsewhere the row
}
# These apply only if no other name has the role.
_FALLBACK_ALIASES_BY_ROLE = {
    "x": "offsetx canvasx pagex screenx absx touchx mousex locationx",
    "y": "offsety canvasy pagey screeny absy touchy mousey locationy",
    "t": "ts datetime eventtime timeoffset timecount unixtime epoch",
    "contact": "incontact pressed ispressed drawing isdrawing",
}
_ROLE_BY_ALIAS, _ROLE_BY_FALLBACK_ALIAS = (
    {name: role for role, names in aliases.items() for name in names.split()}
    for aliases in (_ALIASES_BY_ROLE, _FALLBACK_ALIASES_BY_ROLE)
)
# Several columns may have one of these roles; the first of them is read.
_REPEATABLE_ROLES = ("azimuth", "altitude", "hover", "button", "event", "index")
_EVENT_NAME_PATTERN = re.compile(
    r".*(?:down|start|begin|began|press|move|enter|over)d?", re.IGNORECASE
)
TIME_UNITS = {
    name: unit
    for unit, names in {
        TimeUnit.SECONDS: "s sec secs second seconds",
        TimeUnit.MILLISECONDS: "ms msec millis millisecond milliseconds",
        TimeUnit.MICROSECONDS: "us μs usec micros microsecond microseconds",
        TimeUnit.NANOSECONDS: "ns nsec nanos nanosecond nanoseconds",
    }.items()
    for name in names.split()
}
LENGTH_UNITS = {"mm", "cm", "m", "px", "pt"}
_UNITS = {*TIME_UNITS, *LENGTH_UNITS, "%", "deg", "degrees", "rad"}
_AFFIX_PATTERN = re.compile(
    "^(?:sensor|spline|stylus|pen|point|raw|client|normali[sz]ed|position|pos|coordinate|coord)+"
    "|(?:position|pos|coordinates?|coords?|axis|value|level|raw|normali[sz]ed|norm|pixels)+$"
)
_MAX_HEADING_LENGTH = 100  # characters; bounds the cost of matching
_BRACKETED_PATTERN = re.compile(r"[(\[][^()\[\]]*[)\]]")


class ColumnHeading(NamedTuple):
    """A column's role and unit; None where the heading does not specify it."""

    role: str | None
    unit: str | None
    is_fallback: bool = False


@lru_cache(maxsize=256)
def parse_heading(heading: str) -> ColumnHeading:
    """Return the role and unit in `heading`, ignoring case, punctuation and common affixes.

    "Pen X [mm]" and "x_mm" give the same result.
    """
    heading = heading[:_MAX_HEADING_LENGTH]
    unit = next((token for token in reversed(_split_tokens(heading)) if token in _UNITS), None)
    tokens = [
        token
        for token in _split_tokens(_BRACKETED_PATTERN.sub(" ", heading))
        if token not in (unit, "in")
    ]
    joined = "".join(_split_tokens(heading))
    if joined in _ROLE_BY_ALIAS:
        return ColumnHeading(_ROLE_BY_ALIAS[joined], None)
    if not tokens and unit in TIME_UNITS and unit != "s":
        return ColumnHeading("t", unit)
    name = _AFFIX_PATTERN.sub("", "".join(tokens))
    if name in _ROLE_BY_FALLBACK_ALIAS:
        return ColumnHeading(_ROLE_BY_FALLBACK_ALIAS[name], unit, is_fallback=True)
    return ColumnHeading(_ROLE_BY_ALIAS.get(name), unit)


def _split_tokens(heading: str) -> list[str]:
    return re.findall(r"[^\W_]+|%", re.sub(r"(?<=[a-z]{2})(?=[A-Z])", " ", heading).casefold())


def assign_roles(
    names: Sequence[str], first_values: Sequence[str], overrides: Mapping[str, str]
) -> dict[str, int]:
    """Return the index in `names` of each role, or raise `AmbiguousFileError`.

    `first_values` are those of the first point. `overrides` maps a role to a name or number.
    """
    assigned = {role: _find_column_index(names, str(name)) for role, name in overrides.items()}
    candidates: dict[str, list[int]] = {}
    fallbacks: dict[str, int] = {}
    for index, (role, _, is_fallback) in enumerate(map(parse_heading, names)):
        if role is None or role in assigned or index in assigned.values():
            continue
        if is_fallback:
            fallbacks.setdefault(role, index)
        elif role != "event" or _EVENT_NAME_PATTERN.fullmatch(first_values[index].strip()):
            candidates.setdefault(role, []).append(index)
    for role, matches in candidates.items():
        if len(matches) > 1 and role not in _REPEATABLE_ROLES:
            labels = " and ".join(quote_excerpt(names[index]) for index in matches[:2])
            problem = f"Columns {labels} could both be {role}"
            raise _create_role_error(problem, role, matches, names, overrides)
    indices = {role: matches[0] for role, matches in candidates.items()} | assigned
    indices |= {role: index for role, index in fallbacks.items() if role not in indices}
    for role in ("x", "y"):
        if role not in indices:
            unused = [index for index in range(len(names)) if index not in indices.values()]
            raise _create_role_error(f"No column is headed {role}", role, unused, names, overrides)
    return indices


def _find_column_index(names: Sequence[str], name: str) -> int:
    """Return the index in `names` of `name`, which may also be a number from 1."""
    folded_names = [candidate.casefold() for candidate in names]
    if name in names:
        return names.index(name)
    if name.strip().casefold() in folded_names:
        return folded_names.index(name.strip().casefold())
    if name.isdecimal() and 1 <= int(name) <= len(names):
        return int(name) - 1
    raise FileError(f"The file has no column {quote_excerpt(name)}, which --column names.")


def _create_role_error(
    problem: str, role: str, indices: list[int], names: Sequence[str], overrides: Mapping[str, str]
) -> AmbiguousFileError:
    """Return an error that offers each of the column `indices` for `role`."""
    choices = {
        f"{role}: column {index + 1} {names[index]}".strip(): {**overrides, role: str(index + 1)}
        for index in indices
    }
    hint = f"--column {role}=NAME, where NAME is a heading or a number from 1"
    return AmbiguousFileError(problem, "columns", choices, hint)
