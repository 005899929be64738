"""Parsing of numeric tables in text files: separators, headings, and locale-dependent numbers."""

import csv
import io
import math
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain

import numpy as np

from signenrol.arrays import FloatArray
from signenrol.formats.errors import AmbiguousFileError, FileError, quote_excerpt
from signenrol.formats.limits import MAX_ELEMENT_COUNT, MAX_LINE_LENGTH, check_limit
from signenrol.formats.options import DecimalMark
from signenrol.formats.roles import parse_heading
from signenrol.signature.model import MAX_POINT_COUNT

_DECIMAL_MARKS = {DecimalMark.POINT: ".", DecimalMark.COMMA: ","}
_GROUP_MARKS = {DecimalMark.POINT: ",", DecimalMark.COMMA: "."}
_NEUTRAL_GROUP_MARKS = " \u00a0\u202f'’"  # these group thousands under either decimal mark
_AMBIGUOUS_NUMBER = re.compile(r"[-+−]?[1-9]\d{0,2}[.,]\d{3}")
_GROUPED_NUMBER = {
    decimal: re.compile(
        rf"[-+]?[1-9]\d{{0,2}}([{mark}{_NEUTRAL_GROUP_MARKS}]\d{{3}})+(\{_DECIMAL_MARKS[decimal]}\d*)?"
    )
    for decimal, mark in _GROUP_MARKS.items()
}

_SEPARATORS = ("\t", ";", "|", ",", None)  # None: any run of white space
_BLANK_CHARACTERS = ' \t\u00a0,;|"\x1a'  # what a spreadsheet writes in an empty row
_SKIPPED_PREFIXES = {"", "#", "# ", "``"}  # empty row, comment, code fence; not #N/A
_MAX_TITLE_LINES = 100
_SAMPLED_ROW_COUNT = 50  # for detecting the decimal mark before parsing in bulk
_OPEN_QUOTED_CELL = re.compile(r'(?:^|[,;|\t]) ?"(?:[^"]|"")*+$')

type TextParser = Callable[[str], float | None]  # the value of a cell that is not a number


@dataclass(frozen=True)
class InputTable:
    """The headings and unparsed rows of a table, with their line numbers in the file."""

    headings: Sequence[str]  # empty if the file has none
    column_count: int
    declared_count: int | None  # a single integer above the rows
    separator: str | None
    rows: Sequence[str]
    line_numbers: Sequence[int]

    def format_label(self, column: int) -> str:
        """Return the quoted heading of `column`, or its 1-based number, for a message."""
        heading = self.headings[column] if self.headings else ""
        return quote_excerpt(heading) if heading else str(column + 1)

    def get_first_row(self) -> list[str]:
        """Return a cell of the first row for each column."""
        return next(self._iter_cells(range(self.column_count)))

    def parse_columns(
        self,
        indices: Sequence[int],
        decimal: DecimalMark | None,
        text_parsers: Mapping[int, TextParser] | None = None,
    ) -> list[FloatArray | None]:
        """Return the numbers in the columns at `indices`; None for an empty column."""
        text_parsers = text_parsers or {}
        if (plain_numbers := self._parse_plain_numbers(decimal)) is not None:
            return [plain_numbers[:, column] for column in indices]
        all_cells = list(chain.from_iterable(self._iter_cells(indices)))
        cells = [all_cells[position :: len(indices)] for position in range(len(indices))]
        decimal = decimal or _detect_decimal_mark(cells, self.separator)
        return [
            _parse_column(
                column,
                decimal,
                self.format_label(index),
                self.line_numbers,
                text_parsers.get(index),
            )
            if any(map(str.strip, column))
            else None
            for index, column in zip(indices, cells, strict=True)
        ]

    def _parse_plain_numbers(self, decimal: DecimalMark | None) -> FloatArray | None:
        """Return all cells parsed in bulk, or None unless all are numbers without grouping."""
        rows = self.rows
        if self.separator != ",":
            sampled_rows = _split_lines(
                rows[:: len(rows) // _SAMPLED_ROW_COUNT + 1], self.separator
            )
            cells = list(chain.from_iterable(sampled_rows))
            is_undecided = decimal is None and not re.search("[.,]", "".join(cells))
            if is_undecided and self.separator == ";" and "." in "".join(rows):
                return None  # only the whole table shows what its points mean
            try:
                decimal = decimal or _detect_decimal_mark([cells], self.separator)
            except AmbiguousFileError:
                return None
        if decimal is DecimalMark.COMMA:
            text = "\n".join(rows)
            if self.separator == "," or "." in text:
                return None
            rows = text.replace(",", ".").split("\n")
        with suppress(ValueError):
            values = np.loadtxt(rows, delimiter=self.separator, comments=None, ndmin=2)
            if values.shape == (len(rows), self.column_count) and np.isfinite(values).all():
                return values
        return None

    def _iter_cells(self, indices: Sequence[int]) -> Iterator[list[str]]:
        """Yield each row's cells at `indices`; raise `FileError` for a row of the wrong length."""
        column_count = self.column_count
        for number, cells in zip(
            self.line_numbers, _split_lines(self.rows, self.separator), strict=True
        ):
            if len(cells) != column_count and (
                len(cells) < column_count or "".join(cells[column_count:]).strip()
            ):
                raise FileError(
                    f"Line {number} has {len(cells)} values, but the table has {column_count}."
                )
            yield [cells[column] for column in indices]


def parse_table(content: bytes) -> InputTable:
    """Return the table in `content`, skipping titles, comments and empty rows."""
    line_numbers, lines = _decode_lines(content)
    first_lines = lines[:_MAX_TITLE_LINES]
    start, separator, headings = _find_header(first_lines) or _find_first_numeric_row(first_lines)
    if start == len(lines):
        raise FileError("The file has headings but no points.")
    check_limit(len(lines) - start, MAX_POINT_COUNT, "points")
    previous_line = lines[start - 1].strip(_BLANK_CHARACTERS) if start else ""
    declared_count = int(previous_line) if previous_line.isdecimal() else None
    column_count = len(headings or _split_line(lines[start], separator))
    return InputTable(
        headings, column_count, declared_count, separator, lines[start:], line_numbers[start:]
    )


def _decode_lines(content: bytes) -> tuple[list[int], list[str]]:
    """Return the line numbers and text of the lines that are neither empty nor comments."""
    # Only digits and a few headings matter, so a title in another code page does no harm.
    text = io.TextIOWrapper(io.BytesIO(content), encoding="utf-8-sig", errors="replace").read()
    if "\0" in text:
        raise FileError("The file is not a signature file, or not text saved as UTF-8.")
    check_limit(text.count("\n"), MAX_ELEMENT_COUNT, "lines")
    lines = text.split("\n")
    if '"' in text:
        _join_multiline_cells(lines)
    check_limit(max(map(len, lines)), MAX_LINE_LENGTH, "characters in a line")
    line_numbers = [
        number
        for number, line in enumerate(lines, 1)
        if line.lstrip(_BLANK_CHARACTERS)[:2] not in _SKIPPED_PREFIXES
    ]
    if line_numbers and line_numbers[0] > 1:
        # NumPy and others put the headings themselves in a comment.
        previous_line = lines[line_numbers[0] - 2].lstrip("# ")
        if _find_header([previous_line]) and not _find_header([lines[line_numbers[0] - 1]]):
            lines[line_numbers[0] - 2] = previous_line
            line_numbers.insert(0, line_numbers[0] - 1)
    return line_numbers, [lines[number - 1] for number in line_numbers]


def _join_multiline_cells(lines: list[str]) -> None:
    """Join each row whose quoted cell spans `lines`, leaving empty lines to keep the numbering."""
    start, length = None, 0
    for index, line in enumerate(lines):
        length += len(line) + 1
        if '"' not in line or len(line) > MAX_LINE_LENGTH:
            continue
        # A stray quote, such as a ditto mark, must not absorb the rows up to the next one.
        if (
            start is not None
            and length <= MAX_LINE_LENGTH
            and not any(map(_is_numeric_row, [*lines[start + 1 : index], line.partition('"')[0]]))
        ):
            line = lines[index] = " ".join(lines[start : index + 1])
            lines[start:index] = [""] * (index - start)
        is_open = line.count('"') % 2 and _OPEN_QUOTED_CELL.search(line)
        start, length = index if is_open else None, len(line)


def _find_header(lines: Sequence[str]) -> tuple[int, str | None, list[str]] | None:
    """Return the first row's index, the separator and the headings, or None.

    The header is the last line above the data that has headings for x and y.
    """
    header = None
    for position, line in enumerate(lines):
        if _is_numeric_row(line) and (header or not any(map(str.isalpha, line))):
            break
        for separator in _SEPARATORS:
            headings = _split_line(line, separator)
            if {"x", "y"} <= {parse_heading(heading).role for heading in headings}:
                header = position + 1, separator, headings
                break
    if header is None:
        return None
    start, separator, headings = header
    if start < len(lines) and not any(
        map(_is_number, units := _split_line(lines[start], separator))
    ):
        units += [""] * len(headings)
        headings = [
            f"{name} ({unit})" if unit else name
            for name, unit in zip(headings, units, strict=False)
        ]
        start += 1
    return start, separator, headings


def _find_first_numeric_row(lines: Sequence[str]) -> tuple[int, str | None, list[str]]:
    """Return the first numeric row's index, its separator, and the headings above it, if any."""
    for position, line in enumerate(lines):
        if _is_numeric_row(line):
            separator = _detect_separator(line)
            previous_cells = _split_line(lines[position - 1], separator) if position else []
            return (
                position,
                separator,
                previous_cells if len(previous_cells) == len(_split_line(line, separator)) else [],
            )
    raise FileError("The file holds no table of points.")


def _is_numeric_row(line: str) -> bool:
    """Return whether most cells are numbers, so a corrupt first row is not read as a title."""
    cells = [cell for cell in _split_line(line, _detect_separator(line)) if cell]
    return sum(map(_is_number, cells)) > max(1, len(cells) / 2)


def _detect_separator(row: str) -> str | None:
    for separator in "\t;|":
        if separator in row.strip():
            return separator
    tokens = row.split()
    return None if len(tokens) > 1 and not any(token.endswith(",") for token in tokens) else ","


def _split_line(line: str, separator: str | None) -> list[str]:
    cells = [cell.strip() for cell in next(_split_lines([line], separator))]
    while cells and not cells[-1]:
        cells.pop()
    return cells


def _split_lines(lines: Iterable[str], separator: str | None) -> Iterator[list[str]]:
    """Yield the cells of each line separately, so that an unmatched quote cannot join rows."""
    for line in lines:
        if '"' in line:
            yield next(
                csv.reader([line.strip(" ")], delimiter=separator or " ", skipinitialspace=True)
            )
        else:
            yield line.split(separator)


def _is_number(cell: str) -> bool:
    return any(_parse_number(cell, decimal) is not None for decimal in DecimalMark)


def _detect_decimal_mark(columns: Sequence[Sequence[str]], separator: str | None) -> DecimalMark:
    """Return the decimal mark of the first unambiguous cell: 0,5 or 1.234,5, but not 1,234."""
    ambiguous_cell = None
    for column in columns:
        if not re.search("[.,]", "".join(column)):
            continue
        for cell in column:
            if _AMBIGUOUS_NUMBER.fullmatch(cell.strip()):
                ambiguous_cell = ambiguous_cell or cell
            elif "." in cell or "," in cell:
                valid_marks = [
                    decimal for decimal in DecimalMark if _parse_number(cell, decimal) is not None
                ]
                return valid_marks[0] if valid_marks else DecimalMark.POINT
    # Points group thousands only in the locales whose spreadsheets separate with semicolons.
    if ambiguous_cell and ("," in ambiguous_cell or separator == ";"):
        raise AmbiguousFileError(
            f"The mark in {quote_excerpt(ambiguous_cell)} "
            "may begin the decimals or group the thousands",
            "decimal",
            {f"decimal {decimal}": decimal for decimal in DecimalMark},
        )
    return DecimalMark.POINT


def _parse_column(
    cells: Sequence[str],
    decimal: DecimalMark,
    heading: str,
    line_numbers: Sequence[int],
    parse_text: TextParser | None,
) -> FloatArray:
    """Return `cells` as numbers; raise `FileError` for the first cell that is invalid."""
    text = "\n".join(cells)
    if _GROUP_MARKS[decimal] not in text:
        try:
            values = np.array(text.replace(",", ".").split("\n"), dtype=np.float64)
        except ValueError:
            pass  # the loop below accepts more forms, and reports the invalid cell
        else:
            if np.isfinite(values).all():
                return values
    values = np.empty(len(cells))
    for row, cell in enumerate(cells):
        value = _parse_number(cell, decimal)
        if value is None and parse_text:
            value = parse_text(cell)
        if value is None:
            description = (
                f"{quote_excerpt(cell)}, which is not a number," if cell.strip() else "no value"
            )
            raise FileError(f"Line {line_numbers[row]} has {description} in column {heading}.")
        values[row] = value
    return values


def _parse_number(cell: str, decimal: DecimalMark) -> float | None:
    """Return `cell` as a finite number, or None."""
    cell = cell.strip().replace("−", "-")
    if _GROUPED_NUMBER[decimal].fullmatch(cell):
        cell = re.sub(f"[{_GROUP_MARKS[decimal]}{_NEUTRAL_GROUP_MARKS}]", "", cell)
    elif _GROUP_MARKS[decimal] in cell:
        return None
    try:
        value = float(cell.replace(",", "."))
    except ValueError:
        return None
    return value if math.isfinite(value) else None
