"""The view for signed-in staff: the sidebar and its pages. Locking deletes all of it."""

from functools import partial

from PySide6.QtCore import QTimer
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QApplication, QStackedWidget, QWidget

from signenrol.services.maintenance import BackupStatus, get_backup_status
from signenrol.services.settings import Settings, get_settings
from signenrol.services.stale_quality import recompute_stale_quality
from signenrol.ui.admin.backups import BackupsSection
from signenrol.ui.common.api_controller import ApiController
from signenrol.ui.common.context import AppContext, PageId
from signenrol.ui.common.dialogs import Dialog, request_confirmation, show_message
from signenrol.ui.common.duplicate_monitor import DuplicateMonitor
from signenrol.ui.common.idle_timer import IdleTimer
from signenrol.ui.common.layout import create_column, create_row
from signenrol.ui.common.page import Page
from signenrol.ui.common.small_screens import PageViewport, is_small_window
from signenrol.ui.common.tasks import BackgroundTask
from signenrol.ui.navigation import NavigationSidebar, get_navigation_items, get_page_class
from signenrol.ui.signer.site_branding import BrandingModel
lazy from signenrol.ui.operator.request_bar import RequestBar

# Another kiosk may change the settings or create a backup.
_REFRESH_INTERVAL_MS = 10 * 60 * 1000


class Workspace(QWidget):
    """Constructs each page when it is first opened, and keeps it until the application locks."""

    def __init__(self, context: AppContext) -> None:
        super().__init__()
        self._context = context
        self._page_classes: dict[PageId, type[Page]] = {}
        self._pages: dict[PageId, Page] = {}
        self.current_page: Page | None = None
        self._navigation_timer = QTimer(self, singleShot=True)
        self._navigation_timer.timeout.connect(self._advance_navigation)
        items = get_navigation_items(context.session)
        self._pending_navigation: tuple[PageId, object] = items[0].page_id, None
        self._page_titles = {item.page_id: item.title for item in items}
        if PageId.VERIFY in self._page_titles:
            self._page_titles[PageId.SETUP] = self.tr("Set-up")
        self.sidebar, self._stack = NavigationSidebar(context, items), QStackedWidget()
        self._page_column = create_column((PageViewport(self._stack), 1), gap=0)
        self.setLayout(create_row(self.sidebar, (self._page_column, 1), gap=0))
        self._request_bar: RequestBar | None = None  # created when the API first listens
        self._api_controller = context.get_singleton(ApiController)
        self._api_controller.status_changed.connect(self._update_api_widgets)
        self._update_api_widgets()

        # The default timeout applies until the site settings have been loaded.
        self.idle_timer = IdleTimer(self, Settings().lock_idle_s)
        self.idle_timer.remaining_changed.connect(self._on_idle_countdown)
        self.idle_timer.expired.connect(context.request_lock)
        self._status_task, self._maintenance_task = BackgroundTask(self), BackgroundTask(self)
        self._duplicate_monitor = DuplicateMonitor(self, context)
        self._duplicate_monitor.pairs_checked.connect(self.sidebar.review_notice.setVisible)
        self._refresh_timer = QTimer(self, interval=_REFRESH_INTERVAL_MS)
        self._refresh_timer.timeout.connect(self._load_site_status)
        self._refresh_timer.timeout.connect(self._duplicate_monitor.schedule_search)
        self._refresh_timer.start()

        self.sidebar.lock_button.clicked.connect(self._on_lock_clicked)
        self.sidebar.backup_requested.connect(self._on_backup_requested)
        context.navigation_requested.connect(self.open_page)
        context.activity_reported.connect(self.idle_timer.reset)
        context.settings_changed.connect(self._load_site_status)
        context.backup_created.connect(self._load_site_status)
        self._load_site_status()
        context.signers_imported.connect(self._reassess_stale_templates)
        self._reassess_stale_templates()
        self.open_page(*self._pending_navigation)

    def open_page(self, page_id: PageId, argument: object = None) -> None:
        """Activate the page `page_id` with `argument`, if the account has access to it."""
        if page_id in self._page_titles and not self._context.in_kiosk_mode:
            self.sidebar.set_current_page(page_id)
            self._pending_navigation = page_id, argument
            self._navigation_timer.start()

    def get_unsaved_warning(self) -> str | None:
        """Return a description of what locking or closing would discard, or None."""
        warnings = (page.get_unsaved_warning() for page in self._pages.values())
        return " ".join(filter(None, warnings)) or None

    def close_pages(self) -> None:
        """Stop the timers, notify every page of the lock, and delete the pages."""
        self.idle_timer.stop()
        self._refresh_timer.stop()
        self._duplicate_monitor.stop()
        self._navigation_timer.stop()
        if self.current_page is not None:
            self.current_page.on_deactivated()
        for page in self._pages.values():
            page.on_locked()
            page.deleteLater()  # a page that was never shown has no parent

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.sidebar.set_compact(is_small_window(self))

    def _advance_navigation(self) -> None:
        """Perform the next stage of the pending navigation."""
        page_id, argument = self._pending_navigation
        page = self._pages.get(page_id)
        # Import, construct and show in separate event loop iterations, to keep stalls short.
        if page_id not in self._page_classes:
            self._page_classes[page_id] = get_page_class(page_id)
            self._navigation_timer.start()
        elif page is None:
            self._pages[page_id] = self._page_classes[page_id](self._context)
            self._pages[page_id].customer_changed.connect(self._update_api_widgets)
            self._pages[page_id].customer_changed.connect(self._pause_duplicate_search)
            self._navigation_timer.start()
        elif page is not self.current_page or argument is not None:
            if self.current_page is not None and self.current_page is not page:
                self.current_page.on_deactivated()
            if self._stack.indexOf(page) < 0:
                self._stack.addWidget(page)
            self.current_page = page
            self._stack.setCurrentWidget(page)
            page.on_activated(argument)
            self.setWindowTitle(self._page_titles[page_id])

    def _update_api_widgets(self) -> None:
        """Show the API's failure, if any, and its requests unless a customer is being served."""
        self.sidebar.show_api_error(self._api_controller.error_message)
        if self._request_bar is None:
            if not self._api_controller.port or PageId.VERIFY not in self._page_titles:
                return
            self._request_bar = RequestBar(self._context)
            self._request_bar.hidden_count_changed.connect(self.sidebar.show_request_count)
            self._page_column.insertWidget(0, self._request_bar)
        self._request_bar.set_suppressed(
            any(page.is_serving_customer for page in self._pages.values())
        )

    def _pause_duplicate_search(self) -> None:
        is_serving = any(page.is_serving_customer for page in self._pages.values())
        self._duplicate_monitor.set_paused(is_serving)

    def _on_idle_countdown(self, remaining_s: int) -> None:
        self.sidebar.show_lock_countdown(remaining_s)
        dialog = QApplication.activeModalWidget()
        if isinstance(dialog, Dialog) and dialog.task.is_busy:
            self.idle_timer.reset()  # do not lock during a modal task, such as a restore

    def _on_lock_clicked(self) -> None:
        if warning := self.get_unsaved_warning():
            title, action = self.tr("Lock now?"), self.tr("Lock")
            request_confirmation(
                self, title, warning, action, self._context.request_lock, danger=True
            )
        else:
            self._context.request_lock()

    def _load_site_status(self) -> None:
        self._context.get_singleton(BrandingModel).reload_branding()
        session = self._context.session
        self._status_task.run(
            lambda: (get_settings(session), get_backup_status(session)),
            lambda status: self._apply_site_status(*status),
            lambda _message: None,  # the pages report an unreachable store
        )

    def _apply_site_status(self, settings: Settings, backup: BackupStatus) -> None:
        self.idle_timer.timeout_s = settings.lock_idle_s
        self.sidebar.backup_reminder.setVisible(backup.is_overdue and not self._context.is_demo)

    def _reassess_stale_templates(self) -> None:
        self._maintenance_task.run_with_progress(
            partial(recompute_stale_quality, self._context.session), self._on_quality_recomputed
        )

    def _on_quality_recomputed(self, template_count: int) -> None:
        if template_count:
            self._context.signers_changed.emit()

    def _on_backup_requested(self) -> None:
        if self._context.session.is_supervisor:
            self.open_page(PageId.RECORDS, BackupsSection)
        else:
            message = self.tr(
                "The signers have not been backed up lately. Please tell a supervisor."
            )
            show_message(self, self.tr("A backup is due"), message)
