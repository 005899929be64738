"""The status text and actions that staff see in each state of a verification."""

from functools import partial
from typing import NamedTuple

from PySide6.QtCore import QCoreApplication, Signal
from PySide6.QtGui import QAccessible, QAccessibleAnnouncementEvent, QResizeEvent

from signenrol.services.next_actions import OperatorAction, VerificationStatus
from signenrol.ui.common.buttons import Button
from signenrol.ui.common.formatting import format_time
from signenrol.ui.common.icons import IconView
from signenrol.ui.common.labels import Label
from signenrol.ui.common.layout import LARGE_GAP_PX, STRETCH, create_column, create_row
from signenrol.ui.common.panels import Card
from signenrol.ui.common.small_screens import is_small_window
from signenrol.ui.common.theme import Severity, set_style_properties
from signenrol.ui.operator.verification_flow import VerificationFlow
from signenrol.ui.operator.widgets import StepWidget

translate = QCoreApplication.translate


_ICON_SIZE_PX = 96
_MAX_ACTION_COUNT = 3


class StatusMessage(NamedTuple):
    """The status for staff. It has no score or cause: staff open the details for those."""

    icon: str
    severity: Severity
    title: str
    instruction: str


def get_status_message(status: VerificationStatus, flow: VerificationFlow) -> StatusMessage:
    """Return the message for `status`, completed with the counts and error text of `flow`."""
    match status:
        case VerificationStatus.NOT_SIGNED:
            title = translate("Status", "Not signed")
            text = translate("Status", "Ask the customer to sign, or check their ID instead.")
            return StatusMessage("pen", Severity.INFO, title, text)
        case VerificationStatus.ID_CHECK_DUE:
            title = translate("Status", "Check their ID first")
            return StatusMessage("id-card", Severity.WARNING, title, _format_id_check_text(flow))
        case VerificationStatus.ACCEPTED:
            title = translate("Status", "The signature matches")
            text = translate("Status", "Carry on with the customer’s request.")
            return StatusMessage("tick", Severity.SUCCESS, title, text)
        case VerificationStatus.ACCEPTED_ID_CHECK_DUE:
            title = translate("Status", "The signature matches, but check their ID")
            text = translate("Status", "Their last ID check failed. Carry on only after a new one.")
            return StatusMessage("id-card", Severity.WARNING, title, text)
        case VerificationStatus.REJECTED:
            title = translate("Status", "The signature does not match")
            text = translate(
                "Status", "This happens to genuine customers too. Ask them to sign again."
            )
            return StatusMessage("redo", Severity.WARNING, title, text)
        case VerificationStatus.REJECTED_ID_CHECK_DUE:
            title = translate("Status", "The signature does not match")
            return StatusMessage("id-card", Severity.ERROR, title, _format_id_check_text(flow))
        case VerificationStatus.REJECTED_AND_LOCKED:
            return _create_locked_message(translate("Status", "No match, and now locked"))
        case VerificationStatus.LOCKED:
            return _create_locked_message(translate("Status", "Locked after repeated rejections"))
        case VerificationStatus.UNLOCKED:
            title = translate("Status", "Unlocked")
            text = translate("Status", "The customer may sign again.")
            return StatusMessage("unlock", Severity.INFO, title, text)
        case VerificationStatus.SUSPENDED:
            title = translate("Status", "Suspended by a supervisor")
            text = translate(
                "Status", "Their signature cannot be used. Check their ID, and call a supervisor."
            )
            return StatusMessage("lock", Severity.ERROR, title, text)
        case VerificationStatus.CONFLICT:
            title = translate("Status", "Enrolled at two kiosks")
            text = translate(
                "Status", "Check their ID. A supervisor must choose one enrolment in Review."
            )
            return StatusMessage("people", Severity.WARNING, title, text)
        case VerificationStatus.INCONSISTENT_TEMPLATE:
            title = translate("Status", "This customer must enrol again")
            text = translate(
                "Status",
                "The enrolled samples are not all one signature, so they accept nobody.\n"
                "Check the customer’s ID, then enrol them again.",
            )
            return StatusMessage("id-card", Severity.WARNING, title, text)
        case VerificationStatus.FAILED:
            title = translate("Status", "Could not be checked")
            text = translate(
                "Status", "{}\nNobody has been accepted. Try again, or check their ID."
            )
            return StatusMessage("warning", Severity.ERROR, title, text.format(flow.error_message))
        case VerificationStatus.ID_CONFIRMED:
            title = translate("Status", "Identity confirmed by ID")
            text = translate(
                "Status", "The ID check is recorded. Carry on with the customer’s request."
            )
            if flow.signer is not None and flow.signer.locked:
                text += "\n" + translate(
                    "Status",
                    "They are still locked, and cannot sign until a supervisor unlocks them.",
                )
            if flow.signer is not None and flow.signer.suspended:
                title = translate("Status", "Identity confirmed, but suspended")
                text = translate(
                    "Status", "The ID check is recorded. Ask a supervisor before you carry on."
                )
                return StatusMessage("id-card", Severity.WARNING, title, text)
            if flow.is_adapted:
                text += "\n" + translate("Status", "Today’s signature now counts as one of theirs.")
            elif OperatorAction.ADAPT_TEMPLATE in flow.next_actions.actions:
                text += "\n" + translate(
                    "Status", "Add today’s signature, so that they are rejected less often."
                )
            return StatusMessage("id-card", Severity.SUCCESS, title, text)
        case VerificationStatus.ID_NOT_CONFIRMED:
            title = translate("Status", "Identity not confirmed")
            text = translate("Status", "The ID check is recorded. Do not go on with the request.")
            return StatusMessage("cross", Severity.ERROR, title, text)


def format_result_time(flow: VerificationFlow) -> str:
    """Return the time and the attempt number of the result in `flow`, or "" if it has none."""
    if flow.id_check is not None:
        time = format_time(flow.id_check.created_at, with_seconds=True)
        return translate("Status", "ID checked at {}").format(time)
    if flow.outcome is not None:
        time = format_time(flow.outcome.attempt.created_at, with_seconds=True)
        return translate("Status", "Try {}, at {}").format(flow.attempt_count, time)
    return ""


def _format_id_check_text(flow: VerificationFlow) -> str:
    assert flow.verification is not None
    retry_state = flow.verification.retry_state
    text = translate(
        "Status",
        "Check the customer’s ID now.\nRejections in a row: {}. Tries left before a lock: {}.",
    )
    return text.format(retry_state.consecutive_rejections, retry_state.remaining_attempts)


def _create_locked_message(title: str) -> StatusMessage:
    text = translate(
        "Status", "Check the customer’s ID. Only a supervisor can let them sign again."
    )
    return StatusMessage("lock", Severity.ERROR, title, text)


class VerificationStatusStep(StepWidget):
    """Shows a status message in large type, with a button for each action."""

    action_selected = Signal(object)
    details_requested = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._action_labels = {
            OperatorAction.NEXT_CUSTOMER: self.tr("Next customer"),
            OperatorAction.SIGN: self.tr("Ask to sign"),
            OperatorAction.RETRY: self.tr("Try again"),
            OperatorAction.CHECK_ID: self.tr("Check ID"),
            OperatorAction.UNLOCK: self.tr("Unlock"),
            OperatorAction.ADAPT_TEMPLATE: self.tr("Add to template"),
            OperatorAction.RE_ENROL: self.tr("Enrol again"),
        }
        self._actions: tuple[OperatorAction, ...] = ()
        self._icon = IconView("tick", Severity.SUCCESS, _ICON_SIZE_PX, circled=True)
        self._title, self._instruction = (
            Label("", "display").align_centre(),
            Label("", "lead").align_centre(),
        )
        self._time_label = Label("", "lead")
        self._signer_label = Label("", "muted").align_centre()
        self._buttons = [
            Button(
                "",
                partial(self._on_button_clicked, index),
                "secondary" if index else "primary",
                large=True,
            )
            for index in range(_MAX_ACTION_COUNT)
        ]
        self._details_button = Button(
            self.tr("Staff details"), self.details_requested.emit, "quiet", icon="eye"
        )
        card = Card(
            STRETCH,
            create_row(STRETCH, self._icon, STRETCH),
            self._title,
            self._instruction,
            self._signer_label,
            LARGE_GAP_PX,
            create_row(STRETCH, *reversed(self._buttons), STRETCH),
            STRETCH,
            create_row((self._time_label, 1), self._details_button),
        )
        self.setLayout(create_column(card))
        self.initial_focus = self._buttons[0]

    def show_status(
        self,
        status: StatusMessage,
        actions: tuple[OperatorAction, ...],
        signer_text: str,
        time_text: str,
        *,
        has_details: bool,
    ) -> None:
        """Show `status`, with a button for each of `actions`.

        `signer_text` is the outcome in the signer's language, for a signer who shares the screen.
        """
        self._actions = actions
        self._icon.set_icon(status.icon, status.severity)
        self._title.setText(status.title)
        self._instruction.setText(status.instruction)
        self._time_label.setText(time_text)
        self._signer_label.setText(signer_text)
        self._signer_label.setVisible(bool(signer_text))
        self._details_button.setVisible(has_details)
        for index, button in enumerate(self._buttons):
            button.setVisible(index < len(self._actions))
            button.setText(
                self._action_labels[self._actions[index]] if index < len(self._actions) else ""
            )
        QAccessible.updateAccessibility(QAccessibleAnnouncementEvent(self, status.title))

    def resizeEvent(self, event: QResizeEvent) -> None:
        is_small = is_small_window(self)
        self._icon.setVisible(not is_small)
        set_style_properties(self._title, role="title" if is_small else "display")

    def _on_button_clicked(self, index: int) -> None:
        self.action_selected.emit(self._actions[index])
