import itertools
import random

import pytest

from signenrol.domain import errors
from signenrol.domain.history import has_conflict
from signenrol.domain.records import (
    Enrolment,
    EnrolmentRetirement,
    ReviewFinding,
    ReviewVerdict,
    Unlock,
)
from signenrol.store.backup import write_backup
from signenrol.store.bundle import export_bundle, import_bundle, preview_bundle
from signenrol.store.erasure import erase_by_customer_reference, erase_signer
from signenrol.store.integrity import check_integrity
from tests.store.factories import (
    add_attempt,
    add_enrolment,
    add_record,
    create_signature,
    create_test_store,
    enrol_signer,
    list_references,
    lock_signer,
    read_all_signers,
    read_tombstones,
)
from tests.store.tampering import corrupt_row, dump_tables, flip_bit

BUNDLE_PASSPHRASE = "bundle passphrase"


@pytest.fixture
def export_all(tmp_path):
    paths = (tmp_path / f"{n}.bundle" for n in itertools.count())

    def export_all(store):
        path = next(paths)
        export_bundle(
            store, path, [summary.id for summary in store.list_signers().signers], BUNDLE_PASSPHRASE
        )
        return path

    return export_all


def test_selected_signers_export_to_a_reviewer_and_findings_import_back(
    store, reviewer_store, export_all, tmp_path
):
    selected_id, _ = enrol_signer(store, "Chosen"), enrol_signer(store, "Not chosen")
    disputed_attempt = add_attempt(store, selected_id, accepted=False)
    export_bundle(store, tmp_path / "out", [selected_id], BUNDLE_PASSPHRASE)
    assert store.read_audit_trail(limit=1).entries[0].signer_id == selected_id

    preview = preview_bundle(reviewer_store, tmp_path / "out", BUNDLE_PASSPHRASE)
    assert [summary.customer_reference for summary in preview.added] == ["Chosen"]
    assert list_references(reviewer_store) == []
    assert import_bundle(reviewer_store, tmp_path / "out", BUNDLE_PASSPHRASE) == preview
    assert read_all_signers(reviewer_store) == {selected_id: read_all_signers(store)[selected_id]}
    assert check_integrity(reviewer_store).problems == []  # covers the attempt's calibration

    add_record(
        reviewer_store,
        selected_id,
        ReviewFinding(enrolment_id=disputed_attempt.template_id, verdict="re-enrol"),
    )
    add_attempt(store, selected_id, accepted=False)
    assert len(import_bundle(store, export_all(reviewer_store), BUNDLE_PASSPHRASE).updated) == 1
    history = store.read_history(selected_id)
    assert (history.verdict, history.consecutive_rejections) == (ReviewVerdict.RE_ENROL, 2)


def test_a_second_import_changes_no_row(store, location, reviewer_store, export_all):
    enrol_signer(reviewer_store, "A-1")
    enrol_signer(reviewer_store, "A-2")
    erase_by_customer_reference(reviewer_store, "A-2")
    bundle = export_all(reviewer_store)
    import_bundle(store, bundle, BUNDLE_PASSPHRASE)
    before = dump_tables(location)
    second_report = import_bundle(store, bundle, BUNDLE_PASSPHRASE)
    assert (
        second_report.added,
        second_report.updated,
        second_report.erased,
        len(second_report.unchanged),
    ) == ([], [], [], 1)
    assert dump_tables(location) == before


def test_every_order_of_import_gives_the_same_store(
    sqlite_store, reviewer_store, export_all, tmp_path
):
    shared_id, _ = enrol_signer(sqlite_store, "Shared"), enrol_signer(sqlite_store, "Erased")
    enrol_signer(sqlite_store, "Twice")
    first_bundle = export_all(sqlite_store)
    enrol_signer(reviewer_store, "Twice")
    import_bundle(reviewer_store, first_bundle, BUNDLE_PASSPHRASE)
    for store in (sqlite_store, reviewer_store):
        with store.update_signer(shared_id) as transaction:
            add_enrolment(transaction)
        erase_by_customer_reference(store, "Erased")
    lock_signer(sqlite_store, shared_id)
    add_attempt(reviewer_store, shared_id, accepted=True)
    results = []
    for n, order in enumerate(
        itertools.permutations([first_bundle, export_all(sqlite_store), export_all(reviewer_store)])
    ):
        store = create_test_store(tmp_path / f"{n}.db")
        for bundle in order:
            import_bundle(store, bundle, BUNDLE_PASSPHRASE)
        tombstones = [  # without the hash under each store's own key
            tombstone.model_dump(exclude={"reference_hash"}) for tombstone in read_tombstones(store)
        ]
        results.append((read_all_signers(store), sorted(store.list_signers().signers), tombstones))
    assert all(result == results[0] for result in results)
    assert list_references(store) == ["Shared", "Twice", "Twice"]
    assert all(summary.has_conflict for summary in store.list_signers().signers)
    assert store.read_history(shared_id).locked


def test_one_person_enrolled_at_two_kiosks_is_a_conflict_until_resolved(
    store, reviewer_store, export_all
):
    local_id, remote_id = (
        enrol_signer(store, "a-1", samples=[create_signature(1)]),
        enrol_signer(reviewer_store, "A-1", samples=[create_signature(2)]),
    )
    before, bundle = read_all_signers(store), export_all(reviewer_store)
    assert {s.id for s in preview_bundle(store, bundle, BUNDLE_PASSPHRASE).conflicts} == {
        local_id,
        remote_id,
    }
    import_bundle(store, bundle, BUNDLE_PASSPHRASE)
    assert read_all_signers(store) == before | read_all_signers(reviewer_store)
    assert has_conflict(store.find_by_customer_reference("A-1"))
    retired_enrolment = store.read_history(remote_id).get_active_records(Enrolment)[0]
    add_record(store, remote_id, EnrolmentRetirement(supersedes=(retired_enrolment.id,)))
    assert not import_bundle(store, bundle, BUNDLE_PASSPHRASE).conflicts
    assert [(s.has_conflict, s.retired) for s in store.list_signers().signers] == [(0, 0), (0, 1)]


def test_erasing_one_side_of_a_conflict_keeps_the_other(sqlite_store, reviewer_store, export_all):
    local_id, remote_id = enrol_signer(sqlite_store, "A-1"), enrol_signer(reviewer_store, "A-1")
    import_bundle(sqlite_store, export_all(reviewer_store), BUNDLE_PASSPHRASE)
    erase_signer(sqlite_store, local_id)
    assert not import_bundle(sqlite_store, export_all(reviewer_store), BUNDLE_PASSPHRASE).tombstoned
    assert [history.id for history in sqlite_store.find_by_customer_reference("A-1")] == [remote_id]


def test_an_old_unlock_does_not_lift_a_new_lock(sqlite_store, reviewer_store, export_all):
    signer_id = enrol_signer(sqlite_store, "A-1")
    lock_signer(sqlite_store, signer_id)
    import_bundle(reviewer_store, export_all(sqlite_store), BUNDLE_PASSPHRASE)
    add_record(sqlite_store, signer_id, Unlock())
    lock_signer(sqlite_store, signer_id)
    add_record(reviewer_store, signer_id, Unlock())
    import_bundle(sqlite_store, export_all(reviewer_store), BUNDLE_PASSPHRASE)
    assert sqlite_store.read_history(signer_id).locked


def test_old_bundles_do_not_restore_erased_signers_and_tombstones_propagate(
    store, reviewer_store, export_all
):
    enrol_signer(store, "A-1")
    enrol_signer(reviewer_store, "A-1")  # the same person, under another ID
    import_bundle(reviewer_store, export_all(store), BUNDLE_PASSPHRASE)
    old_bundle = export_all(reviewer_store)
    erase_by_customer_reference(store, "A-1")
    assert len(import_bundle(store, old_bundle, BUNDLE_PASSPHRASE).tombstoned) == 2
    assert list_references(store) == []
    assert len(preview_bundle(reviewer_store, export_all(store), BUNDLE_PASSPHRASE).erased) == 1
    import_bundle(reviewer_store, export_all(store), BUNDLE_PASSPHRASE)
    erase_by_customer_reference(reviewer_store, "A-1")
    enrol_signer(reviewer_store, "A-1")  # they have become a customer again
    import_bundle(store, export_all(reviewer_store), BUNDLE_PASSPHRASE)
    assert list_references(store) == ["A-1"]


def test_a_truncated_or_altered_bundle_changes_nothing(
    sqlite_store, store_path, reviewer_store, export_all
):
    for n in range(3):
        enrol_signer(reviewer_store, f"A-{n}")
    bundle = export_all(reviewer_store)
    intact_content, before = bundle.read_bytes(), store_path.read_bytes()
    offsets = [*range(0, 420, 7), *random.Random(0).sample(range(len(intact_content)), 30)]
    last_frame_bytes = 32
    for content in (
        *(flip_bit(intact_content, offset) for offset in offsets),
        *(intact_content[:offset] for offset in offsets[::4]),
        intact_content[:-last_frame_bytes],
        intact_content + b"\0",
    ):
        bundle.write_bytes(content)
        with pytest.raises(errors.InvalidArchiveError):
            import_bundle(sqlite_store, bundle, BUNDLE_PASSPHRASE)
    assert store_path.read_bytes() == before


def test_each_wrong_file_or_passphrase_has_its_own_message(sqlite_store, export_all, tmp_path):
    bundle, backup = export_all(sqlite_store), tmp_path / "backup"
    write_backup(sqlite_store, backup)
    newer_bundle = tmp_path / "newer"
    newer_bundle.write_bytes(bundle.read_bytes().replace(b"bundle 2", b"bundle 3", 1))
    for path, passphrase, expected_message in [
        (bundle, "wrong passphrase", "passphrase is wrong"),
        (backup, BUNDLE_PASSPHRASE, "a backup, not a bundle"),
        (newer_bundle, BUNDLE_PASSPHRASE, "newer"),
        (tmp_path / "absent", BUNDLE_PASSPHRASE, "Cannot read"),
    ]:
        with pytest.raises(errors.StoreError, match=expected_message):
            preview_bundle(sqlite_store, path, passphrase)


def test_a_corrupt_signer_is_not_exported_and_does_not_stop_an_import(
    sqlite_store, store_path, reviewer_store, export_all
):
    enrol_signer(reviewer_store, "A-1")
    import_bundle(sqlite_store, export_all(reviewer_store), BUNDLE_PASSPHRASE)
    corrupt_row(store_path, "inks")
    with pytest.raises(errors.CorruptRecordError):
        export_all(sqlite_store)
    corrupt_row(store_path, "histories")
    enrol_signer(reviewer_store, "A-2")
    report = import_bundle(sqlite_store, export_all(reviewer_store), BUNDLE_PASSPHRASE)
    assert [s.customer_reference for s in report.skipped + report.added] == ["A-1", "A-2"]
