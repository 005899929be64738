"""Commands for staff accounts, passphrases and the recovery code."""

from typing import Annotated

import typer

from signenrol.cli.session import (
    NEW_PASSPHRASE_VARIABLE,
    PASSPHRASE_VARIABLE,
    RECOVERY_CODE_VARIABLE,
    AccountOption,
    StoreOption,
    forward_global_options,
    get_account_option,
    open_session,
    read_secret,
    resolve_account_name,
    resolve_existing_location,
    sign_in,
)
from signenrol.cli.terminal import print_line, print_table, print_warning
from signenrol.errors import SignenrolError
lazy from signenrol.domain.reports import RotationReport
lazy from signenrol.domain.site import Permission, Role
lazy from signenrol.services.accounts import (
    add_account,
    change_passphrase,
    describe_rotation,
    disable_account,
    list_accounts,
    renew_recovery_code,
    reset_passphrase,
)
lazy from signenrol.services.login import recover_account

AccountNameArgument = Annotated[str, typer.Argument(metavar="NAME", help="The account's name.")]

app = typer.Typer()


@app.callback(invoke_without_command=True)
def run_accounts(
    context: typer.Context, store: StoreOption = None, account: AccountOption = None
) -> None:
    """List, add and remove staff accounts."""
    if context.invoked_subcommand:
        forward_global_options(context, store, account)
        return
    with open_session(store, account) as session:
        all_accounts = list_accounts(session)
    rows = (
        (listed_account.name, listed_account.role if listed_account.active else "removed")
        for listed_account in all_accounts
    )
    print_table(("Account", "Role"), rows)


@app.command("add")
def run_add(
    name: AccountNameArgument,
    supervisor: Annotated[
        bool, typer.Option("--supervisor", help="Make a supervisor, and not an operator.")
    ] = False,
    reviewer: Annotated[
        bool, typer.Option("--reviewer", help="Make a reviewer, and not an operator.")
    ] = False,
    store: StoreOption = None,
    account: AccountOption = None,
) -> None:
    """Add an account with a passphrase of its own."""
    if supervisor and reviewer:
        raise SignenrolError("Give either --supervisor or --reviewer: an account has one role.")
    role = Role.SUPERVISOR if supervisor else Role.REVIEWER if reviewer else Role.OPERATOR
    with open_session(store, account) as session:
        session.require_permission(Permission.ADMINISTER)
        add_account(session, name, role, _read_new_passphrase())
    print_line(f"Added the {role} {name}.")


@app.command("remove")
def run_remove(
    name: AccountNameArgument, store: StoreOption = None, account: AccountOption = None
) -> None:
    """Remove an account. What it did stays in the audit trail."""
    with open_session(store, account) as session:
        report = disable_account(session, name)
    print_line(f"Removed {name}.")
    _print_rotation(report)


@app.command("reset")
def run_reset(
    name: AccountNameArgument, store: StoreOption = None, account: AccountOption = None
) -> None:
    """Give an account a new passphrase."""
    with open_session(store, account) as session:
        session.require_permission(Permission.ADMINISTER)
        report = reset_passphrase(session, name, _read_new_passphrase())
    print_line(f"Changed the passphrase of {name}.")
    _print_rotation(report)


@app.command("recovery-code")
def run_recovery_code(store: StoreOption = None, account: AccountOption = None) -> None:
    """Print a new recovery code. The old one stops working."""
    with open_session(store, account) as session:
        report = renew_recovery_code(session)
    print_recovery_code(report.recovery_code or "")
    for sentence in describe_rotation(report):
        print_line(sentence)


def run_passphrase(store: StoreOption = None, account: AccountOption = None) -> None:
    """Change your own passphrase."""
    location = resolve_existing_location(store)
    name = resolve_account_name(location, account)
    old_passphrase = read_secret("Passphrase", PASSPHRASE_VARIABLE)
    with sign_in(location, old_passphrase, name) as session:
        report = change_passphrase(session, old_passphrase, _read_new_passphrase())
    print_line("Changed your passphrase.")
    _print_rotation(report)


def run_recover(store: StoreOption = None, account: AccountOption = None) -> None:
    """Set a new passphrase with the printed recovery code."""
    location = resolve_existing_location(store)
    recovery_code = read_secret("Recovery code", RECOVERY_CODE_VARIABLE)
    session, new_recovery_code = recover_account(
        location, recovery_code, get_account_option(account), _read_new_passphrase()
    )
    with session:
        print_line(
            f"Changed the passphrase of {session.account.name}. The old code is now invalid."
        )
        print_recovery_code(new_recovery_code)
        if session.sign_in_warning:
            print_warning(session.sign_in_warning)


def print_recovery_code(recovery_code: str) -> None:
    """Print `recovery_code` and how to store it."""
    print_line(f"Recovery code: {recovery_code}")
    print_line("Print it and lock it away: it is the only way in if the passphrases are forgotten.")


def _print_rotation(report: RotationReport) -> None:
    for sentence in describe_rotation(report):
        print_line(sentence)
    if report.recovery_code:
        print_line("The old recovery code is now invalid.")
        print_recovery_code(report.recovery_code)


def _read_new_passphrase() -> str:
    return read_secret("New passphrase", NEW_PASSPHRASE_VARIABLE, confirm=True)
