import numpy as np
import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QSlider

from signenrol.quality.entropy import compute_personal_entropy
from signenrol.signature.model import Signature
from signenrol.signature.preprocessing import resample_signature
from signenrol.ui.common.context import PageId
from signenrol.ui.plots.curves import TimeCurve, compute_direction_curve
from signenrol.ui.review.playback_data import ColourMode
from signenrol.ui.review.replay_pane import ReplayPane
from signenrol.ui.review.signature_items import ItemKind, SignatureItem
from signenrol.ui.review.signer_page import SignerPane
from tests.stores import get_synthetic_signer
from tests.ui.helpers import (
    click_button,
    find_button,
    find_widget,
    get_visible_text,
    open_page,
    press_key,
    wait_until,
    wait_until_idle,
)
from tests.ui.review.helpers import open_pane, select_item


def make_right_angle(**changes):
    """Return a signature of 1 s to the right at 100 units/s, then 1 s up at 300 units/s."""
    t = np.arange(201) / 100
    x, y = 100 * np.minimum(t, 1), -300 * np.maximum(t - 1, 0)
    return Signature(x, y, t + 50, np.zeros(201), t / 2).replace(**changes)


@pytest.fixture
def open_replay(show_widget):
    def open_replay(signature):
        replay = show_widget(ReplayPane())
        replay.set_items([SignatureItem(ItemKind.FILE, "key", "Test", lambda: signature)])
        wait_until_idle()
        return replay

    return open_replay


def test_slider_graphs_table_and_canvas_share_the_playhead(open_replay):
    replay = open_replay(make_right_angle())
    slider = find_widget(replay, "Position in the signature", QSlider)
    speed, angle = find_widget(replay, "Speed over time"), find_widget(replay, "Angle over time")
    slider.setValue(50)
    assert angle.cursor_line.value() == pytest.approx(0.5)
    assert "0.50 / 2.00 s" in get_visible_text(replay)
    assert "Speed 100 units/s · pressure 25% · direction 0°" in get_visible_text(replay)

    position = speed.item.vb.mapViewToScene(QPointF(1.5, 100)).toPoint()
    QTest.mouseClick(speed.view.viewport(), Qt.MouseButton.LeftButton, pos=position)
    assert slider.value() == pytest.approx(150, abs=1)

    click_button(replay, "Points")
    assert replay.point_table.selected_row == pytest.approx(150, abs=1)
    replay.point_table.selectRow(20)
    assert slider.value() == 20
    cell_texts = [replay.point_table.model().index(20, column).data() for column in range(6)]
    assert cell_texts == ["21", "50.200", "20", "0", "0.100", "1"]

    bounds = replay.canvas.bounds  # the upright stroke spans it, a sixth of its height off centre
    middle = bounds.center() + QPointF(bounds.height() / 6, 0)
    QTest.mouseClick(replay.canvas, Qt.MouseButton.LeftButton, pos=middle.toPoint())
    assert replay.point_table.selected_row == pytest.approx(150, abs=1)


def test_playback_advances_at_the_selected_rate(open_replay):
    replay = open_replay(make_right_angle())
    playhead = replay.playhead
    select_item(replay, "Replay speed", "0.25×")
    find_button(replay, "Play").click()
    assert (playhead.is_playing, playhead.seconds) == (True, 0)
    playhead.advance_time(2.0)
    assert playhead.seconds == 0.5
    playhead.advance_time(60)
    assert (playhead.is_playing, playhead.seconds) == (False, pytest.approx(2))

    find_button(replay, "Play").click()
    wait_until(lambda: playhead.seconds > 0)
    replay.hide()
    wait_until(lambda: not playhead.is_playing)


def test_ink_is_coloured_by_speed_and_by_pressure(open_replay):
    replay = open_replay(make_right_angle())
    colour_indices = replay.canvas.colouring.colour_indices
    assert colour_indices[50] == pytest.approx(8, abs=1)  # a third of the gradient
    assert colour_indices[150] == 23
    assert replay.canvas.colouring.end_label == "300+ units/s"
    select_item(replay, "Colour of the ink", "By pressure")
    assert replay.canvas.colouring.colour_indices[[0, 100, 200]].tolist() == [0, 12, 23]


def test_sample_is_coloured_by_its_entropy_hmm_states(signer, open_tab):
    tab = open_tab(signer)
    replay = open_pane(tab, SignerPane.REPLAY)
    select_item(tab, "Signature to replay", "Sample 2")
    select_item(tab, "Colour of the ink", "By HMM portion")
    states = compute_personal_entropy(get_synthetic_signer(1).generate_samples()).state_paths[1]
    assert np.bincount(replay.canvas.colouring.colour_indices) == pytest.approx(
        np.bincount(states), abs=2
    )


def test_signature_without_timestamps_can_be_inspected(open_replay):
    replay = open_replay(make_right_angle(t=None, pressure=None))
    assert "This ink has no time" in get_visible_text(replay)
    assert not find_button(replay, "Play").isEnabled()
    assert replay.canvas.colouring.mode is ColourMode.PLAIN
    find_widget(replay, "Position in the signature", QSlider).setValue(9)
    assert "Point 10" in get_visible_text(replay)
    click_button(replay, "Capture")
    assert "Duration\nNot recorded\nStrokes\n1" in get_visible_text(replay)


@pytest.mark.parametrize(
    "signature",
    [
        Signature([1], [1], [0], [0]),
        Signature([1, 1, 1], [1, 1, 1], [0, 0, 0], [0, 1, 2], [0, 0, 0]),
        Signature([0, 1, 2, 3], [0, 0, 0, 0], [9, 8, 7, 6], [-1, 0, 0, -1]),
        Signature([1, 2], [1, 2], [0, 1], [-1, -1]),
    ],
    ids=["one point", "equal timestamps", "decreasing timestamps", "only hovering"],
)
def test_degenerate_signature_is_shown_or_reported(open_replay, signature):
    replay = open_replay(signature)
    for view in ("Measures", "Strokes", "Points", "Capture", "Graphs"):
        click_button(replay, view)
    assert (replay.playhead.data is not None) == signature.pen_down.any()
    assert "unexpected" not in get_visible_text(replay)


def test_direction_is_zero_to_the_right_and_ninety_upwards():
    direction = compute_direction_curve(resample_signature(make_right_angle()))
    assert direction.values[[50, 150]] == pytest.approx([0, 90], abs=0.1)


def test_downsampling_keeps_the_extremes_of_a_curve():
    values = np.zeros(18_000)
    values[[4321, 9876]] = 7, -3
    t, downsampled = TimeCurve(np.arange(18_000) / 100, values).downsample_range(0, 180)
    assert len(t) <= 800
    assert (downsampled.max(), downsampled.min()) == (7, -3)
    assert t[downsampled.argmax()] == pytest.approx(43.21, abs=0.5)


def test_zoomed_graphs_scroll_with_the_playhead(open_replay):
    replay = open_replay(make_right_angle())
    speed, angle = find_widget(replay, "Speed over time"), find_widget(replay, "Angle over time")
    position, buttons = QPointF(speed.rect().center()), Qt.MouseButton.NoButton
    modifiers, phase = Qt.KeyboardModifier.NoModifier, Qt.ScrollPhase.NoScrollPhase
    wheel = QWheelEvent(
        position, position, QPoint(), QPoint(0, 600), buttons, modifiers, phase, False
    )
    QApplication.sendEvent(speed.view.viewport(), wheel)
    assert np.ptp(angle.time_range) == pytest.approx(2 / 1.3**5)
    assert angle.time_range[1] < 1.8
    replay.playhead.seek_to_time(1.8)
    assert angle.time_range[0] < 1.8 < angle.time_range[1]


def test_keyboard_zooms_and_resets_the_canvas(open_replay):
    canvas = open_replay(make_right_angle()).canvas
    unzoomed = canvas.grab().toImage()
    press_key(canvas, Qt.Key.Key_Plus)
    assert canvas.grab().toImage() != unzoomed
    press_key(canvas, Qt.Key.Key_0)
    assert canvas.grab().toImage() == unzoomed


def test_locking_the_window_destroys_the_replay(session, signer, open_window):
    window = open_window(session)
    tab = open_page(window, PageId.REVIEW, signer)
    open_pane(tab, SignerPane.REPLAY)
    find_button(tab, "Play").click()
    click_button(window, "Lock")
    assert not window.findChildren(ReplayPane)
    assert signer.name not in get_visible_text(window)
