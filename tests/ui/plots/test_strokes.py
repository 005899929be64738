import numpy as np
import pytest
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QImage, QPainter

from signenrol.signature.model import Signature
from signenrol.ui.plots.ink_view import InkView
from signenrol.ui.plots.strokes import StrokeLayer, StrokePaths, StrokePoints, ViewTransform
from tests.ui.helpers import wait_until

IDENTITY = ViewTransform(1.0, 0.0, 0.0)


def make_drawing(x, y, stroke, pressure=None):
    return StrokePoints.from_signature(Signature(x, y, None, stroke, pressure))


def render_mask(layer, stop=None):
    """Return which pixels of a 100 x 100 image have ink, indexed [y, x]."""
    image = QImage(100, 100, QImage.Format.Format_Grayscale8)
    image.fill(Qt.GlobalColor.white)
    with QPainter(image) as painter:
        StrokePaths(layer, IDENTITY).paint_curves(painter, stop=stop)
    return np.array(image.constBits()).reshape(100, 100) < 128


def test_transform_centres_a_drawing_and_keeps_its_aspect_ratio():
    drawing = make_drawing([10, 30], [5, 10], [0, 0])
    positions = ViewTransform.fit_drawings([drawing], QRectF(0, 0, 200, 200)).map_points(
        drawing.points
    )
    assert positions == pytest.approx(np.array([[0, 75], [200, 125]]))


def test_single_point_is_centred():
    drawing = make_drawing([1e9], [-3], [0])
    assert ViewTransform.fit_drawings([drawing], QRectF(0, 0, 80, 40)).map_points(
        drawing.points
    ).tolist() == [[40, 20]]


def test_zoom_keeps_its_anchor_fixed():
    zoomed = ViewTransform(2.0, 10.0, 0.0).zoom_at(3, QPointF(30, 20))
    assert zoomed.map_points(np.array([[10, 10], [11, 10]])).tolist() == [[30, 20], [36, 20]]


def test_dots_are_painted_but_pen_lifts_and_hovering_are_not():
    drawing = make_drawing([10, 30, 45, 60, 80, 90], [50, 50, 50, 50, 50, 20], [0, 0, -1, 1, 1, 2])
    pixels = render_mask(StrokeLayer(drawing, ["black"], 4, fixed_width=True))
    assert pixels[50, 10:30].all()
    assert not pixels[:, 35:55].any()
    assert pixels[50, 60:80].all()
    assert pixels[20, 90]
    assert not pixels[25:45].any()


def test_ink_reaches_a_sharp_turn_and_does_not_overshoot_it():
    pixels = render_mask(
        StrokeLayer(
            make_drawing([10, 80, 77], [50, 50, 50], [0, 0, 0]), ["black"], 2, fixed_width=True
        )
    )
    assert np.flatnonzero(pixels.any(axis=0))[-1] in (79, 80, 81)


def test_pressure_widens_the_line():
    drawing = make_drawing([10, 90, 10, 90], [20, 20, 70, 70], [0, 0, 1, 1], [0.1, 0.1, 1, 1])
    pixels = render_mask(StrokeLayer(drawing, ["black"], 8, fixed_width=True))[:, 50]
    assert pixels[50:].sum() > 2 * pixels[:50].sum() > 0


def test_painting_stops_at_the_given_curve():
    layer = StrokeLayer(
        make_drawing(np.arange(0, 100, 10), [50] * 10, [0] * 10), ["black"], 2, fixed_width=True
    )
    pixels = render_mask(layer, stop=StrokePaths(layer, IDENTITY).count_curves(5))
    assert pixels[50, :40].all()
    assert not pixels[50, 43:].any()


def test_long_signature_is_rendered_over_several_frames(show_widget):
    view = show_widget(InkView("Ink"))
    t = np.linspace(0, 1, 50_000)
    view.show_drawing(make_drawing(t * 2, np.sin(t * 400), np.zeros(len(t))))

    def has_ink_at_right_end():
        image = view.grab().toImage()
        return len({image.pixel(view.width() * 4 // 5, y) for y in range(view.height())}) > 1

    wait_until(has_ink_at_right_end)
