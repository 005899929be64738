"""AES-256-GCM encryption, with every ciphertext bound to its row by associated data."""

import hmac
import os
from typing import Self

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM

from signenrol.domain.errors import CorruptRecordError

KEY_BYTES = 32
_NONCE_BYTES = 12
CIPHERTEXT_OVERHEAD_BYTES = _NONCE_BYTES + 16  # the nonce and the tag


def create_corrupt_record_error(subject: str) -> CorruptRecordError:
    """Return the error for a record, described by `subject`, that fails authentication."""
    return CorruptRecordError(f"{subject} is damaged or has been tampered with; restore a backup.")


class SecretKey:
    """A 256-bit key. `associated_data` starts with the type of the content, followed by its row."""

    def __init__(self, secret: bytes) -> None:
        self.secret = secret
        self._cipher = AESGCM(secret)

    @classmethod
    def generate_random(cls) -> Self:
        """Return a new random key."""
        return cls(os.urandom(KEY_BYTES))

    def encrypt(self, plaintext: bytes, associated_data: bytes) -> bytes:
        """Return a random nonce followed by the ciphertext and tag of `plaintext`."""
        nonce = os.urandom(_NONCE_BYTES)
        return nonce + self._cipher.encrypt(nonce, plaintext, associated_data)

    def decrypt(self, ciphertext: bytes | None, associated_data: bytes) -> bytes | None:
        """Return the plaintext, or `None` if `ciphertext` or `associated_data` is altered."""
        # A flipped bit can turn an SQLite blob into a number, text or NULL.
        if not isinstance(ciphertext, bytes) or len(ciphertext) < CIPHERTEXT_OVERHEAD_BYTES:
            return None
        try:
            return self._cipher.decrypt(
                ciphertext[:_NONCE_BYTES], ciphertext[_NONCE_BYTES:], associated_data
            )
        except InvalidTag:
            return None

    def compute_hmac(self, message: bytes) -> bytes:
        """Return the HMAC-SHA-256 of `message`."""
        return hmac.digest(self.secret, message, "sha256")

    def derive_subkey(self, purpose: bytes) -> SecretKey:
        """Return an independent key for `purpose`."""
        return SecretKey(self.compute_hmac(purpose))
