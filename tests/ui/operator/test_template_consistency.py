"""What the signer and the operator see when signatures do not belong together."""

from signenrol.domain.enums import CaptureSource
from signenrol.ui.common.context import PageId
from signenrol.ui.plots.ink_view import InkView
from signenrol.ui.signer import phrases
from tests.legacy_templates import (
    ONE_FOREIGN_SAMPLE,
    TWO_SIGNERS,
    generate_mixed_samples,
    store_unchecked_template,
)
from tests.stores import create_impostor_probe, get_synthetic_signer
from tests.ui.accessibility import find_accessibility_problems
from tests.ui.helpers import (
    click_button,
    find_button,
    get_active_dialog,
    get_visible_text,
    open_page,
)
from tests.ui.operator.journeys import (
    consent_and_practise,
    record_id_check,
    start_enrolment,
    start_verification,
    submit_signatures,
    tap_button,
)


def submit_mixed_samples(window, seeds):
    page = start_enrolment(window)
    consent_and_practise(page, get_synthetic_signer(1))
    *samples, last_sample = generate_mixed_samples(seeds)
    for sample in samples:
        page.flow.enrolment.add_sample(sample, CaptureSource.PEN)
    page.flow.request_sample(9)
    submit_signatures(page, last_sample)
    return page


def test_a_foreign_sample_cannot_be_kept(window):
    page = submit_mixed_samples(window, ONE_FOREIGN_SAMPLE)
    for _ in range(2):  # cancelling the retake leads back to the request
        assert "Signature 7 is too unlike your others to keep." in get_visible_text(page)
        assert phrases.KEEP_SAMPLE not in get_visible_text(page)
        tap_button(page, "Redo it")
        tap_button(page, "Cancel")
    tap_button(page, "Redo it")
    submit_signatures(page, get_synthetic_signer(1).generate_genuine(20))
    assert "Personal Entropy" in get_visible_text(page)


def test_without_a_majority_the_signer_starts_again(window):
    page = submit_mixed_samples(window, TWO_SIGNERS)
    assert phrases.INCONSISTENT_SAMPLES_HINT in get_visible_text(page)
    tap_button(page, "Start again")
    assert "Signature 1 of 10" in get_visible_text(page)
    assert page.flow.enrolment.samples == ()


def test_a_mixed_template_leads_to_re_enrolment_and_is_listed_in_review(session, open_window):
    store_unchecked_template(session, TWO_SIGNERS)
    window = open_window(session)
    assert "accept nobody: 1" in get_visible_text(open_page(window, PageId.REVIEW))
    page = start_verification(window, "T-1")
    assert "This customer must enrol again" in get_visible_text(page)
    click_button(page, "Check ID")
    record_id_check()
    assert find_button(page, "Enrol again").isVisible()


def test_adaptation_shows_another_signature_and_rejects_it(signer, window):
    page = start_verification(window, signer.customer_reference)
    submit_signatures(page, create_impostor_probe())
    click_button(page, "Check ID")
    record_id_check()
    click_button(page, "Add to template")
    dialog = get_active_dialog()
    assert [view.drawing is not None for view in dialog.findChildren(InkView)] == [True] * 4
    assert "too unlike" in dialog.banner.text()
    assert not dialog.action_button.isEnabled()
    assert find_accessibility_problems(dialog) == []
    click_button(dialog, "Cancel")
