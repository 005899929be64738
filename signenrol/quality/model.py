"""The results of a quality assessment: entropy categories, advice and the `Quality` record."""

from bisect import bisect_left
from enum import StrEnum
from typing import Self

from pydantic import BaseModel, ConfigDict, PositiveFloat, model_validator


class EntropyCategory(StrEnum):
    """A class of Personal Entropy. Low is best: long, complex and consistent signatures."""

    LOW = "low"
    MEDIUM = "medium"
    HIGH = "high"


_ASCENDING_CATEGORIES = tuple(EntropyCategory)


class EntropyPrototypes(BaseModel):
    """The mean Personal Entropy of each category, in bit/s."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    low: PositiveFloat
    medium: PositiveFloat
    high: PositiveFloat

    @model_validator(mode="after")
    def _validate_order(self) -> Self:
        if not self.low < self.medium < self.high:
            raise ValueError("the prototypes must satisfy low < medium < high")
        return self

    @property
    def boundaries(self) -> tuple[float, float]:
        """The entropies that separate low from medium, and medium from high."""
        return (self.low + self.medium) / 2, (self.medium + self.high) / 2

    def get_prototype(self, category: EntropyCategory) -> float:
        """Return the prototype of `category`, in bit/s."""
        return float(getattr(self, category))

    def classify_entropy(self, entropy: float) -> EntropyCategory:
        """Return the category whose prototype is nearest to `entropy`."""
        return _ASCENDING_CATEGORIES[bisect_left(self.boundaries, entropy)]


class Advice(StrEnum):
    """Feedback for the signer. WELL_SUITED is the only positive item, and occurs alone."""

    WELL_SUITED = "well-suited"
    AT_RISK = "at-risk"
    SIGN_FLUENTLY = "sign-fluently"
    WRITE_MORE = "write-more"
    SIGN_ALIKE = "sign-alike"

    @property
    def message(self) -> str:
        """The English text for the signer."""
        return _MESSAGES[self]


_MESSAGES = {
    Advice.WELL_SUITED: "Your signature is detailed and steady, and well suited to checking.",
    Advice.AT_RISK: "A signature this brief or simple may be easier for someone else to imitate.",
    Advice.SIGN_FLUENTLY: (
        "Sign in your everyday way, without pausing or tracing. Taking longer adds no protection."
    ),
    Advice.WRITE_MORE: (
        "More writing gives more to check. Add only what never changes, such as your full name."
    ),
    Advice.SIGN_ALIKE: (
        "Your samples differ more than most people's. Use the signature that you know best, "
        "the same way each time."
    ),
}


class Quality(BaseModel):
    """The measures of one enrolment, and the advice that follows from them."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False)

    entropy: float  # Personal Entropy, bit/s
    category: EntropyCategory  # of the nearest prototype
    provisional: bool  # measured on fewer than ten samples
    sample_entropies: tuple[float, ...]  # bit/s, in the order of the samples
    complexity: float  # Euclidean norm of the seven landmark counts
    variability: float  # mean DTW distance between samples; lower is more consistent
    duration: float  # mean signing time, seconds
    advice: tuple[Advice, ...]  # most important first; never empty

    @property
    def effective_category(self) -> EntropyCategory:
        """The category that policy uses: never better than `category`, nor improved by slow
        signing.
        """
        if self.category is EntropyCategory.HIGH or Advice.AT_RISK in self.advice:
            return EntropyCategory.HIGH
        if self.category is EntropyCategory.LOW and self.advice == (Advice.WELL_SUITED,):
            return EntropyCategory.LOW
        return EntropyCategory.MEDIUM
