"""Fitting of a decision rule, with thresholds from held-out writers."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from operator import itemgetter

import numpy as np

from signenrol.arrays import BoolArray, FloatArray, IntArray
from signenrol.errors import SignenrolError
from signenrol.matching.features import FeatureName
from signenrol.matching.modes import Capabilities, ComparisonMode
from signenrol.verifier.constants import SecurityLevel
from signenrol.verifier.logistic import fit_weights
from signenrol.verifier.rejection import FEATURE_SPECS, get_feature_names
from signenrol.verifier.rule import DecisionRule, FusionModel
from signenrol.verifier.trials import WriterComparisons

MIN_WRITERS = 4  # with both forgeries and genuine signatures to test
_FOLD_COUNT = 5
_MIN_LOGIT_GAP = 0.05  # with few forgeries, two levels could get the same threshold


@dataclass(frozen=True)
class _TrainingTable:
    """All comparisons, one in each row."""

    features: dict[str, FloatArray]
    capabilities: IntArray  # values of `Capabilities`
    is_forgery: BoolArray
    is_chronological: BoolArray
    is_kiosk_protocol: BoolArray
    is_forced_rejection: BoolArray
    writer_index: IntArray

    @classmethod
    def from_writers(cls, writers: Sequence[WriterComparisons]) -> _TrainingTable:
        """Return the table of the comparisons in `writers`."""
        trials = [trial for writer in writers for trial in writer.trials]
        get_values = itemgetter(*FEATURE_SPECS)
        rows = np.array([get_values(trial.features.values) for trial in trials])
        return cls(
            dict(zip(FEATURE_SPECS, rows.reshape(-1, len(FEATURE_SPECS)).T, strict=True)),
            np.array([trial.features.capabilities.value for trial in trials], np.int64),
            np.array([trial.is_forgery for trial in trials], bool),
            np.array([trial.is_chronological for trial in trials], bool),
            np.array([trial.is_kiosk_protocol for trial in trials], bool),
            np.array([trial.features.is_forced_rejection for trial in trials], bool),
            np.repeat(np.arange(len(writers)), [len(writer.trials) for writer in writers]),
        )

    def select_rows(self, required: Capabilities) -> BoolArray:
        """Return which rows have the `required` capabilities."""
        return np.asarray(self.capabilities & required.value == required.value)

    def find_complete_writers(self, rows: BoolArray) -> IntArray:
        """Return the indices of the writers that have genuine and forged probes among `rows`."""
        return np.intersect1d(
            self.writer_index[rows & self.is_forgery], self.writer_index[rows & ~self.is_forgery]
        )

    def centre_feature(self, name: str) -> tuple[FloatArray, float]:
        """Return the feature `name` less its genuine mean, and that mean.

        It is 0 in rows that lack its sensor, so that they still train the other weights.
        """
        is_valid = self.select_rows(FEATURE_SPECS[name].requires)
        mean = float(self.features[name][is_valid & ~self.is_forgery].mean())
        return np.where(is_valid, self.features[name] - mean, 0.0), mean


def fit_rule(
    writers: Sequence[WriterComparisons], excluded_features: Collection[str] = ()
) -> DecisionRule:
    """Return a rule for the modes that `writers` support, without `excluded_features`.

    It has no error rates until `measure_rule` adds them.
    """
    table = _TrainingTable.from_writers(writers)
    excluded = {*excluded_features, FeatureName.REFERENCE_SHORTFALL}
    fusions = {
        mode: _fit_fusion(
            table, mode, [name for name in get_feature_names(mode) if name not in excluded]
        )
        for mode in ComparisonMode
        if len(table.find_complete_writers(table.select_rows(mode.requires))) >= MIN_WRITERS
    }
    if not fusions:
        raise SignenrolError(
            f"Fitting needs at least {MIN_WRITERS} writers with both skilled forgeries and "
            "more than five genuine signatures."
        )
    return DecisionRule(fusions=fusions)


def _fit_fusion(table: _TrainingTable, mode: ComparisonMode, names: list[str]) -> FusionModel:
    """Return the model of the features `names` for `mode`, with cross-validated thresholds."""
    columns, means = zip(*map(table.centre_feature, names), strict=True)
    features, is_supported = np.column_stack(columns), table.select_rows(mode.requires)
    weights = fit_weights(features, table.is_forgery)

    logits = np.empty(len(features))
    complete_writers = table.find_complete_writers(np.ones(len(features), bool))
    folds = np.searchsorted(complete_writers, table.writer_index) % _FOLD_COUNT
    for fold in np.unique(folds):
        is_training = folds != fold
        logits[~is_training] = features[~is_training] @ fit_weights(
            features[is_training], table.is_forgery[is_training]
        )
    logits[table.is_forced_rejection] = logits.max()  # finite, as it may become a threshold

    is_forgery = table.is_forgery & is_supported
    is_kiosk_forgery = is_forgery & table.is_kiosk_protocol
    thresholds = _compute_thresholds(logits[is_kiosk_forgery])
    terms = {name: (weight, mean) for name, weight, mean in zip(names, weights, means, strict=True)}

    # Fewer references separate less well. An offset keeps their false accept rate at its target.
    is_small_template = is_forgery & table.is_chronological & ~table.is_kiosk_protocol
    if is_small_template.any():
        level, name = SecurityLevel.STANDARD, FeatureName.REFERENCE_SHORTFALL
        terms[name] = (
            thresholds[level] - _compute_thresholds(logits[is_small_template])[level],
            0.0,
        )

    terms = {name: (weight, mean) for name, (weight, mean) in terms.items() if weight > 0}
    return FusionModel(
        weights={name: round(weight, 4) for name, (weight, _) in terms.items()},
        genuine_means={name: round(mean, 4) for name, (_, mean) in terms.items()},
        threshold_logits=thresholds,
    )


def _compute_thresholds(forgery_logits: FloatArray) -> dict[SecurityLevel, float]:
    """Return the logit at which each level accepts its target fraction of `forgery_logits`."""
    thresholds = {}
    threshold = np.inf
    for level in (SecurityLevel.RELAXED, SecurityLevel.STANDARD, SecurityLevel.STRICT):
        quantile = float(np.quantile(forgery_logits, level.target_false_accept_rate))
        thresholds[level] = threshold = round(min(quantile, threshold - _MIN_LOGIT_GAP), 4)
    return thresholds
