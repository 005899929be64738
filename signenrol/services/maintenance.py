"""Backup, restore and the integrity check."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path

from signenrol.domain.progress import ProgressCallback
from signenrol.domain.reports import BackupReport, IntegrityReport, RestoreReport
from signenrol.domain.site import Permission
from signenrol.services.permissions import requires_permission
from signenrol.services.session import Session
from signenrol.services.settings import get_settings, merge_restored_settings
from signenrol.store.backup import write_backup
from signenrol.store.integrity import check_integrity
from signenrol.store.restore import restore_backup, restore_without_store


@dataclass(frozen=True)
class BackupStatus:
    """The time of the last backup, and whether the next is overdue."""

    last_backup_at: datetime | None
    is_overdue: bool


@requires_permission(Permission.ANY_ROLE)
def get_backup_status(session: Session) -> BackupStatus:
    """Return the backup status. The first backup is due as soon as the store has a signer."""
    last_backup_at = session.store.read_site().last_backup
    if last_backup_at is None:
        is_overdue = not session.is_demo and bool(session.store.list_signers().signers)
        return BackupStatus(None, is_overdue)
    reminder_interval = timedelta(days=get_settings(session).backup_reminder_days)
    return BackupStatus(last_backup_at, session.clock() - last_backup_at > reminder_interval)


@requires_permission(Permission.ADMINISTER)
def create_backup(
    session: Session, path: Path, progress_callback: ProgressCallback | None = None
) -> BackupReport:
    """Write an encrypted backup to `path`, verify it by reading it back, and return the report."""
    return write_backup(session.store, path, progress_callback)


@requires_permission(Permission.ADMINISTER)
def restore_store(
    location: str, path: Path, passphrase: str | None, session: Session | None = None
) -> RestoreReport:
    """Restore the backup at `path` to `location`, and return the report.

    A working store requires a supervisor's `session`, which this closes. Otherwise `passphrase` is
    that of a supervisor in the backup, or its recovery code.
    """
    if session is None:
        return restore_without_store(location, path, passphrase or "", merge_restored_settings)
    report = restore_backup(session.store, path, passphrase, merge_restored_settings)
    session.close()
    return report


@requires_permission(Permission.REVIEW)
def check_store(
    session: Session, progress_callback: ProgressCallback | None = None
) -> IntegrityReport:
    """Verify every record and the audit chain, and return the report."""
    return check_integrity(session.store, progress_callback)
