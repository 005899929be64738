"""The HMM and GMM baseline verifiers of Garcia-Salicetti, Houmani and Dorizzi, on x and y only."""

import warnings
from collections.abc import Callable, Sequence
from statistics import fmean

import numpy as np
from numpy.random import Generator
from sklearn.exceptions import ConvergenceWarning
from sklearn.mixture import GaussianMixture

from signenrol.arrays import FloatArray
from signenrol.evaluation.scores import MatcherResult
from signenrol.quality.hmm import LeftToRightHMM
from signenrol.signature.model import Signature
from signenrol.signature.preprocessing import resample_signature

STATE_COUNT, GAUSSIANS_PER_STATE = 6, 4  # as in the paper; the GMM has the same total
_MIN_VARIANCE = (1 / 50) ** 2  # in squared radii; a stationary pen must not collapse a Gaussian

type Likelihood = Callable[[FloatArray], float]  # returns the mean log-likelihood per point
type LikelihoodTrainer = Callable[[Sequence[FloatArray], Generator], Likelihood]


class LikelihoodMatcher:
    """Scores by equation 3: how far the probe's log-likelihood is from the references' mean."""

    def __init__(
        self, references: Sequence[Signature], train: LikelihoodTrainer, rng: Generator
    ) -> None:
        sequences = [_extract_coordinates(reference) for reference in references]
        self._likelihood = train(sequences, rng)
        self._mean_likelihood = fmean(map(self._likelihood, sequences))
        self.selected_point_count = fmean(map(len, sequences))

    def score_probe(self, probe: Signature) -> MatcherResult:
        """Return the score of `probe`."""
        return MatcherResult(
            abs(self._likelihood(_extract_coordinates(probe)) - self._mean_likelihood)
        )


def train_hmm(sequences: Sequence[FloatArray], rng: Generator) -> Likelihood:
    """Return the per-point log-likelihood function of an HMM fitted to `sequences`."""
    model = LeftToRightHMM(STATE_COUNT, n_mix=GAUSSIANS_PER_STATE, min_variance=_MIN_VARIANCE)
    model.fit(np.concatenate(sequences), [len(sequence) for sequence in sequences])
    return lambda points: float(model.score(points)) / len(points)


def train_gmm(sequences: Sequence[FloatArray], rng: Generator) -> Likelihood:
    """Return the per-point log-likelihood function of a GMM fitted to `sequences`."""
    model = GaussianMixture(
        STATE_COUNT * GAUSSIANS_PER_STATE,
        covariance_type="diag",
        reg_covar=_MIN_VARIANCE,
        random_state=int(rng.integers(2**32)),
    )
    with warnings.catch_warnings():
        # A fit that has not converged after 100 iterations scores as well as one that has.
        warnings.simplefilter("ignore", ConvergenceWarning)
        model.fit(np.concatenate(sequences))
    return lambda points: float(model.score(points))


def _extract_coordinates(signature: Signature) -> FloatArray:
    """Return the resampled, normalised points of `signature` as (x, y) rows."""
    resampled = resample_signature(signature).normalise()
    return np.column_stack([resampled.x, resampled.y])
