"""A store's data key, with the keys that it has replaced."""

import hmac
import os
from collections.abc import Iterable
from functools import cached_property

from signenrol.store.crypto import KEY_BYTES, SecretKey


class DataKey(SecretKey):
    """One generation of the data key. It gives every earlier generation, but no later one."""

    def __init__(self, secret: bytes, retired_secrets: tuple[bytes, ...] = ()) -> None:
        super().__init__(secret)
        self.retired_secrets = retired_secrets  # oldest first

    @property
    def generation(self) -> int:
        """The number of rotations that led to this key."""
        return len(self.retired_secrets)

    def generate_successor(self) -> DataKey:
        """Return a random key of the next generation."""
        return DataKey(os.urandom(KEY_BYTES), (*self.retired_secrets, self.secret))

    def get_generation(self, generation: int) -> DataKey:
        """Return the key of `generation`, or this key if `generation` is not an earlier one."""
        if generation >= self.generation:
            return self
        return DataKey(self.retired_secrets[generation], self.retired_secrets[:generation])

    def descends_from(self, other: DataKey) -> bool:
        """Return whether `other` is this key or one that it has replaced."""
        return hmac.compare_digest(self.get_generation(other.generation).secret, other.secret)

    def hash_customer_reference(self, normalised_customer_reference: bytes) -> bytes:
        """Return the index hash of a customer reference: one nested HMAC for each generation.

        The nesting lets a rotation update a tombstone's hash, whose customer reference is unknown.
        """
        return apply_hmacs(self.index_hmac_keys, normalised_customer_reference)

    def update_customer_reference_hash(
        self, customer_reference_hash: bytes, old_key: DataKey
    ) -> bytes:
        """Return `customer_reference_hash`, made with the ancestor `old_key`, under this key."""
        return apply_hmacs(self.index_hmac_keys[old_key.generation + 1 :], customer_reference_hash)

    @cached_property
    def index_hmac_keys(self) -> list[bytes]:
        """The HMAC keys of `hash_customer_reference`, oldest first."""
        secrets = (*self.retired_secrets, self.secret)
        return [SecretKey(secret).compute_hmac(b"references") for secret in secrets]


def apply_hmacs(secrets: Iterable[bytes], message: bytes) -> bytes:
    """Return `message` after one HMAC-SHA-256 under each of `secrets`."""
    for secret in secrets:
        message = hmac.digest(secret, message, "sha256")
    return message
