"""Commands that show and erase the site study. Volunteers sign in the window."""

from typing import Annotated

import typer

from signenrol.cli.session import (
    AccountOption,
    JsonOption,
    StoreOption,
    YesOption,
    forward_global_options,
    open_session,
)
from signenrol.cli.terminal import (
    format_count,
    print_json,
    print_line,
    print_table,
    print_warning,
    require_confirmation,
)
lazy from signenrol.domain.site import Permission
lazy from signenrol.domain.study import StudyStage
lazy from signenrol.services.study import erase_study_data, find_volunteer, get_study_progress

app = typer.Typer(rich_markup_mode=None)


@app.callback(invoke_without_command=True)
def run_study(
    context: typer.Context,
    margin: Annotated[
        float,
        typer.Option(
            metavar="POINTS",
            help="Half the width of the 95% interval of false accepts, in percentage points.",
        ),
    ] = 2.0,
    as_json: JsonOption = False,
    store: StoreOption = None,
    account: AccountOption = None,
) -> None:
    """Show the site study's volunteers, and how many more it needs."""
    if context.invoked_subcommand:
        forward_global_options(context, store, account)
        return
    with open_session(store, account) as session:
        progress = get_study_progress(session, margin / 100)
    volunteers = [
        {
            "name": row.volunteer.name,
            "first_day": len(row.volunteer.get_samples(StudyStage.FIRST_DAY)),
            "second_day": len(row.volunteer.get_samples(StudyStage.SECOND_DAY)),
            "forgeries_written": len(row.volunteer.get_samples(StudyStage.FORGERY)),
            "forgeries_received": row.received_forgery_count,
        }
        for row in progress.rows
    ]
    if as_json:
        counts = {"complete": progress.complete_count, "missing": progress.missing_count}
        print_json({"volunteers": volunteers, **counts})
        return
    if volunteers:
        header = ("Volunteer", "First day", "Second day", "Imitations written", "Imitated")
        print_table(header, (list(volunteer.values()) for volunteer in volunteers))
    print_line(
        f"{format_count(progress.complete_count, 'volunteer')} complete. False accepts to within "
        f"±{margin:g} points take about {progress.required_count:,}: "
        f"{progress.missing_count:,} more."
    )


@app.command("erase")
def run_study_erase(
    name: Annotated[str | None, typer.Argument(metavar="[NAME]", help="The volunteer.")] = None,
    erase_all: Annotated[bool, typer.Option("--all", help="Erase the whole study.")] = False,
    yes: YesOption = False,
    store: StoreOption = None,
    account: AccountOption = None,
) -> None:
    """Erase a volunteer, with what they wrote and the imitations of their signature."""
    if erase_all == (name is not None):
        raise typer.BadParameter("give either NAME or --all.")
    with open_session(store, account) as session:
        session.require_permission(Permission.ADMINISTER)
        volunteer = None if name is None else find_volunteer(session, name)
        subject = volunteer.name if volunteer else "the whole study"
        require_confirmation(yes, f"Erase {subject} for good?")
        failed_paths = erase_study_data(session, volunteer.id if volunteer else None)
    for path in failed_paths:
        print_warning(f"The snapshot {path} could not be changed; delete it.")
    print_line(f"Erased {subject}. Earlier backups still hold the data.")
