"""DTW distances and time-function errors of a probe against all references at once.

DTW aligns by shape alone, which a forger can see and copy. The dynamics along the warping path are
not visible, so they are independent evidence.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from signenrol.arrays import BoolArray, Float32Array, FloatArray, IntArray
from signenrol.compiled import compiled
from signenrol.matching import columns
from signenrol.matching.dtw import DtwBatchResult, InterleavedReferences
from signenrol.matching.filters import compute_masked_mean, compute_moving_average
from signenrol.matching.point_selection import FeatureSequence
from signenrol.matching.time_functions import PEN_UP

# In units of the time scale.
_PATH_SMOOTHING_RADIUS = 2.0  # removes the staircase of the warping path
_WINDOW_RADIUS = 6.0  # for choosing references; the window spans about one letter
_ERROR_WINDOW_RADIUS = 8.0

_WEIGHT_DECAY = 3.0  # a reference with 4/3 of the smallest error has weight 1/e
_MAX_ROW_WEIGHT = 4.0  # so that one well-copied letter cannot decide
_STEP_PENALTY = 1.0  # for a non-diagonal step; without it DTW would absorb any timing error
_BAND = 0.15  # of the length; a path further from the diagonal matches the wrong letters
_NEAREST_COUNT = 3  # references averaged, so that no single one decides


class DistanceResult(NamedTuple):
    """The distances of one probe from a `ReferenceBatch`."""

    dtw: DtwBatchResult
    per_reference: FloatArray  # DTW cost divided by the node count, for each reference
    nearest_mean: float  # mean of the smallest `_NEAREST_COUNT` of those
    column_errors: FloatArray  # from the weighted mean reference; see `compute_column_errors`


@dataclass(frozen=True, eq=False, repr=False)
class ReferenceBatch:
    """The references' feature sequences, packed into arrays for the Numba kernels."""

    interleaved: InterleavedReferences
    values: Float32Array  # the time functions of all references, concatenated
    nodes: IntArray  # [reference, node] -> row of `values`

    @classmethod
    def from_sequences(cls, sequences: Sequence[FeatureSequence]) -> ReferenceBatch:
        """Return the batch of the reference `sequences`."""
        interleaved = InterleavedReferences.from_sequences(
            [sequence.shape for sequence in sequences]
        )
        nodes = np.zeros((len(sequences), interleaved.lengths.max()), np.int64)
        first_row = 0
        for reference_nodes, sequence in zip(nodes, sequences, strict=True):
            reference_nodes[: len(sequence.nodes)] = first_row + sequence.nodes
            first_row += len(sequence.time_functions.values)
        return cls(
            interleaved,
            np.concatenate([sequence.time_functions.values for sequence in sequences]),
            nodes,
        )

    def compute_distances(
        self, sequence: FeatureSequence, excluded_index: int | None = None
    ) -> DistanceResult:
        """Return the distances of `sequence` from the references.

        `excluded_index` omits one reference from the aggregates, for leave-one-out statistics.
        """
        dtw = self.interleaved.align_query(sequence.shape, _STEP_PENALTY, _BAND)
        distances = dtw.costs / (len(sequence.nodes) + self.interleaved.lengths)
        included = np.arange(len(distances))
        if excluded_index is not None:
            included = np.delete(included, excluded_index)
        nearest = sorted(distances[included].tolist())[:_NEAREST_COUNT]
        time_functions = sequence.time_functions
        values, time_scale = time_functions.values, time_functions.time_scale
        positions = _locate_rows(
            sequence.nodes, dtw.paths, dtw.path_lengths, self.nodes, included, time_scale
        )
        expected = compute_weighted_mean_reference(values, self.values, positions, time_scale)
        column_errors = compute_column_errors(
            values, expected, time_functions.point_indices != PEN_UP, time_scale
        )
        return DistanceResult(dtw, distances, sum(nearest) / len(nearest), column_errors)


@compiled
def _locate_rows(
    nodes: IntArray,
    paths: IntArray,
    lengths: IntArray,
    reference_nodes: IntArray,
    selected: IntArray,
    time_scale: float,
) -> FloatArray:
    """Return, for each `selected` reference and row of the probe, the fractional row it matches."""
    row_count = nodes[-1] + 1
    positions = np.empty((len(selected), row_count))
    row_sums, match_counts, cumulative = (
        np.empty(len(nodes)),
        np.empty(len(nodes)),
        np.zeros(row_count + 1),
    )
    max_radius = round(_PATH_SMOOTHING_RADIUS * time_scale)
    for output_index, reference in enumerate(selected):
        row_sums[:] = match_counts[:] = 0
        for step in range(lengths[reference]):
            index = np.uint64(paths[reference, step, 0])
            row_sums[index] += reference_nodes[reference, np.uint64(paths[reference, step, 1])]
            match_counts[index] += 1
        running_sum = cumulative[1] = start = row_sums[0] / match_counts[0]
        for node in range(1, len(nodes)):
            end = row_sums[node] / match_counts[node]
            slope = (end - start) / (nodes[node] - nodes[node - 1])
            for row in range(nodes[node - 1] + 1, nodes[node] + 1):
                running_sum += end - slope * (nodes[node] - row)
                cumulative[np.uint64(row + 1)] = running_sum
            start = end
        for row in range(row_count):
            radius = min(max_radius, row, row_count - 1 - row)
            window_sum = (
                cumulative[np.uint64(row + radius + 1)] - cumulative[np.uint64(row - radius)]
            )
            positions[output_index, row] = window_sum / (2 * radius + 1)
    return positions


@compiled
def compute_weighted_mean_reference(
    values: Float32Array, reference_values: Float32Array, positions: FloatArray, time_scale: float
) -> Float32Array:
    """Return the mean of the references at `positions`, weighted at each row by local similarity.

    A signer may form one letter as in the third sample and the next as in the seventh.
    """
    reference_count, row_count = positions.shape
    last_row = len(reference_values) - 1
    cumulative_error = np.zeros((row_count + 1, reference_count))
    for row in range(row_count):
        for reference in range(reference_count):
            nearest_row = np.uint64(positions[reference, row] + 0.5)
            error = np.float32(1e-6)
            for column in range(columns.COS, columns.NORMAL_ACCELERATION + 1):
                error += abs(values[row, column] - reference_values[nearest_row, column])
            cumulative_error[row + 1, reference] = cumulative_error[row, reference] + error
    expected = np.zeros(values.shape, np.float32)
    weights = np.empty(reference_count, np.float32)
    radius = int(_WINDOW_RADIUS * time_scale)
    for row in range(row_count):
        start, end = np.uint64(max(row - radius, 0)), np.uint64(min(row + radius + 1, row_count))
        min_error, weight_sum = np.inf, np.float32(0)
        for reference in range(reference_count):
            weights[reference] = (
                cumulative_error[end, reference] - cumulative_error[start, reference]
            )
            min_error = min(min_error, weights[reference])
        for reference in range(reference_count):
            weights[reference] = np.exp(
                np.float32(_WEIGHT_DECAY * (1 - weights[reference] / min_error))
            )
            weight_sum += weights[reference]
        for reference in range(reference_count):
            lower = int(positions[reference, row])
            upper_weight = (
                np.float32(positions[reference, row] - lower) * weights[reference] / weight_sum
            )
            lower_weight = weights[reference] / weight_sum - upper_weight
            lower_row, upper_row = np.uint64(lower), np.uint64(min(lower + 1, last_row))
            for column in range(values.shape[1]):
                expected[row, column] += (
                    lower_weight * reference_values[lower_row, column]
                    + upper_weight * reference_values[upper_row, column]
                )
    return expected


@compiled
def compute_column_errors(
    values: Float32Array, expected: Float32Array, pen_down: BoolArray, time_scale: float
) -> FloatArray:
    """Return the power mean error (row 0) and correlation distance (row 1) of each column.

    Both cover `pen_down` rows only, and are 0 for a perfect match. A forgery differs everywhere and
    a genuine signature only locally. The power mean therefore has exponent 1/2, and discounts the
    letters that match worst. The correlation distance ignores amplitude.
    """
    row_count, column_count = values.shape
    probe, reference = np.empty((2, column_count, row_count), np.float32)
    for row in range(row_count):
        for column in range(column_count):
            probe[column, row], reference[column, row] = values[row, column], expected[row, column]
    row_errors = np.full(row_count, 1e-6)
    for column in range(columns.COS, columns.X):
        for row in range(row_count):
            row_errors[row] += np.sqrt(abs(probe[column, row] - reference[column, row]))
    window_errors = compute_moving_average(row_errors, int(_ERROR_WINDOW_RADIUS * time_scale))
    mean_error = compute_masked_mean(window_errors, pen_down)
    mask, weights = np.empty((2, row_count), np.float32)
    for row in range(row_count):
        mask[row] = pen_down[row]
        weights[row] = mask[row] * min((mean_error / window_errors[row]) ** 3, _MAX_ROW_WEIGHT)
    count, weight_sum = mask.sum(), weights.sum()

    errors = np.empty((2, column_count))
    for column in range(column_count):
        root_sum = sum_u = sum_v = sum_uu = sum_vv = sum_uv = np.float32(0)
        for row in range(row_count):
            u, v = mask[row] * probe[column, row], mask[row] * reference[column, row]
            root_sum += weights[row] * np.sqrt(abs(u - v))
            sum_u, sum_v, sum_uu, sum_vv, sum_uv = (
                sum_u + u,
                sum_v + v,
                sum_uu + u * u,
                sum_vv + v * v,
                sum_uv + u * v,
            )
        variance_product = max(
            float((sum_uu - sum_u * sum_u / count) * (sum_vv - sum_v * sum_v / count)), 1e-9
        )
        correlation = min(
            max(float(sum_uv - sum_u * sum_v / count) / math.sqrt(variance_product), -1.0), 1.0
        )
        errors[0, column] = (root_sum / weight_sum) ** 2
        errors[1, column] = math.sqrt((1 - correlation) / (1.1 + correlation))
    return errors
