"""The form that starts an evaluation or a calibration, with progress and cancellation."""

from collections.abc import Callable
from functools import cached_property
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QComboBox, QProgressBar, QStackedWidget, QWidget

from signenrol.evaluation.settings import EvaluationMethod, EvaluationProtocol, EvaluationSettings
from signenrol.evaluation.summary import EvaluationResult
from signenrol.evaluation.workers import EvaluationStage, StageProgressCallback
from signenrol.services.evaluation import (
    CalibrationChoice,
    EvaluationRequest,
    calibrate_on_corpus,
    evaluate_corpus,
)
from signenrol.services.session import Session
from signenrol.ui.admin.active_calibration import SIDE_PANEL_WIDTH_PX, InstallCalibrationDialog
from signenrol.ui.admin.evaluation_results import EvaluationResultsCard
from signenrol.ui.common.buttons import Button
from signenrol.ui.common.context import AppContext
from signenrol.ui.common.fields import create_field
from signenrol.ui.common.file_dialogs import select_directory
from signenrol.ui.common.labels import Label
from signenrol.ui.common.layout import (
    LARGE_GAP_PX,
    MARGIN_PX,
    SMALL_GAP_PX,
    STRETCH,
    create_column,
    create_row,
    create_scroll_area,
)
from signenrol.ui.common.panels import Banner, Card, EmptyState
from signenrol.ui.common.tasks import BackgroundTask, ProgressCallback
from signenrol.ui.common.theme import Severity
from signenrol.verifier.constants import SecurityLevel
lazy from signenrol.evaluation.calibration import CalibrationResult

_STUDY_INDEX = 1  # among the sources


class EvaluationForm(QWidget):
    """Selects the corpus, method and protocol of an evaluation."""

    def __init__(self) -> None:
        super().__init__()
        self._directories: list[Path | None] = [None, None]  # the store's signers, and its study
        self._method_names = {
            EvaluationMethod.DEFAULT: self.tr("The kiosk's verifier"),
            EvaluationMethod.ALL_POINTS: self.tr("Shape: all points"),
            EvaluationMethod.RANDOM_POINTS: self.tr("Shape: random points"),
            EvaluationMethod.GENETIC: self.tr("Shape: genetic algorithm (slow)"),
            EvaluationMethod.WALL: self.tr("Shape: Wall, fixed threshold"),
            EvaluationMethod.WALL_VARIANCE: self.tr("Shape: Wall, steadiest count"),
            EvaluationMethod.WALL_DTW: self.tr("Shape: Wall, closest references"),
            EvaluationMethod.HMM: self.tr("Hidden Markov model"),
            EvaluationMethod.GMM: self.tr("Gaussian mixture model"),
        }
        self._protocol_names = {
            None: self.tr("As the signatures allow"),
            EvaluationProtocol.KIOSK: self.tr("The first ten, as at a kiosk"),
            EvaluationProtocol.FIRST_FIVE: self.tr("The first five"),
            EvaluationProtocol.RANDOM_FIVE: self.tr("Five at random, ten times"),
        }
        self._source_box = _create_combo_box(
            self.tr("This store's signers"), self.tr("The site study")
        )
        self._method_box = _create_combo_box(*self._method_names.values())
        self._protocol_box = _create_combo_box(*self._protocol_names.values())
        self._same_device_box = QCheckBox(self.tr("All files are from one tablet"))
        self._cross_validate_box = QCheckBox(self.tr("Test a calibration fitted on these files"))
        self._cross_validate_box.setAccessibleDescription(
            self.tr("Otherwise the calibration in force scores.")
        )
        browse_button = Button(
            self.tr("Choose a folder…"), self._open_directory_dialog, "quiet", icon="folder"
        )
        self.setLayout(
            create_column(
                create_column(
                    create_field(self.tr("Signatures"), self._source_box),
                    browse_button,
                    gap=SMALL_GAP_PX,
                ),
                create_field(self.tr("Method"), self._method_box),
                create_field(self.tr("References"), self._protocol_box),
                create_column(self._same_device_box, self._cross_validate_box, gap=SMALL_GAP_PX),
            )
        )
        self._source_box.currentIndexChanged.connect(self._on_source_changed)
        self._on_source_changed()

    def get_request(self) -> EvaluationRequest:
        """Return the request that the form's fields describe."""
        directory = self._directories[self._source_box.currentIndex()]
        settings = EvaluationSettings(
            list(self._method_names)[self._method_box.currentIndex()],
            list(self._protocol_names)[self._protocol_box.currentIndex()],
            same_device=bool(directory) and self._same_device_box.isChecked(),
        )
        choice = CalibrationChoice.ACTIVE
        use_study = self._source_box.currentIndex() == _STUDY_INDEX
        if (directory or use_study) and self._cross_validate_box.isChecked():
            choice = CalibrationChoice.CROSS_VALIDATED
        directories = [directory] if directory else []
        return EvaluationRequest(
            directories, settings=settings, calibration_choice=choice, use_study=use_study
        )

    def select_study(self) -> None:
        """Select the site study as the corpus."""
        self._source_box.setCurrentIndex(_STUDY_INDEX)

    def _open_directory_dialog(self) -> None:
        select_directory(self, self.tr("Choose a folder of writers"), self._add_directory)

    def _add_directory(self, directory: Path) -> None:
        if directory not in self._directories:
            self._directories.append(directory)
            self._source_box.addItem(self.tr("Folder: {}").format(directory.name))
        self._source_box.setCurrentIndex(self._directories.index(directory))

    def _on_source_changed(self) -> None:
        # A store records each signature's device, and only its study has forgeries to fit on.
        self._same_device_box.setEnabled(self._source_box.currentIndex() > _STUDY_INDEX)
        self._cross_validate_box.setEnabled(self._source_box.currentIndex() >= _STUDY_INDEX)


def _create_combo_box(*texts: str) -> QComboBox:
    """Return a combo box of `texts` that can be narrower than its longest item."""
    box = QComboBox()
    box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
    box.addItems(texts)
    return box


class EvaluationView(QWidget):
    """Runs the form's request in the background, and shows its progress and its result."""

    calibration_installed = Signal()

    def __init__(self, context: AppContext) -> None:
        super().__init__()
        self._context = context
        self.active_level: SecurityLevel | None = None
        self.task = BackgroundTask(self)
        # Set by the worker thread before each progress report.
        self._stage = EvaluationStage.READING
        self._stage_names = {
            EvaluationStage.READING: self.tr("Reading signatures"),
            EvaluationStage.MEASURING_QUALITY: self.tr("Measuring entropy"),
            EvaluationStage.EXTRACTING_FEATURES: self.tr("Extracting features"),
            EvaluationStage.FITTING: self.tr("Fitting"),
            EvaluationStage.COMPARING: self.tr("Comparing signatures"),
            EvaluationStage.SUMMARISING: self.tr("Summarising"),
        }
        self.form, self._banner = EvaluationForm(), Banner()
        self._notes_label = Label("", "caption")
        self._notes_label.set_severity(Severity.WARNING)
        calibrate_button = Button(self.tr("Calibrate…"), self._start_calibration)
        self._start_button = Button(
            self.tr("Run the evaluation"), self._start_evaluation, "primary"
        )
        form_area = create_scroll_area(create_column(self.form, self._notes_label, STRETCH))
        side_panel = Card((form_area, 1), create_row(calibrate_button, STRETCH, self._start_button))
        side_panel.setFixedWidth(SIDE_PANEL_WIDTH_PX)
        calibrate_button.setVisible(context.session.is_supervisor)

        self._stage_label = Label("", "heading").align_centre()
        self._progress_bar = QProgressBar(textVisible=False)
        self._progress_bar.setAccessibleName(self.tr("Progress"))
        self._cancel_button = Button(self.tr("Cancel"), self.task.cancel)
        buttons = create_row(STRETCH, self._cancel_button, STRETCH)
        self._progress_card = Card(
            STRETCH, self._stage_label, self._progress_bar, buttons, STRETCH, margin=2 * MARGIN_PX
        )
        placeholder_text = self.tr(
            "Find out how often the verifier errs on your own signers and tablet. A folder holds "
            "one folder for each writer, with “genuine” and “forged” inside."
        )
        self.result_widget: QWidget = Card(
            EmptyState("chart", self.tr("Nothing measured yet"), placeholder_text)
        )
        self._stack = QStackedWidget()
        self._stack.addWidget(self.result_widget)
        self._stack.addWidget(self._progress_card)
        self.setLayout(
            create_row(
                side_panel,
                (create_scroll_area(create_column(self._banner, (self._stack, 1))), 1),
                gap=LARGE_GAP_PX - 4,
            )
        )

        self.task.disable_while_busy(self.form, calibrate_button, self._start_button)
        self.task.busy_changed.connect(self._on_busy_changed)
        self.task.progress_changed.connect(self._show_progress)

    @cached_property
    def _results_card(self) -> EvaluationResultsCard:
        return EvaluationResultsCard(self._context.session, self._banner)

    def _start_evaluation(self) -> None:
        # Constructed now: constructing and populating it in one step would block the GUI thread.
        self._stack.addWidget(self._results_card)
        self._start_job(evaluate_corpus, self._show_results)

    def _start_calibration(self) -> None:
        self._start_job(calibrate_on_corpus, self._open_install_dialog)

    def _start_job[Result](
        self,
        job: Callable[[Session, EvaluationRequest, StageProgressCallback], Result],
        on_success: Callable[[Result], None],
    ) -> None:
        """Run `job` on the form's request off the GUI thread, then call `on_success`."""
        session, request = self._context.session, self.form.get_request()

        def run_job(progress_callback: ProgressCallback) -> Result:
            def report_stage(stage: EvaluationStage, completed: int, total: int) -> None:
                self._stage = stage
                progress_callback(completed, total)

            return job(session, request, report_stage)

        self._banner.clear()
        self._stage = EvaluationStage.READING
        self._show_progress(0, 0)
        self.task.run_with_progress(run_job, on_success, self._banner.show_error)

    def _on_busy_changed(self, is_busy: bool) -> None:
        self._stack.setCurrentWidget(self._progress_card if is_busy else self.result_widget)
        (self._cancel_button if is_busy else self._start_button).setFocus()

    def _show_progress(self, completed: int, total: int) -> None:
        self._stage_label.setText(self._stage_names[self._stage])
        # A maximum of 0 shows a busy indicator, which suits a stage of one step.
        self._progress_bar.setMaximum(total if total > 1 else 0)
        self._progress_bar.setValue(completed)

    def _show_results(self, result: EvaluationResult) -> None:
        self.result_widget = self._results_card
        self._results_card.show_result(result, self.active_level)
        self._stack.setCurrentWidget(self._results_card)
        self._notes_label.setText(" ".join(result.summary.notes))

    def _open_install_dialog(self, result: CalibrationResult) -> None:
        dialog = InstallCalibrationDialog(self, self._context, result, self.active_level)
        dialog.accepted.connect(self.calibration_installed)
        dialog.open()
