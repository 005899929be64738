"""The scores of each writer's probes, and the interface of the matchers that produce them."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from typing import NamedTuple, Protocol

import numpy as np

from signenrol.arrays import FloatArray
from signenrol.signature.model import Signature
from signenrol.verifier.constants import SecurityLevel


class ProbeKind(StrEnum):
    """Who produced a probe. Skilled and random forgeries are never pooled."""

    GENUINE = "genuine"
    SKILLED = "skilled"
    RANDOM = "random"


FORGERY_KINDS = (ProbeKind.SKILLED, ProbeKind.RANDOM)


@dataclass(frozen=True, slots=True)
class ProbeOutcome:
    """The result of comparing one probe with one set of references."""

    draw: int  # which of the protocol's selections of references, from 0
    kind: ProbeKind
    label: str
    score: float
    passed_prefilter: bool | None  # None for a method without the prefilter
    accepted: Mapping[SecurityLevel, bool]  # empty for a method without thresholds


@dataclass(frozen=True)
class WriterScores:
    """The outcomes of all probes against one writer, over all draws."""

    name: str
    outcomes: Sequence[ProbeOutcome]

    def get_scores(self, kind: ProbeKind) -> FloatArray:
        """Return the scores of the probes of `kind`."""
        return self._scores_by_kind[kind]

    @cached_property
    def _scores_by_kind(self) -> dict[ProbeKind, FloatArray]:
        return {
            k: np.array([outcome.score for outcome in self.outcomes if outcome.kind is k])
            for k in ProbeKind
        }

    @property
    def genuine(self) -> FloatArray:
        return self.get_scores(ProbeKind.GENUINE)

    @property
    def skilled(self) -> FloatArray:
        return self.get_scores(ProbeKind.SKILLED)

    @property
    def random(self) -> FloatArray:
        return self.get_scores(ProbeKind.RANDOM)


def pool_scores(writers: Iterable[WriterScores], kind: ProbeKind) -> FloatArray:
    """Return the concatenated scores of `kind` from all `writers`, for use with one threshold."""
    return np.concatenate([np.empty(0), *(writer.get_scores(kind) for writer in writers)])


class MatcherResult(NamedTuple):
    """A matcher's score and decisions for one probe."""

    score: float  # lower is a closer match
    passed_prefilter: bool | None = None  # None for a method without the prefilter
    accepted: Mapping[SecurityLevel, bool] = {}  # empty for a method without thresholds


class Matcher(Protocol):
    """A method that has been trained on one writer's references."""

    @property
    def selected_point_count(self) -> float:
        """The mean number of points used per reference."""

    def score_probe(self, probe: Signature) -> MatcherResult:
        """Return the result of comparing `probe` with the references."""
