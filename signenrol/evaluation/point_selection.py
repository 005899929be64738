"""The baseline verifier of Wirotius, Ramel and Vincent, with its six point selections.

A length and duration prefilter is followed by DTW on selected points of the shape. The `fit_`
functions are the rows of the paper's Table 1. A Wall selection keeps the vertices of Wall and
Danielsson's polygonal approximation, whose tolerance is epsilon.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from statistics import fmean

import numpy as np
from numpy.random import Generator

from signenrol.arrays import BoolArray, FloatArray, IntArray
from signenrol.evaluation.scores import MatcherResult
from signenrol.matching.dtw import compute_mean_distances, compute_pairwise_distances
from signenrol.matching.point_selection import select_vertices
from signenrol.matching.prefilter import PAPER_RULE, Prefilter
from signenrol.signature.model import Signature
from signenrol.signature.preprocessing import ResampledSignature, resample_signature

type PointSelection = Callable[[ResampledSignature], IntArray]  # returns the indices to keep
type SelectionTrainer = Callable[[Sequence[ResampledSignature], Generator], PointSelection]

FIXED_EPSILON = 0.02  # fraction of the width; keeps about the paper's 30 points
EPSILONS = FIXED_EPSILON * np.geomspace(1 / 4, 4, 9)  # the range searched for each writer
_RANDOM_FRACTION, _MAX_RANDOM_POINT_COUNT = 1 / 4, 50  # as in the paper
MIN_POINT_COUNT = 2  # a single point has no shape

GENE_COUNT = POPULATION_SIZE = GENERATION_COUNT = 100  # as in the paper
_MUTATION_PROBABILITY = 0.5  # of one gene per child; the paper does not specify it
_GENE_POSITIONS = np.linspace(0, 1, GENE_COUNT)


class ShapeMatcher:
    """Scores a probe by its minimum DTW distance to the references, on selected points."""

    def __init__(
        self,
        references: Sequence[Signature],
        train_selection: SelectionTrainer,
        rng: Generator,
    ) -> None:
        resampled_references = [resample_signature(reference) for reference in references]
        self._prefilter = Prefilter.from_references(resampled_references, PAPER_RULE)
        shapes = [normalise_shape(resampled) for resampled in resampled_references]
        self._selection = train_selection(shapes, rng)
        self._reference_points = [select_points(shape, self._selection) for shape in shapes]
        self.selected_point_count = fmean(map(len, self._reference_points))

    def score_probe(self, probe: Signature) -> MatcherResult:
        """Return the score of `probe`; infinity if the prefilter rejects it."""
        resampled = resample_signature(probe)
        if not self._prefilter.check_probe(resampled).passed:
            return MatcherResult(math.inf, passed_prefilter=False)
        distances = compute_mean_distances(
            select_points(normalise_shape(resampled), self._selection), self._reference_points
        )
        return MatcherResult(float(distances.min()), passed_prefilter=True)


def normalise_shape(resampled: ResampledSignature) -> ResampledSignature:
    """Return `resampled` with a horizontal principal axis, width 1 and centroid (0, 0)."""
    points = resampled.x + 1j * resampled.y
    points -= points.mean()
    # Squaring doubles angles, so this finds the axis and the smaller of the two rotations.
    points *= np.exp(-0.5j * np.angle(np.sum(points**2)))
    points /= np.ptp(points.real) or 1.0
    return replace(resampled, x=points.real, y=points.imag)


def select_points(shape: ResampledSignature, selection: PointSelection) -> FloatArray:
    """Return an (x, y) row for each point of `shape` that `selection` keeps."""
    return np.column_stack([shape.x, shape.y])[selection(shape)]


def compute_mean_pair_distance(sequences: Sequence[FloatArray]) -> float:
    """Return the mean DTW distance over all pairs of `sequences`."""
    count = len(sequences)
    return float(compute_pairwise_distances(sequences).sum()) / (count * (count - 1))


def fit_all_points(references: Sequence[ResampledSignature], rng: Generator) -> PointSelection:
    """Return the selection that keeps every point."""
    return lambda shape: np.arange(len(shape))


def fit_random_points(references: Sequence[ResampledSignature], rng: Generator) -> PointSelection:
    """Return a selection of random relative positions, shared by all of a writer's signatures."""
    count = np.clip(
        int(_RANDOM_FRACTION * len(references[0])), MIN_POINT_COUNT, _MAX_RANDOM_POINT_COUNT
    )
    return partial(find_nearest_indices, np.sort(rng.random(count)))


def fit_fixed_wall(references: Sequence[ResampledSignature], rng: Generator) -> PointSelection:
    """Return the selection of Wall's polygon vertices at `FIXED_EPSILON`."""
    return partial(_find_wall_vertices, FIXED_EPSILON)


def fit_min_variance_wall(
    references: Sequence[ResampledSignature], rng: Generator
) -> PointSelection:
    """Return the Wall selection that minimises the variance of the references' vertex counts."""
    return min(
        _list_wall_selections(),
        key=lambda wall_selection: float(
            np.var([len(wall_selection(reference)) for reference in references])
        ),
    )


def fit_min_distance_wall(
    references: Sequence[ResampledSignature], rng: Generator
) -> PointSelection:
    """Return the Wall selection that minimises the mean distance between `references`."""
    return min(
        _list_wall_selections(),
        key=lambda wall_selection: compute_mean_pair_distance(
            [select_points(reference, wall_selection) for reference in references]
        ),
    )


def find_nearest_indices(positions: FloatArray, shape: ResampledSignature) -> IntArray:
    """Return the indices of `shape` nearest to `positions`, from 0 (first) to 1 (last)."""
    return np.rint(positions * (len(shape) - 1)).astype(np.int64)


def _list_wall_selections() -> list[PointSelection]:
    """Return the Wall selection for each of `EPSILONS`."""
    return [partial(_find_wall_vertices, epsilon) for epsilon in EPSILONS]


def _find_wall_vertices(epsilon: float, shape: ResampledSignature) -> IntArray:
    """Return the indices of the polygon vertices of `shape` at the threshold `epsilon`."""
    return select_vertices(shape.x, shape.y, shape.stroke, epsilon)


def fit_genetic_points(references: Sequence[ResampledSignature], rng: Generator) -> PointSelection:
    """Return the selection that a genetic algorithm finds to minimise the reference distances.

    Each gene keeps or drops one relative position.
    """
    candidates = np.array(
        [
            select_points(reference, partial(find_nearest_indices, _GENE_POSITIONS))
            for reference in references
        ]
    )

    def compute_distance(genes: BoolArray) -> float:
        if genes.sum() < MIN_POINT_COUNT:
            return np.inf
        return compute_mean_pair_distance(list(candidates[:, genes]))

    return partial(find_nearest_indices, _GENE_POSITIONS[evolve_chromosome(compute_distance, rng)])


def evolve_chromosome(cost: Callable[[BoolArray], float], rng: Generator) -> BoolArray:
    """Return the chromosome of minimum `cost` in the last generation."""
    cost_cache: dict[bytes, float] = {}  # a converging population is mostly duplicates

    def compute_costs(population: BoolArray) -> FloatArray:
        for genes in population:
            if genes.tobytes() not in cost_cache:
                cost_cache[genes.tobytes()] = cost(genes)
        return np.array([cost_cache[genes.tobytes()] for genes in population])

    population = rng.random((POPULATION_SIZE, GENE_COUNT)) < 0.5
    for _ in range(GENERATION_COUNT):
        population = _breed_generation(population, compute_costs(population), rng)
    best_chromosome: BoolArray = population[compute_costs(population).argmin()]
    return best_chromosome


def _breed_generation(population: BoolArray, costs: FloatArray, rng: Generator) -> BoolArray:
    """Return the next generation: binary tournaments, one-point crossover, mutation and elitism."""
    first, second = rng.integers(POPULATION_SIZE, size=(2, 2, POPULATION_SIZE))
    first_parents, second_parents = population[
        np.where(costs[first] <= costs[second], first, second)
    ]
    crossover_points = rng.integers(1, GENE_COUNT, size=(POPULATION_SIZE, 1))
    children: BoolArray = np.where(
        np.arange(GENE_COUNT) < crossover_points, first_parents, second_parents
    )
    mutated_indices = np.flatnonzero(rng.random(POPULATION_SIZE) < _MUTATION_PROBABILITY)
    children[mutated_indices, rng.integers(GENE_COUNT, size=len(mutated_indices))] ^= True
    children[0] = population[costs.argmin()]
    return children
