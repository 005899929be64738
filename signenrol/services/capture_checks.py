"""The checks that a capture must pass to count as an enrolment sample or a probe."""

from signenrol.domain.enums import CaptureSource
from signenrol.domain.errors import CaptureRejectedError, CaptureRejection
from signenrol.services.permissions import internal_step
from signenrol.services.session import Session
from signenrol.signature.acquisition import detect_acquisition_failure
from signenrol.signature.model import Signature


@internal_step
def require_live_source(session: Session, source: CaptureSource) -> None:
    """Raise `CaptureRejectedError` unless `source` is a pen or, in the demo, a pointer."""
    if not (source is CaptureSource.PEN or (source is CaptureSource.POINTER and session.is_demo)):
        raise CaptureRejectedError(CaptureRejection.NOT_A_PEN)


def require_usable_signature(signature: Signature) -> None:
    """Raise `CaptureRejectedError` if `signature` has an acquisition failure."""
    if failure := detect_acquisition_failure(signature):
        raise CaptureRejectedError(failure)
