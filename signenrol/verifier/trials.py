"""The labelled comparisons on which a decision rule is fitted and measured."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from signenrol.matching.comparison import compare_signature
from signenrol.matching.features import ComparisonFeatures
from signenrol.matching.references import ReferenceSet
from signenrol.signature.model import Signature
from signenrol.verifier.constants import (
    FULL_ENROLMENT_SAMPLES,
    MIN_ENROLMENT_SAMPLES,
    select_probe_indices,
)


class LabelledComparison(NamedTuple):
    """The features of one comparison, with its ground truth."""

    features: ComparisonFeatures
    is_forgery: bool
    is_chronological: bool  # the earliest signatures are the references
    is_kiosk_protocol: bool  # chronological, with ten references if the writer has enough


@dataclass(frozen=True)
class WriterComparisons:
    """All labelled comparisons of one writer."""

    name: str
    trials: tuple[LabelledComparison, ...]
    corpus_name: str = ""


def collect_comparisons(
    name: str,
    genuine: Sequence[Signature],
    forgeries: Sequence[Signature],
    capture_sessions: Sequence[int] = (),
    corpus_name: str = "",
) -> WriterComparisons:
    """Enrol several subsets of `genuine`, and compare the other signatures with each.

    `genuine` is in chronological order, and `capture_sessions` is parallel to it or empty.
    """
    # A corpus without device names was collected on a single device.
    genuine, forgeries = (
        [
            signature if signature.device else signature.replace(device="corpus")
            for signature in group
        ]
        for group in (genuine, forgeries)
    )
    trials = []
    for enrolment_index, reference_indices in enumerate(_iter_enrolment_ranges(len(genuine))):
        references = ReferenceSet.from_samples([genuine[i] for i in reference_indices])
        probe_indices = select_probe_indices(len(genuine), reference_indices, capture_sessions)
        trials += [
            LabelledComparison(
                compare_signature(references, signature).features,
                is_forgery,
                0 in reference_indices,
                enrolment_index == 0,
            )
            for group, is_forgery in (
                ([genuine[i] for i in probe_indices], False),
                (forgeries, True),
            )
            for signature in group
        ]
    return WriterComparisons(name, tuple(trials), corpus_name)


def _iter_enrolment_ranges(count: int) -> Iterator[range]:
    """Yield the first and last indices of `count` signatures, so each range is from one session."""
    for size in (FULL_ENROLMENT_SAMPLES, MIN_ENROLMENT_SAMPLES):
        if count > size:
            yield range(size)
            yield range(count - size, count)
