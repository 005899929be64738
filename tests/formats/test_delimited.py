import pickle
import re

import pytest

from signenrol import SignenrolError
from signenrol.formats.errors import AmbiguousFileError

CLEAN = """x,y,time_ms,pressure,stroke
1001.5,-2.25,100,0.5,7
1002.5,3.25,110,0.75,7
1003.5,4.25,120,0,-1
1004.5,5.25,130,0.25,9
"""
HEADER, BODY = CLEAN.split("\n", 1)
GERMAN = CLEAN.replace(",", ";").replace(".", ",")
VARIANTS = {
    "clean": CLEAN,
    "byte-order mark": "\ufeff" + CLEAN,
    "old Mac line ends": CLEAN.replace("\n", "\r"),
    "capitals": CLEAN.upper(),
    "empty rows": CLEAN.replace("\n", "\n,,,,\n \n"),
    "title": "Export, page 1\nScreen,1920,1080\n\n" + CLEAN,
    "title in a Windows code page": "Büro\n".encode("cp1252") + CLEAN.encode(),
    "headings in a comment": "# " + CLEAN,
    "separator line": "sep=;\n" + GERMAN,
    "decimal commas": GERMAN,
    "thousands points": re.sub(r"(?m)^1", "1.", GERMAN),
    "thousands spaces": re.sub(r"(?m)^1", "1\u00a0", GERMAN),
    "thousands commas": re.sub(r"(?m)^1(.{5})", r'"1,\1"', CLEAN),
    "tabs and decimal commas": GERMAN.replace(";", "\t"),
    "spaces": CLEAN.replace(",", "  "),
    "quoted": re.sub(r"[^,\n]+", r'"\g<0>"', CLEAN),
    "space after commas": CLEAN.replace(",", ", "),
    "trailing separator": CLEAN.replace("\n", ",\n"),
    "typographic minus": CLEAN.replace("-", "−"),
    "words": "Pen X,Y position,Time (ms),PenPressure,Stroke ID\n" + BODY,
    "row of units": "x,y,time,pressure,stroke\n,,ms,,\n" + BODY,
    "text column": HEADER + ",note\n" + BODY.replace("\n", ',"a, b"\n'),
    "reversed": "\n".join(",".join(line.split(",")[::-1]) for line in CLEAN.splitlines()),
}


@pytest.mark.parametrize("name", VARIANTS)
def test_all_table_variants_give_the_same_signature(read_content, name):
    signature = read_content(".csv", VARIANTS[name])
    assert signature.x.tolist() == [1001.5, 1002.5, 1003.5, 1004.5]
    assert signature.y.tolist() == [-2.25, 3.25, 4.25, 5.25]
    assert signature.t.tolist() == [0, 0.01, 0.02, 0.03]
    assert signature.pressure.tolist() == [0.5, 0.75, 0, 0.25]
    assert signature.stroke.tolist() == [0, 0, -1, 1]


@pytest.mark.parametrize("per_second", [1, 1e3, 1e6, 1e9])
def test_time_unit_and_strokes_are_inferred_from_intervals(read_content, per_second):
    seconds = [0, 0.017, 0.033, 0.05, 0.3, 0.317, 0.35]
    rows = "".join(f"{i},1,{(9 + t) * per_second},1.0,5\n" for i, t in enumerate(seconds))
    signature = read_content(".csv", "x,y,timestamp,pressure,velocityx\n" + rows)
    assert signature.t == pytest.approx(seconds)
    assert signature.stroke.tolist() == [0, 0, 0, 0, 1, 1, 1]
    assert signature.pressure is None
    assert "assumed time unit" in signature.details


def test_stroke_starts_in_milliseconds_with_seconds_added(read_content):
    rows = [(s, 1.7e12 + 1500 * s + 0.004 * i) for s in range(2) for i in range(3)]
    signature = read_content(
        ".csv", "idx,x,y,timestamp\n" + "".join(f"{s},1,2,{t}\n" for s, t in rows)
    )
    assert signature.t == pytest.approx([0, 0.004, 0.008, 1.5, 1.504, 1.508], abs=5e-4)


@pytest.mark.parametrize(
    ("column", "cells", "strokes"),
    [
        ("pen_down", "TRUE TRUE FALSE TRUE", [0, 0, -1, 1]),
        ("hover", "0 0 1 0", [0, 0, -1, 1]),
        ("pressure", "5 6 0 7", [0, 0, -1, 1]),
        ("idx", "0 0 0 1", [0, 0, 0, 1]),
        ("idx", "0 1 2 3", [0, 0, 0, 0]),
    ],
)
def test_strokes_are_decoded_from_each_column_type(read_content, column, cells, strokes):
    text = f"x,y,{column}\n" + "".join(f"1,2,{cell}\n" for cell in cells.split())
    assert read_content(".csv", text).stroke.tolist() == strokes


@pytest.mark.parametrize(
    ("text", "option", "value", "channel", "expected"),
    [
        ("x,y,t\n1,1,0\n2,2,1\n3,3,2", "time_unit", "ms", "t", [0, 0.001, 0.002]),
        ("x,y,t\n1,1,0\n2,2,250\n3,3,500", "time_unit", "ms", "t", [0, 0.25, 0.5]),
        ("x;y\n1,234;1\n2,500;2", "decimal", "comma", "x", [1.234, 2.5]),
        ("x;y\n1.234;1\n2.500;2", "decimal", "comma", "x", [1234, 2500]),
        ("x,raw x,y\n1,2,3", "columns", {"x": "2"}, "x", [2]),
        ("across,y\n1,2", "columns", {"x": "1"}, "x", [1]),
        ("1 2 3\n4 5 6", "format", "hwr", "t", [0, 0.005]),
    ],
)
def test_ambiguous_file_error_offers_the_resolving_option(
    read_content, text, option, value, channel, expected
):
    with pytest.raises(AmbiguousFileError, match=r"^sample.csv: .*; choose with --") as error_info:
        read_content(".csv", text)
    error = pickle.loads(pickle.dumps(error_info.value))  # as it returns from a worker process
    assert error.option == option
    assert value in error.choices.values()
    assert getattr(read_content(".csv", text, **{option: value}), channel).tolist() == expected


def test_options_supply_values_that_the_file_omits(read_content):
    columns = {"x": "Across", "y": "2", "pressure": "load"}
    text = "across,along,load\n1,2,150\n3,4,300"
    signature = read_content(".csv", text, columns=columns, rate=50, pressure_max=600, y_axis="up")
    assert (signature.y.tolist(), signature.t.tolist()) == ([-2, -4], [0, 0.02])
    assert signature.pressure.tolist() == [0.25, 0.5]
    assert read_content(".csv", CLEAN, time_unit="s", rate=5) == read_content(".csv", CLEAN)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "is empty"),
        (HEADER, "no points"),
        ("Dear customer", "no table"),
        (CLEAN.encode("utf-16"), "UTF-8"),
        (CLEAN.replace("3.25", "n/a"), "Line 3 has 'n/a', which is not a number, in column 'y'"),
        (CLEAN.replace("3.25", "nan"), "Line 3 has 'nan'"),
        (CLEAN.replace("3.25", ""), "Line 3 has no value in column 'y'"),
        (CLEAN.replace("3.25", "3,25"), "Line 3 has 6 values"),
        (CLEAN.replace("1002.5", "#N/A"), "Line 3 has '#N/A'"),
        (CLEAN[:-8], "Line 5 has 3 values"),
        (GERMAN.replace("3,25", "3.25"), "Line 3 has '3.25'"),
        (CLEAN.replace("0.75", "-4"), "pressure -4"),
        (CLEAN.replace(",110,", ",900,"), "runs backwards at point 3"),
        ("x_mm,y_px\n1,2", "x in mm but y in px"),
    ],
)
def test_error_message_names_the_cause(read_content, text, message):
    with pytest.raises(SignenrolError, match=re.escape(message)):
        read_content(".csv", text)


@pytest.mark.parametrize(
    "options", [{"time_unit": "h"}, {"rate": 0}, {"columns": {"z": "1"}}, {"columns": {"x": "w"}}]
)
def test_invalid_option_is_rejected(read_content, options):
    with pytest.raises(SignenrolError, match=r"must be|no column"):
        read_content(".csv", CLEAN, **options)
