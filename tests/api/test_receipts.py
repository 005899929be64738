import base64
import hashlib
import json
import struct
import zipfile
from datetime import datetime
from importlib.metadata import version

import pytest
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat

from signenrol.domain.audit import AuditAction
from signenrol.domain.errors import DocumentMismatchError, InvalidReceiptError
from signenrol.domain.purpose import create_purpose
from signenrol.errors import SignenrolError
from signenrol.services.accounts import renew_recovery_code
from signenrol.services.active_visit import ActiveVisit
from signenrol.services.audit import read_audit_rows
from signenrol.services.login import sign_in
from signenrol.services.maintenance import create_backup, restore_store
from signenrol.services.personal_copy import export_personal_data
from signenrol.services.receipt_files import verify_receipt, write_receipt
from signenrol.services.receipts import export_public_keys, load_public_keys, load_receipts
from signenrol.services.signers import find_signer
from signenrol.services.verification import begin_verification
from signenrol.signature.hashing import compute_signature_hash
from signenrol.signature.model import Signature
from signenrol.store.receipt_signatures import SigningKey, parse_public_keys, verify_jws
from tests.api.helpers import submit_genuine_probe
from tests.stores import PASSPHRASE, SUPERVISOR_NAME

DOCUMENT = b"Withdrawal form"
DOCUMENT_HASH = hashlib.sha256(DOCUMENT).hexdigest()


def decode_base64url(text):
    return base64.urlsafe_b64decode(text + "==")


def issue_receipt(session, index=20):
    visit = ActiveVisit(session, create_purpose("Withdraw 200 €", "TX-1", DOCUMENT_HASH))
    verification = begin_verification(session, find_signer(session, "T-1").id, visit)
    return submit_genuine_probe(verification, index).attempt, visit.receipt


@pytest.fixture
def receipt_files(session, tmp_path):
    """The paths of a receipt, the public keys and the document."""
    paths = tmp_path / "receipt.jws", tmp_path / "keys.json", tmp_path / "form.txt"
    write_receipt(paths[0], issue_receipt(session)[1].jws)
    export_public_keys(session, paths[1])
    paths[2].write_bytes(DOCUMENT)
    return paths


def test_a_receipt_is_a_standard_jws_with_exactly_these_claims(session):
    session.kiosk_name = "Counter 2"
    attempt, receipt = issue_receipt(session)
    (jwk,) = load_public_keys(session)["keys"]
    header, payload, signature = receipt.jws.split(".")
    Ed25519PublicKey.from_public_bytes(decode_base64url(jwk["x"])).verify(
        decode_base64url(signature), f"{header}.{payload}".encode()
    )
    assert json.loads(decode_base64url(header)) == {"alg": "EdDSA", "kid": jwk["kid"], "typ": "JWT"}
    assert "d" not in jwk
    signer_id = find_signer(session, "T-1").id
    (probe,) = session.store.read_signatures(signer_id, [attempt.signature_id])
    claims = json.loads(decode_base64url(payload))
    assert datetime.fromisoformat(claims.pop("time")) == attempt.created_at.replace(microsecond=0)
    assert claims == {
        "outcome": "match",
        "reference": "T-1",
        "purpose": "Withdraw 200 €",
        "transaction_id": "TX-1",
        "document_sha256": DOCUMENT_HASH,
        "signature_sha256": compute_signature_hash(probe),
        "kiosk": "Counter 2",
        "operator": SUPERVISOR_NAME,
        "software_version": version("signenrol"),
        "audit_entry": read_audit_rows(session, action=AuditAction.VERIFIED)[0].number,
    }
    assert load_receipts(session, signer_id) == {attempt.id: receipt}


def test_the_key_and_its_id_match_rfc_8037():
    key = SigningKey(decode_base64url("nWGxne_9WmC6hEr0kuwsxERJxWl7MmkZcDusAxyuf2A"))
    assert key.public_jwk["x"] == "11qYAYKxCrfVS_7TyWQHOg7hcvPapiMlrwIaaPcHURo"
    assert key.id == "kPrK_qmxVWaYVA9wwBF6Iuo3vVzz7TxHCTwXBygrS4k"


def test_the_signature_hash_covers_the_documented_columns():
    signature = Signature([1, 2], [3, 4], [0, 0.5], [0, 0], [0.25, 1])
    expected = hashlib.sha256(struct.pack("<10d", 1, 2, 3, 4, 0, 0.5, 0, 0, 0.25, 1))
    assert compute_signature_hash(signature) == expected.hexdigest()


def test_every_altered_character_fails():
    key = SigningKey(bytes(32))
    jws = key.sign_payload(b'{"outcome":"no_match"}').encode()
    public_keys = parse_public_keys(json.dumps(key.public_jwk).encode())
    assert verify_jws(jws, public_keys) == b'{"outcome":"no_match"}'
    unsigned_header = base64.urlsafe_b64encode(b'{"alg":"none"}').rstrip(b"=")
    altered_receipts = [b"", jws[:-1], b".".join([unsigned_header, jws.split(b".")[1], b""])]
    altered_receipts += [jws[:i] + bytes([jws[i] + 1]) + jws[i + 1 :] for i in range(len(jws))]
    for altered in altered_receipts:
        with pytest.raises(InvalidReceiptError):
            verify_jws(altered, public_keys)


def test_a_receipt_checks_with_a_key_set_a_jwk_or_pem_and_names_one_document(receipt_files):
    _, key_path, document_path = receipt_files
    key_set = key_path.read_bytes()
    (jwk,) = json.loads(key_set)["keys"]
    public_key = Ed25519PublicKey.from_public_bytes(decode_base64url(jwk["x"]))
    pem = public_key.public_bytes(Encoding.PEM, PublicFormat.SubjectPublicKeyInfo)
    for content in (json.dumps(jwk).encode(), pem, key_set):
        key_path.write_bytes(content)
        assert verify_receipt(*receipt_files).transaction_id == "TX-1"
    document_path.write_bytes(DOCUMENT + b" ")
    with pytest.raises(DocumentMismatchError):
        verify_receipt(*receipt_files)
    key_path.write_text(json.dumps(SigningKey(bytes(32)).public_jwk))
    with pytest.raises(InvalidReceiptError, match="another key"):
        verify_receipt(*receipt_files)


@pytest.mark.parametrize(
    "content",
    [
        b"",
        b"[]",
        b"{}",
        b'{"keys": 1}',
        b'{"keys": [1]}',
        b'{"kty": "oct", "k": "AA"}',
        b"-----BEGIN",
        b'{"kty": "oct"}',
    ],
)
def test_a_file_without_a_public_key_is_rejected(content):
    with pytest.raises(SignenrolError, match="no Ed25519 public key"):
        parse_public_keys(content)


def test_old_receipts_check_after_rotation_backup_and_restore(session, tmp_path):
    def verify_all_receipts(session):
        keys = parse_public_keys(json.dumps(load_public_keys(session)).encode())
        return [json.loads(verify_jws(receipt.jws.encode(), keys)) for receipt in receipts]

    receipts = [issue_receipt(session, 20)[1]]
    create_backup(session, tmp_path / "old.backup")
    renew_recovery_code(session)  # rotates the keys
    receipts.append(issue_receipt(session, 21)[1])
    assert len({receipt.jws.split(".")[0] for receipt in receipts}) == 2  # two key IDs
    create_backup(session, tmp_path / "new.backup")
    restore_store(session.location, tmp_path / "old.backup", None, session)
    restore_store(str(tmp_path / "moved.db"), tmp_path / "new.backup", PASSPHRASE)
    for location in (session.location, str(tmp_path / "moved.db")):
        with sign_in(location, PASSPHRASE) as restored_session:
            assert len(verify_all_receipts(restored_session)) == 2
            jws = issue_receipt(restored_session, 22)[1].jws
            assert jws.split(".")[0] != receipts[0].jws.split(".")[0]


def test_a_personal_copy_holds_the_purpose_and_the_receipt(session, tmp_path):
    attempt, receipt = issue_receipt(session)
    export_personal_data(session, find_signer(session, "T-1").id, tmp_path / "copy.zip")
    with zipfile.ZipFile(tmp_path / "copy.zip") as archive:
        assert archive.read(f"receipts/{attempt.id}.jws").decode() == receipt.jws
        assert "Withdraw 200 €" in archive.read("records.json").decode()


def test_neither_output_replaces_an_unrelated_file(session, receipt_files):
    receipt_path, key_path, document_path = receipt_files
    write_receipt(receipt_path, receipt_path.read_text())
    export_public_keys(session, key_path)
    with pytest.raises(SignenrolError, match="is not a receipt"):
        write_receipt(document_path, receipt_path.read_text())
    with pytest.raises(SignenrolError, match="is not a set of public keys"):
        export_public_keys(session, document_path)
