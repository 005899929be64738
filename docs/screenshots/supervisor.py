"""The screenshots of the supervisor's guide."""

from docs.screenshots.recorder import ScreenshotRecorder
from signenrol.ui.admin.activity import ActivitySection
from signenrol.ui.admin.audit import AuditSection
from signenrol.ui.admin.backups import BackupsSection
from signenrol.ui.admin.consent import ConsentSection
from signenrol.ui.admin.personal_data import PersonalDataSection
from signenrol.ui.admin.security_level import SecurityLevelSection
from signenrol.ui.admin.site_branding import BrandingSection
from signenrol.ui.common.context import PageId
from tests.ui.helpers import click_button, get_active_dialog
from tests.ui.review.helpers import select_item


def take_screenshots(recorder: ScreenshotRecorder) -> None:
    """Save the Settings and Records sections and the erasure dialog."""
    for name, destination, section in (
        ("security-level", PageId.SETTINGS, SecurityLevelSection),
        ("name-and-logo", PageId.SETTINGS, BrandingSection),
        ("consent-text", PageId.SETTINGS, ConsentSection),
        ("audit-trail", PageId.RECORDS, AuditSection),
        ("backups", PageId.RECORDS, BackupsSection),
    ):
        recorder.open_page(destination, section)
        recorder.save_screenshot(name)

    records = recorder.open_page(PageId.RECORDS, ActivitySection)
    select_item(records, "Period", "Any date")
    select_item(records, "Group by", "By entropy category")
    recorder.save_screenshot("overview")

    records = recorder.open_page(PageId.RECORDS, PersonalDataSection)
    records.current_section.table.selectRow(2)
    click_button(records, "Erase…")
    recorder.save_screenshot("erasure")
    click_button(get_active_dialog(), "Cancel")
