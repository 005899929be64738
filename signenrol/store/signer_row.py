"""One signer's encrypted row, and the encoding of its contents."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import cache
from itertools import batched
from operator import attrgetter, itemgetter
from types import GenericAlias
from typing import Annotated, Any, get_type_hints
from uuid import UUID

from pydantic import Field, TypeAdapter, ValidationError
from sqlalchemy import Integer, bindparam, select

from signenrol.domain.errors import CorruptStoreError, StoreError
from signenrol.domain.history import SignerHistory
from signenrol.domain.records import Tombstone
from signenrol.domain.summary import SignerSummary
from signenrol.domain.values import (
    equals_ignoring_case,
    is_same_customer_reference,
    normalise_label,
    parse_stored_json,
)
from signenrol.store.crypto import SecretKey, create_corrupt_record_error
from signenrol.store.data_key import DataKey
from signenrol.store.database import SqlTransaction
from signenrol.store.root import RootRecord
from signenrol.store.schema import (
    histories_table,
    signatures_table,
)
from signenrol.store.signer_keys import (
    SignerKey,
    build_key_tombstone,
    unwrap_signer_key,
)
from signenrol.stored_names import SUMMARY_FIELD_ORDER

ROW_NUMBER = bindparam("row_number", type_=Integer)
_SELECT_HISTORY = select(histories_table.c.ciphertext).where(histories_table.c.number == ROW_NUMBER)
_SELECT_SIGNATURE_IDS = select(signatures_table.c.id).where(signatures_table.c.number == ROW_NUMBER)
_SELECT_SIGNATURES = select(signatures_table.c.id, signatures_table.c.ciphertext).where(
    signatures_table.c.number == ROW_NUMBER,
    signatures_table.c.id.in_(bindparam("ids", expanding=True)),
)
_SIGNATURE_BATCH_SIZE = 500  # well below any database's limit on bound parameters
_to_stored_order = attrgetter(*SUMMARY_FIELD_ORDER)
_to_field_order = itemgetter(*map(SUMMARY_FIELD_ORDER.index, SignerSummary._fields))


class EncryptedSignerRow:
    """One signer's row, decrypted on demand. Its plaintext columns are untrusted until then."""

    def __init__(
        self, transaction: SqlTransaction, data_key: DataKey, root: RootRecord, row: Any
    ) -> None:
        self._transaction, self._data_key, self._root = transaction, data_key, root
        (
            self.number,
            self._id,
            self.reference_hash,
            self.erased,
            self.row_version,
            self.ciphertext,
            self._wrapped_key,
        ) = row

    @property
    def id(self) -> UUID:
        """The signer ID."""
        return UUID(bytes=self._id)

    @property
    def key(self) -> SignerKey:
        """The signer's unwrapped key."""
        key = unwrap_signer_key(self._data_key, self._id, self._wrapped_key, self.row_version)
        if key is None:
            raise create_corrupt_record_error("The signer's key")
        return key

    @property
    def is_current(self) -> bool:
        """Whether the row has the version that the root holds."""
        row_versions = self._root.row_versions
        return bool(
            0 <= self.number < len(row_versions)
            and int(row_versions[self.number]) == self.row_version
        )

    @property
    def is_key_destroyed(self) -> bool:
        """Whether a key tombstone has replaced the signer's key."""
        is_removal = self.read_tombstone().is_removal
        return bool(self._wrapped_key == build_key_tombstone(self.id, is_removal=is_removal))

    def read_summary(self) -> SignerSummary:
        """Decrypt and return the signer's summary."""
        plaintext = self._decrypt_content(self.key, self.ciphertext, b"summary")
        try:
            return _decode_summary(plaintext)
        except ValidationError:  # written by another version: derive it again
            return SignerSummary.from_history(self.read_history())

    def find_customer_reference(self) -> str | None:
        """Return the customer reference in the summary, or `None` if that is corrupt."""
        with suppress(CorruptStoreError):
            return self.read_summary().customer_reference
        return None

    def read_history(self) -> SignerHistory:
        """Decrypt and return the signer's history."""
        ciphertext = self._transaction.fetch_scalar(_SELECT_HISTORY, row_number=self.number)
        content = self._decrypt_content(self.key, ciphertext, b"history")
        return parse_stored_json(SignerHistory, content, "This signer's history")

    def read_tombstone(self) -> Tombstone:
        """Decrypt and return the tombstone of an erased signer."""
        content = self._decrypt_content(self._data_key, self.ciphertext, b"erasure")
        return parse_stored_json(Tombstone, content, "An erasure record")

    def encrypt_tombstone(self, tombstone: Tombstone, key: DataKey) -> bytes:
        """Return `tombstone` encrypted under `key`, for this row at its current version."""
        associated_data = build_associated_data(b"erasure", self.number, self.row_version, self._id)
        return key.encrypt(tombstone.to_bytes(), associated_data)

    def read_signature_ids(self) -> set[bytes]:
        """Return the IDs, as bytes, of the signatures stored under this row."""
        rows = self._transaction.fetch_all(_SELECT_SIGNATURE_IDS, row_number=self.number)
        return {row.id for row in rows}

    def read_intact_signatures(self, signature_ids: Iterable[UUID]) -> dict[UUID, bytes]:
        """Return the encoded signatures with `signature_ids`, omitting corrupt and missing ones."""
        key, transaction = self.key, self._transaction
        signatures = {}
        for batch in batched(signature_ids, _SIGNATURE_BATCH_SIZE, strict=False):
            id_bytes = [signature_id.bytes for signature_id in batch]
            rows = transaction.fetch_all(_SELECT_SIGNATURES, row_number=self.number, ids=id_bytes)
            ciphertexts = dict(rows)
            for signature_id in batch:
                associated_data = build_signature_associated_data(signature_id)
                if plaintext := key.decrypt(ciphertexts.get(signature_id.bytes), associated_data):
                    signatures[signature_id] = plaintext
        return signatures

    def _decrypt_content(self, key: SecretKey, ciphertext: bytes, content_type: bytes) -> bytes:
        """Return the plaintext, or raise if `ciphertext` is corrupt or the row is out of date."""
        plaintext = self.is_current and key.decrypt(
            ciphertext,
            build_associated_data(content_type, self.number, self.row_version, self._id),
        )
        if not plaintext:
            raise create_corrupt_record_error("The signer's record")
        return plaintext


@cache
def _get_summary_adapter() -> TypeAdapter[tuple[Any, ...]]:
    """Return the adapter for a summary's stored form, a JSON array."""
    field_types = get_type_hints(SignerSummary)
    for name, default in SignerSummary._field_defaults.items():  # older arrays end earlier
        field_types[name] = Annotated[field_types[name], Field(default=default)]
    array_type: Any = GenericAlias(tuple, itemgetter(*SUMMARY_FIELD_ORDER)(field_types))
    return TypeAdapter(array_type)


def encode_summary(summary: SignerSummary) -> bytes:
    """Return the stored form of `summary`."""
    return _get_summary_adapter().dump_json(_to_stored_order(summary))


def _decode_summary(content: bytes) -> SignerSummary:
    return SignerSummary._make(_to_field_order(_get_summary_adapter().validate_json(content)))


def build_associated_data(
    content_type: bytes, number: int, row_version: int, signer_id: bytes
) -> bytes:
    """Return the bytes that bind a ciphertext to its content type, row and row version."""
    return b"%b/%d/%d/%b" % (content_type, number, row_version, signer_id)


def build_signature_associated_data(signature_id: UUID) -> bytes:
    """Return the bytes that bind a ciphertext to `signature_id`."""
    return b"ink/" + signature_id.bytes


def encrypt_signatures(
    number: int, key: SignerKey, signatures: Mapping[UUID, bytes]
) -> list[dict[str, object]]:
    """Return the table rows of the encoded `signatures` of the signer in row `number`."""
    return [
        {
            "number": number,
            "id": signature_id.bytes,
            "ciphertext": key.encrypt(encoded, build_signature_associated_data(signature_id)),
        }
        for signature_id, encoded in signatures.items()
    ]


def filter_rows_by_spelling(
    rows: list[EncryptedSignerRow], customer_reference: str
) -> list[EncryptedSignerRow]:
    """Return those of `rows` that are spelt as `customer_reference`, or that are corrupt.

    The first release let customer references that look the same belong to different customers.
    """
    customer_references = [row.find_customer_reference() for row in rows]
    spellings = {
        normalise_label(spelling)
        for spelling in customer_references
        if spelling and is_same_customer_reference(spelling, customer_reference)
    }
    if len(spellings) < 2:
        return rows
    if normalise_label(customer_reference) not in spellings:
        raise StoreError(
            f"Several references differ from {customer_reference} only in spaces or hyphens; "
            "copy the right one from the list of signers."
        )
    return [
        row
        for row, spelling in zip(rows, customer_references, strict=True)
        if spelling is None or equals_ignoring_case(spelling, customer_reference)
    ]
