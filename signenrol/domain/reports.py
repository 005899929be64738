"""The results of integrity checks, backups, restores, erasures and imports."""

from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import NamedTuple
from uuid import UUID

from signenrol.domain.merge_changes import SignerChange
from signenrol.domain.summary import SignerSummary


class IntegrityProblem(NamedTuple):
    """One corruption found by a scan."""

    message: str  # one sentence, which names the signer if possible
    signer_id: UUID | None = None
    customer_reference: str | None = None


class IntegrityReport(NamedTuple):
    """The result of an integrity check."""

    signer_count: int
    signature_count: int
    audit_entry_count: int
    audit_fingerprint: str  # the head of the audit hash chain, in hexadecimal
    problems: list[IntegrityProblem]


class BackupReport(NamedTuple):
    """The result of a backup."""

    created_at: datetime
    signer_count: int
    problems: list[IntegrityProblem]  # in the store; unreadable data is not in the backup


class RestoreReport(NamedTuple):
    """The result of a restore."""

    backup_created_at: datetime
    signer_count: int
    tombstoned_count: int  # in the backup, but erased since
    snapshot_only_count: int  # in the replaced store but not in the backup
    snapshot_path: Path | None
    problems: list[str]
    has_kept_settings: bool  # some of the replaced store's settings override the backup's


class RotationReport(NamedTuple):
    """The effect on the keys of removing an account or changing a passphrase."""

    is_rotated: bool  # false if that must wait until a supervisor replaces the recovery code
    recovery_code: str | None = None  # the new code, if the old one had to be replaced
    pending_account_names: tuple[str, ...] = ()  # these must sign in with a colleague once


class ErasureReport(NamedTuple):
    """What an erasure removed, and which copies it could not reach."""

    signer_count: int  # more than one if the person was enrolled at several kiosks
    snapshot_paths: list[Path]  # snapshots that held the person
    warnings: list[str]  # about copies that the erasure cannot reach


@dataclass
class MergeReport:
    """Signers by merge outcome. Summaries are post-merge, or pre-merge for erased signers."""

    added: list[SignerSummary] = field(default_factory=list)
    updated: list[SignerSummary] = field(default_factory=list)
    unchanged: list[SignerSummary] = field(default_factory=list)
    tombstoned: list[SignerSummary] = field(default_factory=list)  # erased here, so not imported
    skipped: list[SignerSummary] = field(default_factory=list)  # the local record is corrupt
    erased: list[SignerSummary] = field(default_factory=list)  # removed by an imported tombstone
    conflicts: list[SignerSummary] = field(default_factory=list)  # both sides of each
    changes: dict[UUID, tuple[SignerChange, ...]] = field(default_factory=dict)  # of `updated`
    # Where the incoming records of each added or updated signer were made.
    kiosk_names: dict[UUID, tuple[str, ...]] = field(default_factory=dict)
