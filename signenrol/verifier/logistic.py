"""Logistic regression with non-negative weights.

Every feature increases with dissimilarity. A negative weight would reward a forger for being
different, however well it fitted the training writers.
"""

import numpy as np
lazy from scipy.optimize import minimize
lazy from scipy.special import expit

from signenrol.arrays import BoolArray, FloatArray

_L2_PENALTY = 1e-2  # on standardised features; distributes weight over correlated ones
_TOLERANCE = 1e-8  # of the loss


def fit_weights(features: FloatArray, is_forgery: BoolArray) -> FloatArray:
    """Return a weight for each column of `features`.

    The two classes in `is_forgery` count equally.
    """
    std = features.std(axis=0) + 1e-9
    signs = np.where(is_forgery, 1.0, -1.0)
    standardised = (features - features.mean(axis=0)) / std
    design_matrix = np.column_stack([signs, standardised * signs[:, None]])
    row_weights = np.where(is_forgery, 0.5 / is_forgery.sum(), 0.5 / (~is_forgery).sum())
    penalties = np.r_[0.0, np.full(len(std), _L2_PENALTY)]  # the intercept is first

    def compute_loss_and_gradient(weights: FloatArray) -> tuple[float, FloatArray]:
        probabilities = expit(design_matrix @ weights)
        loss = penalties @ weights**2 / 2 - row_weights @ np.log(probabilities + 1e-300)
        return loss, penalties * weights - (row_weights * (1 - probabilities)) @ design_matrix

    result = minimize(
        compute_loss_and_gradient,
        np.zeros(len(penalties)),
        jac=True,
        method="L-BFGS-B",
        bounds=[(None, None)] + [(0, None)] * len(std),
        options={"ftol": _TOLERANCE},
    )
    return np.asarray(result.x[1:] / std)
