import json
import re
import shutil
from pathlib import Path

import pytest
from sqlalchemy import make_url

from signenrol.services.login import get_default_location, redact_location
from signenrol.store import server_passwords
from tests.store import factories, postgres
from tests.store.freeze import FROZEN_DIRECTORY

NEW_PASSPHRASE = "another test passphrase"


def parse_recovery_code(result):
    return re.search("Recovery code: (.+)", result.stdout)[1]


def test_init_never_replaces_a_store(run_command):
    assert run_command("list").has_error("signenrol init")
    assert not Path("store.db").exists()
    assert parse_recovery_code(run_command("init"))
    before = Path("store.db").read_bytes()
    assert run_command("init").has_error("already")
    assert Path("store.db").read_bytes() == before


def test_no_prompt_without_a_terminal(run_command, monkeypatch):
    run_command("init")
    monkeypatch.setenv("SIGNENROL_PASSPHRASE", "a wrong passphrase")
    assert run_command("list").has_error("wrong")
    monkeypatch.delenv("SIGNENROL_PASSPHRASE")
    assert run_command("list").has_error("SIGNENROL_PASSPHRASE")


def test_roles_are_enforced(run_enrolled, signature_files, monkeypatch):
    monkeypatch.setenv("SIGNENROL_NEW_PASSPHRASE", NEW_PASSPHRASE)
    assert run_enrolled("accounts", "add", "counter").status == 0
    assert run_enrolled("list").has_error("--account")
    listing = run_enrolled("--account", "supervisor", "accounts").stdout
    assert listing.splitlines()[2].split() == ["counter", "operator"]

    monkeypatch.setenv("SIGNENROL_ACCOUNT", "counter")
    monkeypatch.setenv("SIGNENROL_PASSPHRASE", NEW_PASSPHRASE)
    assert run_enrolled("verify", "T-1", signature_files[10]).status == 0
    for command in ("erase T-1 --yes", "export bundle", "backup file", "settings level=relaxed"):
        assert run_enrolled(*command.split()).has_error("supervisor")


def test_a_reviewer_is_added_and_can_read_but_not_change(run_enrolled, monkeypatch):
    monkeypatch.setenv("SIGNENROL_NEW_PASSPHRASE", NEW_PASSPHRASE)
    add_reviewer = ("accounts", "add", "examiner", "--reviewer")
    assert run_enrolled(*add_reviewer, "--supervisor").has_error("one role")
    assert run_enrolled(*add_reviewer).stdout == "Added the reviewer examiner.\n"

    monkeypatch.setenv("SIGNENROL_ACCOUNT", "examiner")
    monkeypatch.setenv("SIGNENROL_PASSPHRASE", NEW_PASSPHRASE)
    for command in ("list", "audit", "check", "report T-1 --attempts"):
        assert run_enrolled(*command.split()).status == 0
    for command in ("erase T-1 --yes", "unlock T-1", "settings level=relaxed", "accounts"):
        assert run_enrolled(*command.split()).has_error("supervisor")


def test_account_is_removed_and_reactivated(run_command, monkeypatch):
    run_command("init", "--account", "first")
    monkeypatch.setenv("SIGNENROL_ACCOUNT", "first")
    monkeypatch.setenv("SIGNENROL_NEW_PASSPHRASE", NEW_PASSPHRASE)
    run_command("accounts", "add", "second", "--supervisor")
    for command, role in (("remove", "removed"), ("reset", "supervisor")):
        assert run_command("accounts", command, "second").status == 0
        assert run_command("accounts").stdout.split()[-1] == role


def test_a_passphrase_is_changed_and_recovered(run_command, monkeypatch):
    code = parse_recovery_code(run_command("init"))
    monkeypatch.setenv("SIGNENROL_NEW_PASSPHRASE", "soon forgotten")
    assert run_command("passphrase").status == 0
    assert run_command("list").has_error("wrong")

    monkeypatch.setenv("SIGNENROL_RECOVERY_CODE", code)
    monkeypatch.setenv("SIGNENROL_NEW_PASSPHRASE", NEW_PASSPHRASE)
    assert parse_recovery_code(run_command("recover")) != code
    assert run_command("recover").has_error("recovery code")
    monkeypatch.setenv("SIGNENROL_PASSPHRASE", NEW_PASSPHRASE)
    assert run_command("list").status == 0


def test_settings_are_changed_by_name(run_command):
    run_command("init")
    run_command("settings", "retention_years=3", "consent.en=Test = text", "consent.de=")
    settings = json.loads(run_command("settings", "--json").stdout)
    assert (settings["retention_years"], settings["consent.en"]) == (3, "Test = text")
    assert ("consent.fr" in settings, "consent.de" in settings) == (True, False)
    assert run_command("settings", "retention_years=soon").has_error("retention_years")
    assert run_command("settings", "level").has_error("NAME=VALUE")


def test_a_lost_recovery_code_can_be_replaced(run_command, monkeypatch):
    old_code = run_command("init").stdout.splitlines()[1].split()[-1]
    new_code = run_command("accounts", "recovery-code").stdout.splitlines()[0].split()[-1]
    monkeypatch.setenv("SIGNENROL_NEW_PASSPHRASE", "another passphrase")
    for code, status in ((old_code, 2), (new_code, 0)):
        monkeypatch.setenv("SIGNENROL_RECOVERY_CODE", code)
        assert run_command("recover").status == status


def answer_prompts(monkeypatch, *answers):
    """Act as a terminal whose user types `answers`."""
    remaining_answers = iter(answers)
    monkeypatch.setattr("sys.stdin.isatty", lambda: True)
    monkeypatch.setattr("typer.prompt", lambda *_, **__: next(remaining_answers))


def test_the_first_rotation_of_a_migrated_store_says_what_it_needs(run_command, monkeypatch):
    shutil.copy(FROZEN_DIRECTORY / "0001.store", "store.db")
    monkeypatch.setenv("SIGNENROL_PASSPHRASE", factories.PASSPHRASE)
    monkeypatch.setenv("SIGNENROL_NEW_PASSPHRASE", NEW_PASSPHRASE)
    result = run_command("passphrase", "--account", "Test supervisor")
    assert "sign in with them: Test operator" in result.stdout
    as_operator = ("settings", "--account", "Test operator")
    assert run_command(*as_operator).has_error("a colleague must sign in")
    answer_prompts(monkeypatch, "Test supervisor", NEW_PASSPHRASE)
    assert [run_command(*as_operator).status for _ in range(2)] == [0, 0]
    monkeypatch.setenv("SIGNENROL_RECOVERY_CODE", parse_recovery_code(result))
    assert run_command("recover").status == 0


@pytest.mark.skipif(not postgres.SERVER_URL, reason=postgres.SKIP_REASON)
def test_connect_asks_for_the_password_and_saves_only_the_address(run_command, monkeypatch):
    monkeypatch.delenv("SIGNENROL_STORE")
    with postgres.create_scratch_database() as url:
        address, password = redact_location(url), make_url(url).password
        assert run_command("connect", address).has_error("PGPASSWORD")
        answer_prompts(monkeypatch, password, password)
        assert "no system keyring" in run_command("connect", address).stdout
        assert get_default_location() == address
        server_passwords._cached_passwords.clear()  # as in a new process
        assert run_command("init").status == 0
