import io
import json
import zipfile

import pytest

from signenrol.formats.writing import write
from signenrol.services.login import sign_in
from signenrol.services.signers import find_signer
from signenrol.synthetic.layout import SignatureStyle
from tests.stores import (
    PASSPHRASE,
    create_impostor_probe,
    submit_rejected_probes,
    write_sample_files,
)

ENROL_OPTIONS = ("--name", "Test signer", "--consent", "Form 1")


def test_verify_reports_its_outcome_by_exit_status(run_enrolled, signature_files, tmp_path):
    write(create_impostor_probe(), tmp_path / "other.csv")
    assert run_enrolled("verify", "T-1", signature_files[10]).status == 0
    assert [run_enrolled("verify", "T-1", "other.csv").status for _ in range(6)] == [1] * 6
    assert (
        json.loads(run_enrolled("verify", "T-1", signature_files[10], "--json").stdout)["accepted"]
        is True
    )
    assert (
        json.loads(run_enrolled("verify", "T-1", signature_files[0], "--json").stdout)["cause"]
        == "replay"
    )
    assert run_enrolled("verify", "T-2", signature_files[10]).has_error("T-2")
    assert run_enrolled("verify", "T-1", "missing.csv").has_error("missing.csv")


def test_locked_signer_cannot_verify_until_unlocked(run_enrolled, signature_files):
    with sign_in("store.db", PASSPHRASE) as session:
        submit_rejected_probes(session, find_signer(session, "T-1"), 5)
    assert run_enrolled("verify", "T-1", signature_files[10]).has_error("locked")
    assert "T-1" in run_enrolled("list", "--only", "locked").stdout
    assert run_enrolled("unlock", "T-1").status == 0
    assert run_enrolled("verify", "T-1", signature_files[10]).status == 0


def test_five_files_enrol_provisionally_with_advice_and_no_prompt(run_command, signature_files):
    run_command("init")
    assert run_command("enrol", "T-1", *signature_files[:4], *ENROL_OPTIONS).has_error("not 4")
    assert run_command(
        "enrol", "T-1", *signature_files[:5], signature_files[2], *ENROL_OPTIONS
    ).has_error("2.csv: This is a copy")
    assert run_command("enrol", "T-1", *signature_files, "--name", "A", "--consent", " ").has_error(
        "consent"
    )
    result = run_command("enrol", "T-1", *signature_files[:5], *ENROL_OPTIONS)
    assert (result.status, result.stderr) == (0, "")
    assert "bit/s" in result.stdout
    assert "provisional" in result.stdout


@pytest.mark.parametrize(("answer", "signer_count"), [("y\n", 1), ("n\n", 0)])
def test_weak_signature_prompts_for_confirmation_on_a_terminal(
    run_command, tmp_path, monkeypatch, answer, signer_count
):
    run_command("init")
    stdin = io.StringIO(answer)
    stdin.isatty = lambda: True
    monkeypatch.setattr("sys.stdin", stdin)
    run_command(
        "enrol",
        "T-1",
        *write_sample_files(tmp_path / "brief", 1, style=SignatureStyle.PARAPH),
        *ENROL_OPTIONS,
    )
    assert len(json.loads(run_command("list", "--json").stdout)) == signer_count


def test_strict_level_requires_the_approve_option(run_command, tmp_path):
    short_files = write_sample_files(tmp_path / "brief", 1, style=SignatureStyle.PARAPH)
    run_command("init")
    assert run_command("settings", "level=strict").status == 0
    assert run_command("enrol", "T-1", *short_files, *ENROL_OPTIONS).has_error("--approve")
    assert run_command("enrol", "T-1", *short_files, *ENROL_OPTIONS, "--approve").status == 0


def test_re_enrolment_requires_an_id_check(run_enrolled, signature_files, tmp_path):
    arguments = (
        "enrol",
        "T-1",
        *write_sample_files(tmp_path / "new", 2),
        "--name",
        "Test signer",
        "--consent",
        "F",
    )
    assert run_enrolled(*arguments).has_error("--id-check")
    assert run_enrolled(*arguments, "--id-check", "passport").status == 0
    assert len(json.loads(run_enrolled("list", "--json").stdout)) == 1
    assert run_enrolled("verify", "T-1", signature_files[10]).status == 1


def test_markup_and_control_characters_are_printed_literally(run_command, signature_files):
    name = "[bold red]Ünïcödé[/] \u202e :smile:"
    run_command("init")
    run_command("enrol", "T-1", *signature_files[:5], "--name", name, "--consent", "Form 1")
    [row] = json.loads(run_command("list", "--json").stdout)
    assert (row["reference"], row["name"]) == ("T-1", name)
    assert r"[bold red]Ünïcödé[/] \u202e :smile:" in run_command("list", "unicode").stdout
    assert run_command("unlock", "\x1b[2J\n").has_error(r"\x1b[2J\n")


def test_directory_is_enrolled_and_failures_are_reported(run_command, tmp_path):
    write_sample_files(tmp_path / "writers/A", 1, 5)
    write_sample_files(tmp_path / "writers/B", 2, 2)
    run_command("init")
    result = run_command("enrol-folder", "writers", "--consent", "Form 1")
    assert (result.status, result.stderr[:3]) == (2, "B: ")
    assert [row["reference"] for row in json.loads(run_command("list", "--json").stdout)] == ["A"]


def test_personal_copy_is_written_and_erase_requires_yes(run_enrolled):
    assert run_enrolled("personal-copy", "T-1", "copy.zip").status == 0
    assert zipfile.is_zipfile("copy.zip")
    assert run_enrolled("erase", "T-1").has_error("--yes")
    result = run_enrolled("erase", "T-1", "--yes")
    assert result.status == 0
    assert "Backups" in result.stdout
    assert json.loads(run_enrolled("list", "--json").stdout) == []
    assert run_enrolled("erase", "T-1", "--yes").has_error("reference")
