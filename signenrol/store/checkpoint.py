"""The end of the audit trail as this kiosk last saw it, to detect a rollback after a restart."""

from contextlib import suppress
from uuid import UUID

from signenrol.domain.errors import CorruptStoreError
from signenrol.domain.values import StoredModel
from signenrol.private_files import create_private_directory
from signenrol.store.location import StoreLocation, get_state_directory
from signenrol.store.root import RootRecord
from signenrol.store.store import Store


class _Checkpoint(StoredModel):
    store_id: bytes  # distinguishes a new store at the same location
    restore_ids: tuple[UUID | None, ...]  # every one seen; the last is current
    audit_length: int
    audit_head: bytes


class CheckpointFile:
    """This kiosk's checkpoint for `location`. Create it before opening the store."""

    def __init__(self, location: StoreLocation) -> None:
        self._path = get_state_directory(location) / "checkpoint"
        self._checkpoint: _Checkpoint | None = None
        with suppress(OSError, ValueError):
            self._checkpoint = _Checkpoint.model_validate_json(self._path.read_bytes())

    def is_rolled_back(self, store: Store) -> bool:
        """Return whether `store` lacks what this kiosk has seen, other than by a new restore."""
        checkpoint = self._checkpoint
        if not checkpoint or checkpoint.store_id != _compute_store_id(store):
            return False
        # A corrupt audit table must not block the sign-in for a backup or restore.
        with suppress(CorruptStoreError), store.open_transaction() as transaction:
            if transaction.root.restore_id != checkpoint.restore_ids[-1]:
                return transaction.root.restore_id in checkpoint.restore_ids
            return transaction.audit.is_missing_entry(
                checkpoint.audit_length, checkpoint.audit_head
            )
        return False

    def track_store(self, store: Store) -> None:
        """Save a checkpoint whenever this process sees the audit trail of `store` grow."""
        store_id = _compute_store_id(store)

        def save_checkpoint(root: RootRecord) -> None:
            seen_ids = self._checkpoint.restore_ids if self._checkpoint else ()
            earlier_ids = (seen_id for seen_id in seen_ids if seen_id != root.restore_id)
            self._checkpoint = _Checkpoint(
                store_id=store_id,
                restore_ids=(*earlier_ids, root.restore_id),
                audit_length=root.audit_length,
                audit_head=root.audit_head,
            )
            # Not synced, because it follows every commit: a torn file counts as absent.
            with suppress(OSError):
                self._path.write_bytes(self._checkpoint.to_bytes())

        with suppress(OSError):
            create_private_directory(self._path.parent)
        store.encrypted_database.commit_callback = save_checkpoint


def _compute_store_id(store: Store) -> bytes:
    return store.encrypted_database.key.get_generation(0).compute_hmac(b"store-id")
