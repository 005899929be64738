"""Flipped, swapped, deleted and rolled-back rows are detected, and never lift a lockout."""

import itertools

import pytest

from signenrol.domain import errors
from signenrol.store.erasure import erase_by_customer_reference
from signenrol.store.integrity import check_integrity
from signenrol.store.opening import open_store
from tests.store.factories import (
    PASSPHRASE,
    add_attempt,
    enrol_signer,
    list_references,
    lock_signer,
    read_all_signers,
)
from tests.store.tampering import (
    TABLES,
    add_test_signers,
    corrupt_row,
    dump_tables,
    execute_sql,
    flip_bit,
    is_corruption_detected,
    replace_tables,
    returns_wrong_data,
    run_bit_flip_trials,
)


def iter_corruptions(rows):
    """Yield `rows` with each bit flip, deletion and swap of the first row and a tombstone's row."""
    for index in {0, len(rows) - 1} if "erased" in rows[0] else {0}:
        row = rows[index]
        other_rows = rows[:index] + rows[index + 1 :]
        yield other_rows
        for column, value in row.items():
            if isinstance(value, bytes):
                yield [*other_rows, row | {column: flip_bit(value)}]
            elif isinstance(value, str):
                yield [*other_rows, row | {column: value + "x"}]
            elif value is not None:
                yield [*other_rows, row | {column: not value if column == "erased" else value ^ 64}]
    if len(rows) > 1:
        first, last = rows[0], rows[-1]
        yield [
            first | {"ciphertext": last["ciphertext"]},
            *rows[1:-1],
            last | {"ciphertext": first["ciphertext"]},
        ]


@pytest.mark.parametrize("table", TABLES)
def test_any_change_to_any_row_is_detected(store, location, table):
    add_test_signers(store)
    assert check_integrity(store).problems == []
    expected, intact_tables = read_all_signers(store), dump_tables(location, [table])
    for rows in iter_corruptions(intact_tables[table]):
        replace_tables(location, {table: rows})
        assert is_corruption_detected(location)
        assert not returns_wrong_data(location, expected)


def test_a_partial_rollback_cannot_lift_a_lockout(sqlite_store, store_path):
    signer_id = enrol_signer(sqlite_store, "Locked")
    old_tables = dump_tables(store_path)
    lock_signer(sqlite_store, signer_id)
    new_tables = dump_tables(store_path)
    changed = [
        table
        for table in TABLES
        if old_tables[table] != new_tables[table] and table != "calibrations"
    ]
    essential = {"root", "signers", "histories", "audit"}
    for size in (1, 3, len(changed) - 1):
        for tables in itertools.combinations(changed, size):
            if not essential <= set(tables):
                replace_tables(
                    store_path, new_tables | {table: old_tables[table] for table in tables}
                )
                assert is_corruption_detected(store_path), tables
                with pytest.raises(errors.StoreError):
                    add_attempt(open_store(store_path, PASSPHRASE), signer_id, accepted=True)


def test_an_open_store_detects_a_full_rollback(store, location):
    signer_id = enrol_signer(store, "Locked")
    old_tables = dump_tables(location)
    lock_signer(store, signer_id)
    replace_tables(location, old_tables)
    with pytest.raises(errors.CorruptStoreError, match="earlier state"):
        add_attempt(store, signer_id, accepted=True)


def test_swapped_reference_hashes_do_not_find_or_erase_another_signer(store, location):
    add_test_signers(store)
    first, second, erased = dump_tables(location, ["signers"])["signers"]
    first["reference_hash"], second["reference_hash"] = (
        second["reference_hash"],
        first["reference_hash"],
    )
    replace_tables(location, {"signers": [first, second, erased]})
    with pytest.raises(errors.CorruptRecordError):
        store.find_by_customer_reference("Locked")
    with pytest.raises(errors.UnknownSignerError):
        erase_by_customer_reference(store, "Locked")


@pytest.mark.parametrize("table", ["signer_keys", "signers", "histories", "inks"])
def test_a_corrupt_signer_is_reported_does_not_affect_others_and_can_be_erased(
    store, location, table
):
    corrupt_id, other_id = add_test_signers(store)
    corrupt_row(location, table)
    (problem,) = check_integrity(store).problems
    assert problem.signer_id == corrupt_id
    assert problem.customer_reference == (None if table == "signer_keys" else "Locked")
    assert add_attempt(store, other_id, accepted=True).accepted
    assert "Other" in list_references(store)
    assert store.list_signers().corrupt_count == (table == "signer_keys")
    erase_by_customer_reference(store, "Locked")
    assert check_integrity(store).problems == []


@pytest.mark.parametrize(
    ("table", "expected_message"), [("root", "two copies"), ("audit", "Audit entry 1 ")]
)
def test_writes_succeed_after_root_or_audit_corruption_and_do_not_hide_it(
    store, location, table, expected_message
):
    corrupt_row(location, table)
    with open_store(location, PASSPHRASE) as reopened:
        enrol_signer(reopened, "A-1")
        (problem,) = check_integrity(reopened).problems
    assert expected_message in problem.message


def test_a_truncated_audit_log_is_detected(store, location):
    enrol_signer(store, "A-1")
    execute_sql(location, "DELETE FROM audit WHERE number = 2")
    assert store.read_audit_trail().corrupt_numbers == [2]


def test_flipped_bits_in_the_file_never_give_wrong_data(store_path):
    outcomes = run_bit_flip_trials(store_path, trial_count=10)
    assert outcomes["noticed"] > 0
    assert outcomes["false"] == 0
