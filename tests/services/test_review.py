import pytest

from signenrol.domain import records
from signenrol.domain.enums import CaptureSource
from signenrol.domain.records import ReviewVerdict, TemplateChangeReason
from signenrol.domain.signer_row import ReviewState
from signenrol.errors import SignenrolError
from signenrol.quality.model import EntropyPrototypes
from signenrol.services import calibration, stale_quality, store_corpus
from signenrol.services.calibration import install_calibration
from signenrol.services.enrolment import begin_re_enrolment
from signenrol.services.review import (
    load_attempt_probe,
    load_report_data,
    load_signer_details,
    record_finding,
)
from signenrol.services.settings import change_settings
from signenrol.services.signers import find_signer
from signenrol.services.store_corpus import load_store_corpus
from signenrol.services.verification import begin_verification
from signenrol.verifier.calibration import load_default_calibration
from tests.stores import (
    PASSPORT_CHECK,
    capture_all_samples,
    enrol_synthetic_signer,
    get_synthetic_signer,
)


def test_dispute_uses_the_template_and_calibration_of_the_attempt(session, signer):
    probe = get_synthetic_signer(1).generate_genuine(10)
    verification = begin_verification(session, signer.id)
    attempt = verification.verify_probe(probe, CaptureSource.PEN).attempt
    verification.record_id_check(PASSPORT_CHECK)
    verification.adapt_template()
    # A later replay must not make the original probe count as a replay.
    verification.verify_probe(probe, CaptureSource.PEN)
    capture_all_samples(begin_re_enrolment(session, signer.id, PASSPORT_CHECK), 2).save()
    change_settings(session, level="strict")
    prototypes = EntropyPrototypes(low=1, medium=2, high=3)
    install_calibration(
        session, load_default_calibration().model_copy(update={"prototypes": prototypes})
    )

    report_data = load_report_data(session, signer.id, attempt.id)
    assert report_data.calibration == load_default_calibration()
    assert (report_data.template.samples, report_data.template.adaptation_samples) == (
        tuple(get_synthetic_signer(1).generate_samples()),
        (),
    )
    dispute = report_data.dispute
    assert dispute.probe == load_attempt_probe(session, signer.id, attempt.id) == probe
    assert (dispute.result.score, dispute.result.threshold) == (attempt.score, attempt.threshold)
    assert dispute.id_check.confirmed
    assert load_report_data(session, signer.id).template.samples == tuple(
        get_synthetic_signer(2).generate_samples()
    )


def test_verdict_applies_only_to_the_reviewed_enrolment(session, signer):
    history = load_signer_details(session, signer.id).history
    reviewed_enrolment_id = history.active_template.enrolment.id
    record_finding(session, signer.id, ReviewVerdict.APPROVED, enrolment_id=reviewed_enrolment_id)
    assert find_signer(session, signer.customer_reference).review_state is ReviewState.APPROVED
    re_enrolled_signer = capture_all_samples(
        begin_re_enrolment(session, signer.id, PASSPORT_CHECK), 2
    ).save()
    assert re_enrolled_signer.review_state is ReviewState.NOT_REVIEWED
    with pytest.raises(SignenrolError, match="enrolled again"):
        record_finding(
            session, signer.id, ReviewVerdict.APPROVED, enrolment_id=reviewed_enrolment_id
        )


def test_empty_note_is_rejected(session, signer):
    with pytest.raises(SignenrolError, match="empty"):
        record_finding(session, signer.id, ReviewVerdict.NOTE, "  ")


def test_new_algorithm_version_recomputes_quality_from_raw_samples(session, signer, monkeypatch):
    other_signer = enrol_synthetic_signer(session, 2)
    assert stale_quality.recompute_stale_quality(session) == 0
    version = stale_quality.ALGORITHM_VERSION + 1
    for module in (stale_quality, records):
        monkeypatch.setattr(module, "ALGORITHM_VERSION", version)

    old_version, new_version = load_signer_details(session, signer.id).history.template_versions
    assert (old_version.assessment.quality, new_version.record.reason) == (
        None,
        TemplateChangeReason.QUALITY_RECOMPUTED,
    )
    assert new_version.assessment.quality.entropy == signer.entropy
    assert [
        stale_quality.recompute_stale_quality(session),
        stale_quality.recompute_stale_quality(session),
    ] == [1, 0]
    assert (
        session.store.read_history(other_signer.id).active_template.assessment.algorithm_version
        == version
    )


def test_site_rule_expires_with_its_algorithm_version_and_prototypes_stay(session, monkeypatch):
    default = load_default_calibration()
    expected = default.model_copy(update={"prototypes": EntropyPrototypes(low=1, medium=2, high=3)})
    fusions = dict(list(default.rule.fusions.items())[1:])
    site_calibration = expected.model_copy(
        update={"rule": default.rule.model_copy(update={"fusions": fusions})}
    )
    install_calibration(session, site_calibration)
    assert calibration.get_active_calibration(session).calibration == site_calibration
    monkeypatch.setattr(calibration, "ALGORITHM_VERSION", calibration.ALGORITHM_VERSION + 1)
    assert calibration.get_active_calibration(session).calibration == expected


def test_store_corpus_includes_only_probes_with_an_id_check(session, signer):
    verification = begin_verification(session, signer.id)
    verification.verify_probe(get_synthetic_signer(1).generate_genuine(10), CaptureSource.PEN)
    verification.verify_probe(get_synthetic_signer(1).generate_genuine(11), CaptureSource.PEN)
    verification.record_id_check(PASSPORT_CHECK)
    [writer] = load_store_corpus(session).writers
    assert writer.name == str(signer.id)
    assert [sample.signature for sample in writer.genuine] == [
        get_synthetic_signer(1).generate_genuine(index) for index in (*range(10), 11)
    ]


def test_store_corpus_is_limited_to_the_most_recently_active_signers(session, signer, monkeypatch):
    monkeypatch.setattr(store_corpus, "MAX_WRITER_COUNT", 1)
    enrol_synthetic_signer(session, 2)
    begin_verification(session, signer.id).record_id_check(PASSPORT_CHECK)
    limited_corpus = load_store_corpus(session)
    assert [writer.name for writer in limited_corpus.writers] == [str(signer.id)]
    assert "1 most recent of the 2" in limited_corpus.name
