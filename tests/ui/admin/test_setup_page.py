from PIL import Image

from signenrol.machine import get_kiosk_name
from signenrol.services.branding import SiteBranding, load_site_branding, save_site_branding
from signenrol.ui.admin.site_branding import BrandingSection
from signenrol.ui.capture.canvas import SignatureCanvas
from signenrol.ui.common.context import PageId
from signenrol.ui.signer.display import SignerDisplay
from signenrol.ui.signer.messages import SigningPrompt
from signenrol.ui.signer.site_branding import BrandingModel
from signenrol.ui.signer.view import SignerView
from tests.stores import create_operator_session
from tests.ui.accessibility import find_accessibility_problems
from tests.ui.helpers import (
    answer_file_dialog,
    click_button,
    find_widget,
    get_visible_text,
    open_page,
    type_into,
    wait_until_idle,
)
from tests.ui.login.test_login import confirm_code, set_up_store


def show_signers_screen(window):
    SignerDisplay.from_context(window.context).enter_kiosk_mode()
    wait_until_idle()
    return get_visible_text(window)


def test_first_start_leads_through_screens_tablet_and_branding(open_window, tmp_path):
    Image.new("RGB", (300, 100), "navy").save(tmp_path / "logo.png")
    window = open_window(location=str(tmp_path / "store.db"))
    confirm_code(window, set_up_store(window))
    for title, button_text in (("Where do customers sign?", "Next"), ("Lay a coin", "Next")):
        assert title in get_visible_text(window)
        assert find_accessibility_problems(window) == []
        click_button(window, button_text)
    type_into(window, "Site name", "<b>Test bank")
    type_into(window, "Kiosk name", "Counter 2")
    click_button(window, "Choose a logo…")
    answer_file_dialog(tmp_path / "logo.png")
    assert find_accessibility_problems(window) == []
    click_button(window, "Finish")
    assert (window.workspace.windowTitle(), get_kiosk_name()) == ("Verify", "Counter 2")
    assert "<b>Test bank" in show_signers_screen(window)
    assert find_widget(window, "Logo").image.pixelColor(0, 0).name() == "#000080"


def test_operator_gets_no_branding_step_and_can_skip(open_window, session):
    window = open_window(create_operator_session(session))
    assert "step 1 of 2" in get_visible_text(open_page(window, PageId.SETUP))
    click_button(window, "Skip set-up")
    assert window.workspace.windowTitle() == "Verify"


def test_settings_reject_a_bad_logo_and_remove_the_name(open_window, session, tmp_path):
    save_site_branding(session, SiteBranding("Test bank"))
    (tmp_path / "logo.png").write_text("not an image")
    window = open_window(session)
    open_page(window, PageId.SETTINGS, BrandingSection)
    click_button(window, "Choose a logo…")
    answer_file_dialog(tmp_path / "logo.png")
    assert "logo.png is not an intact PNG or JPEG image." in get_visible_text(window)
    assert find_widget(window, "Site name").text() == "Test bank"
    type_into(window, "Site name", "")
    assert "not saved" in window.workspace.get_unsaved_warning()
    click_button(window, "Save")
    assert load_site_branding(session) == SiteBranding()
    assert "Test bank" not in show_signers_screen(window)


def test_branding_does_not_resize_the_signing_area(context, session, show_widget, tmp_path):
    view = show_widget(SignerView(context))
    view.request_signature(SigningPrompt("", ""))
    wait_until_idle()
    canvas = view.findChild(SignatureCanvas)
    sizes = canvas.size(), view.minimumSizeHint()
    Image.new("RGB", (960, 320)).save(tmp_path / "logo.png")
    save_site_branding(session, SiteBranding("W" * 60, (tmp_path / "logo.png").read_bytes()))
    context.get_singleton(BrandingModel).reload_branding()
    wait_until_idle()
    assert (canvas.size(), view.minimumSizeHint()) == sizes
