"""The data key, encrypted to a key pair that each passphrase and the recovery code derive."""

import hashlib
import os
import secrets
import unicodedata
from collections.abc import Iterable
from itertools import batched
from typing import NamedTuple
from uuid import UUID

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives import hpke
from cryptography.hazmat.primitives.asymmetric.x25519 import X25519PrivateKey, X25519PublicKey
from cryptography.hazmat.primitives.kdf.argon2 import Argon2id
from pydantic import Field

from signenrol.domain.credentials import normalise_recovery_code, validate_passphrase
from signenrol.domain.values import StoredModel, normalise_label
from signenrol.store.crypto import CIPHERTEXT_OVERHEAD_BYTES, KEY_BYTES, SecretKey
from signenrol.store.data_key import DataKey

_SALT_BYTES = 16
_CODE_ALPHABET = "0123456789ABCDEFGHJKMNPQRSTVWXYZ"  # Crockford's: no two are easily confused
_CODE_LENGTH = 30  # 150 bits
_HPKE_SUITE = hpke.Suite(hpke.KEM.X25519, hpke.KDF.HKDF_SHA256, hpke.AEAD.AES_256_GCM)
_RETIRED_KEYS_ASSOCIATED_DATA = b"retired-keys"


class Argon2Cost(StoredModel):
    """Argon2id parameters. The bounds keep a crafted file from exhausting memory or time."""

    memory_kib: int = Field(ge=8, le=1 << 19)
    passes: int = Field(ge=1, le=8)
    lanes: int = Field(ge=1, le=8)


ARGON2_COST = Argon2Cost(memory_kib=1 << 16, passes=3, lanes=4)  # RFC 9106's second recommendation


class KeySlot(StoredModel):
    """A key, wrapped for one passphrase or recovery code.

    Argon2id turns that secret into the slot key, which derives an X25519 key pair. A slot of
    schema 0001 has no `public_key`: its slot key encrypts `wrapped_key` directly.
    """

    account_id: UUID | None  # None for the recovery code, and for a bundle's passphrase
    name_hint: int  # one byte of a hash of the name: finds the slot, but cannot confirm a name
    salt: bytes = Field(min_length=_SALT_BYTES)
    cost: Argon2Cost
    wrapped_key: bytes
    public_key: bytes | None = None
    mac: bytes | None = None  # under the wrapped key; authenticates the slot if the root is lost
    issued_to: UUID | None = None  # the account that was shown the recovery code

    @classmethod
    def from_key(cls, key: SecretKey, passphrase: str) -> KeySlot:
        """Return a slot without an account that wraps `key` for the new `passphrase`."""
        return Credential.from_passphrase(passphrase).slot.wrap_key(key)

    def derive_credential(self, secret: str) -> Credential:
        """Return the credential for `secret`, which may be wrong. This runs Argon2id."""
        return Credential(self, _derive_slot_key(secret, self.salt, self.cost))

    def unwrap_key(self, secret: str) -> SecretKey | None:
        """Return the wrapped key, or `None` if `secret` is wrong."""
        return self.derive_credential(secret).unwrap_key()

    def wrap_key(self, key: SecretKey) -> KeySlot:
        """Return a copy that wraps `key`, or this slot if it has no public key."""
        if not self.public_key:
            return self
        public_key = X25519PublicKey.from_public_bytes(self.public_key)
        wrapped_key = _HPKE_SUITE.encrypt(key.secret, public_key, self.associated_data)
        return self.model_copy(update={"wrapped_key": wrapped_key, "mac": self.compute_mac(key)})

    def compute_mac(self, key: SecretKey) -> bytes:
        """Return the HMAC that binds the account and the public key to `key`."""
        return key.compute_hmac(self.associated_data + b"/" + (self.public_key or b""))

    @property
    def associated_data(self) -> bytes:
        """The bytes that bind `wrapped_key` to the account."""
        return b"slot" + (self.account_id.bytes if self.account_id else b"")

    def matches_name_hint(self, name: str) -> bool:
        """Return whether the slot can belong to the account called `name`."""
        return self.name_hint == _compute_name_hint(self.salt, name)


class Credential(NamedTuple):
    """A slot and the slot key that a secret derives. A rotation changes only the slot."""

    slot: KeySlot
    slot_key: SecretKey

    @classmethod
    def from_passphrase(
        cls, passphrase: str, account_id: UUID | None = None, name: str = ""
    ) -> Credential:
        """Validate the new `passphrase`; return a credential whose slot wraps no key yet."""
        validate_passphrase(passphrase, name)
        return create_credential(passphrase, account_id, name)

    def unwrap_key(self) -> SecretKey | None:
        """Return the key in the slot, or `None` if the slot key is wrong."""
        slot = self.slot
        try:
            secret = (
                _HPKE_SUITE.decrypt(slot.wrapped_key, self._private_key, slot.associated_data)
                if slot.public_key
                else self.slot_key.decrypt(slot.wrapped_key, slot.associated_data)
            )
        except InvalidTag:
            return None
        return SecretKey(secret) if secret and len(secret) == KEY_BYTES else None

    def add_public_key(self) -> KeySlot:
        """Return the slot with its public key. It opens nothing until `wrap_key` is called."""
        public_key = self._private_key.public_key().public_bytes_raw()
        return self.slot.model_copy(update={"public_key": public_key})

    @property
    def _private_key(self) -> X25519PrivateKey:
        return X25519PrivateKey.from_private_bytes(self.slot_key.compute_hmac(b"private-key"))


class Keyring(StoredModel):
    """The key slots: the only part of a store or archive that is readable without a secret."""

    slots: tuple[KeySlot, ...] = ()
    retired_keys: bytes = b""  # the earlier data keys, encrypted under the current one

    @property
    def generation(self) -> int:
        """The generation of the data key."""
        return max(len(self.retired_keys) - CIPHERTEXT_OVERHEAD_BYTES, 0) // KEY_BYTES

    @property
    def account_slots(self) -> list[KeySlot]:
        """The slots that belong to accounts."""
        return [slot for slot in self.slots if slot.account_id]

    def find_slot(self, account_id: UUID | None) -> KeySlot | None:
        """Return the slot of `account_id`, which is `None` for the recovery code, if it exists."""
        return next((slot for slot in self.slots if slot.account_id == account_id), None)

    def with_slots(self, slots: Iterable[KeySlot]) -> Keyring:
        """Return a copy that has only `slots`."""
        return self.model_copy(update={"slots": tuple(slots)})

    def without_slot(self, account_id: UUID | None) -> Keyring:
        """Return a copy without the slot of `account_id`."""
        return self.with_slots(slot for slot in self.slots if slot.account_id != account_id)

    def with_credential(self, credential: Credential, key: DataKey) -> Keyring:
        """Return a copy in which the account's slot wraps `key` for `credential`."""
        slot = credential.add_public_key().wrap_key(key)
        return self.with_slots((*self.without_slot(slot.account_id).slots, slot))

    def with_key(self, key: DataKey) -> Keyring:
        """Return a copy whose slots wrap the rotated `key`, if they have a public key."""
        retired_keys = key.encrypt(b"".join(key.retired_secrets), _RETIRED_KEYS_ASSOCIATED_DATA)
        slots = tuple(slot.wrap_key(key) for slot in self.slots)
        return Keyring(slots=slots, retired_keys=retired_keys)

    def unlock_data_key(self, credential: Credential) -> DataKey | None:
        """Return the data key, or `None` unless `credential` unwraps the current generation."""
        slot = self.find_slot(credential.slot.account_id)
        key = credential._replace(slot=slot).unwrap_key() if slot else None
        if not key or not self.retired_keys:
            return DataKey(key.secret) if key else None
        plaintext = key.decrypt(self.retired_keys, _RETIRED_KEYS_ASSOCIATED_DATA)
        if not plaintext:
            return None
        return DataKey(key.secret, tuple(map(bytes, batched(plaintext, KEY_BYTES, strict=True))))

    def unlock_with_secret(self, slot: KeySlot, secret: str) -> DataKey | None:
        """Return the data key if `secret`, a passphrase or recovery code, opens `slot`."""
        secret = secret if slot.account_id else normalise_recovery_code(secret)
        return self.unlock_data_key(slot.derive_credential(secret))


def unwrap_first_key(slots: Iterable[KeySlot], secret: str) -> SecretKey | None:
    """Return the key of the first of `slots` that `secret` unwraps, or `None`."""
    return next(filter(None, (slot.unwrap_key(secret) for slot in slots)), None)


def generate_recovery_code(issued_to: UUID) -> tuple[str, Credential]:
    """Return a random code in its printed format, for the account `issued_to`, and its slot key."""
    recovery_code = normalise_recovery_code(
        "".join(secrets.choice(_CODE_ALPHABET) for _ in range(_CODE_LENGTH))
    )
    slot, slot_key = create_credential(recovery_code, None, "")
    return recovery_code, Credential(slot.model_copy(update={"issued_to": issued_to}), slot_key)


def create_credential(secret: str, account_id: UUID | None, name: str) -> Credential:
    """Return a credential with a new salt, without validating `secret`."""
    salt = os.urandom(_SALT_BYTES)
    credential = KeySlot(
        account_id=account_id,
        name_hint=_compute_name_hint(salt, name),
        salt=salt,
        cost=ARGON2_COST,
        wrapped_key=b"",
    ).derive_credential(secret)
    return credential._replace(slot=credential.add_public_key())


def _derive_slot_key(secret: str, salt: bytes, cost: Argon2Cost) -> SecretKey:
    """Return the Argon2id key for `secret`."""
    # Keyboards differ in how they compose accents.
    encoded_secret = unicodedata.normalize("NFKC", secret).encode(errors="surrogatepass")
    memory_kib = max(cost.memory_kib, 8 * cost.lanes)  # Argon2's minimum
    argon2 = Argon2id(
        salt=salt,
        length=KEY_BYTES,
        iterations=cost.passes,
        lanes=cost.lanes,
        memory_cost=memory_kib,
    )
    return SecretKey(argon2.derive(encoded_secret))


def _compute_name_hint(salt: bytes, name: str) -> int:
    return hashlib.sha256(salt + normalise_label(name)).digest()[0]
