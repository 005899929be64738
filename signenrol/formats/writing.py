"""Writing of a signature in the format that the file's suffix selects."""

import os
from collections.abc import Callable
from functools import partial
from pathlib import Path

from signenrol.files import write_atomically
from signenrol.formats.delimited import encode_delimited
from signenrol.formats.errors import FileError
from signenrol.formats.images import encode_png, encode_svg
from signenrol.formats.inkml_writer import encode_inkml
from signenrol.formats.iso import encode_iso
from signenrol.signature.model import Signature

_ENCODERS: dict[str, Callable[[Signature], bytes]] = {
    ".csv": partial(encode_delimited, separator=","),
    ".tsv": partial(encode_delimited, separator="\t"),
    ".inkml": encode_inkml,
    ".sdi": encode_iso,
    ".svg": encode_svg,
    ".png": encode_png,
}


def write(signature: Signature, path: str | os.PathLike[str]) -> None:
    """Write `signature` to `path` atomically, readable by its owner only."""
    write_atomically(path, encode_for_path(signature, Path(path)))


def encode_for_path(signature: Signature, path: Path) -> bytes:
    """Return `signature` in the format that the suffix of `path` selects."""
    encode = _ENCODERS.get(path.suffix.lower())
    if encode is None:
        raise FileError(f"Cannot write {path.name}: end its name in {', '.join(_ENCODERS)}.")
    if not len(signature):
        raise FileError("The signature has no points to write.")
    return encode(signature)
