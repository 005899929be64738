import threading

from PySide6.QtWidgets import QComboBox

from signenrol.domain.audit import AuditAction
from signenrol.services import duplicate_search
from signenrol.ui.common import duplicate_monitor
from signenrol.ui.signer.display import IN_WINDOW
from tests.stores import (
    create_operator_session,
    enrol_duplicate,
    enrol_synthetic_signer,
    get_synthetic_signer,
)
from tests.ui.accessibility import find_accessibility_problems
from tests.ui.helpers import (
    answer_file_dialog,
    click_button,
    find_button,
    find_widget,
    get_active_dialog,
    get_visible_text,
    wait_until,
    wait_until_idle,
)
from tests.ui.operator import journeys
from tests.ui.pdf.poppler import extract_text
from tests.ui.review.helpers import get_column_texts


def test_from_a_planted_duplicate_to_its_report(
    session, signer, open_window, monkeypatch, tmp_path
):
    monkeypatch.setattr(duplicate_monitor, "SEARCH_DELAY_MS", 0)
    enrol_synthetic_signer(session, 2)
    window = open_window(session)
    journeys.set_signer_display(window, IN_WINDOW)
    notice = window.workspace.sidebar.review_notice
    assert not notice.isVisible()

    page = journeys.start_enrolment(window, "T-9", "Second name")
    journeys.consent_and_practise(page, get_synthetic_signer(1))
    journeys.submit_signatures(page, *get_synthetic_signer(1).generate_samples(10, 1))
    page.flow.save_enrolment()
    wait_until(notice.isVisible)
    assert "duplicate" not in get_visible_text(window).lower() + notice.text().lower()
    assert signer.name not in get_visible_text(window)

    click_button(window, "Review is due")
    tab = window.workspace.current_page
    [first], [second] = (get_column_texts(tab.duplicates_page.table, column) for column in (1, 2))
    assert ("T-1" in first, "T-9" in second) == (True, True)
    assert find_accessibility_problems(tab) == []

    click_button(tab, "Compare them")
    assert "These look like one signature" in get_visible_text(tab)
    assert "T-9" in find_widget(tab, "Second signature", QComboBox).currentText()
    assert tab.pair_page.compare_pane.chart.alignment is not None
    assert find_accessibility_problems(tab) == []
    click_button(tab, "Report…")
    answer_file_dialog(tmp_path / "pair.pdf")
    text = extract_text(tmp_path / "pair.pdf")
    for expected in (signer.name, "Second name", "T-9", "These look like one signature"):
        assert expected in text
    entries = session.store.read_audit_trail().entries
    assert len({entry.signer_id for entry in entries if entry.action is AuditAction.EXPORTED}) == 2

    click_button(tab, "Back")
    click_button(tab, "Dismiss…")
    click_button(get_active_dialog(), "Dismiss")
    click_button(tab, "Scan the whole store")
    assert "No possible duplicates" in get_visible_text(tab)
    wait_until(notice.isHidden)


def test_an_operator_runs_the_search_but_sees_no_notice(session, signer, open_window, monkeypatch):
    monkeypatch.setattr(duplicate_monitor, "SEARCH_DELAY_MS", 0)
    enrol_duplicate(session, 1)
    window = open_window(create_operator_session(session))
    wait_until(lambda: bool(session.store.read_attachments("duplicate-pair")))
    wait_until_idle()
    assert window.workspace.sidebar.review_notice.isHidden()


def test_any_two_signers_are_compared(session, signer, open_tab):
    enrol_synthetic_signer(session, 2)
    tab = open_tab()
    tab.list_page.signer_list.table.selectAll()
    click_button(tab, "Compare the two")
    assert "These look like different signatures" in get_visible_text(tab)
    click_button(tab, "Back")
    assert tab.pair_page.compare_pane.chart.alignment is None


def test_a_scan_can_be_stopped(session, signer, open_tab, monkeypatch):
    enrol_duplicate(session, 1)
    tab, release = open_tab(), threading.Event()
    compute_descriptor = duplicate_search.compute_descriptor
    monkeypatch.setattr(
        duplicate_search,
        "compute_descriptor",
        lambda samples: release.wait(60) and compute_descriptor(samples),
    )
    find_button(tab, "Possible duplicates (0)").click()
    find_widget(tab, "Progress of the search")
    find_button(tab, "Stop").click()
    release.set()
    wait_until_idle()
    assert "may be incomplete" in get_visible_text(tab)
    assert not tab.duplicates_page.table.rows
    click_button(tab, "Scan the whole store")
    click_button(tab, "Back to the list")
    find_button(tab, "Possible duplicates (1)")
