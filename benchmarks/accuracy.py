"""Every figure in docs/verifier.md: python -m benchmarks.accuracy SVC2004_TASK2 MOBISIG

Each writer is scored by a rule that was fitted without them.
"""

import sys
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import groupby
from pathlib import Path

import numpy as np

from benchmarks.attacks import (
    measure_adaptation,
    measure_mixed_enrolments,
    measure_replay_detection,
)
from benchmarks.scoring import (
    RATE_HEADERS,
    HeldOutCorpus,
    compare_probes,
    compare_writers,
    format_rates,
    split_genuine,
)
from benchmarks.timing import print_table
from signenrol.evaluation.corpus import (
    Writer,
    assign_common_device,
    get_signatures,
    merge_corpora,
    read_corpus,
)
from signenrol.evaluation.settings import EvaluationProtocol
from signenrol.evaluation.workers import WorkerPool
from signenrol.matching.features import FeatureName
from signenrol.matching.modes import ComparisonMode
from signenrol.matching.references import ReferenceSet
from signenrol.signature.model import Signature
from signenrol.verifier.measurement import measure_rule
from signenrol.verifier.rejection import FEATURE_SPECS, RejectionCause
from tests import distortions

# A random quarter of each corpus, not looked at until the design was final.
_RESERVED_WRITERS = {
    *(f"U{number}" for number in (9, 11, 12, 14, 17, 22, 24, 26, 28, 33)),
    *(f"USER{number:02}" for number in (4, 19, 22, 26, 29, 35, 46, 52, 56, 61, 62, 79, 80, 83)),
}
_PROTOCOLS = (EvaluationProtocol.KIOSK, EvaluationProtocol.FIRST_FIVE)
_LONG_DURATION_S = 15.0
_TABLET_TRANSFORMS = {
    "None": None,
    "Shifted": partial(distortions.translate_signature, dx=5000, dy=-3000),
    "Rotated 10° clockwise": partial(distortions.rotate_signature, degrees=10),
    "Rotated 10° anticlockwise": partial(distortions.rotate_signature, degrees=-10),
    "Units × 0.1": partial(distortions.scale_signature, x_factor=0.1),
    "Units × 10": partial(distortions.scale_signature, x_factor=10),
    "x stretched by 1.11": partial(distortions.scale_signature, x_factor=1.11, y_factor=1),
    "x stretched by 2.22": partial(distortions.scale_signature, x_factor=2.22, y_factor=1),
    "60 Hz": partial(distortions.change_sampling_rate, rate_hz=60),
    "133 Hz": partial(distortions.change_sampling_rate, rate_hz=133),
    "200 Hz": partial(distortions.change_sampling_rate, rate_hz=200),
    "Timestamps on a 15.6 ms clock": distortions.quantise_timestamps,
    "Hover added": distortions.add_hover,
    "Softer pressure curve (square root)": partial(distortions.apply_pressure_curve, exponent=0.5),
    "Firmer pressure curve (square)": partial(distortions.apply_pressure_curve, exponent=2),
}
_ARTEFACTS = {  # the transform, and whether it affects only the probes
    "None": (None, False),
    "Stray dot in the probe": (distortions.add_stray_dot, True),
    "Stray dot in every signature": (distortions.add_stray_dot, False),
    "Pause of 3 s in the probe": (distortions.insert_pause, True),
    "Late pen-up in every signature": (distortions.delay_pen_up, False),
    "Late pen-up in half of them": (distortions.delay_pen_up_at_random, False),
    "Probe rounded to 300 pixels": (distortions.round_positions, True),
    "Every signature rounded to 300 pixels": (distortions.round_positions, False),
}


def measure_protocols(corpus: HeldOutCorpus) -> Iterator[list[str]]:
    """Yield the error rates by folds for each corpus, protocol and mode."""
    for name, writers in corpus.writers_by_corpus.items():
        for protocol in _PROTOCOLS:
            probes = compare_writers(writers, protocol)
            splits = [split_genuine(writer, protocol) for writer in writers]
            random_probes = []
            for writer_probes, (samples, _) in zip(probes, splits, strict=True):
                impostors = (
                    other_probes[0]
                    for other_samples, other_probes in splits
                    if other_samples is not samples
                )
                forged = compare_probes(ReferenceSet.from_samples(samples), impostors)
                random_probes.append(writer_probes._replace(forged=forged))
            for mode in ComparisonMode:
                if protocol is EvaluationProtocol.KIOSK or mode is ComparisonMode.SAME_DEVICE:
                    rates = format_rates(probes, corpus.rules, mode)
                    random_eer = format_rates(random_probes, corpus.rules, mode)[0].split()[0]
                    yield [name, f"`{protocol}`", f"`{mode}`", *rates, random_eer]


def measure_generalisation(corpus: HeldOutCorpus) -> Iterator[list[str]]:
    """Yield the error rates of a rule from the other corpus, and those of the reserved writers."""
    reserved_rules = corpus.fit_rule_without(
        name for name in corpus.rules if name.partition("/")[2] in _RESERVED_WRITERS
    )
    for name, writers in corpus.writers_by_corpus.items():
        probes = compare_writers(writers)
        cases = {
            "All, fitted on the other corpus": corpus.fit_rule_without(w.name for w in writers),
            "Reserved, fitted on the rest": reserved_rules,
        }
        for case, rules in cases.items():
            no_pressure = format_rates(probes, rules, ComparisonMode.SAME_DEVICE_NO_PRESSURE)
            yield [name, case, *format_rates(probes, rules), no_pressure[0]]


def measure_security_levels(corpus: HeldOutCorpus) -> Iterator[list[str]]:
    """Yield the figures that a calibration stores for each security level."""

    def format_rate(rate, interval, corpus_range) -> list[str]:
        interval, corpus_range = (
            f"{100 * a:.1f} to {100 * b:.1f}" for a, b in (interval, corpus_range)
        )
        return [f"{rate:.1%} ({interval})", corpus_range]

    rules = list(corpus.rules.values())
    fusion = measure_rule(rules[0], corpus.comparisons, rules).fusions[ComparisonMode.SAME_DEVICE]
    for level, r in fusion.error_rates.items():
        yield [
            level,
            *format_rate(r.false_accept_rate, r.false_accept_interval, r.false_accept_range),
            f"{r.visit_false_accept_rate:.1%}",
            *format_rate(r.false_reject_rate, r.false_reject_interval, r.false_reject_range),
        ]


def measure_artefacts(corpus: HeldOutCorpus) -> Iterator[list[str]]:
    """Yield the error rates of each corpus with each capture artefact."""
    for name, (transform, probes_only) in _ARTEFACTS.items():
        row = [name]
        for writers in corpus.writers_by_corpus.values():
            probes = compare_writers(writers, transform=transform, probes_only=probes_only)
            row += [cell.split()[0] for cell in format_rates(probes, corpus.rules)]
        yield row


def measure_tablet_changes(corpus: HeldOutCorpus) -> Iterator[list[str]]:
    """Yield the error rates of the first corpus as other tablets would have captured it."""
    writers = next(iter(corpus.writers_by_corpus.values()))
    for name, transform in _TABLET_TRANSFORMS.items():
        probes = compare_writers(writers, transform=transform, probes_only=True)
        yield [name, *format_rates(probes, corpus.rules, ComparisonMode.UNKNOWN_DEVICE)]

    def get_fold(writer: Writer) -> int:
        return id(corpus.rules[writer.name])

    cases = {
        "All signatures three times slower, at 200 Hz": compare_writers(
            writers,
            transform=lambda s: distortions.change_sampling_rate(
                distortions.scale_duration(s, 3), 200
            ),
        ),
        "Four writers joined into 15 s, late pen-up in half, 300 pixels": compare_writers(
            (
                join_writers(list(fold))
                for _, fold in groupby(sorted(writers, key=get_fold), get_fold)
            ),
            transform=lambda s: distortions.round_positions(distortions.delay_pen_up_at_random(s)),
        ),
    }
    for name, probes in cases.items():
        yield [name, *format_rates(probes, corpus.rules, ComparisonMode.SAME_DEVICE_NO_PRESSURE)]


def join_writers(writers: Sequence[Writer]) -> Writer:
    """Return a writer, named after the first, who writes the signatures of `writers` in a row."""
    factor = _LONG_DURATION_S / sum(writer.genuine[0].signature.duration for writer in writers)

    def join_signatures(*parts: Signature) -> Signature:
        columns, (x, t, stroke) = [], (0, 0, 0)
        for part in parts:
            x, t, stroke = part.x - part.x.min() + x, part.t - part.t[0] + t, part.stroke + stroke
            columns.append((x, part.y - part.y.mean(), t * factor, stroke))
            x, t, stroke = x.max(), t[-1] + 0.15, stroke[-1] + 1
        return assign_common_device(Signature(*map(np.concatenate, zip(*columns, strict=True))))

    return Writer.from_signatures(
        writers[0].name,
        map(join_signatures, *(get_signatures(writer.genuine) for writer in writers), strict=True),
        map(join_signatures, *(get_signatures(writer.forged) for writer in writers), strict=True),
    )


def measure_ablations(corpus: HeldOutCorpus) -> Iterator[list[str]]:
    """Yield the EER of each corpus with each group of features removed."""
    exclusions = {"The DTW distance alone": FEATURE_SPECS.keys() - {FeatureName.DTW_DISTANCE}}
    for cause in RejectionCause:
        if names := [name for name, spec in FEATURE_SPECS.items() if spec.cause is cause]:
            exclusions[f"Without the {cause} features"] = names
    probes_by_corpus = list(map(compare_writers, corpus.writers_by_corpus.values()))
    for case, names in exclusions.items():
        rules = corpus.fit_fold_rules(names)
        yield [case, *(format_rates(probes, rules)[0] for probes in probes_by_corpus)]


def main(directories: Sequence[Path]) -> None:
    """Print every table for the corpora in `directories`."""
    with WorkerPool() as pool:
        corpus = HeldOutCorpus(merge_corpora([read_corpus(d, pool) for d in directories]), pool)
        names, (_, accepted, rejected) = list(corpus.writers_by_corpus), RATE_HEADERS
        headers = {
            measure_protocols: ["Corpus", "Protocol", "Mode", *RATE_HEADERS, "Random EER"],
            measure_generalisation: ["Corpus", "Writers", *RATE_HEADERS, "EER without pressure"],
            measure_security_levels: ["Level", accepted, "Range", "Visit", rejected, "Range"],
            measure_artefacts: [
                "Artefact",
                *(f"{name}: {rate}" for name in names for rate in ("EER", "accepted", "rejected")),
            ],
            measure_mixed_enrolments: ["Samples", "Fails", "Excludes a sample", "Others accepted"],
            measure_replay_detection: ["Case", "Detected", "Residual over threshold"],
            measure_adaptation: ["Corpus", "Added", *RATE_HEADERS, "Own refused", "Others refused"],
            measure_tablet_changes: ["Change", *RATE_HEADERS],
            measure_ablations: ["Features", *names],
        }
        for measure, header in headers.items():
            title = measure.__name__.removeprefix("measure_").replace("_", " ").capitalize()
            print_table(title, header, measure(corpus))


if __name__ == "__main__":
    main([Path(argument) for argument in sys.argv[1:]])
