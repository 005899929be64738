"""Every released format must keep opening. A new format version fails here until it is frozen."""

import shutil
from typing import get_args

import pytest

from signenrol.domain.records import AnyRecord, Attempt, Enrolment, IdCheck, ReviewVerdict
from signenrol.store.archive_format import ARCHIVE_VERSION
from signenrol.store.bundle import import_bundle
from signenrol.store.integrity import check_integrity
from signenrol.store.opening import open_store
from signenrol.store.restore import restore_without_store
from signenrol.store.schema import REVISION
from tests.store.factories import PASSPHRASE, SUPERVISOR_NAME, add_attempt, read_tombstones
from tests.store.freeze import FROZEN_DIRECTORY, KIOSK_NAME, PURPOSE, SAMPLE, SIGNER_NAME
from tests.store.frozen_attachments import assert_attachments_intact

ARCHIVE_VERSIONS = range(1, ARCHIVE_VERSION + 1)


def assert_signers_intact(store, format_version, removal_count=0):
    active, retired = (store.read_history(summary.id) for summary in store.list_signers().signers)
    assert store.find_by_customer_reference("a-1") == [active]
    assert (active.name, active.verdict, active.locked) == (
        SIGNER_NAME,
        ReviewVerdict.APPROVED,
        False,
    )
    assert (
        store.read_signatures(
            active.id,
            active.active_template.sample_ids + active.active_template.adaptation_sample_ids,
        )
        == [SAMPLE] * 2
    )
    assert (retired.customer_reference, retired.retired, retired.locked) == ("A-2", True, True)
    erasure, *removals = read_tombstones(store)
    assert [removal.is_removal for removal in removals] == [True] * removal_count
    if format_version > 1:
        attempt, [id_check] = active.get_records(Attempt)[-1], active.get_records(IdCheck)
        assert (attempt.purpose, id_check.purpose) == (PURPOSE, PURPOSE)
        assert attempt.audit_number > 0
        assert {record.kiosk_name for record in active.records} == {KIOSK_NAME}
        assert retired.get_records(Enrolment)[0].erased_signer_ids == (erasure.signer_id,)
    add_attempt(store, active.id, accepted=True)
    assert check_integrity(store).problems == []
    return {type(record) for record in active.records + retired.records}


def assert_calibration_readable(store, format_version):
    [installation] = store.read_site().installations
    calibration = store.read_calibration(installation.calibration_id)
    assert calibration.source.writer_count == {1: 40, 2: 96}[format_version]


def assert_site_intact(store, format_version):
    if format_version > 1:
        assert store.read_site().find_account("Test reviewer").role == "reviewer"
        assert_attachments_intact(store, SAMPLE)
    else:
        assert store.read_attachments("note") == []


@pytest.mark.parametrize("revision", range(1, int(REVISION) + 1))
def test_a_frozen_store_opens(revision, tmp_path):
    file = shutil.copy(FROZEN_DIRECTORY / f"{revision:04}.store", tmp_path)
    with open_store(file, PASSPHRASE, SUPERVISOR_NAME) as store:
        removal_count = int(revision > 1)  # a restore or an export omits removals
        record_types = assert_signers_intact(store, revision, removal_count)
        assert_calibration_readable(store, revision)
        assert_site_intact(store, revision)
    if revision == int(REVISION):
        assert record_types == set(get_args(get_args(AnyRecord)[0]))


@pytest.mark.parametrize("version", ARCHIVE_VERSIONS)
def test_a_frozen_backup_restores(version, location):
    restore_without_store(location, FROZEN_DIRECTORY / f"{version}.backup", PASSPHRASE)
    with open_store(location, PASSPHRASE, SUPERVISOR_NAME) as store:
        assert_signers_intact(store, version)
        assert_calibration_readable(store, version)
        assert_site_intact(store, version)


@pytest.mark.parametrize("version", ARCHIVE_VERSIONS)
def test_a_frozen_bundle_imports(version, sqlite_store):
    import_bundle(sqlite_store, FROZEN_DIRECTORY / f"{version}.bundle", PASSPHRASE)
    assert_signers_intact(sqlite_store, version)
