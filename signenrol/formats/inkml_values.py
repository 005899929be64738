"""Decoding of the values in an InkML trace, with difference coding."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from signenrol.arrays import FloatArray
from signenrol.formats.errors import FileError, quote_excerpt
from signenrol.formats.inkml_document import InkmlChannel
from signenrol.formats.limits import (
    MAX_LINE_LENGTH,
    check_limit,
)

_EXPLICIT, _FIRST_DIFFERENCE, _SECOND_DIFFERENCE = "!", "'", '"'
# Values need no separator where the boundary is unambiguous, as in 0-1347.
_VALUE_PATTERN = re.compile(
    r"""\s*+([!'"]?)\s*+(-?\s*+(?:\#[0-9A-Fa-f]+|(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)|[TF*?]|\S)"""
)
_SPECIAL_CHARACTERS = "!'\"*?#TF"
_BOOLEAN_VALUES = {"T": 1.0, "F": 0.0}


def count_values(text: str) -> int:
    """Return the number of values in the first point of a trace's `text`."""
    return len(_VALUE_PATTERN.findall(text[:MAX_LINE_LENGTH].partition(",")[0].strip()))


@dataclass
class _ChannelDecoder:
    """One channel's decoding state. A prefix applies until the channel's next prefix."""

    value: float
    order: str = _EXPLICIT
    velocity: float = 0.0
    operand: float = 0.0

    def decode_value(self, prefix: str, text: str) -> None:
        """Update `value` from the token `text` and its difference-order `prefix`."""
        self.order = prefix or self.order
        if text == "?":
            return
        if text != "*":
            self.operand = _parse_token(text)
        if self.order == _EXPLICIT:
            value = self.value if text == "*" else self.operand
            self.velocity, self.value = value - self.value, value
        else:
            self.velocity = self.operand + (
                self.velocity if self.order == _SECOND_DIFFERENCE else 0
            )
            self.value += self.velocity

    def decode_array(self, operands: FloatArray) -> FloatArray:
        """Return the values for the remaining `operands`, which have no prefixes."""
        if self.order == _SECOND_DIFFERENCE:
            operands = self.velocity + np.cumsum(operands)
        return operands if self.order == _EXPLICIT else self.value + np.cumsum(operands)


def decode_points(text: str, channels: Sequence[InkmlChannel]) -> FloatArray:
    """Return the values in a trace's `text`: a row for each point, a column for each channel."""
    text = text.replace("\n", " ").strip().removesuffix(",")
    points = text.split(",")
    check_limit(max(map(len, points)), MAX_LINE_LENGTH, "characters in a point")
    decoders = [_ChannelDecoder(channel.default) for channel in channels]
    # Prefixes usually end with the third point, and the rest can be parsed in bulk.
    last_prefix = max(map(text.rfind, _SPECIAL_CHARACTERS))
    prefixed_count = text.count(",", 0, last_prefix) + 1 if last_prefix >= 0 else 0
    unprefixed_values = _parse_unprefixed_points(points[prefixed_count:], len(channels))
    rows = [
        _decode_point(point, channels, decoders)
        for point in (points if unprefixed_values is None else points[:prefixed_count])
    ]
    prefixed_rows = np.array(rows, dtype=np.float64).reshape(-1, len(channels))
    if unprefixed_values is None:
        return prefixed_rows
    unprefixed_columns = [
        decoder.decode_array(column)
        for decoder, column in zip(decoders, unprefixed_values.T, strict=True)
    ]
    return np.concatenate([prefixed_rows, np.array(unprefixed_columns).T])


def _parse_unprefixed_points(points: list[str], channel_count: int) -> FloatArray | None:
    """Return `points` parsed in bulk, or None unless each is `channel_count` finite numbers."""
    if not points or not points[0].strip():
        return None
    separated_points = ",".join(points).replace("-", " -").replace("e -", "e-").split(",")
    try:
        values = np.loadtxt(separated_points, comments=None, ndmin=2)
    except ValueError:
        return None
    return (
        values
        if values.shape == (len(points), channel_count) and np.isfinite(values).all()
        else None
    )


def _decode_point(
    point: str, channels: Sequence[InkmlChannel], decoders: list[_ChannelDecoder]
) -> list[float]:
    """Return the channel values of `point`, advancing `decoders`."""
    values = _VALUE_PATTERN.findall(point.strip())
    lacks_values = len(values) < len(channels) and not channels[len(values)].intermittent
    if lacks_values or len(values) > len(channels):
        raise FileError(
            f"The point {quote_excerpt(point)} does not have one value for each of the "
            f"{len(channels)} channels in its trace format."
        )
    for decoder, (prefix, text) in zip(decoders, values, strict=False):
        decoder.decode_value(prefix, text)
    return [decoder.value for decoder in decoders]


def _parse_token(text: str) -> float:
    text = "".join(text.split())
    try:
        if "#" in text:
            return float(int(text.replace("#", ""), 16))
        return _BOOLEAN_VALUES[text] if text in _BOOLEAN_VALUES else float(text)
    except ValueError, OverflowError:
        raise FileError(f"A trace has {quote_excerpt(text)} where a number should be.") from None
