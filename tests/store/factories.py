"""Write made-up records into a store without running the verifier. The benchmarks use it too."""

import numpy as np
from pydantic import BaseModel

from signenrol.domain.records import Attempt, Consent, Enrolment, QualityAssessment
from signenrol.signature.model import Signature, SigningArea
from signenrol.store.opening import create_store
from signenrol.store.tombstones import read_intact_tombstones

SUPERVISOR_NAME = "Test supervisor"
PASSPHRASE = "test passphrase"
ASSESSMENT = QualityAssessment(
    entropy=4.5,
    category="medium",
    effective_category="medium",
    provisional=False,
    complexity=20.0,
    variability=0.25,
    outlier_index=None,
    algorithm_version=0,
    quality_json="{}",
)


class MinimalCalibration(BaseModel):
    """The store saves any model as calibration JSON, without validating it."""

    threshold: float = 1.0


def create_test_store(location):
    return create_store(location, SUPERVISOR_NAME, PASSPHRASE)[0]


def create_signature(seed, point_count=30):
    """Return a random walk of `point_count` points, with every channel of a tablet."""
    rng = np.random.default_rng(seed)
    x, y = rng.normal(size=(2, point_count)).cumsum(axis=1) + 400
    timestamps_ms = np.arange(point_count) * 5
    return Signature(
        x,
        y,
        timestamps_ms / 1000,
        np.arange(point_count) * 3 // max(point_count, 1),
        rng.integers(1024, size=point_count) / 1023,
        "Test tablet",
        tilt_x=rng.integers(20, 23, point_count),
        tilt_y=rng.integers(20, 23, point_count),
        stamps=timestamps_ms,
        area=SigningArea(0, 0, 800, 800),
    )


def add_enrolment(transaction, samples=None, **fields):
    samples = tuple(
        map(transaction.add_signature, samples or [create_signature(0), create_signature(1)])
    )
    consent = Consent(text="Test consent", version=1, language="en")
    return transaction.add_record(
        Enrolment(sample_ids=samples, assessment=ASSESSMENT, consent=consent, live=True, **fields)
    )


def enrol_signer(store, customer_reference, name="Test signer", samples=None, **fields):
    with store.add_signer(customer_reference, name) as transaction:
        add_enrolment(transaction, samples, **fields)
    return transaction.history.id


def add_attempt(store, signer_id, accepted, live=True, signature=None, **fields):
    with store.update_signer(signer_id) as transaction:
        return transaction.add_record(
            Attempt(
                signature_id=transaction.add_signature(signature or create_signature(99)),
                live=live,
                template_id=transaction.history.active_template.id,
                calibration_id=transaction.add_calibration(MinimalCalibration()),
                level="standard",
                accepted=accepted,
                score=0.5 if accepted else 1.5,
                threshold=1.0,
                **fields,
            )
        )


def lock_signer(store, signer_id):
    while not store.read_history(signer_id).locked:
        add_attempt(store, signer_id, accepted=False)


def add_record(store, signer_id, record):
    with store.update_signer(signer_id) as transaction:
        return transaction.add_record(record)


def list_references(store):
    return sorted(summary.customer_reference for summary in store.list_signers().signers)


def read_all_signers(store):
    """Return each signer's history and signatures by signer ID, for comparing stores."""
    histories = [store.read_history(summary.id) for summary in store.list_signers().signers]
    return {
        history.id: (history, store.read_signatures(history.id, sorted(history.signature_ids)))
        for history in histories
    }


def read_tombstones(store):
    with store.open_transaction() as transaction:
        return read_intact_tombstones(transaction)
