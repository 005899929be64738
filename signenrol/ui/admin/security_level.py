"""The Security level tab: choosing a level, given the measured error rates of each."""

from functools import partial
from typing import override

from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QButtonGroup, QRadioButton

from signenrol.domain.rates import Bounds, format_bounds, format_rate
from signenrol.services.calibration import ActiveCalibration, get_active_calibration
from signenrol.services.settings import Settings, change_settings, get_settings
from signenrol.ui.admin.sections import Section
from signenrol.ui.common.buttons import Button
from signenrol.ui.common.context import AppContext, PageId
from signenrol.ui.common.labels import Badge, Label
from signenrol.ui.common.layout import SMALL_GAP_PX, STRETCH, create_column, create_row
from signenrol.ui.common.panels import Card, create_divider
from signenrol.ui.common.theme import Severity, set_style_properties
from signenrol.verifier.constants import VISIT_ATTEMPT_COUNT, SecurityLevel
from signenrol.verifier.rule import ErrorRates


class SecurityLevelSection(Section):
    """Shows one card per security level, and saves the selected level."""

    def __init__(self, context: AppContext) -> None:
        super().__init__(context)
        self._active_level: SecurityLevel | None = None
        self._cards = {
            SecurityLevel.RELAXED: _LevelCard(
                self.tr("Relaxed"), self.tr("For low stakes, where a short queue matters most.")
            ),
            SecurityLevel.STANDARD: _LevelCard(
                self.tr("Standard"),
                self.tr("The default. It suits everyday business at a counter."),
            ),
            SecurityLevel.STRICT: _LevelCard(
                self.tr("Strict"),
                self.tr("For high stakes. Enrolling a high-entropy signature needs a supervisor."),
            ),
        }
        self._button_group = QButtonGroup(self)
        for card in self._cards.values():
            self._button_group.addButton(card.radio_button)
        self._button_group.buttonToggled.connect(self._update_save_button)
        self._source_label = Label("", "muted")
        self._save_button = Button(self.tr("Use this level"), self._save_level, "primary")
        open_calibration = partial(context.navigate_to, PageId.CALIBRATION)
        self.setLayout(
            create_column(
                create_row(*((card, 1) for card in self._cards.values())),
                self._source_label,
                create_row(
                    Button(self.tr("See the calibration"), open_calibration, icon="chart"),
                    STRETCH,
                    self._save_button,
                ),
                self.banner,
                STRETCH,
            )
        )
        self._update_save_button()

    @override
    def reload_data(self) -> None:
        session = self.context.session
        self.run_read(
            lambda: (get_settings(session), get_active_calibration(session)),
            lambda result: self._show_levels(*result),
        )

    def _show_levels(self, settings: Settings, active: ActiveCalibration) -> None:
        self._active_level, calibration = settings.level, active.calibration
        for level, card in self._cards.items():
            card.show_rates(calibration.rule.get_error_rates(level), level is settings.level)
        self._cards[settings.level].radio_button.setChecked(True)
        source_text = self.tr(
            "The rates are for one attempt on the tablet used at enrolment. They were measured on "
            "{} ({} writers, each left out of the fit). Your own signers and tablet may differ."
        )
        if not calibration.source.forgery_count:
            source_text = self.tr(
                "The rejections were measured on {} ({} writers). It has no forgeries, so those "
                "rates are carried over from the calibration before it."
            )
        self._source_label.setText(
            source_text.format(calibration.source.name, calibration.source.writer_count)
        )
        self._update_save_button()

    def _get_selected_level(self) -> SecurityLevel | None:
        return next(
            (level for level, card in self._cards.items() if card.radio_button.isChecked()), None
        )

    def _update_save_button(self) -> None:
        self._save_button.setEnabled(self._get_selected_level() is not self._active_level)

    def _save_level(self) -> None:
        self.run_write(
            partial(change_settings, self.context.session, level=self._get_selected_level()),
            self._on_saved,
        )

    def _on_saved(self, _: Settings) -> None:
        self.banner.show_message(
            self.tr("The level applies from the next attempt."), Severity.SUCCESS
        )
        self.context.settings_changed.emit()
        self.reload_data()


class _LevelCard(Card):
    """The radio button and error rates of one level. A click anywhere on the card selects it."""

    def __init__(self, name: str, purpose: str) -> None:
        super().__init__(gap=SMALL_GAP_PX)
        self.radio_button = QRadioButton(name)
        self.radio_button.setProperty("role", "heading")
        self.radio_button.toggled.connect(self._on_toggled)
        self._badge = Badge(self.tr("In force"), Severity.INFO)
        self._false_reject_label = Label("–", "title")
        self._false_accept_label = Label("–", "title")
        self._false_reject_details = Label("", "caption")
        self._false_accept_details = Label("", "caption")
        self.body.addLayout(
            create_column(
                create_row(self.radio_button, STRETCH, self._badge),
                Label(purpose, "muted"),
                STRETCH,
                SMALL_GAP_PX,
                create_divider(),
                SMALL_GAP_PX,
                self._false_reject_label,
                Label(self.tr("of genuine signatures are rejected"), "muted"),
                self._false_reject_details,
                SMALL_GAP_PX,
                self._false_accept_label,
                Label(self.tr("of skilled forgeries are accepted"), "muted"),
                self._false_accept_details,
                gap=2,
            )
        )
        self._badge.hide()

    def show_rates(self, rates: ErrorRates, is_active: bool) -> None:
        """Show `rates`, and the "In force" badge if `is_active`."""
        self._false_reject_label.setText(format_rate(rates.false_reject_rate))
        self._false_accept_label.setText(format_rate(rates.false_accept_rate))
        reject_lines = self._describe_uncertainty(
            rates.false_reject_interval, rates.false_reject_range
        )
        accept_lines = self._describe_uncertainty(
            rates.false_accept_interval, rates.false_accept_range
        )
        if (visit_rate := rates.visit_false_accept_rate) is not None:
            visit_text = self.tr("In a visit of {} tries: {}")
            accept_lines.append(visit_text.format(VISIT_ATTEMPT_COUNT, format_rate(visit_rate)))
        self._false_reject_details.setText("\n".join(reject_lines))
        self._false_accept_details.setText("\n".join(accept_lines))
        self._badge.setVisible(is_active)
        description = self.tr(
            "Rejects {} of genuine signatures and accepts {} of skilled forgeries."
        )
        self.radio_button.setAccessibleDescription(
            description.format(self._false_reject_label.text(), self._false_accept_label.text())
        )

    def _describe_uncertainty(
        self, interval: Bounds | None, corpus_range: Bounds | None
    ) -> list[str]:
        """Return a line for the `interval` and the `corpus_range`, if the calibration has them."""
        lines = (
            (self.tr("95% interval: {}"), interval),
            (self.tr("Across corpora: {}"), corpus_range),
        )
        return [text.format(format_bounds(bounds)) for text, bounds in lines if bounds]

    @override
    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.radio_button.click()

    def _on_toggled(self, is_checked: bool) -> None:
        set_style_properties(self, selected=is_checked)
