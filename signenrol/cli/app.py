"""The command-line application: its commands, error reporting and exit statuses."""

import io
import sys
import traceback
from collections.abc import Callable, Sequence
from contextlib import suppress
from itertools import takewhile
from typing import Annotated
lazy from importlib import metadata

import typer

from signenrol.cli import (
    accounts,
    activity,
    api,
    duplicates,
    enrolment,
    evaluation,
    exchange,
    files,
    maintenance,
    receipts,
    report,
    signer_changes,
    signers,
    site,
    study,
)
from signenrol.cli.session import (
    AccountOption,
    StoreOption,
    forward_global_options,
    get_store_option,
    read_api_token,
)
from signenrol.cli.terminal import print_error, print_line
from signenrol.domain.api_protocol import MAX_PORT
from signenrol.errors import INTERNAL_ERROR_CODE, SignenrolError
lazy from signenrol.services.api_clients import normalise_origin
lazy from signenrol.services.demo import DemoApi
lazy from signenrol.ui.launch import run_application
lazy from signenrol.verifier.warm_up import warm_up_kernels

EXIT_ERROR = 2  # never 1, which means "not accepted"
EXIT_INTERRUPTED = 130  # as a shell reports Ctrl-C


def run_demo(
    api_port: Annotated[
        int | None,
        typer.Option(
            metavar="PORT",
            min=1,
            max=MAX_PORT,
            help="Run the local API, with the token in SIGNENROL_API_TOKEN.",
        ),
    ] = None,
    api_origin: Annotated[
        list[str] | None,
        typer.Option(metavar="ORIGIN", help="A web page's origin to allow. May be repeated."),
    ] = None,
) -> None:
    """Try the application with synthetic signers."""
    demo_api = None
    if api_port:
        origins = tuple(map(normalise_origin, api_origin or ()))
        demo_api = DemoApi(api_port, read_api_token(), origins)
    elif api_origin:
        raise SignenrolError("--api-origin needs --api-port.")
    run_application(None, demo=True, demo_api=demo_api)


def run_warm_up() -> None:
    """Compile the matching code ahead of the first signer."""
    warm_up_kernels()


# In the order of --help. Typer needs every command's parameters, so the command modules load
# eagerly, and each imports its services with `lazy`.
_COMMANDS: dict[str, Callable[..., None]] = {
    "demo": run_demo,
    "init": site.run_init,
    "connect": site.run_connect,
    "enrol": enrolment.run_enrol,
    "enrol-folder": enrolment.run_enrol_folder,
    "verify": signers.run_verify,
    "request": receipts.run_request,
    "verify-receipt": receipts.run_verify_receipt,
    "public-keys": receipts.run_public_keys,
    "list": signers.run_list,
    "unlock": signers.run_unlock,
    "rename": signer_changes.run_rename,
    "suspend": signer_changes.run_suspend,
    "resume": signer_changes.run_resume,
    "report": report.run_report,
    "export-signature": report.run_export_signature,
    "export": exchange.run_export,
    "import": exchange.run_import,
    "resolve": exchange.run_resolve,
    "duplicates": duplicates.run_duplicates,
    "evaluate": evaluation.run_evaluate,
    "calibrate": evaluation.run_calibrate,
    "inspect": files.run_inspect,
    "convert": files.run_convert,
    "erase": signers.run_erase,
    "personal-copy": signers.run_personal_copy,
    "backup": maintenance.run_backup,
    "restore": maintenance.run_restore,
    "check": maintenance.run_check,
    "stats": activity.run_stats,
    "audit": activity.run_audit,
    "settings": site.run_settings,
    "kiosk-name": site.run_kiosk_name,
    "passphrase": accounts.run_passphrase,
    "recover": accounts.run_recover,
}

# Plain help: importing Rich's formatter would double the time of --help.
app = typer.Typer(add_completion=False, rich_markup_mode=None, pretty_exceptions_enable=False)
for _name, _command in _COMMANDS.items():
    app.command(_name)(_command)
app.command("warm-up", hidden=True)(run_warm_up)
app.add_typer(accounts.app, name="accounts")
app.add_typer(api.app, name="api")
app.add_typer(study.app, name="study")


@app.callback(invoke_without_command=True)
def _run_root(
    context: typer.Context,
    store: StoreOption = None,
    account: AccountOption = None,
    version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False,
) -> None:
    """Enrol and verify handwritten signatures. With no command, open the application."""
    if version:
        print_line(f"signenrol {metadata.version('signenrol')}")
        raise typer.Exit
    if context.invoked_subcommand is None:
        run_application(get_store_option(store), demo=False)
    forward_global_options(context, store, account)


def run_cli(arguments: Sequence[str] | None = None) -> int:
    """Run the command in `arguments` (default: `sys.argv`) and return its exit status."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        # An unencodable name must not fail a finished command, and a write error must be raised
        # inside the command.
        sys.stdout.reconfigure(errors="backslashreplace", line_buffering=True)
    try:
        return app(arguments, prog_name="signenrol", standalone_mode=False) or 0
    except SystemExit:  # Typer exits with status 1 on a closed pipe
        return EXIT_ERROR
    except Exception as error:
        if _is_interruption(error):
            return EXIT_INTERRUPTED
        # Read from the arguments, because a usage error leaves no parsed options.
        options = takewhile("--".__ne__, sys.argv[1:] if arguments is None else arguments)
        with suppress(OSError):
            print_error(*_describe_error(error), as_json="--json" in options)
        return EXIT_ERROR
    finally:
        _close_broken_streams()


def _is_interruption(error: BaseException | None) -> bool:
    """Return whether Ctrl-C caused `error`; an import can wrap it in another exception."""
    if isinstance(error, typer.Abort | KeyboardInterrupt):
        return True
    return error is not None and _is_interruption(error.__cause__ or error.__context__)


def _describe_error(error: Exception) -> tuple[str, str]:
    """Return the code and one-line message of `error`. Print the traceback of an unexpected one."""
    if isinstance(error, typer.TyperException):
        return "usage", " ".join(error.format_message().split()).replace("Value error, ", "")
    if isinstance(error, SignenrolError):
        return error.code, str(error)
    if isinstance(error, OSError):
        return "file_error", f"Cannot use {error.filename or 'a file'}: {error.strerror or error}."
    traceback.print_exception(error)  # unlike Rich's, it prints no local variables
    return INTERNAL_ERROR_CODE, "An unexpected error occurred."


def _close_broken_streams() -> None:
    """Close a standard stream that cannot be flushed.

    Python would otherwise flush it again at exit and change the exit status.
    """
    for stream in filter(None, (sys.stdout, sys.stderr)):
        try:
            stream.flush()
        except OSError:
            with suppress(OSError):
                stream.close()
