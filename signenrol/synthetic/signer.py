"""A deterministic generator of genuine signatures and skilled forgeries."""

import numpy as np
from numpy.random import Generator

from signenrol.signature.model import MAX_DURATION_S, MAX_POINT_COUNT, Signature
from signenrol.synthetic.digitizer import record_signature
from signenrol.synthetic.layout import SignatureStyle, generate_layout
from signenrol.synthetic.motor_model import MotorPlan

_LAYOUT_STREAM, _SESSION_STREAM, _GENUINE_STREAM, _FORGER_STREAM, _FORGERY_STREAM = range(
    5
)  # independent random streams
_INTER_SESSION_VARIATION = 0.5  # relative to the variation within a session
# Each range is well inside one entropy category of the corpus's writers.
_DURATION_RANGES_S = {
    SignatureStyle.FULL_NAME: (4.2, 4.8),
    SignatureStyle.SURNAME: (1.8, 2.1),
    SignatureStyle.PARAPH: (1.0, 1.2),
}


class SyntheticSigner:
    """Generates instances of one random signature, determined by `seed` and `style`.

    `duration_s` sets the amount of writing, up to the limits of a `Signature`. `variability` scales
    the variation between signatures.
    """

    def __init__(
        self,
        seed: int,
        style: SignatureStyle = SignatureStyle.SURNAME,
        *,
        duration_s: float | None = None,
        rate_hz: float = 100.0,
        variability: float = 1.0,
    ) -> None:
        self._seed = (seed, list(SignatureStyle).index(style))
        self._rate_hz = rate_hz
        self._variability = variability
        rng = self._create_rng(_LAYOUT_STREAM)
        plan = MotorPlan.from_layout(rng, generate_layout(rng, style, duration_s))
        self._plan = plan.scale_to_duration(duration_s or rng.uniform(*_DURATION_RANGES_S[style]))

    def generate_genuine(self, index: int, session: int = 0) -> Signature:
        """Return the genuine signature number `index` of `session`, which models one day."""
        session_plan = self._plan.add_variation(
            self._create_rng(_SESSION_STREAM, session), _INTER_SESSION_VARIATION
        )
        return self._generate_signature(
            session_plan, self._create_rng(_GENUINE_STREAM, session, index)
        )

    def generate_samples(self, count: int = 10, session: int = 0) -> list[Signature]:
        """Return the first `count` genuine signatures of `session`."""
        return [self.generate_genuine(index, session) for index in range(count)]

    def generate_forgery(self, index: int) -> Signature:
        """Return a forgery by the skilled forger number `index`."""
        return self._generate_signature(
            self._plan.create_forgery(self._create_rng(_FORGER_STREAM, index)),
            self._create_rng(_FORGERY_STREAM, index),
        )

    def _generate_signature(self, plan: MotorPlan, rng: Generator) -> Signature:
        plan = plan.add_variation(rng, self._variability)
        max_duration_s = min(MAX_DURATION_S, (MAX_POINT_COUNT - 1) / self._rate_hz)
        return record_signature(
            plan.scale_to_duration(min(plan.duration, max_duration_s)), rng, self._rate_hz
        )

    def _create_rng(self, *key: int) -> Generator:
        return np.random.default_rng(np.random.SeedSequence(self._seed, spawn_key=key))
