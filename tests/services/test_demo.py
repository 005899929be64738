from pathlib import Path

import pytest

from signenrol.domain.enums import CaptureSource
from signenrol.domain.signer_row import WorkList
from signenrol.quality.model import EntropyCategory
from signenrol.services.demo import DEMO_PASSPHRASE, open_demo
from signenrol.services.enrolment import begin_enrolment
from signenrol.services.review import load_signer_details
from signenrol.services.signer_index import load_signer_index
from signenrol.services.verification import begin_verification


@pytest.fixture(scope="module")
def demo_session():
    with open_demo() as session:
        yield session
        session.authenticate_account(None, DEMO_PASSPHRASE).close()
        assert not Path(session.location).parent.exists()


def test_synthetic_signers_cover_the_categories_and_work_lists(demo_session):
    signer_index = load_signer_index(demo_session)
    assert {row.category for row in signer_index.rows} == set(EntropyCategory)
    assert all(row.name.startswith("Synthetic signer") for row in signer_index.rows)
    empty_work_lists = {
        work_list for work_list in WorkList if not signer_index.count_rows(work_list)
    }
    assert empty_work_lists == {
        WorkList.CONFLICT,
        WorkList.SUSPENDED,
        WorkList.INCONSISTENT_TEMPLATE,
        WorkList.DUE_FOR_ERASURE,
    }


def test_the_planted_foreign_sample_is_left_out_and_listed(demo_session):
    rows = load_signer_index(demo_session).search_rows("DEMO-008", WorkList.OUTLIER_SAMPLE)
    assert load_signer_details(demo_session, rows[0].id).template.excluded_indices == (6,)


def test_new_demo_signer_can_be_enrolled_and_verified(demo_session):
    generator = demo_session.signatures
    customer_reference, name = generator.allocate_identity()
    enrolment = begin_enrolment(demo_session, customer_reference, name)
    enrolment.give_consent("en")
    generator.switch_to_full_name(customer_reference)
    while not enrolment.is_complete:
        enrolment.add_sample(generator.generate_genuine(customer_reference), CaptureSource.POINTER)
    signer = enrolment.save()
    assert signer.category is EntropyCategory.LOW

    verification = begin_verification(demo_session, signer.id)
    probe_factories = (
        generator.generate_genuine,
        generator.generate_genuine,
        generator.generate_forgery,
    )
    results = [
        verification.verify_probe(
            generate_probe(customer_reference), CaptureSource.POINTER
        ).attempt.accepted
        for generate_probe in probe_factories
    ]
    assert results == [True, True, False]
