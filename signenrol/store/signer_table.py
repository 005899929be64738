"""The encrypted rows of each signer: summary, history and signatures, or a tombstone."""

import secrets
from collections import defaultdict
from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import cache
from typing import Any
from uuid import UUID

import numpy as np
from sqlalchemy import Executable, Table, Update, bindparam, delete, insert, select, update

from signenrol.domain.errors import CorruptRecordError, UnknownSignerError
from signenrol.domain.history import SignerHistory
from signenrol.domain.records import Tombstone
from signenrol.domain.summary import SignerSummary
from signenrol.domain.values import (
    normalise_customer_reference,
    normalise_label,
)
from signenrol.store.attachments import AttachmentOwner, AttachmentTable
from signenrol.store.crypto import create_corrupt_record_error
from signenrol.store.data_key import DataKey, apply_hmacs
from signenrol.store.database import SqlTransaction, filter_by_range
from signenrol.store.reencryption import SignerReencryptor
from signenrol.store.root import RootRecord
from signenrol.store.schema import (
    histories_table,
    signatures_table,
    signer_keys_table,
    signers_table,
)
from signenrol.store.signer_keys import (
    SignerKey,
    build_key_tombstone,
    wrap_signer_key,
)
from signenrol.store.signer_row import (
    ROW_NUMBER,
    EncryptedSignerRow,
    build_associated_data,
    encode_summary,
    encrypt_signatures,
    filter_rows_by_spelling,
)

_SELECT_SIGNERS = select(
    signers_table, signer_keys_table.c.ciphertext.label("wrapped_key")
).outerjoin(signer_keys_table, signer_keys_table.c.number == signers_table.c.number)
_SELECT_BY_ID = _SELECT_SIGNERS.where(signers_table.c.id == bindparam("id"))
_SELECT_BY_CUSTOMER_REFERENCE_HASH = _SELECT_SIGNERS.where(
    signers_table.c.reference_hash.in_(bindparam("reference_hashes", expanding=True))
).order_by(signers_table.c.number)
_SELECT_INDEX = select(signers_table.c.id, signers_table.c.reference_hash)
_SELECT_ERASED = _SELECT_SIGNERS.where(signers_table.c.erased)
_SELECT_RANGE = filter_by_range(_SELECT_SIGNERS, signers_table.c.number)


class EncryptedSignerTable:
    """Reads and writes signers in one transaction."""

    def __init__(self, transaction: SqlTransaction, key: DataKey, root: RootRecord) -> None:
        self.transaction, self.key, self.root = transaction, key, root
        self.attachments = AttachmentTable(transaction, key, root)

    def hash_customer_reference(self, customer_reference: str) -> bytes:
        """Return the keyed hash under which the database indexes `customer_reference`."""
        return self.key.hash_customer_reference(normalise_customer_reference(customer_reference))

    def list_customer_reference_hashes(self, customer_reference: str) -> set[bytes]:
        """Return the hash of `customer_reference`, and those that the first release gave it."""
        keys = {
            normalise_customer_reference(customer_reference),
            normalise_label(customer_reference),
        }
        keys |= {
            apply_hmacs(chain, key) for chain in self.root.site.foreign_hash_chains for key in keys
        }
        return set(map(self.key.hash_customer_reference, keys))

    def hash_digest(self, digest: bytes) -> bytes:
        """Return the keyed hash that indexes a tombstone by another store's `digest`."""
        return self.key.hash_customer_reference(digest)

    def read_index(self) -> tuple[set[bytes], set[bytes | None]]:
        """Return the unauthenticated IDs and reference hashes of all signers and tombstones."""
        rows = self.transaction.fetch_all(_SELECT_INDEX)
        return {row[0] for row in rows}, {row[1] for row in rows}

    def rebuild_index(self) -> None:
        """Rehash the customer references that the first release normalised differently."""
        for row in self.read_range(0, len(self.root.row_versions) - 1):
            if not row.erased and (customer_reference := row.find_customer_reference()):
                customer_reference_hash = self.hash_customer_reference(customer_reference)
                if customer_reference_hash != row.reference_hash:
                    self._upsert_row(
                        signers_table, row.number, reference_hash=customer_reference_hash
                    )

    def find_row(self, signer_id: UUID) -> EncryptedSignerRow | None:
        """Return the row of the signer or tombstone with `signer_id`, or `None`."""
        return next(iter(self._fetch_rows(_SELECT_BY_ID, id=signer_id.bytes)), None)

    def get_row(self, signer_id: UUID) -> EncryptedSignerRow:
        """Return the row with `signer_id`, or raise `UnknownSignerError` if absent or erased."""
        row = self.find_row(signer_id)
        if row is None or row.erased:
            raise UnknownSignerError("This signer is not in the store; they may have been erased.")
        return row

    def find_by_customer_reference_hash(
        self, *customer_reference_hashes: bytes
    ) -> list[EncryptedSignerRow]:
        """Return the rows of the signers and tombstones with any of `customer_reference_hashes`."""
        return self._fetch_rows(
            _SELECT_BY_CUSTOMER_REFERENCE_HASH, reference_hashes=customer_reference_hashes
        )

    def find_by_customer_reference(self, customer_reference: str) -> list[EncryptedSignerRow]:
        """Return the rows of the signers with `customer_reference`, without tombstones."""
        hashed_rows = self.find_by_customer_reference_hash(
            *self.list_customer_reference_hashes(customer_reference)
        )
        rows = [row for row in hashed_rows if not row.erased]
        return filter_rows_by_spelling(rows, customer_reference) if len(rows) > 1 else rows

    def read_range(self, first: int, last: int) -> list[EncryptedSignerRow]:
        """Return the readable rows numbered `first` to `last`."""
        return self._wrap_rows(self.transaction.fetch_range(_SELECT_RANGE, first, last))

    def read_erased_rows(self) -> list[EncryptedSignerRow]:
        """Return the rows that hold tombstones."""
        return self._fetch_rows(_SELECT_ERASED)

    def _fetch_rows(self, query: Executable, **parameters: object) -> list[EncryptedSignerRow]:
        return self._wrap_rows(self.transaction.fetch_all(query, **parameters))

    def _wrap_rows(self, rows: Iterable[Any]) -> list[EncryptedSignerRow]:
        return [
            EncryptedSignerRow(self.transaction, self.key, self.root, row)
            for row in rows
            if _is_well_formed(row[0], row[1])
        ]

    def save_signer(self, history: SignerHistory, new_signatures: Mapping[UUID, bytes]) -> None:
        """Insert or update the signer with `history`, and insert the encoded `new_signatures`."""
        row = self.find_row(history.id)
        old_key = None
        if row and not row.erased:  # a removed signer can return
            old_key = self.refresh_key(row).key
        key = old_key or SignerKey.generate_random()
        number, row_version = self._assign_row_version(row)
        summary = SignerSummary.from_history(history)
        values_by_table = self._encrypt_signer(number, row_version, key, summary, history)
        if key is old_key:
            del values_by_table[signer_keys_table]
        for table, values in values_by_table.items():
            self._upsert_row(table, number, **values)
        if signature_rows := encrypt_signatures(number, key, new_signatures):
            self.transaction.execute(insert(signatures_table), *signature_rows)

    def insert_signers(
        self, signers: Iterable[tuple[SignerSummary, SignerHistory, Mapping[UUID, bytes]]]
    ) -> None:
        """Insert `signers`, who have no rows yet, with one statement for each table."""
        rows_by_table: defaultdict[Table, list[dict[str, object]]] = defaultdict(list)
        for summary, history, signatures in signers:
            key, (number, row_version) = SignerKey.generate_random(), self._assign_row_version(None)
            values_by_table = self._encrypt_signer(number, row_version, key, summary, history)
            for table, values in values_by_table.items():
                rows_by_table[table].append(values | {"number": number})
            for signature_row in encrypt_signatures(number, key, signatures):
                rows_by_table[signatures_table].append(signature_row)
        for table, rows in rows_by_table.items():
            self.transaction.execute(insert(table), *rows)

    def _encrypt_signer(
        self,
        number: int,
        row_version: int,
        key: SignerKey,
        summary: SignerSummary,
        history: SignerHistory,
    ) -> dict[Table, dict[str, object]]:
        """Return the column values of the signer's row `number` in each table that has one."""

        def encrypt_content(content_type: bytes, content: bytes) -> bytes:
            associated_data = build_associated_data(
                content_type, number, row_version, history.id.bytes
            )
            return key.encrypt(content, associated_data)

        return {
            signer_keys_table: {"ciphertext": wrap_signer_key(self.key, history.id, key)},
            signers_table: {
                "id": history.id.bytes,
                "reference_hash": self.hash_customer_reference(summary.customer_reference),
                "erased": False,
                "row_version": row_version,
                "ciphertext": encrypt_content(b"summary", encode_summary(summary)),
            },
            histories_table: {"ciphertext": encrypt_content(b"history", history.to_bytes())},
        }

    def refresh_key(self, row: EncryptedSignerRow) -> EncryptedSignerRow:
        """Return the signer's `row` with a key that may encrypt, replacing a stale one."""
        if not row.key.is_stale:
            return row
        if not row.is_current:
            raise create_corrupt_record_error("The signer's record")
        self.replace_stale_keys(row.number, row.number)
        return self.get_row(row.id)

    def replace_stale_keys(self, first: int, last: int) -> None:
        """Re-encrypt, each under a new key, the stale signers in the rows `first` to `last`."""
        reencryptor = SignerReencryptor(self.transaction, self.key, first, last)
        attachments = []
        for row in self.read_range(first, last):
            with suppress(CorruptRecordError):  # without its key, nothing in the row is accepted
                if not row.erased and row.key.is_stale and row.is_current:
                    owner = AttachmentOwner(row.number, SignerKey.generate_random())
                    attachments += [
                        (attachment, owner)
                        for attachment in self.attachments.read_owned(row.number)
                    ]
                    reencryptor.add_signer(row, owner.key, self._assign_row_version(row)[1])
        reencryptor.write_rows()
        self.attachments.write(attachments)

    def erase_signer(self, tombstone: Tombstone) -> None:
        """Replace the signer, who may be corrupt or absent, with `tombstone`."""
        number, row_version = self._assign_row_version(self.find_row(tombstone.signer_id))
        self._upsert_row(
            signer_keys_table,
            number,
            ciphertext=build_key_tombstone(tombstone.signer_id, is_removal=tombstone.is_removal),
        )
        self.attachments.delete_owned(number)
        for table in (histories_table, signatures_table):
            self.transaction.execute(delete(table).where(table.c.number == number))
        id_bytes, customer_reference_hash = tombstone.signer_id.bytes, tombstone.reference_hash
        ciphertext = self.key.encrypt(
            tombstone.to_bytes(), build_associated_data(b"erasure", number, row_version, id_bytes)
        )
        self._upsert_row(
            signers_table,
            number,
            id=id_bytes,
            reference_hash=customer_reference_hash,
            erased=True,
            row_version=row_version,
            ciphertext=ciphertext,
        )
        self.root.last_erasure = tombstone.signer_id

    def _assign_row_version(self, row: EncryptedSignerRow | None) -> tuple[int, int]:
        """Return the number and new version of `row`, or of a new row if it is `None`."""
        root, row_version = self.root, secrets.randbits(31)
        if not row:
            root.row_versions = np.append(root.row_versions, np.int32(row_version))
            return len(root.row_versions) - 1, row_version
        if not 0 <= row.number < len(root.row_versions):
            raise create_corrupt_record_error("The signer's record")
        root.row_versions[row.number] = row_version
        return row.number, row_version

    def _upsert_row(self, table: Table, number: int, **values: object) -> None:
        if not self.transaction.execute(
            _get_update_statement(table), values | {"row_number": number}
        ):
            self.transaction.execute(insert(table), values | {"number": number})


@cache
def _get_update_statement(table: Table) -> Update:
    return update(table).where(table.c.number == ROW_NUMBER)


def _is_well_formed(number: object, signer_id: object) -> bool:
    return isinstance(number, int) and isinstance(signer_id, bytes) and len(signer_id) == 16
