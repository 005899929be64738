"""Commands that create a store and change the settings that its kiosks share."""

from pathlib import Path
from typing import Annotated, Any

import typer

from signenrol.cli.accounts import print_recovery_code
from signenrol.cli.session import (
    PASSPHRASE_VARIABLE,
    AccountOption,
    JsonOption,
    StoreOption,
    get_account_option,
    open_session,
    read_secret,
    request_database_password,
    resolve_location,
)
from signenrol.cli.terminal import print_json, print_line, print_table
from signenrol.errors import SignenrolError
lazy from signenrol.machine import get_kiosk_name
lazy from signenrol.services.login import redact_location, set_up_store, store_exists
lazy from signenrol.services.settings import change_settings, get_settings, rename_kiosk
lazy from signenrol.services.store_location import pin_certificate, save_default_location

_DEFAULT_ACCOUNT_NAME = "supervisor"
_CONSENT_PREFIX = "consent."


def run_init(store: StoreOption = None, account: AccountOption = None) -> None:
    """Create a store and its first account, a supervisor."""
    location = resolve_location(store)
    if store_exists(location):
        raise SignenrolError(
            f"There is already a store or other file at {redact_location(location)}."
        )
    passphrase = read_secret("Choose a passphrase", PASSPHRASE_VARIABLE, confirm=True)
    session, recovery_code = set_up_store(
        location, get_account_option(account) or _DEFAULT_ACCOUNT_NAME, passphrase
    )
    with session:
        print_line(f"Created {redact_location(location)}, with the account {session.account.name}.")
        print_recovery_code(recovery_code)


def run_connect(
    url: Annotated[str, typer.Argument(help="Such as postgresql://kiosk@db.example/signatures.")],
    certificate: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Trust only this PEM certificate, or authority."),
    ] = None,
) -> None:
    """Make a shared store the default, and keep its password in the system keyring."""
    location = pin_certificate(url, certificate) if certificate else url
    request_database_password(location)
    is_password_saved = save_default_location(location)
    print_line(f"The default store is now {redact_location(location)}.")
    if not is_password_saved:
        print_line("There is no system keyring, so the database password will be asked for.")


def run_settings(
    changes: Annotated[
        list[str] | None,
        typer.Argument(metavar="NAME=VALUE", help="For example, level=strict."),
    ] = None,
    as_json: JsonOption = False,
    store: StoreOption = None,
    account: AccountOption = None,
) -> None:
    """Show or change the site's settings."""
    updates: dict[str, Any] = dict(map(_parse_assignment, changes or ()))
    consent_updates = {
        name.removeprefix(_CONSENT_PREFIX): updates.pop(name)
        for name in list(updates)
        if name.startswith(_CONSENT_PREFIX)
    }
    if "consent_texts" in updates:
        raise SignenrolError(
            f"The consent texts are called {_CONSENT_PREFIX}en, {_CONSENT_PREFIX}fr and so on."
        )
    with open_session(store, account) as session:
        site_settings = get_settings(session)
        if changes:
            consent = site_settings.consent.texts | consent_updates if consent_updates else None
            site_settings = change_settings(session, consent, **updates)
    values = site_settings.editable_values | {
        _CONSENT_PREFIX + language: text for language, text in site_settings.consent.texts.items()
    }
    if as_json:
        print_json(values)
    else:
        print_table(("Name", "Value"), values.items())


def run_kiosk_name(
    name: Annotated[str | None, typer.Argument(metavar="[NAME]", help="The new name.")] = None,
    store: StoreOption = None,
    account: AccountOption = None,
) -> None:
    """Show or change the name that this machine puts on records and audit entries."""
    if name is not None:
        with open_session(store, account) as session:
            rename_kiosk(session, name)
    print_line(get_kiosk_name())


def _parse_assignment(text: str) -> tuple[str, str]:
    """Return the name and the value of a NAME=VALUE argument."""
    name, separator, value = text.partition("=")
    if not separator:
        raise SignenrolError(f"Write a setting as NAME=VALUE, and not as {text}.")
    return name, value
