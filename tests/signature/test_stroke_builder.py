import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from signenrol.errors import UnusableSignatureError
from signenrol.signature.diagnostics import compute_pen_diagnostics
from signenrol.signature.model import MAX_POINT_COUNT, SigningArea
from signenrol.signature.stroke_builder import (
    PenEvent,
    PressedButton,
    StrokeBuilder,
    StrokeTransition,
)

AREA = SigningArea(0, 0, 800, 320)


def feed_events(events):
    builder = StrokeBuilder(AREA)
    for event in events:
        builder.add_event(event)
    return builder


def make_pen_down(x, timestamp_ms, y=100):
    return PenEvent(x, y, timestamp_ms, PressedButton.TIP, 0.5)


def make_pen_up(x, timestamp_ms):
    return PenEvent(x, 100, timestamp_ms, PressedButton.NONE)


def test_a_pen_without_a_sensor_writes_by_its_tip_switch():
    events = [
        PenEvent(10, 10, 0, PressedButton.TIP),
        PenEvent(20, 10, 5, PressedButton.TIP),
        make_pen_up(20, 10),
    ]
    assert feed_events(events).build_signature().stroke.tolist() == [0, 0, -1]


def test_stroke_that_starts_outside_the_area_is_ignored():
    assert feed_events([make_pen_down(-5, 0), make_pen_down(50, 5), make_pen_up(50, 10)]).is_empty


def test_late_timestamp_is_not_treated_as_wraparound():
    assert (
        feed_events([make_pen_down(1, 100), make_pen_down(2, 99), make_pen_down(3, 110)])
        .build_signature()
        .t[1]
        == -0.001
    )


def test_hovering_after_the_last_stroke_does_not_exceed_the_limit():
    events = [
        make_pen_down(1, 0),
        make_pen_down(2, 5),
        make_pen_up(2, 10),
        make_pen_up(3, 200_000),
        make_pen_up(4, 900_000),
    ]
    assert len(feed_events(events).build_signature()) == 3


def test_capture_past_either_limit_is_rejected_until_cleared():
    for builder in (
        feed_events([make_pen_down(1, 0), make_pen_up(1, 5), make_pen_down(2, 180_001)]),
        feed_events([make_pen_down(1, 0)] * (MAX_POINT_COUNT + 1)),
    ):
        with pytest.raises(UnusableSignatureError, match="past the limit"):
            builder.build_signature()
        builder.clear()
        assert len(builder.build_signature()) == 0


coordinates = st.floats(-100, 900) | st.sampled_from([np.inf, np.nan])
events = st.builds(
    PenEvent,
    coordinates,
    coordinates,
    st.integers(0, 1000),
    st.sampled_from(PressedButton),
    st.floats(0, 1.1),
)


@given(st.lists(events))
def test_any_events_give_strokes_numbered_in_order(sequence):
    builder = StrokeBuilder(AREA)
    transitions = [builder.add_event(event) for event in sequence]
    signature = builder.build_signature()
    strokes = signature.stroke[signature.pen_down]
    assert len(strokes) == transitions.count(StrokeTransition.STARTED) + transitions.count(
        StrokeTransition.EXTENDED
    )
    assert np.unique(strokes).tolist() == list(range(transitions.count(StrokeTransition.STARTED)))
    assert np.all(np.diff(strokes) >= 0)


def test_diagnostics_count_repeated_timestamps_and_exclude_pauses():
    first = [make_pen_down(i, timestamp_ms) for i, timestamp_ms in enumerate([0, 0, 10, 10, 20])]
    diagnostics = compute_pen_diagnostics(
        feed_events([*first, make_pen_up(4, 25), make_pen_down(9, 3000)]).build_signature()
    )
    assert (diagnostics.rate_hz, diagnostics.repeated_timestamp_fraction) == (
        pytest.approx(200),
        0.5,
    )
    assert (
        diagnostics.pressure_range,
        diagnostics.tilt_range_degrees,
        diagnostics.aspect_ratio,
    ) == (None, None, None)


@pytest.mark.parametrize(
    ("turns", "noise_amplitude", "aspect_ratio"),
    [(1, 2, pytest.approx(1.5, rel=0.01)), (0.6, 0, None), (1, 25, None)],
)
def test_only_a_closed_ellipse_gives_an_aspect_ratio(turns, noise_amplitude, aspect_ratio):
    angles = np.linspace(0, 2 * np.pi * turns, 200)
    radii = 80 + noise_amplitude * np.sin(7 * angles)
    points = zip(400 + 1.5 * radii * np.cos(angles), 160 + radii * np.sin(angles), strict=True)
    ellipse = feed_events(
        make_pen_down(x, 5 * i, y) for i, (x, y) in enumerate(points)
    ).build_signature()
    assert compute_pen_diagnostics(ellipse).aspect_ratio == aspect_ratio


@pytest.mark.parametrize("tilt", [np.nan, np.inf, -2e15])
def test_event_with_an_unrepresentable_value_is_ignored(tilt):
    events = [make_pen_down(1, 0), make_pen_down(2, 5)._replace(tilt_y=tilt), make_pen_down(3, 10)]
    assert feed_events(events).build_signature().x.tolist() == [1, 3]
