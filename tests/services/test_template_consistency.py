"""No workflow puts a foreign sample into a template, or accepts anyone with a mixed one."""

import pytest

from signenrol.domain.enums import CaptureSource
from signenrol.domain.records import Attempt
from signenrol.domain.signer_row import WorkList
from signenrol.errors import InconsistentSamplesError, SignenrolError
from signenrol.formats.writing import write
from signenrol.services.bulk_enrolment import enrol_directory
from signenrol.services.enrolment import MAX_RETAKES, begin_enrolment, begin_re_enrolment
from signenrol.services.file_verification import verify_file
from signenrol.services.login import sign_in
from signenrol.services.next_actions import OperatorAction, VerificationStatus, get_next_actions
from signenrol.services.review import load_signer_details
from signenrol.services.signer_index import load_signer_index
from signenrol.services.signers import find_signer
from signenrol.services.stale_quality import list_stale_signer_ids, recompute_stale_quality
from signenrol.services.verification import begin_verification
from signenrol.verifier.verification import verify
from tests.legacy_templates import (
    ONE_FOREIGN_SAMPLE,
    TWO_SIGNERS,
    generate_mixed_samples,
    store_unchecked_template,
)
from tests.released_data import RELEASED_PASSPHRASE, RELEASED_SUPERVISOR, copy_released_store
from tests.stores import PASSPORT_CHECK, capture_all_samples, get_synthetic_signer


def generate_probe(seed):
    return get_synthetic_signer(seed).generate_genuine(20)


def capture_mixed_samples(session, seeds):
    enrolment = begin_enrolment(session, "T-1", "Test signer")
    enrolment.give_consent("en")
    for sample in generate_mixed_samples(seeds):
        enrolment.add_sample(sample, CaptureSource.PEN)
    return enrolment


def list_work_list(session, work_list):
    return [row.customer_reference for row in load_signer_index(session).search_rows("", work_list)]


def test_a_foreign_sample_must_be_retaken_however_often(session):
    enrolment = capture_mixed_samples(session, ONE_FOREIGN_SAMPLE)
    for index in range(MAX_RETAKES + 1):
        assert enrolment.assess_samples().excluded_indices == (6,)
        with pytest.raises(InconsistentSamplesError, match="Sample 7"):
            enrolment.save()
        foreign_sample = get_synthetic_signer(2).generate_genuine(30 + index)
        enrolment.replace_sample(6, foreign_sample, CaptureSource.PEN)
    enrolment.replace_sample(6, generate_probe(1), CaptureSource.PEN)
    assert not enrolment.save().has_outlier


def test_samples_without_a_majority_are_not_saved(session):
    with pytest.raises(InconsistentSamplesError, match="not one signature"):
        capture_mixed_samples(session, TWO_SIGNERS).save()
    assert len(load_signer_index(session)) == 0


def test_bulk_enrolment_replaces_a_foreign_file_and_fails_a_mixed_writer(session, tmp_path):
    for name, seeds in {"A": (*ONE_FOREIGN_SAMPLE, 1), "B": TWO_SIGNERS}.items():
        directory = tmp_path / "writers" / name / "genuine"
        directory.mkdir(parents=True)
        for index, sample in enumerate(generate_mixed_samples(seeds)):
            write(sample, directory / f"{index}.csv")
    first, second = enrol_directory(session, tmp_path / "writers", "Test consent").entries
    assert (first.status, second.status) == ("enrolled", "failed")
    [problem] = first.problems
    assert problem.endswith("6.csv is unlike the other samples, and was left out.")
    assert "not one signature of one person" in second.problems[-1]
    template = load_signer_details(session, find_signer(session, "A").id).template
    assert (len(template.samples), template.excluded_indices) == (10, ())


def test_an_upgrade_puts_mixed_templates_on_the_work_lists(session):
    store_unchecked_template(session, TWO_SIGNERS, "MIXED")
    store_unchecked_template(session, ONE_FOREIGN_SAMPLE, "FOREIGN")
    assert recompute_stale_quality(session, max_count=1) == 1
    assert recompute_stale_quality(session) == 1
    assert list_work_list(session, WorkList.INCONSISTENT_TEMPLATE) == ["MIXED"]
    assert "FOREIGN" in list_work_list(session, WorkList.OUTLIER_SAMPLE)
    decisions = [verify_file(session, "FOREIGN", generate_probe(seed)).accepted for seed in (1, 2)]
    assert decisions == [True, False]


def test_a_mixed_template_accepts_nobody_from_its_first_use_until_re_enrolment(session):
    signer_id = store_unchecked_template(session, TWO_SIGNERS)
    with pytest.raises(InconsistentSamplesError, match="accepts nobody"):
        verify_file(session, "T-1", generate_probe(1))
    verification = begin_verification(session, signer_id)
    assert get_next_actions(verification).status is VerificationStatus.INCONSISTENT_TEMPLATE
    with pytest.raises(InconsistentSamplesError, match="accepts nobody"):
        verification.verify_probe(generate_probe(2), CaptureSource.PEN)
    assert session.store.read_history(signer_id).get_records(Attempt) == []

    id_check = verification.record_id_check(PASSPORT_CHECK)
    assert get_next_actions(verification, id_check=id_check).actions[0] is OperatorAction.RE_ENROL
    capture_all_samples(begin_re_enrolment(session, signer_id, id_check), 1).save()
    assert list_work_list(session, WorkList.INCONSISTENT_TEMPLATE) == []
    assert verify_file(session, "T-1", generate_probe(1)).accepted


def test_adaptation_rejects_another_signature_despite_an_id_check(session, operator, signer):
    verification, probe = begin_verification(operator, signer.id), generate_probe(2)
    verification.verify_probe(probe, CaptureSource.PEN)
    verification.record_id_check(PASSPORT_CHECK)
    preview = verification.load_adaptation_preview()
    assert (preview.probe, preview.references) == (probe, ())
    assert "too unlike" in preview.rejection_reason
    with pytest.raises(SignenrolError, match="too unlike"):
        verification.adapt_template()
    assert len(session.store.read_history(signer.id).template_versions) == 1


def test_a_released_store_passes_the_check_and_verifies(tmp_path):
    location = copy_released_store(tmp_path)
    with sign_in(location, RELEASED_PASSPHRASE, RELEASED_SUPERVISOR) as session:
        assert recompute_stale_quality(session) == 5
        assert list_stale_signer_ids(session) == []
        assert list_work_list(session, WorkList.INCONSISTENT_TEMPLATE) == []
        history = session.store.read_history(find_signer(session, "PEN-1").id)
        _, genuine, forged = history.get_records(Attempt)
        probes = session.store.read_signatures(
            history.id, [genuine.signature_id, forged.signature_id]
        )
        template = load_signer_details(session, history.id).template
    assert [verify(template, probe).accepted for probe in probes] == [True, False]
