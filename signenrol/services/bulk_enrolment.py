"""Enrolling every writer in a directory of signature files."""

from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

from signenrol.domain.errors import AlreadyEnrolledError, StoreUnavailableError
from signenrol.domain.progress import CancellationCheck, ProgressCallback, track_progress
from signenrol.domain.site import Permission
from signenrol.domain.values import validate_text
from signenrol.errors import SignenrolError
from signenrol.formats.corpus import WriterFiles, find_writers
from signenrol.formats.name_list import read_name_list
from signenrol.formats.options import ReadOptions
from signenrol.formats.pressure_range import PressureRange, collect_pressure_ranges
from signenrol.formats.reading import read
from signenrol.quality.model import EntropyCategory
from signenrol.services.enrolment import begin_enrolment
from signenrol.services.permissions import requires_permission
from signenrol.services.session import Session
from signenrol.signature.model import Signature
from signenrol.store.erasure import load_erasure_check


class BulkEnrolmentStatus(StrEnum):
    """The outcome of enrolling one writer."""

    ENROLLED = "enrolled"
    ALREADY_ENROLLED = "already-enrolled"
    FAILED = "failed"


@dataclass(frozen=True)
class BulkEnrolmentEntry:
    """The result for one writer."""

    customer_reference: str
    status: BulkEnrolmentStatus
    category: EntropyCategory | None = None
    problems: tuple[str, ...] = ()  # each skipped file, then why the writer failed


@dataclass(frozen=True)
class BulkEnrolmentSummary:
    """The results for the writers processed before the run finished or was cancelled."""

    entries: tuple[BulkEnrolmentEntry, ...]
    cancelled: bool

    def count_entries(self, status: BulkEnrolmentStatus) -> int:
        """Return the number of entries with `status`."""
        return sum(entry.status is status for entry in self.entries)


@requires_permission(Permission.ADMINISTER)
def enrol_directory(
    session: Session,
    directory: Path,
    consent_text: str,
    progress_callback: ProgressCallback | None = None,
    is_cancelled: CancellationCheck | None = None,
    options: ReadOptions | None = None,
    names_path: Path | None = None,
) -> BulkEnrolmentSummary:
    """Enrol the writers in `directory`, and return the result for each.

    Each writer is saved separately, so an interrupted run can be repeated.
    `names_path` is a CSV file of names; a writer whom it does not name is not enrolled.
    """
    consent_text = validate_text(consent_text, "consent", required=True)
    writers = find_writers(directory, options)
    if names_path is None:
        names = {writer.name.casefold(): writer.name for writer in writers}
    else:
        names = read_name_list(names_path)
    pressure_ranges = collect_pressure_ranges(
        _iter_genuine_signatures(track_progress(writers, None, is_cancelled), options)
    )
    was_erased = load_erasure_check(session.store)
    entries = tuple(
        _enrol_writer(
            session,
            writer,
            names.get(writer.name.casefold()),
            consent_text,
            options,
            pressure_ranges,
            was_erased,
        )
        for writer in track_progress(writers, progress_callback, is_cancelled)
    )
    return BulkEnrolmentSummary(entries, cancelled=len(entries) < len(writers))


def _iter_genuine_signatures(
    writers: Iterable[WriterFiles], options: ReadOptions | None
) -> Iterator[Signature]:
    """Yield the readable genuine signatures of `writers`. Enrolment reports the other files."""
    for writer in writers:
        for path in writer.genuine:
            with suppress(SignenrolError):
                yield read(path, options)


def _enrol_writer(
    session: Session,
    writer: WriterFiles,
    name: str | None,
    consent_text: str,
    options: ReadOptions | None,
    pressure_ranges: Collection[PressureRange],
    was_erased: Callable[[str], bool],
) -> BulkEnrolmentEntry:
    """Enrol `writer` as `name` from their first usable genuine files, and return the result."""
    problems = []
    try:
        enrolment = begin_enrolment(session, writer.name, name or writer.name)
        if name is None:
            raise SignenrolError("The file of names has no name for this reference.")
        if was_erased(writer.name):  # a repeated run must not undo an erasure
            raise SignenrolError(
                "This signer was erased; delete their files, or enrol them separately."
            )
        enrolment.record_external_consent(consent_text)
        for path in writer.genuine:
            try:
                enrolment.add_file(path, options, pressure_ranges)
            except SignenrolError as error:
                problems.append(str(error))
            if enrolment.is_complete:
                problems += enrolment.remove_outlier_files()
            if enrolment.is_complete:  # otherwise the next files replace those left out
                break
        problems += enrolment.remove_outlier_files()
        signer = enrolment.save(advice_shown=False)
    except AlreadyEnrolledError:
        return BulkEnrolmentEntry(writer.name, BulkEnrolmentStatus.ALREADY_ENROLLED)
    except StoreUnavailableError:
        raise  # every remaining writer would fail in the same way
    except SignenrolError as error:
        return BulkEnrolmentEntry(
            writer.name, BulkEnrolmentStatus.FAILED, None, (*problems, str(error))
        )
    return BulkEnrolmentEntry(
        writer.name, BulkEnrolmentStatus.ENROLLED, signer.category, tuple(problems)
    )
