import pytest
from pydantic import ValidationError

from signenrol.errors import SignenrolError
from signenrol.quality.model import EntropyPrototypes
from signenrol.quality.prototypes import fit_prototypes


def test_the_nearest_prototype_gives_the_category():
    prototypes = EntropyPrototypes(low=2, medium=4, high=8)
    categories = [prototypes.classify_entropy(entropy) for entropy in (0.1, 2.9, 3.1, 5.9, 6.1, 90)]
    assert categories == ["low", "low", "medium", "medium", "high", "high"]
    assert prototypes.boundaries == (3, 6)


@pytest.mark.parametrize("medium", [1, 9, float("nan")])
def test_prototypes_must_increase(medium):
    with pytest.raises(ValidationError):
        EntropyPrototypes(low=2, medium=medium, high=8)


def test_prototypes_are_the_means_of_the_clusters():
    fitted = fit_prototypes([9, 1, 5, 1.5, 10, 5.5, 2])
    assert (fitted.low, fitted.medium, fitted.high) == pytest.approx((1.5, 5.25, 9.5))


@pytest.mark.parametrize("entropies", [[], [1, 2], [1, 2, 2, 2]])
def test_fewer_than_three_distinct_entropies_are_rejected(entropies):
    with pytest.raises(SignenrolError, match="three writers"):
        fit_prototypes(entropies)
