"""Encrypted values by kind and key, optionally owned by a signer and erased with them."""

import hmac
from collections.abc import Iterable, Iterator, Sequence
from itertools import batched
from typing import Any, NamedTuple
from uuid import UUID

from sqlalchemy import Executable, bindparam, delete, insert, select

from signenrol.domain.errors import StoreError
from signenrol.store.crypto import SecretKey, create_corrupt_record_error
from signenrol.store.database import SqlTransaction
from signenrol.store.root import RootRecord
from signenrol.store.schema import attachments_table, signer_keys_table
from signenrol.store.signer_keys import get_wrapped_key_owner, unwrap_signer_key

MAX_ATTACHMENT_BYTES = 1 << 24  # fits in one archive frame
_KEY_BATCH_SIZE = 500  # well below any database's limit on bound parameters
_DIGEST_BYTES = 16

_COLUMNS = attachments_table.c
_MATCHES_KEYS = (_COLUMNS["kind"] == bindparam("kind")) & _COLUMNS["key"].in_(
    bindparam("keys", expanding=True)
)
_SELECT_ALL = select(attachments_table, signer_keys_table.c.ciphertext.label("wrapped_key")).join(
    signer_keys_table, signer_keys_table.c.number == _COLUMNS.number, isouter=True
)
_SELECT_BY_KIND = _SELECT_ALL.where(_COLUMNS["kind"] == bindparam("kind"))
_SELECT_BY_KEYS = _SELECT_ALL.where(_MATCHES_KEYS)
_SELECT_BY_SIGNER = _SELECT_ALL.where(_COLUMNS.number == bindparam("number"))
_SELECT_UNOWNED = _SELECT_ALL.where(_COLUMNS.number.is_(None))
_DELETE_ROW = delete(attachments_table).where(
    _COLUMNS["kind"] == bindparam("row_kind"), _COLUMNS["key"] == bindparam("row_key")
)


class Attachment(NamedTuple):
    """A stored value. `kind` and `key` are plaintext, so they must hold no personal data."""

    kind: str
    key: str  # unique within `kind`
    content: bytes
    signer_id: UUID | None = None  # the owner, whose key encrypts `content`


class AttachmentOwner(NamedTuple):
    """The signer number and the key under which an attachment is stored."""

    number: int | None
    key: SecretKey


class AttachmentTable:
    """Reads and writes attachments in one transaction.

    The root holds a digest of each kind's rows, by which `read_verified` detects a deleted or
    replayed row.
    """

    def __init__(self, transaction: SqlTransaction, key: SecretKey, root: RootRecord) -> None:
        self._transaction, self._key, self._root = transaction, key, root

    def find(self, kind: str, key: str) -> Attachment | None:
        """Return the attachment, or `None` if absent. Raise `CorruptRecordError` if corrupt."""
        rows = self._fetch_rows(_SELECT_BY_KEYS, kind=kind, keys=[key])
        attachment = next(self._decrypt_rows(rows), None)
        if rows and not attachment:
            raise create_corrupt_record_error(f"An attachment of kind {kind}")
        return attachment

    def read_all(self, kind: str) -> list[Attachment]:
        """Return the attachments of `kind` in no particular order, omitting corrupt ones."""
        return list(self._decrypt_rows(self._fetch_rows(_SELECT_BY_KIND, kind=kind)))

    def read_owned(self, number: int | None) -> list[Attachment]:
        """Return the intact attachments of the signer row `number`, or of no signer if `None`."""
        query = _SELECT_UNOWNED if number is None else _SELECT_BY_SIGNER
        return list(self._decrypt_rows(self._fetch_rows(query, number=number)))

    def get_version(self, kind: str) -> bytes | None:
        """Return a value that changes whenever an attachment of `kind` does, without a query."""
        return self._root.attachment_digests.get(kind)

    def read_verified(self, kind: str) -> tuple[list[Attachment], bool]:
        """Return `read_all(kind)`, and whether no row is corrupt, missing or replayed."""
        rows = self._fetch_rows(_SELECT_BY_KIND, kind=kind)
        attachments, digest = list(self._decrypt_rows(rows)), 0
        for row in rows:
            digest ^= self._hash_ciphertext(row.ciphertext)
        expected_digest = int.from_bytes(self.get_version(kind) or b"")
        return attachments, len(attachments) == len(rows) and digest == expected_digest

    def write(self, entries: Sequence[tuple[Attachment, AttachmentOwner]]) -> None:
        """Insert or replace each attachment of `entries`, encrypted for its owner."""
        rows: dict[tuple[str, str], dict[str, Any]] = {}
        for (kind, key, content, _), owner in entries:
            if len(content) > MAX_ATTACHMENT_BYTES:
                raise StoreError(
                    f"An attachment of kind {kind} exceeds {MAX_ATTACHMENT_BYTES:,} bytes."
                )
            ciphertext = owner.key.encrypt(content, _build_associated_data(kind, key))
            rows[kind, key] = {
                "kind": kind,
                "key": key,
                "number": owner.number,
                "ciphertext": ciphertext,
            }
        for kind in {kind for kind, _ in rows}:
            self.delete(kind, [key for row_kind, key in rows if row_kind == kind])
        for row in rows.values():
            self._xor_into_digest(row["kind"], row["ciphertext"])
        if rows:
            self._transaction.execute(insert(attachments_table), *rows.values())

    def delete(self, kind: str, keys: Iterable[str]) -> None:
        """Delete the attachments of `kind` with `keys`, ignoring absent ones."""
        for batch in batched(set(keys), _KEY_BATCH_SIZE, strict=False):
            self._delete_rows(self._fetch_rows(_SELECT_BY_KEYS, kind=kind, keys=list(batch)))

    def delete_owned(self, number: int) -> None:
        """Delete the attachments of the signer row `number`, including corrupt ones."""
        self._delete_rows(self._fetch_rows(_SELECT_BY_SIGNER, number=number))

    def _fetch_rows(self, query: Executable, **parameters: object) -> Sequence[Any]:
        # A read-only store of schema 0001 has no digests, and no table.
        if not self._root.attachment_digests:
            return []
        return self._transaction.fetch_all(query, **parameters)

    def _decrypt_rows(self, rows: Iterable[Any]) -> Iterator[Attachment]:
        for kind, key, number, ciphertext, wrapped_key in rows:
            owner_id = get_wrapped_key_owner(wrapped_key)
            owner_key = self._key if number is None else self._unwrap_key(number, wrapped_key)
            if not owner_key:
                continue
            content = owner_key.decrypt(ciphertext, _build_associated_data(kind, key))
            if content is not None:
                yield Attachment(kind, key, content, UUID(bytes=owner_id) if owner_id else None)

    def _unwrap_key(self, number: object, wrapped_key: object) -> SecretKey | None:
        """Return the key of the signer row `number`, or `None` if it is corrupt or missing."""
        owner_id, row_versions = get_wrapped_key_owner(wrapped_key), self._root.row_versions
        if owner_id and isinstance(number, int) and 0 <= number < len(row_versions):
            return unwrap_signer_key(self._key, owner_id, wrapped_key, int(row_versions[number]))
        return None

    def _delete_rows(self, rows: Sequence[Any]) -> None:
        for kind, _, _, ciphertext, _ in rows:
            self._xor_into_digest(kind, ciphertext)
        if rows:
            parameters = ({"row_kind": kind, "row_key": key} for kind, key, *_ in rows)
            self._transaction.execute(_DELETE_ROW, *parameters)

    def _xor_into_digest(self, kind: str, ciphertext: bytes) -> None:
        """Add `ciphertext` to the digest of `kind`, or remove it: XOR is its own inverse."""
        digest = int.from_bytes(self.get_version(kind) or b"") ^ self._hash_ciphertext(ciphertext)
        self._root.attachment_digests |= {kind: digest.to_bytes(_DIGEST_BYTES)}

    def _hash_ciphertext(self, ciphertext: object) -> int:
        """Return a keyed hash of the GCM tag, which identifies `ciphertext` and its row."""
        tag = ciphertext[-_DIGEST_BYTES:] if isinstance(ciphertext, bytes) else b""
        return int.from_bytes(hmac.digest(self._root.digest_key, tag, "sha256")[:_DIGEST_BYTES])


def _build_associated_data(kind: str, key: str) -> bytes:
    return f"attachment/{kind}\0{key}".encode()
