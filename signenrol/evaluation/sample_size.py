"""The number of volunteers that a confidence interval of the false accept rate needs."""

from math import ceil

from signenrol.verifier.calibration import Calibration
from signenrol.verifier.constants import SecurityLevel

_Z_95 = 1.96


def estimate_writer_count(
    calibration: Calibration, margin: float, forgeries_per_writer: int
) -> int:
    """Return the writers for a 95% interval of ±`margin` around the standard false accept rate.

    One writer's forgeries are correlated, which inflates the binomial variance by the design effect
    1 + (forgeries - 1) × correlation. The correlation is the one that explains the interval that
    `calibration` measured on its own writers.
    """
    rates, source = calibration.rule.get_error_rates(SecurityLevel.STANDARD), calibration.source
    variance = rates.false_accept_rate * (1 - rates.false_accept_rate)
    assert rates.false_accept_interval is not None
    low, high = rates.false_accept_interval
    measured_effect = ((high - low) / (2 * _Z_95)) ** 2 * source.forgery_count / variance
    correlation = max(measured_effect - 1, 0) / (source.forgery_count / source.writer_count - 1)
    design_effect = 1 + (forgeries_per_writer - 1) * correlation
    return ceil(design_effect * variance * (_Z_95 / margin) ** 2 / forgeries_per_writer)
