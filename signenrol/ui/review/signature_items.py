"""The signatures that a reviewer can select. Each is loaded only when it is shown."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import cache, partial
from pathlib import Path
from uuid import UUID

from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QComboBox

from signenrol.arrays import IntArray
from signenrol.domain.errors import StoreError
from signenrol.domain.history import SignerHistory, TemplateVersion
from signenrol.domain.records import Attempt
from signenrol.services.comparison import (
    Alignment,
    NearestReference,
    align_attempt,
    align_probe,
    align_reference,
    compute_hmm_states,
    get_reference_vertices,
    list_references,
)
from signenrol.services.measurements import measure_references
from signenrol.services.review import (
    SignerDetails,
    export_signature,
    load_attempt_probe,
    load_signer_details,
    load_template,
)
from signenrol.services.session import Session
from signenrol.signature.measurements import SignatureMeasurements
from signenrol.signature.model import Signature
from signenrol.signature.preprocessing import resample_signature
from signenrol.ui.common.formatting import format_datetime
from signenrol.ui.common.record_labels import format_reference_name, get_version_number, tr
from signenrol.ui.plots.strokes import StrokePoints
from signenrol.verifier.template import Template

_MIN_CONTENTS_LENGTH = 14  # a long file name must not widen the page


type MeasurementLoader = Callable[[], Sequence[SignatureMeasurements]]


class ItemKind(Enum):
    """The origin of a signature."""

    REFERENCE = auto()
    ATTEMPT = auto()
    FILE = auto()


@dataclass(frozen=True, eq=False, repr=False)
class SignatureItem:
    """A reference, an attempt or a file. Its callables block, so call them on a worker thread."""

    kind: ItemKind
    key: Hashable
    label: str
    load_signature: Callable[[], Signature]
    load_vertices: Callable[[], IntArray] | None = None  # references only
    load_hmm_states: Callable[[], IntArray] | None = None  # enrolment samples only
    align_with_nearest: Callable[[], tuple[str, Alignment]] | None = None  # (label, alignment)
    load_range_references: MeasurementLoader = tuple  # what its measures are compared with
    load_scale_references: MeasurementLoader = tuple  # what sets the scale of its speed
    export_signature: Callable[[Path], None] | None = None  # stored signatures only


class SignatureComboBox(QComboBox):
    """Selects a `SignatureItem`. `activated` is emitted only for the user's own selections."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setMinimumContentsLength(_MIN_CONTENTS_LENGTH)
        self.setMaxVisibleItems(14)
        self._items: list[SignatureItem | None] = []

    @property
    def selected_item(self) -> SignatureItem | None:
        """The selected item, or None."""
        return self._items[self.currentIndex()] if self._items else None

    def set_items(self, items: Sequence[SignatureItem], default_label: str = "") -> None:
        """Replace the items, keeping the selection. `default_label` adds a first entry for None."""
        previous = self.selected_item
        self._items = [None, *items] if default_label else [*items]
        with QSignalBlocker(self):
            self.clear()
            self.addItems([default_label if item is None else item.label for item in self._items])
        self.select_key(None if previous is None else previous.key)

    def select_key(self, key: Hashable) -> None:
        """Select the item with `key`, or the first entry if there is none."""
        keys = [None if item is None else item.key for item in self._items]
        self.setCurrentIndex(keys.index(key) if key in keys else 0)


def list_signature_items(session: Session, details: SignerDetails) -> list[SignatureItem]:
    """Return the current references, the attempts (newest first), then earlier enrolments' samples.

    A reference's key is its signature ID, and an attempt's key is the attempt ID.
    """
    history, current_version = details.history, details.history.active_template

    @cache
    def get_template(version_id: UUID) -> Template:
        if version_id == current_version.id:
            return details.template
        return load_template(session, history.id, version_id)

    @cache
    def get_measurements(version_id: UUID) -> dict[int, SignatureMeasurements]:
        try:
            return measure_references(get_template(version_id))
        except StoreError:  # A lost reference of an old version must not block a probe's replay.
            return {}

    def list_measurements(
        version_id: UUID, omitted_index: int | None = None
    ) -> list[SignatureMeasurements]:
        measurements = get_measurements(version_id).items()
        return [values for index, values in measurements if index != omitted_index]

    def list_reference_items(version: TemplateVersion) -> list[SignatureItem]:
        reference_items = _iter_reference_items(version, partial(get_template, version.id))
        return [
            replace(
                item,
                load_range_references=partial(list_measurements, version.id, index),
                export_signature=partial(export_signature, session, history.id, signature_id),
            )
            for index, (signature_id, item) in enumerate(reference_items)
        ]

    items = list_reference_items(current_version)
    for number, attempt in reversed(list(enumerate(history.get_records(Attempt), 1))):
        label = tr("Attempt {0} · {1}")
        items.append(
            SignatureItem(
                ItemKind.ATTEMPT,
                attempt.id,
                label.format(number, format_datetime(attempt.created_at)),
                partial(load_attempt_probe, session, history.id, attempt.id),
                align_with_nearest=partial(_align_attempt, session, history, attempt),
                load_range_references=partial(list_measurements, attempt.template_id),
                export_signature=partial(
                    export_signature, session, history.id, attempt.signature_id
                ),
            )
        )
    for version in history.template_versions:
        if version.id == version.enrolment.id != current_version.enrolment.id:
            label = tr("{0} of version {1}")
            number = get_version_number(history, version)
            old_items = list_reference_items(version)
            items += [replace(item, label=label.format(item.label, number)) for item in old_items]
    load_scale_references = partial(list_measurements, current_version.id)
    return [replace(item, load_scale_references=load_scale_references) for item in items]


def attach_template(file: SignatureItem, signer: LoadedSigner) -> SignatureItem:
    """Return `file` linked to the current template of `signer`, if it has timestamps."""
    probe, details = file.load_signature(), signer.details
    if probe.t is None:
        return file

    def align_with_nearest() -> tuple[str, Alignment]:
        nearest = align_probe(details.template, probe)
        return _label_alignment(details.history.active_template, nearest)

    load_references = signer.items[0].load_scale_references
    return replace(
        file,
        align_with_nearest=align_with_nearest,
        load_range_references=load_references,
        load_scale_references=load_references,
    )


def _iter_reference_items(
    version: TemplateVersion, get_template: Callable[[], Template]
) -> Iterator[tuple[UUID, SignatureItem]]:
    """Yield the ID and item of each reference of `version`; `get_template` returns its template."""
    get_all_hmm_states = cache(lambda: compute_hmm_states(get_template()))

    def create_item(index: int, signature_id: UUID) -> SignatureItem:
        is_enrolment_sample = index < len(version.sample_ids)
        return SignatureItem(
            ItemKind.REFERENCE,
            signature_id,
            format_reference_name(version, index),
            load_signature=lambda: list_references(get_template())[index],
            load_vertices=lambda: get_reference_vertices(get_template(), index),
            load_hmm_states=(lambda: get_all_hmm_states()[index]) if is_enrolment_sample else None,
            align_with_nearest=lambda: _label_alignment(
                version, align_reference(get_template(), index)
            ),
        )

    for index, signature_id in enumerate((*version.sample_ids, *version.adaptation_sample_ids)):
        yield signature_id, create_item(index, signature_id)


def _align_attempt(
    session: Session, history: SignerHistory, attempt: Attempt
) -> tuple[str, Alignment]:
    """Return the nearest reference's label and alignment in the template that `attempt` used."""
    version = history.get_template_version(attempt.template_id)
    label, alignment = _label_alignment(version, align_attempt(session, history.id, attempt.id))
    return tr("{0} of that day's template").format(label), alignment


def _label_alignment(version: TemplateVersion, nearest: NearestReference) -> tuple[str, Alignment]:
    return format_reference_name(version, nearest.index), nearest.alignment


@dataclass(frozen=True, eq=False, repr=False)
class LoadedSigner:
    """The data that the panes show for one signer."""

    session: Session
    details: SignerDetails
    items: list[SignatureItem]  # begins with the references, in their order
    drawings: list[StrokePoints]  # of the references


def load_signer(session: Session, signer_id: UUID) -> LoadedSigner:
    """Return the data of `signer_id`. It blocks, so call it on a worker thread."""
    details = load_signer_details(session, signer_id)
    # Resampling caps the rate at 100 Hz, which is enough for a thumbnail.
    drawings = [
        StrokePoints.from_signature(resample_signature(reference)).normalise_size()
        for reference in list_references(details.template)
    ]
    return LoadedSigner(session, details, list_signature_items(session, details), drawings)
