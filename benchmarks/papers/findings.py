"""Tests of a paper's claims, and their Markdown."""

from collections.abc import Callable, Sequence

from benchmarks.papers.predictor_study import Estimate
from signenrol.evaluation.metrics import bootstrap_eers, compute_eer, compute_percentile_interval
from signenrol.evaluation.scores import FORGERY_KINDS, ProbeKind, WriterScores, pool_scores
from signenrol.evaluation.settings import EvaluationMethod, EvaluationProtocol
from signenrol.evaluation.summary import EvaluationResult

EvaluationRunner = Callable[[EvaluationMethod, EvaluationProtocol], EvaluationResult]
ScoresByWriter = Sequence[WriterScores]

_MIN_WRITER_COUNT = 5  # in a group; resampling fewer gives far too narrow an interval
_CORRELATION_FORMAT = "{:+.2f} ({:+.2f} to {:+.2f})"


def format_verdict(estimate: Estimate, threshold: float = 0.0) -> str:
    """Return whether the interval of `estimate` supports the claim that it exceeds `threshold`."""
    if estimate.low > threshold:
        return "**Yes**"
    return "**No**" if estimate.high < threshold else "Not shown"


def format_estimate(estimate: Estimate) -> str:
    """Return the value and interval of `estimate`, in bold if the interval excludes zero."""
    text = _CORRELATION_FORMAT.format(*estimate)
    return f"**{text}**" if estimate.low > 0 or estimate.high < 0 else text


def format_correlation(estimate: Estimate) -> str:
    """Return the verdict on a positive correlation, with its value and interval."""
    return f"{format_verdict(estimate)}: {_CORRELATION_FORMAT.format(*estimate)}"


def compare_eers(
    first: ScoresByWriter, second: ScoresByWriter, threshold: float = 0.0, factor: float = 1
) -> list[str]:
    """Return a verdict for each forgery kind.

    The claim is that EER(`first`) - `factor` * EER(`second`) exceeds `threshold`.
    """
    if min(len(first), len(second)) < _MIN_WRITER_COUNT:
        return ["Too few writers"] * len(FORGERY_KINDS)
    verdicts = []
    for kind in FORGERY_KINDS:
        difference = _estimate_eer_difference(first, second, kind, factor)
        value, low, high = (f"{100 * fraction:+.1f}" for fraction in difference)
        verdicts.append(f"{format_verdict(difference, threshold)}: {value} ({low} to {high})")
    return verdicts


def _estimate_eer_difference(
    first: ScoresByWriter, second: ScoresByWriter, kind: ProbeKind, factor: float
) -> Estimate:
    """Return EER(`first`) - `factor` * EER(`second`) with its bootstrap interval.

    Identical writers are resampled together; different ones independently.
    """
    is_paired = [writer.name for writer in first] == [writer.name for writer in second]
    rates, resampled = [], []
    for writers, seed in ((first, 0), (second, 0 if is_paired else 1)):
        rates.append(
            compute_eer(pool_scores(writers, ProbeKind.GENUINE), pool_scores(writers, kind))
        )
        genuine, forged = [w.genuine for w in writers], [w.get_scores(kind) for w in writers]
        resampled.append(bootstrap_eers(genuine, forged, seed))
    return Estimate(
        rates[0] - factor * rates[1],
        *compute_percentile_interval(resampled[0] - factor * resampled[1]),
    )
