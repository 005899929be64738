"""Migrating a database to the current schema."""

from pathlib import Path

from alembic import command
from alembic.config import Config
from sqlalchemy import Connection

SCRIPT_DIRECTORY = Path(__file__).parent


def apply_migrations(connection: Connection) -> None:
    """Apply the pending migrations in the open transaction of `connection`."""
    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(SCRIPT_DIRECTORY).replace("%", "%%"))
    command.upgrade(config, "head")
