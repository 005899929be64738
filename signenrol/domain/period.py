"""A range of local dates, by which records and audit entries are filtered."""

from dataclasses import dataclass
from datetime import date, datetime

from signenrol.errors import SignenrolError


@dataclass(frozen=True)
class Period:
    """The days from `first_day` to `last_day`, both included. `None` leaves that end open."""

    first_day: date | None = None
    last_day: date | None = None

    def __post_init__(self) -> None:
        if self.first_day and self.last_day and self.first_day > self.last_day:
            raise SignenrolError(
                f"The first day, {self.first_day}, is after the last day, {self.last_day}."
            )

    def contains(self, timestamp: datetime) -> bool:
        """Return whether the local date of `timestamp` lies in the period."""
        day = timestamp.astimezone().date()
        return (self.first_day or day) <= day <= (self.last_day or day)


ALL_TIME = Period()
