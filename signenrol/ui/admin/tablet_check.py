"""The Tablet check page: what the tablet reports, and how to correct its configuration."""

import sys
from functools import partial
from typing import override

from PySide6.QtCore import QCoreApplication, QRectF, Qt, QTimer
from PySide6.QtGui import QColor, QPainter, QPen

from signenrol.domain.site import Permission
from signenrol.errors import UnusableSignatureError
from signenrol.machine import read_tablet_name
from signenrol.signature.diagnostics import (
    MAX_ASPECT_RATIO,
    MIN_RATE_HZ,
    PenDiagnostics,
    compute_pen_diagnostics,
)
from signenrol.ui.admin.tablet_name_dialog import TabletNameDialog
from signenrol.ui.capture.canvas import SignatureCanvas
from signenrol.ui.capture.device import is_generic_name
from signenrol.ui.common.buttons import Button
from signenrol.ui.common.context import AppContext
from signenrol.ui.common.layout import create_row
from signenrol.ui.common.page import Page, create_page_header
from signenrol.ui.common.panels import Banner, Card, MetricView
from signenrol.ui.common.tasks import BackgroundTask
from signenrol.ui.common.theme import Severity, get_theme
from signenrol.ui.signer.view_host import SignerViewHost

translate = QCoreApplication.translate


_REFRESH_INTERVAL_MS = 250
_GUIDE_RADIUS_FRACTION = 0.3  # of the canvas height
_UNKNOWN_TEXT = "–"
_BANNER_HEIGHT_PX = 72  # fixed at two lines: a height change would resize and clear the canvas


def _get_mouse_only_advice() -> str:
    """Return this platform's advice for a tablet that delivers only mouse events."""
    remedies = {
        "win32": translate("TabletCheckPage", "turn on “Use Windows Ink” in the tablet’s driver"),
        "darwin": translate(
            "TabletCheckPage", "install the maker’s driver and allow it in Privacy & Security"
        ),
    }
    linux_remedy = translate(
        "TabletCheckPage", "install the Wacom or libinput driver and plug the tablet in again"
    )
    return translate(
        "TabletCheckPage",
        "Only mouse events arrive. If that was the pen, {}. "
        "Signature pads that need their maker’s own software, such as Wacom STU, do not work.",
    ).format(remedies.get(sys.platform, linux_remedy))


def _get_tablet_advice(diagnostics: PenDiagnostics, is_identified: bool) -> tuple[str, Severity]:
    """Return the message and severity for the most serious problem in `diagnostics`."""
    aspect_ratio = diagnostics.aspect_ratio
    if aspect_ratio is not None and max(aspect_ratio, 1 / aspect_ratio) > MAX_ASPECT_RATIO:
        return translate(
            "TabletCheckPage",
            "The mapping is stretched: a circle comes out {:.2f} times as wide as it is high. "
            "In the tablet’s settings, map it to one screen and turn on “Force proportions” "
            "or “Keep aspect ratio”.",
        ).format(aspect_ratio), Severity.WARNING
    if diagnostics.rate_hz is not None and diagnostics.rate_hz < MIN_RATE_HZ:
        return translate(
            "TabletCheckPage",
            "The pen reports fewer than {:.0f} times a second, which loses detail. "
            "Connect the tablet by cable, and not through a remote desktop.",
        ).format(MIN_RATE_HZ), Severity.WARNING
    if not is_identified:
        return translate(
            "TabletCheckPage",
            "The pen works, but this system does not say which tablet it is. Until a supervisor "
            "names it, signatures are compared as if each came from a different tablet.",
        ), Severity.WARNING
    if aspect_ratio is None:
        return translate(
            "TabletCheckPage",
            "The pen works. To check the mapping, trace round a coin or a cup in one stroke.",
        ), Severity.INFO
    if diagnostics.pressure_range is None:
        return translate(
            "TabletCheckPage",
            "The mapping is true, but the pen reports no pressure. "
            "Signatures can be checked without it, a little less accurately.",
        ), Severity.INFO
    return translate(
        "TabletCheckPage", "The tablet is ready: the pen works and the mapping is true."
    ), Severity.SUCCESS


class _CircleGuideCanvas(SignatureCanvas):
    """A canvas with a dashed circle as its guide."""

    @override
    def draw_guide(self, painter: QPainter) -> None:
        centre, radius = QRectF(self.rect()).center(), self.height() * _GUIDE_RADIUS_FRACTION
        painter.setPen(QPen(QColor(get_theme().colours.outline), 2, Qt.PenStyle.DashLine))
        painter.drawEllipse(centre, radius, radius)


class TabletCheckPage(Page):
    """Measures the pen input of a test drawing, which is never stored."""

    def __init__(self, context: AppContext) -> None:
        super().__init__(context)
        self.canvas = _CircleGuideCanvas(pen_only=True)
        self.canvas.setAccessibleName(self.tr("Test surface"))
        self.canvas.setWindowTitle(self.tr("Tablet check"))
        self.canvas.setMinimumHeight(200)
        # A pen display maps only to its own screen, so the canvas is shown there.
        self._view_host = SignerViewHost(context, self.canvas, allow_kiosk_mode=False)
        self._banner = Banner()
        self._rate_metric = MetricView(self.tr("Rate"))
        self._duplicate_metric = MetricView(self.tr("Repeated stamps"))
        self._pressure_metric = MetricView(self.tr("Pressure"))
        self._tilt_metric = MetricView(self.tr("Tilt"))
        self._aspect_ratio_metric = MetricView(self.tr("Width to height"))
        self._metrics = (
            self._rate_metric,
            self._duplicate_metric,
            self._pressure_metric,
            self._tilt_metric,
            self._aspect_ratio_metric,
        )
        subtitle = self.tr(
            "Lay a coin or a cup on the tablet and trace round it. It should come out round."
        )
        clear_button = Button(self.tr("Clear"), self._clear_results, icon="clear")
        self._name_button = Button(self.tr("Name the tablet…"), self._open_name_dialog)
        self._banner.setFixedHeight(_BANNER_HEIGHT_PX)
        self.set_content(
            create_page_header(self.tr("Tablet check"), subtitle, self._name_button, clear_button),
            (self._view_host, 1),
            Card(create_row(*self._metrics)),
            self._banner,
        )
        self._name_button.setVisible(context.session.has_permission(Permission.ADMINISTER))
        self._task = BackgroundTask(self)
        self._refresh_timer = QTimer(self, interval=_REFRESH_INTERVAL_MS)
        self._refresh_timer.timeout.connect(self._start_measurement)
        self.canvas.changed.connect(self._on_canvas_changed)
        self.canvas.mouse_rejected.connect(self._on_mouse_rejected)
        self._clear_results()

    @override
    def on_activated(self, subject: object) -> None:
        self._view_host.attach_view()
        self._clear_results()

    @override
    def on_deactivated(self) -> None:
        self._view_host.detach_view()
        self.canvas.clear()

    def _clear_results(self) -> None:
        self.canvas.clear()
        for metric in self._metrics:
            metric.value_label.setText(_UNKNOWN_TEXT)
        self._name_button.setEnabled(bool(read_tablet_name().model))
        self._banner.show_message(self.tr("Waiting for the pen."), Severity.NEUTRAL)

    def _open_name_dialog(self) -> None:
        dialog = TabletNameDialog(self, self.context.session)
        dialog.accepted.connect(self._start_measurement)
        dialog.open()

    def _on_mouse_rejected(self) -> None:
        self._banner.show_message(_get_mouse_only_advice(), Severity.ERROR)

    def _on_canvas_changed(self) -> None:
        if self.canvas.is_writing:
            self._refresh_timer.start()
        else:
            self._refresh_timer.stop()
            self._start_measurement()

    def _start_measurement(self) -> None:
        if self.canvas.is_empty:
            self._task.cancel()
            return
        try:
            drawing = self.canvas.get_capture().signature
        except UnusableSignatureError:  # the drawing exceeds the capture limits
            self._clear_results()
        else:
            if is_generic_name(self.canvas.pen_name or ""):
                self._name_button.setEnabled(True)
            show_diagnostics = partial(self._show_diagnostics, drawing.device is not None)
            self._task.run(lambda: compute_pen_diagnostics(drawing), show_diagnostics)

    def _show_diagnostics(self, is_identified: bool, diagnostics: PenDiagnostics) -> None:
        not_reported = self.tr("Not reported")
        for metric, value, template, placeholder in (
            (self._rate_metric, diagnostics.rate_hz, "{0:.0f} Hz", _UNKNOWN_TEXT),
            (
                self._duplicate_metric,
                diagnostics.repeated_timestamp_fraction,
                "{0:.0%}",
                _UNKNOWN_TEXT,
            ),
            (
                self._pressure_metric,
                diagnostics.pressure_range,
                "{0[0]:.0%} – {0[1]:.0%}",
                not_reported,
            ),
            (
                self._tilt_metric,
                diagnostics.tilt_range_degrees,
                "{0[0]:.0f}° – {0[1]:.0f}°",
                not_reported,
            ),
            (self._aspect_ratio_metric, diagnostics.aspect_ratio, "{0:.2f}", _UNKNOWN_TEXT),
        ):
            metric.value_label.setText(placeholder if value is None else template.format(value))
        if not self.canvas.is_writing:
            self._banner.show_message(*_get_tablet_advice(diagnostics, is_identified))
