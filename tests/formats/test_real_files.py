"""Files written by other programs can be read without options."""

import pytest

from signenrol import read
from signenrol.formats.summary import FileSummary


@pytest.mark.parametrize(
    ("name", "point_count", "stroke_count", "duration_s", "has_pressure"),
    [
        ("office2010_ink1.inkml", 623, 13, None, True),
        ("signal.svc", 1378, 5, 11.731, True),
        ("signature_pad_face.json", 18, 3, 1.815, False),
        ("wacom_HelloInk.paper", 6624, 9, 10.58, True),
        ("wacom_sensor_data.csv", 880, 4, 6.54, True),
    ],
)
def test_third_party_file_has_expected_summary(
    shared_files, name, point_count, stroke_count, duration_s, has_pressure
):
    summary = FileSummary.from_signature(read(shared_files / name))
    assert (summary.point_count, summary.stroke_count) == (point_count, stroke_count)
    assert summary.duration == pytest.approx(duration_s, abs=0.01)
    assert (summary.pressure_range is not None) == has_pressure
    assert (summary.failure_message is None) == (duration_s is not None)
