from signenrol.formats.writing import write
from signenrol.services.exchange import export_signers
from tests.legacy_templates import (
    ONE_FOREIGN_SAMPLE,
    TWO_SIGNERS,
    generate_mixed_samples,
    store_unchecked_template,
)
from tests.stores import PASSPHRASE, create_session


def enrol_mixed_files(run_command, seeds):
    file_names = [f"{index}.csv" for index in range(len(seeds))]
    for sample, file_name in zip(generate_mixed_samples(seeds), file_names, strict=True):
        write(sample, file_name)
    run_command("init")
    return run_command("enrol", "T-1", *file_names, "--name", "Test signer", "--consent", "Form 1")


def test_enrol_names_and_leaves_out_a_foreign_file(run_command):
    result = enrol_mixed_files(run_command, ONE_FOREIGN_SAMPLE)
    assert "6.csv is unlike the other samples, and was left out." in result.stdout
    assert "Enrolled T-1 from 9 files." in result.stdout


def test_enrol_fails_without_a_majority(run_command):
    assert enrol_mixed_files(run_command, TWO_SIGNERS).has_error("not one signature of one person")


def test_import_checks_templates_up_to_a_limit_and_list_checks_the_rest(
    run_command, signature_files, tmp_path, monkeypatch
):
    with create_session(tmp_path, "elsewhere.db") as other_session:
        for customer_reference in ("T-1", "T-2"):
            store_unchecked_template(other_session, TWO_SIGNERS, customer_reference)
        export_signers(other_session, None, tmp_path / "bundle", PASSPHRASE)
    monkeypatch.setenv("SIGNENROL_FILE_PASSPHRASE", PASSPHRASE)
    monkeypatch.setattr("signenrol.cli.exchange._MAX_CHECKED_TEMPLATE_COUNT", 1)
    run_command("init")
    output = run_command("import", "bundle").stdout
    assert "accept nobody: 1." in output
    assert "before their first use: 1." in output
    assert run_command("list", "--only", "inconsistent").stdout.count("accepts nobody") == 2
    assert run_command("verify", "T-2", signature_files[10]).has_error("accepts nobody")
