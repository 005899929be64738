"""The services with 2,000 signers and with 20,000: python -m benchmarks.scale [SMALL LARGE]

Every signer has ten signatures, so the larger store takes about 2 GB of temporary space.
"""

import random
import statistics
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import replace
from datetime import timedelta
from functools import partial
from itertools import count
from pathlib import Path

from benchmarks.large_stores import SIGNER_COUNTS, copy_large_store
from benchmarks.timing import (
    format_comparison,
    format_duration,
    print_table,
    time_call,
    time_interleaved,
)
from signenrol.domain.enums import CaptureSource
from signenrol.domain.period import Period
from signenrol.domain.records import IdCheck, ReviewVerdict
from signenrol.domain.signer_row import SignerRow
from signenrol.domain.values import get_utc_now
from signenrol.services.activity import load_activity
from signenrol.services.audit import AuditFilter, list_audit_sources, read_audit_rows
from signenrol.services.login import sign_in
from signenrol.services.manual_checks import record_id_check
from signenrol.services.review import load_signer_details, record_finding
from signenrol.services.session import Session
from signenrol.services.signer_changes import (
    mark_fraud,
    rename_signer,
    resume_signer,
    suspend_signer,
)
from signenrol.services.signer_index import load_signer_index
from signenrol.services.signers import find_signer
from signenrol.services.verification import begin_verification
from signenrol.services.visits import list_todays_visits
from signenrol.synthetic.signer import SyntheticSigner
from tests.stores import PASSPHRASE

_ATTEMPT_COUNTS = (10, 100, 1000)
_ROUND_COUNT = 7
_JOB_BUDGET_S = 2  # a slower job gets fewer rounds
_VISIT_COUNT = 200  # a busy day
_SYNTHETIC_SIGNER = SyntheticSigner(1)


def _create_jobs(session: Session) -> dict[str, Callable[[], float]]:
    """Return jobs by name. Each does its own setup and returns the seconds of its measured part."""
    signer_index = load_signer_index(session)
    rng, probe_indices = random.Random(0), count(10)
    tomorrow = replace(session, clock=lambda: get_utc_now() + timedelta(days=1))
    for signer in signer_index.rows[:_VISIT_COUNT]:
        record_id_check(tomorrow, signer.id, IdCheck(confirmed=True))

    def pick_signer() -> SignerRow:
        return rng.choice(signer_index.rows)

    def time_first_list() -> float:
        with sign_in(session.location, PASSPHRASE) as new_session:
            return time_call(lambda: load_signer_index(new_session))

    def time_next_list() -> float:
        record_finding(session, pick_signer().id, ReviewVerdict.APPROVED)
        return time_call(lambda: load_signer_index(session))

    def time_attempt() -> float:
        verification = begin_verification(session, pick_signer().id)
        signature = _SYNTHETIC_SIGNER.generate_genuine(next(probe_indices))
        return time_call(lambda: verification.verify_probe(signature, CaptureSource.PEN))

    def time_fraud_mark() -> float:
        signer_id, signature = pick_signer().id, _SYNTHETIC_SIGNER.generate_forgery(0)
        outcome = begin_verification(session, signer_id).verify_probe(signature, CaptureSource.PEN)
        return time_call(lambda: mark_fraud(session, signer_id, outcome.attempt.id, "Benchmark"))

    def suspend_and_resume() -> None:
        suspend_signer(session, signer_id := pick_signer().id, "Benchmark")
        resume_signer(session, signer_id)

    def make_timed(job: Callable[[], object]) -> Callable[[], float]:
        return lambda: time_call(job)

    return {
        "The list, after unlocking": time_first_list,
        "The list again, after a change": time_next_list,
        "A keystroke that everybody matches": make_timed(
            lambda: signer_index.search_rows("synthetic s")
        ),
        "A keystroke with a typing error": make_timed(
            lambda: signer_index.search_near_matches("sinthetic", 50)
        ),
        "Find similar names": make_timed(
            lambda: signer_index.find_similar_names("Synthetic singer")
        ),
        f"A day's {_VISIT_COUNT} visits": make_timed(lambda: list_todays_visits(tomorrow)),
        "Find by reference": make_timed(
            lambda: find_signer(session, pick_signer().customer_reference)
        ),
        "Open a signer to review": make_timed(
            lambda: load_signer_details(session, pick_signer().id)
        ),
        "Select a signer to verify": make_timed(
            lambda: begin_verification(session, pick_signer().id)
        ),
        "Done to outcome, the write included": time_attempt,
        "Rename": make_timed(
            lambda: rename_signer(session, pick_signer().id, name=f"Synthetic {rng.random()}")
        ),
        "Suspend and resume": make_timed(suspend_and_resume),
        "Mark an attempt as fraud": time_fraud_mark,
        "The overview of that day": make_timed(
            lambda: load_activity(session, Period(tomorrow.clock().astimezone().date()))
        ),
        "The overview of all time": make_timed(lambda: load_activity(session)),
        "The newest audit entries": make_timed(lambda: read_audit_rows(session)),
        "The audit filters' choices": make_timed(lambda: list_audit_sources(session)),
        "An audit filter that matches nothing": make_timed(
            lambda: read_audit_rows(session, audit_filter=AuditFilter(kiosk_name="No such kiosk"))
        ),
    }


def _compare_store_sizes(small: Session, large: Session) -> Iterator[tuple[str, ...]]:
    """Yield each job's median time in the `small` and the `large` store, and their ratio."""
    jobs = _create_jobs(small), _create_jobs(large)
    for name in jobs[0]:
        rounds = []
        while len(rounds) < _ROUND_COUNT and sum(map(sum, rounds)) < _JOB_BUDGET_S:
            rounds.append([store_jobs[name]() for store_jobs in jobs])
        yield name, *format_comparison(*map(statistics.median, zip(*rounds, strict=True)))


def _measure_attempt_history(session: Session) -> Iterator[tuple[str, ...]]:
    """Yield verification times as attempts accumulate. Replay detection searches all of them."""
    signer = find_signer(session, "S-0")
    verification, previous_count = begin_verification(session, signer.id), 0
    for attempt_count in _ATTEMPT_COUNTS:
        signatures = [
            _SYNTHETIC_SIGNER.generate_genuine(100 + number)
            for number in range(previous_count, attempt_count)
        ]
        times = [
            time_call(partial(verification.verify_probe, signature, CaptureSource.PEN))
            for signature in signatures
        ]
        previous_count = attempt_count
        (select_s,) = time_interleaved(partial(begin_verification, session, signer.id))
        verify_s = statistics.median(times[-_ROUND_COUNT:])
        yield f"{attempt_count:,}", format_duration(select_s), format_duration(verify_s)


def main() -> None:
    with tempfile.TemporaryDirectory() as temporary_directory, ExitStack() as stack:
        signer_counts = [*map(int, sys.argv[1:])] or SIGNER_COUNTS
        locations = (copy_large_store(size, Path(temporary_directory)) for size in signer_counts)
        sessions = [stack.enter_context(sign_in(location, PASSPHRASE)) for location in locations]
        header = ("", *(f"{signer_count:,} signers" for signer_count in signer_counts), "Ratio")
        print_table("A large store", header, _compare_store_sizes(*sessions))
        header = ("Previous attempts", "Select the signer", "Done to outcome")
        print_table("A regular customer", header, _measure_attempt_history(sessions[0]))


if __name__ == "__main__":
    main()
