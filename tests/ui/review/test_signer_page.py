from threading import Event

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QPlainTextEdit

from signenrol.domain.enums import CaptureSource
from signenrol.services.enrolment import begin_re_enrolment
from signenrol.services.privacy import erase_signer
from signenrol.services.review import load_signer_details
from signenrol.services.verification import begin_verification
from signenrol.ui.review import signer_page
from signenrol.ui.review.signer_page import SignerPane
from tests.stores import (
    PASSPORT_CHECK,
    capture_all_samples,
    enrol_synthetic_signer,
    get_synthetic_signer,
    submit_rejected_probes,
)
from tests.ui.accessibility import find_accessibility_problems
from tests.ui.helpers import (
    click_button,
    find_button,
    find_widget,
    get_active_dialog,
    get_visible_text,
    press_key,
    wait_until,
    wait_until_idle,
)
from tests.ui.review.helpers import PROBE_INDEX, get_column_texts, open_pane, select_item


def test_the_samples_are_shown_with_their_entropies_and_distances(session, signer, open_tab):
    template, tab = load_signer_details(session, signer.id).template, open_tab(signer)
    captions = [
        thumbnail.accessibleName()
        for thumbnail in open_pane(tab, SignerPane.SAMPLES).gallery.thumbnails
    ]
    entropies = enumerate(template.quality.sample_entropies, 1)
    assert captions == [f"Sample {number} · {value:.1f} bit/s" for number, value in entropies]

    matrix = open_pane(tab, SignerPane.CONSISTENCY).matrix
    assert matrix.item(2, 6).text() == f"{template.references.pairwise_distances[2, 6]:.2f}"
    matrix.setCurrentCell(2, 6)
    press_key(matrix, Qt.Key.Key_Return)
    compare = tab.signer_page.panes[SignerPane.COMPARE]
    assert (compare.first_box.currentText(), compare.second_box.currentText()) == (
        "Sample 3",
        "Sample 7",
    )
    assert compare.view.canvas.alignment is not None
    open_pane(tab, SignerPane.ATTEMPTS)
    assert "No attempts yet" in get_visible_text(tab)


def test_the_keyboard_opens_a_sample_from_the_gallery(signer, open_tab):
    tab = open_tab(signer)
    gallery = open_pane(tab, SignerPane.SAMPLES).gallery
    for key in (Qt.Key.Key_Down, Qt.Key.Key_Right, Qt.Key.Key_Return):
        press_key(gallery, key)
    replay = tab.signer_page.panes[SignerPane.REPLAY]
    assert replay.playhead.data.signature == get_synthetic_signer(1).generate_genuine(3)


def test_stale_load_result_is_discarded(session, signer, open_tab, monkeypatch):
    other, tab, other_loaded = enrol_synthetic_signer(session, 2), open_tab(), Event()
    load_signer = signer_page.load_signer

    def load_out_of_order(session, signer_id):
        if signer_id == signer.id:
            assert other_loaded.wait(60)
        loaded = load_signer(session, signer_id)
        other_loaded.set()
        return loaded

    monkeypatch.setattr(signer_page, "load_signer", load_out_of_order)
    tab.open_signer(signer)
    assert not find_button(tab, "Approve…").isEnabled()
    tab.open_signer(other)
    wait_until_idle()
    assert tab.signer_page.signer.details.signer.id == other.id
    assert signer.name not in get_visible_text(tab)


def test_next_signer_clears_the_previous_signer(session, signer, open_tab):
    submit_rejected_probes(session, signer, 1)
    enrol_synthetic_signer(session, 2)
    tab = open_tab()
    click_button(tab, "Open signer")
    replay = open_pane(tab, SignerPane.REPLAY)
    select_item(tab, "Signature to replay", "Attempt 1")
    find_button(tab, "Next signer").click()
    assert replay.playhead.data is None
    wait_until_idle()
    assert replay.playhead.data.signature == get_synthetic_signer(2).generate_genuine(0)


def test_adaptation_after_an_id_check_can_be_undone(session, signer, open_tab):
    verification = begin_verification(session, signer.id)
    verification.verify_probe(
        get_synthetic_signer(1).generate_genuine(PROBE_INDEX), CaptureSource.PEN
    )
    verification.record_id_check(PASSPORT_CHECK)
    tab = open_tab(signer)
    open_pane(tab, SignerPane.ATTEMPTS)
    assert "Confirmed (passport)" in get_visible_text(tab)
    click_button(tab, "Add to template…")
    click_button(get_active_dialog(), "Add")
    assert open_pane(tab, SignerPane.SAMPLES).gallery.thumbnails[-1].accessibleName() == "Added 1"

    history = open_pane(tab, SignerPane.HISTORY)
    click_button(tab, "Remove from template…")
    click_button(get_active_dialog(), "Remove")
    assert get_column_texts(history.version_table, 2) == [
        "Signature removed",
        "Signature added",
        "Enrolled",
    ]
    assert get_column_texts(history.version_table, 0) == ["3 (in force)", "2", "1"]
    assert len(open_pane(tab, SignerPane.SAMPLES).gallery.thumbnails) == 10


def test_note_must_be_non_empty_and_is_shown_as_plain_text(signer, open_tab):
    tab = open_tab(signer)
    timeline = open_pane(tab, SignerPane.HISTORY).timeline
    click_button(tab, "Note…")
    click_button(get_active_dialog(), "Save note")
    assert "note" in get_active_dialog().banner.text()
    find_widget(get_active_dialog(), "Note", QPlainTextEdit).setPlainText("<h1>Test</h1>")
    click_button(get_active_dialog(), "Save note")
    assert "<h1>Test</h1>" in timeline.toPlainText()
    assert "Not reviewed" in get_visible_text(tab)


def test_approval_fails_after_a_concurrent_re_enrolment(session, signer, open_tab):
    tab = open_tab(signer)
    capture_all_samples(begin_re_enrolment(session, signer.id, PASSPORT_CHECK), 2).save()
    click_button(tab, "Approve…")
    click_button(get_active_dialog(), "Approve")
    assert get_active_dialog().banner.text()
    click_button(get_active_dialog(), "Cancel")

    tab.open_signer(signer)
    wait_until_idle()
    replay = open_pane(tab, SignerPane.REPLAY)
    select_item(tab, "Signature to replay", "Sample 4 of version 1")
    assert replay.playhead.data.signature == get_synthetic_signer(1).generate_genuine(3)


def test_opening_an_erased_signer_shows_an_error(session, signer, open_tab):
    tab = open_tab()
    erase_signer(session, signer.id)
    click_button(tab, "Open signer")
    assert "This signer cannot be opened" in get_visible_text(tab)
    assert not find_button(tab, "Template report…").isEnabled()


def test_every_pane_fits_a_small_screen_and_is_accessible(session, open_tab):
    signer = enrol_synthetic_signer(session, 1, "R" * 60, "W" * 70 + " اختبار" * 10)
    submit_rejected_probes(session, signer, 5)
    tab = open_tab(signer)
    for view in SignerPane:
        open_pane(tab, view)
        assert tab.minimumSizeHint().width() <= 1060
        assert tab.minimumSizeHint().height() <= 640
        assert find_accessibility_problems(tab) == []
    click_button(tab, "Note…")
    assert find_accessibility_problems(get_active_dialog()) == []
    click_button(get_active_dialog(), "Cancel")


def test_ctrl_tab_cycles_through_the_panes(open_tab, signer):
    tab = open_tab(signer)
    tab.activateWindow()
    wait_until(tab.isActiveWindow)
    pane_selector = tab.signer_page.header.pane_selector
    control = Qt.KeyboardModifier.ControlModifier
    press_key(tab, Qt.Key.Key_Tab, control)
    assert pane_selector.current_index == SignerPane.CONSISTENCY
    for _ in range(2):
        press_key(tab, Qt.Key.Key_Backtab, control | Qt.KeyboardModifier.ShiftModifier)
    assert pane_selector.current_index == SignerPane.HISTORY
