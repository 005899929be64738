import re
from pathlib import Path

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

import signenrol.ui
from signenrol.ui.common.buttons import Button
from signenrol.ui.common.labels import ElidedLabel, Label
from signenrol.ui.common.panels import Card
from signenrol.ui.common.theme import (
    DARK_COLOURS,
    LIGHT_COLOURS,
    RESOURCE_DIRECTORY,
    Severity,
    get_theme,
)
from tests.ui.helpers import wait_until, wait_until_idle


def compute_contrast_ratio(first, second):
    """Return the WCAG 2 contrast ratio of two colours."""

    def compute_luminance(colour):
        channels = QColor(colour).getRgbF()[:3]
        linear = [
            channel / 12.92 if channel <= 0.04045 else ((channel + 0.055) / 1.055) ** 2.4
            for channel in channels
        ]
        return 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2]

    darker, lighter = sorted(map(compute_luminance, (first, second)))
    return (lighter + 0.05) / (darker + 0.05)


def test_contrast_ranges_from_one_to_twenty_one():
    assert compute_contrast_ratio("#000000", "#ffffff") == pytest.approx(21)
    assert compute_contrast_ratio("#767676", "#ffffff") == pytest.approx(4.54, abs=0.01)


@pytest.mark.parametrize("colours", [LIGHT_COLOURS, DARK_COLOURS], ids=["light", "dark"])
def test_text_and_controls_meet_wcag_aa(colours):
    backgrounds = (colours.window, colours.surface, colours.sunken)
    text = [
        (foreground, background)
        for foreground in (colours.text, *map(colours.get_foreground, Severity))
        for background in backgrounds
    ]
    text += [
        (foreground, colours.get_background(severity))
        for severity in Severity
        for foreground in (colours.text, colours.get_foreground(severity))
    ]
    text += [
        (foreground, background)
        for foreground in (colours.sidebar_text, colours.sidebar_muted)
        for background in (colours.sidebar, colours.sidebar_raised)
    ]
    text += [
        (colours.on_accent, colours.accent),
        (colours.on_accent, colours.accent_hover),
        (colours.ink, colours.paper),
    ]
    assert [pair for pair in text if compute_contrast_ratio(*pair) < 4.5] == []
    shapes = [
        (line, background)
        for line in (colours.outline, colours.accent, *colours.series)
        for background in backgrounds[:2]
    ]
    assert [pair for pair in shapes if compute_contrast_ratio(*pair) < 3] == []


def test_the_colours_follow_the_system_while_running(show_widget):
    card = show_widget(Card())
    hints = QApplication.styleHints()
    try:
        hints.colorSchemeChanged.emit(Qt.ColorScheme.Dark)
        wait_until_idle()
        assert get_theme().colours is DARK_COLOURS
        assert card.grab().toImage().pixelColor(100, 100).name() == DARK_COLOURS.surface
    finally:
        hints.colorSchemeChanged.emit(Qt.ColorScheme.Light)
    assert card.grab().toImage().pixelColor(100, 100).name() == LIGHT_COLOURS.surface


def test_a_button_shows_its_focus_only_during_keyboard_navigation(show_widget):
    button = Button("Done", kind="primary")
    card = show_widget(Card(button))
    card.activateWindow()
    wait_until(button.hasFocus)
    images = []
    for send_event, button_or_key in (
        (QTest.mouseClick, Qt.MouseButton.LeftButton),
        (QTest.keyClick, Qt.Key.Key_A),
        (QTest.keyClick, Qt.Key.Key_Tab),
        (QTest.mouseClick, Qt.MouseButton.LeftButton),
    ):
        send_event(card.windowHandle(), button_or_key)
        images.append(button.grab().toImage())
    assert [image != images[0] for image in images] == [False, False, True, False]


def test_markup_in_a_name_is_rendered_as_plain_text():
    assert Label("<b></b>x", wrap=False).sizeHint().width() > 3 * Label("x").sizeHint().width()


def test_a_long_name_does_not_widen_the_window():
    assert ElidedLabel("Test signer " * 30).minimumSizeHint().width() == 0


def test_every_icon_can_be_drawn():
    icons = sorted((RESOURCE_DIRECTORY / "icons").glob("*.svg"))
    assert icons
    assert [path.name for path in icons if not QSvgRenderer(str(path)).isValid()] == []


def test_no_page_uses_a_widget_that_guesses_rich_text_or_blocks():
    forbidden_pattern = re.compile(
        r"\bQLabel\(|\bQMessageBox\b|\bQInputDialog\b|\.addRow\(\s*(self\.tr|\")"
    )
    sources = set(Path(signenrol.ui.__file__).parent.rglob("*.py"))
    assert [
        path.name for path in sources if forbidden_pattern.search(path.read_text(encoding="utf-8"))
    ] == []
