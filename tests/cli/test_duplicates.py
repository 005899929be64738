import json


def test_a_duplicate_is_noted_listed_and_dismissed(run_enrolled, signature_files):
    assert json.loads(run_enrolled("duplicates", "--json").stdout) == []
    result = run_enrolled("enrol", "T-2", *signature_files[2:], "--name", "Other", "--consent", "2")
    assert (result.status, "T-1" in result.stdout) == (0, False)
    assert "resembles that of T-1" in result.stderr

    [pair] = json.loads(run_enrolled("duplicates", "--json").stdout)
    assert pair == {"references": ["T-1", "T-2"], "score": pair["score"]}
    assert 0 < pair["score"] < 45
    assert "Test signer" in run_enrolled("duplicates").stdout

    assert run_enrolled("duplicates", "--dismiss", "T-1", "T-1").has_error("not listed")
    assert run_enrolled("duplicates", "--dismiss", "T-2", "T-1").status == 0
    assert run_enrolled("duplicates", "--rescan").stdout == "No possible duplicates.\n"
