"""The application's icon as a bitmap, which PyInstaller converts for Windows and macOS."""

from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QImage, QPainter
from PySide6.QtSvg import QSvgRenderer

_SIDE_PX = 1024  # the largest that macOS shows


def render_icon(svg: Path, png: Path) -> Path:
    """Render the file `svg` to the file `png`, and return `png`."""
    image = QImage(_SIDE_PX, _SIDE_PX, QImage.Format.Format_ARGB32)
    image.fill(Qt.GlobalColor.transparent)
    with QPainter(image) as painter:
        QSvgRenderer(str(svg)).render(painter)
    image.save(str(png))
    return png
