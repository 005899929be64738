"""The tables of `benchmarks.accuracy` on mixed enrolments, adaptation and replays."""

from collections.abc import Iterator
from functools import partial
from itertools import permutations

import numpy as np

from benchmarks.scoring import (
    HeldOutCorpus,
    ProbeFeatures,
    compare_probes,
    compute_excess_scores,
    format_count,
    format_rates,
    split_genuine,
)
from signenrol.evaluation.corpus import get_signatures
from signenrol.matching.attack_detection import compute_path_ratio, compute_timing_ratio
from signenrol.matching.references import ReferenceSet
from signenrol.signature.preprocessing import resample_signature
from tests import distortions

_ADAPTATION_SAMPLE_COUNT = 3
_IMPOSTOR_COUNT = 10
# The writer of each sample, as an offset from the customer.
_MIXTURES = {
    "Ten of one person": [0] * 10,
    "Five of one person": [0] * 5,
    "Nine and one": [0] * 9 + [1],
    "Four and one": [0] * 4 + [1],
    "Five and five": [0] * 5 + [1] * 5,
    "Ten people": list(range(10)),
}
_REPLAY_TRANSFORMS = {
    "Shifted and scaled": lambda s: distortions.scale_signature(
        distortions.translate_signature(s, 900, 900), 1.3
    ),
    "Resampled to 60 Hz": partial(distortions.change_sampling_rate, rate_hz=60),
    "At 200 Hz on a 15.6 ms clock": lambda s: distortions.quantise_timestamps(
        distortions.change_sampling_rate(s, 200)
    ),
    "10% slower": partial(distortions.scale_duration, factor=1.1),
    "Jittered by 2% of its radius": partial(distortions.add_jitter, relative_std=0.02),
    **{
        f"Times shifted smoothly by {fraction:.1%}": partial(
            distortions.warp_timestamps, fraction=fraction
        )
        for fraction in (0.003, 0.01, 0.03)
    },
    "By 2%, with a pause, a stray dot and rounding": lambda s: distortions.add_stray_dot(
        distortions.insert_pause(distortions.round_positions(distortions.warp_timestamps(s, 0.02)))
    ),
    "By 2%, then resampled to 60 Hz": lambda s: distortions.change_sampling_rate(
        distortions.warp_timestamps(s, 0.02), 60
    ),
}


def measure_mixed_enrolments(corpus: HeldOutCorpus) -> Iterator[list[str]]:
    """Yield how often each mixture fails or loses a sample, and how many other people pass."""
    for name, offsets in _MIXTURES.items():
        reference_sets, scores = [], []
        for writers in corpus.writers_by_corpus.values():
            for index, writer in enumerate(writers):
                rotated_writers = writers[index:] + writers[:index]
                samples = [rotated_writers[k].genuine[i].signature for i, k in enumerate(offsets)]
                reference_sets.append(references := ReferenceSet.from_samples(samples))
                probes = [
                    split_genuine(other)[1][0] for other in rotated_writers[1 : _IMPOSTOR_COUNT + 1]
                ]
                probes += split_genuine(rotated_writers[1])[1][1:10]
                features = compare_probes(references, probes)
                scores.extend(compute_excess_scores(corpus.rules[writer.name], features))
        yield [
            name,
            format_count(not references.is_consistent for references in reference_sets),
            format_count(bool(references.excluded_indices) for references in reference_sets),
            format_count(score <= 0 for score in scores),
        ]


def measure_adaptation(corpus: HeldOutCorpus) -> Iterator[list[str]]:
    """Yield the error rates in the last capture session, with and without adaptation samples."""
    for corpus_name, writers in corpus.writers_by_corpus.items():
        for count in (0, _ADAPTATION_SAMPLE_COUNT):
            results, genuine_excluded, impostor_excluded = [], [], []
            for writer, other in zip(writers, np.roll(writers, 1), strict=True):
                samples, remaining_signatures = split_genuine(writer)
                last_count = writer.capture_sessions.count(writer.capture_sessions[-1])
                probes = remaining_signatures[_ADAPTATION_SAMPLE_COUNT:][-last_count:]
                references = ReferenceSet.from_samples(samples, remaining_signatures[:count])
                groups = probes, get_signatures(writer.forged)
                results.append(
                    ProbeFeatures(writer.name, *(compare_probes(references, g) for g in groups))
                )
                foreign = ReferenceSet.from_samples(samples, get_signatures(other.genuine[:count]))
                for index in range(len(samples), len(samples) + count):
                    genuine_excluded.append(index in references.excluded_indices)
                    impostor_excluded.append(index in foreign.excluded_indices)
            counts = [
                format_count(flags) if count else ""
                for flags in (genuine_excluded, impostor_excluded)
            ]
            yield [corpus_name, count, *format_rates(results, corpus.rules), *counts]


def measure_replay_detection(corpus: HeldOutCorpus) -> Iterator[list[str]]:
    """Yield how many genuine pairs, replays and tracings are detected."""
    writers = [writer for group in corpus.writers_by_corpus.values() for writer in group]
    ratios = [
        _compute_replay_ratio(*pair)
        for writer in writers
        for pair in permutations(map(resample_signature, get_signatures(writer.genuine)), 2)
    ]
    yield ["Two genuine signatures", format_count(r <= 1 for r in ratios), f"≥ {min(ratios):.2f}"]
    samples = [sample for writer in writers for sample in split_genuine(writer)[0]]
    for name, transform in _REPLAY_TRANSFORMS.items():
        ratios = [
            _compute_replay_ratio(resample_signature(transform(sample)), resample_signature(sample))
            for sample in samples
        ]
        yield [name, format_count(r <= 1 for r in ratios), f"median {np.median(ratios):.2f}"]
    tracings = []
    for samples, probes in map(split_genuine, writers):
        traced = map(distortions.make_speed_constant, probes[:10])
        tracings += compare_probes(ReferenceSet.from_samples(samples), traced)
    yield ["Traced at constant speed", format_count(probe.is_traced for probe in tracings), ""]


def _compute_replay_ratio(probe, original) -> float:
    """Return the smaller of the two residuals of a pair, relative to its threshold."""
    return min(compute_timing_ratio(probe, original), compute_path_ratio(probe, original))
