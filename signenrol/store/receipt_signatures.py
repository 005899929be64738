"""Signing and checking receipts: JWS with Ed25519, and public keys as JWK or PEM."""

import hashlib
import json

import jwt
from cryptography.exceptions import UnsupportedAlgorithm
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey
from cryptography.hazmat.primitives.serialization import load_pem_public_key
from jwt.algorithms import OKPAlgorithm
from jwt.utils import base64url_encode

from signenrol.domain.errors import InvalidReceiptError
from signenrol.errors import SignenrolError

_ALGORITHM = "EdDSA"  # RFC 9864 renames it to "Ed25519", which many libraries do not accept yet


class SigningKey:
    """An Ed25519 private key, created from a 32-byte `seed`."""

    def __init__(self, seed: bytes) -> None:
        private_key = Ed25519PrivateKey.from_private_bytes(seed)
        self._private_key = jwt.Key.load(private_key, _ALGORITHM)
        jwk = OKPAlgorithm.to_jwk(private_key.public_key(), as_dict=True)
        canonical_jwk = json.dumps(jwk, sort_keys=True, separators=(",", ":")).encode()
        self.id = base64url_encode(hashlib.sha256(canonical_jwk).digest()).decode()  # RFC 7638
        self.public_jwk = jwk | {"kid": self.id, "alg": _ALGORITHM, "use": "sig"}

    def sign_payload(self, payload: bytes) -> str:
        """Return the JWS of `payload`, in compact serialisation."""
        return jwt.PyJWS().encode(payload, self._private_key, headers={"kid": self.id})


def parse_public_keys(content: bytes) -> list[Ed25519PublicKey]:
    """Return the Ed25519 keys in `content`: a JWK set, a single JWK or a PEM public key."""
    try:
        if content.lstrip().startswith(b"-----BEGIN"):
            keys = [load_pem_public_key(content)]
        else:
            document = json.loads(content)
            keys = [key.key for key in jwt.PyJWKSet(document.get("keys", [document])).keys]
    except (
        jwt.PyJWTError,
        UnsupportedAlgorithm,
        ValueError,
        TypeError,
        AttributeError,
        RecursionError,
    ):
        keys = []
    if public_keys := [key for key in keys if isinstance(key, Ed25519PublicKey)]:
        return public_keys
    raise SignenrolError("The key file holds no Ed25519 public key as a JWK set, a JWK or PEM.")


def verify_jws(jws: bytes, public_keys: list[Ed25519PublicKey]) -> bytes:
    """Return the payload of `jws`. Raise `InvalidReceiptError` unless one of the keys signed it."""
    for public_key in public_keys:
        try:
            return bytes(jwt.PyJWS().decode(jws, jwt.Key.load(public_key, _ALGORITHM)))
        except jwt.InvalidSignatureError:
            continue
        except jwt.InvalidTokenError:
            raise InvalidReceiptError("The receipt was altered, or is not a receipt.") from None
    raise InvalidReceiptError("The receipt was altered, or was signed with another key.")


def read_unverified_payload(jws: bytes) -> bytes:
    """Return the payload of `jws`, which the caller has authenticated in another way."""
    return bytes(jwt.PyJWS().decode(jws, options={"verify_signature": False}))
