"""Erasures and merged records are ordered by what they name, whatever the clocks said."""

from datetime import timedelta
from uuid import MAX as MAX_UUID
from uuid import UUID

import pytest

from signenrol.domain.merge_changes import SignerChange
from signenrol.domain.records import (
    ReviewFinding,
    ReviewVerdict,
    SignerLabel,
    TemplateChange,
    Tombstone,
    Unlock,
)
from signenrol.domain.values import get_utc_now
from signenrol.store import erasure
from signenrol.store.backup import write_backup
from signenrol.store.bundle import export_bundle, import_bundle, preview_bundle
from signenrol.store.integrity import check_integrity
from signenrol.store.opening import open_store
from signenrol.store.restore import restore_backup, restore_without_store
from signenrol.store.tombstones import apply_tombstone
from tests.store.factories import (
    ASSESSMENT,
    PASSPHRASE,
    MinimalCalibration,
    add_attempt,
    add_record,
    create_test_store,
    enrol_signer,
    list_references,
    read_tombstones,
)

DAY = timedelta(days=1)


@pytest.fixture
def send_bundle(tmp_path):
    """Export every signer of one store, import them into another, and return the report."""

    def send_bundle(source, target):
        signer_ids = [summary.id for summary in source.list_signers().signers]
        export_bundle(source, tmp_path / "bundle", signer_ids, PASSPHRASE)
        preview = preview_bundle(target, tmp_path / "bundle", PASSPHRASE)
        assert import_bundle(target, tmp_path / "bundle", PASSPHRASE) == preview
        return preview

    return send_bundle


def erase_as_first_release(store, signer_id):
    """Write a tombstone that has a keyed hash but no digest."""
    with store.open_transaction(write=True) as transaction:
        reference_hash = transaction.signers.get_row(signer_id).reference_hash
        tombstone = Tombstone(
            signer_id=signer_id, erased_at=get_utc_now(), reference_hash=reference_hash
        )
        apply_tombstone(transaction, tombstone)


@pytest.mark.parametrize("erase", [erasure.erase_signer, erase_as_first_release])
def test_a_re_enrolment_with_a_slow_clock_survives_a_restore(store, tmp_path, erase):
    erase(store, enrol_signer(store, "C"))
    write_backup(store, tmp_path / "backup")
    enrol_signer(store, "C", created_at=get_utc_now() - timedelta(seconds=90))
    with open_store(restore_backup(store, tmp_path / "backup").snapshot_path, PASSPHRASE) as copy:
        assert list_references(copy) == ["C"]


def test_an_erasure_with_a_slow_clock_blocks_an_older_enrolment(
    store, reviewer_store, send_bundle, monkeypatch
):
    enrol_signer(reviewer_store, "C")
    enrol_signer(store, "C")
    monkeypatch.setattr(erasure, "get_utc_now", lambda: get_utc_now() - DAY)
    erasure.erase_by_customer_reference(store, "C")
    assert len(send_bundle(reviewer_store, store).tombstoned) == 1
    assert list_references(store) == []


def test_an_enrolment_made_after_learning_of_an_erasure_is_imported(
    store, reviewer_store, send_bundle
):
    erasure.erase_signer(store, enrol_signer(store, "C"))
    send_bundle(store, reviewer_store)
    assert reviewer_store.was_erased("c")  # although it never held the signer
    enrol_signer(reviewer_store, "C", created_at=get_utc_now() - DAY)
    assert len(send_bundle(reviewer_store, store).added) == 1


def test_a_first_release_tombstone_keeps_its_effect(store, reviewer_store, send_bundle):
    for customer_reference, age in (("Older", DAY), ("Newer", -DAY)):
        enrol_signer(reviewer_store, customer_reference, created_at=get_utc_now() - age)
        erase_as_first_release(store, enrol_signer(store, customer_reference))
    send_bundle(reviewer_store, store)
    assert list_references(store) == ["Newer"]


@pytest.mark.parametrize("erase", [erasure.erase_signer, erase_as_first_release])
def test_an_erased_reference_is_known_after_a_bundle_and_after_each_move(
    store, reviewer_store, send_bundle, tmp_path, erase
):
    signer_id = enrol_signer(reviewer_store, "C")
    with create_test_store(tmp_path / "other.db") as other_store:
        send_bundle(reviewer_store, other_store)
        erase(reviewer_store, signer_id)
        send_bundle(reviewer_store, other_store)
        assert other_store.was_erased("C")
    for source, target in ((reviewer_store, store), (store, create_test_store(tmp_path / "2.db"))):
        write_backup(source, backup_path := tmp_path / f"{id(source)}.backup")
        restore_backup(target, backup_path, PASSPHRASE)
        with open_store(target.encrypted_database.database.location, PASSPHRASE) as restored:
            assert (restored.was_erased("C"), restored.was_erased("D")) == (True, False)
            assert check_integrity(restored).problems == []


def test_a_removal_does_not_travel_and_blocks_no_import(store, reviewer_store, send_bundle):
    signer_id = enrol_signer(reviewer_store, "C")
    send_bundle(reviewer_store, store)
    erasure.remove_signers(store, [signer_id])
    assert (list_references(store), store.was_erased("C")) == ([], False)
    assert check_integrity(store).problems == []
    assert send_bundle(store, reviewer_store).erased == []
    assert len(send_bundle(reviewer_store, store).added) == 1
    assert check_integrity(store).problems == []
    erasure.remove_signers(store, [signer_id])
    erasure.erase_signer(reviewer_store, signer_id)
    send_bundle(reviewer_store, store)
    assert store.was_erased("C")


def test_recovering_a_corrupt_file_does_not_turn_a_removal_into_an_erasure(
    sqlite_store, store_path, tmp_path
):
    erasure.remove_signers(sqlite_store, [enrol_signer(sqlite_store, "C")])
    write_backup(sqlite_store, tmp_path / "backup")
    store_path.write_bytes(bytes(200) + store_path.read_bytes()[200:])
    restore_without_store(store_path, tmp_path / "backup", PASSPHRASE)
    assert read_tombstones(open_store(store_path, PASSPHRASE)) == []


def test_merged_rejections_lock_the_signer_despite_an_acceptance_from_a_fast_clock(
    store, reviewer_store, send_bundle
):
    signer_id = enrol_signer(store, "C")
    send_bundle(store, reviewer_store)
    add_attempt(reviewer_store, signer_id, accepted=True, created_at=get_utc_now() + DAY)
    for kiosk_store in (store, store, store, reviewer_store, reviewer_store):
        add_attempt(kiosk_store, signer_id, accepted=False)
    assert send_bundle(reviewer_store, store).changes == {signer_id: (SignerChange.LOCKED,)}
    assert store.read_history(signer_id).consecutive_rejections == 5
    add_record(store, signer_id, Unlock(created_at=get_utc_now() - DAY))
    send_bundle(store, reviewer_store)
    history = reviewer_store.read_history(signer_id)
    assert (history.locked, history.consecutive_rejections) == (False, 0)


@pytest.mark.parametrize("clock_offset", [DAY, -DAY])
def test_concurrent_labels_and_verdicts_merge_the_same_way_under_any_clock(
    sqlite_store, reviewer_store, send_bundle, clock_offset
):
    signer_id = enrol_signer(sqlite_store, "C", created_at=get_utc_now() - 2 * DAY)
    send_bundle(sqlite_store, reviewer_store)
    enrolment_id = sqlite_store.read_history(signer_id).active_template.id
    for store, number, verdict, created_at in (
        (sqlite_store, 1, ReviewVerdict.APPROVED, get_utc_now() + clock_offset),
        (reviewer_store, 2, ReviewVerdict.RE_ENROL, get_utc_now()),
    ):
        label = SignerLabel(
            id=f"{number:032}", customer_reference="C", name=f"Name {number}", created_at=created_at
        )
        add_record(store, signer_id, label)
        finding = ReviewFinding(enrolment_id=enrolment_id, verdict=verdict, created_at=created_at)
        add_record(store, signer_id, finding)
    send_bundle(reviewer_store, sqlite_store)
    history = sqlite_store.read_history(signer_id)
    assert (history.name, history.verdict) == ("Name 2", ReviewVerdict.RE_ENROL)


def test_a_restore_keeps_a_calibration_that_was_installed_later(store, location, tmp_path):
    write_backup(store, tmp_path / "backup")
    store.install_calibration(MinimalCalibration())
    installations = store.read_site().installations
    assert restore_backup(store, tmp_path / "backup").has_kept_settings
    with open_store(location, PASSPHRASE) as restored:
        assert restored.read_site().installations == installations
        assert check_integrity(restored).problems == []


@pytest.mark.parametrize("reviewer_record_id", [UUID(int=0), MAX_UUID])
def test_quality_recomputed_elsewhere_does_not_bring_back_an_undone_adaptation(
    sqlite_store, reviewer_store, send_bundle, reviewer_record_id
):
    signer_id = enrol_signer(sqlite_store, "C")
    probe_ids = (add_attempt(sqlite_store, signer_id, accepted=True).signature_id,)
    enrolment_id = sqlite_store.read_history(signer_id).active_template.id

    def change_template(store, reason, sample_ids, **fields):
        change = TemplateChange(
            reason=reason,
            enrolment_id=enrolment_id,
            adaptation_sample_ids=sample_ids,
            assessment=ASSESSMENT,
            **fields,
        )
        add_record(store, signer_id, change)

    change_template(sqlite_store, "taken-in", probe_ids)
    send_bundle(sqlite_store, reviewer_store)
    change_template(sqlite_store, "undone", ())
    change_template(sqlite_store, "rebuilt", ())
    change_template(
        reviewer_store, "rebuilt", probe_ids, id=reviewer_record_id, created_at=get_utc_now() + DAY
    )
    send_bundle(reviewer_store, sqlite_store)
    assert sqlite_store.read_history(signer_id).active_template.adaptation_sample_ids == ()
