"""Keeps a complete but unsaved enrolment in memory while the application is locked."""

from PySide6.QtCore import QObject

from signenrol.services.enrolment import EnrolmentSession
from signenrol.ui.common.context import AppContext


class RetainedEnrolment(QObject):
    """It belongs to the context, because locking deletes the pages."""

    def __init__(self, context: AppContext) -> None:
        super().__init__(context)
        self._context = context
        self._enrolment: EnrolmentSession | None = None

    def set_enrolment(self, enrolment: EnrolmentSession | None) -> None:
        """Retain `enrolment`, or nothing if it is None."""
        self._enrolment = enrolment

    def find_enrolment(self) -> EnrolmentSession | None:
        """Return the enrolment if the signed-in account began it. Otherwise discard it."""
        if self._enrolment is not None and not self._enrolment.was_begun_by(self._context.session):
            self._enrolment = None
        return self._enrolment
