"""Reader and writer for CSV and TSV, whose columns are identified by their headings."""

from functools import partial

from signenrol.formats.columns import assemble_recording, parse_text_value
from signenrol.formats.errors import FileError
from signenrol.formats.options import ReadOptions, TimeUnit
from signenrol.formats.recording import Recording
from signenrol.formats.roles import LENGTH_UNITS, assign_roles, parse_heading
from signenrol.formats.text_table import InputTable
from signenrol.signature.model import Signature


def read_delimited(table: InputTable, options: ReadOptions) -> Recording:
    """Return `table` as a recording, with columns from `options` or from the headings."""
    headings, first_row = table.headings or [""] * table.column_count, table.get_first_row()
    indices = assign_roles(headings, first_row, options.columns)
    text_parsers = {index: partial(parse_text_value, role) for role, index in indices.items()}
    columns = table.parse_columns(list(indices.values()), options.decimal, text_parsers)
    values = {
        role: column for role, column in zip(indices, columns, strict=True) if column is not None
    }
    for role in ("x", "y"):
        if role not in values:
            raise FileError(f"Column {table.format_label(indices[role])} is empty.")
    units = {role: parse_heading(headings[index]).unit for role, index in indices.items()}
    if "t" in values and parse_text_value("t", first_row[indices["t"]]) is not None:
        units["t"] = TimeUnit.MILLISECONDS
    role_description = ", ".join(f"{role} = {table.format_label(indices[role])}" for role in values)
    format_name = "TSV" if table.separator == "\t" else "CSV"
    return assemble_recording(format_name, values, units, {"columns": role_description})


def encode_delimited(signature: Signature, separator: str) -> bytes:
    """Return `signature` as a lossless text table whose cells are joined by `separator`."""
    unit = signature.details.get("unit")
    suffix = f"_{unit}" if unit in LENGTH_UNITS else ""
    channels = {
        f"x{suffix}": signature.x,
        f"y{suffix}": signature.y,
        "time_s": signature.t,
        "stroke": signature.stroke,
        "pressure": signature.pressure,
        "tilt_x_deg": signature.tilt_x,
        "tilt_y_deg": signature.tilt_y,
    }
    # Unlike `map`, a Python loop lets the GUI thread take the GIL during a long signature.
    columns = [
        [name, *(repr(value) for value in values.tolist())]
        for name, values in channels.items()
        if values is not None
    ]
    return "".join(f"{separator.join(row)}\r\n" for row in zip(*columns, strict=True)).encode()
