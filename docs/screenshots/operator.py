"""The screenshots of the operator's and the signer's guides."""

from docs.screenshots.recorder import ScreenshotRecorder
from signenrol.synthetic.layout import SignatureStyle
from signenrol.ui.signer.display import KIOSK_MODE
from tests.stores import get_synthetic_signer
from tests.ui.helpers import click_button, wait_until_idle
from tests.ui.operator import journeys

_SYNTHETIC_SIGNER = get_synthetic_signer(4, SignatureStyle.FULL_NAME)
_CUSTOMER_REFERENCE, _NAME = "DEMO-010", "Synthetic signer 10"


def take_screenshots(recorder: ScreenshotRecorder) -> None:
    """Enrol and verify a synthetic signer, saving each stage."""
    window = recorder.window
    wizard = journeys.start_enrolment(window, _CUSTOMER_REFERENCE, _NAME)
    journeys.consent_and_practise(wizard, _SYNTHETIC_SIGNER)
    journeys.submit_signatures(wizard, *_SYNTHETIC_SIGNER.generate_samples()[:3])
    journeys.write_signature(wizard, _SYNTHETIC_SIGNER.generate_genuine(3))
    recorder.save_screenshot("enrolment-sample")
    journeys.tap_button(wizard, "Done")
    journeys.submit_signatures(wizard, *_SYNTHETIC_SIGNER.generate_samples()[4:])
    recorder.save_screenshot("enrolment-result")
    wizard.flow.save_enrolment()
    wait_until_idle()

    tab = journeys.start_verification(window, _CUSTOMER_REFERENCE)
    journeys.submit_signatures(tab, _SYNTHETIC_SIGNER.generate_forgery(0))
    click_button(tab, "Staff details")
    recorder.save_screenshot("verification-details")
    click_button(tab, "Hide details")
    click_button(tab, "Ask to sign")
    journeys.submit_signatures(tab, _SYNTHETIC_SIGNER.generate_genuine(20))
    recorder.save_screenshot("verification-match")
    click_button(tab, "Next customer")

    with journeys.use_signer_screen(window):
        journeys.start_verification(window, _CUSTOMER_REFERENCE)
        journeys.write_signature(tab, _SYNTHETIC_SIGNER.generate_genuine(22))
        recorder.save_screenshot("verification-mirror")
        click_button(tab, "Find another customer")

    journeys.set_signer_display(window, KIOSK_MODE)
    journeys.start_verification(window, _CUSTOMER_REFERENCE)
    window.setGeometry(0, 0, 1280, 720)  # the offscreen platform's own screen is square
    wait_until_idle()
    journeys.write_signature(tab, _SYNTHETIC_SIGNER.generate_genuine(21))
    recorder.save_screenshot("signer-screen")
