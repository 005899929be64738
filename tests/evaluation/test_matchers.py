import math
from itertools import combinations

import numpy as np
import pytest
from dtaidistance import dtw_ndim
from hmmlearn.hmm import GMMHMM

from signenrol.evaluation import likelihood, point_selection
from signenrol.evaluation.corpus import get_signatures
from signenrol.evaluation.matchers import create_baseline_matcher
from signenrol.evaluation.point_selection import (
    compute_mean_pair_distance,
    normalise_shape,
    select_points,
)
from signenrol.evaluation.settings import EvaluationMethod
from signenrol.quality.hmm import LeftToRightHMM
from signenrol.signature.preprocessing import ResampledSignature, resample_signature
from tests.evaluation.corpora import create_writer

GENUINE = get_signatures(create_writer(9).genuine)
REFERENCES, PROBE = GENUINE[:5], GENUINE[5]


def create_rng(seed=0):
    return np.random.default_rng(seed)


def create_resampled(points):
    count = len(points)
    return ResampledSignature(
        points.real, points.imag, np.arange(count) / 100, np.zeros(count, int), None
    )


def create_reference_shapes():
    return [normalise_shape(resample_signature(item)) for item in REFERENCES]


def stack_coordinates(shape):
    return np.column_stack([shape.x, shape.y])


@pytest.mark.parametrize("degrees", [0, 30, -80])
def test_normalisation_removes_rotation_scale_and_translation(degrees):
    rhombus = np.array([-2, 1j, 2, -1j])
    shape = normalise_shape(
        create_resampled(rhombus * 7 * np.exp(1j * math.radians(degrees)) + (40 - 9j))
    )
    assert shape.x + 1j * shape.y == pytest.approx(rhombus / 4)


def test_score_is_the_minimum_mean_distance_from_dtaidistance():
    def compute_mean_distance(first, second):
        cost, paths = dtw_ndim.warping_paths(first, second, inner_dist="euclidean")
        return cost / len(dtw_ndim.dtw.best_path(paths))

    wall = point_selection.fit_fixed_wall(create_reference_shapes(), create_rng())
    probe = select_points(normalise_shape(resample_signature(PROBE)), wall)
    expected = min(
        compute_mean_distance(probe, select_points(shape, wall))
        for shape in create_reference_shapes()
    )
    result = create_baseline_matcher(EvaluationMethod.WALL, REFERENCES, create_rng()).score_probe(
        PROBE
    )
    assert result.passed_prefilter
    assert result.score == pytest.approx(expected, rel=1e-4)


@pytest.mark.parametrize("change", [{"t": PROBE.t * 2}, {"x": PROBE.x / 3, "y": PROBE.y / 3}])
def test_prefilter_rejects_a_matching_shape_of_wrong_duration_or_length(change):
    matcher = create_baseline_matcher(EvaluationMethod.ALL_POINTS, REFERENCES, create_rng())
    assert matcher.score_probe(PROBE.replace(**change))[:2] == (math.inf, False)


@pytest.mark.parametrize(("points", "expected_count"), [(83, 20), (900, 50), (5, 2)])
def test_random_points_are_a_quarter_up_to_fifty_at_the_same_relative_positions(
    points, expected_count
):
    selection = point_selection.fit_random_points(
        [create_resampled(np.arange(points) + 0j)], create_rng()
    )
    short, long = (selection(create_resampled(np.arange(count) + 0j)) for count in (101, 1001))
    assert len(short) == expected_count
    assert short == pytest.approx(long / 10, abs=0.55)


def test_each_wall_selection_minimises_its_criterion():
    references = create_reference_shapes()
    walls = [
        lambda shape, e=epsilon: point_selection.select_vertices(shape.x, shape.y, shape.stroke, e)
        for epsilon in point_selection.EPSILONS
    ]

    def compute_variance(wall):
        return np.var([len(wall(shape)) for shape in references])

    def compute_distance(wall):
        pairs = combinations((select_points(shape, wall) for shape in references), 2)
        return np.mean([compute_mean_pair_distance(pair) for pair in pairs])

    assert compute_variance(point_selection.fit_min_variance_wall(references, create_rng())) == min(
        map(compute_variance, walls)
    )
    closest = point_selection.fit_min_distance_wall(references, create_rng())
    assert compute_distance(closest) == pytest.approx(min(map(compute_distance, walls)))


def test_evolution_finds_a_target_chromosome_and_is_seeded():
    target = create_rng(5).random(point_selection.GENE_COUNT) < 0.3
    best = point_selection.evolve_chromosome(lambda genes: np.sum(genes != target), create_rng())
    assert np.sum(best != target) <= 1
    by_seed = [
        point_selection.evolve_chromosome(lambda genes: abs(genes.sum() - 50), create_rng(s))
        for s in (0, 0, 1)
    ]
    assert by_seed[0].tolist() == by_seed[1].tolist() != by_seed[2].tolist()


def test_the_genetic_algorithm_keeps_the_points_on_which_references_agree():
    point_rows = np.linspace(0, 1, 100) + 1j * (np.arange(100) >= 50) * create_rng().random(
        (2, 100)
    )
    references = [create_resampled(points) for points in point_rows]
    vertices = point_selection.fit_genetic_points(references, create_rng())(references[0])
    assert np.sum(vertices < 50) > 40
    assert np.sum(vertices >= 50) < 10


def test_the_hmm_score_is_equation_3_on_the_likelihoods_of_stock_hmmlearn():
    *sequences, probe = (stack_coordinates(resample_signature(s).normalise()) for s in GENUINE[:6])
    model = LeftToRightHMM(6, 4).fit(np.vstack(sequences), list(map(len, sequences)))
    library_model = GMMHMM(6, 4, covariance_type="diag")
    for name in ("startprob_", "transmat_", "weights_", "means_", "covars_"):
        setattr(library_model, name, getattr(model, name))
    mean_likelihood = np.mean([library_model.score(item) / len(item) for item in sequences])
    expected = abs(library_model.score(probe) / len(probe) - mean_likelihood)
    assert create_baseline_matcher(EvaluationMethod.HMM, REFERENCES, create_rng()).score_probe(
        PROBE
    ).score == pytest.approx(expected)


def test_equation_3_is_an_absolute_difference():
    mean_likelihood = np.mean([len(resample_signature(item)) for item in REFERENCES])
    by_length = likelihood.LikelihoodMatcher(REFERENCES, lambda *_: len, create_rng())
    for probe in (PROBE.replace(t=PROBE.t * 2), PROBE.replace(t=PROBE.t / 2)):
        expected = abs(len(resample_signature(probe)) - mean_likelihood)
        assert by_length.score_probe(probe).score == pytest.approx(expected)


def test_the_gmm_ignores_the_order_of_writing_and_the_hmm_does_not():
    sequences = [stack_coordinates(resample_signature(item).normalise()) for item in REFERENCES]
    gmm, hmm = (
        train(sequences, create_rng()) for train in (likelihood.train_gmm, likelihood.train_hmm)
    )
    assert gmm(sequences[0][::-1]) == pytest.approx(gmm(sequences[0]))
    assert hmm(sequences[0][::-1]) < hmm(sequences[0]) - 1
