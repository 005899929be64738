"""Symmetric dynamic time warping of one sequence against several, with Euclidean local cost.

A sequence is an array with one row for each point and one column for each channel.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from signenrol.arrays import Float32Array, FloatArray, IntArray
from signenrol.compiled import compiled

_CHANNEL_BLOCK_SIZE = 4
_INFINITE_COST = np.float32(1e30)


type PointArray = FloatArray | Float32Array

_MAX_CELL_COUNT = 200_000_000  # one byte each; above this the references are split into batches


class DtwResult(NamedTuple):
    """The minimum-cost warping path between two sequences."""

    cost: float
    path: IntArray  # one row for each step: a point index in each sequence


class DtwBatchResult(NamedTuple):
    """One warping path for each reference, in arrays that Numba kernels accept."""

    costs: FloatArray
    paths: IntArray  # [reference, step (last first)] -> query index, reference index
    path_lengths: IntArray  # the number of steps in each path

    def get_result(self, reference_index: int) -> DtwResult:
        """Return the cost and path for the reference at `reference_index`."""
        path = self.paths[reference_index, : self.path_lengths[reference_index]][::-1]
        return DtwResult(float(self.costs[reference_index]), path)


@dataclass(frozen=True, eq=False)
class InterleavedReferences:
    """References interleaved point by point, so that one SIMD instruction covers several."""

    values: Float32Array  # channel, point (last first), reference
    lengths: IntArray  # of each reference; kernels call a reference's index its SIMD lane

    @classmethod
    def from_sequences(cls, references: Sequence[PointArray]) -> InterleavedReferences:
        """Return `references` interleaved, for reuse with many queries."""
        lengths = np.array([len(reference) for reference in references], np.int64)
        channel_count = references[0].shape[1]
        padded_count = channel_count + -channel_count % _CHANNEL_BLOCK_SIZE
        values = np.zeros((padded_count, lengths.max(), len(references)), np.float32)
        for lane, reference in enumerate(references):
            values[:channel_count, -len(reference) :, lane] = reference[::-1].T
        return cls(values, lengths)

    def align_query(
        self, query: PointArray, penalty: float = 0.0, band: float = 1.0
    ) -> DtwBatchResult:
        """Align `query` with every reference. `penalty` is the cost of a non-diagonal step.

        Paths may deviate from their diagonal by at least the fraction `band` of the length.
        """
        points = np.array(query, np.float32, order="C")
        return DtwBatchResult(
            *_compute_warping_paths(points, self.values, self.lengths, float(penalty), float(band))
        )


def align_sequences(first: PointArray, second: PointArray) -> DtwResult:
    """Return the minimum-cost warping path between `first` and `second`."""
    return InterleavedReferences.from_sequences([second]).align_query(first).get_result(0)


def compute_mean_distances(query: PointArray, references: Sequence[PointArray]) -> FloatArray:
    """Return the DTW cost from `query` to each of `references`, divided by the path length."""
    batch_size = max(1, _MAX_CELL_COUNT // (len(query) * max(map(len, references))))
    batches = (
        references[start : start + batch_size] for start in range(0, len(references), batch_size)
    )
    results = (InterleavedReferences.from_sequences(batch).align_query(query) for batch in batches)
    return np.concatenate([result.costs / result.path_lengths for result in results])


def compute_pairwise_distances(sequences: Sequence[PointArray]) -> FloatArray:
    """Return the symmetric matrix of mean DTW distances between all `sequences`."""
    distances = np.zeros((len(sequences), len(sequences)))
    for i in range(1, len(sequences)):
        distances[i, :i] = distances[:i, i] = compute_mean_distances(sequences[i], sequences[:i])
    return distances


@compiled
def _compute_warping_paths(
    query: Float32Array, references: Float32Array, lengths: IntArray, penalty: float, band: float
) -> tuple[FloatArray, IntArray, IntArray]:
    """Return the total cost, the path (last step first) and its length, for each reference.

    `references` is indexed by channel, point from the end of the longest, and reference.

    Cells on one anti-diagonal of the cost matrix are independent. With the references reversed and
    interleaved, and the query repeated to match, one anti-diagonal of all the matrices is a loop
    over flat arrays, which the compiler vectorises. Indices are unsigned because Numba's check for
    negative ones would prevent that.
    """
    channel_count, max_length, lane_count = references.shape
    query_length = len(query)
    reference_rows = references.reshape(channel_count, max_length * lane_count)
    query_rows = np.zeros((channel_count, query_length * lane_count), np.float32)
    for channel in range(query.shape[1]):
        for i in range(query_length):
            for lane in range(lane_count):
                query_rows[channel, i * lane_count + lane] = query[i, channel]

    # The last three anti-diagonals of totals, each with one point before the query's first.
    totals = np.full((3, (query_length + 1) * lane_count), _INFINITE_COST)
    totals[1, :lane_count] = 0
    partial_squares = np.zeros(query_length * lane_count, np.float32)
    steps = np.empty(query_length * max_length * lane_count, np.uint8)
    diagonal_offsets = np.empty(
        query_length + max_length, np.int64
    )  # of each anti-diagonal in `steps`
    costs = np.empty(lane_count)
    lane_stride, step_cost, min_length = np.uint64(lane_count), np.float32(penalty), lengths.min()
    current, previous, second_previous = np.uint64(2), np.uint64(1), np.uint64(0)
    step_count = 0
    for anti_diagonal in range(query_length + max_length - 1):
        band_start = (
            int((anti_diagonal - band * max_length) * query_length / (query_length + max_length))
            - 2
        )
        band_end = (
            int((anti_diagonal + band * min_length) * query_length / (query_length + min_length))
            + 2
        )
        first, last = (
            max(0, anti_diagonal - max_length + 1, band_start),
            min(anti_diagonal, query_length - 1, band_end),
        )
        query_offset, reference_offset = (
            np.uint64(first * lane_count),
            np.uint64((max_length - 1 - anti_diagonal + first) * lane_count),
        )
        cell_count = np.uint64((last - first + 1) * lane_count)
        diagonal_offsets[anti_diagonal] = step_count - first * lane_count
        for block in range(_CHANNEL_BLOCK_SIZE, channel_count, _CHANNEL_BLOCK_SIZE):
            carry = np.float32(block > _CHANNEL_BLOCK_SIZE)
            for k in range(cell_count):
                partial_squares[k] = carry * partial_squares[k] + _compute_squared_distance(
                    query_rows, reference_rows, block, query_offset + k, reference_offset + k
                )
        current, previous, second_previous = second_previous, current, previous
        step_offset = np.uint64(step_count)
        for k in range(cell_count):
            squared = _compute_squared_distance(
                query_rows, reference_rows, 0, query_offset + k, reference_offset + k
            )
            cost = np.sqrt(
                squared + partial_squares[k] if channel_count > _CHANNEL_BLOCK_SIZE else squared
            )
            diagonal = totals[second_previous, query_offset + k]
            vertical, horizontal = (
                totals[previous, query_offset + k],
                totals[previous, query_offset + k + lane_stride],
            )
            non_diagonal = min(vertical, horizontal) + step_cost
            totals[current, query_offset + k + lane_stride] = cost + min(diagonal, non_diagonal)
            steps[step_offset + k] = (non_diagonal < diagonal) * (1 + (horizontal < vertical))
        step_count += (last - first + 1) * lane_count
        for k in range(lane_stride):  # the point before the band still holds an earlier total
            totals[current, query_offset + k] = totals[second_previous, k] = _INFINITE_COST
        if anti_diagonal >= query_length + min_length - 2:
            for lane in range(lane_count):
                if anti_diagonal == query_length + lengths[lane] - 2:
                    costs[lane] = totals[current, query_length * lane_count + lane]
    paths, path_lengths = _backtrack_paths(steps, diagonal_offsets, query_length, lengths)
    return costs, paths, path_lengths


@compiled
def _compute_squared_distance(
    a_rows: Float32Array, b_rows: Float32Array, first: int, i: np.uint64, j: np.uint64
) -> np.float32:
    """Return the squared distance over the four channels that start at `first`."""
    a, b = a_rows[first, i] - b_rows[first, j], a_rows[first + 1, i] - b_rows[first + 1, j]
    c, d = a_rows[first + 2, i] - b_rows[first + 2, j], a_rows[first + 3, i] - b_rows[first + 3, j]
    return np.float32(a * a + b * b + c * c + d * d)


@compiled
def _backtrack_paths(
    steps: NDArray[np.uint8], diagonal_offsets: IntArray, query_length: int, lengths: IntArray
) -> tuple[IntArray, IntArray]:
    """Return the paths and their lengths. Step 0 is diagonal, 1 query only, 2 reference only."""
    lane_count = len(lengths)
    paths = np.empty((lane_count, len(diagonal_offsets), 2), np.int64)
    path_lengths = np.zeros(lane_count, np.int64)
    query_index, reference_index = np.full(lane_count, query_length - 1), lengths - 1
    # All paths advance together, which hides the memory latency of each step.
    for step_index in range(len(diagonal_offsets)):
        for lane in range(lane_count):
            i, j = query_index[lane], reference_index[lane]
            if i >= 0 and j >= 0:
                paths[lane, step_index, 0], paths[lane, step_index, 1] = i, j
                path_lengths[lane] = step_index + 1
                step = steps[np.uint64(diagonal_offsets[np.uint64(i + j)] + i * lane_count + lane)]
                query_index[lane], reference_index[lane] = i - (step != 2), j - (step != 1)
    return paths, path_lengths
