import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from tests.store import postgres
from tests.stores import PASSPHRASE, write_sample_files

OTHER_STORE = ("--store", "other.db")


def list_customer_references(run_command, *options):
    return [row["reference"] for row in json.loads(run_command("list", "--json", *options).stdout)]


def test_bundle_is_previewed_and_imported_into_another_store(run_enrolled, signature_files):
    assert run_enrolled("export", "bundle").status == 0
    run_enrolled("init", *OTHER_STORE)
    assert "1 new" in run_enrolled("import", "bundle", "--preview", *OTHER_STORE).stdout
    assert list_customer_references(run_enrolled, *OTHER_STORE) == []
    assert run_enrolled("import", "bundle", *OTHER_STORE).status == 0
    assert "1 unchanged" in run_enrolled("import", "bundle", *OTHER_STORE).stdout
    assert run_enrolled("verify", "T-1", signature_files[10], *OTHER_STORE).status == 0


def test_a_bundle_can_have_its_own_passphrase(run_enrolled, monkeypatch):
    monkeypatch.setenv("SIGNENROL_FILE_PASSPHRASE", "only for this bundle")
    assert run_enrolled("export", "bundle", "T-2").has_error("T-2")
    assert run_enrolled("export", "bundle", "T-1").status == 0
    monkeypatch.delenv("SIGNENROL_FILE_PASSPHRASE")
    assert run_enrolled("import", "bundle").has_error("passphrase")
    assert run_enrolled("export", "second").has_error("set SIGNENROL_FILE_PASSPHRASE")


def test_conflict_is_listed_and_resolved(run_enrolled, signature_files, tmp_path):
    run_enrolled("init", *OTHER_STORE)
    conflicting_files = write_sample_files(tmp_path / "rival", 2, 5)
    run_enrolled(
        "enrol", "T-1", *conflicting_files, "--name", "Rival", "--consent", "Form 2", *OTHER_STORE
    )
    run_enrolled("export", "bundle", *OTHER_STORE)
    assert "1 conflict" in run_enrolled("import", "bundle").stdout
    assert run_enrolled("verify", "T-1", signature_files[10]).has_error("two kiosks")
    assert run_enrolled("resolve", "T-1").stdout.splitlines()[2].split()[:2] == ["2", "Rival"]
    assert run_enrolled("resolve", "T-1", "--keep", 3).has_error("only 2")
    assert run_enrolled("resolve", "T-1", "--keep", 1).status == 0
    assert run_enrolled("verify", "T-1", signature_files[10]).status == 0


def test_a_backup_restores_on_a_clean_machine(run_enrolled, signature_files):
    new_store = ("--store", "new/machine.db")
    assert run_enrolled("backup", "backup").status == 0
    assert run_enrolled("restore", "backup", *new_store).has_error("--yes")
    assert run_enrolled("restore", "backup", "--yes", *new_store).status == 0
    assert run_enrolled("verify", "T-1", signature_files[10], *new_store).status == 0
    assert run_enrolled("check", *new_store).status == 0


def test_a_backup_restores_over_a_newly_made_store(run_enrolled):
    run_enrolled("backup", "backup")
    run_enrolled("init", *OTHER_STORE)
    assert "is kept as" in run_enrolled("restore", "backup", "--yes", *OTHER_STORE).stdout
    assert list_customer_references(run_enrolled, *OTHER_STORE) == ["T-1"]


def test_restore_does_not_recreate_an_erased_signer(run_enrolled):
    run_enrolled("backup", "backup")
    run_enrolled("erase", "T-1", "--yes")
    assert "not brought back: 1 signer" in run_enrolled("restore", "backup", "--yes").stdout
    assert list_customer_references(run_enrolled) == []


def test_backup_restores_over_a_corrupt_store(run_enrolled):
    run_enrolled("backup", "backup")
    Path("store.db").write_bytes(b"ruined" * 1000)
    assert run_enrolled("list").has_error("damaged")
    assert run_enrolled("restore", "backup", "--yes").status == 0
    assert list_customer_references(run_enrolled) == ["T-1"]


def test_check_reports_the_corrupt_signer(run_enrolled, signature_files):
    with closing(sqlite3.connect("store.db")) as database, database:
        database.execute("UPDATE inks SET sealed = zeroblob(99)")
    result = run_enrolled("check")
    assert result.status == 1
    assert "T-1" in result.stdout
    assert run_enrolled("verify", "T-1", signature_files[10]).has_error("damaged")


def test_the_audit_trail_is_shown_and_exported(run_enrolled):
    [entry] = json.loads(run_enrolled("audit", "T-1", "--json").stdout)
    assert (entry["account"], entry["action"]) == ("supervisor", "enrolled")
    assert len(run_enrolled("audit", "--limit", 2).stdout.splitlines()) == 3
    assert run_enrolled("audit", "--csv", "audit.csv").status == 0
    text = Path("audit.csv").read_text(encoding="utf-8-sig")
    assert "enrolled" in text
    assert not any(secret in text for secret in ("T-1", "Test signer", PASSPHRASE))


@pytest.mark.skipif(not postgres.SERVER_URL, reason=postgres.SKIP_REASON)
def test_store_migrates_to_postgresql_and_back(run_enrolled, signature_files):
    run_enrolled("backup", "backup")
    with postgres.create_scratch_database() as url:
        assert run_enrolled("--store", url, "restore", "backup", "--yes").status == 0
        assert run_enrolled("--store", url, "verify", "T-1", signature_files[10]).status == 0
        run_enrolled(
            "--store", url, "enrol", "T-2", *signature_files[:5], "--name", "Test", "--consent", "F"
        )
        assert run_enrolled("--store", url, "check").status == 0
        assert run_enrolled("--store", url, "backup", "backup").status == 0
    assert run_enrolled("restore", "backup", "--yes", *OTHER_STORE).status == 0
    assert list_customer_references(run_enrolled, *OTHER_STORE) == ["T-2", "T-1"]


def test_non_interactive_import_erases_only_with_yes(run_enrolled):
    assert run_enrolled("export", "before").status == 0
    run_enrolled("erase", "T-1", "--yes")
    run_enrolled("export", "after")
    run_enrolled("init", *OTHER_STORE)
    run_enrolled("import", "before", *OTHER_STORE)
    assert run_enrolled("import", "after", *OTHER_STORE).has_error("--yes")
    assert list_customer_references(run_enrolled, *OTHER_STORE) == ["T-1"]
    assert run_enrolled("import", "after", "--yes", *OTHER_STORE).status == 0
    assert list_customer_references(run_enrolled, *OTHER_STORE) == []


def test_output_overwrites_only_a_file_of_the_same_type(run_enrolled):
    protected_paths = [Path("backup"), Path("store.db"), Path("notes.pdf")]
    run_enrolled("backup", "backup")
    Path("notes.pdf").write_text("notes")
    before = [path.read_bytes() for path in protected_paths]
    assert run_enrolled("report", "T-1", "notes.pdf").has_error("choose another name")
    for command in (
        "audit --csv",
        "personal-copy T-1",
        "evaluate --scores",
        "evaluate --report",
        "calibrate --out",
    ):
        for path in protected_paths:
            assert run_enrolled(*command.split(), path).has_error("choose another name")
    assert [path.read_bytes() for path in protected_paths] == before
    for _ in range(2):
        assert run_enrolled("audit", "--csv", "trail.csv").status == 0
        assert run_enrolled("personal-copy", "T-1", "copy.zip").status == 0
