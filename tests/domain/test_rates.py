import pytest

from signenrol.domain.rates import OperatingPoint, format_rate, list_rate_rows
from signenrol.verifier.constants import SecurityLevel


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ((0.025, (0.012, 0.0414)), "2.5% (1.2% to 4.1%)"),
        ((0,), "0.0%"),
        ((0.0004,), "0.04%"),
        ((None,), "n/a"),
    ],
)
def test_rate_is_formatted_with_its_interval(arguments, expected):
    assert format_rate(*arguments) == expected


def test_rows_hold_the_interval_the_range_and_the_visit_rate():
    point = OperatingPoint(0.02, 0.1, (0.01, 0.03), (0.08, 0.13), 0.069, (0.01, 0.04), (0.05, 0.2))
    assert [
        (label.strip(), cell) for label, cell in list_rate_rows({SecurityLevel.STRICT: point})
    ] == [
        ("Skilled forgeries accepted", "2.0%"),
        ("95% interval", "1.0% to 3.0%"),
        ("across corpora", "1.0% to 4.0%"),
        ("in a visit of 5 tries", "6.9%"),
        ("Genuine signatures rejected", "10.0%"),
        ("95% interval", "8.0% to 13.0%"),
        ("across corpora", "5.0% to 20.0%"),
    ]


def test_rows_omit_what_an_earlier_calibration_lacks():
    assert list_rate_rows({SecurityLevel.STRICT: OperatingPoint(0.02, 0.1)}) == [
        ("Skilled forgeries accepted", "2.0%"),
        ("Genuine signatures rejected", "10.0%"),
    ]
