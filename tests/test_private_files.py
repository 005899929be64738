"""The Windows ACL, with the Win32 API mocked."""

import ctypes
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import Mock

import pytest

from signenrol import private_files
from signenrol.errors import SignenrolError
from signenrol.files import write_atomically
from signenrol.machine import get_setting_path, save_kiosk_name
from signenrol.store.backup import write_backup
from signenrol.store.restore import restore_backup
from tests.store.factories import create_test_store


@pytest.fixture
def win32(monkeypatch):
    library = Mock()
    monkeypatch.setattr(private_files, "sys", SimpleNamespace(platform="win32"))
    monkeypatch.setattr(ctypes, "WinDLL", Mock(return_value=library), raising=False)
    monkeypatch.setattr(ctypes, "get_last_error", library.GetLastError, raising=False)
    monkeypatch.setattr(ctypes, "WinError", lambda code: OSError(code, "Denied"), raising=False)
    return library


def test_the_store_snapshots_settings_and_outputs_get_a_protected_owner_only_acl(win32, tmp_path):
    store_path = tmp_path / "kiosk" / "store.db"
    with create_test_store(store_path) as store:
        write_backup(store, tmp_path / "backup")
        snapshot_path = restore_backup(store, tmp_path / "backup").snapshot_path
    save_kiosk_name("Test kiosk")
    settings_directory = get_setting_path("kiosk-name").parent
    calls = win32.SetFileSecurityW.call_args_list
    paths = {Path(call.args[0]) for call in calls}
    assert paths >= {store_path, snapshot_path, snapshot_path.parent, settings_directory}
    temporary_paths = {path for path in paths if path.name.startswith(".signenrol-")}
    assert {path.parent for path in temporary_paths} == {tmp_path, settings_directory}
    assert {call.args[1] for call in calls} == {0x80000000 | 0x4}  # a protected DACL
    conversions = win32.ConvertStringSecurityDescriptorToSecurityDescriptorW.call_args_list
    assert {call.args[0] for call in conversions} == {"D:P(A;OICI;FA;;;OW)"}


def test_nothing_is_written_if_the_acl_fails_unless_the_volume_has_no_acls(win32, tmp_path):
    win32.SetFileSecurityW.return_value = 0
    win32.GetLastError.return_value = 5  # ERROR_ACCESS_DENIED
    with pytest.raises(SignenrolError, match="Denied"):
        write_atomically(tmp_path / "output", b"content")
    assert list(tmp_path.iterdir()) == []
    win32.GetLastError.return_value = 50  # ERROR_NOT_SUPPORTED
    write_atomically(tmp_path / "output", b"content")
    assert (tmp_path / "output").read_bytes() == b"content"
