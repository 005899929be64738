"""Holds the visit of a page's current customer, and finishes it in the background."""

from PySide6.QtCore import QObject, Signal

from signenrol.domain.api import RequestState
from signenrol.domain.api_protocol import RequestStatus
from signenrol.services.active_visit import ActiveVisit
from signenrol.services.request_queue import OpenRequest
from signenrol.ui.common.api_controller import ApiController
from signenrol.ui.common.context import AppContext
from signenrol.ui.common.tasks import BackgroundTask


class VisitHolder(QObject):
    """The page calls `set_visit(None)` whenever its customer leaves, for whatever reason."""

    withdrawn = Signal(str)  # the request was cancelled elsewhere; the reason, for staff
    finish_failed = Signal(str)

    def __init__(self, parent: QObject, context: AppContext) -> None:
        super().__init__(parent)
        self.visit: ActiveVisit | None = None
        self._task = BackgroundTask(self)
        self._context, self._controller = context, context.get_singleton(ApiController)
        self._controller.request_changed.connect(self._on_request_changed)

    def start_request(self, request: OpenRequest) -> ActiveVisit | None:
        """Start `request` and return its visit, or return None if it is no longer pending."""
        queue = self._controller.queue
        if queue is None or queue.start_request(request.state.id) is None:
            return None
        self.set_visit(ActiveVisit(self._context.session, request=request, queue=queue))
        return self.visit

    def set_visit(self, visit: ActiveVisit | None) -> None:
        """Finish the current visit, and hold `visit` instead."""
        previous_visit, self.visit = self.visit, visit
        if previous_visit and previous_visit is not visit and previous_visit.needs_finish:
            # A task's function runs to its end even if the page is deleted by a lock.
            self._task.run(previous_visit.finish, lambda _: None, self.finish_failed.emit)

    def _on_request_changed(self, state: RequestState) -> None:
        request = self.visit.request if self.visit else None
        is_withdrawn = state.status in (RequestStatus.CANCELLED, RequestStatus.EXPIRED)
        if request and request.state.id == state.id and is_withdrawn:
            self.withdrawn.emit(
                self.tr("The request from {} was cancelled.").format(state.client_name)
            )
