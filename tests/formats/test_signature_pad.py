import json

import pytest

from signenrol import SignenrolError


def build_points(*rows):
    return [dict(zip(("x", "y", "time", "pressure"), row, strict=False)) for row in rows]


DOT, LINE = build_points((1, 2, 5000, 0.5)), build_points((3, 4, 5200, 0.5), (5, 6, 5216, 0.5))


@pytest.mark.parametrize(
    "document", [[{"points": DOT}, {"points": []}, {"points": LINE}], [DOT, LINE]]
)
@pytest.mark.parametrize("suffix", [".json", ".txt"])
def test_strokes_match_hand_computed_values(read_content, document, suffix):
    signature = read_content(suffix, "\ufeff" + json.dumps(document))
    assert (signature.x.tolist(), signature.y.tolist()) == ([1, 3, 5], [2, 4, 6])
    assert (signature.t.tolist(), signature.stroke.tolist()) == ([0, 0.2, 0.216], [0, 1, 1])
    assert signature.pressure is None


def test_varying_pressure_is_kept_and_zero_is_pen_down(read_content):
    signature = read_content(
        ".json", json.dumps([build_points((1, 1, 0, 0), (2, 2, 16, 0.2), (3, 3, 32, 0.4))])
    )
    assert (signature.pressure.tolist(), signature.stroke.tolist()) == ([0, 0.2, 0.4], [0, 0, 0])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[]", "no points"),
        ('{"a": 1}', "not a list of strokes"),
        ("[[1]]", "not a list of strokes"),
        ('[[{"x": 1}]]', "Point 1 has no y"),
        ('[[{"x": NaN, "y": 1}]]', "Point 1 has x 'nan'"),
        ("[\n[,", "damaged at line 2"),
    ],
)
def test_error_message_names_the_cause(read_content, text, message):
    with pytest.raises(SignenrolError, match=message):
        read_content(".json", text)
