"""Writing and checking receipt files. Neither needs a store."""

from pathlib import Path

from pydantic import ValidationError

from signenrol.domain.errors import DocumentMismatchError, InvalidReceiptError
from signenrol.domain.purpose import compute_document_hash
from signenrol.domain.receipt import ReceiptClaims
from signenrol.errors import SignenrolError
from signenrol.files import OutputKind, check_overwrite, write_atomically
lazy from signenrol.store.receipt_signatures import parse_public_keys, verify_jws

_MAX_FILE_BYTES = 1 << 20  # thousands of public keys


def write_receipt(path: Path, jws: str) -> None:
    """Write the receipt `jws` to `path`."""
    check_overwrite(path, OutputKind.RECEIPT)
    write_atomically(path, jws.encode())


def verify_receipt(path: Path, key_path: Path, document_path: Path | None = None) -> ReceiptClaims:
    """Return the claims of the receipt at `path`, if a public key in `key_path` checks it.

    Raise `InvalidReceiptError` if it does not, or if the receipt is not for `document_path`.
    """
    # Without whitespace, because text that is copied from a slip has line breaks.
    payload = verify_jws(
        b"".join(_read_file(path).split()), parse_public_keys(_read_file(key_path))
    )
    try:
        claims = ReceiptClaims.model_validate_json(payload)
    except ValidationError:
        raise InvalidReceiptError("The file is signed with this key, but is no receipt.") from None
    if document_path and compute_document_hash(document_path) != claims.document_sha256:
        raise DocumentMismatchError(
            f"{document_path} is not the document that the receipt names."
            if claims.document_sha256
            else "The receipt names no document."
        )
    return claims


def _read_file(path: Path) -> bytes:
    with path.open("rb") as file:
        content = file.read(_MAX_FILE_BYTES + 1)
    if len(content) > _MAX_FILE_BYTES:
        raise SignenrolError(f"{path} exceeds {_MAX_FILE_BYTES:,} bytes.")
    return content.removeprefix(b"\xef\xbb\xbf")  # Windows editors add a byte order mark
