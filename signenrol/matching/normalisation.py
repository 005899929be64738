"""Normalisation of a signature to the references' orientation and aspect ratio.

Both depend on the tablet's position and screen mapping, not on who signs.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from signenrol.arrays import FloatArray
from signenrol.compiled import compiled
from signenrol.matching.filters import compute_arc_lengths
from signenrol.matching.time_functions import estimate_time_scale
from signenrol.signature.preprocessing import ResampledSignature

_OUTLINE_POINT_COUNT = 64
_ITERATION_COUNT = 3  # the best rotation and the best stretch depend on each other
_MAX_ROTATION_RAD = math.radians(30)  # a larger rotation would only help unrelated shapes
_MAX_STRETCH = 2.5  # a tablet mapped across two screens stretches x by 2.2


@dataclass(frozen=True, eq=False)
class Normaliser:
    """The mean outline, median aspect ratio and time scale of a signer's references."""

    outline: FloatArray  # x and y of points at equal arc length
    aspect_ratio: float  # width over height
    time_scale: float

    @classmethod
    def from_references(cls, references: Sequence[ResampledSignature]) -> Normaliser:
        """Return the normaliser for `references`, which may be in any units."""
        references = [reference.cleaned.normalise() for reference in references]
        outline = np.mean(
            [_compute_outline(reference.x, reference.y) for reference in references], axis=0
        )
        rotated = [
            _rotate_and_stretch(reference.x, reference.y, outline, 1.0, 1.0)
            for reference in references
        ]
        return cls(
            outline,
            float(np.median([_compute_aspect_ratio(x, y) for x, y in rotated])),
            estimate_time_scale(references),
        )

    def transform_signature(self, signature: ResampledSignature) -> ResampledSignature:
        """Return `signature` rotated and stretched to the references. Its radius is and stays 1."""
        x, y = _rotate_and_stretch(
            signature.x, signature.y, self.outline, self.aspect_ratio, _MAX_STRETCH
        )
        return signature.replace_coordinates(x, y)


@compiled
def _rotate_and_stretch(
    x: FloatArray, y: FloatArray, outline: FloatArray, aspect_ratio: float, max_stretch: float
) -> tuple[FloatArray, FloatArray]:
    """Return `x` and `y` rotated onto `outline` and stretched towards `aspect_ratio`."""
    new_x, new_y = x.copy(), y.copy()
    angle = 0.0
    for _ in range(_ITERATION_COUNT):
        angle = min(
            max(
                angle + _estimate_rotation(_compute_outline(new_x, new_y), outline),
                -_MAX_ROTATION_RAD,
            ),
            _MAX_ROTATION_RAD,
        )
        cos, sin = math.cos(angle), math.sin(angle)
        for i in range(len(x)):
            new_x[i], new_y[i] = cos * x[i] - sin * y[i], sin * x[i] + cos * y[i]
        current_ratio = _compute_aspect_ratio(new_x, new_y)
        stretch = min(max(aspect_ratio / current_ratio, 1 / max_stretch), max_stretch)
        scale = math.sqrt((current_ratio**2 + 1) / ((current_ratio * stretch) ** 2 + 1))
        for i in range(len(x)):
            new_x[i] *= stretch * scale
            new_y[i] *= scale
    return new_x, new_y


@compiled
def _estimate_rotation(source: FloatArray, outline: FloatArray) -> float:
    """Return the least-squares rotation from `source` to `outline`, in radians."""
    dot = cross = 0.0
    for k in range(_OUTLINE_POINT_COUNT):
        dot += source[0, k] * outline[0, k] + source[1, k] * outline[1, k]
        cross += source[0, k] * outline[1, k] - source[1, k] * outline[0, k]
    return math.atan2(cross, dot)


@compiled
def _compute_aspect_ratio(x: FloatArray, y: FloatArray) -> float:
    width = height = 1e-4 * len(x)  # keeps a straight line finite
    for i in range(len(x)):
        width += x[i] * x[i]
        height += y[i] * y[i]
    return math.sqrt(width / height)


@compiled
def _compute_outline(x: FloatArray, y: FloatArray) -> FloatArray:
    """Return centred points at equal arc length along the path, so that pauses have no effect."""
    arc_length = compute_arc_lengths(x, y)
    outline = np.empty((2, _OUTLINE_POINT_COUNT))
    i = 0
    centre_x = centre_y = 0.0
    for k in range(_OUTLINE_POINT_COUNT):
        while i < len(x) - 1 and arc_length[i] < arc_length[-1] * (k + 0.5) / _OUTLINE_POINT_COUNT:
            i += 1
        outline[0, k], outline[1, k] = x[i], y[i]
        centre_x += x[i] / _OUTLINE_POINT_COUNT
        centre_y += y[i] / _OUTLINE_POINT_COUNT
    for k in range(_OUTLINE_POINT_COUNT):
        outline[0, k] -= centre_x
        outline[1, k] -= centre_y
    return outline
