"""Per-writer measurements, and cross-validated fitting of decision rules and prototypes."""

import random
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from signenrol.errors import SignenrolError
from signenrol.evaluation.corpus import Writer, get_signatures
from signenrol.evaluation.summary import Exclusion
from signenrol.evaluation.workers import EvaluationStage, WorkerPool
from signenrol.quality.assessment import QualityMeasures, compute_measures
from signenrol.quality.model import EntropyPrototypes
from signenrol.quality.prototypes import fit_prototypes
from signenrol.signature.model import Signature
from signenrol.verifier.calibration import Calibration, load_default_calibration
from signenrol.verifier.constants import FULL_ENROLMENT_SAMPLES, MIN_ENROLMENT_SAMPLES
from signenrol.verifier.fitting import fit_rule
from signenrol.verifier.rule import DecisionRule
from signenrol.verifier.trials import WriterComparisons, collect_comparisons

FOLD_COUNT = 10  # each fit uses 90% of the writers, close to a final fit


def assign_folds(writer_count: int, seed: int) -> list[int]:
    """Return a fold index for each of `writer_count` writers; fold sizes differ by at most one."""
    folds = [index % FOLD_COUNT for index in range(writer_count)]
    random.Random(seed).shuffle(folds)
    return folds


def fit_by_folds[Data, Model](
    data: Sequence[Data], fit: Callable[[list[Data]], Model], seed: int, pool: WorkerPool
) -> list[Model]:
    """Return, for each item of `data`, the model that `fit` builds from the other folds."""
    folds = assign_folds(len(data), seed)
    jobs = [
        ([item for item, fold in zip(data, folds, strict=True) if fold != test_fold],)
        for test_fold in range(max(folds) + 1)
    ]
    models = pool.run_jobs(EvaluationStage.FITTING, fit, jobs)
    return [models[fold] for fold in folds]


def measure_writers(
    writers: Sequence[Writer], min_sample_count: int, pool: WorkerPool
) -> tuple[dict[str, QualityMeasures], list[Exclusion]]:
    """Return the quality measures of each writer's first ten signatures, and the failures to enrol.

    A writer with fewer than `min_sample_count` genuine signatures fails to enrol.
    """
    jobs = [
        (get_signatures(writer.genuine[:FULL_ENROLMENT_SAMPLES]), min_sample_count)
        for writer in writers
    ]
    results = pool.run_jobs(EvaluationStage.MEASURING_QUALITY, _try_measure_quality, jobs)
    named_results = [(writer.name, result) for writer, result in zip(writers, results, strict=True)]
    return (
        {name: result for name, result in named_results if not isinstance(result, str)},
        [
            Exclusion(name=name, reason=result)
            for name, result in named_results
            if isinstance(result, str)
        ],
    )


def extract_writer_features(writers: Sequence[Writer], pool: WorkerPool) -> list[WriterComparisons]:
    """Return the comparison features of each writer's genuine and forged signatures."""
    jobs = [
        (
            writer.name,
            get_signatures(writer.genuine),
            get_signatures(writer.forged),
            writer.capture_sessions,
            writer.corpus_name,
        )
        for writer in writers
    ]
    return pool.run_jobs(EvaluationStage.EXTRACTING_FEATURES, collect_comparisons, jobs)


def _try_measure_quality(
    samples: Sequence[Signature], min_sample_count: int
) -> QualityMeasures | str:
    """Return the quality measures of `samples`, or the reason why they cannot be enrolled."""
    if len(samples) < min_sample_count:
        return (
            f"It takes {min_sample_count} genuine signatures, and this writer has {len(samples)}."
        )
    try:
        return compute_measures(samples)
    except SignenrolError as error:
        return str(error)


@dataclass(frozen=True)
class FittedModels[Model]:
    """The model that scores each writer, keyed by name, and a description of its fit."""

    by_writer: Mapping[str, Model]
    origin: str
    is_held_out: bool = True
    notes: tuple[str, ...] = ()


def fit_held_out_rules(
    writers: Sequence[Writer], calibration: Calibration | None, seed: int, pool: WorkerPool
) -> FittedModels[DecisionRule]:
    """Return a decision rule for each of `writers`.

    The rule of `calibration` is used if it is given. Otherwise one rule is fitted per fold, or the
    shipped rule is used if the writers are too few.
    """
    training_writers = [
        writer
        for writer in writers
        if len(writer.genuine) > MIN_ENROLMENT_SAMPLES and writer.forged
    ]
    if calibration is None and len(training_writers) >= FOLD_COUNT:
        rules = fit_by_folds(extract_writer_features(training_writers, pool), fit_rule, seed, pool)
        fold_rules = {
            writer.name: rule for writer, rule in zip(training_writers, rules, strict=True)
        }
        # A writer with no training data is in no fold, so any fold's rule is held out for them.
        by_writer = {writer.name: fold_rules.get(writer.name, rules[0]) for writer in writers}
        return FittedModels(by_writer, f"on the other writers, in {FOLD_COUNT} folds")

    notes = []
    if calibration is None:
        calibration = load_default_calibration()
        notes.append(
            f"Too few writers for folds: fitting needs {FOLD_COUNT} with skilled forgeries, and "
            f"there are {len(training_writers)}. The shipped calibration scored them instead."
        )
    source = calibration.source
    overlap_count = len(
        {writer.fingerprint for writer in writers} & set(source.writer_fingerprints)
    )
    if overlap_count:
        notes.append(
            f"The calibration was fitted on this same corpus ({overlap_count} of these "
            f"{len(writers)} writers), so these figures are optimistic and do not measure accuracy."
        )
    by_writer = dict.fromkeys((writer.name for writer in writers), calibration.rule)
    return FittedModels(by_writer, f"beforehand, on {source.name}", not overlap_count, tuple(notes))


def fit_held_out_prototypes(
    measures: Mapping[str, QualityMeasures],
    calibration: Calibration | None,
    seed: int,
    pool: WorkerPool,
) -> dict[str, EntropyPrototypes]:
    """Return entropy prototypes for each writer in `measures`.

    The prototypes of `calibration` are used if it is given. Otherwise they are fitted per fold, or
    the shipped ones are used if the writers are too few.
    """
    entropies = [writer_measures.entropy for writer_measures in measures.values()]
    if calibration is None and len(set(entropies)) >= FOLD_COUNT:
        prototypes = fit_by_folds(entropies, fit_prototypes, seed, pool)
        return dict(zip(measures, prototypes, strict=True))
    return dict.fromkeys(measures, (calibration or load_default_calibration()).prototypes)
