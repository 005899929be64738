"""The command-line client and the guide's examples, against a real server and workflows."""

import json
import os
import re
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import pytest

from signenrol.api.client import LocalApiClient
from signenrol.domain.enums import CaptureSource
from signenrol.domain.purpose import compute_document_hash
from tests.api.helpers import (
    TIMEOUT_S,
    find_free_port,
    start_next_verification,
    submit_genuine_probe,
)
from tests.cli.conftest import run_command  # noqa: F401
from tests.stores import PASSPORT_CHECK, create_impostor_probe

GUIDE_PATH = Path(__file__).parents[2] / "docs" / "integration.md"
REQUEST = ("request", "verify", "T-1", "--purpose", "Withdraw 200 EUR")


@contextmanager
def simulate_operator(queue, serve_customer):
    """Start each request that arrives during the block, and call `serve_customer` with it."""

    def handle_request():
        verification = start_next_verification(queue)
        try:
            serve_customer(verification)
        finally:
            verification.visit.finish()

    def on_update(state):
        if state.status == "pending":
            futures.append(pool.submit(handle_request))

    futures = []
    with ThreadPoolExecutor(1) as pool, queue.subscribe(on_update):
        yield
    for future in futures:
        future.result()


@pytest.fixture
def run(run_command, client, monkeypatch, tmp_path):  # noqa: F811
    monkeypatch.setenv("SIGNENROL_API_TOKEN", client.token)
    monkeypatch.setenv("SIGNENROL_API_PORT", str(client.port))
    (tmp_path / "form.pdf").write_bytes(b"%PDF- a form")
    return run_command


def get_error(result):
    return result.status, json.loads(result.stdout)["error"]["code"]


def test_request_writes_a_receipt_that_checks_without_the_store(run, queue, monkeypatch):
    arguments = (*REQUEST, "--transaction-id", "TX-1", "--document", "form.pdf")
    with simulate_operator(queue, submit_genuine_probe):
        assert run(*arguments, "--receipt", "a.jws")[:2] == (0, "The signature matches.\n")
    assert json.loads(run(*arguments, "--json").stdout)["receipt"] == Path("a.jws").read_text()
    assert [row["reference"] for row in json.loads(run("list", "TX-1", "--json").stdout)] == ["T-1"]
    assert run("public-keys", "keys.json").status == 0
    monkeypatch.setenv("SIGNENROL_STORE", "missing.db")

    check = ("verify-receipt", "a.jws", "--key", "keys.json", "--document", "form.pdf")
    assert "Withdraw 200 EUR" in run(*check).stdout
    result = run(*check, "--json")
    assert result.status == 0
    assert json.loads(result.stdout)["document_sha256"] == compute_document_hash(Path("form.pdf"))
    Path("form.pdf").write_bytes(b"%PDF- another form")
    assert get_error(run(*check, "--json")) == (1, "document_mismatch")
    Path("a.jws").write_text(Path("a.jws").read_text().replace(".eyJ", ".eyK"))
    assert get_error(run(*check, "--json")) == (1, "invalid_receipt")
    Path("keys.json").unlink()
    assert get_error(run(*check, "--json")) == (2, "file_error")


def test_request_has_the_exit_statuses_of_verify(run, queue, monkeypatch):
    def reject_probe(verification):
        verification.verify_probe(create_impostor_probe(), CaptureSource.PEN)

    with simulate_operator(queue, reject_probe):
        assert run(*REQUEST).status == 1
    with simulate_operator(
        queue, lambda verification: verification.record_id_check(PASSPORT_CHECK)
    ):
        assert run(*REQUEST).status == 0
    with simulate_operator(queue, lambda _: None):
        assert get_error(run(*REQUEST, "--json")) == (2, "request_cancelled")
    assert run(*REQUEST, "--receipt", "form.pdf").has_error("is not a receipt")
    assert get_error(run("request", "enrol", *REQUEST[2:], "--json")) == (2, "already_enrolled")
    assert get_error(run(*REQUEST, "--api-port", find_free_port(), "--json")) == (
        2,
        "api_unavailable",
    )
    monkeypatch.setenv("SIGNENROL_API_TOKEN", "wrong")
    assert get_error(run(*REQUEST, "--json")) == (2, "unauthorized")


def test_interrupting_request_cancels_it(run, queue, monkeypatch):
    def interrupt_wait(*_):
        assert len(queue.list_pending_requests()) == 1
        raise KeyboardInterrupt

    monkeypatch.setattr(LocalApiClient, "wait_until_final", interrupt_wait)
    assert run(*REQUEST).status == 130
    assert queue.list_pending_requests() == []


def test_commands_manage_clients_origins_and_the_port(run, client):
    client.token = run("api", "add-client", "Loans").stdout.strip()
    assert client.post_request().status == 201
    assert run("api", "add-client", "LOANS").has_error("already a client")
    for arguments in (
        ("revoke-client", "Loans"),
        ("add-origin", "https://a.example"),
        ("add-origin", "https://b.example"),
        ("remove-origin", "https://a.example"),
        ("set-port", 9000),
    ):
        assert run("api", *arguments).status == 0
    assert client.post_request().status == 401
    settings = json.loads(run("api", "--json").stdout)
    assert (settings["port"], settings["origins"]) == (9000, ["https://b.example"])
    assert [entry["name"] for entry in settings["clients"]] == ["Teller"]
    assert run("api", "set-port", 70000).has_error("between 1 and 65535")


@pytest.mark.parametrize(
    ("language", "interpreter"), [("sh", ["bash", "-e"]), ("python", [sys.executable])]
)
def test_the_guides_examples_run(queue, client, tmp_path, language, interpreter):
    if language == "sh" and not (shutil.which("curl") and shutil.which("jq")):
        pytest.skip("needs curl and jq")
    (script,) = re.findall(f"```{language}\n(.*?)```", GUIDE_PATH.read_text(), re.DOTALL)
    script = script.replace("8471", str(client.port)).replace("DEMO-001", "T-1")
    (tmp_path / "form.pdf").write_bytes(b"%PDF- a form")
    environment = {  # without proxy variables
        "PATH": os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]]),
        "SIGNENROL_API_TOKEN": client.token,
    }
    with simulate_operator(queue, submit_genuine_probe):
        process = subprocess.run(
            [*interpreter, "-c", script],
            cwd=tmp_path,
            env=environment,
            capture_output=True,
            text=True,
            timeout=TIMEOUT_S,
        )
    assert (process.returncode, process.stderr) == (0, "")
    assert process.stdout.splitlines()[0] == "match"
