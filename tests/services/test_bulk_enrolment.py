import pytest

from signenrol.domain.enums import AdviceResponse
from signenrol.services.bulk_enrolment import BulkEnrolmentStatus, enrol_directory
from signenrol.services.privacy import erase_by_customer_reference
from signenrol.services.signer_index import load_signer_index
from signenrol.services.signers import find_signer
from tests.stores import write_sample_files


@pytest.fixture
def writers_directory(tmp_path):
    for seed, (name, sample_count) in enumerate((("A", 12), ("B", 3), ("C", 6))):
        write_sample_files(tmp_path / "writers" / name, seed, sample_count)
    (tmp_path / "writers/A/0.csv").write_text("not a signature")
    return tmp_path / "writers"


def test_summary_has_an_entry_for_each_writer(session, writers_directory):
    progress_calls = []
    summary = enrol_directory(
        session, writers_directory, "Form 1", lambda *arguments: progress_calls.append(arguments)
    )
    entry_a, entry_b, entry_c = summary.entries
    assert progress_calls == [(1, 3), (2, 3), (3, 3)]
    assert [entry.status for entry in (entry_a, entry_b, entry_c)] == [
        "enrolled",
        "failed",
        "enrolled",
    ]
    assert "0.csv" in entry_a.problems[0]
    assert "not 3" in entry_b.problems[0]
    assert [row.provisional for row in load_signer_index(session).rows] == [False, True]

    record = session.store.read_history(find_signer(session, "A").id).active_template.enrolment
    assert (len(record.sample_ids), record.live, record.consent.text) == (10, False, "Form 1")
    assert record.advice_response in (AdviceResponse.NOT_ASKED, AdviceResponse.NONE_NEEDED)


def test_a_cancelled_run_can_be_repeated(session, writers_directory):
    first_summary = enrol_directory(
        session,
        writers_directory,
        "Form 1",
        is_cancelled=lambda: len(load_signer_index(session)) > 0,
    )
    assert (first_summary.cancelled, len(first_summary.entries)) == (True, 1)
    second_summary = enrol_directory(session, writers_directory, "Form 1")
    assert (second_summary.cancelled, *map(second_summary.count_entries, BulkEnrolmentStatus)) == (
        False,
        1,
        1,
        1,
    )


def test_repeated_run_does_not_re_enrol_an_erased_signer(session, writers_directory):
    enrol_directory(session, writers_directory, "Form 1")
    erase_by_customer_reference(session, "C")
    assert "erased" in enrol_directory(session, writers_directory, "Form 1").entries[2].problems[0]
    assert session.store.find_by_customer_reference("C") == []
