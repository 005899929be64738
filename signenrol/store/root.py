"""The root record, which authenticates all other rows. Every change rewrites its two copies."""

import hashlib
import os
from dataclasses import dataclass, field
from typing import Any
from uuid import UUID

import numpy as np
from numpy.typing import NDArray
from pydantic import Field
from sqlalchemy import bindparam, delete, insert, select, update

from signenrol.domain.site import SiteState
from signenrol.domain.values import StoredModel, parse_stored_json
from signenrol.store.crypto import KEY_BYTES, SecretKey
from signenrol.store.database import SqlTransaction, filter_by_range
from signenrol.store.drivers import create_corrupt_store_error
from signenrol.store.keyring import Keyring
from signenrol.store.schema import root_table

ROOT_COPY_NUMBERS = (1, 2)
_SELECT_COPIES = filter_by_range(select(root_table), root_table.c.copy).order_by(root_table.c.copy)
_UPDATE_COPY = update(root_table).where(root_table.c.copy == bindparam("copy_number"))


class _RootHeader(StoredModel):
    """The JSON line of a root record, which the row versions follow."""

    site: SiteState
    audit_length: int
    audit_head: bytes
    last_erasure: UUID | None
    attachment_digests: dict[str, bytes] = Field(default_factory=dict)
    digest_key: bytes | None = None  # absent in schema 0001
    restore_id: UUID | None = None
    first_stale_number: int | None = None


@dataclass
class RootRecord:
    """The keyring, the site state, the head of the audit chain and the signers' row versions."""

    keyring: Keyring
    site: SiteState
    audit_length: int = 0
    audit_head: bytes = bytes(32)  # the hash of the last entry
    last_erasure: UUID | None = None  # tells a kiosk that its snapshots need cleaning
    # By signer number, a random value that changes on every write, to detect a replayed row.
    row_versions: NDArray[np.int32] = field(default_factory=lambda: np.empty(0, "<i4"))
    attachment_digests: dict[str, bytes] = field(default_factory=dict)  # by kind
    digest_key: bytes = field(default_factory=lambda: os.urandom(KEY_BYTES))
    restore_id: UUID | None = None  # random; distinguishes a restore from a rollback
    first_stale_number: int | None = None  # where re-encryption resumes after a rotation
    intact_copies: tuple[int, ...] = ()

    @classmethod
    def from_database(cls, transaction: SqlTransaction, key: SecretKey) -> RootRecord:
        """Return the newest copy that `key` decrypts, or raise `CorruptStoreError`."""
        plaintexts = {
            copy_number: (keyring, plaintext)
            for copy_number, keyring, _, ciphertext in _fetch_valid_rows(transaction)
            if (plaintext := key.decrypt(ciphertext, _build_associated_data(copy_number, keyring)))
        }
        roots = {content: cls._from_plaintext(*content) for content in set(plaintexts.values())}
        if not roots:
            raise create_corrupt_store_error()
        newest_content = max(roots, key=lambda content: roots[content].audit_length)
        roots[newest_content].intact_copies = tuple(
            copy_number for copy_number in plaintexts if plaintexts[copy_number] == newest_content
        )
        return roots[newest_content]

    @classmethod
    def _from_plaintext(cls, keyring: bytes, plaintext: bytes) -> RootRecord:
        header_json, _, row_versions = plaintext.partition(b"\n")
        header = parse_stored_json(_RootHeader, header_json, "The store")
        return cls(
            parse_stored_json(Keyring, keyring, "The store"),
            header.site,
            header.audit_length,
            header.audit_head,
            header.last_erasure,
            row_versions=np.frombuffer(row_versions, "<i4").copy(),
            attachment_digests=header.attachment_digests,
            digest_key=header.digest_key or os.urandom(KEY_BYTES),
            restore_id=header.restore_id,
            first_stale_number=header.first_stale_number,
        )

    def get_change_marker(self) -> object:
        """Return a value that differs after any change that must be saved."""
        return self.audit_length, dict(self.attachment_digests), self.first_stale_number

    def save(self, transaction: SqlTransaction, key: SecretKey) -> None:
        """Write the intact copies, or both for a new root.

        A corrupt copy is left unchanged, for the integrity check to report.
        """
        keyring = self.keyring.to_bytes()
        header = _RootHeader(
            site=self.site,
            audit_length=self.audit_length,
            audit_head=self.audit_head,
            last_erasure=self.last_erasure,
            attachment_digests=self.attachment_digests,
            digest_key=self.digest_key,
            restore_id=self.restore_id,
            first_stale_number=self.first_stale_number,
        )
        plaintext = header.to_bytes() + b"\n" + self.row_versions.astype("<i4").tobytes()
        if not self.intact_copies:
            transaction.execute(delete(root_table))
        for copy_number in self.intact_copies or ROOT_COPY_NUMBERS:
            ciphertext = key.encrypt(plaintext, _build_associated_data(copy_number, keyring))
            row = {
                "keyring": keyring,
                "checksum": _compute_checksum(keyring),
                "ciphertext": ciphertext,
            }
            if self.intact_copies:
                transaction.execute(_UPDATE_COPY, row | {"copy_number": copy_number})
            else:
                transaction.execute(insert(root_table), row | {"copy": copy_number})


def read_keyrings(transaction: SqlTransaction) -> list[Keyring]:
    """Return the keyrings of the newest generation, unauthenticated until the root is decrypted."""
    keyrings = dict.fromkeys(row.keyring for row in _fetch_valid_rows(transaction))
    if not keyrings:
        raise create_corrupt_store_error()
    parsed_keyrings = [parse_stored_json(Keyring, keyring, "The store") for keyring in keyrings]
    generation = max(keyring.generation for keyring in parsed_keyrings)
    return [keyring for keyring in parsed_keyrings if keyring.generation == generation]


def _fetch_valid_rows(transaction: SqlTransaction) -> list[Any]:
    rows = transaction.fetch_range(_SELECT_COPIES, *ROOT_COPY_NUMBERS)
    # The checksum distinguishes a corrupt keyring from a wrong passphrase.
    return [
        row
        for row in rows
        if isinstance(row.keyring, bytes) and _compute_checksum(row.keyring) == row.checksum
    ]


def _compute_checksum(keyring: bytes) -> bytes:
    return hashlib.sha256(keyring).digest()


def _build_associated_data(copy_number: int, keyring: bytes) -> bytes:
    return b"root/%d/" % copy_number + keyring
