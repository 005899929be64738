"""An evaluation summary as text tables, shared by the terminal and the HTML report."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from signenrol.domain.rates import OperatingPoint, format_bounds, format_rate, list_rate_rows
from signenrol.evaluation.summary import (
    EerEstimate,
    EvaluationResult,
    EvaluationSummary,
    GroupErrorRates,
)
from signenrol.verifier.constants import SecurityLevel


class TextTable(NamedTuple):
    """A titled table of formatted cells."""

    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]


def format_uncertainty(estimate: EerEstimate) -> str:
    """Return the 95% interval of `estimate`, or its probe count if there were no errors."""
    if estimate.interval:
        return format_bounds(estimate.interval)
    probe_count = estimate.genuine + estimate.forgeries
    return f"no error in {probe_count:,} tests" if estimate.eer == 0 else ""


def format_eer(estimate: EerEstimate) -> str:
    """Return the EER of `estimate` followed by its uncertainty."""
    uncertainty = format_uncertainty(estimate)
    return format_rate(estimate.eer) + (f" ({uncertainty})" if uncertainty else "")


def describe_evaluation(summary: EvaluationSummary) -> list[tuple[str, str]]:
    """Return (label, text) rows for the corpus, method and protocol of `summary`."""
    corpus, prefilter = summary.corpus, summary.gate
    device = "one device" if summary.same_device else "device as recorded, unknown for files"
    rows = [
        (
            "Corpus",
            f"{corpus.name}: {corpus.writers:,} writers, {corpus.genuine:,} genuine signatures, "
            f"{corpus.forgeries:,} skilled forgeries",
        ),
        ("Method", summary.method + (f", fitted {summary.fitted}" if summary.fitted else "")),
        ("Protocol", f"{summary.protocol}, {device}, seed {summary.seed}"),
        (
            "Tests",
            f"{summary.skilled.genuine:,} genuine, {summary.skilled.forgeries:,} skilled, "
            f"{summary.random.forgeries:,} random",
        ),
        ("Points kept", f"{summary.points_kept:.0f} of {summary.points:.0f} in a reference"),
    ]
    if prefilter:
        passed = format_rate(prefilter.genuine_passed)
        skilled, random = map(format_rate, (prefilter.skilled_caught, prefilter.random_caught))
        text = f"passes {passed}; rejects {skilled} of skilled and {random} of random"
        rows.append(("Prefilter", text))
    return [
        *rows,
        ("Failures to enrol", f"{len(summary.failures_to_enrol):,}"),
        ("Bad files", f"{len(summary.bad_files):,}"),
    ]


def create_rate_table(title: str, points: Mapping[SecurityLevel, OperatingPoint]) -> TextTable:
    """Return the error rates of `points`, with one column for each level."""
    return TextTable(title, ("Level", *points), list_rate_rows(points))


def create_error_tables(evaluation: EvaluationResult) -> list[TextTable]:
    """Return the EER table of `evaluation` and, if it has thresholds, its tables by level."""
    summary = evaluation.summary
    groups: dict[str, GroupErrorRates] = {"All writers": summary}
    groups |= {f"{name.capitalize()} entropy": group for name, group in summary.categories.items()}
    eer_table = TextTable(
        "Equal error rates, with 95% intervals",
        ("Group", "Writers", "Skilled forgeries", "Random forgeries"),
        [
            (name, f"{group.writers:,}", *map(format_eer, (group.skilled, group.random)))
            for name, group in groups.items()
        ],
    )
    level_table = TextTable(
        "Errors of each group",
        ("Group", "Level", "Genuine rejected", "Skilled accepted", "Random accepted"),
        [
            (
                name,
                level.value,
                *map(
                    format_rate,
                    (rates.false_rejects, rates.skilled_false_accepts, rates.random_false_accepts),
                ),
            )
            for name, group in groups.items()
            for level, rates in group.levels.items()
        ],
    )
    if not summary.levels:
        return [eer_table]
    title = "Errors at each security level, measured on this corpus"
    tables = [eer_table, create_rate_table(title, summary.operating_points), level_table]
    if evaluation.stated_points:
        title = "For comparison: the calibration's own figures, as in Settings and the PDF reports"
        tables.append(create_rate_table(title, evaluation.stated_points))
    return tables
