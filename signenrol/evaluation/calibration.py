"""Fitting entropy prototypes and decision thresholds to a site's signers and tablet."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date

from signenrol.errors import SignenrolError
from signenrol.evaluation.corpus import Corpus, Writer
from signenrol.evaluation.fitting import extract_writer_features, fit_by_folds, measure_writers
from signenrol.evaluation.settings import MIN_WRITER_COUNT, EvaluationSettings
from signenrol.evaluation.summary import Exclusion
from signenrol.evaluation.workers import EvaluationStage, WorkerPool
from signenrol.quality.prototypes import fit_prototypes
from signenrol.verifier.calibration import Calibration, CalibrationSource, load_default_calibration
from signenrol.verifier.constants import ALGORITHM_VERSION, FULL_ENROLMENT_SAMPLES
from signenrol.verifier.fitting import fit_rule
from signenrol.verifier.measurement import measure_rule, update_false_reject_rates
from signenrol.verifier.rule import DecisionRule

MIN_FORGERY_COUNT = 200  # the strict level's 1% then corresponds to two forgeries
MIN_GENUINE_PROBE_COUNT = 100  # beyond the first ten; resolves false rejects to 1%


@dataclass(frozen=True)
class CalibrationResult:
    """A fitted calibration, with the data that was excluded from the fit."""

    calibration: Calibration
    notes: tuple[str, ...]  # what could not be fitted, and why
    exclusions: tuple[Exclusion, ...]  # unusable files, and writers with too few signatures


def fit_calibration(
    corpus: Corpus, pool: WorkerPool, current: Calibration | None = None, credit: str = ""
) -> CalibrationResult:
    """Return a calibration fitted to `corpus`.

    Parameters that the corpus is too small to fit are taken from `current`, or from the shipped
    calibration. `credit` is the attribution of the data, stored with the calibration.
    """
    _check_writer_count(
        sum(len(writer.genuine) >= FULL_ENROLMENT_SAMPLES for writer in corpus.writers), corpus
    )
    measures, failures = measure_writers(corpus.writers, FULL_ENROLMENT_SAMPLES, pool)
    _check_writer_count(len(measures), corpus)
    enrolled_corpus = replace(
        corpus, writers=tuple(writer for writer in corpus.writers if writer.name in measures)
    )
    # Entropy depends on the device, so of several corpora only the first gives the prototypes.
    first_name = enrolled_corpus.writers[0].corpus_name
    entropies = [
        measures[writer.name].entropy
        for writer in enrolled_corpus.writers
        if writer.corpus_name == first_name
    ]
    [prototypes] = pool.run_jobs(EvaluationStage.FITTING, fit_prototypes, [(entropies,)])

    fingerprints = [writer.fingerprint for writer in enrolled_corpus.writers]
    forged_writers = [writer for writer in enrolled_corpus.writers if writer.forged]
    notes: tuple[str, ...] = ()
    if (
        len(forged_writers) >= MIN_WRITER_COUNT
        and enrolled_corpus.forgery_count >= MIN_FORGERY_COUNT
    ):
        rule = _fit_measured_rule(forged_writers, pool)
    else:
        current = current or load_default_calibration()
        rule, remeasure_note = _remeasure_rule(current.rule, enrolled_corpus.writers, pool)
        notes = (
            f"The thresholds and their false-accept rates were kept: fitting them needs "
            f"{MIN_FORGERY_COUNT} skilled forgeries of {MIN_WRITER_COUNT} writers, and there are "
            f"{enrolled_corpus.forgery_count} forgeries of {len(forged_writers)} writers.",
            remeasure_note,
        )
        fingerprints += current.source.writer_fingerprints
        credit = f"{credit} {_format_inherited_credit(current.source)}".strip()
        enrolled_corpus = replace(
            enrolled_corpus,
            writers=tuple(replace(writer, forged=()) for writer in enrolled_corpus.writers),
        )

    source = CalibrationSource(
        name=corpus.name,
        fingerprint=corpus.fingerprint,
        writer_fingerprints=tuple(sorted(set(fingerprints))),
        writer_count=len(enrolled_corpus.writers),
        genuine_count=enrolled_corpus.genuine_count,
        forgery_count=enrolled_corpus.forgery_count,
        fitted_on=date.today(),
        credit=credit,
        algorithm_version=ALGORITHM_VERSION,
    )
    calibration = Calibration(prototypes=prototypes, rule=rule, source=source)
    return CalibrationResult(calibration, notes, (*corpus.bad_files, *failures))


def _check_writer_count(writer_count: int, corpus: Corpus) -> None:
    """Raise `SignenrolError` if `writer_count` is below `MIN_WRITER_COUNT`."""
    if writer_count < MIN_WRITER_COUNT:
        raise SignenrolError(
            f"Too little data to calibrate: it takes {MIN_WRITER_COUNT} writers with "
            f"{FULL_ENROLMENT_SAMPLES} genuine signatures each, and there are "
            f"{writer_count}{corpus.bad_file_hint}."
        )


def _fit_measured_rule(writers: Sequence[Writer], pool: WorkerPool) -> DecisionRule:
    """Return the rule fitted on `writers`, with the error rates of an evaluation by folds."""
    comparisons = extract_writer_features(writers, pool)
    held_out_rules = fit_by_folds(comparisons, fit_rule, EvaluationSettings().seed, pool)
    [rule] = pool.run_jobs(EvaluationStage.FITTING, fit_rule, [(comparisons,)])
    [rule] = pool.run_jobs(
        EvaluationStage.SUMMARISING, measure_rule, [(rule, comparisons, held_out_rules)]
    )
    return rule


def _remeasure_rule(
    rule: DecisionRule, writers: Sequence[Writer], pool: WorkerPool
) -> tuple[DecisionRule, str]:
    """Return `rule` with its false reject rates measured on `writers`, and a note for users."""
    testable_writers = [
        replace(writer, forged=())
        for writer in writers
        if len(writer.genuine) > FULL_ENROLMENT_SAMPLES
    ]
    probe_count = sum(len(writer.genuine) - FULL_ENROLMENT_SAMPLES for writer in testable_writers)
    if len(testable_writers) < MIN_WRITER_COUNT or probe_count < MIN_GENUINE_PROBE_COUNT:
        return rule, (
            "Only the prototypes were refitted: measuring false rejects needs "
            f"{MIN_GENUINE_PROBE_COUNT} signatures beyond the first ten from {MIN_WRITER_COUNT} "
            f"writers, and there are {probe_count} signatures from {len(testable_writers)} writers."
        )
    [rule] = pool.run_jobs(
        EvaluationStage.FITTING,
        update_false_reject_rates,
        [(rule, extract_writer_features(testable_writers, pool))],
    )
    return rule, "The prototypes were refitted, and false rejects measured on these writers."


def _format_inherited_credit(source: CalibrationSource) -> str:
    """Return the attribution for thresholds inherited from `source`.

    A source without forgeries inherited its own thresholds, so its credit is passed on unchanged.
    """
    if not source.forgery_count:
        return source.credit
    return f"Thresholds and false-accept rates are from {source.name}. {source.credit}"
