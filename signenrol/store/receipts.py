"""The store's signing key, its public keys and the receipts that it has issued.

The signing key is derived from the data key. It is therefore never stored, every key rotation
replaces it, and restoring an old backup cannot bring an old one back. Public keys are kept for
ever, so that old receipts still check.
"""

import json
from uuid import UUID

from signenrol.domain.receipt import Receipt, ReceiptClaims
from signenrol.domain.values import parse_stored_json
from signenrol.store.attachments import Attachment
from signenrol.store.store import Store
from signenrol.store.transaction import StoreTransaction
lazy from signenrol.store.receipt_signatures import SigningKey, read_unverified_payload

_SIGNING_KEY_LABEL = b"receipt-signing-key"
_PUBLIC_KEY_KIND = "receipt-public-key"
_RECEIPT_KIND = "receipt"


def issue_receipt(
    transaction: StoreTransaction, signer_id: UUID, record_id: UUID, claims: ReceiptClaims
) -> Receipt:
    """Sign `claims`, store the receipt for the record `record_id`, and return it."""
    jws = _activate_signing_key(transaction).sign_payload(claims.model_dump_json().encode())
    transaction.save_attachments(
        [Attachment(_RECEIPT_KIND, str(record_id), jws.encode(), signer_id)]
    )
    return Receipt(jws, claims)


def read_receipts(store: Store, signer_id: UUID) -> dict[UUID, Receipt]:
    """Return the receipts of `signer_id`, by the ID of the record that holds the outcome."""
    with store.open_transaction() as transaction:
        row = transaction.signers.get_row(signer_id)
        attachments = transaction.attachments.read_owned(row.number)
    return {
        UUID(key): Receipt(
            jws.decode(),
            parse_stored_json(ReceiptClaims, read_unverified_payload(jws), "The receipt"),
        )
        for kind, key, jws, _ in attachments
        if kind == _RECEIPT_KIND
    }


def read_public_keys(store: Store) -> list[dict[str, str]]:
    """Return the current public key and all earlier ones, as JWKs."""
    with store.open_transaction(write=True) as transaction:
        _activate_signing_key(transaction)
        attachments = transaction.attachments.read_all(_PUBLIC_KEY_KIND)
    return [json.loads(attachment.content) for attachment in sorted(attachments)]


def _activate_signing_key(transaction: StoreTransaction) -> SigningKey:
    """Return the current signing key, after storing its public key if that is new."""
    key = SigningKey(transaction.signers.key.derive_subkey(_SIGNING_KEY_LABEL).secret)
    if not transaction.attachments.find(_PUBLIC_KEY_KIND, key.id):
        content = json.dumps(key.public_jwk).encode()
        transaction.save_attachments([Attachment(_PUBLIC_KEY_KIND, key.id, content)])
    return key
