"""Whether the entropy category, or any other measure, predicts the default verifier's errors."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import permutations

import numpy as np

from benchmarks.papers.findings import EvaluationRunner, format_correlation, format_estimate
from benchmarks.papers.predictor_study import (
    Estimate,
    WriterSample,
    bootstrap_correlations,
    compute_correlation_gains,
    compute_writer_error_rates,
    estimate_simultaneously,
    select_best_predictor,
)
from benchmarks.timing import format_table
from signenrol.evaluation.corpus import Corpus, get_signatures
from signenrol.evaluation.metrics import compute_percentile_interval
from signenrol.evaluation.settings import EvaluationMethod, EvaluationProtocol
from signenrol.evaluation.summary import EvaluationResult
from signenrol.evaluation.tables import format_eer
from signenrol.matching.references import ReferenceSet
from signenrol.quality.model import Quality
from signenrol.signature.model import Signature
from signenrol.verifier.constants import FULL_ENROLMENT_SAMPLES

_ERROR_NAMES = ("All errors", "False accepts", "False rejects")


def build_sections(
    corpora: Mapping[str, Corpus], runners: Mapping[str, EvaluationRunner]
) -> dict[str, str]:
    """Return the page's sections on predicting errors, by placeholder name."""
    evaluations = {
        name: run_evaluation(EvaluationMethod.DEFAULT, EvaluationProtocol.KIOSK)
        for name, run_evaluation in runners.items()
    }
    samples = {}
    for name, evaluation in evaluations.items():
        measures = _measure_corpus(corpora[name], evaluation)
        samples[name] = WriterSample(
            np.array([list(writer.values()) for writer in measures]).T,
            compute_writer_error_rates(evaluation.scores),
        )
    names = list(measures[0])
    correlations = bootstrap_correlations(list(samples.values()))
    gains = estimate_simultaneously(compute_correlation_gains(correlations))
    return {
        "default_categories": format_table(
            ("Corpus", "Entropy", "Writers", "Skilled EER", "Random EER"),
            (
                (name, category, group.writers, *map(format_eer, (group.skilled, group.random)))
                for name, evaluation in evaluations.items()
                for category, group in reversed(evaluation.summary.categories.items())
            ),
        ),
        "study_writers": str(sum(len(evaluation.scores) for evaluation in evaluations.values())),
        "correlations": format_table(
            ("Measure", *_ERROR_NAMES),
            (
                (name, *map(format_estimate, estimates))
                for name, estimates in zip(
                    names, estimate_simultaneously(correlations), strict=True
                )
            ),
        ),
        "leads": format_table(
            ("Better than duration?", *_ERROR_NAMES),
            (
                (name, *map(format_correlation, estimates))
                for name, estimates in zip(names[1:], gains, strict=True)
            ),
        ),
        "transfer": format_table(
            ("Errors", "Chosen on", "Measure", "Tested on", "Better than duration?"),
            _test_on_other_corpus(samples, names),
        ),
    }


def _measure_corpus(corpus: Corpus, evaluation: EvaluationResult) -> list[dict[str, float]]:
    """Return the measures of each writer of `evaluation`, in the order of its scores."""
    genuine = {writer.name: writer.genuine for writer in corpus.writers}
    return [
        _measure_enrolment(
            get_signatures(genuine[writer.name][:FULL_ENROLMENT_SAMPLES]),
            evaluation.qualities[writer.name],
        )
        for writer in evaluation.scores
    ]


def _measure_enrolment(samples: Sequence[Signature], quality: Quality) -> dict[str, float]:
    """Return every candidate predictor by name, the duration first.

    Add a candidate here, never in a separate analysis: the intervals correct for this list only.
    """
    references = ReferenceSet.from_samples(samples)
    signatures = [sequence.signature for sequence in references.sequences]
    durations = [signature.duration for signature in signatures]
    return {
        "Duration": quality.duration,
        "Entropy": quality.entropy,
        "Complexity": quality.complexity,
        "Complexity per second": quality.complexity / quality.duration,
        "Stroke count": np.mean([signature.stroke[-1] + 1 for signature in signatures]),
        "Variability": quality.variability,
        "The verifier's distance between references": references.mean_distance,
        "Variation in duration": np.std(durations) / np.mean(durations),
        "Variation in entropy": np.std(quality.sample_entropies) / quality.entropy,
    }


def _test_on_other_corpus(
    samples: Mapping[str, WriterSample], names: Sequence[str]
) -> Iterator[tuple[str, ...]]:
    """Yield the lead of each corpus's best predictor on the other corpus."""
    for error_index, error_name in enumerate(_ERROR_NAMES):
        for training, test in permutations(samples, 2):
            index, gains = select_best_predictor(samples[training], samples[test], error_index)
            estimate = Estimate(gains[0], *compute_percentile_interval(gains[1:]))
            yield error_name, training, names[index], test, format_correlation(estimate)
