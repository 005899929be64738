"""DTW and `verify()` beside dtaidistance's C code, on one thread: python -m benchmarks.matching"""

from collections.abc import Iterator
from functools import partial

import numpy as np
from dtaidistance import dtw_ndim
from threadpoolctl import threadpool_limits

from benchmarks.timing import format_comparison, print_table, time_interleaved
from signenrol.matching.dtw import InterleavedReferences
from signenrol.signature.model import Signature
from signenrol.signature.preprocessing import resample_signature
from signenrol.synthetic.signer import SyntheticSigner
from signenrol.verifier.template import enrol
from signenrol.verifier.verification import verify

_LENGTHS_S = {"Short": 1.0, "Usual": 2.3, "Long": 15.0}
_SEED = 4711  # used nowhere else, so nothing was tuned to these signatures


def compute_twelve_channels(signature: Signature) -> np.ndarray:
    """Return a conventional matcher's input: four time functions and two derivatives of each."""
    resampled = resample_signature(signature).normalise()
    functions = np.column_stack([resampled.x, resampled.y, resampled.speed, resampled.pressure])
    derivative = np.gradient(functions, axis=0)
    return np.hstack([functions, derivative, np.gradient(derivative, axis=0)])


def run_baseline(query: np.ndarray, references: list[np.ndarray], cost: str) -> list[float]:
    """Return dtaidistance's DTW distance from `query` to each of `references`."""
    return [dtw_ndim.distance_fast(query, reference, inner_dist=cost) for reference in references]


def measure_matching() -> Iterator[list[str]]:
    """Yield the times of DTW and `verify()` beside the baseline, for each signature length."""
    for name, length_s in _LENGTHS_S.items():
        signer = SyntheticSigner(_SEED, duration_s=length_s)
        samples, probe = signer.generate_samples(), signer.generate_genuine(0, session=1)
        template = enrol(samples)

        query = verify(template, probe).comparison.probe.shape.astype(float)
        references = [sequence.shape.astype(float) for sequence in template.references.sequences]
        align = partial(InterleavedReferences.from_sequences(references).align_query, query)
        baseline = partial(run_baseline, query, references, "euclidean")
        np.testing.assert_allclose(align().costs, baseline(), rtol=1e-4)
        label = f"{name}, {length_s:g} s"
        yield [label, "DTW against ten", *format_comparison(*time_interleaved(align, baseline))]

        baseline_inputs = (
            compute_twelve_channels(probe),
            [compute_twelve_channels(sample) for sample in samples],
        )
        run_verify = partial(verify, template, probe)
        times = time_interleaved(
            run_verify, partial(run_baseline, *baseline_inputs, "squared euclidean")
        )
        yield [label, "`verify()`", *format_comparison(*times)]


if __name__ == "__main__":
    with threadpool_limits(1):
        print_table(
            "Matching",
            ["Signature", "Job", "signenrol", "dtaidistance", "Times faster"],
            measure_matching(),
        )
