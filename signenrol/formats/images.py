"""Rendering of a signature as PNG or SVG, with smooth curves whose width follows the pressure."""

import io
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from PIL import Image, ImageDraw, ImageOps

from signenrol.arrays import FloatArray
from signenrol.formats.channels import find_changes, split_runs
from signenrol.formats.errors import FileError
from signenrol.signature.model import HOVER, Signature

_INK_COLOUR = "#14285a"
_BOX_PX = np.array([1200, 600])  # maximum ink size: 10 cm wide at 300 dpi
_MARGIN_PX = 32
_MIN_WIDTH_PX, _MAX_WIDTH_PX = 2.0, 8.0
_DEFAULT_PRESSURE = 0.5
_MAX_WIDTH_QUANTILE = 0.95  # this quantile of the signature's pressure gets the maximum width
_MIN_SPACING_PX = 3.0  # closer points would only show the digitizer's quantisation

_OVERSAMPLING = 4  # Pillow has no antialiasing, so render large and downsample
_SEGMENT_LENGTH_PX = 4  # approximate length of the line segments of a curve
_MAX_SEGMENT_COUNT = 8
_DPI = 300

_WIDTH_STEP_PX = 0.2  # too fine to see, and lets neighbouring curves share a path


@dataclass(frozen=True)
class _BezierStroke:
    """One stroke as quadratic Béziers: curve i runs from ends[i] to ends[i + 1]."""

    ends: FloatArray  # (n + 1, 3): x, y and line width, in pixels
    controls: FloatArray  # (n, 3)


@dataclass(frozen=True)
class _ImageLayout:
    """An image's size in pixels, and its strokes."""

    width: int
    height: int
    strokes: list[_BezierStroke]


def _compute_layout(signature: Signature) -> _ImageLayout:
    """Return the strokes of `signature` as curves, scaled to fit the image."""
    pen_down = signature.pen_down
    if not pen_down.any():
        raise FileError("The signature has no ink to draw.")
    position = np.column_stack([signature.x, signature.y])
    position -= position[pen_down].min(axis=0)
    extent = position[pen_down].max(axis=0)
    units_per_px = float((extent / _BOX_PX).max()) or 1.0
    points = np.column_stack(
        [position / units_per_px + _MARGIN_PX, _compute_line_widths(signature)]
    )
    width, height = np.rint(extent / units_per_px).astype(int) + 2 * _MARGIN_PX
    stroke_runs = [
        run for run in split_runs(signature.stroke) if signature.stroke[run.start] > HOVER
    ]
    return _ImageLayout(
        int(width), int(height), [_build_curves(points[run]) for run in stroke_runs]
    )


def _compute_line_widths(signature: Signature) -> FloatArray:
    fraction: FloatArray = np.full(len(signature), _DEFAULT_PRESSURE)
    if signature.pressure is not None:
        full_pressure = np.quantile(signature.pressure[signature.pen_down], _MAX_WIDTH_QUANTILE)
        fraction = (
            np.minimum(signature.pressure / full_pressure, 1) if full_pressure > 0 else fraction
        )
    return _MIN_WIDTH_PX + (_MAX_WIDTH_PX - _MIN_WIDTH_PX) * fraction


def _build_curves(points: FloatArray) -> _BezierStroke:
    """Return curves between the midpoints of `points`, with each point as a control point."""
    arc_length = np.r_[0, np.cumsum(np.hypot(*np.diff(points[:, :2], axis=0).T))]
    is_control = find_changes(arc_length // _MIN_SPACING_PX)
    is_control[[0, -1]] = True
    controls = points[is_control]
    midpoints = (controls[:-1] + controls[1:]) / 2
    return _BezierStroke(np.concatenate([controls[:1], midpoints, controls[-1:]]), controls)


def encode_png(signature: Signature) -> bytes:
    """Return `signature` as a PNG image."""
    layout = _compute_layout(signature)
    canvas = Image.new("L", (layout.width * _OVERSAMPLING, layout.height * _OVERSAMPLING), "white")
    painter = ImageDraw.Draw(canvas)
    for curves in layout.strokes:
        points = (_flatten_curves(curves) * _OVERSAMPLING).tolist()
        for (x, y, width), (next_x, next_y, next_width) in pairwise(points):
            painter.circle((x, y), (width - 1) / 2, fill=0)
            painter.line((x, y, next_x, next_y), fill=0, width=round((width + next_width) / 2))
        painter.circle((next_x, next_y), (next_width - 1) / 2, fill=0)
    image = ImageOps.colorize(canvas.reduce(_OVERSAMPLING), black=_INK_COLOUR, white="white")
    content = io.BytesIO()
    image.save(content, "PNG", dpi=(_DPI, _DPI))
    return content.getvalue()


def _flatten_curves(curves: _BezierStroke) -> FloatArray:
    """Return `curves` as a polyline, with rows of x, y and line width."""
    start, control, end = curves.ends[:-1], curves.controls, curves.ends[1:]
    length = np.hypot(*(control - start)[:, :2].T) + np.hypot(*(end - control)[:, :2].T)
    counts = np.clip(np.ceil(length / _SEGMENT_LENGTH_PX), 1, _MAX_SEGMENT_COUNT).astype(int)
    curve = np.repeat(np.arange(len(counts)), counts)
    u = ((np.arange(len(curve)) - (np.cumsum(counts) - counts)[curve]) / counts[curve])[:, None]
    points = (1 - u) ** 2 * start[curve] + 2 * u * (1 - u) * control[curve]
    return np.concatenate([points + u**2 * end[curve], end[-1:]])


def encode_svg(signature: Signature) -> bytes:
    """Return `signature` as an SVG image."""
    layout = _compute_layout(signature)
    width, height = layout.width, layout.height
    lines = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
        f'viewBox="0 0 {width} {height}">',
        '<rect width="100%" height="100%" fill="white"/>',
        f'<g fill="none" stroke="{_INK_COLOUR}" stroke-linecap="round" stroke-linejoin="round">',
        *(path for curves in layout.strokes for path in _iter_svg_paths(curves)),
        "</g>",
        "</svg>\n",
    ]
    return "\n".join(lines).encode()


def _iter_svg_paths(curves: _BezierStroke) -> Iterator[str]:
    """Yield a <path> element for each run of `curves` with the same quantised width."""
    width_levels = np.rint(curves.controls[:, 2] / _WIDTH_STEP_PX).astype(np.int64)
    ends, controls = (
        [f"{x:.2f} {y:.2f}" for x, y, _ in points.tolist()]
        for points in (curves.ends, curves.controls)
    )
    for run in split_runs(width_levels):
        commands = "".join(f"Q{controls[i]} {ends[i + 1]}" for i in range(run.start, run.stop))
        width = width_levels[run.start] * _WIDTH_STEP_PX
        yield f'<path stroke-width="{width:.1f}" d="M{ends[run.start]}{commands}"/>'
