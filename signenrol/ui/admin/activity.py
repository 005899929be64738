"""The Overview tab: activity by kiosk, operator, day or entropy category."""

from collections.abc import Callable
from functools import partial
from typing import override

from PySide6.QtWidgets import QComboBox

from signenrol.domain.activity import ActivityCount, ActivityGroup, ActivityReport, Grouping
from signenrol.domain.rates import format_proportion, format_rate
from signenrol.services.activity import load_activity
from signenrol.ui.admin.period_picker import PeriodPicker
from signenrol.ui.admin.sections import Section
from signenrol.ui.common.context import AppContext
from signenrol.ui.common.formatting import isolate_bidi
from signenrol.ui.common.labels import Label
from signenrol.ui.common.layout import GAP_PX, STRETCH, create_column, create_row
from signenrol.ui.common.panels import Card, MetricView
from signenrol.ui.common.tables import DataTable, TableColumn
from signenrol.ui.common.theme import Severity

_MAX_NAMED_GROUPS = 5  # in the warning; the table marks all of them


class ActivitySection(Section):
    """Shows the totals of a period and one grouping of them, and warns of unusual groups."""

    def __init__(self, context: AppContext) -> None:
        super().__init__(context)
        self._report: ActivityReport | None = None
        self._period_picker = PeriodPicker(day_count=30)
        self._grouping_box = QComboBox()
        self._grouping_box.setAccessibleName(self.tr("Group by"))
        for grouping, title in (
            (Grouping.KIOSK, self.tr("By kiosk")),
            (Grouping.OPERATOR, self.tr("By operator")),
            (Grouping.DAY, self.tr("By day")),
            (Grouping.CATEGORY, self.tr("By entropy category")),
        ):
            self._grouping_box.addItem(title, grouping.value)
        columns: list[TableColumn[ActivityGroup]] = [
            TableColumn(self.tr("Enrolments"), _get_formatter(ActivityCount.ENROLMENTS), 106),
            TableColumn(self.tr("Visits"), _get_formatter(ActivityCount.VISITS), 72),
            TableColumn(
                self.tr("First-try matches"),
                lambda group: format_proportion(group.first_try_matches),
                220,
            ),
            TableColumn(self.tr("Rejections"), _get_formatter(ActivityCount.REJECTIONS), 98),
            TableColumn(
                self.tr("ID checks"), lambda group: format_proportion(group.id_checks), 220
            ),
            TableColumn(self.tr("Locks"), _get_formatter(ActivityCount.LOCKS), 68),
        ]
        self._metrics = [MetricView(column.title) for column in columns]
        self.table = DataTable(
            self.tr("Activity"), TableColumn(self.tr("Group"), self._format_name), *columns
        )
        explanation = self.tr(
            "Rates are per visit, with 95% intervals. ⚠ marks a group whose interval does not "
            "overlap that of the others. Erased signers and compared files are not counted."
        )
        self.setLayout(
            create_column(
                self.banner,
                create_row(self._grouping_box, self._period_picker, STRETCH),
                Card(create_row(*self._metrics), margin=GAP_PX),
                (self.table, 1),
                Label(explanation, "caption"),
            )
        )
        self._period_picker.period_changed.connect(self.reload_data)
        self._grouping_box.currentIndexChanged.connect(self._show_groups)

    @override
    def reload_data(self) -> None:
        self.banner.clear()
        self.read_task.run_with_progress(
            partial(load_activity, self.context.session, self._period_picker.period),
            self._show_report,
            self.banner.show_error,
        )

    def _show_report(self, report: ActivityReport) -> None:
        self._report, total = report, report.total
        values = (
            f"{total.counts[ActivityCount.ENROLMENTS]:,}",
            f"{total.counts[ActivityCount.VISITS]:,}",
            format_rate(total.first_try_matches.rate),
            f"{total.counts[ActivityCount.REJECTIONS]:,}",
            format_rate(total.id_checks.rate),
            f"{total.counts[ActivityCount.LOCKS]:,}",
        )
        for metric, value in zip(self._metrics, values, strict=True):
            metric.value_label.setText(value)
        unusual_names = [
            isolate_bidi(group.name)
            for grouping in (Grouping.KIOSK, Grouping.OPERATOR)
            for group in report.groups[grouping]
            if group.is_unusual(total)
        ]
        if unusual_names:
            message = self.tr("These kiosks and operators differ from the others: {}.")
            names = ", ".join(unusual_names[:_MAX_NAMED_GROUPS])
            self.banner.show_message(message.format(names), Severity.WARNING)
        self._show_groups()

    def _show_groups(self) -> None:
        if self._report:
            self.table.set_rows(self._report.groups[Grouping(self._grouping_box.currentData())])

    def _format_name(self, group: ActivityGroup) -> str:
        is_unusual = self._report and group.is_unusual(self._report.total)
        is_category = self._grouping_box.currentData() == Grouping.CATEGORY
        name = group.name.capitalize() if is_category else group.name
        return f"⚠ {name}" if is_unusual else name


def _get_formatter(count: ActivityCount) -> Callable[[ActivityGroup], str]:
    return lambda group: f"{group.counts[count]:,}"
