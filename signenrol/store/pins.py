"""Each account's PIN, as a salted hash in an encrypted attachment. A PIN unwraps no key."""

import hashlib
import hmac
import secrets
from uuid import UUID

from signenrol.domain.audit import AuditAction
from signenrol.store.attachments import Attachment
from signenrol.store.store import Store
from signenrol.store.transaction import StoreTransaction

_ATTACHMENT_KIND = "account-pin"
_SALT_BYTES = 16


def has_pin(store: Store) -> bool:
    """Return whether the signed-in account has a PIN."""
    return store.find_attachment(_ATTACHMENT_KIND, str(store.account_id)) is not None


def is_correct_pin(store: Store, pin: str) -> bool:
    """Return whether `pin` is the signed-in account's PIN."""
    attachment = store.find_attachment(_ATTACHMENT_KIND, str(store.account_id))
    return attachment is not None and hmac.compare_digest(
        attachment.content, _hash_pin(pin, attachment.content[:_SALT_BYTES])
    )


def save_pin(store: Store, pin: str | None) -> None:
    """Set the signed-in account's PIN, or remove it if `pin` is `None`."""
    key = str(store.account_id)
    content = None if pin is None else _hash_pin(pin, secrets.token_bytes(_SALT_BYTES))
    with store.open_transaction(write=True) as transaction:
        if content is None:
            delete_pin(transaction, store.account_id)
        else:
            transaction.save_attachments([Attachment(_ATTACHMENT_KIND, key, content)])
        change = "PIN removed" if content is None else "new PIN"
        transaction.audit.log_action(AuditAction.ACCOUNT_CHANGED, detail=f"{key} {change}")


def delete_pin(transaction: StoreTransaction, account_id: UUID) -> None:
    """Delete the PIN of `account_id`, if it has one."""
    transaction.attachments.delete(_ATTACHMENT_KIND, [str(account_id)])


def _hash_pin(pin: str, salt: bytes) -> bytes:
    """Return `salt`, followed by the scrypt hash of `pin`."""
    return salt + hashlib.scrypt(pin.encode(), salt=salt, n=2**14, r=8, p=1)
