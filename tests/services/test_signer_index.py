import weakref
from dataclasses import replace
from datetime import timedelta

import pytest

from signenrol.domain.records import ReviewVerdict
from signenrol.domain.signer_row import WorkList
from signenrol.domain.values import get_utc_now
from signenrol.quality.model import EntropyCategory, EntropyPrototypes
from signenrol.services.calibration import get_active_calibration, install_calibration
from signenrol.services.login import sign_in
from signenrol.services.privacy import erase_signer
from signenrol.services.review import load_signer_details, record_finding
from signenrol.services.signer_index import (
    load_signer_index,
    normalise_search_text,
)
from signenrol.synthetic.layout import SignatureStyle
from signenrol.verifier.calibration import load_default_calibration
from tests.stores import PASSPHRASE, enrol_synthetic_signer, submit_rejected_probes


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Ünïcödé", "unicode"),
        ("STRAẞE", "strasse"),
        ("Łøđæ", "lodae"),
        ("İı", "ii"),
        ("Δοκιμής", "δοκιμησ"),
        ("اِخْتِبَار", "اختبار"),
        ("ＡＢ１", "ab1"),
        ("d’essai", "d'essai"),
    ],
)
def test_search_text_drops_case_and_diacritics(text, expected):
    assert normalise_search_text(text) == expected


def test_search_matches_every_word_and_sorts_an_exact_reference_first(session):
    labels = (("120", "Älpha test"), ("12", "zeta tést"), ("7", "Beta 100%"))
    for seed, (customer_reference, name) in enumerate(labels):
        enrol_synthetic_signer(session, seed, customer_reference, name)
    signer_index = load_signer_index(session)

    def search_references(text, **options):
        return [row.customer_reference for row in signer_index.search_rows(text, **options)]

    assert search_references("") == ["120", "7", "12"]
    assert search_references(" TEST ") == ["120", "12"]
    assert search_references("test alp") == ["120"]
    assert search_references("12") == ["12", "120"]
    assert search_references("12", limit=1) == ["12"]
    assert search_references("%") == ["7"]
    assert search_references(".*") == []


def test_work_lists_select_the_expected_signers(session):
    past_session = replace(session, clock=lambda: get_utc_now() - timedelta(days=11 * 366))
    inactive_signer, locked_signer = (
        enrol_synthetic_signer(past_session, 1),
        enrol_synthetic_signer(past_session, 2),
    )
    high_entropy_signer = enrol_synthetic_signer(session, 3, style=SignatureStyle.PARAPH)
    submit_rejected_probes(session, locked_signer, 5)
    record_finding(session, inactive_signer.id, ReviewVerdict.APPROVED)
    record_finding(session, high_entropy_signer.id, ReviewVerdict.RE_ENROL)
    record_finding(session, locked_signer.id, ReviewVerdict.NOTE, "A note is no verdict.")

    signer_index = load_signer_index(session)
    assert {
        work_list: [row.id for row in signer_index.search_rows("", work_list)]
        for work_list in WorkList
    } == {
        WorkList.HIGH_ENTROPY: [high_entropy_signer.id],
        WorkList.OUTLIER_SAMPLE: [],
        WorkList.REPEATED_REJECTIONS: [locked_signer.id],
        WorkList.OLD_TEMPLATE: [inactive_signer.id, locked_signer.id],
        WorkList.NOT_REVIEWED: [locked_signer.id],
        WorkList.RE_ENROL: [high_entropy_signer.id],
        WorkList.LOCKED: [locked_signer.id],
        WorkList.CONFLICT: [],
        WorkList.SUSPENDED: [],
        WorkList.INCONSISTENT_TEMPLATE: [],
        WorkList.DUE_FOR_ERASURE: [inactive_signer.id],
    }


def test_reload_includes_changes_from_another_session(session, signer):
    old_index = load_signer_index(session)
    with sign_in(session.location, PASSPHRASE) as second_session:
        submit_rejected_probes(second_session, signer, 1)
        enrol_synthetic_signer(second_session, 2)
    new_index = load_signer_index(session)
    assert (len(old_index), old_index.get_row(signer.id).consecutive_rejections) == (1, 0)
    assert (len(new_index), new_index.get_row(signer.id).consecutive_rejections) == (2, 1)


def test_categories_follow_the_active_calibration(session, signer):
    assert load_signer_index(session).count_rows(WorkList.HIGH_ENTROPY) == 0
    low_prototypes = EntropyPrototypes(low=0.1, medium=0.2, high=0.3)
    install_calibration(
        session, load_default_calibration().model_copy(update={"prototypes": low_prototypes})
    )
    assert load_signer_index(session).count_rows(WorkList.HIGH_ENTROPY) == 1
    assert load_signer_details(session, signer.id).template.quality.category is EntropyCategory.HIGH

    install_calibration(session, load_default_calibration())
    assert get_active_calibration(session).installed_at is None
    assert load_signer_index(session).get_row(signer.id) == signer


def test_reload_reuses_unchanged_rows_across_sessions_of_one_store(session, signer):
    (row,) = load_signer_index(session).rows
    enrol_synthetic_signer(session, 2)
    second_session = session.authenticate_account(None, PASSPHRASE)
    assert load_signer_index(second_session).get_row(signer.id) is row


def test_erasure_frees_the_cached_index(session, signer):
    cached_index = weakref.ref(load_signer_index(session))
    assert cached_index() is not None
    erase_signer(session.authenticate_account(None, PASSPHRASE), signer.id)
    assert cached_index() is None
