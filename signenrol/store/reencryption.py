"""Re-encrypting signers' rows under new keys, without parsing their contents."""

from collections import defaultdict
from uuid import UUID

from sqlalchemy import Update, bindparam, select, update

from signenrol.store.crypto import SecretKey
from signenrol.store.database import SqlTransaction, filter_by_range
from signenrol.store.schema import (
    histories_table,
    signatures_table,
    signer_keys_table,
    signers_table,
)
from signenrol.store.signer_keys import wrap_signer_key
from signenrol.store.signer_row import (
    ROW_NUMBER,
    EncryptedSignerRow,
    build_associated_data,
    build_signature_associated_data,
)

_SELECT_HISTORIES, _SELECT_SIGNATURES = (
    filter_by_range(select(table), table.c.number) for table in (histories_table, signatures_table)
)
_UPDATE_KEY, _UPDATE_SIGNER, _UPDATE_HISTORY = (
    update(table).where(table.c.number == ROW_NUMBER)
    for table in (signer_keys_table, signers_table, histories_table)
)
_UPDATE_SIGNATURE = update(signatures_table).where(
    signatures_table.c.number == ROW_NUMBER, signatures_table.c.id == bindparam("row_id")
)


class SignerReencryptor:
    """Re-encrypts signers in the rows `first` to `last`, with one statement for each table."""

    def __init__(
        self, transaction: SqlTransaction, data_key: SecretKey, first: int, last: int
    ) -> None:
        self._transaction, self._data_key = transaction, data_key
        self._histories = dict(transaction.fetch_range(_SELECT_HISTORIES, first, last))
        self._signatures: defaultdict[int, dict[bytes, bytes]] = defaultdict(dict)
        for number, id_bytes, content in transaction.fetch_range(_SELECT_SIGNATURES, first, last):
            if isinstance(id_bytes, bytes) and len(id_bytes) == 16:
                self._signatures[number][id_bytes] = content
        self._updates: defaultdict[Update, list[dict[str, object]]] = defaultdict(list)

    def add_signer(self, row: EncryptedSignerRow, new_key: SecretKey, new_version: int) -> None:
        """Encrypt `row` under `new_key`, at `new_version`. A corrupt value stays corrupt."""
        old_key, number, signer_id = row.key, row.number, row.id

        def add_update(statement: Update, ciphertext: bytes, **values: object) -> None:
            self._updates[statement].append(
                {"row_number": number, "ciphertext": ciphertext, **values}
            )

        def reencrypt_content(content_type: bytes, ciphertext: bytes | None) -> bytes:
            old_associated_data, new_associated_data = (
                build_associated_data(content_type, number, row_version, signer_id.bytes)
                for row_version in (row.row_version, new_version)
            )
            plaintext = old_key.decrypt(ciphertext, old_associated_data)
            return new_key.encrypt(plaintext, new_associated_data) if plaintext else b""

        add_update(_UPDATE_KEY, wrap_signer_key(self._data_key, signer_id, new_key))
        summary = reencrypt_content(b"summary", row.ciphertext)
        add_update(_UPDATE_SIGNER, summary, row_version=new_version)
        if history := reencrypt_content(b"history", self._histories.get(number)):
            add_update(_UPDATE_HISTORY, history)
        for id_bytes, ciphertext in self._signatures[number].items():
            associated_data = build_signature_associated_data(UUID(bytes=id_bytes))
            if plaintext := old_key.decrypt(ciphertext, associated_data):
                ciphertext = new_key.encrypt(plaintext, associated_data)
                add_update(_UPDATE_SIGNATURE, ciphertext, row_id=id_bytes)

    def write_rows(self) -> None:
        """Write the signers that were added."""
        for statement, rows in self._updates.items():
            self._transaction.execute(statement, *rows)
