"""Quality assessment: from a writer's samples to their measures, category and advice."""

from collections.abc import Sequence
from statistics import fmean, median
from typing import NamedTuple

from signenrol.errors import UnusableSignatureError
from signenrol.quality.complexity import count_landmarks
from signenrol.quality.entropy import STANDARD_SAMPLE_COUNT, compute_resampled_entropy
from signenrol.quality.fluency import (
    compute_pen_down_time,
    compute_signing_time,
    remove_idle_points,
)
from signenrol.quality.model import Advice, EntropyCategory, EntropyPrototypes, Quality
from signenrol.quality.variability import compute_variability
from signenrol.signature.model import Signature
from signenrol.signature.preprocessing import resample_signature

# Rounded from the 80 enrolments of SVC2004 Task 2. They mark unusual values; that corpus is too
# small to tune them on error rates.
_LOW_COMPLEXITY = 22.0  # under a tenth are lower
_HIGH_COMPLEXITY = 35.0  # about a third are higher
_HIGH_VARIABILITY = 1.05  # few are higher
_MIN_COMPLEXITY_RATE = 13.0  # none is lower, and the highest is about twice this
_SHORT_DURATION_S = 1.5  # a single fast flourish has a low rate without being hesitant
_MAX_IDLE_FRACTION = 0.15  # nearly all have no idle time at all


class QualityMeasures(NamedTuple):
    """The measures of one writer's samples, before classification."""

    sample_entropies: tuple[float, ...]  # bit/s
    complexity: float
    variability: float
    duration: float  # signing time, seconds
    complexity_rate: float  # complexity per second of pen-down time
    idle_fraction: float  # median over the samples

    @property
    def entropy(self) -> float:
        """Personal Entropy, bit/s."""
        return fmean(self.sample_entropies)

    @property
    def is_hesitant(self) -> bool:
        """Whether the signer took much longer than the amount of writing requires."""
        is_slow = self.complexity_rate < _MIN_COMPLEXITY_RATE and self.duration > _SHORT_DURATION_S
        return is_slow or self.idle_fraction > _MAX_IDLE_FRACTION


def assess_quality(samples: Sequence[Signature], prototypes: EntropyPrototypes) -> Quality:
    """Return the quality of the enrolment `samples`, classified with `prototypes`."""
    return classify_measures(compute_measures(samples), prototypes)


def compute_measures(samples: Sequence[Signature]) -> QualityMeasures:
    """Return the measures of `samples`: the expensive part of `assess_quality`."""
    if not samples:
        raise UnusableSignatureError("There are no signatures to measure.")
    signatures = [resample_signature(sample) for sample in samples]
    active_parts = [remove_idle_points(signature) for signature in signatures]
    mean_complexity = fmean(count_landmarks(part.signature).norm for part in active_parts)
    return QualityMeasures(
        sample_entropies=compute_resampled_entropy(signatures).sample_entropies,
        complexity=mean_complexity,
        variability=compute_variability(signatures),
        duration=fmean(map(compute_signing_time, signatures)),
        complexity_rate=mean_complexity / fmean(map(compute_pen_down_time, signatures)),
        idle_fraction=median(part.idle_fraction for part in active_parts),
    )


def classify_measures(measures: QualityMeasures, prototypes: EntropyPrototypes) -> Quality:
    """Return `measures` with their category under `prototypes`, and the matching advice."""
    category = prototypes.classify_entropy(measures.entropy)
    return Quality(
        entropy=measures.entropy,
        category=category,
        provisional=len(measures.sample_entropies) < STANDARD_SAMPLE_COUNT,
        sample_entropies=measures.sample_entropies,
        complexity=measures.complexity,
        variability=measures.variability,
        duration=measures.duration,
        advice=select_advice(measures, category),
    )


def select_advice(measures: QualityMeasures, category: EntropyCategory) -> tuple[Advice, ...]:
    """Return the advice for `measures` and `category`, most important first."""
    # Hesitation lowers the entropy artificially, so it requires a higher complexity.
    min_complexity = _HIGH_COMPLEXITY if measures.is_hesitant else _LOW_COMPLEXITY
    conditions = {
        Advice.AT_RISK: category is EntropyCategory.HIGH or measures.complexity < min_complexity,
        Advice.SIGN_FLUENTLY: measures.is_hesitant,
        Advice.SIGN_ALIKE: measures.variability > _HIGH_VARIABILITY,
        Advice.WRITE_MORE: category is not EntropyCategory.LOW
        or measures.complexity < _HIGH_COMPLEXITY,
    }
    selected = tuple(advice for advice, applies in conditions.items() if applies)
    return selected or (Advice.WELL_SUITED,)
