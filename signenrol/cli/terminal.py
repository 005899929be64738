"""Terminal output and prompts. User-supplied text is always escaped."""

import json
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime

import typer
lazy from rich.cells import cell_len
lazy from rich.console import Console
lazy from rich.markup import escape
lazy from rich.progress import Progress

from signenrol.domain.progress import ProgressCallback
from signenrol.errors import SignenrolError, create_error_document

# Control characters are terminal commands, and bidirectional overrides can disguise a line.
_CONTROL_CHARACTERS = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_COLUMN_GAP = "  "


def escape_controls(text: str) -> str:
    """Return `text` on one line, with each control character as a backslash escape."""
    return _CONTROL_CHARACTERS.sub(lambda match: ascii(match[0])[1:-1], text)


def print_line(text: str = "") -> None:
    """Print `text` as one escaped line on standard output."""
    print(escape_controls(text))


def print_warning(text: str) -> None:
    """Print `text` as one escaped line on standard error."""
    print(escape_controls(text), file=sys.stderr)


def print_error(code: str, message: str, *, as_json: bool) -> None:
    """Print `message` on standard error and, if `as_json`, with `code` on standard output."""
    print_warning(message)
    if as_json:
        print_json(create_error_document(code, message))


def print_json(value: object) -> None:
    """Print `value` as ASCII JSON; IDs and times become strings."""
    print(json.dumps(value, indent=2, default=_encode_json_value))


def _encode_json_value(value: object) -> str:
    return value.isoformat() if isinstance(value, datetime) else str(value)


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print `rows` under `header` in aligned columns, one untruncated line per row for `grep`."""
    lines = [
        ["" if cell is None else escape_controls(str(cell)) for cell in row]
        for row in (header, *rows)
    ]
    widths = [max(map(cell_len, column)) for column in zip(*lines, strict=True)]
    for line in lines:
        cells = (
            cell + " " * (width - cell_len(cell)) for cell, width in zip(line, widths, strict=True)
        )
        print(_COLUMN_GAP.join(cells).rstrip())


def format_count(count: int, noun: str) -> str:
    """Return `count` followed by `noun`, in the plural unless `count` is 1."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def format_local_time(timestamp: datetime) -> str:
    """Return `timestamp` in the local time zone, to the second."""
    return f"{timestamp.astimezone():%Y-%m-%d %H:%M:%S}"


@contextmanager
def show_progress_bar(label: str) -> Iterator[ProgressCallback]:
    """Yield a callback that updates a progress bar on standard error, if that is a terminal."""
    with Progress(
        console=Console(stderr=True), transient=True, disable=not sys.stderr.isatty()
    ) as progress_bar:
        task = progress_bar.add_task(escape(escape_controls(label)), total=None)
        yield lambda completed, total: progress_bar.update(task, completed=completed, total=total)


def is_interactive() -> bool:
    """Return whether standard input is a terminal."""
    return sys.stdin is not None and sys.stdin.isatty()


def require_confirmation(is_confirmed: bool, question: str) -> None:
    """Raise `SignenrolError` unless `is_confirmed` (--yes) or the user confirms `question`."""
    if is_confirmed:
        return
    if not is_interactive():
        raise SignenrolError("Nothing was changed: add --yes to go ahead.")
    if not typer.confirm(escape_controls(question), err=True):
        raise SignenrolError("Nothing was changed.")
