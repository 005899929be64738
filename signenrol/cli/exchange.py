"""Commands that transfer signers between stores and resolve conflicts."""

from collections import Counter
from pathlib import Path
from typing import Annotated

import typer

from signenrol.cli.session import (
    FILE_PASSPHRASE_VARIABLE,
    AccountOption,
    CustomerReferenceArgument,
    StoreOption,
    YesOption,
    open_session,
    read_file_passphrase,
    read_secret,
)
from signenrol.cli.terminal import (
    format_count,
    format_local_time,
    is_interactive,
    print_line,
    print_table,
    require_confirmation,
)
from signenrol.domain.signer_row import WorkList
from signenrol.errors import SignenrolError
lazy from signenrol.domain.scores import format_score
lazy from signenrol.domain.site import Permission
lazy from signenrol.services.duplicates import score_conflict
lazy from signenrol.services.exchange import (
    EnrolmentConflict,
    ImportStatus,
    apply_import,
    export_signers,
    get_conflict,
    preview_import,
    resolve_conflict,
)
lazy from signenrol.services.session import Session
lazy from signenrol.services.signer_index import load_signer_index
lazy from signenrol.services.signers import find_histories
lazy from signenrol.services.stale_quality import list_stale_signer_ids, recompute_stale_quality

_MAX_CHECKED_TEMPLATE_COUNT = 100  # a few seconds; a large import must not wait for every template

BundleArgument = Annotated[
    Path, typer.Argument(metavar="FILE", help="The bundle, such as monday.signenrol-bundle.")
]


def run_export(
    file: BundleArgument,
    customer_references: Annotated[
        list[str] | None, typer.Argument(metavar="REF", help="Default: everyone.")
    ] = None,
    force: Annotated[bool, typer.Option("--force", help="Replace an existing bundle.")] = False,
    store: StoreOption = None,
    account: AccountOption = None,
) -> None:
    """Write signers to one encrypted bundle.

    In a script, the bundle's passphrase is SIGNENROL_FILE_PASSPHRASE.
    """
    with open_session(store, account) as session:
        session.require_permission(Permission.REVIEW)
        signer_ids = [
            signer.id
            for customer_reference in customer_references or ()
            for signer in find_histories(session, customer_reference)
        ]
        passphrase = read_secret(
            "Passphrase for the bundle", FILE_PASSPHRASE_VARIABLE, confirm=True
        )
        signer_count = export_signers(session, signer_ids or None, file, passphrase, replace=force)
    print_line(f"Exported {format_count(signer_count, 'signer')} to {file}.")


def run_import(
    file: BundleArgument,
    preview: Annotated[
        bool, typer.Option("--preview", help="Only show what would change.")
    ] = False,
    yes: YesOption = False,
    store: StoreOption = None,
    account: AccountOption = None,
) -> None:
    """Merge a bundle into the store.

    In a script, a bundle that erases or renames anybody here, changes a template or lifts a lock
    needs --yes.
    """
    with open_session(store, account) as session:
        session.require_permission(Permission.REVIEW)
        import_preview = preview_import(
            session, file, read_file_passphrase("The bundle's passphrase")
        )
        change_rows = [
            (
                entry.customer_reference,
                entry.name,
                ", ".join((entry.status, *entry.changes)),
                ", ".join(entry.kiosk_names),
            )
            for entry in import_preview.entries
            if entry.status is not ImportStatus.UNCHANGED
        ] + [
            (row.customer_reference, row.name, "to be erased", "")
            for row in import_preview.erased_signers
        ]
        if change_rows:
            print_table(("Reference", "Name", "Change", "Kiosk"), change_rows)
        change_counts = [
            f"{count:,} {status}"
            for status in ImportStatus
            if (count := import_preview.count_entries(status))
        ]
        if erased_count := len(import_preview.erased_signers):
            change_counts.append(f"{erased_count:,} to be erased here")
        counts_by_change = Counter(
            change for entry in import_preview.entries for change in entry.changes
        )
        change_counts += [f"{count:,} {change}" for change, count in counts_by_change.items()]
        print_line(f"In the bundle: {', '.join(change_counts) or 'no signers'}.")
        if preview:
            return
        if import_preview.needs_confirmation or (change_rows and is_interactive()):
            require_confirmation(yes, "Import the bundle?")
        apply_import(session, import_preview)
        print_line("Imported.")
        _check_templates(session)
    if import_preview.count_entries(ImportStatus.CONFLICT):
        print_line("Resolve each conflict with `signenrol resolve REF`.")


def _check_templates(session: Session) -> None:
    """Check templates from earlier releases, and print how many fail or remain unchecked."""
    recompute_stale_quality(session, max_count=_MAX_CHECKED_TEMPLATE_COUNT)
    command = f"`signenrol list --only {WorkList.INCONSISTENT_TEMPLATE}`"
    if failed_count := load_signer_index(session).count_rows(WorkList.INCONSISTENT_TEMPLATE):
        print_line(
            f"Templates that mix several signatures, and so accept nobody: {failed_count:,}. "
            f"{command} names them."
        )
    if unchecked_count := len(list_stale_signer_ids(session)):
        print_line(
            f"Templates that will be checked before their first use: {unchecked_count:,}. "
            f"{command} checks them now."
        )


def run_resolve(
    customer_reference: CustomerReferenceArgument,
    keep: Annotated[
        int | None, typer.Option(metavar="NUMBER", min=1, help="The enrolment to keep in force.")
    ] = None,
    store: StoreOption = None,
    account: AccountOption = None,
) -> None:
    """Choose between enrolments of one person at two kiosks.

    Without --keep, list them. The others stay on record.
    """
    with open_session(store, account) as session:
        conflict = get_conflict(session, customer_reference)
        if keep is None:
            _print_candidates(conflict)
            for (first_number, second_number), pair_score in score_conflict(
                session, conflict
            ).items():
                print_line(
                    f"Score between {first_number} and {second_number}: "
                    f"{format_score(pair_score.score)} "
                    f"(up to {format_score(pair_score.limit)} is one signature)."
                )
        elif keep > len(conflict.candidates):
            raise SignenrolError(
                f"{customer_reference} has only {len(conflict.candidates)} enrolments."
            )
        else:
            resolve_conflict(session, conflict, conflict.candidates[keep - 1])
            print_line(f"Enrolment {keep} of {customer_reference} is in force.")


def _print_candidates(conflict: EnrolmentConflict) -> None:
    """Print a numbered table of the enrolments in `conflict`."""
    rows = []
    for number, candidate in enumerate(conflict.candidates, start=1):
        enrolment = candidate.template_version.enrolment
        enrolled_at, enrolled_by = (
            format_local_time(enrolment.created_at),
            enrolment.created_by.name,
        )
        category = enrolment.assessment.category
        rows.append(
            (
                number,
                candidate.signer.name,
                enrolled_at,
                enrolled_by,
                category,
                enrolment.kiosk_name,
            )
        )
    print_table(("Number", "Name", "Enrolled", "By", "Category", "Kiosk"), rows)
