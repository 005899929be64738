import pytest

from signenrol import SignenrolError, read
from signenrol.formats.errors import AmbiguousFileError

SVC2004 = """5
10 20 5000 0 900 450 1023
11 22 5010 3 1800 450 341
12 24 5005 2 0 900 0
13 26 5300 0 0 900 682
14 28 5300 0 0 900 682
"""


def test_svc2004_matches_hand_computed_values(read_content):
    signature = read_content(".TXT", SVC2004)
    assert signature.x.tolist() == [10, 11, 12, 13, 14]
    assert signature.y.tolist() == [-20, -22, -24, -26, -28]
    assert signature.t == pytest.approx([0, 0.01, 0.005, 0.3, 0.3])
    assert signature.stroke.tolist() == [0, 0, -1, 1, 2]
    assert signature.pressure == pytest.approx([1, 1 / 3, 0, 2 / 3, 2 / 3])
    assert signature.tilt_x == pytest.approx([45, 0, 0, 0, 0], abs=1e-9)
    assert signature.tilt_y == pytest.approx([0, 45, 0, 0, 0], abs=1e-9)
    assert signature.device is None


@pytest.mark.parametrize(
    "content",
    [
        SVC2004.replace("\n", "\r\n"),
        SVC2004.replace("\n", "\r"),
        SVC2004.replace("\n", " \n\n"),
        "\ufeff" + SVC2004,
        "Signature 1 of 20\n\n" + SVC2004,
        SVC2004.replace(" ", "\t").replace("5\n", "5\t\t\t\t\t\t\n", 1),
        SVC2004.replace(" ", ";").replace("5\n", "5;;;;;;\n", 1),
        SVC2004.replace(" ", ","),
    ],
)
def test_svc2004_accepts_other_separators_and_line_endings(read_content, content):
    assert read_content(".txt", content) == read_content(".txt", SVC2004)


def test_four_columns_have_no_pressure(read_content):
    signature = read_content(".txt", "3\n1 1 0 0\n2 2 10 1\n3 3 20 0\n")
    assert (signature.pressure, signature.tilt_x, signature.stroke.tolist()) == (
        None,
        None,
        [0, 0, 1],
    )


def test_file_truncated_at_a_line_end_is_rejected(read_content):
    with pytest.raises(SignenrolError, match="announces 5 points but holds 4"):
        read_content(".txt", SVC2004[: SVC2004.rindex("14 28")])


@pytest.mark.parametrize("max_pressure", [1, 1023, 32767])
@pytest.mark.parametrize("step", [8, 0.008])
@pytest.mark.parametrize("count", [3, 4, 5])
def test_svc_dialects(read_content, max_pressure, step, count):
    rows = zip((1, 1, 0, 1), (0.5, 1, 0, 0.25), strict=True)
    text = "".join(
        f"{i} 7 {i * step} {b} 510 520 {p * max_pressure}\n" for i, (b, p) in enumerate(rows)
    )
    signature = read_content(".svc", f"{count}\n{text}")
    assert signature.stroke.tolist() == [0, 0, -1, 1]
    assert signature.t == pytest.approx([0, 0.008, 0.016, 0.024])
    assert signature.pressure == pytest.approx([0.5, 1, 0, 0.25])


def test_hover_points_in_txt_are_not_read_as_strokes(read_content):
    buttons = [1, 1, 0, 0, 0, 0, 1]
    rows = [f"{i} {i} {i * 10} {b}" for i, b in enumerate(buttons)]
    rows_with_pressure = [
        f"{row} 10 500 {b * (9 + i)}" for i, (row, b) in enumerate(zip(rows, buttons, strict=True))
    ]
    assert read_content(".txt", "\n".join(["7", *rows_with_pressure])).stroke.tolist() == [
        0,
        0,
        -1,
        -1,
        -1,
        -1,
        1,
    ]
    with pytest.raises(AmbiguousFileError, match="--format svc"):
        read_content(".txt", "\n".join(["7", *rows]))


def test_hwr_matches_hand_computed_values(read_content):
    signature = read_content(".hwr", "1 2 0\n1 2 341\n3 4 1023\n5 6 0\n7 8 682\n")
    assert signature.t == pytest.approx([0, 0.005, 0.01, 0.015, 0.02])
    assert signature.stroke.tolist() == [-1, 0, 0, -1, 1]
    assert signature.pressure == pytest.approx([0, 1 / 3, 1, 0, 2 / 3])
    assert read_content(".hwr", "1 2 5\n3 4 6\n", rate=100).t.tolist() == [0, 0.01]


def test_contact_with_ramps_is_not_pressure(read_content):
    levels = [0, 33, 67, 100, 100, 100, 100, 50, 0]
    signature = read_content(
        ".hwr", "".join(f"{i} {i} {level}\n" for i, level in enumerate(levels))
    )
    assert signature.pressure is None
    assert signature.pen_down.sum() == 7


def test_corrupt_first_row_is_not_skipped_as_a_title(read_content):
    with pytest.raises(SignenrolError, match="Line 1 has 'oops'"):
        read_content(".hwr", "oops 2 3\n4 5 6\n")


def test_every_corpus_file_reads(corpus_directory):
    for path in corpus_directory.iterdir():
        signature = read(path)
        assert len(signature) == int(path.read_text().split()[0])
        assert (signature.pen_down == (signature.pressure > 0)).all()
