"""The container format of bundles and backups: a plaintext header, then encrypted frames."""

import hashlib
import itertools
import os
import re
from collections.abc import Iterable, Iterator
from enum import StrEnum
from typing import BinaryIO

from signenrol.domain.errors import InvalidArchiveError, NewerVersionError
from signenrol.domain.values import StoredModel, parse_stored_json
from signenrol.store.crypto import SecretKey
from signenrol.store.data_key import DataKey
from signenrol.store.keyring import Keyring

ARCHIVE_VERSION = 2
_MAGIC_LINE_PATTERN = re.compile(rb"signenrol (bundle|backup) ([1-9][0-9]{0,3})\n")
_MAX_MAGIC_LINE_BYTES = 32
_SALT_BYTES = 16
_LENGTH_BYTES = 4
_MAX_HEADER_BYTES = 1 << 20  # thousands of accounts
_MAX_FRAME_BYTES = 1 << 26  # five times the largest signature


class ArchiveKind(StrEnum):
    """The type of an archive, as written in its first line."""

    BUNDLE = "bundle"
    BACKUP = "backup"


class ArchiveHeader(StoredModel):
    """The plaintext header of an archive."""

    keyring: Keyring
    salt: bytes  # makes each file's key unique
    key_check: bytes


def write_frames(
    file: BinaryIO, kind: ArchiveKind, key: SecretKey, keyring: Keyring, frames: Iterable[bytes]
) -> None:
    """Write the header and encrypted `frames`. A final empty frame makes truncation detectable."""
    salt = os.urandom(_SALT_BYTES)
    header = ArchiveHeader(keyring=keyring, salt=salt, key_check=_compute_key_check(key, salt))
    magic_line = f"signenrol {kind} {ARCHIVE_VERSION}\n".encode()
    preamble = magic_line + _add_length_prefix(header.to_bytes())
    digest = hashlib.sha256(preamble).digest()
    file.write(preamble + digest)
    file_key = _derive_file_key(key, digest)
    for number, frame in enumerate(itertools.chain(frames, [b""])):
        file.write(_add_length_prefix(file_key.encrypt(frame, _build_associated_data(number))))


class FrameReader:
    """Validates an archive's header and decrypts its frames."""

    def __init__(self, file: BinaryIO, kind: ArchiveKind) -> None:
        self._file, self._kind = file, kind
        line = file.readline(_MAX_MAGIC_LINE_BYTES)
        match = _MAGIC_LINE_PATTERN.fullmatch(line)
        if not match:
            raise InvalidArchiveError(f"The file is not a signenrol {kind}.")
        if match[1].decode() != kind:
            raise InvalidArchiveError(f"The file is a {match[1].decode()}, not a {kind}.")
        if int(match[2]) > ARCHIVE_VERSION:
            raise NewerVersionError(f"The {kind} was made by a newer signenrol; update this one.")
        header = self._read_block(_MAX_HEADER_BYTES)
        self._digest = hashlib.sha256(line + _add_length_prefix(header)).digest()
        if file.read(len(self._digest)) != self._digest:
            raise self.create_corrupt_error()
        self.header = parse_stored_json(ArchiveHeader, header, f"The {kind}")
        self._first_frame_offset = file.tell()

    def create_corrupt_error(self) -> InvalidArchiveError:
        """Return the error for a truncated or altered archive."""
        return InvalidArchiveError(f"The {self._kind} is incomplete or has been altered.")

    def find_matching_key(self, key: DataKey) -> DataKey | None:
        """Return the generation of `key` that encrypted the archive, or `None`."""
        key = key.get_generation(self.header.keyring.generation)
        return key if _compute_key_check(key, self.header.salt) == self.header.key_check else None

    def iter_frames(self, key: SecretKey) -> Iterator[bytes]:
        """Yield the decrypted frames from the start. Only full iteration detects truncation."""
        self._file.seek(self._first_frame_offset)
        file_key = _derive_file_key(key, self._digest)
        for number in itertools.count():
            frame = file_key.decrypt(
                self._read_block(_MAX_FRAME_BYTES), _build_associated_data(number)
            )
            if frame is None or (not frame and self._file.read(1)):
                raise self.create_corrupt_error()
            if not frame:
                return
            yield frame

    def _read_block(self, max_bytes: int) -> bytes:
        length = int.from_bytes(self._file.read(_LENGTH_BYTES))
        if length > max_bytes or len(content := self._file.read(length)) != length:
            raise self.create_corrupt_error()
        return content


def _add_length_prefix(content: bytes) -> bytes:
    return len(content).to_bytes(_LENGTH_BYTES) + content


def _compute_key_check(key: SecretKey, salt: bytes) -> bytes:
    return key.compute_hmac(b"archive-check/" + salt)


def _derive_file_key(key: SecretKey, header_digest: bytes) -> SecretKey:
    return key.derive_subkey(b"archive/" + header_digest)


def _build_associated_data(number: int) -> bytes:
    return b"frame/%d" % number
