import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLineEdit, QPushButton, QTabBar

from signenrol.services.signer_index import load_signer_index
from signenrol.ui.common.context import PageId
from signenrol.ui.common.layout import create_column, wrap_layout
from tests.ui.accessibility import find_accessibility_problems
from tests.ui.helpers import click_button, list_dialogs, open_page, wait_until_idle

SMALL_SCREEN = (1280, 690)


def find_problems_on_every_tab(window, visited_bars=()):
    problems = set(find_accessibility_problems(window))
    minimum_size = window.minimumSizeHint()
    if minimum_size.width() > SMALL_SCREEN[0] or minimum_size.height() > SMALL_SCREEN[1]:
        page_name = type(window.workspace.current_page).__name__
        problems.add(f"{page_name} needs a window of {minimum_size.toTuple()}")
    bars = [
        bar for bar in window.findChildren(QTabBar) if bar.isVisible() and bar not in visited_bars
    ]
    for bar in bars:
        for index in range(1, bar.count()):
            bar.setCurrentIndex(index)
            wait_until_idle()
            problems |= find_problems_on_every_tab(window, (*visited_bars, *bars))
    return problems


def test_the_checker_detects_accessibility_problems(show_widget):
    unreachable = QPushButton("Go", focusPolicy=Qt.FocusPolicy.NoFocus)
    assert find_accessibility_problems(
        show_widget(wrap_layout(create_column(QLineEdit(), unreachable)))
    ) == [
        "QLineEdit '' in QWidget has no accessible name",
        "QPushButton 'Go' in QWidget cannot be reached with Tab",
    ]


@pytest.mark.parametrize("store", ["session", "demo_session"])
def test_every_page_is_named_reachable_by_keyboard_and_fits(open_window, request, store):
    session = request.getfixturevalue(store)
    window, problems = open_window(session), set()
    for argument in (None, *load_signer_index(session).rows[:1]):
        for page_id in PageId:
            open_page(window, page_id, argument)
            for dialog in list_dialogs():
                problems.update(find_accessibility_problems(dialog))
                dialog.reject()
            problems |= find_problems_on_every_tab(window)
    assert not problems, "\n".join(sorted(problems))


@pytest.mark.parametrize(
    "button_text", ["Set up this kiosk", "Restore a backup", "Connect to a shared store"]
)
def test_the_login_steps_are_named_and_reachable_by_keyboard(open_window, tmp_path, button_text):
    window = open_window(location=str(tmp_path / "store.db"))
    assert find_accessibility_problems(window) == []
    click_button(window, button_text)
    assert find_accessibility_problems(window) == []
