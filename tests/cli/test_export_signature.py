from pathlib import Path

import numpy as np

from signenrol.formats.reading import read
from tests.stores import PASSPHRASE


def test_a_sample_and_an_attempt_are_exported_and_audited(run_enrolled, signature_files):
    run_enrolled("verify", "T-1", signature_files[10])
    assert run_enrolled("export-signature", "T-1", "out.csv", "--sample", "2").status == 0
    assert np.array_equal(read("out.csv").x, read(signature_files[1]).x)
    export_attempt = ("export-signature", "T-1", "out.csv", "--attempt", "last")
    assert run_enrolled(*export_attempt).has_error("--force")
    assert run_enrolled(*export_attempt, "--force").status == 0
    assert np.array_equal(read("out.csv").x, read(signature_files[10]).x)
    assert run_enrolled("audit", "--json").stdout.count("as .csv") == 2


def test_a_failed_export_writes_and_audits_nothing(run_enrolled, monkeypatch):
    for arguments, message in (
        ("out.csv", "either"),
        ("out.csv --sample 0", "from 1 to"),
        ("out.csv --attempt 1", "0 attempts"),
        ("out.doc --sample 1", "end its name in"),
    ):
        assert run_enrolled("export-signature", "T-1", *arguments.split()).has_error(message)
    assert "exported" not in run_enrolled("audit", "--json").stdout
    monkeypatch.setenv("SIGNENROL_NEW_PASSPHRASE", PASSPHRASE)
    run_enrolled("accounts", "add", "desk")
    as_operator = ("out.csv", "--sample", "1", "--account", "desk")
    assert run_enrolled("export-signature", "T-1", *as_operator).has_error("reviewer")
    assert not list(Path().glob("out.*"))
