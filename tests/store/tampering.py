"""Modify a store's rows directly, as a failing disk or a database user could."""

import random
from collections import Counter
from contextlib import closing, contextmanager, suppress
from unittest.mock import patch

from sqlalchemy import text

from signenrol.domain.errors import StoreError
from signenrol.store import keyring, schema
from signenrol.store.attachments import Attachment
from signenrol.store.database import Database
from signenrol.store.erasure import erase_by_customer_reference
from signenrol.store.integrity import check_integrity
from signenrol.store.opening import open_store
from tests.store.factories import (
    PASSPHRASE,
    add_attempt,
    create_signature,
    create_test_store,
    enrol_signer,
    lock_signer,
    read_all_signers,
)
from tests.store.fast_argon2 import MIN_ARGON2_COST

TABLES = tuple(schema.metadata.tables)


@contextmanager
def _open_sql_transaction(location):
    with (
        closing(Database(location)) as database,
        database.open_transaction(write=True) as transaction,
    ):
        yield transaction


def execute_sql(location, statement, **values):
    with _open_sql_transaction(location) as transaction:
        result = transaction.connection.execute(text(statement), values)
        return result.all() if result.returns_rows else None


def dump_tables(location, tables=TABLES):
    with _open_sql_transaction(location) as transaction:
        return {
            name: [
                dict(zip(table.c.keys(), row, strict=True))
                for row in transaction.fetch_all(table.select().order_by(*table.c))
            ]
            for name, table in schema.metadata.tables.items()
            if name in tables
        }


def replace_tables(location, tables):
    with _open_sql_transaction(location) as transaction:
        for name, rows in tables.items():
            table = schema.metadata.tables[name]
            transaction.execute(table.delete())
            if rows:
                transaction.execute(table.insert(), *rows)


def flip_bit(content, offset=-1, bit=0):
    changed = bytearray(content)
    changed[offset] ^= 1 << bit
    return bytes(changed)


def corrupt_row(location, table, row_index=0, column="ciphertext"):
    rows = dump_tables(location, [table])
    rows[table][row_index][column] = flip_bit(rows[table][row_index][column])
    replace_tables(location, rows)


def add_test_signers(store):
    """Add a locked, a normal and an erased signer; return the IDs of the first two."""
    locked_id, other_id = (
        enrol_signer(store, "Locked"),
        enrol_signer(store, "Other", samples=[create_signature(5), create_signature(6)]),
    )
    lock_signer(store, locked_id)
    store.save_attachments([Attachment("note", "a", b"1"), Attachment("note", "b", b"2", other_id)])
    enrol_signer(store, "Erased")
    erase_by_customer_reference(store, "Erased")
    return locked_id, other_id


def is_corruption_detected(location):
    try:
        with open_store(location, PASSPHRASE) as store:
            return bool(check_integrity(store).problems)
    except StoreError:
        return True


def returns_wrong_data(location, expected):
    """Return whether any signer reads differently from `expected`, or a locked one can attempt."""
    with suppress(StoreError), open_store(location, PASSPHRASE) as store:
        with suppress(StoreError):
            if {summary.id for summary in store.list_signers().signers} - expected.keys():
                return True
        for history, signatures in expected.values():
            with suppress(StoreError):
                histories = store.find_by_customer_reference(history.customer_reference)
                if histories not in ([history], []):
                    return True
                if store.read_signatures(history.id, sorted(history.signature_ids)) != signatures:
                    return True
            with suppress(StoreError):
                if history.locked and add_attempt(store, history.id, accepted=True):
                    return True
    return False


def run_bit_flip_trials(path, trial_count):
    """Flip one bit of a non-zero byte at `path` in each trial; return the count of each outcome."""
    with patch.object(keyring, "ARGON2_COST", MIN_ARGON2_COST), create_test_store(path) as store:
        add_test_signers(store)
        expected, intact_content = read_all_signers(store), path.read_bytes()
    rng, outcomes = random.Random(0), Counter()
    nonzero_offsets = [offset for offset, byte in enumerate(intact_content) if byte]
    for offset in rng.sample(nonzero_offsets, trial_count):
        path.write_bytes(flip_bit(intact_content, offset, rng.randrange(8)))
        is_detected = is_corruption_detected(path)
        is_harmless = not is_detected and read_all_signers(open_store(path, PASSPHRASE)) == expected
        if returns_wrong_data(path, expected) or not (is_detected or is_harmless):
            outcomes["false"] += 1
        else:
            outcomes["noticed" if is_detected else "unused"] += 1
    return outcomes
