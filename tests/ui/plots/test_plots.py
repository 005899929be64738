from types import SimpleNamespace

import numpy as np
import pytest
from PySide6.QtCore import QPointF, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from signenrol.ui.common.theme import DARK_COLOURS, LIGHT_COLOURS, get_theme
from signenrol.ui.plots.alignment import find_differing_segments, find_numbered_segments
from signenrol.ui.plots.plot import Plot


class ExamplePlot(Plot):
    def draw_items(self):
        self.dots = self.add_points([1, 5], [1, 5], self.colours.info, name="<b>two</b>")
        self.note = self.add_text(3, 3, "{value} <i>")


@pytest.fixture
def plot(show_widget):
    plot = show_widget(ExamplePlot("Dots", "Time (s)", "Speed (<mm>/s)"))
    plot.redraw_items()
    plot.item.setRange(xRange=(0, 6), yRange=(0, 6))
    return plot


def test_right_click_opens_no_menu(plot):
    QTest.mouseClick(plot.view.viewport(), Qt.MouseButton.RightButton)
    assert QApplication.activePopupWidget() is None
    assert plot.item.vb.menu is None


def test_labels_are_plain_text(plot):
    assert plot.item.getAxis("left").label.toPlainText().strip() == "Speed (<mm>/s)"
    assert plot.legend.items[0][1].item.toPlainText() == "<b>two</b>"
    assert plot.note.textItem.toPlainText() == "{value} <i>"


def test_a_click_finds_the_point_under_it(plot, qtbot):
    position = plot.view.mapFromScene(plot.item.vb.mapViewToScene(QPointF(5, 5)))
    with qtbot.waitSignal(plot.clicked) as clicked:
        QTest.mouseClick(plot.view.viewport(), Qt.MouseButton.LeftButton, pos=position)
    assert plot.find_nearest_point([1, 5], [1, 5], clicked.args[0]) == 1
    assert plot.find_nearest_point([1, 5], [1, 5], QPointF(3, 3)) is None


def test_mouse_moves_are_reported_in_data_coordinates(plot, qtbot):
    position = plot.view.mapFromScene(plot.item.vb.mapViewToScene(QPointF(2, 4)))
    with qtbot.waitSignal(plot.mouse_moved) as moved:
        QTest.mouseMove(plot.view.viewport(), position)
    assert moved.args[0].toTuple() == pytest.approx((2, 4), abs=0.05)


def test_a_plot_follows_the_theme(plot):
    assert plot.dots.opts["brush"].color().name() == LIGHT_COLOURS.info
    get_theme().set_colour_scheme(Qt.ColorScheme.Dark)
    colours = plot.dots.opts["brush"].color().name(), plot.view.backgroundBrush().color().name()
    get_theme().set_colour_scheme(Qt.ColorScheme.Light)
    assert colours == (DARK_COLOURS.info, DARK_COLOURS.surface)


def test_axes_apply_no_si_prefix(plot):
    plot.item.setXRange(0, 0.5)
    plot.set_labels("Share", "Speed")
    assert plot.item.getAxis("bottom").autoSIPrefixScale == 1


def test_segments_are_ranked_by_difference_and_numbered_in_writing_order():
    differences = np.array([2, 2, 0, 9, 0, 0, 1, 1, 1.0])
    alignment = SimpleNamespace(differences=differences, mismatch_mask=differences > 0)
    assert find_differing_segments(alignment) == [slice(3, 4), slice(0, 2), slice(6, 9)]
    assert find_numbered_segments(alignment) == [slice(0, 2), slice(3, 4), slice(6, 9)]
