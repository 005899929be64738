"""An unlocked store, bound to one account."""

import copy
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Self
from uuid import UUID, uuid4

from pydantic import BaseModel

from signenrol.domain.audit import AuditAction, AuditTrail
from signenrol.domain.errors import (
    AccountDisabledError,
    CorruptRecordError,
    DuplicateCustomerReferenceError,
    StoreError,
    UnknownSignerError,
)
from signenrol.domain.history import SignerHistory
from signenrol.domain.progress import ProgressCallback
from signenrol.domain.records import SignerLabel
from signenrol.domain.site import Account, CalibrationInstallation, SiteState
from signenrol.domain.summary import SignerListing
from signenrol.domain.values import get_utc_now, parse_stored_json
from signenrol.signature.model import Signature
from signenrol.store.attachments import Attachment
from signenrol.store.listing_cache import ListingCache
from signenrol.store.location import redact_location
from signenrol.store.signer_transaction import SignerTransaction, find_histories, read_signatures
from signenrol.store.tombstones import find_erased_rows
from signenrol.store.transaction import (
    AUDIT_BATCH_SIZE,
    SIGNER_BATCH_SIZE,
    EncryptedDatabase,
    StoreTransaction,
    split_range,
)
from signenrol.stored_names import SETTINGS_KEY
lazy from signenrol.verifier.calibration import Calibration


class Store:
    """An unlocked store. It is thread-safe: each call runs in its own short transaction."""

    def __init__(self, encrypted_database: EncryptedDatabase, account_id: UUID) -> None:
        self.encrypted_database = encrypted_database
        self.account_id = account_id
        self.location = redact_location(encrypted_database.database.location)
        self._listing_cache = ListingCache()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Close the database connections."""
        self.encrypted_database.database.close()

    def with_account(self, account: Account) -> Store:
        """Return a view of this store for `account`, which the caller has authenticated."""
        account_store = copy.copy(self)
        account_store.account_id = account.id
        return account_store

    @contextmanager
    def open_transaction(self, *, write: bool = False) -> Iterator[StoreTransaction]:
        """Yield a transaction, for use within this package. Raise if the account is disabled."""
        with self.encrypted_database.open_transaction(self.account_id, write=write) as transaction:
            if not transaction.root.site.get_account(self.account_id).active:
                raise AccountDisabledError("This account has been disabled.")
            yield transaction

    def read_site(self) -> SiteState:
        """Return the current site state."""
        with self.open_transaction() as transaction:
            return transaction.root.site

    @property
    def account(self) -> Account:
        """The signed-in account, reread so that a role change applies immediately."""
        return self.read_site().get_account(self.account_id)

    def list_signers(self) -> SignerListing:
        """Return all summaries in insertion order, without reading histories or signatures."""
        with self.open_transaction() as transaction:
            return self._listing_cache.read_listing(transaction)

    def was_erased(self, customer_reference: str) -> bool:
        """Return whether a signer with `customer_reference` was erased, here or elsewhere."""
        with self.open_transaction() as transaction:
            return bool(find_erased_rows(transaction.signers, customer_reference))

    def find_by_customer_reference(self, customer_reference: str) -> list[SignerHistory]:
        """Return the histories with `customer_reference`: several if enrolled at two kiosks."""
        with self.open_transaction() as transaction:
            return find_histories(transaction, customer_reference)

    def read_history(self, signer_id: UUID) -> SignerHistory:
        """Return the history of the signer with `signer_id`."""
        with self.open_transaction() as transaction:
            return transaction.signers.get_row(signer_id).read_history()

    def iter_histories(
        self, signer_ids: Sequence[UUID], progress_callback: ProgressCallback | None = None
    ) -> Iterator[SignerHistory]:
        """Yield the histories of `signer_ids`, skipping erased and corrupt signers."""
        for first, last in split_range(0, len(signer_ids) - 1, SIGNER_BATCH_SIZE):
            histories = []
            with self.open_transaction() as transaction:
                for signer_id in signer_ids[first : last + 1]:
                    with suppress(UnknownSignerError, CorruptRecordError):
                        histories.append(transaction.signers.get_row(signer_id).read_history())
            yield from histories
            if progress_callback:
                progress_callback(last + 1, len(signer_ids))

    def read_signatures(self, signer_id: UUID, signature_ids: Iterable[UUID]) -> list[Signature]:
        """Return the signer's signatures with `signature_ids`, in that order."""
        with self.open_transaction() as transaction:
            return read_signatures(transaction.signers.get_row(signer_id), signature_ids)

    @contextmanager
    def add_signer(
        self, customer_reference: str, name: str, signer_id: UUID | None = None
    ) -> Iterator[SignerTransaction]:
        """Yield a transaction for a new signer, to which the block must add an enrolment."""
        with self.open_transaction(write=True) as transaction:
            if signer_id and transaction.signers.find_row(signer_id):
                raise DuplicateCustomerReferenceError(signer_id, customer_reference)
            history = SignerHistory.model_construct(id=signer_id or uuid4(), records=())
            signer_transaction = SignerTransaction(transaction, history)
            label = SignerLabel(customer_reference=customer_reference, name=name)
            signer_transaction.add_record(label)
            yield signer_transaction
            signer_transaction.save()

    @contextmanager
    def update_signer(self, signer_id: UUID) -> Iterator[SignerTransaction]:
        """Yield a transaction for adding records to a signer. It holds the store's write lock."""
        with self.open_transaction(write=True) as transaction:
            history = transaction.signers.get_row(signer_id).read_history()
            signer_transaction = SignerTransaction(transaction, history)
            yield signer_transaction
            signer_transaction.save()

    def find_attachment(self, kind: str, key: str) -> Attachment | None:
        """Return the attachment of `kind` with `key`, or `None`."""
        with self.open_transaction() as transaction:
            return transaction.attachments.find(kind, key)

    def read_attachments(self, kind: str) -> list[Attachment]:
        """Return the intact attachments of `kind`, in no particular order."""
        with self.open_transaction() as transaction:
            return transaction.attachments.read_all(kind)

    def save_attachments(self, attachments: Iterable[Attachment]) -> None:
        """Insert or replace `attachments` atomically."""
        with self.open_transaction(write=True) as transaction:
            transaction.save_attachments(attachments)

    def delete_attachments(self, kind: str, keys: Iterable[str]) -> None:
        """Delete the attachments of `kind` with `keys` atomically."""
        with self.open_transaction(write=True) as transaction:
            transaction.attachments.delete(kind, keys)

    def log_action(
        self, action: AuditAction, signer_id: UUID | None = None, detail: str = ""
    ) -> None:
        """Audit an `action` that changes no data.

        `detail` survives erasure, so it must hold no personal data.
        """
        with self.open_transaction(write=True) as transaction:
            transaction.audit.log_action(action, signer_id, detail)

    def read_audit_trail(self, limit: int | None = None, before: int | None = None) -> AuditTrail:
        """Return the last `limit` entries numbered below `before`; by default, the whole trail."""
        with self.open_transaction() as transaction:
            audit_length = transaction.root.audit_length
        end = audit_length if before is None else min(audit_length, before - 1)
        trail = AuditTrail([], [])
        start = 1 if limit is None else max(1, end - limit + 1)
        for batch_range in split_range(start, end, AUDIT_BATCH_SIZE):
            with self.open_transaction() as transaction:
                entries, corrupt_numbers = transaction.audit.read_range(*batch_range)
            trail.entries.extend(entries)
            trail.corrupt_numbers.extend(corrupt_numbers)
        return trail

    def read_setting[M: BaseModel](self, model: type[M]) -> M | None:
        """Return the site's settings as a `model`, or `None` if none are stored."""
        return _parse_setting(self.read_site(), model)

    def write_setting(self, value: BaseModel, expected: BaseModel | None, detail: str = "") -> None:
        """Store `value` as the settings; raise `StoreError` if they are no longer `expected`."""
        try:
            setting = {SETTINGS_KEY: value.model_dump_json()}
        except ValueError:
            raise StoreError("The setting holds a character that is not valid Unicode.") from None
        with self.open_transaction(write=True) as transaction:
            if _parse_setting(transaction.root.site, type(value)) != expected:
                raise StoreError("The settings were changed elsewhere just now; try again.")
            transaction.update_site(settings=transaction.root.site.settings | setting)
            transaction.audit.log_action(AuditAction.SETTINGS_CHANGED, detail=detail)

    def read_calibration(self, calibration_id: UUID) -> Calibration:
        """Return the stored calibration with `calibration_id`."""
        with self.open_transaction() as transaction:
            content = transaction.calibrations.read_content(calibration_id)
        return parse_stored_json(Calibration, content, "The calibration")

    def install_calibration(self, calibration: Calibration | None) -> None:
        """Activate `calibration`, or the shipped one if it is `None`. Earlier ones are kept."""
        with self.open_transaction(write=True) as transaction:
            site = transaction.root.site
            calibration_id = None
            if calibration:
                calibration_id = transaction.calibrations.save_content(
                    calibration.model_dump_json().encode()
                )
            actor = site.get_account(self.account_id).actor
            installation = CalibrationInstallation(
                calibration_id=calibration_id, installed_at=get_utc_now(), installed_by=actor
            )
            transaction.update_site(installations=(*site.installations, installation))
            transaction.audit.log_action(
                AuditAction.CALIBRATED, detail=str(calibration_id or "shipped")
            )


def _parse_setting[M: BaseModel](site: SiteState, model: type[M]) -> M | None:
    setting_json = site.settings.get(SETTINGS_KEY)
    return None if setting_json is None else parse_stored_json(model, setting_json, "A setting")
