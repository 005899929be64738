"""Template adaptation: signatures drift, so a template can add probes confirmed by an ID check."""

from collections.abc import Sequence
from dataclasses import dataclass
from uuid import UUID

from signenrol.domain.audit import AuditAction
from signenrol.domain.history import SignerHistory, TemplateVersion
from signenrol.domain.records import Attempt, TemplateChange, TemplateChangeReason
from signenrol.domain.site import Permission
from signenrol.errors import SignenrolError
from signenrol.quality.model import EntropyPrototypes
from signenrol.services.calibration import get_active_calibration
from signenrol.services.manual_checks import find_id_check, get_attempt
from signenrol.services.permissions import internal_step, requires_permission
from signenrol.services.session import Session
from signenrol.signature.model import Signature
from signenrol.store.signer_transaction import SignerTransaction
from signenrol.verifier.constants import MAX_ADAPTATION_SAMPLES
from signenrol.verifier.rejection import RejectionCause
lazy from signenrol.services.templates import (  # loads Numba
    build_template,
    create_assessment,
    create_signature_reader,
)

_TEMPLATE_MISMATCH_MESSAGE = (
    "This signature is too unlike the enrolled ones to join them. If the customer's signature has "
    "changed, enrol them again."
)
_PREVIEW_REFERENCE_COUNT = 3


@dataclass(frozen=True, repr=False)
class AdaptationPreview:
    """The signatures that staff compare before they add a probe to a template."""

    probe: Signature
    references: tuple[Signature, ...]  # the first few; none for an operator, who may not see them
    rejection_reason: str | None  # why `adapt_template` would reject the probe


def is_confirmed_genuine(history: SignerHistory, attempt: Attempt) -> bool:
    """Return whether `attempt` is live, against the active enrolment and confirmed by ID check.

    A fraud mark overrules the ID check.
    """
    id_check = find_id_check(history, attempt.id)
    return (
        attempt.live
        and attempt.cause is not RejectionCause.REPLAY
        and id_check is not None
        and id_check.confirmed
        and attempt.id not in history.fraudulent_attempt_ids
        and attempt.signature_id not in history.lost_signature_ids
        and history.get_template_version(attempt.template_id).enrolment.id
        == history.active_template.enrolment.id
    )


def can_adapt_template(history: SignerHistory, attempt_id: UUID) -> bool:
    """Return whether the probe of `attempt_id` can become an adaptation sample."""
    attempt = get_attempt(history, attempt_id)
    is_added = attempt.signature_id in _get_adaptation_sample_ids(history)
    return not is_added and not history.suspended and is_confirmed_genuine(history, attempt)


@requires_permission(Permission.SERVE)
def load_adaptation_preview(
    session: Session, signer_id: UUID, attempt_id: UUID
) -> AdaptationPreview:
    """Return the probe of `attempt_id` with references to compare it with, and audit the access."""
    history = session.store.read_history(signer_id)
    read_signatures = create_signature_reader(session, signer_id)
    [probe] = read_signatures([_get_adaptable_probe_id(history, attempt_id)])
    prototypes = get_active_calibration(session).calibration.prototypes
    template = build_template(history.active_template, read_signatures, prototypes)
    session.store.log_action(AuditAction.VIEWED, signer_id, f"attempt {attempt_id}")
    reference_count = _PREVIEW_REFERENCE_COUNT if session.has_permission(Permission.REVIEW) else 0
    return AdaptationPreview(
        probe,
        tuple(template.samples[index] for index in template.reference_indices[:reference_count]),
        None if template.is_same_signature(probe) else _TEMPLATE_MISMATCH_MESSAGE,
    )


@requires_permission(Permission.SERVE)
def adapt_template(session: Session, signer_id: UUID, attempt_id: UUID) -> None:
    """Add the probe of `attempt_id` to the template as an adaptation sample.

    Raise `SignenrolError` if it does not match the template.
    The enrolment samples are kept, and only the newest adaptation samples are used.
    """
    prototypes = get_active_calibration(session).calibration.prototypes
    with session.store.update_signer(signer_id) as transaction:
        history = transaction.history
        probe_id = _get_adaptable_probe_id(history, attempt_id)
        sample_ids = [*_get_adaptation_sample_ids(history), probe_id]
        reason = TemplateChangeReason.ADAPTED
        change = _create_template_change(session, transaction, prototypes, reason, sample_ids)
        probe_index = (
            len(history.active_template.sample_ids) + len(change.adaptation_sample_ids) - 1
        )
        if not change.assessment.is_consistent or probe_index in change.assessment.excluded_indices:
            raise SignenrolError(_TEMPLATE_MISMATCH_MESSAGE)
        id_check = find_id_check(history, attempt_id)
        transaction.add_record(change.model_copy(update={"id_check_id": id_check and id_check.id}))


@requires_permission(Permission.ADMINISTER)
def undo_adaptation(session: Session, signer_id: UUID, attempt_id: UUID) -> None:
    """Remove the probe of `attempt_id` from the template, restoring any sample it displaced."""
    prototypes = get_active_calibration(session).calibration.prototypes
    with session.store.update_signer(signer_id) as transaction:
        history = transaction.history
        probe_id = get_attempt(history, attempt_id).signature_id
        if probe_id not in history.active_template.adaptation_sample_ids:
            raise SignenrolError(f"The signature of attempt {attempt_id} is not in the template.")
        sample_ids = [
            sample_id for sample_id in _get_adaptation_sample_ids(history) if sample_id != probe_id
        ]
        reason = TemplateChangeReason.ADAPTATION_UNDONE
        transaction.add_record(
            _create_template_change(session, transaction, prototypes, reason, sample_ids)
        )


@internal_step
def remove_fraudulent_samples(
    session: Session, transaction: SignerTransaction, prototypes: EntropyPrototypes
) -> None:
    """Add a template version without the probes that are marked as fraud, if it has any.

    A merge can cause that too: one kiosk may add the probe while another marks it.
    """
    if transaction.history.has_fraudulent_sample:
        sample_ids = _get_adaptation_sample_ids(transaction.history)
        reason = TemplateChangeReason.ADAPTATION_UNDONE
        transaction.add_record(
            _create_template_change(session, transaction, prototypes, reason, sample_ids)
        )


def find_undoable_attempt(history: SignerHistory, version: TemplateVersion) -> Attempt | None:
    """Return the attempt whose probe `version` added, if the active template still has it."""
    change = version.record
    if not isinstance(change, TemplateChange) or change.reason is not TemplateChangeReason.ADAPTED:
        return None
    probe_id = change.adaptation_sample_ids[-1]
    if probe_id not in history.active_template.adaptation_sample_ids:
        return None
    attempts = history.get_records(Attempt)
    return next((attempt for attempt in attempts if attempt.signature_id == probe_id), None)


def _get_adaptable_probe_id(history: SignerHistory, attempt_id: UUID) -> UUID:
    """Return the signature ID of `attempt_id`, or raise unless `can_adapt_template`."""
    if not can_adapt_template(history, attempt_id):
        raise SignenrolError(
            "Only a live signature with a confirming ID check can be added to the template, "
            "only once, and not after a fraud mark or during a suspension."
        )
    return get_attempt(history, attempt_id).signature_id


def _get_adaptation_sample_ids(history: SignerHistory) -> list[UUID]:
    """Return the IDs added to the active enrolment and not undone or fraudulent, oldest first."""
    enrolment_id = history.active_template.enrolment.id
    sample_ids: list[UUID] = []
    previous_ids: tuple[UUID, ...] = ()
    for change in history.get_records(TemplateChange):
        if change.enrolment_id != enrolment_id:
            continue
        current_ids = change.adaptation_sample_ids
        if change.reason is TemplateChangeReason.ADAPTATION_UNDONE:
            removed_ids = set(previous_ids) - set(current_ids)
            sample_ids = [sample_id for sample_id in sample_ids if sample_id not in removed_ids]
        sample_ids += [sample_id for sample_id in current_ids if sample_id not in sample_ids]
        previous_ids = current_ids
    fraudulent_ids = history.fraudulent_probe_ids
    return [sample_id for sample_id in sample_ids if sample_id not in fraudulent_ids]


def _create_template_change(
    session: Session,
    transaction: SignerTransaction,
    prototypes: EntropyPrototypes,
    reason: TemplateChangeReason,
    sample_ids: Sequence[UUID],
) -> TemplateChange:
    """Return a version of the active template with the newest of `sample_ids`, reassessed."""
    version = transaction.history.active_template
    change = TemplateChange(
        created_at=session.clock(),
        reason=reason,
        enrolment_id=version.enrolment.id,
        adaptation_sample_ids=tuple(sample_ids[-MAX_ADAPTATION_SAMPLES:]),
        assessment=version.assessment,
    )
    template = build_template(
        TemplateVersion(version.enrolment, change), transaction.read_signatures, prototypes
    )
    return change.model_copy(update={"assessment": create_assessment(template)})
