import json
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from threading import Event
from uuid import UUID, uuid4

import pytest

from signenrol.domain.api import RequestContent
from signenrol.domain.audit import AuditAction
from signenrol.domain.enums import CaptureSource
from signenrol.domain.errors import StoreUnavailableError
from signenrol.domain.purpose import Purpose
from signenrol.domain.records import IdCheck
from signenrol.errors import SignenrolError
from signenrol.services.api_clients import create_client, revoke_client
from signenrol.services.audit import read_audit_rows
from signenrol.services.enrolment import begin_enrolment
from signenrol.services.login import sign_in
from signenrol.services.privacy import erase_by_customer_reference
from signenrol.services.request_queue import RequestQueue
from signenrol.services.signer_changes import suspend_signer
from signenrol.services.signers import find_signer
from tests.api.helpers import (
    TIMEOUT_S,
    HttpClient,
    start_next_verification,
    start_next_visit,
    submit_genuine_probe,
)
from tests.stores import (
    PASSPHRASE,
    PASSPORT_CHECK,
    capture_all_samples,
    create_impostor_probe,
    submit_rejected_probes,
)

DOCUMENT_HASH = "ab" * 32


def test_a_match_completes_the_request_with_its_purpose(session, queue, client):
    created = client.post_request(transaction_id="TX-1", document_sha256=DOCUMENT_HASH.upper())
    request_id = created.body["id"]
    assert created[:2] == (
        201,
        {"id": request_id, "status": "pending", "outcome": None, "receipt": None},
    )
    verification = start_next_verification(queue)
    assert client.get_request(request_id).body["status"] == "in_progress"
    attempt = submit_genuine_probe(verification).attempt

    assert client.get_request(request_id, wait=300).body == {
        "id": request_id,
        "status": "completed",
        "outcome": "match",
        "receipt": verification.visit.receipt.jws,
    }
    assert attempt.purpose == Purpose(
        text="Withdraw 200 EUR", transaction_id="TX-1", document_sha256=DOCUMENT_HASH
    )
    assert [row.detail for row in read_audit_rows(session, action=AuditAction.API_REQUEST)] == [
        "client Teller: verify, match",
        "client Teller: verify, pending",
    ]
    assert client.delete_request(request_id).error == (409, "not_cancellable")


@pytest.mark.parametrize(
    ("id_check", "expected"),
    [
        (None, "no_match"),
        (PASSPORT_CHECK, "confirmed_by_id"),
        (IdCheck(confirmed=False), "no_match"),
    ],
)
def test_a_rejection_leaves_the_request_open_until_the_visit_ends(
    queue, client, id_check, expected
):
    request_id = client.post_request().body["id"]
    verification = start_next_verification(queue)
    verification.verify_probe(create_impostor_probe(), CaptureSource.PEN)
    assert client.get_request(request_id).body["status"] == "in_progress"
    if id_check:
        assert verification.record_id_check(id_check).purpose.text == "Withdraw 200 EUR"
    verification.visit.finish()
    assert client.get_request(request_id).body["outcome"] == expected


def test_a_suspended_signer_is_rejected_but_a_locked_one_can_show_id(session, client):
    signer = find_signer(session, "T-1")
    submit_rejected_probes(session, signer, 5)
    assert client.post_request().status == 201
    suspend_signer(session, signer.id, "Under investigation")
    response = client.post_request()
    assert response.error == (409, "signer_suspended")
    assert "investigation" not in response.body["error"]["message"]


def test_a_visit_without_a_signature_cancels_its_request(queue, client):
    request_id = client.post_request().body["id"]
    start_next_visit(queue).finish()
    body = client.get_request(request_id).body
    assert (body["status"], body["outcome"], body["receipt"]) == ("cancelled", None, None)


def test_an_enrolment_completes_only_for_the_requested_reference(session, queue, client):
    assert client.post_request(kind="enrol").error == (409, "already_enrolled")
    request_id = client.post_request(kind="enrol", reference="T-2").body["id"]
    visit = start_next_visit(queue)
    other, requested = (
        capture_all_samples(begin_enrolment(session, reference, "Test signer 2"), 2)
        for reference in ("T-3", "T-2")
    )
    other.visit = requested.visit = visit
    with pytest.raises(SignenrolError, match="another customer"):
        other.save()
    requested.save()
    assert client.get_request(request_id).body["outcome"] == "enrolled"
    erase_by_customer_reference(session, "T-2")
    assert client.get_request(request_id).error == (404, "unknown_request")


def test_a_waiting_client_is_woken_by_a_change_and_otherwise_times_out(queue, client, monkeypatch):
    request_id = client.post_request().body["id"]
    assert client.get_request(request_id, wait=0.05).body["status"] == "pending"
    has_read, get_request = Event(), queue.get_request
    monkeypatch.setattr(queue, "get_request", lambda *key: (get_request(*key), has_read.set())[0])
    with ThreadPoolExecutor() as pool:
        response = pool.submit(client.get_request, request_id, wait=300)
        assert has_read.wait(TIMEOUT_S)
        start_next_visit(queue)
        assert response.result().body["status"] == "in_progress"


def test_a_repeated_transaction_id_returns_the_same_request(session, queue, client):
    with ThreadPoolExecutor() as pool:
        responses = list(pool.map(lambda _: client.post_request(transaction_id="TX-1"), range(5)))
    assert sorted(response.status for response in responses) == [200, 200, 200, 200, 201]
    (request_id,) = {response.body["id"] for response in responses}
    assert len(queue.list_pending_requests()) == 1
    for change in (
        {"purpose": "Withdraw 900 EUR"},
        {"document_sha256": DOCUMENT_HASH},
        {"reference": "T-2"},
    ):
        response = client.post_request(transaction_id="TX-1", **change)
        assert response.error == (409, "transaction_conflict")

    submit_genuine_probe(start_next_verification(queue))
    assert client.post_request(transaction_id="TX-1").body["outcome"] == "match"
    other_client = HttpClient(client.port, create_client(session, "Loans"))
    assert other_client.get_request(request_id).error == (404, "unknown_request")
    assert other_client.delete_request(request_id).error == (404, "unknown_request")
    assert other_client.post_request(transaction_id="TX-1").status == 201


def test_a_cancelled_request_stays_cancelled_if_the_signer_then_matches(queue, client):
    request_id = client.post_request().body["id"]
    verification = start_next_verification(queue)
    assert client.delete_request(request_id).body["status"] == "cancelled"
    submit_genuine_probe(verification)
    body = client.delete_request(request_id).body
    assert (body["status"], body["receipt"]) == ("cancelled", None)


def test_only_pending_requests_expire(queue, client, clock):
    request_ids = [client.post_request().body["id"] for _ in range(2)]
    start_next_visit(queue)

    def get_statuses(time_s):
        clock.time_s = time_s
        queue.remove_stale_requests()
        return [client.get_request(request_id).body["status"] for request_id in request_ids]

    assert get_statuses(599) == ["in_progress", "pending"]
    assert get_statuses(600) == ["in_progress", "expired"]
    assert queue.start_request(UUID(request_ids[1])) is None


def test_the_queue_is_bounded(client):
    request_ids = [client.post_request().body["id"] for _ in range(20)]
    assert client.post_request().error == (429, "queue_full")
    client.delete_request(request_ids[0])
    assert client.post_request().status == 201


def test_outcomes_survive_a_crash_and_open_requests_expire(session, queue, client):
    finished_id, open_id = (UUID(client.post_request().body["id"]) for _ in range(2))
    verification = start_next_verification(queue)
    submit_genuine_probe(verification)
    with sign_in(session.location, PASSPHRASE) as new_session:  # nothing was closed or finished
        new_queue = RequestQueue(new_session)
        assert (
            new_queue.get_request("Teller", finished_id).receipt == verification.visit.receipt.jws
        )
        assert new_queue.get_request("Teller", open_id).status == "expired"
        new_session.kiosk_name = "Another kiosk"
        assert new_queue.get_request("Teller", open_id).status == "pending"


@pytest.mark.parametrize("is_committed", [False, True])
def test_a_failed_commit_is_retried_with_one_receipt(
    session, queue, client, monkeypatch, is_committed
):
    request_id = client.post_request().body["id"]
    verification, update_signer = start_next_verification(queue), session.store.update_signer

    @contextmanager
    def fail_commit(signer_id):
        with update_signer(signer_id) as transaction:
            yield transaction
            if not is_committed:
                raise StoreUnavailableError
        raise StoreUnavailableError

    with monkeypatch.context() as patch:
        patch.setattr(session.store, "update_signer", fail_commit)
        with pytest.raises(StoreUnavailableError):
            submit_genuine_probe(verification)
    assert verification.visit.receipt is None
    assert (client.get_request(request_id).body["outcome"] == "match") is is_committed
    submit_genuine_probe(verification)
    assert client.get_request(request_id).body["receipt"] == verification.visit.receipt.jws
    assert len(session.store.read_attachments("receipt")) == 1


def test_erasure_removes_the_purpose_from_finished_and_pending_requests(session, queue, client):
    request_ids = [client.post_request(transaction_id=f"TX-{n}").body["id"] for n in range(2)]
    submit_genuine_probe(start_next_verification(queue))
    erase_by_customer_reference(session, "T-1")
    queue.remove_stale_requests()
    assert queue.list_pending_requests() == []
    for request_id in request_ids:
        assert client.get_request(request_id).error == (404, "unknown_request")
    assert session.store.read_attachments("receipt") == []
    audit_text = json.dumps([row.detail for row in read_audit_rows(session)])
    assert "Withdraw" not in audit_text
    assert "TX-" not in audit_text


def test_a_request_without_a_signer_stores_no_purpose_or_reference(session, queue):
    content = RequestContent(
        kind="enrol", customer_reference="NEW-1", purpose=Purpose(text="Open an account")
    )
    queue.submit_request("Teller", content)
    (attachment,) = session.store.read_attachments("api-request")
    assert b"NEW-1" not in attachment.content
    assert b"Open an account" not in attachment.content


def test_revoking_a_client_cancels_its_requests(session, queue, client):
    request_id = client.post_request().body["id"]
    revoke_client(session, "teller")
    assert client.get_request(request_id).error == (401, "unauthorized")
    queue.remove_stale_requests()
    new_client = HttpClient(client.port, create_client(session, "Teller"))
    assert new_client.get_request(request_id).body["status"] == "cancelled"


def test_invalid_requests_get_a_code_and_name_the_field(queue, client):
    for fields, expected_text in [
        ({"kind": "erase"}, "kind"),
        ({"reference": " "}, "reference"),
        ({"reference": 7}, "reference"),
        ({"purpose": "x" * 201}, "purpose"),
        ({"purpose": "Two\nlines"}, "purpose"),
        ({"purpose": "Pay \u202e002"}, "purpose"),
        ({"purpose": "\ud800"}, "purpose"),
        ({"transaction_id": "\0"}, "transaction ID"),
        ({"document_sha256": "ab"}, "document_sha256"),
        ({"document": DOCUMENT_HASH}, "document"),
        ({"name": "Test signer"}, "name"),
    ]:
        response = client.post_request(**fields)
        assert response.error == (400, "invalid_input"), fields
        assert expected_text in response.body["error"]["message"]
    assert client.post_request(reference="T-2").error == (404, "unknown_signer")
    for body in (b"{", b"[]", b"", b"\xff", b"[" * 9000):
        assert client.call_api("POST", "/v1/requests", body).error == (400, "invalid_input")
    response = client.call_api("POST", "/v1/requests", b"{}", Content_Type="text/plain")
    assert response.error == (400, "invalid_input")
    assert "application/json" in response.body["error"]["message"]
    for wait in (-1, 301, "nan", "soon"):
        assert client.get_request(uuid4(), wait).error == (400, "invalid_input")
    for request_id in (uuid4(), "1"):
        assert client.get_request(request_id).error == (404, "unknown_request")
    assert client.call_api("GET", "/docs").error == (404, "not_found")
    assert client.call_api("PUT", "/v1/requests").error == (405, "method_not_allowed")
    assert queue.list_pending_requests() == []
