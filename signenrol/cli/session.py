"""Options shared by the commands, passphrase input and signing in.

Passphrases come from the environment or a hidden prompt, because other users can read a process's
arguments.
"""

import os
import re
from typing import Annotated

import typer

from signenrol.cli.terminal import is_interactive, print_warning
from signenrol.errors import SignenrolError
lazy from signenrol.domain.errors import (
    AccountNameRequiredError,
    AccountPendingError,
    DatabasePasswordError,
    StoreNotFoundError,
)
lazy from signenrol.services import login
lazy from signenrol.services.session import Session
lazy from signenrol.services.store_location import find_url_password, set_database_password

PASSPHRASE_VARIABLE = "SIGNENROL_PASSPHRASE"
NEW_PASSPHRASE_VARIABLE = "SIGNENROL_NEW_PASSPHRASE"
FILE_PASSPHRASE_VARIABLE = "SIGNENROL_FILE_PASSPHRASE"
RECOVERY_CODE_VARIABLE = "SIGNENROL_RECOVERY_CODE"
API_TOKEN_VARIABLE = "SIGNENROL_API_TOKEN"

StoreOption = Annotated[
    str | None,
    typer.Option(
        "--store",
        metavar="PATH|URL",
        help="An SQLite file or a postgresql:// address. "
        "Default: SIGNENROL_STORE, or else the store in your data directory.",
        show_default=False,
    ),
]
AccountOption = Annotated[
    str | None,
    typer.Option(
        "--account",
        metavar="NAME",
        help="The account to act as. Default: SIGNENROL_ACCOUNT, or else the only one.",
        show_default=False,
    ),
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print JSON instead.")]
YesOption = Annotated[bool, typer.Option("--yes", help="Go ahead without asking.")]
CustomerReferenceArgument = Annotated[
    str, typer.Argument(metavar="REF", help="The customer reference.")
]


def read_secret(prompt: str, *variables: str, confirm: bool = False) -> str:
    """Return the first of the environment `variables` that is set, or else prompt for the value.

    With `confirm`, the value must be typed twice.
    """
    for variable in variables:
        if value := os.environ.get(variable):
            return value
    if not is_interactive():
        raise SignenrolError(f"There is no terminal to ask on, so set {variables[0]}.")
    return str(typer.prompt(prompt, hide_input=True, confirmation_prompt=confirm, err=True))


def read_file_passphrase(prompt: str, *, confirm: bool = False) -> str:
    """Return the passphrase that opens a bundle or backup; in a script, the account's if unset."""
    return read_secret(prompt, FILE_PASSPHRASE_VARIABLE, PASSPHRASE_VARIABLE, confirm=confirm)


def read_api_token() -> str:
    """Return the API token from the environment, or else from a prompt."""
    token = read_secret("API token", API_TOKEN_VARIABLE).strip()
    if not re.fullmatch("[!-~]+", token):
        raise SignenrolError(f"{API_TOKEN_VARIABLE} must be printable ASCII, without spaces.")
    return token


def forward_global_options(context: typer.Context, store: str | None, account: str | None) -> None:
    """Make `store` and `account` the subcommand's defaults, so that they may precede it."""
    if context.invoked_subcommand:
        context.default_map = {context.invoked_subcommand: {"store": store, "account": account}}


def get_store_option(store: str | None) -> str | None:
    """Return `store`, or else SIGNENROL_STORE, or else None."""
    if store == "":  # an unset shell variable must not select the default store
        raise SignenrolError("--store needs a path or an address.")
    return store or os.environ.get("SIGNENROL_STORE") or None


def resolve_location(store: str | None) -> str:
    """Return the location that `store` or the environment names, or else the default location."""
    location = get_store_option(store) or login.get_default_location()
    request_database_password(location)
    return location


def request_database_password(location: str) -> None:
    """Prompt for the password of the server at `location`, if it needs one that is not known."""
    try:
        login.store_exists(location)
    except DatabasePasswordError as error:
        if find_url_password(location):
            raise
        if not is_interactive():
            raise SignenrolError(f"{error} Set PGPASSWORD, or run this in a terminal.") from None
        print_warning(str(error))
        set_database_password(location, read_secret("Database password"))


def get_account_option(account: str | None) -> str | None:
    """Return `account`, or else SIGNENROL_ACCOUNT, or else None."""
    return account or os.environ.get("SIGNENROL_ACCOUNT") or None


def resolve_account_name(location: str, account: str | None) -> str | None:
    """Return the account to sign in to; None if the store at `location` has only one."""
    name = get_account_option(account)
    if name or not login.requires_account_name(location):
        return name
    if not is_interactive():
        raise AccountNameRequiredError(
            "This store has several accounts; name yours with --account."
        )
    return str(typer.prompt("Account", err=True))


def resolve_existing_location(store: str | None) -> str:
    """Return the store's location, or raise before any passphrase prompt if it does not exist."""
    location = resolve_location(store)
    if not login.store_exists(location):
        raise StoreNotFoundError(
            f"There is no store at {login.redact_location(location)}; "
            "create one with `signenrol init`."
        )
    return location


def open_session(store: str | None, account: str | None = None) -> Session:
    """Sign in and return the session, which the caller closes with `with`."""
    location = resolve_existing_location(store)
    name = resolve_account_name(location, account)
    return sign_in(location, read_secret("Passphrase", PASSPHRASE_VARIABLE), name)


def sign_in(location: str, passphrase: str, account_name: str | None) -> Session:
    """Return a session, prompting for a colleague's sign-in if the account needs it."""
    try:
        session = login.sign_in(location, passphrase, account_name)
    except AccountPendingError as error:
        if not is_interactive():
            raise SignenrolError(f"{error} Run this in a terminal.") from None
        print_warning(str(error))
        colleague_name = str(typer.prompt("Colleague's account", err=True))
        session = login.sign_in_with_colleague(
            location,
            passphrase,
            account_name or "",
            colleague_name,
            read_secret("Colleague's passphrase"),
        )
    if session.sign_in_warning:
        print_warning(session.sign_in_warning)
    return session
