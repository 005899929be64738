"""Scores of held-out writers and their formatting, for the accuracy benchmarks."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from signenrol.evaluation.corpus import Corpus, Writer, assign_common_device, get_signatures
from signenrol.evaluation.fitting import extract_writer_features, fit_by_folds
from signenrol.evaluation.metrics import compute_eer, compute_eer_interval
from signenrol.evaluation.settings import EvaluationProtocol
from signenrol.evaluation.workers import WorkerPool
from signenrol.matching.comparison import compare_signature
from signenrol.matching.features import ComparisonFeatures
from signenrol.matching.modes import ComparisonMode
from signenrol.matching.references import ReferenceSet
from signenrol.signature.model import Signature
from signenrol.verifier.constants import SecurityLevel
from signenrol.verifier.fitting import fit_rule
from signenrol.verifier.rule import DecisionRule

RATE_HEADERS = ["Skilled EER (95% interval)", "Forgeries accepted", "Genuine rejected"]

type Rules = Mapping[str, DecisionRule]  # by writer name


class ProbeFeatures(NamedTuple):
    """The features of one writer's probes."""

    writer_name: str
    genuine: list[ComparisonFeatures]
    forged: list[ComparisonFeatures]


class HeldOutCorpus:
    """Merged corpora on one device each, and for every writer a rule fitted without them."""

    def __init__(self, corpus: Corpus, pool: WorkerPool) -> None:
        self._pool = pool
        self.comparisons = extract_writer_features(corpus.writers, pool)
        self.rules = self.fit_fold_rules()
        self.writers_by_corpus: dict[str, list[Writer]] = {}
        for writer in corpus.writers:
            writers = self.writers_by_corpus.setdefault(writer.corpus_name, [])
            writers.append(writer.apply_transform(assign_common_device))

    def fit_fold_rules(self, excluded_features=()) -> Rules:
        """Return each writer's rule from the other folds, without `excluded_features`."""
        fit = partial(fit_rule, excluded_features=excluded_features)
        rules = fit_by_folds(self.comparisons, fit, 0, self._pool)
        return {writer.name: rule for writer, rule in zip(self.comparisons, rules, strict=True)}

    def fit_rule_without(self, names: Iterable[str]) -> Rules:
        """Return, for each of the writers `names`, the one rule fitted on all other writers."""
        names = set(names)
        return dict.fromkeys(names, fit_rule([w for w in self.comparisons if w.name not in names]))


def compare_probes(
    references: ReferenceSet, probes: Iterable[Signature]
) -> list[ComparisonFeatures]:
    """Return the features of each of `probes`."""
    return [compare_signature(references, probe).features for probe in probes]


def split_genuine(
    writer: Writer, protocol=EvaluationProtocol.KIOSK
) -> tuple[list[Signature], list[Signature]]:
    """Return the enrolment samples and the genuine probes of `writer` under `protocol`."""
    split = protocol.split_signatures(len(writer.genuine), "", writer.capture_sessions)
    samples, probes = ([writer.genuine[i].signature for i in indices] for indices in split)
    return samples, probes


def compare_writers(
    writers: Iterable[Writer], protocol=EvaluationProtocol.KIOSK, transform=None, probes_only=False
) -> list[ProbeFeatures]:
    """Return the features of `writers` under `protocol`, after `transform`."""
    results = []
    for writer in writers:
        changed = writer.apply_transform(transform) if transform else writer
        samples, _ = split_genuine(writer if probes_only else changed, protocol)
        references = ReferenceSet.from_samples(samples)
        groups = split_genuine(changed, protocol)[1], get_signatures(changed.forged)
        results.append(ProbeFeatures(writer.name, *(compare_probes(references, g) for g in groups)))
    return results


def compute_excess_scores(
    rule: DecisionRule, probes: Iterable[ComparisonFeatures], mode=ComparisonMode.SAME_DEVICE
) -> np.ndarray:
    """Return the scores less the standard threshold, with no capability beyond those of `mode`."""
    limited = (replace(probe, capabilities=probe.capabilities & mode.requires) for probe in probes)
    scores = np.array(list(map(rule.compute_score, limited)))
    return scores - rule.get_threshold(SecurityLevel.STANDARD)


def format_rates(
    writers: Sequence[ProbeFeatures], rules: Rules, mode=ComparisonMode.SAME_DEVICE
) -> list[str]:
    """Return the cells for `RATE_HEADERS`, of those `writers` who have a rule."""
    writers = [writer for writer in writers if writer.writer_name in rules]
    genuine = [compute_excess_scores(rules[w.writer_name], w.genuine, mode) for w in writers]
    forged = [compute_excess_scores(rules[w.writer_name], w.forged, mode) for w in writers]
    low, high = compute_eer_interval(genuine, forged, seed=0)
    genuine, forged = np.concatenate(genuine), np.concatenate(forged)
    return [
        f"{compute_eer(genuine, forged):.2%} ({100 * low:.1f} to {100 * high:.1f})",
        f"{np.mean(forged <= 0):.1%}",
        f"{np.mean(genuine > 0):.1%}",
    ]


def format_count(flags: Iterable[bool]) -> str:
    """Return how many of `flags` are true, and how many there are."""
    flags = list(flags)
    return f"{sum(flags):,} of {len(flags):,}"
