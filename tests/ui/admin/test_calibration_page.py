import multiprocessing

import pytest
from PySide6.QtWidgets import QComboBox, QPlainTextEdit

from signenrol.domain.rates import get_operating_points, list_rate_rows
from signenrol.evaluation import calibration
from signenrol.evaluation.workers import WorkerPool
from signenrol.services import evaluation
from signenrol.services.calibration import get_active_calibration
from signenrol.ui.admin.calibration_page import CalibrationPage
from signenrol.verifier.calibration import load_default_calibration
from tests.evaluation.corpora import create_corpus, write_corpus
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


@pytest.fixture(scope="module")
def corpus_directory(tmp_path_factory):
    directory = write_corpus(tmp_path_factory.mktemp("corpus") / "Test corpus", create_corpus(4))
    (directory / "Test writer 0/forged/4.csv").write_text("not a signature")
    return directory


@pytest.fixture
def page(show_widget, context):
    return show_widget(CalibrationPage(context))


@pytest.fixture
def serial_pool(monkeypatch):
    """Run jobs in the test process: starting workers takes longer than these jobs."""
    monkeypatch.setattr(evaluation, "WorkerPool", lambda _, callback: WorkerPool(1, callback))


def select_corpus(page, directory):
    click_button(page, "Measure")
    click_button(page, "Choose a folder…")
    answer_file_dialog(directory)


def test_page_shows_the_active_calibration_and_every_level(page):
    shipped, text = load_default_calibration(), get_visible_text(page)
    for expected in (shipped.source.name, "Shipped", "Standard (in force)"):
        assert expected in text
    for row in list_rate_rows(get_operating_points(shipped.rule)):
        assert "\n".join(row) in text
    legend = [label.text for _, label in page.active_view.error_rate_panel.plot.legend.items]
    assert legend == ["Skilled forgeries", "Relaxed", "Standard", "Strict"]
    assert find_accessibility_problems(page) == []


def test_directory_is_evaluated_and_the_report_is_saved(
    page, corpus_directory, tmp_path, serial_pool
):
    select_corpus(page, corpus_directory)
    click_button(page, "All files are from one tablet")
    click_button(page, "Run the evaluation")
    assert "4 writers" in get_visible_text(page)
    assert len(page.evaluation_view.result_widget.error_rate_panel.plot.curves) == 2
    assert find_accessibility_problems(page) == []

    click_button(page, "1 left out…")
    assert "forged/4.csv" in get_active_dialog().findChild(QPlainTextEdit).toPlainText()
    click_button(get_active_dialog(), "Close")
    for text, name, content in (
        ("Save report…", "report.html", "kiosk, one device"),
        ("Save scores…", "scores.csv", "accepted_strict"),
    ):
        click_button(page, text)
        answer_file_dialog(tmp_path / name)
        assert content in (tmp_path / name).read_text("utf-8")

    click_button(page, "Test a calibration fitted on these files")
    click_button(page, "Run the evaluation")
    assert "Too few writers for folds" in get_visible_text(page)
    assert find_accessibility_problems(page) == []

    find_widget(page, "Method", QComboBox).setCurrentText("Shape: all points")
    click_button(page, "Run the evaluation")
    assert "Standard" not in get_visible_text(page)
    assert "Too few writers" not in get_visible_text(page)


def test_empty_store_shows_an_error_message(page, serial_pool):
    click_button(page, "Measure")
    click_button(page, "Run the evaluation")
    assert "There are no signers to evaluate." in get_visible_text(page)
    assert find_button(page, "Run the evaluation").isEnabled()


def test_cancel_kills_the_workers_and_shows_no_result(page, corpus_directory):
    select_corpus(page, corpus_directory)
    find_button(page, "Run the evaluation").click()
    wait_until(lambda: bool(multiprocessing.active_children()))
    assert "Reading signatures" in get_visible_text(page)
    assert page.get_unsaved_warning()
    assert not find_button(page, "Run the evaluation").isEnabled()
    click_button(page, "Cancel")
    assert not multiprocessing.active_children()
    assert "Nothing measured yet" in get_visible_text(page)


def test_calibration_is_installed_on_confirmation_and_can_be_reverted(
    page, session, corpus_directory, serial_pool, monkeypatch
):
    select_corpus(page, corpus_directory)
    click_button(page, "Calibrate…")
    assert "Too little data" in get_visible_text(page)

    monkeypatch.setattr(calibration, "MIN_WRITER_COUNT", 4)
    click_button(page, "Calibrate…")
    assert "thresholds and their false-accept rates were kept" in get_visible_text(
        get_active_dialog()
    )
    assert get_active_calibration(session).installed_at is None
    click_button(get_active_dialog(), "Install")
    wait_until_idle()
    assert "Test corpus\nThis site's" in get_visible_text(page)

    click_button(page, "Go back to the shipped one…")
    click_button(get_active_dialog(), "Go back")
    assert get_active_calibration(session).calibration == load_default_calibration()
    assert "Shipped" in get_visible_text(page)
