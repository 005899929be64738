"""Conversion between stored template versions and the verifier's templates."""

from collections.abc import Callable, Sequence
from functools import partial
from uuid import UUID

from signenrol.domain.history import TemplateVersion
from signenrol.domain.records import QualityAssessment
from signenrol.errors import UnusableSignatureError
from signenrol.matching.references import ReferenceSet
from signenrol.quality.model import EntropyPrototypes
from signenrol.services.permissions import internal_step
from signenrol.services.session import Session
from signenrol.signature.model import Signature
from signenrol.verifier.template import Template
lazy from signenrol.quality.assessment import assess_quality  # loads scikit-learn

type SignatureReader = Callable[[Sequence[UUID]], list[Signature]]


@internal_step
def create_signature_reader(session: Session, signer_id: UUID) -> SignatureReader:
    """Return a function that reads the signatures of `signer_id` by ID."""
    return partial(session.store.read_signatures, signer_id)


def build_template(
    version: TemplateVersion, read_signatures: SignatureReader, prototypes: EntropyPrototypes
) -> Template:
    """Return the template for the stored `version`.

    The stored quality is reused unless the algorithm or its category under `prototypes` changed.
    """
    sample_count = len(version.sample_ids)
    if sample_count < 2:  # valid in a bundle, but the matcher compares samples with each other
        raise UnusableSignatureError("The enrolment has only one sample: enrol the signer again.")
    signatures = tuple(read_signatures([*version.sample_ids, *version.adaptation_sample_ids]))
    samples, adaptation_samples = signatures[:sample_count], signatures[sample_count:]
    references = ReferenceSet.from_samples(samples, adaptation_samples)
    included_samples = [
        samples[index] for index in references.reference_indices if index < sample_count
    ]
    quality = version.assessment.quality
    if quality is None or quality.category is not prototypes.classify_entropy(quality.entropy):
        quality = assess_quality(included_samples, prototypes)
    return Template(samples, quality, adaptation_samples, references=references)


def create_assessment(template: Template) -> QualityAssessment:
    """Return the stored form of the quality and consistency of `template`."""
    outlier_index = template.references.outlier_index
    is_enrolment_sample = outlier_index is not None and outlier_index < len(template.samples)
    return QualityAssessment.from_quality(
        template.quality,
        outlier_index if is_enrolment_sample else None,
        is_consistent=template.is_consistent,
        excluded_indices=template.excluded_indices,
    )
