"""An unlocked database, and its decrypted tables during one transaction."""

import hashlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from uuid import UUID

from sqlalchemy import bindparam, delete, insert, select

from signenrol.domain.errors import AccountDisabledError, CorruptStoreError
from signenrol.machine import get_kiosk_name
from signenrol.store.attachments import Attachment, AttachmentOwner
from signenrol.store.audit_log import AuditLog
from signenrol.store.crypto import SecretKey, create_corrupt_record_error
from signenrol.store.data_key import DataKey
from signenrol.store.database import Database, SqlTransaction
from signenrol.store.drivers import create_corrupt_store_error
from signenrol.store.keyring import Credential
from signenrol.store.root import ROOT_COPY_NUMBERS, RootRecord, read_keyrings
from signenrol.store.schema import REVISION, calibrations_table
from signenrol.store.signer_table import EncryptedSignerTable

_MATCHES_CALIBRATION_ID = calibrations_table.c.id == bindparam("calibration_id")
_SELECT_CALIBRATION = select(calibrations_table.c.ciphertext).where(_MATCHES_CALIBRATION_ID)

SIGNER_BATCH_SIZE = 50  # signers read, with their signatures, in one transaction
AUDIT_BATCH_SIZE = 5000  # audit entries read in one transaction


class CalibrationTable:
    """Every calibration that was installed or used by an attempt, keyed by the hash of its JSON."""

    def __init__(self, transaction: SqlTransaction, key: SecretKey) -> None:
        self._transaction, self._key = transaction, key

    def save_content(self, content: bytes) -> UUID:
        """Store the JSON `content` unless an intact copy exists, and return its ID."""
        calibration_id = UUID(bytes=hashlib.sha256(content).digest()[:16])
        if self.find_content(calibration_id) is None:
            ciphertext = self._key.encrypt(
                content, _build_calibration_associated_data(calibration_id)
            )
            self._transaction.execute(
                delete(calibrations_table).where(_MATCHES_CALIBRATION_ID),
                {"calibration_id": calibration_id.bytes},
            )
            self._transaction.execute(
                insert(calibrations_table), {"id": calibration_id.bytes, "ciphertext": ciphertext}
            )
        return calibration_id

    def find_content(self, calibration_id: UUID) -> bytes | None:
        """Return the JSON with `calibration_id`, or `None` if it is missing or corrupt."""
        return self._key.decrypt(
            self._transaction.fetch_scalar(
                _SELECT_CALIBRATION, calibration_id=calibration_id.bytes
            ),
            _build_calibration_associated_data(calibration_id),
        )

    def read_content(self, calibration_id: UUID) -> bytes:
        """Return the JSON with `calibration_id`, or raise `CorruptRecordError`."""
        content = self.find_content(calibration_id)
        if content is None:
            raise create_corrupt_record_error("The calibration")
        return content


def _build_calibration_associated_data(calibration_id: UUID) -> bytes:
    return b"calibration/" + calibration_id.bytes


class StoreTransaction:
    """Decrypted access to every table, for one account during one transaction."""

    def __init__(
        self,
        sql_transaction: SqlTransaction,
        key: DataKey,
        root: RootRecord,
        account_id: UUID | None,
        kiosk_name: str | None = None,
    ) -> None:
        self.sql_transaction = sql_transaction
        self.root = root
        self.account_id = account_id
        self._kiosk_name = kiosk_name
        self.set_key(key)

    def set_key(self, key: DataKey) -> None:
        """Read and write every table with `key` from now on."""
        sql_transaction, root, self.key = self.sql_transaction, self.root, key
        self.signers = EncryptedSignerTable(sql_transaction, key, root)
        self.attachments = self.signers.attachments
        self.calibrations = CalibrationTable(sql_transaction, key)
        self.audit = AuditLog(sql_transaction, key, root, self.account_id, self._kiosk_name)

    def save_attachments(self, attachments: Iterable[Attachment]) -> None:
        """Insert or replace `attachments`. Raise `UnknownSignerError` if an owner is erased."""
        self.attachments.write(
            [(attachment, self._get_owner(attachment.signer_id)) for attachment in attachments]
        )

    def _get_owner(self, signer_id: UUID | None) -> AttachmentOwner:
        if signer_id is None:
            return AttachmentOwner(None, self.key)
        row = self.signers.refresh_key(self.signers.get_row(signer_id))
        return AttachmentOwner(row.number, row.key)

    def update_site(self, **changes: object) -> None:
        """Replace the fields of the site state that `changes` names."""
        self.root.site = self.root.site.model_copy(update=changes)


class EncryptedDatabase:
    """A database, its data key, and the credentials with which it follows a rotation."""

    def __init__(self, database: Database, key: DataKey) -> None:
        self.database, self.key = database, key
        self.kiosk_name = get_kiosk_name()
        self.commit_callback: Callable[[RootRecord], None] | None = None
        self._credentials: dict[bytes, Credential] = {}  # by salt
        self._is_migrated = False
        self._max_audit_length = 0

    def add_credential(self, credential: Credential) -> None:
        """Keep `credential` in memory, to unwrap the keys of later rotations."""
        self._credentials = self._credentials | {credential.slot.salt: credential}

    @contextmanager
    def open_transaction(
        self, account_id: UUID | None, *, write: bool
    ) -> Iterator[StoreTransaction]:
        """Yield a transaction for `account_id`. The first one that writes migrates the schema.

        The root is written only if it has changed.
        """
        # Read these first: another thread may commit while this transaction starts.
        min_audit_length, key = self._max_audit_length, self.key
        with self.database.open_transaction(write=write) as sql_transaction:
            key, root = self.read_root(sql_transaction, key)
            change_marker = root.get_change_marker()
            if root.audit_length < min_audit_length:
                raise CorruptStoreError(
                    "The store was rolled back to an earlier state while in use."
                )
            if write and not self._is_migrated:
                self._is_migrated = sql_transaction.get_schema_revision() == REVISION
                if not self._is_migrated:
                    sql_transaction.upgrade_schema()
                    EncryptedSignerTable(sql_transaction, key, root).rebuild_index()
            transaction = StoreTransaction(sql_transaction, key, root, account_id, self.kiosk_name)
            yield transaction
            if root.get_change_marker() != change_marker:
                root.save(sql_transaction, transaction.key)
        if transaction.key.generation > self.key.generation:
            self.key = transaction.key
        if root.audit_length > self._max_audit_length:
            self._max_audit_length = root.audit_length
            if self.commit_callback:
                self.commit_callback(root)

    def read_root(
        self, sql_transaction: SqlTransaction, key: DataKey
    ) -> tuple[DataKey, RootRecord]:
        """Return the current data key and the root. `key` may be from before a rotation."""
        root = None
        with suppress(CorruptStoreError):
            root = RootRecord.from_database(sql_transaction, key)
        if root and root.intact_copies == ROOT_COPY_NUMBERS:
            return key, root
        keyring = read_keyrings(sql_transaction)[0]
        if keyring.generation <= key.generation:
            if not root:
                raise create_corrupt_store_error()
            return key, root
        for new_key in (self.key, *map(keyring.unlock_data_key, self._credentials.values())):
            if new_key and new_key.generation == keyring.generation and new_key.descends_from(key):
                return new_key, RootRecord.from_database(sql_transaction, new_key)
        raise AccountDisabledError(
            "This account has been disabled, or its passphrase has changed; sign in again."
        )

    def reset_rollback_detection(self) -> None:
        """Accept a shorter audit trail: a restore drops the entries that were unreadable."""
        self._max_audit_length = 0


def split_range(first: int, last: int, batch_size: int) -> list[tuple[int, int]]:
    """Split `first` to `last` into inclusive ranges of `batch_size`, to keep transactions short."""
    return [
        (start, min(start + batch_size - 1, last)) for start in range(first, last + 1, batch_size)
    ]
