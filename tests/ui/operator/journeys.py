"""Enrolment and verification steps. The signer's steps use pen events."""

import time
from contextlib import contextmanager
from unittest.mock import patch

from signenrol.domain.enums import CaptureSource
from signenrol.domain.errors import StoreError
from signenrol.ui.common.context import PageId
from signenrol.ui.common.idle_timer import IdleTimer
from signenrol.ui.signer.display import DisplayMode, SignerDisplay, get_screen_setting
from tests.pen_events import SimulatedPen
from tests.stores import PASSPHRASE
from tests.ui.helpers import (
    click_button,
    find_button,
    get_active_dialog,
    open_page,
    type_into,
    wait_until_idle,
)


def set_signer_display(window, setting):
    SignerDisplay.from_context(window.context).save_setting(setting)


@contextmanager
def use_signer_screen(window):
    """Yield the signer's own window, as if the offscreen platform had a second screen for it."""
    display = SignerDisplay.from_context(window.context)
    previous_setting = display.setting
    with (
        patch.object(SignerDisplay, "mode", DisplayMode.SCREEN),
        patch.object(SignerDisplay, "_move_staff_window"),
    ):
        display.save_setting(get_screen_setting(window.screen()))
        display.screen_frame.setGeometry(2000, 0, 1280, 720)
        yield display.screen_frame
    display.save_setting(previous_setting)


def tap_button(page, text):
    SimulatedPen(find_button(page.view, text)).tap()
    wait_until_idle()


def write_signature(page, signature):
    SimulatedPen(page.view.signing_pane.canvas).write_signature(signature)


def submit_signatures(page, *signatures):
    for signature in signatures:
        write_signature(page, signature)
        SimulatedPen(page.view.signing_pane.done_button).tap()
        wait_until_idle()


def start_enrolment(window, customer_reference="T-1", name="Test signer"):
    page = submit_customer_form(window, customer_reference, name)
    record_id_check("Continue")
    return page


def submit_customer_form(window, customer_reference="T-1", name="Test signer"):
    page = open_page(window, PageId.ENROL)
    type_into(page, "Customer reference", customer_reference)
    type_into(page, "Name", name)
    click_button(page, "Start")
    return page


def consent_and_practise(page, synthetic_signer):
    SimulatedPen(page.view.consent_pane.agree_button).tap()
    submit_signatures(page, synthetic_signer.generate_genuine(99))


def skip_to_last_sample(page, synthetic_signer):
    """Add nine samples directly, without pen events, and request the tenth."""
    for sample in synthetic_signer.generate_samples(9):
        page.flow.enrolment.add_sample(sample, CaptureSource.PEN)
    page.flow.request_sample(9)


def start_verification(window, text):
    page = open_page(window, PageId.VERIFY)
    type_into(page, "Name or customer reference", text)
    click_button(page, "Verify")
    return page


def enter_passphrase(passphrase=PASSPHRASE, account=None):
    dialog = get_active_dialog()
    if account is not None:
        type_into(dialog, "Account", account)
    type_into(dialog, "Passphrase", passphrase)
    click_button(dialog, "Continue")


def record_id_check(action="Record", *, confirmed=True):
    form = get_active_dialog()
    click_button(
        form, "It confirms who they are" if confirmed else "It does not, or they have none"
    )
    click_button(form, action)


def advance_clock(monkeypatch, owner, seconds):
    """Let the idle timer of `owner` see `seconds` without input."""
    future_time = time.time() + seconds
    with monkeypatch.context() as context:
        context.setattr("signenrol.ui.common.idle_timer.wall_clock", lambda: future_time)
        owner.findChild(IdleTimer).check_timeout()
    wait_until_idle()


def fail_next_store_call(monkeypatch, session, method):
    """Make only the next call of the store's `method` raise StoreError."""
    original = getattr(session.store, method)

    def raise_store_error(*_, **__):
        monkeypatch.setattr(session.store, method, original)
        raise StoreError("The connection to the database was lost.")

    monkeypatch.setattr(session.store, method, raise_store_error)
