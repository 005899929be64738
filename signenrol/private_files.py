"""Owner-only files and directories. Windows ignores POSIX modes, so it gets an ACL."""

import sys
from contextlib import suppress
from pathlib import Path
lazy import ctypes

_OWNER_ONLY_SDDL = "D:P(A;OICI;FA;;;OW)"  # inherit nothing; the owner has full access
_SDDL_REVISION = 1
_PROTECTED_DACL_INFORMATION = 0x80000004
_NO_ACL_SUPPORT_ERRORS = (1, 50)  # ERROR_INVALID_FUNCTION and ERROR_NOT_SUPPORTED, as on FAT


def create_private_file(path: Path) -> None:
    """Create an empty owner-only file at `path`, or restrict the existing one."""
    path.touch(mode=0o600)
    restrict_to_owner(path)


def create_private_directory(path: Path) -> None:
    """Create an owner-only directory at `path`, and its parents. An existing one is unchanged."""
    if not path.is_dir():
        create_private_directory(path.parent)
        path.mkdir(mode=0o700, exist_ok=True)
        restrict_to_owner(path)


def restrict_to_owner(path: Path) -> None:
    """Deny every other user access to `path`, if its file system has permissions."""
    if sys.platform == "win32":
        security = ctypes.WinDLL("advapi32", use_last_error=True)
        descriptor = ctypes.c_void_p()
        is_set = security.ConvertStringSecurityDescriptorToSecurityDescriptorW(
            _OWNER_ONLY_SDDL, _SDDL_REVISION, ctypes.byref(descriptor), None
        ) and security.SetFileSecurityW(str(path), _PROTECTED_DACL_INFORMATION, descriptor)
        error_code = ctypes.get_last_error()
        ctypes.WinDLL("kernel32").LocalFree(descriptor)
        if not is_set and error_code not in _NO_ACL_SUPPORT_ERRORS:
            raise ctypes.WinError(error_code)
    elif path.stat().st_mode & 0o077:
        with suppress(PermissionError):  # FAT has one mode for the whole volume
            path.chmod(path.stat().st_mode & 0o700)
