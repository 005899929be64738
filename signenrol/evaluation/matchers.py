"""The matchers that an evaluation can measure: the default verifier and the papers' baselines."""

from collections.abc import Sequence
from statistics import fmean

from numpy.random import Generator

from signenrol.evaluation import point_selection
from signenrol.evaluation.likelihood import LikelihoodMatcher, train_gmm, train_hmm
from signenrol.evaluation.point_selection import SelectionTrainer, ShapeMatcher
from signenrol.evaluation.scores import Matcher, MatcherResult
from signenrol.evaluation.settings import EvaluationMethod
from signenrol.matching.comparison import compare_signature
from signenrol.matching.references import ReferenceSet
from signenrol.signature.model import Signature
from signenrol.verifier.constants import SecurityLevel
from signenrol.verifier.rule import DecisionRule

_SELECTION_TRAINERS: dict[EvaluationMethod, SelectionTrainer] = {
    EvaluationMethod.ALL_POINTS: point_selection.fit_all_points,
    EvaluationMethod.RANDOM_POINTS: point_selection.fit_random_points,
    EvaluationMethod.GENETIC: point_selection.fit_genetic_points,
    EvaluationMethod.WALL: point_selection.fit_fixed_wall,
    EvaluationMethod.WALL_VARIANCE: point_selection.fit_min_variance_wall,
    EvaluationMethod.WALL_DTW: point_selection.fit_min_distance_wall,
}
_LIKELIHOOD_TRAINERS = {EvaluationMethod.HMM: train_hmm, EvaluationMethod.GMM: train_gmm}


def create_baseline_matcher(
    method: EvaluationMethod, references: Sequence[Signature], rng: Generator
) -> Matcher:
    """Return the matcher of the baseline `method`, trained on `references`."""
    if method in _SELECTION_TRAINERS:
        return ShapeMatcher(references, _SELECTION_TRAINERS[method], rng)
    return LikelihoodMatcher(references, _LIKELIHOOD_TRAINERS[method], rng)


class DefaultMatcher:
    """The kiosk's verifier. Like `verify`, it compares and then applies the decision rule."""

    def __init__(self, references: Sequence[Signature], rule: DecisionRule) -> None:
        self._references = ReferenceSet.from_samples(references)
        self._rule = rule
        self.selected_point_count = fmean(
            len(sequence.vertices) for sequence in self._references.sequences
        )

    def score_probe(self, probe: Signature) -> MatcherResult:
        """Return the score of `probe`, and the decision at each security level."""
        comparison = compare_signature(self._references, probe)
        features = comparison.features
        accepted = {level: self._rule.is_accepted(features, level) for level in SecurityLevel}
        return MatcherResult(
            self._rule.compute_score(features), comparison.prefilter.passed, accepted
        )
