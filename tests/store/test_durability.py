"""Short versions of the runs in benchmarks/durability.py."""

import itertools
import random
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext

import pytest

from signenrol.store.integrity import check_integrity
from tests.store import concurrency, crash_injection, postgres
from tests.store.factories import enrol_signer, list_references


@pytest.fixture(scope="module")
def trial_directory(tmp_path_factory):
    directory = tmp_path_factory.mktemp("crash_trials")
    crash_injection.write_trial_inputs(directory)
    return directory


@pytest.mark.parametrize("operation", crash_injection.OPERATIONS)
def test_a_crash_leaves_the_old_state_or_the_new(operation, trial_directory, tmp_path):
    locations = (nullcontext(tmp_path / f"{n}.db") for n in itertools.count())
    outcomes = crash_injection.run_crash_trials(
        operation, locations.__next__, trial_directory, 1, random.Random(0)
    )
    assert outcomes["old"] + outcomes["new"] == 1


@pytest.mark.parametrize("operation", ["rotation", "migration"])
def test_a_kill_just_before_the_commit_leaves_the_old_state(
    operation, location, trial_directory, tmp_path
):
    paths = (nullcontext(tmp_path / f"{n}.db") for n in itertools.count())
    is_server = isinstance(location, str)
    create_location = postgres.create_scratch_database if is_server else paths.__next__
    assert crash_injection.survives_kill_at_commit(operation, create_location, trial_directory)


def test_eight_processes_lose_no_write_and_exceed_no_attempt_limit(location):
    reported, stored, problems = concurrency.run_concurrent_writers(location, round_count=2)
    assert reported == stored == concurrency.compute_expected_counts(round_count=2)
    assert problems == []


def test_threads_can_share_one_store(store):
    def enrol_and_list(n):
        enrol_signer(store, f"A-{n}")
        return f"A-{n}" in list_references(store)

    with ThreadPoolExecutor(4) as pool:
        assert all(pool.map(enrol_and_list, range(12)))
    assert (len(list_references(store)), check_integrity(store).problems) == (12, [])
