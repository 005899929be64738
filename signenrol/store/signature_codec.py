"""Lossless binary encoding of a signature."""

import json
import zlib

import numpy as np

from signenrol.domain.errors import StoreError
from signenrol.errors import UnusableSignatureError
from signenrol.signature.model import MAX_POINT_COUNT, Signature, SigningArea
from signenrol.stored_names import SIGNATURE_COLUMN_DTYPES

_VALUE_BYTES = 8  # the same for every column
_MAX_HEADER_BYTES = 1 << 20  # capture details are a few lines
_MAX_DECODED_BYTES = (
    _MAX_HEADER_BYTES + 1 + MAX_POINT_COUNT * len(SIGNATURE_COLUMN_DTYPES) * _VALUE_BYTES
)


def encode_signature(signature: Signature) -> bytes:
    """Return `signature` as a JSON header line followed by its columns, compressed."""
    channels = {
        "x": signature.x,
        "y": signature.y,
        "t": signature.t,
        "stroke": signature.stroke,
        "pressure": signature.pressure,
        "tilt_x": signature.tilt_x,
        "tilt_y": signature.tilt_y,
        "stamps": signature.stamps,
    }
    columns = {
        name: values.astype(dtype).tobytes()
        for name, dtype in SIGNATURE_COLUMN_DTYPES.items()
        if (values := channels[name]) is not None
    }
    header = {
        "columns": list(columns),
        "device": signature.device,
        "area": signature.area and [float(edge) for edge in signature.area],
        "details": dict(signature.details),
    }
    header_line = json.dumps(header).encode()
    if len(header_line) > _MAX_HEADER_BYTES:
        raise StoreError(f"The signature's capture details exceed {_MAX_HEADER_BYTES:,} bytes.")
    # Neighbouring values share their high bytes, so byte planes compress far better.
    byte_planes = np.frombuffer(b"".join(columns.values()), np.uint8).reshape(-1, _VALUE_BYTES).T
    return zlib.compress(header_line + b"\n" + byte_planes.tobytes(), level=1)


def decode_signature(encoded: bytes) -> Signature:
    """Return the signature in `encoded`. Memory use is bounded even for malicious input."""
    try:
        content = zlib.decompressobj().decompress(encoded, _MAX_DECODED_BYTES)
        header_line, _, byte_planes = content.partition(b"\n")
        header = json.loads(header_line)
        column_names = header["columns"]
        values = np.frombuffer(byte_planes, np.uint8).reshape(_VALUE_BYTES, -1).T.copy()
        raw_columns = values.reshape(len(column_names), -1)
        columns = {
            name: column.view(SIGNATURE_COLUMN_DTYPES[name])
            for name, column in zip(column_names, raw_columns, strict=True)
        }
        signature = Signature(
            columns["x"],
            columns["y"],
            columns.get("t"),
            columns["stroke"],
            columns.get("pressure"),
            header["device"],
            tilt_x=columns.get("tilt_x"),
            tilt_y=columns.get("tilt_y"),
            stamps=columns.get("stamps"),
            area=header["area"] and SigningArea(*header["area"]),
            details=header["details"],
        )
    except zlib.error, ValueError, LookupError, TypeError, ArithmeticError, RecursionError:
        raise UnusableSignatureError("The stored signature is malformed.") from None
    return _correct_hwr_y_axis(signature)


def _correct_hwr_y_axis(signature: Signature) -> Signature:
    """Return `signature` upright, if it is from a .hwr file that was read with y downwards.

    Such a signature has no "y axis" detail. A tablet's coordinates are not negative, so one
    without a positive y was read with `--y-axis up`. The stored bytes stay as they are.
    """
    details = signature.details
    if details.get("format") != "SigComp HWR" or "y axis" in details or np.all(signature.y <= 0):
        return signature
    return signature.replace(y=0.0 - signature.y, details={**details, "y axis": "up"})
