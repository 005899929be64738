from threading import Event

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QSlider

from signenrol.formats.writing import write
from signenrol.services import bulk_enrolment
from signenrol.services.signer_index import load_signer_index
from signenrol.ui.review.signer_page import SignerPane
from tests.formats.test_cases import CASES
from tests.stores import create_impostor_probe, get_synthetic_signer
from tests.ui.accessibility import find_accessibility_problems
from tests.ui.helpers import (
    answer_file_dialog,
    click_button,
    find_button,
    find_widget,
    get_active_dialog,
    get_visible_text,
    list_dialogs,
    type_into,
    wait_until,
    wait_until_idle,
)
from tests.ui.review.helpers import (
    PROBE_INDEX,
    drop_files,
    get_column_texts,
    get_listed_references,
    select_item,
)


@pytest.fixture
def write_file(tmp_path):
    def write_file(signature, name):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        write(signature, path)
        return path

    return write_file


def test_two_dropped_files_are_aligned_with_a_shared_cursor(open_tab, write_file):
    tab = open_tab()
    paths = [write_file(get_synthetic_signer(1).generate_genuine(n), f"{n}.inkml") for n in (0, 1)]
    assert drop_files(tab, *paths) == Qt.DropAction.CopyAction
    click_button(tab, "Compare")
    compare = tab.files_page.compare
    assert (compare.first_box.selected_item.key, compare.second_box.selected_item.key) == (
        paths[1],
        paths[0],
    )
    slider = find_widget(tab, "Step along the alignment", QSlider)
    slider.setValue(slider.maximum())
    alignment = compare.view.canvas.alignment
    assert compare.view.canvas.step == len(alignment.path) - 1
    first, second = alignment.first.signature, alignment.second.signature
    expected_times = f"{first.duration:.2f} s and {second.duration:.2f} s"
    assert expected_times in get_visible_text(tab)
    assert find_accessibility_problems(tab) == []


def test_scored_file_does_not_count_as_a_rejection(session, signer, open_tab, write_file):
    tab = open_tab(signer)
    click_button(tab, "Open file…")
    answer_file_dialog(write_file(create_impostor_probe(), "other.csv"))
    assert tab.signer_page.panes[SignerPane.COMPARE].view.canvas.alignment is not None
    click_button(tab, "Score this file")
    click_button(get_active_dialog(), "Score")
    assert get_column_texts(tab.signer_page.panes[SignerPane.ATTEMPTS].table, 2) == [
        "Does not match (file)"
    ]
    assert load_signer_index(session).get_row(signer.id).consecutive_rejections == 0


def test_signature_without_timestamps_is_shown_unaligned(signer, open_tab, write_file):
    tab = open_tab(signer)
    drop_files(
        tab,
        write_file(
            get_synthetic_signer(1).generate_genuine(PROBE_INDEX).replace(t=None), "untimed.inkml"
        ),
    )
    assert "These cannot be aligned" in get_visible_text(tab)
    assert len(
        find_widget(tab.signer_page.panes[SignerPane.COMPARE], "Ink of the first signature").drawing
    )


def test_ambiguous_file_prompts_and_corrupt_file_is_reported(open_tab, tmp_path):
    ambiguous, corrupt = tmp_path / "doubtful.csv", tmp_path / "broken.inkml"
    ambiguous.write_text("x,y,time\n" + "".join(f"{n},{n % 7},{n * 300}\n" for n in range(50)))
    corrupt.write_text("<ink><trace>")
    tab = open_tab()
    drop_files(tab, ambiguous, corrupt)
    click_button(get_active_dialog(), "Read")
    assert "Choose one" in get_active_dialog().banner.text()
    select_item(get_active_dialog(), "Read it as", "milliseconds")
    click_button(get_active_dialog(), "Read")
    assert "broken.inkml" in get_visible_text(get_active_dialog())
    click_button(get_active_dialog(), "Close")
    assert tab.files_page.replay.playhead.duration == pytest.approx(14.7)


def test_unknown_columns_and_pressure_range_prompt_in_sequence(open_tab, tmp_path):
    path = tmp_path / "odd.csv"
    path.write_text(
        "one,two,pressure\n" + "".join(f"{n},{n * n},{70_000 + n}\n" for n in range(20))
    )
    tab = open_tab()
    drop_files(tab, path)
    for answer in ("x: column 1", "y: column 2"):
        select_item(get_active_dialog(), "Read it as", answer)
        click_button(get_active_dialog(), "Read")
    find_widget(get_active_dialog(), "Read it as").setCurrentText("80000")
    click_button(get_active_dialog(), "Read")
    signature = tab.files_page.replay.playhead.data.signature
    assert (signature.y[-1], signature.pressure[-1]) == (361, pytest.approx(70_019 / 80_000))


def test_open_files_share_one_pressure_range(open_tab):
    tab = open_tab()
    drop_files(tab, CASES / "tablet_pressure_firm.csv", CASES / "tablet_pressure_light.csv")
    signature = tab.files_page.replay.playhead.data.signature
    assert signature.pressure.max() == pytest.approx(16_000 / 32_767)


def test_bulk_enrolment_asks_which_files_are_genuine(open_tab, write_file, tmp_path):
    for kind, seed in (("f", 2), ("g", 1)):
        for n in range(5):
            write_file(get_synthetic_signer(seed).generate_genuine(n), f"writers/W/{kind}{n}.csv")
    tab = open_tab()
    drop_files(tab, tmp_path / "writers")
    select_item(get_active_dialog(), "Read it as", "files like g0.csv are genuine")
    click_button(get_active_dialog(), "Read")
    type_into(get_active_dialog(), "Consent", "Test consent")
    click_button(get_active_dialog(), "Enrol")
    assert get_column_texts(get_active_dialog().table, 1) == ["Enrolled"]
    click_button(get_active_dialog(), "Close")


@pytest.fixture
def writers_directory(write_file, tmp_path):
    for seed, count in ((1, 5), (2, 2), (3, 5)):
        for n in range(count):
            write_file(
                get_synthetic_signer(seed).generate_genuine(n), f"writers/W{seed}/genuine/{n}.csv"
            )
    return tmp_path / "writers"


def test_bulk_enrolment_shows_a_summary(open_tab, writers_directory):
    tab = open_tab()
    drop_files(tab, writers_directory)
    assert find_accessibility_problems(get_active_dialog()) == []
    assert "Writers found: 3" in get_visible_text(get_active_dialog())
    click_button(get_active_dialog(), "Enrol")
    assert "consent" in get_active_dialog().banner.text()
    type_into(get_active_dialog(), "Consent", "Test consent")
    click_button(get_active_dialog(), "Enrol")
    assert get_column_texts(get_active_dialog().table, 0) == ["W2", "W1", "W3"]
    assert get_column_texts(get_active_dialog().table, 1) == [
        "Not enrolled",
        "Enrolled",
        "Enrolled",
    ]
    click_button(get_active_dialog(), "Close")
    assert get_listed_references(tab) == ["W1", "W3"]


def test_cancelled_bulk_enrolment_reports_completed_writers(
    open_tab, writers_directory, monkeypatch
):
    tab, started, stopped = open_tab(), Event(), Event()
    original = bulk_enrolment.begin_enrolment

    def begin_after_stop(*arguments):
        started.set()
        assert stopped.wait(60)
        return original(*arguments)

    monkeypatch.setattr(bulk_enrolment, "begin_enrolment", begin_after_stop)
    drop_files(tab, writers_directory)
    type_into(get_active_dialog(), "Consent", "Test consent")
    find_button(get_active_dialog(), "Enrol").click()
    wait_until(started.is_set)
    find_button(get_active_dialog(), "Stop").click()
    stopped.set()
    wait_until_idle()
    assert "You stopped early" in get_visible_text(get_active_dialog())
    click_button(get_active_dialog(), "Close")
    assert get_listed_references(tab) == ["W1"]


def test_directory_without_writers_shows_an_error(open_tab, tmp_path):
    (tmp_path / "empty").mkdir()
    drop_files(open_tab(), tmp_path / "empty")
    assert get_active_dialog().banner.text()
    assert not get_active_dialog().action_button.isEnabled()
    click_button(get_active_dialog(), "Cancel")
    assert not list_dialogs()
