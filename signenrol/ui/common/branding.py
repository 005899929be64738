"""The product name and logo."""

from PySide6.QtSvgWidgets import QSvgWidget
from PySide6.QtWidgets import QHBoxLayout

from signenrol.ui.common.labels import Label, TextRole
from signenrol.ui.common.layout import STRETCH, create_row
from signenrol.ui.common.theme import RESOURCE_DIRECTORY

PRODUCT_NAME = "signenrol"
LOGO_PATH = str(RESOURCE_DIRECTORY / "icons" / "signenrol.svg")


def create_wordmark(size_px: int, role: TextRole) -> QHBoxLayout:
    """Return a layout with the logo, `size_px` square, beside the product name."""
    logo = QSvgWidget(LOGO_PATH)
    logo.setFixedSize(size_px, size_px)
    return create_row(logo, Label(PRODUCT_NAME, role, wrap=False), STRETCH)
