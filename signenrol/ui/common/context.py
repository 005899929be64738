"""The state that pages share: the session, the machine settings and requests to the window."""

from contextlib import suppress
from enum import StrEnum

from PySide6.QtCore import QObject, QSettings, Signal
from PySide6.QtWidgets import QWidget

from signenrol.errors import SignenrolError
from signenrol.machine import get_setting_path
from signenrol.private_files import create_private_directory
lazy from signenrol.services.session import Session

_MACHINE_SETTINGS_FILE = "machine.ini"  # renaming it discards the stored settings


class PageId(StrEnum):
    """Identifies a page of the navigation sidebar."""

    VERIFY = "verify"
    ENROL = "enrol"
    REVIEW = "review"
    CALIBRATION = "calibration"
    TABLET = "tablet"
    SETTINGS = "settings"
    RECORDS = "records"
    SETUP = "setup"  # not in the sidebar


class AppContext(QObject):
    """Shared state with the lifetime of the window. Its session changes at each unlock."""

    signers_changed = Signal()  # emit after an enrolment, erasure, import or attempt
    signers_imported = Signal()  # emit after an import, whose templates may be stale
    settings_changed = Signal()  # emit after changing the site's settings or calibration
    backup_created = Signal()
    activity_reported = Signal()  # emit to reset the idle timer without user input

    # Requests to the window; pages call the methods below.
    navigation_requested = Signal(object, object)
    lock_requested = Signal()
    kiosk_mode_requested = Signal(object)
    store_close_requested = Signal(str)

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        path = get_setting_path(_MACHINE_SETTINGS_FILE)
        with suppress(OSError):  # the window works without saved settings
            create_private_directory(path.parent)
        # Not encrypted: never store a name, customer reference or signature here.
        self.machine_settings = QSettings(str(path), QSettings.Format.IniFormat, self)
        self.in_kiosk_mode = False
        self._session: Session | None = None

    @property
    def session(self) -> Session:
        """The session of the signed-in account. Raises SignenrolError while locked."""
        if self._session is None:
            raise SignenrolError(self.tr("The kiosk is locked."))
        return self._session

    @property
    def is_demo(self) -> bool:
        """Whether the open store is the temporary store of synthetic signers."""
        return self.session.is_demo

    def set_session(self, session: Session | None) -> None:
        """Set the current `session`: the window passes None when it locks."""
        self._session = session

    def get_singleton[Shared: QObject](self, cls: type[Shared]) -> Shared:
        """Return the one instance of `cls`, creating `cls(self)` on first use.

        The instance must make this context its Qt parent.
        """
        return self.findChild(cls) or cls(self)

    def navigate_to(self, page_id: PageId, argument: object = None) -> None:
        """Open the page `page_id`, and pass `argument` to its `on_activated`."""
        self.navigation_requested.emit(page_id, argument)

    def request_lock(self) -> None:
        """Remove all customer data from the screen, and show the unlock form."""
        self.lock_requested.emit()

    def close_store(self, message: str = "") -> None:
        """Close the store and return to the login screen, which shows `message`."""
        self.store_close_requested.emit(message)

    def enter_kiosk_mode(self, widget: QWidget) -> None:
        """Show only `widget`, full screen. The window then cannot be closed or navigated."""
        self.kiosk_mode_requested.emit(widget)

    def leave_kiosk_mode(self) -> None:
        """Restore the staff view, and return the kiosk widget, hidden, to its previous parent."""
        self.kiosk_mode_requested.emit(None)
