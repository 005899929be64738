import os
from importlib import import_module
from pathlib import Path

import pytest
from hypothesis import given, settings, strategies

from signenrol.ui.diagnostics import diagnose_startup_failure
from tests.store.fast_argon2 import fast_argon2  # noqa: F401

os.environ["QT_QPA_PLATFORM"] = "offscreen"
os.environ["PYTHON_KEYRING_BACKEND"] = "keyring.backends.fail.Keyring"  # never the user's own
settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=50)
settings.load_profile("seeded")

SHARED_DIRECTORY = Path(__file__).resolve().parents[2] / "shared"


@pytest.hookimpl(tryfirst=True)
def pytest_configure():
    """Name the system package that Qt lacks, instead of pytest-qt's traceback."""
    try:
        import_module("PySide6.QtWidgets")
    except ImportError as error:
        raise pytest.UsageError(diagnose_startup_failure(str(error))) from None


def pytest_collection_finish():
    """Initialise Hypothesis now: after the window's `gc.freeze()`, it would warn about its PRNG."""
    given(strategies.none())(lambda _: None)()


def _require_shared_directory(relative_path):
    if not (SHARED_DIRECTORY / relative_path).is_dir():
        pytest.skip(f"needs ../shared/{relative_path}, which is not part of the project")
    return SHARED_DIRECTORY / relative_path


@pytest.fixture(scope="session")
def corpus_directory():
    return _require_shared_directory("corpora/svc2004-task2")


@pytest.fixture(scope="session")
def shared_files():
    return _require_shared_directory("files")


@pytest.fixture(autouse=True)
def _isolated_home(tmp_path, monkeypatch):
    """Keep every test away from the user's real store and settings."""
    for name in ("XDG_DATA_HOME", "XDG_CONFIG_HOME"):
        monkeypatch.setenv(name, str(tmp_path / name.lower()))
    for name in ("SIGNENROL_STORE", "SIGNENROL_PASSPHRASE"):
        monkeypatch.delenv(name, raising=False)
