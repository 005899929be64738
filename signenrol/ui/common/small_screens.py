"""Lets the window fit a screen that is smaller than its pages."""

from PySide6.QtCore import QEvent, QObject, QSize
from PySide6.QtWidgets import QStackedWidget, QWidget

from signenrol.ui.common.layout import create_column, create_scroll_area

_MIN_FULL_SIZE_PX = QSize(1000, 600)


def is_small_window(widget: QWidget) -> bool:
    """Return whether the window of `widget` has room only for the essential controls."""
    return widget.window().size().expandedTo(_MIN_FULL_SIZE_PX) != widget.window().size()


class CompactStack(QStackedWidget):
    """A stack whose minimum size is that of its current widget, not of its largest."""

    def __init__(self) -> None:
        super().__init__()
        self.currentChanged.connect(self.updateGeometry)

    def minimumSizeHint(self) -> QSize:
        widget = self.currentWidget()
        return widget.minimumSizeHint() if widget else QSize()


class PageViewport(QWidget):
    """Fills its area with `stack`, and scrolls only below the current page's minimum size.

    A plain scroll area would use the preferred height, and the size of the largest page.
    """

    def __init__(self, stack: QStackedWidget) -> None:
        super().__init__()
        self._stack, self._content = stack, QWidget()
        stack.setParent(self._content)
        self.setLayout(create_column(create_scroll_area(self._content)))
        for widget in (stack, self._content):
            widget.installEventFilter(self)
        stack.currentChanged.connect(self._update_minimum_size)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() is QEvent.Type.LayoutRequest:
            self._update_minimum_size()
        elif event.type() is QEvent.Type.Resize and watched is self._content:
            self._stack.resize(self._content.size())
        return False

    def _update_minimum_size(self) -> None:
        if page := self._stack.currentWidget():
            self._content.setMinimumSize(page.minimumSizeHint())
