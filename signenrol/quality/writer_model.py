"""A left-to-right hidden Markov model with a mixture of diagonal Gaussians in each state.

hmmlearn's passes visit every pair of states, which is cubic in the signature's length. Those here
visit two predecessors, and the backward pass reuses the forward pass's responsibilities.
"""

from typing import NamedTuple, Self

import numpy as np

from signenrol.arrays import Float32Array, FloatArray, IntArray
from signenrol.compiled import compiled

_LOG_SUM_CUTOFF = 30.0  # nats below the largest term of a sum, where rounding loses a term anyway
_BEAM_WIDTH = 200.0  # nats; training prunes states this far below the best, for linear cost
TOLERANCE = 1e-2  # nats; training stops when an iteration gains less log-likelihood
_PSEUDO_COUNT = 1e-9  # keeps unobserved events possible and their estimates unchanged


class _SufficientStatistics(NamedTuple):
    """The accumulators of one EM iteration. See `_run_backward_pass`."""

    moments: FloatArray
    transitions: FloatArray


class WriterModel:
    """hmmlearn's GMMHMM, with initialisation in time order and an enforced variance floor.

    These make it deterministic and finite. Features should be of about unit scale. Attributes and
    EM steps have hmmlearn's names, because `LeftToRightHMM` lets hmmlearn run them.
    """

    transmat_: FloatArray
    weights_: FloatArray  # state, Gaussian
    means_: FloatArray  # state, Gaussian, feature
    covars_: FloatArray  # the same

    def __init__(
        self, n_components: int, n_mix: int = 4, min_variance: float = 4e-4, n_iter: int = 15
    ) -> None:
        self.n_components = n_components
        self.n_iter = n_iter
        self.n_mix = n_mix
        self.min_variance = min_variance

    def fit_sequences(self, points: FloatArray, lengths: IntArray) -> Self:
        """Run Baum-Welch on `points`, concatenated sequences of `lengths`, and return the model."""
        self._init(points, lengths)
        previous_log_likelihood = -np.inf
        for _ in range(self.n_iter):
            statistics, log_likelihood = self._do_estep(points, lengths)
            self._do_mstep(statistics)
            if log_likelihood - previous_log_likelihood < TOLERANCE:
                break
            previous_log_likelihood = log_likelihood
        return self

    def decode_states(self, points: FloatArray, lengths: IntArray) -> IntArray:
        """Return the Viterbi state of each of `points`, concatenated sequences of `lengths`."""
        sequences = np.split(points, np.cumsum(lengths)[:-1])
        return np.concatenate([self._decode_viterbi(sequence)[1] for sequence in sequences])

    def compute_log_density(self, points: FloatArray, states: IntArray) -> FloatArray:
        """Return the log density of `points` in `states`; the two broadcast together."""
        squares = (points[..., None, :] - self.means_[states]) ** 2 / self.covars_[states]
        terms = self._compute_log_coefficients()[states] - squares.sum(axis=-1) / 2
        return np.asarray(np.logaddexp.reduce(terms, axis=-1))

    def _decode_viterbi(self, X: FloatArray) -> tuple[float, IntArray]:
        scores, responsibilities, _ = _run_forward_pass(
            _to_contiguous(X), *self._get_kernel_parameters(), np.inf, viterbi=True
        )
        return float(scores.max()), _backtrack_states(int(scores.argmax()), responsibilities)

    def _init(self, X: FloatArray, lengths: IntArray) -> None:
        """Initialise each Gaussian, in order, from an equal segment of each sequence."""
        self.n_features = X.shape[1]
        shape = (self.n_components, self.n_mix, X.shape[1])
        self.startprob_ = np.eye(1, self.n_components)[0]
        self.means_ = np.broadcast_to(X.mean(axis=0), shape)
        self.covars_ = np.broadcast_to(X.var(axis=0), shape)
        statistics = self._create_statistics()
        segments = np.concatenate([np.arange(n) * shape[0] * shape[1] // n for n in lengths])
        moments = np.column_stack([np.ones(len(X)), X, X**2])
        np.add.at(statistics.moments, np.divmod(segments, self.n_mix), moments)
        statistics.transitions[:] = len(X) / self.n_components, len(lengths)
        self._do_mstep(statistics)

    def _do_estep(self, X: FloatArray, lengths: IntArray) -> tuple[_SufficientStatistics, float]:
        statistics, parameters, log_likelihood = (
            self._create_statistics(),
            self._get_kernel_parameters(),
            0.0,
        )
        for points in np.split(_to_contiguous(X), np.cumsum(lengths)[:-1]):
            scores, responsibilities, active_ranges = _run_forward_pass(
                points, *parameters, _BEAM_WIDTH, viterbi=False
            )
            total = np.logaddexp.reduce(scores)
            _run_backward_pass(
                points, np.exp(scores - total), responsibilities, active_ranges, *statistics
            )
            log_likelihood += total
        return statistics, log_likelihood

    def _do_mstep(self, stats: _SufficientStatistics) -> None:
        weights, sums, squares = np.split(stats.moments, [1, 1 + self.n_features], axis=-1)
        weights = weights + _PSEUDO_COUNT
        squares = squares + _PSEUDO_COUNT * (self.covars_ + self.means_**2)
        self.means_ = (sums + _PSEUDO_COUNT * self.means_) / weights
        self.covars_ = np.maximum(squares / weights - self.means_**2, self.min_variance)
        self.weights_ = weights[..., 0] / weights.sum(axis=1)

        transitions = stats.transitions + _PSEUDO_COUNT
        transitions[-1, 1] = 0
        self_loop_probabilities, advance_probabilities = transitions.T / transitions.sum(axis=1)
        self.transmat_ = np.diag(self_loop_probabilities) + np.diag(advance_probabilities[:-1], 1)

    def _create_statistics(self) -> _SufficientStatistics:
        moments = np.zeros((self.n_components, self.n_mix, 1 + 2 * self.n_features))
        return _SufficientStatistics(moments, np.zeros((self.n_components, 2)))

    def _compute_log_coefficients(self) -> FloatArray:
        """Return the log of each Gaussian's weight times its normalising constant."""
        return np.asarray(np.log(self.weights_) - np.log(2 * np.pi * self.covars_).sum(axis=-1) / 2)

    def _get_kernel_parameters(
        self,
    ) -> tuple[FloatArray, FloatArray, FloatArray, FloatArray, FloatArray]:
        """Return the model parameters that `_run_forward_pass` takes."""
        log_self_loop = np.log(np.diag(self.transmat_))
        log_advance = np.log(np.diag(self.transmat_, 1))
        return (
            self._compute_log_coefficients(),
            self.means_,
            1 / self.covars_,
            log_self_loop,
            log_advance,
        )


def _to_contiguous(points: FloatArray) -> FloatArray:
    """Return `points` as C-contiguous float64, the only type that the kernels are compiled for."""
    return np.array(points, dtype=np.float64, order="C")


@compiled
def _run_forward_pass(
    points: FloatArray,
    log_coefficients: FloatArray,
    means: FloatArray,
    precisions: FloatArray,
    log_self_loop: FloatArray,
    log_advance: FloatArray,
    beam_width: float,
    viterbi: bool,
) -> tuple[FloatArray, Float32Array, IntArray]:
    """Return the final log probabilities, the responsibilities, and each point's active states.

    `posteriors[t, state]` holds each Gaussian's responsibility, then the probability of a
    self-transition. States more than `beam_width` nats below the best are pruned from either end.
    With `viterbi`, the probability of a self-transition is 0 or 1.
    """
    state_count, n_mix, n_features = means.shape
    posteriors = np.empty((len(points), state_count, n_mix + 1), np.float32)
    active_ranges = np.empty((len(points), 2), np.int64)
    scores = np.full(state_count, -np.inf)
    terms = np.empty(n_mix)
    first_state = last_state = 0
    for t in range(len(points)):
        max_score = -np.inf
        for state in range(last_state, first_state - 1, -1):
            self_loop_score = scores[state] + log_self_loop[state] if t else 0.0
            advance_score = scores[state - 1] + log_advance[state - 1] if state else -np.inf
            score_gap = abs(self_loop_score - advance_score)
            min_ratio = 0.0 if viterbi or score_gap > _LOG_SUM_CUTOFF else np.exp(-score_gap)
            posteriors[t, state, n_mix] = (
                1.0 if self_loop_score > advance_score else min_ratio
            ) / (1 + min_ratio)

            max_term = -np.inf
            for k in range(n_mix):
                term = log_coefficients[state, k]
                for f in range(n_features):
                    term -= 0.5 * precisions[state, k, f] * (points[t, f] - means[state, k, f]) ** 2
                terms[k] = term
                max_term = max(max_term, term)
            total = 0.0
            for k in range(n_mix):
                term_gap = max_term - terms[k]
                terms[k] = (
                    1.0
                    if term_gap == 0
                    else 0.0
                    if term_gap > _LOG_SUM_CUTOFF
                    else np.exp(-term_gap)
                )
                total += terms[k]
            for k in range(n_mix):
                posteriors[t, state, k] = terms[k] / total

            scores[state] = (
                max(self_loop_score, advance_score) + max_term + np.log(total * (1 + min_ratio))
            )
            max_score = max(max_score, scores[state])
        active_ranges[t, 0], active_ranges[t, 1] = first_state, last_state
        while scores[first_state] < max_score - beam_width:
            scores[first_state] = -np.inf
            first_state += 1
        while scores[last_state] < max_score - beam_width:
            scores[last_state] = -np.inf
            last_state -= 1
        last_state = min(last_state + 1, state_count - 1)
    return scores, posteriors, active_ranges


@compiled
def _run_backward_pass(
    points: FloatArray,
    final_probabilities: FloatArray,
    posteriors: Float32Array,
    active_ranges: IntArray,
    moments: FloatArray,
    transitions: FloatArray,
) -> None:
    """Accumulate the statistics of `points`, given the `final_probabilities` of the states.

    `moments[state, Gaussian]` receives the weight, then the sums and the sums of squares of the
    features. `transitions[state]` receives the counts of self-transitions and advances.
    """
    n_mix, n_features = moments.shape[1], points.shape[1]
    occupancy = final_probabilities.copy()
    for t in range(len(points) - 1, -1, -1):
        for state in range(active_ranges[t, 0], active_ranges[t, 1] + 1):
            state_probability = occupancy[state]
            occupancy[state] = 0.0
            if state_probability < 1e-12:
                continue
            for k in range(n_mix):
                weight = state_probability * posteriors[t, state, k]
                moments[state, k, 0] += weight
                for f in range(n_features):
                    moments[state, k, 1 + f] += weight * points[t, f]
                    moments[state, k, 1 + n_features + f] += weight * points[t, f] ** 2
            if t:
                occupancy[state] = state_probability * posteriors[t, state, n_mix]
                transitions[state, 0] += occupancy[state]
                if state:
                    occupancy[state - 1] += state_probability - occupancy[state]
                    transitions[state - 1, 1] += state_probability - occupancy[state]


@compiled
def _backtrack_states(state: int, posteriors: Float32Array) -> IntArray:
    """Return the Viterbi path that ends in `state`."""
    path = np.empty(len(posteriors), np.int64)
    for t in range(len(posteriors) - 1, -1, -1):
        path[t] = state
        state -= posteriors[t, state, -1] == 0
    return path
