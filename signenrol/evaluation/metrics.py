"""Error rates, their confidence intervals and the DET scale, as functions of score arrays.

A lower score is a closer match, and a score at or below the threshold is accepted. A rejection
without comparison may be scored as infinity. Rates are fractions from 0 to 1.
"""

from collections.abc import Iterable, Sequence
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from signenrol.arrays import FloatArray, IntArray

RESAMPLE_COUNT = 1000  # each end of a 95% interval then depends on 25 resamples
_INTERVAL_QUANTILES = (0.025, 0.975)

_DET_TICK_RATES = (0, 0.002, 0.01, 0.02, 0.05, 0.1, 0.2, 0.4, 0.6)
DET_RATE_LIMITS = (0.0005, 0.7)  # a rate of 0 has no finite deviate and is clipped


class ErrorCurve(NamedTuple):
    """The false accept and false reject rates at each distinct threshold, strictest first."""

    thresholds: FloatArray
    false_accepts: FloatArray
    false_rejects: FloatArray


def compute_error_curve(genuine: FloatArray, forged: FloatArray) -> ErrorCurve:
    """Return the DET curve of the `genuine` and `forged` scores, from accepting none to all."""
    thresholds = np.concatenate([[-np.inf], np.unique(np.concatenate([genuine, forged]))])
    accepted_forged = np.searchsorted(np.sort(forged), thresholds, side="right")
    accepted_genuine = np.searchsorted(np.sort(genuine), thresholds, side="right")
    return ErrorCurve(
        thresholds, accepted_forged / len(forged), 1 - accepted_genuine / len(genuine)
    )


def compute_eer(genuine: FloatArray, forged: FloatArray) -> float:
    """Return the equal error rate (EER) of the `genuine` and `forged` scores."""
    curve = compute_error_curve(genuine, forged)
    return interpolate_eer(curve.false_accepts, curve.false_rejects)


def interpolate_eer(false_accepts: FloatArray, false_rejects: FloatArray) -> float:
    """Return the rate at which `false_accepts` equals `false_rejects`, by linear interpolation."""
    differences = false_accepts - false_rejects
    crossing_index = int(np.argmax(differences >= 0))
    segment = slice(crossing_index - 1, crossing_index + 1)
    return float(np.interp(0.0, differences[segment], false_accepts[segment]))


def compute_eer_interval(
    genuine: Sequence[FloatArray], forged: Sequence[FloatArray], seed: int
) -> tuple[float, float]:
    """Return the 95% bootstrap interval of the EER.

    `genuine` and `forged` hold one score array per writer. Writers are resampled, not signatures:
    one writer's errors are correlated, so resampling signatures would give too narrow an interval.
    """
    return compute_percentile_interval(bootstrap_eers(genuine, forged, seed))


def bootstrap_eers(
    genuine: Sequence[FloatArray], forged: Sequence[FloatArray], seed: int
) -> FloatArray:
    """Return the EER of each resample of the writers; NaN if it has no scores of one kind.

    The same `seed` and writer count give the same resamples, so the results of two methods can be
    subtracted to give an interval for their difference.
    """
    writer_count = len(genuine)
    thresholds = np.unique(np.concatenate([*genuine, *forged]))
    ranked = [_RankedScores(scores, thresholds) for scores in (genuine, forged)]
    rng = np.random.default_rng(seed)
    eers = np.full(RESAMPLE_COUNT, np.nan)
    for index in range(RESAMPLE_COUNT):
        draw_counts = np.bincount(
            rng.integers(writer_count, size=writer_count), minlength=writer_count
        )
        genuine_counts, forged_counts = (
            ranked_scores.count_accepted(draw_counts) for ranked_scores in ranked
        )
        if genuine_counts[-1] and forged_counts[-1]:
            eers[index] = interpolate_eer(
                forged_counts / forged_counts[-1], 1 - genuine_counts / genuine_counts[-1]
            )
    return eers


def compute_percentile_interval(resampled: FloatArray) -> tuple[float, float]:
    """Return the central 95% interval of a statistic's `resampled` values, ignoring NaN."""
    low, high = np.nanquantile(resampled, _INTERVAL_QUANTILES)
    return float(low), float(high)


class _RankedScores:
    """Scores ranked once against `thresholds`, so that a resample only changes their weights."""

    def __init__(self, scores: Sequence[FloatArray], thresholds: FloatArray) -> None:
        self._writer_indices = np.repeat(
            np.arange(len(scores)), [len(writer_scores) for writer_scores in scores]
        )
        self._score_ranks = 1 + np.searchsorted(thresholds, np.concatenate(scores))
        self._rank_count = 1 + len(thresholds)

    def count_accepted(self, draw_counts: IntArray) -> FloatArray:
        """Return the accepted count at each threshold, weighting each writer by `draw_counts`."""
        weights = draw_counts[self._writer_indices]
        return np.bincount(self._score_ranks, weights, self._rank_count).cumsum(dtype=np.float64)


def compute_normal_deviates(rates: Iterable[float]) -> FloatArray:
    """Return the DET axis coordinate of each of `rates`.

    On this scale, normally distributed scores give a straight line.
    """
    clipped = np.clip(np.fromiter(rates, np.float64), *DET_RATE_LIMITS)
    return np.array(list(map(NormalDist().inv_cdf, clipped)))


def compute_det_coordinates(
    false_accepts: FloatArray, false_rejects: FloatArray
) -> tuple[FloatArray, FloatArray]:
    """Return the x and y coordinates of the part of a curve within `DET_RATE_LIMITS`."""
    is_visible = np.maximum(false_accepts, false_rejects) <= DET_RATE_LIMITS[1]
    is_visible[1:] |= is_visible[:-1].copy()  # one more point at each end, to reach the border
    is_visible[:-1] |= is_visible[1:].copy()
    x = compute_normal_deviates(false_accepts[is_visible])
    y = compute_normal_deviates(false_rejects[is_visible])
    return x, y


def get_det_ticks() -> list[tuple[float, str]]:
    """Return the coordinate and the percentage label of each DET axis tick."""
    return [
        (float(coordinate), f"{100 * rate:g}")
        for coordinate, rate in zip(
            compute_normal_deviates(_DET_TICK_RATES), _DET_TICK_RATES, strict=True
        )
    ]
