"""Commands that rename, suspend and resume an enrolled signer."""

from typing import Annotated

import typer

from signenrol.cli.session import (
    AccountOption,
    CustomerReferenceArgument,
    StoreOption,
    open_session,
)
from signenrol.cli.terminal import print_line
lazy from signenrol.services.signer_changes import (
    rename_signer,
    resume_by_customer_reference,
    suspend_by_customer_reference,
)
lazy from signenrol.services.signers import find_signer


def run_rename(
    customer_reference: CustomerReferenceArgument,
    name: Annotated[str | None, typer.Option(metavar="NAME", help="The new name.")] = None,
    new_customer_reference: Annotated[
        str | None, typer.Option("--reference", metavar="NEW", help="The new reference.")
    ] = None,
    store: StoreOption = None,
    account: AccountOption = None,
) -> None:
    """Correct a signer's name or reference. The old one stays in their history."""
    if name is None and new_customer_reference is None:
        raise typer.BadParameter("give --name, --reference or both.")
    with open_session(store, account) as session:
        signer = find_signer(session, customer_reference)
        label = rename_signer(
            session, signer.id, name=name, customer_reference=new_customer_reference
        )
    print_line(
        f"{signer.customer_reference} ({signer.name}) is now "
        f"{label.customer_reference} ({label.name})."
    )


def run_suspend(
    customer_reference: CustomerReferenceArgument,
    reason: Annotated[str, typer.Option(metavar="TEXT", help="Why. It is kept on record.")],
    store: StoreOption = None,
    account: AccountOption = None,
) -> None:
    """Stop a signer's template from being used.

    Until `resume`, verifying them or enrolling them again is an error.
    """
    with open_session(store, account) as session:
        suspend_by_customer_reference(session, customer_reference, reason)
    print_line(f"Suspended {customer_reference}.")


def run_resume(
    customer_reference: CustomerReferenceArgument,
    store: StoreOption = None,
    account: AccountOption = None,
) -> None:
    """End a signer's suspension."""
    with open_session(store, account) as session:
        resume_by_customer_reference(session, customer_reference)
    print_line(f"Resumed {customer_reference}.")
