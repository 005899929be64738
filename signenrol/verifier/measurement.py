"""The error rates that a decision rule stores, measured under the `kiosk` protocol."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from signenrol.arrays import FloatArray, IntArray
from signenrol.matching.modes import ComparisonMode
from signenrol.verifier.error_rates import compute_rate_interval, compute_visit_rate
from signenrol.verifier.rule import DecisionRule, ErrorRates
from signenrol.verifier.trials import WriterComparisons

_DET_FALSE_ACCEPT_RATES = np.geomspace(0.001, 0.5, 40)


class _RateEstimate(NamedTuple):
    value: float
    interval: tuple[float, float]
    corpus_range: tuple[float, float] | None


def measure_rule(
    rule: DecisionRule, writers: Sequence[WriterComparisons], held_out_rules: Sequence[DecisionRule]
) -> DecisionRule:
    """Return `rule` with the error rates of `writers`, each scored by its `held_out_rules` item."""
    fusions = {}
    for mode, fusion in rule.fusions.items():
        genuine, forged = (
            [
                _score_trials(writer, held_out_rule, mode, is_forgery)
                for writer, held_out_rule in zip(writers, held_out_rules, strict=True)
            ]
            for is_forgery in (False, True)
        )
        forgery_counts = np.array([len(scores) for scores in forged])
        error_rates = {}
        for level in fusion.threshold_logits:
            threshold = rule.get_threshold(level)
            accepted_counts = np.array([np.sum(scores <= threshold) for scores in forged])
            false_accept_estimate = _estimate_rate(accepted_counts, forgery_counts, writers)
            error_rates[level] = ErrorRates(
                false_accept_rate=false_accept_estimate.value,
                false_accept_interval=false_accept_estimate.interval,
                false_accept_range=false_accept_estimate.corpus_range,
                visit_false_accept_rate=compute_visit_rate(accepted_counts, forgery_counts),
                **_measure_false_rejects(genuine, threshold, writers),
            )
        det_curve = _compute_det_curve(np.concatenate(genuine), np.concatenate(forged))
        fusions[mode] = fusion.model_copy(
            update={"error_rates": error_rates, "det_curve": det_curve}
        )
    return DecisionRule(fusions=fusions)


def update_false_reject_rates(
    rule: DecisionRule, writers: Sequence[WriterComparisons]
) -> DecisionRule:
    """Return `rule` with its false reject rates remeasured on `writers`, and nothing refitted."""
    fusions = {}
    for mode, fusion in rule.fusions.items():
        genuine = [_score_trials(writer, rule, mode, is_forgery=False) for writer in writers]
        error_rates = {
            level: rates.model_copy(
                update=_measure_false_rejects(genuine, rule.get_threshold(level), writers)
            )
            for level, rates in fusion.error_rates.items()
        }
        fusions[mode] = fusion.model_copy(update={"error_rates": error_rates})
    return DecisionRule(fusions=fusions)


def _score_trials(
    writer: WriterComparisons, rule: DecisionRule, mode: ComparisonMode, is_forgery: bool
) -> FloatArray:
    """Return the scores of one class of `writer`'s probes, with no capability beyond `mode`'s."""
    return np.array(
        [
            rule.compute_score(
                replace(features, capabilities=features.capabilities & mode.requires)
            )
            for features, is_forged, _, is_kiosk_protocol in writer.trials
            if is_kiosk_protocol and is_forged == is_forgery
        ]
    )


def _measure_false_rejects(
    genuine: Sequence[FloatArray], threshold: float, writers: Sequence[WriterComparisons]
) -> dict[str, Any]:
    """Return the false reject fields of `ErrorRates`, from each writer's `genuine` scores."""
    rejected_counts = np.array([np.sum(scores > threshold) for scores in genuine])
    rate = _estimate_rate(rejected_counts, np.array([len(scores) for scores in genuine]), writers)
    return {
        "false_reject_rate": rate.value,
        "false_reject_interval": rate.interval,
        "false_reject_range": rate.corpus_range,
    }


def _estimate_rate(
    error_counts: IntArray, probe_counts: IntArray, writers: Sequence[WriterComparisons]
) -> _RateEstimate:
    """Return the pooled rate of the counts, which have one item for each of `writers`."""
    names = np.array([writer.corpus_name for writer in writers])
    corpus_rates = [
        float(error_counts[names == name].sum() / probe_counts[names == name].sum())
        for name in set(names[probe_counts > 0])
    ]
    return _RateEstimate(
        float(error_counts.sum() / probe_counts.sum()),
        compute_rate_interval(error_counts, probe_counts),
        (min(corpus_rates), max(corpus_rates)) if len(corpus_rates) > 1 else None,
    )


def _compute_det_curve(genuine: FloatArray, forged: FloatArray) -> tuple[ErrorRates, ...]:
    """Return distinct points of the trade-off between the `genuine` and `forged` scores."""
    points = (
        ErrorRates(
            false_accept_rate=round(float(np.mean(forged <= threshold)), 5),
            false_reject_rate=round(float(np.mean(genuine > threshold)), 5),
        )
        for threshold in np.quantile(forged, _DET_FALSE_ACCEPT_RATES)
    )
    return tuple(dict.fromkeys(points))
