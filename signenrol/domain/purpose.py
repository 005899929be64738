"""What a signature was given for: a purpose, a transaction ID and a document's hash."""

import hashlib
import re
import unicodedata
from pathlib import Path

from signenrol.domain.values import StoredModel, validate_label
from signenrol.errors import SignenrolError

SHA256_PATTERN = "[0-9a-fA-F]{64}"
# These reorder characters, so that the signer would read "200" where the text holds "002".
_BIDI_OVERRIDES = frozenset({"LRO", "RLO"})


class Purpose(StoredModel):
    """The subject of a verification. A field that was not given is `None`."""

    text: str | None = None  # shown to the signer
    transaction_id: str | None = None
    document_sha256: str | None = None  # lowercase hexadecimal


def create_purpose(
    text: str | None = None, transaction_id: str | None = None, document_sha256: str | None = None
) -> Purpose | None:
    """Return the validated purpose, or `None` if all arguments are blank.

    Raise `SignenrolError`, naming the field, if a value is invalid.
    """
    if document_sha256 and not re.fullmatch(SHA256_PATTERN, document_sha256):
        raise SignenrolError("The document's SHA-256 must be 64 hexadecimal digits.")
    purpose = Purpose(
        text=_validate_line(text, "purpose"),
        transaction_id=_validate_line(transaction_id, "transaction ID"),
        document_sha256=document_sha256.lower() if document_sha256 else None,
    )
    return None if purpose == Purpose() else purpose


def _validate_line(text: str | None, field_name: str) -> str | None:
    """Return `text` as one stripped line, or `None` if it is blank."""
    if not text or text.isspace():
        return None
    if not _BIDI_OVERRIDES.isdisjoint(map(unicodedata.bidirectional, text)):
        raise SignenrolError(f"The {field_name} holds a bidirectional override character.")
    return validate_label(text, field_name)


def compute_document_hash(path: Path) -> str:
    """Return the hexadecimal SHA-256 of the file at `path`."""
    if path.exists() and not path.is_file():  # a device or a pipe may never end
        raise SignenrolError(f"Cannot read {path}: it is not an ordinary file.")
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError as error:
        raise SignenrolError(f"Cannot read {path}: {error.strerror}.") from None
