"""Lockouts, suspensions and fraud marks as the audit trail records them.

A restore recovers them from there if the signer's history is corrupt.
"""

from collections import defaultdict
from datetime import datetime
from uuid import UUID

from signenrol.domain.audit import AuditAction, AuditEntry
from signenrol.domain.history import SignerHistory
from signenrol.domain.records import FraudMark, Lockout, Record, Suspension

type Restriction = tuple[AuditAction, str]  # the action that adds it, and any attempt ID

CLEAR_ACTION_BY_RESTRICTION = {
    AuditAction.LOCKED: AuditAction.UNLOCKED,
    AuditAction.SUSPENDED: AuditAction.RESUMED,
    AuditAction.FRAUD_MARKED: AuditAction.FRAUD_MARK_WITHDRAWN,
}
_ADDING_ACTIONS = {
    action: pair[0] for pair in CLEAR_ACTION_BY_RESTRICTION.items() for action in pair
}
_RECOVERED_NOTE = "Recovered from the audit trail, which does not hold the reason."


def list_restrictions(history: SignerHistory) -> set[Restriction]:
    """Return the active restrictions of `history`."""
    states = {AuditAction.LOCKED: history.locked, AuditAction.SUSPENDED: history.suspended}
    return {(action, "") for action, is_active in states.items() if is_active} | {
        (AuditAction.FRAUD_MARKED, str(attempt_id)) for attempt_id in history.fraudulent_attempt_ids
    }


class AuditedRestrictions:
    """The restrictions that are active at the end of the entries applied so far."""

    def __init__(self) -> None:
        self._start_times: defaultdict[UUID, dict[Restriction, datetime]] = defaultdict(dict)

    def apply_entry(self, entry: AuditEntry) -> None:
        """Add or lift the restriction that `entry` records, if any."""
        action = _ADDING_ACTIONS.get(entry.action)
        if action is None or entry.signer_id is None:
            return
        restriction = action, entry.detail if action is AuditAction.FRAUD_MARKED else ""
        if entry.action is action:
            self._start_times[entry.signer_id][restriction] = entry.created_at
        else:
            self._start_times[entry.signer_id].pop(restriction, None)

    def add_missing_records(self, history: SignerHistory) -> SignerHistory:
        """Return `history` with a record for each active restriction that it lacks."""
        records: list[Record] = list(history.records)
        for restriction, created_at in self._start_times[history.id].items():
            if restriction not in list_restrictions(history):
                fields = {"created_at": created_at, "order": records[-1].order + 1}
                records.append(_create_record(restriction).model_copy(update=fields))
        return history.model_copy(update={"records": tuple(records)})


def _create_record(restriction: Restriction) -> Record:
    match restriction:
        case AuditAction.SUSPENDED, _:
            return Suspension(note=_RECOVERED_NOTE)
        case AuditAction.FRAUD_MARKED, attempt_id:
            return FraudMark(attempt_id=UUID(attempt_id), note=_RECOVERED_NOTE)
    return Lockout()
