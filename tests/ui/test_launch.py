import ctypes
import os
import subprocess
import sys
from pathlib import Path

import pytest

from signenrol.ui import diagnostics

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="requires Linux")


def run_python(*arguments, **environment):
    unset = ("DISPLAY", "WAYLAND_DISPLAY", "XDG_SESSION_TYPE", "QT_QPA_PLATFORM")
    inherited = {name: value for name, value in os.environ.items() if name not in unset}
    command = [sys.executable, *arguments]
    return subprocess.run(
        command,
        cwd=Path(__file__).parents[2],
        env=inherited | environment,
        capture_output=True,
        text=True,
    )


def get_error_message(result):
    assert result.returncode == 2
    assert "Traceback" not in result.stderr
    assert result.stderr.count("\n") == 1
    return result.stderr


@linux_only
def test_without_a_display_the_user_is_told_what_to_do():
    message = get_error_message(run_python("-m", "signenrol"))
    assert "start signenrol from a desktop" in message or "sudo apt install" in message


@linux_only
@pytest.mark.parametrize(
    ("library", "package"), [("libEGL.so.1", "libegl1"), ("libxcb-icccm.so.4", "libxcb-icccm4")]
)
def test_a_library_that_will_not_load_is_named_by_its_package(tmp_path, library, package):
    (tmp_path / library).write_bytes(b"")  # found first, and unloadable
    message = get_error_message(
        run_python("-m", "signenrol", "demo", LD_LIBRARY_PATH=str(tmp_path))
    )
    assert package in message.partition("sudo apt install")[2].split()


def test_any_other_cause_is_included_in_the_message(monkeypatch):
    monkeypatch.setattr(ctypes, "CDLL", lambda _name: None)
    monkeypatch.setenv("DISPLAY", ":7")
    assert "(could not connect to display :7)" in diagnostics.diagnose_startup_failure(
        "could not connect to display :7"
    )


def test_the_first_window_imports_no_slow_library():
    script = (
        "import sys\n"
        "from signenrol.ui.application import create_application\n"
        "from signenrol.ui.main_window import MainWindow\n"
        "application, window = create_application(), MainWindow()\n"
        "print(*sys.modules)"
    )
    loaded = set(run_python("-c", script, QT_QPA_PLATFORM="offscreen").stdout.split())
    assert "signenrol.ui.login.stack" in loaded
    assert not loaded & {"numba", "numpy", "pyqtgraph", "scipy", "sklearn", "sqlalchemy"}


@linux_only
def test_a_directory_named_after_a_signer_is_not_remembered(tmp_path):
    directory = tmp_path / "Test signer"
    directory.mkdir()
    script = (
        "import sys\n"
        "from PySide6.QtWidgets import QApplication, QWidget\n"
        "from signenrol.ui.common.file_dialogs import select_save_path\n"
        "from tests.ui.helpers import answer_file_dialog\n"
        "application, window = QApplication(), QWidget()\n"
        "select_save_path(window, 'Save', '', 'copy.zip', print).setDirectory(sys.argv[1])\n"
        "answer_file_dialog('copy.zip')"
    )
    result = run_python("-c", script, str(directory), QT_QPA_PLATFORM="offscreen")
    assert result.stdout.strip() == str(directory / "copy.zip")
    assert "Test%20signer" not in Path(os.environ["XDG_CONFIG_HOME"], "QtProject.conf").read_text()
