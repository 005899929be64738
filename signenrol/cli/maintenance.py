"""Commands that maintain a store: backup, restore and integrity check."""

from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from signenrol.cli.session import (
    AccountOption,
    StoreOption,
    YesOption,
    open_session,
    read_file_passphrase,
    resolve_location,
)
from signenrol.cli.terminal import (
    format_count,
    format_local_time,
    print_line,
    print_warning,
    require_confirmation,
    show_progress_bar,
)
lazy from signenrol.domain.errors import CorruptStoreError, WrongPassphraseError
lazy from signenrol.domain.reports import IntegrityProblem, RestoreReport
lazy from signenrol.services.login import redact_location, store_exists
lazy from signenrol.services.maintenance import check_store, create_backup, restore_store

EXIT_CORRUPT = 1

BackupArgument = Annotated[Path, typer.Argument(metavar="FILE", help="The backup.")]


def run_backup(
    file: BackupArgument, store: StoreOption = None, account: AccountOption = None
) -> None:
    """Write the whole store to one encrypted file, and verify it."""
    with (
        open_session(store, account) as session,
        show_progress_bar("Backing up") as progress_callback,
    ):
        report = create_backup(session, file, progress_callback)
    print_line(
        f"Backed up {format_count(report.signer_count, 'signer')} to {file}, and verified the file."
    )
    _report_problems(report.problems)


def run_restore(
    file: BackupArgument,
    yes: YesOption = False,
    store: StoreOption = None,
    account: AccountOption = None,
) -> None:
    """Put a backup in place of the store, or on a clean machine.

    A store that is replaced is kept as a snapshot, and its erasures, locks, stricter settings and
    audit trail carry over.
    """
    location = resolve_location(store)
    require_confirmation(yes, f"Restore {file} to {redact_location(location)}?")
    report = _restore_backup(location, file, account)
    print_line(
        f"Restored {format_count(report.signer_count, 'signer')} to {redact_location(location)}, "
        f"from the backup of {format_local_time(report.backup_created_at)}."
    )
    if report.snapshot_path:
        print_line(f"A snapshot of the replaced store is kept as {report.snapshot_path}.")
    if report.tombstoned_count:
        tombstoned_text = format_count(report.tombstoned_count, "signer")
        print_line(f"Erased since the backup, and not brought back: {tombstoned_text}.")
    if report.snapshot_only_count:
        snapshot_only_text = format_count(report.snapshot_only_count, "signer")
        print_line(f"Only in the snapshot, and not in the backup: {snapshot_only_text}.")
    if report.has_kept_settings:
        print_line("Settings that were stricter or newer than the backup's have been kept.")
    for problem in report.problems:
        print_warning(problem)


def _restore_backup(location: str, file: Path, account: str | None) -> RestoreReport:
    """Restore the backup `file` to `location`, prompting only for the passphrases needed."""
    read_backup_passphrase = partial(
        read_file_passphrase, "A supervisor's passphrase from the time of the backup"
    )
    session = None
    if store_exists(location):
        with suppress(CorruptStoreError):  # a corrupt store is replaced without signing in
            session = open_session(location, account)
    if session is None:
        return restore_store(location, file, read_backup_passphrase())
    with session:
        try:
            return restore_store(location, file, None, session)
        except WrongPassphraseError:  # the backup is from another store
            return restore_store(location, file, read_backup_passphrase(), session)


def run_check(store: StoreOption = None, account: AccountOption = None) -> None:
    """Verify every record and the audit trail. Exit status 1 means damage."""
    with (
        open_session(store, account) as session,
        show_progress_bar("Checking") as progress_callback,
    ):
        report = check_store(session, progress_callback)
    outcome = format_count(len(report.problems), "problem") if report.problems else "no problems"
    print_line(
        f"Checked {format_count(report.signer_count, 'signer')}, "
        f"{format_count(report.signature_count, 'signature')} and "
        f"{format_count(report.audit_entry_count, 'audit line')}: {outcome}."
    )
    print_line(f"Fingerprint of the audit trail: {report.audit_fingerprint}")
    _report_problems(report.problems)


def _report_problems(problems: Sequence[IntegrityProblem]) -> None:
    """Print `problems`, and exit with `EXIT_CORRUPT` if there are any."""
    for problem in problems:
        print_line(problem.message)
    if problems:
        raise typer.Exit(EXIT_CORRUPT)
