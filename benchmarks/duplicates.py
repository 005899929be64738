"""The search for duplicates among 20,000 signers: python -m benchmarks.duplicates [SIGNERS]

Setting up is cheap: the signers are copies of one synthetic signer, and their
descriptors are stored directly. The search reads, decrypts and compares as it does in a real store,
and always has a full shortlist to confirm.
"""

import sys
import tempfile
from contextlib import suppress
from pathlib import Path
from time import process_time

from benchmarks.large_stores import copy_large_store
from benchmarks.timing import format_duration, print_table
from signenrol.services.duplicate_search import search_duplicates
from signenrol.services.duplicates import list_duplicates
from signenrol.services.login import sign_in
from signenrol.services.session import Session
from signenrol.synthetic.signer import SyntheticSigner
from signenrol.verifier.template import Template
from signenrol.verifier.verification import verify
from tests.stores import PASSPHRASE, enrol_duplicate

_SIGNER_COUNT = 20_000
_SAMPLED_COUNT = 100  # signers whose time is extrapolated to the whole store


def _time_verifying_everyone(session: Session) -> float:
    """Return the extrapolated CPU seconds to verify one signature against every signer."""
    store, probe = session.store, SyntheticSigner(1).generate_genuine(0, 1)
    signers = store.list_signers().signers
    start_s = process_time()
    for summary in signers[:_SAMPLED_COUNT]:
        version = store.read_history(summary.id).active_template
        assert version.assessment.quality is not None
        samples = store.read_signatures(summary.id, version.sample_ids)
        verify(Template(samples, version.assessment.quality), probe)
    return (process_time() - start_s) / _SAMPLED_COUNT * len(signers)


def _time_search(session: Session, customer_reference: str) -> float:
    """Enrol a duplicate as `customer_reference`, and return the CPU seconds of its search."""
    signer = enrol_duplicate(session, 1, customer_reference)
    session.store.list_signers()  # the window has the list already
    start_s = process_time()
    search_duplicates(session)
    elapsed_s = process_time() - start_s
    assert any(signer.id in row.pair.key for row in list_duplicates(session))
    return elapsed_s


def _time_whole_scan(session: Session) -> float:
    """Return the extrapolated CPU seconds of a rescan, which its progress callback cancels."""
    times_s = []

    def record_progress(completed: int, total: int) -> None:
        times_s.append(process_time() * total / _SAMPLED_COUNT)
        if completed > _SAMPLED_COUNT:
            raise InterruptedError

    with suppress(InterruptedError):
        search_duplicates(session, record_progress, rescan=True)
    return times_s[-1] - times_s[0]


def main() -> None:
    signer_count = int(sys.argv[1]) if sys.argv[1:] else _SIGNER_COUNT
    with tempfile.TemporaryDirectory() as directory:
        location = copy_large_store(signer_count, Path(directory))
        with sign_in(location, PASSPHRASE) as session:
            _time_search(session, "warm-up")
        with sign_in(location, PASSPHRASE) as session:
            everyone_s = _time_verifying_everyone(session)
            times_s = {
                "Verifying one signature against everyone (extrapolated)": everyone_s,
                "One search, the first after unlocking": _time_search(session, "first"),
                "One search": _time_search(session, "second"),
                "A scan of the whole store (extrapolated)": _time_whole_scan(session),
            }
    print_table(
        f"Duplicates among {signer_count:,} signers",
        ("", "CPU time", "Times faster than verifying everyone"),
        (
            (name, format_duration(time_s), f"{everyone_s / time_s:.3g}")
            for name, time_s in times_s.items()
        ),
    )


if __name__ == "__main__":
    main()
