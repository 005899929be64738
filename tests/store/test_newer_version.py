"""A value that a newer version stored raises NewerVersionError, and is never taken for damage."""

from unittest.mock import patch

import pytest

from signenrol.domain.audit import AuditEntry
from signenrol.domain.errors import NewerVersionError
from signenrol.domain.history import SignerHistory
from signenrol.domain.records import Tombstone
from signenrol.services.session import Session
from signenrol.services.settings import Settings, get_settings
from signenrol.store.archive_format import ArchiveHeader
from signenrol.store.bundle import export_bundle, import_bundle
from signenrol.store.erasure import erase_by_customer_reference
from signenrol.store.keyring import Keyring
from signenrol.store.opening import open_store
from signenrol.verifier.calibration import Calibration, load_default_calibration
from signenrol.verifier.constants import ALGORITHM_VERSION
from tests.store.factories import ASSESSMENT, PASSPHRASE, create_test_store, enrol_signer


def write_unknown_field(model):
    """Return a context in which `model` serialises with a field that this version lacks."""
    dump_json = model.model_dump_json

    def dump_with_unknown_field(value, **options):
        return dump_json(value, **options).replace("{", '{"unknown_field":1,', 1)

    return patch.object(model, "model_dump_json", dump_with_unknown_field)


def expect_newer_version_error(subject):
    return pytest.raises(NewerVersionError, match=f"{subject} was written by a newer version")


def test_newer_settings(sqlite_store):
    with write_unknown_field(Settings):
        sqlite_store.write_setting(Settings(), None)
    with expect_newer_version_error("A setting"):
        get_settings(Session.from_store(sqlite_store))


def test_newer_calibration(sqlite_store):
    with write_unknown_field(Calibration):
        sqlite_store.install_calibration(load_default_calibration())
    with expect_newer_version_error("The calibration"):
        sqlite_store.read_calibration(sqlite_store.read_site().installations[0].calibration_id)


def test_newer_audit_entry(sqlite_store):
    with write_unknown_field(AuditEntry):
        enrol_signer(sqlite_store, "A-1")
    with expect_newer_version_error("Audit entry 2"):
        sqlite_store.read_audit_trail()


def test_newer_history(sqlite_store):
    with write_unknown_field(SignerHistory):
        signer_id = enrol_signer(sqlite_store, "A-1")
    with expect_newer_version_error("history"):
        sqlite_store.read_history(signer_id)


def test_newer_erasure(sqlite_store):
    enrol_signer(sqlite_store, "A-1")
    with write_unknown_field(Tombstone):
        erase_by_customer_reference(sqlite_store, "A-1")
    with expect_newer_version_error("An erasure record"):
        sqlite_store.list_signers()


def test_newer_quality():
    assessment = ASSESSMENT.model_copy(update={"algorithm_version": ALGORITHM_VERSION})
    with expect_newer_version_error("quality"):
        _ = assessment.quality


def test_newer_keyring(store_path):
    with write_unknown_field(Keyring):
        create_test_store(store_path).close()
    with expect_newer_version_error("The store"):
        open_store(store_path, PASSPHRASE)


@pytest.mark.parametrize("model", [ArchiveHeader, SignerHistory, Tombstone])
def test_newer_bundle(sqlite_store, reviewer_store, tmp_path, model):
    signer_id = enrol_signer(sqlite_store, "A-1")
    enrol_signer(sqlite_store, "A-2")
    erase_by_customer_reference(sqlite_store, "A-2")
    # The writer reads its file back, which a newer version could do and this one cannot.
    with write_unknown_field(model), patch.object(model, "model_validate_json") as validate:
        validate.side_effect = lambda content: model.__pydantic_validator__.validate_json(
            content, extra="ignore"
        )
        export_bundle(sqlite_store, tmp_path / "bundle", [signer_id], PASSPHRASE)
    with expect_newer_version_error("The bundle"):
        import_bundle(reviewer_store, tmp_path / "bundle", PASSPHRASE)
