"""Purposes, receipts and API requests in the real window."""

import hashlib
import shutil
import subprocess

import pytest
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent, QFontMetricsF
from PySide6.QtPrintSupport import QPrinter
from PySide6.QtWidgets import QApplication

from signenrol.cli import app
from signenrol.domain.purpose import Purpose
from signenrol.domain.records import Attempt
from signenrol.services import api_clients
from signenrol.services.receipt_files import verify_receipt
from signenrol.services.receipts import export_public_keys, load_receipts
from signenrol.services.verification import begin_verification
from signenrol.ui.common.api_controller import ApiController
from signenrol.ui.common.context import PageId
from signenrol.ui.pdf.slip import create_slip, write_slip
from tests.api.helpers import HttpClient, find_free_port
from tests.stores import PASSPHRASE, PASSPORT_CHECK, create_impostor_probe, get_synthetic_signer
from tests.ui.helpers import (
    answer_file_dialog,
    click_button,
    get_active_dialog,
    get_visible_text,
    list_dialogs,
    open_page,
    press_key,
    type_into,
    wait_until,
    wait_until_idle,
)
from tests.ui.operator import journeys
from tests.ui.operator.journeys import record_id_check
from tests.ui.pdf.poppler import run_poppler

PURPOSE = "Withdraw <b>200</b> EUR"


class TellerClient(HttpClient):
    """Asks for T-5, and lets the window process each call."""

    def call_api(self, *arguments, **headers):
        wait_until_idle()
        response = super().call_api(*arguments, **headers)
        wait_until_idle()
        return response

    def request_signature(self, **fields):
        return self.post_request(**{"reference": "T-5", "purpose": PURPOSE} | fields).body["id"]

    def get_status(self, request_id):
        body = self.get_request(request_id).body
        return body["outcome"] or body["status"]


@pytest.fixture
def client(session, signer, window):
    port = find_free_port()
    api_clients.set_api_port(session, port)
    token = api_clients.create_client(session, "Teller")
    window.context.get_singleton(ApiController).apply_settings()
    return TellerClient(port, token)


def press_start_key(window):
    window.activateWindow()
    wait_until_idle()
    press_key(window, Qt.Key.Key_F2)
    return window.workspace.current_page


def sign_genuinely(page, index=20):
    journeys.submit_signatures(page, get_synthetic_signer(5).generate_genuine(index))


def extract_pages(path):
    return run_poppler("pdftotext", path, "-").split("\f")[:-1]


def drop_file(widget, path):
    mime_data = QMimeData()
    mime_data.setUrls([QUrl.fromLocalFile(path)])
    arguments = Qt.DropAction.CopyAction, mime_data, Qt.LeftButton, Qt.NoModifier
    QApplication.sendEvent(widget, QDragEnterEvent(QPointF(9, 9), *arguments))
    QApplication.sendEvent(widget, QDropEvent(QPointF(9, 9), *arguments))
    wait_until_idle()


def test_a_request_starts_with_one_key_and_shows_the_signer_their_purpose(client, window):
    page = journeys.start_verification(window, "T-5")
    canvas_size = page.view.signing_pane.canvas.size()
    assert "Test signer 5" not in get_visible_text(page.view)
    open_page(window, PageId.SETTINGS)
    request_id = client.request_signature()
    assert "Pending\nVerify Test signer 5 · T-5\n" in get_visible_text(window)
    press_start_key(window)
    assert client.get_status(request_id) == "in_progress"
    assert {"Test signer 5", PURPOSE} <= set(get_visible_text(page.view).splitlines())
    assert page.view.signing_pane.canvas.size() == canvas_size
    sign_genuinely(page)
    assert client.get_status(request_id) == "match"


def test_a_request_never_interrupts_a_customer_or_a_locked_kiosk(client, window):
    page = journeys.start_verification(window, "T-5")
    journeys.write_signature(page, get_synthetic_signer(5).generate_genuine(20))
    request_id = client.request_signature()
    press_start_key(window)
    assert "Requests pending: 1" in get_visible_text(window)
    assert PURPOSE not in get_visible_text(window)
    assert not page.view.signing_pane.canvas.is_empty
    window.context.request_lock()
    other_id = client.request_signature()
    press_key(window, Qt.Key.Key_F2)
    assert [client.get_status(request_id), client.get_status(other_id)] == ["pending"] * 2
    assert PURPOSE not in get_visible_text(window)

    type_into(window, "Passphrase", PASSPHRASE)
    click_button(window, "Unlock")
    sign_genuinely(press_start_key(window), 21)
    assert client.get_status(request_id) == "match"
    click_button(window, "Decline")
    assert client.get_status(other_id) == "cancelled"


def test_every_way_to_leave_a_visit_answers_its_request(client, window):
    for leave_visit, is_signed, expected in [
        (lambda: click_button(window, "Find another customer"), True, "no_match"),
        (lambda: open_page(window, PageId.SETTINGS), False, "cancelled"),
        (lambda: window.workspace.current_page.view.timed_out.emit(), False, "cancelled"),
        (window.context.request_lock, True, "no_match"),
    ]:
        request_id = client.request_signature()
        page = press_start_key(window)
        if is_signed:
            journeys.submit_signatures(page, create_impostor_probe())
        assert client.get_status(request_id) == "in_progress"
        leave_visit()
        assert client.get_status(request_id) == expected


def test_a_cancelled_request_clears_the_signers_screen(client, window):
    request_id = client.request_signature()
    page = press_start_key(window)
    client.delete_request(request_id)
    assert "The request from Teller was cancelled." in get_visible_text(page)
    assert PURPOSE not in get_visible_text(window)
    assert page.view.signing_pane.purpose_panel.text() == ""


def test_a_request_to_enrol_fills_the_form_and_completes_on_saving(client, window):
    request_id = client.request_signature(kind="enrol", reference="T-6", name="Test signer 6")
    page = press_start_key(window)
    click_button(page, "Start")
    record_id_check("Continue")
    assert f"Test signer 6 · {PURPOSE}" in get_visible_text(page.view)
    synthetic_signer = get_synthetic_signer(6)
    journeys.consent_and_practise(page, synthetic_signer)
    journeys.skip_to_last_sample(page, synthetic_signer)
    journeys.submit_signatures(page, synthetic_signer.generate_genuine(9))
    page.flow.save_enrolment()
    assert client.get_status(request_id) == "enrolled"
    assert page.flow.signer.customer_reference == "T-6"


def test_an_operators_purpose_and_document_reach_a_slip_that_checks(
    session, signer, window, tmp_path
):
    document_path, slip_path, key_path = (tmp_path / name for name in ("a.txt", "a.pdf", "a.json"))
    document_path.write_bytes(b"Form")
    page = open_page(window, PageId.VERIFY)
    drop_file(page, document_path)
    type_into(page, "Purpose, shown to the customer", PURPOSE)
    type_into(page, "Transaction ID", "x" * 201)
    journeys.start_verification(window, "T-5")
    assert "The transaction ID is longer than 200 characters." in get_visible_text(page)
    type_into(page, "Transaction ID", "TX-1")
    journeys.start_verification(window, "T-5")
    sign_genuinely(page)
    click_button(page, "Receipt…")
    click_button(get_active_dialog(), "Save slip…")
    answer_file_dialog(slip_path)
    click_button(get_active_dialog(), "Close")

    (slip_text,) = extract_pages(slip_path)
    assert all(text in slip_text for text in ("The signature matches", PURPOSE, "Test signer 5"))
    (tmp_path / "copied.jws").write_text(slip_text[slip_text.index("eyJ") :])
    export_public_keys(session, key_path)
    assert verify_receipt(tmp_path / "copied.jws", key_path, document_path).transaction_id == "TX-1"

    click_button(page, "Next customer")
    journeys.submit_signatures(journeys.start_verification(window, "T-5"), create_impostor_probe())
    click_button(page, "Receipt…")
    click_button(get_active_dialog(), "End the visit")
    assert "No match" in get_visible_text(get_active_dialog())
    click_button(get_active_dialog(), "Close")
    document_hash = hashlib.sha256(b"Form").hexdigest()
    attempts = session.store.read_history(signer.id).get_records(Attempt)
    assert [attempt.purpose for attempt in attempts] == [
        Purpose(text=PURPOSE, transaction_id="TX-1", document_sha256=document_hash),
        None,
    ]


@pytest.mark.parametrize("text", ["W" * 200, "Withdraw " * 22, "出" * 200])
def test_the_longest_purpose_is_shown_whole_and_prints_on_one_page(
    session, signer, window, client, tmp_path, text
):
    client.request_signature(purpose=text, transaction_id=text, document_sha256="0" * 64)
    page = press_start_key(window)
    panel = page.view.signing_pane.purpose_panel
    font, flags = panel.compute_text_layout()
    bounds = panel.rect().toRectF()
    assert bounds.contains(QFontMetricsF(font).boundingRect(bounds, flags, panel.text()))
    assert font.pixelSize() >= 11
    click_button(page, "Check ID instead")
    journeys.record_id_check()
    printer = QPrinter(QPrinter.PrinterMode.HighResolution)
    printer.setOutputFileName(str(tmp_path / "printed.pdf"))
    (receipt,) = load_receipts(session, signer.id).values()
    create_slip(receipt, text).paint_pages(printer, lambda *_: "")
    (slip_text,) = extract_pages(tmp_path / "printed.pdf")
    assert "".join(slip_text.split()).endswith(receipt.jws)


def test_the_code_on_a_slip_scans_as_its_receipt(session, signer, tmp_path):
    if shutil.which("zbarimg") is None:
        pytest.skip("needs zbarimg to scan the code")
    verification = begin_verification(session, signer.id)
    verification.record_id_check(PASSPORT_CHECK)
    write_slip(tmp_path / "slip.pdf", verification.visit.receipt, signer.name)
    run_poppler(
        "pdftoppm", "-gray", "-r", "150", "-singlefile", tmp_path / "slip.pdf", tmp_path / "slip"
    )
    scan = subprocess.run(
        ["zbarimg", "--nodbus", "--raw", tmp_path / "slip.pgm"], capture_output=True, text=True
    )
    assert scan.stdout.strip() == verification.visit.receipt.jws


def test_a_full_queue_does_not_enlarge_the_window(client, window):
    size = window.size()
    for _ in range(20):
        client.request_signature(purpose="W" * 200)
    sign_genuinely(press_start_key(window))
    assert "more" in get_visible_text(window)
    for page_id in PageId:
        open_page(window, page_id)
        assert window.size() == size, page_id


def test_cancelling_a_request_closes_its_id_check(client, window):
    request_id = client.request_signature()
    click_button(press_start_key(window), "Check ID instead")
    client.delete_request(request_id)
    assert list_dialogs() == []


def test_the_demo_completes_a_request_without_a_tablet(open_window, monkeypatch, tmp_path):
    def run_application(location, demo, demo_api):
        window.start_login(location, demo, demo_api)

    window, port = open_window(location=str(tmp_path / "unused.db")), find_free_port()
    monkeypatch.setattr(app, "run_application", run_application)
    monkeypatch.setenv("SIGNENROL_API_TOKEN", "secret")
    assert app.run_cli(["demo", "--api-port", str(port), "--api-origin", "http://a.example"]) == 0
    client = TellerClient(port, "secret")
    assert client.call_api("GET", "/v1/keys", Origin="http://a.example").status == 200
    request_id = client.request_signature(reference="DEMO-001")
    page = press_start_key(window)
    click_button(page, "Play a genuine signature")
    wait_until(lambda: page.flow.outcome is not None)
    assert client.get_status(request_id) == "match"
