"""Measured figures beside those of Garcia-Salicetti, Houmani and Dorizzi."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import product

import numpy as np
from scipy.stats import spearmanr

from benchmarks.papers.findings import (
    EvaluationRunner,
    compare_eers,
    format_correlation,
)
from benchmarks.papers.predictor_study import Estimate
from benchmarks.timing import format_table
from signenrol.domain.rates import format_rate
from signenrol.evaluation import charts
from signenrol.evaluation.aggregation import compute_corpus_error_rates
from signenrol.evaluation.metrics import RESAMPLE_COUNT, compute_percentile_interval
from signenrol.evaluation.scores import FORGERY_KINDS, ProbeKind
from signenrol.evaluation.settings import EvaluationMethod, EvaluationProtocol
from signenrol.evaluation.summary import EvaluationResult
from signenrol.evaluation.svg import SvgChart
from signenrol.evaluation.tables import format_eer
from signenrol.quality.model import EntropyCategory
from signenrol.quality.prototypes import fit_prototypes

_WORST_FIRST = (EntropyCategory.HIGH, EntropyCategory.MEDIUM, EntropyCategory.LOW)
_CASES = list(product((EvaluationMethod.GMM, EvaluationMethod.HMM), FORGERY_KINDS))
# Per cent, in the order of _CASES, then of _WORST_FIRST.
_TABLE_1 = (
    (32.28, 26.09, 18.24),
    (25.61, 20.34, 15.27),
    (30.26, 23.29, 14.90),
    (21.44, 13.65, 8.29),
)
_TABLE_2 = ((33.42, 26.59, 22.64), (19.58, 12.84, 9.33), (30.08, 20.62, 15.74), (10.76, 7.56, 4.13))
_TABLE_3 = ((21.57, 15.43), (18.19, 16.06), (18.43, 19.16), (10.90, 23.94))  # EER, improvement
_TABLE_4 = {
    "high": (15.67, 6.99),
    "medium": (13.4, 4.07),
    "low": (11.42, 3.07),
    "all": (13.34, 4.28),
}


def build_sections(runners: Mapping[str, EvaluationRunner]) -> dict[str, str]:
    """Return the page's sections on the entropy paper, for the corpora that `runners` names."""
    held_out = {
        name: run_evaluation(EvaluationMethod.HMM, EvaluationProtocol.RANDOM_FIVE)
        for name, run_evaluation in runners.items()
    }
    refitted = {
        name: {
            method: _refit_categories(run_evaluation(method, EvaluationProtocol.RANDOM_FIVE))
            for method in (EvaluationMethod.GMM, EvaluationMethod.HMM)
        }
        for name, run_evaluation in runners.items()
    }
    return {
        "prototypes": format_table(
            ("Corpus", "Low", "Medium", "High", "Same category with others' prototypes"),
            (
                (name, *_describe_categories(refitted[name][EvaluationMethod.HMM], held_out[name]))
                for name in runners
            ),
        ),
        "per_category": _join_corpora(
            ("Verifier", "Forgeries", "Entropy", "DS2-104", "MCYT-100"),
            ("{}",),
            {name: _compare_category_eers(refitted[name]) for name in runners},
        ),
        "improvement": _join_corpora(
            ("Verifier", "Forgeries", "Paper's EER", "Paper's Δ(100%)"),
            ("{}: EER", "Δ(100%)"),
            {name: _compare_improvements(refitted[name]) for name in runners},
        ),
        "generalised": _join_corpora(
            ("Entropy", "Forgeries", "DS2-382"),
            ("{}",),
            {name: _compare_held_out_eers(held_out[name]) for name in runners},
        ),
        "entropy_findings": _join_corpora(
            ("The paper finds",),
            ("{}: skilled", "Random"),
            {name: _test_error_claims(refitted[name], held_out[name]) for name in runners},
        ),
        "measure_findings": _join_corpora(
            ("The paper finds",),
            ("{}",),
            {name: _test_correlation_claims(held_out[name]) for name in runners},
        ),
    }


def _join_corpora(
    shared_header: Sequence[str],
    corpus_header: Sequence[str],
    rows_by_corpus: Mapping[str, Iterable[Sequence[object]]],
) -> str:
    """Return one table with the columns of `shared_header`, then `corpus_header` per corpus."""
    shared_count = len(shared_header)
    return format_table(
        [
            *shared_header,
            *(title.format(name) for name in rows_by_corpus for title in corpus_header),
        ],
        (
            [*rows[0][:shared_count], *(cell for row in rows for cell in row[shared_count:])]
            for rows in zip(*rows_by_corpus.values(), strict=True)
        ),
    )


def _describe_categories(refitted: EvaluationResult, held_out: EvaluationResult) -> Iterator[str]:
    """Yield each prototype of `refitted`, then how many writers `held_out` categorises alike."""
    qualities = refitted.qualities
    prototypes = fit_prototypes(quality.entropy for quality in qualities.values())
    for category, group in refitted.summary.categories.items():
        yield f"{prototypes.get_prototype(category):.2f} bit/s ({group.writers} writers)"
    agreement_count = sum(
        quality.category is held_out.qualities[name].category for name, quality in qualities.items()
    )
    yield f"{agreement_count} of {len(qualities)}"


def build_charts(run_evaluation: EvaluationRunner) -> dict[str, SvgChart]:
    """Return the page's charts, by file name suffix."""
    hmm = _refit_categories(run_evaluation(EvaluationMethod.HMM, EvaluationProtocol.RANDOM_FIVE))
    return {
        "det": charts.create_det_chart(hmm, ProbeKind.SKILLED),
        "improvement": charts.create_improvement_chart(hmm),
        **{
            measure: charts.create_entropy_scatter(hmm, measure)
            for measure in charts.MEASURE_LABELS
        },
    }


def _refit_categories(evaluation: EvaluationResult) -> EvaluationResult:
    """Return `evaluation` categorised by K-Means on its own writers (the paper's section 3)."""
    prototypes = fit_prototypes(quality.entropy for quality in evaluation.qualities.values())
    qualities = {
        name: quality.model_copy(update={"category": prototypes.classify_entropy(quality.entropy)})
        for name, quality in evaluation.qualities.items()
    }
    errors = compute_corpus_error_rates(evaluation.scores, qualities, evaluation.summary.seed)
    summary = evaluation.summary.model_copy(update=dict(errors))
    return replace(evaluation, summary=summary, qualities=qualities)


def _compare_category_eers(
    refitted: dict[EvaluationMethod, EvaluationResult],
) -> Iterator[tuple[str, ...]]:
    """Yield the rows of the paper's tables 1 and 2 beside the measured EERs."""
    for (method, kind), *published in zip(_CASES, _TABLE_1, _TABLE_2, strict=True):
        for category, ds2, mcyt in zip(_WORST_FIRST, *published, strict=True):
            measured = format_eer(
                refitted[method].summary.categories[category].get_eer_estimate(kind)
            )
            yield method.upper(), kind, category, f"{ds2:.2f}%", f"{mcyt:.2f}%", measured


def _compare_improvements(
    refitted: dict[EvaluationMethod, EvaluationResult],
) -> Iterator[tuple[str, ...]]:
    """Yield the rows of the paper's table 3 beside the measured values."""
    for (method, kind), (eer, gain) in zip(_CASES, _TABLE_3, strict=True):
        summary = refitted[method].summary
        measured_eer = summary.get_eer_estimate(kind).eer
        measured_gain = getattr(summary.improvement[-1], kind)
        yield (
            method.upper(),
            kind,
            f"{eer:.2f}%",
            f"{gain:.2f}%",
            format_rate(measured_eer),
            format_rate(measured_gain),
        )


def _compare_held_out_eers(held_out: EvaluationResult) -> Iterator[tuple[object, ...]]:
    """Yield the rows of the paper's table 4 beside the measured EERs."""
    groups = {**held_out.summary.categories, "all": held_out.summary}
    for name, published_eers in _TABLE_4.items():
        for kind, eer in zip(FORGERY_KINDS, published_eers, strict=True):
            yield name, kind, f"{eer:.2f}%", format_eer(groups[name].get_eer_estimate(kind))


def _test_error_claims(
    refitted: dict[EvaluationMethod, EvaluationResult], held_out: EvaluationResult
) -> Iterator[tuple[str, ...]]:
    """Yield each of the paper's claims about error rates, with its verdicts."""
    min_ratio = min(high / low for high, _, low in (*_TABLE_1, *_TABLE_2))
    for method, evaluation in refitted.items():
        high, medium, low = map(evaluation.get_category_scores, _WORST_FIRST)
        claims = {
            "high entropy is worse than low": compare_eers(high, low),
            f"by {min_ratio:.2f} times or more, the least in its tables": compare_eers(
                high, low, factor=min_ratio
            ),
            "high is worse than medium": compare_eers(high, medium),
            "medium is worse than low": compare_eers(medium, low),
            "high and medium together are worse than low": compare_eers(high + medium, low),
        }
        yield from ((f"{method.upper()}: {claim}", *verdicts) for claim, verdicts in claims.items())
    high, _, low = map(held_out.get_category_scores, _WORST_FIRST)
    yield "HMM: high is worse than low with prototypes from other writers", *compare_eers(high, low)
    yield (
        "The HMM is better than the GMM",
        *compare_eers(refitted[EvaluationMethod.GMM].scores, held_out.scores),
    )


def _test_correlation_claims(evaluation: EvaluationResult) -> Iterator[tuple[str, str]]:
    """Yield each of the paper's claims about what entropy correlates with, with its verdict."""
    qualities = list(evaluation.qualities.values())
    entropy = np.array([quality.entropy for quality in qualities])
    resamples = np.random.default_rng(0).integers(
        len(qualities), size=(RESAMPLE_COUNT, len(qualities))
    )
    claims = {
        "Higher entropy goes with a shorter signature": [
            -quality.duration for quality in qualities
        ],
        "Higher entropy goes with lower complexity": [-quality.complexity for quality in qualities],
        "Higher entropy goes with higher variability": [
            quality.variability for quality in qualities
        ],
    }
    for claim, values in claims.items():
        measure = np.array(values)
        resampled = np.array(
            [spearmanr(entropy[resample], measure[resample]).statistic for resample in resamples]
        )
        correlation = spearmanr(entropy, measure).statistic
        estimate = Estimate(correlation, *compute_percentile_interval(resampled))
        yield claim, format_correlation(estimate)
