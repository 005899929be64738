"""Commands that could lose or leak data by default."""

import json
import shutil
import zipfile
from pathlib import Path

from signenrol.domain.records import ReviewVerdict
from signenrol.formats.writing import write
from signenrol.services.login import sign_in
from signenrol.services.review import record_finding
from signenrol.services.signers import find_signer
from tests.store import factories
from tests.store.freeze import FROZEN_DIRECTORY
from tests.stores import PASSPHRASE, create_impostor_probe, write_sample_files

OTHER_STORE = ("--store", "other.db")


def test_export_replaces_a_bundle_only_with_force(run_enrolled, monkeypatch):
    monkeypatch.setenv("SIGNENROL_FILE_PASSPHRASE", PASSPHRASE + " for a bundle")
    run_enrolled("export", "bundle")
    content = Path("bundle").read_bytes()
    assert run_enrolled("export", "bundle").has_error("--force")
    assert Path("bundle").read_bytes() == content
    assert run_enrolled("export", "bundle", "--force").status == 0
    assert Path("bundle").read_bytes() != content
    assert run_enrolled("export", "store.db", "--force").has_error("the store itself")


def test_convert_with_force_does_not_replace_a_store(run_command, signature_files):
    run_command("init", "--store", "store.csv")
    assert run_command("convert", signature_files[0], "store.csv", "--force").has_error("a store")
    assert run_command("check", "--store", "store.csv").status == 0


def test_enrolling_again_under_another_name_changes_nothing(run_enrolled, signature_files):
    arguments = ("enrol", "t-1", *signature_files[:5], "--consent", "2", "--id-check", "passport")
    before = run_enrolled("list", "--json").stdout
    assert run_enrolled(*arguments, "--name", "Other").has_error("enrolled as Test signer")
    assert run_enrolled("list", "--json").stdout == before
    assert run_enrolled(*arguments, "--name", "TEST  signer").status == 0


def test_an_operator_gets_the_decision_without_a_score(run_enrolled, signature_files, monkeypatch):
    monkeypatch.setenv("SIGNENROL_NEW_PASSPHRASE", PASSPHRASE)
    run_enrolled("accounts", "add", "desk")
    write(create_impostor_probe(), "impostor.csv")
    as_operator = ("--account", "desk")
    accepted = run_enrolled("verify", "T-1", signature_files[10], "--json", *as_operator)
    assert (accepted.status, [*json.loads(accepted.stdout)]) == (0, ["id", "level", "accepted"])
    for _ in range(5):
        rejected = run_enrolled("verify", "T-1", "impostor.csv", *as_operator)
        assert (rejected.status, rejected.stdout.splitlines()[:-1]) == (1, ["Not accepted."])
    assert run_enrolled("verify", "T-1", signature_files[11], *as_operator).has_error("24 hours")
    assert run_enrolled("report", "T-1", "--attempts", *as_operator).has_error("supervisor")
    assert (
        "Score" in run_enrolled("verify", "T-1", "impostor.csv", "--account", "supervisor").stdout
    )


def test_audit_accepts_any_limit(run_enrolled):
    assert "enrolled" in run_enrolled("audit", "--limit", "9" * 30).stdout


def test_personal_copy_has_set_aside_enrolments_and_no_staff_data(
    run_enrolled, tmp_path, monkeypatch
):
    monkeypatch.setenv("SIGNENROL_FILE_PASSPHRASE", PASSPHRASE + " for a bundle")
    run_enrolled("init", *OTHER_STORE)
    files = write_sample_files(tmp_path / "second", 2)
    run_enrolled("enrol", "T-1", *files, "--name", "Test signer", "--consent", "2", *OTHER_STORE)
    run_enrolled("export", "bundle", *OTHER_STORE)
    run_enrolled("import", "bundle")
    run_enrolled("resolve", "T-1", "--keep", 1)
    write(create_impostor_probe(), "impostor.csv")
    reason = json.loads(run_enrolled("verify", "T-1", "impostor.csv", "--json").stdout)["reason"]
    with sign_in("store.db", PASSPHRASE) as session:
        record_finding(session, find_signer(session, "T-1").id, ReviewVerdict.RE_ENROL, "Suspect")

    assert "copy-for-review.zip" in run_enrolled("personal-copy", "T-1", "copy.zip").stdout
    texts = {}
    for name in ("copy.zip", "copy-for-review.zip"):
        with zipfile.ZipFile(name) as archive:
            members = archive.namelist()
            texts[name] = "".join(archive.read(m).decode() for m in members if m.endswith(".json"))
        assert sum(member.startswith("set-aside/") for member in members) == 1
        assert sum(member.endswith(".csv") for member in members) == (
            21 if name == "copy.zip" else 0
        )
    assert '"accepted": false' in texts["copy.zip"]
    for staff_text in ("Suspect", "re-enrol", reason, '"score"', '"cause"', '"contributions"'):
        assert staff_text not in texts["copy.zip"]
        assert staff_text in texts["copy-for-review.zip"]


def test_a_script_confirms_a_replaced_template_and_a_removal_does_not_travel(
    run_enrolled, signature_files, monkeypatch
):
    monkeypatch.setenv("SIGNENROL_FILE_PASSPHRASE", PASSPHRASE + " for a bundle")
    run_enrolled("init", *OTHER_STORE)
    run_enrolled("export", "first")
    run_enrolled("import", "first", *OTHER_STORE)
    options = ("--name", "Test signer", "--consent", "2", "--id-check", "passport")
    run_enrolled("enrol", "T-1", *signature_files[:5], *options)
    run_enrolled("export", "second")
    failed_import = run_enrolled("import", "second", *OTHER_STORE)
    assert failed_import.has_error("--yes")
    assert "In the bundle: 1 updated, 1 template replaced." in failed_import.stdout
    assert run_enrolled("import", "second", "--yes", *OTHER_STORE).status == 0

    removal = run_enrolled("erase", "T-1", "--this-store-only", "--yes", *OTHER_STORE)
    assert "other stores keep them" in removal.stdout
    run_enrolled("export", "third", *OTHER_STORE)
    assert "In the bundle: no signers." in run_enrolled("import", "third").stdout
    run_enrolled("import", "second", *OTHER_STORE)
    assert "every store that imports" in run_enrolled("erase", "T-1", "--yes", *OTHER_STORE).stdout
    run_enrolled("export", "fourth", *OTHER_STORE)
    assert "In the bundle: 1 to be erased here." in run_enrolled("import", "fourth").stdout


def test_restore_loosens_no_setting(run_command):
    run_command("init")
    run_command("settings", "lock_after=4", "retention_years=6")
    run_command("backup", "backup")
    run_command("settings", "level=strict", "lock_after=5", "lock_idle_s=60", "retention_years=7")
    assert "stricter" in run_command("restore", "backup", "--yes").stdout
    expected = {"level": "strict", "lock_after": 4, "lock_idle_s": 60, "retention_years": 6}
    assert json.loads(run_command("settings", "--json").stdout).items() >= expected.items()


def test_the_kiosk_name_is_changed_and_then_shown_without_signing_in(run_command, monkeypatch):
    run_command("init")
    assert run_command("kiosk-name", "Hall 2").status == 0
    monkeypatch.delenv("SIGNENROL_PASSPHRASE")
    assert run_command("kiosk-name").stdout == "Hall 2\n"


def test_enrol_folder_does_not_revive_a_signer_who_was_renamed_and_erased(run_command, tmp_path):
    write_sample_files(tmp_path / "writers" / "C-1", 1)
    run_command("init")
    enrol_arguments = ("enrol-folder", "writers", "--consent", "Form 1")
    assert run_command(*enrol_arguments).status == 0
    assert run_command("rename", "C-1", "--reference", "C-9").status == 0
    assert run_command("erase", "C-9", "--yes").status == 0
    assert "C-1: This signer was erased" in run_command(*enrol_arguments).stderr


def test_a_duplicate_with_another_name_is_only_in_the_part_for_review(run_enrolled, tmp_path):
    run_enrolled("init", *OTHER_STORE)
    files = write_sample_files(tmp_path / "second", 2, 5)
    run_enrolled("enrol", "T-1", *files, "--name", "Test stranger", "--consent", "2", *OTHER_STORE)
    run_enrolled("export", "bundle", *OTHER_STORE)
    run_enrolled("import", "bundle")
    run_enrolled("resolve", "T-1", "--keep", 1)
    run_enrolled("personal-copy", "T-1", "copy.zip")
    for name, expected in (("copy.zip", (10, False)), ("copy-for-review.zip", (5, True))):
        with zipfile.ZipFile(name) as archive:
            members = archive.namelist()
            has_name = any(b"Test stranger" in archive.read(member) for member in members)
        assert (sum(member.endswith(".csv") for member in members), has_name) == expected


def test_a_new_recovery_code_names_the_accounts_that_need_a_colleague(run_command, monkeypatch):
    shutil.copy(FROZEN_DIRECTORY / "0001.store", "store.db")
    monkeypatch.setenv("SIGNENROL_PASSPHRASE", factories.PASSPHRASE)
    result = run_command("accounts", "recovery-code", "--account", factories.SUPERVISOR_NAME)
    assert "a colleague to sign in with them: Test operator." in result.stdout
