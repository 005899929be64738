"""Templates of several signers' samples, as releases without the consistency check stored them."""

from functools import partial
from uuid import uuid4

from signenrol.domain.records import Consent, Enrolment
from signenrol.services.enrolment_request import create_enrolment_request
from tests.store.factories import ASSESSMENT
from tests.stores import get_synthetic_signer

TWO_SIGNERS = (1,) * 5 + (2,) * 5
ONE_FOREIGN_SAMPLE = (1,) * 6 + (2,) + (1,) * 3


def generate_mixed_samples(seeds):
    """Return one signature of the synthetic signer of each of `seeds`."""
    return [get_synthetic_signer(seed).generate_genuine(index) for index, seed in enumerate(seeds)]


def store_unchecked_template(session, seeds, customer_reference="T-1"):
    """Store the samples of `seeds` with an assessment of algorithm version 1; return the ID."""
    create_record = partial(
        Enrolment,
        assessment=ASSESSMENT.model_copy(update={"algorithm_version": 1}),
        consent=Consent(text="Test consent"),
        live=True,
    )
    request = create_enrolment_request(session, customer_reference, "Test signer", None)
    return request.store_enrolment(
        session, uuid4(), generate_mixed_samples(seeds), create_record
    ).id
