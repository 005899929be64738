"""A signed-in account on an open store. Every workflow takes a session."""

from collections.abc import Callable
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field, replace
from datetime import datetime
from pathlib import Path
from typing import Self

from signenrol.domain.audit import AuditAction
from signenrol.domain.errors import (
    CorruptStoreError,
    PermissionDeniedError,
    StoreUnavailableError,
)
from signenrol.domain.site import Account, Permission, Role
from signenrol.domain.values import get_utc_now
from signenrol.files import check_overwrite
from signenrol.store.accounts import authenticate_account
from signenrol.store.location import get_store_file
from signenrol.store.sign_in_throttle import run_throttled
from signenrol.store.store import Store


@dataclass(eq=False, repr=False)
class Session:
    """An open store and the account that is signed in to it."""

    store: Store
    account: Account  # cached for display; permission checks reread it
    exit_stack: ExitStack = field(default_factory=ExitStack)  # the resources that `close` releases
    clock: Callable[[], datetime] = get_utc_now
    sign_in_warning: str = field(default="", init=False)  # for the front end to show once

    @classmethod
    def from_store(cls, store: Store) -> Self:
        """Return a session that owns the open `store`, and audit the sign-in."""
        with ExitStack() as exit_stack:
            exit_stack.enter_context(store)
            account = store.account
            # Corruption or a full disk must not block the sign-in for a backup or restore.
            with suppress(CorruptStoreError, StoreUnavailableError):
                store.log_action(AuditAction.SIGNED_IN)
            return cls(store, account, exit_stack.pop_all())

    @property
    def location(self) -> str:
        """The store's location, without its password."""
        return self.store.location

    @property
    def is_supervisor(self) -> bool:
        """Whether the account was a supervisor when it was last read."""
        return self.account.role is Role.SUPERVISOR

    @property
    def is_demo(self) -> bool:
        """Whether the store is a temporary demo store."""
        return False

    @property
    def kiosk_name(self) -> str:
        """The name that new records and audit entries carry, in every session on this store."""
        return self.store.encrypted_database.kiosk_name

    @kiosk_name.setter
    def kiosk_name(self, kiosk_name: str) -> None:
        self.store.encrypted_database.kiosk_name = kiosk_name

    def has_permission(self, permission: Permission) -> bool:
        """Return whether the account had `permission` when it was last read."""
        return self.account.role in permission.roles

    def require_permission(self, permission: Permission) -> None:
        """Raise `PermissionDeniedError` unless the account has `permission`.

        The account is reread, so that a role change at another kiosk applies immediately.
        """
        self.account = self.store.account
        if not self.has_permission(permission):
            raise PermissionDeniedError(f"Only a {' or '.join(permission.roles)} may do this.")

    def require_export_allowed(self, path: Path) -> None:
        """Raise unless the account may review and `path` is not the store's own file."""
        self.require_permission(Permission.REVIEW)
        check_overwrite(path, store_path=get_store_file(self.location))

    def authenticate_account(self, account_name: str | None, passphrase: str) -> Self:
        """Return a session on the same store for the account that `passphrase` unlocks.

        An empty `account_name` means the current account.
        """
        store = self.check_passphrase(account_name, passphrase)
        store.log_action(AuditAction.SIGNED_IN)
        return replace(self, store=store, account=store.account)

    def check_passphrase(self, account_name: str | None, passphrase: str) -> Store:
        """Return the store as the account that `passphrase` unlocks, after any sign-in delay."""

        def unlock_store() -> Store:
            account = authenticate_account(self.store, passphrase, account_name or None)
            return self.store.with_account(account)

        return run_throttled(self.location, account_name or self.account.name, unlock_store)

    def close(self) -> None:
        """Close the store, for every session that shares it."""
        self.exit_stack.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
