"""Running an evaluation: planning trials, scoring probes and summarising one method on a corpus."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import NamedTuple

import numpy as np

from signenrol.errors import SignenrolError
from signenrol.evaluation.aggregation import compute_corpus_error_rates, compute_det_curves
from signenrol.evaluation.corpus import (
    Corpus,
    LabelledSignature,
    SignatureTransform,
    Writer,
    assign_common_device,
    get_signatures,
)
from signenrol.evaluation.fitting import (
    FittedModels,
    fit_held_out_prototypes,
    fit_held_out_rules,
    measure_writers,
)
from signenrol.evaluation.matchers import DefaultMatcher, create_baseline_matcher
from signenrol.evaluation.scores import ProbeKind, ProbeOutcome, WriterScores
from signenrol.evaluation.settings import EvaluationMethod, EvaluationProtocol, EvaluationSettings
from signenrol.evaluation.summary import CorpusSummary, EvaluationResult, EvaluationSummary
from signenrol.evaluation.workers import EvaluationStage, WorkerPool
from signenrol.quality.assessment import classify_measures
from signenrol.signature.preprocessing import resample_signature
from signenrol.verifier.calibration import Calibration
from signenrol.verifier.rule import DecisionRule

MAX_IMPOSTOR_COUNT = 100  # per writer, so that the cost is linear in the corpus size


@dataclass(frozen=True)
class EvaluationTrial:
    """One set of a writer's references, and the probes that are compared with it."""

    writer_name: str
    draw: int  # which of the protocol's selections of references, from 0
    references: Sequence[LabelledSignature]
    probes: Sequence[tuple[ProbeKind, LabelledSignature]]
    seed: tuple[int, ...]


class PointCounts(NamedTuple):
    """The mean counts per reference of selected points and of all points at 100 Hz."""

    selected: float
    total: float


def plan_trials(
    writers: Sequence[Writer], protocol: EvaluationProtocol, seed: int
) -> Iterator[EvaluationTrial]:
    """Yield one trial per writer and draw of `protocol`.

    The random forgeries are the first genuine probe of each other writer in the same corpus.
    """
    for draw in range(protocol.draw_count):
        splits = [
            protocol.split_signatures(
                len(writer.genuine), f"{seed} {draw} {writer.name}", writer.capture_sessions
            )
            for writer in writers
        ]
        first_probes = [
            (writer, writer.genuine[split.probe_indices[0]])
            for writer, split in zip(writers, splits, strict=True)
            if split.probe_indices
        ]
        for index, (writer, split) in enumerate(zip(writers, splits, strict=True)):
            offsets = range(min(len(first_probes), MAX_IMPOSTOR_COUNT + 1))
            candidates = (first_probes[(index + offset) % len(first_probes)] for offset in offsets)
            random_forgeries = [
                probe
                for impostor, probe in candidates
                if impostor is not writer and impostor.corpus_name == writer.corpus_name
            ]
            probes = [
                *((ProbeKind.GENUINE, writer.genuine[i]) for i in split.probe_indices),
                *((ProbeKind.SKILLED, probe) for probe in writer.forged),
                *((ProbeKind.RANDOM, probe) for probe in random_forgeries[:MAX_IMPOSTOR_COUNT]),
            ]
            references = [writer.genuine[i] for i in split.reference_indices]
            yield EvaluationTrial(writer.name, draw, references, probes, (seed, draw, index))


def run_trial(
    trial: EvaluationTrial,
    verifier: EvaluationMethod | DecisionRule,
    probe_transform: SignatureTransform | None,
) -> tuple[PointCounts, list[ProbeOutcome]]:
    """Return the point counts and the outcome of every probe of `trial`.

    `verifier` is a baseline method, or the decision rule of the default verifier.
    """
    references = get_signatures(trial.references)
    matcher = (
        create_baseline_matcher(verifier, references, np.random.default_rng(trial.seed))
        if isinstance(verifier, EvaluationMethod)
        else DefaultMatcher(references, verifier)
    )
    outcomes = []
    for kind, (label, signature) in trial.probes:
        probe = probe_transform(signature) if probe_transform else signature
        outcomes.append(ProbeOutcome(trial.draw, kind, label, *matcher.score_probe(probe)))
    total_point_count = fmean(len(resample_signature(reference)) for reference in references)
    return PointCounts(matcher.selected_point_count, total_point_count), outcomes


def run_evaluation(
    corpus: Corpus,
    settings: EvaluationSettings,
    pool: WorkerPool,
    calibration: Calibration | None = None,
    *,
    rules: FittedModels[DecisionRule] | None = None,
    transform: SignatureTransform | None = None,
    probe_transform: SignatureTransform | None = None,
) -> EvaluationResult:
    """Enrol and test every writer of `corpus`, and return the result.

    Models are fitted by folds unless `calibration` is given. Several runs on one corpus can share
    `rules` from `fit_held_out_rules`. `transform` is applied to every signature and
    `probe_transform` to probes only; as with a shipped calibration, the rules are fitted without
    either.
    """
    seed = settings.seed
    if settings.method is not EvaluationMethod.DEFAULT:
        calibration = rules = None  # the baseline methods have no thresholds
    protocol, notes = _select_protocol(corpus, settings.protocol)
    writers = [
        writer.apply_transform(assign_common_device) if settings.same_device else writer
        for writer in corpus.writers
    ]
    writers = [writer.apply_transform(transform) if transform else writer for writer in writers]

    measures, failures = measure_writers(writers, protocol.reference_count, pool)
    enrolled = [writer for writer in writers if writer.name in measures]
    if all(len(writer.genuine) == protocol.reference_count for writer in enrolled):
        raise SignenrolError(f"No writer could be both enrolled and tested; {failures[0]}")
    prototypes = fit_held_out_prototypes(measures, calibration, seed, pool)
    qualities = {
        name: classify_measures(writer_measures, prototypes[name])
        for name, writer_measures in measures.items()
    }

    if settings.method is EvaluationMethod.DEFAULT and rules is None:
        rules = fit_held_out_rules(corpus.writers, calibration, seed, pool)
    trials = list(plan_trials(enrolled, protocol, seed))
    jobs = [
        (trial, rules.by_writer[trial.writer_name] if rules else settings.method, probe_transform)
        for trial in trials
    ]
    point_counts, outcomes = zip(
        *pool.run_jobs(EvaluationStage.COMPARING, run_trial, jobs), strict=True
    )
    scores = _group_by_writer(enrolled, trials, outcomes)

    [error_rates] = pool.run_jobs(
        EvaluationStage.SUMMARISING, compute_corpus_error_rates, [(scores, qualities, seed)]
    )
    summary = EvaluationSummary(
        **dict(error_rates),
        method=settings.method,
        protocol=protocol,
        same_device=settings.same_device,
        seed=seed,
        corpus=_summarise_corpus(corpus),
        fitted=rules.origin if rules else None,
        held_out=rules.is_held_out if rules else True,
        points_kept=fmean(counts.selected for counts in point_counts),
        points=fmean(counts.total for counts in point_counts),
        failures_to_enrol=tuple(failures),
        bad_files=corpus.bad_files,
        notes=notes + (rules.notes if rules else ()),
    )
    return EvaluationResult(summary, scores, qualities, compute_det_curves(scores))


def _select_protocol(
    corpus: Corpus, requested: EvaluationProtocol | None
) -> tuple[EvaluationProtocol, tuple[str, ...]]:
    """Return the `requested` protocol or the default for `corpus`, with a note on any fallback."""
    genuine_counts = [len(writer.genuine) for writer in corpus.writers]
    testable_count = sum(
        count > EvaluationProtocol.KIOSK.reference_count for count in genuine_counts
    )
    protocol = requested or (
        EvaluationProtocol.KIOSK
        if 2 * testable_count >= len(genuine_counts)
        else EvaluationProtocol.FIRST_FIVE
    )
    if not genuine_counts:
        raise SignenrolError(f"There are no signers to evaluate{corpus.bad_file_hint}.")
    if max(genuine_counts) <= protocol.reference_count:
        raise SignenrolError(
            f"The {protocol} protocol needs writers with more than {protocol.reference_count} "
            f"genuine signatures, and the maximum is {max(genuine_counts)}{corpus.bad_file_hint}."
        )
    if requested or protocol is EvaluationProtocol.KIOSK:
        return protocol, ()
    return protocol, (
        "Most writers have no signatures beyond their first ten, so the protocol is first-five. "
        "Probes from the references' capture session underestimate the false reject rate.",
    )


def _group_by_writer(
    writers: Sequence[Writer],
    trials: Sequence[EvaluationTrial],
    outcomes: Sequence[list[ProbeOutcome]],
) -> tuple[WriterScores, ...]:
    """Return the `outcomes` of `trials`, grouped by writer."""
    outcomes_by_writer: dict[str, list[ProbeOutcome]] = {writer.name: [] for writer in writers}
    for trial, writer_outcomes in zip(trials, outcomes, strict=True):
        outcomes_by_writer[trial.writer_name] += writer_outcomes
    return tuple(
        WriterScores(name, writer_outcomes) for name, writer_outcomes in outcomes_by_writer.items()
    )


def _summarise_corpus(corpus: Corpus) -> CorpusSummary:
    """Return the name, fingerprint and size of `corpus`."""
    return CorpusSummary(
        name=corpus.name,
        fingerprint=corpus.fingerprint,
        writers=len(corpus.writers),
        genuine=corpus.genuine_count,
        forgeries=corpus.forgery_count,
    )
