"""Creating a store, and unlocking one with a passphrase or the recovery code."""

from collections.abc import Iterator
from contextlib import closing, contextmanager

from signenrol.domain.audit import AuditAction
from signenrol.domain.credentials import validate_passphrase
from signenrol.domain.errors import (
    AccountNameRequiredError,
    AccountPendingError,
    CorruptStoreError,
    NewerVersionError,
    StoreError,
    StoreNotFoundError,
    WrongPassphraseError,
)
from signenrol.domain.site import Role, SiteState
from signenrol.store.accounts import (
    accept_credential,
    create_account,
    finish_key_rotation,
    rotate_with_new_recovery_code,
    save_account,
    update_snapshots,
)
from signenrol.store.audit_log import AuditLog
from signenrol.store.data_key import DataKey
from signenrol.store.database import Database
from signenrol.store.keyring import (
    Credential,
    Keyring,
    KeySlot,
    create_credential,
    generate_recovery_code,
)
from signenrol.store.location import StoreLocation, redact_location
from signenrol.store.root import RootRecord, read_keyrings
from signenrol.store.store import Store
from signenrol.store.transaction import EncryptedDatabase


def store_exists(location: StoreLocation) -> bool:
    """Return whether `location` holds a store, even a corrupt one."""
    with closing(Database(location)) as database:
        try:
            _load_keyrings(database)
        except StoreNotFoundError:
            return False
        except CorruptStoreError, NewerVersionError:
            pass
    return True


def requires_account_name(location: StoreLocation) -> bool:
    """Return whether the store has several accounts. Their names are encrypted."""
    with closing(Database(location)) as database:
        return len(_load_keyrings(database)[0].account_slots) > 1


def create_store(
    location: StoreLocation, account_name: str, passphrase: str, *, is_demo: bool = False
) -> tuple[Store, str]:
    """Create a store with one supervisor, and return it with its recovery code.

    If `is_demo`, `passphrase` is public, so its strength is not checked.
    """
    if not is_demo:
        validate_passphrase(passphrase, account_name)
    key, account = DataKey.generate_random(), create_account(account_name, Role.SUPERVISOR)
    credential = create_credential(passphrase, account.id, account.name)
    recovery_code, code_credential = generate_recovery_code(account.id)
    keyring = Keyring().with_credential(credential, key).with_credential(code_credential, key)
    root = RootRecord(keyring, SiteState(accounts=(account,)))
    with _open_database(location) as database:
        database.create_file()
        with database.open_transaction(write=True) as transaction:
            if transaction.get_schema_revision():
                raise StoreError(f"There is already a store at {redact_location(location)}.")
            transaction.upgrade_schema()
            AuditLog(transaction, key, root, account.id).log_action(AuditAction.CREATED)
            root.save(transaction, key)
        encrypted_database = EncryptedDatabase(database, key)
        encrypted_database.add_credential(credential)
        return Store(encrypted_database, account.id), recovery_code


def open_store(location: StoreLocation, passphrase: str, account_name: str | None = None) -> Store:
    """Unlock and return the store. `account_name` is required if it has several accounts."""
    with _open_database(location) as database:
        keyrings = _load_keyrings(database)
        for slot in _find_candidate_slots(keyrings, account_name):
            credential = slot.derive_credential(passphrase)
            keys = (keyring.unlock_data_key(credential) for keyring in keyrings)
            if key := next(filter(None, keys), None):
                encrypted_database = EncryptedDatabase(database, key)
                if account := accept_credential(encrypted_database, credential, account_name):
                    if account.role is Role.SUPERVISOR:  # the counter must not wait for it
                        finish_key_rotation(encrypted_database)
                    else:
                        update_snapshots(encrypted_database)
                    return Store(encrypted_database, account.id)
            elif credential.unwrap_key():
                raise AccountPendingError
        credential_description = "account name or passphrase" if account_name else "passphrase"
        raise WrongPassphraseError(f"The {credential_description} is wrong.")


def recover_store(
    location: StoreLocation, recovery_code: str, account_name: str | None, new_passphrase: str
) -> tuple[Store, str]:
    """Set an account's passphrase using `recovery_code`; return the store and a new code.

    `account_name` defaults to the first supervisor; an unknown name creates a supervisor.
    """
    validate_passphrase(new_passphrase, account_name or "")
    with _open_database(location) as database:
        for keyring in _load_keyrings(database):
            slot = keyring.find_slot(None)
            key = keyring.unlock_with_secret(slot, recovery_code) if slot else None
            if key and keyring == _load_root(database, key).keyring:
                break
        else:
            raise WrongPassphraseError("The recovery code is wrong, or has been used already.")
        encrypted_database = EncryptedDatabase(database, key)
        with encrypted_database.open_transaction(None, write=True) as transaction:
            if transaction.root.keyring != keyring:
                raise StoreError("The accounts changed just now; try again.")
            site = transaction.root.site
            name = account_name or site.supervisors[0].name
            account = site.find_account(name) or create_account(name, Role.SUPERVISOR)
            account = account.model_copy(update={"active": True})
            credential = Credential.from_passphrase(new_passphrase, account.id, account.name)
            new_recovery_code = rotate_with_new_recovery_code(transaction, account.id)
            transaction.audit.log_action(AuditAction.RECOVERED)
            save_account(transaction, account, "new passphrase", credential)
        encrypted_database.add_credential(credential)
        finish_key_rotation(encrypted_database)
        return Store(encrypted_database, account.id), new_recovery_code


@contextmanager
def _open_database(location: StoreLocation) -> Iterator[Database]:
    """Yield the database at `location`, and close it only if the block raises."""
    database = Database(location)
    try:
        yield database
    except BaseException:
        database.close()
        raise


def _load_keyrings(database: Database) -> list[Keyring]:
    with database.open_transaction(write=False) as transaction:
        if not transaction.get_schema_revision():
            raise database.create_not_found_error()
        return read_keyrings(transaction)


def _find_candidate_slots(keyrings: list[Keyring], account_name: str | None) -> list[KeySlot]:
    """Return the account slots that can belong to `account_name`."""
    if not account_name and len(keyrings[0].account_slots) > 1:
        raise AccountNameRequiredError("This store has several accounts; say which one is yours.")
    slots = dict.fromkeys(slot for keyring in keyrings for slot in keyring.account_slots)
    return [slot for slot in slots if not account_name or slot.matches_name_hint(account_name)]


def _load_root(database: Database, key: DataKey) -> RootRecord:
    with database.open_transaction(write=False) as transaction:
        return RootRecord.from_database(transaction, key)
