"""The sortable table of signers. Only visible rows are formatted, so it scales to any length."""

from collections.abc import Callable
from operator import attrgetter
from typing import Any

from PySide6.QtCore import QItemSelectionModel, Qt, Signal
from PySide6.QtGui import QKeyEvent, QResizeEvent
from PySide6.QtWidgets import QAbstractItemView

from signenrol.domain.signer_row import SignerRow
from signenrol.ui.common.formatting import format_date
from signenrol.ui.common.record_labels import (
    format_category,
    get_status_sort_key,
    list_status_flags,
)
from signenrol.ui.common.tables import DATE_COLUMN_WIDTH_PX, DataTable, TableColumn

type SortFunction = Callable[[list[SignerRow]], list[SignerRow]]
_OPTIONAL_COLUMNS = (3, 4, 5)  # hidden in a narrow table
_MIN_FULL_WIDTH_PX = 940
_SORT_COLUMN_OFFSETS = {
    Qt.Key.Key_Left: -1,
    Qt.Key.Key_Right: 1,
    Qt.Key.Key_Up: 0,
    Qt.Key.Key_Down: 0,
}
_SORT_KEYS: tuple[Callable[[SignerRow], Any] | None, ...] = (
    None,  # The index is already sorted by name, with an exact customer reference first.
    lambda row: (len(row.customer_reference), row.customer_reference),  # so that 9 comes before 10
    attrgetter("entropy"),
    attrgetter("complexity"),
    attrgetter("variability"),
    attrgetter("total_rejections"),
    attrgetter("enrolled_at"),
    get_status_sort_key,
)


class SignerTable(DataTable[SignerRow]):
    """Shows signer rows. Its owner sorts them with `get_sort_function` on `order_changed`."""

    order_changed = Signal()
    open_requested = Signal(object)  # a SignerRow

    def __init__(self) -> None:
        super().__init__(
            self.tr("Signers"),
            TableColumn(self.tr("Name"), lambda row: row.name),
            TableColumn(self.tr("Reference"), lambda row: row.customer_reference, 128),
            TableColumn(self.tr("Entropy (bit/s)"), _format_entropy, 132),
            TableColumn(self.tr("Complexity"), lambda row: f"{row.complexity:.0f}", 112),
            TableColumn(self.tr("Variability"), lambda row: f"{row.variability:.2f}", 104),
            TableColumn(self.tr("Rejections"), lambda row: str(row.total_rejections), 104),
            TableColumn(
                self.tr("Enrolled"), lambda row: format_date(row.enrolled_at), DATE_COLUMN_WIDTH_PX
            ),
            TableColumn(self.tr("Status"), lambda row: list_status_flags(row)[0][0], 140),
        )
        self.setSelectionMode(QAbstractItemView.SelectionMode.ExtendedSelection)
        header = self.horizontalHeader()
        # With a shared model, each header repaint would query every selected row.
        header.setSelectionModel(QItemSelectionModel(self.model(), header))
        header.setSortIndicator(0, Qt.SortOrder.AscendingOrder)
        header.setSortIndicatorShown(True)
        header.sortIndicatorChanged.connect(self.order_changed)
        self.doubleClicked.connect(self._open_current_signer)

    @property
    def current_signer(self) -> SignerRow | None:
        """The row that Enter opens, or None."""
        index = self.currentIndex()
        return self.rows[index.row()] if index.isValid() else None

    @property
    def selected_signers(self) -> list[SignerRow]:
        """All selected rows."""
        selection = self.selectionModel().selection()
        ranges = map(selection.at, range(selection.size()))
        return [row for span in ranges for row in self.rows[span.top() : span.bottom() + 1]]

    def get_sort_function(self) -> SortFunction:
        """Return a function that sorts rows in the current order. It is safe on a worker thread."""
        header = self.horizontalHeader()
        key = _SORT_KEYS[header.sortIndicatorSection()]
        is_descending = header.sortIndicatorOrder() == Qt.SortOrder.DescendingOrder
        if key is None:
            return lambda rows: rows[::-1] if is_descending else rows
        return lambda rows: sorted(rows, key=key, reverse=is_descending)

    def keyboardSearch(self, search: str) -> None:
        """Do nothing: Qt's search would format every row, and the search field replaces it."""

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self._open_current_signer()
        elif (
            event.modifiers() & Qt.KeyboardModifier.AltModifier
            and event.key() in _SORT_COLUMN_OFFSETS
        ):
            self._sort_by_key(Qt.Key(event.key()))
        else:
            super().keyPressEvent(event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        for column in _OPTIONAL_COLUMNS:
            self.setColumnHidden(column, self.width() < _MIN_FULL_WIDTH_PX)
        super().resizeEvent(event)

    def _sort_by_key(self, key: Qt.Key) -> None:
        """Set the sort column and order for Alt+`key`, because a header cannot take focus."""
        header = self.horizontalHeader()
        visible_columns = [
            column for column in range(header.count()) if not self.isColumnHidden(column)
        ]
        sort_column = header.sortIndicatorSection()
        index = visible_columns.index(sort_column) if sort_column in visible_columns else 0
        is_descending = key == Qt.Key.Key_Down
        order = Qt.SortOrder.DescendingOrder if is_descending else Qt.SortOrder.AscendingOrder
        header.setSortIndicator(
            visible_columns[(index + _SORT_COLUMN_OFFSETS[key]) % len(visible_columns)], order
        )

    def _open_current_signer(self) -> None:
        if self.current_signer is not None:
            self.open_requested.emit(self.current_signer)


def _format_entropy(row: SignerRow) -> str:
    return f"{row.entropy:.1f}  {format_category(row.category)}"
