"""Recall and false pairs of the duplicate search: python -m benchmarks.duplicate_accuracy A B

Each capture session of each writer in the corpora A and B is one enrolment of ten signatures. Each
corpus is scored by a rule that was fitted on the other one, so its writers are in no fit.
"""

import sys
from math import comb
from pathlib import Path

import numpy as np

from benchmarks.timing import print_table
from signenrol.evaluation.corpus import Corpus, read_corpus
from signenrol.evaluation.fitting import extract_writer_features
from signenrol.evaluation.workers import WorkerPool
from signenrol.matching.descriptor import compute_descriptor
from signenrol.verifier.calibration import load_default_calibration
from signenrol.verifier.constants import FULL_ENROLMENT_SAMPLES
from signenrol.verifier.duplicates import (
    MAX_DUPLICATE_SCORE,
    ComparableEnrolment,
    compute_pair_score,
    select_shortlist,
)
from signenrol.verifier.fitting import fit_rule
from signenrol.verifier.rule import DecisionRule

_LIMITS = [MAX_DUPLICATE_SCORE + offset for offset in (-15, -10, -5, 0, 5)]


def _list_enrolments(corpus: Corpus) -> list[tuple[str, ComparableEnrolment]]:
    """Return the writer's name and the enrolment, for every capture session in `corpus`."""
    enrolments = []
    for writer in corpus.writers:
        for capture_session in sorted(set(writer.capture_sessions)):
            indices = np.flatnonzero(np.equal(writer.capture_sessions, capture_session))
            samples = [writer.genuine[i].signature for i in indices[:FULL_ENROLMENT_SAMPLES]]
            enrolments.append((writer.name, ComparableEnrolment(samples)))
    return enrolments


def _print_results(corpus: Corpus, rules: dict[str, DecisionRule]) -> None:
    """Search all enrolments of `corpus` with each of `rules`, and print a row for each limit."""
    names, enrolments = zip(*_list_enrolments(corpus), strict=True)
    descriptors = np.array([compute_descriptor(enrolment.samples) for enrolment in enrolments])
    pairs = {
        (min(index, other), max(index, other))
        for index, descriptor in enumerate(descriptors)
        for other in select_shortlist(descriptors, descriptor)
        if other != index
    }
    is_duplicate = np.array([names[first] == names[second] for first, second in pairs])
    duplicate_count = sum(comb(names.count(name), 2) for name in set(names))
    rows = []
    for rule_name, rule in rules.items():
        scores = np.array(
            [compute_pair_score(enrolments[a], enrolments[b], rule) for a, b in pairs]
        )
        for limit in _LIMITS:
            found_count = (scores[is_duplicate] <= limit).sum()
            found = f"{found_count} ({found_count / duplicate_count:.1%})"
            false_scores = scores[~is_duplicate]
            nearest = f"{false_scores.min(initial=np.inf):.1f}"
            rows.append((rule_name, limit, found, (false_scores <= limit).sum(), nearest))
    print_table(
        f"{corpus.name}: {duplicate_count} duplicates ({is_duplicate.sum()} shortlisted) and "
        f"{comb(len(names), 2) - duplicate_count:,} other pairs",
        ("Rule", "Limit", "Duplicates found", "False pairs", "Lowest score of another pair"),
        rows,
    )


def main() -> None:
    with WorkerPool(None, lambda *_: None) as pool:
        corpora = [read_corpus(Path(argument), pool) for argument in sys.argv[1:3]]
        for corpus, other in (corpora, corpora[::-1]):
            rules = {
                f"fitted on {other.name}": fit_rule(extract_writer_features(other.writers, pool)),
                "shipped (not held out)": load_default_calibration().rule,
            }
            _print_results(corpus, rules)


if __name__ == "__main__":
    main()
