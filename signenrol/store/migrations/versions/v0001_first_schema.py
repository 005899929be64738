"""The first schema."""

from alembic import op
from sqlalchemy import Boolean, Column, Integer, LargeBinary

revision = "0001"
down_revision = None


def upgrade() -> None:
    """Create the tables of revision 0001."""
    op.create_table(
        "root",
        _create_number_column("copy"),
        _create_binary_column("keyring"),
        _create_binary_column("checksum"),
        _create_binary_column(),
    )
    op.create_table(
        "signers",
        _create_number_column(),
        Column("id", LargeBinary, nullable=False, unique=True),
        Column("tag", LargeBinary, index=True),
        Column("erased", Boolean, nullable=False),
        Column("stamp", Integer, nullable=False),
        _create_binary_column(),
    )
    op.create_table("signer_keys", _create_number_column(), _create_binary_column())
    op.create_table("histories", _create_number_column(), _create_binary_column())
    op.create_table(
        "inks",
        _create_number_column(),
        Column("id", LargeBinary, primary_key=True),
        _create_binary_column(),
    )
    op.create_table(
        "calibrations", Column("id", LargeBinary, primary_key=True), _create_binary_column()
    )
    op.create_table("audit", _create_number_column(), _create_binary_column())


def _create_number_column(name: str = "number") -> Column[int]:
    return Column(name, Integer, primary_key=True, autoincrement=False)


def _create_binary_column(name: str = "sealed") -> Column[bytes]:
    return Column(name, LargeBinary, nullable=False)
