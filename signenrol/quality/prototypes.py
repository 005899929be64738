"""Entropy prototypes from a population of writers."""

from collections.abc import Iterable

import numpy as np
from sklearn.cluster import KMeans

from signenrol.errors import SignenrolError
from signenrol.quality.model import EntropyCategory, EntropyPrototypes

_RESTART_COUNT = 20  # with fewer, K-Means on a few dozen values can stop in a local optimum


def fit_prototypes(entropies: Iterable[float]) -> EntropyPrototypes:
    """Return the three K-Means centres of `entropies`, independent of their order."""
    values = np.sort(np.fromiter(entropies, dtype=np.float64))
    if len(np.unique(values)) < len(EntropyCategory):
        raise SignenrolError("Prototypes need at least three writers whose entropies differ.")
    k_means = KMeans(len(EntropyCategory), n_init=_RESTART_COUNT, random_state=0).fit(
        values[:, None]
    )
    low, medium, high = np.sort(k_means.cluster_centers_[:, 0]).tolist()
    return EntropyPrototypes(low=low, medium=medium, high=high)
