"""The error rates and conditions that a report states."""

import pytest

from signenrol.domain.records import Attempt
from signenrol.services.enrolment import begin_enrolment
from signenrol.services.login import sign_in
from signenrol.services.signers import find_signer
from tests.released_data import RELEASED_PASSPHRASE, RELEASED_SUPERVISOR, copy_released_store
from tests.stores import write_sample_files
from tests.ui.pdf.poppler import render_report_text


def test_an_enrolment_from_files_claims_no_tablet(session, tmp_path):
    enrolment = begin_enrolment(session, "T-1", "Test signer")
    enrolment.record_external_consent("Test consent")
    for path in write_sample_files(tmp_path / "samples", 1, 5):
        enrolment.add_file(path)
    text = render_report_text(session, enrolment.save().id, None, tmp_path)
    assert "Another or an unknown tablet" in text
    assert "same tablet" not in text


@pytest.mark.parametrize(
    ("customer_reference", "expected_texts"),
    [
        (
            "PEN-1",
            [
                "Score 115",
                "0.9% of skilled forgeries accepted, 9.2% of genuine signatures rejected",
                "rhythm +39, pressure +21, shape +15, speed +14, strokes +4",
                "The same tablet, with pressure and tilt",
                "accepted 3.5% 1.8% 0.9%",
                "rejected 0.2% 2.0% 9.2%",
                "5.48 bit/s: low",
                "Sample 10 · 4.8 bit/s",
            ],
        ),
        (
            "FILE-1",
            [
                "Score 7",
                "Another or an unknown tablet, with pressure",
                "accepted 3.2% 1.6% 0.5%",
                "rejected 1.5% 2.0% 9.0%",
            ],
        ),
    ],
)
def test_a_released_attempt_keeps_the_figures_of_its_day(
    tmp_path, customer_reference, expected_texts
):
    """`expected_texts` are from the report that release f484bc3 wrote for the last attempt."""
    location = copy_released_store(tmp_path)
    with sign_in(location, RELEASED_PASSPHRASE, RELEASED_SUPERVISOR) as session:
        signer_id = find_signer(session, customer_reference).id
        attempt = session.store.read_history(signer_id).get_records(Attempt)[-1]
        text = render_report_text(session, signer_id, attempt.id, tmp_path)
    assert [expected for expected in expected_texts if expected not in text] == []
