"""Acquisition failures: unusable captures, which are reported but never count as an attempt."""

from enum import StrEnum

import numpy as np

from signenrol.signature.model import Signature, SigningArea

_MIN_POINT_COUNT = 8
_MIN_DURATION_S = 0.15  # shorter than the fastest single stroke
_MIN_SIZE_FRACTION = 0.03  # of the signing area's height: anything smaller is a dot
_MAX_POINTS_OUTSIDE = 2  # a pen can report one or two outliers as it lifts


class AcquisitionFailure(StrEnum):
    """The reason why a capture cannot be enrolled or verified."""

    EMPTY = "empty"
    NO_TIME = "no-time"
    TOO_SHORT = "too-short"
    CLIPPED = "clipped"

    @property
    def message(self) -> str:
        """The failure as one English sentence."""
        return _MESSAGES[self]


_MESSAGES = {
    AcquisitionFailure.EMPTY: "There is no ink: the pen never touched the surface.",
    AcquisitionFailure.NO_TIME: (
        "The ink has no times, so it can be viewed but not enrolled or verified."
    ),
    AcquisitionFailure.TOO_SHORT: "That is too short to be a signature.",
    AcquisitionFailure.CLIPPED: "The signature ran over the edge of the signing area.",
}


def detect_acquisition_failure(signature: Signature) -> AcquisitionFailure | None:
    """Return the reason why `signature` is unusable, or None if it is usable."""
    pen_down = signature.pen_down
    x, y = signature.x[pen_down], signature.y[pen_down]
    if len(x) == 0:
        return AcquisitionFailure.EMPTY
    if signature.t is None:
        return AcquisitionFailure.NO_TIME
    area = signature.area
    min_size = _MIN_SIZE_FRACTION * (area.bottom - area.top) if area else 0.0
    size = max(x.max() - x.min(), y.max() - y.min())
    if len(x) < _MIN_POINT_COUNT or size <= min_size or signature.duration < _MIN_DURATION_S:
        return AcquisitionFailure.TOO_SHORT
    if area and _count_points_outside(area, signature) > _MAX_POINTS_OUTSIDE:
        return AcquisitionFailure.CLIPPED
    return None


def _count_points_outside(area: SigningArea, signature: Signature) -> int:
    """Return the number of pen-down points of `signature` that are not inside `area`."""
    # A pen past the edge of the tablet is reported on the edge, so the edge counts as outside.
    x, y = signature.x, signature.y
    inside = (x > area.left) & (x < area.right) & (y > area.top) & (y < area.bottom)
    return int(np.count_nonzero(signature.pen_down & ~inside))
