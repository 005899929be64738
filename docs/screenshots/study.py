"""The screenshots of the site study."""

from PySide6.QtTest import QTest

from docs.screenshots.recorder import ScreenshotRecorder
from signenrol.ui.common.context import PageId
from tests.study import complete_first_day, complete_study, resume_visit
from tests.ui.helpers import click_button

_REPLAY_DELAY_MS = 1200


def take_screenshots(recorder: ScreenshotRecorder) -> None:
    """Save the list of synthetic volunteers, and the replay of a signature to imitate."""
    session = recorder.window.context.session
    complete_study(session, [111, 112, 113])
    complete_first_day(session, 114)
    page = recorder.open_page(PageId.CALIBRATION)
    click_button(page, "Site study")
    recorder.save_screenshot("study")
    page.study_overview.visit_started.emit(resume_visit(session, 111))
    QTest.qWait(_REPLAY_DELAY_MS)
    recorder.save_screenshot("study-model")
