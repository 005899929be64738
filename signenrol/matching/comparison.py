"""The comparison pipeline: from a probe and a signer's references to features, with no decision."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from signenrol.matching.alignment import Alignment
from signenrol.matching.attack_detection import (
    TRACING_THRESHOLD,
    compute_speed_variation,
    is_replay,
)
from signenrol.matching.columns import ABSOLUTE_PRESSURE, COLUMN_COUNT
from signenrol.matching.features import (
    ComparisonFeatures,
    ErrorMeasure,
    FeatureName,
    get_local_feature_name,
)
from signenrol.matching.global_features import GlobalFeatures
from signenrol.matching.point_selection import FeatureSequence
from signenrol.matching.prefilter import PrefilterResult
from signenrol.matching.reference_batch import DistanceResult
from signenrol.matching.references import ReferenceSet
from signenrol.matching.style import compute_style_distances, compute_style_statistics
from signenrol.signature.model import Signature
from signenrol.signature.preprocessing import ResampledSignature, resample_signature

# Samples from one session underestimate a signer's variation, so each distance is divided by this
# power of the signer's own mean: 1 is full normalisation and 0 is none.
_NORMALISATION_EXPONENT = 0.5
_EPSILON = 1e-3
_LOCAL_FEATURE_NAMES = [
    get_local_feature_name(column, measure)
    for measure in ErrorMeasure
    for column in range(COLUMN_COUNT)
]

_STYLE_FEATURE_NAMES = (
    FeatureName.KINEMATIC_STYLE,
    FeatureName.PRESSURE_RANK_STYLE,
    FeatureName.ABSOLUTE_PRESSURE_STYLE,
)
_REPLAY_CANDIDATE_COUNT = 2  # nearest references; a copy is always close to its original


@dataclass(frozen=True, eq=False, repr=False)
class Comparison:
    """All intermediate results of a comparison, so that screens and reports recompute nothing."""

    references: ReferenceSet
    probe: FeatureSequence
    prefilter: PrefilterResult
    distances: DistanceResult
    features: ComparisonFeatures

    @property
    def nearest_index(self) -> int:
        """The index of the sample whose reference has the smallest DTW distance."""
        return self.references.reference_indices[self.distances.per_reference.argmin()]

    @cached_property
    def alignment(self) -> Alignment:
        """The alignment of the probe with the nearest reference."""
        nearest = self.references.sequences[self.nearest_index]
        batch_index = int(self.distances.per_reference.argmin())
        return Alignment.from_distances(self.probe, nearest, self.distances, batch_index)


def compare_signature(
    references: ReferenceSet,
    signature: Signature,
    previous_probes: Sequence[ResampledSignature] = (),
) -> Comparison:
    """Compare `signature` with `references`, and check it for a replay of `previous_probes`."""
    resampled = resample_signature(signature)
    probe = FeatureSequence.from_signature(resampled, references.normaliser)
    prefilter = references.prefilter.check_probe(probe.signature)
    distances = references.batch.compute_distances(probe)
    nearest_indices = distances.per_reference.argsort()[:_REPLAY_CANDIDATE_COUNT].tolist()
    nearest = (references.sequences[references.reference_indices[i]] for i in nearest_indices)
    originals = [*(sequence.source for sequence in nearest), *previous_probes]
    tracing_limit = TRACING_THRESHOLD * references.min_speed_variation
    features = ComparisonFeatures(
        values=_compute_feature_values(references, probe, distances),
        capabilities=references.get_shared_capabilities(signature),
        has_consistent_references=references.is_consistent,
        passed_prefilter=prefilter.passed,
        is_traced=compute_speed_variation(resampled.cleaned) < tracing_limit,
        is_replay=any(is_replay(resampled, original) for original in originals),
    )
    return Comparison(references, probe, prefilter, distances, features)


def _compute_feature_values(
    references: ReferenceSet, probe: FeatureSequence, distances: DistanceResult
) -> dict[str, float]:
    """Return every feature by name, valid or not. Higher values are less similar."""
    local_features = np.log(
        (distances.column_errors + _EPSILON)
        / (references.mean_column_errors + _EPSILON) ** _NORMALISATION_EXPONENT
    )
    # Partial normalisation would leave the tablet's pressure range in this feature.
    mean_pressure = GlobalFeatures(*references.global_feature_medians.tolist()).mean_pressure
    local_features[0, ABSOLUTE_PRESSURE] -= (1 - _NORMALISATION_EXPONENT) * mean_pressure
    distance_scale = (references.mean_distance + _EPSILON) ** _NORMALISATION_EXPONENT
    global_features = GlobalFeatures.from_signature(probe.source.cleaned, probe.time_functions)
    style = compute_style_statistics(probe.time_functions)
    # arcsinh compresses large z-scores, so that no single feature dominates.
    z_scores = GlobalFeatures(
        *np.arcsinh(
            (np.array(global_features) - references.global_feature_medians)
            / references.global_feature_stds
        ).tolist()
    )
    style_z_scores = np.arcsinh((style - references.style_medians) / references.style_stds)
    style_distances = compute_style_distances(style_z_scores).tolist()
    return {
        FeatureName.DTW_DISTANCE: math.log((distances.nearest_mean + _EPSILON) / distance_scale),
        **dict(zip(_LOCAL_FEATURE_NAMES, local_features.ravel().tolist(), strict=True)),
        **dict(zip(_STYLE_FEATURE_NAMES, style_distances, strict=True)),
        # 1 for five references, and 0 from ten.
        FeatureName.REFERENCE_SHORTFALL: max(math.log2(10 / len(distances.per_reference)), 0.0),
        # One-sided: a forger is slower and less fluent than the signer, rarely the reverse.
        FeatureName.DURATION: z_scores.duration,
        FeatureName.PEN_UP_TIME: z_scores.pen_up_time,
        FeatureName.MEAN_PEN_UP_TIME: z_scores.mean_pen_up_time,
        FeatureName.ACCELERATION_RATIO: -z_scores.acceleration_ratio,
        FeatureName.COARSE_ACCELERATION_RATIO: -z_scores.coarse_acceleration_ratio,
        FeatureName.JERK_RATIO: -z_scores.jerk_ratio,
        FeatureName.COARSE_JERK_RATIO: -z_scores.coarse_jerk_ratio,
        FeatureName.ABSOLUTE_SPEED: abs(z_scores.absolute_speed),
        FeatureName.MEAN_PRESSURE: abs(z_scores.mean_pressure),
        FeatureName.PRESSURE_STD: abs(z_scores.pressure_std),
        FeatureName.TILT_X: abs(z_scores.tilt_x),
        FeatureName.TILT_Y: abs(z_scores.tilt_y),
    }
