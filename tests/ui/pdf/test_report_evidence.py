"""What a report states about the identity of an attempt and the history of its signer."""

from importlib.metadata import version

import pytest

from signenrol.domain.audit import AuditAction
from signenrol.domain.enums import CaptureSource
from signenrol.domain.records import Attempt
from signenrol.services.audit import read_audit_rows
from signenrol.services.enrolment import begin_enrolment
from signenrol.services.exchange import (
    apply_import,
    export_signers,
    get_conflict,
    preview_import,
    resolve_conflict,
)
from signenrol.services.login import sign_in
from signenrol.services.review import find_audit_number
from signenrol.services.signer_changes import mark_fraud, rename_signer
from signenrol.services.signers import find_signer
from signenrol.services.verification import begin_verification
from signenrol.signature.hashing import compute_signature_hash
from signenrol.ui.review.history_pane import HistoryPane
from signenrol.ui.review.signature_items import load_signer
from tests.released_data import RELEASED_PASSPHRASE, RELEASED_SUPERVISOR, copy_released_store
from tests.stores import (
    create_session,
    enrol_synthetic_signer,
    get_synthetic_signer,
    write_sample_files,
)
from tests.ui.helpers import get_visible_text
from tests.ui.pdf.poppler import render_report_text

BUNDLE_PASSPHRASE = "only for this test's bundle"


def copy_signers(source, target, directory):
    bundle_path = directory / "signers.signenrol-bundle"
    export_signers(source, None, bundle_path, BUNDLE_PASSPHRASE)
    apply_import(target, preview_import(target, bundle_path, BUNDLE_PASSPHRASE))


def test_a_report_in_another_store_identifies_the_attempt(session, tmp_path):
    probe = get_synthetic_signer(1).generate_genuine(10)
    with create_session(tmp_path, "kiosk.db") as kiosk:
        signer = enrol_synthetic_signer(kiosk, 1)
        attempt = (
            begin_verification(kiosk, signer.id).verify_probe(probe, CaptureSource.PEN).attempt
        )
        [audit_row] = read_audit_rows(kiosk, action=AuditAction.VERIFIED)
        rename_signer(kiosk, signer.id, name="Renamed signer")
        mark_fraud(kiosk, signer.id, attempt.id, "Seen on camera", suspend=True)
        copy_signers(kiosk, session, tmp_path)
    text = render_report_text(session, signer.id, attempt.id, tmp_path)
    expected_texts = [
        "Earlier names T-1 · Test signer 1",
        "Status today Suspended",
        f"signenrol {version('signenrol')}",
        "Matches, and later marked as fraud",
        "Seen on camera",
        f"{attempt.created_at.astimezone():%H:%M:%S} UTC",
        f"Signature SHA-256 {compute_signature_hash(probe)}",
        f"Audit entry No. {audit_row.number} ",
        f"Duration (s) {probe.duration:.2f}",
        "Strokes of the signature in question",
        "Fraud (matches)",
    ]
    assert [expected for expected in expected_texts if expected not in text] == []


def test_the_audit_entry_of_a_released_attempt_is_found_in_its_own_store(session, tmp_path):
    (directory := tmp_path / "released").mkdir()
    with sign_in(copy_released_store(directory), RELEASED_PASSPHRASE, RELEASED_SUPERVISOR) as kiosk:
        signer_id = find_signer(kiosk, "PEN-1").id
        attempts = kiosk.store.read_history(signer_id).get_records(Attempt)
        numbers = [find_audit_number(kiosk, signer_id, attempt) for attempt in attempts]
        audit_rows = read_audit_rows(kiosk, signer_id=signer_id)[::-1]
    actions = (AuditAction.VERIFIED, AuditAction.COMPARED)
    assert len(numbers) > 1
    assert numbers == [row.number for row in audit_rows if row.action in actions]
    assert find_audit_number(session, signer_id, attempts[0]) is None


@pytest.fixture
def read_history_texts(session, show_widget, tmp_path):
    """Return a function that returns the texts of a signer's History pane and template report."""

    def read_history_texts(signer_id):
        pane = show_widget(HistoryPane())
        pane.show_signer(load_signer(session, signer_id))
        pane_text = get_visible_text(show_widget(pane)) + pane.timeline.toPlainText()
        return pane_text, render_report_text(session, signer_id, None, tmp_path)

    return read_history_texts


def test_history_shows_the_consent_note_and_both_sides_of_a_conflict(
    session, read_history_texts, tmp_path
):
    enrolment = begin_enrolment(session, "T-1", "Test signer")
    enrolment.record_external_consent("Form <b>7</b>")
    for path in write_sample_files(tmp_path / "samples", 1, 5):
        enrolment.add_file(path)
    retained_id = enrolment.save().id
    with create_session(tmp_path, "kiosk.db") as kiosk:
        retired_id = enrol_synthetic_signer(kiosk, 2, "T-1").id
        copy_signers(kiosk, session, tmp_path)
    conflict = get_conflict(session, "T-1")
    resolve_conflict(session, conflict, conflict.candidates[0])
    for text in read_history_texts(retained_id):
        assert "Form <b>7</b>" in text
        assert "Another enrolment with this reference was set aside." in text
    for text in read_history_texts(retired_id):
        assert "Conflict resolved" in text
        assert "This signer's enrolment of" in text
