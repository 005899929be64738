"""The tables after the last migration. docs/store-format.md describes their contents.

A column's first argument is its SQL name; `key` is the name that Python code uses.
"""

from sqlalchemy import Boolean, Column, Integer, LargeBinary, MetaData, Table, Text

REVISION = "0002"

metadata = MetaData()

# Passphrases are checked before a store is migrated, so these columns must never change.
root_table = Table(
    "root",
    metadata,
    Column("copy", Integer, primary_key=True, autoincrement=False),
    Column("keyring", LargeBinary, nullable=False),
    Column("checksum", LargeBinary, nullable=False),
    Column("sealed", LargeBinary, nullable=False, key="ciphertext"),
)

signers_table = Table(
    "signers",
    metadata,
    Column("number", Integer, primary_key=True, autoincrement=False),
    Column("id", LargeBinary, nullable=False, unique=True),
    Column("tag", LargeBinary, index=True, key="reference_hash"),
    Column("erased", Boolean, nullable=False),
    Column("stamp", Integer, nullable=False, key="row_version"),
    Column("sealed", LargeBinary, nullable=False, key="ciphertext"),
)

# Fixed-size rows, appended and overwritten but never deleted: SQLite then never moves a key, which
# could leave a stale copy of it in a page.
signer_keys_table = Table(
    "signer_keys",
    metadata,
    Column("number", Integer, primary_key=True, autoincrement=False),
    Column("sealed", LargeBinary, nullable=False, key="ciphertext"),
)

histories_table = Table(
    "histories",
    metadata,
    Column("number", Integer, primary_key=True, autoincrement=False),
    Column("sealed", LargeBinary, nullable=False, key="ciphertext"),
)

signatures_table = Table(
    "inks",
    metadata,
    Column("number", Integer, primary_key=True, autoincrement=False),
    Column("id", LargeBinary, primary_key=True),
    Column("sealed", LargeBinary, nullable=False, key="ciphertext"),
)

calibrations_table = Table(
    "calibrations",
    metadata,
    Column("id", LargeBinary, primary_key=True),
    Column("sealed", LargeBinary, nullable=False, key="ciphertext"),
)

attachments_table = Table(
    "attachments",
    metadata,
    Column("kind", Text, primary_key=True),
    Column("key", Text, primary_key=True),
    Column("number", Integer, index=True),  # of the owning signer, if any
    Column("sealed", LargeBinary, nullable=False, key="ciphertext"),
)

audit_table = Table(
    "audit",
    metadata,
    Column("number", Integer, primary_key=True, autoincrement=False),
    Column("sealed", LargeBinary, nullable=False, key="ciphertext"),
)
