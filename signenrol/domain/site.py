"""Store-wide state: accounts, settings and installed calibrations."""

from enum import Enum, StrEnum
from operator import not_
from uuid import UUID

from pydantic import AwareDatetime, Field

from signenrol.domain.errors import StoreError
from signenrol.domain.records import Actor
from signenrol.domain.values import StoredModel, equals_ignoring_case
from signenrol.verifier.constants import ALGORITHM_VERSION


class Role(StrEnum):
    """The job of an account, which decides its permissions. The values are stored."""

    OPERATOR = "operator"
    REVIEWER = "reviewer"
    SUPERVISOR = "supervisor"


class Permission(Enum):
    """A group of workflows. The value is the roles that may call them."""

    _value_: tuple[Role, ...]

    ANY_ROLE = (Role.SUPERVISOR, Role.OPERATOR, Role.REVIEWER)
    SERVE = (Role.SUPERVISOR, Role.OPERATOR)  # enrol and verify at the counter
    REVIEW = (Role.SUPERVISOR, Role.REVIEWER)  # read, annotate, report and exchange bundles
    ADMINISTER = (Role.SUPERVISOR,)  # erase, unlock, restore, change settings and accounts

    @property
    def roles(self) -> tuple[Role, ...]:
        """The roles that have this permission."""
        return self._value_


class Account(StoredModel):
    """A staff account. Accounts are disabled, never deleted: the audit trail refers to them."""

    id: UUID
    name: str
    role: Role
    active: bool = True

    @property
    def actor(self) -> Actor:
        """The ID and name that records store for this account."""
        return Actor(id=self.id, name=self.name)


class CalibrationInstallation(StoredModel):
    """The record of a calibration being made active."""

    calibration_id: UUID | None  # None selects the shipped calibration
    installed_at: AwareDatetime
    installed_by: Actor
    algorithm_version: int = ALGORITHM_VERSION  # the version that it was fitted for


class SiteState(StoredModel):
    """The accounts, calibration installations, settings and last backup time of a store."""

    accounts: tuple[Account, ...] = ()
    installations: tuple[CalibrationInstallation, ...] = ()  # the last one is active
    settings: dict[str, str] = Field(default_factory=dict)  # JSON, by storage key
    last_backup: AwareDatetime | None = None
    # For each other store whose first-release tombstones a restore brought here, the HMAC keys
    # that hashed their customer references. Those tombstones have no digest to rehash.
    foreign_hash_chains: tuple[tuple[bytes, ...], ...] = Field(default=(), exclude_if=not_)

    def get_account(self, account_id: UUID | None) -> Account:
        """Return the account with `account_id`, or raise `StoreError`."""
        for account in self.accounts:
            if account.id == account_id:
                return account
        raise StoreError(f"The store has no such account: {account_id}.")

    def find_account(self, name: str) -> Account | None:
        """Return the account called `name`, preferring an active one, or `None`."""
        matches = [account for account in self.accounts if equals_ignoring_case(account.name, name)]
        return max(matches, key=lambda account: account.active, default=None)

    @property
    def supervisors(self) -> list[Account]:
        """The active supervisor accounts."""
        return [
            account
            for account in self.accounts
            if account.active and account.role is Role.SUPERVISOR
        ]
