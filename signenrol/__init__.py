"""Enrol and verify handwritten signatures.

The public names load on first use, so that importing the package costs nothing.
"""

from signenrol import import_time  # noqa: F401  (must run before any other module is loaded)
lazy from signenrol.errors import InconsistentSamplesError, SignenrolError
lazy from signenrol.formats.reading import read
lazy from signenrol.signature.model import Signature
lazy from signenrol.verifier.template import enrol
lazy from signenrol.verifier.verification import verify

__all__ = ["InconsistentSamplesError", "Signature", "SignenrolError", "enrol", "read", "verify"]


def __dir__() -> list[str]:
    return __all__
