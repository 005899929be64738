"""The screenshots of a request from teller software, and of its settings."""

from docs.screenshots.recorder import ScreenshotRecorder
from signenrol.services import api_clients
from signenrol.services.demo import get_demo_signatures
from signenrol.ui.admin.integration import IntegrationSection
from signenrol.ui.common.context import PageId
from tests.api.helpers import HttpClient, find_free_port
from tests.ui.helpers import click_button, wait_until_idle
from tests.ui.operator import journeys


def take_screenshots(recorder: ScreenshotRecorder) -> None:
    """Save the Integration tab, and a request that is pending and then being signed."""
    window, session, port = recorder.window, recorder.window.context.session, find_free_port()
    api_clients.set_api_port(session, port)
    api_clients.add_origin(session, "https://teller.example")
    client = HttpClient(port, api_clients.create_client(session, "Teller software"))
    recorder.open_page(PageId.SETTINGS, IntegrationSection)
    recorder.save_screenshot("integration")

    page = recorder.open_page(PageId.VERIFY)
    client.post_request(reference="DEMO-001", transaction_id="TX-1042")
    client.post_request(kind="enrol", reference="DEMO-020", purpose="Open an account")
    recorder.save_screenshot("request-pending")
    click_button(window, "Start (F2)")
    journeys.write_signature(page, get_demo_signatures(session).generate_genuine("DEMO-001"))
    wait_until_idle()
    recorder.save_screenshot("request-signing")
    journeys.tap_button(page, "Done")
