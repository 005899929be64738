"""The pending API requests, above the pages."""

from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtGui import QAccessible, QAccessibleAnnouncementEvent, QKeySequence, QShortcut
from PySide6.QtWidgets import QApplication, QWidget

from signenrol.domain.api_protocol import RequestKind, RequestStatus
from signenrol.services.request_queue import OpenRequest
from signenrol.ui.common.api_controller import ApiController
from signenrol.ui.common.buttons import Button
from signenrol.ui.common.context import AppContext, PageId
from signenrol.ui.common.formatting import isolate_bidi
from signenrol.ui.common.labels import Badge, ElidedLabel, Label
from signenrol.ui.common.layout import (
    GAP_PX,
    MARGIN_PX,
    create_column,
    create_row,
)
from signenrol.ui.common.panels import Card
from signenrol.ui.common.tasks import BackgroundTask
from signenrol.ui.common.theme import Severity

START_KEY = "F2"
_MAX_ROW_COUNT = 3
_START_BUTTON_WIDTH_PX = 120


class _RequestRow(QWidget):
    """Shows one request, with buttons to decline or start it."""

    def __init__(self, start_label: str, is_first: bool) -> None:
        super().__init__()
        self.request: OpenRequest | None = None
        self._title, self._subtitle = ElidedLabel("", "strong"), ElidedLabel("", "muted")
        self.decline_button = Button(self.tr("Decline"), kind="quiet")
        self.start_button = Button(start_label, kind="primary" if is_first else "secondary")
        self.start_button.setMinimumWidth(_START_BUTTON_WIDTH_PX)
        self.setLayout(
            create_row(
                Badge(self.tr("Pending"), Severity.INFO),
                (create_column(self._title, self._subtitle, gap=0), 1),
                self.decline_button,
                self.start_button,
            )
        )

    def set_request(self, request: OpenRequest | None) -> None:
        """Show `request`, or hide the row if it is None."""
        self.request = request
        self.setVisible(request is not None)
        title = subtitle = ""
        if request is not None:
            content, purpose = request.content, request.content.purpose
            name = request.signer.name if request.signer else content.name
            customer = join_texts(name, content.customer_reference)
            is_verification = content.kind is RequestKind.VERIFY
            title = (self.tr("Verify {}") if is_verification else self.tr("Enrol {}")).format(
                customer
            )
            client = self.tr("from {}").format(request.state.client_name)
            subtitle = join_texts(purpose.text if purpose else None, client)
        self._title.setText(title)
        self._subtitle.setText(subtitle)
        self.start_button.setAccessibleDescription(title)
        self.decline_button.setAccessibleDescription(title)


def join_texts(*texts: str | None) -> str:
    """Return the non-empty `texts` as one line, each isolated from the others' direction."""
    return " · ".join(text if text.isascii() else isolate_bidi(text) for text in texts if text)


class RequestBar(QWidget):
    """Lists the oldest pending requests.

    It is hidden while a customer is being served: it would resize their signing area and show
    them another customer's name. It never takes the keyboard focus.
    """

    hidden_count_changed = Signal(int)  # the number of pending requests, while it is suppressed

    def __init__(self, context: AppContext) -> None:
        super().__init__()
        self._context, self._controller = context, context.get_singleton(ApiController)
        self._is_suppressed = False
        self._pending_count = 0
        self._task = BackgroundTask(self)
        first_label = self.tr("Start ({})").format(START_KEY)
        self._rows = [
            _RequestRow(self.tr("Start") if index else first_label, is_first=not index)
            for index in range(_MAX_ROW_COUNT)
        ]
        for row in self._rows:
            row.start_button.clicked.connect(partial(self._start_request, row))
            row.decline_button.clicked.connect(partial(self._decline_request, row))
        self._overflow_label = Label("", "caption")
        layout = create_column(Card(*self._rows, self._overflow_label, margin=GAP_PX))
        layout.setContentsMargins(MARGIN_PX, GAP_PX, MARGIN_PX, 0)
        self.setLayout(layout)
        shortcut = QShortcut(QKeySequence(START_KEY), self, autoRepeat=False)
        shortcut.activated.connect(self._rows[0].start_button.click)
        self._controller.request_changed.connect(self.update_rows)

    def set_suppressed(self, is_suppressed: bool) -> None:
        """Hide the bar while `is_suppressed`, whatever is pending."""
        self._is_suppressed = is_suppressed
        self.update_rows()

    def update_rows(self) -> None:
        """Show the queue's pending requests."""
        queue = self._controller.queue
        requests = queue.list_pending_requests() if queue else []
        for index, row in enumerate(self._rows):
            row.set_request(requests[index] if index < len(requests) else None)
        overflow_count = len(requests) - _MAX_ROW_COUNT
        self._overflow_label.setText(self.tr("and {} more").format(overflow_count))
        self._overflow_label.setVisible(overflow_count > 0)
        self.setVisible(bool(requests) and not self._is_suppressed)
        if len(requests) > self._pending_count and self.isVisible():
            QApplication.alert(self)  # the teller's own program may cover this window
            announcement = self.tr("A request is pending. Press {} to start.").format(START_KEY)
            QAccessible.updateAccessibility(QAccessibleAnnouncementEvent(self, announcement))
        self._pending_count = len(requests)
        self.hidden_count_changed.emit(len(requests) if self._is_suppressed else 0)

    def _start_request(self, row: _RequestRow) -> None:
        if row.request is not None:
            page_id = PageId.VERIFY if row.request.signer else PageId.ENROL
            self._context.navigate_to(page_id, row.request)

    def _decline_request(self, row: _RequestRow) -> None:
        if row.request is not None and (queue := self._controller.queue):
            decline = partial(queue.close_request, row.request.state, RequestStatus.CANCELLED)
            self._task.run(decline, lambda _: None)
