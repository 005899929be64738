"""Commands on enrolled signers: verification, listing, unlocking and personal data."""

from pathlib import Path
from typing import Annotated

import typer

from signenrol.cli.files import add_read_options
from signenrol.cli.session import (
    AccountOption,
    CustomerReferenceArgument,
    JsonOption,
    StoreOption,
    YesOption,
    open_session,
)
from signenrol.cli.terminal import (
    format_count,
    print_json,
    print_line,
    print_table,
    print_warning,
    require_confirmation,
    show_progress_bar,
)
from signenrol.domain.scores import format_score
from signenrol.domain.signer_row import SignerRow, WorkList
from signenrol.files import OutputKind, check_overwrite
from signenrol.formats.options import ReadOptions
lazy from signenrol.domain.site import Permission
lazy from signenrol.formats.reading import read_timed
lazy from signenrol.services.file_verification import verify_file
lazy from signenrol.services.manual_checks import unlock_signer
lazy from signenrol.services.personal_copy import export_personal_data
lazy from signenrol.services.privacy import erase_by_customer_reference, remove_from_store
lazy from signenrol.services.signer_index import load_signer_index
lazy from signenrol.services.signers import find_signer
lazy from signenrol.services.stale_quality import recompute_stale_quality

EXIT_REJECTED = 1

# The keys of `list --json` that differ from the field names of `SignerRow`.
_JSON_KEYS = {
    "customer_reference": "reference",
    "effective_category": "standing",
    "has_outlier": "odd_sample",
    "consecutive_rejections": "refusals",
    "total_rejections": "total_refusals",
    "review_state": "review",
    "has_conflict": "conflict",
    "retired": "set_aside",
    "has_inconsistent_template": "inconsistent",
    "has_failed_id_check": "failed_id_check",
}


@add_read_options
def run_verify(
    customer_reference: CustomerReferenceArgument,
    file: Annotated[Path, typer.Argument(metavar="FILE", help="The signature in question.")],
    as_json: JsonOption = False,
    store: StoreOption = None,
    account: AccountOption = None,
    *,
    options: ReadOptions,
) -> None:
    """Compare a signature file with a signer's template.

    Exit status 0 means accepted, 1 not accepted and 2 an error. The comparison is recorded as that
    of a file, and never counts as a live attempt. An operator gets no score, and five rejected
    files for each signer a day.
    """
    probe = read_timed(file, options)
    with open_session(store, account) as session:
        decision = verify_file(session, customer_reference, probe)
    attempt = decision.attempt
    if as_json and attempt:
        json_fields = {"id", "accepted", "score", "threshold", "level", "cause", "reason"}
        print_json(attempt.model_dump(include=json_fields))
    elif as_json:
        print_json(
            {"id": decision.attempt_id, "level": decision.level, "accepted": decision.accepted}
        )
    else:
        reason = f" {attempt.reason}" if attempt else ""
        print_line("Accepted." if decision.accepted else f"Not accepted.{reason}")
        if attempt:
            score, threshold = format_score(attempt.score), format_score(attempt.threshold)
            print_line(f"Score {score}; the {attempt.level} threshold is {threshold}.")
        print_line(f"Recorded as attempt {decision.attempt_id}.")
    if not decision.accepted:
        raise typer.Exit(EXIT_REJECTED)


def run_list(
    search: Annotated[
        str,
        typer.Argument(metavar="TEXT", help="Part of a name or reference, or a transaction ID."),
    ] = "",
    only: Annotated[WorkList | None, typer.Option(help="Show one work list.")] = None,
    as_json: JsonOption = False,
    store: StoreOption = None,
    account: AccountOption = None,
) -> None:
    """List the enrolled signers."""
    with open_session(store, account) as session:
        if only is WorkList.INCONSISTENT_TEMPLATE:  # an unchecked template would be missing
            with show_progress_bar("Checking templates") as progress_callback:
                recompute_stale_quality(session, progress_callback)
        signer_index = load_signer_index(session)
    rows = signer_index.search_rows_and_transactions(search, only)
    if as_json:
        keys = [_JSON_KEYS.get(name, name) for name in SignerRow._fields]
        print_json([dict(zip(keys, row, strict=True)) for row in rows])
    elif rows:
        header = ("Reference", "Name", "Category", "Entropy (bit/s)", "Enrolled", "Notes")
        print_table(header, map(_format_signer_row, rows))
    else:
        print_line("No signer matches." if len(signer_index) else "Nobody is enrolled yet.")
    if signer_index.corrupt_count:
        corrupt_count_text = format_count(signer_index.corrupt_count, "damaged signer")
        print_warning(f"Left out {corrupt_count_text}; run `signenrol check`.")


def _format_signer_row(row: SignerRow) -> tuple[str, ...]:
    """Return the table cells of `row`."""
    notes = {
        "provisional": row.provisional,
        "locked": row.locked,
        "suspended": row.suspended,
        "conflict": row.has_conflict,
        "accepts nobody": row.has_inconsistent_template,
        "set aside": row.retired,
    }
    return (
        row.customer_reference,
        row.name,
        row.category,
        f"{row.entropy:.2f}",
        f"{row.enrolled_at.astimezone():%Y-%m-%d}",
        ", ".join(note for note, applies in notes.items() if applies),
    )


def run_unlock(
    customer_reference: CustomerReferenceArgument,
    store: StoreOption = None,
    account: AccountOption = None,
) -> None:
    """Let a locked signer try again."""
    with open_session(store, account) as session:
        unlock_signer(session, find_signer(session, customer_reference).id)
    print_line(f"Unlocked {customer_reference}.")


def run_erase(
    customer_reference: CustomerReferenceArgument,
    this_store_only: Annotated[
        bool,
        typer.Option("--this-store-only", help="Remove only this store's copy, as after a review."),
    ] = False,
    yes: YesOption = False,
    store: StoreOption = None,
    account: AccountOption = None,
) -> None:
    """Erase a person's signatures, attempts and name permanently.

    The erasure travels in every later bundle, and erases them wherever that is imported.
    """
    if this_store_only:
        erase_signers, verbs = remove_from_store, ("Remove", "Removed")
        scope_text = "from this store only; other stores keep them"
    else:
        erase_signers, verbs = erase_by_customer_reference, ("Erase", "Erased")
        scope_text = "here, and at every store that imports a later bundle from here"
    with open_session(store, account) as session:
        session.require_permission(Permission.ADMINISTER)
        require_confirmation(
            yes, f"{verbs[0]} {customer_reference} {scope_text}? This cannot be undone."
        )
        erasure = erase_signers(session, customer_reference)
    print_line(f"{verbs[1]} {customer_reference} {scope_text}.")
    for warning in erasure.warnings:
        print_line(warning)


def run_personal_copy(
    customer_reference: CustomerReferenceArgument,
    file: Annotated[Path, typer.Argument(metavar="FILE", help="The .zip file to write.")],
    store: StoreOption = None,
    account: AccountOption = None,
) -> None:
    """Write a person a copy of their data, unencrypted."""
    check_overwrite(file, OutputKind.PERSONAL_COPY)
    with open_session(store, account) as session:
        review_path = export_personal_data(
            session, find_signer(session, customer_reference).id, file
        )
    print_line(f"Wrote {file}. It is not encrypted: hand it over, then delete it.")
    print_line(
        f"Staff notes, scores and causes are in {review_path}: review it before it goes too."
    )
