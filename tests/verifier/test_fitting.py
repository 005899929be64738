from dataclasses import replace

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression

from signenrol import SignenrolError
from signenrol.matching.features import ComparisonFeatures, FeatureName
from signenrol.matching.modes import Capabilities, ComparisonMode
from signenrol.synthetic.signer import SyntheticSigner
from signenrol.verifier import logistic
from signenrol.verifier.calibration import load_default_calibration
from signenrol.verifier.constants import SecurityLevel
from signenrol.verifier.fitting import fit_rule
from signenrol.verifier.measurement import measure_rule, update_false_reject_rates
from signenrol.verifier.rejection import FEATURE_SPECS, get_feature_names
from signenrol.verifier.trials import LabelledComparison, WriterComparisons, collect_comparisons
from tests.distortions import remove_pressure


def make_writer(seed, drift=0.0, forgery_count=200):
    """Return noise features, except that forgeries are two standard deviations higher in one."""
    rng = np.random.default_rng(seed)

    def make_trial(is_forgery):
        features = dict(zip(FEATURE_SPECS, rng.normal(size=len(FEATURE_SPECS)), strict=True))
        features[FeatureName.DTW_DISTANCE] += 2 * is_forgery + drift
        features[FeatureName.REFERENCE_SHORTFALL] = 0.0
        return LabelledComparison(
            ComparisonFeatures(features, Capabilities.NONE, True, True, False, False),
            is_forgery,
            True,
            True,
        )

    return WriterComparisons(
        str(seed), tuple(map(make_trial, [False] * 100 + [True] * forgery_count))
    )


@pytest.fixture(scope="module")
def rule():
    writers = [make_writer(seed) for seed in range(10)]
    fitted = fit_rule(writers)
    return measure_rule(fitted, writers, [fitted] * len(writers))


def test_weights_agree_with_scikit_learn():
    rng = np.random.default_rng(0)
    is_forgery = rng.random(500) < 0.7
    features = rng.normal(size=(500, 3)) + np.outer(is_forgery, [1.0, 2.0, 0.5])
    features /= features.std(axis=0)
    oracle = LogisticRegression(alpha=logistic._L2_PENALTY * 500, class_weight="balanced", tol=1e-8)
    expected = oracle.fit(features, is_forgery).coef_[0]
    assert logistic.fit_weights(features, is_forgery) == pytest.approx(expected, abs=1e-3)


def test_negatively_correlated_feature_gets_no_weight():
    is_forgery = np.arange(400) % 2 == 0
    features = np.random.default_rng(1).normal(size=(400, 2)) + np.outer(is_forgery, [1, -1])
    first, second = logistic.fit_weights(features, is_forgery)
    assert first > second == 0


@pytest.mark.parametrize("level", SecurityLevel)
def test_each_level_meets_its_false_accept_rate_on_new_forgeries(rule, level):
    trials = [t for t in make_writer(99, forgery_count=4000).trials if t.is_forgery]
    accepted = np.mean([rule.is_accepted(trial.features, level) for trial in trials])
    assert accepted == pytest.approx(level.target_false_accept_rate, abs=0.012)


def test_genuine_signatures_alone_move_no_threshold(rule):
    updated = update_false_reject_rates(
        rule, [make_writer(seed, drift=1.0, forgery_count=0) for seed in range(4)]
    )
    mode, level = ComparisonMode.UNKNOWN_DEVICE_NO_PRESSURE, SecurityLevel.STANDARD
    assert updated.fusions[mode].threshold_logits == rule.fusions[mode].threshold_logits
    assert (
        updated.get_error_rates(level).false_reject_rate
        > rule.get_error_rates(level).false_reject_rate + 0.2
    )


def test_error_rates_give_the_range_across_corpora_and_the_rate_of_a_visit(rule):
    writers = [
        replace(make_writer(0, drift=-100, forgery_count=10), corpus_name="all accepted"),
        replace(make_writer(1, drift=100, forgery_count=30), corpus_name="all rejected"),
    ]
    rates = measure_rule(rule, writers, [rule, rule]).get_error_rates(SecurityLevel.STANDARD)
    assert (rates.false_accept_rate, rates.false_reject_rate) == (0.25, 0.5)
    assert rates.false_accept_range == rates.false_reject_range == (0, 1)
    assert rates.visit_false_accept_rate == 0.5


def test_five_references_get_the_offset_that_restores_the_false_accept_rate():
    def add_five_reference_trials(writer):
        trials = make_writer(int(writer.name), drift=-1).trials
        reduced = (trial._replace(is_kiosk_protocol=False) for trial in trials)
        return replace(writer, trials=(*writer.trials, *reduced))

    rule = fit_rule([add_five_reference_trials(make_writer(seed)) for seed in range(5)])
    weights = rule.fusions[ComparisonMode.UNKNOWN_DEVICE_NO_PRESSURE].weights
    expected = weights[FeatureName.DTW_DISTANCE]  # times the drift of 1
    assert weights[FeatureName.REFERENCE_SHORTFALL] == pytest.approx(expected, rel=0.1)


def test_too_few_writers_are_rejected():
    with pytest.raises(SignenrolError, match="at least 4 writers"):
        fit_rule([make_writer(seed) for seed in range(3)])


def test_a_corpus_without_pressure_fits_no_mode_that_needs_it():
    def compare_signer(signer):
        groups = signer.generate_samples(7), [signer.generate_forgery(n) for n in range(3)]
        return collect_comparisons(
            "writer", *([remove_pressure(s) for s in group] for group in groups)
        )

    fitted = fit_rule([compare_signer(SyntheticSigner(seed)) for seed in range(4)])
    assert set(fitted.fusions) == {
        ComparisonMode.SAME_DEVICE_NO_PRESSURE,
        ComparisonMode.UNKNOWN_DEVICE_NO_PRESSURE,
    }


def test_default_calibration_uses_only_features_valid_in_each_mode():
    fusions = load_default_calibration().rule.fusions
    assert set(fusions) == set(ComparisonMode)
    assert all(
        set(fusion.weights) <= set(get_feature_names(mode)) for mode, fusion in fusions.items()
    )


def test_stored_feature_names_keep_their_spelling():
    time_functions = (
        "x,y,cosine,sine,vertical speed,speed,acceleration along,acceleration across,acceleration,"
        "jerk along,jerk across,jerk,vertical jerk,pressure change,pressure bend,true pressure"
    )
    global_features = (
        "slowness,lift time,hesitancy,stiffness,softness,true speed,mean pressure,pressure range,"
        "sideways tilt,forward tilt"
    )
    local_features = [
        f"{name}: {measure}"
        for name in time_functions.split(",")
        for measure in ("deviation", "discord")
    ]
    assert set(FEATURE_SPECS) >= {"warping", *local_features, *global_features.split(",")}
