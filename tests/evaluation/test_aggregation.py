from types import SimpleNamespace

import pytest

from signenrol.evaluation.aggregation import compute_corpus_error_rates, compute_group_error_rates
from signenrol.evaluation.tables import format_eer
from signenrol.quality.model import EntropyCategory
from tests.evaluation.corpora import create_scored_writers


@pytest.fixture(scope="module")
def error_rates():
    """Writers 0 to 3 are rejected; 0 is high, 1 and 2 are medium, and the rest are low."""
    writers = create_scored_writers(4)
    categories = [EntropyCategory.HIGH, *[EntropyCategory.MEDIUM] * 2, *[EntropyCategory.LOW] * 7]
    qualities = {
        writer.name: SimpleNamespace(category=category, entropy=10 - n)
        for n, (writer, category) in enumerate(zip(writers, categories, strict=True))
    }
    return compute_corpus_error_rates(writers[::-1], qualities, seed=0)


def test_each_category_has_its_own_rate(error_rates):
    actual = {
        name: (group.writers, group.skilled.eer) for name, group in error_rates.categories.items()
    }
    assert actual == {"low": (7, pytest.approx(1 / 7)), "medium": (2, 1), "high": (1, 1)}


def test_the_improvement_curve_removes_the_highest_entropy_first(error_rates):
    assert [step.removed for step in error_rates.improvement] == pytest.approx([0, 1 / 3, 2 / 3, 1])
    assert [step.skilled for step in error_rates.improvement] == pytest.approx(
        [1 - remaining_eer / 0.4 for remaining_eer in (4 / 10, 3 / 9, 2 / 8, 1 / 7)]
    )


def test_prefilter_rates_are_separate_for_each_kind(error_rates):
    assert dict(error_rates.gate) == {
        "genuine_passed": 0.6,
        "skilled_caught": 0.4,
        "random_caught": 1,
    }


def test_interval_requires_enough_writers_and_a_nonzero_eer(error_rates):
    assert (
        error_rates.skilled.interval[0] < error_rates.skilled.eer < error_rates.skilled.interval[1]
    )
    assert error_rates.categories[EntropyCategory.MEDIUM].skilled.interval is None
    assert (
        format_eer(compute_group_error_rates(create_scored_writers(0), 0).skilled)
        == "0.0% (no error in 20 tests)"
    )
