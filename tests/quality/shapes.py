"""Signatures of known geometry."""

import numpy as np

from signenrol.signature.model import Signature


def make_signature(*strokes, pen_up_s=0.1):
    """Return a 100 Hz signature from `strokes`, which are arrays of x + iy."""
    points = np.concatenate(strokes)
    stroke = np.repeat(np.arange(len(strokes)), [len(stroke_points) for stroke_points in strokes])
    return Signature(
        points.real, points.imag, np.arange(len(points)) / 100 + pen_up_s * stroke, stroke
    )


def make_polyline(*corners, point_count=40):
    """Return straight lines through `corners`, with `point_count` points on each."""
    positions = np.linspace(0, len(corners) - 1, point_count * (len(corners) - 1) + 1)
    return np.interp(positions, np.arange(len(corners)), np.array(corners, dtype=complex))


def make_circle(turns, point_count=100):
    """Return `turns` revolutions of a unit circle that starts between its extrema."""
    return np.exp(1j * (np.pi / 4 + np.linspace(0, 2 * np.pi * turns, round(point_count * turns))))
