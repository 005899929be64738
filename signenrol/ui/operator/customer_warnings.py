"""The warnings that staff see from the moment they pick a customer until the visit ends."""

from PySide6.QtCore import QCoreApplication

from signenrol.domain.records import IdCheck, Suspension
from signenrol.domain.signer_row import ReviewState
from signenrol.ui.common.formatting import format_datetime, isolate_bidi
from signenrol.ui.common.labels import Badge
from signenrol.ui.common.panels import Banner
from signenrol.ui.common.theme import Severity
from signenrol.ui.operator.verification_flow import VerificationFlow

translate = QCoreApplication.translate

_MAX_NOTE_LENGTH = 160  # characters


class CustomerWarnings:
    """A banner with the full text, and a badge for when a banner would resize the signing area."""

    def __init__(self) -> None:
        self.banner, self.badge = Banner(), Badge()

    def show_warnings(self, flow: VerificationFlow, *, as_badge: bool) -> None:
        """Show the warnings about the signer of `flow`, or hide both widgets if there are none."""
        warnings = _list_warnings(flow)
        self.badge.setVisible(bool(warnings) and as_badge)
        if not warnings or as_badge:
            self.banner.clear()
        if warnings:
            severity, title, _ = warnings[0]
            self.badge.set_status(title, severity)
            text = "\n".join(f"{title}. {details}" for _, title, details in warnings)
            if not as_badge and text != self.banner.text():
                self.banner.show_message(text, severity)


def _list_warnings(flow: VerificationFlow) -> list[tuple[Severity, str, str]]:
    """Return the severity, title and details of each warning, most urgent first."""
    warnings, activity = [], flow.activity
    if activity and activity.suspension:
        title = translate("Warning", "Suspended")
        warnings.append((Severity.ERROR, title, _describe_record(activity.suspension)))
    if activity and activity.failed_id_check and flow.id_check is None:
        title = translate("Warning", "Failed ID check")
        warnings.append((Severity.ERROR, title, _describe_record(activity.failed_id_check)))
    if activity and (attempt_count := activity.fraudulent_attempt_count):
        details = translate("Warning", "Attempts in this name that a supervisor has marked: {}.")
        title = translate("Warning", "Fraud on record")
        warnings.append((Severity.WARNING, title, details.format(attempt_count)))
    if flow.signer is not None and flow.signer.review_state is ReviewState.RE_ENROL:
        details = translate("Warning", "A reviewer asked for it. Check their ID, then enrol them.")
        warnings.append((Severity.WARNING, translate("Warning", "Should enrol again"), details))
    return warnings


def _describe_record(record: IdCheck | Suspension) -> str:
    """Return when and by whom `record` was made, and the beginning of its note."""
    text = translate("Warning", "Recorded on {} by {}.").format(
        format_datetime(record.created_at), isolate_bidi(record.created_by.name)
    )
    note = " ".join(record.note.split())
    if len(note) > _MAX_NOTE_LENGTH:
        note = note[:_MAX_NOTE_LENGTH] + "…"
    return f"{text} “{isolate_bidi(note)}”" if note else text
