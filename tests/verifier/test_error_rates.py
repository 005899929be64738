from itertools import combinations

import numpy as np
import pytest
from scipy.stats import bootstrap

from signenrol.verifier.error_rates import compute_rate_interval, compute_visit_rate


def test_visit_rate_agrees_with_enumerating_every_visit():
    # Forgeries 0 to 2 of 12 are accepted. The second writer has no error, and the third no forgery.
    expected = np.mean([min(visit) < 3 for visit in combinations(range(12), 5)]) / 2
    assert compute_visit_rate(np.array([3, 0, 0]), np.array([12, 20, 0])) == pytest.approx(expected)


def test_interval_agrees_with_scipy():
    error_counts = np.random.default_rng(0).binomial(20, 0.1, 50)
    expected = bootstrap((error_counts / 20,), np.mean, method="percentile", rng=1)
    assert compute_rate_interval(error_counts, np.full(50, 20)) == pytest.approx(
        tuple(expected.confidence_interval), abs=0.003
    )
