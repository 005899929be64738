from datetime import date

import pytest
from scipy.stats import binomtest

from signenrol.domain.activity import Proportion
from signenrol.domain.period import Period
from signenrol.errors import SignenrolError


@pytest.mark.parametrize(("event_count", "total"), [(0, 1), (1, 1), (3, 10), (0, 40), (970, 1000)])
def test_interval_agrees_with_scipy(event_count, total):
    expected = binomtest(event_count, total).proportion_ci(method="wilson")
    assert Proportion(event_count, total).interval == pytest.approx(tuple(expected), abs=1e-12)


@pytest.mark.parametrize(
    ("group", "overall", "expected"),
    [
        ((20, 40), (200, 240), True),  # 50% against 90%
        ((1, 2), (181, 202), False),  # the same rates, on too few visits
        ((20, 40), (20, 40), False),  # the only group
        ((0, 0), (180, 200), False),
    ],
)
def test_a_group_differs_only_with_enough_evidence(group, overall, expected):
    assert Proportion(*group).differs_from_rest(Proportion(*overall)) is expected


def test_a_reversed_period_is_rejected():
    with pytest.raises(SignenrolError, match="2027-01-02, is after the last day, 2027-01-01"):
        Period(date(2027, 1, 2), date(2027, 1, 1))
