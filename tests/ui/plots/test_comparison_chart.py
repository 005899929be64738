import numpy as np
import pytest
from PySide6.QtCore import QPoint, QRectF
from PySide6.QtGui import QColor, QImage, QPainter
from PySide6.QtTest import QTest

from signenrol.services.comparison import align_signatures
from signenrol.signature.model import Signature
from signenrol.ui.common.theme import LIGHT_COLOURS
from signenrol.ui.plots.alignment import get_signature_colours
from signenrol.ui.plots.comparison_chart import ChartQuantity, ComparisonChart, ComparisonChartView
from tests.ui.helpers import wait_until_idle


def make_wave(duration_s, pressure):
    t = np.linspace(0, duration_s, 201)
    phase = t / duration_s * 20
    pressures = None if pressure is None else np.full(201, pressure)
    return Signature(phase, np.sin(phase), t, np.zeros(201), pressures)


def test_both_curves_share_the_axes(qapp):
    alignment = align_signatures(make_wave(1, 0.4), make_wave(2, 0.8))
    image = QImage(452, 243, QImage.Format.Format_RGB32)  # a plot area of 400 x 200 at (52, 8.5)
    image.fill(QColor("white"))
    chart = ComparisonChart(alignment, ChartQuantity.PRESSURE, QRectF(image.rect()), LIGHT_COLOURS)
    with QPainter(image) as painter:
        chart.paint_chart(painter)
    pixels = np.frombuffer(image.constBits(), np.uint32).reshape(243, 452)
    # The axes span 2 s and 100%.
    expected_ends = [(128.5, 252), (48.5, 452)]
    for colour, expected in zip(get_signature_colours(LIGHT_COLOURS), expected_ends, strict=True):
        rows, columns = np.nonzero(pixels == QColor(colour).rgb())
        assert (rows.mean(), columns.max()) == pytest.approx(expected, abs=3)


@pytest.mark.parametrize("quantity", ChartQuantity)
def test_hovering_at_the_right_edge_selects_the_last_step(show_widget, qtbot, quantity):
    alignment = align_signatures(make_wave(2, None), make_wave(1, None))
    view = show_widget(ComparisonChartView())
    view.show_alignment(alignment)
    view.show_quantity(quantity)
    wait_until_idle()
    QTest.mouseMove(view, QPoint(1, 1))
    with qtbot.waitSignal(view.step_hovered) as hovered:
        QTest.mouseMove(view, QPoint(view.width() - 2, 20))
    assert alignment.path[hovered.args[0], 0] == alignment.path[-1, 0]
