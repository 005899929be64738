"""Converts exceptions to user messages, and logs unexpected ones without personal data."""

import logging
import traceback
from pathlib import Path

from PySide6.QtCore import QCoreApplication

from signenrol.errors import SignenrolError

logger = logging.getLogger("signenrol")


def get_error_message(error: BaseException) -> str:
    """Return the message to show for `error`, and log it if it is not a SignenrolError."""
    if isinstance(error, SignenrolError):
        return str(error)
    logger.error("Unexpected %s", _format_redacted_traceback(error))
    return QCoreApplication.translate(
        "ErrorMessages",
        "Something unexpected went wrong, and the last step may not have been completed. "
        "Everything saved earlier is safe. Please try again.",
    )


def _format_redacted_traceback(error: BaseException) -> str:
    """Return the type and stack of `error`, without its message, which may hold personal data."""
    lines = [type(error).__qualname__]
    for frame, line_number in traceback.walk_tb(error.__traceback__):
        path = "/".join(Path(frame.f_code.co_filename).parts[-3:])
        lines.append(f"  {path}:{line_number} in {frame.f_code.co_name}")
    return "\n".join(lines)
