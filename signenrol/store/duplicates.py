"""Descriptors and duplicate pairs, stored as attachments that are erased with their signer."""

import struct
from collections.abc import Collection, Iterable
from contextlib import suppress
from typing import NamedTuple
from uuid import UUID

import numpy as np

from signenrol.arrays import Float32Array
from signenrol.domain.audit import AuditAction
from signenrol.domain.duplicates import DuplicatePair
from signenrol.domain.errors import CorruptRecordError, StoreError, UnknownSignerError
from signenrol.domain.values import parse_stored_json
from signenrol.store.attachments import Attachment
from signenrol.store.store import Store
from signenrol.store.transaction import StoreTransaction

DESCRIPTOR_KIND, PAIR_KIND = "descriptor", "duplicate-pair"  # stored

type PairsByKey = dict[frozenset[UUID], DuplicatePair]

_HEADER = struct.Struct("<HHd")  # the first three fields of `StoredDescriptor`
_VALUE_DTYPE = "<f4"
_MAX_SINGLE_READ_COUNT = 200  # for more, one query for all descriptors is faster


class StoredDescriptor(NamedTuple):
    """The descriptor of one signer's enrolment."""

    descriptor_version: int
    searched_version: int  # the algorithm version that searched for its duplicates, or 0
    enrolment_timestamp: float  # identifies the enrolment
    values: Float32Array


def read_descriptors(store: Store, signer_ids: Collection[UUID]) -> dict[UUID, StoredDescriptor]:
    """Return the intact descriptors of at least `signer_ids`, by signer ID."""
    attachments: list[Attachment | None] = []
    with store.open_transaction() as transaction:
        if len(signer_ids) > _MAX_SINGLE_READ_COUNT:
            attachments += transaction.attachments.read_all(DESCRIPTOR_KIND)
        else:
            for signer_id in signer_ids:
                with suppress(CorruptRecordError):  # the search replaces it
                    attachments.append(transaction.attachments.find(DESCRIPTOR_KIND, signer_id.hex))
    return {
        attachment.signer_id: _decode_descriptor(attachment.content)
        for attachment in attachments
        if attachment and attachment.signer_id
    }


def read_pairs(store: Store) -> PairsByKey:
    """Return every stored pair, dismissed or not."""
    with store.open_transaction() as transaction:
        return _read_pairs(transaction)


def save_search_results(
    store: Store,
    descriptors: dict[UUID, StoredDescriptor],
    detected_pairs: Iterable[DuplicatePair] = (),
    obsolete_keys: Collection[frozenset[UUID]] = (),
) -> None:
    """Store `descriptors` and `detected_pairs`, and delete the pairs with `obsolete_keys`.

    This is atomic. A stored pair keeps its ID, date and dismissal, and takes the new score.
    """
    attachments = [
        Attachment(DESCRIPTOR_KIND, signer_id.hex, _encode_descriptor(descriptor), signer_id)
        for signer_id, descriptor in descriptors.items()
    ]
    with store.open_transaction(write=True) as transaction:
        pairs = _read_pairs(transaction)
        transaction.attachments.delete(
            PAIR_KIND, [pairs[key].id.hex for key in obsolete_keys if key in pairs]
        )
        for pair in detected_pairs:
            stored_pair = pairs.setdefault(pair.key, pair)
            attachments.append(_encode_pair(stored_pair.model_copy(update={"score": pair.score})))
        for attachment in attachments:
            with suppress(UnknownSignerError, CorruptRecordError):  # erased during the search
                transaction.save_attachments([attachment])


def save_dismissal(store: Store, key: frozenset[UUID]) -> None:
    """Mark the pair with `key` as dismissed, and audit that for both signers."""
    with store.open_transaction(write=True) as transaction:
        pair = _read_pairs(transaction).get(key)
        if pair is None:
            raise StoreError("These two signers are not listed as possible duplicates.")
        transaction.save_attachments([_encode_pair(pair.model_copy(update={"is_dismissed": True}))])
        for signer_id in pair.signer_ids:
            transaction.audit.log_action(AuditAction.REVIEWED, signer_id, "duplicate dismissed")


def _read_pairs(transaction: StoreTransaction) -> PairsByKey:
    pairs = (
        parse_stored_json(DuplicatePair, attachment.content, "A duplicate pair")
        for attachment in transaction.attachments.read_all(PAIR_KIND)
    )
    # A restore can leave two records of one pair. The dismissed one then applies.
    return {pair.key: pair for pair in sorted(pairs, key=lambda pair: pair.is_dismissed)}


def _encode_pair(pair: DuplicatePair) -> Attachment:
    return Attachment(PAIR_KIND, pair.id.hex, pair.to_bytes(), pair.signer_ids[1])


def _encode_descriptor(descriptor: StoredDescriptor) -> bytes:
    return _HEADER.pack(*descriptor[:3]) + descriptor.values.astype(_VALUE_DTYPE).tobytes()


def _decode_descriptor(content: bytes) -> StoredDescriptor:
    values = np.frombuffer(content, _VALUE_DTYPE, offset=_HEADER.size)
    return StoredDescriptor._make((*_HEADER.unpack_from(content), values))
