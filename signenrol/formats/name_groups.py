"""Detection of unexplained groups among one writer's file names, which may hide forgeries."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from fnmatch import translate
from pathlib import Path

from signenrol.formats.errors import AmbiguousFileError
from signenrol.formats.options import ReadOptions

_NUMBER_WILDCARD = "#"
_FORGERY_WORDS = re.compile(r"forger|forged|fake|impost|skilled|(?<![a-z])forg(?![a-z])")
# Parts of a name that may differ between one writer's own signatures.
_VARIABLE_PARTS = re.compile(
    r"(?<![a-z\d])(?:"
    r"[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}|[\da-f]{12,}"  # random IDs
    r"|(?:19|20)\d\d[-_.]?\d\d[-_.]?\d\d(?:[-_ t]\d\d[-_.:]?\d\d(?:[-_.:]?\d\d)?)?"  # dates
    r"|(?:session|sess|day|visit)[-_ ]?\d+"
    r")(?![a-z\d])"
)
_MAX_GROUPS_SHOWN = 4


def split_by_name(
    directory: Path, paths: Sequence[Path], options: ReadOptions
) -> tuple[list[Path], list[Path]]:
    """Return the genuine and the forged files among `paths`, which are in a writer's `directory`.

    Raise `AmbiguousFileError` if the names form groups that `options` does not explain.
    """
    forged = _select_matching(paths, options.forged)
    other_paths = [path for path in paths if path not in forged]
    if genuine := _select_matching(other_paths, options.genuine):
        return genuine, forged
    names_by_pattern = defaultdict(list)
    for path, pattern in zip(other_paths, _derive_patterns(directory, other_paths), strict=True):
        names_by_pattern[pattern].append(path.name)
    has_repeated_pattern = len(names_by_pattern) < len(other_paths)
    # A single file is a group if it mentions forgery, or is numbered beside a repeated pattern.
    groups = {
        pattern: names
        for pattern, names in names_by_pattern.items()
        if len(names) > 1
        or _FORGERY_WORDS.search(pattern)
        or (has_repeated_pattern and _NUMBER_WILDCARD in pattern)
    }
    if other_paths and (
        options.genuine or len(groups) > 1 or any(map(_FORGERY_WORDS.search, groups))
    ):
        raise _create_group_error(directory, groups or names_by_pattern, options)
    return other_paths, forged


def _select_matching(paths: Iterable[Path], patterns: Sequence[str]) -> list[Path]:
    """Return the `paths` whose name, with or without its suffix, matches one of `patterns`."""
    expressions = [
        re.compile(translate(pattern).replace(re.escape(_NUMBER_WILDCARD), r"\d+"), re.IGNORECASE)
        for pattern in patterns
    ]
    return [
        path
        for path in paths
        if any(
            expression.match(path.stem) or expression.match(path.name) for expression in expressions
        )
    ]


def _derive_patterns(directory: Path, paths: Sequence[Path]) -> list[str]:
    """Return a pattern for each of `paths` that also fits its group for other writers."""
    writer_name = re.compile(rf"(?<![^\W_]){re.escape(directory.name.lower())}(?![^\W\d_])")
    stems = [_VARIABLE_PARTS.sub("*", path.stem.lower().replace("[", "?")) for path in paths]
    if not directory.name.isdecimal() and all(map(writer_name.search, stems)):
        stems = [writer_name.sub("*", stem, count=1) for stem in stems]
    stem_patterns = [re.sub(r"\d+", _NUMBER_WILDCARD, stem) for stem in stems]
    numbers = [re.findall(r"\d+", stem) for stem in stems]
    if len(set(stem_patterns)) == 1 and (index := _find_group_number(numbers)) is not None:
        parts = stem_patterns[0].split(_NUMBER_WILDCARD)
        prefix, suffix = (
            _NUMBER_WILDCARD.join(p) for p in (parts[: index + 1], parts[index + 1 :])
        )
        return [f"{prefix}{row[index]}{suffix}" for row in numbers]
    return stem_patterns


def _find_group_number(numbers: Sequence[Sequence[str]]) -> int | None:
    """Return the index of the number that divides the names into groups, as in 1_01 and 2_01."""
    value_counts = [len(set(column)) for column in zip(*numbers, strict=True)]
    varying_indices = [index for index, count in enumerate(value_counts) if count > 1]
    if len(varying_indices) != 2:  # with more, as in a time of day, no number is a plain counter
        return None
    return min(varying_indices, key=value_counts.__getitem__)


def _create_group_error(
    directory: Path, groups: Mapping[str, Sequence[str]], options: ReadOptions
) -> AmbiguousFileError:
    """Return an error that offers each pattern in `groups` as that of the genuine files."""
    descriptions = [f"{len(names)} like {names[0]!r} ({glob})" for glob, names in groups.items()]
    listing = ", ".join(descriptions[:_MAX_GROUPS_SHOWN])
    choices = {
        f"files like {names[0]} are genuine": (*options.genuine, pattern)
        for pattern, names in groups.items()
    }
    return AmbiguousFileError(
        f"The file names in {directory.name!r} do not show which signatures are genuine: "
        f"{listing}{', and more' * (len(groups) > _MAX_GROUPS_SHOWN)}",
        "genuine",
        choices | {"all are genuine": ("*",)},
        "--genuine PATTERN, or --genuine '*' for all",
    )
