"""Colours, font and style sheet. The theme follows the system's light or dark setting."""

from dataclasses import asdict, dataclass
from enum import StrEnum
from functools import cache
from importlib.resources import files
from pathlib import Path
from string import Template, ascii_lowercase

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtGui import QColor, QFont, QFontMetrics, QPalette
from PySide6.QtWidgets import QApplication, QWidget

FONT_FAMILIES = ["Inter", "Segoe UI", "Noto Sans", "Helvetica Neue", "Liberation Sans"]
_BODY_FONT_SIZE_PX = 15
_MAX_BOLD_ALPHABET_WIDTH_PX = 224  # up to this, every page fits a screen 1280 px wide


RESOURCE_DIRECTORY = Path(str(files("signenrol.resources")))


class Severity(StrEnum):
    """The severity of a message. Each has an icon too, so colour never carries meaning alone."""

    NEUTRAL = "neutral"
    INFO = "info"
    SUCCESS = "success"
    WARNING = "warning"
    ERROR = "error"


@dataclass(frozen=True)
class ColourScheme:
    """Colours as #rrggbb, by role. Tests check each text and background pair against WCAG AA."""

    window: str  # behind the cards
    surface: str  # cards, fields, tables, plots
    sunken: str  # hovered rows, tracks, disabled controls
    border: str  # hairlines and plot grids
    outline: str  # the border of a control
    text: str
    muted: str
    accent: str  # the background for on_accent text
    accent_hover: str
    on_accent: str
    info: str  # the accent as text or a line
    info_soft: str
    success: str
    success_soft: str
    warning: str
    warning_soft: str
    error: str
    error_soft: str
    paper: str  # the signing area
    ink: str
    sidebar: str
    sidebar_raised: str
    sidebar_text: str
    sidebar_muted: str
    series: tuple[str, ...]  # plot lines, distinguishable with colour vision deficiency

    def get_foreground(self, severity: Severity) -> str:
        """Return the colour of text, icons and lines for `severity`."""
        return self.muted if severity is Severity.NEUTRAL else str(getattr(self, severity))

    def get_background(self, severity: Severity) -> str:
        """Return the background colour for `severity`."""
        return (
            self.sunken if severity is Severity.NEUTRAL else str(getattr(self, f"{severity}_soft"))
        )


LIGHT_COLOURS = ColourScheme(
    window="#f3f5f9",
    surface="#ffffff",
    sunken="#e9edf3",
    border="#dbe1ea",
    outline="#808c9e",
    text="#142033",
    muted="#536176",
    accent="#1d54c2",
    accent_hover="#17449f",
    on_accent="#ffffff",
    info="#1d54c2",
    info_soft="#e4edfd",
    success="#136c43",
    success_soft="#e0f4e9",
    warning="#855400",
    warning_soft="#fdf1d7",
    error="#b0261e",
    error_soft="#fde8e6",
    paper="#ffffff",
    ink="#14275c",
    sidebar="#10203f",
    sidebar_raised="#243a66",
    sidebar_text="#ffffff",
    sidebar_muted="#b4c2dc",
    series=("#1d54c2", "#c75b00", "#0b8577", "#a23e9c", "#6b7687", "#8a7400"),
)

DARK_COLOURS = ColourScheme(
    window="#10151e",
    surface="#1a212d",
    sunken="#262f3e",
    border="#303a4b",
    outline="#6f7c91",
    text="#e9eef6",
    muted="#a3b0c4",
    accent="#3569d8",
    accent_hover="#2c5bc0",
    on_accent="#ffffff",
    info="#8fb4ff",
    info_soft="#1d2f52",
    success="#6fd6a0",
    success_soft="#15352a",
    warning="#f2c25e",
    warning_soft="#3a2f14",
    error="#ff9c93",
    error_soft="#44201f",
    paper="#1e2634",
    ink="#dbe6ff",
    sidebar="#0a0f18",
    sidebar_raised="#1d2c4a",
    sidebar_text="#ffffff",
    sidebar_muted="#a3b0c4",
    series=("#8fb4ff", "#ffa95c", "#4fd1c0", "#e79be2", "#a3b0c4", "#dccb5a"),
)


def create_body_font() -> QFont:
    """Return the body font. A wide fallback, such as DejaVu Sans, is condensed to fit the pages."""
    font = QFont(FONT_FAMILIES)
    font.setStyleHint(QFont.StyleHint.SansSerif)
    font.setPixelSize(_BODY_FONT_SIZE_PX)
    bold_font = QFont(font)
    bold_font.setBold(True)
    alphabet_width = QFontMetrics(bold_font).horizontalAdvance(ascii_lowercase)
    if alphabet_width > _MAX_BOLD_ALPHABET_WIDTH_PX:
        font.setStretch(100 * _MAX_BOLD_ALPHABET_WIDTH_PX // alphabet_width)
    return font


class Theme(QObject):
    """The current colours. Custom-painted widgets read them again on `changed`."""

    changed = Signal()
    _style_sheet_changed = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self.colours = LIGHT_COLOURS
        self._style_sheet = ""

    def install_on(self, application: QApplication) -> None:
        """Set the style, font and palette of `application`. Call once, before creating a widget."""
        application.setStyle("Fusion")
        application.setFont(create_body_font())
        application.styleHints().colorSchemeChanged.connect(self.set_colour_scheme)
        self.set_colour_scheme(application.styleHints().colorScheme())

    def apply_style_sheet(self, window: QWidget) -> None:
        """Apply the style sheet to a top-level `window`, now and after each theme change.

        With an application-wide style sheet, Qt would restyle a partly built page whenever a widget
        is added to a layout, which nearly doubles the time to open it.
        """
        window.setStyleSheet(self._style_sheet)
        self._style_sheet_changed.connect(window.setStyleSheet)

    def set_colour_scheme(self, scheme: Qt.ColorScheme) -> None:
        """Switch to the colours of `scheme`; light if it is unknown."""
        self.colours = DARK_COLOURS if scheme == Qt.ColorScheme.Dark else LIGHT_COLOURS
        application = QApplication.instance()
        assert isinstance(application, QApplication)
        application.setPalette(_create_palette(self.colours))
        self._style_sheet = _render_style_sheet(self.colours)
        self._style_sheet_changed.emit(self._style_sheet)
        self.changed.emit()


@cache
def get_theme() -> Theme:
    """Return the application-wide theme."""
    return Theme()


def set_style_properties(widget: QWidget, **properties: str | bool) -> None:
    """Set `properties` that style sheet selectors use, and repolish `widget`, which Qt omits."""
    for name, value in properties.items():
        widget.setProperty(name, value if isinstance(value, bool) else str(value))
    if widget.testAttribute(Qt.WidgetAttribute.WA_WState_Polished):
        widget.style().unpolish(widget)
        widget.style().polish(widget)
        widget.update()


def _render_style_sheet(colours: ColourScheme) -> str:
    template = Template((RESOURCE_DIRECTORY / "style.qss").read_text(encoding="utf-8"))
    return template.substitute(asdict(colours), icons=(RESOURCE_DIRECTORY / "icons").as_posix())


def _create_palette(colours: ColourScheme) -> QPalette:
    role = QPalette.ColorRole
    palette = QPalette(QColor(colours.surface), QColor(colours.window))
    for roles, colour in (
        ((role.WindowText, role.Text, role.ButtonText, role.ToolTipText), colours.text),
        ((role.Base, role.ToolTipBase), colours.surface),
        ((role.AlternateBase,), colours.window),
        ((role.PlaceholderText,), colours.muted),
        ((role.Highlight, role.Accent), colours.accent),
        ((role.HighlightedText,), colours.on_accent),
        ((role.Link,), colours.info),
    ):
        for colour_role in roles:
            palette.setColor(colour_role, QColor(colour))
    for colour_role in (role.WindowText, role.Text, role.ButtonText):
        palette.setColor(QPalette.ColorGroup.Disabled, colour_role, QColor(colours.outline))
    return palette
