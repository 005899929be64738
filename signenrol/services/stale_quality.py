"""Recomputing the quality and consistency of templates that an older algorithm assessed."""

from contextlib import suppress
from uuid import UUID

from signenrol.domain.errors import CorruptRecordError, UnknownSignerError
from signenrol.domain.history import SignerHistory
from signenrol.domain.progress import CancellationCheck, ProgressCallback, track_progress
from signenrol.domain.records import TemplateChange, TemplateChangeReason
from signenrol.domain.site import Permission
from signenrol.errors import UnusableSignatureError
from signenrol.services.adaptation import remove_fraudulent_samples
from signenrol.services.calibration import get_active_calibration
from signenrol.services.permissions import internal_step, requires_permission
from signenrol.services.session import Session
from signenrol.verifier.constants import ALGORITHM_VERSION

# Lazy: every start calls `recompute_stale_quality`, which rarely needs Numba.
lazy from signenrol.services.templates import (
    build_template,
    create_assessment,
    create_signature_reader,
)


@requires_permission(Permission.ANY_ROLE)
def recompute_stale_quality(
    session: Session,
    progress_callback: ProgressCallback | None = None,
    is_cancelled: CancellationCheck | None = None,
    max_count: int | None = None,
) -> int:
    """Reassess up to `max_count` stale templates, and return the number of signers updated."""
    stale_ids = list_stale_signer_ids(session)[:max_count]
    updated_count = 0
    for signer_id in track_progress(stale_ids, progress_callback, is_cancelled):
        with suppress(CorruptRecordError, UnknownSignerError, UnusableSignatureError):
            load_current_history(session, signer_id)
            updated_count += 1
    return updated_count


@requires_permission(Permission.ANY_ROLE)
def list_stale_signer_ids(session: Session) -> list[UUID]:
    """Return the signers whose template the current algorithm has not assessed yet."""
    # Only older versions: kiosks on two versions would otherwise keep undoing each other's work.
    return [
        summary.id
        for summary in session.store.list_signers().signers
        if summary.algorithm_version < ALGORITHM_VERSION
    ]


@internal_step
def load_current_history(session: Session, signer_id: UUID) -> SignerHistory:
    """Return the history of `signer_id`, first updating its template if that is stale."""
    history = session.store.read_history(signer_id)
    if history.has_fraudulent_sample:
        prototypes = get_active_calibration(session).calibration.prototypes
        with session.store.update_signer(signer_id) as transaction:
            remove_fraudulent_samples(session, transaction, prototypes)
        history = transaction.history
    version = history.active_template
    if version.assessment.algorithm_version >= ALGORITHM_VERSION:
        return history
    prototypes = get_active_calibration(session).calibration.prototypes
    assessment = create_assessment(
        build_template(version, create_signature_reader(session, signer_id), prototypes)
    )
    with session.store.update_signer(signer_id) as transaction:
        if transaction.history.active_template.id == version.id:
            transaction.add_record(
                TemplateChange(
                    created_at=session.clock(),
                    reason=TemplateChangeReason.QUALITY_RECOMPUTED,
                    enrolment_id=version.enrolment.id,
                    adaptation_sample_ids=version.adaptation_sample_ids,
                    assessment=assessment,
                )
            )
        return transaction.history
