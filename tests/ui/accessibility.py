"""Checks widgets for keyboard access, accessible names and clipping."""

from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QAbstractSlider,
    QAbstractSpinBox,
    QApplication,
    QComboBox,
    QHeaderView,
    QLabel,
    QLineEdit,
    QPlainTextEdit,
    QScrollArea,
    QScrollBar,
    QTabBar,
    QTextEdit,
    QWidget,
)

_CONTROLS = (
    QAbstractButton,
    QAbstractItemView,
    QAbstractSlider,
    QAbstractSpinBox,
    QComboBox,
    QLineEdit,
    QPlainTextEdit,
    QTabBar,
    QTextEdit,
)
_MAX_TAB_STOPS = 200


def find_accessibility_problems(root):
    """Return one line for each accessibility problem of the visible widgets under `root`."""
    stops = _find_tab_stops(root)
    problems = []
    for widget in _find_controls(root) | {stop for stop in stops if root.isAncestorOf(stop)}:
        if not _get_accessible_name(widget):
            problems.append(f"{_describe_widget(widget)} has no accessible name")
        if widget.isEnabled() and not stops & _get_focus_group(widget):
            problems.append(f"{_describe_widget(widget)} cannot be reached with Tab")
        if isinstance(widget, QAbstractButton) and widget.text() and _is_clipped(widget):
            problems.append(f"{_describe_widget(widget)} is narrower than its text")
    for label in root.findChildren(QLabel):
        if label.isVisible() and not label.wordWrap() and _is_clipped(label):
            problems.append(f"{_describe_widget(label)} is narrower than its text")
    for area in root.findChildren(QScrollArea):
        if area.isVisible() and area.horizontalScrollBar().isVisible():
            problems.append(f"{_describe_widget(area)} scrolls sideways")
    return sorted(problems)


def _find_controls(root):
    """Return the visible controls under `root`, without their internal child widgets."""
    controls = {
        widget
        for widget in root.findChildren(QWidget)
        if isinstance(widget, _CONTROLS) and widget.isVisible()
    }
    return {
        widget
        for widget in controls
        if not isinstance(widget, QScrollBar | QHeaderView)
        and not isinstance(widget.parent(), _CONTROLS)
        and widget.window() is root.window()
    }


def _find_tab_stops(root):
    window = root.window()
    window.activateWindow()
    QApplication.processEvents()
    stops = []
    for _ in range(_MAX_TAB_STOPS):
        QTest.keyClick(window.focusWidget() or window, Qt.Key.Key_Tab)
        if stops and window.focusWidget() is stops[0]:
            break
        stops.append(window.focusWidget())
    return set(filter(None, stops))


def _get_focus_group(widget):
    """Tab reaches one button of an exclusive group, and the arrow keys reach the rest."""
    if isinstance(widget, QAbstractButton) and widget.group():
        return set(widget.group().buttons())
    if isinstance(widget, QAbstractButton) and widget.autoExclusive():
        return set(widget.parent().findChildren(type(widget)))
    return {widget}


def _get_accessible_name(widget):
    if isinstance(widget, QAbstractButton | QLabel):
        return widget.accessibleName() or widget.text()
    if isinstance(widget, QTabBar):
        return widget.tabText(widget.currentIndex())
    return widget.accessibleName()


def _is_clipped(widget):
    return widget.width() < widget.minimumSizeHint().width()


def _describe_widget(widget):
    owner = widget.parent()
    while (
        not type(owner).__module__.startswith("signenrol") or ".common." in type(owner).__module__
    ):
        if owner.parent() is None:
            break
        owner = owner.parent()
    return f"{type(widget).__name__} {_get_accessible_name(widget)!r} in {type(owner).__name__}"
