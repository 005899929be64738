"""Verification of a probe signature against a template."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from signenrol.errors import SignenrolError, UnusableSignatureError
from signenrol.matching.comparison import Comparison, compare_signature
from signenrol.matching.modes import ComparisonMode
from signenrol.signature.acquisition import detect_acquisition_failure
from signenrol.signature.model import Signature
from signenrol.signature.preprocessing import ResampledSignature, resample_signature
from signenrol.verifier.calibration import Calibration, load_default_calibration
from signenrol.verifier.constants import SecurityLevel
from signenrol.verifier.rejection import RejectionCause
from signenrol.verifier.rule import DecisionRule
from signenrol.verifier.template import Template

_LEVELS = tuple(SecurityLevel)
_INCONSISTENT_TEMPLATE_REASON = (
    "The enrolled samples are not one signature of one person, so the template accepts nobody."
)


@dataclass(frozen=True)
class VerificationResult:
    """A decision with its intermediate results. The signer may see only `accepted`."""

    score: float  # lower is more similar
    threshold: float
    level: SecurityLevel
    comparison: Comparison = field(repr=False)
    rule: DecisionRule = field(repr=False)

    @property
    def accepted(self) -> bool:
        """Whether the signature matches."""
        return self.score <= self.threshold

    @property
    def mode(self) -> ComparisonMode:
        """The comparison mode that produced the score."""
        return self.rule.select_mode(self.comparison.features)

    @property
    def contributions(self) -> Mapping[RejectionCause, float]:
        """How much each cause adds to a typical genuine score."""
        return self.rule.compute_contributions(self.comparison.features)

    @property
    def cause(self) -> RejectionCause | None:
        """The main cause of a rejection, or None if the probe was accepted."""
        features, prefilter = self.comparison.features, self.comparison.prefilter
        if self.accepted:
            return None
        if not features.has_consistent_references:
            return RejectionCause.SHAPE
        if features.is_replay:
            return RejectionCause.REPLAY
        if features.is_traced:
            return RejectionCause.RHYTHM
        if not prefilter.passed:
            return RejectionCause.SPEED if prefilter.length_passed else RejectionCause.SHAPE
        contributions = self.contributions
        return max(contributions, key=contributions.__getitem__, default=RejectionCause.SHAPE)

    @property
    def reason(self) -> str | None:
        """The message of `cause`, or None if the probe was accepted."""
        if not self.comparison.features.has_consistent_references:
            return _INCONSISTENT_TEMPLATE_REASON
        return None if self.cause is None else self.cause.message

    def __bool__(self) -> bool:
        # Without this, `if verify(...)` would be true for a rejection too.
        return self.accepted


def verify(
    template: Template,
    signature: Signature,
    calibration: Calibration | None = None,
    level: SecurityLevel | str = SecurityLevel.STANDARD,
    earlier: Sequence[Signature | ResampledSignature] = (),
) -> VerificationResult:
    """Compare `signature` with `template` and return the decision at `level`.

    A copy of a reference, or of a previous probe in `earlier`, is rejected as a replay.
    `calibration` defaults to the bundled one.
    """
    if failure := detect_acquisition_failure(signature):
        raise UnusableSignatureError(failure.message)
    if level not in _LEVELS:
        raise SignenrolError(f"The level must be one of {', '.join(_LEVELS)}, not {level!r}.")
    level = SecurityLevel(level)
    rule = (calibration or load_default_calibration()).rule
    previous_probes = [
        probe if isinstance(probe, ResampledSignature) else resample_signature(probe)
        for probe in earlier
    ]
    comparison = compare_signature(template.references, signature, previous_probes)
    return VerificationResult(
        rule.compute_score(comparison.features), rule.get_threshold(level), level, comparison, rule
    )
