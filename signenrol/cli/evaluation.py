"""The `evaluate` and `calibrate` commands."""

from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, nullcontext
from pathlib import Path
from typing import Annotated

import typer

from signenrol.cli.files import add_directory_options
from signenrol.cli.session import AccountOption, JsonOption, StoreOption, open_session
from signenrol.cli.terminal import (
    format_count,
    print_json,
    print_line,
    print_table,
    print_warning,
    show_progress_bar,
)
from signenrol.errors import SignenrolError
from signenrol.evaluation.settings import EvaluationMethod, EvaluationProtocol, EvaluationSettings
from signenrol.files import OutputKind, check_overwrite, write_atomically
from signenrol.formats.options import ReadOptions
lazy from signenrol.domain.progress import ProgressCallback
lazy from signenrol.domain.rates import get_operating_points
lazy from signenrol.evaluation.calibration import CalibrationResult
lazy from signenrol.evaluation.report import write_html_report, write_scores_csv
lazy from signenrol.evaluation.summary import EvaluationResult, Exclusion
lazy from signenrol.evaluation.tables import (
    create_error_tables,
    create_rate_table,
    describe_evaluation,
)
lazy from signenrol.evaluation.workers import EvaluationStage, StageProgressCallback
lazy from signenrol.services.calibration import install_calibration
lazy from signenrol.services.calibration_file import read_calibration_file
lazy from signenrol.services.evaluation import (
    CalibrationChoice,
    EvaluationRequest,
    calibrate_on_corpus,
    evaluate_corpus,
)

CorpusArgument = Annotated[
    list[Path] | None,
    typer.Argument(
        metavar="[DIR]...",
        help="Files named as in SVC2004, MOBISIG or SigComp, or a directory for each writer with "
        "genuine/ and forged/ inside. Several are pooled. Default: the store's own signers.",
    ),
]
StudyOption = Annotated[
    bool, typer.Option("--study", help="Use the store's site study instead of its signers.")
]
JobsOption = Annotated[
    int | None,
    typer.Option(min=1, metavar="N", help="Processes to use. Default: one for each core."),
]


@add_directory_options
def run_evaluate(
    directories: CorpusArgument = None,
    study: StudyOption = False,
    method: Annotated[
        EvaluationMethod, typer.Option(help="The kiosk's verifier, or one from the two papers.")
    ] = EvaluationMethod.DEFAULT,
    protocol: Annotated[
        EvaluationProtocol | None,
        typer.Option(
            help="Which signatures enrol a writer. Default: kiosk, or first-five if most writers "
            "have no more than ten."
        ),
    ] = None,
    same_device: Annotated[
        bool, typer.Option("--same-device", help="All signatures come from one tablet.")
    ] = False,
    shipped: Annotated[
        bool,
        typer.Option(
            "--shipped", help="Score the default method with the shipped calibration, not by folds."
        ),
    ] = False,
    seed: Annotated[int, typer.Option(min=0, metavar="N", help="For every random choice.")] = 0,
    as_json: JsonOption = False,
    scores: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write every score as CSV.")
    ] = None,
    report: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write an HTML report with charts.")
    ] = None,
    jobs: JobsOption = None,
    store: StoreOption = None,
    account: AccountOption = None,
    *,
    options: ReadOptions,
) -> None:
    """Measure error rates on a directory of writers."""
    _check_corpus_options(directories, study)
    check_overwrite(scores, OutputKind.SCORES)
    check_overwrite(report, OutputKind.EVALUATION_REPORT)
    if shipped:
        calibration_choice = CalibrationChoice.SHIPPED
    elif directories:
        calibration_choice = CalibrationChoice.CROSS_VALIDATED
    else:
        calibration_choice = CalibrationChoice.ACTIVE
    settings = EvaluationSettings(method, protocol, same_device, seed)
    request = EvaluationRequest(
        directories or (), options, jobs, settings, calibration_choice, study
    )
    with (
        nullcontext() if directories else open_session(store, account) as session,
        _show_stage_progress() as progress_callback,
    ):
        evaluation = evaluate_corpus(session, request, progress_callback)

    if scores:  # before printing, which fails on a closed pipe
        write_scores_csv(evaluation, scores)
    if report:
        write_html_report(evaluation, report)
    summary = evaluation.summary
    _print_exclusions(
        (*summary.bad_files, *summary.failures_to_enrol), summary.notes if as_json else ()
    )
    if as_json:
        print_json(summary.model_dump(mode="json"))
    else:
        _print_summary(evaluation)


def _print_summary(evaluation: EvaluationResult) -> None:
    """Print the settings, error tables and notes of `evaluation`."""
    summary = evaluation.summary
    header, *rows = describe_evaluation(summary)
    print_table(header, rows)
    for table in create_error_tables(evaluation):
        print_line()
        print_line(table.title)
        print_table(table.header, table.rows)
    for note in summary.notes:
        print_line()
        print_line(note)


@add_directory_options
def run_calibrate(
    directories: CorpusArgument = None,
    study: StudyOption = False,
    install: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Install this file from --out, and fit nothing."),
    ] = None,
    out: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Write it here as JSON, and install nothing."),
    ] = None,
    credit: Annotated[
        str, typer.Option(metavar="TEXT", help="Whose data this is; kept with the calibration.")
    ] = "",
    jobs: JobsOption = None,
    store: StoreOption = None,
    account: AccountOption = None,
    *,
    options: ReadOptions,
) -> None:
    """Fit prototypes and thresholds to a directory of writers, and install them in the store."""
    if install:
        if directories or study or out or credit:
            raise SignenrolError("--install takes no DIR, --study, --out or --credit.")
        _install_file(install, store, account)
        return
    _check_corpus_options(directories, study)
    check_overwrite(out, OutputKind.CALIBRATION)
    request = EvaluationRequest(directories or (), options, jobs, use_study=study)
    with (
        nullcontext() if directories and out else open_session(store, account) as session,
        _show_stage_progress() as progress_callback,
    ):
        result = calibrate_on_corpus(session, request, progress_callback, credit)
        if session is not None and out is None:
            install_calibration(session, result.calibration)
    if out:
        write_atomically(
            out, f"{result.calibration.model_dump_json(indent=1, exclude_none=True)}\n".encode()
        )
    _print_exclusions(result.exclusions)
    _print_calibration(result)
    print_line(f"Written to {out}." if out else "Installed in the store.")


def _check_corpus_options(directories: list[Path] | None, study: bool) -> None:
    if directories and study:
        raise SignenrolError("Give either DIR or --study.")


def _install_file(path: Path, store: str | None, account: str | None) -> None:
    """Install the calibration in `path`, and print it."""
    calibration = read_calibration_file(path)
    with open_session(store, account) as session:
        install_calibration(session, calibration)
    _print_calibration(CalibrationResult(calibration, (), ()))
    print_line("Installed in the store.")


@contextmanager
def _show_stage_progress() -> Iterator[StageProgressCallback]:
    """Yield a callback that shows a progress bar for the current stage."""
    with ExitStack() as stack:
        callbacks: dict[EvaluationStage, ProgressCallback] = {}

        def update_progress(stage: EvaluationStage, completed: int, total: int) -> None:
            if stage not in callbacks:
                stack.close()
                callbacks.clear()
                callbacks[stage] = stack.enter_context(show_progress_bar(stage))
            callbacks[stage](completed, total)

        yield update_progress


def _print_exclusions(exclusions: Iterable[Exclusion], notes: Iterable[str] = ()) -> None:
    """Print each of `exclusions` and `notes` on standard error."""
    for line in (*(f"Left out {exclusion}" for exclusion in exclusions), *notes):
        print_warning(line)


def _print_calibration(result: CalibrationResult) -> None:
    """Print the source, prototypes, error rates and notes of a fitted calibration."""
    source, rule = result.calibration.source, result.calibration.rule
    print_line(
        f"Fitted on {source.name}: {format_count(source.writer_count, 'writer')}, "
        f"{source.genuine_count:,} genuine signatures, {source.forgery_count:,} skilled forgeries."
    )
    prototypes = ", ".join(f"{name} {value:.2f}" for name, value in result.calibration.prototypes)
    print_line(f"Entropy prototypes in bit/s: {prototypes}.")
    print_line()
    table = create_rate_table(
        "Errors on held-out writers, with 95% intervals", get_operating_points(rule)
    )
    print_line(table.title)
    print_table(table.header, table.rows)
    print_line()
    for note in result.notes:
        print_line(note)
