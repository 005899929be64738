"""Toolkit-independent pen events, and the state machine that builds strokes from them."""

from collections.abc import Mapping
from enum import Enum, auto
from typing import NamedTuple

import numpy as np

from signenrol.errors import UnusableSignatureError
from signenrol.signature.model import (
    HOVER,
    MAX_DURATION_S,
    MAX_MAGNITUDE,
    MAX_POINT_COUNT,
    Signature,
    SigningArea,
)

_TIMESTAMP_PERIOD_MS = 2**32


class PressedButton(Enum):
    """The pen button that an event reports as pressed."""

    NONE = auto()
    TIP = auto()
    BARREL = auto()  # without the tip: hovering on X11, but also writing on Windows


class PenEvent(NamedTuple):
    """The pen's state at one instant.

    Press and release events are unreliable, so none is modelled.
    """

    x: float
    y: float
    timestamp_ms: int  # from the window system; may repeat and wrap around
    button: PressedButton
    pressure: float = 0.0  # 0 to 1; constant where there is no sensor
    tilt_x: float = 0.0
    tilt_y: float = 0.0


class StrokeTransition(Enum):
    """The effect of one event on the current stroke."""

    NONE = auto()
    STARTED = auto()
    EXTENDED = auto()
    ENDED = auto()


class _PenState(Enum):
    UP = auto()
    DRAWING = auto()
    IGNORED = auto()  # the stroke started outside the area, or before the last `clear`


class StrokeBuilder:
    """Records every event from the first pen-down to the last pen-up, in O(1) for each."""

    def __init__(self, area: SigningArea) -> None:
        self.area = area
        self._state = _PenState.UP
        self._has_pressure_sensor = False
        self.clear()

    def clear(self) -> None:
        """Discard all points, and ignore the remainder of a stroke in progress."""
        if self._state is _PenState.DRAWING:
            self._state = _PenState.IGNORED
        self._rows: list[tuple[float, ...]] = []
        self._signature_row_count = 0  # later rows are hovering after the last stroke
        self._stroke_count = 0
        self._last_timestamp_ms = 0
        self._elapsed_ms = 0
        self._limit_exceeded = False

    @property
    def is_empty(self) -> bool:
        """Whether no point has been recorded."""
        return not self._rows

    @property
    def is_drawing(self) -> bool:
        """Whether a stroke is in progress."""
        return self._state is _PenState.DRAWING

    def add_event(self, event: PenEvent) -> StrokeTransition:
        """Process `event` and return its effect on the current stroke."""
        values = event.x, event.y, event.pressure, event.tilt_x, event.tilt_y
        if not sum(map(abs, values)) <= MAX_MAGNITUDE:  # also true for NaN
            return StrokeTransition.NONE
        transition = self._update_state(event)
        if transition is StrokeTransition.STARTED:
            self._stroke_count += 1
        if self._stroke_count:
            self._record_point(event, transition)
        return transition

    def build_signature(
        self, device: str | None = None, details: Mapping[str, str] | None = None
    ) -> Signature:
        """Return the recorded points as a signature with the given `device` and `details`.

        Constant channels were not measured, so they are omitted.
        """
        if self._limit_exceeded:
            raise UnusableSignatureError(
                f"The signature is past the limit of {MAX_DURATION_S:.0f} s"
                f" or {MAX_POINT_COUNT:,} points."
            )
        table = np.array(self._rows[: self._signature_row_count], dtype=np.float64).reshape(-1, 8)
        x, y, elapsed_ms, stroke, pressure, tilt_x, tilt_y, timestamps_ms = table.T
        has_pressure = len(np.unique(pressure[stroke > HOVER])) > 1
        has_tilt = tilt_x.any() or tilt_y.any()
        return Signature(
            x,
            y,
            elapsed_ms / 1000,
            stroke,
            pressure.clip(0, 1) if has_pressure else None,
            device,
            tilt_x=tilt_x if has_tilt else None,
            tilt_y=tilt_y if has_tilt else None,
            stamps=timestamps_ms,
            area=self.area,
            details=details,
        )

    def _update_state(self, event: PenEvent) -> StrokeTransition:
        """Apply `event` to the state machine and return the transition."""
        was_drawing = self.is_drawing
        if not self._is_pen_down(event):
            self._state = _PenState.UP
            return StrokeTransition.ENDED if was_drawing else StrokeTransition.NONE
        if self._state is _PenState.UP:
            left, top, right, bottom = self.area
            inside = left <= event.x <= right and top <= event.y <= bottom
            self._state = _PenState.DRAWING if inside else _PenState.IGNORED
            return StrokeTransition.STARTED if inside else StrokeTransition.NONE
        return StrokeTransition.EXTENDED if was_drawing else StrokeTransition.NONE

    def _is_pen_down(self, event: PenEvent) -> bool:
        # Neither signal suffices: a button stays pressed when its release event is lost, and a pen
        # without a sensor reports the same pressure when hovering.
        if event.pressure > 0:
            self._has_pressure_sensor = True
            return event.button is not PressedButton.NONE
        return event.button is PressedButton.TIP and not self._has_pressure_sensor

    def _record_point(self, event: PenEvent, transition: StrokeTransition) -> None:
        """Append `event` as a row, unless a limit has been reached."""
        if self._rows:
            half_period = _TIMESTAMP_PERIOD_MS // 2
            interval_ms = event.timestamp_ms - self._last_timestamp_ms
            self._elapsed_ms += (interval_ms + half_period) % _TIMESTAMP_PERIOD_MS - half_period
        self._last_timestamp_ms = event.timestamp_ms
        if len(self._rows) == MAX_POINT_COUNT or abs(self._elapsed_ms) > MAX_DURATION_S * 1000:
            self._limit_exceeded |= self.is_drawing
            return
        stroke = self._stroke_count - 1 if self.is_drawing else HOVER
        x, y, timestamp_ms, _, pressure, tilt_x, tilt_y = event
        self._rows.append((x, y, self._elapsed_ms, stroke, pressure, tilt_x, tilt_y, timestamp_ms))
        if transition is not StrokeTransition.NONE:
            self._signature_row_count = len(self._rows)
