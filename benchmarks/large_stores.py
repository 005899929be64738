"""The large stores that several topics share: python -m benchmarks.large_stores [SIGNERS]...

If SIGNENROL_BENCHMARK_STORES names a directory, each store is built there once and then copied.
Running this module builds them in advance. Empty the directory after a change to the code.
"""

import os
import shutil
import sys
from pathlib import Path
from uuid import uuid4

import numpy as np

from signenrol.domain.audit import AuditAction
from signenrol.domain.enums import CaptureSource
from signenrol.domain.history import SignerHistory
from signenrol.matching.descriptor import DESCRIPTOR_LENGTH, DESCRIPTOR_VERSION, compute_descriptor
from signenrol.services.enrolment import begin_enrolment
from signenrol.services.session import Session
from signenrol.store.duplicates import StoredDescriptor, save_search_results
from signenrol.store.opening import create_store
from signenrol.store.signature_codec import encode_signature
from signenrol.synthetic.signer import SyntheticSigner
from signenrol.verifier.constants import ALGORITHM_VERSION
from tests.stores import PASSPHRASE, SUPERVISOR_NAME

CACHE_VARIABLE = "SIGNENROL_BENCHMARK_STORES"
SIGNER_COUNTS = (2_000, 20_000)
_DESCRIPTOR_STD = 0.5  # puts most signers within each other's shortlist distance


def add_signers(session: Session, signer_count: int) -> None:
    """Enrol one signer, then copy them in one transaction until there are `signer_count`."""
    enrolment = begin_enrolment(session, "S-0", "Synthetic signer 0")
    enrolment.give_consent("en")
    for sample in SyntheticSigner(1).generate_samples():
        enrolment.add_sample(sample, CaptureSource.PEN)
    label, record = session.store.read_history(enrolment.save().id).records
    encoded = [encode_signature(sample) for sample in enrolment.samples]
    with session.store.open_transaction(write=True) as transaction:
        for number in range(1, signer_count):
            signatures = {uuid4(): signature for signature in encoded}
            names = {
                "customer_reference": f"S-{number}",
                "name": f"Synthétic signer {uuid4().hex[:8]}",
            }
            records = (
                label.model_copy(update={"id": uuid4(), **names}),
                record.model_copy(update={"id": uuid4(), "sample_ids": tuple(signatures)}),
            )
            history = SignerHistory(id=uuid4(), records=records)
            transaction.signers.save_signer(history, signatures)
            transaction.audit.log_action(AuditAction.ENROLLED, history.id)


def _store_descriptors(session: Session) -> None:
    """Mark every signer as searched, with a descriptor scattered around their real one."""
    centre = compute_descriptor(SyntheticSigner(1).generate_samples())
    rng = np.random.default_rng(0)
    descriptors = {
        summary.id: StoredDescriptor(
            DESCRIPTOR_VERSION,
            ALGORITHM_VERSION,
            summary.enrolled_at.timestamp(),
            rng.normal(centre, _DESCRIPTOR_STD, DESCRIPTOR_LENGTH).astype(np.float32),
        )
        for summary in session.store.list_signers().signers
    }
    save_search_results(session.store, descriptors)


def build_large_store(signer_count: int, directory: Path) -> Path:
    """Return the store of `signer_count` signers in `directory`, built unless it exists."""
    path = directory / f"{signer_count}.db"
    if not path.exists():
        partial_path = path.with_suffix(".partial")
        partial_path.unlink(missing_ok=True)
        with create_store(partial_path, SUPERVISOR_NAME, PASSPHRASE)[0] as store:
            add_signers(session := Session.from_store(store), signer_count)
            _store_descriptors(session)  # or the window would search the copies for duplicates
        partial_path.rename(path)
    return path


def copy_large_store(signer_count: int, directory: Path) -> str:
    """Return the location of a new store of `signer_count` signers in `directory`."""
    if cache_directory := os.environ.get(CACHE_VARIABLE):
        return str(shutil.copy(build_large_store(signer_count, Path(cache_directory)), directory))
    return str(build_large_store(signer_count, directory))


if __name__ == "__main__":
    for count in map(int, sys.argv[1:] or SIGNER_COUNTS):
        build_large_store(count, Path(os.environ[CACHE_VARIABLE]))
