import numpy as np
import pytest

from signenrol.errors import SignenrolError
from signenrol.evaluation import calibration
from signenrol.evaluation.calibration import fit_calibration
from signenrol.evaluation.corpus import Corpus, merge_corpora
from signenrol.evaluation.runner import run_evaluation
from signenrol.evaluation.settings import EvaluationSettings
from signenrol.evaluation.summary import Exclusion
from signenrol.evaluation.workers import WorkerPool
from signenrol.verifier.calibration import Calibration, load_default_calibration
from tests.evaluation.corpora import create_corpus, create_writer

SERIAL_POOL = WorkerPool(1)


@pytest.fixture
def reduced_minimums(monkeypatch):
    """A quarter of each minimum, for speed."""
    for name in ("MIN_WRITER_COUNT", "MIN_FORGERY_COUNT", "MIN_GENUINE_PROBE_COUNT"):
        monkeypatch.setattr(calibration, name, getattr(calibration, name) // 4)


def test_insufficient_data_error_names_the_bad_files():
    bad_file = Exclusion(name="A/genuine/1.csv", reason="It is empty.")
    small_corpus = Corpus("Few", (*create_corpus(3).writers, create_writer(3, 9)), (bad_file,))
    with pytest.raises(
        SignenrolError, match=r"takes 20 .* there are 3 \(bad files: 1, such as A/genuine/1"
    ):
        fit_calibration(small_corpus, SERIAL_POOL)


def test_corpus_with_forgeries_fits_all_parameters_and_records_the_source(reduced_minimums):
    corpus = Corpus("Test corpus", (*create_corpus(5, 11, 10).writers, create_writer(5, 4)))
    result = fit_calibration(corpus, SERIAL_POOL, credit="Test credit")
    calibration, source = result.calibration, result.calibration.source
    assert (source.name, source.credit) == ("Test corpus", "Test credit")
    assert (source.writer_count, source.genuine_count, source.forgery_count) == (5, 55, 50)
    assert source.fingerprint == corpus.fingerprint
    assert set(source.writer_fingerprints) == {w.fingerprint for w in corpus.writers[:5]}
    assert calibration.rule != load_default_calibration().rule
    assert Calibration.model_validate_json(calibration.model_dump_json()) == calibration
    assert (result.notes, [exclusion.name for exclusion in result.exclusions]) == (
        (),
        ["Test writer 5"],
    )


def test_calibration_of_two_corpora_stores_the_rates_that_an_evaluation_gives(reduced_minimums):
    writers = create_corpus(10, 12, 5).writers
    corpus = merge_corpora([Corpus("A", writers[:5]), Corpus("B", writers[5:])])
    fitted = fit_calibration(corpus, SERIAL_POOL).calibration
    summary = run_evaluation(corpus, EvaluationSettings(same_device=True), SERIAL_POOL).summary
    for level, expected in summary.levels.items():
        rates = fitted.rule.get_error_rates(level)
        assert rates.false_accept_rate == expected.skilled_false_accepts
        assert rates.false_reject_rate == expected.false_rejects
        assert rates.visit_false_accept_rate == expected.visit_false_accepts
        assert np.mean(rates.false_accept_range) == pytest.approx(rates.false_accept_rate)
    assert fitted.source.name == "A and B"
    with pytest.raises(SignenrolError, match="different names: A, A"):
        merge_corpora([Corpus("A", writers)] * 2)


def test_with_too_few_forgeries_only_prototypes_and_false_rejects_change(reduced_minimums):
    shipped = load_default_calibration()
    result = fit_calibration(create_corpus(5, 15, 1), SERIAL_POOL)
    rule, source = result.calibration.rule, result.calibration.source
    for mode, before in shipped.rule.fusions.items():
        after = rule.fusions[mode]
        assert after.model_copy(update={"error_rates": before.error_rates}) == before
        assert [e.false_accept_rate for e in after.error_rates.values()] == [
            e.false_accept_rate for e in before.error_rates.values()
        ]
    assert rule != shipped.rule
    assert result.calibration.prototypes != shipped.prototypes
    assert "thresholds and their false-accept rates were kept" in result.notes[0]
    assert source.forgery_count == 0
    assert shipped.source.name in source.credit
    assert set(source.writer_fingerprints) > set(shipped.source.writer_fingerprints)


def test_single_session_corpus_keeps_the_false_reject_rates(reduced_minimums):
    result = fit_calibration(create_corpus(5, 10, 0), SERIAL_POOL)
    assert result.calibration.rule == load_default_calibration().rule
    assert "Only the prototypes" in result.notes[1]
