"""Comparisons for display. They record no attempt and make no decision.

The front ends import the matcher's result types from here.
"""

from dataclasses import dataclass
from uuid import UUID

import numpy as np

from signenrol.arrays import IntArray
from signenrol.domain.site import Permission
from signenrol.matching.alignment import Alignment, align_signatures
from signenrol.matching.comparison import compare_signature
from signenrol.matching.modes import Capabilities, ComparisonMode
from signenrol.matching.normalisation import Normaliser
from signenrol.matching.point_selection import FeatureSequence
from signenrol.services.permissions import requires_permission
from signenrol.services.review import load_report_data
from signenrol.services.session import Session
from signenrol.signature.model import Signature
from signenrol.signature.preprocessing import ResampledSignature
from signenrol.verifier.template import Template
lazy from signenrol.quality.entropy import compute_personal_entropy  # loads scikit-learn

__all__ = [
    "Alignment",
    "Capabilities",
    "ComparisonMode",
    "FeatureSequence",
    "NearestReference",
    "align_attempt",
    "align_probe",
    "align_reference",
    "align_signatures",
    "compute_hmm_states",
    "get_reference_vertices",
    "list_references",
    "select_vertices",
]


@dataclass(frozen=True, eq=False, repr=False)
class NearestReference:
    """The `index` of the reference nearest to a signature, and their `alignment`."""

    index: int
    alignment: Alignment


def list_references(template: Template) -> tuple[Signature, ...]:
    """Return the enrolment samples of `template`, then its adaptation samples."""
    return (*template.samples, *template.adaptation_samples)


def align_probe(template: Template, probe: Signature) -> NearestReference:
    """Return the reference of `template` that is nearest to `probe`."""
    comparison = compare_signature(template.references, probe)
    return NearestReference(comparison.nearest_index, comparison.alignment)


def align_reference(template: Template, index: int) -> NearestReference:
    """Return the other reference of `template` that is nearest to reference `index`."""
    distances = template.references.pairwise_distances[index].copy()
    distances[index] = np.inf
    nearest_index = int(distances.argmin())
    references = list_references(template)
    alignment = align_signatures(references[index], references[nearest_index])
    return NearestReference(nearest_index, alignment)


@requires_permission(Permission.REVIEW)
def align_attempt(session: Session, signer_id: UUID, attempt_id: UUID) -> NearestReference:
    """Return the nearest reference in the template that `attempt_id` used, and audit the access."""
    dispute = load_report_data(session, signer_id, attempt_id).dispute
    assert dispute is not None
    comparison = dispute.result.comparison
    return NearestReference(comparison.nearest_index, comparison.alignment)


def get_reference_vertices(template: Template, index: int) -> IntArray:
    """Return the indices of the resampled points that the matcher uses in reference `index`."""
    return template.references.sequences[index].source_vertices


def select_vertices(signature: ResampledSignature) -> IntArray:
    """Return the indices of the points that the matcher would use if `signature` were alone."""
    normaliser = Normaliser.from_references([signature])
    return FeatureSequence.from_signature(signature, normaliser).source_vertices


def compute_hmm_states(template: Template) -> tuple[IntArray, ...]:
    """Return the HMM state of each resampled point, for each enrolment sample of `template`."""
    return compute_personal_entropy(template.samples).state_paths
