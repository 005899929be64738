"""Atomic file writes, and the guard against overwriting an unrelated file."""

import os
import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from enum import StrEnum
from pathlib import Path
from typing import BinaryIO

from signenrol.errors import SignenrolError
from signenrol.private_files import restrict_to_owner


class OutputKind(StrEnum):
    """A type of output file. The value is its name in error messages."""

    PDF = "a PDF"
    PERSONAL_COPY = "a personal copy"
    AUDIT_TRAIL = "an audit trail"
    SCORES = "a table of scores"
    EVALUATION_REPORT = "an evaluation's report"
    CALIBRATION = "a calibration"
    BUNDLE = "a bundle"
    BACKUP = "a backup"
    RECEIPT = "a receipt"
    PUBLIC_KEYS = "a set of public keys"


_HEADER_PATTERNS = {
    OutputKind.PDF: rb"%PDF-",
    OutputKind.PERSONAL_COPY: rb"PK.{28}README\.txt",
    OutputKind.AUDIT_TRAIL: rb'.{3}"number","at","account"',
    OutputKind.SCORES: rb'.{3}"writer","category","draw"',
    OutputKind.EVALUATION_REPORT: rb"<!doctype html>.*<title>Evaluation of ",
    OutputKind.CALIBRATION: rb'\{\s*"prototypes"',
    OutputKind.BUNDLE: rb"signenrol bundle ",
    OutputKind.BACKUP: rb"signenrol backup ",
    OutputKind.RECEIPT: rb"eyJ[\w-]+\.eyJ",
    OutputKind.PUBLIC_KEYS: rb'\{\s*"keys"',
}
_HEADER_BYTES = 256
# No other kind of output replaces these, whatever the user has confirmed.
_PROTECTED_HEADERS = {
    b"SQLite format 3\0": "a store or another database",
    **{_HEADER_PATTERNS[kind]: kind for kind in (OutputKind.BUNDLE, OutputKind.BACKUP)},
}


def check_overwrite(
    path: Path | None,
    kind: OutputKind | None = None,
    *,
    store_path: Path | None = None,
    error_type: type[SignenrolError] = SignenrolError,
) -> None:
    """Raise `error_type` if writing `path` would destroy a file that must be kept.

    `store_path` is never overwritten. If `kind` is given, the parent directory must exist, and
    an existing file must be empty or of that kind. A `path` of None means no output, and passes.
    """
    if path is None:
        return
    if store_path and path.exists() and path.samefile(store_path):
        raise error_type(f"{path} is the store itself; choose another name.")
    if kind is None:
        return
    if not path.parent.is_dir() or (path.exists() and not path.is_file()):
        raise error_type(f"Cannot write {path}: it must be a file in a folder that exists.")
    header = _read_header(path)
    if header and not re.match(_HEADER_PATTERNS[kind], header, re.DOTALL):
        raise error_type(f"{path} exists and is not {kind}; choose another name.")


def _read_header(path: Path) -> bytes:
    """Return the first bytes of the file at `path`; none if it does not exist."""
    if not path.exists():
        return b""
    with path.open("rb") as file:
        return file.read(_HEADER_BYTES)


def write_atomically(path: str | os.PathLike[str], content: bytes) -> None:
    """Write `content` to `path` with `open_atomically`; raise `SignenrolError` on failure.

    It never replaces a store, a bundle or a backup.
    """
    path = Path(path)
    try:
        if path.exists() and not path.is_file():  # the rename would replace a device or a pipe
            raise SignenrolError(f"Cannot write {path}: it is not an ordinary file.")
        header = _read_header(path)
        for protected_header, description in _PROTECTED_HEADERS.items():
            if header.startswith(protected_header):
                raise SignenrolError(f"{path} is {description}; choose another name.")
        with open_atomically(path) as file:
            file.write(content)
    except OSError as error:
        raise SignenrolError(f"Cannot write {path}: {error.strerror}.") from None


@contextmanager
def open_atomically(path: Path) -> Iterator[BinaryIO]:
    """Yield a readable and writable temporary file that replaces `path` if the block succeeds.

    The file is owner-only. On any failure it is deleted and `path` is unchanged.
    """
    descriptor, name = tempfile.mkstemp(dir=path.parent, prefix=".signenrol-")
    temporary_path = Path(name)
    try:
        with os.fdopen(descriptor, "w+b") as file:
            restrict_to_owner(temporary_path)
            yield file
            sync_file(file)
        replace_durably(temporary_path, path)
    finally:
        temporary_path.unlink(missing_ok=True)


def sync_file(file: BinaryIO) -> None:
    """Flush `file` to the disk, so that a full disk is reported now."""
    file.flush()
    os.fsync(file.fileno())


def replace_durably(source: Path, target: Path) -> None:
    """Rename `source` to `target`, and sync the directory so that the rename is durable."""
    source.replace(target)
    if os.name == "posix":
        descriptor = os.open(target.parent, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
