"""Formats dates, percentages and user-supplied text for display."""

from datetime import date, datetime


def format_date(value: date) -> str:
    """Return `value` in the local time zone, such as "2 Jan 2027"."""
    local_value = value.astimezone() if isinstance(value, datetime) else value
    return f"{local_value.day} {local_value:%b %Y}"


def format_datetime(value: datetime) -> str:
    """Return `value` in the local time zone, such as "2 Jan 2027, 16:05"."""
    return f"{format_date(value)}, {format_time(value)}"


def format_exact_time(value: datetime) -> str:
    """Return `value` to the second with its offset, such as "2 Jan 2027, 16:05:09 UTC+01:00"."""
    return f"{format_date(value)}, {value.astimezone():%H:%M:%S UTC%:z}"


def format_time(value: datetime, *, with_seconds: bool = False) -> str:
    """Return the time of day of `value` in the local time zone, such as "16:05"."""
    return value.astimezone().strftime("%H:%M:%S" if with_seconds else "%H:%M")


def isolate_bidi(text: str) -> str:
    """Return `text` in Unicode isolates, so that right-to-left text cannot reorder its context."""
    return f"\u2068{text}\u2069"


def format_percent(fraction: float) -> str:
    """Return `fraction` as a percentage, such as "2.5%"."""
    return f"{fraction:.1%}"
