"""Looking up one signer without listing the others."""

from signenrol.domain.errors import ConflictError, UnknownSignerError
from signenrol.domain.history import SignerHistory, has_conflict
from signenrol.domain.signer_row import ReviewState, SignerRow
from signenrol.domain.site import Permission
from signenrol.domain.summary import SignerSummary
from signenrol.quality.model import EntropyPrototypes
from signenrol.services.calibration import get_active_calibration
from signenrol.services.permissions import requires_permission
from signenrol.services.session import Session


def create_signer_row(summary: SignerSummary, prototypes: EntropyPrototypes) -> SignerRow:
    """Return the row for `summary`, with its category recomputed under `prototypes`."""
    category = prototypes.classify_entropy(summary.entropy)
    effective_category = category
    if summary.effective_category is not summary.category:
        # A downgrade at enrolment, such as for slow signing, still applies under new prototypes.
        effective_category = max(category, summary.effective_category, key=prototypes.get_prototype)
    return SignerRow(
        id=summary.id,
        customer_reference=summary.customer_reference,
        name=summary.name,
        language=summary.language,
        left_handed=summary.left_handed,
        category=category,
        effective_category=effective_category,
        provisional=summary.provisional,
        entropy=summary.entropy,
        complexity=summary.complexity,
        variability=summary.variability,
        enrolled_at=summary.enrolled_at,
        last_active_at=summary.last_active_at,
        has_outlier=summary.has_outlier,
        consecutive_rejections=summary.consecutive_rejections,
        total_rejections=summary.total_rejections,
        locked=summary.locked,
        suspended=summary.suspended,
        has_failed_id_check=summary.has_failed_id_check,
        review_state=ReviewState(summary.verdict) if summary.verdict else ReviewState.NOT_REVIEWED,
        has_conflict=summary.has_conflict,
        retired=summary.retired,
        has_inconsistent_template=summary.has_inconsistent_template,
    )


@requires_permission(Permission.ANY_ROLE)
def load_signer_row(session: Session, history: SignerHistory) -> SignerRow:
    """Return the row for `history`, with its current conflict status and category."""
    is_conflicted = not history.retired and has_conflict(
        session.store.find_by_customer_reference(history.customer_reference)
    )
    summary = SignerSummary.from_history(history)._replace(has_conflict=is_conflicted)
    return create_signer_row(summary, get_active_calibration(session).calibration.prototypes)


@requires_permission(Permission.ANY_ROLE)
def find_histories(session: Session, customer_reference: str) -> list[SignerHistory]:
    """Return the histories with `customer_reference`, oldest first and retired ones last.

    Raise `UnknownSignerError` if there is none.
    """
    histories = session.store.find_by_customer_reference(customer_reference)
    if not histories:
        raise UnknownSignerError(f"Nobody is enrolled as {customer_reference}.")
    return sorted(histories, key=lambda history: (history.retired, history.first_enrolled_at))


@requires_permission(Permission.ANY_ROLE)
def find_signer(session: Session, customer_reference: str) -> SignerRow:
    """Return the signer with `customer_reference`, or raise `ConflictError` if it is ambiguous."""
    signer = load_signer_row(session, find_histories(session, customer_reference)[0])
    if signer.has_conflict:
        raise ConflictError
    return signer
