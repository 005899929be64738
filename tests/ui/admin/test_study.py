import pytest

from signenrol.domain.study import StudyStage
from signenrol.evaluation import calibration
from signenrol.evaluation.workers import WorkerPool
from signenrol.services import evaluation
from signenrol.services.calibration import get_active_calibration
from signenrol.services.study_visit import StudyAction
from signenrol.ui.admin.calibration_page import CalibrationPage
from signenrol.ui.common.context import PageId
from signenrol.ui.signer.display import IN_WINDOW
from signenrol.verifier.calibration import load_default_calibration
from tests.stores import get_synthetic_signer
from tests.study import (
    advance_one_day,
    complete_first_day,
    complete_steps,
    generate_signature,
    get_volunteer_name,
    resume_visit,
)
from tests.ui.accessibility import find_accessibility_problems
from tests.ui.helpers import (
    answer_file_dialog,
    click_button,
    find_button,
    get_active_dialog,
    get_visible_text,
    open_page,
    type_into,
)
from tests.ui.operator.journeys import set_signer_display, submit_signatures, tap_button
from tests.ui.review.helpers import get_column_texts

SEEDS = [11, 12, 13, 14, 15, 16]


@pytest.fixture
def window(session, open_window):
    window = open_window(session)
    set_signer_display(window, IN_WINDOW)
    return window


def add_volunteer(window):
    page = open_page(window, PageId.CALIBRATION)
    click_button(page, "Site study")
    click_button(page, "Add a volunteer…")
    type_into(get_active_dialog(), "Name", get_volunteer_name(SEEDS[0]))
    click_button(get_active_dialog(), "Start")
    return page


def sign_with_the_pen(page):
    """Complete the visit of the first volunteer, who imitates the second."""
    visit_view = page.visit_view
    while (step := visit_view.visit.step).action is not StudyAction.FINISH:
        if step.stage is StudyStage.FORGERY:
            assert step.model == get_synthetic_signer(SEEDS[1]).generate_genuine(10)
            assert visit_view.view.model_pane.canvas.isVisible()
            tap_button(visit_view, "Imitate it")
        submit_signatures(visit_view, generate_signature(step, *SEEDS[:2]))
        assert visit_view.visit.step != step
    assert "Thank you." in get_visible_text(page)
    click_button(page, "Back to the study")


def test_from_a_study_to_an_installed_calibration(window, session, monkeypatch):
    monkeypatch.setattr(evaluation, "WorkerPool", lambda _, callback: WorkerPool(1, callback))
    monkeypatch.setattr(calibration, "MIN_WRITER_COUNT", len(SEEDS))
    monkeypatch.setattr(calibration, "MIN_FORGERY_COUNT", 10 * len(SEEDS))
    page = add_volunteer(window)
    assert page.is_serving_customer
    assert "I volunteer for a study" in get_visible_text(page)
    tap_button(page.visit_view, "I agree")
    sign_with_the_pen(page)
    assert get_column_texts(page.study_overview.table, 1) == ["Come back on another day"]
    assert not find_button(page, "Continue").isEnabled()

    for seed in SEEDS[1:]:
        complete_first_day(session, seed)
    advance_one_day(session)
    for seed, target_seed in zip(SEEDS[1:], [*SEEDS[2:], SEEDS[0]], strict=True):
        complete_steps(resume_visit(session, seed), seed, target_seed)
    click_button(page, "In force")
    click_button(page, "Site study")
    click_button(page, "Continue")
    sign_with_the_pen(page)
    assert get_column_texts(page.study_overview.table, 1) == ["Finished"] * len(SEEDS)
    assert f"Volunteers complete\n{len(SEEDS)}\nMore needed" in get_visible_text(page)
    assert find_accessibility_problems(page) == []

    click_button(page, "Measure the study")
    click_button(page, "Run the evaluation")
    text = get_visible_text(page)
    assert "6 writers from the site study" in text
    assert "n/a" not in text  # as for the false accepts of a corpus without forgeries
    click_button(page, "Calibrate…")
    click_button(get_active_dialog(), "Install")
    assert "the site study\nThis site's" in get_visible_text(page)
    installed = get_active_calibration(session).calibration
    assert installed.source.forgery_count == 60
    assert installed.rule != load_default_calibration().rule

    click_button(page, "Site study")
    click_button(page, "Erase the whole study…")
    click_button(get_active_dialog(), "Erase")
    assert "No volunteers yet" in get_visible_text(page)


def test_declining_stores_nothing_and_keeps_the_kiosk_locked(session, open_window):
    window = open_window(session)
    page = add_volunteer(window)
    tap_button(page.visit_view, "I do not agree")
    assert window.context.in_kiosk_mode
    assert session.store.read_attachments("study-volunteer") == []


def test_a_calibration_file_is_installed_on_confirmation(show_widget, context, session, tmp_path):
    shipped, path = load_default_calibration(), tmp_path / "site.json"
    source = shipped.source.model_copy(update={"name": "Another branch"})
    path.write_text(shipped.model_copy(update={"source": source}).model_dump_json(), "utf-8")
    page = show_widget(CalibrationPage(context))
    click_button(page, "Install from a file…")
    answer_file_dialog(path)
    assert get_active_calibration(session).installed_at is None
    click_button(get_active_dialog(), "Install")
    assert "Another branch\nThis site's" in get_visible_text(page)
