import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from typer.main import get_command

from signenrol.cli.app import app
from signenrol.services.login import get_default_location
from signenrol.verifier.warm_up import warm_up_kernels

SLOW_PACKAGES = {"PySide6", "numba", "sklearn", "scipy", "hmmlearn"}


def list_imported_packages(*arguments):
    command = [sys.executable, "-X", "importtime", "-m", "signenrol", *arguments]
    result = subprocess.run(command, capture_output=True, text=True, check=True)
    return {line.split("|")[-1].strip().split(".")[0] for line in result.stderr.splitlines()}


def test_help_imports_no_slow_package():
    imported = list_imported_packages("--help")
    assert "typer" in imported
    assert not imported & (SLOW_PACKAGES | {"numpy", "sqlalchemy"})


def test_list_imports_no_biometrics_package(run_enrolled):
    imported = list_imported_packages("list")
    assert "sqlalchemy" in imported
    assert not imported & SLOW_PACKAGES


def test_enrol_and_verify_load_cached_kernels_without_scipy(run_enrolled, signature_files):
    warm_up_kernels()
    enrol = ["enrol", "T-2", *signature_files[:10], "--name", "Test signer", "--consent", "Form 1"]
    for arguments in (enrol, ["verify", "T-1", signature_files[10]]):
        command = [sys.executable, "-X", "importtime", "-m", "signenrol", *arguments]
        imports = subprocess.run(command, capture_output=True, text=True, check=True).stderr
        assert "numba" in imports
        for module in ("scipy.linalg", "sklearn", "zxcvbn", "fastapi", "alembic"):
            assert module not in imports


def test_store_option_precedes_or_follows_the_command_and_overrides_the_variable(run_enrolled):
    assert run_enrolled("--store", "other.db", "init").status == 0
    assert json.loads(run_enrolled("--store", "other.db", "list", "--json").stdout) == []
    assert json.loads(run_enrolled("list", "--store", "other.db", "--json").stdout) == []
    assert len(json.loads(run_enrolled("list", "--json").stdout)) == 1
    assert run_enrolled("--store", "", "list").has_error("--store")
    assert run_enrolled("--store", "none.db", "accounts", "remove", "x").has_error("none.db")


def test_default_store_is_in_the_data_directory(run_command, monkeypatch):
    monkeypatch.delenv("SIGNENROL_STORE")
    assert run_command("init").status == 0
    assert Path(get_default_location()).is_file()


def test_usage_error_is_one_line(run_command):
    assert run_command("enroll").has_error("enroll")
    assert run_command("enrol", "T-1", "a.csv", "--name", "A").has_error("--consent")


@pytest.mark.parametrize(
    ("exception", "status"), [(KeyboardInterrupt, 130), (ZeroDivisionError, 2)]
)
def test_exception_has_its_own_exit_status_and_prints_no_secret(
    run_command, monkeypatch, exception, status
):
    def sign_in(location, passphrase, account):
        raise exception

    run_command("init")
    monkeypatch.setattr("signenrol.services.login.sign_in", sign_in)
    monkeypatch.setenv("SIGNENROL_PASSPHRASE", "a local variable")
    result = run_command("list")
    assert result.status == status
    assert "a local variable" not in result.stdout + result.stderr


def test_wrapped_keyboard_interrupt_prints_nothing(run_command, monkeypatch):
    def store_exists(location):
        raise ImportError from KeyboardInterrupt

    monkeypatch.setattr("signenrol.services.login.store_exists", store_exists)
    assert run_command("list") == (130, "", "")


@pytest.mark.parametrize(
    ("argument", "closed_stream"), [("--version", "stdout"), ("enroll", "stderr")]
)
def test_a_closed_pipe_is_a_silent_error(argument, closed_stream, monkeypatch):
    monkeypatch.delenv("PYTHONUNBUFFERED", raising=False)
    reader, writer = os.pipe()
    os.close(reader)
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, closed_stream: writer}
    result = subprocess.run([sys.executable, "-m", "signenrol", argument], check=False, **streams)
    os.close(writer)
    assert (result.returncode, result.stdout or result.stderr or b"") == (2, b"")


def test_manual_documents_every_command():
    manual = (Path(__file__).parents[2] / "docs/command-line.md").read_text(encoding="utf-8")
    command_names = [
        name for name, command in get_command(app).commands.items() if not command.hidden
    ]
    assert [name for name in command_names if f"`signenrol {name}" not in manual] == []
