"""The overview of activity across signers, kiosks and operators."""

from signenrol.domain.activity import ActivityReport, summarise_activity
from signenrol.domain.period import ALL_TIME, Period
from signenrol.domain.progress import ProgressCallback
from signenrol.domain.site import Permission
from signenrol.services.permissions import requires_permission
from signenrol.services.session import Session


@requires_permission(Permission.REVIEW)
def load_activity(
    session: Session, period: Period = ALL_TIME, progress_callback: ProgressCallback | None = None
) -> ActivityReport:
    """Return the activity in `period` of the signers who are in the store and readable."""
    since_first_day = Period(period.first_day)
    signer_ids = [
        summary.id
        for summary in session.store.list_signers().signers
        if since_first_day.contains(summary.last_active_at)
    ]
    return summarise_activity(session.store.iter_histories(signer_ids, progress_callback), period)
