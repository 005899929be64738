from datetime import datetime

import pytest

from signenrol.ui.common.formatting import format_date, format_datetime
from signenrol.ui.common.tables import (
    DATE_COLUMN_WIDTH_PX,
    DATETIME_COLUMN_WIDTH_PX,
    DataTable,
    TableColumn,
)


@pytest.mark.parametrize(
    ("format_cell", "width_px"),
    [(format_date, DATE_COLUMN_WIDTH_PX), (format_datetime, DATETIME_COLUMN_WIDTH_PX)],
)
def test_date_columns_fit_every_month(qtbot, format_cell, width_px):
    table = DataTable("Dates", TableColumn("When", format_cell, width_px))
    qtbot.addWidget(table)
    table.set_rows([datetime(2040, month, 24, 4, 44).astimezone() for month in range(1, 13)])
    assert table.sizeHintForColumn(0) <= table.columnWidth(0)
