"""Staff accounts, their passphrases and the recovery code. The services check permissions."""

from contextlib import suppress
from uuid import UUID, uuid4

from signenrol.domain.audit import AuditAction
from signenrol.domain.errors import (
    CorruptStoreError,
    StoreError,
    StoreUnavailableError,
    WrongPassphraseError,
)
from signenrol.domain.reports import RotationReport
from signenrol.domain.site import Account, Role
from signenrol.domain.values import equals_ignoring_case, validate_label
from signenrol.store.keyring import Credential, generate_recovery_code
from signenrol.store.pins import delete_pin
from signenrol.store.root import RootRecord, read_keyrings
from signenrol.store.rotation import reencrypt_stale_signers, rotate_keys
from signenrol.store.snapshots import clean_snapshots
from signenrol.store.store import Store
from signenrol.store.transaction import EncryptedDatabase, StoreTransaction


def create_account(name: str, role: Role) -> Account:
    """Return a new, unsaved account with a validated `name`."""
    return Account(id=uuid4(), name=validate_label(name, "account name"), role=role)


def add_account(store: Store, name: str, passphrase: str, role: Role) -> Account:
    """Store and return a new account that `passphrase` unlocks."""
    account = create_account(name, role)
    # Argon2 is slow, so it runs before the write lock is taken.
    credential = Credential.from_passphrase(passphrase, account.id, account.name)
    with store.open_transaction(write=True) as transaction:
        save_account(transaction, account, f"added as {role}", credential)
    return account


def set_passphrase(store: Store, account_id: UUID, passphrase: str) -> RotationReport:
    """Replace an account's passphrase and rotate the keys. This enables a disabled account."""
    name = store.read_site().get_account(account_id).name
    credential = Credential.from_passphrase(passphrase, account_id, name)
    with store.open_transaction(write=True) as transaction:
        account = transaction.root.site.get_account(account_id).model_copy(update={"active": True})
        transaction.root.keyring = transaction.root.keyring.without_slot(account_id)
        report = _rotate_for_account(transaction, store.account_id)
        save_account(transaction, account, "new passphrase", credential)
        if account_id == store.account_id:
            store.encrypted_database.add_credential(credential)
        else:
            delete_pin(transaction, account_id)
    finish_key_rotation(store.encrypted_database)
    return report


def set_role(store: Store, account_id: UUID, role: Role) -> str | None:
    """Change the role of the account with `account_id`, and return any new recovery code.

    The code can create a supervisor, so it is replaced if it was shown to a demoted colleague.
    """
    with store.open_transaction(write=True) as transaction:
        account = transaction.root.site.get_account(account_id).model_copy(update={"role": role})
        save_account(transaction, account, f"made {role}")
        slot = transaction.root.keyring.find_slot(None)
        is_demotion = role is not Role.SUPERVISOR and account_id != store.account_id
        if not (is_demotion and slot and slot.issued_to == account_id):
            return None
        recovery_code = rotate_with_new_recovery_code(transaction, store.account_id)
    finish_key_rotation(store.encrypted_database)
    return recovery_code


def disable_account(store: Store, account_id: UUID) -> RotationReport:
    """Delete the account's key slot, end its sessions and rotate the keys."""
    with store.open_transaction(write=True) as transaction:
        account = transaction.root.site.get_account(account_id).model_copy(update={"active": False})
        transaction.root.keyring = transaction.root.keyring.without_slot(account_id)
        report = _rotate_for_account(transaction, store.account_id, removed_id=account_id)
        save_account(transaction, account, "disabled")
        delete_pin(transaction, account_id)
    finish_key_rotation(store.encrypted_database)
    return report


def renew_recovery_code(store: Store) -> str:
    """Rotate the keys, and return a recovery code that replaces the old one."""
    with store.open_transaction(write=True) as transaction:
        recovery_code = rotate_with_new_recovery_code(transaction, store.account_id)
    finish_key_rotation(store.encrypted_database)
    return recovery_code


def rotate_with_new_recovery_code(transaction: StoreTransaction, issued_to: UUID) -> str:
    """Rotate the keys, and return a new recovery code to show to the account `issued_to`."""
    rotate_keys(transaction)
    recovery_code, credential = generate_recovery_code(issued_to)
    transaction.root.keyring = transaction.root.keyring.with_credential(credential, transaction.key)
    transaction.audit.log_action(AuditAction.ACCOUNT_CHANGED, detail="new recovery code")
    return recovery_code


def _rotate_for_account(
    transaction: StoreTransaction, actor_id: UUID, removed_id: UUID | None = None
) -> RotationReport:
    """Rotate the keys as the account `actor_id`.

    The recovery code is replaced too if it has no key pair, or was shown to `removed_id`.
    """
    root, recovery_code = transaction.root, None
    slot = root.keyring.find_slot(None)
    if slot and slot.public_key and not (removed_id and slot.issued_to == removed_id):
        rotate_keys(transaction)
    elif root.site.get_account(actor_id).role is Role.SUPERVISOR:
        recovery_code = rotate_with_new_recovery_code(transaction, actor_id)
    else:  # a rotation would invalidate the code, and only a supervisor may see the next one
        return RotationReport(is_rotated=False)
    return RotationReport(True, recovery_code, _list_pending_account_names(root))


def create_recovery_code_report(store: Store, recovery_code: str | None) -> RotationReport:
    """Return the report of the rotation, if any, that issued `recovery_code`."""
    with store.open_transaction() as transaction:
        pending_names = _list_pending_account_names(transaction.root) if recovery_code else ()
    return RotationReport(True, recovery_code, pending_names)


def _list_pending_account_names(root: RootRecord) -> tuple[str, ...]:
    """Return the names of the accounts that have no key pair, and so miss a rotation."""
    return tuple(
        root.site.get_account(slot.account_id).name
        for slot in root.keyring.account_slots
        if not slot.public_key
    )


def finish_key_rotation(encrypted_database: EncryptedDatabase) -> None:
    """Re-encrypt any stale signers, and update the snapshots. A supervisor's sign-in resumes it."""
    with suppress(StoreError):
        reencrypt_stale_signers(encrypted_database)
    update_snapshots(encrypted_database)


def update_snapshots(encrypted_database: EncryptedDatabase) -> None:
    """Apply rotations and erasures to the snapshots. The next sign-in retries after a failure."""
    with suppress(StoreError):
        clean_snapshots(encrypted_database)


def authenticate_account(store: Store, passphrase: str, account_name: str | None = None) -> Account:
    """Return the account that `passphrase` unlocks, or raise `WrongPassphraseError`.

    `account_name` defaults to the signed-in account.
    """
    # The keyring comes first: the signed-in account may have lost access in a rotation.
    encrypted_database = store.encrypted_database
    with encrypted_database.database.open_transaction(write=False) as transaction:
        slots = read_keyrings(transaction)[0].account_slots
    for slot in slots:
        if (
            slot.matches_name_hint(account_name)
            if account_name
            else slot.account_id == store.account_id
        ):
            credential = slot.derive_credential(passphrase)
            if account := accept_credential(encrypted_database, credential, account_name):
                return account
    raise WrongPassphraseError("The account name or passphrase is wrong.")


def accept_credential(
    encrypted_database: EncryptedDatabase, credential: Credential, account_name: str | None
) -> Account | None:
    """Return the account of `credential`, or `None` if that or `account_name` is wrong.

    A slot of schema 0001 gets its key pair, and with it the current data key.
    """
    if not credential.unwrap_key():
        return None
    encrypted_database.add_credential(credential)
    with encrypted_database.open_transaction(None, write=False) as transaction:
        if not _is_current_credential(credential, transaction):
            return None
        account = transaction.root.site.get_account(credential.slot.account_id)
    if account_name and not equals_ignoring_case(account.name, account_name):
        return None
    if not credential.slot.public_key:
        # Corruption or a full disk must not block the sign-in for a backup or restore.
        with (
            suppress(CorruptStoreError, StoreUnavailableError),
            encrypted_database.open_transaction(account.id, write=True) as transaction,
        ):
            if _is_current_credential(credential, transaction):
                account = transaction.root.site.get_account(account.id)
                save_account(transaction, account, "new key pair", credential)
    return account


def _is_current_credential(credential: Credential, transaction: StoreTransaction) -> bool:
    """Return whether the root authenticates `credential`; otherwise its slot is a replayed one."""
    slot = transaction.root.keyring.find_slot(credential.slot.account_id)
    return bool(slot and credential._replace(slot=slot).unwrap_key())


def save_account(
    transaction: StoreTransaction,
    account: Account,
    audit_detail: str,
    credential: Credential | None = None,
) -> None:
    """Add or replace `account` and the slot of its `credential`, and log `audit_detail`."""
    site = transaction.root.site
    same_name_account = site.find_account(account.name)
    if (
        account.active
        and same_name_account
        and same_name_account.active
        and same_name_account.id != account.id
    ):
        raise StoreError("Another account already has that name.")
    accounts = {entry.id: entry for entry in (*site.accounts, account)}
    transaction.update_site(accounts=tuple(accounts.values()))
    if not transaction.root.site.supervisors:
        raise StoreError("The store must keep at least one supervisor.")
    if credential:
        transaction.root.keyring = transaction.root.keyring.with_credential(
            credential, transaction.key
        )
    transaction.audit.log_action(AuditAction.ACCOUNT_CHANGED, detail=f"{account.id} {audit_detail}")
