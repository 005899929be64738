"""Read-only tables with a common style, which format only the visible rows."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt, Signal
from PySide6.QtWidgets import QAbstractItemView, QHeaderView, QTableView

from signenrol.ui.common.formatting import isolate_bidi

_Index = QModelIndex | QPersistentModelIndex
_ROOT_INDEX = QModelIndex()
DATE_COLUMN_WIDTH_PX, DATETIME_COLUMN_WIDTH_PX = 124, 174
_ROW_HEIGHT_PX = 38
_LEFT_ALIGNMENT = (
    Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignAbsolute | Qt.AlignmentFlag.AlignVCenter
)


def style_table(view: QTableView, name: str) -> None:
    """Apply the common style and row selection to `view`. `name` is its accessible name."""
    view.setAccessibleName(name)
    view.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectRows)
    view.setSelectionMode(QAbstractItemView.SelectionMode.SingleSelection)
    view.setEditTriggers(QAbstractItemView.EditTrigger.NoEditTriggers)
    view.setTabKeyNavigation(False)
    view.setShowGrid(False)
    view.setWordWrap(False)
    view.verticalHeader().hide()
    view.verticalHeader().setDefaultSectionSize(_ROW_HEIGHT_PX)
    view.horizontalHeader().setDefaultAlignment(_LEFT_ALIGNMENT)
    view.horizontalHeader().setHighlightSections(False)


@dataclass(frozen=True)
class TableColumn[Row]:
    """A column definition. Columns without `width_px` share the remaining width."""

    title: str
    format_cell: Callable[[Row], str]
    width_px: int | None = None


class DataTable[Row](QTableView):
    """A table that shows a sequence of values, one in each row."""

    selection_changed = Signal()

    def __init__(self, name: str, *columns: TableColumn[Row]) -> None:
        super().__init__()
        self._model = _SequenceModel(self, columns)
        self.setModel(self._model)
        style_table(self, name)
        for column_index, column in enumerate(columns):
            if column.width_px is None:
                stretch = QHeaderView.ResizeMode.Stretch
                self.horizontalHeader().setSectionResizeMode(column_index, stretch)
            else:
                self.setColumnWidth(column_index, column.width_px)
        self.selectionModel().selectionChanged.connect(self.selection_changed)

    @property
    def rows(self) -> Sequence[Row]:
        """The values in the table."""
        return self._model.rows

    @property
    def selected_row(self) -> Row | None:
        """The selected value, or None."""
        selected_indexes = self.selectionModel().selectedRows()
        return self.rows[selected_indexes[0].row()] if selected_indexes else None

    def set_rows(self, rows: Sequence[Row]) -> None:
        """Replace the values with `rows`, and clear the selection."""
        self._model.beginResetModel()
        self._model.rows = rows
        self._model.endResetModel()
        self.selection_changed.emit()


class _SequenceModel(QAbstractTableModel):
    def __init__(self, parent: QTableView, columns: Sequence[TableColumn[Any]]) -> None:
        super().__init__(parent)
        self.rows: Sequence[Any] = ()
        self._columns = columns

    def rowCount(self, parent: _Index = _ROOT_INDEX) -> int:
        return 0 if parent.isValid() else len(self.rows)

    def columnCount(self, parent: _Index = _ROOT_INDEX) -> int:
        return len(self._columns)

    def data(self, index: _Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        if role == Qt.ItemDataRole.DisplayRole:
            text = self._columns[index.column()].format_cell(self.rows[index.row()])
            return (
                text if text.isascii() else isolate_bidi(text)
            )  # or the ellipsis may precede a name
        return _LEFT_ALIGNMENT if role == Qt.ItemDataRole.TextAlignmentRole else None

    def headerData(
        self, section: int, orientation: Qt.Orientation, role: int = Qt.ItemDataRole.DisplayRole
    ) -> Any:
        if role == Qt.ItemDataRole.DisplayRole and orientation == Qt.Orientation.Horizontal:
            return self._columns[section].title
        return None
