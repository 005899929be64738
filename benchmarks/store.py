"""How the store scales: python -m benchmarks.store [--signers 2000 20000] [--postgres]"""

import argparse
import itertools
import random
import tempfile
from contextlib import ExitStack
from pathlib import Path

from benchmarks.large_stores import SIGNER_COUNTS, add_signers, copy_large_store
from benchmarks.timing import format_duration, print_table, time_call, time_interleaved
from signenrol.services.session import Session
from signenrol.store.accounts import renew_recovery_code
from signenrol.store.attachments import Attachment
from signenrol.store.backup import write_backup
from signenrol.store.bundle import export_bundle, import_bundle, preview_bundle
from signenrol.store.erasure import erase_by_customer_reference
from signenrol.store.integrity import check_integrity
from signenrol.store.opening import create_store, open_store
from signenrol.store.restore import restore_without_store
from signenrol.store.store import Store
from signenrol.synthetic.signer import SyntheticSigner
from tests.released_data import RELEASED_PASSPHRASE, RELEASED_SUPERVISOR, copy_released_store
from tests.store.factories import add_attempt, create_test_store, enrol_signer
from tests.store.postgres import create_scratch_database
from tests.stores import PASSPHRASE

SAMPLES = [SyntheticSigner(1).generate_genuine(index) for index in range(10)]


def create_signer_jobs(location, store: Store, signer_count):
    """Return the jobs that unlock `store` or touch one signer, by name."""
    rng, id_counter = random.Random(0), itertools.count()
    signer_ids = [summary.id for summary in store.list_signers().signers]

    def unlock_store(callback=lambda _: None):
        with open_store(location, PASSPHRASE) as opened:
            callback(opened)

    def open_signer():
        (history,) = store.find_by_customer_reference(f"S-{rng.randrange(signer_count)}")
        store.read_signatures(history.id, history.active_template.sample_ids)

    def record_attempt():
        add_attempt(store, rng.choice(signer_ids), accepted=True, signature=SAMPLES[0])

    def enrol_and_erase():
        enrol_signer(store, reference := f"E-{next(id_counter)}", samples=SAMPLES)
        erase_by_customer_reference(store, reference)

    return {
        "Unlock": unlock_store,
        "Unlock and list everyone": lambda: unlock_store(lambda opened: opened.list_signers()),
        "Open a signer, with ten samples": open_signer,
        "Record an attempt": record_attempt,
        "Record an attempt and list again": lambda: (record_attempt(), store.list_signers()),
        "Enrol": lambda: enrol_signer(store, f"N-{next(id_counter)}", samples=SAMPLES),
        "Enrol and erase": enrol_and_erase,
    }


def create_whole_store_jobs(store: Store, directory):
    """Return the jobs that read or write every signer, by name."""
    signer_ids = [summary.id for summary in store.list_signers().signers]
    bundle, backup = directory / "bundle", directory / "backup"
    return {
        "Check": lambda: check_integrity(store),
        "Back up and verify": lambda: write_backup(store, backup),
        "Restore into a file": lambda: restore_without_store(directory / "new", backup, PASSPHRASE),
        "Export everyone": lambda: export_bundle(store, bundle, signer_ids, PASSPHRASE),
        "Preview an import": lambda: preview_bundle(
            create_test_store(directory / "preview"), bundle, PASSPHRASE
        ),
        "Import into a file": lambda: import_bundle(
            create_test_store(directory / "to"), bundle, PASSPHRASE
        ),
        "Save a 1 kB attachment for everyone": lambda: store.save_attachments(
            Attachment("benchmark", signer_id.hex, bytes(1000), signer_id)
            for signer_id in signer_ids
        ),
        "Read those attachments": lambda: store.read_attachments("benchmark"),
        "Rotate the keys": lambda: renew_recovery_code(store),
    }


def measure_migration():
    """Yield the time of the unlock that migrates a store of schema 0001, and of the next one."""
    with tempfile.TemporaryDirectory() as directory:
        location = copy_released_store(Path(directory))
        for name in ("Unlock and migrate", "Unlock again"):
            unlock_s = time_call(
                lambda: open_store(location, RELEASED_PASSPHRASE, RELEASED_SUPERVISOR).close()
            )
            yield name, format_duration(unlock_s)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--signers", type=int, nargs="+", default=SIGNER_COUNTS)
    parser.add_argument("--postgres", action="store_true", help="on SIGNENROL_TEST_POSTGRES")
    options = parser.parse_args()
    print_table("A store of schema 0001", ["", "Time"], measure_migration())
    signer_jobs, store_jobs = [], []
    with ExitStack() as stack:
        for signer_count in options.signers:
            directory = Path(stack.enter_context(tempfile.TemporaryDirectory()))
            if options.postgres:
                location = stack.enter_context(create_scratch_database())
                store = stack.enter_context(create_store(location, "benchmark", PASSPHRASE)[0])
                add_signers(Session.from_store(store), signer_count)
            else:
                location = Path(copy_large_store(signer_count, directory))
                store = stack.enter_context(open_store(location, PASSPHRASE))
                print(f"{signer_count:,} signers: {location.stat().st_size / 1e6:,.0f} MB")
            signer_jobs.append(create_signer_jobs(location, store, signer_count))
            store_jobs.append(create_whole_store_jobs(store, directory))
        header = ["", *(f"{signer_count:,} signers" for signer_count in options.signers)]
        print_table("One signer", header, measure_jobs(signer_jobs, time_interleaved))
        print_table(
            "The whole store", header, measure_jobs(store_jobs, lambda *jobs: map(time_call, jobs))
        )


def measure_jobs(jobs_by_size, timer):
    """Yield a row for each job, timed by `timer` at every store size."""
    for name in jobs_by_size[0]:
        yield name, *map(format_duration, timer(*(jobs[name] for jobs in jobs_by_size)))


if __name__ == "__main__":
    main()
