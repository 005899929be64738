"""The commands that show who did what: `stats` and `audit`."""

from dataclasses import asdict
from datetime import datetime
from pathlib import Path
from typing import Annotated

import typer

from signenrol.cli.session import AccountOption, JsonOption, StoreOption, open_session
from signenrol.cli.terminal import (
    format_count,
    format_local_time,
    print_json,
    print_line,
    print_table,
    show_progress_bar,
)
from signenrol.files import OutputKind, check_overwrite
lazy from signenrol.domain.activity import ActivityCount, ActivityGroup, Proportion
lazy from signenrol.domain.period import Period
lazy from signenrol.domain.rates import format_proportion
lazy from signenrol.services.activity import load_activity
lazy from signenrol.services.audit import AuditFilter, export_audit_trail, read_audit_rows
lazy from signenrol.services.signers import find_signer

SinceOption = Annotated[
    datetime | None,
    typer.Option(formats=["%Y-%m-%d"], metavar="YYYY-MM-DD", help="The first day to include."),
]
UntilOption = Annotated[
    datetime | None,
    typer.Option(formats=["%Y-%m-%d"], metavar="YYYY-MM-DD", help="The last day to include."),
]


def run_stats(
    since: SinceOption = None,
    until: UntilOption = None,
    as_json: JsonOption = False,
    store: StoreOption = None,
    account: AccountOption = None,
) -> None:
    """Count visits by day, kiosk, operator and category."""
    period = _create_period(since, until)
    with open_session(store, account) as session, show_progress_bar("Reading") as report_progress:
        total_activity, groups_by_grouping = load_activity(session, period, report_progress)
    if as_json:
        groups_json = {
            f"by_{grouping}": [
                {
                    grouping: group.name,
                    **_serialise_group(group),
                    "unusual": group.is_unusual(total_activity),
                }
                for group in groups
            ]
            for grouping, groups in groups_by_grouping.items()
        }
        print_json({"total": _serialise_group(total_activity), **groups_json})
        return
    header = ("Enrolments", "Visits", "First-try matches", "Rejections", "ID checks", "Locks")
    print_table(("", *header), [("All", *_format_group(total_activity))])
    for grouping, groups in groups_by_grouping.items():
        print_line()
        rows = [
            (
                group.name,
                *_format_group(group),
                "unusual" if group.is_unusual(total_activity) else "",
            )
            for group in groups
        ]
        print_table((grouping.capitalize(), *header, ""), rows)
    print_line()
    print_line("Rates are per visit, with 95% intervals.")


def _format_group(group: ActivityGroup) -> tuple[object, ...]:
    return (
        group.counts[ActivityCount.ENROLMENTS],
        group.counts[ActivityCount.VISITS],
        format_proportion(group.first_try_matches),
        group.counts[ActivityCount.REJECTIONS],
        format_proportion(group.id_checks),
        group.counts[ActivityCount.LOCKS],
    )


def _serialise_group(group: ActivityGroup) -> dict[str, object]:
    return {count.value: group.counts[count] for count in ActivityCount} | {
        "first_try_match_rate": _serialise_proportion(group.first_try_matches),
        "id_check_rate": _serialise_proportion(group.id_checks),
    }


def _serialise_proportion(proportion: Proportion) -> dict[str, float] | None:
    if proportion.rate is None:
        return None
    lower_bound, upper_bound = proportion.interval
    return {"value": proportion.rate, "low": lower_bound, "high": upper_bound}


def run_audit(
    customer_reference: Annotated[
        str | None, typer.Argument(metavar="REF", help="Show only this signer.")
    ] = None,
    since: SinceOption = None,
    until: UntilOption = None,
    by: Annotated[
        str | None, typer.Option(metavar="ACCOUNT", help="Show only this account's entries.")
    ] = None,
    kiosk: Annotated[
        str | None, typer.Option(metavar="NAME", help="Show only this kiosk's entries.")
    ] = None,
    limit: Annotated[int, typer.Option(metavar="N", min=1, help="How many lines to show.")] = 50,
    csv: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write every line to this file instead.")
    ] = None,
    as_json: JsonOption = False,
    store: StoreOption = None,
    account: AccountOption = None,
) -> None:
    """Show who did what, newest first."""
    check_overwrite(csv, OutputKind.AUDIT_TRAIL)
    audit_filter = AuditFilter(_create_period(since, until), by, kiosk)
    with open_session(store, account) as session:
        signer_id = (
            find_signer(session, customer_reference).id if customer_reference is not None else None
        )
        if csv:
            entry_count = export_audit_trail(session, csv, signer_id, audit_filter)
            print_line(f"Wrote {format_count(entry_count, 'audit line')} to {csv}.")
            return
        entries = read_audit_rows(
            session, signer_id=signer_id, audit_filter=audit_filter, limit=limit
        )
    if as_json:
        print_json([asdict(entry) for entry in entries])
    else:
        rows = (
            (
                entry.number,
                entry.at and format_local_time(entry.at),
                entry.account,
                entry.kiosk,
                entry.action,
                entry.signer_id,
                entry.detail,
            )
            for entry in entries
        )
        print_table(("Number", "Time", "Account", "Kiosk", "Action", "Signer", "Detail"), rows)


def _create_period(since: datetime | None, until: datetime | None) -> Period:
    return Period(since.date() if since else None, until.date() if until else None)
