"""Synthetic files in the shapes that other programs write. `base.csv` is the reference."""

from pathlib import Path

import numpy as np
import pytest

from signenrol import SignenrolError, read
from signenrol.formats.corpus import find_writers
from signenrol.formats.pressure_range import unify_pressure_ranges
from signenrol.formats.summary import FileSummary

CASES = Path(__file__).with_name("cases")


@pytest.mark.parametrize(
    ("name", "point_count", "hover_count", "stroke_count", "duration_s", "has_pressure"),
    [
        ("base.csv", 36, 0, 3, 0.63, True),
        ("pad_v2_tail.json", 36, 0, 3, 0.63, False),
        ("pad_v2_tail_slow_end.json", 36, 0, 3, 0.93, False),
        ("pad_eraser_stroke.json", 24, 0, 2, 0.37, True),
        ("pad_timestamp_key.json", 36, 0, 3, 0.63, True),
        ("pad_short_keys.json", 36, 0, 3, 0.63, True),
        ("pad_time_in_last_stroke_only.json", 36, 0, 3, None, True),
        ("column_arrays.json", 46, 10, 3, 0.63, True),
        ("pointer_button_column.csv", 46, 10, 3, 0.63, True),
        ("inkml_zero_angles.inkml", 36, 0, 3, 0.63, False),
        ("inkml_declared_force_absent.inkml", 36, 0, 3, None, False),
        ("blank_tilt.csv", 36, 0, 3, 0.63, True),
        ("iso_8601_times.csv", 36, 0, 3, 0.63, True),
        ("line_break_in_note.csv", 36, 0, 3, 0.63, True),
    ],
)
def test_case_has_the_points_of_the_base_file(
    name, point_count, hover_count, stroke_count, duration_s, has_pressure
):
    signature = read(CASES / name)
    summary = FileSummary.from_signature(signature)
    assert (summary.point_count, summary.hover_point_count) == (point_count, hover_count)
    assert (summary.stroke_count, summary.duration) == (stroke_count, pytest.approx(duration_s))
    assert summary.has_tilt == (name == "blank_tilt.csv")
    pen_down = signature.select_points(signature.pen_down)
    expected = np.loadtxt(CASES / "base.csv", delimiter=",", skiprows=1)[: len(pen_down)].T
    assert np.array_equal([pen_down.x, pen_down.y, pen_down.stroke], expected[[0, 1, 4]])
    assert np.array_equal(pen_down.pressure, expected[3] if has_pressure else None)


def test_jsignature_native_is_viewable():
    signature = read(CASES / "jsignature_native.json")
    assert (signature.stroke.tolist(), signature.t) == ([0] * 12 + [1] * 12 + [2] * 12, None)


def test_blank_tilt_is_interpolated():
    assert read(CASES / "blank_tilt.csv").tilt_x[:5].tolist() == [21, 21, 22, 21, 20]


def test_hwr_is_upright():
    y = read(CASES / "letter_L.hwr").y
    assert y[-1] - y[0] == 1000


def test_sigcomp2009_drops_lost_positions_and_keeps_the_clock():
    signature = read(CASES / "letter_L_2009.hwr")
    assert signature.stroke.tolist() == [0] * 20 + [-1] * 2 + [1] * 12
    assert (signature.x.min(), signature.y[-1] - signature.y[0]) == (1000, 1000)
    assert signature.t[-1] == 34 / 200


def test_sigcomp_directory_separates_the_forgeries():
    [writer] = find_writers(CASES / "sigcomp_layout")
    assert (writer.name, len(writer.genuine), len(writer.forged)) == ("001", 6, 4)


def test_files_read_together_share_one_pressure_range():
    names = ("tablet_pressure_light.csv", "tablet_pressure_firm.csv", "base.csv")
    light, firm, base = unify_pressure_ranges([read(CASES / name) for name in names])
    assert [light.pressure.max(), firm.pressure.max()] == pytest.approx([0.488, 0.519], abs=5e-4)
    assert base == read(CASES / "base.csv")
    assert unify_pressure_ranges([light, firm]) == [light, firm]
    # Azimuth 120° and altitude 55°: atan(sin 120° / tan 55°), and atan(-cos 120° / tan 55°).
    assert (light.tilt_x[0], light.tilt_y[0]) == pytest.approx((31.23, 19.30), abs=0.01)


def test_pressure_above_one_widens_the_range_of_other_fractions(read_content):
    signatures = [read_content(".csv", f"x,y,p\n1,1,0.5\n2,2,{peak}") for peak in (0.9, 1.2)]
    assert [s.pressure[0] for s in unify_pressure_ranges(signatures)] == [0.25, 0.25]


def test_rounded_times_are_explained_and_a_rate_replaces_them():
    path = CASES / "times_rounded_by_spreadsheet.csv"
    with pytest.raises(SignenrolError, match=r"All times are equal, so a spreadsheet .* --rate"):
        read(path)
    assert read(path, rate=100).duration == 0.35
