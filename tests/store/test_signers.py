from datetime import timedelta
from uuid import uuid4

import pytest
from pydantic import BaseModel
from sqlalchemy import Engine, event

from signenrol.domain import errors
from signenrol.domain.audit import AuditAction
from signenrol.domain.records import (
    Attempt,
    Enrolment,
    IdCheck,
    ReviewFinding,
    ReviewVerdict,
    SignerLabel,
    TemplateChange,
    Unlock,
)
from signenrol.domain.values import get_utc_now
from signenrol.store.opening import open_store
from signenrol.verifier.calibration import load_default_calibration
from tests.store.factories import (
    ASSESSMENT,
    PASSPHRASE,
    add_attempt,
    add_enrolment,
    add_record,
    create_signature,
    enrol_signer,
    list_references,
    lock_signer,
)
from tests.store.tampering import dump_tables


def test_a_signer_is_found_by_reference_with_the_same_samples(store):
    samples = [create_signature(n) for n in range(10)]
    signer_id = enrol_signer(store, " Ab-1 ", "Ünïcödé 試験 <b>'; --", samples)
    enrol_signer(store, "Ab-2", "Ünïcödé 試験 <b>'; --")
    (history,) = store.find_by_customer_reference("ａB-1")
    assert (history.id, history.customer_reference) == (signer_id, "Ab-1")
    assert history.name == "Ünïcödé 試験 <b>'; --"
    assert store.read_signatures(signer_id, history.active_template.sample_ids) == samples
    assert store.find_by_customer_reference("Ab") == []
    with pytest.raises(errors.DuplicateCustomerReferenceError) as duplicate:
        enrol_signer(store, "AB-1")
    assert duplicate.value.signer_id == signer_id
    with pytest.raises(errors.UnknownSignerError):
        store.read_history(uuid4())


def test_a_transaction_that_fails_or_has_no_enrolment_stores_nothing(store, location):
    def interrupt_enrolment():
        with store.add_signer("A-1", "Test signer") as transaction:
            add_enrolment(transaction)
            raise KeyboardInterrupt

    before = dump_tables(location)
    with pytest.raises(KeyboardInterrupt):
        interrupt_enrolment()
    with (
        pytest.raises(errors.StoreError, match="without an enrolment"),
        store.add_signer("A-1", "X"),
    ):
        pass
    assert dump_tables(location) == before


@pytest.mark.parametrize("label", ["", "  ", "two\nlines", "nul\0", "bad \udcff", "x" * 201])
def test_invalid_labels_are_rejected(sqlite_store, label):
    for reference, name in [(label, "Test signer"), ("A-1", label)]:
        with pytest.raises(errors.SignenrolError):
            enrol_signer(sqlite_store, reference, name)
    assert sqlite_store.find_by_customer_reference(label) == []


@pytest.mark.parametrize("note", ["bad \udcff", "x" * 300_000])
def test_invalid_notes_are_rejected(sqlite_store, note):
    signer_id = enrol_signer(sqlite_store, "A-1")
    with pytest.raises(errors.StoreError):
        add_record(sqlite_store, signer_id, IdCheck(confirmed=True, note=note))


def test_five_consecutive_live_rejections_lock_until_unlocked(store, location):
    signer_id = enrol_signer(store, "A-1")
    for accepted in (False, False, True, False, False, False, False):
        add_attempt(store, signer_id, accepted)
    add_attempt(store, signer_id, accepted=True, live=False)
    add_attempt(store, signer_id, accepted=False, live=False)
    add_record(store, signer_id, IdCheck(confirmed=True))
    assert (
        store.read_history(signer_id).consecutive_rejections,
        store.read_history(signer_id).locked,
    ) == (4, False)
    add_attempt(store, signer_id, accepted=False)
    with (
        open_store(location, PASSPHRASE) as reopened_store,
        pytest.raises(errors.SignerLockedError),
    ):
        add_attempt(reopened_store, signer_id, accepted=True)
    with store.update_signer(signer_id) as transaction:
        add_enrolment(transaction)
    assert store.read_history(signer_id).locked
    add_record(store, signer_id, Unlock())
    assert add_attempt(store, signer_id, accepted=True).accepted


def test_a_kiosk_with_a_slow_clock_cannot_reorder_attempts(sqlite_store):
    signer_id = enrol_signer(sqlite_store, "A-1")
    add_attempt(sqlite_store, signer_id, accepted=True)
    earlier_time = get_utc_now() - timedelta(days=1)
    add_attempt(sqlite_store, signer_id, accepted=False, created_at=earlier_time)
    history = sqlite_store.read_history(signer_id)
    assert history.merge(history).consecutive_rejections == 1
    assert history.get_records(Attempt)[-1].created_at == earlier_time


def test_a_retried_record_is_stored_once(sqlite_store):
    signer_id, attempt_id = enrol_signer(sqlite_store, "A-1"), uuid4()
    assert add_attempt(sqlite_store, signer_id, False, id=attempt_id) == add_attempt(
        sqlite_store, signer_id, False, id=attempt_id
    )
    assert sqlite_store.read_history(signer_id).consecutive_rejections == 1


def test_every_version_of_a_template_stays_on_record(sqlite_store):
    signer_id = enrol_signer(sqlite_store, "A-1")
    first_version = sqlite_store.read_history(signer_id).active_template
    accepted_attempt = add_attempt(sqlite_store, signer_id, accepted=True)
    common_fields = {"enrolment_id": first_version.id, "assessment": ASSESSMENT}
    adaptation = add_record(
        sqlite_store,
        signer_id,
        TemplateChange(
            reason="taken-in",
            adaptation_sample_ids=(accepted_attempt.signature_id,),
            **common_fields,
        ),
    )
    assert sqlite_store.read_history(signer_id).active_template.adaptation_sample_ids == (
        accepted_attempt.signature_id,
    )
    add_record(
        sqlite_store,
        signer_id,
        TemplateChange(reason="undone", adaptation_sample_ids=(), **common_fields),
    )
    add_record(
        sqlite_store, signer_id, ReviewFinding(enrolment_id=first_version.id, verdict="approved")
    )
    add_record(
        sqlite_store, signer_id, ReviewFinding(enrolment_id=first_version.id, verdict="note")
    )
    history = sqlite_store.read_history(signer_id)
    assert (history.active_template.sample_ids, history.active_template.adaptation_sample_ids) == (
        first_version.sample_ids,
        (),
    )
    assert history.verdict is ReviewVerdict.APPROVED
    with pytest.raises(errors.StoreError, match="does not have"):
        add_record(
            sqlite_store,
            signer_id,
            TemplateChange(reason="taken-in", adaptation_sample_ids=(uuid4(),), **common_fields),
        )

    with sqlite_store.update_signer(signer_id) as transaction:
        second_enrolment = add_enrolment(transaction, [create_signature(7)])
    history = sqlite_store.read_history(signer_id)
    assert history.get_active_records(Enrolment) == [second_enrolment]
    assert (history.active_template.id, history.verdict) == (second_enrolment.id, None)
    assert history.get_template_version(adaptation.id).adaptation_sample_ids == (
        accepted_attempt.signature_id,
    )
    assert sqlite_store.read_signatures(
        signer_id, history.get_template_version(accepted_attempt.template_id).sample_ids
    ) == [create_signature(0), create_signature(1)]


def test_a_label_can_be_corrected_but_not_to_a_reference_in_use(sqlite_store):
    signer_id, _ = enrol_signer(sqlite_store, "A-1"), enrol_signer(sqlite_store, "A-2")
    with pytest.raises(errors.DuplicateCustomerReferenceError):
        add_record(
            sqlite_store, signer_id, SignerLabel(customer_reference="a-2", name="Test signer")
        )
    add_record(sqlite_store, signer_id, SignerLabel(customer_reference="A-3", name="Corrected"))
    assert sqlite_store.find_by_customer_reference("A-1") == []
    assert sqlite_store.find_by_customer_reference("A-3")[0].name == "Corrected"


def test_the_listing_shows_another_kiosks_writes_and_reads_no_signature_or_history(store, location):
    signer_ids = [enrol_signer(store, f"A-{n}") for n in range(3)]
    statements = []

    def record_statement(_connection, _cursor, statement, *_):
        statements.append(statement)

    event.listen(Engine, "before_cursor_execute", record_statement)
    try:
        assert store.list_signers() is store.list_signers()
    finally:
        event.remove(Engine, "before_cursor_execute", record_statement)
    assert sum("FROM signers" in statement for statement in statements) == 1
    assert not any("inks" in statement or "histories" in statement for statement in statements)
    with open_store(location, PASSPHRASE) as other_store:
        lock_signer(other_store, signer_ids[1])
        enrol_signer(other_store, "A-3")
    assert list_references(store) == ["A-0", "A-1", "A-2", "A-3"]
    locked = store.list_signers().signers[1]
    assert (
        locked.locked,
        locked.attempt_count,
        locked.total_rejections,
        locked.consecutive_rejections,
    ) == (True, 5, 5, 5)


def test_the_audit_log_has_accounts_and_actions_but_no_personal_data(store):
    signer_id = enrol_signer(store, "Reference-1", "Unmistakable name")
    rejected_attempt = add_attempt(store, signer_id, accepted=False)
    add_record(
        store,
        signer_id,
        IdCheck(confirmed=True, attempt_id=rejected_attempt.id, note="Unmistakable note"),
    )
    add_attempt(store, signer_id, accepted=True, live=False)
    store.log_action(AuditAction.VIEWED, signer_id)
    entries, corrupt_numbers = store.read_audit_trail()
    assert [(entry.number, entry.action, entry.detail) for entry in entries] == [
        (1, "created", ""),
        (2, "enrolled", ""),
        (3, "verified", "not accepted"),
        (4, "overrode", "confirmed"),
        (5, "compared", "accepted"),
        (6, "viewed", ""),
    ]
    assert {(entry.account_id, entry.signer_id) for entry in entries[1:]} == {
        (store.account_id, signer_id)
    }
    assert not corrupt_numbers
    assert "Unmistakable" not in repr(entries)
    assert store.read_audit_trail(limit=2, before=5).entries == entries[2:4]


def test_the_audit_log_shows_who_approved_an_enrolment(sqlite_store):
    enrol_signer(sqlite_store, "A-1", approved_by=sqlite_store.account.actor)
    assert (
        sqlite_store.read_audit_trail(limit=1).entries[0].detail
        == f"approved by {sqlite_store.account_id}"
    )


def test_settings_and_calibrations_are_shared_and_old_calibrations_kept(store, location):
    class TextSettings(BaseModel):
        text: str

    assert (store.read_setting(TextSettings), store.read_site().installations) == (None, ())
    with open_store(location, PASSPHRASE) as other_store:
        other_store.write_setting(TextSettings(text="Line one\nZeile zwei"), None)
        other_store.install_calibration(load_default_calibration())
    assert store.read_setting(TextSettings).text == "Line one\nZeile zwei"
    with pytest.raises(errors.StoreError, match="changed elsewhere"):
        store.write_setting(TextSettings(text="Based on what it was before"), None)
    store.install_calibration(None)
    assert store.read_site().installations[-1].calibration_id is None
    assert (
        store.read_calibration(store.read_site().installations[0].calibration_id)
        == load_default_calibration()
    )


def test_invisible_characters_do_not_distinguish_references(sqlite_store):
    signer_id = enrol_signer(sqlite_store, "\u200eA-1\u200b")
    assert [history.id for history in sqlite_store.find_by_customer_reference("a-1")] == [signer_id]
    with pytest.raises(errors.StoreError, match="empty"):
        enrol_signer(sqlite_store, "\u200b")
