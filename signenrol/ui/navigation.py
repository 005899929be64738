"""Page navigation: the pages of each role, the sidebar and the keyboard shortcuts."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from PySide6.QtCore import QCoreApplication, Signal
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QFrame, QWidget

from signenrol.ui.common.branding import create_wordmark
from signenrol.ui.common.buttons import Button
from signenrol.ui.common.context import AppContext, PageId
from signenrol.ui.common.dialogs import Dialog, show_message
from signenrol.ui.common.duplicate_monitor import SHOW_DUPLICATES
from signenrol.ui.common.labels import Badge, ElidedLabel, Label
from signenrol.ui.common.layout import (
    GAP_PX,
    LARGE_GAP_PX,
    SMALL_GAP_PX,
    STRETCH,
    create_column,
    create_row,
    wrap_layout,
)
from signenrol.ui.common.page import Page
from signenrol.ui.common.panels import create_divider
from signenrol.ui.common.theme import Severity
lazy from signenrol.domain.site import Permission
lazy from signenrol.services.session import Session
lazy from signenrol.ui.admin.calibration_page import CalibrationPage
lazy from signenrol.ui.admin.records_page import RecordsPage
lazy from signenrol.ui.admin.settings_page import SettingsPage
lazy from signenrol.ui.admin.setup_page import SetupPage
lazy from signenrol.ui.admin.tablet_check import TabletCheckPage
lazy from signenrol.ui.common.record_labels import format_role
lazy from signenrol.ui.operator.enrolment_page import EnrolmentPage
lazy from signenrol.ui.operator.verification_page import VerificationPage
lazy from signenrol.ui.review.tab import ReviewTab

_SIDEBAR_WIDTH_PX, _COMPACT_SIDEBAR_WIDTH_PX = 208, 70
_LOGO_SIZE_PX = 34
_LOCK_WARNING_S = 20


@dataclass(frozen=True)
class NavigationItem:
    """One item of the navigation sidebar."""

    page_id: PageId
    title: str
    icon: str
    shortcut: str  # the same for every role


def get_navigation_items(session: Session) -> list[NavigationItem]:
    """Return the sidebar items that the account of `session` may open, from top to bottom."""
    translate = QCoreApplication.translate
    items = [
        NavigationItem(PageId.VERIFY, translate("Navigation", "Verify"), "verify", "Ctrl+1"),
        NavigationItem(PageId.ENROL, translate("Navigation", "Enrol"), "enrol", "Ctrl+2"),
        NavigationItem(PageId.REVIEW, translate("Navigation", "Review"), "review", "Ctrl+3"),
        NavigationItem(PageId.RECORDS, translate("Navigation", "Records"), "store", "Ctrl+4"),
        NavigationItem(
            PageId.CALIBRATION, translate("Navigation", "Calibration"), "chart", "Ctrl+5"
        ),
        NavigationItem(PageId.TABLET, translate("Navigation", "Tablet check"), "tablet", "Ctrl+6"),
        NavigationItem(PageId.SETTINGS, translate("Navigation", "Settings"), "settings", "Ctrl+7"),
    ]
    permissions = {
        PageId.VERIFY: Permission.SERVE,
        PageId.ENROL: Permission.SERVE,
        PageId.TABLET: Permission.SERVE,
        PageId.SETTINGS: Permission.ANY_ROLE,
    }
    return [
        item
        for item in items
        if session.has_permission(permissions.get(item.page_id, Permission.REVIEW))
    ]


def get_page_class(page_id: PageId) -> type[Page]:
    """Import and return the class of `page_id`. This defines Qt classes: call on the GUI thread."""
    match page_id:  # a dict would resolve every lazy import at once
        case PageId.VERIFY:
            return VerificationPage
        case PageId.ENROL:
            return EnrolmentPage
        case PageId.REVIEW:
            return ReviewTab
        case PageId.RECORDS:
            return RecordsPage
        case PageId.CALIBRATION:
            return CalibrationPage
        case PageId.TABLET:
            return TabletCheckPage
        case PageId.SETTINGS:
            return SettingsPage
        case PageId.SETUP:
            return SetupPage


class NavigationSidebar(QFrame):
    """Shows a button for each page, the signed-in account and the backup reminder."""

    backup_requested = Signal()

    def __init__(self, context: AppContext, items: Sequence[NavigationItem]) -> None:
        super().__init__()
        self.setProperty("role", "sidebar")
        self.setFixedWidth(_SIDEBAR_WIDTH_PX)
        self._page_buttons = {
            item.page_id: _create_sidebar_button(
                item.title, item.icon, item.shortcut, partial(context.navigate_to, item.page_id)
            )
            for item in items
        }
        for button in self._page_buttons.values():
            button.setCheckable(True)
        self.lock_button = _create_sidebar_button(self.tr("Lock"), "lock", "Ctrl+L")
        self.backup_reminder = Button(
            self.tr("Backup is due"), self.backup_requested.emit, "notice"
        )
        self.backup_reminder.set_icon("warning")
        self.backup_reminder.hide()
        self._request_badge = Badge(severity=Severity.WARNING)
        self._request_badge.hide()
        self._api_notice = Button(
            self.tr("API not running"), self._show_api_error, "notice", icon="warning"
        )
        self.show_api_error("")
        open_duplicates = partial(context.navigate_to, PageId.REVIEW, SHOW_DUPLICATES)
        # A signer may see the sidebar, so the notice does not say what was found.
        self.review_notice = Button(
            self.tr("Review is due"), open_duplicates, "notice", icon="people"
        )
        self.review_notice.hide()

        session = context.session
        demo_badge = Badge(self.tr("Demo: nothing kept"), Severity.WARNING)
        leave_button = Button(
            self.tr("Leave the demo"), context.close_store, "sidebar", icon="back"
        ).expand_horizontally()
        role = format_role(session.account.role)
        account = create_column(
            ElidedLabel(session.account.name, "strong"), Label(role, "caption"), gap=0
        )
        account.setContentsMargins(GAP_PX, SMALL_GAP_PX, GAP_PX, SMALL_GAP_PX)
        header = wrap_layout(create_column(create_wordmark(_LOGO_SIZE_PX, "heading"), demo_badge))
        margin = SMALL_GAP_PX + 2
        header.setContentsMargins(margin, margin, margin, LARGE_GAP_PX + 2)
        account_widget = wrap_layout(account)
        self._full_width_widgets = (header, account_widget)
        self._is_compact = False
        self.setLayout(
            create_column(
                header,
                *self._page_buttons.values(),
                STRETCH,
                self._request_badge,
                self._api_notice.expand_horizontally(),
                self.review_notice.expand_horizontally(),
                self.backup_reminder.expand_horizontally(),
                SMALL_GAP_PX,
                create_divider(),
                account_widget,
                self.lock_button,
                leave_button,
                gap=4,
                margin=GAP_PX,
            )
        )
        for button in self.findChildren(Button):
            button.setAccessibleName(button.text())
        demo_badge.setVisible(context.is_demo)
        leave_button.setVisible(context.is_demo)

    def set_compact(self, is_compact: bool) -> None:
        """Show only the buttons' icons if `is_compact`, which leaves more room for the page."""
        if is_compact == self._is_compact:
            return
        self._is_compact = is_compact
        self.setFixedWidth(_COMPACT_SIDEBAR_WIDTH_PX if is_compact else _SIDEBAR_WIDTH_PX)
        for widget in self._full_width_widgets:
            widget.setVisible(not is_compact)
        for button in self.findChildren(Button):
            button.setText("" if is_compact else button.accessibleName())

    def set_current_page(self, current_page_id: PageId) -> None:
        """Highlight the button of `current_page_id`."""
        for page_id, button in self._page_buttons.items():
            button.setChecked(page_id is current_page_id)

    def show_request_count(self, request_count: int) -> None:
        """Show that `request_count` API requests wait until the current customer has left."""
        template = "{}" if self._is_compact else self.tr("Requests pending: {}")
        self._request_badge.setText(template.format(request_count))
        self._request_badge.setVisible(request_count > 0)

    def show_api_error(self, message: str) -> None:
        """Show a notice that opens `message`, or hide the notice if it is empty."""
        self._api_error_message = message
        self._api_notice.setVisible(bool(message))

    def _show_api_error(self) -> None:
        show_message(self, self._api_notice.accessibleName(), self._api_error_message)

    def show_lock_countdown(self, remaining_s: int) -> None:
        """Show `remaining_s` on the lock button shortly before the idle lock."""
        if remaining_s > _LOCK_WARNING_S:
            text = "" if self._is_compact else self.tr("Lock")
        else:
            text = ("{}" if self._is_compact else self.tr("Locking in {} s")).format(remaining_s)
        self.lock_button.setText(text)


def _create_sidebar_button(
    title: str, icon: str, key_sequence: str, on_click: partial[None] | None = None
) -> Button:
    button = Button(title, on_click, "sidebar", icon=icon).expand_horizontally()
    shortcut = QShortcut(QKeySequence(key_sequence), button)  # setText() resets a button's shortcut
    shortcut.activated.connect(button.click)
    button.setToolTip(shortcut.key().toString(QKeySequence.SequenceFormat.NativeText))
    return button


def show_shortcuts(parent: QWidget, session: Session) -> None:
    """Open a dialog that lists the keyboard shortcuts available on every page."""
    translate = QCoreApplication.translate
    titles_by_shortcut = {item.shortcut: item.title for item in get_navigation_items(session)} | {
        "Ctrl+L": translate("Shortcuts", "Lock"),
        "F11": translate("Shortcuts", "Full screen"),
        "Ctrl+Q": translate("Shortcuts", "Close the application"),
    }
    native_format = QKeySequence.SequenceFormat.NativeText
    rows = [
        create_row((Label(title), 1), Badge(QKeySequence(shortcut).toString(native_format)))
        for shortcut, title in titles_by_shortcut.items()
    ]
    Dialog(
        parent,
        translate("Shortcuts", "Keyboard shortcuts"),
        create_column(*rows, gap=SMALL_GAP_PX),
        action=translate("Shortcuts", "Close"),
        cancellable=False,
    ).open()
