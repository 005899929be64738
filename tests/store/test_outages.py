"""A full disk, a read-only directory or a lost server gives a clear error and loses no data."""

import errno
import os
import shutil
import sqlite3
import tempfile
from contextlib import contextmanager
from pathlib import Path

import pytest
from sqlalchemy import make_url, text

from signenrol.domain.errors import StoreError, StoreUnavailableError
from signenrol.store import drivers
from signenrol.store.backup import write_backup
from signenrol.store.integrity import check_integrity
from signenrol.store.location import get_snapshot_directory
from signenrol.store.opening import open_store, store_exists
from signenrol.store.restore import restore_backup
from tests.store.factories import (
    PASSPHRASE,
    SUPERVISOR_NAME,
    add_enrolment,
    create_signature,
    create_test_store,
    enrol_signer,
    list_references,
)
from tests.store.freeze import FROZEN_DIRECTORY
from tests.store.postgres import block_connections

resource = pytest.importorskip("resource")
LONG_SAMPLES = [create_signature(0, 5000)]
NOBODY_UID = 65534


@contextmanager
def limit_file_size(max_bytes):
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (max_bytes, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)


@contextmanager
def make_read_only(directory):
    """Root ignores permissions, so it changes the owner of `directory` and acts as that user."""
    is_root = os.geteuid() == 0
    for path in (directory, *directory.iterdir()) if is_root else ():
        os.chown(path, NOBODY_UID, -1)
    directory.chmod(0o500)
    os.seteuid(NOBODY_UID if is_root else os.geteuid())
    try:
        yield
    finally:
        os.seteuid(os.getuid())
        directory.chmod(0o700)


def test_a_write_that_does_not_fit_leaves_the_old_state(sqlite_store, store_path, tmp_path):
    enrol_signer(sqlite_store, "A-1", samples=LONG_SAMPLES)
    write_backup(sqlite_store, tmp_path / "backup")
    backup = (tmp_path / "backup").read_bytes()
    with (
        limit_file_size(store_path.stat().st_size),
        pytest.raises(StoreUnavailableError, match="full"),
    ):
        enrol_signer(sqlite_store, "A-2", samples=LONG_SAMPLES)
    with limit_file_size(len(backup) // 2):
        with pytest.raises(StoreUnavailableError, match="Cannot write"):
            write_backup(sqlite_store, tmp_path / "backup")
        with pytest.raises(StoreUnavailableError, match="full"):
            restore_backup(sqlite_store, tmp_path / "backup")
    assert (tmp_path / "backup").read_bytes() == backup
    assert list(get_snapshot_directory(store_path).iterdir()) == []
    assert (list_references(sqlite_store), check_integrity(sqlite_store).problems) == (["A-1"], [])
    enrol_signer(sqlite_store, "A-2", samples=LONG_SAMPLES)


def test_a_full_disk_is_named_in_the_error(sqlite_store, tmp_path, monkeypatch):
    def exceed_page_limit():
        with sqlite_store.open_transaction(write=True) as transaction:
            transaction.sql_transaction.fetch_all(text("PRAGMA max_page_count = 1"))
            transaction.calibrations.save_content(bytes(100_000))

    def raise_enospc(_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    with pytest.raises(StoreUnavailableError, match="The disk is full, so") as error_info:
        exceed_page_limit()
    assert error_info.value.__cause__.orig.sqlite_errorcode == sqlite3.SQLITE_FULL
    monkeypatch.setattr(os, "fsync", raise_enospc)
    with pytest.raises(StoreUnavailableError, match="The disk is full, so"):
        write_backup(sqlite_store, tmp_path / "backup")


def test_a_read_only_directory_allows_reads_and_rejects_writes():
    with (
        tempfile.TemporaryDirectory() as temporary_directory
    ):  # Only their owner can enter pytest's directories.
        directory = Path(temporary_directory)
        store = create_test_store(directory / "store.db")
        enrol_signer(store, "A-1")
        write_backup(store, directory / "backup")
        with make_read_only(directory):
            assert list_references(open_store(directory / "store.db", PASSPHRASE)) == ["A-1"]
            with pytest.raises(StoreUnavailableError, match="read-only"):
                enrol_signer(store, "A-2")
            with pytest.raises(StoreUnavailableError, match="Permission denied"):
                write_backup(store, directory / "backup")
            with pytest.raises(StoreUnavailableError, match="Permission denied"):
                create_test_store(directory / "another.db")
        assert (list_references(store), check_integrity(store).problems) == (["A-1"], [])


def test_a_read_only_store_of_schema_0001_opens_and_is_migrated_once_writable(tmp_path):
    create_test_store(tmp_path / "other.db").close()  # imports Alembic while that is readable
    with tempfile.TemporaryDirectory() as directory:
        path = shutil.copy(FROZEN_DIRECTORY / "0001.store", directory)
        Path(path).chmod(0o600)
        with make_read_only(Path(directory)):
            store = open_store(path, PASSPHRASE, SUPERVISOR_NAME)
            assert list_references(store) == ["A-1", "A-2"]
            assert check_integrity(store).problems == []
        enrol_signer(store, "A-4")
        with store.open_transaction() as transaction:
            assert transaction.sql_transaction.get_schema_revision() == "0002"


def test_a_write_lock_timeout_is_reported_as_busy(sqlite_store, monkeypatch):
    with sqlite_store.open_transaction(write=True):
        monkeypatch.setattr(drivers, "LOCK_TIMEOUT_S", 0)
        with pytest.raises(StoreUnavailableError, match="busy"):
            enrol_signer(sqlite_store, "A-1")
    assert list_references(sqlite_store) == []


def test_a_lost_connection_saves_nothing_and_a_retry_succeeds(server_url):
    def disconnect_during_write():
        with store.add_signer("A-1", "Test signer") as transaction:
            add_enrolment(transaction)
            with block_connections(server_url):
                pass

    with create_test_store(server_url) as store:
        with pytest.raises(StoreUnavailableError, match="cannot be reached"):
            disconnect_during_write()
        with (
            block_connections(server_url),
            pytest.raises(StoreUnavailableError, match="be reached"),
        ):
            enrol_signer(store, "A-1")
        enrol_signer(store, "A-1")
        assert (list_references(store), check_integrity(store).problems) == (["A-1"], [])


@pytest.mark.parametrize(
    ("url_fields", "expected_message"),
    [({"password": "mistyped"}, "refused"), ({"database": "absent"}, "no such")],
)
def test_a_wrong_password_or_database_is_named_in_the_error(
    server_url, url_fields, expected_message
):
    url = make_url(server_url).set(**url_fields).render_as_string(hide_password=False)
    with pytest.raises(StoreUnavailableError, match=expected_message):
        open_store(url, PASSPHRASE)


@pytest.mark.parametrize("option", ["sslmod=require", "sslmode=yes", "connect_timeout=soon"])
def test_an_invalid_url_option_is_not_reported_as_corruption(server_url, option):
    with pytest.raises(StoreError, match="option"):
        open_store(f"{server_url}?{option}", PASSPHRASE)


def test_a_remote_server_needs_tls_unless_the_url_disables_it(server_url):
    url = make_url(server_url)
    url = url.set(host="elsewhere", query={"hostaddr": url.host})  # the same server, by name
    with pytest.raises(StoreUnavailableError, match="no TLS"):
        store_exists(url.render_as_string(hide_password=False))
    assert not store_exists(url.render_as_string(hide_password=False) + "&sslmode=disable")
