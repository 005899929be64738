import os
import sqlite3
import stat
import subprocess
import sys
from contextlib import closing

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory

from signenrol.domain import errors
from signenrol.store import keyring, schema
from signenrol.store.location import get_snapshot_directory, redact_location
from signenrol.store.migrations.upgrade import SCRIPT_DIRECTORY
from signenrol.store.opening import create_store, open_store, store_exists
from tests.store.factories import (
    PASSPHRASE,
    SUPERVISOR_NAME,
    create_test_store,
    enrol_signer,
    list_references,
)
from tests.store.tampering import corrupt_row, dump_tables, execute_sql

DEFAULT_ARGON2_COST = keyring.ARGON2_COST  # Read at import, before the fixture lowers it.


def test_a_store_is_created_once_and_opens_again(location):
    assert not store_exists(location)
    with pytest.raises(errors.StoreNotFoundError):
        open_store(location, PASSPHRASE)
    with create_test_store(location) as store:
        enrol_signer(store, "A-1")
    assert store_exists(location)
    with pytest.raises(errors.StoreError, match="already a store"):
        create_test_store(location)
    with open_store(location, PASSPHRASE) as store:
        assert list_references(store) == ["A-1"]
        assert store.account.name == SUPERVISOR_NAME


def test_wrong_passphrase_newer_schema_and_corruption_raise_distinct_errors_and_change_nothing(
    store, location
):
    def assert_open_fails(error_type, passphrase=PASSPHRASE):
        before = dump_tables(location)
        with pytest.raises(error_type):
            open_store(location, passphrase)
        assert dump_tables(location) == before
        assert store_exists(location)

    assert_open_fails(errors.WrongPassphraseError, "another passphrase")
    execute_sql(location, "UPDATE alembic_version SET version_num = '0999'")
    assert_open_fails(errors.NewerVersionError)
    execute_sql(location, "UPDATE alembic_version SET version_num = :now", now=schema.REVISION)
    for copy_index in (0, 1):
        corrupt_row(location, "root", copy_index, "keyring")
    assert_open_fails(errors.CorruptStoreError)


@pytest.mark.parametrize("byte_count", [100, 5000, 30_000])
def test_a_truncated_file_is_reported_corrupt_and_not_modified(
    sqlite_store, store_path, byte_count
):
    content = store_path.read_bytes()[:byte_count]
    store_path.write_bytes(content)
    with pytest.raises(errors.CorruptStoreError):
        open_store(store_path, PASSPHRASE)
    assert store_path.read_bytes() == content


def test_unrelated_files_are_never_overwritten(tmp_path):
    text_path, database = tmp_path / "letter.txt", tmp_path / "other.db"
    text_path.write_text("Not a database. " * 50)
    with closing(sqlite3.connect(database)) as connection:
        connection.execute("CREATE TABLE other (x)")
    for path in (text_path, database):
        before = path.read_bytes()
        with pytest.raises(errors.StoreError):
            create_test_store(path)
        assert path.read_bytes() == before
    with pytest.raises(errors.StoreError, match="cannot be opened"):
        create_test_store(tmp_path)


def test_an_existence_check_or_a_short_passphrase_creates_no_file(store_path):
    assert not store_exists(store_path)
    with pytest.raises(errors.StoreError, match="at least 8"):
        create_store(store_path, SUPERVISOR_NAME, "short")
    assert not store_path.parent.exists()


@pytest.mark.skipif(os.name != "posix", reason="file modes")
def test_the_file_its_directory_and_its_journal_are_owner_only(sqlite_store, store_path):
    with sqlite_store.open_transaction(write=True) as transaction:
        transaction.calibrations.save_content(b"{}")
        modes = {
            path.name: stat.S_IMODE(path.stat().st_mode) for path in store_path.parent.iterdir()
        }
    assert modes == {"store.db": 0o600, "store.db-journal": 0o600}
    assert stat.S_IMODE(store_path.parent.stat().st_mode) == 0o700


def test_special_characters_in_the_path_are_supported(tmp_path):
    path = tmp_path / "Ünï cödé #1 %20" / "a&b=c.db"
    create_test_store(str(path)).close()
    assert path.stat().st_size


def test_a_passphrase_opens_however_its_accents_were_composed(store_path):
    create_store(store_path, SUPERVISOR_NAME, "caf\u00e9 passphrase")[0].close()
    with open_store(store_path, "cafe\u0301 passphrase") as store:
        assert store.account.name == SUPERVISOR_NAME


def test_a_real_store_takes_the_cost_that_rfc_9106_recommends():
    assert keyring.Argon2Cost(memory_kib=64 * 1024, passes=3, lanes=4) == DEFAULT_ARGON2_COST


@pytest.mark.parametrize(
    "url",
    [
        "postgresql://kiosk:secret@server/bank",
        "postgresql://kiosk:se@cr/et?@server/bank",
        "postgresql://kiosk@server/bank?password=secret",
    ],
)
def test_a_redacted_location_has_no_password(url):
    assert redact_location(url) == "postgresql://kiosk@server/bank"


def test_the_snapshot_directory_depends_only_on_the_database_name():
    directory = get_snapshot_directory("postgresql://one:secret@server/bank")
    assert (
        get_snapshot_directory("postgres://two@server.example:5432/bank?sslrootcert=/a/b")
        == directory
    )
    assert get_snapshot_directory("postgresql://one:secret@server/other") != directory


def test_an_unresolvable_path_is_rejected():
    with pytest.raises(errors.StoreError, match=r"nowhere|no store"):
        open_store("~no-such-user/store.db", PASSPHRASE)


@pytest.mark.parametrize("url", ["mysql://server/bank", "postgresql://server:port/bank"])
def test_an_invalid_url_is_rejected(url):
    with pytest.raises(errors.StoreError, match="postgresql://"):
        store_exists(url)


def test_the_migrations_give_the_tables_that_the_code_expects(store):
    assert ScriptDirectory(str(SCRIPT_DIRECTORY)).get_current_head() == schema.REVISION
    with store.open_transaction() as transaction:
        context = MigrationContext.configure(transaction.sql_transaction.connection)
        assert compare_metadata(context, schema.metadata) == []


def test_unlocking_and_listing_import_no_slow_module(sqlite_store, store_path):
    enrol_signer(sqlite_store, "A-1")
    script = (
        "import sys; from signenrol.store.opening import open_store;"
        "assert open_store(*sys.argv[1:]).list_signers().signers;"
        "print(*{'alembic', 'numba', 'scipy', 'sklearn', 'psycopg'} & sys.modules.keys())"
    )
    loaded = subprocess.check_output(
        [sys.executable, "-c", script, store_path, PASSPHRASE], text=True
    )
    assert loaded.split() == []
