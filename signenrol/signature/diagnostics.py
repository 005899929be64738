"""Tablet diagnostics, measured on a test drawing."""

from dataclasses import dataclass

import numpy as np

from signenrol.signature.model import Signature

MIN_RATE_HZ = 60.0  # the slowest tablet that the verifier is measured on
MAX_ASPECT_RATIO = 1.06  # between the drawing error and the 1.11 of 16:10 mapped to 16:9

_MIN_CIRCLE_POINT_COUNT = 20
_MIN_CIRCLE_SIZE_FRACTION = 0.1  # of the area's height; below it tremor dominates
_MAX_CIRCLE_ERROR = 0.06  # RMS, as a fraction of the radius
_CIRCLE_SECTOR_COUNT = 12  # a circle is closed if every sector contains a point


@dataclass(frozen=True)
class PenDiagnostics:
    """Measurements of a tablet. A field is None if the tablet did not report it."""

    rate_hz: float | None
    repeated_timestamp_fraction: float | None  # points with the previous point's timestamp
    pressure_range: tuple[float, float] | None
    tilt_range_degrees: tuple[float, float] | None
    aspect_ratio: float | None  # width over height of the last stroke, if it is a circle


def compute_pen_diagnostics(drawing: Signature) -> PenDiagnostics:
    """Return the diagnostics of the pen-down points of `drawing`."""
    points = drawing.select_points(drawing.pen_down)
    is_same_stroke = np.diff(points.stroke) == 0
    intervals_s = np.empty(0) if points.t is None else np.diff(points.t)[is_same_stroke]
    has_timestamps = intervals_s.sum() > 0
    pressure, tilt_x, tilt_y = points.pressure, points.tilt_x, points.tilt_y
    tilt = None if tilt_x is None or tilt_y is None else np.hypot(tilt_x, tilt_y)
    last_stroke = points.select_points(points.stroke == points.stroke.max(initial=0))
    return PenDiagnostics(
        rate_hz=len(intervals_s) / float(intervals_s.sum()) if has_timestamps else None,
        repeated_timestamp_fraction=float(np.mean(intervals_s == 0)) if has_timestamps else None,
        pressure_range=None if pressure is None else (pressure.min(), pressure.max()),
        tilt_range_degrees=None if tilt is None else (tilt.min(), tilt.max()),
        aspect_ratio=_fit_aspect_ratio(last_stroke),
    )


def _fit_aspect_ratio(circle: Signature) -> float | None:
    """Return width over height of the ellipse a x² + b y² + c x + d y = 1 fitted to `circle`.

    Return None unless the stroke is closed and close to that ellipse.
    """
    min_size = (
        _MIN_CIRCLE_SIZE_FRACTION * (circle.area.bottom - circle.area.top) if circle.area else 0.0
    )
    if len(circle) < _MIN_CIRCLE_POINT_COUNT or min(np.ptp(circle.x), np.ptp(circle.y)) <= min_size:
        return None
    x, y = (values - (values.min() + values.max()) / 2 for values in (circle.x, circle.y))
    design_matrix = np.column_stack([x * x, y * y, x, y])
    a, b, c, d = np.linalg.lstsq(design_matrix, np.ones(len(circle)))[0]
    if min(a, b) <= 0:
        return None
    unit_circle_points = np.sqrt(a) * (x + c / (2 * a)) + 1j * np.sqrt(b) * (y + d / (2 * b))
    radii = np.abs(unit_circle_points)
    sector_counts = np.histogram(
        np.angle(unit_circle_points), _CIRCLE_SECTOR_COUNT, (-np.pi, np.pi)
    )[0]
    if not sector_counts.all() or radii.std() > _MAX_CIRCLE_ERROR * radii.mean():
        return None
    return float(np.sqrt(b / a))
