import pytest

from signenrol.domain.audit import AuditAction
from signenrol.domain.enums import CaptureSource
from signenrol.domain.errors import (
    DuplicateCustomerReferenceError,
    PermissionDeniedError,
    SignerSuspendedError,
    UnknownSignerError,
)
from signenrol.domain.merge_changes import SignerChange
from signenrol.domain.records import SignerLabel
from signenrol.domain.signer_row import WorkList
from signenrol.domain.visits import VisitHistoryStatus, list_visits
from signenrol.errors import SignenrolError
from signenrol.services.adaptation import adapt_template
from signenrol.services.enrolment import begin_re_enrolment
from signenrol.services.exchange import list_conflicts, resolve_conflict
from signenrol.services.file_verification import verify_file
from signenrol.services.maintenance import create_backup, restore_store
from signenrol.services.next_actions import OperatorAction, VerificationStatus, get_next_actions
from signenrol.services.signer_changes import (
    mark_fraud,
    rename_signer,
    resume_signer,
    suspend_by_customer_reference,
    suspend_signer,
    withdraw_fraud_mark,
)
from signenrol.services.signer_index import load_signer_index
from signenrol.services.signers import find_histories, find_signer
from signenrol.services.store_corpus import load_store_corpus
from signenrol.services.verification import begin_verification
from tests.store.tampering import corrupt_row
from tests.stores import (
    PASSPORT_CHECK,
    create_reviewer_session,
    enrol_synthetic_signer,
    get_synthetic_signer,
    submit_rejected_probes,
)


def create_probe(index=10):
    return get_synthetic_signer(1).generate_genuine(index)


def submit_confirmed_attempt(session, signer, index=10):
    verification = begin_verification(session, signer.id)
    attempt = verification.verify_probe(create_probe(index), CaptureSource.PEN).attempt
    verification.record_id_check(PASSPORT_CHECK)
    return attempt


def get_adaptation_sample_ids(session, signer):
    return session.store.read_history(signer.id).active_template.adaptation_sample_ids


def test_rename_keeps_the_old_labels_and_frees_the_old_reference(session, signer):
    rename_signer(session, signer.id, name="Second name")
    rename_signer(session, signer.id, name="Second name ")  # no change
    rename_signer(session, signer.id, customer_reference=" N\N{EN DASH}1 ")
    labels = session.store.read_history(signer.id).get_records(SignerLabel)
    assert [(label.customer_reference, label.name) for label in labels] == [
        ("T-1", "Test signer 1"),
        ("T-1", "Second name"),
        ("N-1", "Second name"),
    ]
    assert verify_file(session, "n-1", create_probe()).accepted
    with pytest.raises(UnknownSignerError):
        find_signer(session, "T-1")


def test_rename_rejects_a_used_reference_and_an_empty_name(session, signer):
    enrol_synthetic_signer(session, 2)
    with pytest.raises(DuplicateCustomerReferenceError, match="t-2"):
        rename_signer(session, signer.id, name="Other", customer_reference="t-2")
    with pytest.raises(SignenrolError, match="name must not be empty"):
        rename_signer(session, signer.id, name=" ")
    assert find_signer(session, "T-1") == signer


def test_retired_duplicate_follows_a_new_reference(session, other_session, signer, transfer_bundle):
    enrol_synthetic_signer(other_session, 1)
    transfer_bundle(other_session, session)
    [conflict] = list_conflicts(session)
    resolve_conflict(session, conflict, conflict.candidates[0])
    rename_signer(session, signer.id, customer_reference="N-1")
    assert [history.retired for history in find_histories(session, "N-1")] == [False, True]
    assert list_conflicts(session) == []


def test_suspension_blocks_every_use_of_the_template_until_resumed(session, signer, operator):
    started_verification = begin_verification(operator, signer.id)
    suspend_signer(session, signer.id, "Reported stolen")
    with pytest.raises(SignerSuspendedError):
        started_verification.verify_probe(create_probe(), CaptureSource.PEN)
    with pytest.raises(SignerSuspendedError):
        verify_file(session, "T-1", create_probe())
    with pytest.raises(SignerSuspendedError):
        begin_re_enrolment(operator, signer.id, PASSPORT_CHECK)
    assert get_next_actions(started_verification, has_failed=True) == (
        VerificationStatus.SUSPENDED,
        (OperatorAction.CHECK_ID,),
    )
    id_check = started_verification.record_id_check(PASSPORT_CHECK)
    next_actions = get_next_actions(started_verification, id_check=id_check)
    assert next_actions.actions == (OperatorAction.NEXT_CUSTOMER,)
    assert load_signer_index(session).count_rows(WorkList.SUSPENDED) == 1
    resume_signer(session, signer.id)
    assert verify_file(session, "T-1", create_probe()).accepted
    with pytest.raises(SignenrolError, match="not suspended"):
        resume_signer(session, signer.id)


def test_resuming_does_not_unlock(session, signer):
    submit_rejected_probes(session, signer, 5)
    suspend_signer(session, signer.id, "Reported stolen")
    resume_signer(session, signer.id)
    assert find_signer(session, "T-1").locked


def test_suspension_covers_both_sides_of_a_conflict(
    session, other_session, signer, transfer_bundle
):
    enrol_synthetic_signer(other_session, 1)
    transfer_bundle(other_session, session)
    suspend_by_customer_reference(session, "T-1", "Reported stolen")
    assert [history.suspended for history in find_histories(session, "T-1")] == [True, True]


def test_resumption_lifts_only_the_suspensions_that_it_saw(
    session, other_session, signer, transfer_bundle
):
    transfer_bundle(session, other_session)
    suspend_signer(session, signer.id, "First reason")
    assert transfer_bundle(session, other_session).entries[0].changes == (SignerChange.SUSPENDED,)
    suspend_signer(other_session, signer.id, "Second reason")
    resume_signer(session, signer.id)  # later by the clock
    transfer_bundle(other_session, session)
    assert find_signer(session, "T-1").suspended
    resume_signer(session, signer.id)
    with pytest.raises(PermissionDeniedError):
        transfer_bundle(session, create_reviewer_session(other_session))
    assert transfer_bundle(session, other_session).entries[0].changes == (SignerChange.RESUMED,)
    assert not find_signer(other_session, "T-1").suspended
    actions = [entry.action for entry in other_session.store.read_audit_trail().entries]
    assert (actions.count(AuditAction.SUSPENDED), actions[-1]) == (2, AuditAction.RESUMED)


@pytest.mark.parametrize("is_corrupt", [False, True])
def test_restore_keeps_a_later_suspension_and_fraud_mark(session, signer, tmp_path, is_corrupt):
    attempt = submit_confirmed_attempt(session, signer)
    adapt_template(session, signer.id, attempt.id)
    create_backup(session, tmp_path / "backup")
    mark_fraud(session, signer.id, attempt.id, "Disputed", suspend=True)
    if is_corrupt:
        corrupt_row(tmp_path / "store.db", "histories", 0)
    restore_store(session.location, tmp_path / "backup", None, session)
    assert begin_verification(session, signer.id).signer.suspended
    assert session.store.read_history(signer.id).fraudulent_attempt_ids == {attempt.id}
    assert get_adaptation_sample_ids(session, signer) == ()


def test_fraudulent_probe_leaves_the_template_and_the_corpus(session, signer):
    fraudulent, genuine = (submit_confirmed_attempt(session, signer, index) for index in (10, 11))
    for attempt in (fraudulent, genuine):
        adapt_template(session, signer.id, attempt.id)
    mark_fraud(session, signer.id, fraudulent.id, "Disputed")
    assert get_adaptation_sample_ids(session, signer) == (genuine.signature_id,)
    assert len(load_store_corpus(session).writers[0].genuine) == 11
    outcomes = [visit.outcome for visit in list_visits(session.store.read_history(signer.id))]
    assert outcomes == [
        VisitHistoryStatus.ID_CONFIRMED,
        VisitHistoryStatus.FRAUD,
        VisitHistoryStatus.ENROLLED,
    ]
    with pytest.raises(SignenrolError, match="fraud mark"):
        adapt_template(session, signer.id, fraudulent.id)
    withdraw_fraud_mark(session, signer.id, fraudulent.id)
    adapt_template(session, signer.id, fraudulent.id)
    assert len(get_adaptation_sample_ids(session, signer)) == 2


def test_probe_added_elsewhere_leaves_the_template_after_a_merge(
    session, other_session, signer, transfer_bundle
):
    attempt = submit_confirmed_attempt(session, signer)
    transfer_bundle(session, other_session)
    mark_fraud(session, signer.id, attempt.id, "Disputed")
    adapt_template(other_session, signer.id, attempt.id)
    started_verification = begin_verification(other_session, signer.id)
    transfer_bundle(session, other_session)
    outcome = started_verification.verify_probe(create_probe(11), CaptureSource.PEN)
    history = other_session.store.read_history(signer.id)
    assert history.get_template_version(outcome.attempt.template_id).adaptation_sample_ids == ()
