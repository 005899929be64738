"""Kill a process at a random point of a write, and classify the state that it leaves."""

import multiprocessing
import os
import signal
import tempfile
import time
from collections import Counter
from contextlib import closing
from functools import cache
from pathlib import Path
from unittest.mock import patch

from alembic import command
from sqlalchemy import Engine, event, inspect

from signenrol.store import keyring, schema
from signenrol.store.accounts import renew_recovery_code
from signenrol.store.backup import write_backup
from signenrol.store.bundle import export_bundle, import_bundle
from signenrol.store.database import Database
from signenrol.store.erasure import erase_by_customer_reference
from signenrol.store.integrity import check_integrity
from signenrol.store.opening import open_store
from signenrol.store.restore import restore_backup, restore_without_store
from signenrol.store.root import read_keyrings
from tests.released_data import copy_released_store
from tests.store.factories import (
    PASSPHRASE,
    SUPERVISOR_NAME,
    create_signature,
    create_test_store,
    enrol_signer,
)
from tests.store.fast_argon2 import MIN_ARGON2_COST
from tests.store.tampering import dump_tables, replace_tables

SAMPLES = [create_signature(n, 1000) for n in range(10)]
TIMEOUT_S = 120

RELEASED_TABLES = tuple(schema.metadata.tables.keys() - {"attachments"})


def create_released_store(location):
    """Create the first release's store, of schema 0001, at `location` on either database."""
    with closing(Database(location)) as database:
        database.create_file()
        upgrade = command.upgrade
        with (
            patch.object(command, "upgrade", lambda config, _: upgrade(config, "0001")),
            database.open_transaction(write=True) as transaction,
        ):
            transaction.upgrade_schema()
    with tempfile.TemporaryDirectory() as directory:
        replace_tables(location, dump_tables(copy_released_store(Path(directory)), RELEASED_TABLES))


def open_trial_store(location):
    return open_store(location, PASSPHRASE, SUPERVISOR_NAME)


OPERATIONS = {
    "enrolment": lambda store, *_: enrol_signer(store, "New", samples=SAMPLES),
    "import": lambda store, _, directory: import_bundle(store, directory / "bundle", PASSPHRASE),
    "erasure": lambda store, *_: erase_by_customer_reference(store, "A-0"),
    "migration": lambda _, location, __: open_trial_store(location),
    "rotation": lambda store, *_: renew_recovery_code(store),
    "restore": lambda store, _, directory: restore_backup(store, directory / "earlier"),
}


def get_process_context():
    """Return a fork-server context with the modules preloaded, so that children start quickly."""
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(
        [__name__, "tests.store.concurrency", "signenrol.store.migrations.upgrade"]
    )
    return context


def write_trial_inputs(directory: Path):
    """Write the backup that each trial starts from, and the operations' inputs, to `directory`."""
    with patch.object(keyring, "ARGON2_COST", MIN_ARGON2_COST):
        store, other_store = (
            create_test_store(directory / "store.db"),
            create_test_store(directory / "other.db"),
        )
        enrol_signer(store, "A-0", samples=SAMPLES)
        write_backup(store, directory / "earlier")
        enrol_signer(store, "A-1", samples=SAMPLES)
        write_backup(store, directory / "start")
        signer_ids = [enrol_signer(other_store, f"B-{n}", samples=SAMPLES) for n in range(3)]
        export_bundle(other_store, directory / "bundle", signer_ids, PASSPHRASE)


def run_crash_trials(operation, create_location, directory, trial_count, rng):
    """Return the count of each outcome. Any outcome other than "old" or "new" is a failure."""
    old_state = _read_initial_state(operation, create_location, directory)
    new_state, duration_s, _ = _run_trial(operation, create_location, directory, TIMEOUT_S)
    assert old_state != new_state
    outcomes = Counter()
    for _ in range(trial_count):
        delay_s = rng.uniform(0, 1.3 * duration_s)  # Some kills follow the reported commit.
        after, elapsed_s, reported = _run_trial(operation, create_location, directory, delay_s)
        duration_s = elapsed_s if reported else max(duration_s, elapsed_s)  # the load varies
        if after == old_state:
            outcomes["lost" if reported else "old"] += 1
        else:
            outcomes["new" if after == new_state else "torn"] += 1
    return outcomes


def survives_kill_at_commit(operation, create_location, directory):
    """Return whether a kill after the last statement of `operation` leaves the old state."""
    state, _, reported = _run_trial(operation, create_location, directory, delay_s=None)
    return not reported and state == _read_initial_state(operation, create_location, directory)


def _prepare_store(operation, location, directory):
    if operation == "migration":
        create_released_store(location)
    else:
        restore_without_store(location, directory / "start", PASSPHRASE)


def _read_initial_state(operation, create_location, directory):
    with create_location() as location:
        _prepare_store(operation, location, directory)
        return _read_state(location)


def _run_trial(operation, create_location, directory, delay_s):
    """Return the state after a kill, the run time, and whether success was reported.

    If `delay_s` is `None`, the process is killed just before it commits.
    """
    with create_location() as location:
        _prepare_store(operation, location, directory)
        parent_connection, child_connection = get_process_context().Pipe()
        child = get_process_context().Process(
            target=_run_child,
            args=(operation, location, directory, child_connection, delay_s is None),
        )
        with parent_connection, child_connection:
            child.start()
            assert parent_connection.poll(TIMEOUT_S)
            parent_connection.recv()
            start = time.perf_counter()
            if delay_s is None:
                child.join(TIMEOUT_S)
                assert child.exitcode == -signal.SIGKILL
            else:
                parent_connection.poll(delay_s)
            duration_s = time.perf_counter() - start
            child.kill()
            child.join()
            return _read_state(location), duration_s, parent_connection.poll()


def _run_child(operation, location, directory, connection, kill_at_commit):
    # Argon2 must not fill the interval in which the kill falls.
    with (
        patch.dict("os.environ", XDG_DATA_HOME=str(directory)),  # where a server's snapshots go
        patch.object(keyring, "ARGON2_COST", MIN_ARGON2_COST),
        patch.object(keyring, "_derive_slot_key", cache(keyring._derive_slot_key)),
    ):
        store = None
        if operation == "migration":
            for slot in _read_keyring(location)[1].account_slots:
                if slot.matches_name_hint(SUPERVISOR_NAME):
                    slot.derive_credential(PASSPHRASE)
        else:
            store = open_trial_store(location)
        if kill_at_commit:
            event.listen(Engine, "commit", lambda _: os.kill(os.getpid(), signal.SIGKILL))
        connection.send("ready")
        OPERATIONS[operation](store, location, directory)
        connection.send("saved")
        time.sleep(TIMEOUT_S)


def _read_keyring(location):
    """Return the schema, as its revision and table names, and the keyring, without migrating."""
    # Under the write lock: a server may still be committing what the dead process sent.
    with (
        closing(Database(location)) as database,
        database.open_transaction(write=True) as transaction,
    ):
        table_names = sorted(inspect(transaction.connection).get_table_names())
        return (transaction.get_schema_revision(), table_names), read_keyrings(transaction)[0]


def _read_state(location):
    stored_schema, stored_keyring = _read_keyring(location)
    key_pair_count = sum(bool(slot.public_key) for slot in stored_keyring.slots)
    with open_trial_store(location) as store:
        report = check_integrity(store)
        references = [summary.customer_reference for summary in store.list_signers().signers]
    counts = (key_pair_count, report.signature_count, report.audit_entry_count)
    return stored_schema, stored_keyring.generation, references, counts, report.problems
