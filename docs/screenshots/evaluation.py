"""The screenshot of the evaluation guide."""

from docs.screenshots.recorder import ScreenshotRecorder
from signenrol.ui.common.context import PageId


def take_screenshots(recorder: ScreenshotRecorder) -> None:
    """Save the Calibration page."""
    recorder.open_page(PageId.CALIBRATION)
    recorder.save_screenshot("calibration")
