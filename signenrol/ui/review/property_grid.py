"""A read-only grid of names and values."""

from collections.abc import Iterable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGridLayout, QWidget

from signenrol.ui.common.labels import Label
from signenrol.ui.common.layout import GAP_PX, SMALL_GAP_PX

_MAX_VALUE_LENGTH = 600  # A file's metadata can have any length.


class PropertyGrid(QWidget):
    """One name and value per row. Long values wrap, so they never widen the page."""

    def __init__(self) -> None:
        super().__init__()
        self._grid = QGridLayout(self)
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._grid.setHorizontalSpacing(GAP_PX + SMALL_GAP_PX)
        self._grid.setVerticalSpacing(SMALL_GAP_PX)
        self._grid.setColumnStretch(1, 1)

    def show_properties(self, properties: Iterable[tuple[str, str]]) -> None:
        """Replace the rows with the (name, value) pairs in `properties`."""
        for label in self.findChildren(Label):
            label.hide()
            label.deleteLater()
        for row_index, (name, text) in enumerate(properties):
            value = Label(
                text if len(text) <= _MAX_VALUE_LENGTH else text[:_MAX_VALUE_LENGTH] + "…"
            )
            value.setMinimumWidth(1)
            self._grid.addWidget(
                Label(name, "muted", wrap=False), row_index, 0, Qt.AlignmentFlag.AlignTop
            )
            self._grid.addWidget(value, row_index, 1)
