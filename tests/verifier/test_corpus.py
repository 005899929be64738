"""Regression checks on real signatures. The reported figures come from benchmarks/accuracy.py."""

import numpy as np
import pytest

from signenrol.evaluation.corpus import merge_corpora, read_corpus
from signenrol.evaluation.fitting import extract_writer_features
from signenrol.evaluation.metrics import compute_eer
from signenrol.evaluation.workers import WorkerPool
from signenrol.verifier.calibration import load_default_calibration
from signenrol.verifier.fitting import fit_rule

MAX_EERS = {"svc2004-task2": 0.035, "mobisig": 0.06}


def test_held_out_error_rate_and_default_calibration(corpus_directory):
    """One test, so that parallel workers compute the comparisons only once."""
    pool = WorkerPool(1)
    corpus = merge_corpora([read_corpus(corpus_directory.with_name(n), pool) for n in MAX_EERS])
    writers = extract_writer_features(corpus.writers, pool)
    scores = {name: ([], []) for name in MAX_EERS}
    for fold in range(3):
        rule = fit_rule([w for index, w in enumerate(writers) if index % 3 != fold])
        for writer in writers[fold::3]:
            for trial in (trial for trial in writer.trials if trial.is_kiosk_protocol):
                score = rule.compute_score(trial.features)
                scores[writer.corpus_name][trial.is_forgery].append(score)
    for name, max_eer in MAX_EERS.items():
        assert compute_eer(*map(np.array, scores[name])) <= max_eer

    genuine = [trial.features for w in writers for trial in w.trials if not trial.is_forgery]
    assert not any(features.is_replay or features.is_traced for features in genuine)

    # A change to the features requires a new resources/calibration.json.
    for mode, fusion in fit_rule(writers).fusions.items():
        default = load_default_calibration().rule.fusions[mode]
        assert fusion.threshold_logits == pytest.approx(default.threshold_logits, abs=0.1)
