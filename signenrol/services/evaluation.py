"""Evaluating and calibrating on corpus directories, the store's own signers or its study."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import partial
from pathlib import Path

from signenrol.domain.site import Permission
from signenrol.evaluation.settings import EvaluationSettings
from signenrol.evaluation.workers import EvaluationStage, StageProgressCallback, WorkerPool
from signenrol.formats.options import ReadOptions
from signenrol.services.permissions import requires_permission

# Lazy: the Calibration page opens without scikit-learn, and a directory needs no SQLAlchemy.
lazy from signenrol.domain.rates import get_operating_points
lazy from signenrol.evaluation.calibration import CalibrationResult, fit_calibration
lazy from signenrol.evaluation.corpus import Corpus, merge_corpora, read_corpus
lazy from signenrol.evaluation.runner import run_evaluation
lazy from signenrol.evaluation.summary import EvaluationResult
lazy from signenrol.services.calibration import get_active_calibration
lazy from signenrol.services.session import Session
lazy from signenrol.services.settings import get_settings
lazy from signenrol.services.store_corpus import load_store_corpus
lazy from signenrol.services.study import load_study_corpus
lazy from signenrol.verifier.calibration import load_default_calibration


class CalibrationChoice(Enum):
    """The calibration that scores the default method in an evaluation."""

    CROSS_VALIDATED = auto()  # fitted on the corpus, by folds
    SHIPPED = auto()
    ACTIVE = auto()  # the store's


@dataclass(frozen=True)
class EvaluationRequest:
    """The corpus and parameters of an evaluation. Calibrating uses only its corpus fields."""

    directories: Sequence[Path]  # empty for the store's own signers
    read_options: ReadOptions | None = None
    process_count: int | None = None  # None for one per core
    settings: EvaluationSettings = EvaluationSettings()  # noqa: RUF009 (frozen)
    calibration_choice: CalibrationChoice = CalibrationChoice.ACTIVE
    use_study: bool = False  # the store's site study instead of its signers


@requires_permission(Permission.REVIEW)
def evaluate_corpus(
    session: Session | None, request: EvaluationRequest, progress_callback: StageProgressCallback
) -> EvaluationResult:
    """Return the scores and error rates of the evaluation that `request` describes.

    `session` may be None unless the request uses the store's signers or its active calibration.
    `progress_callback` cancels the run by raising.
    """
    match request.calibration_choice:
        case CalibrationChoice.CROSS_VALIDATED:
            calibration = None
        case CalibrationChoice.SHIPPED:
            calibration = load_default_calibration()
        case CalibrationChoice.ACTIVE:
            assert session is not None
            calibration = get_active_calibration(session).calibration
    with WorkerPool(request.process_count, progress_callback) as pool:
        corpus = _load_corpus(session, request, pool)
        result = run_evaluation(corpus, request.settings, pool, calibration)
    if session is None:
        return replace(result, stated_points=get_operating_points(load_default_calibration().rule))
    stated_points = get_operating_points(get_active_calibration(session).calibration.rule)
    return replace(result, level=get_settings(session).level, stated_points=stated_points)


@requires_permission(Permission.ADMINISTER)
def calibrate_on_corpus(
    session: Session | None,
    request: EvaluationRequest,
    progress_callback: StageProgressCallback,
    credit: str = "",
) -> CalibrationResult:
    """Return a calibration fitted to the corpus of `request`, without installing it.

    Parameters that the corpus cannot support come from the active calibration of `session`, which
    must be a supervisor's, or from the shipped one if `session` is None. `credit` is the
    attribution of the data.
    """
    active_calibration = None
    if session is not None:
        active_calibration = get_active_calibration(session).calibration
    with WorkerPool(request.process_count, progress_callback) as pool:
        return fit_calibration(
            _load_corpus(session, request, pool), pool, active_calibration, credit
        )


def _load_corpus(session: Session | None, request: EvaluationRequest, pool: WorkerPool) -> Corpus:
    """Return the merged corpora in `request.directories`, or else the study or the signers."""
    if request.directories:
        return merge_corpora(
            [read_corpus(path, pool, request.read_options) for path in request.directories]
        )
    assert session is not None
    if request.use_study:
        return load_study_corpus(session)
    return load_store_corpus(session, partial(pool.report_progress, EvaluationStage.READING))
