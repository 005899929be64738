import csv
import os
from xml.etree import ElementTree

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from signenrol import Signature, SignenrolError, read
from signenrol.formats.channels import number_strokes
from signenrol.formats.options import WRITABLE_SUFFIXES
from signenrol.formats.spreadsheet import write_csv
from signenrol.formats.writing import write

# A horizontal line with increasing pressure, a distant hover point, and a dot below.
WEDGE = Signature(
    x=[*range(101), 500, 50],
    y=[0] * 101 + [500, 20],
    t=np.arange(103) / 100,
    stroke=[0] * 101 + [-1, 1],
    pressure=[*np.linspace(0.01, 1, 101), 0, 1],
)


@st.composite
def signatures(draw):
    rng = np.random.default_rng(draw(st.integers(0, 2**32)))
    count = draw(st.integers(3, 80))
    pen_down = np.r_[True, True, rng.random(count - 2) < 0.8]
    size = draw(st.sampled_from([2, 100, 1e5]))
    t = np.r_[0, np.sort(rng.random(count - 1))] * draw(st.sampled_from([0.5, 20, 170]))
    return Signature(
        *rng.normal(0, size, (2, count)),
        t=t if draw(st.booleans()) else None,
        stroke=number_strokes(pen_down, rng.random(count) < 0.1),
        pressure=rng.random(count) if draw(st.booleans()) else None,
        tilt_x=rng.uniform(-60, 60, count) if draw(st.booleans()) else None,
    )


@pytest.mark.parametrize(
    ("suffix", "precision"), [(".csv", 0), (".tsv", 0), (".inkml", 1e-8), (".sdi", 2**-14)]
)
@given(signature=signatures())
def test_write_and_read_round_trip(tmp_path_factory, suffix, precision, signature):
    path = tmp_path_factory.getbasetemp() / f"round trip{suffix}"
    write(signature, path)
    restored = read(path)
    assert restored.stroke.tolist() == signature.stroke.tolist()
    max_coordinate = np.abs([signature.x, signature.y]).max()
    for name, full_scale in {
        "x": max_coordinate,
        "y": max_coordinate,
        "t": 180,
        "pressure": 1,
        "tilt_x": 90,
    }.items():
        if getattr(signature, name) is None:
            assert getattr(restored, name) is None
        else:
            assert (
                np.abs(getattr(restored, name) - getattr(signature, name)).max()
                <= precision * full_scale
            )


def test_iso_keeps_milliseconds_over_three_minutes(tmp_path):
    count = 179_000
    signature = Signature(
        np.arange(count) % 999, np.ones(count), np.arange(count) / 1e3, np.zeros(count)
    )
    write(signature, tmp_path / "long.sdi")
    assert np.abs(read(tmp_path / "long.sdi").t - signature.t).max() < 1e-9


@pytest.mark.parametrize(("factor", "message"), [(1e-6, "too small"), (1e9, "too large")])
def test_iso_rejects_coordinates_outside_its_scales(tmp_path, factor, message):
    with pytest.raises(SignenrolError, match=message):
        write(WEDGE.replace(x=WEDGE.x * factor, y=WEDGE.y * factor), tmp_path / "ink.sdi")


def test_png_ink_widens_with_pressure_and_leaves_out_hovering(tmp_path):
    write(WEDGE, tmp_path / "ink.png")
    with Image.open(tmp_path / "ink.png") as image:
        assert image.size == (1264, 304)
        ink = 1 - np.asarray(image.convert("L")) / 255
    light, firm = ink[:, 60].sum(), ink[:, 1200].sum()
    assert 0 < light < firm / 2.5
    assert ink[272, 632] > 0.8  # the dot
    assert not ink[50:260].any()


def test_svg_ink_widens_with_pressure(tmp_path):
    write(WEDGE, tmp_path / "ink.svg")
    paths = ElementTree.parse(tmp_path / "ink.svg").findall(".//{*}path")
    widths = [float(path.get("stroke-width")) for path in paths]
    assert (widths[0], widths[-1]) == (2, 8)
    assert widths == sorted(widths)
    assert paths[-1].get("d").startswith("M632.00 272.00")


@pytest.mark.parametrize("suffix", WRITABLE_SUFFIXES)
def test_files_are_private_and_a_single_point_can_be_written(tmp_path, suffix):
    path = tmp_path / f"ink{suffix.upper()}"
    write(WEDGE.select_points(slice(1)), path)
    assert path.stat().st_mode & 0o777 == 0o600
    assert list(tmp_path.iterdir()) == [path]


def test_a_failed_write_leaves_the_old_file(tmp_path, monkeypatch):
    def raise_disk_full(_):
        raise OSError(28, "No space left on device")

    path = tmp_path / "ink.csv"
    path.write_text("old")
    monkeypatch.setattr(os, "fsync", raise_disk_full)
    with pytest.raises(SignenrolError, match="No space left"):
        write(WEDGE, path)
    assert [entry.read_text() for entry in tmp_path.iterdir()] == ["old"]


def test_a_pipe_is_not_replaced(tmp_path):
    os.mkfifo(tmp_path / "pipe.csv")
    with pytest.raises(SignenrolError, match="not an ordinary file"):
        write(WEDGE, tmp_path / "pipe.csv")
    assert (tmp_path / "pipe.csv").is_fifo()


def test_unknown_suffix_is_rejected(tmp_path):
    with pytest.raises(SignenrolError, match=r"end its name in \.csv"):
        write(WEDGE, tmp_path / "ink.doc")


def test_csv_export_escapes_formulas(tmp_path):
    write_csv(tmp_path / "a.csv", ["=head"], [["=1+1", " @x", "-Ünï", "a;=b", -2.5, None]])
    text = (tmp_path / "a.csv").read_text(encoding="utf-8-sig")
    assert list(csv.reader(text.splitlines())) == [
        ["'=head"],
        ["'=1+1", "' @x", "'-Ünï", "a;=b", "-2.5", ""],
    ]
    assert '"a;=b",-2.5' in text
