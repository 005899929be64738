"""The items that a bundle or backup holds, and reading and atomically writing such a file."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple
from uuid import UUID

from pydantic import AwareDatetime

from signenrol.domain.audit import AuditEntry
from signenrol.domain.errors import StoreError
from signenrol.domain.history import SignerHistory
from signenrol.domain.records import Attempt, Enrolment, Tombstone
from signenrol.domain.site import SiteState
from signenrol.domain.values import StoredModel, parse_stored_json
from signenrol.files import OutputKind, check_overwrite, open_atomically, sync_file
from signenrol.store.archive_format import ArchiveKind, FrameReader, write_frames
from signenrol.store.attachments import Attachment
from signenrol.store.crypto import SecretKey
from signenrol.store.drivers import translate_os_errors
from signenrol.store.keyring import Keyring
from signenrol.store.signer_row import EncryptedSignerRow


class SerialisedSigner(NamedTuple):
    """A signer's history and encoded signatures, for transfer between stores."""

    history: SignerHistory
    signatures: dict[UUID, bytes]  # encoded; the keys equal `history.signature_ids`

    @classmethod
    def from_row(cls, row: EncryptedSignerRow) -> tuple[SerialisedSigner, bool]:
        """Return the readable data of `row`, and whether every signature was intact."""
        history = row.read_history()
        signatures = row.read_intact_signatures(sorted(history.signature_ids))
        if corrupt_ids := history.signature_ids - signatures.keys():
            history = history.model_copy(
                update={"lost_signature_ids": history.lost_signature_ids | corrupt_ids}
            )
        return cls(history, signatures), not corrupt_ids

    def merge(self, other: SerialisedSigner) -> SerialisedSigner:
        """Return the union with `other`, a copy of the same signer."""
        return SerialisedSigner(
            self.history.merge(other.history), other.signatures | self.signatures
        )


def collect_calibration_ids(histories: Iterable[SignerHistory]) -> set[UUID]:
    """Return the IDs of the calibrations that the attempts in `histories` used."""
    return {
        attempt.calibration_id for history in histories for attempt in history.get_records(Attempt)
    }


class Manifest(StoredModel):
    """The first item of every archive."""

    written_at: AwareDatetime
    site: SiteState = SiteState()  # empty in a bundle
    # The store's position when a backup began; absent in version 1.
    restore_id: UUID | None = None
    audit_length: int = 0
    audit_head: bytes = b""


class SerialisedCalibration(NamedTuple):
    """A calibration's JSON, as it is stored."""

    content: bytes


class _AttachmentHeader(StoredModel):
    """The JSON line of an attachment's frame, which its content follows."""

    kind: str
    key: str
    signer_id: UUID | None


type ArchiveItem = (
    Manifest | SerialisedSigner | SerialisedCalibration | Attachment | Tombstone | AuditEntry
)

# The first byte of a frame is its type code.
_MODELS_BY_TYPE_CODE: dict[bytes, type[Manifest | Tombstone | AuditEntry]] = {
    b"M": Manifest,
    b"E": Tombstone,
    b"A": AuditEntry,
}
_TYPE_CODES_BY_MODEL = {model: type_code for type_code, model in _MODELS_BY_TYPE_CODE.items()}
_HISTORY_CODE, _SIGNATURE_CODE, _CALIBRATION_CODE, _ATTACHMENT_CODE = b"H", b"I", b"C", b"T"


class ArchiveReader(FrameReader):
    """Parses the frames of a bundle or backup into items."""

    def iter_items(self, key: SecretKey) -> Iterator[ArchiveItem]:
        """Yield the items from the start.

        Apply them only in a transaction, because corruption may be detected after earlier items.
        """
        frames, subject = self.iter_frames(key), f"The {self._kind}"
        try:
            for frame in frames:
                type_code, content = frame[:1], frame[1:]
                if type_code == _HISTORY_CODE:
                    yield _decode_signer(parse_stored_json(SignerHistory, content, subject), frames)
                elif type_code == _CALIBRATION_CODE:
                    yield SerialisedCalibration(content)
                elif type_code == _ATTACHMENT_CODE:
                    header_line, _, content = content.partition(b"\n")
                    header = parse_stored_json(_AttachmentHeader, header_line, subject)
                    yield Attachment(header.kind, header.key, content, header.signer_id)
                else:
                    yield parse_stored_json(_MODELS_BY_TYPE_CODE[type_code], content, subject)
        except ValueError, KeyError:
            raise self.create_corrupt_error() from None

    def read_manifest(self, key: SecretKey) -> Manifest:
        """Return the manifest, decrypted with `key`."""
        first_item = next(self.iter_items(key), None)
        if not isinstance(first_item, Manifest):
            raise self.create_corrupt_error()
        return first_item


@contextmanager
def open_archive(path: Path, kind: ArchiveKind) -> Iterator[ArchiveReader]:
    """Yield a reader for the archive of `kind` at `path`."""
    with translate_os_errors(f"read {path}"), path.open("rb") as file:
        yield ArchiveReader(file, kind)


@contextmanager
def write_archive(
    path: Path, kind: ArchiveKind, key: SecretKey, keyring: Keyring, items: Iterable[ArchiveItem]
) -> Iterator[None]:
    """Write `items` to a temporary file and verify it. It replaces `path` if the block succeeds."""
    with translate_os_errors(f"write {path}"):
        check_overwrite(path, OutputKind[kind.name], error_type=StoreError)
        with open_atomically(path) as file:
            write_frames(file, kind, key, keyring, _encode_items(items))
            sync_file(file)
            file.seek(0)
            for _ in ArchiveReader(file, kind).iter_items(key):
                pass
            yield


def _encode_items(items: Iterable[ArchiveItem]) -> Iterator[bytes]:
    for item in items:
        if isinstance(item, SerialisedSigner):
            yield _HISTORY_CODE + item.history.to_bytes()
            yield from (
                _SIGNATURE_CODE + signature_id.bytes + content
                for signature_id, content in item.signatures.items()
            )
        elif isinstance(item, SerialisedCalibration):
            yield _CALIBRATION_CODE + item.content
        elif isinstance(item, Attachment):
            header = _AttachmentHeader(kind=item.kind, key=item.key, signer_id=item.signer_id)
            yield _ATTACHMENT_CODE + header.to_bytes() + b"\n" + item.content
        else:
            yield _TYPE_CODES_BY_MODEL[type(item)] + item.to_bytes()


def _decode_signer(history: SignerHistory, frames: Iterator[bytes]) -> SerialisedSigner:
    """Return the signer with `history`, reading their signatures from `frames`."""
    signature_frames = [next(frames, b"") for _ in history.signature_ids]
    signatures = {
        UUID(bytes=frame[1:17]): frame[17:]
        for frame in signature_frames
        if frame[:1] == _SIGNATURE_CODE
    }
    if signatures.keys() != history.signature_ids or not history.get_records(Enrolment):
        raise ValueError(f"signer {history.id} lacks a signature or an enrolment")
    return SerialisedSigner(history, signatures)
