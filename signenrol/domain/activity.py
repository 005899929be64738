"""Counts and rates of activity at the counter, grouped so that an unusual group stands out."""

import math
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from enum import StrEnum
from statistics import NormalDist
from typing import NamedTuple

from signenrol.domain.history import SignerHistory
from signenrol.domain.period import Period
from signenrol.domain.records import Attempt, Enrolment, IdCheck, Lockout, Record
from signenrol.domain.visits import group_visit_records
from signenrol.quality.model import EntropyCategory

UNKNOWN_KIOSK = "(not recorded)"
_Z_95 = NormalDist().inv_cdf(0.975)


class Grouping(StrEnum):
    """What activity is grouped by. The values are keys of `stats --json`."""

    DAY = "day"
    KIOSK = "kiosk"
    OPERATOR = "operator"
    CATEGORY = "category"


class ActivityCount(StrEnum):
    """What is counted. The values are keys of `stats --json`."""

    ENROLMENTS = "enrolments"
    VISITS = "visits"  # to verify, by signature or by ID
    SIGNED_VISITS = "signed_visits"
    FIRST_TRY_MATCHES = "first_try_matches"
    REJECTIONS = "rejections"
    ID_CHECKS = "id_checks"  # visits that had one
    LOCKS = "locks"


class Proportion(NamedTuple):
    """A number of events, out of `total` opportunities."""

    event_count: int
    total: int

    @property
    def rate(self) -> float | None:
        """The fraction, or `None` if `total` is 0."""
        return self.event_count / self.total if self.total else None

    @property
    def interval(self) -> tuple[float, float]:
        """The 95% Wilson score interval of the fraction."""
        centre, denominator = self.event_count + _Z_95**2 / 2, self.total + _Z_95**2
        variance = self.event_count * (1 - (self.rate or 0)) + _Z_95**2 / 4
        margin = _Z_95 * math.sqrt(variance)
        return max((centre - margin) / denominator, 0.0), min((centre + margin) / denominator, 1.0)

    def differs_from_rest(self, overall: Proportion) -> bool:
        """Return whether the interval is disjoint from that of the rest of `overall`."""
        other_groups = Proportion(
            overall.event_count - self.event_count, overall.total - self.total
        )
        (low, high), (other_low, other_high) = self.interval, other_groups.interval
        return high < other_low or low > other_high


@dataclass(frozen=True)
class ActivityGroup:
    """The activity of one day, kiosk, operator or category, or of all together."""

    name: str
    counts: Counter[ActivityCount]

    # Rates are per visit: the tries of one visit are not independent, as an interval requires.
    @property
    def first_try_matches(self) -> Proportion:
        """The visits whose first signature matched, out of those with a signature."""
        return Proportion(
            self.counts[ActivityCount.FIRST_TRY_MATCHES], self.counts[ActivityCount.SIGNED_VISITS]
        )

    @property
    def id_checks(self) -> Proportion:
        """The visits with an ID check, out of all visits."""
        return Proportion(self.counts[ActivityCount.ID_CHECKS], self.counts[ActivityCount.VISITS])

    def is_unusual(self, total: ActivityGroup) -> bool:
        """Return whether either rate differs from that of the other groups in `total`."""
        return self.first_try_matches.differs_from_rest(
            total.first_try_matches
        ) or self.id_checks.differs_from_rest(total.id_checks)


class ActivityReport(NamedTuple):
    """The total activity, and its groups: days newest first, categories from low to high."""

    total: ActivityGroup
    groups: dict[Grouping, list[ActivityGroup]]


def summarise_activity(histories: Iterable[SignerHistory], period: Period) -> ActivityReport:
    """Return the activity in `histories` whose local date lies in `period`."""
    total_counts = Counter[ActivityCount]()
    counts = {grouping: defaultdict[str, Counter[ActivityCount]](Counter) for grouping in Grouping}
    for history in histories:
        for record, events in _iter_events(history):
            if period.contains(record.created_at):
                total_counts.update(events)
                for grouping, name in _get_group_names(record, history).items():
                    counts[grouping][name].update(events)
    groups = {
        grouping: [
            ActivityGroup(name, counts_by_name[name])
            for name in _sort_names(counts_by_name, grouping)
        ]
        for grouping, counts_by_name in counts.items()
    }
    return ActivityReport(ActivityGroup("", total_counts), groups)


def _sort_names(names: Collection[str], grouping: Grouping) -> list[str]:
    if grouping is Grouping.CATEGORY:
        return [category.value for category in EntropyCategory if category in names]
    return sorted(names, key=str.casefold, reverse=grouping is Grouping.DAY)


def _iter_events(history: SignerHistory) -> Iterator[tuple[Record, list[ActivityCount]]]:
    """Yield each enrolment, lock and visit's first record, with what it adds to the counts."""
    for enrolment in history.get_records(Enrolment):
        yield enrolment, [ActivityCount.ENROLMENTS]
    for lockout in history.get_records(Lockout):
        yield lockout, [ActivityCount.LOCKS]
    for records in group_visit_records(history):
        attempts = [record for record in records if isinstance(record, Attempt)]
        if not attempts and isinstance(records[-1], Enrolment):
            continue
        events = [ActivityCount.VISITS]
        events += [ActivityCount.REJECTIONS for attempt in attempts if not attempt.accepted]
        if attempts:
            events.append(ActivityCount.SIGNED_VISITS)
        if attempts and attempts[0].accepted:
            events.append(ActivityCount.FIRST_TRY_MATCHES)
        if any(isinstance(record, IdCheck) for record in records):
            events.append(ActivityCount.ID_CHECKS)
        yield records[0], events


def _get_group_names(record: Record, history: SignerHistory) -> dict[Grouping, str]:
    """Return the group of `record` in each grouping."""
    match record:
        case Enrolment():
            assessment = record.assessment
        case Attempt():
            assessment = history.get_template_version(record.template_id).assessment
        case _:
            assessment = history.active_template.assessment
    return {
        Grouping.DAY: record.created_at.astimezone().date().isoformat(),
        Grouping.KIOSK: record.kiosk_name or UNKNOWN_KIOSK,
        Grouping.OPERATOR: record.created_by.name,
        Grouping.CATEGORY: assessment.effective_category.value,
    }
