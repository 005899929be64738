"""Measured figures beside those of Wirotius, Ramel and Vincent."""

from dataclasses import replace

from benchmarks.papers.findings import EvaluationRunner, ScoresByWriter, compare_eers
from benchmarks.timing import format_table
from signenrol.domain.rates import format_rate
from signenrol.evaluation.aggregation import compute_group_error_rates
from signenrol.evaluation.scores import FORGERY_KINDS, ProbeKind
from signenrol.evaluation.settings import EvaluationMethod, EvaluationProtocol
from signenrol.evaluation.summary import GroupErrorRates
from signenrol.evaluation.tables import format_eer

# The paper's table 1, with the point counts from its text.
_PUBLISHED = {
    EvaluationMethod.ALL_POINTS: ("All points", 0.059, "all"),
    EvaluationMethod.RANDOM_POINTS: ("Random", 0.071, "up to 50"),
    EvaluationMethod.GENETIC: ("Genetic algorithm", 0.077, "about 50"),
    EvaluationMethod.WALL: ("Wall, fixed threshold", 0.057, "30"),
    EvaluationMethod.WALL_VARIANCE: ("Wall, least variance", 0.061, "not given"),
    EvaluationMethod.WALL_DTW: ("Wall, least mean DTW", 0.057, "not given"),
}
_PUBLISHED_TEN_REFERENCE_EER = 0.042
_PUBLISHED_PASS_RATE, _PUBLISHED_REJECT_RATE = 0.998, 0.58
_EER_TOLERANCE = 0.01  # an EER within one point counts as "without decreasing performance"


def build_sections(run_evaluation: EvaluationRunner) -> dict[str, str]:
    """Return the page's sections on the point selection paper, by placeholder name."""
    five_references = {
        method: run_evaluation(method, EvaluationProtocol.FIRST_FIVE) for method in _PUBLISHED
    }
    scores = {method: evaluation.scores for method, evaluation in five_references.items()}
    ten_references = run_evaluation(EvaluationMethod.WALL_DTW, EvaluationProtocol.KIOSK)
    five_on_same_probes = _restrict_to_probes(
        scores[EvaluationMethod.WALL_DTW], ten_references.scores
    )
    wall = five_references[EvaluationMethod.WALL].summary
    prefilter = wall.gate
    assert prefilter is not None

    selections = format_table(
        (
            "Selection",
            "`--method`",
            "Paper's EER",
            "Ours, skilled",
            "Ours, random",
            "Paper's points",
            "Ours",
        ),
        (
            (
                name,
                f"`{method}`",
                f"{eer:.1%}",
                *_format_eers(five_references[method].summary),
                points,
                f"{five_references[method].summary.points_kept:.0f}",
            )
            for method, (name, eer, points) in _PUBLISHED.items()
        ),
    )
    references = format_table(
        ("References", "Paper's EER", "Ours, skilled", "Ours, random"),
        [
            (
                "Five",
                f"{_PUBLISHED[EvaluationMethod.WALL_DTW][1]:.1%}",
                *_format_eers(compute_group_error_rates(five_on_same_probes, 0)),
            ),
            ("Ten", f"{_PUBLISHED_TEN_REFERENCE_EER:.1%}", *_format_eers(ten_references.summary)),
        ],
    )
    prefilter_table = format_table(
        ("The prefilter", "Paper", "Ours"),
        [
            (
                "Passes genuine signatures",
                f"{_PUBLISHED_PASS_RATE:.1%}",
                format_rate(prefilter.genuine_passed),
            ),
            (
                "Rejects skilled forgeries",
                f"{_PUBLISHED_REJECT_RATE:.0%}, kind not stated",
                format_rate(prefilter.skilled_caught),
            ),
            (
                "Rejects random forgeries",
                f"{_PUBLISHED_REJECT_RATE:.0%}, kind not stated",
                format_rate(prefilter.random_caught),
            ),
        ],
    )
    all_points, fixed = scores[EvaluationMethod.ALL_POINTS], scores[EvaluationMethod.WALL]
    random, genetic = scores[EvaluationMethod.RANDOM_POINTS], scores[EvaluationMethod.GENETIC]
    min_variance, min_dtw = (
        scores[EvaluationMethod.WALL_VARIANCE],
        scores[EvaluationMethod.WALL_DTW],
    )
    claims = {
        "Random points are worse than all points": compare_eers(random, all_points),
        "The genetic algorithm is worse than all points": compare_eers(genetic, all_points),
        "Wall is better than random points": compare_eers(random, fixed),
        "Wall is better than the genetic algorithm": compare_eers(genetic, fixed),
        "Wall is better than all points": compare_eers(all_points, fixed),
        "Wall loses nothing to all points (at most one point of EER)": compare_eers(
            all_points, fixed, threshold=-_EER_TOLERANCE
        ),
        "Least variance is worse than a fixed threshold": compare_eers(min_variance, fixed),
        "Least mean DTW is better than a fixed threshold": compare_eers(fixed, min_dtw),
        "Ten references are better than five": compare_eers(
            five_on_same_probes, ten_references.scores
        ),
    }
    findings = format_table(
        ("The paper finds", "Skilled forgeries", "Random forgeries"),
        ((claim, *verdicts) for claim, verdicts in claims.items()),
    )
    reject_rates = {
        ProbeKind.SKILLED: prefilter.skilled_caught,
        ProbeKind.RANDOM: prefilter.random_caught,
    }
    return {
        "selections": selections,
        "references": references,
        "prefilter": prefilter_table,
        "selection_findings": findings,
        "eer_reading": _compare_headline_eer(wall),
        "prefilter_nearer": min(
            reject_rates, key=lambda kind: abs(reject_rates[kind] - _PUBLISHED_REJECT_RATE)
        ),
    }


def _format_eers(group: GroupErrorRates) -> list[str]:
    return [format_eer(group.get_eer_estimate(kind)) for kind in FORGERY_KINDS]


def _restrict_to_probes(writers: ScoresByWriter, other_run: ScoresByWriter) -> ScoresByWriter:
    """Return `writers` without the genuine signatures that `other_run` used as references."""
    probe_labels = {
        outcome.label
        for writer in other_run
        for outcome in writer.outcomes
        if outcome.kind is ProbeKind.GENUINE
    }
    return [
        replace(
            writer,
            outcomes=[
                outcome
                for outcome in writer.outcomes
                if outcome.kind is not ProbeKind.GENUINE or outcome.label in probe_labels
            ],
        )
        for writer in writers
    ]


def _compare_headline_eer(wall: GroupErrorRates) -> str:
    """Return a Markdown list that says whether the paper's headline EER is reproduced."""
    published = _PUBLISHED[EvaluationMethod.WALL][1]
    sentences = []
    for kind in FORGERY_KINDS:
        low, high = wall.get_eer_estimate(kind).interval
        outcome = (
            "is **not reproduced**: ours is higher"
            if low > published
            else "is **bettered**: ours is lower"
            if high < published
            else "is **reproduced**, within our interval"
        )
        sentences.append(f"Against {kind} forgeries Wall's {published:.1%} {outcome}.")
    return "\n".join(f"- {sentence}" for sentence in sentences)
