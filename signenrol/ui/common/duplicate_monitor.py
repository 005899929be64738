"""Searches new enrolments for duplicates in the background, between customers."""

from PySide6.QtCore import QTimer, Signal
from PySide6.QtWidgets import QWidget

from signenrol.ui.common.context import AppContext
from signenrol.ui.common.tasks import BackgroundTask, ProgressCallback
lazy from signenrol.domain.site import Permission
lazy from signenrol.services.duplicate_search import search_duplicates
lazy from signenrol.services.duplicates import list_duplicates

SHOW_DUPLICATES = object()  # the argument of `navigate_to` that opens them in Review
SEARCH_DELAY_MS = 2000  # lets start-up, an import or the end of a visit finish first


class DuplicateMonitor(BackgroundTask):
    """Runs the search after start-up and after each change of the signers."""

    pairs_checked = Signal(bool)  # whether any await review; false for an operator

    def __init__(self, owner: QWidget, context: AppContext) -> None:
        super().__init__(owner)
        self._context, self._is_paused = context, False
        self._timer = QTimer(self, singleShot=True, interval=SEARCH_DELAY_MS)
        self._timer.timeout.connect(self._start_search)
        context.signers_changed.connect(self.schedule_search)
        self.schedule_search()

    def set_paused(self, is_paused: bool) -> None:
        """Suspend or resume the search, which must not compete with a signer's pen."""
        if is_paused != self._is_paused:
            self._is_paused = is_paused
            self.schedule_search()

    def stop(self) -> None:
        """Stop for good, because the application locks."""
        self._timer.timeout.disconnect()
        self.set_paused(True)

    def schedule_search(self) -> None:
        """Restart the search after a delay, unless it is paused."""
        self.cancel()
        if self._is_paused:
            self._timer.stop()
        else:
            self._timer.start()

    def _start_search(self) -> None:
        session = self._context.session

        def check_pairs(progress_callback: ProgressCallback) -> bool:
            search_duplicates(session, progress_callback)
            return session.has_permission(Permission.REVIEW) and bool(list_duplicates(session))

        # The pages report an unreachable store.
        self.run_with_progress(check_pairs, self.pairs_checked.emit, lambda _message: None)
