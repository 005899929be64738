"""Bundles end to end: import, review, report and export of the findings."""

from math import ceil

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QPlainTextEdit

from signenrol.domain.records import Attempt, ReviewFinding
from signenrol.domain.signer_row import ReviewState
from signenrol.services.exchange import apply_import, export_signers, preview_import
from signenrol.services.review import load_signer_details
from signenrol.services.signer_index import load_signer_index
from signenrol.synthetic.layout import SignatureStyle
from signenrol.ui.common.context import PageId
from signenrol.ui.review.signer_page import SignerPane
from tests.stores import create_session, enrol_synthetic_signer, submit_rejected_probes
from tests.ui.accessibility import find_accessibility_problems
from tests.ui.helpers import (
    answer_file_dialog,
    click_button,
    find_widget,
    get_active_dialog,
    get_visible_text,
    list_dialogs,
    open_page,
    press_key,
    type_into,
)
from tests.ui.pdf.poppler import extract_text
from tests.ui.review.helpers import (
    drop_files,
    get_column_texts,
    get_listed_references,
    open_pane,
    select_item,
)

BUNDLE_PASSPHRASE = "a bundle passphrase"


def preview_bundle(passphrase=BUNDLE_PASSPHRASE):
    type_into(get_active_dialog(), "Passphrase of the bundle", passphrase)
    click_button(get_active_dialog(), "Preview")


def test_import_review_report_and_export_round_trip(session, open_window, tmp_path):
    inbound_path, outbound_path, report_path = (
        tmp_path / name for name in ("a.bundle", "b.bundle", "dispute.pdf")
    )
    with create_session(tmp_path, "kiosk.db") as kiosk:
        enrol_synthetic_signer(kiosk, 1, style=SignatureStyle.FULL_NAME)
        disputed = enrol_synthetic_signer(kiosk, 2, name="Ünïcödé test")
        submit_rejected_probes(kiosk, disputed, 3)
        attempt = load_signer_details(kiosk, disputed.id).history.get_records(Attempt)[-1]
        export_signers(kiosk, None, inbound_path, BUNDLE_PASSPHRASE)

        tab = open_page(open_window(session), PageId.REVIEW)
        assert "No signers yet" in get_visible_text(tab)
        click_button(tab, "Import a bundle…")
        answer_file_dialog(inbound_path)
        preview_bundle()
        assert get_column_texts(get_active_dialog().table, 2) == ["New", "New"]
        assert not len(load_signer_index(session))
        assert find_accessibility_problems(get_active_dialog()) == []
        click_button(get_active_dialog(), "Import")
        assert get_listed_references(tab) == ["T-1", "T-2"]

        select_item(tab, "Work list", "Repeated rejections (1)")
        press_key(tab.list_page.signer_list.table, Qt.Key.Key_Return)
        assert "Ünïcödé test" in get_visible_text(tab)
        open_pane(tab, SignerPane.ATTEMPTS)
        assert attempt.reason in get_visible_text(tab)
        click_button(tab, "Show differences")
        compare = tab.signer_page.panes[SignerPane.COMPARE]
        assert compare.isVisible()
        assert compare.first_box.selected_item.key == attempt.id
        assert compare.view.canvas.alignment.mismatch_mask.any()

        click_button(tab, "Ask to re-enrol…")
        find_widget(get_active_dialog(), "Note (optional)", QPlainTextEdit).setPlainText(
            "Signs otherwise now"
        )
        click_button(get_active_dialog(), "Ask")
        assert "To re-enrol" in get_visible_text(tab)
        open_pane(tab, SignerPane.ATTEMPTS)
        click_button(tab, "Report it…")
        answer_file_dialog(report_path)
        assert "The report is saved" in get_visible_text(tab)

        click_button(tab, "List")
        click_button(tab, "Export…")
        assert find_accessibility_problems(get_active_dialog()) == []
        type_into(get_active_dialog(), "Passphrase for this bundle", BUNDLE_PASSPHRASE)
        type_into(get_active_dialog(), "The same again", BUNDLE_PASSPHRASE)
        click_button(get_active_dialog(), "Export…")
        answer_file_dialog(outbound_path)
        assert not list_dialogs()
        returned = preview_import(kiosk, outbound_path, BUNDLE_PASSPHRASE)
        assert [entry.customer_reference for entry in returned.entries] == ["T-2"]
        apply_import(kiosk, returned)
        details = load_signer_details(kiosk, disputed.id)
    assert details.signer.review_state is ReviewState.RE_ENROL
    assert details.history.get_records(ReviewFinding)[0].note == "Signs otherwise now"
    for expected in (
        "Ünïcödé test",
        "Does not match",
        f"Score {ceil(attempt.score)} ",
        "Signs otherwise now",
    ):
        assert expected in extract_text(report_path)


def test_wrong_passphrase_or_truncated_bundle_imports_nothing(session, open_tab, tmp_path):
    bundle = tmp_path / "a.signenrol-bundle"
    with create_session(tmp_path, "kiosk.db") as kiosk:
        export_signers(kiosk, [enrol_synthetic_signer(kiosk, 1).id], bundle, BUNDLE_PASSPHRASE)
    tab = open_tab()
    drop_files(tab, bundle)
    preview_bundle("not the passphrase")
    assert "passphrase" in get_active_dialog().banner.text()
    bundle.write_bytes(bundle.read_bytes()[:-40])
    preview_bundle()
    assert get_active_dialog().banner.text()
    click_button(get_active_dialog(), "Cancel")
    assert not len(load_signer_index(session))


def test_enrolments_from_two_kiosks_conflict_until_resolved(session, signer, open_tab, tmp_path):
    bundle = tmp_path / "a.signenrol-bundle"
    with create_session(tmp_path, "kiosk.db") as kiosk:
        duplicate = enrol_synthetic_signer(kiosk, 2, customer_reference=signer.customer_reference)
        export_signers(kiosk, None, bundle, BUNDLE_PASSPHRASE)
    tab = open_tab()
    drop_files(tab, bundle)
    preview_bundle()
    assert get_column_texts(get_active_dialog().table, 2) == ["Conflict"]
    click_button(get_active_dialog(), "Import")
    assert get_column_texts(tab.list_page.signer_list.table, 7) == ["Conflict", "Conflict"]

    click_button(tab, "Resolve…")
    assert not get_active_dialog().action_button.isEnabled()
    assert find_accessibility_problems(get_active_dialog()) == []
    click_button(get_active_dialog(), "Enrolment 2")
    click_button(get_active_dialog(), "Keep the chosen one")
    signer_index = load_signer_index(session)
    assert (
        signer_index.get_row(signer.id).retired,
        signer_index.get_row(duplicate.id).retired,
    ) == (True, False)
    assert "two kiosks" not in get_visible_text(tab)
