"""Crash, concurrency and bit-flip checks: python -m benchmarks.durability

It runs on SQLite, and on PostgreSQL too if SIGNENROL_TEST_POSTGRES is set. Exits 1 on a failure.
"""

import argparse
import random
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path

from benchmarks.timing import print_table
from signenrol.domain.enums import CaptureSource
from signenrol.domain.errors import SignerLockedError
from signenrol.domain.history import MAX_CONSECUTIVE_REJECTIONS
from signenrol.domain.records import Attempt
from signenrol.services.login import set_up_store, sign_in
from signenrol.services.verification import begin_verification
from signenrol.store.integrity import check_integrity
from tests import stores
from tests.store import concurrency, crash_injection, postgres
from tests.store.tampering import run_bit_flip_trials

failures: list[int] = []  # one entry per check; non-zero if it failed


@contextmanager
def create_temporary_store_path():
    """Yield an SQLite path in a temporary directory."""
    with tempfile.TemporaryDirectory() as directory:
        yield Path(directory) / "store.db"


DATABASES = {"SQLite": create_temporary_store_path}
if postgres.SERVER_URL:
    DATABASES["PostgreSQL"] = postgres.create_scratch_database


def measure_crashes(kill_count):
    """Yield the outcomes of killing each kind of write `kill_count` times."""
    with tempfile.TemporaryDirectory() as directory:
        crash_injection.write_trial_inputs(Path(directory))
        for database, create_location in DATABASES.items():
            for operation in crash_injection.OPERATIONS:
                outcomes = crash_injection.run_crash_trials(
                    operation, create_location, Path(directory), kill_count, random.Random(0)
                )
                failures.append(outcomes["torn"] + outcomes["lost"])
                counts = (outcomes[outcome] for outcome in ("old", "new", "torn", "lost"))
                yield database, operation, kill_count, *counts


def measure_concurrent_writes(round_count):
    """Yield the reported and stored write counts of concurrent processes."""
    for database, create_location in DATABASES.items():
        with create_location() as location:
            reported, stored, problems = concurrency.run_concurrent_writers(location, round_count)
        expected = concurrency.compute_expected_counts(round_count)
        failures.append(bool(problems) or not reported == stored == expected)
        rejections_per_lock = stored["refused"] / round_count
        yield database, reported.total(), stored.total(), rejections_per_lock, len(problems)


def run_kiosk(location, kiosk_index, shared_signer_id, round_count):
    """Enrol and verify through the services, and return the IDs of the reported attempts."""
    attempts = []
    with sign_in(location, stores.PASSPHRASE) as session:
        for round_index in range(round_count):
            seed = 1 + kiosk_index * round_count + round_index
            synthetic_signer = stores.get_synthetic_signer(seed)
            new_signer_id = stores.enrol_synthetic_signer(session, seed).id
            for signer_id, probe_index in ((new_signer_id, 10), (shared_signer_id, 11)):
                probe = synthetic_signer.generate_genuine(probe_index)
                with suppress(SignerLockedError):
                    verification = begin_verification(session, signer_id)
                    attempts.append(verification.verify_probe(probe, CaptureSource.PEN).attempt.id)
    return attempts


def measure_concurrent_kiosks(round_count):
    """Yield the reported and stored attempt counts of concurrent `run_kiosk` processes."""
    for database, create_location in DATABASES.items():
        with (
            create_location() as location,
            set_up_store(str(location), stores.SUPERVISOR_NAME, stores.PASSPHRASE)[0] as session,
            ProcessPoolExecutor(
                concurrency.PROCESS_COUNT, crash_injection.get_process_context()
            ) as pool,
        ):
            shared_signer_id, store = stores.enrol_synthetic_signer(session, 0).id, session.store
            futures = [
                pool.submit(run_kiosk, str(location), index, shared_signer_id, round_count)
                for index in range(concurrency.PROCESS_COUNT)
            ]
            reported = sorted(attempt for future in futures for attempt in future.result())
            signers = store.list_signers().signers
            stored = sorted(
                a.id for s in signers for a in store.read_history(s.id).get_records(Attempt)
            )
            counts = (
                len(signers) - 1,
                store.read_history(shared_signer_id).consecutive_rejections,
                len(check_integrity(store).problems),
            )
        failures.append(
            reported != stored
            or counts != (concurrency.PROCESS_COUNT * round_count, MAX_CONSECUTIVE_REJECTIONS, 0)
        )
        yield database, len(reported), len(stored), *counts


def measure_bit_flips(flip_count):
    """Yield the outcomes of `flip_count` single-bit flips in an SQLite file."""
    with create_temporary_store_path() as path:
        outcomes = run_bit_flip_trials(path, flip_count)
    failures.append(outcomes["false"])
    yield flip_count, outcomes["noticed"], outcomes["unused"], outcomes["false"]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=50, help="for each operation and database")
    parser.add_argument("--rounds", type=int, default=25, help="for each of the eight processes")
    parser.add_argument("--flips", type=int, default=500)
    options = parser.parse_args()
    header = ["Database", "Killed during", "Kills", "Old state", "New state", "Neither", "Lost"]
    print_table("Kills", header, measure_crashes(options.kills))
    header = ["Database", "Writes reported", "Writes stored", "Rejections per lock", "Problems"]
    print_table("Eight processes", header, measure_concurrent_writes(options.rounds))
    header = ["Database", "Attempts reported", "Stored", "Enrolled", "Rejections", "Problems"]
    print_table("Eight kiosks, with the verifier", header, measure_concurrent_kiosks(round_count=5))
    header = ["Flips", "Detected", "In bytes that change nothing", "Wrong data or an acceptance"]
    print_table("Single bits of an SQLite file", header, measure_bit_flips(options.flips))
    sys.exit(any(failures))


if __name__ == "__main__":
    main()
