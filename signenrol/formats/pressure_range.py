"""One pressure range for signatures from files that are read together.

A file that does not state its range is read with the least usual one that fits, so a light
signature may get a smaller range than a firm one from the same tablet.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from signenrol.signature.model import Signature

GIVEN_RANGE_KEY = "full pressure"
ASSUMED_RANGE_KEY = "assumed full pressure"
_MAX_FRACTION = 2  # Android's pressure can exceed 1


class PressureRange(NamedTuple):
    """The value of full pressure in a file."""

    kind: str  # "digitizer levels" or the file format; one tablet gives only one kind
    maximum: float


def unify_pressure_ranges(signatures: Sequence[Signature]) -> list[Signature]:
    """Return `signatures` with each assumed pressure range replaced by the widest among them."""
    ranges = collect_pressure_ranges(signatures)
    return [apply_pressure_range(signature, ranges) for signature in signatures]


def collect_pressure_ranges(signatures: Iterable[Signature]) -> frozenset[PressureRange]:
    """Return the ranges with which `signatures` were read. A live capture has none."""
    return frozenset(filter(None, map(_get_range, signatures)))


def apply_pressure_range(signature: Signature, ranges: Iterable[PressureRange]) -> Signature:
    """Return `signature` rescaled to the widest of `ranges`, if its own range was assumed.

    It is unchanged if its pressure exceeds that range, since clipping would lose data.
    """
    signature_range = _get_range(signature)
    if (
        signature_range is None
        or signature.pressure is None
        or GIVEN_RANGE_KEY in signature.details
    ):
        return signature
    maximum = max(
        (other.maximum for other in ranges if other.kind == signature_range.kind),
        default=signature_range.maximum,
    )
    if (
        maximum == signature_range.maximum
        or (pressure := signature.pressure * signature_range.maximum / maximum).max() > 1
    ):
        return signature
    reason = f"{maximum:g}, as in the files that it is read with"
    return signature.replace(
        pressure=pressure, details={**signature.details, ASSUMED_RANGE_KEY: reason}
    )


def _get_range(signature: Signature) -> PressureRange | None:
    details = signature.details
    if signature.pressure is None or "format" not in details:
        return None
    # No range is recorded for fractions, or for a file that states its own.
    text = (details.get(GIVEN_RANGE_KEY) or details.get(ASSUMED_RANGE_KEY, "1")).partition(",")[0]
    try:
        maximum = float(text)
    except ValueError:  # a Python caller may set any details
        return None
    kind = "digitizer levels" if maximum > _MAX_FRACTION else details["format"]
    return PressureRange(kind, maximum) if maximum > 0 else None
