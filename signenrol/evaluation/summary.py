"""The results of an evaluation. Field names are the keys of `evaluate --json`.

Rates are fractions from 0 to 1.
"""

from collections.abc import Mapping
from dataclasses import dataclass

from pydantic import BaseModel, ConfigDict

from signenrol.domain.rates import OperatingPoint
from signenrol.evaluation.metrics import ErrorCurve
from signenrol.evaluation.scores import ProbeKind, WriterScores
from signenrol.evaluation.settings import EvaluationMethod, EvaluationProtocol
from signenrol.quality.model import EntropyCategory, Quality
from signenrol.verifier.constants import SecurityLevel


class _FrozenModel(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False)


class EerEstimate(_FrozenModel):
    """The equal error rate against one kind of forgery, and the probe counts behind it."""

    eer: float | None  # None without probes of both kinds
    interval: tuple[float, float] | None  # 95% bootstrap; None with few writers or no errors
    genuine: int
    forgeries: int


class LevelErrorRates(_FrozenModel):
    """The error rates at one security level's threshold; None without probes of that kind."""

    false_rejects: float | None
    skilled_false_accepts: float | None
    random_false_accepts: float | None
    # 95% bootstrap; None with few writers or no errors
    false_rejects_interval: tuple[float, float] | None
    skilled_false_accepts_interval: tuple[float, float] | None
    visit_false_accepts: float | None  # any of `VISIT_ATTEMPT_COUNT` skilled forgeries

    @property
    def operating_point(self) -> OperatingPoint:
        """The rates against skilled forgeries, for display."""
        return OperatingPoint(
            self.skilled_false_accepts,
            self.false_rejects,
            self.skilled_false_accepts_interval,
            self.false_rejects_interval,
            self.visit_false_accepts,
        )


class GroupErrorRates(_FrozenModel):
    """The error rates of a group of writers."""

    writers: int
    skilled: EerEstimate
    random: EerEstimate
    levels: dict[SecurityLevel, LevelErrorRates]  # only the default method has thresholds

    @property
    def operating_points(self) -> dict[SecurityLevel, OperatingPoint]:
        """The rates of each level against skilled forgeries, for display."""
        return {level: rates.operating_point for level, rates in self.levels.items()}

    def get_eer_estimate(self, kind: ProbeKind) -> EerEstimate:
        """Return the EER estimate against forgeries of `kind`."""
        return self.skilled if kind is ProbeKind.SKILLED else self.random


class PrefilterRates(_FrozenModel):
    """The fractions of probes that the length and duration prefilter passes or rejects."""

    genuine_passed: float | None
    skilled_caught: float | None  # forgeries rejected
    random_caught: float | None


class ImprovementStep(_FrozenModel):
    """The relative reduction in EER after removing the writers of highest entropy."""

    removed: float  # fraction of the writers in the high and medium categories
    skilled: float | None
    random: float | None


class Exclusion(_FrozenModel):
    """A file or writer that could not be used, and the reason."""

    name: str
    reason: str

    def __str__(self) -> str:
        return f"{self.name}: {self.reason}"


class CorpusSummary(_FrozenModel):
    """The name, fingerprint and size of a corpus."""

    name: str
    fingerprint: str
    writers: int
    genuine: int
    forgeries: int


class CorpusErrorRates(GroupErrorRates):
    """The error rates of all writers, and their breakdown by entropy category."""

    gate: PrefilterRates | None  # the prefilter's rates; None for a method without it
    categories: dict[EntropyCategory, GroupErrorRates]
    improvement: tuple[ImprovementStep, ...]


class EvaluationSummary(CorpusErrorRates):
    """The error rates of an evaluation, with its settings and its corpus."""

    method: EvaluationMethod
    protocol: EvaluationProtocol
    same_device: bool
    seed: int
    corpus: CorpusSummary
    fitted: str | None  # the data that the default method's rule was fitted on
    held_out: bool  # whether every writer was excluded from the fit that scored them
    points_kept: float  # mean count of points selected per reference
    points: float  # mean count of points per reference at 100 Hz
    failures_to_enrol: tuple[Exclusion, ...]
    bad_files: tuple[Exclusion, ...]  # unreadable, unusable, duplicate or unassigned
    notes: tuple[str, ...]


@dataclass(frozen=True)
class EvaluationResult:
    """The summary of an evaluation, with each writer's scores and quality."""

    summary: EvaluationSummary
    scores: tuple[WriterScores, ...]
    qualities: Mapping[str, Quality]  # by writer name, from the first ten signatures
    det_curves: Mapping[ProbeKind, ErrorCurve]  # of all writers, by kind of forgery
    level: SecurityLevel = SecurityLevel.STANDARD  # the site's current level
    # The error rates stored in the installed calibration, for comparison.
    stated_points: Mapping[SecurityLevel, OperatingPoint] | None = None

    def get_category_scores(self, category: EntropyCategory) -> list[WriterScores]:
        """Return the scores of the writers in the entropy `category`."""
        return [
            writer for writer in self.scores if self.qualities[writer.name].category is category
        ]
