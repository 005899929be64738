"""The base class of the pages that the navigation sidebar opens."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QHBoxLayout, QWidget

from signenrol.ui.common.context import AppContext
from signenrol.ui.common.labels import Label
from signenrol.ui.common.layout import (
    LARGE_GAP_PX,
    MARGIN_PX,
    LayoutItem,
    create_column,
    create_row,
)


class Page(QWidget):
    """A page is constructed when first opened, and deleted when the application locks."""

    customer_changed = Signal()  # emit whenever `is_serving_customer` may have changed

    def __init__(self, context: AppContext) -> None:
        super().__init__()
        self.context = context

    @property
    def is_serving_customer(self) -> bool:
        """Whether starting an API request would interrupt a user."""
        return False

    def set_content(self, *items: LayoutItem) -> None:
        """Lay out `items` in a column inside the standard page margins."""
        layout = create_column(*items, gap=LARGE_GAP_PX - 4)
        layout.setContentsMargins(MARGIN_PX, LARGE_GAP_PX, MARGIN_PX, LARGE_GAP_PX)
        self.setLayout(layout)

    def on_activated(self, argument: object) -> None:
        """Handle becoming the current page. `argument` comes from `navigate_to`, or is None."""

    def on_deactivated(self) -> None:
        """Handle another page becoming the current page."""

    def on_locked(self) -> None:
        """Stop timers and close the page's own windows, because the application locks or exits."""

    def get_unsaved_warning(self) -> str | None:
        """Return a description of what locking or closing would discard, or None."""
        return None


def create_page_header(title: str, subtitle: str = "", *actions: QWidget) -> QHBoxLayout:
    """Return a layout with `title` above `subtitle`, and `actions` on the right."""
    subtitle_labels = (Label(subtitle, "muted"),) if subtitle else ()
    return create_row((create_column(Label(title, "title"), *subtitle_labels, gap=2), 1), *actions)
