"""The control that chooses a period: recent days, all time, or two dates."""

from datetime import date, timedelta

from PySide6.QtCore import QDate, Signal
from PySide6.QtWidgets import QComboBox, QDateEdit, QWidget

from signenrol.domain.period import ALL_TIME, Period
from signenrol.ui.common.layout import SMALL_GAP_PX, create_row

_ANY_DATE, _CUSTOM_RANGE = 0, -1  # in place of a number of days
_DATE_WIDTH_PX = 120


class PeriodPicker(QWidget):
    """Offers common periods, starting with the last `day_count` days, or all time for 0."""

    period_changed = Signal()

    def __init__(self, day_count: int = _ANY_DATE) -> None:
        super().__init__()
        self._preset_box = QComboBox()
        self._preset_box.setAccessibleName(self.tr("Period"))
        for title, preset in (
            (self.tr("Any date"), _ANY_DATE),
            (self.tr("Today"), 1),
            (self.tr("Last 7 days"), 7),
            (self.tr("Last 30 days"), 30),
            (self.tr("Last 365 days"), 365),
            (self.tr("Between dates"), _CUSTOM_RANGE),
        ):
            self._preset_box.addItem(title, preset)
        self._preset_box.setCurrentIndex(self._preset_box.findData(day_count))
        self._date_edits = [QDateEdit(QDate.currentDate()) for _ in range(2)]
        names = self.tr("First day"), self.tr("Last day")
        for edit, name in zip(self._date_edits, names, strict=True):
            edit.setAccessibleName(name)
            edit.setDisplayFormat("yyyy-MM-dd")
            edit.setButtonSymbols(QDateEdit.ButtonSymbols.NoButtons)
            edit.setFixedWidth(_DATE_WIDTH_PX)
            edit.setKeyboardTracking(False)
            edit.dateChanged.connect(self.period_changed)
        self.setLayout(create_row(self._preset_box, *self._date_edits, gap=SMALL_GAP_PX))
        self._update_date_edits()
        self._preset_box.currentIndexChanged.connect(self._update_date_edits)
        self._preset_box.currentIndexChanged.connect(self.period_changed)

    @property
    def period(self) -> Period:
        """The chosen period. Two dates may be entered in either order."""
        day_count = self._preset_box.currentData()
        if day_count == _CUSTOM_RANGE:
            days = (edit.date() for edit in self._date_edits)
            return Period(*sorted(date(day.year(), day.month(), day.day()) for day in days))
        if day_count == _ANY_DATE:
            return ALL_TIME
        return Period(date.today() - timedelta(days=day_count - 1))

    def _update_date_edits(self) -> None:
        for edit in self._date_edits:
            edit.setVisible(self._preset_box.currentData() == _CUSTOM_RANGE)
