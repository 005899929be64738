"""Reading and applying tombstones, and testing whether one blocks a signer."""

import hashlib
from contextlib import suppress

from signenrol.domain.audit import AuditAction
from signenrol.domain.errors import CorruptRecordError
from signenrol.domain.history import SignerHistory
from signenrol.domain.records import Tombstone
from signenrol.domain.site import SiteState
from signenrol.domain.values import normalise_customer_reference
from signenrol.store.data_key import DataKey
from signenrol.store.signer_row import EncryptedSignerRow
from signenrol.store.signer_table import EncryptedSignerTable
from signenrol.store.transaction import StoreTransaction


def read_intact_tombstones(transaction: StoreTransaction) -> list[Tombstone]:
    """Return every readable tombstone, oldest first."""
    tombstones = []
    for row in transaction.signers.read_erased_rows():
        with suppress(CorruptRecordError):
            tombstones.append(row.read_tombstone())
    return sorted(tombstones, key=lambda tombstone: (tombstone.erased_at, tombstone.signer_id))


def apply_tombstone(transaction: StoreTransaction, tombstone: Tombstone, detail: str = "") -> None:
    """Erase or remove the signer of `tombstone`, and log it with `detail`."""
    transaction.signers.erase_signer(tombstone)
    action = AuditAction.REMOVED if tombstone.is_removal else AuditAction.ERASED
    transaction.audit.log_action(action, tombstone.signer_id, detail)


def compute_customer_reference_digest(customer_reference: str) -> bytes:
    """Return the unkeyed hash by which any store recognises an erased `customer_reference`."""
    return hashlib.sha256(
        b"erased-reference/" + normalise_customer_reference(customer_reference)
    ).digest()


def adopt_tombstone(signers: EncryptedSignerTable, tombstone: Tombstone) -> Tombstone:
    """Return another store's `tombstone`, with the hash that indexes it in `signers`."""
    digest = tombstone.reference_digest
    customer_reference_hash = signers.hash_digest(digest) if digest else None
    return tombstone.model_copy(update={"reference_hash": customer_reference_hash})


def adopt_backup_tombstone(
    transaction: StoreTransaction, tombstone: Tombstone, backup_key: DataKey, backup_site: SiteState
) -> Tombstone:
    """Return a `tombstone` from another store's backup, with the hash that indexes it here.

    If it has only that store's keyed hash, the keys that computed it are saved in the site state.
    """
    if tombstone.reference_digest or not tombstone.reference_hash:
        return adopt_tombstone(transaction.signers, tombstone)
    new_chains = (
        (*chain, *backup_key.index_hmac_keys) for chain in ((), *backup_site.foreign_hash_chains)
    )
    chains = dict.fromkeys((*transaction.root.site.foreign_hash_chains, *new_chains))
    transaction.update_site(foreign_hash_chains=tuple(chains))
    customer_reference_hash = transaction.signers.hash_digest(tombstone.reference_hash)
    return tombstone.model_copy(update={"reference_hash": customer_reference_hash})


def list_tombstone_hashes(signers: EncryptedSignerTable, customer_reference: str) -> set[bytes]:
    """Return every hash under which a tombstone or signer with `customer_reference` is indexed."""
    digest_hash = signers.hash_digest(compute_customer_reference_digest(customer_reference))
    return {digest_hash, *signers.list_customer_reference_hashes(customer_reference)}


def find_erased_rows(
    signers: EncryptedSignerTable, customer_reference: str
) -> list[EncryptedSignerRow]:
    """Return the rows of the tombstones that block `customer_reference`."""
    rows = signers.find_by_customer_reference_hash(
        *list_tombstone_hashes(signers, customer_reference)
    )
    return [row for row in rows if row.erased]


def is_erased_by_tombstone(history: SignerHistory, tombstone: Tombstone) -> bool:
    """Return whether `tombstone` erases `history`, another signer with its customer reference.

    It does unless a record of `history` names it, and so was written after the erasure.
    """
    if any(tombstone.signer_id in record.erased_signer_ids for record in history.records):
        return False
    # The first release named no tombstones in its records, so its own leave only the times.
    is_legacy = tombstone.reference_digest is None
    return not is_legacy or history.first_enrolled_at <= tombstone.erased_at


def is_tombstoned(transaction: StoreTransaction, history: SignerHistory) -> bool:
    """Return whether the signer was erased, by ID or by customer reference."""
    row = transaction.signers.find_row(history.id)
    if row and not (row.erased and row.read_tombstone().is_removal):
        return bool(row.erased)
    rows = find_erased_rows(transaction.signers, history.customer_reference)
    return any(is_erased_by_tombstone(history, row.read_tombstone()) for row in rows)
