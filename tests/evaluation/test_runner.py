from dataclasses import replace

import numpy as np
import pytest

import signenrol
from signenrol.evaluation import fitting
from signenrol.evaluation.corpus import Corpus, assign_common_device, get_signatures, read_corpus
from signenrol.evaluation.metrics import compute_eer
from signenrol.evaluation.runner import run_evaluation
from signenrol.evaluation.scores import ProbeKind, pool_scores
from signenrol.evaluation.settings import EvaluationMethod, EvaluationProtocol, EvaluationSettings
from signenrol.evaluation.workers import WorkerPool
from signenrol.verifier.calibration import load_default_calibration
from signenrol.verifier.constants import SecurityLevel
from tests.evaluation.corpora import create_corpus, create_writer, write_corpus

SERIAL_POOL = WorkerPool(1)


@pytest.mark.parametrize("same_device", [True, False])
def test_the_default_method_scores_and_decides_as_verify_does(same_device):
    set_device = assign_common_device if same_device else lambda signature: signature
    evaluation = run_evaluation(
        create_corpus(2),
        EvaluationSettings(same_device=same_device),
        SERIAL_POOL,
        load_default_calibration(),
    )
    first, other = create_corpus(2).writers
    template = signenrol.enrol(map(set_device, get_signatures(first.genuine[:10])))
    probes = get_signatures([*first.genuine[10:], *first.forged, other.genuine[10]])
    for outcome, signature in zip(evaluation.scores[0].outcomes, probes, strict=True):
        for level in SecurityLevel:
            result = signenrol.verify(template, set_device(signature), level=level)
            assert (outcome.score, outcome.accepted[level]) == (result.score, result.accepted)
    assert evaluation.qualities[first.name] == template.quality


def test_each_rule_is_fitted_without_the_writer_that_it_scores(monkeypatch):
    monkeypatch.setattr(
        fitting, "extract_writer_features", lambda writers, _: [w.name for w in writers]
    )
    monkeypatch.setattr(fitting, "fit_rule", set)
    writers = (*create_corpus(11).writers, create_writer(11, forgery_count=0))
    rules = fitting.fit_held_out_rules(writers, None, 0, SERIAL_POOL)
    assert rules.is_held_out
    assert len(rules.by_writer) == 12
    assert all(
        name not in training_names and len(training_names) >= 9
        for name, training_names in rules.by_writer.items()
    )


def test_cross_validated_summary_is_consistent_with_its_scores():
    result = run_evaluation(create_corpus(10), EvaluationSettings(same_device=True), SERIAL_POOL)
    summary, skilled = result.summary, pool_scores(result.scores, ProbeKind.SKILLED)
    assert (summary.held_out, summary.notes, summary.protocol) == (
        True,
        (),
        EvaluationProtocol.KIOSK,
    )
    assert "10 folds" in summary.fitted
    assert (summary.skilled.genuine, summary.skilled.forgeries) == (20, 30)
    assert summary.random.forgeries == 90
    assert summary.skilled.eer == compute_eer(
        pool_scores(result.scores, ProbeKind.GENUINE), skilled
    )
    assert summary.skilled.eer < 0.2
    for level, errors in summary.levels.items():
        threshold = load_default_calibration().rule.get_threshold(level)
        assert errors.skilled_false_accepts == pytest.approx(np.mean(skilled <= threshold))
    assert sum(group.writers for group in summary.categories.values()) == 10
    assert 0 < summary.points_kept <= summary.points


@pytest.mark.parametrize(
    "method",
    [m for m in EvaluationMethod if m not in (EvaluationMethod.DEFAULT, EvaluationMethod.GENETIC)],
)
def test_each_baseline_separates_writers_and_has_no_thresholds(method):
    summary = run_evaluation(
        create_corpus(2), EvaluationSettings(method, EvaluationProtocol.FIRST_FIVE), SERIAL_POOL
    ).summary
    assert summary.random.eer < 0.3
    assert (summary.levels, summary.fitted) == ({}, None)
    assert (summary.gate is None) == (method in (EvaluationMethod.HMM, EvaluationMethod.GMM))


def test_seed_determines_every_random_choice():
    def compute_scores(seed):
        settings = EvaluationSettings(
            EvaluationMethod.RANDOM_POINTS, EvaluationProtocol.RANDOM_FIVE, seed=seed
        )
        return run_evaluation(create_corpus(2), settings, SERIAL_POOL).scores

    assert compute_scores(3) == compute_scores(3) != compute_scores(4)


def test_too_few_writers_for_folds_uses_the_shipped_calibration_with_a_note():
    result = run_evaluation(create_corpus(2), EvaluationSettings(), SERIAL_POOL)
    [note] = result.summary.notes
    assert "Too few writers for folds" in note
    assert (
        result.scores
        == run_evaluation(
            create_corpus(2), EvaluationSettings(), SERIAL_POOL, load_default_calibration()
        ).scores
    )
    assert result.summary.skilled.interval is None


def test_overlap_with_the_calibrations_writers_is_reported():
    shipped = load_default_calibration()
    source = shipped.source.model_copy(
        update={"writer_fingerprints": (create_writer(1).fingerprint,)}
    )
    renamed = Corpus("Another name", (create_writer(0), replace(create_writer(1), name="Renamed")))
    summary = run_evaluation(
        renamed, EvaluationSettings(), SERIAL_POOL, shipped.model_copy(update={"source": source})
    ).summary
    assert not summary.held_out
    assert "fitted on this same corpus (1 of" in summary.notes[0]


def test_unbalanced_corpus_without_forgeries_gives_partial_results():
    unbalanced = Corpus(
        "Uneven",
        (
            create_writer(0, 12, 0),
            create_writer(1, 11, 0),
            create_writer(2, 10, 0),
            create_writer(3, 7, 0),
        ),
    )
    summary = run_evaluation(unbalanced, EvaluationSettings(), SERIAL_POOL).summary
    assert (summary.writers, summary.random.genuine, summary.random.forgeries) == (3, 3, 4)
    assert summary.skilled.eer is None
    assert summary.levels[SecurityLevel.STANDARD].skilled_false_accepts is None
    assert [str(exclusion) for exclusion in summary.failures_to_enrol] == [
        "Test writer 3: It takes 10 genuine signatures, and this writer has 7."
    ]


def test_ten_signatures_fall_back_to_first_five_unless_kiosk_is_requested():
    summary = run_evaluation(
        create_corpus(2, 10), EvaluationSettings(EvaluationMethod.WALL), SERIAL_POOL
    ).summary
    assert summary.protocol is EvaluationProtocol.FIRST_FIVE
    assert "first-five" in summary.notes[0]
    with pytest.raises(signenrol.SignenrolError, match="more than 10 genuine"):
        run_evaluation(
            create_corpus(2, 10),
            EvaluationSettings(EvaluationMethod.WALL, EvaluationProtocol.KIOSK),
            SERIAL_POOL,
        )


def test_transforms_apply_to_all_signatures_or_only_to_probes():
    def compute_pass_rate(**transform):
        return run_evaluation(
            create_corpus(2), EvaluationSettings(EvaluationMethod.WALL), SERIAL_POOL, **transform
        ).summary.gate.genuine_passed

    def enlarge_signature(signature):
        return signature.replace(x=signature.x * 10, y=signature.y * 10)

    assert (
        compute_pass_rate(transform=enlarge_signature),
        compute_pass_rate(probe_transform=enlarge_signature),
    ) == (1, 0)


def test_bad_files_are_reported_and_the_rest_keep_their_order(tmp_path):
    directory = write_corpus(tmp_path / "site", create_corpus(2))
    intact = read_corpus(directory, SERIAL_POOL)
    (directory / "Test writer 1/genuine/2.csv").write_text("not a signature")
    (directory / "Test writer 1/forged/3.csv").write_text("x,y,t (s),stroke\n1,1,0,0\n1,1,0.01,0\n")
    (directory / "Test writer 1/genuine/scan.jpg").write_text("not ink")
    (directory / "README.md").write_text("never meant as a signature")
    corrupt = read_corpus(directory, SERIAL_POOL)
    assert [exclusion.name for exclusion in corrupt.bad_files] == [
        "Test writer 1/genuine/2.csv",
        "Test writer 1/forged/3.csv",
        "Test writer 1/genuine/scan.jpg",
    ]
    assert "too short" in corrupt.bad_files[1].reason
    assert str(tmp_path) not in corrupt.bad_files[0].reason
    numbers = [int(s.label.split("/")[-1][:-4]) for s in corrupt.writers[1].genuine]
    assert numbers == [1, *range(3, 13)]
    assert intact.fingerprint == create_corpus(2).fingerprint != corrupt.fingerprint
