"""The window builds the same device string and reads the same files as release f484bc3."""

import shutil

import pytest
from PySide6.QtWidgets import QWidget

from signenrol.domain.enums import CaptureSource
from signenrol.domain.records import Attempt
from signenrol.errors import SignenrolError
from signenrol.services.login import sign_in
from signenrol.services.review import load_signer_details
from signenrol.services.signers import find_signer
from signenrol.services.verification import begin_verification
from signenrol.ui.capture.canvas import SignatureCanvas
from signenrol.ui.pdf.report import write_report
from signenrol.ui.signer.display import KIOSK_MODE, DisplayMode, SignerDisplay
from tests.pen_events import SimulatedPen
from tests.released_data import (
    RELEASED_PASSPHRASE,
    RELEASED_SUPERVISOR,
    copy_released_store,
    read_released_json,
)
from tests.store import factories
from tests.store.freeze import FROZEN_DIRECTORY
from tests.ui.helpers import list_dialogs
from tests.ui.pdf.poppler import extract_text


@pytest.fixture
def released_session(tmp_path):
    location = copy_released_store(tmp_path)
    with sign_in(location, RELEASED_PASSPHRASE, RELEASED_SUPERVISOR) as session:
        yield session


def capture_pen_events(canvas, events):
    """Send `events` to `canvas` as tablet events and return the captured signature."""
    pen, was_down = SimulatedPen(canvas), False
    for x, y, timestamp_ms, pressure, *tilt in events:
        if pressure:
            (pen.move if was_down else pen.press)(x, y, pressure, t=timestamp_ms, tilt=tilt)
        else:
            (pen.release if was_down else pen.hover)(x, y, t=timestamp_ms, tilt=tilt)
        was_down = pressure > 0
    return canvas.get_capture().signature


@pytest.mark.parametrize(
    ("probe_name", "is_accepted", "score"),
    [("genuine", True, 11.5806), ("forgery", False, 97.6919)],  # of algorithm version 2
)
def test_new_capture_is_verified_in_same_device_mode(
    released_session, show_widget, probe_name, is_accepted, score
):
    window = QWidget()
    canvas = SignatureCanvas(pen_only=True)
    canvas.setParent(window)
    canvas.setGeometry(0, 0, 640, 320)
    show_widget(window)
    probe = capture_pen_events(canvas, read_released_json("probes.json")[probe_name])
    assert probe.device == "Test pen, screen 800x800@1, desktop 800x800, box 640x320"
    verification = begin_verification(released_session, find_signer(released_session, "PEN-1").id)
    attempt = verification.verify_probe(probe, CaptureSource.PEN).attempt
    assert (attempt.mode, attempt.level, attempt.accepted) == ("same-device", "strict", is_accepted)
    assert attempt.score == pytest.approx(score, abs=0.01)


def test_dispute_report_states_the_recorded_result(released_session, tmp_path):
    [history] = released_session.store.find_by_customer_reference("PEN-1")
    write_report(
        released_session, history.id, history.get_records(Attempt)[-1].id, tmp_path / "out.pdf"
    )
    text = extract_text(tmp_path / "out.pdf")
    for expected in (
        "Synthetic Ünïcödé",
        "Score 115 ",
        "The speed does not match",
        "Level Relaxed Standard Strict (in force) Threshold 55 50 45 ",
        "Synthetic corpus",
        "Test operator",
        "Test finding",
    ):
        assert expected in text


def test_a_one_sample_enrolment_is_skipped_at_start_and_refused_when_used(open_window, tmp_path):
    location = shutil.copy(FROZEN_DIRECTORY / "0001.store", tmp_path)
    session = sign_in(location, factories.PASSPHRASE, factories.SUPERVISOR_NAME)
    open_window(session)
    assert list_dialogs() == []
    with pytest.raises(SignenrolError, match="only one sample"):
        load_signer_details(session, find_signer(session, "A-2").id)


@pytest.mark.parametrize(
    ("is_demo", "setting", "display_mode"),
    [
        (False, "place=in-window", DisplayMode.WINDOW),
        (False, "place=screen:HDMI-1", DisplayMode.UNPLUGGED),
        (True, "demo-place=kiosk-mode", DisplayMode.KIOSK),
    ],
)
def test_machine_settings_select_the_signer_screen(
    request, tmp_path, monkeypatch, is_demo, setting, display_mode
):
    config_directory = tmp_path / "xdg_config_home" / "signenrol"
    config_directory.mkdir(parents=True)
    (config_directory / "machine.ini").write_text(f"[signer]\n{setting}\n")
    context = request.getfixturevalue("context")
    monkeypatch.setattr(type(context.session), "is_demo", is_demo)
    assert SignerDisplay.from_context(context).mode is display_mode


def test_kiosk_mode_keeps_its_stored_value():
    assert KIOSK_MODE == "kiosk-mode"  # an unknown value also selects kiosk mode
