from signenrol.domain.purpose import create_purpose
from signenrol.services.active_visit import ActiveVisit
from signenrol.services.verification import begin_verification
from signenrol.ui.pdf.report import write_report
from signenrol.ui.review.signer_page import SignerPane
from tests.api.helpers import submit_genuine_probe
from tests.stores import PASSPORT_CHECK, enrol_synthetic_signer
from tests.ui.accessibility import find_accessibility_problems
from tests.ui.helpers import click_button, get_active_dialog, get_visible_text, type_into
from tests.ui.pdf.poppler import extract_text
from tests.ui.review.helpers import get_listed_references, open_pane
from tests.ui.review.test_list_page import SEARCH_FIELD

PURPOSE = create_purpose("Withdraw <b>200</b> EUR", "TX-1", "0123456789abcdef" * 4)


def test_a_transaction_is_found_shown_and_reported(session, signer, open_tab, tmp_path):
    attempt = submit_genuine_probe(
        begin_verification(session, signer.id, ActiveVisit(session, PURPOSE))
    ).attempt
    other_visit = ActiveVisit(session, create_purpose(transaction_id="TX-12"))
    other_signer = enrol_synthetic_signer(session, 2)
    begin_verification(session, other_signer.id, other_visit).record_id_check(PASSPORT_CHECK)
    tab = open_tab()
    for query, expected in (("TX-12", ["T-2"]), ("TX", []), (" tx-1 ", ["T-1"])):
        type_into(tab, SEARCH_FIELD, query)
        assert get_listed_references(tab) == expected
    click_button(tab, "Open signer")
    write_report(session, signer.id, attempt.id, tmp_path / "report.pdf")
    history_text = open_pane(tab, SignerPane.HISTORY).timeline.toPlainText()
    for text in (extract_text(tmp_path / "report.pdf"), history_text):
        assert [value for value in PURPOSE.model_dump().values() if value not in text] == []
    details_text = get_visible_text(open_pane(tab, SignerPane.ATTEMPTS))
    assert f"{PURPOSE.text}\nTransaction ID\nTX-1\nDocument SHA-256\n0123456789" in details_text
    assert not find_accessibility_problems(tab)
    click_button(tab, "Receipt…")
    assert "TX-1" in get_visible_text(get_active_dialog())
    click_button(get_active_dialog(), "Close")
    open_pane(tab, SignerPane.HISTORY)
