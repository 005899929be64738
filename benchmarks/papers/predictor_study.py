"""Whether anything known at enrolment predicts a writer's errors better than duration does.

Each statistic is a rank correlation over writers. Writers are ranked and resampled within their
corpus, so that a difference between the corpora cannot appear as one between writers.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.stats import rankdata

from signenrol.arrays import FloatArray
from signenrol.evaluation.metrics import RESAMPLE_COUNT, compute_error_curve
from signenrol.evaluation.scores import ProbeKind, WriterScores, pool_scores

_CONFIDENCE = 0.95


class Estimate(NamedTuple):
    """A statistic and its 95% interval from resampling writers."""

    value: float
    low: float
    high: float


class WriterSample(NamedTuple):
    """The writers of one corpus. Both arrays have one column per writer."""

    predictors: FloatArray  # one row per predictor; row 0 is the duration
    error_rates: FloatArray  # one row per kind of error


def compute_writer_error_rates(scores: Sequence[WriterScores]) -> FloatArray:
    """Return rows of the writers' mean error, false accept and false reject rates.

    The threshold is that of the pooled equal error rate against skilled forgeries.
    """
    curve = compute_error_curve(
        pool_scores(scores, ProbeKind.GENUINE), pool_scores(scores, ProbeKind.SKILLED)
    )
    threshold = curve.thresholds[np.argmin(np.abs(curve.false_accepts - curve.false_rejects))]
    accepts = np.array([np.mean(writer.skilled <= threshold) for writer in scores])
    rejects = np.array([np.mean(writer.genuine > threshold) for writer in scores])
    return np.array([(accepts + rejects) / 2, accepts, rejects]).round(9)  # equal rates must tie


def bootstrap_correlations(samples: Sequence[WriterSample], seed: int = 0) -> FloatArray:
    """Return rank correlations, indexed by predictor, kind of error and resample.

    Resample 0 is the original writers.
    """
    rng = np.random.default_rng(seed)
    predictor_ranks, error_ranks = [], []
    for sample in samples:
        writer_count = sample.predictors.shape[1]
        resamples = rng.integers(writer_count, size=(RESAMPLE_COUNT, writer_count))
        resamples = np.vstack([np.arange(writer_count), resamples])
        predictor_ranks.append(_compute_centred_ranks(sample.predictors[:, resamples]))
        error_ranks.append(_compute_centred_ranks(sample.error_rates[:, resamples]))
    predictors, errors = (
        _normalise_rows(np.concatenate(ranks, axis=-1)) for ranks in (predictor_ranks, error_ranks)
    )
    return np.einsum("prw,erw->per", predictors, errors)


def compute_correlation_gains(correlations: FloatArray) -> FloatArray:
    """Return the magnitude of each predictor's correlation minus that of the duration."""
    return np.abs(correlations[1:]) - np.abs(correlations[0])


def estimate_simultaneously(statistics: FloatArray) -> list[list[Estimate]]:
    """Return an estimate for each predictor and kind of error in the resampled `statistics`.

    The intervals hold jointly (the max-t method), which corrects for the number of statistics.
    """
    values, resampled = statistics[..., 0], statistics[..., 1:]
    stds = np.maximum(resampled.std(axis=-1), 1e-12)
    deviations = np.abs(resampled - values[..., None]) / stds[..., None]
    margins = stds * np.quantile(deviations.max(axis=(0, 1)), _CONFIDENCE)
    bounds = np.stack([values, values - margins, values + margins], axis=-1)
    return [[Estimate(*cell) for cell in row] for row in bounds.tolist()]


def select_best_predictor(
    training: WriterSample, test: WriterSample, error_index: int
) -> tuple[int, FloatArray]:
    """Return the index of the best predictor on `training`, and its resampled lead on `test`.

    The duration is no candidate. The predictor's direction also comes from `training`. The duration
    gets its better direction on `test`: a reversed sign would let a useless predictor lead it.
    """
    trained = bootstrap_correlations([training])[:, error_index, 0]
    best_index = 1 + int(np.abs(trained[1:]).argmax())
    tested = bootstrap_correlations([test])[:, error_index]
    return best_index, np.sign(trained[best_index]) * tested[best_index] - np.abs(tested[0])


def _compute_centred_ranks(values: FloatArray) -> FloatArray:
    """Return the ranks of `values` along the last axis, scaled to the range -0.5 to 0.5."""
    return (rankdata(values, axis=-1) - 0.5) / values.shape[-1] - 0.5


def _normalise_rows(rows: FloatArray) -> FloatArray:
    """Return the centred `rows` scaled to length 1. A constant row stays zero."""
    length = np.linalg.norm(rows, axis=-1, keepdims=True)
    return np.divide(rows, length, out=np.zeros_like(rows), where=length > 1e-9)
