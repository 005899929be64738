import pytest

from signenrol.domain.enums import CaptureSource
from signenrol.domain.errors import ConflictError, PermissionDeniedError
from signenrol.domain.merge_changes import SignerChange
from signenrol.domain.records import ReviewVerdict
from signenrol.domain.signer_row import ReviewState, WorkList
from signenrol.errors import SignenrolError
from signenrol.services.enrolment import begin_re_enrolment
from signenrol.services.exchange import (
    ImportStatus,
    apply_import,
    export_signers,
    list_conflicts,
    resolve_conflict,
)
from signenrol.services.file_verification import verify_file
from signenrol.services.login import sign_in
from signenrol.services.maintenance import create_backup, restore_store
from signenrol.services.manual_checks import unlock_signer
from signenrol.services.next_actions import OperatorAction, get_next_actions
from signenrol.services.privacy import erase_signer
from signenrol.services.review import load_signer_details, record_finding
from signenrol.services.settings import change_settings
from signenrol.services.signer_index import load_signer_index
from signenrol.services.signers import find_signer
from signenrol.services.verification import NextStep, begin_verification
from tests.stores import (
    PASSPHRASE,
    PASSPORT_CHECK,
    capture_all_samples,
    create_reviewer_session,
    enrol_synthetic_signer,
    get_synthetic_signer,
    submit_rejected_probes,
)


def get_statuses(preview):
    return [entry.status for entry in preview.entries]


def test_findings_are_imported_back_to_the_kiosk(session, other_session, signer, transfer_bundle):
    assert get_statuses(transfer_bundle(session, other_session)) == [ImportStatus.NEW]
    assert get_statuses(transfer_bundle(session, other_session)) == [ImportStatus.UNCHANGED]
    record_finding(other_session, signer.id, ReviewVerdict.RE_ENROL)
    assert get_statuses(transfer_bundle(other_session, session)) == [ImportStatus.UPDATED]
    assert find_signer(session, signer.customer_reference).review_state is ReviewState.RE_ENROL


def test_erasure_is_previewed_propagated_and_not_reverted(
    session, other_session, signer, transfer_bundle
):
    transfer_bundle(session, other_session)
    erase_signer(session, signer.id)
    assert get_statuses(transfer_bundle(other_session, session)) == [ImportStatus.TOMBSTONED]
    assert transfer_bundle(session, other_session).erased_signers == (signer,)
    assert len(load_signer_index(session)) == len(load_signer_index(other_session)) == 0


def test_conflict_blocks_verification_until_resolved(
    session, other_session, signer, transfer_bundle
):
    duplicate = enrol_synthetic_signer(other_session, 2, signer.customer_reference)
    verification = begin_verification(session, signer.id)
    assert get_statuses(transfer_bundle(other_session, session)) == [ImportStatus.CONFLICT]
    probe = get_synthetic_signer(2).generate_genuine(10)
    for blocked_call in (
        lambda: verification.verify_probe(probe, CaptureSource.PEN),
        lambda: verify_file(session, signer.customer_reference, probe),
        lambda: begin_re_enrolment(session, signer.id, PASSPORT_CHECK),
    ):
        with pytest.raises(ConflictError):
            blocked_call()
    assert verification.retry_state.next_step is NextStep.CONFLICT
    assert verification.record_id_check(PASSPORT_CHECK).confirmed

    [conflict] = list_conflicts(session)
    assert [candidate.signer.id for candidate in conflict.candidates] == [signer.id, duplicate.id]
    resolve_conflict(session, conflict, conflict.candidates[1])
    with pytest.raises(SignenrolError, match="no conflict"):
        resolve_conflict(session, conflict, conflict.candidates[0])
    assert verify_file(session, signer.customer_reference, probe).attempt.accepted
    assert load_signer_details(session, signer.id).signer.retired
    with pytest.raises(ConflictError):
        verification.verify_probe(get_synthetic_signer(1).generate_genuine(10), CaptureSource.PEN)

    assert erase_signer(session, duplicate.id).signer_count == 2


def test_re_enrolment_at_both_kiosks_is_a_conflict_too(
    session, other_session, signer, transfer_bundle
):
    transfer_bundle(session, other_session)
    capture_all_samples(begin_re_enrolment(session, signer.id, PASSPORT_CHECK), 2).save()
    capture_all_samples(begin_re_enrolment(other_session, signer.id, PASSPORT_CHECK), 3).save()
    assert get_statuses(transfer_bundle(other_session, session)) == [ImportStatus.CONFLICT]
    [conflict] = list_conflicts(session)
    resolve_conflict(session, conflict, conflict.candidates[1])
    transfer_bundle(session, other_session)
    for kiosk_session in (session, other_session):
        assert list_conflicts(kiosk_session) == []
        assert load_signer_details(kiosk_session, signer.id).template.samples == tuple(
            get_synthetic_signer(3).generate_samples()
        )


def test_conflict_allows_only_an_id_check(session, other_session, signer, transfer_bundle):
    enrol_synthetic_signer(other_session, 2, signer.customer_reference)
    transfer_bundle(other_session, session)
    verification = begin_verification(session, signer.id)
    assert get_next_actions(verification).actions == (OperatorAction.CHECK_ID,)
    confirmed = get_next_actions(verification, id_check=PASSPORT_CHECK)
    assert confirmed.actions == (OperatorAction.NEXT_CUSTOMER,)


def test_a_reviewer_imports_no_erasure_and_lifts_no_lock(
    session, other_session, signer, transfer_bundle
):
    reviewer = create_reviewer_session(other_session)
    submit_rejected_probes(session, signer, 5)
    assert not transfer_bundle(session, reviewer).needs_confirmation
    for change_signer in (unlock_signer, erase_signer):
        change_signer(session, signer.id)
        with pytest.raises(PermissionDeniedError, match="Only a supervisor"):
            transfer_bundle(session, reviewer)
        assert find_signer(reviewer, signer.customer_reference).locked


def test_the_preview_names_each_change_and_a_stale_one_is_not_applied(
    session, other_session, signer, transfer_bundle, tmp_path
):
    submit_rejected_probes(session, signer, 5)
    harmless_preview = transfer_bundle(session, other_session)
    unlock_signer(session, signer.id)
    capture_all_samples(begin_re_enrolment(session, signer.id, PASSPORT_CHECK), 2).save()
    export_signers(session, None, tmp_path / "bundle", PASSPHRASE, replace=True)
    with pytest.raises(SignenrolError, match="changed since the preview"):
        apply_import(other_session, harmless_preview)
    preview = transfer_bundle(session, other_session)
    assert preview.needs_confirmation
    assert preview.entries[0].changes == (SignerChange.TEMPLATE_REPLACED, SignerChange.UNLOCKED)


def test_merged_rejections_lock_at_the_sites_own_limit(
    session, other_session, signer, transfer_bundle
):
    transfer_bundle(session, other_session)
    change_settings(session, lock_after=3)
    for kiosk_session in (session, other_session):
        submit_rejected_probes(kiosk_session, signer, 2)
    assert not transfer_bundle(other_session, session).needs_confirmation
    assert find_signer(session, signer.customer_reference).locked


def test_opposite_resolutions_at_two_kiosks_can_be_resolved_again(
    session, other_session, signer, transfer_bundle
):
    duplicate = enrol_synthetic_signer(other_session, 2, signer.customer_reference)
    transfer_bundle(other_session, session)
    transfer_bundle(session, other_session)
    for index, kiosk_session in enumerate((session, other_session)):
        [conflict] = list_conflicts(kiosk_session)
        resolve_conflict(kiosk_session, conflict, conflict.candidates[index])
    transfer_bundle(other_session, session)
    assert load_signer_index(session).count_rows(WorkList.CONFLICT) == 2
    [conflict] = list_conflicts(session)
    resolve_conflict(session, conflict, conflict.candidates[1])
    transfer_bundle(session, other_session)
    for kiosk_session in (session, other_session):
        assert list_conflicts(kiosk_session) == []
        assert find_signer(kiosk_session, signer.customer_reference).id == duplicate.id


def test_a_restore_keeps_the_enrolment_that_won_a_later_conflict(
    session, other_session, signer, transfer_bundle, tmp_path
):
    create_backup(session, tmp_path / "backup")
    enrol_synthetic_signer(other_session, 2, signer.customer_reference)
    transfer_bundle(other_session, session)
    [conflict] = list_conflicts(session)
    resolve_conflict(session, conflict, conflict.candidates[1])
    restore_store(session.location, tmp_path / "backup", None, session)
    with sign_in(session.location, PASSPHRASE) as restored:
        probe = get_synthetic_signer(2).generate_genuine(10)
        assert verify_file(restored, signer.customer_reference, probe).accepted
