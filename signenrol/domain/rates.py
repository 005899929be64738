"""The display format of error rates, shared by the window, the reports and the command line."""

from collections.abc import Mapping
from typing import NamedTuple, Self

from signenrol.verifier.constants import VISIT_ATTEMPT_COUNT, SecurityLevel
from signenrol.verifier.rule import DecisionRule, ErrorRates
lazy from signenrol.domain.activity import Proportion

type Bounds = tuple[float, float]

_MIN_ONE_DECIMAL_RATE = 0.001  # one decimal could show a smaller rate as zero


def format_rate(fraction: float | None, interval: Bounds | None = None) -> str:
    """Return `fraction` and its `interval`, such as "2.5% (1.2% to 4.1%)", or "n/a" for None."""
    if fraction is None:
        return "n/a"
    text = f"{fraction:.2%}" if 0 < fraction < _MIN_ONE_DECIMAL_RATE else f"{fraction:.1%}"
    return f"{text} ({format_bounds(interval)})" if interval else text


def format_proportion(proportion: Proportion) -> str:
    """Return the rate of `proportion` with its interval, or "n/a" if it has no total."""
    return format_rate(proportion.rate, proportion.interval)


def format_bounds(bounds: Bounds | None) -> str:
    """Return the two rates of `bounds`, such as "1.2% to 4.1%", or "" for None."""
    return " to ".join(map(format_rate, bounds or ()))


class OperatingPoint(NamedTuple):
    """The calibrated or evaluated error rates at one level; None where nothing was measured."""

    false_accept_rate: float | None  # of skilled forgeries
    false_reject_rate: float | None
    false_accept_interval: Bounds | None = None
    false_reject_interval: Bounds | None = None
    visit_false_accept_rate: float | None = None
    false_accept_range: Bounds | None = None  # across corpora
    false_reject_range: Bounds | None = None

    @classmethod
    def from_error_rates(cls, rates: ErrorRates) -> Self:
        """Return the point for the calibrated `rates`."""
        return cls(**dict(rates))


def get_operating_points(rule: DecisionRule) -> dict[SecurityLevel, OperatingPoint]:
    """Return the error rates that every front end states for `rule`."""
    return {
        level: OperatingPoint.from_error_rates(rule.get_error_rates(level))
        for level in SecurityLevel
    }


def list_rate_rows(points: Mapping[SecurityLevel, OperatingPoint]) -> list[tuple[str, ...]]:
    """Return table rows of a label and one cell for each of `points`.

    A row that no point has is omitted: earlier calibrations have only the two rates.
    """
    labels = (
        "Skilled forgeries accepted",
        "    95% interval",
        "    across corpora",
        f"    in a visit of {VISIT_ATTEMPT_COUNT} tries",
        "Genuine signatures rejected",
        "    95% interval",
        "    across corpora",
    )
    columns = (
        (
            format_rate(point.false_accept_rate),
            format_bounds(point.false_accept_interval),
            format_bounds(point.false_accept_range),
            "" if (rate := point.visit_false_accept_rate) is None else format_rate(rate),
            format_rate(point.false_reject_rate),
            format_bounds(point.false_reject_interval),
            format_bounds(point.false_reject_range),
        )
        for point in points.values()
    )
    return [row for row in zip(labels, *columns, strict=True) if any(row[1:])]
