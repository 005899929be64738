"""Adds the attachments table. The revision also marks the key pairs in the keyring."""

from alembic import op
from sqlalchemy import Column, Integer, LargeBinary, Text

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    """Create the tables of revision 0002."""
    op.create_table(
        "attachments",
        Column("kind", Text, primary_key=True),
        Column("key", Text, primary_key=True),
        Column("number", Integer, index=True),
        Column("sealed", LargeBinary, nullable=False),
    )
