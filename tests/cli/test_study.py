import json
from pathlib import Path

import pytest

from signenrol.services.calibration import get_active_calibration
from signenrol.services.login import sign_in
from signenrol.store.study import SIGNATURE_KIND
from signenrol.verifier.calibration import load_default_calibration
from tests.stores import PASSPHRASE
from tests.study import complete_first_day, complete_study, get_volunteer_name


@pytest.fixture
def session(run_command):
    assert run_command("init").status == 0
    with sign_in("store.db", PASSPHRASE) as session:
        yield session


def test_a_study_is_listed_evaluated_and_erased(run_command, session):
    assert run_command("evaluate", "--study").has_error("No volunteer")
    complete_study(session, [11, 12, 13])
    progress = json.loads(run_command("study", "--json").stdout)
    assert (progress["complete"], progress["volunteers"][0]["forgeries_received"]) == (3, 10)
    narrower = json.loads(run_command("study", "--json", "--margin", "0.5").stdout)
    assert narrower["missing"] > progress["missing"]
    assert run_command("study", "--margin", "0").has_error("The margin must be")

    assert run_command("evaluate", "--study", "--jobs", 1, "--scores", "scores.csv").status == 0
    scores = Path("scores.csv").read_text("utf-8")
    assert (scores.count('"skilled"'), "Synthetic volunteer" in scores) == (30, False)

    assert run_command("study", "erase").has_error("NAME or --all")
    assert run_command("study", "erase", get_volunteer_name(11)).has_error("--yes")
    assert run_command("study", "erase", get_volunteer_name(11), "--yes").status == 0
    assert get_volunteer_name(11) not in run_command("study").stdout


def test_erasure_reaches_the_snapshot_of_a_restore(run_command):
    run_command("init")
    with sign_in("store.db", PASSPHRASE) as session:
        complete_first_day(session, 11)
    assert run_command("backup", "store.backup").status == 0
    assert run_command("restore", "store.backup", "--yes").status == 0
    assert run_command("study", "erase", "--all", "--yes").stderr == ""
    [snapshot_path] = Path().glob("*.replaced/*.db")
    with sign_in(str(snapshot_path), PASSPHRASE) as snapshot:
        assert snapshot.store.read_attachments(SIGNATURE_KIND) == []


def write_calibration(change):
    document = json.loads(load_default_calibration().model_dump_json())
    change(document)
    Path("site.json").write_text(json.dumps(document), "utf-8")


def test_a_calibration_file_is_installed(run_command, session):
    write_calibration(lambda document: document["source"].update(name="Another branch"))
    assert "Another branch" in run_command("calibrate", "--install", "site.json").stdout
    assert get_active_calibration(session).calibration.source.name == "Another branch"


def clear_error_rates(document):
    for fusion in document["rule"]["fusions"].values():
        fusion.pop("errors")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (dict.clear, "is not a calibration"),
        (lambda document: document["source"].pop("algorithm"), "algorithm version 1"),
        (clear_error_rates, "invalid weights or error rates"),
    ],
)
def test_an_unusable_calibration_file_is_rejected(run_command, session, change, message):
    write_calibration(change)
    assert run_command("calibrate", "--install", "site.json").has_error(message)
    assert get_active_calibration(session).installed_at is None
