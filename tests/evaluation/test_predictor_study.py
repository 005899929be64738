"""The statistics behind the conclusions of docs/papers.md."""

import numpy as np
import pytest
from scipy.stats import norm, spearmanr

from benchmarks.papers.findings import compare_eers, format_verdict
from benchmarks.papers.predictor_study import (
    Estimate,
    WriterSample,
    bootstrap_correlations,
    compute_correlation_gains,
    compute_writer_error_rates,
    estimate_simultaneously,
    select_best_predictor,
)
from signenrol.evaluation.scores import ProbeKind, ProbeOutcome, WriterScores
from tests.evaluation.corpora import create_scored_writers

PROBE_COUNT = 20


def create_writer_scores(false_accepts, false_rejects):
    """Scores of 0 and 1, so that the threshold is 0."""
    scores = [(ProbeKind.SKILLED, n >= false_accepts) for n in range(PROBE_COUNT)]
    scores += [(ProbeKind.GENUINE, n < false_rejects) for n in range(PROBE_COUNT)]
    return WriterScores("", [ProbeOutcome(0, kind, "", float(s), None, {}) for kind, s in scores])


def create_sample(seed, effect=0):
    """Nine random predictors of 48 writers. Predictor 4 adds `effect` to error row 1."""
    rng = np.random.default_rng(seed)
    predictors, error_rates = rng.normal(size=(9, 48)), rng.normal(size=(3, 48))
    error_rates[1] += effect * predictors[4]
    return WriterSample(predictors, error_rates)


def find_significant_cells(statistics):
    return [
        (row_index, column_index)
        for row_index, row in enumerate(estimate_simultaneously(statistics))
        for column_index, estimate in enumerate(row)
        if estimate.low > 0 or estimate.high < 0
    ]


def test_writer_error_rates_match_hand_computed_values():
    rates = compute_writer_error_rates([create_writer_scores(2, 0), create_writer_scores(1, 4)])
    assert rates.tolist() == [[0.05, 0.125], [0.1, 0.05], [0, 0.2]]


def test_correlations_agree_with_scipy():
    sample = create_sample(0, effect=1)
    expected = spearmanr(sample.predictors, sample.error_rates.round(), axis=1).statistic[:9, 9:]
    correlations = bootstrap_correlations([sample._replace(error_rates=sample.error_rates.round())])
    assert correlations[..., 0] == pytest.approx(expected)


def test_only_the_injected_predictor_leads_the_duration():
    correlations = bootstrap_correlations([create_sample(seed, effect=-3) for seed in (0, 1)])
    assert find_significant_cells(correlations) == [(4, 1)]
    assert find_significant_cells(compute_correlation_gains(correlations)) == [(3, 1)]


def test_an_offset_between_corpora_is_not_a_correlation():
    first, second = create_sample(0), create_sample(1)
    shifted = WriterSample(second.predictors + 100, second.error_rates + 100)
    assert bootstrap_correlations([first, shifted]) == pytest.approx(
        bootstrap_correlations([first, second])
    )


def test_joint_intervals_are_as_wide_as_sidaks_for_independent_statistics():
    statistics = np.random.default_rng(0).normal(size=(9, 3, 4001))
    statistics[..., 0] = 0
    margins = [estimate.high for row in estimate_simultaneously(statistics) for estimate in row]
    assert np.mean(margins) == pytest.approx(norm.isf((1 - 0.95 ** (1 / 27)) / 2), abs=0.06)


@pytest.mark.parametrize("test_effect", [3, -3])
def test_the_direction_is_fixed_on_the_training_corpus(test_effect):
    index, gains = select_best_predictor(create_sample(0, 3), create_sample(1, test_effect), 1)
    assert index == 4
    assert gains[0] * np.sign(test_effect) > 0.5


def test_a_useless_predictor_does_not_lead_a_duration_that_reverses():
    training, test = create_sample(0, effect=3), create_sample(1)
    training.error_rates[1] += 2 * training.predictors[0]
    test.error_rates[1] -= 3 * test.predictors[0]
    assert select_best_predictor(training, test, 1)[1][0] < 0


def test_two_writers_get_no_verdict():
    writers = create_scored_writers(4)
    assert compare_eers(writers[:2], writers[2:]) == ["Too few writers"] * 2


def test_correlations_are_zero_without_errors():
    sample = create_sample(0)._replace(error_rates=np.zeros((3, 48)))
    assert not bootstrap_correlations([sample]).any()


@pytest.mark.parametrize(
    ("estimate", "expected"),
    [
        ((2, 1, 3), "**Yes**"),
        ((1, 0, 3), "Not shown"),
        ((-1, -2, 1), "Not shown"),
        ((-2, -3, -1), "**No**"),
    ],
)
def test_claim_is_decided_only_if_the_interval_excludes_zero(estimate, expected):
    assert format_verdict(Estimate(*estimate)) == expected


def test_two_methods_are_compared_on_the_same_resamples():
    assert (
        compare_eers(create_scored_writers(4), create_scored_writers(4))[0]
        == "Not shown: +0.0 (+0.0 to +0.0)"
    )
    assert compare_eers(create_scored_writers(6), create_scored_writers(1))[0].startswith(
        "**Yes**: +50.0"
    )
    assert compare_eers(create_scored_writers(1), create_scored_writers(6))[0].startswith(
        "**No**: -50.0"
    )
    assert compare_eers(create_scored_writers(4), create_scored_writers(4), factor=2)[0].startswith(
        "**No**: -40.0"
    )
