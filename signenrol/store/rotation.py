"""Key rotation: replacing the data key, so that an old secret opens nothing written later.

The rotation's transaction rewrites only small rows, and marks each signer's own key as stale. Short
transactions then re-encrypt the signers, so that other kiosks can keep writing.
"""

from contextlib import closing, suppress
from pathlib import Path
from uuid import UUID

from sqlalchemy import bindparam, select, update

from signenrol.domain.audit import AuditAction
from signenrol.domain.errors import CorruptRecordError, StoreError
from signenrol.domain.records import Tombstone
from signenrol.domain.site import Account, SiteState
from signenrol.store.data_key import DataKey
from signenrol.store.database import Database
from signenrol.store.keyring import Keyring
from signenrol.store.root import read_keyrings
from signenrol.store.schema import calibrations_table, signer_keys_table, signers_table
from signenrol.store.signer_keys import wrap_signer_key
from signenrol.store.transaction import EncryptedDatabase, StoreTransaction, split_range

_BATCH_SIZE = 2000  # signer rows held in memory
_REENCRYPTION_BATCH_SIZE = 200  # signers, with their signatures, under one write lock
_UPDATE_SIGNER = update(signers_table).where(signers_table.c.number == bindparam("row_number"))
_UPDATE_KEY = update(signer_keys_table).where(signer_keys_table.c.number == bindparam("row_number"))


def rotate_keys(transaction: StoreTransaction) -> None:
    """Replace the data key in `transaction`, and wrap it for every slot that has a public key."""
    root = transaction.root
    _replace_data_key(transaction, transaction.key.generate_successor())
    account_ids = [account.id for account in root.site.accounts if account.active]
    slots = filter(None, map(root.keyring.find_slot, [*account_ids, None]))
    root.keyring = root.keyring.with_slots(slots).with_key(transaction.key)
    transaction.audit.log_action(
        AuditAction.KEYS_ROTATED, detail=f"generation {transaction.key.generation}"
    )


def reencrypt_stale_signers(encrypted_database: EncryptedDatabase) -> None:
    """Replace the signers' keys from before the last rotation, with which rows could be forged."""
    while True:
        # Reading first also lets a waiting kiosk take the write lock between batches.
        with encrypted_database.open_transaction(None, write=False) as transaction:
            if transaction.root.first_stale_number is None:
                return
        with encrypted_database.open_transaction(None, write=True) as transaction:
            root = transaction.root
            if (first := root.first_stale_number) is not None:
                end = first + _REENCRYPTION_BATCH_SIZE
                transaction.signers.replace_stale_keys(first, end - 1)
                root.first_stale_number = end if end < len(root.row_versions) else None


def update_snapshot_keys(encrypted_database: EncryptedDatabase, files: list[Path]) -> None:
    """Give each snapshot in `files` the store's current schema, data key and accounts.

    Its reference hashes then match the store's. A corrupt or unrelated snapshot is unchanged.
    """
    for file in files:
        with suppress(StoreError), closing(Database(file)) as database:
            with database.open_transaction(write=False) as sql_transaction:
                generation = read_keyrings(sql_transaction)[0].generation
            with encrypted_database.open_transaction(None, write=False) as store_transaction:
                key, store_root = store_transaction.key, store_transaction.root
            if generation >= key.generation:
                continue
            snapshot = EncryptedDatabase(database, key.get_generation(generation))
            with snapshot.open_transaction(None, write=True) as transaction:
                adopt_keys(transaction, key, store_root.keyring, store_root.site)


def adopt_keys(
    transaction: StoreTransaction, key: DataKey, keyring: Keyring, site: SiteState
) -> None:
    """Apply the rotations that led to `key`, with their `keyring` and the accounts of `site`.

    Nothing changes unless `key` is a later generation of the transaction's key.
    """
    if key.generation > transaction.key.generation and key.descends_from(transaction.key):
        _replace_data_key(transaction, key)
        transaction.root.keyring = keyring
        transaction.update_site(accounts=merge_accounts(transaction.root.site, site))
        transaction.audit.log_action(
            AuditAction.KEYS_ROTATED, detail=f"generation {key.generation}"
        )


def merge_accounts(outdated_site: SiteState, current_site: SiteState) -> tuple[Account, ...]:
    """Return the accounts of `current_site` and, disabled, those that only `outdated_site` has."""
    accounts = {
        account.id: account.model_copy(update={"active": False})
        for account in outdated_site.accounts
    }
    return tuple((accounts | {account.id: account for account in current_site.accounts}).values())


def _replace_data_key(transaction: StoreTransaction, new_key: DataKey) -> None:
    """Re-encrypt the rows that the data key protects directly, except the audit trail."""
    sql_transaction = transaction.sql_transaction
    for first, last in split_range(0, len(transaction.root.row_versions) - 1, _BATCH_SIZE):
        _rewrap_signers(transaction, new_key, first, last)
    calibrations = [
        transaction.calibrations.find_content(UUID(bytes=row.id))
        for row in sql_transaction.fetch_all(select(calibrations_table.c.id))
        if isinstance(row.id, bytes) and len(row.id) == 16
    ]
    attachments = transaction.attachments.read_owned(None)
    transaction.set_key(new_key)
    transaction.root.first_stale_number = 0
    for content in filter(None, calibrations):
        transaction.calibrations.save_content(content)
    transaction.save_attachments(attachments)


def _rewrap_signers(transaction: StoreTransaction, new_key: DataKey, first: int, last: int) -> None:
    """Update the keys, tombstones and reference hashes of the rows `first` to `last`."""
    key_rows: list[dict[str, object]] = []
    hash_rows: list[dict[str, object]] = []
    tombstone_rows: list[dict[str, object]] = []
    for row in transaction.signers.read_range(first, last):
        parameters: dict[str, object] = {"row_number": row.number}
        if isinstance(row.reference_hash, bytes):
            new_hash = new_key.update_customer_reference_hash(row.reference_hash, transaction.key)
            hash_rows.append(parameters | {"reference_hash": new_hash})
        with suppress(CorruptRecordError):  # a corrupt row must not prevent a removal
            if row.erased:
                tombstone = update_tombstone(row.read_tombstone(), transaction.key, new_key)
                ciphertext = row.encrypt_tombstone(tombstone, new_key)
                tombstone_rows.append(parameters | {"ciphertext": ciphertext})
            else:
                row_version = int(transaction.root.row_versions[row.number])
                wrapped_key = wrap_signer_key(new_key, row.id, row.key, row_version)
                key_rows.append(parameters | {"ciphertext": wrapped_key})
    for statement, rows in (
        (_UPDATE_KEY, key_rows),
        (_UPDATE_SIGNER, hash_rows),
        (_UPDATE_SIGNER, tombstone_rows),
    ):
        if rows:
            transaction.sql_transaction.execute(statement, *rows)


def update_tombstone(tombstone: Tombstone, old_key: DataKey, new_key: DataKey) -> Tombstone:
    """Return `tombstone` with its reference hash under `new_key`, a descendant of `old_key`."""
    if not tombstone.reference_hash:
        return tombstone
    customer_reference_hash = new_key.update_customer_reference_hash(
        tombstone.reference_hash, old_key
    )
    return tombstone.model_copy(update={"reference_hash": customer_reference_hash})
