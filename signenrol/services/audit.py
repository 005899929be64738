"""Reading and exporting the audit trail. The store writes it in the transaction of each change."""

import sys
from collections.abc import Iterator
from dataclasses import astuple, dataclass, fields
from datetime import datetime
from itertools import islice
from pathlib import Path
from uuid import UUID

from signenrol.domain.audit import AuditAction
from signenrol.domain.period import ALL_TIME, Period
from signenrol.domain.site import Permission
from signenrol.domain.values import normalise_label
from signenrol.formats.spreadsheet import write_csv
from signenrol.services.permissions import requires_permission
from signenrol.services.session import Session

_PAGE_SIZE = 1000  # entries per read, so that the newest rows of a long trail load quickly


@dataclass(frozen=True)
class AuditRow:
    """An audit entry for display. A corrupt entry has only `number` and the default `detail`.

    The field names are the columns of the CSV export and the keys of `audit --json`.
    """

    number: int
    at: datetime | None = None
    account: str = ""
    action: AuditAction | None = None
    signer_id: UUID | None = None
    detail: str = "This entry is missing or has been altered."
    kiosk: str = ""  # empty in entries of the first release


@dataclass(frozen=True)
class AuditFilter:
    """Selects entries by date, account and kiosk. `None` selects any name; case is ignored."""

    period: Period = ALL_TIME
    account_name: str | None = None
    kiosk_name: str | None = None

    def matches_row(self, row: AuditRow) -> bool:
        """Return whether the intact `row` is selected."""
        names = (self.account_name, row.account), (self.kiosk_name, row.kiosk)
        return bool(row.at and self.period.contains(row.at)) and all(
            expected is None or normalise_label(expected) == normalise_label(actual)
            for expected, actual in names
        )


_NO_FILTER = AuditFilter()


@requires_permission(Permission.REVIEW)
def read_audit_rows(
    session: Session,
    *,
    signer_id: UUID | None = None,
    action: AuditAction | None = None,
    audit_filter: AuditFilter = _NO_FILTER,
    before: int | None = None,
    limit: int | None = 500,
) -> list[AuditRow]:
    """Return up to `limit` rows numbered below `before`, newest first.

    Corrupt entries pass every filter, since their content is unknown.
    """
    matching_rows = (
        row
        for row in _iter_audit_rows(session, before)
        if row.action is None
        or (
            signer_id in (None, row.signer_id)
            and action in (None, row.action)
            and audit_filter.matches_row(row)
        )
    )
    return list(islice(matching_rows, limit and min(limit, sys.maxsize)))


@requires_permission(Permission.REVIEW)
def list_audit_sources(session: Session) -> tuple[list[str], list[str]]:
    """Return the sorted names of the accounts, and of the kiosks, that are in the audit trail."""
    sources = {(row.account, row.kiosk) for row in _iter_audit_rows(session, None)}
    account_names = {account_name for account_name, _ in sources if account_name}
    kiosk_names = {kiosk_name for _, kiosk_name in sources if kiosk_name}
    return sorted(account_names, key=str.casefold), sorted(kiosk_names, key=str.casefold)


def _iter_audit_rows(session: Session, before: int | None) -> Iterator[AuditRow]:
    """Yield the rows numbered below `before`, newest first, reading one page at a time."""
    account_names = {None: "recovery code"} | {
        account.id: account.name for account in session.store.read_site().accounts
    }
    while any(trail := session.store.read_audit_trail(_PAGE_SIZE, before)):
        rows = [AuditRow(number) for number in trail.corrupt_numbers] + [
            AuditRow(
                entry.number,
                entry.created_at,
                account_names.get(entry.account_id, str(entry.account_id)),
                entry.action,
                entry.signer_id,
                entry.detail,
                entry.kiosk_name or "",
            )
            for entry in trail.entries
        ]
        rows.sort(key=lambda row: -row.number)
        yield from rows
        before = rows[-1].number


@requires_permission(Permission.REVIEW)
def export_audit_trail(
    session: Session,
    path: Path,
    signer_id: UUID | None = None,
    audit_filter: AuditFilter = _NO_FILTER,
) -> int:
    """Write the audit trail to `path` as CSV, oldest first, and return the row count."""
    session.require_export_allowed(path)
    session.store.log_action(AuditAction.EXPORTED, signer_id, "audit trail")
    rows = read_audit_rows(session, signer_id=signer_id, audit_filter=audit_filter, limit=None)
    write_csv(path, [field.name for field in fields(AuditRow)], map(astuple, reversed(rows)))
    return len(rows)
