import json
import subprocess
import sys

import pytest

from signenrol.cli.app import run_cli
from signenrol.evaluation import calibration
from signenrol.files import OutputKind, check_overwrite
from signenrol.services.calibration import get_active_calibration
from signenrol.verifier import fitting
from signenrol.verifier.calibration import Calibration, load_default_calibration
from tests.evaluation.corpora import create_corpus, write_corpus
from tests.stores import PASSPHRASE, create_session, enrol_synthetic_signer


@pytest.fixture(scope="module")
def corpus_directory(tmp_path_factory):
    directory = write_corpus(tmp_path_factory.mktemp("corpus") / "Test corpus", create_corpus(4))
    (directory / "Test writer 0/forged/4.csv").write_text("not a signature")
    return directory


@pytest.fixture
def run_in_process(capsys):
    def run_command(*arguments):
        return run_cli([*map(str, arguments), "--jobs", "1"]), *capsys.readouterr()

    return run_command


@pytest.fixture
def session(tmp_path, monkeypatch):
    with create_session(tmp_path) as session:
        monkeypatch.setenv("SIGNENROL_STORE", session.location)
        monkeypatch.setenv("SIGNENROL_PASSPHRASE", PASSPHRASE)
        yield session


@pytest.fixture
def _lower_calibration_minimums(monkeypatch):
    monkeypatch.setattr(calibration, "MIN_WRITER_COUNT", 4)
    monkeypatch.setattr(fitting, "MIN_WRITERS", 3)  # each fold leaves one writer out
    monkeypatch.setattr(calibration, "MIN_FORGERY_COUNT", 12)


def test_json_is_identical_with_one_and_two_processes(corpus_directory, run_in_process):
    arguments = [
        "evaluate",
        str(corpus_directory),
        "--method",
        "random-points",
        "--seed",
        "5",
        "--json",
    ]
    program = [sys.executable, "-m", "signenrol", *arguments, "--jobs", "2"]
    process = subprocess.run(program, capture_output=True, text=True, check=False)
    assert (process.returncode, process.stdout, process.stderr) == run_in_process(*arguments)
    summary = json.loads(process.stdout)
    assert 0 <= summary["random"]["eer"] <= summary["skilled"]["eer"] < 0.5
    assert (summary["method"], summary["protocol"], summary["seed"]) == (
        "random-points",
        "kiosk",
        5,
    )
    assert [bad_file["name"] for bad_file in summary["bad_files"]] == ["Test writer 0/forged/4.csv"]
    assert process.stderr.startswith("Left out Test writer 0/forged/4.csv: ")


def test_evaluate_prints_tables_and_writes_scores_and_report(
    corpus_directory, run_in_process, tmp_path
):
    scores_path, report_path = tmp_path / "scores.csv", tmp_path / "report.html"
    status, stdout, _ = run_in_process(
        "evaluate", corpus_directory, "--shipped", "--scores", scores_path, "--report", report_path
    )
    assert status == 0
    for text in ("All writers", "standard", "Bad files", load_default_calibration().source.name):
        assert text in stdout
    assert len(scores_path.read_text("utf-8").splitlines()) == 1 + 4 * (2 + 3 + 3)
    assert "<svg" in report_path.read_text("utf-8")
    check_overwrite(scores_path, OutputKind.SCORES)  # a later run may overwrite them
    check_overwrite(report_path, OutputKind.EVALUATION_REPORT)


def test_evaluate_defaults_to_the_stores_signers_without_names(session, run_in_process):
    assert run_in_process("evaluate") == (2, "", "There are no signers to evaluate.\n")
    for seed in (1, 2):
        enrol_synthetic_signer(session, seed)
    status, stdout, _ = run_in_process("evaluate", "--json")
    summary = json.loads(stdout)
    assert (status, summary["protocol"], summary["skilled"]["eer"]) == (0, "first-five", None)
    assert (summary["random"]["genuine"], summary["random"]["forgeries"]) == (10, 2)
    assert "Test signer" not in stdout


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("evaluate", "{}/missing"), "Cannot open the folder"),
        (("evaluate", "{}", "--report", "{}/missing/report.html"), "Cannot write"),
        (("evaluate", "{}", "--method", "other"), "'other' is not one of"),
        (("calibrate", "{}", "--out", "{}/new.json"), "Too little data"),
    ],
)
def test_error_is_one_line_and_writes_nothing(corpus_directory, run_in_process, arguments, cause):
    status, stdout, stderr = run_in_process(
        *(argument.format(corpus_directory) for argument in arguments)
    )
    assert (status, stdout, stderr.count("\n")) == (2, "", 1)
    assert cause in stderr
    assert not (corpus_directory / "new.json").exists()


@pytest.mark.usefixtures("_lower_calibration_minimums")
def test_calibrate_to_a_file_needs_no_store_and_records_no_path(
    corpus_directory, run_in_process, tmp_path
):
    output_path = tmp_path / "calibration.json"
    assert (
        run_in_process(
            "calibrate", corpus_directory, "--out", output_path, "--credit", "Test credit"
        )[0]
        == 0
    )
    source = Calibration.model_validate_json(output_path.read_bytes()).source
    assert (source.name, source.credit, source.writer_count) == ("Test corpus", "Test credit", 4)
    assert corpus_directory.parent.name not in output_path.read_text("utf-8")
    check_overwrite(output_path, OutputKind.CALIBRATION)


@pytest.mark.usefixtures("_lower_calibration_minimums")
def test_calibrate_installs_in_the_store(session, corpus_directory, run_in_process):
    status, stdout, stderr = run_in_process("calibrate", corpus_directory)
    assert (status, stdout.splitlines()[-1]) == (0, "Installed in the store.")
    assert "forged/4.csv" in stderr
    assert get_active_calibration(session).calibration.source.name == "Test corpus"
