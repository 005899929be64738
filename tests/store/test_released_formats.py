"""What release f484bc3 stored reads back with the same values, whatever the Python names are."""

import json
import shutil
from datetime import date
from pathlib import Path

import pytest

from signenrol.domain.audit import AuditAction
from signenrol.domain.enums import AdviceResponse, IdDocument
from signenrol.domain.records import Attempt, ReviewVerdict, TemplateChangeReason
from signenrol.domain.summary import SignerSummary
from signenrol.matching.modes import ComparisonMode
from signenrol.quality.model import Advice, EntropyCategory, Quality
from signenrol.services.accounts import list_accounts
from signenrol.services.calibration import get_active_calibration
from signenrol.services.exchange import apply_import, preview_import
from signenrol.services.login import get_default_location, recover_account, sign_in
from signenrol.services.maintenance import check_store, restore_store
from signenrol.services.privacy import erase_by_customer_reference
from signenrol.services.review import load_report_data, load_signer_details
from signenrol.services.settings import get_consent_history, get_settings
from signenrol.services.signers import find_signer
from signenrol.store.location import get_snapshot_directory
from signenrol.store.signer_row import EncryptedSignerRow
from signenrol.verifier.calibration import load_default_calibration
from signenrol.verifier.constants import SecurityLevel
from signenrol.verifier.rejection import RejectionCause
from tests.released_data import (
    RELEASED_DIRECTORY,
    RELEASED_PASSPHRASE,
    RELEASED_RECOVERY_CODE,
    RELEASED_SUPERVISOR,
    copy_released_store,
    read_released_json,
    restrict_to_keys,
)
from tests.stores import create_session


def open_released_data(source, directory):
    """Return a supervisor's session on the frozen "store", "backup" or "bundle"."""
    if source == "bundle":
        session = create_session(directory)
        bundle_path = RELEASED_DIRECTORY / "1.bundle"
        apply_import(session, preview_import(session, bundle_path, RELEASED_PASSPHRASE))
        return session
    if source == "backup":
        restore_store(
            str(directory / "store.db"), RELEASED_DIRECTORY / "1.backup", RELEASED_PASSPHRASE
        )
    else:
        copy_released_store(directory)
    return sign_in(str(directory / "store.db"), RELEASED_PASSPHRASE, RELEASED_SUPERVISOR)


@pytest.fixture(scope="module", params=["store", "backup"])
def site_session(request, tmp_path_factory):
    with open_released_data(request.param, tmp_path_factory.mktemp("site")) as session:
        yield session


@pytest.fixture(scope="module", params=["store", "backup", "bundle"])
def signers_session(request, tmp_path_factory):
    with open_released_data(request.param, tmp_path_factory.mktemp("signers")) as session:
        yield session


def test_settings_keep_their_values(site_session):
    expected = {
        "level": "strict",
        "id_check_after": 2,
        "lock_after": 4,
        "signer_idle_s": 120,
        "signer_warning_s": 30,
        "lock_idle_s": 600,
        "retention_years": 7,
        "old_template_years": 3,
        "backup_reminder_days": 14,
    }
    assert restrict_to_keys(get_settings(site_session).editable_values, expected) == expected


def test_consent_history_keeps_both_versions(site_session):
    default, edited = get_consent_history(site_session)
    assert (default.consent.version, default.created_by) == (1, None)
    assert (edited.consent.version, edited.created_by) == (2, "Test supervisor")
    assert edited.consent.texts == {"en": "Edited test consent.", "fr": "Consentement d’essai."}


def test_accounts_keep_their_roles_and_passphrases(site_session):
    assert [(account.name, account.role) for account in list_accounts(site_session)] == [
        ("Test supervisor", "supervisor"),
        ("Test operator", "operator"),
    ]
    assert not site_session.authenticate_account(
        "Test operator", "operator passphrase"
    ).is_supervisor


def test_recovery_code_opens_the_store(tmp_path):
    location = copy_released_store(tmp_path)
    new_passphrase = "plinth gazebo walrus 47 quartz"
    with recover_account(location, RELEASED_RECOVERY_CODE, None, new_passphrase)[0] as session:
        assert session.account.name == "Test supervisor"


def test_site_calibration_stays_readable_and_keeps_only_its_prototypes_active(site_session):
    installation = site_session.store.read_site().installations[-1]
    calibration = site_session.store.read_calibration(installation.calibration_id)
    prototypes, source = calibration.prototypes, calibration.source
    assert installation.installed_by.name == "Test supervisor"
    active = get_active_calibration(site_session).calibration
    assert (active.prototypes, active.rule) == (prototypes, load_default_calibration().rule)
    assert (prototypes.low, prototypes.medium, prototypes.high) == pytest.approx(
        (5.711898, 8.964493, 12.938337)
    )
    assert (source.name, source.fitted_on) == ("Synthetic corpus", date(2027, 1, 8))
    assert (source.writer_count, source.genuine_count, source.forgery_count) == (20, 200, 0)
    error_rates = calibration.rule.get_error_rates(SecurityLevel.STRICT)
    assert (error_rates.false_accept_rate, error_rates.false_reject_rate) == (0.00875, 0.0925)


def test_audit_log_keeps_its_entries(site_session):
    # The last entry records the backup, so the backup does not contain it.
    _, *newest_first = read_released_json("output.json")["audit"]
    entries = site_session.store.read_audit_trail().entries[:49]
    assert [(entry.number, entry.action, entry.detail) for entry in entries] == [
        (line["number"], line["action"], line["detail"]) for line in reversed(newest_first)
    ]


def test_erased_reference_stays_erased(site_session):
    assert site_session.store.was_erased("ERASED-1")
    assert site_session.store.find_by_customer_reference("ERASED-1") == []


def test_integrity_check_passes(signers_session):
    report = check_store(signers_session)
    assert (report.signer_count, report.signature_count, report.problems) == (5, 48, [])


def test_histories_keep_their_names_and_records(signers_session):
    store = signers_session.store
    histories = [store.read_history(summary.id) for summary in store.list_signers().signers]
    lockout = "attempt attempt attempt attempt lock"
    assert [
        (
            history.customer_reference,
            history.name,
            " ".join(record.kind for record in history.records),
        )
        for history in histories
    ] == [
        (
            "PEN-1",
            "Synthetic Ünïcödé",
            "label enrolment attempt id-check template attempt attempt finding",
        ),
        ("LOCKED-1", "Synthetic locked", f"label enrolment {lockout} unlock {lockout}"),
        ("FILE-1", "Synthetic file", "label id-check enrolment attempt"),
        ("TWICE-1", "Synthetic here", "label enrolment set-aside"),
        ("TWICE-1", "Synthetic elsewhere", "label enrolment"),
    ]
    assert [history.locked for history in histories] == [False, True, False, False, False]
    assert find_signer(signers_session, "twice-1").name == "Synthetic elsewhere"


def test_records_serialise_with_the_released_keys_and_values(signers_session):
    [history] = signers_session.store.find_by_customer_reference("PEN-1")
    expected = read_released_json("output.json")["records"]
    assert restrict_to_keys(json.loads(history.to_bytes()), expected) == expected


def test_stored_summaries_agree_with_their_histories(signers_session):
    store = signers_session.store
    summaries = store.list_signers().signers
    assert summaries == [
        SignerSummary.from_history(store.read_history(summary.id)) for summary in summaries
    ]
    assert [
        (
            summary.sample_count,
            summary.adaptation_sample_count,
            summary.attempt_count,
            summary.total_rejections,
            summary.consecutive_rejections,
        )
        for summary in summaries[:3]
    ] == [(10, 1, 3, 1, 1), (10, 0, 8, 8, 4), (6, 0, 0, 0, 0)]


def test_stored_summaries_decode_without_falling_back_to_the_history(tmp_path, monkeypatch):
    with open_released_data("store", tmp_path) as session:
        monkeypatch.delattr(EncryptedSignerRow, "read_history")
        assert len(session.store.list_signers().signers) == 5


def test_quality_keeps_its_values(signers_session):
    [history] = signers_session.store.find_by_customer_reference("PEN-1")
    quality = Quality.model_validate_json(history.active_template.assessment.quality_json)
    assert (quality.category, quality.effective_category, quality.provisional) == (
        "low",
        "high",
        False,
    )
    assert quality.advice == ("at-risk", "write-more")
    assert (quality.entropy, quality.complexity, quality.variability) == pytest.approx(
        (5.476570, 18.204655, 0.3919852)
    )
    assert (quality.duration, quality.sample_entropies[9]) == pytest.approx((1.624, 4.760441))


def test_signatures_keep_every_column(signers_session):
    signer_id = find_signer(signers_session, "PEN-1").id
    signature = load_signer_details(signers_session, signer_id).template.samples[0]
    assert len(signature) == 165
    assert (signature.x[3], signature.y[3], signature.t[3]) == (50.0, 47.5, 0.03)
    assert (signature.stroke[3], signature.pressure[3], signature.stamps[3]) == (0, 0.534, 1030)
    assert (signature.tilt_x[3], signature.tilt_y[3]) == (18, 11)
    assert signature.area == (0, 0, 640, 320)
    assert signature.device == "Test pen, screen 800x800@1, desktop 800x800, box 640x320"
    assert signature.details["box"] == "640x320"


def test_disputed_attempts_keep_their_recorded_scores_and_verify_alike(signers_session):
    [history] = signers_session.store.find_by_customer_reference("PEN-1")
    disputes = [
        load_report_data(signers_session, history.id, attempt.id).dispute
        for attempt in history.get_records(Attempt)
    ]
    assert [(dispute.result.mode, dispute.result.cause) for dispute in disputes] == [
        ("same-device", None),
        ("same-device", None),
        ("same-device", "speed"),
    ]
    scores = [dispute.attempt.score for dispute in disputes]
    assert scores == pytest.approx([9.5841, 12.3895, 114.8147], abs=0.01)


@pytest.mark.parametrize(
    ("enum_type", "stored_values"),
    [
        (
            AuditAction,
            "created signed-in sign-in-refused account-changed recovered settings-changed "
            "calibrated enrolled relabelled template-changed verified compared id-checked overrode "
            "locked unlocked viewed reviewed set-aside exported imported erased backed-up restored",
        ),
        (Advice, "well-suited at-risk sign-fluently write-more sign-alike"),
        (EntropyCategory, "low medium high"),
        (RejectionCause, "shape rhythm speed pressure strokes replay"),
        (TemplateChangeReason, "taken-in undone rebuilt"),
        (AdviceResponse, "none-needed kept-signature accepted-risk not-asked"),
        (IdDocument, "passport identity-card driving-licence other"),
        (
            ComparisonMode,
            "same-device same-device-no-tilt unknown-device same-device-no-pressure "
            "unknown-device-no-pressure",
        ),
        (SecurityLevel, "relaxed standard strict"),
        (ReviewVerdict, "approved re-enrol note"),
    ],
)
def test_stored_enum_values_still_exist(enum_type, stored_values):
    assert set(stored_values.split()) <= set(enum_type)


def test_saved_store_location_is_the_default(tmp_path):
    config_directory = tmp_path / "xdg_config_home" / "signenrol"
    assert Path(get_default_location()) == tmp_path / "xdg_data_home" / "signenrol" / "store.db"
    config_directory.mkdir(parents=True)
    (config_directory / "store-location").write_text("/srv/kiosk/branch.db")
    assert get_default_location() == "/srv/kiosk/branch.db"


def test_erasure_finds_the_released_snapshot_directory(tmp_path):
    snapshot_path = tmp_path / "store.db.replaced" / "2027-01-08-124100-0a1b2c.db"
    snapshot_path.parent.mkdir()
    shutil.copy(RELEASED_DIRECTORY / "0001.store", snapshot_path)
    with open_released_data("store", tmp_path) as session:
        assert erase_by_customer_reference(session, "PEN-1").snapshot_paths == [snapshot_path]
    server_directory = get_snapshot_directory("postgresql://kiosk@db.example/signatures")
    assert server_directory.name == "server-0316e180931892ae.replaced"
