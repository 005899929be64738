"""The writer model as an hmmlearn estimator, which adds likelihood scoring and input checks.

Enrolment uses `WriterModel` directly, because importing hmmlearn loads scikit-learn and SciPy,
which takes many times as long as a fit.
"""

import numpy as np
from hmmlearn.base import BaseHMM

from signenrol.arrays import FloatArray
from signenrol.quality.writer_model import TOLERANCE, WriterModel


class LeftToRightHMM(WriterModel, BaseHMM):  # type: ignore[misc]
    """`WriterModel` with hmmlearn's `fit`, `predict` and `score`."""

    def __init__(
        self, n_components: int, n_mix: int = 4, min_variance: float = 4e-4, n_iter: int = 15
    ) -> None:
        BaseHMM.__init__(self, n_components=n_components, n_iter=n_iter, tol=TOLERANCE)
        WriterModel.__init__(self, n_components, n_mix, min_variance, n_iter)

    def _compute_log_likelihood(self, X: FloatArray) -> FloatArray:
        return self.compute_log_density(X[:, None], np.arange(self.n_components))

    def _compute_lower_bound(self, curr_logprob: float) -> float:
        # Rounding can lower a converged likelihood, which hmmlearn would log as a failure.
        return float(max([curr_logprob, *self.monitor_.history]))
