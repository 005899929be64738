"""Helpers for the tests of the Review tab."""

from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QApplication, QComboBox

from signenrol.ui.review.signer_page import SignerPane
from tests.ui.helpers import click_button, find_widget, wait_until_idle

PROBE_INDEX = 10  # the first synthetic signature after the enrolment samples


def open_pane(tab, view: SignerPane):
    """Switch the open signer to `view`, and return that pane."""
    click_button(tab, view.name.capitalize())
    return tab.signer_page.panes[view]


def select_item(root, name, text):
    """Select the entry that starts with `text` in the combo box `name`."""
    box = find_widget(root, name, QComboBox)
    index = box.findText(text, Qt.MatchFlag.MatchStartsWith)
    assert index >= 0, f"{text!r} is not among {[box.itemText(row) for row in range(box.count())]}"
    box.setCurrentIndex(index)
    box.activated.emit(index)
    wait_until_idle()


def get_column_texts(table, column):
    """Return the text of each cell in `column` of `table`."""
    model = table.model()
    return [model.index(row, column).data() for row in range(model.rowCount())]


def get_listed_references(tab):
    """Return the customer references in the signer table, in order."""
    return get_column_texts(tab.list_page.signer_list.table, 1)


def drop_files(tab, *paths):
    """Drop `paths` on `tab` with Move proposed, and return the accepted action."""
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(str(path)) for path in paths])
    actions = Qt.DropAction.CopyAction | Qt.DropAction.MoveAction
    arguments = (actions, data, Qt.MouseButton.LeftButton, Qt.KeyboardModifier.ShiftModifier)
    enter_event = QDragEnterEvent(QPointF(50, 50), *arguments)
    drop_event = QDropEvent(QPointF(50, 50), *arguments)
    QApplication.sendEvent(tab, enter_event)
    assert enter_event.isAccepted()
    QApplication.sendEvent(tab, drop_event)
    wait_until_idle()
    return drop_event.dropAction()
