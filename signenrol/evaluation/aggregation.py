"""Aggregating the writers' probe outcomes into the error rates of a summary."""

from collections.abc import Iterable, Mapping, Sequence
from statistics import fmean

import numpy as np

from signenrol.evaluation.metrics import (
    ErrorCurve,
    compute_eer,
    compute_eer_interval,
    compute_error_curve,
)
from signenrol.evaluation.scores import (
    FORGERY_KINDS,
    ProbeKind,
    ProbeOutcome,
    WriterScores,
    pool_scores,
)
from signenrol.evaluation.summary import (
    CorpusErrorRates,
    EerEstimate,
    GroupErrorRates,
    ImprovementStep,
    LevelErrorRates,
    PrefilterRates,
)
from signenrol.quality.model import EntropyCategory, Quality
from signenrol.verifier.constants import SecurityLevel
from signenrol.verifier.error_rates import compute_rate_interval, compute_visit_rate

_MIN_INTERVAL_WRITER_COUNT = 3  # two writers have only three distinct resamples
_MAX_IMPROVEMENT_STEP_COUNT = 50  # the resolution of the chart


def compute_corpus_error_rates(
    writers: Sequence[WriterScores], qualities: Mapping[str, Quality], seed: int
) -> CorpusErrorRates:
    """Return the error rates of `writers`, overall and by the categories in `qualities`."""
    categories = {name: quality.category for name, quality in qualities.items()}
    return CorpusErrorRates(
        **dict(compute_group_error_rates(writers, seed)),
        gate=compute_prefilter_rates(writers),
        categories=compute_category_error_rates(writers, categories, seed),
        improvement=compute_improvement_curve(writers, qualities),
    )


def compute_group_error_rates(writers: Sequence[WriterScores], seed: int) -> GroupErrorRates:
    """Return the error rates of `writers`; `seed` seeds the bootstrap."""
    genuine, _, _ = _group_outcomes_by_kind(writers)
    levels = {
        level: _compute_level_error_rates(writers, level, seed)
        for level in SecurityLevel
        if genuine and genuine[0].accepted
    }
    return GroupErrorRates(
        writers=len(writers),
        skilled=_estimate_eer(writers, ProbeKind.SKILLED, seed),
        random=_estimate_eer(writers, ProbeKind.RANDOM, seed),
        levels=levels,
    )


def compute_category_error_rates(
    writers: Sequence[WriterScores], categories: Mapping[str, EntropyCategory], seed: int
) -> dict[EntropyCategory, GroupErrorRates]:
    """Return the error rates of each non-empty category, each with its own EER threshold."""
    members = {
        category: [writer for writer in writers if categories.get(writer.name) is category]
        for category in EntropyCategory
    }
    return {
        category: compute_group_error_rates(category_writers, seed)
        for category, category_writers in members.items()
        if category_writers
    }


def compute_prefilter_rates(writers: Sequence[WriterScores]) -> PrefilterRates | None:
    """Return the prefilter's pass and rejection rates, or None for a method without it."""
    genuine, skilled, random = _group_outcomes_by_kind(writers)
    if genuine[0].passed_prefilter is None:
        return None
    return PrefilterRates(
        genuine_passed=_compute_rate(bool(outcome.passed_prefilter) for outcome in genuine),
        skilled_caught=_compute_rate(not outcome.passed_prefilter for outcome in skilled),
        random_caught=_compute_rate(not outcome.passed_prefilter for outcome in random),
    )


def compute_improvement_curve(
    writers: Sequence[WriterScores], qualities: Mapping[str, Quality]
) -> tuple[ImprovementStep, ...]:
    """Return the curve of Figure 9 in the entropy paper.

    It removes the writers of the high and medium categories, highest entropy first.
    """
    removable_count = sum(
        quality.category is not EntropyCategory.LOW for quality in qualities.values()
    )
    if not 0 < removable_count < len(writers):
        return ()
    ordered = sorted(
        writers,
        key=lambda writer: (
            qualities[writer.name].category is EntropyCategory.LOW,
            -qualities[writer.name].entropy,
        ),
    )

    def compute_reduction(kind: ProbeKind, removed_count: int) -> float | None:
        overall_eer, remaining_eer = (
            overall_eers[kind],
            compute_pooled_eer(ordered[removed_count:], kind),
        )
        return (
            (overall_eer - remaining_eer) / overall_eer
            if overall_eer and remaining_eer is not None
            else None
        )  # equation 4

    overall_eers = {kind: compute_pooled_eer(writers, kind) for kind in FORGERY_KINDS}
    steps = np.linspace(0, removable_count, min(removable_count, _MAX_IMPROVEMENT_STEP_COUNT) + 1)
    return tuple(
        ImprovementStep(
            removed=removed_count / removable_count,
            skilled=compute_reduction(ProbeKind.SKILLED, removed_count),
            random=compute_reduction(ProbeKind.RANDOM, removed_count),
        )
        for removed_count in map(round, steps)
    )


def compute_pooled_eer(writers: Sequence[WriterScores], kind: ProbeKind) -> float | None:
    """Return the EER of `writers` against `kind` with one threshold; None without both kinds."""
    genuine, forged = pool_scores(writers, ProbeKind.GENUINE), pool_scores(writers, kind)
    return compute_eer(genuine, forged) if len(genuine) and len(forged) else None


def compute_det_curves(writers: Sequence[WriterScores]) -> dict[ProbeKind, ErrorCurve]:
    """Return the DET curve of `writers` against each kind of forgery that has probes."""
    genuine = pool_scores(writers, ProbeKind.GENUINE)
    return {
        kind: compute_error_curve(genuine, forged)
        for kind in FORGERY_KINDS
        if len(genuine) and len(forged := pool_scores(writers, kind))
    }


def count_errors(writer: WriterScores, kind: ProbeKind, level: SecurityLevel) -> tuple[int, int]:
    """Return how many probes of `kind` were decided wrongly at `level`, and how many there were."""
    decisions = [outcome.accepted[level] for outcome in writer.outcomes if outcome.kind is kind]
    return decisions.count(kind is not ProbeKind.GENUINE), len(decisions)


def _compute_level_error_rates(
    writers: Sequence[WriterScores], level: SecurityLevel, seed: int
) -> LevelErrorRates:
    """Return the error rates of `writers` at the threshold of `level`."""
    counts = {
        kind: np.array([count_errors(writer, kind, level) for writer in writers]).T
        for kind in ProbeKind
    }
    rates = {
        kind: errors.sum() / probes.sum() if probes.any() else None
        for kind, (errors, probes) in counts.items()
    }
    intervals = {
        kind: compute_rate_interval(errors, probes, seed)
        for kind, (errors, probes) in counts.items()
        if errors.any() and np.count_nonzero(probes) >= _MIN_INTERVAL_WRITER_COUNT
    }
    accepted_counts, forgery_counts = counts[ProbeKind.SKILLED]
    return LevelErrorRates(
        false_rejects=rates[ProbeKind.GENUINE],
        skilled_false_accepts=rates[ProbeKind.SKILLED],
        random_false_accepts=rates[ProbeKind.RANDOM],
        false_rejects_interval=intervals.get(ProbeKind.GENUINE),
        skilled_false_accepts_interval=intervals.get(ProbeKind.SKILLED),
        visit_false_accepts=(
            compute_visit_rate(accepted_counts, forgery_counts) if forgery_counts.any() else None
        ),
    )


def _estimate_eer(writers: Sequence[WriterScores], kind: ProbeKind, seed: int) -> EerEstimate:
    """Return the pooled EER against `kind`, with its bootstrap interval if that is informative."""
    genuine, forged = (
        [writer.genuine for writer in writers],
        [writer.get_scores(kind) for writer in writers],
    )
    tested_writer_count = min(
        sum(len(scores) > 0 for scores in score_arrays) for score_arrays in (genuine, forged)
    )
    eer = compute_pooled_eer(writers, kind)
    # Without errors the bootstrap interval is 0 to 0, which would overstate the certainty.
    is_informative = tested_writer_count >= _MIN_INTERVAL_WRITER_COUNT and eer != 0
    return EerEstimate(
        eer=eer,
        interval=compute_eer_interval(genuine, forged, seed) if is_informative else None,
        genuine=sum(map(len, genuine)),
        forgeries=sum(map(len, forged)),
    )


def _group_outcomes_by_kind(writers: Sequence[WriterScores]) -> list[list[ProbeOutcome]]:
    """Return the genuine, skilled and random outcomes of `writers`."""
    return [
        [outcome for writer in writers for outcome in writer.outcomes if outcome.kind is kind]
        for kind in ProbeKind
    ]


def _compute_rate(flags: Iterable[bool]) -> float | None:
    """Return the fraction of `flags` that are true, or None if there are none."""
    values = list(flags)
    return fmean(values) if values else None
