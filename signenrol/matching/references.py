"""A signer's references, and the statistics of their differences from each other."""

import operator
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import reduce

import numpy as np

from signenrol.arrays import FloatArray
from signenrol.matching.attack_detection import compute_speed_variation
from signenrol.matching.consistency import check_consistency
from signenrol.matching.global_features import INTER_SESSION_STD, GlobalFeatures
from signenrol.matching.modes import Capabilities, detect_sensors
from signenrol.matching.normalisation import Normaliser
from signenrol.matching.point_selection import FeatureSequence
from signenrol.matching.prefilter import Prefilter
from signenrol.matching.reference_batch import ReferenceBatch
from signenrol.matching.style import INTER_SESSION_STYLE_STD, compute_style_statistics
from signenrol.signature.model import MAX_DURATION_S, Signature
from signenrol.signature.preprocessing import resample_signature

MIN_REFERENCE_COUNT = 5  # must remain after exclusions

# Relative to the median distance. About one genuine enrolment in thirty has such a sample.
_OUTLIER_RATIO = 1.7


@dataclass(frozen=True, eq=False, repr=False)
class ReferenceSet:
    """Everything that the matcher derives from the samples. It is recomputed, never stored."""

    normaliser: Normaliser
    sequences: tuple[FeatureSequence, ...]  # of all samples, excluded ones too
    reference_indices: tuple[int, ...]  # the samples that probes are compared with
    is_consistent: bool  # if not, no sample is excluded and every probe is rejected
    batch: ReferenceBatch  # in the order of `reference_indices`
    prefilter: Prefilter
    min_speed_variation: float
    device: str | None  # only if all samples came from it
    sensors: Capabilities  # those that all samples have
    pairwise_distances: FloatArray  # symmetric, between all samples
    leave_one_out_distances: FloatArray  # of each reference to the others
    mean_distance: float  # leave-one-out
    mean_column_errors: FloatArray  # leave-one-out
    global_feature_medians: FloatArray
    global_feature_stds: FloatArray
    style_medians: FloatArray
    style_stds: FloatArray

    @classmethod
    def from_samples(
        cls, samples: Sequence[Signature], adaptation_samples: Sequence[Signature] = ()
    ) -> ReferenceSet:
        """Return the set for two or more `samples`, without those of another signature."""
        all_samples = [*samples, *adaptation_samples]
        full_set = cls._from_references(all_samples)
        distances = full_set.pairwise_distances
        if adaptation_samples:  # a signer's pace may have changed since enrolment
            times = np.array([sequence.signature.writing_time for sequence in full_set.sequences])
            factors = np.median(times[: len(samples)]) / times[len(samples) :]
            retimed = map(_scale_timestamps, adaptation_samples, factors, strict=True)
            retimed_set = cls._from_references([*samples, *retimed])
            is_adapted = np.arange(len(all_samples)) >= len(samples)
            nearer = np.minimum(distances, retimed_set.pairwise_distances)
            distances = np.where(is_adapted[:, None] | is_adapted, nearer, distances)
        included, has_majority = check_consistency(distances, len(samples))
        included_count = sum(index < len(samples) for index in included)
        if not has_majority or included_count < min(len(samples), MIN_REFERENCE_COUNT):
            return replace(full_set, is_consistent=False)
        if len(included) == len(all_samples):
            return full_set
        subset = cls._from_references([all_samples[index] for index in included])
        sequences = dict(enumerate(full_set.sequences))
        sequences.update(zip(included, subset.sequences, strict=True))
        return replace(
            subset,
            sequences=tuple(sequences.values()),
            reference_indices=included,
            pairwise_distances=full_set.pairwise_distances,
        )

    @classmethod
    def _from_references(cls, samples: Sequence[Signature]) -> ReferenceSet:
        """Return the set in which all `samples` are references, comparing each with the others."""
        signatures = [resample_signature(sample) for sample in samples]
        normaliser = Normaliser.from_references(signatures)
        sequences = tuple(
            FeatureSequence.from_signature(signature, normaliser) for signature in signatures
        )
        batch = ReferenceBatch.from_sequences(sequences)
        results = [
            batch.compute_distances(sequence, excluded_index=i)
            for i, sequence in enumerate(sequences)
        ]
        global_features = np.array(
            [
                GlobalFeatures.from_signature(signature.cleaned, sequence.time_functions)
                for signature, sequence in zip(signatures, sequences, strict=True)
            ]
        )
        styles = np.array([compute_style_statistics(s.time_functions) for s in sequences])
        devices = {sample.device for sample in samples}
        distances = np.array([result.per_reference for result in results])
        leave_one_out_distances = np.array([result.nearest_mean for result in results])
        return cls(
            normaliser=normaliser,
            sequences=sequences,
            reference_indices=tuple(range(len(samples))),
            is_consistent=True,
            batch=batch,
            prefilter=Prefilter.from_references([sequence.signature for sequence in sequences]),
            min_speed_variation=min(compute_speed_variation(s.cleaned) for s in signatures),
            device=devices.pop() if len(devices) == 1 else None,
            sensors=reduce(operator.and_, map(detect_sensors, samples)),
            pairwise_distances=(distances + distances.T) / 2,
            leave_one_out_distances=leave_one_out_distances,
            mean_distance=float(np.mean(leave_one_out_distances)),
            mean_column_errors=np.mean([result.column_errors for result in results], axis=0),
            global_feature_medians=np.median(global_features, axis=0),
            global_feature_stds=np.hypot(global_features.std(axis=0, ddof=1), INTER_SESSION_STD),
            style_medians=np.median(styles, axis=0),
            style_stds=np.hypot(styles.std(axis=0, ddof=1), INTER_SESSION_STYLE_STD),
        )

    @property
    def excluded_indices(self) -> tuple[int, ...]:
        """The indices of the samples that are not references."""
        return tuple(i for i in range(len(self.sequences)) if i not in self.reference_indices)

    @property
    def outlier_index(self) -> int | None:
        """The index of the first excluded sample or else of a distant reference, or None."""
        if self.excluded_indices:
            return self.excluded_indices[0]
        distances = self.leave_one_out_distances
        furthest = int(distances.argmax())
        is_outlier = distances[furthest] > _OUTLIER_RATIO * np.median(distances)
        return self.reference_indices[furthest] if is_outlier else None

    def get_shared_capabilities(self, signature: Signature) -> Capabilities:
        """Return the capabilities that `signature` shares with all references."""
        same_device = bool(self.device) and signature.device == self.device
        capabilities = self.sensors & detect_sensors(signature)
        return capabilities | Capabilities.DEVICE if same_device else capabilities


def _scale_timestamps(signature: Signature, factor: float) -> Signature:
    """Return `signature` with its times multiplied by `factor`, within the duration limit."""
    assert signature.t is not None
    max_factor = MAX_DURATION_S / (signature.duration + 1)
    return signature.replace(t=(signature.t - signature.t[0]) * min(factor, max_factor))
