"""Visits to the counter. None is stored: they are derived from a signer's records."""

from datetime import datetime, timedelta
from enum import Enum, auto
from typing import NamedTuple
from uuid import UUID

from signenrol.domain.history import SignerHistory
from signenrol.domain.records import Attempt, Enrolment, IdCheck

_MAX_RETRY_INTERVAL = timedelta(minutes=10)  # from a rejection to the next record of its visit

type _VisitRecord = Attempt | IdCheck | Enrolment


class VisitHistoryStatus(Enum):
    """How a past visit is shown to staff. A receipt states a `VisitOutcome` instead."""

    MATCHED = auto()
    NOT_MATCHED = auto()
    ID_CONFIRMED = auto()
    ID_NOT_CONFIRMED = auto()
    ENROLLED = auto()
    FRAUD = auto()  # a supervisor has since marked one of its attempts


class Visit(NamedTuple):
    """The result of one visit. It has no score or signature, so an operator may see it."""

    ended_at: datetime
    outcome: VisitHistoryStatus
    attempt_count: int
    account_name: str
    kiosk_name: str | None


def list_visits(history: SignerHistory) -> list[Visit]:
    """Return the visits in `history`, newest first."""
    fraudulent_ids = history.fraudulent_attempt_ids
    groups = group_visit_records(history)
    return [_create_visit(records, fraudulent_ids) for records in reversed(groups)]


def group_visit_records(history: SignerHistory) -> list[list[_VisitRecord]]:
    """Return the records of each visit, oldest first. Records made from files are not visits."""
    file_enrolment_check_ids = {
        enrolment.id_check_id for enrolment in history.get_records(Enrolment) if not enrolment.live
    }
    groups: list[list[_VisitRecord]] = []
    for record in history.records:
        if not isinstance(record, Attempt | IdCheck | Enrolment):
            continue
        if (
            record.id in file_enrolment_check_ids
            if isinstance(record, IdCheck)
            else not record.live
        ):
            continue
        if groups and _is_same_visit(groups[-1][-1], record):
            groups[-1].append(record)
        else:
            groups.append([record])
    return groups


def find_failed_id_check(history: SignerHistory) -> IdCheck | None:
    """Return the latest ID check if it did not confirm the signer, or `None`."""
    id_checks = history.get_records(IdCheck)
    return id_checks[-1] if id_checks and not id_checks[-1].confirmed else None


def _is_same_visit(previous: _VisitRecord, record: _VisitRecord) -> bool:
    """Return whether `record` names `previous`, or soon follows its rejection at the same kiosk."""
    if isinstance(record, Enrolment):
        return record.id_check_id == previous.id
    if isinstance(record, IdCheck) and record.attempt_id == previous.id:
        return True
    return (
        isinstance(previous, Attempt)
        and not previous.accepted
        and (previous.created_by.id, previous.kiosk_name)
        == (record.created_by.id, record.kiosk_name)
        and abs(record.created_at - previous.created_at) <= _MAX_RETRY_INTERVAL
    )


def _create_visit(records: list[_VisitRecord], fraudulent_ids: set[UUID]) -> Visit:
    match last_record := records[-1]:
        case Attempt():
            status = (
                VisitHistoryStatus.MATCHED
                if last_record.accepted
                else VisitHistoryStatus.NOT_MATCHED
            )
        case IdCheck():
            status = (
                VisitHistoryStatus.ID_CONFIRMED
                if last_record.confirmed
                else VisitHistoryStatus.ID_NOT_CONFIRMED
            )
        case Enrolment():
            status = VisitHistoryStatus.ENROLLED
    if any(record.id in fraudulent_ids for record in records):
        status = VisitHistoryStatus.FRAUD
    attempt_count = sum(isinstance(record, Attempt) for record in records)
    return Visit(
        last_record.created_at,
        status,
        attempt_count,
        last_record.created_by.name,
        last_record.kiosk_name,
    )
