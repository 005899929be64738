"""SQL transactions and whole-database operations on SQLite and PostgreSQL, without encryption."""

import re
import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from sqlalchemy import (
    Column,
    Connection,
    Executable,
    MetaData,
    Select,
    Table,
    bindparam,
    delete,
    insert,
    inspect,
    select,
    text,
    tuple_,
)

from signenrol.domain.errors import (
    CorruptStoreError,
    NewerVersionError,
    StoreError,
    StoreNotFoundError,
)
from signenrol.private_files import create_private_directory, create_private_file, restrict_to_owner
from signenrol.store import schema
from signenrol.store.drivers import (
    begin_transaction,
    create_corrupt_store_error,
    create_postgresql_engine,
    create_sqlite_engine,
    translate_database_errors,
    translate_os_errors,
)
from signenrol.store.location import StoreLocation, get_store_file, redact_location
lazy from signenrol.store.migrations.upgrade import apply_migrations  # Alembic is slow to import

VERSION_TABLE = "alembic_version"

_COPY_BATCH_SIZE = 200  # rows held in memory
_DELETE_BATCH_SIZE = 5000  # rows; a server must answer within the network timeout


def filter_by_range(
    query: Select[*tuple[Any, ...]], number_column: Column[int]
) -> Select[*tuple[Any, ...]]:
    """Return `query` limited to a range of `number_column`, for `SqlTransaction.fetch_range`."""
    return query.where(number_column.between(bindparam("first"), bindparam("last")))


class SqlTransaction:
    """Executes statements, translating driver errors to `StoreError`."""

    def __init__(self, connection: Connection) -> None:
        self.connection = connection

    def fetch_all(self, statement: Executable, **parameters: object) -> Sequence[Any]:
        """Return the rows of `statement`, executed with the bound `parameters`."""
        with translate_database_errors():
            return self.connection.execute(statement, parameters).all()

    def fetch_scalar(self, statement: Executable, **parameters: object) -> Any:
        """Return the first column of the first row of `statement`, or `None`."""
        rows = self.fetch_all(statement, **parameters)
        return rows[0][0] if rows else None

    def fetch_range(self, statement: Executable, first: int, last: int) -> Sequence[Any]:
        """Return the rows numbered `first` to `last`, skipping those on corrupt SQLite pages."""
        try:
            return self.fetch_all(statement, first=first, last=last)
        except CorruptStoreError:
            if self.connection.dialect.name != "sqlite":
                raise  # a server has ended the transaction
            if first >= last:
                return []
            middle = (first + last) // 2
            first_half = self.fetch_range(statement, first, middle)
            return [*first_half, *self.fetch_range(statement, middle + 1, last)]

    def execute(self, statement: Executable, *rows: Mapping[str, object]) -> int:
        """Execute `statement` once, or for each of `rows`; return the affected row count."""
        with translate_database_errors():
            return self.connection.execute(statement, list(rows) or None).rowcount

    def get_schema_revision(self) -> str | None:
        """Return the schema revision, or `None` if the database is empty."""
        with translate_database_errors():
            table_names = inspect(self.connection).get_table_names()
        if not table_names:
            return None
        if not set(table_names) & {*schema.metadata.tables}:
            raise StoreError("That database belongs to another program.")
        revision = self.fetch_scalar(text(f"SELECT version_num FROM {VERSION_TABLE}"))
        if not isinstance(revision, str) or not re.fullmatch(r"(?!0000)[0-9]{4}", revision):
            raise create_corrupt_store_error()
        if revision > schema.REVISION:
            raise NewerVersionError("The store was made by a newer signenrol; update this one.")
        return revision

    def upgrade_schema(self) -> None:
        """Create the tables, or migrate them to the current revision."""
        with translate_database_errors():
            apply_migrations(self.connection)

    def is_file_intact(self) -> bool:
        """Return whether SQLite's integrity check passes. Always true on a server."""
        if self.connection.dialect.name != "sqlite":
            return True
        try:
            return bool(self.fetch_scalar(text("PRAGMA integrity_check(1)")) == "ok")
        except CorruptStoreError:
            return False


class Database:
    """A SQLite file or PostgreSQL database at `location`."""

    def __init__(self, location: StoreLocation) -> None:
        self.location = location
        self.file = get_store_file(location)
        self._engine = (
            create_sqlite_engine(self.file)
            if self.file
            else create_postgresql_engine(str(location))
        )

    def create_not_found_error(self) -> StoreNotFoundError:
        """Return the error for a location that holds no store."""
        return StoreNotFoundError(
            f"There is no store at {redact_location(self.location)}; set one up first."
        )

    def create_file(self) -> None:
        """Create an empty owner-only file. SQLite's journal inherits its mode."""
        if self.file:
            with translate_os_errors(f"create {self.file}"):
                create_private_directory(self.file.parent)
                # Never touch an existing file: closing it would drop this process's locks on it.
                if not self.file.exists():
                    create_private_file(self.file)
                elif self.file.is_file() and not self.file.stat().st_size:
                    restrict_to_owner(self.file)

    @contextmanager
    def open_transaction(self, *, write: bool) -> Iterator[SqlTransaction]:
        """Yield an atomic transaction, which commits on success if `write` is true."""
        with translate_os_errors(f"reach {self.file}"):
            if self.file and not self.file.exists():
                raise self.create_not_found_error()
        with translate_database_errors():
            connection = self._engine.connect()
        try:
            with translate_database_errors():
                begin_transaction(connection, write=write)
            yield SqlTransaction(connection)
            if write:
                with translate_database_errors():
                    connection.commit()
        finally:
            with translate_database_errors():
                connection.close()

    def close(self) -> None:
        """Close all pooled connections."""
        self._engine.dispose()


def copy_to_file(database: Database, locked_transaction: SqlTransaction, file: Path) -> None:
    """Copy every row of `database` to a new store `file`, without decrypting.

    `locked_transaction` holds the write lock and has not written.
    """
    with closing(Database(file)) as target_database, translate_database_errors():
        target_database.create_file()
        if database.file:
            # Use SQLite's backup API: closing the file in any other way would release the lock.
            with (
                closing(sqlite3.connect(database.file)) as source_connection,
                closing(sqlite3.connect(file)) as target_connection,
            ):
                source_connection.backup(target_connection)
            return
        with target_database.open_transaction(write=True) as target_transaction:
            target_transaction.upgrade_schema()
            table_names = inspect(locked_transaction.connection).get_table_names()
            for table in schema.metadata.sorted_tables:
                if table.name in table_names:
                    _copy_table(table, locked_transaction, target_transaction)


def _copy_table(table: Table, source: SqlTransaction, target: SqlTransaction) -> None:
    query = select(table).execution_options(yield_per=_COPY_BATCH_SIZE)
    for batch in source.connection.execute(query).partitions():
        rows = [dict(zip(table.c.keys(), row, strict=True)) for row in batch]
        target.execute(insert(table), *rows)


def delete_all_rows(transaction: SqlTransaction) -> None:
    """Delete every row of every table."""
    for table in schema.metadata.sorted_tables:
        batch = select(*table.primary_key).limit(_DELETE_BATCH_SIZE)
        while transaction.execute(delete(table).where(tuple_(*table.primary_key).in_(batch))):
            pass


def recreate_schema(transaction: SqlTransaction) -> None:
    """Drop all tables and create the current schema."""
    with translate_database_errors():
        schema.metadata.drop_all(transaction.connection)
        Table(VERSION_TABLE, MetaData()).drop(transaction.connection, checkfirst=True)
    transaction.upgrade_schema()
