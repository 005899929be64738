import numpy as np
import pytest
from hmmlearn.hmm import GMMHMM

from signenrol.quality.hmm import LeftToRightHMM
from signenrol.quality.writer_model import WriterModel
from signenrol.signature.preprocessing import resample_signature
from signenrol.synthetic.signer import SyntheticSigner


def stack_points(signatures):
    resampled = [resample_signature(signature).normalise() for signature in signatures]
    return np.vstack([np.column_stack([t.x, t.y]) for t in resampled]), [len(t) for t in resampled]


def copy_to_hmmlearn(model, **options):
    oracle = GMMHMM(model.n_components, model.n_mix, init_params="", **options)
    for name in ("startprob_", "transmat_", "weights_", "means_", "covars_"):
        setattr(oracle, name, getattr(model, name).copy())
    return oracle


@pytest.mark.parametrize("state_count", [1, 6, 16])
def test_likelihoods_and_viterbi_paths_match_hmmlearn(state_count):
    signer = SyntheticSigner(state_count)
    model = LeftToRightHMM(state_count).fit(*stack_points(signer.generate_samples(5)))
    oracle = copy_to_hmmlearn(model)
    for signature in (
        signer.generate_genuine(0),
        signer.generate_forgery(0),
        SyntheticSigner(99).generate_genuine(0),
    ):
        points, _ = stack_points([signature])
        assert model.score(points) == pytest.approx(oracle.score(points), rel=1e-9)
        (actual, actual_path), (expected, expected_path) = (
            model.decode(points),
            oracle.decode(points),
        )
        assert actual == pytest.approx(expected, rel=1e-9)
        assert np.array_equal(actual_path, expected_path)


@pytest.mark.parametrize(("state_count", "max_iterations"), [(1, 1), (2, 200), (16, 15)])
def test_writer_model_equals_the_one_that_hmmlearn_trains(state_count, max_iterations):
    data = stack_points(SyntheticSigner(state_count).generate_samples(5))
    expected = LeftToRightHMM(state_count, n_iter=max_iterations).fit(*data)
    actual = WriterModel(state_count, n_iter=max_iterations).fit_sequences(*data)
    assert expected.monitor_.iter < 200
    for name in ("transmat_", "weights_", "means_", "covars_"):
        assert np.array_equal(getattr(actual, name), getattr(expected, name))
    assert np.array_equal(actual.decode_states(*data), expected.predict(*data))


# The oracle's M-step assigns to `ndarray.shape`. LeftToRightHMM has its own, which does not.
@pytest.mark.filterwarnings("ignore:Setting the shape:DeprecationWarning:hmmlearn.utils")
def test_em_iteration_matches_hmmlearn():
    data = stack_points(SyntheticSigner(2).generate_samples(5))
    before, after = (LeftToRightHMM(8, min_variance=1e-12, n_iter=n).fit(*data) for n in (2, 3))
    oracle = copy_to_hmmlearn(before, n_iter=1).fit(*data)
    assert after.monitor_.history[-1] == pytest.approx(oracle.monitor_.history[-1], rel=1e-9)
    for name in ("transmat_", "weights_", "means_"):
        assert getattr(after, name) == pytest.approx(getattr(oracle, name), abs=1e-5)
    # hmmlearn takes its variances about the means of the round before.
    about_old_means = after.covars_ + (after.means_ - before.means_) ** 2
    assert about_old_means == pytest.approx(oracle.covars_, abs=1e-5)


def test_segments_of_unequal_length_are_recovered():
    truth = np.repeat([0, 1, 2], [25, 45, 30])
    points = truth[:, None] + np.random.default_rng(0).normal(0, 0.1, (100, 3))
    model = LeftToRightHMM(3, n_mix=1).fit(points)
    assert np.array_equal(model.predict(points), truth)
    assert np.diag(model.transmat_) == pytest.approx([24 / 25, 44 / 45, 1], abs=1e-4)


@pytest.mark.parametrize("points", [1, 3, 200])
def test_stationary_pen_reaches_the_variance_floor_without_warnings(points, caplog):
    stationary = np.zeros((points, 2))
    model = LeftToRightHMM(6, min_variance=0.01).fit(stationary)
    assert model.score(stationary) == pytest.approx(-points * np.log(2 * np.pi * 0.01))
    assert not caplog.records
