"""The audit hash chain: each entry holds the hash of the previous one, and the root the last."""

import hashlib
from collections import deque
from uuid import UUID, uuid4

from sqlalchemy import insert, select

from signenrol.domain.audit import AuditAction, AuditEntry, AuditTrail
from signenrol.domain.values import get_utc_now, parse_stored_json
from signenrol.machine import get_kiosk_name
from signenrol.store.crypto import SecretKey
from signenrol.store.data_key import DataKey
from signenrol.store.database import SqlTransaction, filter_by_range
from signenrol.store.root import RootRecord
from signenrol.store.schema import audit_table

_HASH_BYTES = 32
_INSERT_ENTRY = insert(audit_table)
_SELECT_RANGE = filter_by_range(select(audit_table), audit_table.c.number)


class AuditLog:
    """Appends and reads audit entries in one transaction."""

    def __init__(
        self,
        transaction: SqlTransaction,
        key: DataKey,
        root: RootRecord,
        account_id: UUID | None,
        kiosk_name: str | None = None,
    ) -> None:
        self._transaction = transaction
        self._key = key
        self._root = root
        self._account_id = account_id
        self.kiosk_name = get_kiosk_name() if kiosk_name is None else kiosk_name

    def log_action(
        self, action: AuditAction, signer_id: UUID | None = None, detail: str = ""
    ) -> None:
        """Append an entry for an `action` by the transaction's account."""
        entry = AuditEntry(
            number=0,
            id=uuid4(),
            created_at=get_utc_now(),
            account_id=self._account_id,
            action=action,
            signer_id=signer_id,
            detail=detail,
            kiosk_name=self.kiosk_name,
        )
        self.append_entry(entry)

    def append_entry(self, entry: AuditEntry) -> None:
        """Append `entry`, replacing its number with the next one in this chain."""
        root = self._root
        number = root.audit_length + 1
        plaintext = root.audit_head + entry.model_copy(update={"number": number}).to_bytes()
        ciphertext = self._key.encrypt(plaintext, _build_associated_data(number))
        self._transaction.execute(_INSERT_ENTRY, {"number": number, "ciphertext": ciphertext})
        root.audit_length, root.audit_head = number, _hash_entry(plaintext)

    def read_range(self, first_number: int, last_number: int) -> AuditTrail:
        """Return the entries in the inclusive range, each verified by the hash in its successor."""
        audit_length = self._root.audit_length
        first_number, last_number = max(first_number, 1), min(last_number, audit_length)
        plaintexts = self._decrypt_range(first_number, min(last_number + 1, audit_length))
        plaintexts[audit_length + 1] = self._root.audit_head  # the last entry's successor
        trail = AuditTrail([], [])
        for number in range(first_number, last_number + 1):
            plaintext, successor = plaintexts.get(number), plaintexts.get(number + 1)
            if not plaintext or (successor and not successor.startswith(_hash_entry(plaintext))):
                trail.corrupt_numbers.append(number)
                continue
            entry = parse_stored_json(AuditEntry, plaintext[_HASH_BYTES:], f"Audit entry {number}")
            trail.entries.append(entry)
        return trail

    def is_missing_entry(self, audit_length: int, audit_head: bytes) -> bool:
        """Return whether the chain is shorter than `audit_length`, or had another head there."""
        plaintext = self._decrypt_range(audit_length, audit_length).get(audit_length)
        has_other_head = plaintext is not None and _hash_entry(plaintext) != audit_head
        return self._root.audit_length < audit_length or has_other_head

    def _decrypt_range(self, first_number: int, last_number: int) -> dict[int, bytes | None]:
        """Return the plaintexts by number. An entry keeps the key that it was written under."""
        plaintexts: dict[int, bytes | None] = {}
        keys = deque([self._key, *map(SecretKey, self._key.retired_secrets)])
        for number, ciphertext in self._transaction.fetch_range(
            _SELECT_RANGE, first_number, last_number
        ):
            for _ in range(len(keys)):
                plaintexts[number] = keys[0].decrypt(ciphertext, _build_associated_data(number))
                if plaintexts[number]:
                    break
                keys.rotate(-1)  # the next entries have the same key, or the following one
        return plaintexts


def _hash_entry(plaintext: bytes) -> bytes:
    return hashlib.sha256(plaintext).digest()


def _build_associated_data(number: int) -> bytes:
    return b"audit/%d" % number
