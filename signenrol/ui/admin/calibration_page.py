"""The Calibration page: the active calibration, evaluating or refitting it, and the study."""

from functools import cached_property
from typing import override

from PySide6.QtWidgets import QStackedWidget

from signenrol.services.calibration import ActiveCalibration, get_active_calibration
from signenrol.services.settings import get_settings
from signenrol.services.study_visit import StudyVisit
from signenrol.ui.admin.active_calibration import ActiveCalibrationView
from signenrol.ui.admin.evaluation_view import EvaluationView
from signenrol.ui.admin.study_overview import StudyOverview
from signenrol.ui.common.buttons import SegmentedControl
from signenrol.ui.common.context import AppContext
from signenrol.ui.common.layout import LARGE_GAP_PX, create_column, wrap_layout
from signenrol.ui.common.page import Page, create_page_header
from signenrol.ui.common.panels import Banner
from signenrol.ui.common.small_screens import CompactStack
from signenrol.ui.common.tasks import BackgroundTask
from signenrol.verifier.constants import SecurityLevel
lazy from signenrol.ui.admin.study_visit import StudyVisitView


class CalibrationPage(Page):
    """Switches between the active calibration, the evaluation view and the site study."""

    def __init__(self, context: AppContext) -> None:
        super().__init__(context)
        self._task, self._banner = BackgroundTask(self), Banner()
        study_labels = [self.tr("Site study")] if context.session.is_supervisor else []
        self._view_selector = SegmentedControl(
            self.tr("View"), self.tr("In force"), self.tr("Measure"), *study_labels
        )
        self.active_view = ActiveCalibrationView(context, self._view_selector.buttons[1].click)
        self.evaluation_view = EvaluationView(context)
        views = QStackedWidget()
        views.addWidget(self.active_view)
        views.addWidget(self.evaluation_view)
        self.study_overview = StudyOverview(context)
        views.addWidget(self.study_overview)
        subtitle = self.tr("What the kiosk decides by, and how often it is wrong.")
        header = create_page_header(self.tr("Calibration"), subtitle, self._view_selector)
        self._steps = CompactStack()  # the views, or a volunteer's visit
        self._steps.addWidget(
            wrap_layout(create_column(header, self._banner, (views, 1), gap=LARGE_GAP_PX - 4))
        )
        self.set_content((self._steps, 1))
        self.study_overview.visit_started.connect(self._start_visit)
        self.study_overview.measurement_requested.connect(self.evaluation_view.form.select_study)
        self.study_overview.measurement_requested.connect(self._view_selector.buttons[1].click)
        self._view_selector.index_changed.connect(views.setCurrentIndex)
        self.evaluation_view.calibration_installed.connect(self._view_selector.buttons[0].click)
        context.settings_changed.connect(self._load_calibration)

    @cached_property
    def visit_view(self) -> StudyVisitView:
        """The view of a volunteer's visit, built on first use."""
        view = StudyVisitView(self.context)
        view.ended.connect(self._on_visit_ended)
        self._steps.addWidget(view)
        return view

    @property
    @override
    def is_serving_customer(self) -> bool:
        return self._steps.currentIndex() > 0

    @override
    def on_deactivated(self) -> None:
        if self._steps.count() > 1:
            self.visit_view.end_visit()
            self.visit_view.detach_view()

    @override
    def on_activated(self, subject: object) -> None:
        self._load_calibration()

    @override
    def get_unsaved_warning(self) -> str | None:
        return (
            self.tr("A measurement is still running.")
            if self.evaluation_view.task.is_busy
            else None
        )

    def _start_visit(self, visit: StudyVisit) -> None:
        if self.isVisible():  # otherwise another page has the signer's screen by now
            self.study_overview.banner.clear()
            self._steps.setCurrentWidget(self.visit_view)
            self.visit_view.start_visit(visit)
            self.customer_changed.emit()

    def _on_visit_ended(self, error_message: str) -> None:
        self._steps.setCurrentIndex(0)
        if error_message:
            self.study_overview.banner.show_error(error_message)
        self.customer_changed.emit()

    def _load_calibration(self) -> None:
        session = self.context.session
        self._task.run(
            lambda: (get_active_calibration(session), get_settings(session).level),
            lambda result: self._show_calibration(*result),
            self._banner.show_error,
        )

    def _show_calibration(self, active: ActiveCalibration, level: SecurityLevel) -> None:
        self._banner.clear()
        self.active_view.show_calibration(active, level)
        self.evaluation_view.active_level = level
