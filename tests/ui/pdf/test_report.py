import os
import subprocess
import sys
from datetime import date
from math import ceil

import pytest

from signenrol.cli.report import run_report
from signenrol.domain.audit import AuditAction
from signenrol.domain.errors import PermissionDeniedError
from signenrol.domain.rates import get_operating_points, list_rate_rows
from signenrol.domain.records import Attempt, ReviewVerdict
from signenrol.errors import SignenrolError
from signenrol.services.audit import read_audit_rows
from signenrol.services.calibration import install_calibration
from signenrol.services.enrolment import begin_re_enrolment
from signenrol.services.review import load_signer_details, record_finding
from signenrol.services.settings import change_settings
from signenrol.ui.pdf.report import write_report
from signenrol.verifier.calibration import load_default_calibration
from signenrol.verifier.constants import SecurityLevel
from tests.stores import (
    PASSPHRASE,
    PASSPORT_CHECK,
    capture_all_samples,
    create_operator_session,
    enrol_synthetic_signer,
    submit_rejected_probes,
)
from tests.ui.pdf.poppler import extract_text, run_poppler


@pytest.fixture
def pdf_path(tmp_path):
    return tmp_path / "report.pdf"


def test_attempt_report_uses_the_recorded_template_and_calibration(session, pdf_path):
    signer = enrol_synthetic_signer(session, 1)
    submit_rejected_probes(session, signer, 1)
    [attempt] = load_signer_details(session, signer.id).history.get_records(Attempt)
    capture_all_samples(begin_re_enrolment(session, signer.id, PASSPORT_CHECK), 2).save()
    shipped = load_default_calibration()
    source = shipped.source.model_copy(update={"name": "Later data", "fitted_on": date(2001, 2, 3)})
    install_calibration(session, shipped.model_copy(update={"source": source}))
    change_settings(session, level=SecurityLevel.STRICT)

    write_report(session, signer.id, attempt.id, pdf_path)
    text = extract_text(pdf_path)
    assert f"Score {ceil(attempt.score)} " in text
    assert f"Standard (in force) Strict Threshold 55 {attempt.threshold:.0f} 45" in text
    for row in list_rate_rows(get_operating_points(shipped.rule)):
        assert " ".join(row).strip() in text
    assert f"Template ID {attempt.template_id}" in text
    assert "Version 1 of 2" in text
    assert shipped.source.name in text
    assert "Later data" not in text
    assert "does not prove who held the pen" in text

    write_report(session, signer.id, None, pdf_path)
    assert "Version 2 of 2" in extract_text(pdf_path)
    assert "Later data, 3 Feb 2001" in extract_text(pdf_path)


def test_report_is_vector_only_owner_only_and_audited(session, pdf_path):
    signer = enrol_synthetic_signer(session, 1)
    write_report(session, signer.id, None, pdf_path)
    assert os.name == "nt" or pdf_path.stat().st_mode & 0o777 == 0o600
    exports = read_audit_rows(session, action=AuditAction.EXPORTED)
    assert [row.signer_id for row in exports] == [signer.id]
    image_list = run_poppler("pdfimages", "-list", pdf_path)
    assert len(image_list.splitlines()) == 2  # only the table header
    assert signer.name not in run_poppler("pdfinfo", pdf_path)


def test_user_text_is_plain_and_not_truncated(session, pdf_path):
    name = "<b>Тест</b> δοκιμή {0} %s &amp;"
    signer = enrol_synthetic_signer(session, 1, name=name)
    lines = [f"<img src=x> line {number}." for number in range(70)]
    record_finding(session, signer.id, ReviewVerdict.NOTE, "\n".join(lines))
    write_report(session, signer.id, None, pdf_path)
    text = extract_text(pdf_path)
    assert name in text
    assert all(line in text for line in lines)


def test_failed_report_leaves_no_file(session, pdf_path):
    signer = enrol_synthetic_signer(session, 1)
    with pytest.raises(PermissionDeniedError):
        write_report(create_operator_session(session), signer.id, None, pdf_path)
    with pytest.raises(SignenrolError, match="Cannot write"):
        write_report(session, signer.id, None, pdf_path / "no such folder.pdf")
    assert not pdf_path.exists()


def test_the_command_needs_no_display(session, pdf_path):
    submit_rejected_probes(session, enrol_synthetic_signer(session, 1), 2)
    display_variables = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
    environment = {
        name: value for name, value in os.environ.items() if name not in display_variables
    }
    environment |= {"SIGNENROL_STORE": session.location, "SIGNENROL_PASSPHRASE": PASSPHRASE}
    command = [sys.executable, "-m", "signenrol", "report", "T-1", pdf_path, "--attempt", "1"]
    process = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert not process.stderr, process.stderr
    assert process.returncode == 0
    first = load_signer_details(
        session, session.store.find_by_customer_reference("T-1")[0].id
    ).history.get_records(Attempt)[0]
    assert f"Attempt ID {first.id}" in extract_text(pdf_path)


def test_the_command_lists_attempts_and_rejects_invalid_arguments(
    session, pdf_path, monkeypatch, capsys
):
    submit_rejected_probes(session, enrol_synthetic_signer(session, 1), 2)
    monkeypatch.setenv("SIGNENROL_STORE", session.location)
    monkeypatch.setenv("SIGNENROL_PASSPHRASE", PASSPHRASE)
    run_report("T-1", attempts=True)
    assert capsys.readouterr().out.count("does not match") == 2
    with pytest.raises(SignenrolError, match="has 2 attempts, and none is '3'"):
        run_report("T-1", pdf_path, attempt="3")
    with pytest.raises(SignenrolError, match="must end in"):
        run_report("T-1", pdf_path.with_suffix(".txt"))
    with pytest.raises(SignenrolError, match="Give either"):
        run_report("T-1")
    assert not pdf_path.exists()


def test_ligatures_do_not_break_text_search(session, pdf_path):
    signer = enrol_synthetic_signer(session, 1, "off-fi-fl", "Synthetic staff file")
    write_report(session, signer.id, None, pdf_path)
    assert "Signer Synthetic staff file Reference off-fi-fl" in extract_text(pdf_path)


def test_every_greek_and_cyrillic_letter_can_be_searched_for(session, pdf_path):
    alphabets = [(0x391, 0x3A1), (0x3A3, 0x3CE), (0x400, 0x45F)]
    letters = [chr(code) for first, last in alphabets for code in range(first, last + 1)]
    signer = enrol_synthetic_signer(session, 1)
    record_finding(session, signer.id, ReviewVerdict.NOTE, " ".join(letters))
    write_report(session, signer.id, None, pdf_path)
    assert set(letters) - set(extract_text(pdf_path)) == set()
