"""A long signature is drawn as polylines, which keeps each page quick to compress."""

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QImage, QPainter

from signenrol.synthetic.signer import SyntheticSigner
from signenrol.ui.pdf.document import PdfDocument
from signenrol.ui.pdf.figures import add_gallery
from signenrol.ui.plots.strokes import StrokeLayer, StrokePaths, StrokePoints, ViewTransform

SIZE_PX = 400


def render_ink_mask(paint):
    """Return whether `paint(painter)` darkens each pixel of a white image."""
    image = QImage(SIZE_PX, SIZE_PX, QImage.Format.Format_Grayscale8)
    image.fill(255)
    with QPainter(image) as painter:
        paint(painter)
    return np.frombuffer(image.constBits(), np.uint8).reshape(SIZE_PX, SIZE_PX) < 128


def test_polylines_cover_the_curves_and_keep_dots_and_pen_lifts():
    angle = np.linspace(0, 2 * np.pi, 500)
    points = np.vstack([np.column_stack([np.cos(angle), np.sin(angle)]), [(0, 0)]])
    drawing = StrokePoints(points, np.r_[np.zeros(500, int), 1], None)
    transform = ViewTransform.fit_drawings([drawing], QRectF(10, 10, 380, 380))
    paths = StrokePaths(StrokeLayer(drawing, ["black"], 8), transform)
    curves, polylines = render_ink_mask(paths.paint_curves), render_ink_mask(paths.paint_polylines)
    assert (curves ^ polylines).sum() < 0.05 * curves.sum()
    assert polylines[200, 200]
    assert not polylines[200, 300]


def test_a_page_of_long_signatures_stays_small():
    signature = SyntheticSigner(1, duration_s=60).generate_genuine(0)
    document = PdfDocument("Test")
    add_gallery(document, [("Sample", signature)] * 10, 4, 78)
    assert len(document.render_pdf(lambda *_: "")) < 40_000
