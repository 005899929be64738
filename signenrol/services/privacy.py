"""Erasing a person everywhere, or removing them from this store only."""

from uuid import UUID

from signenrol.domain.errors import CorruptRecordError
from signenrol.domain.reports import ErasureReport
from signenrol.domain.site import Permission
from signenrol.services.permissions import requires_permission
from signenrol.services.session import Session
from signenrol.services.signer_index import clear_signer_index_cache
from signenrol.services.signers import find_histories, load_signer_row
from signenrol.store import erasure


@requires_permission(Permission.ADMINISTER)
def erase_by_customer_reference(session: Session, customer_reference: str) -> ErasureReport:
    """Erase every signer with `customer_reference`, even corrupt ones, and return the report."""
    clear_signer_index_cache(session)
    return erasure.erase_by_customer_reference(session.store, customer_reference)


@requires_permission(Permission.ADMINISTER)
def erase_signer(session: Session, signer_id: UUID) -> ErasureReport:
    """Erase the signer with `signer_id` and their retired duplicates, and return the report.

    The other signer in an unresolved conflict is kept.
    """
    clear_signer_index_cache(session)
    try:
        signer = load_signer_row(session, session.store.read_history(signer_id))
    except CorruptRecordError:
        return erasure.erase_signer(session.store, signer_id)
    if signer.has_conflict or signer.retired:
        return erasure.erase_signer(session.store, signer_id)
    return erasure.erase_by_customer_reference(session.store, signer.customer_reference)


@requires_permission(Permission.ADMINISTER)
def remove_from_store(session: Session, customer_reference: str) -> ErasureReport:
    """Destroy this store's copy of every signer with `customer_reference`; return the report.

    Unlike an erasure, it reaches no other store, and a later import can bring the signers back.
    """
    signer_ids = [history.id for history in find_histories(session, customer_reference)]
    clear_signer_index_cache(session)
    return erasure.remove_signers(session.store, signer_ids)
