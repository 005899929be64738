"""Rewrite the tables of docs/entropy.md from SVC2004 Task 2 and MOBISIG.

python -m benchmarks.entropy TASK2_DIR MOBISIG_DIR
"""

import re
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.signing_transforms import SLOW_SIGNING_TRANSFORMS, add_path_noise
from benchmarks.timing import format_table
from signenrol.evaluation.corpus import Corpus, get_signatures, read_corpus
from signenrol.evaluation.workers import EvaluationStage, WorkerPool
from signenrol.quality.assessment import QualityMeasures, classify_measures, compute_measures
from signenrol.quality.model import Advice, EntropyCategory, Quality
from signenrol.quality.prototypes import fit_prototypes
from signenrol.signature.model import Signature
from tests import distortions

PAGE_PATH = Path(__file__).parents[1] / "docs" / "entropy.md"
# The last ten signatures of either corpus are from its last capture session.
_FIRST_SESSION, _LAST_SESSION, _FIRST_FIVE = slice(10), slice(-10, None), slice(5)
_get_rank = list(EntropyCategory).index


class CorpusQuality:
    """Each writer's quality, categorised with prototypes from the other writers' first sessions."""

    def __init__(self, corpus: Corpus, workers: WorkerPool) -> None:
        self._signatures_by_writer = [get_signatures(writer.genuine) for writer in corpus.writers]
        self._workers = workers
        first = self._measure_writers(_FIRST_SESSION, None)
        entropies = [measures.entropy for measures in first]
        self._prototypes = [
            fit_prototypes(np.delete(entropies, index)) for index in range(len(first))
        ]
        self.baseline = list(map(classify_measures, first, self._prototypes, strict=True))

    def assess_writers(
        self,
        selection: slice = _FIRST_SESSION,
        transform: Callable[[Signature], Signature] | None = None,
    ) -> list[Quality]:
        """Return each writer's quality on the `selection` of signatures, after `transform`."""
        measures = self._measure_writers(selection, transform)
        return list(map(classify_measures, measures, self._prototypes, strict=True))

    def pair_with_baseline(self, **options) -> list[tuple[Quality, Quality]]:
        """Return each writer's baseline quality and their `assess_writers(**options)` quality."""
        return list(zip(self.baseline, self.assess_writers(**options), strict=True))

    def _measure_writers(
        self, selection: slice, transform: Callable[[Signature], Signature] | None
    ) -> list[QualityMeasures]:
        jobs = [
            ([transform(s) if transform else s for s in samples[selection]],)
            for samples in self._signatures_by_writer
        ]
        return self._workers.run_jobs(EvaluationStage.MEASURING_QUALITY, compute_measures, jobs)


def build_category_table(corpus_quality: CorpusQuality) -> str:
    """Return a Markdown table of the mean measures of each entropy category."""
    rows = []
    for category in EntropyCategory:
        members = [quality for quality in corpus_quality.baseline if quality.category is category]
        values = [
            (quality.entropy, quality.duration, quality.complexity, quality.variability)
            for quality in members
        ]
        rows.append((category, len(members), *(f"{v:.3g}" for v in np.mean(values, axis=0))))
    header = "Category", "Writers", "Entropy, bit/s", "Signing time, s", "Complexity", "Variability"
    return format_table(header, rows)


def build_stability_table(corpus_quality: CorpusQuality) -> str:
    """Return a Markdown table of how entropy changes with the device and the samples."""
    cases = {
        "Other units (times 1,000)": {
            "transform": partial(distortions.scale_signature, x_factor=1000)
        },
        "200 Hz": {"transform": partial(distortions.change_sampling_rate, rate_hz=200)},
        "60 Hz": {"transform": partial(distortions.change_sampling_rate, rate_hz=60)},
        "Timestamps on a 15.6 ms clock": {"transform": distortions.quantise_timestamps},
        "Five samples": {"selection": _FIRST_FIVE},
        "The last session": {"selection": _LAST_SESSION},
        "Perturbed": {"transform": add_path_noise},
    }
    rows = []
    for name, case in cases.items():
        pairs = corpus_quality.pair_with_baseline(**case)
        relative_change = np.array([round(new.entropy / old.entropy - 1, 6) for old, new in pairs])
        unchanged_fraction = np.mean([old.category is new.category for old, new in pairs])
        sizes = f"{np.median(np.abs(relative_change)):.1%}", f"{np.abs(relative_change).max():.1%}"
        rows.append(
            (name, *sizes, np.count_nonzero(relative_change > 0), f"{unchanged_fraction:.1%}")
        )
    header = "Samples", "Median change", "Largest change", "Writers it rose for", "Kept category"
    return format_table(header, rows)


def build_slow_signing_table(corpus_quality: CorpusQuality) -> str:
    """Return a Markdown table of how slow or padded signing affects category and advice."""
    mild_slowdowns = {
        f"{factor} times as slow": partial(distortions.scale_duration, factor=factor)
        for factor in (1.25, 1.5)
    }
    rows = []
    for name, transform in {"As signed": None, **mild_slowdowns, **SLOW_SIGNING_TRANSFORMS}.items():
        pairs = corpus_quality.pair_with_baseline(transform=transform)
        flags = [
            (
                new.category is EntropyCategory.LOW,
                Advice.SIGN_FLUENTLY in new.advice,
                Advice.WELL_SUITED in new.advice,
                _get_rank(new.effective_category) < _get_rank(old.effective_category),
            )
            for old, new in pairs
        ]
        rows.append((name, *np.sum(flags, axis=0)))
    header = (
        "Signing",
        "Low entropy",
        "Told to sign fluently",
        "Well suited",
        "Effective category improved",
    )
    return format_table(header, rows)


# By the name in the HTML comment that precedes the table on the page.
_TABLES = {
    "categories": build_category_table,
    "stability": build_stability_table,
    "slow_signing": build_slow_signing_table,
}


def main(task2_directory: str, mobisig_directory: str) -> None:
    """Replace each table that follows a comment such as `<!-- stability_mobisig -->`."""
    tables = {}
    with WorkerPool() as workers:
        for name, directory in {"task2": task2_directory, "mobisig": mobisig_directory}.items():
            corpus_quality = CorpusQuality(read_corpus(Path(directory), workers), workers)
            for marker, build_table in _TABLES.items():
                tables[f"{marker}_{name}"] = build_table(corpus_quality) + "\n"
    page = PAGE_PATH.read_text(encoding="utf-8")
    page = re.sub(r"(<!-- (\w+) -->\n\n)(\|.*\n)+", lambda match: match[1] + tables[match[2]], page)
    PAGE_PATH.write_text(page, encoding="utf-8")


if __name__ == "__main__":
    main(*sys.argv[1:])
