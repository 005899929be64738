import json
import socket

from PySide6.QtWidgets import QSpinBox

from signenrol.ui.admin.integration import IntegrationSection
from signenrol.ui.common.context import PageId
from tests.api.helpers import HttpClient, is_listening
from tests.ui.accessibility import find_accessibility_problems
from tests.ui.helpers import (
    answer_file_dialog,
    click_button,
    find_button,
    find_widget,
    get_active_dialog,
    get_visible_text,
    open_page,
    type_into,
)

ORIGIN = "https://teller.example"


def test_a_supervisor_turns_the_api_on_and_off(session, open_window, tmp_path):
    def submit_text(button, field, text, action):
        click_button(section, button)
        type_into(get_active_dialog(), field, text)
        click_button(get_active_dialog(), action)

    window = open_window(session)
    section = open_page(window, PageId.SETTINGS, IntegrationSection).current_section
    assert "Off." in get_visible_text(section)
    with socket.create_server(("127.0.0.1", 0)) as other_server:
        port = other_server.getsockname()[1]
        click_button(section, "Change port…")
        find_widget(get_active_dialog(), "Port", QSpinBox).setValue(port)
        click_button(get_active_dialog(), "Change")
        submit_text("Create a token…", "Client name", "Teller", "Create")
        client = HttpClient(port, find_widget(get_active_dialog(), "Token").text())
        click_button(get_active_dialog(), "Close")
        assert f"cannot listen on port {port}" in get_visible_text(section)
        assert find_button(window, "API not running")
    submit_text("Add an origin…", "Origin", ORIGIN, "Add")
    assert f"On, at http://127.0.0.1:{port}" in get_visible_text(section)
    assert not find_accessibility_problems(window)

    click_button(section, "Export keys…")
    answer_file_dialog(tmp_path / "keys.json")
    response = client.call_api("GET", "/v1/keys", Origin=ORIGIN)
    assert response.body == json.loads((tmp_path / "keys.json").read_text())
    section.origin_table.selectRow(0)
    click_button(section, "Remove")
    assert client.call_api("GET", "/v1/keys", Origin=ORIGIN).status == 403
    section.client_table.selectRow(0)
    click_button(section, "Revoke…")
    click_button(get_active_dialog(), "Revoke")
    assert not is_listening(port)
