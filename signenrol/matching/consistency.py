"""The check that the samples of a template are one signature of one person."""

from typing import NamedTuple

import numpy as np

from signenrol.arrays import FloatArray

# Two samples are linked up to this multiple of the median DTW distance to a nearest neighbour,
# within the range. docs/verifier.md gives the margins.
_LINK_DISTANCE_RATIO = 2.5
_LINK_DISTANCE_RANGE = (0.45, 0.65)
_MAX_ADAPTATION_DISTANCE = 0.57  # stricter, because refusing one costs the signer nothing


class Consistency(NamedTuple):
    """Which samples belong to the largest cluster."""

    included_indices: tuple[int, ...]
    has_majority: bool  # the cluster holds at least two thirds of the enrolment samples


def check_consistency(distances: FloatArray, enrolment_count: int) -> Consistency:
    """Cluster the samples by single linkage on the symmetric matrix `distances`.

    The first `enrolment_count` samples select the cluster. Each later one is an adaptation sample,
    which joins it through an earlier member and so can neither outvote nor connect clusters.
    """
    nearest_distances = np.sort(distances[:enrolment_count, :enrolment_count])[:, :2].max(axis=1)
    max_link_distance = np.clip(
        _LINK_DISTANCE_RATIO * np.median(nearest_distances), *_LINK_DISTANCE_RANGE
    )
    is_linked = distances <= max_link_distance
    is_reachable = np.linalg.matrix_power(
        is_linked[:enrolment_count, :enrolment_count], enrolment_count
    )
    included = np.flatnonzero(is_reachable[is_reachable.sum(axis=1).argmax()]).tolist()
    has_majority = 3 * len(included) >= 2 * enrolment_count
    for index in range(enrolment_count, len(distances)):
        if distances[index, included].min() <= min(max_link_distance, _MAX_ADAPTATION_DISTANCE):
            included.append(index)
    return Consistency(tuple(included), has_majority)
