import csv
import json
import sqlite3
import zipfile
from contextlib import closing
from dataclasses import replace
from datetime import timedelta
from pathlib import Path

import numpy as np
import pytest

from signenrol.domain.audit import AuditAction
from signenrol.domain.enums import CaptureSource
from signenrol.domain.values import get_utc_now
from signenrol.errors import SignenrolError
from signenrol.formats.reading import read
from signenrol.services import audit
from signenrol.services.audit import export_audit_trail, read_audit_rows
from signenrol.services.maintenance import create_backup, get_backup_status
from signenrol.services.personal_copy import export_personal_data
from signenrol.services.privacy import erase_signer
from signenrol.services.review import load_report_data, load_signer_details, log_report_export
from signenrol.services.verification import begin_verification
from tests.stores import (
    OPERATOR_NAME,
    PASSPORT_CHECK,
    SUPERVISOR_NAME,
    create_impostor_probe,
    enrol_synthetic_signer,
    get_synthetic_signer,
)


def test_audit_entries_hold_no_name_and_survive_erasure(session, operator, tmp_path):
    row = enrol_synthetic_signer(operator, 1, "SECRET-REF", "Secret label")
    verification = begin_verification(operator, row.id)
    verification.log_details_viewed(
        verification.verify_probe(create_impostor_probe(), CaptureSource.PEN), session
    )
    verification.record_id_check(PASSPORT_CHECK)
    load_signer_details(session, row.id)
    log_report_export(session, load_report_data(session, row.id))
    erase_signer(session, row.id)

    audit_rows = reversed(read_audit_rows(session, signer_id=row.id))
    assert [(audit_row.account, audit_row.action) for audit_row in audit_rows] == [
        (OPERATOR_NAME, AuditAction.ENROLLED),
        (OPERATOR_NAME, AuditAction.VERIFIED),
        (SUPERVISOR_NAME, AuditAction.VIEWED),
        (OPERATOR_NAME, AuditAction.OVERRODE),
        (SUPERVISOR_NAME, AuditAction.VIEWED),
        (SUPERVISOR_NAME, AuditAction.VIEWED),
        (SUPERVISOR_NAME, AuditAction.EXPORTED),
        (SUPERVISOR_NAME, AuditAction.ERASED),
    ]
    row_count = export_audit_trail(session, tmp_path / "audit.csv")
    text = (tmp_path / "audit.csv").read_text(encoding="utf-8-sig")
    rows = list(csv.DictReader(text.splitlines()))
    assert [int(row["number"]) for row in rows] == list(range(1, row_count + 1))
    assert rows[-1]["action"] == "exported"
    assert "secret" not in text.lower()


def test_audit_rows_are_paginated_and_include_missing_entries(session, monkeypatch):
    monkeypatch.setattr(audit, "_PAGE_SIZE", 3)
    for _ in range(8):
        session.store.log_action(AuditAction.VIEWED)
    assert [audit_row.number for audit_row in read_audit_rows(session, before=9, limit=5)] == [
        8,
        7,
        6,
        5,
        4,
    ]
    assert [
        audit_row.number for audit_row in read_audit_rows(session, action=AuditAction.CREATED)
    ] == [1]

    with closing(sqlite3.connect(session.location)) as database, database:
        database.execute("DELETE FROM audit WHERE number = 6")
    audit_rows = read_audit_rows(session)
    assert [audit_row.number for audit_row in audit_rows] == list(range(10, 0, -1))
    assert 6 in [audit_row.number for audit_row in audit_rows if audit_row.action is None]


def test_personal_data_export_uses_open_formats(session, signer, tmp_path):
    enrol_synthetic_signer(session, 2)
    export_personal_data(session, signer.id, tmp_path / "copy.zip")
    with zipfile.ZipFile(tmp_path / "copy.zip") as archive:
        archive.extractall(tmp_path / "copy")
    label, enrolment = json.loads((tmp_path / "copy/records.json").read_bytes())["records"]
    access_log = json.loads((tmp_path / "copy/access.json").read_bytes())

    assert label["name"] == signer.name
    assert [audit_row["action"] for audit_row in access_log] == ["exported", "enrolled"]
    assert len(list((tmp_path / "copy/signatures").iterdir())) == 20
    first_sample = read(tmp_path / f"copy/signatures/{enrolment['samples'][0]}.csv")
    np.testing.assert_allclose(first_sample.x, get_synthetic_signer(1).generate_genuine(0).x)


def test_exports_never_overwrite_the_store(session, signer):
    store_path = Path(session.location)
    for export in (
        export_audit_trail,
        create_backup,
        lambda s, path: export_personal_data(s, signer.id, path),
    ):
        with pytest.raises(SignenrolError):
            export(session, store_path)
    assert load_signer_details(session, signer.id).signer == signer


def test_backup_is_due_after_the_first_enrolment_and_after_a_week(session, tmp_path):
    assert not get_backup_status(session).is_overdue
    enrol_synthetic_signer(session, 1)
    assert get_backup_status(session).is_overdue
    create_backup(session, tmp_path / "backup")
    for days, overdue in ((6, False), (8, True)):
        future_session = replace(
            session, clock=lambda days=days: get_utc_now() + timedelta(days=days)
        )
        assert get_backup_status(future_session).is_overdue is overdue
