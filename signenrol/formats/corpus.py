"""Discovery of writers and their signature files in a corpus directory."""

import os
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from signenrol.formats.corpus_names import FileLabel, label_files
from signenrol.formats.errors import FileError
from signenrol.formats.name_groups import split_by_name
from signenrol.formats.options import READABLE_SUFFIXES, ReadOptions

# Names of directories that hold one kind of signature: genuine, forged or questioned (either).
# SigComp appends a count: Reference(648).
_GENUINE_DIRECTORY, _FORGED_DIRECTORY, _QUESTIONED_DIRECTORY = _KIND_DIRECTORIES = tuple(
    re.compile(rf"(?:online[ _])?(?:{names}) ?(?:\(\d+\))?", re.IGNORECASE)
    for names in ("genuines?|ref|references?", "forged|forgery|forgeries", "questioned")
)


@dataclass(frozen=True)
class WriterFiles:
    """One writer's genuine and forged files, each in natural order (2 before 10)."""

    name: str
    genuine: tuple[Path, ...]
    forged: tuple[Path, ...]
    capture_sessions: tuple[int, ...] = ()  # of each genuine file, from 1; empty if unknown


def find_writers(
    directory: str | os.PathLike[str], options: ReadOptions | None = None
) -> list[WriterFiles]:
    """Return the writers in `directory` that have a genuine signature, in natural order.

    `directory` contains files named as in a published corpus, or one subdirectory for each writer.
    A writer's subdirectory contains `genuine/` and optionally `forged/`, or else the files
    themselves. Raise `AmbiguousFileError` if their names form groups that `options` does not
    explain. No file is opened.
    """
    directory = Path(directory)
    try:
        writers = _scan_corpus_directory(directory, options or ReadOptions())
    except OSError as error:
        raise FileError(f"Cannot open the folder {error.filename}: {error.strerror}.") from None
    writers = [writer for writer in writers if writer.genuine]
    if not writers:
        raise FileError(
            f"Found no writers in {directory}: it needs files named as in SVC2004, MOBISIG or "
            "SigComp, or a folder for each writer with genuine/ and forged/ inside."
        )
    if len({writer.name.casefold() for writer in writers}) < len(writers):
        raise FileError(
            f"{directory} holds several corpora with the same writers; choose one of them."
        )
    return sorted(writers, key=lambda writer: _get_natural_sort_key(writer.name))


def _scan_corpus_directory(directory: Path, options: ReadOptions) -> list[WriterFiles]:
    """Return the writers in `directory`, including those without a genuine signature."""
    children = _list_subdirectories(directory)
    kind_directories = _select_directories(children, *_KIND_DIRECTORIES)
    if writers := _group_by_writer(_label_directory(directory, kind_directories)):
        return writers
    if kind_directories:
        raise FileError(f"{directory} is one writer's folder; choose the folder that holds it.")
    return [writer for child in children for writer in _scan_writer_directory(child, options)]


def _scan_writer_directory(directory: Path, options: ReadOptions) -> list[WriterFiles]:
    """Return the writers in one subdirectory of a corpus."""
    children = _list_subdirectories(directory)
    genuine_directories = _select_directories(children, _GENUINE_DIRECTORY)
    forged = _list_signature_files(*_select_directories(children, _FORGED_DIRECTORY))
    # A corpus's names keep their meaning here too, or its forgeries would pass as genuine.
    labels = _label_directory(directory, _select_directories(children, *_KIND_DIRECTORIES))
    writers = _group_by_writer(labels)
    if sum(bool(writer.genuine) for writer in writers) > 1:
        return writers
    if genuine := _list_signature_files(*genuine_directories):
        if not labels.keys() >= set(genuine):
            return [WriterFiles(directory.name, genuine, forged)]
    elif labels.keys() <= set(forged):
        genuine_files, forged_files = split_by_name(
            directory, _list_signature_files(directory), options
        )
        return [WriterFiles(directory.name, tuple(genuine_files), (*forged_files, *forged))]
    return [
        replace(writer, name=directory.name, forged=tuple(dict.fromkeys(writer.forged + forged)))
        for writer in writers
    ]


def _label_directory(directory: Path, kind_directories: Sequence[Path]) -> dict[Path, FileLabel]:
    """Return the labels of the files in `directory`, and one level deep in `kind_directories`."""
    paths = list(_list_signature_files(directory))
    forged_paths: set[Path] = set()
    for kind_directory in kind_directories:
        kind_paths = _list_signature_files(kind_directory, *_list_subdirectories(kind_directory))
        paths += kind_paths
        if _FORGED_DIRECTORY.fullmatch(kind_directory.name):
            forged_paths.update(kind_paths)
    return {
        path: FileLabel(label.writer, is_genuine=False) if path in forged_paths else label
        for path, label in label_files(paths).items()
    }


def _group_by_writer(labels: Mapping[Path, FileLabel]) -> list[WriterFiles]:
    """Return the writers that `labels` names, with their files in the order of `labels`."""
    paths_by_writer: dict[str, list[Path]] = defaultdict(list)
    for path, label in labels.items():
        paths_by_writer[label.writer].append(path)
    return [
        WriterFiles(
            name,
            tuple(path for path in paths if labels[path].is_genuine),
            tuple(path for path in paths if not labels[path].is_genuine),
            tuple(filter(None, (labels[path].capture_session for path in paths))),
        )
        for name, paths in paths_by_writer.items()
    ]


def _select_directories(directories: Sequence[Path], *patterns: re.Pattern[str]) -> list[Path]:
    """Return the `directories` whose name matches one of `patterns`, in the order of `patterns`."""
    return [path for pattern in patterns for path in directories if pattern.fullmatch(path.name)]


def _list_signature_files(*directories: Path) -> tuple[Path, ...]:
    return tuple(
        path
        for directory in directories
        for path in _list_entries(directory)
        if path.suffix.lower() in READABLE_SUFFIXES and path.is_file()
    )


def _list_subdirectories(directory: Path) -> list[Path]:
    return [path for path in _list_entries(directory) if path.is_dir()]


def _list_entries(directory: Path) -> list[Path]:
    # Hidden files, such as "._U1S1.TXT", are file manager metadata.
    visible = (path for path in directory.iterdir() if not path.name.startswith("."))
    return sorted(visible, key=lambda path: _get_natural_sort_key(path.stem))


def _get_natural_sort_key(name: str) -> list[tuple[str, int]]:
    parts = re.findall(r"(\D*)(\d*)", name.casefold())
    return [(letters, int(digits or -1)) for letters, digits in parts]
