import json

import pytest
import typer

from signenrol.cli import app


def list_json_commands():
    commands = typer.main.get_command(app.app).commands
    return [
        name
        for name, command in commands.items()
        if any("--json" in parameter.opts for parameter in command.params)
    ]


def get_error_code(result):
    error = json.loads(result.stdout)["error"]
    assert result.has_error(error["message"])
    return error["code"]


@pytest.mark.parametrize("command", list_json_commands())
def test_every_json_command_reports_a_usage_error_as_json(run_command, command):
    assert get_error_code(run_command(command, "--json", "--no-such-option")) == "usage"


def test_errors_have_stable_codes(run_enrolled, signature_files, monkeypatch):
    def get_code(*arguments):
        return get_error_code(run_enrolled(*arguments, "--json"))

    assert get_code("verify", "T-2", signature_files[10]) == "unknown_signer"
    assert get_code("inspect", "missing.csv") == "file_error"
    assert get_code("settings", "level=none") == "invalid_input"
    assert get_code("list", "--store", "missing.db") == "store_not_found"
    monkeypatch.setenv("SIGNENROL_PASSPHRASE", "a wrong passphrase")
    assert get_code("list") == "wrong_passphrase"


def test_an_argument_that_spells_the_option_does_not_select_json(run_command):
    assert run_command("list", "--", "--json").stdout == ""
