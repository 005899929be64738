"""Compilation of all Numba kernels ahead of their first use."""

from signenrol.compiled import compiled, is_cached
from signenrol.synthetic.signer import SyntheticSigner
from signenrol.verifier.constants import MIN_ENROLMENT_SAMPLES
from signenrol.verifier.template import enrol
from signenrol.verifier.verification import verify


def warm_up_kernels() -> None:
    """Compile each kernel, or load it from the cache, by enrolling and verifying once."""
    signer = SyntheticSigner(0)
    template = enrol(signer.generate_genuine(index) for index in range(MIN_ENROLMENT_SAMPLES))
    verify(template, signer.generate_genuine(MIN_ENROLMENT_SAMPLES))
    _mark_warm_up_cached()


def is_warm_up_cached() -> bool:
    """Return whether `warm_up_kernels` would only load kernels from the cache."""
    return is_cached(_mark_warm_up_cached)


@compiled
def _mark_warm_up_cached() -> None:
    """An empty kernel, compiled last. Its cache key covers the source of all the others."""
