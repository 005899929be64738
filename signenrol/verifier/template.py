"""A signer's template, and the enrolment that creates it."""

from collections.abc import Iterable, Sequence

from signenrol.errors import InconsistentSamplesError, SignenrolError, UnusableSignatureError
from signenrol.matching.consistency import check_consistency
from signenrol.matching.references import ReferenceSet
from signenrol.quality.model import Quality
from signenrol.signature.acquisition import detect_acquisition_failure
from signenrol.signature.model import Signature
from signenrol.verifier.calibration import Calibration, load_default_calibration
from signenrol.verifier.constants import MAX_ENROLMENT_SAMPLES, MIN_ENROLMENT_SAMPLES

# Imports scikit-learn, which verification does not need.
lazy from signenrol.quality.assessment import assess_quality


class Template:
    """Enrolment samples, adaptation samples, and the quality and references derived from them.

    Construction never fails on inconsistent samples, so that a stored template can be reviewed.
    """

    def __init__(
        self,
        samples: Sequence[Signature],
        quality: Quality,
        adaptation_samples: Sequence[Signature] = (),
        *,
        references: ReferenceSet | None = None,
    ) -> None:
        self.samples = tuple(samples)
        self.adaptation_samples = tuple(adaptation_samples)
        self.quality = quality
        self.references = references or ReferenceSet.from_samples(samples, adaptation_samples)

    @property
    def is_consistent(self) -> bool:
        """Whether a clear majority of `samples` is one signature. If not, nobody is accepted."""
        return self.references.is_consistent

    @property
    def reference_indices(self) -> tuple[int, ...]:
        """The indices into `samples + adaptation_samples` of those that serve as references."""
        return self.references.reference_indices

    @property
    def excluded_indices(self) -> tuple[int, ...]:
        """The indices into `samples + adaptation_samples` of those unlike the majority."""
        return self.references.excluded_indices

    def is_same_signature(self, signature: Signature) -> bool:
        """Return whether `signature` would become a reference as the next adaptation sample.

        This tells another signature from the enrolled one. It does not detect a skilled forgery.
        """
        adapted = ReferenceSet.from_samples(self.samples, (*self.adaptation_samples, signature))
        last_index = len(adapted.sequences) - 1
        return (
            self.is_consistent and adapted.is_consistent and last_index in adapted.reference_indices
        )


def enrol(samples: Iterable[Signature], calibration: Calibration | None = None) -> Template:
    """Return a template built from 5 to 30 `samples` of one signature.

    Samples unlike the majority are excluded from the references and the quality. With fewer than
    ten left, the category is provisional. `calibration` defaults to the bundled one.
    """
    samples = tuple(samples)
    if not MIN_ENROLMENT_SAMPLES <= len(samples) <= MAX_ENROLMENT_SAMPLES:
        raise SignenrolError(
            f"Enrolment takes {MIN_ENROLMENT_SAMPLES} to {MAX_ENROLMENT_SAMPLES} signatures, "
            f"not {len(samples)}."
        )
    for number, sample in enumerate(samples, start=1):
        if failure := detect_acquisition_failure(sample):
            raise UnusableSignatureError(f"Sample {number}: {failure.message}")
    references = ReferenceSet.from_samples(samples)
    if not references.is_consistent:
        raise InconsistentSamplesError(_describe_inconsistency(references))
    prototypes = (calibration or load_default_calibration()).prototypes
    quality = assess_quality([samples[index] for index in references.reference_indices], prototypes)
    return Template(samples, quality, references=references)


def _describe_inconsistency(references: ReferenceSet) -> str:
    """Return the error message for samples without a majority, naming those that do match."""
    count = len(references.sequences)
    included = check_consistency(references.pairwise_distances, count).included_indices
    numbers = ", ".join(str(index + 1) for index in included)
    detail = f"only samples {numbers} match each other" if len(included) > 1 else "no two match"
    return (
        f"The {count} samples are not one signature of one person: {detail}, and enrolment needs "
        f"two thirds of them, at least {MIN_ENROLMENT_SAMPLES}."
    )
