"""Sample Entropy and Personal Entropy, after Garcia-Salicetti, Houmani and Dorizzi (2009)."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil

import numpy as np

from signenrol.arrays import FloatArray, IntArray
from signenrol.quality.fluency import compute_signing_time
from signenrol.quality.writer_model import WriterModel
from signenrol.signature.model import Signature
from signenrol.signature.preprocessing import ResampledSignature, resample_signature

STANDARD_SAMPLE_COUNT = 10  # the paper's sample count, and its minimum for a reliable category
GAUSSIANS_PER_STATE = 4
MAX_STATE_COUNT = 128  # reached at 15 s of pen-down time
_POINTS_PER_STATE = 30 * GAUSSIANS_PER_STATE  # in ten samples together: the paper's equation 2
_CELL_SIZE_RADII = 1 / 50  # the grid that converts a density to probabilities
_MAX_POINT_COUNT = 2 * MAX_STATE_COUNT * _POINTS_PER_STATE  # bounds the training time


@dataclass(frozen=True, eq=False)
class PersonalEntropy:
    """The entropy of a writer's samples under that writer's own model."""

    sample_entropies: tuple[float, ...]  # each Sample Entropy, bit/s
    state_paths: tuple[IntArray, ...]  # for each sample, the state of each resampled point

    @property
    def value(self) -> float:
        """The mean of the Sample Entropies, bit/s."""
        return float(np.mean(self.sample_entropies))


def compute_personal_entropy(samples: Sequence[Signature]) -> PersonalEntropy:
    """Return the entropy of one writer's raw `samples`."""
    return compute_resampled_entropy([resample_signature(sample) for sample in samples])


def compute_resampled_entropy(signatures: Sequence[ResampledSignature]) -> PersonalEntropy:
    """Return the entropy of resampled `signatures`, segmented by an HMM that is fitted on them."""
    stride = ceil(sum(map(len, signatures)) / _MAX_POINT_COUNT)
    normalised = [signature.normalise() for signature in signatures]
    sequences = [np.column_stack([sample.x, sample.y])[::stride] for sample in normalised]
    points, lengths = np.vstack(sequences), np.array([len(sequence) for sequence in sequences])
    model = WriterModel(
        compute_state_count(signatures), GAUSSIANS_PER_STATE, min_variance=_CELL_SIZE_RADII**2
    )
    states = model.fit_sequences(points, lengths).decode_states(points, lengths)
    bits = -(model.compute_log_density(points, states) + 2 * np.log(_CELL_SIZE_RADII)) / np.log(2)

    split_indices = np.cumsum(lengths)[:-1]
    sample_entropies, state_paths = [], []
    for signature, sample_states, sample_bits in zip(
        signatures, np.split(states, split_indices), np.split(bits, split_indices), strict=True
    ):
        mean_bits = _average_over_segments(sample_bits, sample_states)
        sample_entropies.append(mean_bits / compute_signing_time(signature))
        state_paths.append(np.repeat(sample_states, stride)[: len(signature)])
    return PersonalEntropy(tuple(sample_entropies), tuple(state_paths))


def compute_state_count(signatures: Sequence[ResampledSignature]) -> int:
    """Return the HMM state count for ten such `signatures`, so any sample count is comparable."""
    point_count = STANDARD_SAMPLE_COUNT * sum(map(len, signatures)) // len(signatures)
    return min(max(point_count // _POINTS_PER_STATE, 1), MAX_STATE_COUNT)


def _average_over_segments(bits: FloatArray, states: IntArray) -> float:
    # A path starts in the first state and skips none, so no segment is empty.
    return float(np.mean(np.bincount(states, bits) / np.bincount(states)))
