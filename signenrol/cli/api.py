"""Commands that manage the local API's clients, origins and port."""

from typing import Annotated

import typer

from signenrol.cli.session import (
    AccountOption,
    JsonOption,
    StoreOption,
    forward_global_options,
    open_session,
)
from signenrol.cli.terminal import (
    format_local_time,
    print_json,
    print_line,
    print_table,
    print_warning,
)
from signenrol.domain.api_protocol import API_HOST
lazy from signenrol.services import api_clients

ClientArgument = Annotated[
    str, typer.Argument(metavar="NAME", help="The program's name, for the audit trail.")
]
OriginArgument = Annotated[
    str, typer.Argument(metavar="ORIGIN", help="For example, https://teller.example.")
]

app = typer.Typer(rich_markup_mode=None)


@app.callback(invoke_without_command=True)
def run_api(
    context: typer.Context,
    as_json: JsonOption = False,
    store: StoreOption = None,
    account: AccountOption = None,
) -> None:
    """List or change the programs that may use the local API."""
    if context.invoked_subcommand:
        forward_global_options(context, store, account)
        return
    with open_session(store, account) as session:
        settings = api_clients.get_api_settings(session)
    if as_json:
        clients = [{"name": client.name, "at": client.created_at} for client in settings.clients]
        print_json({"port": settings.port, "clients": clients, "origins": settings.origins})
        return
    if settings.clients:
        print_line(f"The open application listens on http://{API_HOST}:{settings.port}.")
        rows = ((client.name, format_local_time(client.created_at)) for client in settings.clients)
        print_table(("Client", "Created"), rows)
    else:
        print_line("The API is off. `signenrol api add-client NAME` turns it on.")
    print_line(f"Origins: {', '.join(settings.origins) or 'none'}.")


@app.command("add-client")
def run_add_client(
    name: ClientArgument, store: StoreOption = None, account: AccountOption = None
) -> None:
    """Print a new client's token, once. The first client turns the API on."""
    with open_session(store, account) as session:
        print_line(api_clients.create_client(session, name))
    print_warning("Keep this token secret. It cannot be shown again.")


@app.command("revoke-client")
def run_revoke_client(
    name: ClientArgument, store: StoreOption = None, account: AccountOption = None
) -> None:
    """Revoke a client's token. Without clients, the API is off."""
    with open_session(store, account) as session:
        api_clients.revoke_client(session, name)
    print_line(f"Revoked {name}.")


@app.command("add-origin")
def run_add_origin(
    origin: OriginArgument, store: StoreOption = None, account: AccountOption = None
) -> None:
    """Let the web pages of an origin call the API."""
    with open_session(store, account) as session:
        api_clients.add_origin(session, origin)
    print_line(f"Added {origin}.")


@app.command("remove-origin")
def run_remove_origin(
    origin: OriginArgument, store: StoreOption = None, account: AccountOption = None
) -> None:
    """Stop the web pages of an origin from calling the API."""
    with open_session(store, account) as session:
        api_clients.remove_origin(session, origin)
    print_line(f"Removed {origin}.")


@app.command("set-port")
def run_set_port(
    port: Annotated[int, typer.Argument(metavar="PORT")],
    store: StoreOption = None,
    account: AccountOption = None,
) -> None:
    """Change the port on which the API listens."""
    with open_session(store, account) as session:
        api_clients.set_api_port(session, port)
    print_line(f"The API's port is {port}.")
