import pytest

from signenrol.services.demo import DemoSession
from signenrol.ui.capture.canvas import SignatureCanvas
from signenrol.ui.common.context import PageId
from signenrol.ui.signer.display import IN_WINDOW, DisplayMode, SignerDisplay
from tests.ui.helpers import (
    click_button,
    get_active_dialog,
    get_visible_text,
    open_page,
    wait_until,
    wait_until_idle,
)
from tests.ui.operator.journeys import record_id_check


@pytest.fixture(autouse=True)
def _fast_playback(monkeypatch):
    play = SignatureCanvas.play_signature
    monkeypatch.setattr(
        SignatureCanvas,
        "play_signature",
        lambda canvas, signature, _=1: play(canvas, signature, 1e3),
    )


def test_the_demo_enrols_and_verifies_with_buttons_only(demo_session, open_window):
    def play_until(page, button, expected_text):
        click_button(page, button)
        wait_until(lambda: expected_text in get_visible_text(page))
        wait_until_idle()

    window = open_window(demo_session)
    enrolment_page = open_page(window, PageId.ENROL)
    click_button(enrolment_page, "Start")
    record_id_check("Continue")
    click_button(enrolment_page, "I agree")
    play_until(enrolment_page, "Play one signature", "Signature 1 of 10")
    play_until(enrolment_page, "Play all the rest", "Category\nMedium")
    click_button(enrolment_page, "Use another signature")
    click_button(get_active_dialog(), "Discard")
    play_until(enrolment_page, "Play all the rest", "Category\nLow")
    click_button(enrolment_page, "Enrol")
    click_button(enrolment_page, "Verify now")
    verification_page = window.workspace.current_page
    play_until(verification_page, "Play a forgery", "The signature does not match")
    click_button(verification_page, "Ask to sign")
    play_until(verification_page, "Play a genuine signature", "The signature matches")
    assert "Synthetic signer 10" in get_visible_text(verification_page)


def test_a_real_store_opened_after_the_demo_starts_in_kiosk_mode(context, session):
    context.set_session(DemoSession.from_session(session))
    assert SignerDisplay.from_context(context).mode is DisplayMode.WINDOW
    SignerDisplay.from_context(context).save_setting(IN_WINDOW)
    context.set_session(session)
    assert SignerDisplay.from_context(context).mode is DisplayMode.KIOSK
