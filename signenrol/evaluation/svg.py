"""Line and scatter charts as inline SVG, so that a report is one self-contained file."""

import math
from collections.abc import Iterable, Sequence
from html import escape
from typing import NamedTuple, Self

import numpy as np

from signenrol.arrays import FloatArray

_WIDTH_PX, _HEIGHT_PX = 460, 380
_LEFT_PX, _RIGHT_PX, _TOP_PX, _BOTTOM_PX = 58, 446, 62, 330  # the plotting area
_MAX_TICK_COUNT = 7
_CHARACTER_WIDTH_PX = 7.5  # mean, in the legend
_TEXT_COLOUR, _MUTED_COLOUR, _GRID_COLOUR = "#142033", "#536176", "#e3e8ef"


class SvgSeriesStyle(NamedTuple):
    """The style of a series. Series differ in dash pattern and marker as well as in colour."""

    colour: str
    dashes: str
    marker: str  # a path around the origin


SERIES_STYLES = (
    SvgSeriesStyle("#1d54c2", "none", "M-4 0a4 4 0 1 0 8 0a4 4 0 1 0-8 0"),
    SvgSeriesStyle("#c75b00", "7 3", "M-3.6-3.6h7.2v7.2h-7.2z"),
    SvgSeriesStyle("#0b8577", "2 3", "M0-4.8L4.6 3.6H-4.6z"),
    SvgSeriesStyle("#142033", "9 3 2 3", "M0-5L5 0 0 5-5 0z"),
)


class SvgAxis(NamedTuple):
    """The label, range and (value, text) ticks of an axis."""

    label: str
    low: float
    high: float
    ticks: Sequence[tuple[float, str]]

    @classmethod
    def from_values(cls, label: str, values: Iterable[float]) -> Self:
        """Return a linear axis with round ticks whose range includes all `values`."""
        ordered = sorted(values)
        low, high = ordered[0], ordered[-1]
        min_step = ((high - low) or abs(high) or 1.0) / (_MAX_TICK_COUNT - 1)
        power = 10.0 ** math.floor(math.log10(min_step))
        step = next(power * factor for factor in (1, 2, 5, 10) if power * factor >= min_step)
        first = math.floor(low / step)
        last = max(math.ceil(high / step), first + 1)
        ticks = [(n * step, f"{n * step:g}") for n in range(first, last + 1)]
        return cls(label, first * step, last * step, ticks)


class SvgChart:
    """A chart with a title, two axes and a legend."""

    def __init__(self, title: str, x_axis: SvgAxis, y_axis: SvgAxis) -> None:
        self._title, self._x_axis, self._y_axis = title, x_axis, y_axis
        self._elements: list[str] = []
        self._legend_left = float(_LEFT_PX)

    def add_line(
        self, x: FloatArray, y: FloatArray, style: SvgSeriesStyle, name: str, filled: bool = False
    ) -> None:
        """Add a polyline through `x` and `y`, with `name` in the legend."""
        # Drop points that round to the same pixel.
        path = " ".join(
            dict.fromkeys(f"{x_px:.0f},{y_px:.0f}" for x_px, y_px in self._map_to_pixels(x, y))
        )
        stroke = f'stroke="{style.colour}" stroke-width="2" stroke-dasharray="{style.dashes}"'
        fill = f'fill="{style.colour}" fill-opacity=".12"' if filled else 'fill="none"'
        self._elements.append(
            f'<polyline points="{path}" {stroke} stroke-linejoin="round" {fill}/>'
        )
        self._add_legend_entry(f'<path d="M-11 0h22" {stroke}/>', name)

    def add_points(self, x: FloatArray, y: FloatArray, style: SvgSeriesStyle, name: str) -> None:
        """Add a marker at each `x` and `y`, with `name` in the legend."""
        marker = f'd="{style.marker}" fill="{style.colour}" fill-opacity=".8"'
        for x_px, y_px in self._map_to_pixels(x, y):
            self._elements.append(f'<path transform="translate({x_px:.1f} {y_px:.1f})" {marker}/>')
        self._add_legend_entry(f"<path {marker}/>", name)

    def render_svg(self) -> str:
        """Return the chart as an `<svg>` element."""
        title = escape(self._title)
        return (
            f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {_WIDTH_PX} {_HEIGHT_PX}" '
            f'role="img" width="{_WIDTH_PX}" height="{_HEIGHT_PX}" aria-label="{title}" '
            'font-family="system-ui,sans-serif" font-size="12">'
            f'<rect width="{_WIDTH_PX}" height="{_HEIGHT_PX}" rx="10" fill="#fff"/>'
            f'<text x="14" y="24" font-size="14" font-weight="600" fill="{_TEXT_COLOUR}">'
            f"{title}</text>"
            f"{''.join(self._render_axes())}{''.join(self._elements)}</svg>"
        )

    def _render_axes(self) -> Iterable[str]:
        """Yield the elements of the grid, the tick labels and the axis titles."""
        for value, label in self._x_axis.ticks:
            position_px = np.interp(
                value, (self._x_axis.low, self._x_axis.high), (_LEFT_PX, _RIGHT_PX)
            )
            yield f'<path d="M{position_px:.1f} {_TOP_PX}V{_BOTTOM_PX}" stroke="{_GRID_COLOUR}"/>'
            yield _render_text(position_px, _BOTTOM_PX + 17, label)
        for value, label in self._y_axis.ticks:
            position_px = np.interp(
                value, (self._y_axis.low, self._y_axis.high), (_BOTTOM_PX, _TOP_PX)
            )
            yield f'<path d="M{_LEFT_PX} {position_px:.1f}H{_RIGHT_PX}" stroke="{_GRID_COLOUR}"/>'
            yield _render_text(_LEFT_PX - 7, position_px + 4, label, "end")
        outline = f"M{_LEFT_PX} {_TOP_PX}V{_BOTTOM_PX}H{_RIGHT_PX}"
        yield f'<path d="{outline}" stroke="{_MUTED_COLOUR}" fill="none"/>'
        yield _render_text((_LEFT_PX + _RIGHT_PX) / 2, _HEIGHT_PX - 12, self._x_axis.label)
        y_title = _render_text(-(_TOP_PX + _BOTTOM_PX) / 2, 19, self._y_axis.label)
        yield f'<g transform="rotate(-90)">{y_title}</g>'

    def _map_to_pixels(self, x: FloatArray, y: FloatArray) -> Iterable[tuple[float, float]]:
        """Return the pixel coordinates of the data points `x` and `y`."""
        x_px = np.interp(x, (self._x_axis.low, self._x_axis.high), (_LEFT_PX, _RIGHT_PX))
        y_px = np.interp(y, (self._y_axis.low, self._y_axis.high), (_BOTTOM_PX, _TOP_PX))
        return zip(x_px.tolist(), y_px.tolist(), strict=True)

    def _add_legend_entry(self, symbol: str, name: str) -> None:
        self._elements.append(
            f'<g transform="translate({self._legend_left + 11:.0f} 44)">{symbol}</g>'
        )
        self._elements.append(_render_text(self._legend_left + 27, 48, name, "start", _TEXT_COLOUR))
        self._legend_left += 42 + _CHARACTER_WIDTH_PX * len(name)


def _render_text(
    x: float, y: float, text: str, anchor: str = "middle", colour: str = _MUTED_COLOUR
) -> str:
    """Return a `<text>` element with `text` escaped."""
    attributes = f'x="{x:.1f}" y="{y:.1f}" text-anchor="{anchor}"'
    return f'<text {attributes} fill="{colour}">{escape(text)}</text>'
