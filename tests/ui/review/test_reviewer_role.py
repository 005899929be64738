"""The window offers a reviewer every action of that role, and no other."""

from PySide6.QtWidgets import QAbstractButton, QTabBar

from signenrol.domain.enums import CaptureSource
from signenrol.domain.records import ReviewFinding
from signenrol.services.adaptation import adapt_template
from signenrol.services.verification import begin_verification
from signenrol.ui.admin.accounts import AccountsSection
from signenrol.ui.common.context import PageId
from signenrol.ui.review.signer_page import SignerPane
from signenrol.ui.review.tab import ReviewTab
from tests.stores import (
    PASSPHRASE,
    PASSPORT_CHECK,
    REVIEWER_NAME,
    create_reviewer_session,
    get_synthetic_signer,
)
from tests.ui.helpers import (
    answer_file_dialog,
    click_button,
    get_active_dialog,
    get_visible_text,
    list_dialogs,
    open_page,
    type_into,
    wait_until_idle,
)
from tests.ui.review.helpers import (
    PROBE_INDEX,
    drop_files,
    get_column_texts,
    open_pane,
    select_item,
)

SUPERVISOR_ACTIONS = {
    "Enrol folder…",
    "Rename…",
    "Suspend…",
    "Fraud…",
    "Add to template…",
    "Remove from template…",
    "Erase…",
    "Back up now…",
    "Restore…",
    "Calibrate…",
    "Change the level",
    "Set PIN…",
}


def list_enabled_actions(root):
    buttons = root.findChildren(QAbstractButton)
    return {button.text() for button in buttons if button.isVisible() and button.isEnabled()}


def collect_actions(window, signer):
    """Return the texts of the enabled buttons on every page, tab and pane of `window`."""
    tab = open_page(window, PageId.REVIEW)
    actions = list_enabled_actions(tab)
    tab.open_signer(signer)
    wait_until_idle()
    for pane in (SignerPane.ATTEMPTS, SignerPane.HISTORY):
        open_pane(tab, pane)
        actions |= list_enabled_actions(tab)
    click_button(open_page(window, PageId.CALIBRATION), "Measure")
    actions |= list_enabled_actions(window)
    click_button(window, "In force")
    actions |= list_enabled_actions(window)
    actions |= list_enabled_actions(open_page(window, PageId.SETTINGS))
    page = open_page(window, PageId.RECORDS, signer)
    tab_bar = page.findChild(QTabBar)
    for index in range(tab_bar.count()):
        tab_bar.setCurrentIndex(index)
        wait_until_idle()
        actions |= list_enabled_actions(page)
    return actions


def test_only_a_supervisor_is_offered_the_actions_that_change_the_store(
    open_window, session, signer
):
    for index in (PROBE_INDEX, PROBE_INDEX + 1):
        verification = begin_verification(session, signer.id)
        probe = get_synthetic_signer(1).generate_genuine(index)
        attempt = verification.verify_probe(probe, CaptureSource.PEN).attempt
        verification.record_id_check(PASSPORT_CHECK)
        if index == PROBE_INDEX:
            adapt_template(session, signer.id, attempt.id)
    reviewer_actions = collect_actions(open_window(create_reviewer_session(session)), signer)
    assert reviewer_actions & SUPERVISOR_ACTIONS == set()
    assert reviewer_actions >= {"Import…", "Note…", "Report it…", "Check now", "Change passphrase…"}
    assert collect_actions(open_window(session), signer) >= SUPERVISOR_ACTIONS


def test_a_new_reviewer_starts_in_review_then_annotates_and_reports(
    open_window, session, signer, tmp_path
):
    accounts = open_page(open_window(session), PageId.SETTINGS, AccountsSection).current_section
    click_button(accounts, "Add an account…")
    type_into(get_active_dialog(), "Account name", REVIEWER_NAME)
    select_item(get_active_dialog(), "Role", "Reviewer")
    type_into(get_active_dialog(), "Passphrase", PASSPHRASE)
    type_into(get_active_dialog(), "The same again", PASSPHRASE)
    click_button(get_active_dialog(), "Add")
    assert get_column_texts(accounts.table, 1) == ["Supervisor", "Reviewer"]

    window = open_window(session.authenticate_account(REVIEWER_NAME, PASSPHRASE))
    tab, sidebar = window.workspace.current_page, window.workspace.sidebar
    assert isinstance(tab, ReviewTab)
    assert "Reviewer" in get_visible_text(sidebar).splitlines()
    assert list_enabled_actions(sidebar).isdisjoint({"Verify", "Enrol", "Tablet check"})
    assert open_page(window, PageId.VERIFY) is tab
    drop_files(tab, tmp_path)
    assert not list_dialogs()
    assert "Only a supervisor may enrol a folder." in get_visible_text(tab)

    click_button(tab, "Open signer")
    click_button(tab, "Approve…")
    click_button(get_active_dialog(), "Approve")
    [finding] = session.store.read_history(signer.id).get_records(ReviewFinding)
    assert finding.created_by.name == REVIEWER_NAME
    click_button(tab, "Template report…")
    answer_file_dialog(tmp_path / "report.pdf")
    assert (tmp_path / "report.pdf").read_bytes().startswith(b"%PDF")
