"""The file names of published corpora, which state the writer and whether a file is forged."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

_SVC2004_NAME = re.compile(r"(U\d+)S(\d+)|(USER\d+)_(\d+)")
_SVC2004_GENUINE_COUNT = 20  # higher signature numbers are skilled forgeries
_SVC2004_SESSION_SIZE = 10

MOBISIG_NAME = re.compile(r"SIGN_(GEN|FOR)_(USER\d+)_USER\d+_(\d+)", re.IGNORECASE)
_MOBISIG_SESSION_SIZE = 15

_SIGCOMP2009_NAMES = (
    re.compile(r"NISDCC-(?P<author>\d{3})_(?P<writer>\d{3})_\d{3}(?:_6G)?"),
    re.compile(r"NFI-(?P<author>\d{3})\d\d(?P<writer>\d{3})"),
)
# From 2011 on, the signature number comes first or last, beside one ID or, in a forgery, two.
_SIGCOMP_IDS = r"(\d{3}|\d{7}|\d{3,4}_\d{3,4})"
_SIGCOMP_NAME = re.compile(rf"\d\d?_{_SIGCOMP_IDS}|{_SIGCOMP_IDS}_\d\d?")
_SIGCOMP_ID_LENGTH = 3


class FileLabel(NamedTuple):
    """What the name of a corpus file states."""

    writer: str  # whose signature it is, or imitates
    is_genuine: bool
    capture_session: int | None = None  # from 1; None for a forgery, or if it is not documented


def label_files(paths: Sequence[Path]) -> dict[Path, FileLabel]:
    """Return a label for each of `paths` that is named as in SVC2004, MOBISIG or SigComp."""
    labels = _label_sigcomp_files(path for path in paths if path.suffix.lower() == ".hwr")
    return {
        path: label
        for path in paths
        if (label := labels.get(path) or _parse_name(path.stem.upper()))
    }


def _parse_name(stem: str) -> FileLabel | None:
    """Return the label of the upper-case `stem`, if it can be interpreted without other files."""
    if match := _SVC2004_NAME.fullmatch(stem):
        writer, number = filter(None, match.groups())
        is_genuine = int(number) <= _SVC2004_GENUINE_COUNT
        return _create_label(writer, is_genuine, int(number), _SVC2004_SESSION_SIZE)
    if match := MOBISIG_NAME.fullmatch(stem):
        return _create_label(match[2], match[1] == "GEN", int(match[3]), _MOBISIG_SESSION_SIZE)
    for pattern in _SIGCOMP2009_NAMES:
        if match := pattern.fullmatch(stem):
            return FileLabel(match["writer"], match["author"] == match["writer"])
    return None


def _create_label(writer: str, is_genuine: bool, number: int, session_size: int) -> FileLabel:
    capture_session = max(number - 1, 0) // session_size + 1
    return FileLabel(writer, is_genuine, capture_session if is_genuine else None)


def _label_sigcomp_files(paths: Iterable[Path]) -> dict[Path, FileLabel]:
    """Return a label for each of `paths` that is named as in SigComp2011 or SigWiComp2013."""
    ids_by_path = {
        path: _split_ids(match[1] or match[2])
        for path in paths
        if (match := _SIGCOMP_NAME.fullmatch(path.stem))
    }
    genuine_ids = [ids[0] for ids in ids_by_path.values() if len(ids) == 1]
    writers = set(genuine_ids)
    if len(writers) == len(genuine_ids) > 1:  # 12_001, 12_002: the three digits are a counter
        return {}
    # The sets disagree on whether the forger's ID precedes the writer's.
    id_pairs = [ids for ids in ids_by_path.values() if len(ids) > 1]
    writer_index = max((-1, 0), key=lambda index: sum(ids[index] in writers for ids in id_pairs))
    return {path: FileLabel(ids[writer_index], len(ids) == 1) for path, ids in ids_by_path.items()}


def _split_ids(text: str) -> list[str]:
    """Return the IDs in `text`. The Chinese set joins the forger's and the writer's."""
    if "_" in text or len(text) == _SIGCOMP_ID_LENGTH:
        return text.split("_")
    return [text[:-_SIGCOMP_ID_LENGTH], text[-_SIGCOMP_ID_LENGTH:]]
