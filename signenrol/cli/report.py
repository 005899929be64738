"""The commands that answer a dispute: the PDF report, and the export of one signature."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import typer

from signenrol.cli.session import (
    AccountOption,
    CustomerReferenceArgument,
    StoreOption,
    open_session,
)
from signenrol.cli.terminal import format_count, format_local_time, print_line, print_table
from signenrol.domain.scores import format_score
from signenrol.errors import SignenrolError
from signenrol.files import OutputKind, check_overwrite
lazy from signenrol.domain.records import Attempt
lazy from signenrol.services.review import export_signature, load_signer_details
lazy from signenrol.services.signers import find_signer
lazy from signenrol.ui.diagnostics import diagnose_startup_failure
lazy from signenrol.ui.pdf.report import create_headless_application, write_report


def run_report(
    customer_reference: CustomerReferenceArgument,
    out: Annotated[
        Path | None, typer.Argument(metavar="FILE", help="The PDF to write.", show_default=False)
    ] = None,
    attempt: Annotated[
        str | None,
        typer.Option(
            metavar="NUMBER|ID|last",
            help="Report on this attempt, as it stood that day, and not on the template.",
            show_default=False,
        ),
    ] = None,
    attempts: Annotated[
        bool, typer.Option("--attempts", help="List the signer's attempts with their numbers.")
    ] = False,
    store: StoreOption = None,
    account: AccountOption = None,
) -> None:
    """Write a PDF report of a signer's template, or of a disputed attempt."""
    if attempts == (out is not None):
        raise SignenrolError("Give either a PDF file to write, or --attempts to list the attempts.")
    if out is not None and out.suffix.lower() != ".pdf":
        raise SignenrolError("The name of a report must end in .pdf.")
    check_overwrite(out, OutputKind.PDF)
    with open_session(store, account) as session:
        signer = find_signer(session, customer_reference)
        needs_history = attempts or attempt is not None
        recorded_attempts = (
            load_signer_details(session, signer.id).history.get_records(Attempt)
            if needs_history
            else []
        )
        if out is None:
            _print_attempts(recorded_attempts)
            return
        attempt_id = None if attempt is None else _find_attempt(recorded_attempts, attempt).id
        try:
            create_headless_application()  # resolves the lazy import of Qt
        except ImportError as error:
            raise SignenrolError(diagnose_startup_failure(str(error))) from None
        write_report(session, signer.id, attempt_id, out)
    print_line(f"Wrote {out}.")


def run_export_signature(
    customer_reference: CustomerReferenceArgument,
    out: Annotated[
        Path, typer.Argument(metavar="FILE", help="Ends in .sdi, .inkml, .csv, .tsv, .png or .svg.")
    ],
    attempt: Annotated[
        str | None, typer.Option(metavar="NUMBER|ID|last", help="Export this attempt's signature.")
    ] = None,
    sample: Annotated[
        int | None, typer.Option(metavar="NUMBER", help="Export this enrolment sample, from 1.")
    ] = None,
    force: Annotated[bool, typer.Option("--force", help="Replace FILE if it exists.")] = False,
    store: StoreOption = None,
    account: AccountOption = None,
) -> None:
    """Write one stored signature to an unencrypted file."""
    if (attempt is None) == (sample is None):
        raise SignenrolError("Give either --attempt or --sample.")
    if out.exists() and not force:
        raise SignenrolError(f"{out} exists already; add --force to replace it.")
    with open_session(store, account) as session:
        history = load_signer_details(session, find_signer(session, customer_reference).id).history
        sample_ids = dict(enumerate(history.active_template.sample_ids, 1))
        if attempt is not None:
            signature_id = _find_attempt(history.get_records(Attempt), attempt).signature_id
        elif sample in sample_ids:
            signature_id = sample_ids[sample]
        else:
            raise SignenrolError(f"--sample must be from 1 to {len(sample_ids)}, not {sample}.")
        export_signature(session, history.id, signature_id, out)
    print_line(f"Wrote {out}.")


def _find_attempt(attempts: Sequence[Attempt], selector: str) -> Attempt:
    """Return the attempt that `selector` names: a number from 1, an ID or "last"."""
    for number, attempt in enumerate(attempts, 1):
        if selector.lower() in (str(number), str(attempt.id)):
            return attempt
    if selector == "last" and attempts:
        return attempts[-1]
    raise SignenrolError(
        f"This signer has {format_count(len(attempts), 'attempt')}, and none is {selector!r}; "
        "--attempts lists them."
    )


def _print_attempts(attempts: Sequence[Attempt]) -> None:
    """Print a numbered table of `attempts`."""
    rows = (
        (
            number,
            format_local_time(attempt.created_at),
            "live" if attempt.live else "file",
            "matches" if attempt.accepted else "does not match",
            format_score(attempt.score),
            attempt.id,
        )
        for number, attempt in enumerate(attempts, 1)
    )
    print_table(("Number", "When", "Source", "Result", "Score", "ID"), rows)
