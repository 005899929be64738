"""The charts of an evaluation report."""

from collections.abc import Sequence

import numpy as np

from signenrol.arrays import FloatArray
from signenrol.evaluation.aggregation import compute_det_curves
from signenrol.evaluation.metrics import (
    DET_RATE_LIMITS,
    compute_det_coordinates,
    compute_normal_deviates,
    get_det_ticks,
)
from signenrol.evaluation.scores import FORGERY_KINDS, ProbeKind, WriterScores, pool_scores
from signenrol.evaluation.summary import EvaluationResult
from signenrol.evaluation.svg import SERIES_STYLES, SvgAxis, SvgChart
from signenrol.quality.model import EntropyCategory

MEASURE_LABELS = {
    "complexity": "Complexity (length of the vector of seven counts)",
    "variability": "Variability (mean DTW distance)",
}
_BIN_COUNT = 40
_MAX_SCORE_QUANTILE = 0.95  # a long tail would compress the other scores into a few bins


def create_charts(evaluation: EvaluationResult) -> list[SvgChart]:
    """Return every chart for which `evaluation` has data."""
    summary = evaluation.summary
    kinds = [kind for kind in FORGERY_KINDS if summary.get_eer_estimate(kind).eer is not None]
    return [
        *(create_det_chart(evaluation, kind) for kind in kinds),
        create_score_histogram(evaluation.scores),
        *([create_improvement_chart(evaluation)] if _get_improvement_curves(evaluation) else []),
        *(create_entropy_scatter(evaluation, measure) for measure in MEASURE_LABELS),
    ]


def create_det_chart(evaluation: EvaluationResult, kind: ProbeKind) -> SvgChart:
    """Return the DET curves of each entropy category against forgeries of `kind`."""
    groups = [
        *(
            (category.value, evaluation.get_category_scores(category))
            for category in EntropyCategory
        ),
        ("all", evaluation.scores),
    ]
    low, high = compute_normal_deviates(DET_RATE_LIMITS)
    chart = SvgChart(
        f"DET by entropy category, {kind} forgeries",
        SvgAxis("False accepts (%)", low, high, get_det_ticks()),
        SvgAxis("False rejects (%)", low, high, get_det_ticks()),
    )
    for style, (name, writers) in zip(SERIES_STYLES, groups, strict=True):
        if curve := compute_det_curves(writers).get(kind):
            x, y = compute_det_coordinates(curve.false_accepts, curve.false_rejects)
            chart.add_line(x, y, style, name)
    return chart


def create_score_histogram(writers: Sequence[WriterScores]) -> SvgChart:
    """Return the score distribution of each kind of probe."""
    scores = {
        kind: kind_scores for kind in ProbeKind if len(kind_scores := pool_scores(writers, kind))
    }
    all_scores = np.concatenate(list(scores.values()))
    finite = all_scores[np.isfinite(all_scores)]
    score_range = np.quantile(finite, [0, _MAX_SCORE_QUANTILE]) if len(finite) else [0.0]
    x_axis = SvgAxis.from_values(
        "Score (lower is more alike; the last bar holds all beyond)", score_range
    )
    edges = np.linspace(x_axis.low, x_axis.high, _BIN_COUNT + 1)
    percentages = {
        kind: 100 * np.histogram(np.minimum(kind_scores, x_axis.high), edges)[0] / len(kind_scores)
        for kind, kind_scores in scores.items()
    }
    y_axis = SvgAxis.from_values("Share of that kind (%)", [0, *map(np.max, percentages.values())])
    chart = SvgChart("Scores", x_axis, y_axis)
    for style, kind in zip(SERIES_STYLES, ProbeKind, strict=False):
        if kind in percentages:
            outline = np.pad(np.repeat(percentages[kind], 2), 1)
            chart.add_line(np.repeat(edges, 2), outline, style, kind, filled=True)
    return chart


def create_improvement_chart(evaluation: EvaluationResult) -> SvgChart:
    """Return the reduction in EER as the writers of highest entropy are removed."""
    curves = _get_improvement_curves(evaluation)
    chart = SvgChart(
        "Removing the writers of highest entropy",
        SvgAxis.from_values("High and medium writers removed (%)", [0, 100]),
        SvgAxis.from_values(
            "Fall in EER (%)", [reduction for curve in curves.values() for _, reduction in curve]
        ),
    )
    for kind, points in curves.items():
        chart.add_line(points[:, 0], points[:, 1], SERIES_STYLES[list(ProbeKind).index(kind)], kind)
    return chart


def create_entropy_scatter(evaluation: EvaluationResult, measure: str) -> SvgChart:
    """Return a scatter chart of entropy against `measure`, a key of `MEASURE_LABELS`."""
    qualities = evaluation.qualities.values()
    chart = SvgChart(
        f"Entropy against {measure}",
        SvgAxis.from_values(
            MEASURE_LABELS[measure], (getattr(quality, measure) for quality in qualities)
        ),
        SvgAxis.from_values("Personal Entropy (bit/s)", (quality.entropy for quality in qualities)),
    )
    for style, category in zip(SERIES_STYLES, EntropyCategory, strict=False):
        points = [
            (getattr(quality, measure), quality.entropy)
            for quality in qualities
            if quality.category is category
        ]
        if points:
            x, y = np.array(points).T
            chart.add_points(x, y, style, category)
    return chart


def _get_improvement_curves(evaluation: EvaluationResult) -> dict[ProbeKind, FloatArray]:
    """Return the improvement curve, in per cent, of each kind of forgery with a non-zero EER."""
    steps = evaluation.summary.improvement
    return {
        kind: 100 * np.array(points)
        for kind in FORGERY_KINDS
        if (
            points := [
                (step.removed, reduction)
                for step in steps
                if (reduction := getattr(step, kind)) is not None
            ]
        )
    }
