"""The hash by which receipts and reports identify a captured signature."""

import hashlib

from signenrol.signature.model import Signature


def compute_signature_hash(signature: Signature) -> str:
    """Return the hexadecimal SHA-256 of the points of `signature`.

    The input is the columns x, y, t, stroke and pressure, one after another, as little-endian
    64-bit floats. A missing column is skipped. Issued receipts depend on this definition.
    """
    digest = hashlib.sha256()
    for column in (signature.x, signature.y, signature.t, signature.stroke, signature.pressure):
        if column is not None:
            digest.update(column.astype("<f8").tobytes())
    return digest.hexdigest()
