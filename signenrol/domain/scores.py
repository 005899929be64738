"""The display format of a comparison score, shared by the GUI, reports and the command line."""

from math import ceil


def format_score(score: float) -> str:
    """Return `score` rounded up to an integer, as text.

    Thresholds are integers, so a rejected score never appears to be within its threshold.
    """
    return str(ceil(score))
