"""Declarative box layouts and the spacing scale."""

from typing import Final

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QBoxLayout,
    QFrame,
    QHBoxLayout,
    QLayout,
    QScrollArea,
    QSizePolicy,
    QVBoxLayout,
    QWidget,
)

# Spacing within a group, within a card, between cards and around a page.
SMALL_GAP_PX, GAP_PX, LARGE_GAP_PX, MARGIN_PX = 6, 12, 20, 28
STRETCH: Final = None

# A widget or layout, alone or with its stretch factor; a gap in pixels; or STRETCH.
LayoutItem = QWidget | QLayout | tuple[QWidget | QLayout, int] | int | None


def create_row(*items: LayoutItem, gap: int = GAP_PX, margin: int = 0) -> QHBoxLayout:
    """Return a horizontal layout of `items`. `gap` and `margin` are in pixels."""
    return _populate_layout(QHBoxLayout(), items, gap, margin)


def create_column(*items: LayoutItem, gap: int = GAP_PX, margin: int = 0) -> QVBoxLayout:
    """Return a vertical layout of `items`. `gap` and `margin` are in pixels."""
    return _populate_layout(QVBoxLayout(), items, gap, margin)


def wrap_layout(layout: QLayout, max_width: int | None = None) -> QWidget:
    """Return a widget that contains `layout`, at most `max_width` pixels wide."""
    widget = QWidget()
    widget.setLayout(layout)
    if max_width is not None:
        widget.setMaximumWidth(max_width)
    return widget


def create_scroll_area(content: QWidget | QLayout) -> QScrollArea:
    """Return a frameless area that scrolls `content` when the window is too small for it."""
    area = QScrollArea()
    area.setWidgetResizable(True)
    area.setFrameShape(QFrame.Shape.NoFrame)
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    widget = content if isinstance(content, QWidget) else wrap_layout(content)
    area.setWidget(widget)
    widget.setAutoFillBackground(False)
    area.viewport().setAutoFillBackground(False)
    return area


def _populate_layout[Box: QBoxLayout](
    layout: Box, items: tuple[LayoutItem, ...], gap: int, margin: int
) -> Box:
    """Add `items` to `layout`, and return it."""
    layout.setSpacing(gap)
    layout.setContentsMargins(margin, margin, margin, margin)
    for item in items:
        child, stretch = item if isinstance(item, tuple) else (item, 0)
        if child is None:
            layout.addStretch(1)
        elif isinstance(child, int):
            layout.addSpacing(child)
        elif isinstance(child, QWidget):
            layout.addWidget(child, stretch)
            has_fixed_width = child.sizePolicy().horizontalPolicy() == QSizePolicy.Policy.Fixed
            if has_fixed_width and isinstance(
                layout, QVBoxLayout
            ):  # or it would limit the column's width
                layout.setAlignment(child, Qt.AlignmentFlag.AlignLeft)
        else:
            layout.addLayout(child, stretch)
    return layout
