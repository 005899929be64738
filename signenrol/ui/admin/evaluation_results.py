"""The results of an evaluation, with export to HTML and CSV."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import QCoreApplication
from PySide6.QtWidgets import QPlainTextEdit

from signenrol.domain.rates import format_rate
from signenrol.evaluation.report import write_html_report, write_scores_csv
from signenrol.evaluation.scores import ProbeKind
from signenrol.evaluation.summary import EvaluationResult, Exclusion
from signenrol.services.session import Session
from signenrol.ui.admin.error_rates import DetCurve, ErrorRatePanel
from signenrol.ui.common.buttons import Button
from signenrol.ui.common.dialogs import Dialog
from signenrol.ui.common.file_dialogs import select_save_path
from signenrol.ui.common.labels import ElidedLabel
from signenrol.ui.common.layout import STRETCH, create_column, create_row
from signenrol.ui.common.panels import Banner, Card, MetricView
from signenrol.ui.common.tasks import BackgroundTask
from signenrol.ui.common.theme import Severity
from signenrol.verifier.constants import SecurityLevel

type _ResultWriter = Callable[[EvaluationResult, Path], None]


def create_exclusion_list(exclusions: Sequence[Exclusion]) -> QPlainTextEdit:
    """Return a read-only text box with one line for each of `exclusions`."""
    text_edit = QPlainTextEdit("\n".join(map(str, exclusions)), readOnly=True, tabChangesFocus=True)
    text_edit.setAccessibleName(QCoreApplication.translate("EvaluationResultsCard", "Left out"))
    return text_edit


class EvaluationResultsCard(Card):
    """Shows the EERs and DET curves of an evaluation. Confirmations appear in `banner`."""

    def __init__(self, session: Session, banner: Banner) -> None:
        super().__init__()
        self._session, self._banner, self._task = session, banner, BackgroundTask(self)
        self._evaluation: EvaluationResult | None = None
        self._exclusions: Sequence[Exclusion] = ()
        self._kind_names = {
            ProbeKind.SKILLED: self.tr("Skilled forgeries"),
            ProbeKind.RANDOM: self.tr("Others' own signatures"),
        }
        caption = self.tr("{}: equal error rate")
        self._eer_metrics = {
            kind: MetricView(caption.format(name)) for kind, name in self._kind_names.items()
        }
        self._title_label = ElidedLabel("", "strong")
        self.error_rate_panel = ErrorRatePanel()
        self._exclusions_button = Button("", self._show_exclusions, icon="warning")
        report_export = self.tr("Web page (*.html)"), "evaluation.html", write_html_report
        scores_export = self.tr("CSV (*.csv)"), "scores.csv", write_scores_csv
        buttons = create_row(
            self._exclusions_button,
            STRETCH,
            Button(self.tr("Save scores…"), partial(self._open_save_dialog, *scores_export)),
            Button(
                self.tr("Save report…"),
                partial(self._open_save_dialog, *report_export),
                icon="file",
            ),
        )
        metric_row = create_row(*((metric, 1) for metric in self._eer_metrics.values()))
        self.body.addLayout(
            create_column(self._title_label, metric_row, (self.error_rate_panel, 1), buttons)
        )

    def show_result(self, result: EvaluationResult, active_level: SecurityLevel | None) -> None:
        """Show `result`, with `active_level` marked as in force."""
        self._evaluation, summary = result, result.summary
        title = self.tr("{} writers from {} (method {}, protocol {})")
        self._title_label.setText(
            title.format(summary.writers, summary.corpus.name, summary.method, summary.protocol)
        )
        for kind, metric in self._eer_metrics.items():
            estimate = summary.get_eer_estimate(kind)
            metric.value_label.setText(format_rate(estimate.eer, estimate.interval))
        curves = [
            DetCurve(self._kind_names[kind], curve.false_accepts, curve.false_rejects)
            for kind, curve in result.det_curves.items()
        ]
        self.error_rate_panel.show_error_rates(curves, summary.operating_points, active_level)
        self._exclusions = (*summary.bad_files, *summary.failures_to_enrol)
        self._exclusions_button.setText(self.tr("{} left out…").format(len(self._exclusions)))
        self._exclusions_button.setVisible(bool(self._exclusions))

    def _show_exclusions(self) -> None:
        title = self.tr("Files and writers left out")
        exclusion_list = create_exclusion_list(self._exclusions)
        Dialog(self, title, exclusion_list, action=self.tr("Close"), cancellable=False).open()

    def _open_save_dialog(self, name_filter: str, file_name: str, write: _ResultWriter) -> None:
        select_save_path(
            self, self.tr("Save"), name_filter, file_name, partial(self._save_file, write)
        )

    def _save_file(self, write: _ResultWriter, path: Path) -> None:
        evaluation = self._evaluation
        assert evaluation is not None  # the buttons are visible only with a result

        def write_file() -> None:
            self._session.require_export_allowed(path)
            write(evaluation, path)

        self._task.run(
            write_file,
            lambda _: self._banner.show_message(
                self.tr("Saved {}.").format(path.name), Severity.SUCCESS
            ),
        )
