"""The names that programs rely on. An addition passes; a removal or a rename fails."""

import csv
import inspect
import json
import re
import zipfile
from importlib import import_module
from pathlib import Path

import pytest

from signenrol.evaluation.corpus import Corpus
from tests.evaluation.corpora import create_writer, write_corpus
from tests.released_data import (
    RELEASED_PASSPHRASE,
    RELEASED_SUPERVISOR,
    copy_released_store,
    read_released_json,
    restrict_to_keys,
)

STORE_OPTIONS = "--store --account"
READ_OPTIONS = (
    "--format svc2004 svc hwr csv signature-pad inkml iso --column --time-unit s ms us ns "
    "--rate --pressure-max --decimal point comma --y-axis up down"
)
# For each command: its positional arguments in order, then its options and their choices.
COMMANDS = {
    "": ("", f"--version {STORE_OPTIONS}"),
    "demo": ("", ""),
    "init": ("", STORE_OPTIONS),
    "enrol": (
        "REF FILE",
        "--name --consent --approve --id-check passport identity-card driving-licence other "
        f"{STORE_OPTIONS} {READ_OPTIONS}",
    ),
    "enrol-folder": ("DIR", f"--consent {STORE_OPTIONS} {READ_OPTIONS}"),
    "verify": ("REF FILE", f"--json {STORE_OPTIONS} {READ_OPTIONS}"),
    "list": (
        "TEXT",
        "--json --only high-entropy odd-sample repeated-refusals old not-reviewed re-enrol locked "
        f"conflict due-for-erasure {STORE_OPTIONS}",
    ),
    "unlock": ("REF", STORE_OPTIONS),
    "report": ("REF FILE", f"--attempt --attempts {STORE_OPTIONS}"),
    "export": ("FILE REF", STORE_OPTIONS),
    "import": ("FILE", f"--preview --yes {STORE_OPTIONS}"),
    "resolve": ("REF", f"--keep {STORE_OPTIONS}"),
    "evaluate": (
        "DIR",
        "--method default all-points random-points genetic wall wall-variance wall-dtw hmm gmm "
        "--protocol kiosk first-five random-five "
        "--same-device --shipped --seed --json --scores --report --jobs "
        f"{STORE_OPTIONS} {READ_OPTIONS}",
    ),
    "calibrate": ("DIR", f"--out --credit --jobs {STORE_OPTIONS} {READ_OPTIONS}"),
    "inspect": ("FILE", f"--json {READ_OPTIONS}"),
    "convert": ("IN OUT", f"--force {READ_OPTIONS}"),
    "erase": ("REF", f"--yes {STORE_OPTIONS}"),
    "personal-copy": ("REF FILE", STORE_OPTIONS),
    "backup": ("FILE", STORE_OPTIONS),
    "restore": ("FILE", f"--yes {STORE_OPTIONS}"),
    "check": ("", STORE_OPTIONS),
    "audit": ("REF", f"--limit --csv --json {STORE_OPTIONS}"),
    "settings": ("NAME=VALUE", f"--json {STORE_OPTIONS}"),
    "passphrase": ("", STORE_OPTIONS),
    "recover": ("", STORE_OPTIONS),
    "accounts": ("", STORE_OPTIONS),
    "accounts add": ("NAME", f"--supervisor {STORE_OPTIONS}"),
    "accounts remove": ("NAME", STORE_OPTIONS),
    "accounts reset": ("NAME", STORE_OPTIONS),
    "accounts recovery-code": ("", STORE_OPTIONS),
}
SETTINGS = {
    "level": "relaxed",
    "id_check_after": 1,
    "lock_after": 3,
    "signer_idle_s": 60,
    "signer_warning_s": 10,
    "lock_idle_s": 100,
    "retention_years": 6,
    "old_template_years": 2,
    "backup_reminder_days": 9,
    "consent.en": "English text",
    "consent.fr": "French text",
    "consent.es": "Spanish text",
    "consent.de": "German text",
}


@pytest.fixture
def run_command(run_command, tmp_path, monkeypatch):
    """Run a command on a copy of the released store; return its exit status and output."""
    copy_released_store(tmp_path)
    monkeypatch.setenv("SIGNENROL_ACCOUNT", RELEASED_SUPERVISOR)
    monkeypatch.setenv("SIGNENROL_PASSPHRASE", RELEASED_PASSPHRASE)
    return lambda *arguments: run_command(*arguments)[:2]


def assert_has_keys(mapping, expected_keys):
    assert set(expected_keys.split()) - set(mapping) == set()


@pytest.mark.parametrize("command", COMMANDS)
def test_command_keeps_its_arguments_and_options(run_command, command):
    arguments, options = COMMANDS[command]
    exit_status, help_text = run_command(*command.split(), "--help")
    assert exit_status == 0
    usage_line = help_text.splitlines()[0].partition("[OPTIONS]")[2]
    assert re.findall(r"[A-Z=]+", usage_line)[: len(arguments.split())] == arguments.split()
    option_columns = re.findall(r"^  (-\S+(?: \S+)*)", help_text, re.MULTILINE)
    assert_has_keys(re.findall(r"[\w-]+", " ".join(option_columns)), options)


def test_exit_statuses_and_verify_json(run_command, signature_files, monkeypatch):
    enrol_options = ("--name", "Test signer", "--consent", "Form 1", "--approve")
    assert run_command("enrol", "T-1", *signature_files[:10], *enrol_options)[0] == 0
    assert run_command("verify", "T-1", signature_files[10])[0] == 0
    exit_status, output = run_command("verify", "PEN-1", signature_files[10], "--json")
    assert exit_status == 1
    assert_has_keys(json.loads(output), "id accepted score threshold level cause reason")
    assert run_command("verify", "LOCKED-1", signature_files[10])[0] == 2
    assert run_command("verify", "--no-such-option")[0] == 2

    def raise_keyboard_interrupt(_text):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr("sys.stdout.write", raise_keyboard_interrupt)
        assert run_command("list")[0] == 130


def test_list_json(run_command):
    expected = read_released_json("output.json")["list"]
    assert restrict_to_keys(json.loads(run_command("list", "--json")[1]), expected) == expected


def test_audit_json_and_csv(run_command):
    expected = read_released_json("output.json")["audit"]
    lines = json.loads(run_command("audit", "--json", "--limit", 100)[1])
    assert restrict_to_keys(lines[-len(expected) :], expected) == expected
    assert run_command("audit", "--csv", "audit.csv")[0] == 0
    header = next(csv.reader(Path("audit.csv").read_text("utf-8-sig").splitlines()))
    assert header[:6] == ["number", "at", "account", "action", "signer_id", "detail"]


def test_setting_names(run_command):
    assignments = [f"{name}={value}" for name, value in SETTINGS.items()]
    assert run_command("settings", *assignments)[0] == 0
    settings = json.loads(run_command("settings", "--json")[1])
    assert restrict_to_keys(settings, SETTINGS) == SETTINGS


def test_personal_copy_files_and_keys(run_command):
    expected = read_released_json("output.json")["records"]
    assert run_command("personal-copy", "PEN-1", "copy.zip")[0] == 0
    with zipfile.ZipFile("copy-for-review.zip") as archive:
        assert restrict_to_keys(json.loads(archive.read("records.json")), expected) == expected
    with zipfile.ZipFile("copy.zip") as archive:
        first_records = json.loads(archive.read("records.json"))["records"][:2]
        assert restrict_to_keys(first_records, expected["records"][:2]) == expected["records"][:2]
        assert_has_keys(json.loads(archive.read("access.json"))[0], "at by action detail")
        stem = f"signatures/{expected['records'][1]['samples'][0]}"
        assert_has_keys(archive.namelist(), f"README.txt {stem}.csv {stem}.svg")


def test_inspect_json(run_command, signature_files):
    assert_has_keys(
        json.loads(run_command("inspect", signature_files[0], "--json")[1]),
        "format samples hovering strokes duration rate width height unit pressure tilt fault "
        "details",
    )


def test_evaluate_json_and_scores_csv(run_command, tmp_path):
    writers = tuple(
        map(create_writer, (0, 1, 30, 70))
    )  # durations that span the entropy categories
    directory = write_corpus(tmp_path / "corpus", Corpus("Test corpus", writers))
    (directory / "Test writer 0/forged/4.csv").write_text("not a signature")
    options = ("--shipped", "--json", "--jobs", 1, "--scores", "scores.csv")
    summary = json.loads(run_command("evaluate", directory, *options)[1])
    assert_has_keys(
        summary,
        "gate categories improvement method protocol same_device seed corpus fitted held_out "
        "points_kept points failures_to_enrol bad_files notes",
    )
    for group in (summary, *summary["categories"].values()):
        assert_has_keys(group, "writers skilled random levels")
    assert_has_keys(summary["skilled"], "eer interval genuine forgeries")
    assert_has_keys(summary["levels"], "relaxed standard strict")
    assert_has_keys(
        summary["levels"]["strict"], "false_rejects skilled_false_accepts random_false_accepts"
    )
    assert_has_keys(summary["gate"], "genuine_passed skilled_caught random_caught")
    assert_has_keys(summary["improvement"][0], "removed skilled random")
    assert_has_keys(summary["corpus"], "name fingerprint writers genuine forgeries")
    assert_has_keys(summary["bad_files"][0], "name reason")
    assert_has_keys(
        next(csv.reader(Path("scores.csv").read_text("utf-8-sig").splitlines())),
        "writer category draw kind signature score accepted_relaxed accepted_standard "
        "accepted_strict",
    )


# Names are looked up from strings, so that a refactoring tool cannot rename both sides.
@pytest.mark.parametrize(
    ("module_name", "name", "positional_names", "keyword_names"),
    [
        ("signenrol", "read", "path", ""),
        ("signenrol", "Signature", "x y t stroke pressure device", "tilt_x tilt_y"),
        ("signenrol", "enrol", "samples", ""),
        ("signenrol", "verify", "template signature", "level earlier"),
        ("signenrol.formats.writing", "write", "signature path", ""),
        (
            "signenrol.formats.options",
            "ReadOptions",
            "",
            "format columns time_unit rate pressure_max decimal y_axis",
        ),
    ],
)
def test_python_signatures(module_name, name, positional_names, keyword_names):
    parameters = list(inspect.signature(getattr(import_module(module_name), name)).parameters)
    assert parameters[: len(positional_names.split())] == positional_names.split()
    assert_has_keys(parameters, keyword_names)


def test_python_attributes(signature_files):
    package = import_module("signenrol")
    samples = [package.read(path, **{"time_unit": "s"}) for path in signature_files]
    template = package.enrol(samples[:10])
    result = package.verify(template, samples[10], **{"level": "strict", "earlier": samples[10:]})
    assert_has_keys(dir(samples[0]), "x y t stroke pressure device tilt_x tilt_y")
    assert_has_keys(
        dir(template.quality), "entropy category provisional complexity variability advice"
    )
    assert_has_keys(dir(template.quality.advice[0]), "message")
    assert_has_keys(dir(result), "accepted score threshold reason cause")
    assert (bool(result), result.cause) == (False, "replay")
    with pytest.raises(package.SignenrolError):
        package.enrol(samples[:4])
