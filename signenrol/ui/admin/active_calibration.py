"""The active calibration's source and error rates, and the dialog that installs a new one."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
from PySide6.QtCore import QCoreApplication
from PySide6.QtWidgets import QWidget

from signenrol.domain.rates import get_operating_points
from signenrol.services.calibration import ActiveCalibration, install_calibration
from signenrol.services.calibration_file import read_calibration_file
from signenrol.ui.admin.error_rates import DetCurve, ErrorRatePanel, LevelTable
from signenrol.ui.admin.evaluation_results import create_exclusion_list
from signenrol.ui.admin.security_level import SecurityLevelSection
from signenrol.ui.common.buttons import Button
from signenrol.ui.common.context import AppContext, PageId
from signenrol.ui.common.dialogs import Dialog
from signenrol.ui.common.file_dialogs import select_file
from signenrol.ui.common.formatting import format_date
from signenrol.ui.common.labels import Badge, Label
from signenrol.ui.common.layout import LARGE_GAP_PX, STRETCH, create_column, create_row
from signenrol.ui.common.panels import Card, MetricView, create_divider
from signenrol.ui.common.tasks import BackgroundTask
from signenrol.ui.common.theme import Severity
from signenrol.verifier.calibration import load_default_calibration
from signenrol.verifier.constants import SecurityLevel
lazy from signenrol.evaluation.calibration import CalibrationResult

SIDE_PANEL_WIDTH_PX = 380
_FINGERPRINT_DIGITS = 16  # enough for a visual comparison

_EXCLUSION_LIST_HEIGHT_PX = 90
_INSTALL_DIALOG_WIDTH_PX = 680


class ActiveCalibrationView(QWidget):
    """Shows the active calibration. The "Measure" button calls `on_measure`."""

    def __init__(self, context: AppContext, on_measure: Callable[[], object]) -> None:
        super().__init__()
        self._context = context
        self._name_label, self._badge = Label("", "heading"), Badge()
        self._history_label, self._credit_label = Label("", "muted"), Label("", "caption")
        self._count_metrics = [
            MetricView(caption)
            for caption in (self.tr("Writers"), self.tr("Genuine"), self.tr("Forgeries"))
        ]
        self._prototype_metrics = [
            MetricView(caption) for caption in (self.tr("Low"), self.tr("Medium"), self.tr("High"))
        ]
        self._revert_button = Button(self.tr("Go back to the shipped one…"), self._confirm_revert)
        self._revert_button.hide()
        file_button = Button(self.tr("Install from a file…"), self._prompt_for_file)
        self._file_task, self._level = BackgroundTask(self), SecurityLevel.STANDARD
        self._basis_label = Label("", "muted")
        self.error_rate_panel = ErrorRatePanel()
        source_card = Card(
            create_row((self._name_label, 1), self._badge),
            self._history_label,
            create_row(*((metric, 1) for metric in self._count_metrics)),
            create_divider(),
            Label(self.tr("Entropy prototypes (bit/s)"), "strong"),
            create_row(*((metric, 1) for metric in self._prototype_metrics)),
            create_divider(),
            self._credit_label,
            STRETCH,
            self._revert_button.expand_horizontally(),
            file_button.expand_horizontally(),
            Button(
                self.tr("Measure your own signers"), on_measure, "primary"
            ).expand_horizontally(),
        )
        source_card.setFixedWidth(SIDE_PANEL_WIDTH_PX)
        open_settings = partial(context.navigate_to, PageId.SETTINGS, SecurityLevelSection)
        title = create_column(
            Label(self.tr("Security levels"), "heading"), self._basis_label, gap=2
        )
        level_button = Button(self.tr("Change the level"), open_settings)
        error_card = Card(
            create_row((title, 1), level_button),
            (self.error_rate_panel, 1),
        )
        self.setLayout(create_row(source_card, (error_card, 1), gap=LARGE_GAP_PX - 4))
        for button in (level_button, file_button):
            button.setVisible(context.session.is_supervisor)

    def show_calibration(self, active: ActiveCalibration, level: SecurityLevel) -> None:
        """Show the `active` calibration, with `level` marked as in force."""
        source, rule = active.calibration.source, active.calibration.rule
        self._level = level
        fitted_text = self.tr("Fitted on {}.").format(format_date(source.fitted_on))
        if active.installed_at is None:
            self._badge.set_status(self.tr("Shipped"), Severity.NEUTRAL)
            installed_text = self.tr(
                "Your own signers and tablet may differ: measure them to find out."
            )
        else:
            self._badge.set_status(self.tr("This site's"), Severity.INFO)
            installed_text = self.tr("Installed on {} by {}.")
            installed_text = installed_text.format(
                format_date(active.installed_at), active.installed_by
            )
        self._name_label.setText(source.name)
        self._history_label.setText(f"{fitted_text} {installed_text}")
        self._revert_button.setVisible(
            active.installed_at is not None and self._context.session.is_supervisor
        )
        counts = source.writer_count, source.genuine_count, source.forgery_count
        for metric, count in zip(self._count_metrics, counts, strict=True):
            metric.value_label.setText(f"{count:,}")
        for metric, (_, entropy) in zip(
            self._prototype_metrics, active.calibration.prototypes, strict=True
        ):
            metric.value_label.setText(f"{entropy:.1f}")
        fingerprint = self.tr("Fingerprint {}").format(source.fingerprint[:_FINGERPRINT_DIGITS])
        self._credit_label.setText(f"{source.credit}\n\n{fingerprint}".strip())
        self._basis_label.setText(
            self.tr("Measured on writers left out of the fit.")
            if source.forgery_count
            else self.tr("The curve and the forgeries accepted are from an earlier calibration.")
        )
        rates = np.array(
            [(point.false_accept_rate, point.false_reject_rate) for point in rule.det_curve]
        )
        curve = DetCurve(self.tr("Skilled forgeries"), rates[:, 0], rates[:, 1])
        self.error_rate_panel.show_error_rates([curve], get_operating_points(rule), level)

    def _prompt_for_file(self) -> None:
        name_filter = f"{self.tr('Calibrations')} (*.json);;{self.tr('All files')} (*)"
        select_file(self, self.tr("Install a calibration"), name_filter, self._read_file)

    def _read_file(self, path: Path) -> None:
        self._file_task.run(
            lambda: CalibrationResult(read_calibration_file(path), (), ()),
            lambda result: InstallCalibrationDialog(
                self, self._context, result, self._level
            ).open(),
        )

    def _confirm_revert(self) -> None:
        session, settings_changed = self._context.session, self._context.settings_changed

        def on_revert() -> None:
            dialog.run_task(
                lambda: install_calibration(session, load_default_calibration()),
                lambda _: settings_changed.emit(),
            )

        text = self.tr("It applies from the next attempt. This site's calibration stays on record.")
        title = self.tr("Go back to the shipped calibration?")
        dialog = Dialog(self, title, Label(text), action=self.tr("Go back"), on_action=on_revert)
        dialog.open()


class InstallCalibrationDialog(Dialog):
    """Shows the error rates of a fitted calibration, and installs it on confirmation."""

    def __init__(
        self,
        parent: QWidget,
        context: AppContext,
        result: CalibrationResult,
        level: SecurityLevel | None,
    ) -> None:
        source = result.calibration.source
        description = QCoreApplication.translate(
            "InstallCalibrationDialog",
            "It was fitted on {} writers, with {} genuine signatures and {} forgeries. It would "
            "apply from the next attempt, at every kiosk that shares this store.",
        )
        level_table = LevelTable()
        level_table.show_levels(get_operating_points(result.calibration.rule), level)
        widgets: list[QWidget] = [
            Label(
                description.format(source.writer_count, source.genuine_count, source.forgery_count)
            ),
            level_table,
            *(Label(note, "muted") for note in result.notes),
        ]
        if result.exclusions:
            exclusion_list = create_exclusion_list(result.exclusions)
            exclusion_list.setFixedHeight(_EXCLUSION_LIST_HEIGHT_PX)
            count_text = QCoreApplication.translate("InstallCalibrationDialog", "{} left out")
            widgets += [Label(count_text.format(len(result.exclusions)), "strong"), exclusion_list]
        install = partial(install_calibration, context.session, result.calibration)
        super().__init__(
            parent,
            QCoreApplication.translate("InstallCalibrationDialog", "Install the new calibration?"),
            *widgets,
            action=QCoreApplication.translate("InstallCalibrationDialog", "Install"),
            on_action=lambda: self.run_task(install, lambda _: context.settings_changed.emit()),
        )
        self.setFixedWidth(_INSTALL_DIALOG_WIDTH_PX)
