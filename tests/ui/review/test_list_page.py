from types import SimpleNamespace

import numpy as np
import pytest
from PySide6.QtCore import QPointF, Qt
from PySide6.QtTest import QTest

from signenrol.domain.audit import AuditAction
from signenrol.quality.model import EntropyCategory
from signenrol.services.audit import read_audit_rows
from signenrol.synthetic.layout import SignatureStyle
from signenrol.ui.review.overview import ScatterData
from tests.stores import enrol_synthetic_signer
from tests.ui.helpers import (
    click_button,
    find_button,
    get_active_dialog,
    get_visible_text,
    press_key,
    type_into,
    wait_until,
    wait_until_idle,
)
from tests.ui.review.helpers import get_column_texts, get_listed_references, select_item

SEARCH_FIELD = "Search by name or reference"


@pytest.fixture
def tab(session, open_tab):
    enrol_synthetic_signer(session, 1, "10", "A test", SignatureStyle.PARAPH)
    enrol_synthetic_signer(session, 2, "9", "Ünïcödé test", SignatureStyle.FULL_NAME)
    enrol_synthetic_signer(session, 3, "11", "<b>Bold</b> test", SignatureStyle.SURNAME)
    return open_tab()


def test_the_longest_status_fits_its_column(open_tab, signer):
    table = open_tab().list_page.signer_list.table
    weak_signer = signer._replace(
        category=EntropyCategory.LOW, effective_category=EntropyCategory.HIGH
    )
    table.set_rows([weak_signer])
    assert get_column_texts(table, 7) == ["Weak signature"]
    assert table.sizeHintForColumn(7) <= table.columnWidth(7)


def test_search_and_work_lists_filter_the_list(tab, session):
    type_into(tab, SEARCH_FIELD, "UNICODE")
    assert get_listed_references(tab) == ["9"]
    assert "1 of 3 signers" in get_visible_text(tab)
    select_item(tab, "Work list", "High entropy (1)")
    assert "Nobody found" in get_visible_text(tab)
    assert not find_button(tab, "Open signer").isEnabled()
    type_into(tab, SEARCH_FIELD, "")
    assert get_listed_references(tab) == ["10"]
    assert not read_audit_rows(session, action=AuditAction.VIEWED)


def test_columns_sort_by_value_with_mouse_or_keys(tab):
    table = tab.list_page.signer_list.table
    header = table.horizontalHeader()
    position = header.rect().center()
    position.setX(header.sectionViewportPosition(1) + 20)
    QTest.mouseClick(header.viewport(), Qt.MouseButton.LeftButton, pos=position)
    wait_until_idle()
    assert get_listed_references(tab) == ["9", "10", "11"]
    press_key(table, Qt.Key.Key_Right, Qt.KeyboardModifier.AltModifier)
    press_key(table, Qt.Key.Key_Down, Qt.KeyboardModifier.AltModifier)
    assert get_listed_references(tab) == ["10", "11", "9"]  # by entropy, highest first


def test_every_column_can_be_sorted(tab):
    header = tab.list_page.signer_list.table.horizontalHeader()
    for column in range(header.count()):
        header.setSortIndicator(column, Qt.SortOrder.DescendingOrder)
        sort_rows = tab.list_page.signer_list.table.get_sort_function()
        wait_until_idle()
        rows = sort_rows(tab.list_page.signer_list.signer_index.rows)
        assert get_listed_references(tab) == [row.customer_reference for row in rows]


def test_a_click_in_the_overview_opens_that_signer(tab):
    plots = tab.list_page.signer_list.overview.plots
    wait_until(lambda: len(plots) == 2 and plots[1].scatter_data is not None)
    wait_until_idle()
    plot = plots[1]
    expected = tab.list_page.signer_list.table.rows[2]
    position = plot.item.vb.mapViewToScene(QPointF(expected.variability, expected.entropy))
    QTest.mouseClick(plot.view.viewport(), Qt.MouseButton.LeftButton, pos=position.toPoint())
    wait_until_idle()
    assert tab.signer_page.signer.details.signer.id == expected.id


def test_next_signer_skips_no_row_after_an_approval(tab):
    select_item(tab, "Work list", "Not yet reviewed (3)")
    first, second, third = get_listed_references(tab)
    click_button(tab, "Open signer")
    assert not find_button(tab, "Previous signer").isEnabled()
    click_button(tab, "Approve…")
    click_button(get_active_dialog(), "Approve")
    click_button(tab, "Next signer")
    assert tab.signer_page.row.customer_reference == second
    click_button(tab, "List")
    assert get_listed_references(tab) == [second, third]
    select_item(tab, "Work list", "All signers")
    assert first in get_listed_references(tab)


def test_scatter_decimation_keeps_outliers():
    values = np.random.default_rng(1).normal(5, 0.5, (20_000, 3))
    values[777] = 20
    rows = [SimpleNamespace(entropy=e, complexity=c, variability=v) for e, c, v in values]
    for visible_indices in ScatterData.from_rows(rows).visible_indices:
        assert 777 in visible_indices
        assert 50 < len(visible_indices) < 2500
