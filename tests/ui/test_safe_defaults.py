"""The window's dialogs for changes that could lose data or reach other stores."""

from signenrol.services.enrolment import begin_re_enrolment
from signenrol.services.exchange import apply_import, export_signers, preview_import
from signenrol.services.manual_checks import unlock_signer
from signenrol.services.signer_index import load_signer_index
from signenrol.ui.common.context import PageId
from tests.stores import (
    PASSPHRASE,
    PASSPORT_CHECK,
    capture_all_samples,
    create_session,
    enrol_synthetic_signer,
    submit_rejected_probes,
)
from tests.ui.accessibility import find_accessibility_problems
from tests.ui.helpers import (
    answer_file_dialog,
    click_button,
    get_active_dialog,
    get_visible_text,
    open_page,
    type_into,
)
from tests.ui.review.helpers import get_column_texts


def test_the_import_preview_names_a_replaced_template_and_a_lifted_lock(
    session, open_window, tmp_path
):
    bundle_path = tmp_path / "kiosk.signenrol-bundle"
    with create_session(tmp_path, "kiosk.db") as kiosk:
        enrol_synthetic_signer(kiosk, 1)
        signer = enrol_synthetic_signer(kiosk, 2)
        submit_rejected_probes(kiosk, signer, 5)
        export_signers(kiosk, None, bundle_path, PASSPHRASE)
        apply_import(session, preview_import(session, bundle_path, PASSPHRASE))
        unlock_signer(kiosk, signer.id)
        capture_all_samples(begin_re_enrolment(kiosk, signer.id, PASSPORT_CHECK), 3).save()
        export_signers(kiosk, None, bundle_path, PASSPHRASE, replace=True)
    click_button(open_page(open_window(session), PageId.REVIEW), "Import…")
    answer_file_dialog(bundle_path)
    type_into(get_active_dialog(), "Passphrase of the bundle", PASSPHRASE)
    click_button(get_active_dialog(), "Preview")
    dialog = get_active_dialog()
    assert get_column_texts(dialog.table, 2) == ["Template replaced, Lock lifted", "Unchanged"]
    assert "trust the sender" in get_visible_text(dialog)
    click_button(dialog, "Cancel")


def test_a_removal_says_that_it_stays_local(session, open_window):
    signer = enrol_synthetic_signer(session, 1)
    page = open_page(open_window(session), PageId.RECORDS, signer)
    click_button(page, "Remove from this store…")
    assert "Other stores keep them" in get_visible_text(get_active_dialog())
    assert find_accessibility_problems(get_active_dialog()) == []
    click_button(get_active_dialog(), "Remove")
    assert "from this store only" in get_visible_text(page)
    assert not len(load_signer_index(session))
    assert not session.store.was_erased(signer.customer_reference)


def test_the_kiosk_is_renamed_in_settings(session, open_window):
    page = open_page(open_window(session), PageId.SETTINGS)
    click_button(page, "Rename…")
    type_into(get_active_dialog(), "Kiosk name", "Hall 2")
    click_button(get_active_dialog(), "Rename")
    assert session.kiosk_name == "Hall 2"
    assert "Hall 2" in get_visible_text(page)
