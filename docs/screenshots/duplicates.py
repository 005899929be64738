"""The screenshots of the possible duplicates, and of Compare across two signers."""

from docs.screenshots.recorder import ScreenshotRecorder
from signenrol.services.enrolment import begin_enrolment
from signenrol.ui.common.context import PageId
from tests.stores import capture_all_samples
from tests.ui.helpers import click_button


def take_screenshots(recorder: ScreenshotRecorder) -> None:
    """Enrol one synthetic signature under three names, and save the list and one pair."""
    session = recorder.window.context.session
    for number in range(3):
        enrolment = begin_enrolment(session, f"DEMO-10{number}", f"Synthetic signer 10{number}")
        capture_all_samples(enrolment, 100, capture_session=number).save()
    tab = recorder.open_page(PageId.REVIEW)
    tab.show_duplicates()
    recorder.save_screenshot("duplicates")
    click_button(tab, "Compare them")
    recorder.save_screenshot("duplicates-compare")
