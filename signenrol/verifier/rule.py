"""The decision rule: fusion of the features into a comparison score, and the thresholds."""

import math
from typing import Self

from pydantic import BaseModel, ConfigDict, model_validator

from signenrol.matching.features import ComparisonFeatures
from signenrol.matching.modes import ComparisonMode, get_supported_modes
from signenrol.stored_names import STORED_NAMES
from signenrol.verifier.constants import SecurityLevel
from signenrol.verifier.rejection import FEATURE_SPECS, RejectionCause

# The thresholds on the score scale that all modes share.
_THRESHOLDS = {
    SecurityLevel.STRICT: 45.0,
    SecurityLevel.STANDARD: 50.0,
    SecurityLevel.RELAXED: 55.0,
}
_SCORE_PER_LOGIT = 5.0  # outside the thresholds
_FORCED_REJECTION_SCORE = 75.0  # minimum for a replay, a tracing or a prefilter failure


class CalibrationBaseModel(BaseModel):
    """Base of the parts of a calibration: immutable, finite, and without unknown keys."""

    model_config = STORED_NAMES | ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


class ErrorRates(CalibrationBaseModel):
    """The fractions of skilled forgeries accepted and of genuine signatures rejected."""

    false_accept_rate: float
    false_reject_rate: float
    # These are None on a DET curve, and in calibrations of algorithm version 1.
    false_accept_interval: tuple[float, float] | None = None  # 95%, from resampling writers
    false_reject_interval: tuple[float, float] | None = None
    false_accept_range: tuple[float, float] | None = None  # across corpora; None for one corpus
    false_reject_range: tuple[float, float] | None = None
    visit_false_accept_rate: float | None = None  # at least one of `VISIT_ATTEMPT_COUNT` attempts


class FusionModel(CalibrationBaseModel):
    """One mode's logistic regression, with its error rates on held-out writers."""

    weights: dict[str, float]
    genuine_means: dict[str, float]
    threshold_logits: dict[SecurityLevel, float]  # the logit at each level's threshold
    error_rates: dict[SecurityLevel, ErrorRates] = {}
    det_curve: tuple[ErrorRates, ...] = ()  # detection error trade-off, strictest point first

    def compute_logit_terms(self, features: ComparisonFeatures) -> dict[str, float]:
        """Return each feature's term of the logit, relative to the genuine mean."""
        values, means = features.values, self.genuine_means
        return {
            name: weight * (values[name] - means[name]) for name, weight in self.weights.items()
        }

    def compute_score(self, features: ComparisonFeatures) -> float:
        """Return the logit of `features`, mapped to the common score scale."""
        logit = sum(self.compute_logit_terms(features).values())
        strict, standard, relaxed = (self.threshold_logits[level] for level in _THRESHOLDS)
        clamped_logit = min(max(logit, strict), relaxed)
        level = SecurityLevel.STRICT if clamped_logit < standard else SecurityLevel.RELAXED
        standard_threshold = _THRESHOLDS[SecurityLevel.STANDARD]
        fraction = (clamped_logit - standard) / (self.threshold_logits[level] - standard)
        score = standard_threshold + fraction * (_THRESHOLDS[level] - standard_threshold)
        excess = _SCORE_PER_LOGIT * (logit - clamped_logit)
        score = score + excess if excess > 0 else score * math.exp(excess / score)  # stays above 0
        return max(score, _FORCED_REJECTION_SCORE) if features.is_forced_rejection else score


class DecisionRule(CalibrationBaseModel):
    """One fusion model for each mode that the calibration's corpus supports."""

    fusions: dict[ComparisonMode, FusionModel]

    @model_validator(mode="after")
    def _validate_fusions(self) -> Self:
        if ComparisonMode.UNKNOWN_DEVICE_NO_PRESSURE not in self.fusions:
            raise ValueError(f"fusions lacks the mode {ComparisonMode.UNKNOWN_DEVICE_NO_PRESSURE}")
        for mode, fusion in self.fusions.items():
            # Feature names are not checked: reports must load rules of earlier versions.
            if set(fusion.weights) != set(fusion.genuine_means):
                raise ValueError(f"weights and genuine_means for {mode} name different features")
            strict, standard, relaxed = (
                fusion.threshold_logits.get(level, 0) for level in _THRESHOLDS
            )
            if not strict < standard < relaxed:
                raise ValueError(f"the thresholds for {mode} are out of order")
        return self

    def select_mode(self, features: ComparisonFeatures) -> ComparisonMode:
        """Return the most capable fitted mode that `features` supports."""
        return next(
            mode for mode in get_supported_modes(features.capabilities) if mode in self.fusions
        )

    def compute_score(self, features: ComparisonFeatures) -> float:
        """Return the comparison score of `features`.

        Lower is more similar; all modes share the scale.
        """
        return self.fusions[self.select_mode(features)].compute_score(features)

    def get_threshold(self, level: SecurityLevel) -> float:
        """Return the highest score that `level` accepts."""
        return _THRESHOLDS[level]

    def is_accepted(self, features: ComparisonFeatures, level: SecurityLevel) -> bool:
        """Return whether the score of `features` is within the threshold of `level`."""
        return self.compute_score(features) <= self.get_threshold(level)

    def compute_contributions(self, features: ComparisonFeatures) -> dict[RejectionCause, float]:
        """Return how much each cause adds to a typical genuine score, given `features`."""
        contributions: dict[RejectionCause, float] = {}
        fusion = self.fusions[self.select_mode(features)]
        for name, term in fusion.compute_logit_terms(features).items():
            cause = FEATURE_SPECS[name].cause
            contributions[cause] = contributions.get(cause, 0.0) + _SCORE_PER_LOGIT * term
        return contributions

    def get_error_rates(
        self, level: SecurityLevel, mode: ComparisonMode = ComparisonMode.SAME_DEVICE
    ) -> ErrorRates:
        """Return the error rates of `level` in `mode`, measured on held-out writers."""
        return self._get_fusion(mode).error_rates[level]

    @property
    def det_curve(self) -> tuple[ErrorRates, ...]:
        """The detection error trade-off of the same-device mode."""
        return self._get_fusion(ComparisonMode.SAME_DEVICE).det_curve

    def _get_fusion(self, mode: ComparisonMode) -> FusionModel:
        """Return the most capable fitted model that requires no more than `mode`."""
        return next(
            self.fusions[supported_mode]
            for supported_mode in get_supported_modes(mode.requires)
            if supported_mode in self.fusions
        )
