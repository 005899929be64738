"""The settings of an evaluation: method, protocol, device assumption and seed."""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

from signenrol.verifier.constants import select_probe_indices

MIN_WRITER_COUNT = 20  # to calibrate: with fewer, one outlier exceeds the relaxed level's 5%


class SignatureSplit(NamedTuple):
    """The indices of a writer's genuine signatures that serve as references and as probes."""

    reference_indices: list[int]
    probe_indices: list[int]


class EvaluationProtocol(StrEnum):
    """How a writer's genuine signatures are split into references and probes."""

    KIOSK = "kiosk"  # enrol in one capture session, verify in another
    FIRST_FIVE = "first-five"  # comparable with published results
    RANDOM_FIVE = "random-five"  # the entropy paper's; mixes sessions, so it is optimistic

    @property
    def reference_count(self) -> int:
        return 10 if self is EvaluationProtocol.KIOSK else 5

    @property
    def draw_count(self) -> int:
        """How many times each writer's references are selected and tested."""
        return 10 if self is EvaluationProtocol.RANDOM_FIVE else 1

    def split_signatures(
        self, genuine_count: int, seed: str, capture_sessions: Sequence[int] = ()
    ) -> SignatureSplit:
        """Return the split of `genuine_count` signatures. Only `random-five` uses `seed`."""
        indices = list(range(genuine_count))
        if self is EvaluationProtocol.RANDOM_FIVE:
            random.Random(seed).shuffle(indices)
        references = sorted(indices[: self.reference_count])
        return SignatureSplit(
            references, select_probe_indices(genuine_count, references, capture_sessions)
        )


class EvaluationMethod(StrEnum):
    """A verification method. The kiosk uses only DEFAULT; the others are the papers' baselines."""

    DEFAULT = "default"
    ALL_POINTS = "all-points"
    RANDOM_POINTS = "random-points"
    GENETIC = "genetic"
    WALL = "wall"  # Wall and Danielsson's polygonal approximation
    WALL_VARIANCE = "wall-variance"
    WALL_DTW = "wall-dtw"
    HMM = "hmm"
    GMM = "gmm"


@dataclass(frozen=True)
class EvaluationSettings:
    """What an evaluation measures, and how."""

    method: EvaluationMethod = EvaluationMethod.DEFAULT
    protocol: EvaluationProtocol | None = None  # None: `kiosk` if the corpus allows
    same_device: bool = False
    seed: int = 0
