"""Creating a store and signing in."""

from contextlib import ExitStack, suppress
from enum import Enum, auto
from functools import partial

from signenrol.domain.audit import AuditAction
from signenrol.domain.errors import CorruptStoreError, StoreError
from signenrol.domain.site import Permission
from signenrol.services.session import Session
from signenrol.services.store_location import get_default_location, save_default_location
from signenrol.store.checkpoint import CheckpointFile
from signenrol.store.location import format_server_location, redact_location
from signenrol.store.opening import (
    create_store,
    open_store,
    recover_store,
    requires_account_name,
    store_exists,
)
from signenrol.store.sign_in_throttle import run_throttled
from signenrol.store.store import Store

__all__ = [
    "StoreState",
    "format_server_location",
    "get_default_location",
    "get_store_state",
    "recover_account",
    "redact_location",
    "requires_account_name",
    "save_default_location",
    "set_up_store",
    "sign_in",
    "sign_in_with_colleague",
    "store_exists",
]

_ROLLBACK_MESSAGE = (
    "The store is older than when this kiosk last used it, so later enrolments, lockouts, "
    "erasures and account changes may be missing."
)


class StoreState(Enum):
    """What can be determined about a store without a passphrase."""

    MISSING = auto()
    SINGLE_ACCOUNT = auto()
    MULTIPLE_ACCOUNTS = auto()


def get_store_state(location: str) -> StoreState:
    """Return the state of the store at `location`. Raise if it is corrupt, newer or unreachable."""
    if not store_exists(location):
        return StoreState.MISSING
    return (
        StoreState.MULTIPLE_ACCOUNTS
        if requires_account_name(location)
        else StoreState.SINGLE_ACCOUNT
    )


def set_up_store(location: str, account_name: str, passphrase: str) -> tuple[Session, str]:
    """Create a store with one supervisor, and return a session and the recovery code."""
    store, recovery_code = create_store(location, account_name, passphrase)
    return _start_session(store, CheckpointFile(location)), recovery_code


def sign_in(location: str, passphrase: str, account_name: str | None = None) -> Session:
    """Return a session for the account. `account_name` is optional if the store has only one."""
    checkpoint_file = CheckpointFile(location)
    unlock_store = partial(open_store, location, passphrase, account_name or None)
    return _start_session(run_throttled(location, account_name, unlock_store), checkpoint_file)


def sign_in_with_colleague(
    location: str,
    passphrase: str,
    account_name: str,
    colleague_name: str,
    colleague_passphrase: str,
) -> Session:
    """Return a session for an account that got `AccountPendingError`. It then signs in alone."""
    with ExitStack() as exit_stack:
        colleague = exit_stack.enter_context(
            sign_in(location, colleague_passphrase, colleague_name)
        )
        session = colleague.authenticate_account(account_name, passphrase)
        exit_stack.pop_all()
    return session


def recover_account(
    location: str, recovery_code: str, account_name: str | None, new_passphrase: str
) -> tuple[Session, str]:
    """Set a new passphrase using `recovery_code`, and return a session and the next code."""
    checkpoint_file = CheckpointFile(location)
    store, next_recovery_code = recover_store(
        location, recovery_code, account_name or None, new_passphrase
    )
    return _start_session(store, checkpoint_file, may_accept_rollback=True), next_recovery_code


def _start_session(
    store: Store, checkpoint_file: CheckpointFile, *, may_accept_rollback: bool = False
) -> Session:
    """Return a session that owns `store`. Only a supervisor can accept a rolled-back store."""
    with ExitStack() as exit_stack:
        exit_stack.enter_context(store)
        is_rolled_back = checkpoint_file.is_rolled_back(store)
        if is_rolled_back:
            if not may_accept_rollback and store.account.role not in Permission.ADMINISTER.roles:
                raise StoreError(f"{_ROLLBACK_MESSAGE} A supervisor must sign in here first.")
            with suppress(CorruptStoreError):  # the supervisor must still be able to restore
                store.log_action(AuditAction.ROLLBACK_DETECTED)
        checkpoint_file.track_store(store)
        exit_stack.pop_all()
    session = Session.from_store(store)
    if is_rolled_back:
        session.sign_in_warning = f"{_ROLLBACK_MESSAGE} Restore the latest backup."
    return session
