"""Point selection: Wall and Danielsson's polygonal approximation, and the sequence built on it.

The approximation follows the description by Wirotius, Ramel and Vincent.
"""

from dataclasses import dataclass

import numpy as np

from signenrol.arrays import Float32Array, FloatArray, IntArray
from signenrol.compiled import compiled
from signenrol.matching.columns import SHAPE_COLUMNS
from signenrol.matching.normalisation import Normaliser
from signenrol.matching.time_functions import PEN_UP, TimeFunctions
from signenrol.signature.preprocessing import ResampledSignature

_TOLERANCE_RADII = 0.0015  # keeps about 80% of the points
_MAX_NODE_COUNT = 2000  # about 30 s of writing; bounds the quadratic cost of DTW


def select_vertices(
    x: FloatArray, y: FloatArray, stroke: IntArray, epsilon: float, keep_turns: bool = False
) -> IntArray:
    """Return the indices of the polygon's vertices, including both ends of every stroke.

    A side ends when the area between it and the stroke exceeds `epsilon` times its length. That
    area stays zero when the pen retraces a line, so `keep_turns` also ends a side where the pen
    reverses.
    """
    return _select_vertices(np.array(x), np.array(y), np.array(stroke), float(epsilon), keep_turns)


@compiled
def _select_vertices(
    x: FloatArray, y: FloatArray, stroke: IntArray, epsilon: float, keep_turns: bool
) -> IntArray:
    vertices = np.empty(len(x), np.int64)
    count = side_start = 0
    area = max_distance = 0.0
    for i in range(len(x)):
        is_end = i == 0 or i == len(x) - 1 or not stroke[i - 1] == stroke[i] == stroke[i + 1]
        if not is_end:
            # Test whether the side can be extended to the next point.
            side_dx, side_dy = x[i + 1] - x[side_start], y[i + 1] - y[side_start]
            area += abs(side_dx * (y[i + 1] - y[i]) - side_dy * (x[i + 1] - x[i]))
            length = np.sqrt(side_dx * side_dx + side_dy * side_dy)
            max_distance = max(
                max_distance, np.sqrt((x[i] - x[side_start]) ** 2 + (y[i] - y[side_start]) ** 2)
            )
            is_reversal = keep_turns and length < max_distance - epsilon
            if area <= epsilon * length and not is_reversal:
                continue
        vertices[count] = side_start = i
        count += 1
        area = max_distance = 0.0
    return vertices[:count]


@dataclass(frozen=True, eq=False, repr=False)
class FeatureSequence:
    """The nodes that DTW aligns: the polygon's vertices and the interpolated pen-up points."""

    source: ResampledSignature  # in device units, with its artefacts
    signature: ResampledSignature  # cleaned, in the references' orientation and aspect ratio
    time_functions: TimeFunctions
    nodes: IntArray  # row indices into `time_functions.values`

    @classmethod
    def from_signature(
        cls, signature: ResampledSignature, normaliser: Normaliser
    ) -> FeatureSequence:
        """Return the sequence of `signature`, which is in device units, after `normaliser`."""
        normalised = normaliser.transform_signature(signature.cleaned.normalise())
        time_functions = TimeFunctions.from_signature(normalised, normaliser.time_scale)
        is_node = time_functions.point_indices == PEN_UP
        vertices = select_vertices(
            normalised.x, normalised.y, normalised.stroke, _TOLERANCE_RADII, keep_turns=True
        )
        is_node[(~is_node).nonzero()[0][vertices]] = True
        nodes = is_node.nonzero()[0]
        if len(nodes) > _MAX_NODE_COUNT:
            nodes = nodes[np.linspace(0, len(nodes) - 1, _MAX_NODE_COUNT).astype(int)]
        return cls(signature, normalised, time_functions, nodes)

    @property
    def shape(self) -> Float32Array:
        """The position and direction at each node."""
        return self.time_functions.values[self.nodes, SHAPE_COLUMNS]

    @property
    def pen_down_nodes(self) -> IntArray:
        """The indices of the nodes that are polygon vertices."""
        return np.flatnonzero(self.time_functions.point_indices[self.nodes] != PEN_UP)

    @property
    def vertices(self) -> IntArray:
        """The indices of the points of `signature` that are polygon vertices."""
        return self.time_functions.point_indices[self.nodes[self.pen_down_nodes]]

    @property
    def source_vertices(self) -> IntArray:
        """The indices of the points of `source` that are polygon vertices."""
        return self.source.valid_indices[self.vertices]
