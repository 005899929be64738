"""Recovering the data that a restore carries over from the replaced, possibly corrupt, store."""

from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from uuid import UUID

import numpy as np
from sqlalchemy import select

from signenrol.domain.audit import AuditAction, AuditEntry
from signenrol.domain.errors import CorruptStoreError
from signenrol.domain.history import SignerHistory
from signenrol.domain.records import Tombstone
from signenrol.domain.site import SiteState
from signenrol.domain.values import get_utc_now
from signenrol.store.archive import SerialisedSigner
from signenrol.store.attachments import Attachment
from signenrol.store.data_key import DataKey
from signenrol.store.database import Database, SqlTransaction, filter_by_range
from signenrol.store.keyring import Keyring
from signenrol.store.restrictions import AuditedRestrictions
from signenrol.store.root import RootRecord, read_keyrings
from signenrol.store.schema import signers_table
from signenrol.store.signer_keys import find_key_tombstones
from signenrol.store.tombstones import is_tombstoned, read_intact_tombstones
from signenrol.store.transaction import AUDIT_BATCH_SIZE, StoreTransaction, split_range

_MIN_ROW_BYTES = 200  # of a signer or audit entry; bounds the row count if the root is lost
_SELECT_ROW_VERSIONS = filter_by_range(
    select(signers_table.c.number, signers_table.c.row_version), signers_table.c.number
)


class RecoveredData:
    """The readable data of the replaced store. Without arguments, it is empty."""

    def __init__(
        self, snapshot_path: Path | None = None, transaction: StoreTransaction | None = None
    ) -> None:
        self.snapshot_path, self._transaction = snapshot_path, transaction
        erased_ids = find_key_tombstones(snapshot_path) if snapshot_path else set()
        self.root = transaction.root if transaction and transaction.root.intact_copies else None
        self.keyring = transaction.root.keyring if transaction else Keyring()
        self.tombstones = {
            signer_id: Tombstone(signer_id=signer_id, erased_at=get_utc_now())
            for signer_id in erased_ids
        }
        self.audit_ids: set[UUID] = set()
        self._settings_audit_ids: set[UUID] = set()
        self._restrictions = AuditedRestrictions()
        for entry in self.iter_audit_entries():
            self._apply_audit_entry(entry)
        with suppress(CorruptStoreError):
            self.tombstones |= {
                tombstone.signer_id: tombstone
                for tombstone in (read_intact_tombstones(transaction) if transaction else [])
            }

    def _apply_audit_entry(self, entry: AuditEntry) -> None:
        """Recover tombstones and restrictions from the audit trail, which also records them."""
        self.audit_ids.add(entry.id)
        if entry.action is AuditAction.SETTINGS_CHANGED:
            self._settings_audit_ids.add(entry.id)
        if entry.signer_id and entry.action is AuditAction.ERASED:
            self.tombstones[entry.signer_id] = Tombstone(
                signer_id=entry.signer_id, erased_at=entry.created_at
            )
        self._restrictions.apply_entry(entry)

    def iter_audit_entries(self) -> Iterator[AuditEntry]:
        """Yield the intact audit entries."""
        if self._transaction:
            audit_length = self._transaction.root.audit_length
            for batch_range in split_range(1, audit_length, AUDIT_BATCH_SIZE):
                yield from self._transaction.audit.read_range(*batch_range).entries

    def read_signer_ids(self) -> set[UUID]:
        """Return the IDs of the signers who are not erased."""
        if not self._transaction:
            return set()
        rows = self._transaction.signers.read_range(0, len(self._transaction.root.row_versions) - 1)
        return {row.id for row in rows} - self.tombstones.keys()

    def is_tombstoned(self, history: SignerHistory) -> bool:
        """Return whether a recovered tombstone blocks the signer with `history`."""
        if history.id in self.tombstones:
            return True
        with suppress(CorruptStoreError):
            if self._transaction and not self._transaction.signers.find_row(history.id):
                return is_tombstoned(self._transaction, history)
        return False

    def merge_newer_records(self, signer: SerialisedSigner) -> SerialisedSigner:
        """Return the backup's `signer` with the records added since the backup."""
        history = signer.history
        with suppress(CorruptStoreError):
            if self._transaction and (row := self._transaction.signers.find_row(history.id)):
                return signer.merge(SerialisedSigner.from_row(row)[0])
        return signer._replace(history=self._restrictions.add_missing_records(history))

    def read_duplicates(self, history: SignerHistory) -> list[SerialisedSigner]:
        """Return the intact signers who have the customer reference of `history`."""
        with suppress(CorruptStoreError):
            if self._transaction:
                signers = self._transaction.signers
                rows = signers.find_by_customer_reference(history.customer_reference)
                return [SerialisedSigner.from_row(row)[0] for row in rows]
        return []

    def merge_attachments(
        self,
        backup_attachments: list[Attachment],
        backup_audit_ids: set[UUID],
        *,
        is_same_store: bool,
    ) -> list[Attachment]:
        """Return the union of `backup_attachments` and the replaced store's.

        The store's version of an attachment applies, and so does its deletion of an unowned one,
        unless the audit trails show that the store is behind the backup.
        """
        if not self._transaction or not self.root:
            return backup_attachments
        stored_attachments: list[Attachment] = []
        corrupt_kinds = set(self.root.attachment_digests)
        for kind in self.root.attachment_digests:
            with suppress(CorruptStoreError):
                attachments, is_intact = self._transaction.attachments.read_verified(kind)
                stored_attachments += attachments
                if is_intact:
                    corrupt_kinds.remove(kind)
        corrupt_entry_count = self.root.audit_length - len(self.audit_ids)
        is_behind = len(backup_audit_ids - self.audit_ids) > corrupt_entry_count
        if is_same_store and not is_behind:
            backup_attachments = [
                attachment
                for attachment in backup_attachments
                if attachment.signer_id or attachment.kind in corrupt_kinds
            ]
        # A setting that was changed after the trails diverged, such as a revoked token, stays.
        is_backup_newer = (
            is_same_store and is_behind and self._settings_audit_ids <= backup_audit_ids
        )
        ordered_attachments = (
            stored_attachments + backup_attachments
            if is_backup_newer
            else backup_attachments + stored_attachments
        )
        return list({attachment[:2]: attachment for attachment in ordered_attachments}.values())

    def find_calibration(self, calibration_id: UUID) -> bytes | None:
        """Return the JSON with `calibration_id`, or `None` if it is unreadable."""
        with suppress(CorruptStoreError):
            if self._transaction:
                return self._transaction.calibrations.find_content(calibration_id)
        return None


@contextmanager
def recover_data(snapshot_path: Path, key: DataKey) -> Iterator[RecoveredData]:
    """Yield the data that `key` can recover from the snapshot at `snapshot_path`."""
    with ExitStack() as stack:
        transaction = None
        with suppress(CorruptStoreError):
            database = stack.enter_context(closing(Database(snapshot_path)))
            sql_transaction = stack.enter_context(database.open_transaction(write=False))
            root = _read_or_rebuild_root(sql_transaction, key, snapshot_path)
            transaction = StoreTransaction(sql_transaction, key, root, None)
        yield RecoveredData(snapshot_path, transaction)


def _read_or_rebuild_root(
    sql_transaction: SqlTransaction, key: DataKey, snapshot_path: Path
) -> RootRecord:
    """Return the root or, if it is corrupt, a substitute that trusts each row's own version."""
    with suppress(CorruptStoreError):
        return RootRecord.from_database(sql_transaction, key)
    max_row_count = snapshot_path.stat().st_size // _MIN_ROW_BYTES
    row_versions = np.zeros(max_row_count, np.int32)
    rows = sql_transaction.fetch_range(_SELECT_ROW_VERSIONS, 0, max_row_count - 1)
    for number, row_version in rows:
        with suppress(TypeError, ValueError, OverflowError, IndexError):
            row_versions[number] = row_version
    keyring = Keyring()
    with suppress(CorruptStoreError):
        keyring = read_keyrings(sql_transaction)[0]
    return RootRecord(keyring, SiteState(), audit_length=max_row_count, row_versions=row_versions)
