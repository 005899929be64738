"""The example teller page in Chromium, against the real application and the virtual pen."""

import base64
import os
import shutil
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread

import numpy as np
import pytest
from selenium import webdriver
from selenium.webdriver.common.by import By

from signenrol.domain.errors import DocumentMismatchError, InvalidReceiptError
from signenrol.services import api_clients
from signenrol.services.receipt_files import verify_receipt
from signenrol.services.receipts import export_public_keys
from tests.api.helpers import find_free_port, is_listening
from tests.application_driver import SCREEN_PX, ApplicationDriver
from tests.stores import create_session, enrol_synthetic_signer, get_synthetic_signer
from tests.virtual_pen import VirtualPen
from tests.xorg.test_end_to_end import PROGRAM

EXAMPLES_DIRECTORY = Path(__file__).parents[2] / "docs" / "examples"
SIGNATURE_WIDTH_PX = 500
MATCH_TITLE = "Your signature matches"
CHROMIUM_FLAGS = """--headless --disable-gpu --disable-quic --no-first-run --disable-sync
    --disable-background-networking --disable-component-update --no-proxy-server""".split()  # noqa: SIM905


@pytest.fixture
def origin():
    handler = partial(SimpleHTTPRequestHandler, directory=EXAMPLES_DIRECTORY)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


@pytest.fixture
def browser(monkeypatch):
    chromium, chromedriver = shutil.which("chromium"), shutil.which("chromedriver")
    if not (chromium and chromedriver):
        pytest.skip("needs chromium and chromedriver")
    monkeypatch.setenv("no_proxy", "*")
    options = webdriver.ChromeOptions()
    options.binary_location = chromium
    for flag in CHROMIUM_FLAGS:
        options.add_argument(flag)
    options.add_argument("--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1")
    if os.geteuid() == 0:
        options.add_argument("--no-sandbox")
    with webdriver.Chrome(options, webdriver.ChromeService(chromedriver)) as browser:
        yield browser


def sign_until_accepted(driver):
    """Sign with the pen, up to three times: a busy machine can distort the pen's timing."""
    for index in range(20, 23):
        driver.wait_for_window("Please sign")
        signature = get_synthetic_signer(1).generate_genuine(index)
        driver.write_signature(signature, SIGNATURE_WIDTH_PX / np.ptp(signature.x))
        if driver.wait_for_window(MATCH_TITLE, "The signature does not match")[0] == MATCH_TITLE:
            return
        driver.press_keys("Return")  # Sign again
    pytest.fail("three genuine signatures were rejected")


def test_a_teller_page_gets_a_receipt_that_checks_unless_something_is_altered(
    tmp_path, origin, browser
):
    def fill_field(field_id, text):
        field = browser.find_element(By.ID, field_id)
        field.clear()
        field.send_keys(text)

    def get_value(field_id):
        return browser.find_element(By.ID, field_id).get_property("value")

    def check_in_page():
        browser.find_element(By.ID, "check").click()
        return driver.wait_until(lambda: get_value("verdict"), "the page's verdict")

    names = ("receipt.jws", "keys.json", "form.txt", "altered.txt")
    receipt_path, key_path, document_path, altered_path = (tmp_path / name for name in names)
    document_path.write_text("Withdraw 200 EUR")
    altered_path.write_text("Withdraw 900 EUR")
    port = find_free_port()
    with create_session(tmp_path) as session:
        enrol_synthetic_signer(session, 1)
        token = api_clients.create_client(session, "Teller page")
        api_clients.add_origin(session, origin)
        api_clients.set_api_port(session, port)
        export_public_keys(session, key_path)

    browser.get(f"{origin}/teller.html")
    fill_field("address", f"http://127.0.0.1:{port}")
    fill_field("token", token)
    fill_field("reference", "T-1")
    fill_field("document", str(document_path))
    with VirtualPen(*SCREEN_PX) as pen:
        driver = ApplicationDriver(pen, PROGRAM, tmp_path)
        with driver.start_and_sign_in():
            driver.wait_until(lambda: is_listening(port), "the API")
            browser.find_element(By.ID, "ask").click()
            assert driver.wait_until(lambda: get_value("status"), "a status") == "pending"
            driver.wait_until(
                lambda: "Please sign" in driver.list_windows() or driver.press_keys("F2"),
                "the signer's screen",
            )
            sign_until_accepted(driver)
            receipt = driver.wait_until(lambda: get_value("receipt"), "the receipt")
            assert get_value("status") == "match"
            assert check_in_page() == 'Authentic: match for T-1, "Withdraw 200 EUR".'

            fill_field("document", str(altered_path))
            assert check_in_page() == "The document is not the signed one."
            header, payload, signature = receipt.split(".")
            claims = base64.urlsafe_b64decode(f"{payload}==").replace(b"200 EUR", b"900 EUR")
            payload = base64.urlsafe_b64encode(claims).decode().rstrip("=")
            altered_receipt = f"{header}.{payload}.{signature}"
            browser.execute_script("receipt.value = arguments[0]", altered_receipt)
            assert check_in_page() == "The receipt was altered."

    receipt_path.write_text(receipt)
    assert verify_receipt(receipt_path, key_path, document_path).outcome == "match"
    with pytest.raises(DocumentMismatchError):
        verify_receipt(receipt_path, key_path, altered_path)
    receipt_path.write_text(altered_receipt)
    with pytest.raises(InvalidReceiptError, match="altered"):
        verify_receipt(receipt_path, key_path, document_path)
