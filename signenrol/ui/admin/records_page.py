"""The Records page: personal data, the overview, the audit trail and backups."""

from typing import override

from signenrol.domain.signer_row import SignerRow
from signenrol.ui.admin.activity import ActivitySection
from signenrol.ui.admin.audit import AuditSection
from signenrol.ui.admin.backups import BackupsSection
from signenrol.ui.admin.personal_data import PersonalDataSection
from signenrol.ui.admin.sections import Section, SectionedPage
from signenrol.ui.common.context import AppContext


class RecordsPage(SectionedPage):
    """Opens on the tab that its subject names, or on the personal data of a signer."""

    def __init__(self, context: AppContext) -> None:
        super().__init__(context)
        sections: dict[type[Section], str] = {
            PersonalDataSection: self.tr("Personal data"),
            ActivitySection: self.tr("Overview"),
            AuditSection: self.tr("Audit trail"),
            BackupsSection: self.tr("Backups"),
        }
        subtitle = self.tr(
            "Answer requests about personal data, see who did what, and keep the store safe."
        )
        if not context.session.is_supervisor:
            subtitle = self.tr("See who did what, and check the store.")
            del sections[PersonalDataSection]
            sections[BackupsSection] = self.tr("Store check")
        self.set_sections(self.tr("Records"), subtitle, sections)

    @override
    def on_activated(self, subject: object) -> None:
        has_signer = isinstance(subject, SignerRow) and self.context.session.is_supervisor
        super().on_activated(PersonalDataSection if has_signer else subject)
        if isinstance(subject, SignerRow) and isinstance(self.current_section, PersonalDataSection):
            self.current_section.select_signer(subject)
