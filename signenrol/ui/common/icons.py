"""The bundled SVG icons, rendered in theme colours."""

from functools import cache

from PySide6.QtCore import QRectF, QSize, Qt
from PySide6.QtGui import QColor, QIcon, QPainter, QPaintEvent, QPixmap
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import QWidget

from signenrol.ui.common.theme import LIGHT_COLOURS, RESOURCE_DIRECTORY, Severity, get_theme

ICON_SIZE_PX = 20
SEVERITY_ICONS = {
    Severity.NEUTRAL: "info",
    Severity.INFO: "info",
    Severity.SUCCESS: "good",
    Severity.WARNING: "warning",
    Severity.ERROR: "bad",
}
_PIXEL_RATIOS = (1, 2)  # the device pixel ratios for which pixmaps are rendered
_DISABLED_COLOUR = LIGHT_COLOURS.outline  # legible in both themes


def paint_icon(painter: QPainter, name: str, colour: str, bounds: QRectF) -> None:
    """Paint the icon `name` in `colour` into `bounds`."""
    _get_renderer(name, colour).render(painter, bounds)


@cache
def get_icon(name: str, colour: str, gap_px: int = 0) -> QIcon:
    """Return the icon `name` in `colour`, with `gap_px` of padding on its right."""
    icon = QIcon()
    for mode, mode_colour in ((QIcon.Mode.Normal, colour), (QIcon.Mode.Disabled, _DISABLED_COLOUR)):
        for pixel_ratio in _PIXEL_RATIOS:
            pixmap = QPixmap(QSize(ICON_SIZE_PX + gap_px, ICON_SIZE_PX) * pixel_ratio)
            pixmap.fill(Qt.GlobalColor.transparent)
            with QPainter(pixmap) as painter:
                paint_icon(
                    painter,
                    name,
                    mode_colour,
                    QRectF(0, 0, ICON_SIZE_PX * pixel_ratio, ICON_SIZE_PX * pixel_ratio),
                )
            icon.addPixmap(pixmap, mode)
    return icon


class IconView(QWidget):
    """An icon in the colour of `severity`, on a circular background if `circled` is true."""

    def __init__(
        self,
        name: str,
        severity: Severity = Severity.NEUTRAL,
        size: int = ICON_SIZE_PX,
        *,
        circled: bool = False,
    ) -> None:
        super().__init__()
        self._name, self._severity, self._is_circled = name, severity, circled
        self.setFixedSize(size, size)

    def set_icon(self, name: str, severity: Severity) -> None:
        """Show the icon `name` in the colour of `severity`."""
        self._name, self._severity = name, severity
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        colours, bounds = get_theme().colours, QRectF(self.rect())
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            if self._is_circled:
                painter.setPen(Qt.PenStyle.NoPen)
                painter.setBrush(QColor(colours.get_background(self._severity)))
                painter.drawEllipse(bounds)
                inset = bounds.width() / 4
                bounds.adjust(inset, inset, -inset, -inset)
            paint_icon(painter, self._name, colours.get_foreground(self._severity), bounds)


@cache
def _get_renderer(name: str, colour: str) -> QSvgRenderer:
    svg = (RESOURCE_DIRECTORY / "icons" / f"{name}.svg").read_bytes()
    return QSvgRenderer(svg.replace(b"currentColor", colour.encode()))
