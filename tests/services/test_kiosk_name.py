import pytest

from signenrol.domain.audit import AuditAction
from signenrol.domain.records import Lockout
from signenrol.errors import SignenrolError
from signenrol.services.login import sign_in
from signenrol.services.settings import rename_kiosk
from tests.stores import PASSPHRASE, create_session, submit_rejected_probes


def test_the_default_name_is_the_host_name_without_its_domain(tmp_path, monkeypatch):
    monkeypatch.setattr("platform.node", lambda: "desk-4.branch.example")
    with create_session(tmp_path) as session:
        assert session.kiosk_name == "desk-4"
        entries = session.store.read_audit_trail().entries
    assert [entry.kiosk_name for entry in entries] == ["desk-4", "desk-4"]


def test_a_new_name_is_saved_and_goes_on_later_records_and_audit_entries(session, signer):
    old_name = session.kiosk_name
    rename_kiosk(session, " Hall 2 ")
    with sign_in(session.location, PASSPHRASE) as later_session:
        submit_rejected_probes(later_session, signer, 1)
    records = session.store.read_history(signer.id).records
    assert [record.kiosk_name for record in records] == [old_name, old_name, "Hall 2"]
    [entry] = session.store.read_audit_trail(1).entries
    assert (entry.action, entry.kiosk_name) == (AuditAction.VERIFIED, "Hall 2")
    with pytest.raises(SignenrolError, match="kiosk name must not be empty"):
        rename_kiosk(session, " ")


def test_a_record_without_a_kiosk_is_stored_without_the_key():
    assert b"kiosk" not in Lockout().to_bytes()
    assert b'"kiosk":"Hall 2"' in Lockout(kiosk_name="Hall 2").to_bytes()
