"""Signed-in sessions with synthetic signers, for any test that needs a store."""

from functools import cache
from itertools import count

from signenrol.domain.enums import CaptureSource, IdDocument
from signenrol.domain.records import IdCheck
from signenrol.domain.site import Role
from signenrol.formats.writing import write
from signenrol.services.accounts import add_account
from signenrol.services.enrolment import begin_enrolment
from signenrol.services.login import set_up_store
from signenrol.services.verification import begin_verification
from signenrol.synthetic.layout import SignatureStyle
from signenrol.synthetic.signer import SyntheticSigner

SUPERVISOR_NAME = "Test supervisor"
OPERATOR_NAME = "Test operator"
REVIEWER_NAME = "Test reviewer"
PASSPHRASE = "a test passphrase"
PASSPORT_CHECK = IdCheck(document=IdDocument.PASSPORT, confirmed=True)

_impostor_indices = count()


def create_session(directory, file_name="store.db"):
    """Create a store in `directory` and return its supervisor's session. The caller closes it."""
    return set_up_store(str(directory / file_name), SUPERVISOR_NAME, PASSPHRASE)[0]


def create_operator_session(session):
    """Add an operator with the same passphrase to the store, and return their session."""
    add_account(session, OPERATOR_NAME, Role.OPERATOR, PASSPHRASE)
    return session.authenticate_account(OPERATOR_NAME, PASSPHRASE)


def create_reviewer_session(session):
    """Add a reviewer with the same passphrase to the store, and return their session."""
    add_account(session, REVIEWER_NAME, Role.REVIEWER, PASSPHRASE)
    return session.authenticate_account(REVIEWER_NAME, PASSPHRASE)


@cache
def get_synthetic_signer(seed, style=SignatureStyle.SURNAME):
    """Return the signer for `seed`. Signatures 0 to 9 are the enrolment samples."""
    return SyntheticSigner(seed, style)


def capture_all_samples(enrolment, seed, style=SignatureStyle.SURNAME, capture_session=0):
    """Give consent, add every required sample to `enrolment` and return it."""
    enrolment.give_consent("en")
    for sample in get_synthetic_signer(seed, style).generate_samples(
        enrolment.required_sample_count, capture_session
    ):
        enrolment.add_sample(sample, CaptureSource.PEN)
    return enrolment


def enrol_synthetic_signer(
    session, seed, customer_reference=None, name=None, style=SignatureStyle.SURNAME
):
    enrolment = begin_enrolment(
        session, customer_reference or f"T-{seed}", name or f"Test signer {seed}"
    )
    return capture_all_samples(enrolment, seed, style).save()


def enrol_duplicate(session, seed, customer_reference="Duplicate"):
    """Enrol the signer `seed` under another name, from a second capture session."""
    enrolment = begin_enrolment(session, customer_reference, f"Other name of {seed}")
    return capture_all_samples(enrolment, seed, capture_session=1).save()


def create_impostor_probe():
    """Return a new signature of a signer whom no test enrols, so that it is rejected."""
    return get_synthetic_signer(999_999, SignatureStyle.PARAPH).generate_genuine(
        next(_impostor_indices)
    )


def submit_rejected_probes(session, row, rejection_count):
    """Submit `rejection_count` impostor probes for the signer `row`; return the verification."""
    verification = begin_verification(session, row.id)
    for _ in range(rejection_count):
        outcome = verification.verify_probe(create_impostor_probe(), CaptureSource.PEN)
        assert not outcome.attempt.accepted
    return verification


def write_sample_files(directory, seed, sample_count=10, style=SignatureStyle.SURNAME):
    """Write a synthetic signer's samples as 0.csv, 1.csv... and return their paths."""
    directory.mkdir(parents=True)
    paths = [directory / f"{index}.csv" for index in range(sample_count)]
    for path, sample in zip(
        paths, get_synthetic_signer(seed, style).generate_samples(sample_count), strict=True
    ):
        write(sample, path)
    return paths
