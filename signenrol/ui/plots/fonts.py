"""The font and the tick labels used inside figures."""

from PySide6.QtGui import QFont

SMALL_TEXT_PX = 12


def create_small_font(bold: bool = False) -> QFont:
    """Return the font for tick labels, legends and captions."""
    font = QFont()
    font.setPixelSize(SMALL_TEXT_PX)
    font.setBold(bold)
    return font


def format_tick(value: float) -> str:
    """Return a tick label for `value` that is short enough to clear the axis title: "2.5k"."""
    for factor, suffix in ((1e9, "G"), (1e6, "M"), (1e3, "k")):
        if abs(value) >= factor:
            return f"{value / factor:.3g}{suffix}"
    return f"{value:z.3g}"
