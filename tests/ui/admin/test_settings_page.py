import pytest
from PySide6.QtWidgets import QComboBox, QPlainTextEdit, QSpinBox

from signenrol.errors import SignenrolError
from signenrol.services.calibration import get_active_calibration
from signenrol.services.settings import get_settings
from signenrol.ui.admin.accounts import AccountsSection
from signenrol.ui.admin.consent import ConsentSection
from signenrol.ui.admin.limits import LimitsSection
from signenrol.ui.admin.security_level import SecurityLevelSection
from signenrol.ui.admin.settings_page import SettingsPage
from signenrol.ui.common.credentials import RecoveryCodeView
from signenrol.verifier.constants import SecurityLevel
from tests.stores import PASSPHRASE, SUPERVISOR_NAME
from tests.ui.helpers import (
    click_button,
    find_button,
    find_widget,
    get_active_dialog,
    get_visible_text,
    type_into,
)
from tests.ui.review.helpers import select_item

NEW_PASSPHRASE = "another long passphrase"


@pytest.fixture
def open_section(context, show_widget):
    return lambda section_class=None: (
        show_widget(SettingsPage(context), section_class).current_section
    )


def enter_new_passphrase(label):
    type_into(get_active_dialog(), label, NEW_PASSPHRASE)
    type_into(get_active_dialog(), "The same again", NEW_PASSPHRASE)


def select_account(accounts, name):
    accounts.table.selectRow([account.name for account in accounts.table.rows].index(name))


def test_passphrase_change_requires_the_current_passphrase(open_section, session):
    click_button(open_section(), "Change passphrase…")
    enter_new_passphrase("New passphrase")
    type_into(get_active_dialog(), "Present passphrase", "not the passphrase")
    click_button(get_active_dialog(), "Change")
    assert get_active_dialog().banner.isVisible()
    type_into(get_active_dialog(), "Present passphrase", PASSPHRASE)
    click_button(get_active_dialog(), "Change")
    assert session.authenticate_account(SUPERVISOR_NAME, NEW_PASSPHRASE).is_supervisor


def test_each_level_shows_its_false_reject_rate_and_can_be_selected(open_section, session):
    levels, rule = (
        open_section(SecurityLevelSection),
        get_active_calibration(session).calibration.rule,
    )
    for level in SecurityLevel:
        card = find_button(levels, level.title()).parent()
        assert (
            f"{rule.get_error_rates(level).false_reject_rate:.1%}\nof genuine"
            in get_visible_text(card)
        )
    click_button(levels, "Strict")
    assert get_settings(session).level is SecurityLevel.STANDARD
    click_button(levels, "Use this level")
    assert get_settings(session).level is SecurityLevel.STRICT


def test_limits_are_saved_only_if_valid(open_section, session):
    limits = open_section(LimitsSection)
    find_widget(limits, "Due for erasure when inactive for", QSpinBox).setValue(3)
    find_widget(limits, "Lock the signer after", QSpinBox).setValue(2)  # before the ID check at 3
    click_button(limits, "Save")
    assert limits.get_unsaved_warning()
    assert get_settings(session).lock_after == 5

    find_widget(limits, "Lock the signer after", QSpinBox).setValue(4)
    click_button(limits, "Save")
    settings = get_settings(session)
    assert (settings.retention_years, settings.lock_after) == (3, 4)
    assert not limits.get_unsaved_warning()


def test_editing_consent_makes_a_version_and_keeps_the_old_one_readable(open_section, session):
    consent, before = open_section(ConsentSection), get_settings(session).consent
    editor = find_widget(consent, "Consent text", QPlainTextEdit)
    click_button(consent, "Deutsch")
    editor.setPlainText("<b>Ich willige ein.</b>")
    click_button(consent, "English")
    click_button(consent, "Save as a new version")
    after = get_settings(session).consent
    assert (after.version, after.texts) == (2, before.texts | {"de": "<b>Ich willige ein.</b>"})

    click_button(consent, "Deutsch")
    versions = find_widget(consent, "Version", QComboBox)
    versions.setCurrentIndex(1)
    versions.activated.emit(1)
    assert (editor.toPlainText(), editor.isReadOnly()) == (before.texts["de"], True)
    assert not consent.get_unsaved_warning()


def test_an_account_is_added_promoted_given_a_passphrase_and_removed(open_section, session):
    accounts = open_section(AccountsSection)
    click_button(accounts, "Add an account…")
    type_into(get_active_dialog(), "Account name", "Desk 2")
    type_into(get_active_dialog(), "Passphrase", PASSPHRASE)
    type_into(get_active_dialog(), "The same again", PASSPHRASE)
    click_button(get_active_dialog(), "Add")
    assert not session.authenticate_account("Desk 2", PASSPHRASE).is_supervisor

    select_account(accounts, "Desk 2")
    click_button(accounts, "Change role…")
    select_item(get_active_dialog(), "Role", "Supervisor")
    click_button(get_active_dialog(), "Change")
    select_account(accounts, "Desk 2")
    click_button(accounts, "New passphrase…")
    enter_new_passphrase("New passphrase")
    click_button(get_active_dialog(), "Replace")
    assert session.authenticate_account("Desk 2", NEW_PASSPHRASE).is_supervisor

    select_account(accounts, "Desk 2")
    click_button(accounts, "Remove…")
    click_button(get_active_dialog(), "Remove")
    with pytest.raises(SignenrolError):
        session.authenticate_account("Desk 2", NEW_PASSPHRASE)
    select_account(accounts, SUPERVISOR_NAME)
    assert not find_button(accounts, "Remove…").isEnabled()


def test_a_new_recovery_code_needs_the_passphrase_again(open_section):
    accounts = open_section(AccountsSection)
    click_button(accounts, "Make a new code…")
    assert accounts.findChild(RecoveryCodeView) is None
    type_into(get_active_dialog(), "Passphrase", PASSPHRASE)
    click_button(get_active_dialog(), "Continue")
    assert get_active_dialog().findChild(RecoveryCodeView).code in get_visible_text(
        get_active_dialog()
    )
