"""The screenshots of the reviewer's guide."""

from PySide6.QtTest import QTest

from docs.screenshots.recorder import ScreenshotRecorder
from signenrol.ui.common.context import PageId
from signenrol.ui.review.signer_page import SignerPane
from tests.ui.helpers import click_button, find_widget
from tests.ui.review.helpers import open_pane

_PAINT_DELAY_MS = 400  # the overview and long ink arrive a few frames after the page
_PLAYBACK_FRACTION = 0.72


def take_screenshots(recorder: ScreenshotRecorder) -> None:
    """Save the signer list and the views of the signer with the most rejections."""

    def save_when_painted(name):
        QTest.qWait(_PAINT_DELAY_MS)
        recorder.save_screenshot(name)

    tab = recorder.open_page(PageId.REVIEW)
    save_when_painted("review-list")
    tab.open_signer(max(tab.list_page.signer_list.table.rows, key=lambda row: row.total_rejections))
    save_when_painted("review-samples")
    playhead = open_pane(tab, SignerPane.REPLAY).playhead
    playhead.seek_to_time(playhead.duration * _PLAYBACK_FRACTION)
    save_when_painted("review-replay")
    open_pane(tab, SignerPane.ATTEMPTS)
    save_when_painted("review-attempts")
    click_button(tab, "Replay it")
    click_button(tab, "Measures")
    save_when_painted("review-measures")
    open_pane(tab, SignerPane.ATTEMPTS)
    click_button(tab, "Show differences")
    click_button(tab, "Speed")
    step = find_widget(tab, "Step along the alignment")
    step.setValue(step.maximum() // 2)
    save_when_painted("review-compare")
