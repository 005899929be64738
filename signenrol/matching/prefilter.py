"""The prefilter, which rejects a probe whose length or duration is far outside the references'."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from operator import attrgetter
from typing import NamedTuple

from signenrol.signature.preprocessing import ResampledSignature


class PrefilterRule(NamedTuple):
    """The ratios that pass, and how the duration is measured."""

    min_ratio: float
    max_ratio: float
    get_duration: Callable[[ResampledSignature], float]


PAPER_RULE = PrefilterRule(0.6, 1.4, attrgetter("duration"))  # Wirotius, Ramel and Vincent
# Wider, because genuine signatures of another session often exceed the paper's bounds.
DEFAULT_RULE = PrefilterRule(0.5, 1.6, attrgetter("writing_time"))


@dataclass(frozen=True)
class PrefilterResult:
    """Ratios to the nearer end of the references' range; 1 within that range."""

    length_ratio: float
    duration_ratio: float
    rule: PrefilterRule = DEFAULT_RULE

    @property
    def length_passed(self) -> bool:
        """Whether the length ratio is within bounds."""
        return self._is_within_bounds(self.length_ratio)

    @property
    def passed(self) -> bool:
        """Whether both ratios are within bounds."""
        return self.length_passed and self._is_within_bounds(self.duration_ratio)

    def _is_within_bounds(self, ratio: float) -> bool:
        return self.rule.min_ratio <= ratio <= self.rule.max_ratio


@dataclass(frozen=True)
class Prefilter:
    """The minimum and maximum path length and duration of the references."""

    length_range: tuple[float, float]
    duration_range: tuple[float, float]
    rule: PrefilterRule = DEFAULT_RULE

    @classmethod
    def from_references(
        cls, references: Sequence[ResampledSignature], rule: PrefilterRule = DEFAULT_RULE
    ) -> Prefilter:
        """Return the prefilter for `references`, in their units."""
        lengths = [reference.path_length for reference in references]
        durations = list(map(rule.get_duration, references))
        return cls((min(lengths), max(lengths)), (min(durations), max(durations)), rule)

    def check_probe(self, probe: ResampledSignature) -> PrefilterResult:
        """Return the ratios of `probe`, which must be in the references' units."""
        return PrefilterResult(
            _compute_ratio(probe.path_length, *self.length_range),
            _compute_ratio(self.rule.get_duration(probe), *self.duration_range),
            self.rule,
        )


def _compute_ratio(value: float, minimum: float, maximum: float) -> float:
    nearest = min(max(value, minimum), maximum)
    return 1.0 if value == nearest else value / max(nearest, 1e-12)
