"""One attachment of every kind for the frozen files, and the assertions that read them back."""

from datetime import UTC, datetime
from uuid import UUID

import numpy as np

from signenrol.domain.api import ApiClient, RequestState, hash_token
from signenrol.domain.duplicates import DuplicatePair
from signenrol.domain.receipt import ReceiptClaims
from signenrol.domain.study import StudySample, Volunteer
from signenrol.services.branding import SiteBranding, load_site_branding, save_site_branding
from signenrol.services.session import Session
from signenrol.store import api_state, duplicates, pins, receipts
from signenrol.store.attachments import Attachment
from signenrol.store.study import open_study

SITE_NOTE, OWNED_NOTE = b"Test note", b"\x00\n"
PIN, TOKEN = "739153", "test token"
TIMESTAMP = datetime(2027, 1, 1, tzinfo=UTC)
REQUEST_ID, RECORD_ID = UUID(int=1), UUID(int=2)
BRANDING = SiteBranding("Test site", b"test logo")
DESCRIPTOR_VALUES = [0.5, -2.0]
STUDY_SAMPLE = StudySample(
    signature_id=UUID(int=3), stage="forgery", captured_on=TIMESTAMP.date(), target_id=UUID(int=4)
)
VOLUNTEER = Volunteer(
    id=UUID(int=5),
    name="Test volunteer",
    consented_at=TIMESTAMP,
    consent_text="Test consent",
    language="en",
)
CLAIMS = ReceiptClaims(
    outcome="match",
    reference="A-1",
    purpose="Test purpose",
    transaction_id="TX-1",
    document_sha256="ab" * 32,
    signature_sha256="cd" * 32,
    time=TIMESTAMP,
    kiosk="Test kiosk",
    operator="Test operator",
    software_version="0.0",
    audit_entry=1,
)


def add_attachments(store, active_id, retired_id, signature):
    store.save_attachments(
        [Attachment("note", "site", SITE_NOTE), Attachment("note", "owned", OWNED_NOTE, active_id)]
    )
    pins.save_pin(store, PIN)
    save_site_branding(Session.from_store(store), BRANDING)
    client = ApiClient(name="Test client", token_hash=hash_token(TOKEN), created_at=TIMESTAMP)
    api_state.update_api_settings(store, lambda _: {"clients": (client,)}, "Test client")
    with store.open_transaction(write=True) as transaction:
        receipt = receipts.issue_receipt(transaction, active_id, RECORD_ID, CLAIMS)
    request = RequestState(
        id=REQUEST_ID,
        client_name=client.name,
        kind="verify",
        kiosk_name=CLAIMS.kiosk,
        content_hash=b"test hash",
        signer_id=active_id,
        status="completed",
        outcome="match",
        receipt=receipt.jws,
    )
    api_state.add_request(store, request)
    descriptor = duplicates.StoredDescriptor(1, 2, 3.5, np.array(DESCRIPTOR_VALUES, np.float32))
    pair = DuplicatePair(signer_ids=(active_id, retired_id), score=1.5, found_at=TIMESTAMP)
    duplicates.save_search_results(store, {active_id: descriptor}, [pair])
    duplicates.save_dismissal(store, pair.key)
    with open_study(store, write=True) as study:
        study.add_volunteer(VOLUNTEER)
        study.add_sample(VOLUNTEER, STUDY_SAMPLE, signature)


def assert_attachments_intact(store, signature):
    active_id, retired_id = (summary.id for summary in store.list_signers().signers)
    assert {note.content for note in store.read_attachments("note")} == {SITE_NOTE, OWNED_NOTE}
    assert pins.is_correct_pin(store, PIN)
    assert load_site_branding(Session.from_store(store)) == BRANDING
    assert api_state.read_api_settings(store).find_client_name(TOKEN) == "Test client"
    receipt = receipts.read_receipts(store, active_id)[RECORD_ID]
    assert receipt.claims == CLAIMS
    assert len(receipts.read_public_keys(store)) == 2  # before and after the key rotation
    request = api_state.read_request(store, REQUEST_ID)
    assert (request.status, request.outcome, request.receipt) == ("completed", "match", receipt.jws)
    *header, values = duplicates.read_descriptors(store, [active_id])[active_id]
    assert (header, values.tolist()) == ([1, 2, 3.5], DESCRIPTOR_VALUES)
    [pair] = duplicates.read_pairs(store).values()
    assert (pair.signer_ids, pair.score, pair.is_dismissed) == ((active_id, retired_id), 1.5, True)
    with open_study(store) as study:
        assert study.volunteers == [VOLUNTEER.model_copy(update={"samples": (STUDY_SAMPLE,)})]
        assert study.read_signatures([STUDY_SAMPLE]) == [signature]
