import json

from tests.stores import write_sample_files


def test_rename_changes_the_name_and_reference(run_enrolled, signature_files):
    assert run_enrolled("rename", "T-1").has_error("--name, --reference")
    result = run_enrolled("rename", "T-1", "--name", "New name", "--reference", "N-1")
    assert result.stdout == "T-1 (Test signer) is now N-1 (New name).\n"
    assert run_enrolled("verify", "N-1", signature_files[10]).status == 0
    assert run_enrolled("rename", "T-1", "--name", "Other").has_error("Nobody is enrolled as T-1")


def test_verifying_a_suspended_signer_is_an_error(run_enrolled, signature_files):
    assert run_enrolled("resume", "T-1").has_error("not suspended")
    assert run_enrolled("suspend", "T-1", "--reason", " ").has_error("reason must not be empty")
    assert run_enrolled("suspend", "T-1", "--reason", "Reported stolen").status == 0
    assert run_enrolled("verify", "T-1", signature_files[10]).has_error("suspended")
    [row] = json.loads(run_enrolled("list", "--only", "suspended", "--json").stdout)
    assert row["suspended"]
    assert run_enrolled("resume", "T-1").status == 0
    assert run_enrolled("verify", "T-1", signature_files[10]).status == 0


def test_enrol_folder_takes_names_and_skips_an_unnamed_writer(run_command, tmp_path):
    for seed in (1, 2):
        write_sample_files(tmp_path / "writers" / f"W{seed}", seed, 5)
    (tmp_path / "names.csv").write_text("reference,name\nw1,First signer\n")
    run_command("init")
    result = run_command("enrol-folder", "writers", "--consent", "Form 1", "--names", "names.csv")
    assert (result.status, "W2: The file of names has no name" in result.stderr) == (2, True)
    rows = json.loads(run_command("list", "--json").stdout)
    assert [(row["reference"], row["name"]) for row in rows] == [("W1", "First signer")]
