"""The `Signature` type: raw digitizer points, exactly as captured or read from a file."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from signenrol.arrays import BoolArray, FloatArray, IntArray
from signenrol.errors import UnusableSignatureError

HOVER = -1
MAX_POINT_COUNT = 200_000
MAX_DURATION_S = 180.0
MAX_MAGNITUDE = 1e15  # far beyond any real unit, and safe to square


class SigningArea(NamedTuple):
    """The rectangle that the signer could write in, in the units of x and y."""

    left: float
    top: float
    right: float
    bottom: float


@dataclass(frozen=True, init=False, eq=False, repr=False)
class Signature:
    """Read-only arrays of equal length, with one element for each digitizer point."""

    x: FloatArray
    y: FloatArray  # grows downwards, in the unit of x
    t: FloatArray | None  # seconds; may repeat; None if the file had no timestamps
    stroke: IntArray  # 0, 1, 2... while the pen touches, HOVER while it does not
    pressure: FloatArray | None  # 0 to 1
    device: str | None  # the tablet and its mapping; None never equals another device
    tilt_x: FloatArray | None  # degrees from upright, positive to the right
    tilt_y: FloatArray | None  # degrees from upright, positive towards the signer
    stamps: IntArray | None  # the window system's raw timestamps, in ms
    area: SigningArea | None
    details: Mapping[str, str]  # capture details for a reviewer, such as the screen or unit

    def __init__(
        self,
        x: ArrayLike,
        y: ArrayLike,
        t: ArrayLike | None,
        stroke: ArrayLike,
        pressure: ArrayLike | None = None,
        device: str | None = None,
        *,
        tilt_x: ArrayLike | None = None,
        tilt_y: ArrayLike | None = None,
        stamps: ArrayLike | None = None,
        area: SigningArea | None = None,
        details: Mapping[str, str] | None = None,
    ) -> None:
        optional_channels = {"t": t, "pressure": pressure, "tilt_x": tilt_x, "tilt_y": tilt_y}
        vars(self).update(
            {
                name: None if values is None else _to_float_array(name, values)
                for name, values in optional_channels.items()
            },
            x=_to_float_array("x", x),
            y=_to_float_array("y", y),
            stroke=_to_int_array("stroke", stroke),
            stamps=None if stamps is None else _to_int_array("stamps", stamps),
            device=device,
            area=area,
            details=dict(details or {}),
        )
        self._validate_channels()

    def _validate_channels(self) -> None:
        """Raise `UnusableSignatureError` if an array is inconsistent or out of range."""
        for name, value in vars(self).items():
            if isinstance(value, np.ndarray) and len(value) != len(self):
                raise UnusableSignatureError(
                    f"The signature has {len(self)} values of x but {len(value)} of {name}."
                )
        if np.any(self.stroke < HOVER):
            raise UnusableSignatureError("A stroke number must be 0 or more, or -1 for hovering.")
        if self.pressure is not None and np.any((self.pressure < 0) | (self.pressure > 1)):
            raise UnusableSignatureError("Pressure must lie between 0 and 1.")
        if self.duration > MAX_DURATION_S:
            raise UnusableSignatureError(
                f"The signature lasts {self.duration:,.1f} s; the limit is {MAX_DURATION_S:.0f} s."
            )

    @cached_property
    def pen_down(self) -> BoolArray:
        """A boolean mask of the points at which the pen touches the surface."""
        pen_down = self.stroke > HOVER
        pen_down.flags.writeable = False
        return pen_down

    @cached_property
    def duration(self) -> float:
        """Seconds from the first pen-down point to the last; 0 if there is none, or `t` is None."""
        if self.t is None or not self.pen_down.any():
            return 0.0
        return float(np.ptp(self.t[self.pen_down]))

    def replace(self, **changes: Any) -> Signature:
        """Return a copy in which the fields named in `changes` are replaced."""
        return Signature(**(self._get_fields() | changes))

    def select_points(self, selection: IntArray | BoolArray | slice) -> Signature:
        """Return a copy with only the points that `selection` indexes."""
        arrays = {
            name: value[selection]
            for name, value in self._get_fields().items()
            if isinstance(value, np.ndarray)
        }
        return self.replace(**arrays)

    def _get_fields(self) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in fields(self)}

    def __len__(self) -> int:
        return len(self.x)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Signature) and all(
            np.array_equal(value, getattr(other, name))
            for name, value in self._get_fields().items()
        )

    def __hash__(self) -> int:
        return hash((self.x + 0.0).tobytes())  # adding zero makes -0.0 hash as 0.0

    def __repr__(self) -> str:
        # No coordinates: a repr ends up in logs and tracebacks.
        return f"<Signature of {len(self)} points, {self.duration:.2f} s>"


def _to_float_array(name: str, values: ArrayLike) -> FloatArray:
    """Return `values` as a validated read-only array. Errors call the field `name`."""
    try:
        array = np.array(values, dtype=np.float64)
    except TypeError, ValueError, OverflowError:
        raise UnusableSignatureError(f"The signature's {name} is not a list of numbers.") from None
    if array.ndim != 1:
        raise UnusableSignatureError(f"The signature's {name} is not a flat list of numbers.")
    if len(array) > MAX_POINT_COUNT:
        raise UnusableSignatureError(
            f"The signature has {len(array):,} points; the limit is {MAX_POINT_COUNT:,}."
        )
    if not np.all(np.abs(array) <= MAX_MAGNITUDE):
        raise UnusableSignatureError(f"The signature's {name} has a missing or infinite value.")
    array.flags.writeable = False
    return array


def _to_int_array(name: str, values: ArrayLike) -> IntArray:
    """Return `values` as a validated read-only integer array."""
    array = _to_float_array(name, values)
    integers = array.astype(np.int64)
    if not np.array_equal(integers, array):
        raise UnusableSignatureError(f"The signature's {name} must hold whole numbers.")
    integers.flags.writeable = False
    return integers
