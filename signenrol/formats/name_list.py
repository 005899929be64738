"""The CSV file that gives the name of each writer in a directory of signatures."""

import csv
import io
import re
from pathlib import Path

from signenrol.formats.errors import FileError, quote_excerpt
from signenrol.formats.limits import MAX_ELEMENT_COUNT, check_limit
from signenrol.formats.reading import read_limited_bytes

type _Row = tuple[int, list[str]]  # the line number and the cells

_DELIMITERS = ",;\t|"
_REFERENCE_HEADING = re.compile(r"(customer[ _-]?)?(ref(erence)?|id)|writer", re.IGNORECASE)
_NAME_HEADING = re.compile(r"((customer|full)[ _-]?)?name", re.IGNORECASE)
_ANY_HEADING = re.compile(f"{_REFERENCE_HEADING.pattern}|{_NAME_HEADING.pattern}", re.IGNORECASE)


def read_name_list(path: Path) -> dict[str, str]:
    """Return the names in the CSV file at `path`, by case-folded reference.

    The columns are headed `reference` and `name`; without headings, there must be just these two.
    """
    try:
        text = read_limited_bytes(path).decode("utf-8-sig")
    except UnicodeDecodeError:
        raise FileError(f"{path.name} is not UTF-8 text; save it as CSV UTF-8.") from None
    try:
        check_limit(max(text.count("\n"), text.count("\r")), MAX_ELEMENT_COUNT, "lines")
        return _collect_names(*_find_table(text))
    except FileError as error:
        raise FileError(f"{path.name}: {error}") from None


def _find_table(text: str) -> tuple[list[_Row], int, int, int]:
    """Return the data rows, the column count, and the indices of the reference and the name."""
    tables = [_split_rows(text, delimiter) for delimiter in _DELIMITERS if delimiter in text]
    for rows in tables:
        for index, (line_number, cells) in enumerate(rows):
            reference_indices, name_indices = (
                [column for column, cell in enumerate(cells) if pattern.fullmatch(cell)]
                for pattern in (_REFERENCE_HEADING, _NAME_HEADING)
            )
            if len(reference_indices) == len(name_indices) == 1:
                data_rows = [row for row in rows[index + 1 :] if row[1] != cells]
                return data_rows, len(cells), reference_indices[0], name_indices[0]
            if reference_indices and name_indices:
                raise FileError(f"Line {line_number} heads several columns as reference or name.")
    for rows in reversed(tables):  # a comma is the likeliest to be part of a name
        has_two_columns = {len(cells) for _, cells in rows} == {2}
        if has_two_columns and not any(map(_ANY_HEADING.fullmatch, rows[0][1])):
            return rows, 2, 0, 1
    raise FileError("No row has the headings reference and name.")


def _split_rows(text: str, delimiter: str) -> list[_Row]:
    """Return the non-empty rows of `text`, without padding or trailing empty cells."""
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True)
    rows = []
    try:
        for raw_cells in reader:
            cells = [cell.strip() for cell in raw_cells]
            while cells and not cells[-1]:
                cells.pop()
            if cells:
                rows.append((reader.line_num, cells))
    except csv.Error as error:
        raise FileError(f"Line {reader.line_num} is not valid CSV: {error}.") from None
    return rows


def _collect_names(
    rows: list[_Row], column_count: int, reference_index: int, name_index: int
) -> dict[str, str]:
    """Return the non-empty names in `rows`; raise if a reference could get the wrong name."""
    names: dict[str, str] = {}
    for line_number, cells in rows:
        if len(cells) > column_count:
            raise FileError(
                f"Line {line_number} has {len(cells)} cells for {column_count} headings; "
                "put quotes round a name that holds the separator."
            )
        cells += [""] * (column_count - len(cells))
        customer_reference, name = cells[reference_index], " ".join(cells[name_index].split())
        if len(f"{customer_reference} {cells[name_index]}".splitlines()) > 1:
            raise FileError(
                f"The row that ends on line {line_number} has a line break in its reference or "
                "name; is a quote not closed?"
            )
        if (
            customer_reference
            and name
            and names.setdefault(customer_reference.casefold(), name) != name
        ):
            raise FileError(
                f"Line {line_number} gives {quote_excerpt(customer_reference)} a second name."
            )
    if not names:
        raise FileError("No row has both a reference and a name.")
    return names
