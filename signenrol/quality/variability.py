"""Intra-writer variability, after Garcia-Salicetti, Houmani and Dorizzi (2009)."""

from collections.abc import Sequence
from math import ceil

import numpy as np

from signenrol.arrays import FloatArray
from signenrol.matching.dtw import compute_pairwise_distances
from signenrol.signature.preprocessing import ResampledSignature
from signenrol.signature.resampling import RATE_HZ

_WINDOW_SIZE = 5  # points, as in the paper
_MAX_POINT_COUNT = 2000  # 20 s; longer signatures are subsampled, because DTW is quadratic
# In signature radii. Beyond these, a curve is a corner or a straight line.
_MIN_CURVATURE_RADIUS, _MAX_CURVATURE_RADIUS = 0.01, 10.0
_MIN_STD = 0.1  # so that a feature which hardly varies is not magnified into noise
_EPSILON = 1e-3  # radii


def compute_variability(signatures: Sequence[ResampledSignature]) -> float:
    """Return the mean DTW distance over all pairs of `signatures`, in standard deviations."""
    stride = ceil(max(map(len, signatures)) / _MAX_POINT_COUNT)
    sequences = [compute_local_features(signature)[::stride] for signature in signatures]
    std = np.maximum(np.vstack(sequences).std(axis=0), _MIN_STD)
    std[1:3] = 1  # the angle lies on the unit circle already
    distances = compute_pairwise_distances([sequence / std for sequence in sequences])
    return float(distances.sum() / max(len(signatures) * (len(signatures) - 1), 1))


def compute_local_features(signature: ResampledSignature) -> FloatArray:
    """Return rows of speed, cosine, sine, log curvature radius and log length-to-width ratio."""
    signature = signature.normalise()
    stroke = signature.stroke
    stroke_bounds = (
        np.searchsorted(stroke, stroke),
        np.searchsorted(stroke, stroke, side="right") - 1,
    )
    window_indices = (
        np.arange(len(signature)) + np.arange(_WINDOW_SIZE)[:, None] - _WINDOW_SIZE // 2
    )
    window_indices = np.clip(window_indices, *stroke_bounds)
    window = (signature.x + 1j * signature.y)[window_indices]

    incoming_chord, outgoing_chord = (
        window[_WINDOW_SIZE // 2] - window[0],
        window[-1] - window[_WINDOW_SIZE // 2],
    )
    angle = np.angle(incoming_chord + outgoing_chord)
    length = np.abs(np.diff(window, axis=0)).sum(axis=0)
    speed = length / np.maximum(window_indices[-1] - window_indices[0], 1) * RATE_HZ
    turn_angle = np.abs(np.angle(outgoing_chord * incoming_chord.conj()))
    curvature_radius = np.clip(
        length / 2 / np.maximum(turn_angle, 1e-9), _MIN_CURVATURE_RADIUS, _MAX_CURVATURE_RADIUS
    )
    length_width_ratio = (length + _EPSILON) / (np.ptp(window.real, axis=0) + _EPSILON)
    return np.column_stack(
        [speed, np.cos(angle), np.sin(angle), np.log(curvature_radius), np.log(length_width_ratio)]
    )
