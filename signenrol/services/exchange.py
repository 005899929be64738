"""Exchanging signers between stores as encrypted bundles, and resolving enrolment conflicts."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum
from functools import partial
from pathlib import Path
from uuid import UUID

from signenrol.domain.errors import PermissionDeniedError
from signenrol.domain.history import SignerHistory, TemplateVersion
from signenrol.domain.merge_changes import SignerChange
from signenrol.domain.records import Enrolment, EnrolmentRetirement
from signenrol.domain.reports import MergeReport
from signenrol.domain.signer_row import SignerRow
from signenrol.domain.site import Permission
from signenrol.domain.values import normalise_label
from signenrol.errors import SignenrolError
from signenrol.files import OutputKind, check_overwrite
from signenrol.services.calibration import get_active_calibration
from signenrol.services.permissions import requires_permission
from signenrol.services.session import Session
from signenrol.services.settings import get_settings
from signenrol.services.signer_index import clear_signer_index_cache
from signenrol.services.signers import create_signer_row, find_histories, load_signer_row
from signenrol.store.bundle import export_bundle, import_bundle, preview_bundle


class ImportStatus(StrEnum):
    """The effect of an import on one signer."""

    NEW = "new"
    UPDATED = "updated"
    UNCHANGED = "unchanged"
    CONFLICT = "conflict"
    TOMBSTONED = "stays-erased"
    SKIPPED = "skipped"  # the local record is corrupt


@dataclass(frozen=True, repr=False)
class ImportEntry:
    """One signer in a bundle, and the effect of importing them."""

    signer_id: UUID
    customer_reference: str
    name: str
    status: ImportStatus
    changes: tuple[SignerChange, ...]  # to a signer who is in the store already
    kiosk_names: tuple[str, ...]  # where the incoming records were made


@dataclass(frozen=True, repr=False)
class ImportPreview:
    """What importing a bundle would change, with the `path` and `passphrase` to apply it."""

    entries: tuple[ImportEntry, ...]
    erased_signers: tuple[SignerRow, ...]  # local signers whom the other store has erased
    path: Path
    passphrase: str

    @property
    def needs_confirmation(self) -> bool:
        """Whether the import erases a signer, or changes whose signature is accepted."""
        return bool(self.erased_signers) or self.has_sensitive_changes

    @property
    def has_sensitive_changes(self) -> bool:
        """Whether a change to one of the entries needs confirmation."""
        return any(change.needs_confirmation for entry in self.entries for change in entry.changes)

    def count_entries(self, status: ImportStatus) -> int:
        """Return the number of entries with `status`."""
        return sum(entry.status is status for entry in self.entries)


@requires_permission(Permission.REVIEW)
def export_signers(
    session: Session,
    signer_ids: Iterable[UUID] | None,
    path: Path,
    passphrase: str,
    *,
    replace: bool = False,
) -> int:
    """Write `signer_ids`, or every signer if `None`, to a bundle; return the signer count.

    An existing bundle at `path` may be one that awaits import, so it is kept unless `replace`.
    """
    session.require_export_allowed(path)
    check_overwrite(path, OutputKind.BUNDLE)
    if not replace and path.exists() and path.stat().st_size:
        raise SignenrolError(f"The bundle {path} exists already; add --force to replace it.")
    if signer_ids is None:
        listing = session.store.list_signers()
        if listing.corrupt_count:
            raise SignenrolError(
                "Cannot export every signer: "
                f"{listing.corrupt_count:,} of the store's records are damaged."
            )
        signer_ids = (summary.id for summary in listing.signers)
    unique_ids = list(dict.fromkeys(signer_ids))
    export_bundle(session.store, path, unique_ids, passphrase)
    return len(unique_ids)


@requires_permission(Permission.REVIEW)
def preview_import(session: Session, path: Path, passphrase: str) -> ImportPreview:
    """Return what importing the bundle at `path` would change, without writing."""
    report = preview_bundle(session.store, path, passphrase, get_settings(session).lock_after)
    summaries_by_status = {
        ImportStatus.NEW: report.added,
        ImportStatus.UPDATED: report.updated,
        ImportStatus.UNCHANGED: report.unchanged,
        ImportStatus.TOMBSTONED: report.tombstoned,
        ImportStatus.SKIPPED: report.skipped,
    }
    conflicting_ids = {summary.id for summary in report.conflicts}
    entries = tuple(
        ImportEntry(
            summary.id,
            summary.customer_reference,
            summary.name,
            ImportStatus.CONFLICT if summary.id in conflicting_ids else status,
            report.changes.get(summary.id, ()),
            report.kiosk_names.get(summary.id, ()),
        )
        for status, summaries in summaries_by_status.items()
        for summary in summaries
    )
    prototypes = get_active_calibration(session).calibration.prototypes
    erased_signers = tuple(create_signer_row(summary, prototypes) for summary in report.erased)
    return ImportPreview(entries, erased_signers, path, passphrase)


@requires_permission(Permission.REVIEW)
def apply_import(session: Session, preview: ImportPreview) -> None:
    """Import the bundle of `preview` atomically.

    Only a supervisor may import an erasure or lift a restriction. Nothing is imported if the
    bundle would now make a change that needs confirmation, and that `preview` does not name.
    """
    clear_signer_index_cache(session)  # the bundle may erase signers
    import_bundle(
        session.store,
        preview.path,
        preview.passphrase,
        get_settings(session).lock_after,
        partial(_check_import, session, preview),
    )


def _check_import(session: Session, preview: ImportPreview, report: MergeReport) -> None:
    """Raise unless the account may make the changes in `report`, and has seen them."""
    changes = {
        (signer_id, change)
        for signer_id, signer_changes in report.changes.items()
        for change in signer_changes
        if change.needs_confirmation
    }
    needs_supervisor = report.erased or any(change.lifts_restriction for _, change in changes)
    if needs_supervisor and not session.has_permission(Permission.ADMINISTER):
        raise PermissionDeniedError(
            "Only a supervisor may import a bundle that erases a signer or lifts a lock, "
            "suspension or fraud mark."
        )
    previewed_changes = {
        (entry.signer_id, change) for entry in preview.entries for change in entry.changes
    }
    previewed_erased_ids = {row.id for row in preview.erased_signers}
    if (
        changes - previewed_changes
        or {summary.id for summary in report.erased} - previewed_erased_ids
    ):
        raise SignenrolError(
            "The store or the bundle has changed since the preview, so nothing was imported; "
            "preview it again."
        )


@dataclass(frozen=True, repr=False)
class ConflictCandidate:
    """One of the enrolments in a conflict, at its latest template version."""

    signer: SignerRow
    template_version: TemplateVersion


@dataclass(frozen=True, repr=False)
class EnrolmentConflict:
    """The enrolments of a customer reference that has several active ones, or only retired ones."""

    customer_reference: str
    candidates: tuple[ConflictCandidate, ...]  # oldest first


@requires_permission(Permission.REVIEW)
def list_conflicts(session: Session) -> list[EnrolmentConflict]:
    """Return every unresolved conflict, sorted by customer reference."""
    summaries = session.store.list_signers().signers
    customer_references = {
        normalise_label(summary.customer_reference): summary.customer_reference
        for summary in summaries
        if summary.has_conflict
    }
    return [
        get_conflict(session, customer_reference)
        for _, customer_reference in sorted(customer_references.items())
    ]


@requires_permission(Permission.REVIEW)
def get_conflict(session: Session, customer_reference: str) -> EnrolmentConflict:
    """Return the conflict for `customer_reference`, or raise `SignenrolError` if it has none."""
    histories = find_histories(session, customer_reference)
    # Two kiosks may each have retired the other's enrolment, or the kept one may be gone.
    is_all_retired = all(history.retired for history in histories)
    candidates = [
        ConflictCandidate(load_signer_row(session, history), history.get_current_version(enrolment))
        for history in histories
        for enrolment in (
            _list_retired_enrolments(history)
            if is_all_retired
            else history.get_active_records(Enrolment)
        )
    ]
    if len(candidates) < 2 and not is_all_retired:
        raise SignenrolError(
            f"There is no conflict for the customer reference {customer_reference}."
        )
    candidates.sort(key=lambda candidate: candidate.template_version.enrolment.sort_key)
    return EnrolmentConflict(customer_reference, tuple(candidates))


@requires_permission(Permission.ADMINISTER)
def resolve_conflict(
    session: Session, conflict: EnrolmentConflict, selected: ConflictCandidate
) -> None:
    """Make `selected` the only active candidate of `conflict`. The others stay in the history.

    Each has its own transaction, so a crash leaves a smaller conflict.
    """
    current_candidates = get_conflict(session, conflict.customer_reference).candidates
    if (
        _get_enrolments(current_candidates) != _get_enrolments(conflict.candidates)
        or selected not in conflict.candidates
    ):
        raise SignenrolError("The conflict has changed since it was loaded; reload it.")
    for candidate in conflict.candidates:
        enrolment_id = candidate.template_version.enrolment.id
        with session.store.update_signer(candidate.signer.id) as transaction:
            retirement_ids = tuple(
                retirement.id
                for retirement in transaction.history.get_active_records(EnrolmentRetirement)
                if enrolment_id in retirement.supersedes
            )
            if candidate == selected:
                superseded_ids = retirement_ids  # reinstates it, if it was retired
            else:
                superseded_ids = () if retirement_ids else (enrolment_id,)
            if superseded_ids:
                transaction.add_record(
                    EnrolmentRetirement(created_at=session.clock(), supersedes=superseded_ids)
                )


def _list_retired_enrolments(history: SignerHistory) -> list[Enrolment]:
    """Return the enrolments of a retired `history` that no later enrolment has replaced."""
    enrolments = history.get_records(Enrolment)
    replaced_ids = {*enrolment.supersedes for enrolment in enrolments}
    return [enrolment for enrolment in enrolments if enrolment.id not in replaced_ids]


def _get_enrolments(candidates: tuple[ConflictCandidate, ...]) -> list[Enrolment]:
    return [candidate.template_version.enrolment for candidate in candidates]
