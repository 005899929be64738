"""Staff accounts. Supervisors manage them; any account can change its own passphrase."""

from uuid import UUID

from signenrol.domain.reports import RotationReport
from signenrol.domain.site import Account, Permission, Role
from signenrol.errors import SignenrolError
from signenrol.services.permissions import requires_permission
from signenrol.services.session import Session
from signenrol.store import accounts


@requires_permission(Permission.ADMINISTER)
def list_accounts(session: Session) -> list[Account]:
    """Return all accounts, including disabled ones."""
    return list(session.store.read_site().accounts)


@requires_permission(Permission.ADMINISTER)
def add_account(session: Session, name: str, role: Role, passphrase: str) -> Account:
    """Create and return an account."""
    return accounts.add_account(session.store, name, passphrase, role)


@requires_permission(Permission.ADMINISTER)
def set_role(session: Session, name: str, role: Role) -> RotationReport:
    """Change the role of the account called `name`. A demotion may replace the recovery code."""
    recovery_code = accounts.set_role(session.store, _get_managed_account_id(session, name), role)
    session.account = session.store.account
    return accounts.create_recovery_code_report(session.store, recovery_code)


@requires_permission(Permission.ADMINISTER)
def disable_account(session: Session, name: str) -> RotationReport:
    """Disable the account called `name` at every kiosk, and rotate the keys."""
    account_id = _get_managed_account_id(session, name)
    if account_id == session.account.id:
        raise SignenrolError("You cannot remove the account that you are signed in with.")
    return accounts.disable_account(session.store, account_id)


@requires_permission(Permission.ADMINISTER)
def reset_passphrase(session: Session, name: str, new_passphrase: str) -> RotationReport:
    """Set the passphrase of the account called `name`, enable it, and rotate the keys."""
    return accounts.set_passphrase(
        session.store, _get_managed_account_id(session, name), new_passphrase
    )


@requires_permission(Permission.ANY_ROLE)
def change_passphrase(session: Session, old_passphrase: str, new_passphrase: str) -> RotationReport:
    """Check `old_passphrase`, change the signed-in account's passphrase and rotate the keys."""
    store = session.check_passphrase(None, old_passphrase)
    if new_passphrase == old_passphrase:
        raise SignenrolError("The new passphrase must differ from the old one.")
    return accounts.set_passphrase(store, store.account_id, new_passphrase)


@requires_permission(Permission.ADMINISTER)
def renew_recovery_code(session: Session) -> RotationReport:
    """Rotate the keys, and return the report, whose recovery code replaces the old one."""
    return accounts.create_recovery_code_report(
        session.store, accounts.renew_recovery_code(session.store)
    )


def describe_rotation(report: RotationReport) -> list[str]:
    """Return the sentences that tell the user what `report` requires of them."""
    sentences = []
    if not report.is_rotated:
        sentences.append(
            "Earlier backups and your old passphrase can still unlock the store's keys, until a "
            "supervisor makes a new recovery code; ask for that now."
        )
    if names := ", ".join(report.pending_account_names):
        sentences.append(
            f"At their next sign-in, these accounts need a colleague to sign in with them: {names}."
        )
    return sentences


def _get_managed_account_id(session: Session, name: str) -> UUID:
    """Return the ID of the account called `name`."""
    account = session.store.read_site().find_account(name)
    if account is None:
        raise SignenrolError(f"There is no account called {name}.")
    return account.id
