"""Submits a captured signature to a service in the background."""

from collections.abc import Callable

from signenrol.domain.enums import CaptureSource
from signenrol.domain.errors import CaptureRejectedError
from signenrol.signature.model import Signature
from signenrol.ui.capture.canvas import CapturedSignature
from signenrol.ui.common.tasks import BackgroundTask
from signenrol.ui.signer import phrases


def submit_capture[Result](
    task: BackgroundTask,
    capture: CapturedSignature,
    handler: Callable[[Signature, CaptureSource], Result],
    *,
    on_success: Callable[[Result], object],
    on_rejected: Callable[[str], object],
    on_error: Callable[[str], object],
) -> None:
    """Run `handler` on `capture` in `task`, and call one of the three callbacks.

    `on_success` receives the result, `on_rejected` a phrase for the signer, and `on_error` an error
    message for staff.
    """

    def run_handler() -> Result | CaptureRejectedError:
        try:
            return handler(
                capture.signature,
                CaptureSource.PEN if capture.is_from_pen else CaptureSource.POINTER,
            )
        except CaptureRejectedError as error:
            return error

    def dispatch_result(result: Result | CaptureRejectedError) -> None:
        if isinstance(result, CaptureRejectedError):
            on_rejected(phrases.ACQUISITION_FAILURES[result.reason])
        else:
            on_success(result)

    task.run(run_handler, dispatch_result, on_error)
