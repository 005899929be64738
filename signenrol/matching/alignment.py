"""The correspondence between the vertices of two signatures, for display."""

from dataclasses import dataclass

import numpy as np

from signenrol.arrays import BoolArray, FloatArray, IntArray
from signenrol.matching.columns import (
    NORMAL_ACCELERATION,
    SHAPE_COLUMNS,
    SPEED,
    TANGENTIAL_ACCELERATION,
)
from signenrol.matching.normalisation import Normaliser
from signenrol.matching.point_selection import FeatureSequence
from signenrol.matching.reference_batch import DistanceResult, ReferenceBatch
from signenrol.signature.model import Signature
from signenrol.signature.preprocessing import resample_signature

_DIFFERENCE_COLUMNS = np.r_[SHAPE_COLUMNS, SPEED, TANGENTIAL_ACCELERATION, NORMAL_ACCELERATION]
_WINDOW_SIZE = 5  # path steps; a single outlying vertex is not marked
_MISMATCH_THRESHOLD = 2.0  # genuine signatures rarely exceed this


@dataclass(frozen=True, eq=False, repr=False)
class Alignment:
    """The DTW warping path between two signatures, without its pen-up steps."""

    first: FeatureSequence
    second: FeatureSequence
    path: IntArray  # one row for each step: an index into each sequence's vertices
    differences: FloatArray  # in position, direction, speed and acceleration, for each step
    distance: float

    @classmethod
    def from_distances(
        cls,
        first: FeatureSequence,
        second: FeatureSequence,
        distances: DistanceResult,
        reference_index: int,
    ) -> Alignment:
        """Return the alignment in the `distances` of `first`; `second` is at `reference_index`."""
        path = distances.dtw.get_result(reference_index).path
        path = path[
            np.isin(path[:, 0], first.pen_down_nodes) & np.isin(path[:, 1], second.pen_down_nodes)
        ]
        first_nodes, second_nodes = path.T
        deltas = (
            first.time_functions.values[first.nodes[first_nodes]]
            - second.time_functions.values[second.nodes[second_nodes]]
        )
        differences = np.linalg.norm(deltas[:, _DIFFERENCE_COLUMNS], axis=1)
        vertices = [
            np.searchsorted(first.pen_down_nodes, first_nodes),
            np.searchsorted(second.pen_down_nodes, second_nodes),
        ]
        distance = float(distances.per_reference[reference_index])
        return cls(first, second, np.column_stack(vertices), differences.astype(float), distance)

    @property
    def mismatch_mask(self) -> BoolArray:
        """Which steps of `path` lie in a window whose mean difference exceeds the threshold."""
        padded = np.pad(self.differences, _WINDOW_SIZE // 2, mode="edge")
        return (
            np.convolve(padded, np.ones(_WINDOW_SIZE), "valid") > _MISMATCH_THRESHOLD * _WINDOW_SIZE
        )


def align_signatures(first: Signature, second: Signature) -> Alignment:
    """Return the alignment of `first` with `second`, computed as in verification."""
    resampled = resample_signature(first), resample_signature(second)
    normaliser = Normaliser.from_references(resampled[1:])
    probe, reference = (
        FeatureSequence.from_signature(signature, normaliser) for signature in resampled
    )
    return Alignment.from_distances(
        probe, reference, ReferenceBatch.from_sequences([reference]).compute_distances(probe), 0
    )
