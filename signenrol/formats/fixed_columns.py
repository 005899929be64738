"""Readers for the research formats with positional columns: SVC2004, .svc and .hwr."""

import numpy as np

from signenrol.arrays import FloatArray
from signenrol.formats.channels import convert_angles, decode_button_states, number_strokes
from signenrol.formats.errors import AmbiguousFileError, FileError
from signenrol.formats.options import FileFormat, ReadOptions, TimeUnit, YAxis
from signenrol.formats.recording import Recording
from signenrol.formats.text_table import InputTable

SVC_COLUMN_COUNTS = (4, 7)  # x y t button, then optionally azimuth altitude pressure
HWR_COLUMN_COUNTS = (3, 5)  # x y pressure, then in SigComp2009 azimuth elevation
_HWR_LOST_POSITION = -4  # in the pressure column; x and y are then 0
_HWR_RATE_HZ = 200
_SVC2004_MAX_PRESSURES = (1023,)
_SVC_MAX_PRESSURES = (1, 1023, 32767)
_MAX_BUTTON_STATE = 15  # a bit for the tip and each barrel button
_MIN_HOVER_RUN = 4  # consecutive points with button 0: too many to be one-point strokes


def read_svc(table: InputTable, file_format: FileFormat | None, options: ReadOptions) -> Recording:
    """Return `table` as SVC2004 or .svc. A `file_format` of None is detected from button 0."""
    if table.column_count not in SVC_COLUMN_COUNTS:
        raise _create_column_count_error(table, "SVC has 4 or 7")
    x, y, time, button, *pen_channels = _parse_all_columns(table, options)
    if np.any(button % 1) or button.max() > _MAX_BUTTON_STATE:
        raise AmbiguousFileError(
            f"Column 4 reaches {button.max():g}, so it is not the button state of SVC",
            "format",
            {"other columns": FileFormat.CSV},
        )
    force = pen_channels[2] if pen_channels else None
    file_format = file_format or _detect_dialect(button, force)
    is_svc2004 = file_format is FileFormat.SVC2004
    _check_row_count(table, tolerance=0 if is_svc2004 else 1)
    in_milliseconds = is_svc2004 or np.all(time % 1 == 0)
    tilt_x, tilt_y = (
        convert_angles(pen_channels[0], pen_channels[1]) if pen_channels else (None, None)
    )
    return Recording(
        "SVC2004" if is_svc2004 else "SVC",
        x,
        y,
        y_axis=YAxis.UP,
        time=time,
        time_unit=options.time_unit or (TimeUnit.MILLISECONDS if in_milliseconds else None),
        stroke=decode_button_states(button, zero_starts_stroke=is_svc2004),
        force=force,
        max_force_candidates=_SVC2004_MAX_PRESSURES if is_svc2004 else _SVC_MAX_PRESSURES,
        tilt_x=tilt_x,
        tilt_y=tilt_y,
    )


def read_hwr(table: InputTable, options: ReadOptions) -> Recording:
    """Return `table` as a SigComp .hwr recording."""
    if table.column_count not in HWR_COLUMN_COUNTS:
        raise _create_column_count_error(table, ".hwr has 3 or 5")
    columns = np.array(_parse_all_columns(table, options))
    indices = np.flatnonzero(columns[2] != _HWR_LOST_POSITION)
    if not len(indices):
        raise FileError("The file holds no points.")
    x, y, force, *angles = columns[:, indices]
    tilt_x, tilt_y = convert_angles(*angles) if angles else (None, None)
    return Recording(
        "SigComp HWR",
        x,
        y,
        y_axis=YAxis.UP,
        time=indices / (options.rate or _HWR_RATE_HZ),
        time_unit=TimeUnit.SECONDS,
        stroke=number_strokes(force > 0),
        force=np.maximum(force, 0),
        tilt_x=tilt_x,
        tilt_y=tilt_y,
        details={"y axis": (options.y_axis or YAxis.UP).value},
    )


def list_format_choices(table: InputTable) -> dict[str, FileFormat]:
    """Return the formats that can have as many columns as `table`, by label."""
    choices = {"other columns": FileFormat.CSV}
    if table.column_count in HWR_COLUMN_COUNTS:
        return {"SigComp: x, y, pressure at 200 Hz": FileFormat.HWR} | choices
    if table.column_count in SVC_COLUMN_COUNTS:
        return {"SVC2004": FileFormat.SVC2004, "SVC, with hovering": FileFormat.SVC} | choices
    return choices


def _create_column_count_error(table: InputTable, expected: str) -> AmbiguousFileError:
    problem = f"The table has {table.column_count} columns, but {expected}"
    return AmbiguousFileError(problem, "format", list_format_choices(table))


def _parse_all_columns(table: InputTable, options: ReadOptions) -> list[FloatArray]:
    columns = table.parse_columns(range(table.column_count), options.decimal)
    non_empty = [column for column in columns if column is not None]
    if len(non_empty) < len(columns):
        raise FileError("One of the table's columns is empty.")
    return non_empty


def _detect_dialect(button: FloatArray, force: FloatArray | None) -> FileFormat:
    """Return SVC2004 if `button` 0 starts a stroke, or SVC if it means hovering."""
    zero_counts = np.convolve(button == 0, np.ones(_MIN_HOVER_RUN))
    if zero_counts.max() < _MIN_HOVER_RUN:
        return FileFormat.SVC2004
    if force is not None and force.any():
        return FileFormat.SVC2004 if np.median(force[button == 0]) > 0 else FileFormat.SVC
    raise AmbiguousFileError(
        "Button 0 comes in runs, so it may mean hovering and not a stroke's first point",
        "format",
        {"0 is hovering": FileFormat.SVC, "0 is a stroke's first point": FileFormat.SVC2004},
    )


def _check_row_count(table: InputTable, tolerance: int) -> None:
    """Raise `FileError` if the declared and actual row counts differ by more than `tolerance`."""
    declared, actual = table.declared_count, len(table.rows)
    if declared is not None and abs(declared - actual) > tolerance:
        raise FileError(
            f"The file announces {declared:,} points but holds {actual:,}, so it is "
            f"{'cut short' if actual < declared else 'damaged'}."
        )
