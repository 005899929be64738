from typing import NamedTuple

import pytest

from signenrol.cli import app, session
from tests.stores import PASSPHRASE, write_sample_files


class CommandResult(NamedTuple):
    status: int
    stdout: str
    stderr: str

    def has_error(self, text):
        """Return whether the status is 2 and standard error is one line that contains `text`."""
        return self.status == 2 and self.stderr.count("\n") == 1 and text in self.stderr


@pytest.fixture
def run_command(tmp_path, monkeypatch, capsys):
    """Run a command as a script would: store and passphrase variables set, and no terminal."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("SIGNENROL_STORE", "store.db")
    monkeypatch.setenv(session.PASSPHRASE_VARIABLE, PASSPHRASE)
    monkeypatch.setenv(session.FILE_PASSPHRASE_VARIABLE, PASSPHRASE)
    monkeypatch.setattr("sys.stdin.isatty", lambda: False)

    def invoke_cli(*arguments):
        return CommandResult(
            app.run_cli([str(argument) for argument in arguments]), *capsys.readouterr()
        )

    return invoke_cli


@pytest.fixture(scope="session")
def signature_files(tmp_path_factory):
    """Twelve signature files of one signer."""
    return write_sample_files(tmp_path_factory.mktemp("signatures") / "one", 1, 12)


@pytest.fixture
def run_enrolled(run_command, signature_files):
    """`run_command`, with a store in which T-1 is enrolled from the first ten files."""
    assert run_command("init").status == 0
    result = run_command(
        "enrol", "T-1", *signature_files[:10], "--name", "Test signer", "--consent", "Form 1"
    )
    assert result.status == 0, result.stderr
    return run_command
