"""Deciding whether two enrolments are one signature: a shortlist, then the verifier's score.

docs/evaluation.md describes how the limits were chosen.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from statistics import median

import numpy as np

from signenrol.arrays import Float32Array
from signenrol.matching.comparison import compare_signature
from signenrol.matching.references import ReferenceSet
from signenrol.signature.model import Signature
from signenrol.verifier.calibration import load_default_calibration
from signenrol.verifier.rule import DecisionRule

MAX_DUPLICATE_SCORE = 55.0
MAX_DESCRIPTOR_DISTANCE = 12.0
SHORTLIST_LENGTH = 10
_PROBE_COUNT = 5  # of each enrolment


class ComparableEnrolment:
    """The samples of an enrolment, as probes and as references."""

    def __init__(self, samples: Sequence[Signature]) -> None:
        self.samples = samples

    @cached_property
    def references(self) -> ReferenceSet:
        """The samples as references, built on first use."""
        return ReferenceSet.from_samples(self.samples)

    @property
    def probes(self) -> list[Signature]:
        """Evenly spaced samples, without a device: a second enrolment may be at any kiosk."""
        step = max(len(self.samples) // _PROBE_COUNT, 1)
        return [sample.replace(device=None) for sample in self.samples[::step][:_PROBE_COUNT]]


def select_shortlist(descriptors: Float32Array, descriptor: Float32Array) -> list[int]:
    """Return the indices of the rows of `descriptors` nearest to `descriptor`, nearest first."""
    # |a - b|² without the matrix of differences, which is several times slower.
    squared_distances = (
        np.vecdot(descriptors, descriptors) - 2 * descriptors @ descriptor + descriptor @ descriptor
    )
    indices = np.flatnonzero(squared_distances <= MAX_DESCRIPTOR_DISTANCE**2)
    nearest_indices = indices[squared_distances[indices].argsort()[:SHORTLIST_LENGTH]]
    return [int(index) for index in nearest_indices]


def compute_pair_score(
    first: ComparableEnrolment, second: ComparableEnrolment, rule: DecisionRule | None = None
) -> float:
    """Return the mean of the median scores of each enrolment against the other's references.

    `rule` defaults to the shipped one, for which `MAX_DUPLICATE_SCORE` was chosen.
    """
    rule = rule or load_default_calibration().rule
    return (_score_probes(first, second, rule) + _score_probes(second, first, rule)) / 2


def _score_probes(
    enrolment: ComparableEnrolment, other: ComparableEnrolment, rule: DecisionRule
) -> float:
    """Return the median score of the probes of `other` against `enrolment`.

    No rejection is forced: a copy of a sample, for example, is the clearest duplicate.
    """
    return median(
        rule.compute_score(
            replace(
                compare_signature(enrolment.references, probe).features,
                has_consistent_references=True,
                passed_prefilter=True,
                is_traced=False,
                is_replay=False,
            )
        )
        for probe in other.probes
    )
