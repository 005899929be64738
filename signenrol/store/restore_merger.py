"""Merging a backup with what is recovered from the store that it replaces."""

from collections.abc import Callable, Iterable
from typing import NamedTuple
from uuid import UUID, uuid4

from signenrol.domain.audit import AuditAction, AuditEntry
from signenrol.domain.errors import (
    StoreError,
)
from signenrol.domain.history import SignerHistory
from signenrol.domain.records import Tombstone
from signenrol.domain.reports import RestoreReport
from signenrol.domain.site import SiteState
from signenrol.store.archive import (
    ArchiveItem,
    ArchiveReader,
    Manifest,
    SerialisedCalibration,
    SerialisedSigner,
    collect_calibration_ids,
)
from signenrol.store.attachments import Attachment
from signenrol.store.data_key import DataKey
from signenrol.store.database import (
    SqlTransaction,
)
from signenrol.store.recovery import RecoveredData
from signenrol.store.root import RootRecord
from signenrol.store.rotation import merge_accounts, update_tombstone
from signenrol.store.tombstones import adopt_backup_tombstone
from signenrol.store.transaction import StoreTransaction
from signenrol.stored_names import SETTINGS_KEY

# Takes the JSON of the replaced store's settings and of the backup's, and returns the merged JSON.
type SettingsMerger = Callable[[str, str], str]


def keep_current_settings(current_json: str, _: str) -> str:
    return current_json


class BackupSource(NamedTuple):
    """An unlocked backup, and the account that restores it."""

    archive: ArchiveReader
    key: DataKey
    account_id: UUID | None
    merge_settings: SettingsMerger = keep_current_settings


class RestoreMerger:
    """Fills an empty database from the backup `source` and `recovered`, encrypting with `key`."""

    def __init__(
        self,
        sql_transaction: SqlTransaction,
        key: DataKey,
        source: BackupSource,
        recovered: RecoveredData,
    ) -> None:
        self._source, self._recovered = source, recovered
        self._manifest = source.archive.read_manifest(source.key)
        root = _build_root(source, self._manifest, recovered, key)
        root.restore_id = uuid4()
        self._transaction = StoreTransaction(sql_transaction, key, root, source.account_id)
        self._is_same_store = key.descends_from(source.key)
        self._tombstones = dict(recovered.tombstones)
        self._restored_ids: set[UUID] = set()
        self._retired_histories: list[SignerHistory] = []
        self._calibration_ids = {
            installation.calibration_id
            for installation in root.site.installations
            if installation.calibration_id
        }
        self._attachments: list[Attachment] = []
        self._backup_audit_ids: set[UUID] = set()
        self._tombstoned_count = self._lost_signature_count = 0

    def populate_store(self) -> RestoreReport:
        """Write every table, and return the report."""
        transaction, recovered = self._transaction, self._recovered
        for entry in recovered.iter_audit_entries():
            transaction.audit.append_entry(entry)
        for item in self._source.archive.iter_items(self._source.key):
            self._merge_item(item)
        self._save_active_duplicates()
        for content in filter(None, map(recovered.find_calibration, self._calibration_ids)):
            transaction.calibrations.save_content(content)
        transaction.save_attachments(
            attachment
            for attachment in recovered.merge_attachments(
                self._attachments, self._backup_audit_ids, is_same_store=self._is_same_store
            )
            if attachment.signer_id is None or attachment.signer_id in self._restored_ids
        )
        for tombstone in self._tombstones.values():
            transaction.signers.erase_signer(tombstone)
        report = self._create_report()
        detail = f"backup of {report.backup_created_at:%Y-%m-%d %H:%M} UTC"
        transaction.audit.log_action(
            AuditAction.RESTORED, detail=f"{detail}, with losses" if report.problems else detail
        )
        transaction.root.save(transaction.sql_transaction, transaction.key)
        return report

    def _merge_item(self, item: ArchiveItem) -> None:
        match item:
            case SerialisedSigner() if self._recovered.is_tombstoned(item.history):
                self._tombstoned_count += 1
            case SerialisedSigner():
                self._save_signer(signer := self._recovered.merge_newer_records(item))
                if signer.history.retired:
                    self._retired_histories.append(signer.history)
            case SerialisedCalibration():
                self._transaction.calibrations.save_content(item.content)
            case Attachment():
                self._attachments.append(item)
            case Tombstone(is_removal=False):  # a removed signer may have returned since
                self._merge_tombstone(item)
            case AuditEntry():
                self._backup_audit_ids.add(item.id)
                if item.id not in self._recovered.audit_ids:
                    self._transaction.audit.append_entry(item)

    def _save_signer(self, signer: SerialisedSigner) -> None:
        self._transaction.signers.save_signer(*signer)
        self._restored_ids.add(signer.history.id)
        self._calibration_ids |= collect_calibration_ids([signer.history])
        self._lost_signature_count += len(signer.history.lost_signature_ids)

    def _merge_tombstone(self, tombstone: Tombstone) -> None:
        transaction, backup_key = self._transaction, self._source.key
        if self._is_same_store:
            tombstone = update_tombstone(tombstone, backup_key, transaction.key)
        else:
            tombstone = adopt_backup_tombstone(
                transaction, tombstone, backup_key, self._manifest.site
            )
        recovered_tombstone = self._tombstones.get(tombstone.signer_id)
        if not (recovered_tombstone and recovered_tombstone.reference_hash):
            self._tombstones[tombstone.signer_id] = tombstone

    def _save_active_duplicates(self) -> None:
        """Save the signers, absent from the backup, in whose favour a conflict was resolved."""
        for history in self._retired_histories:
            for signer in self._recovered.read_duplicates(history):
                signer_id = signer.history.id
                if signer_id not in self._restored_ids and signer_id not in self._tombstones:
                    self._save_signer(signer)

    def _create_report(self) -> RestoreReport:
        recovered = self._recovered
        site, backup_site = self._transaction.root.site, self._manifest.site
        return RestoreReport(
            self._manifest.written_at,
            len(self._restored_ids),
            self._tombstoned_count,
            len(recovered.read_signer_ids() - self._restored_ids - self._tombstones.keys()),
            recovered.snapshot_path,
            list(_describe_losses(recovered, self._lost_signature_count)),
            (site.settings, site.installations)
            != (backup_site.settings, backup_site.installations),
        )


def _build_root(
    source: BackupSource, manifest: Manifest, recovered: RecoveredData, key: DataKey
) -> RootRecord:
    """Return a root with the merged settings and the current accounts.

    Keeping the accounts prevents an old passphrase from becoming valid again.
    """
    site = manifest.site.model_copy(update={"last_backup": manifest.written_at})
    if recovered.root is None and key.generation > source.key.generation:
        return _rebuild_rotated_root(site, recovered, key)
    if recovered.root is None:
        return RootRecord(source.archive.header.keyring, site)
    current_site, settings = recovered.root.site, site.settings
    if current_site.settings or len(recovered.root.row_versions):  # not a store just created
        current_json, backup_json = (
            state.settings.get(SETTINGS_KEY, "{}") for state in (current_site, site)
        )
        if (merged_json := source.merge_settings(current_json, backup_json)) != backup_json:
            settings = current_site.settings | settings | {SETTINGS_KEY: merged_json}
    # The active calibration sets the thresholds, so it stays unless it is corrupt.
    installations = current_site.installations
    calibration_ids = filter(None, (installation.calibration_id for installation in installations))
    if not installations or not all(map(recovered.find_calibration, calibration_ids)):
        installations = site.installations
    hash_chains = current_site.foreign_hash_chains
    if key.descends_from(source.key):
        hash_chains = tuple(dict.fromkeys(hash_chains + site.foreign_hash_chains))
    changes = {
        "accounts": merge_accounts(site, current_site),
        "settings": settings,
        "installations": installations,
        "foreign_hash_chains": hash_chains,
    }
    return RootRecord(recovered.root.keyring, site.model_copy(update=changes))


def _rebuild_rotated_root(site: SiteState, recovered: RecoveredData, key: DataKey) -> RootRecord:
    """Return a root for a store whose root is lost, and whose `key` is newer than the backup's.

    An account of the backup's `site` stays active only if it has a slot that `key` authenticates.
    """
    keyring = recovered.keyring
    account_ids = {None, *(account.id for account in site.accounts)}
    keyring = keyring.with_slots(
        slot
        for slot in keyring.slots
        if slot.account_id in account_ids and slot.mac == slot.compute_mac(key)
    )
    accounts = tuple(
        account.model_copy(update={"active": bool(keyring.find_slot(account.id))})
        for account in site.accounts
    )
    site = site.model_copy(update={"accounts": accounts})
    if not site.supervisors:
        raise StoreError(
            "No supervisor in the backup still has an account; restore it to a new location."
        )
    return RootRecord(keyring, site)


def _describe_losses(recovered: RecoveredData, lost_signature_count: int) -> Iterable[str]:
    if recovered.snapshot_path and recovered.root is None:
        yield (
            "The replaced store was badly damaged: its accounts are as in the backup, and "
            "locks, erasures and audit entries made since may be missing."
        )
    elif recovered.root and (lost_count := recovered.root.audit_length - len(recovered.audit_ids)):
        yield f"Damaged audit entries: {lost_count:,}. Those that the backup holds were restored."
    if lost_signature_count:
        yield f"Signatures that were damaged, and are in no backup: {lost_signature_count:,}."
