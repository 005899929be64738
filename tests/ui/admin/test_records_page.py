import csv
import zipfile
from datetime import UTC, datetime, timedelta

import pytest
from PySide6.QtWidgets import QComboBox

from signenrol.domain.audit import AuditAction
from signenrol.services.maintenance import check_store, create_backup
from signenrol.services.signer_index import load_signer_index
from signenrol.ui.admin.audit import AuditSection
from signenrol.ui.admin.backups import BackupsSection
from signenrol.ui.admin.records_page import RecordsPage
from signenrol.ui.common.context import PageId
from signenrol.ui.common.formatting import isolate_bidi
from tests.store.tampering import corrupt_row
from tests.stores import PASSPHRASE, enrol_synthetic_signer
from tests.ui.helpers import (
    answer_file_dialog,
    click_button,
    find_button,
    find_widget,
    get_active_dialog,
    get_visible_text,
    open_page,
    type_into,
    wait_until_idle,
)


@pytest.fixture
def same_name_signers(session):
    return [enrol_synthetic_signer(session, n, f"REF-{n}", "Ünïcödé test") for n in (1, 2)]


@pytest.fixture
def open_section(context, show_widget):
    return lambda subject=None: show_widget(RecordsPage(context), subject).current_section


def get_column_texts(table, column):
    model = table.model()
    return [model.index(row, column).data() for row in range(model.rowCount())]


def test_empty_store_shows_the_empty_state(open_section):
    personal_data = open_section()
    assert "No signers yet" in get_visible_text(personal_data)
    click_button(personal_data, "Due for erasure")
    assert "Nobody is due" in get_visible_text(personal_data)


def test_erasure_removes_only_the_selected_signer_and_warns_of_backups(
    open_section, session, same_name_signers
):
    personal_data = open_section(same_name_signers[1])
    click_button(personal_data, "Erase…")
    assert "REF-2" in get_visible_text(get_active_dialog())
    assert not find_button(get_active_dialog(), "Erase for good").isEnabled()
    click_button(get_active_dialog(), "This is the right person")
    click_button(get_active_dialog(), "Erase for good")
    assert (
        [row.customer_reference for row in load_signer_index(session).rows]
        == get_column_texts(personal_data.table, 1)
        == ["REF-1"]
    )
    assert "backup" in personal_data.banner.text().lower()


def test_personal_copy_contains_only_the_selected_signer(open_section, same_name_signers, tmp_path):
    personal_data = open_section()
    type_into(personal_data, "Search by name or reference", "unicode ref-1")
    personal_data.table.selectRow(0)
    click_button(personal_data, "Save a copy for them…")
    answer_file_dialog(tmp_path / "copy.zip")
    with zipfile.ZipFile(tmp_path / "copy.zip") as archive:
        contents = b"".join(map(archive.read, archive.namelist()))
    assert b"REF-1" in contents
    assert b"REF-2" not in contents


def test_the_audit_trail_is_filtered_paged_and_exported(
    open_section, same_name_signers, tmp_path, monkeypatch
):
    monkeypatch.setattr("signenrol.ui.admin.audit._PAGE_SIZE", 2)
    audit = open_section(AuditSection)
    while find_button(audit, "Show older").isEnabled():
        click_button(audit, "Show older")
    numbers = get_column_texts(audit.table, 0)
    assert numbers == [str(n) for n in range(len(numbers), 0, -1)]

    action_box = find_widget(audit, "Kind of event", QComboBox)
    action_box.setCurrentIndex(action_box.findData(AuditAction.ENROLLED.value))
    wait_until_idle()
    assert get_column_texts(audit.table, 5) == [isolate_bidi("Ünïcödé test")] * 2
    audit.table.selectRow(1)
    click_button(audit, "Only this signer")
    assert [entry.signer_id for entry in audit.table.rows] == [same_name_signers[0].id]

    click_button(audit, "Export as CSV…")
    answer_file_dialog(tmp_path / "trail.csv")
    text = (tmp_path / "trail.csv").read_text(encoding="utf-8-sig")
    assert len(list(csv.DictReader(text.splitlines()))) >= len(numbers)
    assert "Ünïcödé" not in text


def test_corrupt_signer_is_reported_by_the_check_and_can_be_erased(
    open_section, session, same_name_signers
):
    corrupt_row(session.location, "signer_keys")
    backups = open_section(BackupsSection)
    click_button(backups, "Check now")
    assert "damaged" in backups.banner.text()
    assert find_widget(backups, "What is damaged").toPlainText()

    personal_data = open_section()
    assert len(personal_data.table.rows) == 1
    (corrupt_reference,) = {"REF-1", "REF-2"} - set(get_column_texts(personal_data.table, 1))
    type_into(personal_data, "Search by name or reference", corrupt_reference)
    click_button(personal_data, "Erase this reference…")
    click_button(get_active_dialog(), "This is the right person")
    click_button(get_active_dialog(), "Erase for good")
    assert check_store(session).problems == []


def test_an_altered_audit_entry_is_marked(open_section, session, same_name_signers):
    corrupt_row(session.location, "audit")
    assert "Damaged" in get_column_texts(open_section(AuditSection).table, 4)[-1]


def test_signers_past_the_retention_period_are_due_for_erasure(
    open_section, session, same_name_signers
):
    session.clock = lambda: datetime.now(UTC) + timedelta(days=11 * 365)
    enrol_synthetic_signer(session, 3, "REF-3")
    personal_data = open_section()
    click_button(personal_data, "Due for erasure")
    assert sorted(get_column_texts(personal_data.table, 1)) == ["REF-1", "REF-2"]


def test_intact_store_passes_the_check(open_section, same_name_signers):
    backups = open_section(BackupsSection)
    click_button(backups, "Check now")
    assert "All is sound. Signers: 2" in backups.banner.text()


def test_restore_replaces_the_store_and_requires_signing_in(open_window, session, tmp_path):
    enrol_synthetic_signer(session, 1, "REF-1")
    create_backup(session, tmp_path / "backup")
    enrol_synthetic_signer(session, 2, "REF-2")
    window = open_window(session)
    click_button(open_page(window, PageId.RECORDS, BackupsSection), "Restore…")
    type_into(get_active_dialog(), "Backup file", str(tmp_path / "backup"))
    type_into(get_active_dialog(), "Passphrase or recovery code", PASSPHRASE)
    click_button(get_active_dialog(), "Restore")
    assert "is kept at" in get_visible_text(window)
    type_into(window, "Passphrase", PASSPHRASE)
    click_button(window, "Unlock")
    assert [row.customer_reference for row in load_signer_index(window.context.session).rows] == [
        "REF-1"
    ]
