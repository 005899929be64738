"""The uncertainty of an error rate, and the false accept rate of a whole visit.

Each function takes one count per writer.
"""

from math import comb

import numpy as np

from signenrol.arrays import IntArray
from signenrol.verifier.constants import VISIT_ATTEMPT_COUNT

_RESAMPLE_COUNT = 1000


def compute_rate_interval(
    error_counts: IntArray, probe_counts: IntArray, seed: int = 0
) -> tuple[float, float]:
    """Return the 95% bootstrap interval of the pooled error rate.

    Writers are resampled, not probes, because one writer's errors are correlated.
    """
    tested_writers = np.flatnonzero(probe_counts)
    resamples = np.random.default_rng(seed).choice(
        tested_writers, (_RESAMPLE_COUNT, len(tested_writers))
    )
    rates = error_counts[resamples].sum(axis=1) / probe_counts[resamples].sum(axis=1)
    low, high = np.quantile(rates, (0.025, 0.975))
    return float(low), float(high)


def compute_visit_rate(accepted_counts: IntArray, forgery_counts: IntArray) -> float:
    """Return the probability that any of `VISIT_ATTEMPT_COUNT` forgeries of a writer is accepted.

    The forgeries are drawn without replacement, and each writer with forgeries counts equally.
    """
    probabilities = [
        1 - comb(total - accepted, draw_count) / comb(total, draw_count)
        for accepted, total in zip(accepted_counts.tolist(), forgery_counts.tolist(), strict=True)
        if (draw_count := min(total, VISIT_ATTEMPT_COUNT))
    ]
    return float(np.mean(probabilities))
