"""Commands that enrol signers from signature files."""

from pathlib import Path
from typing import Annotated

import typer

from signenrol.cli.duplicates import report_new_duplicates
from signenrol.cli.files import add_directory_options, add_read_options
from signenrol.cli.session import (
    AccountOption,
    CustomerReferenceArgument,
    StoreOption,
    open_session,
)
from signenrol.cli.terminal import (
    format_count,
    is_interactive,
    print_line,
    print_warning,
    require_confirmation,
    show_progress_bar,
)
from signenrol.domain.enums import AdviceResponse, IdDocument
from signenrol.errors import SignenrolError
from signenrol.formats.options import ReadOptions
lazy from signenrol.domain.errors import AlreadyEnrolledError
lazy from signenrol.domain.records import IdCheck
lazy from signenrol.services.bulk_enrolment import BulkEnrolmentStatus, enrol_directory
lazy from signenrol.services.enrolment import (
    EnrolmentAssessment,
    EnrolmentSession,
    begin_enrolment,
    begin_re_enrolment,
)
lazy from signenrol.services.session import Session

ConsentOption = Annotated[
    str, typer.Option(metavar="TEXT", help="What was agreed to, or where that is on record.")
]


@add_read_options
def run_enrol(
    customer_reference: CustomerReferenceArgument,
    files: Annotated[
        list[Path], typer.Argument(metavar="FILE", help="Ten signatures, or at least five.")
    ],
    name: Annotated[str, typer.Option(metavar="TEXT", help="The signer's name.")],
    consent: ConsentOption,
    id_check: Annotated[
        IdDocument | None,
        typer.Option(
            help="The identity document that you checked. Without it, a first enrolment is "
            "recorded as unchecked; enrolling somebody again needs it."
        ),
    ] = None,
    approve: Annotated[
        bool, typer.Option("--approve", help="As a supervisor, approve a high-entropy signature.")
    ] = False,
    store: StoreOption = None,
    account: AccountOption = None,
    *,
    options: ReadOptions,
) -> None:
    """Enrol a signer from signature files."""
    with open_session(store, account) as session:
        enrolment = _start_enrolment(session, customer_reference, name, id_check)
        enrolment.record_external_consent(consent)
        for path in files:
            enrolment.add_file(path, options)
        for message in enrolment.remove_outlier_files():
            print_line(message)
        assessment = enrolment.assess_samples()
        _print_assessment(assessment, enrolment.sample_paths)
        if assessment.requires_approval:
            if not approve:
                raise SignenrolError(
                    "At the strict level, a supervisor must add --approve to enrol this signature."
                )
            enrolment.approve_samples(session)
        is_prompted = is_interactive()
        if is_prompted and assessment.advice_response is not AdviceResponse.NONE_NEEDED:
            require_confirmation(False, "Enrol this signature all the same?")
        signer = enrolment.save(advice_shown=is_prompted)
        report_new_duplicates(session, signer.id)
    print_line(
        f"Enrolled {signer.customer_reference} from {format_count(len(enrolment.samples), 'file')}."
    )


def _start_enrolment(
    session: Session, customer_reference: str, name: str, document: IdDocument | None
) -> EnrolmentSession:
    """Return a new enrolment, or a re-enrolment if `customer_reference` is already enrolled."""
    id_check = IdCheck(document=document, confirmed=True) if document else None
    try:
        return begin_enrolment(session, customer_reference, name, id_check)
    except AlreadyEnrolledError as error:
        if id_check is None:
            raise SignenrolError(
                f"{customer_reference} is already enrolled; to enrol them again, check their "
                "identity and add --id-check."
            ) from None
        return begin_re_enrolment(session, error.signer_id, id_check, name)


def _print_assessment(assessment: EnrolmentAssessment, sample_paths: dict[int, Path]) -> None:
    """Print the quality and advice of `assessment`, naming any outlier among `sample_paths`."""
    quality = assessment.quality
    provisional_suffix = " (provisional: fewer than ten samples)" if quality.provisional else ""
    print_line(
        f"Personal Entropy {quality.entropy:.2f} bit/s: {quality.category}{provisional_suffix}."
    )
    print_line(f"Complexity {quality.complexity:.1f}, variability {quality.variability:.3f}.")
    for advice in quality.advice:
        print_line(advice.message)
    if assessment.outlier_index is not None:
        print_line(f"{sample_paths[assessment.outlier_index]} is unlike the other samples.")


@add_directory_options
def run_enrol_folder(
    directory: Annotated[Path, typer.Argument(metavar="DIR", help="A directory of writers.")],
    consent: ConsentOption,
    names: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="A CSV file with the columns reference and name."),
    ] = None,
    store: StoreOption = None,
    account: AccountOption = None,
    *,
    options: ReadOptions,
) -> None:
    """Enrol every writer in a directory.

    Each is enrolled from their first ten usable genuine signatures. What the directory calls them
    is their reference, and without --names also their name.
    Those already enrolled are left as they are, so an interrupted run can be repeated.
    """
    with (
        open_session(store, account) as session,
        show_progress_bar("Enrolling") as progress_callback,
    ):
        summary = enrol_directory(
            session, directory, consent, progress_callback, options=options, names_path=names
        )
    for entry in summary.entries:
        for problem in entry.problems:
            print_warning(f"{entry.customer_reference}: {problem}")
    enrolled_count, skipped_count, failed_count = map(summary.count_entries, BulkEnrolmentStatus)
    print_line(
        f"Enrolled {format_count(enrolled_count, 'writer')}; {skipped_count:,} already "
        f"enrolled; {failed_count:,} failed."
    )
    if failed_count:
        raise SignenrolError(f"{format_count(failed_count, 'writer')} could not be enrolled.")
