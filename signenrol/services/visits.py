"""What an operator needs to know about earlier visits: of one customer, and of this kiosk."""

from dataclasses import dataclass
from typing import NamedTuple
from uuid import UUID

from signenrol.domain.records import IdCheck, Suspension
from signenrol.domain.site import Permission
from signenrol.domain.visits import Visit, find_failed_id_check, list_visits
from signenrol.services.permissions import requires_permission
from signenrol.services.session import Session

RECENT_VISIT_COUNT = 4


@dataclass(frozen=True, repr=False)
class RecentActivity:
    """A signer's latest visits, newest first, and the records that staff are warned of."""

    visits: list[Visit]
    failed_id_check: IdCheck | None
    suspension: Suspension | None
    fraudulent_attempt_count: int


class KioskVisit(NamedTuple):
    """A visit, and whose it was."""

    name: str
    customer_reference: str
    visit: Visit


@requires_permission(Permission.SERVE)
def load_recent_activity(session: Session, signer_id: UUID) -> RecentActivity:
    """Return the recent activity of the signer with `signer_id`, at any kiosk."""
    history = session.store.read_history(signer_id)
    return RecentActivity(
        list_visits(history)[:RECENT_VISIT_COUNT],
        find_failed_id_check(history),
        next(reversed(history.get_active_records(Suspension)), None),
        len(history.fraudulent_attempt_ids),
    )


@requires_permission(Permission.SERVE)
def list_todays_visits(session: Session) -> list[KioskVisit]:
    """Return the visits at this kiosk since local midnight, newest first."""
    local_time = session.clock().astimezone()
    # A naive midnight gets its own UTC offset, which differs on the day of a clock change.
    midnight = local_time.replace(hour=0, minute=0, second=0, microsecond=0, tzinfo=None)
    midnight = midnight.astimezone()
    signer_ids = [
        summary.id
        for summary in session.store.list_signers().signers
        # A signer who was only imported today has had no visit.
        if summary.last_active_at >= midnight
        and (summary.live or summary.last_active_at != summary.enrolled_at)
    ]
    kiosk_visits = [
        KioskVisit(history.label.name, history.label.customer_reference, visit)
        for history in session.store.iter_histories(signer_ids)
        for visit in list_visits(history)
        if visit.kiosk_name == session.kiosk_name and visit.ended_at >= midnight
    ]
    return sorted(kiosk_visits, key=lambda entry: entry.visit.ended_at, reverse=True)
