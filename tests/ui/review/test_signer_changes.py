from PySide6.QtWidgets import QAbstractButton

from signenrol.domain.enums import CaptureSource
from signenrol.services.signers import find_signer
from signenrol.services.verification import begin_verification
from signenrol.ui.review.signer_page import SignerPane
from tests.stores import create_reviewer_session, get_synthetic_signer
from tests.ui.accessibility import find_accessibility_problems
from tests.ui.helpers import click_button, get_active_dialog, get_visible_text, type_into
from tests.ui.review.helpers import PROBE_INDEX, get_column_texts, open_pane


def submit_dialog(tab, button_text, action, fields):
    click_button(tab, button_text)
    dialog = get_active_dialog()
    assert find_accessibility_problems(dialog) == []
    for name, text in fields.items():
        type_into(dialog, name, text)
    click_button(dialog, action)


def get_timeline_text(tab):
    text = open_pane(tab, SignerPane.HISTORY).timeline.toPlainText()
    return "".join(character for character in text if character.isascii())


def test_rename_shows_the_old_label_in_the_history(session, signer, open_tab):
    tab = open_tab(signer)
    submit_dialog(tab, "Rename…", "Rename", {"Name": "<b>New", "Customer reference": "N-1"})
    assert find_signer(session, "N-1").name == "<b>New"
    assert "From T-1  Test signer 1 to N-1  <b>New" in get_timeline_text(tab)


def test_suspension_needs_a_reason_and_shows_it_until_resumed(session, signer, open_tab):
    tab = open_tab(signer)
    submit_dialog(tab, "Suspend…", "Suspend", {})
    assert "The reason must not be empty." in get_visible_text(get_active_dialog())
    type_into(get_active_dialog(), "Reason", "Reported stolen")
    click_button(get_active_dialog(), "Suspend")
    assert ": Reported stolen" in get_visible_text(tab)
    submit_dialog(tab, "Resume…", "Resume", {})
    assert ": Reported stolen" not in get_visible_text(tab)
    assert not find_signer(session, "T-1").suspended


def test_fraud_mark_on_an_accepted_attempt_also_suspends(session, signer, open_tab):
    probe = get_synthetic_signer(1).generate_genuine(PROBE_INDEX)
    begin_verification(session, signer.id).verify_probe(probe, CaptureSource.PEN)
    tab = open_tab(signer)
    table = open_pane(tab, SignerPane.ATTEMPTS).table
    submit_dialog(tab, "Fraud…", "Mark as fraud", {"Reason": "Disputed"})
    assert get_column_texts(table, 2) == ["Fraud (matches)"]
    submit_dialog(tab, "Withdraw mark…", "Withdraw", {})
    assert get_column_texts(table, 2) == ["Matches"]
    assert find_signer(session, "T-1").suspended
    assert "Marked as fraud: the attempt of" in get_timeline_text(tab)


def test_reviewer_is_not_offered_a_supervisors_actions(session, context, signer, open_tab):
    context.set_session(create_reviewer_session(session))
    buttons = filter(QAbstractButton.isVisible, open_tab(signer).findChildren(QAbstractButton))
    names = {button.text() or button.accessibleName() for button in buttons}
    assert names & {"Note…", "Rename…", "Suspend…"} == {"Note…"}
