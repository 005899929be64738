"""CSV headings and JSON keys resolve through one table of roles."""

import json

import pytest

from signenrol import SignenrolError

ROWS = [(1, 2, 0, 0.25), (3, 4, 10, 0.5), (5, 6, 200, 0.75), (7, 9, 210, 0.5)]
STROKES = [ROWS[:2], ROWS[2:]]


def format_table(keys, rows):
    return "\n".join(",".join(map(str, row)) for row in [keys, *rows])


def build_points(keys, rows):
    return [dict(zip(keys, row, strict=True)) for row in rows]


def build_arrays(keys, rows):
    return dict(zip(keys, zip(*rows, strict=True), strict=True))


LAYOUTS = {
    "table": lambda keys: format_table(keys, ROWS),
    "points": lambda keys: json.dumps(build_points(keys, ROWS)),
    "arrays": lambda keys: json.dumps(build_arrays(keys, ROWS) | {"tags": ["a"]}),
    "strokes of arrays": lambda keys: json.dumps([build_arrays(keys, s) for s in STROKES]),
    "wrapped": lambda keys: json.dumps(
        {"size": [9, 9], "ink": {"strokes": [{"dots": build_points(keys, s)} for s in STROKES]}}
    ),
}


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize(
    "keys",
    ["x y t p", "X Y timeStamp force", "offsetX offsetY ts Pressure", "pos_x pos_y time_ms f"],
)
def test_every_layout_accepts_every_alias(read_content, layout, keys):
    signature = read_content(".txt", LAYOUTS[layout](keys.split()))
    assert (signature.x.tolist(), signature.y.tolist()) == ([1, 3, 5, 7], [2, 4, 6, 9])
    assert signature.t.tolist() == [0, 0.01, 0.2, 0.21]
    assert signature.pressure.tolist() == [0.25, 0.5, 0.75, 0.5]
    assert signature.stroke.tolist() == [0, 0, 1, 1]


def test_json_points_without_keys_require_the_column_option(read_content):
    with pytest.raises(SignenrolError, match="--column x=NAME"):
        read_content(".json", json.dumps(STROKES))
    signature = read_content(".json", json.dumps(STROKES), columns={"x": 1, "y": 2, "t": 3})
    assert (signature.t.tolist(), signature.stroke.tolist()) == ([0, 0.01, 0.2, 0.21], [0, 0, 1, 1])
    assert read_content(".json", '{"lines": [[[1, 2], [3, 4]]]}').y.tolist() == [2, 4]


def test_signature_pad_keys_take_precedence(read_content):
    keys = ["x", "y", "time", "timestamp", "clientX", "stroke"]
    rows = [(1, 2, 0, 9, 8, "black"), (3, 4, 10, 9, 8, "black")]
    signature = read_content(".json", json.dumps([build_points(keys, rows)]))
    assert (signature.x.tolist(), signature.t.tolist()) == ([1, 3], [0, 0.01])


@pytest.mark.parametrize(
    ("keys", "cells", "strokes"),
    [
        ("type", "pointermove pointerdown pointermove pointerup pointerdown", [-1, 0, 0, -1, 1]),
        ("action", "ACTION_DOWN ACTION_MOVE ACTION_DOWN ACTION_MOVE", [0, 0, 1, 1]),
        ("state", "down move up move down", [0, 0, -1, -1, 1]),
        ("state", "1 1 -1 1", [0, 0, -1, 1]),
        ("type", "pen pen", [0, 0]),
        ("button", "-1 0 -1 0 -1 0 -1", [-1, 0, 0, -1, -1, 1, 1]),
        ("button,pressure", "0,5 -1,6 0,7 -1,8", [0, 0, 1, 1]),
        ("button,buttons", "0,1 0,1 0,0 0,1", [0, 0, -1, 1]),
        ("button", "0 0 0", [0, 0, 0]),
    ],
)
def test_event_logs_give_strokes(read_content, keys, cells, strokes):
    text = format_table(["x,y", keys], [("1,2", cell) for cell in cells.split()])
    assert read_content(".csv", text).stroke.tolist() == strokes


@pytest.mark.parametrize(
    "times",
    [
        ("2026-01-01 23:59:59.990", "2026-01-02 00:00:00.740"),
        ("2026-01-01T10:00:00.000Z", "2026-01-01T11:00:00.750+01:00"),
        ("250 ms", "1 s"),
        ("9:59:59.5", "10:00:00.25"),
    ],
)
def test_dates_and_times_of_day_are_timestamps(read_content, times):
    keys, rows = ["x", "y", "time"], [(1, 2, time) for time in times]
    assert read_content(".csv", format_table(keys, rows)).t.tolist() == [0, 0.75]
    assert read_content(".json", json.dumps(build_points(keys, rows))).t.tolist() == [0, 0.75]


def test_browser_angles_are_radians_from_the_x_axis(read_content):
    signature = read_content(
        ".csv", "x,y,azimuthAngle,altitudeAngle\n1,1,0,.7854\n2,2,1.5708,.7854"
    )
    assert [*signature.tilt_x, *signature.tilt_y] == pytest.approx([45, 0, 0, 45], abs=0.01)


def test_stray_quotes_do_not_absorb_rows(read_content):
    assert len(read_content(".csv", 'x,y,note\n1,2,"\n3,4,a\n5,6,"\n7,8,"b\n\nc"\n')) == 4


@pytest.mark.parametrize(
    ("suffix", "content", "message"),
    [
        (".uim", b"RIFF\x10\0\0\0UINKHEAD", "Universal Ink Model"),
        (".dat", ".VERSION 1.0\n.COORD X Y\n.PEN_DOWN\n1 2\n3 4\n.PEN_UP\n", "is UNIPEN"),
        (".json", '["image/jsignature;base30","7U24_3E56"]', "jSignature base30"),
        (".txt", "7UZ32_3E5Y6_4A1_2B3\n", "jSignature base30"),
        (".sdi", b"VENDOR\0\1SDI\0 10\0\xc0\0", "vendor's header.*first 8 bytes"),
        (".json", '[{"lx":1,"ly":2,"mx":1,"my":1}]', "jQuery Signature Pad"),
        (".png", b"\x89PNG\r\n\x1a\n\0", "an image"),
        (".txt", "2\n1 2 0 200\n3 4 10 301", "not the button state of SVC.*--format csv"),
        (".json", "x,y\n1,2", "choose with --format"),
        (".hwr", "1 2 0 1\n3 4 10 1", r"4 columns.*--format svc2004\|svc\|csv"),
        (".csv", "x,y,t,time\n1,2,3,4", "could both be t; choose with --column t=NAME"),
    ],
)
def test_rejection_names_the_format_or_the_option(read_content, suffix, content, message):
    with pytest.raises(SignenrolError, match=message):
        read_content(suffix, content)
