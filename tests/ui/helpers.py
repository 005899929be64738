"""Drive the window through the visible names of its buttons and fields."""

import time

from PySide6.QtCore import QEvent, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QApplication,
    QDialog,
    QFileDialog,
    QLabel,
    QLineEdit,
    QWidget,
)

from signenrol.ui.common.tasks import count_running_tasks
from signenrol.ui.plots.frame_budget import has_due_calls

_TIMEOUT_S = 180  # a cold Numba cache on a busy machine


def wait_until_idle():
    """Run the event loop until no background work or drawing is left."""
    deadline = time.monotonic() + _TIMEOUT_S
    idle_iterations = 0
    while idle_iterations < 5:
        QApplication.processEvents()
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
        idle_iterations = 0 if count_running_tasks() or has_due_calls() else idle_iterations + 1
        assert time.monotonic() < deadline, "background tasks did not finish in time"
        if count_running_tasks():
            time.sleep(0.002)


def wait_until(condition):
    """Run the event loop until `condition()` is true."""
    deadline = time.monotonic() + _TIMEOUT_S
    while not condition():
        assert time.monotonic() < deadline, "the condition was not met in time"
        QApplication.processEvents()
        time.sleep(0.01)


def find_widget(root, name, widget_type=QWidget):
    """Return the one visible widget under `root` whose accessible name is `name`."""
    matches = [
        widget
        for widget in root.findChildren(widget_type)
        if widget.isVisible() and widget.accessibleName() == name
    ]
    assert len(matches) == 1, f"{len(matches)} visible widgets are named {name!r}"
    return matches[0]


def find_button(root, text):
    """Return the one visible button under `root` whose text or accessible name is `text`."""
    visible = [widget for widget in root.findChildren(QAbstractButton) if widget.isVisible()]
    matches = [widget for widget in visible if text in (widget.text(), widget.accessibleName())]
    assert len(matches) == 1, (
        f"{text!r} must occur exactly once in {[widget.text() for widget in visible]}"
    )
    return matches[0]


def click_button(root, text):
    target = find_button(root, text)
    assert target.isEnabled(), f"{text!r} is disabled"
    target.click()
    wait_until_idle()


def type_into(root, name, text):
    """Replace the text of the line edit `name`. QTest's key clicks can type only ASCII."""
    line = find_widget(root, name, QLineEdit)
    line.selectAll()
    line.insert(text)
    wait_until_idle()


def press_key(widget, key, modifier=Qt.KeyboardModifier.NoModifier):
    QTest.keyClick(widget, key, modifier)
    wait_until_idle()


def list_dialogs():
    """Return the visible dialogs, whether they are windows or embedded in one."""
    dialogs = {
        dialog
        for window in QApplication.topLevelWidgets()
        for dialog in (window, *window.findChildren(QDialog))
    }
    return [dialog for dialog in dialogs if isinstance(dialog, QDialog) and dialog.isVisible()]


def get_active_dialog():
    """Return the topmost dialog."""
    topmost = [
        widget
        for widget in list_dialogs()
        if not set(widget.findChildren(QDialog)) & set(list_dialogs())
    ]
    assert len(topmost) == 1, f"{len(topmost)} dialogs are open"
    return topmost[0]


def answer_file_dialog(path):
    file_dialog = get_active_dialog()
    assert isinstance(file_dialog, QFileDialog)
    file_dialog.findChild(QLineEdit, "fileNameEdit").setText(str(path))
    file_dialog.accept()
    wait_until_idle()


def get_visible_text(root):
    """Return the text of all visible labels under `root`, one per line."""
    return "\n".join(label.text() for label in root.findChildren(QLabel) if label.isVisible())


def open_page(window, page_id, argument=None):
    """Open a page of the main window, and return it."""
    window.context.navigate_to(page_id, argument)
    wait_until_idle()
    return window.workspace.current_page
