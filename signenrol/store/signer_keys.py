"""Per-signer keys, wrapped under the data key. Without its key, a signer's data is unreadable.

Wrapped keys and key tombstones start with a plaintext prefix and the signer ID, so that both can be
found in a file that is too corrupt for SQLite to open.
"""

import mmap
import re
from collections.abc import Container, Iterator
from contextlib import contextmanager
from pathlib import Path
from uuid import UUID

from signenrol.store.crypto import CIPHERTEXT_OVERHEAD_BYTES, KEY_BYTES, SecretKey

_KEY_PREFIX = b"signer-key/"
_TOMBSTONE_PREFIX = b"erased-key/"  # same length as _KEY_PREFIX, so the row is overwritten in place
_REMOVAL_PREFIX = b"remove-key/"  # distinct, so that recovery never turns a removal into an erasure
_WRAPPED_BYTES = KEY_BYTES + CIPHERTEXT_OVERHEAD_BYTES


class SignerKey(SecretKey):
    """A signer's key. It is stale if it is older than the data key, and then only decrypts."""

    is_stale = False


def wrap_signer_key(
    data_key: SecretKey, signer_id: UUID, signer_key: SecretKey, stale_version: int | None = None
) -> bytes:
    """Return the stored form of `signer_key`, encrypted under `data_key`.

    A stale key is bound to the row version `stale_version`, so it cannot be replayed later.
    """
    header = _KEY_PREFIX + signer_id.bytes
    return header + data_key.encrypt(
        signer_key.secret, _build_associated_data(header, stale_version)
    )


def unwrap_signer_key(
    data_key: SecretKey, signer_id: bytes, wrapped_key: object, row_version: int
) -> SignerKey | None:
    """Return the signer key in `wrapped_key`, or `None` if it is corrupt or destroyed."""
    header = _KEY_PREFIX + signer_id
    if not isinstance(wrapped_key, bytes) or not wrapped_key.startswith(header):
        return None
    for stale_version in (None, row_version):
        associated_data = _build_associated_data(header, stale_version)
        if secret := data_key.decrypt(wrapped_key[len(header) :], associated_data):
            signer_key = SignerKey(secret)
            signer_key.is_stale = stale_version is not None
            return signer_key
    return None


def _build_associated_data(header: bytes, stale_version: int | None) -> bytes:
    """Staleness is only in the associated data, so that the row keeps its size."""
    return header if stale_version is None else b"%b/stale/%d" % (header, stale_version)


def get_wrapped_key_owner(wrapped_key: object) -> bytes | None:
    """Return the unauthenticated signer ID in `wrapped_key`, or `None` if it is not bytes."""
    return wrapped_key[len(_KEY_PREFIX) :][:16] if isinstance(wrapped_key, bytes) else None


def build_key_tombstone(signer_id: UUID, *, is_removal: bool = False) -> bytes:
    """Return the bytes that overwrite the key of the erased or removed `signer_id`."""
    prefix = _REMOVAL_PREFIX if is_removal else _TOMBSTONE_PREFIX
    return prefix + signer_id.bytes + bytes(_WRAPPED_BYTES)


def destroy_keys_in_file(file: Path, signer_ids: Container[UUID]) -> bool:
    """Overwrite every key of `signer_ids` in the raw `file`, and return whether any was found."""
    with _map_file(file) as content:
        key_offsets = [
            (offset, signer_id)
            for offset, signer_id in _find_prefixed_ids(content, _KEY_PREFIX)
            if signer_id in signer_ids
        ]
        for offset, signer_id in key_offsets:
            key_tombstone = build_key_tombstone(signer_id)[: len(content) - offset]
            content[offset : offset + len(key_tombstone)] = key_tombstone
    return bool(key_offsets)


def find_key_tombstones(file: Path) -> set[UUID]:
    """Return the IDs of the signers whose keys are destroyed in the raw `file`."""
    with _map_file(file) as content:
        return {signer_id for _, signer_id in _find_prefixed_ids(content, _TOMBSTONE_PREFIX)}


def _find_prefixed_ids(content: mmap.mmap | bytearray, prefix: bytes) -> list[tuple[int, UUID]]:
    """Return the offset and signer ID of each occurrence of `prefix` in `content`."""
    matches = re.finditer(re.escape(prefix) + b"(.{16})", content, re.DOTALL)
    return [(match.start(), UUID(bytes=bytes(match[1]))) for match in matches]


@contextmanager
def _map_file(file: Path) -> Iterator[mmap.mmap | bytearray]:
    if not file.stat().st_size:  # cannot be mapped
        yield bytearray()
        return
    with file.open("r+b") as stream, mmap.mmap(stream.fileno(), 0) as content:
        yield content
        content.flush()
