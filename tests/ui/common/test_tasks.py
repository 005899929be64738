import logging
import threading

import pytest
import shiboken6
from PySide6.QtWidgets import QWidget

from signenrol.errors import SignenrolError
from signenrol.ui.common.dialogs import Dialog, run_with_progress_dialog
from signenrol.ui.common.tasks import BackgroundTask
from tests.ui.helpers import (
    click_button,
    find_button,
    get_active_dialog,
    get_visible_text,
    list_dialogs,
    wait_until_idle,
)


@pytest.fixture
def owner(show_widget):
    return show_widget(QWidget())


def create_failing_job(error):
    def run_job():
        raise error

    return run_job


def test_a_task_runs_in_a_worker_and_calls_back_on_the_gui_thread(owner):
    thread_ids = []
    BackgroundTask(owner).run(
        threading.get_ident, lambda worker: thread_ids.extend((worker, threading.get_ident()))
    )
    wait_until_idle()
    assert thread_ids[0] != thread_ids[1] == threading.get_ident()


@pytest.mark.parametrize("scenario", ["newer task", "cancelled", "owner deleted"])
def test_a_stale_result_is_discarded(scenario):
    owner, release, results = QWidget(), threading.Event(), []
    task = BackgroundTask(owner)
    task.run(lambda: release.wait() and "late", results.append)
    if scenario == "newer task":
        task.run(lambda: "new", results.append)
    elif scenario == "cancelled":
        task.cancel()
    else:
        shiboken6.delete(owner)
    release.set()
    wait_until_idle()
    assert results == (["new"] if scenario == "newer task" else [])


def test_an_input_error_shows_its_own_message(owner):
    BackgroundTask(owner).run(
        create_failing_job(SignenrolError("The <b>name</b> is empty.")), pytest.fail
    )
    wait_until_idle()
    assert "The <b>name</b> is empty." in get_visible_text(get_active_dialog())


def test_an_unexpected_error_shows_and_logs_no_personal_data(owner, caplog):
    messages = []
    with caplog.at_level(logging.ERROR):
        BackgroundTask(owner).run(
            create_failing_job(KeyError("Test signer")), pytest.fail, messages.append
        )
        wait_until_idle()
    assert "unexpected" in messages[0]
    assert "KeyError" in caplog.text
    assert "test_tasks.py" in caplog.text
    assert "Test signer" not in caplog.text + messages[0]


def test_stop_cancels_a_task_at_its_next_progress_callback(owner):
    release, steps = threading.Event(), []

    def run_job(report_progress):
        release.wait()
        for step in range(3):
            report_progress(step, 3)
            steps.append(step)

    progress_dialog = run_with_progress_dialog(owner, "Counting", run_job, pytest.fail)
    find_button(progress_dialog, "Stop").click()
    release.set()
    wait_until_idle()
    assert steps == []
    assert not list_dialogs()


def test_progress_arrives_in_order_before_the_result(owner):
    task, events = BackgroundTask(owner), []
    task.progress_changed.connect(lambda *step: events.append(step))
    task.run_with_progress(
        lambda report_progress: [report_progress(n, 2) for n in (1, 2)] and "end", events.append
    )
    wait_until_idle()
    assert events == [(1, 2), (2, 2), "end"]
    assert not task.is_busy


def test_a_dialog_stays_open_to_show_why_its_action_failed(owner):
    run_job = create_failing_job(SignenrolError("The disk is full."))
    form = Dialog(
        owner, "Save", action="Save", on_action=lambda: form.run_task(run_job, pytest.fail)
    )
    form.open()
    click_button(form, "Save")
    assert get_active_dialog().banner.text() == "The disk is full."
    click_button(form, "Cancel")
    assert not list_dialogs()
