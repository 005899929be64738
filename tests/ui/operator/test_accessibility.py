"""Every step has accessible names, is reachable by Tab and is not clipped at 1280x720."""

import pytest

from signenrol.synthetic.layout import SignatureStyle
from signenrol.ui.signer.display import IN_WINDOW, KIOSK_MODE
from tests.stores import create_impostor_probe, get_synthetic_signer, submit_rejected_probes
from tests.ui.accessibility import find_accessibility_problems
from tests.ui.helpers import click_button, get_active_dialog, wait_until_idle
from tests.ui.operator.journeys import (
    enter_passphrase,
    record_id_check,
    set_signer_display,
    skip_to_last_sample,
    start_enrolment,
    start_verification,
    submit_signatures,
    tap_button,
)

SIGNER = get_synthetic_signer(5, SignatureStyle.PARAPH)


@pytest.mark.parametrize("display_setting", [IN_WINDOW, KIOSK_MODE])
def test_enrolment_wizard_is_accessible(window, display_setting):
    set_signer_display(window, display_setting)
    page = start_enrolment(window, "R" * 200, "اختبار " * 28)
    tap_button(page, "Deutsch")
    assert find_accessibility_problems(window) == []
    tap_button(page, "Ich stimme zu")
    submit_signatures(page, SIGNER.generate_genuine(99))
    skip_to_last_sample(page, SIGNER)
    wait_until_idle()
    assert find_accessibility_problems(window) == []
    submit_signatures(page, SIGNER.generate_genuine(9))
    assert find_accessibility_problems(window) == []
    if display_setting == KIOSK_MODE:
        click_button(window, "Staff (Esc)")
        enter_passphrase()
    click_button(page, "Accept the risk")
    assert find_accessibility_problems(window) == []


def test_verification_is_accessible(session, signer, window):
    submit_rejected_probes(session, signer, 2)
    page = start_verification(window, signer.customer_reference)
    assert find_accessibility_problems(window) == []
    submit_signatures(page, create_impostor_probe())
    assert find_accessibility_problems(window) == []
    click_button(page, "Staff details")
    assert find_accessibility_problems(window) == []
    click_button(page, "Hide details")
    click_button(page, "Check ID")
    assert find_accessibility_problems(get_active_dialog()) == []
    record_id_check()
    assert find_accessibility_problems(window) == []
