"""Run eight processes on one store, and count the writes that each reports as committed."""

from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from unittest.mock import patch

from signenrol.domain.errors import DuplicateCustomerReferenceError, SignerLockedError
from signenrol.domain.records import Attempt
from signenrol.store import keyring
from signenrol.store.integrity import check_integrity
from signenrol.store.opening import open_store
from tests.store.crash_injection import TIMEOUT_S, get_process_context
from tests.store.factories import PASSPHRASE, add_attempt, create_test_store, enrol_signer
from tests.store.fast_argon2 import MIN_ARGON2_COST

PROCESS_COUNT = 8


def run_concurrent_writers(location, round_count):
    """Return the reported write counts, the stored write counts and the integrity problems."""
    context = get_process_context()
    with (
        patch.object(keyring, "ARGON2_COST", MIN_ARGON2_COST),
        create_test_store(location) as store,
    ):
        shared_signer_id = enrol_signer(store, "Popular")
        target_ids = [enrol_signer(store, f"Target {index}") for index in range(round_count)]
        initializer = (context.Barrier(PROCESS_COUNT).wait, (TIMEOUT_S,))
        with ProcessPoolExecutor(PROCESS_COUNT, context, *initializer) as pool:
            futures = [
                pool.submit(_run_writer, location, index, shared_signer_id, target_ids)
                for index in range(PROCESS_COUNT)
            ]
            reported = sum((future.result() for future in futures), Counter())
        summaries = store.list_signers().signers
        attempts = [
            attempt
            for summary in summaries
            for attempt in store.read_history(summary.id).get_records(Attempt)
        ]
        stored = Counter(
            summary.customer_reference.split()[0] for summary in summaries[1 + round_count :]
        )
        stored.update("accepted" if attempt.accepted else "refused" for attempt in attempts)
        report = check_integrity(store)
    setup_entry_count, lockout_count = 2 + round_count, round_count
    assert report.audit_entry_count == setup_entry_count + lockout_count + stored.total()
    return reported, stored, report.problems


def compute_expected_counts(round_count):
    """Return the counts for one winner per contested reference and five rejections per lockout."""
    return Counter(
        Own=PROCESS_COUNT * round_count,
        Contested=round_count,
        accepted=PROCESS_COUNT * round_count,
        refused=5 * round_count,
    )


def _run_writer(location, writer_index, shared_signer_id, target_ids):
    committed = Counter()
    with open_store(location, PASSPHRASE) as store:
        for round_index, target_id in enumerate(target_ids):
            with suppress(DuplicateCustomerReferenceError):
                enrol_signer(store, f"Contested {round_index}")
                committed["Contested"] += 1
            with suppress(SignerLockedError):
                add_attempt(store, target_id, accepted=False)
                committed["refused"] += 1
            enrol_signer(store, f"Own {writer_index}-{round_index}")
            add_attempt(store, shared_signer_id, accepted=True)
            committed.update(["Own", "accepted"])
    return committed
