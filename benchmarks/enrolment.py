"""Enrolment against stock hmmlearn, over lengths, and at the size limit.

python -m benchmarks.enrolment
"""

import logging
import multiprocessing
import resource
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial

import numpy as np
from hmmlearn.hmm import GMMHMM
from threadpoolctl import threadpool_limits

from benchmarks.timing import format_duration, print_table, time_call, time_interleaved
from signenrol.quality.assessment import compute_measures
from signenrol.quality.entropy import GAUSSIANS_PER_STATE, compute_state_count
from signenrol.signature.model import MAX_DURATION_S, MAX_POINT_COUNT, Signature
from signenrol.signature.preprocessing import resample_signature
from signenrol.synthetic.signer import SyntheticSigner
from signenrol.verifier.template import enrol
from signenrol.verifier.warm_up import warm_up_kernels

_LENGTHS_S = {"Short": 1.0, "Usual": 2.3, "Long": 15.0}
_ITERATION_COUNT = 15


def create_baseline_job(samples: list[Signature]) -> Callable[[], object]:
    """Return a job that only fits hmmlearn's GMMHMM, with the same topology, to `samples`."""
    resampled = [resample_signature(sample).normalise() for sample in samples]
    points = np.vstack([np.column_stack([sample.x, sample.y]) for sample in resampled])
    state_count = compute_state_count(resampled)
    transitions = np.eye(state_count) + np.eye(state_count, k=1)

    def fit_model() -> None:
        model = GMMHMM(
            state_count,
            GAUSSIANS_PER_STATE,
            n_iter=_ITERATION_COUNT,
            tol=-np.inf,
            init_params="mcw",
            random_state=0,
        )
        model.startprob_ = np.eye(state_count)[0]
        model.transmat_ = transitions / transitions.sum(1, keepdims=True)
        with warnings.catch_warnings(action="ignore"):  # it often ends in NaN
            model.fit(points, [len(sample) for sample in resampled])

    return fit_model


def compare_with_hmmlearn() -> Iterator[tuple[object, ...]]:
    """Yield the times of quality measurement, enrolment and the baseline, by signature length."""
    for name, length_s in _LENGTHS_S.items():
        samples = SyntheticSigner(1, duration_s=length_s).generate_samples()
        jobs = partial(compute_measures, samples), partial(enrol, samples)
        baseline_job = create_baseline_job(samples)
        if name == "Long":  # one stock fit takes about a minute
            quality_s, enrolment_s, baseline_s = *time_interleaved(*jobs), time_call(baseline_job)
        else:
            quality_s, enrolment_s, baseline_s = time_interleaved(*jobs, baseline_job)
        times = map(format_duration, (quality_s, enrolment_s, baseline_s))
        yield f"{name}, {length_s:g} s", *times, f"{baseline_s / enrolment_s:.0f}x"


def measure_length_scaling() -> Iterator[tuple[object, ...]]:
    """Yield how enrolment time grows when signatures are ten times as long."""
    for length_s in (1.5, 15.0):
        pair = [
            SyntheticSigner(1, duration_s=s).generate_samples() for s in (length_s, 10 * length_s)
        ]
        short, long = time_interleaved(*(partial(enrol, samples) for samples in pair))
        yield (
            f"{length_s:g} s to {10 * length_s:g} s",
            *map(format_duration, (short, long)),
            f"{long / short:.0f}x",
        )


def generate_handwriting(index: int) -> Signature:
    """Return synthetic signature number `index`, at the limits of duration and point count."""
    rate_hz = MAX_POINT_COUNT / MAX_DURATION_S
    return SyntheticSigner(1, duration_s=MAX_DURATION_S, rate_hz=rate_hz).generate_genuine(index)


def generate_noise(index: int, stroke_count: int = 1) -> Signature:
    """Return uniform noise at the size limit, in which each segment crosses many others.

    The samples differ only slightly with `index`, so that they pass as one signature.
    """
    shape = (3, MAX_POINT_COUNT)
    common, own = (np.random.default_rng(seed).random(shape) for seed in (0, 1 + index))
    x, y, pressure = 0.999 * common + 0.001 * own
    stroke = np.arange(MAX_POINT_COUNT) * stroke_count // MAX_POINT_COUNT
    return Signature(x, y, np.linspace(0, MAX_DURATION_S, MAX_POINT_COUNT), stroke, pressure)


def measure_enrolment(generate: Callable[[int], Signature]) -> tuple[str, str]:
    """Return the time to enrol ten signatures from `generate`, and the process's peak memory."""
    warm_up_kernels()
    samples = [generate(index) for index in range(10)]
    elapsed_s = time_call(partial(enrol, samples))
    peak_kib = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return format_duration(elapsed_s), f"{peak_kib / 1024:.0f} MB"


def measure_size_limit() -> Iterator[tuple[object, ...]]:
    """Yield the enrolment time and peak memory of each maximum-size input, in a new process."""
    generators = {
        "Handwriting": generate_handwriting,
        "Noise": generate_noise,
        "Noise in 100,000 strokes": partial(generate_noise, stroke_count=MAX_POINT_COUNT // 2),
    }
    for name, generate in generators.items():
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as executor:
            yield name, *executor.submit(measure_enrolment, generate).result()


def main() -> None:
    logging.getLogger("hmmlearn").setLevel(logging.ERROR)
    # First, because a child process inherits its parent's peak memory.
    print_table(
        "Ten signatures at the limit", ["Input", "enrol()", "Peak memory"], measure_size_limit()
    )
    with threadpool_limits(1):
        header = ["Signatures", "Quality alone", "enrol()", "Stock GMMHMM", "Faster by"]
        print_table("Enrolling ten signatures", header, compare_with_hmmlearn())
        header = ["Signatures", "Shorter", "Longer", "Growth (100x is quadratic)"]
        print_table("Enrolling at ten times the length", header, measure_length_scaling())


if __name__ == "__main__":
    main()
