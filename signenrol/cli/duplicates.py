"""The `duplicates` command, and the note on duplicates that follows an enrolment."""

from typing import Annotated
from uuid import UUID

import typer

from signenrol.cli.session import AccountOption, JsonOption, StoreOption, open_session
from signenrol.cli.terminal import (
    print_json,
    print_line,
    print_table,
    print_warning,
    show_progress_bar,
)
from signenrol.domain.scores import format_score
lazy from signenrol.domain.site import Permission
lazy from signenrol.errors import SignenrolError
lazy from signenrol.services.duplicate_search import search_duplicates
lazy from signenrol.services.duplicates import dismiss_duplicate, list_duplicates
lazy from signenrol.services.session import Session
lazy from signenrol.services.signers import find_signer

_MAX_SEARCHED_SIGNER_COUNT = 20  # so that a large import does not delay the next enrolment


def run_duplicates(
    rescan: Annotated[
        bool, typer.Option("--rescan", help="Search every signer again, not only the new ones.")
    ] = False,
    dismiss: Annotated[
        tuple[str, str] | None,
        typer.Option(metavar="REF REF", help="Never list this pair again."),
    ] = None,
    as_json: JsonOption = False,
    store: StoreOption = None,
    account: AccountOption = None,
) -> None:
    """List pairs of signers who appear to have one signature, the most similar first.

    An interrupted search resumes the next time.
    """
    with open_session(store, account) as session:
        session.require_permission(Permission.REVIEW)
        with show_progress_bar("Searching") as progress_callback:
            search_duplicates(session, progress_callback, rescan=rescan)
        if dismiss:
            dismiss_duplicate(
                session,
                *(find_signer(session, customer_reference).id for customer_reference in dismiss),
            )
            print_warning(f"Dismissed the pair {dismiss[0]} and {dismiss[1]}.")
        rows = list_duplicates(session)
    if as_json:
        print_json(
            [
                {
                    "references": [first.customer_reference, second.customer_reference],
                    "score": pair.score,
                }
                for pair, first, second in rows
            ]
        )
    elif rows:
        print_table(
            ("Score", "Reference", "Name", "Reference", "Name"),
            (
                (
                    format_score(pair.score),
                    first_signer.customer_reference,
                    first_signer.name,
                    second_signer.customer_reference,
                    second_signer.name,
                )
                for pair, first_signer, second_signer in rows
            ),
        )
    else:
        print_line("No possible duplicates.")


def report_new_duplicates(session: Session, signer_id: UUID) -> None:
    """Search the latest enrolments, and tell a supervisor of any duplicate of `signer_id`."""
    try:
        search_duplicates(session, max_count=_MAX_SEARCHED_SIGNER_COUNT)
        rows = list_duplicates(session) if session.has_permission(Permission.REVIEW) else []
    except SignenrolError as error:  # the enrolment is saved, so the command has succeeded
        print_warning(f"The search for duplicates did not run. {error}")
        return
    for pair, first_signer, second_signer in rows:
        if signer_id in pair.key:
            other_signer = first_signer if second_signer.id == signer_id else second_signer
            print_warning(
                "For the supervisor: this signature resembles that of "
                f"{other_signer.customer_reference} (score {format_score(pair.score)}); "
                "see `signenrol duplicates`."
            )
