import json

import pytest

from signenrol import read
from signenrol.cli.app import run_cli

TABLE = "across,y,t,pressure\n" + "".join(f"{i},{i * i},{25 * i},{100 + i}\n" for i in range(11))


@pytest.fixture
def table_path(tmp_path):
    path = tmp_path / "ink.csv"
    path.write_text(TABLE)
    return str(path)


def test_inspect_reports_ambiguity_then_prints_summary(table_path, capsys):
    assert run_cli(["inspect", table_path]) == 2
    assert "No column is headed x; choose with --column" in capsys.readouterr().err
    assert run_cli(["inspect", table_path, "--column", "x=across"]) == 0
    output = capsys.readouterr().out
    assert all(
        text in output for text in ("0.25 s at 40 Hz", "10 x 100 units", "Assumed time unit")
    )
    assert (
        run_cli(["inspect", table_path, "--column", "x=1", "--pressure-max", "200", "--json"]) == 0
    )
    assert json.loads(capsys.readouterr().out)["pressure"] == [0.5, 0.55]


def test_convert_reports_assumptions_and_overwrites_only_with_force(table_path, tmp_path, capsys):
    target = tmp_path / "ink.inkml"
    command = ["convert", table_path, str(target), "--column", "x=1"]
    assert run_cli(command) == 0
    assert "Assumed full pressure: 1023" in capsys.readouterr().err
    assert run_cli([*command, "--y-axis", "up"]) == 2
    assert read(target).y[-1] == 100
    assert run_cli([*command, "--y-axis", "up", "--force"]) == 0
    assert read(target).y[-1] == -100


def test_inspect_json_keeps_its_keys(table_path, capsys):
    assert run_cli(["inspect", table_path, "--column", "x=1", "--json"]) == 0
    assert list(json.loads(capsys.readouterr().out)) == [
        *("format", "samples", "hovering", "strokes", "duration", "rate", "width", "height"),
        *("unit", "pressure", "tilt", "fault", "details"),
    ]
